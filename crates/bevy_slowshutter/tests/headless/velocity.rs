use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::visibility::DynamicSkinnedMeshBounds;
use bevy::light::Skybox;
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};

use super::*;

fn blur(degrees: f32) -> VelocityBlur {
    VelocityBlur { shutter: Shutter::Angle(degrees), max_length: 1.0, ..default() }
}

/// A white upright bar, 12 wide.
fn bar(rig: &mut Rig) -> Entity {
    rig.card(vec2(12.0, 40.0), Color::WHITE, Vec3::ZERO)
}

/// Moves things by some pixels in each of three frames, to end at x = 0.
fn slide(rig: &mut Rig, movers: &[(Entity, f32)]) -> Shot {
    for frames_left in [2.0, 1.0, 0.0] {
        for &(entity, speed) in movers {
            rig.entity(entity).get_mut::<Transform>().unwrap().translation.x = -speed * frames_left;
        }
        rig.update();
    }
    rig.shot()
}

fn ramp(length: f32) -> impl Fn(f32) -> f32 {
    move |x| streak(x, 12.0, -length / 2.0..length / 2.0)
}

fn sharp(x: f32) -> f32 {
    f32::from(x.abs() < 6.0)
}

#[test]
fn a_moving_bar_gives_the_ramp_on_every_kind_of_camera() {
    let mut rig = Rig::new();
    let bar = bar(&mut rig);
    for kind in 0..4 {
        let camera = if kind == 0 { rig.camera(flat_3d()) } else { rig.camera(deep_3d()) };
        match kind {
            2 => rig.entity(camera).insert((Msaa::Sample4, Hdr)),
            3 => rig.entity(camera).insert(TemporalAntiAliasing::default()),
            _ => &mut rig.entity(camera),
        };
        rig.entity(camera).insert(blur(180.0));
        rig.settle();
        // Temporal anti-aliasing moves the edges by up to a pixel.
        slide(&mut rig, &[(bar, 16.0)]).assert_row(16, if kind == 3 { 0.13 } else { 0.01 }, ramp(8.0));
        rig.entity(camera).despawn();
    }
}

#[test]
fn each_half_of_a_split_screen_has_its_own_shutter() {
    let mut rig = Rig::new();
    let bar = bar(&mut rig);
    rig.camera((deep_3d(), half(0), Msaa::Sample4, blur(90.0)));
    rig.camera((deep_3d(), half(1), Msaa::Sample4, blur(270.0)));
    rig.settle();
    let halves = |x: f32| if x < 0.0 { ramp(4.0)(x + 16.0) } else { ramp(12.0)(x - 16.0) };
    slide(&mut rig, &[(bar, 16.0)]).assert_row(16, 0.01, halves);
}

#[test]
fn camera_blur_can_be_left_out_and_so_can_an_entity() {
    let mut rig = Rig::new();
    let bar = bar(&mut rig);
    let parent = rig.spawn((Transform::default(), Visibility::default()));
    rig.entity(parent).add_child(bar);
    let camera = rig.camera((deep_3d(), blur(360.0)));
    rig.settle();
    slide(&mut rig, &[(camera, -10.0)]).assert_row(16, 0.01, ramp(10.0));

    rig.entity(camera).insert(VelocityBlur { camera: 0.0, ..blur(360.0) });
    slide(&mut rig, &[(camera, -10.0)]).assert_row(16, 0.0, sharp);
    slide(&mut rig, &[(camera, -10.0), (bar, 4.0)]).assert_row(16, 0.01, ramp(4.0));

    rig.entity(camera).insert(blur(360.0));
    rig.entity(parent).insert(NoVelocityBlur);
    slide(&mut rig, &[(camera, -10.0)]).assert_row(16, 0.0, sharp);
    slide(&mut rig, &[(camera, -10.0), (bar, 4.0)]).assert_row(16, 0.0, sharp);
}

