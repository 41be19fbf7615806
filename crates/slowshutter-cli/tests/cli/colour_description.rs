//! One description of colour is read from every input and written to every output, or else the pixels are converted.

use exr::meta::attribute::Chromaticities;
use exr::prelude::{Image, SpecificChannels, Vec2, WritableImage};
use image::{ImageDecoder, ImageEncoder};
use moxcms::{ColorProfile, Layout, ToneReprCurve};

use crate::bench::*;

const ACES_CG: Chromaticities = Chromaticities {
    red: Vec2(0.713, 0.293),
    green: Vec2(0.165, 0.830),
    blue: Vec2(0.128, 0.044),
    white: Vec2(0.32168, 0.33767),
};

fn photo(bench: &Bench, name: &str, colour: [u8; 3], profile: &ColorProfile) {
    let mut encoder = image::codecs::png::PngEncoder::new(std::fs::File::create(bench.path(name)).unwrap());
    encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
    image::RgbImage::from_pixel(64, 64, colour.into()).write_with_encoder(encoder).unwrap();
}

fn profile(bench: &Bench, name: &str) -> Option<ColorProfile> {
    let mut decoder = image::ImageReader::open(bench.path(name)).unwrap().into_decoder().unwrap();
    decoder.icc_profile().unwrap().map(|icc| ColorProfile::new_from_slice(&icc).unwrap())
}

fn in_srgb(colour: [u8; 3], profile: &ColorProfile) -> [u8; 3] {
    let (viewer, mut shown) = (
        profile.create_transform_8bit(Layout::Rgb, &ColorProfile::new_srgb(), Layout::Rgb, Default::default()),
        [0; 3],
    );
    viewer.unwrap().transform(&colour, &mut shown).unwrap();
    shown
}

fn stored(bench: &Bench, name: &str) -> [u8; 3] {
    image::open(bench.path(name)).unwrap().to_rgb8()[(0, 0)].0
}

/// The first pixel as a viewer that heeds profiles shows it on an sRGB screen.
fn seen(bench: &Bench, name: &str) -> [u8; 3] {
    in_srgb(stored(bench, name), &profile(bench, name).unwrap_or_else(ColorProfile::new_srgb))
}

#[track_caller]
fn assert_like(found: &[u8], expected: [u8; 3]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "{:?} is not {expected:?}", &found[..3]);
}

fn attributes(bench: &Bench, name: &str) -> exr::meta::header::ImageAttributes {
    exr::meta::MetaData::read_from_file(bench.path(name), false).unwrap().headers[0].shared_attributes.clone()
}

#[test]
fn an_exr_keeps_its_primaries_and_shape_or_is_converted() {
    let bench = Bench::new();
    let mut image = Image::from_channels((64, 64), SpecificChannels::rgb(|_| (0.4f32, 0.2f32, 0.1f32)));
    (image.attributes.chromaticities, image.attributes.pixel_aspect) = (Some(ACES_CG), 2.0);
    image.write().to_file(bench.path("in.exr")).unwrap();
    bench.run("trail in.exr -o out.exr");
    let kept = attributes(&bench, "out.exr");
    assert_eq!((kept.chromaticities, kept.pixel_aspect), (Some(ACES_CG), 2.0));
    // The published matrix from ACEScg to BT.709 gives 0.549, 0.175 and 0.080.
    for name in ["out.mp4", "out.png", "out.jpg", "out.tif", "out.gif", "out.y4m"] {
        bench.run(&format!("trail in.exr -o {name}"));
        assert_like(&bench.pixels(name, "rgb24"), [196, 116, 80]);
    }
    for name in ["out.mp4", "out.png", "out.jpg", "out.tif"] {
        bench.run(&format!("trail {name} -o back.exr --overwrite"));
        assert_eq!(attributes(&bench, "back.exr").pixel_aspect, 2.0, "{name}");
    }
}

