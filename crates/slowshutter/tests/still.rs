//! Long exposures and alignment against closed forms.

use std::sync::Arc;

use proptest::prelude::*;
use slowshutter::*;

const GREY: Format = Format { layout: Layout::Grey, alpha: Alpha::None, ..Format::RGBA_FLOAT };
const SIZE: (usize, usize) = (256, 160);

fn draw((width, height): (usize, usize), light: impl Fn(f32, f32) -> f32) -> Arc<FrameBuf> {
    let values: Vec<_> = (0..width * height).map(|n| light((n % width) as f32, (n / width) as f32)).collect();
    Arc::new(Frame::packed(width, height, GREY, bytemuck::cast_slice(&values)).unwrap().to_buf())
}

fn develop(stack: &mut Stack, (width, height): (usize, usize)) -> Vec<f32> {
    let mut values = vec![0.0; width * height];
    stack
        .develop(None, &mut FrameMut::packed(width, height, GREY, bytemuck::cast_slice_mut(&mut values)).unwrap())
        .unwrap();
    values
}

fn random(a: i32, b: i32) -> f32 {
    let mixed = (a as u32).wrapping_mul(0x9e37_79b1) ^ (b as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise on two scales.
fn texture(x: f32, y: f32) -> f32 {
    let octave = |side: f32| {
        let (x, y) = (x / side, y / side);
        let [u, v] = [x, y].map(|at| (at - at.floor()).powi(2) * (3.0 - 2.0 * (at - at.floor())));
        let row = |y: i32| random(x.floor() as i32, y) * (1.0 - u) + random(x.floor() as i32 + 1, y) * u;
        row(y.floor() as i32) * (1.0 - v) + row(y.floor() as i32 + 1) * v
    };
    0.05 + 0.3 * octave(5.0) + 0.4 * octave(17.0)
}

/// Turns a point about the frame's middle, and shifts it.
fn turned([x, y]: [f32; 2], [angle, dx, dy]: [f32; 3]) -> [f32; 2] {
    let ((sin, cos), x, y) = (angle.sin_cos(), x - 128.0, y - 80.0);
    [x * cos - y * sin + 128.0 + dx, x * sin + y * cos + 80.0 + dy]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn blends_are_the_weighted_mean_the_most_and_the_middle(width in 1..70usize, count in 0..30i32, seed in 0..99) {
        let (size, count) = ((width, 3), 2 * count + 1);
        let light = |frame: i32, pixel: usize| (random(seed + 100 * frame, pixel as i32) * 900.0).floor() / 8.0 - 2.0;
        for blend in [StillBlend::Mean, StillBlend::Lighten, StillBlend::Median] {
            let weight = |frame: i32| f64::from(if blend == StillBlend::Median { 1 } else { frame + 1 }) / f64::from(count);
            let mut stack = Stack::new(size, GREY, blend, Light::Linear).unwrap();
            for _ in 0..stack.passes() {
                for n in 0..count {
                    stack.add(draw(size, |x, y| light(n, y as usize * width + x as usize)), View::FIRST, weight(n)).unwrap();
                }
                stack.next_pass();
            }
            for (pixel, found) in develop(&mut stack, size).into_iter().enumerate() {
                let mut all: Vec<_> = (0..count).map(|n| f64::from(light(n, pixel)) * weight(n)).collect();
                all.sort_by(f64::total_cmp);
                let expected = match blend {
                    StillBlend::Mean => all.iter().sum::<f64>() / (0..count).map(weight).sum::<f64>(),
                    StillBlend::Lighten => all[all.len() - 1].max(0.0),
                    StillBlend::Median => all[all.len() / 2] / weight(0),
                };
                prop_assert!((f64::from(found) - expected).abs() < 1e-4, "{blend}: {found} is not {expected}");
            }
        }
    }
}

#[test]
fn alignment_locks_on_the_bank_though_a_river_fills_most_of_the_frame() {
    let pose = |n: i32| {
        if n == 0 {
            [0.0; 3]
        } else {
            [(random(n, 1) - 0.5) * 0.03, (random(n, 2) - 0.5) * 9.0, (random(n, 3) - 0.5) * 9.0]
        }
    };
    let frames: Vec<_> = (0..14)
        .map(|n| {
            draw(SIZE, |x, y| match turned([x, y], pose(n)) {
                _ if n == 6 => random(x as i32, y as i32),
                [x, y] => texture(if y > 50.0 { x - 2.5 * n as f32 } else { x }, y),
            })
        })
        .collect();
    let mut aligner = Aligner::new();
    frames.iter().for_each(|frame| aligner.push(&frame.view()).unwrap());
    let (views, mut lens) = (aligner.finish(), Lens::default());
    assert_eq!((views.iter().flatten().count(), views[6]), (13, None));
    let mut stack = Stack::new(SIZE, GREY, StillBlend::Mean, Light::Linear).unwrap();
    for (n, view) in views.iter().enumerate().filter_map(|(n, view)| Some((n, (*view)?))) {
        for point in [[20.0, 10.0], [230.0, 40.0]] {
            let [x, y] = turned(view.at(point), pose(n as i32));
            assert!((x - point[0]).hypot(y - point[1]) < 0.15, "frame {n}: {x}, {y} is not {point:?}");
        }
        let mut aligned = FrameBuf::zeroed(SIZE.0, SIZE.1, GREY).unwrap();
        lens.apply(&frames[n].view(), &view, None, &mut aligned.view_mut()).unwrap();
        stack.add(Arc::new(aligned), view, 1.0).unwrap();
    }
    // Up to the very edges, which only some frames cover.
    for (n, found) in develop(&mut stack, SIZE).into_iter().enumerate().take(45 * SIZE.0) {
        assert!((found - texture((n % SIZE.0) as f32, (n / SIZE.0) as f32)).abs() < 0.02, "pixel {n}");
    }
}

#[test]
fn a_jump_of_a_fifth_of_the_frame_is_found() {
    let mut aligner = Aligner::new();
    for shift in [0.0, 47.3] {
        aligner.push(&draw(SIZE, |x, y| texture(x - shift, y + shift / 2.0)).view()).unwrap();
    }
    let [x, y] = aligner.finish()[1].unwrap().at([100.0, 100.0]);
    assert!((x - 147.3).hypot(y - 76.35) < 0.1, "{x}, {y}");
}

#[test]
fn a_followed_subject_stays_in_place() {
    let mut aligner = Aligner::following(Point::new(0.25, 0.5).unwrap());
    for shift in (0..10).map(|n| 6.3 * n as f32) {
        let is_subject = |x: f32, y: f32| (x - shift - 64.0).hypot(y - 80.0) < 24.0;
        aligner
            .push(
                &draw(SIZE, |x, y| if is_subject(x, y) { texture(x - shift, y + 500.0) } else { texture(x, y) }).view(),
            )
            .unwrap();
    }
    let [x, y] = aligner.finish()[9].unwrap().at([64.0, 80.0]);
    assert!((x - 120.7).hypot(y - 80.0) < 0.15, "{x}, {y}");
}

#[test]
fn noisy_stars_draw_unbroken_arcs_over_ground_that_stays_sharp() {
    let stars: Vec<_> =
        (0..12).map(|n| turned([128.0 + 22.0 + 7.0 * n as f32, 80.0], [2.4 * n as f32, 0.0, 0.0])).collect();
    let at = |star: &[f32; 2], time: f32| turned(*star, [0.07 * time, 0.0, 0.0]);
    let sky = |n: i32| {
        let stars: Vec<_> = stars.iter().map(|star| at(star, n as f32)).collect();
        draw(SIZE, |x, y| {
            let glow =
                stars.iter().map(|star| (-((x - star[0]).powi(2) + (y - star[1]).powi(2)) / 2.0).exp()).sum::<f32>();
            0.004 * random(x as i32 + 999 * n, y as i32)
                + if y > 135.0 { 0.1 * texture(x, y) } else { 0.004 + 0.8 * glow }
        })
    };
    let new = || Stack::new(SIZE, GREY, StillBlend::Lighten, Light::Linear).unwrap();
    let (mut survey, mut stacks) = (Survey::new(&sky(0).view()), [new(), new().with_lights_joined()]);
    for frame in (0..8).map(sky) {
        survey.add(&frame.view(), &View::FIRST).unwrap();
        stacks.iter_mut().for_each(|stack| stack.add(frame.clone(), View::FIRST, 1.0).unwrap());
    }
    let [dots, lines] = stacks.map(|mut stack| develop(&mut stack, SIZE));
    let path: Vec<_> = stars.iter().flat_map(|star| (0..=70).map(|n| at(star, n as f32 / 10.0))).collect();
    let shown = path
        .iter()
        .filter(|[_, y]| (3.0..130.0).contains(y))
        .map(|[x, y]| y.round() as usize * SIZE.0 + x.round() as usize);
    let dark = |picture: &[f32]| shown.clone().filter(|n| picture[*n] < 0.25).count();
    assert!(dark(&dots) > 100 && dark(&lines) < 8, "{} dark places, and {} when joined", dark(&dots), dark(&lines));
    for n in (0..lines.len()).filter(|n| lines[*n] != dots[*n]) {
        assert!(path.iter().any(|[x, y]| (x - (n % SIZE.0) as f32).hypot(y - (n / SIZE.0) as f32) < 4.0), "pixel {n}");
    }
    assert_eq!(survey.blend(), StillBlend::Lighten);
    // One thread takes the frames in other batches than five do.
    for threads in [1, 5] {
        let joined = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut stack = new().with_lights_joined();
            (0..8).for_each(|n| stack.add(sky(n), View::FIRST, 1.0).unwrap());
            develop(&mut stack, SIZE)
        });
        assert!(joined == lines, "{threads} threads");
    }
}

