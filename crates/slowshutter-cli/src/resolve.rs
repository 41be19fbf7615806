//! From what the user typed to jobs.

use std::path::PathBuf;

use slowshutter_media::slowshutter::*;
use slowshutter_media::{Effect, Encoding, Error, Input, Job, Lock, RenderPasses, Still};

use crate::args::{BlurLook, Common, PreviewArgs, Shared, StillArgs, TrailLook, Writing};
use crate::names::{self, Naming};

impl TrailLook {
    pub fn effect(&self, amount: Option<Amount>, shared: &Shared) -> Effect {
        let settings = TrailSettings {
            amount: amount.unwrap_or_default(),
            blend: self.blend.unwrap_or_default(),
            alpha: self.alpha.unwrap_or_default(),
            light: shared.light.unwrap_or_default(),
        };
        Effect::Trail { settings, cuts: shared.cuts.unwrap_or(Cuts::Ignore) }
    }
}

impl BlurLook {
    pub fn effect(&self, shutter: Option<Shutter>, shared: &Shared) -> Effect {
        let settings = BlurSettings {
            shutter: shutter.unwrap_or_default(),
            curve: self.curve.clone().unwrap_or_default(),
            speed: self.speed.unwrap_or_default(),
            light: shared.light.unwrap_or_default(),
            motion: self.motion.unwrap_or_default(),
            quality: self.quality.unwrap_or_default(),
            cuts: shared.cuts.unwrap_or_default(),
            fps: None,
        };
        Effect::Blur { settings, rate: self.fps.unwrap_or_default() }
    }

    pub fn passes(&self) -> RenderPasses {
        let (scale, y) = (self.vector_scale.unwrap_or_default(), self.vector_y.unwrap_or_default());
        RenderPasses { vectors: self.vectors.clone(), depth: self.depth.clone(), scale, y }
    }
}

impl StillArgs {
    pub fn job(&self) -> Result<Job, Error> {
        let Common { inputs, shared, writing, .. } = &self.common;
        if shared.cuts == Some(Cuts::Detect) {
            return Err(Error::usage("--cuts: a still does not stop at scene cuts")
                .hint("choose the scene with --start and --end"));
        }
        let blend = self.blend.or(self.comet.then_some(StillBlend::Lighten));
        let (curve, light) = (self.curve.clone().unwrap_or_default(), shared.light.unwrap_or_default());
        let still = Still {
            settings: StillSettings { blend: blend.unwrap_or_default(), curve, comet: self.comet, light },
            chooses_blend: blend.is_none(),
            gaps: self.gaps,
            lock: self.follow.map(Lock::Subject).or(self.align.then_some(Lock::Ground)),
            darks: self.dark.clone(),
        };
        let mut inputs = inputs.clone();
        slowshutter_media::drop_results(&mut inputs);
        let input = if let [one] = &inputs[..] { Input::Path(one.clone()) } else { Input::Photos(inputs.clone()) };
        Ok(self.common.job(input, names::STILL.output(&inputs[0], writing.output.as_deref()), Effect::Still(still)))
    }
}

impl PreviewArgs {
    /// Each effect to show, with its label.
    pub fn effects(&self) -> Result<Vec<(String, Effect)>, Error> {
        let blur = |shutter: &Shutter| (format!("shutter {shutter}"), self.blur.effect(Some(*shutter), &self.shared));
        let trail = |label: String, amount: Amount| (label, self.trail.effect(Some(amount), &self.shared));
        let by_amount = |amount: &Amount| trail(format!("amount {amount}"), *amount);
        let mut effects: Vec<_> = self.shutter.iter().map(blur).chain(self.amount.iter().map(by_amount)).collect();
        for time in &self.half_life {
            effects.push(trail(
                format!("half-life {time}"),
                Amount::from_half_life(time.as_secs_f64()).map_err(Error::usage)?,
            ));
        }
        if effects.is_empty() {
            let is_trail = self.trail.blend.is_some() || self.trail.alpha.is_some();
            effects.push(if is_trail { by_amount(&Amount::default()) } else { blur(&Shutter::default()) });
        }
        if effects.len() > 15 { Err(Error::usage("a preview shows at most 15 values")) } else { Ok(effects) }
    }

    pub fn job(&self, effect: Effect) -> Job {
        let output = match &self.output {
            None if !self.overwrite => names::unused(names::PREVIEW.output(&self.input, None)),
            output => names::PREVIEW.output(&self.input, output.as_deref()),
        };
        let job = Job::new(Input::Path(self.input.clone()), output, effect);
        self.shared.apply(Job { passes: self.blur.passes(), overwrite: self.overwrite, ..job })
    }
}

impl Shared {
    fn apply(&self, job: Job) -> Job {
        Job { sharp: self.sharp.clone(), input_fps: self.input_fps, transfer: self.transfer, ..job }
    }
}

impl Common {
    fn job(&self, input: Input, output: PathBuf, effect: Effect) -> Job {
        self.shared.apply(Job { start: self.start, end: self.end, ..self.writing.job(input, output, effect) })
    }

    /// A job for each input.
    pub fn jobs(&self, naming: Naming, effect: &Effect, passes: &RenderPasses) -> Result<Vec<Job>, Error> {
        let job =
            |(input, output)| Job { passes: passes.clone(), ..self.job(Input::Path(input), output, effect.clone()) };
        Ok(naming
            .for_codec(self.writing.codec.as_deref())
            .pairs(&self.inputs, self.writing.output.as_deref())?
            .into_iter()
            .map(job)
            .collect())
    }
}

impl Writing {
    fn job(&self, input: Input, output: PathBuf, effect: Effect) -> Job {
        let encoding = Encoding { codec: self.codec.clone(), crf: self.crf, options: self.encoder_option.clone() };
        Job { encoding, overwrite: self.overwrite, threads: self.threads, ..Job::new(input, output, effect) }
    }

    pub fn sample(&self) -> Job {
        let none = TrailSettings { amount: Amount::new(0.0).expect("0 is an amount"), ..Default::default() };
        let output = self.output.clone().unwrap_or("sample.mp4".into());
        self.job(Input::Sample, output, Effect::Trail { settings: none, cuts: Cuts::Ignore })
    }
}
