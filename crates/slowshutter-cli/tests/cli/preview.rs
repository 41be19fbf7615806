//! One moment, before and after.

use crate::bench::*;
use crate::looks::flats;

#[test]
fn each_panel_is_the_frame_that_the_job_would_make() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=96x64:r=30:d=3 -g 10 in.mp4");
    assert_eq!(bench.run("preview in.mp4 --at 2.01s --shutter 360,720 --amount 0.5"), "wrote in_preview.png\n");
    let sheet = image::open(bench.path("in_preview.png")).unwrap();
    assert_eq!((sheet.width(), sheet.height()), (2 * 96, 2 * (64 + 44)));
    for (n, words) in (0..).zip(["blur --shutter 0", "blur --shutter 360", "blur --shutter 720", "trail --amount 0.5"])
    {
        bench.run(&format!("{words} in.mp4 -o frame.png --start 2 --end 2.01 --overwrite"));
        let (left, top) = (n % 2 * 96, n / 2 * 108);
        assert!(
            mean_difference(sheet.crop_imm(left, top + 44, 96, 64).as_bytes(), &bench.pixels("frame.png", "rgb24"))
                < 0.2,
            "{words}"
        );
        assert!(sheet.crop_imm(left, top, 96, 44).as_bytes().iter().any(|ink| *ink > 150), "{words} has no label");
    }
    assert_eq!(bench.run("preview in.mp4 --look afterimage"), "wrote in_preview-2.png\n");
}

#[test]
fn it_seeks() {
    let bench = Bench::with("-f lavfi -i testsrc2=s=160x120:r=30:d=6 -g 15 in.mp4");
    bench.run("preview in.mp4 --at 5.5 -o whole.png");
    // Whoever decodes this part of the file gets another picture, or none.
    let mut bytes = bench.read("in.mp4");
    let length = bytes.len();
    bytes[length / 5..length / 2].fill(0);
    bench.write("in.mp4", bytes);
    bench.run("preview in.mp4 --at 5.5 -o holed.png");
    assert!(bench.read("whole.png") == bench.read("holed.png"));
}

#[test]
fn mistakes_are_named() {
    let bench = Bench::new();
    bench.write("in.y4m", flats(30, &[99; 3]));
    bench.refuses("preview in.y4m --at 9", 1, &["--at 9s", "0.10 s"]);
    bench.refuses("preview in.y4m -o out.mp4", 2, &["out.mp4", ".png"]);
}
