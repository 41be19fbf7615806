//! Takes each frame of a long exposure from the source, through the feed, to the stack.

use std::collections::VecDeque;
use std::sync::Arc;

use slowshutter::{AsFrame, FrameBuf, FrameMut, Span, Stack, StillBlend, Time, View};

use super::feed::Feed;
use super::frames::Frames;
use super::plan::{self, Plan};
use super::shake::ShakeWatch;
use crate::clip::Clip;
use crate::input::{Event, Picture};
use crate::output::Sink;
use crate::{Observer, Result};

/// Shows the exposure building up.
pub(super) struct Film<'a> {
    sink: Box<dyn Sink + 'a>,
    frame: FrameBuf,
    /// How far it has got.
    shown: Option<Time>,
}

impl<'a> Film<'a> {
    pub fn new(sink: Box<dyn Sink + 'a>, clip: &Clip) -> Result<Self> {
        Ok(Self { sink, frame: FrameBuf::zeroed(clip.size.0, clip.size.1, clip.format)?, shown: None })
    }
}

pub(super) struct Exposing<'a> {
    plan: Plan,
    feed: Feed,
    stack: Stack,
    film: Option<Film<'a>>,
    watch: Option<ShakeWatch>,
    /// Pictures whose views are not known yet, and those that have none.
    unplaced: VecDeque<Picture>,
    lost: Vec<Span>,
    is_sharp: bool,
    /// The frame in the middle of the exposure, or in a film the latest.
    sharp: Option<Arc<dyn AsFrame>>,
}

impl<'a> Exposing<'a> {
    pub fn new(plan: Plan, feed: Feed, stack: Stack, film: Option<Film<'a>>, may_shake: bool, is_sharp: bool) -> Self {
        let (watch, unplaced) = (may_shake.then(ShakeWatch::new), VecDeque::new());
        Self { plan, feed, stack, film, watch, unplaced, lost: Vec::new(), is_sharp, sharp: None }
    }

    /// Reads the frames as often as the stack needs, and ends the film.
    pub fn expose(&mut self, frames: &mut Frames, observer: &dyn Observer) -> Result<()> {
        let passes = self.stack.passes();
        frames.passes.1 = frames.passes.0 + passes;
        (0..passes).try_for_each(|_| self.pass(frames, observer))?;
        self.film.take().map_or(Ok(()), |film| film.sink.finish())
    }

    pub fn develop(mut self, photo: &mut FrameMut) -> Result<()> {
        drop(self.feed);
        Ok(self.stack.develop(self.sharp.as_ref().map(|sharp| sharp.as_frame()).as_ref(), photo)?)
    }

    fn pass(&mut self, frames: &mut Frames, observer: &dyn Observer) -> Result<()> {
        let mut number = 0;
        frames.read(
            |_| true,
            |event| {
                match event {
                    Event::Carried(carried) => {
                        self.film.as_mut().map_or(Ok(()), |film| film.sink.carry(carried, observer))?
                    }
                    Event::Picture(picture) => {
                        if let Some(watch) = &mut self.watch {
                            watch.push(number, &picture.pixels.as_frame())?;
                        }
                        if let Some(aligner) = &mut self.plan.aligner {
                            aligner.push(&picture.pixels.as_frame())?;
                            let views = std::iter::from_fn(|| aligner.pop()).collect();
                            self.unplaced.push_back(picture);
                            self.place(views)?;
                        } else if let Some(view) = self.plan.view(number) {
                            self.take(picture, view)?;
                        }
                        number += 1;
                    }
                }
                Ok(true)
            },
        )?;
        if let Some(aligner) = self.plan.aligner.take() {
            self.place(aligner.finish())?;
            plan::name_the_lost(&self.lost, number, frames, observer)?;
        }
        self.feed.finish();
        self.drain()?;
        self.stack.next_pass();
        if let Some(watch) = self.watch.take() {
            watch.report(frames.clip.size, observer);
        }
        Ok(())
    }

    /// Takes the oldest pictures, whose views these are.
    fn place(&mut self, views: Vec<Option<View>>) -> Result<()> {
        for view in views {
            let picture = self.unplaced.pop_front().expect("each view is a picture's");
            match view {
                Some(view) => self.take(picture, view)?,
                None => self.lost.push(picture.span),
            }
        }
        Ok(())
    }

    fn take(&mut self, picture: Picture, view: View) -> Result<()> {
        let (span, middle) = (picture.span, self.plan.whole.map_or(Time::ZERO, Span::middle));
        let pixels = self.feed.push(picture, view)?;
        if self.is_sharp && (self.sharp.is_none() || self.film.is_some() || span.start <= middle) {
            self.sharp = Some(pixels.clone());
        }
        if self.feed.fills() { self.drain() } else { self.add(Picture { pixels, span }, view) }
    }

    fn drain(&mut self) -> Result<()> {
        while let Some((picture, view)) = self.feed.pull()? {
            self.add(picture, view)?;
        }
        Ok(())
    }

    fn add(&mut self, Picture { pixels, span }: Picture, view: View) -> Result<()> {
        // A stated length may fall short, and an even exposure needs none.
        let is_open = self.plan.settings.is_even() && self.plan.settings.blend != StillBlend::Median;
        let whole =
            self.plan.whole.filter(|_| !is_open).unwrap_or(Span { start: Time::ZERO, end: Time::from_millis(1 << 32) });
        self.stack.add(pixels, view, self.plan.settings.weight(span, whole))?;
        if let Some(Film { sink, frame, shown }) = &mut self.film {
            self.stack.develop(self.sharp.as_ref().map(|sharp| sharp.as_frame()).as_ref(), &mut frame.view_mut())?;
            let start = shown.replace(span.end).unwrap_or(span.start);
            sink.picture(&frame.view(), Span { start, ..span })?;
        }
        Ok(())
    }
}
