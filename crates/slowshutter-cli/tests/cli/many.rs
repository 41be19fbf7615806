//! Several inputs in one command, names that are chosen for the user, and output for scripts.

use serde_json::Value;

use crate::bench::*;
use crate::looks::flats;

fn card() -> Bench {
    let bench = Bench::new();
    for name in ["card/a2.y4m", "card/a10.Y4M", "card/.hidden.y4m"] {
        bench.write(name, flats(30, &[99; 3]));
    }
    bench.write("card/a5.mp4", "not a video");
    bench.write("card/notes.txt", "");
    bench
}

#[test]
fn one_bad_file_does_not_stop_the_rest() {
    let bench = card();
    let says = ["a2_blurred.y4m\nerror", "a5.mp4", "a10_blurred.Y4M", "2 of 3 done"];
    bench.fails("blur card", 1, &says);
    // The results of the first run are not inputs of the second.
    bench.fails("blur card --overwrite", 1, &says);
    bench.write("out/keep", "");
    bench.run("trail card/a2.y4m card/a10.Y4M -o out");
    assert_eq!(["out/a2_trail.y4m", "out/a10_trail.Y4M"].map(|name| bench.levels(name).len()), [3, 3]);
}

#[test]
fn a_name_that_only_looks_like_a_result_or_a_sequence_is_a_name() {
    let bench = Bench::new();
    bench.write("hike/mountain_trail.y4m", flats(30, &[99; 3]));
    bench.write("beach%20dog 100%d.y4m", flats(30, &[99; 3]));
    assert!(bench.run("blur hike --codec ffv1").contains("mountain_trail_blurred.mkv"));
    assert!(bench.command(SLOWSHUTTER, "still -q").arg("beach%20dog 100%d.y4m").status().unwrap().success());
    bench.run("still hike/mountain_trail.y4m -o beach%20dog.jpg");
    assert_eq!(bench.names("beach"), ["beach%20dog 100%d.y4m", "beach%20dog.jpg", "beach_20dog 100_d_still.jpg"]);
    bench.refuses("blur hike/mountain_trail.y4m out.mp4", 1, &["-o out.mp4"]);
}

#[test]
fn a_still_is_not_one_of_its_own_photos() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 2 %d.jpg"));
    bench.run("still 1.jpg 2.jpg");
    bench.run("still 1.jpg 1_still.jpg 2.jpg --overwrite");
    assert!(
        ["still", "blur"]
            .iter()
            .all(|command| bench.print(&format!("{command} . --dry-run -o a.mp4")).contains("2 pictures"))
    );
}

#[test]
fn outputs_that_would_clash_are_refused() {
    let bench = card();
    bench.write("a2.y4m", flats(30, &[99]));
    bench.write("a2_trail.y4m", flats(30, &[99]));
    bench.refuses("trail card -o one.mp4", 2, &["one.mp4", "folder"]);
    bench.refuses("trail a2.y4m card/a2.y4m -o . --overwrite", 2, &["a2_trail.y4m"]);
    bench.refuses("trail a2.y4m a2_trail.y4m --overwrite", 2, &["a2_trail.y4m"]);
}

#[test]
fn pictures_get_names_beside_them_too() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 2 f.%02d.png"));
    assert_eq!(bench.run("trail f.%02d.png"), "wrote f.%02d_trail.png\n");
    assert!(bench.run("still f.%02d.png").ends_with("wrote f_still.jpg\n"));
    assert_eq!(bench.names("f"), ["f.01.png", "f.01_trail.png", "f.02.png", "f.02_trail.png", "f_still.jpg"]);
}