#[test]
fn a_view_that_turns_from_the_shade_to_the_day_is_no_night_scene() {
    let blend = |later: f32| {
        let frame = |n: u8| {
            let is_lamp = move |x: f32, y: f32| (x - 20.0 * f32::from(n)).hypot(y - 80.0) < 3.0;
            draw(SIZE, |x, y| {
                if is_lamp(x, y) {
                    1.0
                } else if n < 6 {
                    0.01
                } else {
                    later
                }
            })
        };
        let mut survey = Survey::new(&frame(0).view());
        (1..12).for_each(|n| survey.add(&frame(n).view(), &View::FIRST).unwrap());
        survey.blend()
    };
    assert_eq!([0.02, 0.3].map(blend), [StillBlend::Lighten, StillBlend::Mean]);
}

#[test]
fn a_lamp_that_overlaps_its_last_place_is_not_smeared() {
    let mut stacks = [false, true].map(|joins| {
        let stack = Stack::new(SIZE, GREY, StillBlend::Lighten, Light::Linear).unwrap();
        if joins { stack.with_lights_joined() } else { stack }
    });
    for n in 0..4 {
        let frame = draw(SIZE, |x, y| if (x - 50.0 - 4.0 * n as f32).hypot(y - 80.0) < 9.0 { 1.0 } else { 0.01 });
        stacks.iter_mut().for_each(|stack| stack.add(frame.clone(), View::FIRST, 1.0).unwrap());
    }
    let [kept, joined] = stacks.map(|mut stack| develop(&mut stack, SIZE));
    assert_eq!(kept, joined);
}

