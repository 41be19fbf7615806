//! Colour, depth and alpha are kept, and light is summed through the right curve.

use crate::bench::*;

const HDR: &str = "-vf setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc:range=tv";

#[test]
fn a_shut_shutter_gives_back_every_pixel_format() {
    for format in [
        "yuv420p",
        "yuv422p10le",
        "yuv444p16le",
        "yuva420p",
        "yuv410p",
        "yuv440p",
        "nv12",
        "yuyv422",
        "gray",
        "gray16le",
        "ya8",
        "rgb24",
        "argb",
        "bgr0",
        "gbrp10le",
        "rgb48be",
        "rgba64le",
        "pal8",
    ] {
        let bench = Bench::with(&format!("{PATTERN} -frames:v 2 -pix_fmt {format} -c:v rawvideo in.nut"));
        bench.run("blur in.nut -o out.mkv --shutter 0 --codec ffv1");
        let (difference, resampled) = (
            mean_difference(&bench.pixels("in.nut", "rgba"), &bench.pixels("out.mkv", "rgba")),
            ["yuv410p", "yuv440p"],
        );
        assert!(difference < if resampled.contains(&format) { 3.0 } else { 0.2 }, "{format}: {difference}");
    }
}

#[test]
fn the_default_encoder_keeps_range_tags_depth_and_chroma() {
    let fields = "pix_fmt,color_range,color_space,color_transfer,color_primaries";
    for words in [
        "-pix_fmt yuvj420p -vf setparams=color_primaries=bt470bg:color_trc=smpte170m:colorspace=bt470bg",
        "-pix_fmt yuv444p -vf setparams=color_primaries=bt709:color_trc=iec61966-2-1:colorspace=bt709:range=tv",
        &format!("-pix_fmt yuv422p10le {HDR}"),
    ] {
        let bench = Bench::with(&format!("{PATTERN} -frames:v 3 {words} in.mp4"));
        bench.run("trail in.mp4 -o out.mp4 --amount 0");
        assert_eq!(bench.streams("out.mp4", "v", fields), bench.streams("in.mp4", "v", fields));
        assert!(mean_difference(&bench.pixels("in.mp4", "rgb24"), &bench.pixels("out.mp4", "rgb24")) < 4.0);
    }
}

#[test]
fn hdr_metadata_is_kept() {
    let x265 = "log-level=none:master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,50):max-cll=900,300";
    let bench = Bench::with(&format!(
        "{PATTERN} -frames:v 2 -pix_fmt yuv420p10le {HDR} -c:v libx265 -x265-params {x265} in.mp4"
    ));
    assert!(bench.run("trail in.mp4 -o out.y4m").contains("pq code values"));
    bench.run("trail in.mp4 -o out.mp4");
    let found = bench.probe("-show_frames out.mp4")["frames"][0]["side_data_list"].to_string();
    for field in [
        r#""red_x":"34000/50000""#,
        r#""green_y":"34500/50000""#,
        r#""min_luminance":"50/10000""#,
        r#""max_content":900"#,
    ] {
        assert!(found.contains(field), "{found}");
    }
}

#[test]
fn half_black_and_half_white_is_summed_through_the_curve() {
    let flicker = "-f lavfi -i color=s=64x64:r=2:d=1,format=yuv420p10le,geq='64+876*N':512:512 -c:v ffv1";
    // Half of white's light on each curve.
    for (tag, flag, code) in [
        ("smpte2084", "", 0.92655),
        ("arib-std-b67", "", 0.87164),
        ("iec61966-2-1", "", 0.73536),
        ("unknown", "", 0.74915),
        ("bt709", "--transfer 2", 0.5f64.sqrt()),
        ("bt709", "--transfer v-log", 0.91505),
    ] {
        let bench = Bench::with(&format!("{flicker} -vf setparams=color_trc={tag} in.mkv"));
        bench.run(&format!("blur in.mkv -o out.y4m --fps 1 --shutter 360 --motion none --cuts ignore {flag}"));
        let pixels = bench.pixels("out.y4m", "yuv420p10le");
        assert_near(&[u16::from_le_bytes([pixels[0], pixels[1]]).into()], &[64.0 + 876.0 * code], 1.0);
    }
}

#[test]
fn an_untagged_matrix_is_guessed_from_the_size() {
    for (size, matrix) in [("1280x16", "bt709"), ("640x16", "bt601")] {
        let red =
            format!("-f lavfi -i color=0xc02010:s={size},format=rgb24,scale=out_color_matrix={matrix},format=yuv420p");
        let bench = Bench::with(&format!("{red} -frames:v 1 in.y4m"));
        bench.run("trail in.y4m -o out.png");
        assert!(mean_difference(&bench.pixels("out.png", "rgb24")[..3], &[0xc0, 0x20, 0x10]) < 1.5);
    }
}

