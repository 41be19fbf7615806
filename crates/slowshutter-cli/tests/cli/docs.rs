//! The commands in the manual work as they are written.

use std::path::Path;

use crate::bench::*;

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)).unwrap()
}

/// Runs each shell block that calls slowshutter, in a folder with the files that the pages name.
#[cfg(unix)]
fn follow(name: &str) -> Bench {
    let bench =
        Bench::with("-f lavfi -i testsrc2=s=96x64:r=30:d=3 -f lavfi -i sine=d=3 -g 15 clip.mp4 -frames:v 1 mask.png");
    bench.ffmpeg("-f lavfi -i testsrc2=s=96x64:r=240:d=0.2 gameplay.mp4 -frames:v 3 frame%04d.png");
    bench.write("card/a.mp4", bench.read("gameplay.mp4"));
    for folder in ["night", "darks"] {
        (1..=3).for_each(|n| bench.write(&format!("{folder}/{n}.png"), bench.read(&format!("frame000{n}.png"))));
    }
    bench.write("blur.cfg", "blur amount: 1\nblur output fps: 60\n");
    let path = format!("{}:{}", Path::new(SLOWSHUTTER).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let text = page(name);
    let blocks: Vec<_> = text
        .split("```sh\n")
        .skip(1)
        .flat_map(|rest| rest.split("```").next())
        .filter(|block| block.contains("slowshutter ") && !block.contains("cargo "))
        .collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let output =
            bench.command("sh", "-ec").arg(block).env("PATH", &path).env("HOME", bench.path("card")).output().unwrap();
        assert!(output.status.success(), "{name}:\n{block}\n{}", String::from_utf8_lossy(&output.stderr));
    }
    bench
}

#[cfg(unix)]
#[test]
fn the_readme_and_the_pages_on_settings_and_photographs_work() {
    follow("README.md");
    follow("docs/settings.md");
    follow("docs/photographs.md");
}

#[cfg(unix)]
#[test]
fn the_video_page_works_and_its_split_job_joins_up() {
    let bench = follow("docs/video.md");
    assert_near(&bench.times("whole.mp4"), &bench.times("clip.mp4"), 0.001);
    assert!(bench.sound("whole.mp4") == bench.sound("clip.mp4"));
}

#[test]
fn the_commands_for_renders_are_those_that_their_tests_run() {
    for command in page("docs/render-passes.md").lines().filter_map(|line| line.strip_prefix("    slowshutter ")) {
        assert!(include_str!("rendered.rs").contains(command), "{command}");
    }
}

#[test]
fn help_fits_on_a_screen_and_the_shell_and_manual_know_every_command() {
    let bench = Bench::new();
    for command in ["trail", "blur", "still", "preview"] {
        let help = bench.print(&format!("{command} --help"));
        assert!(help.lines().count() <= 55 && help.contains("Examples:"), "{help}");
        assert!(bench.print("man").contains(&format!("SLOWSHUTTER {}", command.to_uppercase())));
    }
    assert!(
        ["bash", "zsh", "fish"].iter().all(|shell| bench.print(&format!("completions {shell}")).contains("half-life"))
    );
}
