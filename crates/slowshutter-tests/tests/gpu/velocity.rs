use slowshutter_tests::streak;
use slowshutter_wgpu::model::{Curve, Quality, StreakLength, Strength, VelocitySettings};
use slowshutter_wgpu::{
    DepthKind, Error, Exempt, Matrix, Motion, Role, SharpZone, Velocity, VelocityBlur, VelocityUnit,
};

use super::*;

const WIDE: [u32; 2] = [96, 64];
const IDENTITY: Matrix = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

/// What a pixel shows: its grey, its reversed depth, and how many pixels it moves in a frame.
#[derive(Clone, Copy)]
struct Surface(f32, f32, [f32; 2]);

const WALL: Surface = Surface(0.0, 0.25, [0.0; 2]);

fn picture(value: impl Fn(f32, f32) -> [f32; 4]) -> Picture {
    Picture::from_fn(WIDE, |x, y| value(x as f32 + 0.5, y as f32 + 0.5))
}

fn greys(value: impl Fn(f32, f32) -> f32) -> Picture {
    picture(|x, y| [value(x, y), value(x, y), value(x, y), 1.0])
}

/// A white upright bar, 24 wide around x = 48, before the wall.
fn bar(speed: f32) -> impl Fn(f32, f32) -> Surface + Copy {
    move |x, _| if (x - 48.0).abs() < 12.0 { Surface(1.0, 0.5, [speed, 0.0]) } else { WALL }
}

fn bar_streak(length: f32) -> Picture {
    greys(|x, _| streak(x - 48.0, 24.0, -length / 2.0..length / 2.0))
}

struct Shot<'a> {
    gpu: &'a Gpu,
    blur: VelocityBlur,
    colour: wgpu::TextureView,
    motion: Motion,
}

impl<'a> Shot<'a> {
    /// With a 360° shutter, and past the first frame.
    fn new(gpu: &'a Gpu, scene: impl Fn(f32, f32) -> Surface) -> Self {
        let upload = |picture| gpu.upload(&picture, Rgba16Float);
        let vectors = upload(picture(|x, y| [scene(x, y).2[0], scene(x, y).2[1], 0.0, 0.0]));
        let velocity = Velocity { unit: VelocityUnit::Pixels, ..Velocity::new(&vectors) };
        let motion = Motion::new(&upload(greys(|x, y| scene(x, y).1)), DepthKind::Reversed).with_velocity(velocity);
        let (shutter, max_length) = ("360".parse().unwrap(), StreakLength::new(1.0).unwrap());
        let blur = VelocityBlur::new(&gpu.context, VelocitySettings { shutter, max_length, ..Default::default() });
        let mut shot = Self { gpu, blur, colour: upload(greys(|x, y| scene(x, y).0)), motion };
        assert!(shot.is_sharp(), "the first frame has no streaks");
        shot
    }

    fn after(&mut self, elapsed: Duration) -> Result<Picture, Error> {
        let target = self.gpu.texture(WIDE, Rgba16Float);
        self.gpu.run(|encoder| self.blur.record(encoder, &self.colour, &self.motion, &target, elapsed))?;
        Ok(self.gpu.download(&target))
    }

    fn take(&mut self) -> Picture {
        self.after(FRAME).unwrap()
    }

    fn is_sharp(&mut self) -> bool {
        self.take().to_bytes(Rgba16Float) == self.gpu.download(&self.colour).to_bytes(Rgba16Float)
    }

    /// A flat camera, whose clip space is the world, has moved so that the world slid right by some pixels.
    fn pan(&mut self, pixels: f32) {
        let mut previous = IDENTITY;
        previous[3][0] = -2.0 * pixels / 96.0;
        self.motion = self.motion.clone().with_camera(IDENTITY, previous);
    }
}

