//! Ranges in pauses, and jobs that are split and joined.

use crate::bench::*;

/// A screen recording: the frame at 29/30 s lasts until 4 s, and each frame's luma is its number and 20.
fn recording(name: &str) -> Bench {
    let picture = "color=s=64x48:r=30:d=5,geq=N+20:128:128,select='not(between(n,30,119))'";
    Bench::with(&format!("-f lavfi -i {picture} -f lavfi -i sine=d=5 -fps_mode passthrough -g 10 -bf 0 -qp 0 {name}"))
}

#[test]
fn a_pause_is_cut_at_the_edges_of_a_range() {
    let bench = recording("in.mp4");
    // Matroska states a rate that hides the pause, so its result has reordered frames.
    bench.ffmpeg("-i in.mp4 -c copy in.mkv");
    bench.run("blur in.mkv -o reordered.mp4 --start 0.5 --end 2");
    assert_near(&[bench.streams("reordered.mp4", "v", "duration").parse().unwrap()], &[1.5], 0.002);
    for (command, range, levels, lasts) in [
        ("blur", "--start 2 --end 3", vec![49], 1.0),
        ("trail --amount 0", "--start 3.5 --end 4.1", vec![49, 140, 141, 142], 0.6),
        ("blur --motion none", "--start 0.9 --end 2", vec![47, 48, 49], 1.1),
    ] {
        bench.run(&format!("{command} in.mp4 -o out.mp4 {range} --crf 0 --overwrite"));
        assert_eq!((bench.levels("out.mp4"), bench.times("out.mp4")[0]), (levels, 0.0), "{range}");
        assert_near(&[bench.streams("out.mp4", "v", "duration").parse().unwrap()], &[lasts], 0.002);
    }
    bench.run("blur in.mp4 -o out.ts --start 2 --end 3");
    assert_near(&[bench.times("out.ts")[1] - bench.times("out.ts")[0]], &[29.0 / 30.0], 0.002);
    bench.run("blur in.mp4 -o out.y4m --start 2 --end 3");
    assert_eq!(bench.levels("out.y4m"), [49; 30]);
    bench.run("still in.mp4 -o still.y4m --start 2 --end 3");
    assert_eq!(bench.levels("still.y4m"), [49; 30]);
}

#[test]
fn times_may_be_frames_or_the_sources_timecode() {
    let bench = Bench::with("-f lavfi -i color=s=64x48:r=25:d=2,geq=N+20:128:128 -timecode 10:00:00:00 -qp 0 in.mov");
    for range in ["--start 31f --end 33f", "--start 10:00:01:06 --end 00:00:01:08"] {
        bench.run(&format!("blur in.mov -o out.y4m --motion none --overwrite {range}"));
        assert_eq!(bench.levels("out.y4m"), [51, 52]);
    }
}

fn split_and_join(bench: &Bench, source: &str, kind: &str, edges: &[&str], flags: &str) {
    let parts: Vec<_> = (9..).zip(edges.windows(2)).map(|(n, range)| (format!("part{n}.{kind}"), range)).collect();
    for (name, range) in &parts {
        bench.run(&format!(
            "blur {source} -o {name} --start {} --end {} --motion none --overwrite {flags}",
            range[0], range[1]
        ));
    }
    let names: Vec<_> = parts.iter().rev().map(|(name, _)| &**name).collect();
    bench.run(&format!("join {source} {} -o whole.{kind} --overwrite {flags}", names.join(" ")));
    bench.refuses(&format!("join {source} {} -o short.{kind} {flags}", names[1..].join(" ")), 1, &["every part"]);
}

#[test]
fn a_split_job_joins_up_in_step_with_any_source() {
    for (source, kind, flags) in
        [("in.ts", "mp4", ""), ("in.mkv", "mp4", ""), ("in.mkv", "mkv", ""), ("in.mp4", "mov", "--speed 1@1s,0.5@1.5s")]
    {
        let bench = Bench::with(&format!("{FLASH_AND_BEEP} -g 20 -c:a aac {source}"));
        split_and_join(&bench, source, kind, &["0", "0.77", "1.5", "3"], flags);
        bench.run(&format!("blur {source} -o one.{kind} --motion none {flags}"));
        let (whole, one) = (format!("whole.{kind}"), format!("one.{kind}"));
        assert_near(&bench.times(&whole), &bench.times(&one), 0.002);
        assert_near(
            &<[f64; 2]>::from(bench.flash_and_beep(&whole)),
            &<[f64; 2]>::from(bench.flash_and_beep(&one)),
            0.002,
        );
        bench.assert_in_sync(&whole);
    }
}

#[test]
fn uneven_times_join_up_too() {
    let bench = recording("in.mkv");
    for kind in ["mp4", "mkv"] {
        split_and_join(&bench, "in.mkv", kind, &["0", "0.5", "2", "3", "5"], "");
        let (mut times, mut expected) = (bench.times(&format!("whole.{kind}")), bench.times("in.mkv"));
        // The pause is shown once in each part that it reaches.
        expected.splice(30..30, [2.0, 3.0].map(|time| time + expected[0]));
        let late = times[0] - expected[0];
        times.iter_mut().for_each(|time| *time -= late);
        assert_near(&times, &expected, 0.002);
    }
}

#[test]
fn a_trail_has_faded_and_a_still_is_sharp_where_the_picture_pauses() {
    let bar = "color=s=128x32:r=30:d=4,geq='16+219*between(X-6*if(lt(N,100),min(N,10),N-89),0,15)':128:128";
    let bench =
        Bench::with(&format!("-f lavfi -i {bar} -vf select='lte(n,10)+gte(n,100)' -fps_mode passthrough -qp 0 in.mp4"));
    bench.run("trail in.mp4 -o trail.y4m --start 2 --end 61f");
    let (trail, paused) =
        (bench.pixels("trail.y4m", "gray"), &bench.pixels("in.mp4", "gray")[10 * 128 * 32..][..128 * 32]);
    assert!(mean_difference(&trail, paused) < 0.5);
    bench.run("still in.mp4 -o still.png --blend mean");
    let still = bench.pixels("still.png", "gray");
    assert!(still[58] < 80 && still[61] > 210, "{:?}", &still[54..66]);
}

#[test]
fn a_part_that_is_named_twice_is_refused() {
    let bench = Bench::with(&format!("{PATTERN} in.mp4"));
    bench.run("trail in.mp4 -o half.mp4 --end 0.5");
    bench.refuses("join in.mp4 half.mp4 ./half.mp4 -o whole.mp4", 2, &["twice"]);
}
