//! What the encoders are given, and what they write into the stream.

use crate::bench::*;

#[test]
fn any_number_of_threads_suits_every_codec() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 3 in.mp4"));
    for (codec, threads) in [("hevc", 17), ("vp9", 100), ("h264", 200), ("ffv1", 70)] {
        bench.run(&format!("trail in.mp4 -o out.mkv --overwrite --codec {codec} --threads {threads}"));
        assert_eq!(bench.times("out.mkv").len(), 3);
    }
}

#[test]
fn a_timecode_survives_a_rate_that_its_track_cannot_count() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 3 -timecode 01:00:00:00 in.mov"));
    assert!(bench.run("blur in.mov -o out.mov --fps 300 --motion none").contains("timecode"));
    assert_eq!(bench.times("out.mov").len(), 30);
    assert_eq!(bench.probe("-show_format out.mov")["format"]["tags"]["timecode"], "01:00:00:00");
}

#[test]
fn the_stream_itself_states_the_rate() {
    let bench = Bench::with(&format!("{PATTERN} in.mp4"));
    for (codec, raw, fps) in [("h264", "h264", "30"), ("hevc", "hevc", "30"), ("mpeg4", "m4v", "120000/1001")] {
        bench.run(&format!("blur in.mp4 -o out.mp4 --overwrite --codec {codec} --fps {fps} --motion none"));
        let headers = if raw == "m4v" { "-bsf:v dump_extra" } else { "" };
        bench.ffmpeg(&format!("-i out.mp4 -c copy {headers} -f {raw} raw.{raw}"));
        let said = bench.command("ffmpeg", &format!("-i raw.{raw}")).output().unwrap().stderr;
        // Later versions of FFmpeg count a raw H.264 stream's fields.
        let rates: &[_] = match codec {
            "h264" => &[" 30 tbr", " 60 tbr"],
            "hevc" => &[" 30 tbr"],
            _ => &[" 119.88 tbr"],
        };
        let said = String::from_utf8_lossy(&said);
        assert!(rates.iter().any(|rate| said.contains(rate)), "{said}");
    }
}

#[test]
fn an_encoder_that_fails_gives_its_own_reason() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 3 in.mp4"));
    bench.refuses("trail in.mp4 -o out.mov --codec dnxhr", 1, &["256x120"]);
}