#[test]
fn views_come_at_once_when_the_still_corners_are_known() {
    let (mut aligner, mut views) = (Aligner::new(), Vec::new());
    let shift = |n: usize| 3.0 * (n as f32).sin();
    for n in 0..Aligner::MOST_HELD + 4 {
        aligner.push(&draw((96, 64), |x, y| texture(x - shift(n), y)).view()).unwrap();
        views.extend(std::iter::from_fn(|| aligner.pop()));
        assert_eq!(views.len(), if n < Aligner::MOST_HELD { 1 } else { n + 1 });
    }
    assert!(
        views.iter().enumerate().all(|(n, view)| (view.unwrap().at([48.0, 32.0])[0] - 48.0 - shift(n)).abs() < 0.1)
    );
}

#[test]
fn a_lens_shifts_every_pixel_of_a_large_odd_frame_and_repeats_its_edges_on_every_instruction_set() {
    let (size @ (width, height), mut lens) = ((1101, 131), Lens::default());
    let frame = draw(size, |x, y| random(x as i32, y as i32));
    for name in simd::available() {
        simd::choose(name);
        for [dx, dy] in [[0, 0], [37, -5], [-600, 70], [2000, -2000]] {
            let mut moved = FrameBuf::zeroed(width, height, GREY).unwrap();
            lens.apply(&frame.view(), &View::shifted(dx.into(), dy.into()), None, &mut moved.view_mut()).unwrap();
            let expected = draw(size, |x, y| {
                random((x as i32 + dx).clamp(0, width as i32 - 1), (y as i32 + dy).clamp(0, height as i32 - 1))
            });
            assert!(moved == *expected, "{name}: {dx}, {dy}");
        }
    }
}
