//! Gives each frame of a long exposure its view, and adds it.

use std::collections::VecDeque;

use slowshutter::{LongExposure, Plan, Span, Time, View};

use super::frames::Frames;
use super::preparation::{Views, name_the_lost};
use super::shake::ShakeWatch;
use crate::clip::Clip;
use crate::input::Picture;
use crate::pipeline::{Made, Stage};
use crate::{Result, Task};

pub(super) struct StillStage<'a> {
    task: &'a Task<'a>,
    clip: &'a Clip,
    plan: Plan,
    pub exposure: LongExposure,
    views: Views,
    watch: Option<ShakeWatch>,
    /// Pictures that have not been given to the exposure, and the views of the oldest of them.
    waiting: VecDeque<Picture>,
    placed: VecDeque<Option<View>>,
    /// Pictures that turned out to have no view.
    lost: Vec<Span>,
    /// The pictures of this pass.
    count: usize,
    has_ended: bool,
    builds_up: bool,
    /// How far it has been shown building up.
    shown: Option<Time>,
}

impl<'a> StillStage<'a> {
    pub fn new(
        task: &'a Task,
        clip: &'a Clip,
        plan: Plan,
        exposure: LongExposure,
        views: Views,
        builds_up: bool,
    ) -> Self {
        let watch = matches!(views, Views::Unaligned).then(ShakeWatch::new);
        let (waiting, placed, lost) = Default::default();
        Self {
            task,
            clip,
            plan,
            exposure,
            views,
            watch,
            waiting,
            placed,
            lost,
            count: 0,
            has_ended: false,
            builds_up,
            shown: None,
        }
    }

    /// After a pass, says what it found.
    pub fn report(&mut self, frames: &Frames) -> Result<()> {
        if let Some(watch) = self.watch.take() {
            self.task.pools.compute(|| watch.report(self.clip.size, self.task));
        }
        name_the_lost(self.task, &std::mem::take(&mut self.lost), std::mem::take(&mut self.count), frames)
    }
}

impl Stage for StillStage<'_> {
    fn push(&mut self, picture: Option<Picture>) -> Result<()> {
        let Some(picture) = picture else {
            match std::mem::replace(&mut self.views, Views::Unaligned) {
                Views::Live(aligner) => self.placed.extend(aligner.finish()),
                views => self.views = views,
            }
            self.has_ended = true;
            return Ok(());
        };
        self.watch.iter_mut().try_for_each(|watch| watch.push(self.count, &picture.pixels.as_frame()))?;
        if let Views::Live(aligner) = &mut self.views {
            aligner.push(&picture.pixels.as_frame())?;
            self.placed.extend(std::iter::from_fn(|| aligner.pop()));
            self.waiting.push_back(picture);
        } else if let Some(view) = self.views.get(self.count) {
            self.placed.push_back(Some(view));
            self.waiting.push_back(picture);
        }
        self.count += 1;
        Ok(())
    }

    fn pull(&mut self) -> Result<Option<Made>> {
        loop {
            if let Some(span) = self.exposure.add_next()? {
                if self.builds_up {
                    let mut frame = self.task.pools.frames.take(self.clip.size, self.clip.format)?;
                    self.exposure.develop(&mut frame.view_mut())?;
                    let start = self.shown.replace(span.end).unwrap_or(span.start);
                    return Ok(Some(Made::Picture(frame, Span { start, ..span })));
                }
            } else if let Some(view) = self.placed.pop_front() {
                let Picture { pixels, span } = self.waiting.pop_front().expect("each view is a picture's");
                match view {
                    Some(view) if self.plan.is_pause(span) => {
                        self.exposure.push_pause(pixels, span, view, self.clip.rate.period())?
                    }
                    Some(view) => self.exposure.push(pixels, span, view)?,
                    None => self.lost.push(span),
                }
            } else if std::mem::take(&mut self.has_ended) {
                self.exposure.finish();
            } else {
                return Ok(None);
            }
        }
    }

    fn is_done(&self) -> bool {
        false
    }
}
