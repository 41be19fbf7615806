//! What a recording holds beside its picture comes through.

use crate::bench::*;

fn boxed(name: &str, parts: &[&[u8]]) -> Vec<u8> {
    [&(8 + parts.concat().len() as u32).to_be_bytes()[..], name.as_bytes(), &parts.concat()].concat()
}

/// Adds `boxes` to the sample description of the one track of an MP4 whose `moov` is last.
fn with_boxes(mut file: Vec<u8>, boxes: &[u8]) -> Vec<u8> {
    let (mut at, mut end) = (file.windows(4).rposition(|own| own == b"moov").unwrap(), 0);
    for name in [b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsd", b"avc1"] {
        at += file[at..].windows(4).position(|own| own == name).unwrap();
        let size = u32::from_be_bytes(file[at - 4..at].try_into().unwrap());
        file[at - 4..at].copy_from_slice(&(size + boxes.len() as u32).to_be_bytes());
        end = at - 4 + size as usize;
    }
    file.splice(end..end, boxes.iter().copied());
    file
}

fn clip_with(boxes: &[u8]) -> Bench {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 3 in.mp4"));
    bench.write("in.mp4", with_boxes(bench.read("in.mp4"), boxes));
    bench
}

#[test]
fn a_sphere_in_stereo_stays_one() {
    let projection = boxed("proj", &[&boxed("prhd", &[&[0; 16]]), &boxed("equi", &[&[0; 20]])]);
    let sphere = boxed("sv3d", &[&boxed("svhd", &[&[0; 4], b"x\0"]), &projection]);
    let bench = clip_with(&[boxed("st3d", &[&[0, 0, 0, 0, 1]]), sphere].concat());
    for (from, to) in [("in.mp4", "a.mp4"), ("in.mp4", "a.mov"), ("in.mp4", "a.mkv"), ("a.mkv", "b.mp4")] {
        assert_eq!(bench.run(&format!("trail {from} -o {to}")), "");
        let found = bench.streams(to, "v", "side_data_list,sample_aspect_ratio");
        assert!(
            found.contains("equirectangular") && found.contains("top and bottom") && found.ends_with("1:1"),
            "{to}: {found}"
        );
    }
    assert!(bench.run("trail in.mp4 -o a.ts").contains("360°"));
}

#[test]
fn the_ambient_viewing_box_is_kept() {
    let ambient = boxed("amve", &[&[0, 0x2f, 0xe9, 0xa0, 0x3d, 0x13, 0x40, 0x42]]);
    let bench = clip_with(&ambient);
    bench.run("trail in.mp4 -o out.mov");
    assert_eq!(bench.read("out.mov").windows(16).filter(|own| *own == ambient).count(), 1);
    assert_eq!(bench.times("out.mov").len(), 3);
}

#[test]
fn dolby_vision_without_a_base_picture_is_refused() {
    let record = |profile: u8, suits: u8| boxed("dvcC", &[&[1, 0, profile << 1, 0b1101, suits << 4], &[0; 19]]);
    clip_with(&record(5, 0)).refuses("blur in.mp4", 1, &["in.mp4", "profile 5"]);
    assert!(clip_with(&record(8, 2)).run("blur in.mp4").contains("base layer"));
}

#[test]
fn the_time_of_creation_is_written_once() {
    let tags = "-metadata creation_time=2020-01-02T03:04:05Z -metadata mood=calm -movflags use_metadata_tags";
    let bench = Bench::with(&format!("{PATTERN} -frames:v 3 {tags} in.mp4"));
    bench.run("trail in.mp4 -o out.mp4");
    assert_eq!(bench.probe("-show_format out.mp4")["format"]["tags"]["creation_time"], "2020-01-02T03:04:05.000000Z");
}

#[test]
fn closed_captions_keep_their_words_and_time() {
    let bench = Bench::with(&format!("{PATTERN} -bf 0 -threads 1 raw.h264"));
    let mut pairs = [[0x14, 0x20], [0x14, 0x70], *b"HE", *b"LL", *b"O ", [0x14, 0x2f]]
        .into_iter()
        .chain([[0; 2]; 18])
        .chain([[0x14, 0x2c]]);
    let (raw, mut captioned) = (bench.read("raw.h264"), Vec::new());
    for (at, byte) in raw.iter().enumerate() {
        if matches!(raw[at..], [0, 0, 1, 0x65 | 0x41, ..]) {
            let pair = pairs.next().unwrap_or_default().map(|code: u8| code | (!code.count_ones() as u8) << 7);
            captioned
                .extend([&b"\0\0\x01\x06\x04\x0e\xb5\x00\x31GA94\x03\x41\xff\xfc"[..], &pair, b"\xff\x80"].concat());
        }
        captioned.push(*byte);
    }
    bench.write("raw.h264", captioned);
    bench.ffmpeg("-r 30 -i raw.h264 -c copy in.mp4");
    for (words, shown) in [("", 5.0 / 30.0), ("--codec hevc --fps 10", 0.1), ("--speed 0.5", 10.0 / 30.0)] {
        bench.run(&format!("blur in.mp4 -o out.mp4 --overwrite --motion none {words}"));
        let text = String::from_utf8(bench.ffmpeg("-f lavfi -i movie=out.mp4[out0+subcc] -map s -f srt -")).unwrap();
        assert!(text.contains("HELLO"), "{words}: {text}");
        assert_near(&[text.split([',', ' ']).nth(1).unwrap().parse::<f64>().unwrap() / 1000.0], &[shown], 0.002);
    }
    for name in ["out.webm", "out.y4m"] {
        assert!(bench.run(&format!("trail in.mp4 -o {name}")).contains("closed captions"));
    }
}

#[test]
fn lossless_sound_stays_lossless_or_is_said_not_to() {
    let sources = "-f lavfi -i testsrc2=s=96x64:r=25:d=0.4 -f lavfi -i aevalsrc=random(0)-0.5|sin(t*900)|sin(t*500)|0.1:d=0.4:s=48000";
    for (words, output) in [
        ("-c:v mpeg2video -c:a pcm_s24le in.mxf", "out.mov"),
        ("-c:a pcm_f32le in.mov", "out.avi"),
        ("-c:a pcm_s24le in.mov", "out.mkv"),
        ("-c:a flac in.mkv", "out.mov"),
        ("-c:a flac -strict -2 in.mp4", "out.mp4"),
        ("-c:a s302m -strict -2 in.ts", "out.ts"),
        ("-c:a pcm_bluray in.m2ts", "out.mkv"),
    ] {
        let (bench, name) = (Bench::with(&format!("{sources} {words}")), words.split(' ').next_back().unwrap());
        let samples = |name: &str| bench.ffmpeg(&format!("-i {name} -vn -f s32le -"));
        assert_eq!(bench.run(&format!("trail {name} -o {output}")), "");
        assert!(samples(output) == samples(name), "{words}");
    }
    let bench = Bench::with(&format!("{sources} -ac 2 -c:a pcm_s16le in.mov"));
    assert!(bench.run("trail in.mov -o out.mp4").contains("AAC at 160 kb/s a channel"));
}
