//! Frames keep their times, and sound stays with them.

use crate::bench::*;

const UNEVEN: &str = "-vf select='not(between(t,0.3,1.5)*mod(n,5))' -fps_mode passthrough";

#[test]
fn uneven_times_and_a_late_start_are_kept() {
    let bench = Bench::with(&format!("{FLASH_AND_BEEP} {UNEVEN} -output_ts_offset 10 in.mp4"));
    for words in ["trail -o out.mp4", "blur -o out.mp4", "blur -o out.mkv"] {
        bench.run(&format!("{words} in.mp4 --overwrite"));
        assert_near(&bench.times(&words[words.len() - 7..]), &bench.times("in.mp4"), 0.001);
    }
    bench.assert_in_sync("out.mp4");
    bench.assert_in_sync("out.mkv");
    assert_near(&[bench.duration("out.mp4")], &[bench.duration("in.mp4")], 0.022);
}

#[test]
fn outputs_that_need_even_times_get_the_declared_rate() {
    let bench = Bench::with(&format!("{FLASH_AND_BEEP} {UNEVEN} in.mkv"));
    for words in ["trail --amount 0", "blur --shutter 0"] {
        bench.run(&format!("{words} in.mkv -o out.y4m --overwrite"));
        let levels = bench.levels("out.y4m");
        assert_eq!((levels.len(), levels.iter().position(|level| *level > 128)), (90, Some(60)));
    }
}

#[test]
fn ntsc_rates_stay_exact_through_matroska() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=64x64:r=30000/1001 -frames:v 40 in.mkv");
    bench.run("trail in.mkv -o out.mp4");
    assert_near(&bench.times("out.mp4"), &(0..40).map(|n| f64::from(n) * 1001.0 / 30000.0).collect::<Vec<_>>(), 1e-6);
    assert_eq!(bench.streams("out.mp4", "v", "r_frame_rate"), "30000/1001");
}

#[test]
fn the_last_frame_keeps_its_duration() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 5 -final_delay 150 in.gif"));
    for name in ["out.mp4", "out.mkv", "out.gif"] {
        bench.run(&format!("trail in.gif -o {name}"));
        assert_near(&[bench.duration(name)], &[bench.duration("in.gif")], 0.011);
        assert_eq!(bench.times(name).len(), 5);
    }
}

#[test]
fn one_or_two_frames_of_hevc_start_at_0() {
    let bench = Bench::with(&format!("{PATTERN} in.mp4"));
    for (end, dts) in [("0.01", &[0.0][..]), ("0.05", &[0.0, 1.0 / 30.0])] {
        bench.run(&format!("trail in.mp4 -o out.mp4 --codec hevc --overwrite --end {end}"));
        assert_near(&bench.times("out.mp4"), dts, 1e-5);
    }
}

#[test]
fn an_edit_list_hides_what_it_hid() {
    let bench = Bench::with(&format!("{FLASH_AND_BEEP} whole.mp4"));
    bench.ffmpeg("-ss 1.2 -i whole.mp4 -c copy in.mp4");
    for name in ["out.mp4", "out.mkv"] {
        bench.run(&format!("blur in.mp4 -o {name} --shutter 0"));
        assert_eq!(bench.times(name).len(), 54);
        bench.assert_in_sync(name);
    }
    assert_near(&[bench.duration("out.mp4")], &[1.8], 0.04);
}

#[test]
fn jumps_in_a_transport_stream_are_joined_up() {
    let bench = Bench::with(&format!("{FLASH_AND_BEEP} -c:v libx264 a.ts -c:v libx264 -output_ts_offset 5000 b.ts"));
    bench.write("in.ts", [bench.read("a.ts"), bench.read("b.ts"), bench.read("a.ts")].concat());
    bench.run("blur in.ts -o out.mp4 --shutter 0");
    assert_eq!(bench.times("out.mp4").len(), 270);
    assert_near(&[bench.duration("out.mp4")], &[9.0], 0.3);
    bench.assert_in_sync("out.mp4");
}

#[test]
fn sound_is_in_sync_after_an_hour() {
    let sound = "-f lavfi -i aevalsrc='sin(2000*PI*t)*between(t,3603.6,3604)':d=3605:s=8000 -c:a pcm_u8";
    let video = "-f lavfi -i color=black:s=16x16:r=1000/1001:d=3606,drawbox=c=white:t=fill:enable='eq(n,3600)'";
    let bench = Bench::with(&format!("{video} {sound} -c:v ffv1 in.mkv"));
    bench.run("blur in.mkv -o out.mkv --shutter 0 --fps 2000/1001 --codec ffv1");
    let flash = bench.times("out.mkv")[bench.levels("out.mkv").iter().position(|level| *level > 128).unwrap()];
    let sound = bench.ffmpeg("-i out.mkv -vn -f u8 -");
    assert_near(&[flash, sound.iter().position(|sample| *sample > 200).unwrap() as f64 / 8000.0], &[3603.6; 2], 0.002);
}

