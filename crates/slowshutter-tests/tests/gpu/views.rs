use slowshutter_tests::encode_srgb;
use slowshutter_wgpu::model::TrailAlpha;
use slowshutter_wgpu::{Transfer, View, Viewport};

use super::*;

#[test]
fn viewports_of_one_target_have_their_own_trails_and_leave_the_rest_alone() {
    for gpu in Gpu::each() {
        for in_place in [false, true] {
            let places = [1, 5].map(|x| Viewport { x, y: 1, width: 3, height: 2 });
            let mut trails = [0.25, 0.75].map(|amount| trail(&gpu, amount));
            let mut frame = |value| {
                let source = gpu.upload(&Picture::grey(SIZE, value), Rgba16Float);
                let target =
                    if in_place { source.clone() } else { gpu.upload(&Picture::grey(SIZE, value), Rgba16Float) };
                gpu.run(|encoder| {
                    for (trail, place) in trails.iter_mut().zip(places) {
                        let [from, to] = [&source, &target].map(|view| View::from(view).with_viewport(place));
                        trail.record(encoder, from, to, FRAME).unwrap();
                    }
                });
                gpu.download(&target)
            };
            frame(2.0);
            let expected = Picture::from_fn(SIZE, |x, y| match (x, y) {
                (1..=3, 1..=2) => [1.25, 1.25, 1.25, 1.0],
                (5..=7, 1..=2) => [1.75, 1.75, 1.75, 1.0],
                _ => [1.0; 4],
            });
            assert_near(&frame(1.0), &expected, 1e-3);
        }
    }
}

#[test]
fn a_source_viewport_is_read_from_its_own_place() {
    let picture = Picture::noise(SIZE, 1).rounded(Rgba8Unorm);
    for gpu in Gpu::each() {
        let source =
            View::from(&gpu.upload(&picture, Rgba8Unorm)).with_viewport(Viewport { x: 4, y: 1, width: 3, height: 2 });
        let target = gpu.texture([3, 2], Rgba8Unorm);
        gpu.run(|encoder| trail(&gpu, 0.9).record(encoder, source, &target, FRAME)).unwrap();
        assert_eq!(gpu.download(&target), Picture::from_fn([3, 2], |x, y| picture.at(x + 4, y + 1)));
    }
}

#[test]
fn light_is_kept_from_one_format_to_another() {
    let gpu = Gpu::webgpu();
    let source = gpu.upload(&Picture::grey(SIZE, 0.2), Rgba16Float);
    let code = encode_srgb(0.2) as f32;
    let reinterpreted = gpu.texture_with(SIZE, Bgra8Unorm, |texture| texture.view_formats = &[Bgra8UnormSrgb]);
    let as_srgb = wgpu::TextureViewDescriptor { format: Some(Bgra8UnormSrgb), ..Default::default() };
    let reinterpreted = reinterpreted.texture().create_view(&as_srgb);
    let plain = gpu.texture(SIZE, Rgba8Unorm);
    for amount in [0.0, 0.9] {
        for (raw, target, expected) in [
            (&plain, View::from(&plain), code),
            (&plain, View::from(&plain).with_transfer(Transfer::Linear), 0.2),
            (&reinterpreted, View::from(&reinterpreted).with_format(Bgra8UnormSrgb), code),
        ] {
            gpu.run(|encoder| trail(&gpu, amount).record(encoder, &source, target, FRAME)).unwrap();
            assert_near(&gpu.download(raw), &Picture::grey(SIZE, expected), CODE);
        }
    }
}

#[test]
fn a_premultiplied_source_gives_a_premultiplied_trail() {
    let gpu = Gpu::webgpu();
    let mut trail = trail(&gpu, 0.5);
    trail.settings.alpha = TrailAlpha::Blend;
    let target = gpu.texture(SIZE, Rgba16Float);
    for pixel in [[0.5, 0.25, 0.0, 0.5], [0.0; 4]] {
        let source = View::from(&gpu.upload(&Picture::from_fn(SIZE, |_, _| pixel), Rgba16Float)).premultiplied();
        gpu.run(|encoder| trail.record(encoder, source, &target, FRAME)).unwrap();
    }
    assert_near(&gpu.download(&target), &Picture::from_fn(SIZE, |_, _| [0.25, 0.125, 0.0, 0.25]), 1e-3);
}

#[test]
fn a_smaller_mip_level_is_a_picture_of_its_own_size() {
    let gpu = Gpu::webgpu();
    let mipped = gpu.texture_with([16, 8], Rgba8Unorm, |texture| texture.mip_level_count = 2);
    let level = mipped.texture().create_view(&wgpu::TextureViewDescriptor { base_mip_level: 1, ..Default::default() });
    let (level, picture) = (View::from(&level).with_mip_level(1), Picture::noise(SIZE, 1).rounded(Rgba8Unorm));
    let target = gpu.texture(SIZE, Rgba8Unorm);
    gpu.run(|encoder| {
        trail(&gpu, 0.9).record(encoder, &gpu.upload(&picture, Rgba8Unorm), &level, FRAME).unwrap();
        trail(&gpu, 0.9).record(encoder, &level, &target, FRAME).unwrap();
    });
    assert_eq!(gpu.download(&target), picture);
}

#[test]
fn a_copy_converts_between_the_kinds_of_alpha() {
    let gpu = Gpu::webgpu();
    let straight = Picture::from_fn(SIZE, |_, _| [1.0, 0.5, 0.0, 0.25]);
    let [middle, back] = [0, 1].map(|_| gpu.texture(SIZE, Rgba16Float));
    gpu.run(|encoder| {
        gpu.context.copy(encoder, &gpu.upload(&straight, Rgba16Float), View::from(&middle).premultiplied()).unwrap();
        gpu.context.copy(encoder, View::from(&middle).premultiplied(), &back).unwrap();
    });
    assert_eq!((gpu.download(&middle).at(0, 0), gpu.download(&back)), ([0.25, 0.125, 0.0, 0.25], straight));
}
