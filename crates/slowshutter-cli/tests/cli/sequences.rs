//! Numbered pictures in and out.

use crate::bench::*;

fn grey(bench: &Bench, name: &str, code: u8) {
    bench.write(name, "");
    image::GrayImage::from_pixel(8, 8, [code].into()).save(bench.path(name)).unwrap();
}

#[test]
fn any_first_number_gaps_and_padding_are_read_and_kept() {
    let bench = Bench::new();
    for (name, code) in [("f8.png", 10), ("f9.png", 20), ("f10.png", 30), ("f0012.png", 40), ("fx.png", 99)] {
        grey(&bench, name, code);
    }
    assert!(bench.run("blur f%04d.png -o out%03d.png --shutter 0").contains("skips 1"));
    assert_eq!(bench.names("out"), ["out008.png", "out009.png", "out010.png", "out012.png"]);
    assert_eq!(bench.pixels("out010.png", "gray")[0], 30);
    grey(&bench, "f08.png", 0);
    bench.refuses("blur f%d.png -o out.mp4", 1, &["f08.png", "f8.png"]);
}

#[test]
fn a_folder_plays_in_natural_order_at_24_fps() {
    let bench = Bench::new();
    for (name, code) in [("shot/a2.png", 0), ("shot/a10.png", 255), ("shot/poster.jpg", 99)] {
        grey(&bench, name, code);
    }
    bench.write("shot/._a2.png", "a resource fork");
    bench.write("shot/Thumbs.db", "");
    bench.run("blur shot -o out.y4m --shutter 0");
    assert_eq!(
        (bench.levels("out.y4m"), bench.streams("out.y4m", "v", "r_frame_rate")),
        (vec![16, 235], "24/1".into())
    );
}

#[test]
fn pictures_of_mixed_formats_get_the_widest_and_another_size_is_named() {
    let bench = Bench::new();
    grey(&bench, "1.png", 50);
    image::RgbaImage::from_pixel(8, 8, [200, 0, 9, 77].into()).save(bench.path("2.png")).unwrap();
    bench.run("blur %d.png -o out%d.png --shutter 0");
    assert_eq!(bench.pixels("out%d.png", "rgba")[252..260], [50, 50, 50, 255, 200, 0, 9, 77]);
    image::RgbImage::new(9, 8).save(bench.path("3.png")).unwrap();
    bench.refuses("blur %d.png -o out.mp4", 1, &["3.png", "9x8"]);
}

#[test]
fn video_keeps_its_code_values_in_every_kind_of_picture() {
    let bench = Bench::with("-f lavfi -i gradients=s=96x64:seed=1 -frames:v 2 -pix_fmt yuv420p in.mp4");
    for kind in ["png", "tif", "jpg", "exr"] {
        bench.run(&format!("blur in.mp4 -o {kind}%d.{kind} --shutter 0"));
        bench.run(&format!("blur {kind}%d.{kind} -o back_{kind}%d.png --shutter 0"));
        assert!(
            mean_difference(&bench.pixels("in.mp4", "rgb24"), &bench.pixels(&format!("back_{kind}%d.png"), "rgb24"))
                < 1.5,
            "{kind}"
        );
    }
}

#[test]
fn floats_are_never_clipped_unless_it_is_said() {
    let bench = Bench::new();
    for (name, light) in [("1.exr", 0.0), ("2.exr", 9.0)] {
        image::Rgb32FImage::from_pixel(8, 8, [light, light / 9.0, 0.0].into()).save(bench.path(name)).unwrap();
    }
    let words = "blur %d.exr --fps 12 --shutter 360 --motion none --cuts ignore";
    assert_eq!(bench.run(&format!("{words} -o out.exr")), "");
    assert_eq!(image::open(bench.path("out.exr")).unwrap().into_rgb32f()[(0, 0)].0, [4.5, 0.5, 0.0]);
    assert!(bench.run(&format!("{words} -o out.png")).contains("clipped"));
    assert_eq!(image::open(bench.path("out.png")).unwrap().into_rgb8()[(0, 0)].0, [255, 188, 0]);
}

#[test]
fn ranges_of_one_clip_fill_one_folder() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 6 in.mp4"));
    bench.run("trail in.mp4 -o out%d.png --start 0.1");
    bench.run("trail in.mp4 -o out%d.png --end 0.1");
    assert_eq!(bench.names("out"), (1..=6).map(|n| format!("out{n}.png")).collect::<Vec<_>>());
}

#[test]
fn a_jpeg_of_many_strips_is_one_picture_to_both_decoders() {
    let bench = Bench::new();
    let colour = image::RgbImage::from_fn(43, 651, |x, y| [5 * x as u8, (y / 3) as u8, 200 - (y / 4) as u8].into());
    let colour = image::DynamicImage::from(colour);
    for (picture, format) in [(colour.grayscale(), "gray"), (colour, "rgb24")] {
        picture.save(bench.path("in.png")).unwrap();
        bench.run("blur in.png -o out.jpg --shutter 0 --overwrite");
        for found in [image::open(bench.path("out.jpg")).unwrap().into_bytes(), bench.pixels("out.jpg", format)] {
            assert_eq!(found.len(), picture.as_bytes().len());
            assert!(found.iter().zip(picture.as_bytes()).all(|(a, b)| a.abs_diff(*b) <= 6), "{format}");
        }
    }
}

#[test]
fn an_animated_picture_is_a_clip() {
    let bench = Bench::with("-f lavfi -i color=s=16x16:r=10:d=0.4,format=gray,geq=255*mod(N\\,2) -f apng in.png");
    bench.run("trail in.png --amount 0");
    assert_near(&bench.times("in_trail.mp4"), &[0.0, 0.1, 0.2, 0.3], 0.001);
    bench.run("still in.png -o out.png --blend mean --gaps keep");
    assert_near(&[bench.pixels("out.png", "gray")[0].into()], &[187.5], 1.0);
    // Old versions of FFmpeg cannot read this one, which must then be refused.
    bench.ffmpeg("-i in.png in.webp");
    let run = bench.command(SLOWSHUTTER, "trail in.webp --amount 0 -o out.mp4").output().unwrap();
    if run.status.success() {
        assert_eq!(bench.times("out.mp4").len(), 4);
    } else {
        bench.refuses("trail in.webp -o out.mp4", 1, &["animated WebP"]);
    }
}
