//! Looks, settings files and f0e/blur's files.

use crate::bench::*;

/// The lines of a printed settings file that set something.
fn set(bench: &Bench, words: &str) -> String {
    let file = bench.print(&format!("{words} --print-settings"));
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).skip(1).collect::<Vec<_>>().join("; ")
}

#[test]
fn printed_settings_give_the_same_result() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 6 in.y4m -frames:v 1 mask.png"));
    let flags = "--shutter 1/20s --curve 1,2 --sharp mask.png --fps 29.97 --motion none --encoder-option g=3 --crf 30";
    bench.write("looks/mine.toml", bench.print(&format!("blur {flags} --print-settings")));
    bench.run(&format!("blur in.y4m -o a.mp4 {flags}"));
    bench.run("blur in.y4m -o b.mp4 --settings looks/mine.toml");
    assert!(bench.read("a.mp4") == bench.read("b.mp4"));
}

#[test]
fn a_file_of_version_1_opens_whole() {
    let bench = Bench::new();
    let files = [
        (
            "blur",
            "shutter = 270; fps = \"source\"; speed = 2.5; curve = \"1,2\"; motion = \"flow\"; quality = \"high\"; light = \"encoded\"",
        ),
        (
            "trail",
            "half-life = \"2s\"; blend = \"lighten\"; alpha = \"blend\"; sharp = \"radial:0.2,0.3,1\"; cuts = \"detect\"; crf = 20",
        ),
        (
            "still",
            "comet = true; gaps = \"keep\"; follow = \"0.5,0.5\"; input-fps = 30; transfer = \"pq\"; start = \"1s\"; end = \"2s\"",
        ),
    ];
    for (command, lines) in files {
        bench.write("a.toml", format!("version = 1\n{}", lines.replace("; ", "\n")));
        assert_eq!(set(&bench, &format!("{command} --settings a.toml")), lines);
    }
}

#[test]
fn flags_win_over_the_file_and_the_file_over_the_look() {
    let bench = Bench::new();
    bench.write("a.toml", "shutter = 90\ncurve = [1, 2]");
    assert_eq!(
        set(&bench, "blur --look smooth-gameplay --settings a.toml --curve box"),
        "shutter = 90; fps = 60; curve = \"box\""
    );
    assert_eq!(set(&bench, "trail --look light-painting --amount 0.5"), "amount = 0.5; blend = \"lighten\"");
    assert_eq!(set(&bench, "still --look light-painting"), "blend = \"lighten\"");
    assert!(bench.run("trail --settings a.toml --print-settings").contains("a.toml: shutter does not apply to trail"));
    bench.refuses("trail in.mp4 --look film", 2, &["slowshutter blur"]);
}

#[test]
fn a_file_as_windows_saves_it_reads_the_same() {
    let (bench, text) = (Bench::new(), "\u{feff}half_life = '2s' # é\r\n\r\nblend = \"Lighten\"\r\n");
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()] {
        bench.write("a.toml", bytes);
        assert_eq!(set(&bench, "trail --settings a.toml"), "half-life = \"2s\"; blend = \"lighten\"");
    }
}

#[test]
fn a_mistake_in_a_file_is_named_with_its_line() {
    let bench = Bench::new();
    for (line, says) in [
        ("amuont = 0.5", "`amount`"),
        ("amount = 1.5", "below 1"),
        ("amount = 0,5", "line 3"),
        ("blend = lighten", "line 3"),
        ("version = 2", "version 1"),
        ("overwrite = true", "command line"),
        ("[trail]", "sections"),
    ] {
        bench.write("a.toml", format!("# mine\nlight = \"linear\"\n{line}\n"));
        bench.refuses("trail in.mp4 --settings a.toml", 2, &["a.toml line 3", says]);
    }
    bench.write("a.toml", "amount = 0.5\nhalf-life = 1");
    bench.refuses("trail in.mp4 --settings a.toml", 2, &["line 2", "amount"]);
    bench.refuses("trail in.mp4 --settings gone.toml", 1, &["gone.toml"]);
}

