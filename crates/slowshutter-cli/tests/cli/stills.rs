//! Long-exposure photographs.

use exif::{Field, In, Tag, Value};
use image::{ImageDecoder, ImageEncoder};

use crate::bench::*;

/// A lamp that jumps 14 pixels in each of 8 frames, at night.
const LAMP: &str = "-f lavfi -i color=s=160x64:r=8:d=1,format=gray,geq=lum='if(lt(hypot(X-20-14*N,Y-32),3),250,20)' -c:v ffv1 night.mkv";
/// A still scene, seen through a window that jumps about.
const SHAKY: &str = "-f lavfi -i color=gray:s=48x36:r=10:d=1,format=gray,geq=lum='random(1)*255',trim=end_frame=1,scale=240:180,loop=9:1,setpts=N/10/TB,crop=200:140:20+9*sin(n*2):20+7*sin(n*5) -c:v ffv1 clip.mkv";

fn grey(bench: &Bench, name: &str) -> image::GrayImage {
    image::open(bench.path(name)).unwrap().into_luma8()
}

/// A JPEG, 32 by 16 as stored, that is to be turned a quarter.
fn photo(bench: &Bench, name: &str, code: u8, second: u8) {
    let text = |text: String| Value::Ascii(vec![text.into_bytes()]);
    let fields = [
        (Tag::Model, text(format!("camera {code}"))),
        (Tag::Orientation, Value::Short(vec![6])),
        (Tag::DateTimeOriginal, text(format!("2024:05:06 23:00:{second:02}"))),
    ];
    let fields = fields.map(|(tag, value)| Field { tag, ifd_num: In::PRIMARY, value });
    let (mut writer, mut exif, mut bytes) =
        (exif::experimental::Writer::new(), std::io::Cursor::new(Vec::new()), Vec::new());
    fields.iter().for_each(|field| writer.push_field(field));
    writer.write(&mut exif, false).unwrap();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, 100);
    encoder.set_exif_metadata(exif.into_inner()).unwrap();
    encoder.set_icc_profile(vec![7; 200]).unwrap();
    encoder.write_image(&[code; 32 * 16 * 3], 32, 16, image::ExtendedColorType::Rgb8).unwrap();
    bench.write(name, bytes);
}

fn card() -> Bench {
    let bench = Bench::new();
    for (name, code, second) in
        [("night/IMG_9999.JPG", 255, 1), ("night/IMG_0001.JPG", 0, 2), ("night/IMG_0002.jpeg", 90, 3)]
    {
        photo(&bench, name, code, second);
    }
    bench
}

#[test]
fn photos_are_upright_in_exif_order_and_keep_the_first_ones_exif_and_profile() {
    let bench = card();
    ["IMG_0001.xmp", "IMG_0001.CR2", "._IMG_0001.JPG"]
        .iter()
        .for_each(|name| bench.write(&format!("night/{name}"), "x"));
    image::RgbImage::new(4, 2).save(bench.path("night/small.jpg")).unwrap();
    for name in ["out.jpg", "out.png", "out.tif"] {
        let said = bench.run(&format!("still night -o {name} --blend mean --curve 1,1,0"));
        assert!(said.contains("IMG_0001.CR2") && said.contains("small.jpg"), "{said}");
        assert_eq!((grey(&bench, name).dimensions(), grey(&bench, name)[(5, 5)].0), ((16, 32), [188]), "{name}");
        let mut decoder = image::ImageReader::open(bench.path(name)).unwrap().into_decoder().unwrap();
        assert_eq!(decoder.color_type().bytes_per_pixel(), if name == "out.jpg" { 3 } else { 6 });
        assert_eq!(decoder.orientation().unwrap(), image::metadata::Orientation::NoTransforms);
        assert!(
            decoder.icc_profile().unwrap() == Some(vec![7; 200])
                || bench.read(name).windows(200).any(|own| own == [7; 200])
        );
        let exif = exif::Reader::new().read_from_container(&mut std::io::Cursor::new(bench.read(name))).unwrap();
        assert!(exif.get_field(Tag::Model, In::PRIMARY).unwrap().display_value().to_string().contains("camera 255"));
    }
    bench.run("still night/IMG_0002.jpeg night/img_*.jpg -o median.png --blend median");
    assert_eq!(grey(&bench, "median.png")[(0, 0)].0, [90]);
    photo(&bench, "darks/1.jpg", 188, 9);
    bench.run("still night -o stars.tif --blend lighten --comet --dark darks");
    bench.run("still night -o dark.exr --blend lighten --dark darks");
    assert!((image::open(bench.path("dark.exr")).unwrap().into_rgb32f()[(0, 0)].0[1] - 0.497).abs() < 0.002);
}

