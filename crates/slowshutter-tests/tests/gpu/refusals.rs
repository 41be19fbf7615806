use slowshutter_wgpu::model::{SizeError, StillBlend};
use slowshutter_wgpu::{Accumulator, Error, Role, SharpZone, View, Viewport};
use wgpu::TextureUsages;

use super::*;

#[test]
fn a_bad_view_is_a_typed_error_and_the_trail_goes_on() {
    let gpu = Gpu::webgpu();
    let with = |change: fn(&mut wgpu::TextureDescriptor)| View::from(&gpu.texture_with(SIZE, Rgba16Float, change));
    let of = |size, format| View::from(&gpu.texture(size, format));
    let (good, target) = (of(SIZE, Rgba16Float), of(SIZE, Rgba16Float));
    let part = |view: &View, x, width| view.clone().with_viewport(Viewport { x, y: 0, width, height: 4 });
    let multisampled = with(|t| (t.sample_count, t.usage) = (4, TextureUsages::RENDER_ATTACHMENT));
    let outside = Viewport { x: u32::MAX, y: 0, width: 8, height: 4 };

    let mut trail = trail(&gpu, 0.5);
    show(&gpu, &mut trail, &Picture::grey(SIZE, 1.0), Rgba16Float);
    let mut refusal = |source: &View, target: &View, mask: Option<&View>| {
        trail.sharp = mask.cloned().map_or(SharpZone::None, SharpZone::Mask);
        gpu.run(|encoder| trail.record(encoder, source, target, FRAME)).unwrap_err()
    };
    for (source, expected) in [
        (part(&good, 0, 0), Error::Size(SizeError { width: 0, height: 4 })),
        (part(&good, u32::MAX, 8), Error::Viewport { role: Role::Source, viewport: outside, size: SIZE }),
        (of(SIZE, Rgba8Uint), Error::Format { role: Role::Source, format: Rgba8Uint }),
        (good.clone().with_format(Rgba8Unorm), Error::Format { role: Role::Source, format: Rgba8Unorm }),
        (of([4, 4], Rgba16Float), Error::Mismatch { role: Role::Target, size: SIZE, expected: [4, 4] }),
        (multisampled, Error::Multisampled(Role::Source)),
        (with(|t| t.size.depth_or_array_layers = 2), Error::Shape(Role::Source)),
        (good.clone().with_mip_level(40), Error::Shape(Role::Source)),
    ] {
        assert_eq!(refusal(&source, &target, None), expected);
    }
    let unwritable = with(|t| t.usage = TextureUsages::TEXTURE_BINDING);
    let needed = TextureUsages::RENDER_ATTACHMENT;
    assert_eq!(refusal(&good, &unwritable, None), Error::Usage { role: Role::Target, needed });
    assert_eq!(refusal(&good, &of(SIZE, R8Unorm), None), Error::Format { role: Role::Target, format: R8Unorm });
    assert_eq!(refusal(&part(&good, 0, 4), &part(&good, 2, 4), None), Error::Aliased(Role::Source));
    assert_eq!(refusal(&good, &target, Some(&target)), Error::Aliased(Role::Mask));
    for format in [R8Uint, Depth32Float, Depth24PlusStencil8] {
        assert_eq!(refusal(&good, &target, Some(&of(SIZE, format))), Error::Format { role: Role::Mask, format });
    }

    trail.sharp = SharpZone::None;
    assert_near(&show(&gpu, &mut trail, &Picture::grey(SIZE, 0.0), Rgba16Float), &Picture::grey(SIZE, 0.5), 1e-3);
}

#[test]
fn an_accumulator_refuses_what_it_cannot_do() {
    let gpu = Gpu::webgpu();
    let (frame, small) = (gpu.texture(SIZE, Rgba8Unorm), gpu.texture([2, 2], Rgba8Unorm));
    assert_eq!(Accumulator::new(&gpu.context).with_blend(StillBlend::Median).unwrap_err(), Error::Median);
    let mut accumulator = Accumulator::new(&gpu.context);
    gpu.run(|encoder| {
        assert!(matches!(accumulator.add(encoder, &frame, f64::NAN), Err(Error::Setting(_))));
        assert_eq!(accumulator.resolve(encoder, &frame), Err(Error::Empty));
        accumulator.add(encoder, &frame, 1.0).unwrap();
        let message = accumulator.resolve(encoder, &small).unwrap_err().to_string();
        assert_eq!(message, "the target is 2x2, but the picture is 8x4");
        let aliased = accumulator.resolve_with_sharp(encoder, &frame, &SharpZone::None, &frame);
        assert_eq!(aliased, Err(Error::Aliased(Role::Source)));
    });
}
