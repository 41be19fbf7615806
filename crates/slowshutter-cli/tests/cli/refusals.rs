//! Mistakes get one message that names them, the right status, and write nothing.

use crate::bench::*;

#[test]
fn files_that_are_not_video_are_named() {
    let bench = Bench::with("-f lavfi -i sine=d=0.2 song.m4a");
    bench.write("empty.mp4", "");
    for name in ["notes.mp4", "notes.txt", "notes.png", "notes.exr"] {
        bench.write(name, "not a video\n".repeat(99));
    }
    for name in
        ["gone.mp4", "gone%04d.png", "empty.mp4", "notes.mp4", "notes.txt", "notes.png", "notes.exr", "song.m4a"]
    {
        bench.refuses(&format!("trail {name} -o out.mp4"), 1, &[name]);
    }
}

#[test]
fn wrong_usage_is_status_2() {
    let bench = Bench::with(&format!("{PATTERN} in.mp4"));
    for (words, names) in [
        ("trail -o a.mp4 --amount 1", "--amount"),
        ("trail -o a.mp4 --amount -0.5", "--amount"),
        ("trail -o a.mp4 --sharp radial:640,360", "--sharp"),
        ("blur -o a.mp4 --shutter -1", "--shutter"),
        ("blur -o a.mp4 --fps 0", "--fps"),
        ("blur -o a.mp4 --start 2 --end 1", "--end"),
        ("blur -o a.mp5", ".mp5"),
        ("blur -o a.png", "a.%04d.png"),
        ("blur -o a.y4m --crf 20", "--crf"),
        ("blur -o a.mp4 --codec divx9", "divx9"),
        ("blur -o a.mp4 --codec prores", ".mov can"),
        ("blur -o a.webm --codec h264", ".mkv can"),
        ("blur -o a.mp4 --encoder-option prest=slow", "prest"),
        ("blur -o a.mkv --codec ffv1 --crf 3", "--crf"),
    ] {
        bench.refuses(&format!("{words} in.mp4"), 2, &[names]);
    }
}

#[test]
fn jobs_that_cannot_be_done_are_status_1() {
    let bench = Bench::with(&format!("{PATTERN} in.mp4"));
    bench.refuses("trail in.mp4 -o a.mp4 --sharp hero.png", 1, &["hero.png"]);
    bench.refuses("trail in.mp4 -o nowhere/a.mp4", 1, &["no folder nowhere"]);
    bench.refuses("trail in.mp4 -o a.mp4 --start 5", 1, &["--start", "1.00 s"]);
    bench.refuses("trail in.mp4 -o a.mp4 --encoder-option profile=none", 1, &["a.mp4", "--encoder-option"]);
}

#[test]
fn a_job_too_large_for_memory_is_refused() {
    let bench = Bench::with("-f lavfi -i color=s=1920x1080 -frames:v 1 -preset ultrafast in.mp4");
    bench.refuses("blur in.mp4 -o a.mp4 --shutter 80000s", 1, &["memory"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_size_limit_refuses_under_a_memory_cap() {
    let bench = Bench::with("-f lavfi -i color=s=16400x16 -frames:v 1 wide.png -frames:v 1 -c:v png wide.mov");
    bench.write("huge.y4m", "YUV4MPEG2 W16385 H16000 F30:1 C444p16\nFRAME\n");
    bench.write("vast.y4m", "YUV4MPEG2 W99999 H99999 F30:1\nFRAME\n");
    for (name, size) in
        [("wide.png", "16400x16"), ("wide.mov", "16400x16"), ("huge.y4m", "16385x16000"), ("vast.y4m", "99999x99999")]
    {
        let script = format!("ulimit -v 1000000; exec \"$0\" blur {name} -o out.mp4");
        let output = bench.command("sh", "-c").args([&script, SLOWSHUTTER]).output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(size),
            "{output:?}"
        );
    }
}
