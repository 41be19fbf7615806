use bevy::camera::{CompositingSpace, ManualTextureViewHandle, RenderTarget};
use bevy::render::texture::{ManualTextureView, ManualTextureViews};
use bevy::time::TimeUpdateStrategy;

use super::*;

#[test]
fn every_kind_of_camera_trails_in_linear_light() {
    let mut rig = Rig::new();
    for kind in 0..9 {
        let camera = if kind & 1 == 0 { rig.camera(Camera2d) } else { rig.camera(Camera3d::default()) };
        rig.entity(camera).insert((Trail::new(0.5), if kind & 2 == 0 { Msaa::Off } else { Msaa::Sample4 }));
        match kind {
            4..8 => rig.entity(camera).insert(Hdr),
            8 => rig.entity(camera).insert(CompositingSpace::Srgb),
            _ => &mut rig.entity(camera),
        };
        rig.settle();
        rig.kept().assert_row(5, 0.005, |_| 0.5);
        rig.entity(camera).despawn();
    }
}

/// A window's surface cannot be read, but this takes the same way out of Bevy.
#[test]
fn a_bgra_surface_trails_too() {
    let mut rig = Rig::new();
    let (gpu, format) = (rig.gpu(), wgpu::TextureFormat::Bgra8UnormSrgb);
    let (surface, handle) = (gpu.texture(SIZE.into(), format), ManualTextureViewHandle(1));
    let view = ManualTextureView { texture_view: surface.clone().into(), size: SIZE, view_format: format };
    rig.world_mut().resource_mut::<ManualTextureViews>().insert(handle, view);
    rig.camera((Camera2d, RenderTarget::TextureView(handle), Trail { light: Light::Encoded, ..Trail::new(0.6) }));
    rig.settle();
    rig.kept();
    assert_eq!(gpu.download(&surface).at(3, 3), [0.6, 0.6, 0.6, 1.0]);
}

#[test]
fn each_half_of_a_split_screen_has_its_own_trail() {
    let mut rig = Rig::new();
    let left = rig.camera((Camera3d::default(), half(0), Trail::new(0.25)));
    let right = rig.camera((Camera3d::default(), half(1), Trail::new(0.75)));
    for msaa in [Msaa::Off, Msaa::Sample4] {
        [left, right].into_iter().for_each(|camera| _ = rig.entity(camera).insert(msaa));
        rig.settle();
        rig.kept().assert_row(5, 0.005, |x| if x < 0.0 { 0.25 } else { 0.75 });
    }
    rig.world_mut().write_message(ResetBlur::Camera(left));
    rig.flash(0.0);
    rig.shot().assert_row(5, 0.005, |x| if x < 0.0 { 0.0 } else { 0.75 * 0.75 });
}

#[test]
fn ui_stays_sharp_over_a_trailing_sprite() {
    let mut rig = Rig::new();
    let camera = rig.camera((Camera2d, Trail::new(0.5)));
    let sprite = rig.spawn(Sprite::from_color(Color::WHITE, vec2(8.0, 8.0)));
    let node =
        |left| Node { position_type: PositionType::Absolute, left: px(left), width: px(8), height: px(8), ..default() };
    let panel = rig.spawn((node(0), BackgroundColor(Color::WHITE), UiTargetCamera(camera)));
    rig.frames(15);
    rig.entity(sprite).insert(Transform::from_xyz(16.0, 0.0, 0.0));
    rig.entity(panel).insert(node(16));
    rig.update();
    rig.shot().assert_row(16, 0.005, |x| if x.abs() < 4.0 || (x - 16.0).abs() < 4.0 { 0.5 } else { 0.0 });
    rig.shot().assert_row(4, 0.0, |x| f32::from((x + 12.0).abs() < 4.0));
}

#[test]
fn a_trail_follows_the_clock_it_is_given() {
    let mut rig = Rig::new();
    rig.camera((Camera2d, half(0), Trail::new(0.25)));
    rig.camera((Camera2d, half(1), Trail { clock: Clock::Game, ..Trail::new(0.25) }));
    rig.settle();
    rig.game_time().set_relative_speed(0.5);
    rig.kept().assert_row(5, 0.005, |x| if x < 0.0 { 0.25 } else { 0.5 });
    rig.game_time().pause();
    rig.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME / 2));
    rig.flash(0.0);
    rig.shot().assert_row(5, 0.005, |x| if x < 0.0 { 0.125 } else { 0.5 });
}

#[test]
fn the_history_is_freed_with_the_component_or_the_camera() {
    let mut rig = Rig::new();
    rig.resize(uvec2(256, 256));
    let camera = rig.camera(Camera2d);
    let memory = |rig: &mut Rig| {
        rig.settle();
        rig.gpu().finish();
        rig.gpu().device.get_internal_counters().hal.texture_memory.read()
    };
    let plain = memory(&mut rig);
    let ways: [fn(EntityWorldMut); 4] = [
        |mut camera| _ = camera.remove::<Trail>(),
        |mut camera| _ = camera.insert(Trail::new(0.0)),
        |mut camera| camera.get_mut::<Camera>().unwrap().is_active = false,
        |camera| camera.despawn(),
    ];
    for (way, end) in ways.into_iter().enumerate() {
        rig.entity(camera).insert(Trail::default()).get_mut::<Camera>().unwrap().is_active = true;
        rig.flash(0.3);
        rig.shot().assert_light(0, 0, 0.3);
        assert!(memory(&mut rig) >= plain + 256 * 256 * 32, "way {way}");
        rig.flash(1.0);
        end(rig.entity(camera));
        assert!(memory(&mut rig) <= plain, "way {way}");
    }
}

#[test]
fn a_resize_starts_afresh_and_an_empty_viewport_does_no_harm() {
    let mut rig = Rig::new();
    let camera = rig.camera((Camera2d, Trail::default()));
    rig.settle();
    rig.resize(uvec2(40, 20));
    // A camera hears of it a frame later.
    rig.update();
    rig.flash(0.4);
    rig.shot().assert_row(19, 0.005, |_| 0.4);

    let viewport = Some(Viewport { physical_size: uvec2(0, 0), ..default() });
    rig.entity(camera).get_mut::<Camera>().unwrap().viewport = viewport;
    rig.frames(2);
    rig.entity(camera).get_mut::<Camera>().unwrap().viewport = None;
    rig.kept().assert_light(0, 0, 0.9);
}

#[test]
fn an_overlay_trails_its_alpha() {
    let mut rig = Rig::new();
    rig.camera((Camera2d, Trail { alpha: TrailAlpha::Blend, ..Trail::new(0.6) }));
    rig.settle();
    rig.kept();
    rig.insert_resource(ClearColor(Color::NONE)).update();
    assert_eq!(rig.shot().0.at(0, 0)[3], 0.6);
}
