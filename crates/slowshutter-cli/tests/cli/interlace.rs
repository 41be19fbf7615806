//! Each field is an instant, and pictures that are only flagged as interlaced lose nothing.

use crate::bench::*;

const EDGE: &str = "-f lavfi -i color=black:s=128x64:r=50:d=0.4,geq='16+200*lt(X,N*6)':128:128";
const AS_FIELDS: &str = "-flags +ildct+ilme -c:v libx264 -crf 3";

#[test]
fn every_field_becomes_a_frame_in_its_order() {
    for (order, words) in [
        ("tff", &*format!("{AS_FIELDS} in.ts")),
        ("bff", &format!("{AS_FIELDS} in.mp4")),
        ("bff", "-flags +ildct+ilme -c:v mpeg2video -q:v 1 in.mpg"),
        ("tff", "in.y4m"),
    ] {
        let bench = Bench::with(&format!("{EDGE} -vf interlace=lowpass=off:scan={order} {words}"));
        bench.run(&format!("blur {} -o out.mp4 --shutter 0", words.split(' ').next_back().unwrap()));
        assert_eq!(bench.streams("out.mp4", "v", "r_frame_rate,nb_frames"), "50/1,20", "{words}");
        for (n, frame) in bench.pixels("out.mp4", "gray").chunks(128 * 64).enumerate() {
            let edges = [30, 31].map(|y| frame[128 * y..][..128].iter().filter(|code| **code > 120).count());
            assert!(edges.iter().all(|edge| edge.abs_diff(6 * n) <= 1), "{words}: frame {n} has {edges:?}");
        }
    }
}

#[test]
fn a_flash_in_a_second_field_is_seen_after_a_still_start() {
    let flash =
        "color=black:s=64x64:r=50:d=1,drawbox=c=white:t=fill:enable='between(t,0.49,0.51)' -vf interlace=lowpass=0";
    let bench = Bench::with(&format!("-f lavfi -i {flash} {AS_FIELDS} in.ts"));
    bench.run("trail in.ts -o out.mp4 --amount 0");
    assert_eq!(bench.levels("out.mp4").iter().position(|level| *level > 100), Some(25));
}

#[test]
fn progressive_pictures_under_the_flag_keep_their_rate_and_every_line() {
    for picture in ["geq='if(mod(Y,2)*lt(X,48),200,60)':128:128", "geq='128+60*sin((X+5*N)/4)+30*sin(Y*1.3)':128:128"] {
        let bench =
            Bench::with(&format!("-f lavfi -i color=s=96x64:r=25:d=0.4,{picture},setfield=tff {AS_FIELDS} in.mp4"));
        bench.run("trail in.mp4 -o out.y4m --amount 0");
        assert!(bench.pixels("in.mp4", "yuv420p") == bench.pixels("out.y4m", "yuv420p"), "{picture}");
    }
}

#[test]
fn the_pixels_overrule_a_flag() {
    let bench =
        Bench::with(&format!("-f lavfi -i testsrc2=s=320x240:r=25:d=1 -vf setfield=tff {AS_FIELDS} progressive.mp4"));
    bench.run("trail progressive.mp4 -o out.y4m --amount 0");
    assert!(bench.pixels("progressive.mp4", "yuv420p") == bench.pixels("out.y4m", "yuv420p"));
    bench.ffmpeg(&format!("{EDGE} -vf interlace=lowpass=off:scan=tff,setfield=bff {AS_FIELDS} reversed.mp4"));
    bench.run("trail reversed.mp4 -o fields.y4m --amount 0");
    assert!(bench.levels("fields.y4m")[..10].is_sorted_by(|a, b| a < b));
}
