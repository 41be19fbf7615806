//! From what the user typed to a job.

use clap::{CommandFactory, error::ErrorKind};
use slowshutter_media::slowshutter::{Amount, BlurSettings, Cuts, StillBlend, StillSettings, TrailSettings};
use slowshutter_media::{Effect, Encoding, Input, Job, Lock, RenderPasses, Still};

use crate::args::{Args, BlurArgs, Command, Common, StillArgs, TrailArgs, Writing};

impl Command {
    /// The job, and whether to be quiet about it.
    pub fn resolve(self) -> (Job, bool) {
        match self {
            Self::Trail(TrailArgs { common, amount, half_life, blend, alpha }) => {
                let settings = TrailSettings {
                    amount: amount.or(half_life).unwrap_or_default(),
                    blend: blend.unwrap_or_default(),
                    alpha: alpha.unwrap_or_default(),
                    light: common.light.unwrap_or_default(),
                };
                let cuts = common.cuts.unwrap_or(Cuts::Ignore);
                common.resolve(Effect::Trail { settings, cuts })
            }
            Self::Blur(BlurArgs {
                common,
                shutter,
                fps,
                speed,
                curve,
                motion,
                quality,
                vectors,
                depth,
                vector_scale,
                vector_y,
            }) => {
                let settings = BlurSettings {
                    shutter: shutter.unwrap_or_default(),
                    curve: curve.unwrap_or_default(),
                    speed: speed.unwrap_or_default(),
                    light: common.light.unwrap_or_default(),
                    motion: motion.unwrap_or_default(),
                    quality: quality.unwrap_or_default(),
                    cuts: common.cuts.unwrap_or_default(),
                    fps: None,
                };
                let (scale, y) = (vector_scale.unwrap_or_default(), vector_y.unwrap_or_default());
                let (job, quiet) = common.resolve(Effect::Blur { settings, rate: fps.unwrap_or_default() });
                (Job { passes: RenderPasses { vectors, depth, scale, y }, ..job }, quiet)
            }
            Self::Still(StillArgs { common, more, blend, comet, curve, gaps, align, follow, dark }) => {
                if common.cuts == Some(Cuts::Detect) {
                    let why = "a still does not stop at scene cuts; choose the scene with --start and --end";
                    Args::command().error(ErrorKind::ArgumentConflict, why).exit();
                }
                let blend = blend.or(comet.then_some(StillBlend::Lighten));
                let (curve, light) = (curve.unwrap_or_default(), common.light.unwrap_or_default());
                let settings = StillSettings { blend: blend.unwrap_or_default(), curve, comet, light };
                let lock = follow.map(Lock::Subject).or(align.then_some(Lock::Ground));
                let photos = (!more.is_empty()).then(|| Input::Photos([vec![common.input.clone()], more].concat()));
                let still = Still { settings, chooses_blend: blend.is_none(), gaps, lock, darks: dark };
                let (job, quiet) = common.resolve(Effect::Still(still));
                (Job { input: photos.unwrap_or(job.input), ..job }, quiet)
            }
            Self::Sample(writing) => {
                let none = TrailSettings { amount: Amount::new(0.0).expect("0 is an amount"), ..Default::default() };
                (writing.resolve(Input::Sample, Effect::Trail { settings: none, cuts: Cuts::Ignore }).0, true)
            }
        }
    }
}

impl Common {
    fn resolve(self, effect: Effect) -> (Job, bool) {
        let Self { input, sharp, input_fps, transfer, start, end, writing, .. } = self;
        let (job, quiet) = writing.resolve(Input::Path(input), effect);
        (Job { sharp, input_fps, transfer, start, end, ..job }, quiet)
    }
}

impl Writing {
    fn resolve(self, input: Input, effect: Effect) -> (Job, bool) {
        let Self { output, codec, crf, encoder_option: options, overwrite, threads, quiet } = self;
        (
            Job { encoding: Encoding { codec, crf, options }, overwrite, threads, ..Job::new(input, output, effect) },
            quiet,
        )
    }
}
