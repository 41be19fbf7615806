//! Frames into a video file, through an encoder.

use std::ops::Range;
use std::path::{Path, PathBuf};

use ffmpeg::codec::Id;
use ffmpeg::format::Flags;
use slowshutter::{Frame, Layout, Span, Yuv};

use super::Sink;
use super::adapter::Adapter;
use super::captions::{self, Captions};
use super::codec::Choice;
use super::container::Container;
use super::encoder::VideoEncoder;
use super::movie::{Coded, Movie};
use crate::av;
use crate::colour::{Holds, deliver, note_untagged};
use crate::error::Context;
use crate::input::{Carried, Decoder};
use crate::timing::Timing;
use crate::{Observer, Result, Task};

pub(super) struct Video<'a> {
    path: &'a Path,
    task: &'a Task<'a>,
    movie: Movie<'a>,
    adapter: Adapter<'a>,
    encoder: VideoEncoder,
    captions: Captions,
    timing: Timing,
    /// The ticks during which the last frame is shown.
    last: Option<Range<i64>>,
}

impl<'a> Video<'a> {
    pub fn create(
        task: &'a Task,
        container: &'static Container,
        file: PathBuf,
        source: &dyn Decoder,
        timing: &Timing,
    ) -> Result<Self> {
        let (path, from) = (&*task.output, source.file());
        let (mut clip, conversion) =
            deliver(source.clip(), if container.muxer == "gif" { Holds::Srgb } else { Holds::Tags });
        let codec = from.and_then(|from| from.demuxer.stream(from.video)).map(|stream| stream.parameters().id());
        let choice = Choice::new(&task.settings, container, &clip, codec)?;
        clip.colour.icc = clip.colour.profile_for(choice.format.layout).cloned();
        let mut movie = Movie::create((path, file), container, choice.codec.id(), (from, &clip), timing)?;
        let global_header = movie.muxer.format().flags().contains(Flags::GLOBAL_HEADER);
        let encoder = VideoEncoder::open(task, &choice, container, &clip, timing, global_header)?;
        if encoder.tone_map.is_some() {
            task.say("HDR is tone-mapped for ordinary displays; .mp4 and .mov keep it");
        } else {
            choice.note_losses(&clip, task);
        }
        // AVI has no tags, so only a codec that has its own says what its colour is.
        if container.muxer == "avi" && !matches!(choice.codec.id(), Id::H264 | Id::HEVC) {
            note_untagged(&clip, task);
            if choice.codec.id() != Id::MJPEG
                && matches!(choice.format.layout, Layout::Yuv(Yuv { range: slowshutter::Range::Full, .. }))
            {
                task.say("the output holds full-range code values with no tag to say so; .mkv keeps the tag");
            }
        }
        movie.start(Coded::By(encoder.encoder.as_ref()), (from, &clip), timing, task)?;
        let adapter = Adapter::new(task, path, clip.size, conversion, encoder.takes)?;
        Ok(Self {
            path,
            task,
            movie,
            adapter,
            encoder,
            captions: Captions::default(),
            timing: timing.clone(),
            last: None,
        })
    }

    fn write_encoded(&mut self) -> Result<()> {
        while let Some(packet) = self.encoder.receive().writing(self.path)? {
            self.task.check_cancelled()?;
            self.movie.write_picture(packet)?;
        }
        Ok(())
    }

    fn show(&mut self, frame: &Frame, shown: Span) -> Result<()> {
        let placed = self.movie.timeline.picture(shown);
        let (start, end) = (placed.start.ticks(self.movie.clock), placed.end.ticks(self.movie.clock));
        // Browsers slow down a GIF whose frames are shorter than 1/50 s.
        let shortest = if self.encoder.encoder.id() == Id::GIF { 2 } else { 1 };
        let start = match self.last.as_ref().map(|last| last.start) {
            None => start.max(0),
            Some(last) if shortest > 1 && end <= last + shortest => return Ok(()),
            Some(last) => start.max(last + shortest),
        };
        let ticks = start..end.max(start + shortest);
        self.last = Some(ticks.clone());
        let captions = self.captions.take(self.timing.in_source(shown));
        self.encoder.send(&self.adapter.adapt(frame)?, ticks, captions).writing(self.path)?;
        self.write_encoded()
    }
}

impl Sink for Video<'_> {
    fn picture(&mut self, frame: &Frame, mut shown: Span) -> Result<()> {
        let ends_in_pause = self.timing.until == Some(shown.end) && self.timing.plan.is_pause(shown);
        if self.movie.container.muxer == "mpegts" && ends_in_pause {
            // A transport stream's last frame has no length, so it is shown again at the end.
            let again = shown.end - self.timing.rate.period();
            return self
                .show(frame, Span { end: again, ..shown })
                .and_then(|()| self.show(frame, Span { start: again, ..shown }));
        } else if !self.movie.container.needs_even_times {
            return self.show(frame, shown);
        } else if self.last.is_none() {
            // Such a file cannot say that its picture starts late, so the first frame fills that time.
            shown.start = self.movie.timeline.played_at_start();
        }
        self.timing.slots(shown).try_for_each(|slot| self.show(frame, self.timing.rate.span(slot)))
    }

    fn encoding(&self) -> Option<String> {
        let (codec, pixel) = (self.encoder.encoder.codec()?, av::Pixels::of(self.encoder.encoder.format())?);
        Some(format!("{} {}", codec.name(), pixel.name))
    }

    fn carry(&mut self, carried: Carried, observer: &dyn Observer) -> Result<()> {
        match carried {
            Carried::Packet(packet) => self.movie.carry(packet)?,
            Carried::Captions(time, groups) if captions::can_hold(self.encoder.encoder.id()) => {
                self.captions.push(time, &groups)
            }
            Carried::Captions(_, groups) => captions::note_left_out(&groups, observer),
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.encoder.finish().writing(self.path)?;
        self.write_encoded()?;
        self.last.as_ref().inspect(|last| self.movie.muxer.set_final_delay(last.end - last.start));
        self.movie.finish(self.last.map_or(0, |last| last.end))
    }
}
