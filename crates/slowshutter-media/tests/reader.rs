//! The seekable reader against FFmpeg's own decoding from start to end.

use std::path::Path;
use std::process::Command;

use slowshutter_media::slowshutter::{Source, Time};
use slowshutter_media::{Input, Reader, Settings};

fn ffmpeg(folder: &Path, words: &str) -> Vec<u8> {
    let output =
        Command::new("ffmpeg").args(["-v", "error"]).args(words.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn any_frame_in_any_order_from_any_thread_is_the_right_one() {
    slowshutter_media::capture_ffmpeg_log();
    let folder = tempfile::tempdir().unwrap();
    let pause = "-vf select='not(between(n,40,99))' -fps_mode passthrough -g 20";
    let kinds = [
        ("a.mp4", "-g 25 -bf 3", "yuv420p"),
        ("open.mp4", "-x264-params open-gop=1:keyint=20", "yuv420p"),
        ("a.ts", "-g 25", "yuv420p"),
        ("pause.mkv", pause, "yuv420p"),
        ("a.y4m", "-an", "yuv420p"),
        ("%03d.png", "-an", "rgb24"),
    ];
    for (name, options, pixel) in kinds {
        ffmpeg(folder.path(), &format!("-f lavfi -i testsrc2=s=64x48:r=30:d=6 {options} -pix_fmt {pixel} {name}"));
        let truth = ffmpeg(folder.path(), &format!("-i {name} -fps_mode passthrough -f rawvideo -"));
        let (bytes, path) = (if pixel == "rgb24" { 64 * 48 * 3 } else { 64 * 48 * 3 / 2 }, folder.path().join(name));
        let settings = Settings { input_fps: "30".parse().ok().filter(|_| pixel == "rgb24"), ..Default::default() };
        let reader = &Reader::open(Input::Path(path), &settings, 10 * bytes, &()).unwrap();
        let check = |n: usize| {
            let span = reader.span_at(Time::from_fraction(2 * n as i64 + 1, 60).unwrap()).unwrap().unwrap();
            let (pixels, number) =
                (reader.frame(span).unwrap(), if options == pause && n >= 40 { n.max(99) - 60 } else { n });
            let frame = pixels.as_frame().to_buf();
            let own: Vec<_> = frame.view().planes().flat_map(|(bytes, _)| bytes.to_vec()).collect();
            assert!(own == truth[number * bytes..][..bytes] && reader.bytes() <= 10 * bytes, "{name}, frame {n}");
        };
        std::thread::scope(|scope| {
            for first in [0, 77] {
                scope.spawn(move || (0..40).for_each(|n| check((first + n * 67) % 180)));
            }
        });
        assert_eq!(reader.span_at("6".parse().unwrap()).unwrap(), None, "{name}");
        check(179);
    }
}
