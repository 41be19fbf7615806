//! Long-exposure photographs.

mod feed;
mod frames;
mod plan;

use std::collections::VecDeque;
use std::sync::Arc;

use slowshutter::{Aligner, AsFrame, Depth, Format, FrameBuf, Gaps, Layout, Lens, Span, Stack, StillBlend, Time, View};

use self::feed::Feed;
use self::frames::Frames;
use self::plan::Plan;
use crate::clip::Clip;
use crate::error::Context;
use crate::input::{Event, Picture};
use crate::output::{Sink, Staging, Target};
use crate::picture::exif::Exif;
use crate::{Error, Job, Observer, Result, Still, av, memory};

/// Above this many pixels, rebuilding motion takes over 2 GB, so a mean only does it when told to.
const MOST_FILLED: usize = 9_000_000;
/// Shake of this share of the frame's longer side shows.
const SHAKE: f32 = 0.001;

/// Packed, with the precision that many frames add up to.
fn deep(format: Format) -> Format {
    let layout = if format.layout == Layout::Grey { Layout::Grey } else { Layout::Rgb };
    Format { layout, depth: if format.depth == Depth::Float { Depth::Float } else { Depth::Bits(16) }, ..format }
}

/// A photograph has no way to say that its pixels are `aspect` times as wide as high, so one side is stretched.
fn with_square_pixels(photo: FrameBuf, aspect: f64) -> av::Result<FrameBuf> {
    let (format, (width, height)) = (photo.format(), photo.size());
    let Some(pixel) = av::pixel_format(format).filter(|_| aspect > 0.0 && aspect != 1.0) else { return Ok(photo) };
    let [width, height] =
        [width as f64 * aspect.max(1.0), height as f64 / aspect.min(1.0)].map(|side| side.round() as usize);
    slowshutter::check_size(width, height).map_err(av::Fault::new)?;
    let frame = av::to_av(&photo.view())?;
    let mut chain =
        av::Chain::video(&frame, &av::scale_filter((width, height), format.layout, format.layout, pixel), 1)?;
    Ok(av::Decoded::new(chain.convert(frame)?, format)?.as_frame().to_buf())
}

pub(crate) fn run(job: &Job, still: &Still, target: &Target, observer: &dyn Observer) -> Result<()> {
    let builds_up = !matches!(target, Target::Pictures(_, None));
    if builds_up && still.settings.blend == StillBlend::Median {
        return Err(
            Error::usage("a median cannot be shown building up").hint("write a picture, or use another --blend")
        );
    }
    let mut frames = Frames::open(job, observer)?;
    let (mut clip, timing, zone) = (frames.clip.clone(), frames.timing, job.sharp_zone()?);
    let pixels = clip.size.0 * clip.size.1;
    memory::check(&clip.path, (40 * pixels + 4 * clip.format.frame_bytes(clip.size.0, clip.size.1)) as f64)?;
    let mut lens = still.lock.map(|_| Lens::default());
    if !still.darks.is_empty() {
        let (dark, files) = feed::dark_frame(&still.darks, &clip, observer)?;
        lens = Some(Lens::default().with_dark(dark));
        clip.files.extend(files);
    }
    let staging = Staging::new(job, target, &clip, timing)?;
    let film = frames
        .unread
        .as_deref()
        .filter(|_| builds_up)
        .map(|source| target.create(job, &staging, source, timing, observer));
    let film = film
        .map(|sink| Ok::<_, Error>((sink?, FrameBuf::zeroed(clip.size.0, clip.size.1, clip.format)?)))
        .transpose()?;

    let plan = Plan::new(still, &mut frames, observer)?;
    let (blend, light) = (plan.settings.blend, plan.settings.light);
    let is_too_large = blend == StillBlend::Mean && still.gaps.is_none() && pixels > MOST_FILLED;
    if is_too_large {
        observer.note("gaps between frames this large are kept; --gaps fill closes them, with more time and memory");
    }
    let fills = still.gaps.unwrap_or_default() == Gaps::Fill && !is_too_large;
    let feed = Feed::new(&clip, lens, (fills && blend == StillBlend::Mean).then_some(light));
    let stack = Stack::new(clip.size, feed.format, blend, light)?.with_sharp(zone);
    let stack = if fills { stack.with_lights_joined() } else { stack };
    let passes = stack.passes();
    frames.passes.1 = frames.passes.0 + passes;
    let watch = still.lock.is_none().then(Aligner::new);
    let mut exposing = Exposing {
        plan,
        feed,
        stack,
        film,
        watch,
        unplaced: VecDeque::new(),
        lost: Vec::new(),
        is_sharp: job.sharp.is_some(),
        sharp: None,
    };
    for _ in 0..passes {
        exposing.pass(&mut frames, observer)?;
    }

    let Exposing { mut stack, film, sharp, feed, .. } = exposing;
    drop(feed);
    if let Some((sink, _)) = film {
        sink.finish()?;
    } else {
        let mut photo = FrameBuf::zeroed(clip.size.0, clip.size.1, deep(clip.format))?;
        stack.develop(sharp.as_ref().map(|sharp| sharp.as_frame()).as_ref(), &mut photo.view_mut())?;
        drop(stack);
        let photo = with_square_pixels(photo, clip.aspect.into()).writing(&job.output)?;
        let exif = frames.first_photo().map(Exif::of).unwrap_or_default();
        let mut sink = target.create_photo(
            job,
            &staging,
            &Clip {
                format: photo.format(),
                size: photo.size(),
                aspect: ffmpeg::Rational(1, 1),
                duration: None,
                exif,
                ..clip
            },
            timing,
            observer,
        )?;
        sink.picture(&photo.view(), timing.rate.span(0))?;
        sink.finish()?;
    }
    staging.conclude(&frames.clip, frames.damage, observer)
}

