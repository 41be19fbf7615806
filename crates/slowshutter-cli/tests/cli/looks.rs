//! Each flag reaches the effect that it names.

use std::process::Stdio;

use crate::bench::*;

/// Flat frames with these luma codes.
pub fn flats(rate: u32, codes: &[u8]) -> Vec<u8> {
    let frames = codes.iter().flat_map(|code| [&b"FRAME\n"[..], &[*code; 256], &[128; 128]].concat());
    format!("YUV4MPEG2 W16 H16 F{rate}:1 Ip C420jpeg\n").bytes().chain(frames).collect()
}

fn levels(rate: u32, codes: &[u8], words: &str) -> Vec<u8> {
    let bench = Bench::new();
    bench.write("in.y4m", flats(rate, codes));
    bench.run(&format!("{words} in.y4m -o out.y4m"));
    bench.levels("out.y4m")
}

#[test]
fn trails_follow_their_flags() {
    assert_eq!(levels(60, &[216, 16, 16], "trail --amount 0.5 --light encoded"), [216, 116, 66]);
    assert_eq!(levels(10, &[216, 16, 16], "trail --half-life 0.1s --light encoded"), [216, 116, 66]);
    assert_eq!(levels(60, &[16, 235, 16], "trail --amount 0.5 --blend lighten"), [16, 235, 180]);
}

#[test]
fn blur_follows_its_flags() {
    let blur = |words: &str| {
        levels(4, &[20, 40, 80, 160], &format!("blur --motion none --cuts ignore --light encoded {words}"))
    };
    assert_eq!(blur("--fps 1"), [60]);
    assert_eq!(blur("--fps 1 --shutter 1s"), [75]);
    assert_eq!(blur("--fps 1 --shutter 360 --curve 3,1"), [52]);
    assert_eq!(blur("--speed 2 --shutter 360"), [30, 120]);
    assert_eq!(blur("--input-fps 8 --fps 4 --shutter 360"), [30, 120]);
}

#[test]
fn blur_stops_at_a_cut_and_a_trail_only_if_told() {
    let scenes = [[216; 6], [16; 6]].concat();
    assert_eq!(levels(60, &scenes, "blur --shutter 720")[5..7], [216, 16]);
    assert_eq!(levels(60, &scenes, "blur --shutter 720 --cuts ignore --motion none --light encoded")[5..7], [166, 66]);
    assert_eq!(levels(60, &scenes, "trail --amount 0.5 --light encoded")[6], 116);
    assert_eq!(levels(60, &scenes, "trail --cuts detect"), scenes);
}

#[test]
fn fast_sources_come_to_60_fps_unless_told() {
    let bench = Bench::new();
    bench.write("in.y4m", flats(120, &[99; 8]));
    assert!(bench.run("blur in.y4m -o a.y4m").contains("--fps source"));
    assert_eq!(bench.run("blur in.y4m -o b.y4m --fps source"), "");
    assert_eq!([bench.levels("a.y4m").len(), bench.levels("b.y4m").len()], [4, 8]);
}

#[test]
fn a_mask_keeps_its_white_part_sharp() {
    let bench = Bench::with(
        "-f lavfi -i color=black:s=64x64,format=rgb24,drawbox=w=32:h=64:c=white:t=fill -frames:v 1 mask.png",
    );
    bench.write("in.y4m", flats(60, &[216, 16]));
    bench.run("trail in.y4m -o out.y4m --amount 0.5 --light encoded --sharp mask.png");
    let row = &bench.pixels("out.y4m", "yuv420p")[384..400];
    assert_eq!([row[0], row[15]], [16, 116]);
}

#[test]
fn pipes_and_any_number_of_threads_give_the_same_bytes() {
    let bench = Bench::with(&format!("{PATTERN} in.y4m"));
    for words in ["trail --sharp radial", "blur --shutter 720"] {
        bench.run(&format!("{words} in.y4m -o out.y4m --threads 1 --overwrite"));
        let input = Stdio::from(std::fs::File::open(bench.path("in.y4m")).unwrap());
        let piped = bench.command(SLOWSHUTTER, &format!("{words} - -o - --threads 5")).stdin(input).output().unwrap();
        assert!(piped.status.success() && piped.stdout == bench.read("out.y4m"));
    }
}

#[test]
fn the_sample_moves() {
    let bench = Bench::new();
    bench.run("sample -o sample.y4m");
    let frames = bench.ffmpeg("-i sample.y4m -frames:v 2 -f rawvideo -");
    let (first, second) = frames.split_at(frames.len() / 2);
    assert!(mean_difference(first, second) > 0.1 && bench.duration("sample.y4m") == 3.0);
}