#[test]
fn the_white_of_hdr_is_1_in_an_exr() {
    for (curve, code) in [("smpte2084", 573), ("arib-std-b67", 721)] {
        let tags = format!("setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc={curve}:range=tv");
        let bench = Bench::with(&format!(
            "-f lavfi -i color=s=64x64,format=yuv420p10le,geq={code}:512:512 -vf {tags} -frames:v 1 -c:v ffv1 in.mkv"
        ));
        bench.run("trail in.mkv -o out.exr");
        assert_near(&[image::open(bench.path("out.exr")).unwrap().into_rgb32f()[(0, 0)][1].into()], &[1.0], 0.01);
        assert_eq!(attributes(&bench, "out.exr").chromaticities.unwrap().red, Vec2(0.708, 0.292));
        for name in ["out.png", "out.tif"] {
            bench.run(&format!("trail in.mkv -o {name}"));
            bench.run(&format!("trail {name} -o back.mp4 --overwrite"));
            assert_eq!(bench.streams("back.mp4", "v", "color_primaries,color_transfer"), format!("bt2020,{curve}"));
        }
        assert!(bench.read("out.png").windows(5).any(|chunk| chunk == b"cICP\x09"));
    }
}

#[test]
fn a_named_curve_reaches_the_tags() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 2 -color_trc bt709 in.mp4"));
    for (curve, tag) in [("hlg", "arib-std-b67"), ("srgb", "iec61966-2-1"), ("linear", "linear")] {
        bench.run(&format!("trail in.mp4 -o out.mp4 --overwrite --transfer {curve}"));
        assert_eq!(bench.streams("out.mp4", "v", "color_transfer"), tag);
    }
}

#[test]
fn p3_keeps_its_codes_and_its_name_between_video_and_pictures() {
    let bench = Bench::new();
    let (colour, p3) = ([200, 90, 60], ColorProfile::new_display_p3());
    photo(&bench, "in.png", colour, &p3);
    bench.run("trail in.png -o out.mkv");
    assert_eq!(bench.streams("out.mkv", "v", "color_primaries"), "smpte432");
    for name in ["out.jpg", "out.png", "out.tif"] {
        bench.run(&format!("still out.mkv -o {name}"));
        assert_like(&stored(&bench, name), colour);
        assert_like(&seen(&bench, name), in_srgb(colour, &p3));
    }
    bench.run("trail out.mkv -o out.gif");
    assert_like(&bench.pixels("out.gif", "rgb24"), in_srgb(colour, &p3));
}

#[test]
fn a_profile_that_video_cannot_name_is_converted() {
    for own in [ColorProfile::new_adobe_rgb(), ColorProfile::new_pro_photo_rgb()] {
        let bench = Bench::new();
        photo(&bench, "in.png", [140, 110, 80], &own);
        bench.run("trail in.png -o out.mp4");
        assert_like(&bench.pixels("out.mp4", "rgb24"), in_srgb([140, 110, 80], &own));
    }
}

#[test]
fn light_is_summed_through_a_profiles_own_curve() {
    let table = |curve: fn(f64) -> f64| {
        ToneReprCurve::Lut((0..1024).map(|n| (curve(f64::from(n) / 1023.0) * 65535.0) as u16).collect())
    };
    let lightness = |code: f64| if code > 0.08 { ((code + 0.16) / 1.16).powi(3) } else { code / 9.033 };
    let s_curve = |code: f64| code * code * (3.0 - 2.0 * code);
    for (curve, half) in [
        (ToneReprCurve::Parametric(vec![1.0]), Some(128)),
        (ToneReprCurve::Parametric(vec![1.8]), Some(173)),
        (table(lightness), Some(194)),
        (table(s_curve), None),
    ] {
        let (bench, mut own) = (Bench::new(), ColorProfile::new_srgb());
        (own.red_trc, own.green_trc, own.blue_trc, own.cicp) =
            (Some(curve.clone()), Some(curve.clone()), Some(curve), None);
        photo(&bench, "1.png", [0; 3], &own);
        photo(&bench, "2.png", [255; 3], &own);
        bench.run("still %d.png -o out.png --blend mean --gaps keep");
        assert_like(&seen(&bench, "out.png"), [188; 3]);
        half.inspect(|half| assert_like(&stored(&bench, "out.png"), [*half; 3]));
    }
}