#[test]
fn bad_photos_are_named() {
    let bench = card();
    bench.refuses("still night -o night/IMG_0001.JPG --overwrite", 1, &["it is the input"]);
    let whole = bench.read("night/IMG_0001.JPG");
    bench.write("night/cut.jpg", &whole[..whole.len() - 9]);
    bench.refuses("still night -o out.jpg", 1, &["cut.jpg"]);
    image::RgbImage::new(30, 30).save(bench.path("night/cut.jpg")).unwrap();
    bench.refuses("still night -o out.jpg", 1, &["cut.jpg", "30x30"]);
    bench.write("raw/a.NEF", "x");
    bench.refuses("still raw -o out.jpg", 1, &["RAW", "a.NEF"]);
    bench.refuses("still - -o out.mp4 --blend median", 2, &["median"]);
}

#[test]
fn a_lamp_at_night_draws_a_line_or_dots_or_a_comet() {
    let bench = Bench::with(LAMP);
    let path = |name: &str| grey(&bench, name).into_raw()[32 * 160..][20..=118].to_vec();
    assert!(bench.run("still night.mkv -o line.png").contains("chose --blend lighten"));
    assert!(path("line.png").iter().all(|code| *code == 250), "{:?}", path("line.png"));
    bench.run("still night.mkv -o dots.png --blend lighten --gaps keep --start 0.25 --end 0.5");
    assert_eq!([14, 28, 35, 42, 56].map(|x| path_at(&bench, "dots.png", x)), [20, 250, 20, 250, 20]);
    bench.run("still night.mkv -o comet.png --comet");
    assert!(
        path("comet.png").is_sorted()
            && path_at(&bench, "comet.png", 0) < 60
            && path_at(&bench, "comet.png", 98) == 250
    );
    bench.run("still night.mkv -o empty.png --blend median");
    assert!(grey(&bench, "empty.png").iter().all(|code| *code == 20));
    image::GrayImage::from_pixel(4, 4, [255].into()).save(bench.path("face.png")).unwrap();
    bench.run("still night.mkv -o sharp.png --sharp face.png");
    assert_eq!([42, 56, 70].map(|x| path_at(&bench, "sharp.png", x)), [20, 250, 20]);
    bench.run("still night.mkv -o growing.mkv");
    let lit = bench
        .pixels("growing.mkv", "gray")
        .chunks(160 * 64)
        .map(|own| own.iter().filter(|code| **code > 128).count())
        .collect::<Vec<_>>();
    assert!(lit.len() == 8 && lit.is_sorted_by(|a, b| a < b), "{lit:?}");
}

fn path_at(bench: &Bench, name: &str, along: u32) -> u8 {
    grey(bench, name)[(20 + along, 32)].0[0]
}

#[test]
fn shake_gets_a_hint_and_is_taken_out() {
    let bench = Bench::with(SHAKY);
    let first = &bench.pixels("clip.mkv", "gray")[..200 * 140];
    assert!(bench.run("still clip.mkv -o shaken.png --gaps keep").contains("--align"));
    assert!(mean_difference(&grey(&bench, "shaken.png"), first) > 20.0);
    for flags in ["--align --blend median", "--follow 0.5,0.6 --gaps keep", "--align"] {
        assert!(!bench.run(&format!("still clip.mkv -o photo.png --overwrite {flags}")).contains("--align"));
        let difference = mean_difference(&grey(&bench, "photo.png"), first);
        assert!(difference < 0.7, "{flags}: {difference}");
    }
    bench.ffmpeg("-i clip.mkv -vf drawbox=t=fill:c=black:enable='eq(n,3)' f%d.png");
    assert!(bench.run("still f%d.png -o burst.jpg --align").contains("f4.png"));
}
