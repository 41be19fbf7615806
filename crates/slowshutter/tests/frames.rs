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