#[test]
fn a_moving_bar_blurs_across_its_outline_into_the_exact_ramp() {
    for gpu in Gpu::each() {
        for (quality, speed) in [(Quality::Fast, 9.0), (Quality::Default, -15.0), (Quality::High, 40.0)] {
            let mut shot = Shot::new(&gpu, bar(speed));
            shot.blur.settings.quality = quality;
            assert_near(&shot.take(), &bar_streak(speed.abs()), 2e-3);
        }
    }
}

#[test]
fn a_long_streak_is_grainy_within_one_step_and_shows_no_tiles() {
    let gpu = Gpu::webgpu();
    let mut shot = Shot::new(&gpu, bar(45.0));
    let (result, exact) = (shot.take(), bar_streak(45.0));
    assert_near(&result, &exact, 1.0 / 15.0);
    for x in 0..96 {
        let mean = (0..64).map(|y| result.at(x, y)[0]).sum::<f32>() / 64.0;
        assert!((mean - exact.at(x, 0)[0]).abs() < 0.006, "column {x}");
    }
}

#[test]
fn a_square_on_a_slant_leaves_the_light_that_it_has() {
    let gpu = Gpu::webgpu();
    let is_in = |x: f32, y: f32| (x - 48.0).abs() < 8.0 && (y - 32.0).abs() < 8.0;
    let mut shot = Shot::new(&gpu, |x, y| if is_in(x, y) { Surface(1.0, 0.5, [30.0, -30.0]) } else { WALL });
    (shot.blur.settings.quality, shot.blur.settings.max_length) = (Quality::High, StreakLength::new(0.7).unwrap());
    let moments = || (0..600).map(|n| (n as f32 + 0.5) / 20.0 - 15.0);
    let exact = greys(|x, y| moments().filter(|t| is_in(x - t, y + t)).count() as f32 / 600.0);
    assert_near(&shot.take(), &exact, 0.005);
}

#[test]
fn a_still_thing_in_front_stays_sharp_and_has_no_halo() {
    let gpu = Gpu::webgpu();
    let post = |x: f32| (x - 48.0).abs() < 5.0;
    let mut shot =
        Shot::new(&gpu, |x, _| if post(x) { Surface(8.0, 0.5, [0.0; 2]) } else { Surface(0.25, 0.25, [30.0, 0.0]) });
    assert_near(&shot.take(), &greys(|x, _| if post(x) { 8.0 } else { 0.25 }), 1e-3);
}

#[test]
fn a_slow_thing_blurs_over_a_fast_background() {
    let gpu = Gpu::webgpu();
    let mut shot =
        Shot::new(&gpu, |x, y| if bar(0.0)(x, y).0 > 0.0 { bar(8.0)(x, y) } else { Surface(0.0, 0.25, [0.0, 40.0]) });
    assert_near(&shot.take(), &bar_streak(8.0), 2e-3);
}

#[test]
fn a_rear_curtain_streak_ends_sharp() {
    let gpu = Gpu::webgpu();
    let mut shot = Shot::new(&gpu, bar(16.0));
    (shot.blur.settings.curve, shot.blur.settings.quality) = (Curve::RearCurtain, Quality::High);
    let exact = greys(|x, _| (streak(x - 48.0, 24.0, -8.0..8.0) + f32::from((x - 56.0).abs() < 12.0)) / 2.0);
    assert_near(&shot.take(), &exact, 0.02);
}

