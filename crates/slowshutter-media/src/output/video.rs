//! A video file: the encoded picture, with the source's sound, subtitles and metadata.

use std::path::{Path, PathBuf};

use ffmpeg::codec::Id;
use ffmpeg::ffi::AVPacketSideDataType as SideData;
use ffmpeg::format::Flags;
use ffmpeg::{Packet, Rational};
use slowshutter::{Frame, FrameRate, Span};

use super::adapter::Adapter;
use super::aperture::Aperture;
use super::codec::Choice;
use super::container::Container;
use super::encoder::VideoEncoder;
use super::timeline::Timeline;
use super::tracks::Tracks;
use super::{Sink, metadata};
use crate::av::{self, Fault, Muxer};
use crate::clip::{Clip, time_base, whole_rate};
use crate::error::Context;
use crate::input::Source;
use crate::timing::Timing;
use crate::{Error, ErrorKind, Job, Observer, Result};

pub(super) struct Video<'a> {
    path: &'a Path,
    observer: &'a dyn Observer,
    container: &'static Container,
    muxer: Muxer,
    adapter: Adapter<'a>,
    encoder: VideoEncoder,
    tracks: Tracks,
    timeline: Timeline,
    timing: Timing,
    clock: FrameRate,
    /// To be added to the staged file once it is whole.
    aperture: Option<(Aperture, PathBuf)>,
    /// The ticks during which the last frame is shown.
    last: Option<std::ops::Range<i64>>,
}

/// A clock on which the output's frames fall exactly, and which is fine enough to place them against sound.
fn clock_for(container: &Container, clip: &Clip, timing: Timing) -> FrameRate {
    let (frames, own) = (i64::from(timing.rate.fraction().0), i64::from(clip.clock.fraction().0));
    let both = (1..=1_000_000 / own).map(|times| times * own).find(|ticks| ticks % frames == 0);
    let ticks = if timing.fps.is_some() { frames } else { both.unwrap_or(own) };
    match container.muxer {
        "gif" => whole_rate(100),
        _ if container.needs_even_times => timing.rate,
        _ => whole_rate((ticks * (10_000 / ticks + 1)) as i32),
    }
}

impl<'a> Video<'a> {
    pub fn create(
        job: &'a Job,
        container: &'static Container,
        file: PathBuf,
        source: &dyn Source,
        timing: Timing,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let (path, clip, from) = (&*job.output, source.clip(), source.file());
        let picture = from.and_then(|from| from.demuxer.stream(from.video));
        let choice =
            Choice::new(&job.encoding, container, clip, picture.as_ref().map(|stream| stream.parameters().id()))?;
        let mut muxer = Muxer::create(&file, container.muxer).writing(path)?;
        let id = choice.codec.id();
        if muxer.holds(id) == Some(false) || (id == Id::GIF) != (container.muxer == "gif") {
            let other = if matches!(id, Id::PRORES | Id::DNXHD) {
                "mov"
            } else if id == Id::GIF {
                "gif"
            } else {
                "mkv"
            };
            return Err(Error::writing(path, format!("it cannot hold {}", id.name()))
                .kind(ErrorKind::Usage)
                .hint(format!(".{other} can")));
        }
        let clock = clock_for(container, clip, timing);
        let global_header = muxer.format().flags().contains(Flags::GLOBAL_HEADER);
        let encoder = VideoEncoder::open(job, &choice, clip, timing, clock, global_header)?;
        if encoder.tone_map.is_some() {
            observer.note("HDR is tone-mapped for ordinary displays; .mp4 and .mov keep it");
        } else {
            choice.note_losses(clip, observer);
        }
        if picture.as_ref().is_some_and(|stream| av::stream_side_data(stream, SideData::DOVI_CONF).is_some()) {
            observer.note("not carried over: Dolby Vision's per-frame metadata; the HDR picture under it is kept");
        }

        let mut stream = muxer.add(picture.as_ref(), Some(encoder.encoder.as_ref())).writing(path)?;
        stream.set_time_base(time_base(clock));
        stream.set_avg_frame_rate(Rational::from(timing.rate.fraction()));
        stream.set_sample_aspect_ratio(clip.aspect);
        picture.inspect(|picture| stream.metadata_mut().replace_with(metadata::of_stream(picture)));
        muxer.describe_colour(0, &encoder.colour);

        let timeline = Timeline::new(from, clip, timing);
        let pcm = matches!(id, Id::PRORES | Id::DNXHD);
        let tracks = Tracks::new(from, &mut muxer, container, pcm, timeline, observer).writing(path)?;
        from.map(|from| metadata::carry(from, &mut muxer, timeline, timing)).transpose().writing(path)?;
        let aperture = from.and_then(|from| Aperture::read(&clip.path, from.video, clip.size));
        if aperture.is_some() && !container.is_quicktime() {
            observer.note("not carried over: the edge that players crop off; .mov and .mp4 keep it hidden");
        }
        let aperture = aperture.filter(|_| container.is_quicktime()).map(|aperture| (aperture, file));
        let flags = [
            ("+faststart", aperture.is_none()),
            ("+write_colr+prefer_icc", clip.colour.icc.is_some()),
            ("+use_metadata_tags", metadata::needs_free_form(muxer.metadata())),
        ];
        let flags: String = flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).collect();
        let options = av::options((container.is_quicktime() && !flags.is_empty()).then_some(("movflags", &*flags)));
        muxer.write_header_with(options).map_err(Fault::from).writing(path)?;

