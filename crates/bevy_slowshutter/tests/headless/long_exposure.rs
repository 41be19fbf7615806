use super::*;

#[test]
fn a_long_exposure_is_the_mean_or_the_most_of_its_game_time() {
    let mut rig = Rig::new();
    let camera = rig.camera((Camera3d::default(), Hdr));
    rig.spawn((
        Node { width: px(8), height: px(8), ..default() },
        BackgroundColor(Color::WHITE),
        UiTargetCamera(camera),
    ));
    let photos = rig.record(|photo: &Photo| Shot::of(&photo.image));
    rig.settle();
    for (blend, so_far, expected) in [(StillBlend::Mean, 0.5, 0.4), (StillBlend::Lighten, 0.8, 0.8)] {
        rig.entity(camera).insert(LongExposure { duration: FRAME * 5 / 2, blend, ..default() });
        rig.flash(0.2);
        rig.game_time().pause();
        rig.flash(1.0);
        rig.game_time().unpause();
        rig.flash(0.8);
        rig.shot().assert_row(20, 0.005, |_| so_far);
        // Only half of this frame is within the exposure.
        rig.flash(0.0);

        // The UI is in this row of the target.
        rig.until(&photos).assert_row(4, 0.005, |_| expected);
        assert!(!rig.entity(camera).contains::<LongExposure>());
        rig.shot().assert_light(20, 20, 0.0);
    }
}

#[test]
fn inserting_again_starts_over_and_removing_gives_up() {
    let mut rig = Rig::new();
    let camera = rig.camera((
        Camera2d,
        half(1),
        SharpZone::Point { centre: Vec2::ZERO, falloff: Falloff { strength: 3.0, ..default() } },
    ));
    let photos = rig.record(|photo: &Photo| Shot::of(&photo.image));
    rig.settle();
    let exposure = LongExposure { duration: FRAME * 3, ..default() };
    for lights in [&[1.0, 1.0][..], &[0.1, 0.8, 0.3]] {
        rig.entity(camera).insert(exposure);
        lights.iter().for_each(|light| rig.flash(*light));
    }
    let photo = rig.until(&photos);
    assert_eq!(photo.0.size, [32, 32]);
    photo.assert_light(31, 31, 0.4);
    photo.assert_light(0, 0, 0.8);

    rig.entity(camera).insert(exposure);
    rig.flash(1.0);
    rig.entity(camera).remove::<LongExposure>();
    rig.flash(0.0);
    rig.shot().assert_light(63, 31, 0.0);
    rig.settle();
    assert!(photos.lock().unwrap().is_empty());
}

#[test]
fn a_photo_has_straight_alpha() {
    let mut rig = Rig::with(true);
    let camera = rig.camera(Camera2d);
    let photos = rig.record(|photo: &Photo| Shot::of(&photo.image));
    rig.settle();
    rig.entity(camera).insert(LongExposure { duration: FRAME * 5, ..default() });
    rig.flash(1.0);
    rig.insert_resource(ClearColor(Color::NONE));
    assert_eq!(rig.until(&photos).0.at(0, 0), [1.0, 1.0, 1.0, 0.2]);
}