#[test]
fn photos_with_different_profiles_are_brought_to_one() {
    let (bench, wide) = (Bench::new(), ColorProfile::new_pro_photo_rgb());
    let colour = in_srgb([120, 90, 60], &wide);
    image::RgbImage::from_pixel(64, 64, colour.into()).save(bench.path("1.png")).unwrap();
    photo(&bench, "2.png", [120, 90, 60], &wide);
    bench.run("still %d.png -o out.png --blend mean --gaps keep");
    assert_like(&stored(&bench, "out.png"), [120, 90, 60]);
    assert_like(&seen(&bench, "out.png"), colour);
}

/// A TIFF of one pixel of four bytes.
fn tiff(pixel: [u8; 4], photometric: u32, (tag, kind, count, value): (u16, u16, u32, u32), rest: &[u8]) -> Vec<u8> {
    let fields = [(256, 1), (257, 1), (258, 8), (259, 1), (262, photometric), (273, 8), (277, 4), (278, 1), (279, 4)];
    let mut bytes = [&b"II*\0"[..], &(12 + rest.len() as u32).to_le_bytes(), &pixel, rest, &[10, 0]].concat();
    for (tag, kind, count, value) in
        fields.map(|(tag, value)| (tag, 3u16, 1u32, value)).into_iter().chain([(tag, kind, count, value)])
    {
        bytes
            .extend([&tag.to_le_bytes()[..], &kind.to_le_bytes(), &count.to_le_bytes(), &value.to_le_bytes()].concat());
    }
    [bytes, vec![0; 4]].concat()
}

#[test]
fn a_premultiplied_tiff_is_read_as_that() {
    let bench = Bench::new();
    bench.write("in.tif", tiff([128, 32, 0, 128], 2, (338, 3, 1, 1), &[]));
    bench.run("trail in.tif -o out.png");
    assert_eq!(bench.pixels("out.png", "rgba"), [255, 64, 0, 128]);
}

#[test]
fn inks_are_shown_through_their_profile_which_no_rgb_output_gets() {
    // A press on which black ink darkens to half the lightness, and the other inks leave no mark.
    let mut press = ColorProfile::new_lab();
    let identity = |channels: usize| moxcms::LutStore::Store16([0, 65535].repeat(channels));
    let table = moxcms::LutWarehouse::Lut(moxcms::LutDataType {
        num_input_channels: 4,
        num_output_channels: 3,
        num_clut_grid_points: 2,
        matrix: moxcms::Matrix3d::IDENTITY,
        num_input_table_entries: 2,
        num_output_table_entries: 2,
        input_table: identity(4),
        clut_table: moxcms::LutStore::Store16([0xff00, 0x8000, 0x8000, 0x7f80, 0x8000, 0x8000].repeat(8)),
        output_table: identity(3),
        lut_type: moxcms::LutType::Lut16,
    });
    (press.color_space, press.pcs) = (moxcms::DataColorSpace::Cmyk, moxcms::DataColorSpace::Lab);
    (press.profile_class, press.lut_a_to_b_perceptual) = (moxcms::ProfileClass::OutputDevice, Some(table));
    let (bench, icc) = (Bench::new(), press.encode().unwrap());
    bench.write("in.tif", tiff([200, 0, 0, 255], 5, (34675, 7, icc.len() as u32, 12), &icc));
    for (name, colour) in [("in.jpg", jpeg_encoder::ColorType::Cmyk), ("ycck.jpg", jpeg_encoder::ColorType::CmykAsYcck)]
    {
        let mut encoder = jpeg_encoder::Encoder::new_file(bench.path(name), 100).unwrap();
        encoder.add_icc_profile(&icc).unwrap();
        encoder.encode(&[200, 0, 0, 255], 1, 1, colour).unwrap();
    }
    for name in ["in.tif", "in.jpg", "ycck.jpg"] {
        bench.run(&format!("trail {name} -o out.png --overwrite"));
        assert!(profile(&bench, "out.png").is_none());
        assert_like(&stored(&bench, "out.png"), [119; 3]);
    }
}

#[test]
fn hdr_in_a_file_without_tags_gets_a_note() {
    let bench = Bench::with(&format!(
        "{PATTERN} -frames:v 2 -pix_fmt yuv420p10le -vf setparams=color_trc=smpte2084 -color_range pc -c:v ffv1 in.mkv"
    ));
    let said = bench.run("trail in.mkv -o out.avi");
    assert!(said.contains("pq code values") && said.contains("full-range"), "{said}");
}