        let adapter = Adapter::new(path, clip, encoder.takes, observer)?;
        Ok(Self {
            path,
            observer,
            container,
            muxer,
            adapter,
            encoder,
            tracks,
            timeline,
            timing,
            clock,
            aperture,
            last: None,
        })
    }

    fn write_encoded(&mut self) -> Result<()> {
        while let Some(packet) = self.encoder.receive().writing(self.path)? {
            if self.observer.is_cancelled() {
                return Err(Error::cancelled());
            }
            self.muxer.write(0, packet, time_base(self.clock)).writing(self.path)?;
        }
        Ok(())
    }

    fn show(&mut self, frame: &Frame, shown: Span) -> Result<()> {
        let shown = self.timeline.picture(shown);
        let (start, end) = (shown.start.ticks(self.clock), shown.end.ticks(self.clock));
        // Browsers slow down a GIF whose frames are shorter than 1/50 s.
        let shortest = if self.container.muxer == "gif" { 2 } else { 1 };
        let start = match self.last.as_ref().map(|last| last.start) {
            None if self.timing.skipped.is_some() => 0,
            None => start,
            Some(last) if shortest > 1 && end <= last + shortest => return Ok(()),
            Some(last) => start.max(last + shortest),
        };
        let ticks = start..end.max(start + shortest);
        self.last = Some(ticks.clone());
        self.encoder.send(&self.adapter.adapt(frame)?, ticks).writing(self.path)?;
        self.write_encoded()
    }
}

impl Sink for Video<'_> {
    fn picture(&mut self, frame: &Frame, shown: Span) -> Result<()> {
        if self.container.needs_even_times {
            self.timing.slots(shown).try_for_each(|slot| self.show(frame, self.timing.rate.span(slot)))
        } else {
            self.show(frame, shown)
        }
    }

    fn encoding(&self) -> Option<String> {
        let (codec, pixel) = (self.encoder.encoder.codec()?, av::Pixels::of(self.encoder.encoder.format())?);
        Some(format!("{} {}", codec.name(), pixel.name))
    }

    fn packet(&mut self, packet: Packet) -> Result<()> {
        self.tracks.write(packet, &mut self.muxer).writing(self.path)
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.encoder.finish().writing(self.path)?;
        self.write_encoded()?;
        self.tracks.finish(&mut self.muxer).writing(self.path)?;
        self.last.inspect(|last| self.muxer.set_final_delay(last.end - last.start));
        self.muxer.finish().writing(self.path)?;
        self.aperture.map_or(Ok(()), |(aperture, file)| aperture.add_to(&file)).writing(self.path)
    }
}
