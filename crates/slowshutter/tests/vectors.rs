//! Velocity blur against closed forms.

use slowshutter::*;

const WIDTH: usize = 200;
const HEIGHT: usize = 70;
const GREY: Format = Format { layout: Layout::Grey, alpha: Alpha::None, ..Format::RGBA_FLOAT };

/// A pixel's light, its way to the previous and to the next frame, and its depth.
type Pixel = [f32; 6];
const WALL: Pixel = [0.25, 0.0, 0.0, 0.0, 0.0, 9.0];

fn moving(light: f32, [x, y]: [f32; 2], depth: f32) -> Pixel {
    [light, -x, -y, x, y, depth]
}

fn blur(sweep: &Sweep, scene: impl Fn(usize, usize) -> Pixel) -> Vec<f32> {
    let pixels: Vec<_> = (0..WIDTH * HEIGHT).flat_map(|n| scene(n % WIDTH, n / WIDTH)).collect();
    let channel = |n: usize| Channel::strided(&pixels[n..], 6, 6 * WIDTH);
    let vectors = Vectors::new(WIDTH, HEIGHT).with_previous([1, 2].map(channel)).unwrap();
    let vectors = vectors.with_next([3, 4].map(channel)).unwrap().with_depth(channel(5)).unwrap();
    let (light, mut result) = (pixels.iter().copied().step_by(6).collect::<Vec<_>>(), vec![0.0; WIDTH * HEIGHT]);
    let frame = Frame::packed(WIDTH, HEIGHT, GREY, bytemuck::cast_slice(&light)).unwrap();
    let mut target = FrameMut::packed(WIDTH, HEIGHT, GREY, bytemuck::cast_slice_mut(&mut result)).unwrap();
    VectorBlur::new(Quality::High, Light::Linear).blur(&frame, &vectors, sweep, &mut target).unwrap();
    result
}

fn whole() -> Sweep {
    Sweep::centred(1.0, &Curve::Box)
}

#[test]
fn a_bar_covers_each_pixel_for_the_curves_share_and_passes_behind_a_post() {
    for curve in [Curve::Box, Curve::Triangle, Curve::RearCurtain] {
        let result = blur(&Sweep::centred(1.0, &curve), |x, _| match x {
            140..144 => moving(0.6, [0.0; 2], 1.0),
            120..130 => moving(8.0, [40.0, 0.0], 5.0),
            _ => WALL,
        });
        for (x, found) in result[30 * WIDTH..][..WIDTH].iter().enumerate() {
            let moment = |edge: f64| (x as f64 + 0.5 - edge) / 40.0 + 0.5;
            let cover = curve.share(moment(130.0), moment(120.0)) + curve.flash() * f64::from((140..150).contains(&x));
            let expected = if (140..144).contains(&x) { 0.6 } else { 0.25 + 7.75 * cover as f32 };
            let tolerance = if (99..151).contains(&x) && expected != 0.6 { 0.2 } else { 0.0 };
            assert!((found - expected).abs() <= tolerance, "{curve} at {x}: {found} is not {expected}");
        }
    }
}

#[test]
fn a_moving_wave_is_damped_by_a_sinc_on_every_instruction_set_and_thread_count() {
    let wave = |x: usize, y: usize| (0.2 * x as f32 + 0.3 * y as f32).sin();
    let run = || blur(&whole(), |x, y| moving(2.0 + wave(x, y), [9.0, 5.0], 1.0));
    for name in simd::available() {
        simd::choose(name);
        let [one, three] = [1, 3].map(|n| rayon::ThreadPoolBuilder::new().num_threads(n).build().unwrap().install(run));
        assert_eq!(one, three);
        for (x, y) in (8..WIDTH - 8).flat_map(|x| (8..HEIGHT - 8).map(move |y| (x, y))) {
            assert!((one[y * WIDTH + x] - 2.0 - wave(x, y) * 1.65f32.sin() / 1.65).abs() < 0.005, "{name}: {x}, {y}");
        }
    }
}

#[test]
fn a_bright_speck_follows_a_parabola_and_leaves_no_dark_ring() {
    let result = blur(&whole(), |x, y| if (x, y) == (100, 20) { [900.0, -60.0, 80.0, 60.0, 80.0, 1.0] } else { WALL });
    assert!(result[40 * WIDTH + 129].max(result[39 * WIDTH + 129]) > 1.0 && result[20 * WIDTH + 129] == 0.25);
    assert!(result.iter().all(|light| *light >= 0.25));
    assert!((result.iter().map(|light| light - 0.25).sum::<f32>() - 899.75).abs() < 1.0);
}

#[test]
fn a_turning_disc_does_not_let_the_wall_through() {
    let result = blur(&whole(), |x, y| {
        let (x, y, (sin, cos)) = (x as f32 - 100.0, y as f32 - 35.0, 0.6f32.sin_cos());
        let way = |sin: f32| [x * cos - y * sin - x, x * sin + y * cos - y];
        if x.hypot(y) < 30.0 { [1.0, way(-sin)[0], way(-sin)[1], way(sin)[0], way(sin)[1], 1.0] } else { WALL }
    });
    assert!((18..52).all(|y| result[y * WIDTH..][83..117].iter().all(|light| *light > 0.99)));
}

#[test]
fn broken_values_do_not_spread() {
    for bad in [f32::NAN, f32::INFINITY, -1e30, 1e6] {
        let light = |x: usize, y: usize| (x * y % 7) as f32;
        let result = blur(&whole(), |x, y| moving(light(x, y), [if x % 9 == 0 { bad } else { 0.0 }; 2], bad));
        assert!(result.iter().enumerate().all(|(n, found)| *found == light(n % WIDTH, n / WIDTH)), "{bad}");
    }
    let result = blur(&whole(), |x, _| moving(if x == 50 { f32::NAN } else { 1.0 }, [20.0, 0.0], 1.0));
    assert!(result.iter().all(|light| (light - 1.0).abs() < 1e-5));
}

#[test]
fn short_buffers_and_other_sizes_are_refused() {
    let (values, frame) = ([0.0; 15], FrameBuf::zeroed(4, 4, GREY).unwrap());
    assert!(matches!(Vectors::new(4, 4).with_depth(Channel::strided(&values, 1, 4)), Err(Error::PlaneLength { .. })));
    let mut blur = VectorBlur::default();
    assert!(matches!(blur.add(&[frame.view()], &Vectors::new(5, 4), &whole()), Err(Error::SizeMismatch { .. })));
    assert!(matches!(blur.develop(&[frame.view()], &mut []), Err(Error::PassCount { .. })));
}
