use bevy::asset::uuid_handle;

use super::*;

/// Wholly sharp within a tenth of the picture, and not at all beyond 0.101.
const DISC: Falloff = Falloff { radius: 0.1, strength: 100.0, exponent: 1.0 };

#[test]
fn the_default_zone_is_the_classic_one() {
    let mut rig = Rig::new();
    rig.camera((Camera2d, Trail::default(), SharpZone::default()));
    rig.settle();
    let sharpness = |x: f32| 0.9 * (1.01 - (x / 64.0).hypot(12.5 / 32.0 - 0.4)).powi(5);
    rig.kept().assert_row(12, 0.006, |x| (1.0 - sharpness(x)).min(0.9));
}

#[test]
fn a_zone_follows_its_entity_within_the_viewport() {
    let mut rig = Rig::new();
    let hero = rig.spawn(Transform::default());
    let zone = SharpZone::Follow { entity: hero, offset: Vec3::Y * 8.0, falloff: DISC };
    rig.camera((Camera2d, half(0), Trail::new(0.5), zone.clone()));
    rig.camera((deep_3d(), half(1), Trail::new(0.5), zone));
    rig.settle();
    for at in [-8.0, 5.0] {
        rig.entity(hero).insert(Transform::from_xyz(at, 0.0, 0.0));
        let is_near = |x: f32| (x - 16.0 * x.signum() - at).abs() < 3.0;
        rig.kept().assert_row(8, 0.005, |x| if is_near(x) { 0.0 } else { 0.5 });
    }
    // Behind the 3D camera, from where a bare projection would mirror it into view.
    rig.entity(hero).insert(Transform::from_xyz(0.0, -8.0, 64.0));
    rig.kept().assert_light(48, 16, 0.5);
    rig.entity(hero).despawn();
    rig.kept().assert_row(16, 0.005, |_| 0.5);
}

#[test]
fn frames_pass_through_until_a_mask_is_ready() {
    const MASK: Handle<Image> = uuid_handle!("7f1d6a52-9d0c-4f5e-8a47-3c2b1e0d9f68");
    let mut rig = Rig::new();
    rig.camera((Camera2d, Trail::new(0.5), SharpZone::Mask(MASK)));
    rig.settle();
    rig.kept().assert_row(5, 0.0, |_| 0.0);

    let mut mask = Rig::canvas(uvec2(64, 1), wgpu::TextureFormat::Rgba8UnormSrgb);
    mask.data = Some([[0; 128], [204; 128]].concat());
    rig.world_mut().resource_mut::<Assets<Image>>().insert(&MASK, mask).unwrap();
    rig.settle();
    rig.kept().assert_row(5, 0.005, |x| if x < 0.0 { 0.5 } else { 0.2 });
}