#[test]
fn there_is_no_streak_at_first_or_after_a_reset_or_a_resize() {
    let mut rig = Rig::new();
    let bar = bar(&mut rig);
    let camera = rig.camera((flat_3d(), blur(360.0)));
    rig.settle();
    let jump = |rig: &mut Rig, just_before: &dyn Fn(&mut Rig)| {
        rig.entity(bar).insert(Transform::from_xyz(-10.0, 0.0, 0.0));
        rig.update();
        just_before(rig);
        rig.entity(bar).insert(Transform::default());
        rig.update();
        rig.shot()
    };
    jump(&mut rig, &|_| {}).assert_row(5, 0.01, ramp(10.0));
    jump(&mut rig, &|rig| _ = rig.world_mut().write_message(ResetBlur::All)).assert_row(5, 0.0, sharp);
    rig.entity(camera).remove::<VelocityBlur>();
    jump(&mut rig, &|rig| _ = rig.entity(camera).insert(blur(360.0))).assert_row(5, 0.0, sharp);
    let resize = |rig: &mut Rig| {
        rig.resize(uvec2(48, 24));
        // A camera hears of it a frame later.
        rig.update();
    };
    jump(&mut rig, &resize).assert_row(5, 0.0, sharp);
}

#[test]
fn a_skinned_mesh_blurs_by_its_joints_and_can_opt_out() {
    let mut rig = Rig::new();
    let mesh = Mesh::from(Rectangle::new(12.0, 40.0))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(vec![[0; 4]; 4]))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; 4]);
    let mesh = Mesh3d(rig.add(mesh.with_generated_skinned_mesh_bounds().unwrap()));
    let material = MeshMaterial3d::<StandardMaterial>(rig.add(StandardMaterial { unlit: true, ..default() }));
    let joint = rig.spawn(Transform::default());
    let inverse_bindposes = rig.add::<SkinnedMeshInverseBindposes>(vec![Mat4::IDENTITY]);
    let body =
        rig.spawn((mesh, material, SkinnedMesh { inverse_bindposes, joints: vec![joint] }, DynamicSkinnedMeshBounds));
    rig.camera((deep_3d(), blur(360.0)));
    rig.settle();
    slide(&mut rig, &[(joint, 10.0)]).assert_row(16, 0.01, ramp(10.0));
    rig.entity(body).insert(NoVelocityBlur);
    slide(&mut rig, &[(joint, 10.0)]).assert_row(16, 0.0, sharp);
}

#[test]
fn the_sky_blurs_when_the_camera_turns_and_not_when_it_travels() {
    let mut rig = Rig::new();
    // One white face, whose edge the camera sees at 45° to its left.
    let faces = [0, 255, 0, 0, 0, 0].map(|code| [code, code, code, 255].repeat(256 * 256)).concat();
    let size = wgpu::Extent3d { width: 256, height: 256, depth_or_array_layers: 6 };
    let mut cube = Image::new(size, wgpu::TextureDimension::D2, faces, wgpu::TextureFormat::Rgba8UnormSrgb, default());
    cube.texture_view_descriptor =
        Some(wgpu::TextureViewDescriptor { dimension: Some(wgpu::TextureViewDimension::Cube), ..default() });
    let sky = Skybox { image: Some(rig.add(cube)), brightness: 1000.0, ..default() };
    let camera = rig.camera((deep_3d(), sky, blur(360.0)));
    let turned = |rig: &mut Rig, angle| {
        rig.entity(camera).get_mut::<Transform>().unwrap().rotation = Quat::from_rotation_y(angle);
        rig.update();
        rig.shot()
    };
    // That puts the edge 16 pixels left of the middle.
    let angle = 1f32.atan() - 0.5f32.atan();
    rig.settle();
    turned(&mut rig, angle);
    slide(&mut rig, &[(camera, 10.0)]).assert_row(16, 0.02, |x| f32::from(x < -16.0));

    turned(&mut rig, angle - 0.1);
    let length = 32.0 * (0.5f32.atan() + 0.1).tan() - 16.0;
    turned(&mut rig, angle).assert_row(16, 0.05, |x| (0.5 - (x + 16.0) / length).clamp(0.0, 1.0));
}

#[test]
fn a_trail_is_made_of_the_blurred_frames() {
    let mut rig = Rig::new();
    let bar = bar(&mut rig);
    rig.camera((deep_3d(), blur(180.0), Trail::new(0.5)));
    rig.settle();
    rig.entity(bar).insert(Transform::from_xyz(-16.0, 0.0, 0.0));
    rig.world_mut().write_message(ResetBlur::All);
    rig.update();
    rig.entity(bar).insert(Transform::default());
    rig.update();
    rig.shot().assert_row(16, 0.01, |x| (sharp(x + 16.0) + ramp(8.0)(x)) / 2.0);
}
