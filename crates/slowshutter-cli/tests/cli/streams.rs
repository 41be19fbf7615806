//! Sound, subtitles, chapters and tags are carried, or named.

use crate::bench::*;

fn movie() -> Bench {
    let bench = Bench::new();
    bench.write("words.srt", "1\n00:00:00,400 --> 00:00:00,800\nHéllo\n");
    let chapter = |start, end, title| format!("[CHAPTER]\nTIMEBASE=1/1000\nSTART={start}\nEND={end}\ntitle={title}\n");
    bench.write(
        "tags.txt",
        format!(";FFMETADATA1\ntitle=Kite\nmood=calm\n{}{}", chapter(0, 500, "Up"), chapter(500, 1000, "Down")),
    );
    bench.ffmpeg(&format!(
        "{PATTERN} -f lavfi -i sine=d=1 -f lavfi -i anoisesrc=d=1 -i words.srt -i tags.txt -map 0 -map 1 -map 2 -map 3 -map 0 \
         -map_metadata 4 -c:a:0 aac -c:a:1 flac -ac:a:1 6 -metadata:s:a:1 language=fra -disposition:s forced in.mkv"
    ));
    bench
}

#[test]
fn tracks_are_copied_where_they_fit_and_converted_elsewhere() {
    let bench = movie();
    for (name, sound, subtitles) in [
        ("out.mkv", "aac,1 flac,6", "ass"),
        ("out.mp4", "aac,1 aac,6", "mov_text"),
        ("out.webm", "opus,1 opus,6", "webvtt"),
    ] {
        assert!(bench.run(&format!("trail in.mkv -o {name}")).contains("stream 4 (video)"));
        assert_eq!(bench.streams(name, "a", "codec_name,channels"), sound);
        assert_eq!(bench.streams(name, "a:1", "tags/language"), "fra");
        assert_eq!(bench.streams(name, "s", "codec_name"), subtitles);
        assert!(String::from_utf8(bench.ffmpeg(&format!("-i {name} -f srt -"))).unwrap().contains("Héllo"));
        let tags = bench.probe(&format!("-show_format -show_chapters {name}")).to_string();
        assert!(["Kite", "calm", "Up", "Down"].iter().all(|word| tags.contains(word)), "{name}: {tags}");
    }
    let copied = |name: &str| bench.ffmpeg(&format!("-i {name} -map 0:a:0 -c copy -f data -"));
    assert!(copied("in.mkv") == copied("out.mp4"));
    assert_eq!(bench.streams("out.mkv", "s", "disposition/forced"), "1");
}

#[test]
fn chapters_and_subtitles_move_with_the_range_and_speed() {
    let bench = movie();
    bench.run("blur in.mkv -o out.mkv --start 0.6 --speed 0.5 --shutter 0");
    let chapters = bench.probe("-show_chapters out.mkv")["chapters"].clone();
    assert_eq!((chapters.as_array().unwrap().len(), chapters[0]["tags"]["title"].as_str()), (1, Some("Down")));
    let cue = &bench.probe("-select_streams s -show_packets out.mkv")["packets"][0];
    assert_near(&[number(&cue["pts_time"]), number(&cue["duration_time"])], &[0.0, 0.4], 0.06);
}

#[test]
fn editing_codecs_get_pcm_sound() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=256x144:d=0.2 -f lavfi -i sine=d=0.2 in.mp4");
    for (codec, name) in [("prores", "prores"), ("dnxhr", "dnxhd")] {
        bench.run(&format!("trail in.mp4 -o out.mov --overwrite --amount 0 --codec {codec}"));
        assert_eq!(
            [bench.streams("out.mov", "v", "codec_name"), bench.streams("out.mov", "a", "codec_name")],
            [name, "pcm_s24le"]
        );
        assert!(mean_difference(&bench.pixels("in.mp4", "yuv420p"), &bench.pixels("out.mov", "yuv420p")) < 2.0);
    }
}

#[test]
fn every_container_and_codec_gives_the_picture() {
    let bench = Bench::with(&format!("{PATTERN} -f lavfi -i sine=d=1 -t 0.2 in.mp4"));
    for words in [
        "a.mp4",
        "a.mov",
        "a.mkv",
        "a.webm",
        "a.ts",
        "a.avi",
        "a.gif",
        "b.mp4 --codec hevc",
        "c.mp4 --codec av1",
        "d.mp4 --codec mpeg4",
        "b.mov --codec mjpeg",
    ] {
        let (said, name) =
            (bench.run(&format!("trail in.mp4 --amount 0 -o {words}")), words.split(' ').next().unwrap());
        assert!(mean_difference(&bench.pixels("in.mp4", "rgb24"), &bench.pixels(name, "rgb24")) < 6.0, "{words}");
        assert_eq!(said.contains("stream 1 (sound)"), name == "a.gif", "{said}");
    }
    assert_eq!(bench.streams("a.mp4", "v", "codec_name,profile,pix_fmt"), "h264,High,yuv420p");
    assert_eq!(bench.streams("b.mp4", "v", "codec_tag_string"), "hvc1");
}
