use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::asset::RenderAssetUsages;
use bevy::image::{CompressedImageFormats, ImageSampler, ImageType};
use bevy::time::TimeUpdateStrategy;

use super::*;

/// Moves 16 pixels in each sixtieth of a second.
#[derive(Component)]
struct Runner;

fn run(mut runners: Query<&mut Transform, With<Runner>>, time: Res<Time>) {
    runners.iter_mut().for_each(|mut runner| runner.translation.x += 16.0 * 60.0 * time.delta_secs());
}

fn read_png(path: &std::path::Path) -> Shot {
    let (bytes, png) = (std::fs::read(path).unwrap(), ImageType::Extension("png"));
    let (formats, usage) = (CompressedImageFormats::NONE, RenderAssetUsages::default());
    Shot::of(&Image::from_buffer(&bytes, png, formats, true, ImageSampler::Default, usage).unwrap())
}

/// The app is as cold as a game's at its start: no shader is compiled, and the renderer has its own thread.
#[test]
fn a_capture_writes_exact_streaks_of_fixed_and_transparent_bodies() {
    let (mut rig, folder) = (Rig::with(true), tempfile::tempdir().unwrap());
    let film = folder.path().join("film");
    let capture = TrueCapture { sub_frames: 48, ..TrueCapture::new(&film, 2) };
    let camera = rig.camera((deep_3d(), TemporalAntiAliasing::default(), capture));
    for (y, alpha) in [(8.0, 1.0), (-8.0, 0.5)] {
        let card = rig.card(vec2(12.0, 8.0), Color::WHITE.with_alpha(alpha), vec3(-20.0, y, 0.0));
        rig.entity(card).insert(Runner);
    }
    rig.add_systems(FixedUpdate, run);
    let ends = rig.record(|end: &CaptureFinished| end.result.as_ref().ok().copied());
    assert_eq!(rig.until(&ends), Some(2));

    for (name, path) in [("00000.png", -16.0..-8.0), ("00001.png", 0.0..8.0)] {
        let picture = read_png(&film.join(name));
        picture.assert_row(8, 0.035, |x| streak(x, 12.0, path.clone()));
        picture.assert_row(24, 0.02, |x| streak(x, 12.0, path.clone()) / 2.0);
    }
    assert_eq!(film.read_dir().unwrap().count(), 2);
    assert!(!rig.entity(camera).contains::<TrueCapture>());
    assert_eq!(rig.world().resource::<Time<Fixed>>().timestep(), Time::<Fixed>::default().timestep());
    assert_eq!(rig.game_time().max_delta(), Time::<Virtual>::default().max_delta());
    assert!(matches!(rig.world().resource(), TimeUpdateStrategy::ManualDuration(FRAME)));
}

#[test]
fn a_capture_anti_aliases_every_projection_at_every_depth() {
    let mut rig = Rig::new();
    // Each covers a quarter of the pixels in column 32, and three quarters in row 16.
    let at = vec3(-7.75, 7.25, 0.0);
    let card = rig.card(vec2(16.0, 16.0), Color::WHITE, at);
    rig.spawn((Sprite::from_color(Color::WHITE, vec2(16.0, 16.0)), Transform::from_translation(at)));
    let photos = rig.record(|photo: &Photo| Shot::of(&photo.image));
    for kind in 0..3 {
        let camera = match kind {
            0 => rig.camera(Camera2d),
            1 => rig.camera(deep_3d()),
            _ => {
                rig.entity(card).insert(Transform::from_translation(at.with_z(-500.0)));
                rig.camera(flat_3d())
            }
        };
        rig.entity(camera).insert(TrueCapture { frames: Some(1), ..default() });
        let photo = rig.until(&photos);
        let edges = [photo.light(32, 8), photo.light(24, 16)];
        assert!((edges[0] - 0.25).abs() < 0.05 && (edges[1] - 0.75).abs() < 0.05, "camera {kind}: {edges:?}");
        rig.entity(camera).despawn();
    }
}

#[test]
fn a_shadow_blurs_with_what_casts_it() {
    let mut rig = Rig::new();
    let (wall, post) = (rig.add(Rectangle::new(80.0, 40.0)), rig.add(Cuboid::new(12.0, 4.0, 4.0)));
    let matt = StandardMaterial { reflectance: 0.0, perceptual_roughness: 1.0, ..default() };
    let matt = MeshMaterial3d::<StandardMaterial>(rig.add(matt));
    rig.spawn((Mesh3d(wall), matt.clone()));
    rig.spawn((Mesh3d(post), matt, Transform::from_xyz(-8.0, 8.0, 16.0), Runner));
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 3000.0, ..default() };
    let cascade = bevy::light::CascadeShadowConfigBuilder { num_cascades: 1, maximum_distance: 50.0, ..default() };
    rig.spawn((sun, cascade.build(), Transform::default().looking_to(vec3(0.0, -1.0, -1.0), Vec3::Y)));
    rig.insert_resource(GlobalAmbientLight::NONE).add_systems(Update, run);
    rig.insert_resource(bevy::light::DirectionalLightShadowMap { size: 512 });
    let photos = rig.record(|photo: &Photo| Shot::of(&photo.image));
    rig.camera((flat_3d(), TrueCapture { frames: Some(1), sub_frames: 24, ..default() }));
    let photo = rig.until(&photos);
    let lit = photo.light(0, 24);
    assert!(lit > 0.3, "{lit}");
    photo.assert_row(24, 0.06, |x| lit * (1.0 - streak(x, 12.0, -4.0..4.0)));
}

#[test]
fn a_capture_shows_its_last_whole_picture() {
    let mut rig = Rig::new();
    let photos = rig.record(|photo: &Photo| photo.number);
    rig.camera((Camera2d, TrueCapture::default()));
    rig.flash(1.0);
    rig.until(&photos);
    rig.flash(0.0);
    rig.shot().assert_light(0, 0, 1.0);
    while rig.until(&photos) < 2 {}
    rig.flash(1.0);
    rig.shot().assert_light(0, 0, 0.0);
}

#[test]
fn a_capture_keeps_files_unless_told_and_can_be_stopped() {
    let (mut rig, folder) = (Rig::new(), tempfile::tempdir().unwrap());
    let precious = folder.path().join("00001.png");
    std::fs::write(&precious, "precious").unwrap();
    let ends = rig.record(|end: &CaptureFinished| end.result.as_ref().copied().map_err(ToString::to_string));
    // No sub-frames, no rate and too long a shutter are all clamped.
    let capture = TrueCapture {
        sub_frames: 0,
        fps: f32::NAN,
        shutter: Shutter::Angle(900.0),
        ..TrueCapture::new(folder.path(), 3)
    };
    let camera = rig.camera((Camera2d, capture.clone()));
    let error = rig.until(&ends).unwrap_err();
    assert!(error.contains("00001.png") && error.contains("set `overwrite`"), "{error}");
    assert_eq!(std::fs::read(&precious).unwrap(), b"precious");

    rig.entity(camera).insert(TrueCapture { overwrite: true, ..capture });
    assert_eq!(rig.until(&ends), Ok(3));
    assert_eq!(read_png(&precious).0.size, [64, 32]);

    let photos = rig.record(|photo: &Photo| photo.number);
    rig.entity(camera).insert(TrueCapture { sub_frames: 2, ..default() });
    rig.until(&photos);
    rig.entity(camera).remove::<TrueCapture>();
    assert!(rig.until(&ends).is_ok());
    rig.flash(0.5);
    rig.shot().assert_light(0, 0, 0.5);
    assert_eq!(rig.game_time().delta(), FRAME);
}
