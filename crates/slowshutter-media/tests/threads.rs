//! Jobs leave the process's own thread pool alone. It is a program of its own, since there is one such pool.

use slowshutter_media::{Feature, Input, Job, Panel, Setting, Settings};

#[test]
fn jobs_finish_on_one_thread_and_never_start_the_global_pool() {
    slowshutter_media::capture_ffmpeg_log();
    let folder = tempfile::tempdir().unwrap();
    let job = |input: &str, output: &str, feature, more: &[(Setting, &str)]| {
        let mut settings = Settings::default();
        let path = |name: &str| folder.path().join(name).display().to_string();
        for (setting, text) in [(Setting::Threads, "1"), (Setting::End, "4f")].iter().chain(more) {
            settings.set(*setting, if text.contains('.') { path(text) } else { text.to_string() }).unwrap();
        }
        Job {
            input: if input.is_empty() { Input::Sample } else { Input::Path(path(input).into()) },
            output: path(output).into(),
            feature,
            settings,
        }
    };
    let jobs = [
        job("", "%d.png", Feature::Trail, &[]),
        job("%d.png", "a%d.exr", Feature::Trail, &[(Setting::Sharp, "1.png")]),
        job("a%d.exr", "a.mp4", Feature::Blur, &[(Setting::Motion, "none")]),
        job("a.mp4", "a.gif", Feature::Blur, &[]),
        job("%d.png", "b%d.exr", Feature::Blur, &[(Setting::Vectors, "a%d.exr:R,G")]),
        job("a.mp4", "a.jpg", Feature::Still, &[]),
        job(
            "%d.png",
            "a.tif",
            Feature::Still,
            &[(Setting::Align, "true"), (Setting::Blend, "median"), (Setting::Dark, "1.png")],
        ),
        job("a.mp4", "a.y4m", Feature::Still, &[(Setting::Blend, "mean")]),
    ];
    jobs.iter().for_each(|job| job.describe(&()).and_then(|_| job.run(&())).unwrap());
    let panel = Panel { label: "blur".into(), feature: Feature::Blur, settings: Settings::default() };
    job("a.mp4", "preview.png", Feature::Blur, &[]).preview(&[panel], &()).unwrap();
    assert!(rayon::ThreadPoolBuilder::new().build_global().is_ok());
}