#[test]
fn alpha_is_kept_or_said_to_be_lost() {
    let bench = Bench::with("-f lavfi -i color=white@0.5:s=64x64:d=0.2,format=rgba -c:v png in.mov");
    let alpha = bench.pixels("in.mov", "rgba")[3];
    for name in ["out.mov", "out.mkv", "out.webm"] {
        bench.run(&format!("trail in.mov -o {name}"));
        bench.run(&format!("trail {name} -o %d.png --overwrite"));
        assert!(mean_difference(&bench.pixels("1.png", "rgba")[..4], &[255, 255, 255, alpha]) < 1.5, "{name}");
    }
    assert!(bench.run("trail in.mov -o out.mp4").contains(".mov, .mkv, .webm"));
    assert!(bench.pixels("out.mp4", "rgb24")[0].abs_diff(191) < 3);
}

#[test]
fn a_colour_profile_travels_between_pictures_and_video() {
    let bench = Bench::new();
    // Nothing here reads the profile, so a header and a marker will do.
    let profile = [&200u32.to_be_bytes()[..], &[0; 32], b"acsp", &[0; 88], &[b'P'; 72]].concat();
    let mut encoder = image::codecs::png::PngEncoder::new(std::fs::File::create(bench.path("in.png")).unwrap());
    image::ImageEncoder::set_icc_profile(&mut encoder, profile.clone()).unwrap();
    image::RgbImage::new(64, 64).write_with_encoder(encoder).unwrap();
    bench.run("trail in.png -o out.mov");
    for name in ["out.png", "out.jpg", "out.tif"] {
        bench.run(&format!("trail out.mov -o {name}"));
        let mut decoder = image::ImageReader::open(bench.path(name)).unwrap().into_decoder().unwrap();
        assert_eq!(image::ImageDecoder::icc_profile(&mut decoder).unwrap().as_ref(), Some(&profile), "{name}");
    }
}

#[test]
fn a_picture_of_hdr_looks_right_in_an_ordinary_viewer() {
    // An 18% grey card is 38% in both curves (ITU-R BT.2408), which is 26 cd/m², or sRGB 100 beside paper at 203.
    for curve in ["smpte2084", "arib-std-b67"] {
        let bench = Bench::with(&format!(
            "-f lavfi -i color=0x616161:s=64x64:d=0.2 -pix_fmt yuv420p10le \
             -vf setparams=color_primaries=bt2020:color_trc={curve} -c:v ffv1 in.mkv"
        ));
        for (words, name) in [("still in.mkv -o out.jpg", "out.jpg"), ("preview in.mkv -o out.png", "out.png")] {
            bench.run(words);
            let mut decoder = image::ImageReader::open(bench.path(name)).unwrap().into_decoder().unwrap();
            let profile = image::ImageDecoder::icc_profile(&mut decoder).unwrap().unwrap();
            assert_eq!(profile[68..80], [0, 0, 0xf6, 0xd6, 0, 1, 0, 0, 0, 0, 0xd3, 0x2d], "{curve}: D50");
            assert_eq!(profile[30..36], [0; 6], "{curve}: it holds no time of day");
            let mut tags = profile[132..].chunks(12).take(profile[131].into());
            assert!(profile.len().is_multiple_of(4) && tags.all(|tag| tag[7].is_multiple_of(4)), "{curve}: alignment");
            let (own, srgb) =
                (moxcms::ColorProfile::new_from_slice(&profile).unwrap(), moxcms::ColorProfile::new_srgb());
            let viewer = own.create_transform_8bit(moxcms::Layout::Rgb, &srgb, moxcms::Layout::Rgb, Default::default());
            let (stored, mut shown) = (image::open(bench.path(name)).unwrap().to_rgb8()[(32, 60)].0, [0; 9]);
            viewer.unwrap().transform(&[stored, [191; 3], [97, 0, 0]].concat(), &mut shown).unwrap();
            assert!(stored[1].abs_diff(97) <= 1 && shown[1].abs_diff(100) <= 3, "{curve}: {stored:?} as {shown:?}");
            assert!(shown[4] >= 200, "{curve}: a white of 75% is {}", shown[4]);
            assert!(shown[6] > 120, "{curve}: BT.2020's red is {}", shown[6]);
        }
    }
}

#[test]
fn a_gif_of_hdr_is_tone_mapped() {
    // Beside the grey card are a white of 75% and a shadow of 20%, which is 2.4 cd/m² in PQ and 5.6 in HLG.
    for (curve, pixels, dark) in
        [("smpte2084", "yuv420p10le", 28), ("arib-std-b67", "yuv420p10le", 46), ("smpte2084", "yuva444p10le", 28)]
    {
        let bench = Bench::with(&format!(
            "-f lavfi -i color=0x616161:s=62x64:d=0.2,pad=94:64:0:0:0xbfbfbf,pad=126:64:0:0:0x333333 -pix_fmt {pixels} \
             -vf setparams=color_primaries=bt2020:color_trc={curve} -c:v ffv1 in.mkv"
        ));
        assert!(bench.run("trail in.mkv -o out.gif").contains("tone-mapped"));
        let shown = bench.pixels("out.gif", "rgb24");
        let [card, white, shadow] = [30, 80, 110].map(|x| shown[3 * (126 * 32 + x) + 1]);
        assert!(
            card.abs_diff(100) <= 3 && white >= 200 && shadow.abs_diff(dark) <= 3,
            "{curve}: {card}, {white}, {shadow}"
        );
    }
}