#[test]
fn scripts_get_a_json_object_on_each_line() {
    let said = card().command(SLOWSHUTTER, "trail card --progress json").output().unwrap().stderr;
    let mut events: Vec<Value> =
        String::from_utf8(said).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    events.dedup_by_key(|event| event["event"].clone());
    assert_eq!(
        events.iter().map(|event| &event["event"]).collect::<Vec<_>>(),
        ["note", "progress", "done", "error", "progress", "done", "summary"]
    );
    assert_eq!((events[1]["total"].as_f64(), events[6]["done"].as_u64()), (Some(0.1), Some(2)));
}

#[test]
fn a_dry_run_describes_and_writes_nothing() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=96x64:r=120:d=0.5 in.mp4");
    let before = bench.contents();
    let said = bench.print("blur in.mp4 --dry-run --shutter 270");
    for words in ["in.mp4: 96x64, 120 fps, 0.50 s, 8-bit 4:2:0", "270°", "in_blurred.mp4: at 60 fps, libx264"] {
        assert!(said.contains(words), "{said}");
    }
    assert!(bench.print("still in.mp4 --align --dry-run").contains("aligned") && bench.contents() == before);
    bench.refuses("trail in.mp4 --dry-run --start 5", 1, &["--start"]);
    bench.refuses("trail in.mp4 --dry-run -o a.png", 2, &["a.%04d.png"]);
    bench.refuses("trail in.mp4 --dry-run --sharp gone.png", 1, &["gone.png"]);
}

#[test]
fn a_folder_is_done_whole_and_a_second_run_goes_on_where_it_stopped() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=64x48:d=0.2 a.mp4 a.flv");
    for (name, from) in [
        ("rec.mp4", "a.mp4"),
        ("rec.flv", "a.flv"),
        ("lens.insv", "a.mp4"),
        (".b.mp4", "a.mp4"),
        ("more/c.mp4", "a.mp4"),
    ] {
        bench.write(&format!("card/{name}"), bench.read(from));
    }
    bench.write("card/notes.txt", "day one\n".repeat(99));
    let said = bench.run("trail card");
    let expected = ["rec_trail.mp4", "rec_trail-flv.mp4", "lens_trail.mp4", "3 of 3", ".b.mp4", "more"];
    assert!(expected.iter().all(|words| said.contains(words)), "{said}");
    std::fs::remove_file(bench.path("card/rec_trail.mp4")).unwrap();
    bench.write("card/lens_trail.mp4", "kept");
    assert!(bench.run("trail card --skip-existing").contains("1 of 3 done, 2 skipped"));
    assert_eq!((bench.times("card/rec_trail.mp4").len(), bench.read("card/lens_trail.mp4")), (5, b"kept".to_vec()));
}

#[test]
fn only_a_whole_sequence_is_skipped() {
    let bench = Bench::with(&format!("{PATTERN} -frames:v 4 %d.png"));
    bench.run("trail %d.png -o out%d.png");
    assert!(bench.run("trail %d.png -o out%d.png --skip-existing").contains("skipped"));
    std::fs::remove_file(bench.path("out4.png")).unwrap();
    bench.refuses("trail %d.png -o out%d.png --skip-existing", 1, &["--overwrite"]);
}

#[test]
fn a_name_that_we_choose_keeps_lossless_sound() {
    let bench =
        Bench::with("-f lavfi -i testsrc2=s=96x64:d=0.4 -f lavfi -i anoisesrc=d=0.4:r=48000 -c:a pcm_s24le in.mxf");
    bench.run("trail in.mxf");
    assert!(bench.sound("in_trail.mov") == bench.sound("in.mxf"));
}

#[test]
fn a_result_of_another_source_with_that_stem_is_not_taken_for_done() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=64x48:d=0.2 a.mp4 a.flv");
    bench.write("card/rec.flv", bench.read("a.flv"));
    bench.run("trail card");
    bench.write("card/rec.mp4", bench.read("a.mp4"));
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(9);
    std::fs::File::options().write(true).open(bench.path("card/rec.mp4")).unwrap().set_modified(later).unwrap();
    bench.fails("trail card --skip-existing", 1, &["rec_trail.mp4: it already exists"]);
}
