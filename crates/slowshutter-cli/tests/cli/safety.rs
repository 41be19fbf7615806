//! Nothing is lost, and a name is only ever a local file's name.

use std::io::{Read, Write};
use std::process::Stdio;

use crate::bench::*;
use crate::looks::flats;

#[test]
fn an_output_is_replaced_only_when_asked() {
    let bench = Bench::with(&format!("{PATTERN} in.mp4"));
    bench.write("out.mp4", "yesterday's work");
    bench.write("out0007.png", "yesterday's work");
    bench.refuses("trail in.mp4 -o out.mp4", 1, &["out.mp4", "--overwrite"]);
    bench.refuses("trail in.mp4 -o out%04d.png", 1, &["out0007.png", "--overwrite"]);
    bench.run("trail in.mp4 -o out.mp4 --overwrite");
    assert_eq!(bench.times("out.mp4").len(), 30);
    assert_eq!(bench.names(""), ["in.mp4", "out.mp4", "out0007.png"]);
}

#[cfg(unix)]
#[test]
fn the_input_is_never_the_output() {
    let bench = Bench::with(&format!("{PATTERN} in.mp4 -frames:v 3 in%d.png"));
    std::os::unix::fs::symlink("in.mp4", bench.path("soft.mp4")).unwrap();
    std::fs::hard_link(bench.path("in.mp4"), bench.path("hard.mp4")).unwrap();
    for words in ["in.mp4 -o ./in.mp4", "in.mp4 -o soft.mp4", "in.mp4 -o hard.mp4", "in%d.png -o ./in%d.png"] {
        bench.refuses(&format!("trail {words} --overwrite"), 1, &["it is the input"]);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_the_old_output_even_while_input_stalls() {
    for signal in ["INT", "TERM", "HUP"] {
        let bench = Bench::new();
        bench.write("out.mp4", "yesterday's work");
        let before = bench.contents();
        let mut job = bench.command(SLOWSHUTTER, "trail - -o out.mp4 --overwrite");
        let mut job = job.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut input = job.stdin.take().unwrap();
        input.write_all(&flats(30, &[99; 400])).unwrap();
        while bench.names(".").is_empty() {
            assert!(job.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        bench.command("sh", "-c").arg(format!("kill -{signal} {}", job.id())).status().unwrap();
        assert_eq!((job.wait().unwrap().code(), bench.contents()), (Some(1), before));
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_old_output() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=320x240:d=1 in.y4m");
    for (name, old) in
        [("out.mkv", "out.mkv"), ("out.mp4", "out.mp4"), ("out.y4m", "out.y4m"), ("out%d.tif", "out1.tif")]
    {
        bench.write(old, "yesterday's work");
        let before = bench.contents();
        // A limit on file size fails a write as a full disk does.
        let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" trail in.y4m -o {name} --overwrite");
        let output = bench.command("sh", "-c").args([&script, SLOWSHUTTER]).output().unwrap();
        assert!(
            output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains(name),
            "{output:?}"
        );
        assert!(bench.contents() == before);
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=320x240:d=1 in.y4m");
    let mut job =
        bench.command(SLOWSHUTTER, "trail in.y4m -o -").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    job.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
    let output = job.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_recording_that_was_cut_short_is_saved_as_partial() {
    for (name, words) in [("in.mp4", "-movflags faststart"), ("in.mkv", ""), ("live.mkv", "-live 1"), ("in.y4m", "")] {
        let bench = Bench::with(&format!("-f lavfi -i testsrc2=s=96x64:r=30:d=2 {words} {name}"));
        let whole = bench.read(name);
        bench.write(name, &whole[..whole.len() * 2 / 3]);
        bench.write("out.partial.mp4", "an earlier rescue");
        bench.fails(&format!("trail {name} -o out.mp4"), 1, &[name, "out.partial-2.mp4", "cut short at 1."]);
        assert_eq!(bench.names("out"), ["out.partial-2.mp4", "out.partial.mp4"]);
        assert!(bench.times("out.partial-2.mp4").len() + 2 >= bench.levels(name).len());
        bench.run(&format!("trail {name} -o start.mp4 --end 0.5"));
    }
}

#[test]
fn damage_in_the_middle_is_reported_and_passed_over() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=160x120:r=30:d=3 -g 15 in.mp4");
    let mut bytes = bench.read("in.mp4");
    let middle = bytes.len() / 2;
    bytes[middle..middle + 2000].fill(0x55);
    bench.write("in.mp4", bytes);
    bench.fails("trail in.mp4 -o out.mp4", 1, &["in.mp4", "out.partial.mp4"]);
    assert!(bench.duration("out.partial.mp4") > 2.9);
}

#[test]
fn a_stream_that_starts_between_key_frames_is_not_damaged() {
    for codec in ["libx264", "mpeg2video"] {
        let bench = Bench::with(&format!("-f lavfi -i testsrc2=s=96x64:r=30:d=2 -g 20 -bf 2 -c:v {codec} whole.ts"));
        let whole = bench.read("whole.ts");
        bench.write("in.ts", &whole[whole.len() / 188 / 5 * 188..]);
        bench.run("trail in.ts -o out.mp4");
        assert!(bench.times("out.mp4").len() >= 38);
    }
}

#[cfg(unix)]
#[test]
fn odd_names_are_plain_files() {
    let bench = Bench::with(&format!("{PATTERN} in.mp4"));
    for name in ["陆家嘴 take:2 100%d [é].MP4", "concat:a|b.mp4", "pipe:0.mp4", "a';b,c=%s.mp4"] {
        bench.write(name, bench.read("in.mp4"));
        let output = bench.command(SLOWSHUTTER, "trail").args([name, "-o", &format!("{name}.mp4")]).output().unwrap();
        assert!(output.status.success() && bench.read(&format!("{name}.mp4")).len() > 1000, "{output:?}");
    }
}

#[test]
fn no_input_opens_a_network_address() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (bench, url) = (Bench::new(), format!("http://{}/a.ts", listener.local_addr().unwrap()));
    bench.write("list.m3u8", format!("#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"));
    bench.write("list.mp4", format!("ffconcat version 1.0\nfile {url}\n"));
    for input in [&*url, "list.m3u8", "list.mp4"] {
        bench.refuses(&format!("trail {input} -o out.mp4"), 1, &[input]);
    }
    bench.refuses(&format!("sample -o {url}"), 1, &[&url]);
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn padding_and_an_unknown_length_are_no_damage() {
    let bench =
        Bench::with("-f lavfi -i testsrc2=s=96x64:r=30:d=2 -g 10 a.ts -movflags frag_keyframe+empty_moov in.mp4");
    bench.write("zeros.ts", [bench.read("a.ts"), vec![0; 300_000]].concat());
    bench.write("twice.ts", [bench.read("a.ts"), vec![0xff; 188_000], bench.read("a.ts"), vec![0xff; 99]].concat());
    let mut fragmented = bench.read("in.mp4");
    for (name, offset) in [(b"mvhd", 20), (b"tkhd", 24), (b"mdhd", 20)] {
        let at = fragmented.windows(4).position(|own| own == name).unwrap() + offset;
        fragmented[at..at + 4].fill(0xff);
    }
    bench.write("in.mp4", fragmented);
    for (name, frames) in [("zeros.ts", 60), ("twice.ts", 120), ("in.mp4", 60)] {
        bench.run(&format!("trail {name} -o out.mkv --overwrite"));
        assert_eq!(bench.times("out.mkv").len(), frames, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn what_a_killed_job_left_is_removed_and_a_running_jobs_files_are_not() {
    let bench = Bench::new();
    bench.write("in.y4m", flats(30, &[99; 3]));
    let start = |name: &str, folders: usize| {
        let mut job = bench.command(SLOWSHUTTER, &format!("trail - -o {name}")).stdin(Stdio::piped()).spawn().unwrap();
        job.stdin.as_mut().unwrap().write_all(&flats(30, &[99; 400])).unwrap();
        while bench.names(".").iter().filter(|folder| bench.path(folder).read_dir().unwrap().count() > 1).count()
            < folders
        {
            std::thread::yield_now();
        }
        job
    };
    let (mut running, mut killed) = (start("running.mp4", 1), start("killed.mp4", 2));
    killed.kill().unwrap();
    killed.wait().unwrap();
    bench.run("trail in.y4m -o out.mp4");
    assert_eq!(bench.names(".").len(), 1);
    drop(running.stdin.take());
    assert!(running.wait().unwrap().success());
    assert_eq!(bench.names(""), ["in.y4m", "out.mp4", "running.mp4"]);
}

#[cfg(unix)]
#[test]
fn a_y4m_file_that_shrinks_is_an_error() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=320x240:d=4 in.y4m");
    let mut job =
        bench.command(SLOWSHUTTER, "trail in.y4m -o -").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    job.stdout.as_mut().unwrap().read_exact(&mut [0; 100_000]).unwrap();
    bench.write("in.y4m", "");
    let output = job.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("became shorter"),
        "{}",
        output.status
    );
}

#[cfg(target_os = "linux")]
#[test]
fn too_little_memory_is_named_and_leaves_nothing() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=3840x2160:d=0.12 -preset ultrafast in.mp4");
    let mut named = 0;
    for megabytes in [450, 600, 750] {
        let script =
            format!("ulimit -v {}; exec \"$0\" blur in.mp4 -o out.mp4 --threads 2 --motion none", megabytes << 10);
        let output = bench.command("sh", "-c").arg(script).arg(SLOWSHUTTER).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        // Under the lowest limits the system may be unable to load the program at all.
        assert!(
            output.status.code() == Some(127) || output.status.code() == Some(1) && said.contains("memory"),
            "{megabytes}: {said}"
        );
        assert_eq!(bench.names(""), ["in.mp4"]);
        named += usize::from(output.status.code() == Some(1));
    }
    assert!(named > 0);
}