#[test]
fn f0e_blur_files_carry_over_or_name_what_does_not() {
    let bench = Bench::new();
    let file = "[blur v2.22]\n\n- blur\nblur: true\nblur amount: 1,15\nblur output fps: 34\nblur weighting: gaussian_sym\n\
        blur gamma: 2.2\n\n- interpolation\ninterpolate: true\ninterpolated fps: 2400\n\n- timescale\ntimescale: true\n\
        input timescale: 0.5\noutput timescale: 2\n\n- filters\nbrightness: 1\n";
    bench.write("a.cfg", file);
    assert_eq!(
        set(&bench, "blur --settings a.cfg"),
        "shutter = 414; fps = 34; speed = 4; curve = \"gaussian\"; transfer = 2.2"
    );
    assert_eq!(bench.run("blur --settings a.cfg --print-settings"), "");
    bench.write(
        "a.cfg",
        file.replace("2.2\n", "1\n").replace("e: true", "e: false").replace("gaussian_sym", "[1, 2, 1]"),
    );
    assert_eq!(
        set(&bench, "blur --settings a.cfg"),
        "shutter = 414; fps = 34; curve = \"1,2,1\"; motion = \"none\"; light = \"encoded\""
    );
    bench.write("a.cfg", "blur weighting: cosine");
    assert_eq!(set(&bench, "blur --settings a.cfg"), "curve = \"4,31,69,96,96,69,31,4\"");
}

#[test]
fn more_of_f0e_blur_carries_over_even_as_notepad_names_it() {
    let bench = Bench::new();
    bench.write(
        "blur.cfg.txt",
        "blur amount: 1\npreserve brightness: false\nquality: 20\ndeduplicate: false\nsaturation: 1.5\n",
    );
    assert_eq!(
        set(&bench, "blur --settings blur.cfg.txt"),
        "shutter = 360; light = \"encoded\"; repeats = \"keep\"; crf = 20"
    );
    assert!(bench.run("blur --settings blur.cfg.txt --print-settings").ends_with(": saturation\n"));
    bench.refuses("blur in.mp4 --settings blur.cfg", 1, &["blur.cfg.txt"]);
    bench.ffmpeg(&format!("{PATTERN} -frames:v 2 in.y4m"));
    assert!(bench.run("blur in.y4m --settings blur.cfg.txt").contains("--crf does not apply"));
    bench.write("a.cfg", "blur: false\ninterpolate: true\ninterpolated fps: 120\n");
    assert_eq!(set(&bench, "blur --settings a.cfg"), "shutter = 0; fps = 120");
}

#[test]
fn what_is_typed_amiss_is_named() {
    let bench = Bench::new();
    bench.refuses("trail in.mp4 --shutter 180", 2, &["--shutter is a flag of blur"]);
    bench.refuses("blur in.mp4 --amount=0.5", 2, &["--amount is a flag of trail"]);
    bench.refuses("blur in.mp4 --shutter 0.5", 2, &["180", "0.5deg"]);
    bench.refuses("preview in.mp4 --shutter 90,0.25", 2, &["90", "0.25deg"]);
    for words in ["trail in.mp4 --amount 0,5", "preview in.mp4 --amount 0,5", "blur in.mp4 --speed 1@1s,0,5@2s"] {
        bench.refuses(words, 2, &["decimal comma", "0.5"]);
    }
    bench.write("a.toml", "shutter = 0.5");
    assert_eq!(
        [set(&bench, "blur --settings a.toml"), set(&bench, "blur --shutter 0.5deg")],
        ["shutter = \"0.5deg\""; 2]
    );
    assert_eq!(set(&bench, "blur --speed 1@30f,0.25@2.5s"), "speed = \"1@30f,0.25@2.5s\"");
}

#[test]
fn f0e_blurs_gamma_leaves_the_tags_alone() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 2 -vf setparams=color_trc=bt709 in.mp4"));
    bench.write("a.cfg", "blur gamma: 2.2");
    bench.run("blur in.mp4 -o out.mp4 --settings a.cfg");
    assert_eq!(bench.streams("out.mp4", "v", "color_transfer"), "bt709");
}