#[test]
fn every_convention_gives_the_same_picture() {
    let gpu = Gpu::webgpu();
    let scene =
        |x: f32, y: f32| if x.hypot(y) < 60.0 { Surface(1.0, 0.5, [12.0, 8.0]) } else { Surface(0.0, 0.25, [0.0; 2]) };
    let mut shot = Shot::new(&gpu, scene);
    // A lopsided curve shows up a reversed vector.
    shot.blur.settings.curve = Curve::RearCurtain;
    let expected = shot.take();
    let depths: [(_, fn(_) -> _); 2] =
        [(DepthKind::Standard, |depth: f32| 1.0 - depth), (DepthKind::Distance, f32::recip)];
    let units = [(VelocityUnit::Uv, true, false, [-96.0, -64.0]), (VelocityUnit::Ndc, false, true, [48.0, -32.0])];
    for ((kind, depth), (unit, points_back, y_is_up, [width, height])) in depths.into_iter().zip(units) {
        let vectors = picture(|x, y| [scene(x, y).2[0] / width, scene(x, y).2[1] / height, 0.0, 0.0]);
        let velocity = Velocity { unit, points_back, y_is_up, ..Velocity::new(&gpu.upload(&vectors, Rg16Float)) };
        let depths = gpu.upload(&greys(|x, y| depth(scene(x, y).1)), R32Float);
        shot.motion = Motion::new(&depths, kind).with_velocity(velocity);
        assert_near(&shot.take(), &expected, 1e-3);
    }
}

#[test]
fn depth_alone_gives_the_cameras_blur() {
    let gpu = Gpu::webgpu();
    let mut shot = Shot::new(&gpu, bar(0.0));
    shot.motion.velocity = None;
    shot.pan(12.0);
    assert_near(&shot.take(), &bar_streak(12.0), 2e-3);
}

#[test]
fn camera_and_objects_have_their_own_strengths() {
    let gpu = Gpu::webgpu();
    // The camera adds 4 pixels to the bar's own 10.
    let mut shot =
        Shot::new(&gpu, |x, y| Surface(bar(0.0)(x, y).0, bar(0.0)(x, y).1, [bar(10.0)(x, y).2[0] + 4.0, 0.0]));
    shot.pan(4.0);
    for (camera, objects, length) in [(0.0, 1.0, 10.0), (2.0, 0.0, 8.0), (0.0, 0.6, 6.0)] {
        [shot.blur.settings.camera, shot.blur.settings.objects] = [camera, objects].map(|s| Strength::new(s).unwrap());
        assert_near(&shot.take(), &bar_streak(length), 3e-3);
    }

    let mut shot = Shot::new(&gpu, bar(0.0));
    shot.pan(12.0);
    shot.motion.velocity.as_mut().unwrap().includes_camera = false;
    assert_near(&shot.take(), &bar_streak(12.0), 2e-3);
}

#[test]
fn neither_speed_nor_a_slow_frame_smears_the_screen() {
    let gpu = Gpu::webgpu();
    let mut shot = Shot::new(&gpu, bar(60_000.0));
    shot.blur.settings.max_length = StreakLength::new(0.125).unwrap();
    assert_near(&shot.take(), &bar_streak(8.0), 2e-3);

    // 8 pixels in a usual frame.
    let mut shot = Shot::new(&gpu, bar(80.0));
    assert_near(&shot.after(FRAME * 10).unwrap(), &bar_streak(10.0), 2e-3);
}

#[test]
fn a_streak_stops_at_4095_pixels() {
    let (gpu, size) = (Gpu::webgpu(), [1, 8000]);
    let upload =
        |value: fn(u32) -> f32| gpu.upload(&Picture::from_fn(size, |_, y| [0.0, value(y), 0.0, 1.0]), Rgba16Float);
    let (edge, down, target) = (upload(|y| f32::from(y >= 4000)), upload(|_| 1.0), gpu.texture(size, Rgba16Float));
    let motion = Motion::new(&down, DepthKind::Reversed).with_velocity(Velocity::new(&down));
    let (shutter, max_length) = ("360".parse().unwrap(), StreakLength::new(1.0).unwrap());
    let mut blur = VelocityBlur::new(&gpu.context, VelocitySettings { shutter, max_length, ..Default::default() });
    gpu.run(|encoder| (0..2).for_each(|_| blur.record(encoder, &edge, &motion, &target, FRAME).unwrap()));
    let ramp = Picture::from_fn(size, |_, y| [0.0, ((y as f32 - 4000.0) / 4095.0 + 0.5).clamp(0.0, 1.0), 0.0, 1.0]);
    assert_near(&gpu.download(&target), &ramp, 1.0 / 14.0);
}

