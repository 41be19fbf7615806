//! The viewer sees the same shape.

use crate::bench::*;

/// Sets the display matrix of an MP4's first track.
fn turn(mut bytes: Vec<u8>, [a, b, c, d]: [i32; 4]) -> Vec<u8> {
    let matrix = bytes.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
    for (term, value) in [(0, a), (1, b), (3, c), (4, d)] {
        bytes[matrix + 4 * term..][..4].copy_from_slice(&(value << 16).to_be_bytes());
    }
    bytes
}

#[test]
fn every_turn_and_flip_comes_out_upright() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 2 -pix_fmt yuv422p plain.mp4"));
    for matrix in
        [[0, 1, -1, 0], [0, -1, 1, 0], [-1, 0, 0, -1], [0, 1, 1, 0], [0, -1, -1, 0], [-1, 0, 0, 1], [1, 0, 0, -1]]
    {
        bench.write("in.mp4", turn(bench.read("plain.mp4"), matrix));
        bench.run("blur in.mp4 -o out.y4m --shutter 0 --overwrite");
        assert!(
            mean_difference(&bench.pixels("in.mp4", "rgb24"), &bench.pixels("out.y4m", "rgb24")) < 1.0,
            "{matrix:?}"
        );
    }
}

#[test]
fn the_sharp_zone_is_where_the_viewer_sees_it() {
    let bench = Bench::with("-f lavfi -i color=white:s=96x64:r=60,fade=out:0:1 -frames:v 2 -qp 0 plain.mp4");
    bench.write("in.mp4", turn(bench.read("plain.mp4"), [0, 1, -1, 0]));
    bench.run("trail in.mp4 -o out.y4m --sharp radial:0,0,0.5 --light encoded");
    let last = &bench.pixels("out.y4m", "gray")[64 * 96..];
    assert!(last[0] < 60 && last[63] > 200 && last[64 * 95] > 200);
}

#[test]
fn non_square_pixels_and_odd_sizes_are_kept() {
    let bench = Bench::with("-f lavfi -i testsrc=s=97x65:d=0.2,setsar=2 -pix_fmt yuv420p -c:v ffv1 in.mkv");
    for name in ["out.mp4", "out.mkv", "out.webm", "out.y4m"] {
        bench.run(&format!("trail in.mkv -o {name}"));
        assert_eq!(bench.streams(name, "v", "width,height,sample_aspect_ratio"), "97,65,2:1");
    }
}

#[test]
fn a_photograph_gets_square_pixels() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 2 -vf setsar=3/2 in.mp4"));
    bench.run("still in.mp4 -o out.png");
    assert_eq!(bench.streams("out.png", "v", "width,height"), "144,64");
}

#[test]
fn a_picture_that_changes_size_is_fitted_to_the_first() {
    let clip = |size: &str, name: &str| format!("-f lavfi -i color=white:s={size}:d=0.2 -c:v libx264 {name}");
    let bench = Bench::with(&clip("96x64", "a.ts"));
    bench.ffmpeg(&clip("128x128", "b.ts"));
    bench.write("in.ts", [bench.read("a.ts"), bench.read("b.ts")].concat());
    bench.run("blur in.ts -o out.mkv --shutter 0");
    let pixels = bench.pixels("out.mkv", "gray");
    let last_row = &pixels[pixels.len() - 96..];
    assert_eq!(pixels.len(), 10 * 96 * 64);
    assert!(pixels[0] > 245 && last_row[8] < 10 && last_row[48] > 245);
}

#[test]
fn the_clean_aperture_is_kept() {
    // FFmpeg writes the box only for uncompressed video, at full size. It is made smaller here.
    let bench = Bench::with(&format!("{PATTERN} -frames:v 2 -c:v v210 in.mov"));
    let place = |bytes: &[u8]| bytes.windows(4).rposition(|name| name == b"clap").unwrap();
    let mut source = bench.read("in.mov");
    let at = place(&source);
    (source[at + 7], source[at + 15]) = (88, 60);
    bench.write("in.mov", &source);
    bench.run("trail in.mov -o out.mp4");
    let result = bench.read("out.mp4");
    assert_eq!(result[place(&result)..][..36], source[at..][..36]);
    assert_eq!((bench.streams("out.mp4", "v", "width"), bench.times("out.mp4").len()), ("96".into(), 2));
}
