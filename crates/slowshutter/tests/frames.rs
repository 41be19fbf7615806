//! Views of the caller's memory, what they refuse, and conversion between formats.

mod common;

use common::*;
use slowshutter::*;

#[test]
fn sizes_and_strides_that_do_not_fit_are_typed_errors() {
    let (bytes, video) = ([0; 64], Format::video(Chroma::Quarter, 8));
    let rgba = |width, height, stride| Frame::new(width, height, Format::RGBA8, [(&bytes[..], stride)]).unwrap_err();
    assert_eq!(rgba(4, 4, 15), Error::Stride { plane: 0, stride: 15, row: 16 });
    assert_eq!(rgba(4, 4, 17), Error::PlaneLength { plane: 0, expected: 67, found: 64 });
    assert!(matches!(rgba(4, 4, usize::MAX), Error::PlaneLength { .. }));
    assert!(matches!(rgba(0, 4, 16), Error::Size(_)));
    assert!(matches!(FrameBuf::zeroed(16385, 16384, video), Err(Error::Size(_))));
    assert!(matches!(FrameBuf::zeroed(2, 2, Format::video(Chroma::Full, 17)), Err(Error::Format(_))));
    assert_eq!(Frame::new(2, 2, video, [(&bytes[..], 2)]), Err(Error::PlaneCount { expected: 3, found: 1 }));
}

#[test]
fn effects_refuse_frames_that_do_not_match() {
    let (small, large) = (flat(Format::RGB8, &[0.0]), FrameBuf::zeroed(8, 8, Format::RGB8).unwrap());
    let mismatch = Error::SizeMismatch { expected: (4, 2), found: (8, 8) };
    let mut trail = Trail::default();
    assert_eq!(trail.push_into(&small.view(), Time::ZERO, &mut large.clone().view_mut()), Err(mismatch.clone()));
    trail.push(&small.view(), Time::from_millis(5)).unwrap();
    assert!(matches!(trail.push(&small.view(), Time::ZERO), Err(Error::Backwards { .. })));

    let mut blur = Blur::new(BlurSettings::default());
    blur.push(&small.view(), rate("30").span(0)).unwrap();
    assert_eq!(blur.push(&large.view(), rate("30").span(1)), Err(mismatch));
    assert!(matches!(blur.push(&small.view(), rate("30").span(2)), Err(Error::OutOfOrder(_))));
    assert_eq!(blur.push(&small.view(), rate("30").span(1)), Ok(()));
}

#[test]
fn padded_and_unaligned_rows_are_used_as_they_lie() {
    let mut memory = vec![0xaa; 1 + 39 * 27 + 24];
    let source = noise((3, 40), Format::RGBA16, &mut Random(3));
    let mut target = FrameMut::new(3, 40, Format::RGBA16, [(&mut memory[1..], 27)]).unwrap();
    Trail::default().push_into(&source.view(), Time::ZERO, &mut target).unwrap();
    assert_eq!(target, source);
    assert!(memory[1..].chunks_exact(27).all(|row| row[24..] == [0xaa; 3]));
}

#[test]
fn floats_become_srgb_and_say_when_they_clip() {
    let mut target = flat(Format::BGRA8, &[0.0]);
    let mut from =
        |pixel: &[f64]| (convert(&flat(Format::RGBA_FLOAT, pixel).view(), &mut target.view_mut()), target.clone());
    assert_eq!(from(&[0.1, 0.0, 0.2, 0.2]), (Ok(Losses::default()), flat(Format::BGRA8, &[255.0, 0.0, 188.0, 51.0])));
    assert_eq!(
        from(&[3.0, 0.0, 0.0, 1.0]),
        (Ok(Losses { clipped: true, flattened: false }), flat(Format::BGRA8, &[0.0, 0.0, 255.0, 255.0]))
    );
}

#[test]
fn rows_may_lie_bottom_up() {
    for format in [Format::RGBA8, Format::video(Chroma::Quarter, 10)] {
        let (size, mut random) = ((35, 71), Random(4));
        let frames = [noise(size, format, &mut random), noise(size, format, &mut random)];
        let reversed = |frame: &FrameBuf| {
            let planes = frame.planes().map(|(bytes, stride)| {
                (bytes.chunks(stride as usize).rev().flatten().copied().collect::<Vec<_>>(), -stride)
            });
            FrameBuf::new(size.0, size.1, format, planes).unwrap()
        };
        let trail = || Trail::default().with_sharp(SharpZone::Radial(Radial::default()));
        let (mut upside_down, mut result) = (trail(), reversed(&frames[0]));
        for (n, frame) in (0..).zip(&frames) {
            upside_down.push_into(&reversed(frame).view(), rate("30").span(n).start, &mut result.view_mut()).unwrap();
        }
        let expected = reversed(&run_trail(&mut trail(), &frames, "30"));
        assert!(result.planes().eq(expected.planes()), "{format:?}");
    }
}

#[test]
fn half_floats_are_read_and_rounded_as_the_half_crate_does() {
    use half::f16;
    let float = Format { layout: Layout::Grey, alpha: Alpha::None, ..Format::RGBA_FLOAT };
    let half = Format { depth: Depth::Half, ..float };
    let (mut halves, mut floats): (Vec<u16>, _) = ((0..=u16::MAX).collect(), vec![0f32; 1 << 16]);
    let source = Frame::packed(256, 256, half, bytemuck::cast_slice(&halves)).unwrap();
    convert(&source, &mut FrameMut::packed(256, 256, float, bytemuck::cast_slice_mut(&mut floats)).unwrap()).unwrap();
    let same = |a: f32, b: f32| a == b || a.is_nan() && b.is_nan();
    assert!(halves.iter().zip(&floats).all(|(bits, value)| same(f16::from_bits(*bits).to_f32(), *value)));

    let mut random = Random(1);
    floats.iter_mut().for_each(|value| *value *= 1.0 + random.next() as f32 / 100.0);
    let source = Frame::packed(256, 256, float, bytemuck::cast_slice(&floats)).unwrap();
    convert(&source, &mut FrameMut::packed(256, 256, half, bytemuck::cast_slice_mut(&mut halves)).unwrap()).unwrap();
    for (bits, value) in halves.into_iter().zip(floats) {
        let nearest = f16::from_f32(if value.is_finite() { value.clamp(-65504.0, 65504.0) } else { value });
        // A subnormal half is rounded twice.
        let is_close = !nearest.is_normal() && bits.abs_diff(nearest.to_bits()) <= 1;
        assert!(same(f16::from_bits(bits).to_f32(), nearest.to_f32()) || is_close, "{value}");
    }
}

#[test]
fn a_matrix_mixes_light_and_not_codes() {
    let mut target = flat(Format::RGB8, &[0.0]);
    let matrix = [[0.5, 0.0, 0.0], [0.25, 1.0, 0.0], [-1.0, 0.0, 1.0]];
    let losses = convert_colours(&flat(Format::RGB8, &[255.0, 0.0, 0.0]).view(), matrix, &mut target.view_mut());
    assert_eq!((losses.unwrap().clipped, target), (true, flat(Format::RGB8, &[188.0, 137.0, 0.0])));
}
