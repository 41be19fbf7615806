//! Settings that change in time.

use crate::bench::*;

#[test]
fn sound_and_subtitles_follow_a_speed_ramp() {
    let bench = Bench::with(&format!("{FLASH_AND_BEEP} -c:a flac plain.mkv"));
    bench.write("a.srt", "1\n00:00:02,000 --> 00:00:02,500\nflash\n");
    bench.ffmpeg("-i plain.mkv -i a.srt -c copy in.mkv");
    // The first second plays as it is, the next at twice the speed, and the last at half.
    for (name, speed, flash) in [
        ("steps.mkv", "1@1s,2@1s,2@2s,0.5@2s", Some(1.5)),
        ("ramp.mkv", "1@0.5s,0.25@1s,0.25@1.2s,2@1.8s,1@2.5s", None),
    ] {
        bench.run(&format!("blur in.mkv -o {name} --speed {speed} --motion none"));
        bench.assert_in_sync(name);
        let subtitle =
            number(&bench.probe(&format!("-select_streams s -show_packets {name}"))["packets"][0]["pts_time"]);
        assert_near(&[subtitle], &[flash.unwrap_or(bench.flash_and_beep(name).0)], 0.034);
    }
    assert_eq!(bench.times("steps.mkv").len(), 105);
}

#[test]
fn keys_count_from_the_sources_first_frame_whatever_the_range() {
    let bench = Bench::with(&format!("{PATTERN} in.y4m"));
    bench.run("trail in.y4m -o keyed.y4m --amount 0.9@15f,0@15f --start 10f");
    let (keyed, source) = (bench.pixels("keyed.y4m", "gray"), bench.pixels("in.y4m", "gray"));
    let frames = |pixels: &[u8], from: usize, count: usize| pixels[from * 96 * 64..][..count * 96 * 64].to_vec();
    assert!(frames(&keyed, 5, 15) == frames(&source, 15, 15) && frames(&keyed, 4, 1) != frames(&source, 14, 1));
}
