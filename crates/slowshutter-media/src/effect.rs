//! A blur or a trail of a clip's frames.

use slowshutter::{FramePool, SharpZone, Span, Stream};

use crate::clip::Clip;
use crate::input::Picture;
use crate::output::{Staging, Target};
use crate::pipeline::{Made, Pipeline, Stage};
use crate::timing::Timing;
use crate::{Result, Task, memory, render};

/// About how many frames the decoder, the queues and the encoder hold.
const QUEUED_FRAMES: i64 = 12;

pub(crate) struct EffectStage<'a> {
    pub stream: Stream,
    clip: &'a Clip,
    pool: FramePool,
}

impl<'a> EffectStage<'a> {
    /// Makes the frames of a `range`, unless the machine has too little memory for that.
    pub fn new(task: &Task, clip: &'a Clip, timing: &Timing, range: Span, zone: SharpZone) -> Result<Self> {
        let mut stream = Stream::new(timing.effect.clone());
        stream.set_usual_rate(clip.rate);
        stream.set_range(range);
        stream.set_sharp(zone);
        let held = task.pools.compute(|| stream.bytes_needed(clip.size, clip.format, clip.rate));
        let queued = clip.duration.map_or(QUEUED_FRAMES, |time| QUEUED_FRAMES.min(3 * time.ticks(clip.rate)));
        memory::check(&clip.path, held + queued as f64 * clip.format.frame_bytes(clip.size.0, clip.size.1) as f64)?;
        Ok(Self { stream, clip, pool: task.pools.frames.clone() })
    }
}

impl Stage for EffectStage<'_> {
    fn push(&mut self, picture: Option<Picture>) -> Result<()> {
        match picture {
            Some(Picture { pixels, span }) => self.stream.push_shared(pixels, span)?,
            None => self.stream.finish(),
        }
        Ok(())
    }

    fn pull(&mut self) -> Result<Option<Made>> {
        let mut frame = self.pool.take(self.clip.size, self.clip.format)?;
        Ok(self.stream.pull_into(&mut frame.view_mut())?.map(|shown| Made::Picture(frame, shown)))
    }

    fn is_done(&self) -> bool {
        self.stream.is_past_range()
    }
}

pub(crate) fn run(task: &Task, target: &Target) -> Result<()> {
    let mut decoder = task.open_input()?;
    let clip = &decoder.clip().clone();
    let timing = &Timing::new(task.feature, &task.settings, clip, target.needs_even_times(), task)?;
    if render::is_chosen(task, &task.settings, clip, timing)? {
        return render::run(task, target, &*decoder, timing);
    }
    let staging = Staging::new(task, target, clip, timing)?;
    let mut stage = EffectStage::new(task, clip, timing, timing.range, task.sharp_zone()?)?;
    let renderer = stage.stream.renderer().clone();
    decoder.load_only(Box::new(move |span| renderer.may_need(span)));
    decoder.seek(timing.range.start, &|start| stage.stream.first_needed(start, clip.format.depth))?;
    let sink = target.create(task, &staging, &*decoder, timing)?;
    let pipeline = Pipeline { task, clip, timing, report: &|reached| timing.report(reached, clip, task) };
    staging.conclude(clip, pipeline.run(Some(decoder), &mut stage, Some(sink))?.damage, task)
}