struct Exposing<'a> {
    plan: Plan,
    feed: Feed,
    stack: Stack,
    /// Where the exposure is shown building up, and a frame to draw that on.
    film: Option<(Box<dyn Sink + 'a>, FrameBuf)>,
    /// Looks for shake in a few frames that are not aligned.
    watch: Option<Aligner>,
    /// Pictures whose views are not known yet, and those that have none.
    unplaced: VecDeque<Picture>,
    lost: Vec<Span>,
    is_sharp: bool,
    /// The frame in the middle of the exposure, or in a film the latest.
    sharp: Option<Arc<dyn AsFrame>>,
}

impl Exposing<'_> {
    fn pass(&mut self, frames: &mut Frames, observer: &dyn Observer) -> Result<()> {
        let (mut number, mut shown) = (0usize, Time::ZERO);
        frames.read(
            |_| true,
            |event| {
                match event {
                    Event::Packet(packet) => self.film.as_mut().map_or(Ok(()), |(sink, _)| sink.packet(packet))?,
                    Event::Picture(picture) => {
                        if let Some(watch) = self.watch.as_mut().filter(|_| [0, 1, 4, 16, 64].contains(&number)) {
                            watch.push(&picture.pixels.as_frame())?;
                        }
                        if let Some(aligner) = &mut self.plan.aligner {
                            aligner.push(&picture.pixels.as_frame())?;
                            let views = std::iter::from_fn(|| aligner.pop()).collect();
                            self.unplaced.push_back(picture);
                            self.place(views, &mut shown)?;
                        } else if let Some(view) = self.plan.view(number) {
                            self.take(picture, view, &mut shown)?;
                        }
                        number += 1;
                    }
                }
                Ok(true)
            },
        )?;
        if let Some(aligner) = self.plan.aligner.take() {
            self.place(aligner.finish(), &mut shown)?;
            plan::name_the_lost(&self.lost, number, frames, observer)?;
        }
        self.feed.finish();
        self.drain(&mut shown)?;
        self.stack.next_pass();
        let size = frames.clip.size;
        let views = self.watch.take().map_or(Vec::new(), Aligner::finish);
        let shake = views.iter().flatten().map(|view| view.distance(size)).fold(0.0, f32::max);
        if shake > (SHAKE * size.0.max(size.1) as f32).max(1.0) {
            observer.note(&format!("the camera moves by {shake:.0} pixels or more; --align takes that out"));
        }
        Ok(())
    }

    /// Takes the oldest pictures, whose views these are.
    fn place(&mut self, views: Vec<Option<View>>, shown: &mut Time) -> Result<()> {
        for view in views {
            let picture = self.unplaced.pop_front().expect("each view is a picture's");
            match view {
                Some(view) => self.take(picture, view, shown)?,
                None => self.lost.push(picture.span),
            }
        }
        Ok(())
    }

    fn take(&mut self, picture: Picture, view: View, shown: &mut Time) -> Result<()> {
        let (span, middle) = (picture.span, self.plan.whole.map_or(Time::ZERO, Span::middle));
        let pixels = self.feed.push(picture, view)?;
        if self.is_sharp && (self.sharp.is_none() || self.film.is_some() || span.start <= middle) {
            self.sharp = Some(pixels.clone());
        }
        if self.feed.fills() { self.drain(shown) } else { self.add(Picture { pixels, span }, view, shown) }
    }

    fn drain(&mut self, shown: &mut Time) -> Result<()> {
        while let Some((picture, view)) = self.feed.pull()? {
            self.add(picture, view, shown)?;
        }
        Ok(())
    }

    /// `shown` is how far the film has got.
    fn add(&mut self, Picture { pixels, span }: Picture, view: View, shown: &mut Time) -> Result<()> {
        // A stated length may fall short, and an even exposure needs none.
        let is_open = self.plan.settings.is_even() && self.plan.settings.blend != StillBlend::Median;
        let whole =
            self.plan.whole.filter(|_| !is_open).unwrap_or(Span { start: Time::ZERO, end: Time::from_millis(1 << 32) });
        self.stack.add(pixels, view, self.plan.settings.weight(span, whole))?;
        if let Some((sink, frame)) = &mut self.film {
            self.stack.develop(self.sharp.as_ref().map(|sharp| sharp.as_frame()).as_ref(), &mut frame.view_mut())?;
            let start = if *shown == Time::ZERO { span.start } else { *shown };
            sink.picture(&frame.view(), Span { start, ..span })?;
            *shown = span.end;
        }
        Ok(())
    }
}