#[test]
fn bad_numbers_do_not_spread() {
    let gpu = Gpu::webgpu();
    for bad in [f32::NAN, f32::INFINITY] {
        let mut shot = Shot::new(&gpu, |x, y| match (x, y) {
            (10.5, 10.5) => Surface(bad, 0.25, [0.0; 2]),
            (80.5, 10.5) => Surface(0.0, bad, [bad; 2]),
            (40.5, 20.5) => Surface(1.0, 0.5, [bad, 0.0]),
            _ => bar(14.0)(x, y),
        });
        assert_near(&shot.take(), &bar_streak(14.0), 0.3);
    }
}

#[test]
fn a_reset_a_mask_and_an_exempt_box_each_keep_the_bar_sharp() {
    let gpu = Gpu::webgpu();
    let mut shot = Shot::new(&gpu, bar(14.0));
    shot.blur.reset();
    assert!(shot.is_sharp() && !shot.is_sharp());

    shot.blur.sharp = SharpZone::Mask((&gpu.upload(&Picture::grey([1, 1], 1.0), R8Unorm)).into());
    assert!(shot.is_sharp());

    shot.blur.sharp = SharpZone::None;
    shot.pan(0.0);
    for (depth, is_within) in [(0.5, true), (0.7, false)] {
        let world_from_box =
            [[0.25, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 0.1, 0.0], [0.0, 0.0, depth, 1.0]];
        shot.motion.exempt = vec![Exempt { world_from_box, is_moving: true }; 40];
        assert_eq!(shot.is_sharp(), is_within);
    }
}

#[test]
fn scenery_within_a_moving_things_exempt_box_still_blurs() {
    let gpu = Gpu::webgpu();
    let mut shot = Shot::new(&gpu, |x, y| Surface(bar(0.0)(x, y).0, 0.5, [12.0, 0.0]));
    shot.pan(12.0);
    shot.motion.exempt = vec![Exempt { world_from_box: IDENTITY, is_moving: true }];
    assert_near(&shot.take(), &bar_streak(12.0), 2e-3);
    shot.motion.exempt[0].is_moving = false;
    assert!(shot.is_sharp());
}

#[test]
fn motion_that_does_not_fit_is_refused() {
    let gpu = Gpu::webgpu();
    let mut shot = Shot::new(&gpu, bar(0.0));
    let (depth, small) = (gpu.texture(WIDE, Depth32Float), gpu.texture(SIZE, Rg16Float));
    let mut refusal = |motion| {
        shot.motion = motion;
        shot.after(FRAME).unwrap_err()
    };
    let motion = Motion::new(&depth, DepthKind::Distance);
    assert!(matches!(refusal(motion.clone()), Error::Motion(_)));
    assert!(matches!(refusal(motion.clone().with_camera(IDENTITY, IDENTITY)), Error::Motion(_)));
    let mismatch = Error::Mismatch { role: Role::Velocity, size: SIZE, expected: WIDE };
    assert_eq!(refusal(motion.clone().with_velocity(Velocity::new(&small))), mismatch);
    let format = Error::Format { role: Role::Velocity, format: Depth32Float };
    assert_eq!(refusal(motion.with_velocity(Velocity::new(&depth))), format);
}

#[test]
fn a_depth_stencil_buffer_serves_as_depth() {
    let gpu = Gpu::webgpu();
    let mut shot = Shot::new(&gpu, bar(0.0));
    let only_depth = wgpu::TextureViewDescriptor { aspect: wgpu::TextureAspect::DepthOnly, ..Default::default() };
    let depth = gpu.texture(WIDE, Depth24PlusStencil8).texture().create_view(&only_depth);
    shot.motion = Motion::new(&depth, DepthKind::Standard);
    shot.pan(12.0);
    assert_near(&shot.take(), &bar_streak(12.0), 2e-3);
}