#[test]
fn speed_retimes_sound_at_its_own_pitch() {
    let bench = Bench::with(&format!("{FLASH_AND_BEEP} in.mp4"));
    for speed in [0.4, 2.5] {
        bench.run(&format!("blur in.mp4 -o out.mp4 --shutter 0 --speed {speed} --overwrite"));
        let (flash, beep) = bench.flash_and_beep("out.mp4");
        assert_near(
            &[flash, beep, bench.duration("out.mp4")],
            &[2.0 / speed, 2.0 / speed, 3.0 / speed],
            0.04 / speed.min(1.0),
        );
        let tone = &bench.sound("out.mp4")[((beep + 0.02) * 48000.0) as usize..][..1920];
        assert_near(&[tone.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count() as f64], &[40.0], 1.0);
    }
}

#[test]
fn a_range_trims_sound_and_moves_the_timecode() {
    let bench = Bench::with(&format!("{FLASH_AND_BEEP} -g 10 -timecode 01:00:00:00 in.mov"));
    for name in ["out.mov", "out.webm", "out.mkv"] {
        bench.run(&format!("blur in.mov -o {name} --shutter 0 --start 1.5s --end 0:02.5"));
        assert_eq!(bench.times(name).len(), 30);
        assert_near(&[bench.duration(name), bench.flash_and_beep(name).0], &[1.0, 0.5], 0.07);
        bench.assert_in_sync(name);
    }
    assert_eq!(bench.streams("out.mov", "v", "tags/timecode"), "01:00:01:15");
    bench.run("blur in.mov -o fast.mov --shutter 0 --start 1.5 --fps 60");
    assert_eq!(bench.streams("fast.mov", "v", "tags/timecode"), "01:00:01:30");
}

#[test]
fn ranges_give_the_frames_of_the_whole_job() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=96x64:r=30:d=4 -g 12 in.mp4 in.y4m");
    for (words, codes) in
        [("blur in.mp4 --shutter 900 --fps 24", 0), ("blur in.y4m --shutter 360", 0), ("trail in.mp4 --amount 0.7", 1)]
    {
        let render = |range: &str| {
            bench.run(&format!("{words} -o out.y4m --overwrite {range}"));
            bench.pixels("out.y4m", "yuv420p")
        };
        let (whole, parts) = (render(""), ["--end 1.71", "--start 1.71 --end 3", "--start 3"].map(render).concat());
        assert_eq!(whole.len(), parts.len());
        assert!(whole.iter().zip(parts).all(|(a, b)| a.abs_diff(b) <= codes), "{words}");
    }
}

#[test]
fn avi_keeps_sound_and_picture_together_whichever_starts_first() {
    for words in
        ["", "-vf setpts=PTS+0.5/TB -af adelay=500 -fps_mode passthrough", "-af atrim=start=1 -output_ts_offset 7"]
    {
        let bench = Bench::with(&format!("{FLASH_AND_BEEP} {words} -c:a pcm_s16le in.mkv"));
        bench.run("trail in.mkv -o out.avi --amount 0");
        let (flash, beep) = bench.flash_and_beep("out.avi");
        assert_near(&[flash], &[beep], 0.005);
    }
}

#[test]
fn a_browsers_recording_gets_the_rate_of_its_timestamps() {
    let scene = "testsrc2=s=64x64:r=30:d=3,settb=1/1000,setpts='PTS+random(0)*12'";
    let bench = Bench::with(&format!(
        "-f lavfi -i {scene} -fps_mode passthrough -enc_time_base:v 1/1000 -c:v libvpx -live 1 in.webm"
    ));
    let mut bytes = bench.read("in.webm");
    // Its default duration, which some versions of FFmpeg write, becomes padding.
    if let Some(at) = bytes[..1000].windows(4).position(|own| own == b"\x23\xe3\x83\x84") {
        bytes[at..at + 8].copy_from_slice(b"\xec\x86\0\0\0\0\0\0");
    }
    bench.write("in.webm", bytes);
    bench.run("blur in.webm -o out.mp4 --motion none");
    assert_near(&bench.times("out.mp4"), &bench.times("in.webm"), 0.001);
    bench.run("trail in.webm -o out.y4m");
    assert_eq!((bench.streams("out.y4m", "v", "r_frame_rate"), bench.levels("out.y4m").len()), ("30/1".into(), 90));
}
