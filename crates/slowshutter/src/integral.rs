//! One exposure's sum of light, made in order of time.
//!
//! The sum is cut into the same passes however the frames arrive, so a stream and random access give the same bytes.

use std::sync::Arc;

use rayon::prelude::*;

use crate::analysis::{Analysis, AnalysisCache, Interval, SegmentRequest, Window, find_segments};
use crate::kernel::{BAND_ROWS, Floats, PixelConverter, Scratch, Tile, copy, for_each_band};
use crate::motion_compensation::{Doubt, SegmentRenderer};
use crate::softness::Softness;
use crate::source::span_before;
use crate::{AsFrame, Exposure, Format, FrameMut, RunningMean, Source, Span, Time};

/// A stretch of time that is lit by one frame, or by motion between two. An empty one is an instant.
struct Piece {
    span: Span,
    /// The frame that shows then, and when that starts.
    frame: Arc<dyn AsFrame>,
    frame_start: Time,
    motion: Option<Box<SegmentRequest>>,
}

impl Piece {
    /// Whether the two are summed as one.
    fn goes_on_in(&self, next: &Self) -> bool {
        let moving = |piece: &Self| {
            piece.motion.as_ref().filter(|own| own.segment().is_some()).map(|own| (own.key, own.instants))
        };
        match (moving(self), moving(next)) {
            (None, None) => self.frame_start == next.frame_start,
            (own, next) => own == next,
        }
    }
}

/// A frame, and when it is shown.
type Shown = (Span, Arc<dyn AsFrame>);

/// Memory that is used again for each exposure.
#[derive(Default)]
pub(crate) struct Buffers {
    sums: Vec<Floats>,
    pieces: Vec<Vec<Piece>>,
    /// Frames that are still to be added in one pass, each with the share of the running mean that stays.
    steps: Vec<(Arc<dyn AsFrame>, f32)>,
    segments: SegmentRenderer,
}

/// How many frames are held before they are summed. Holding is far quicker than adding to a sum, so it is about as many
/// bytes as two sums would take.
pub(crate) fn most_held((width, height): (usize, usize), format: Format, finds_motion: bool) -> usize {
    (2 * size_of::<[f32; 3]>() * width * height / format.frame_bytes(width, height))
        .clamp(2, if finds_motion { 8 } else { 16 })
}

pub(crate) struct Integral {
    pub exposure: Exposure,
    /// Frames that end by this time have been gathered.
    pub reached: Time,
    is_gathered: bool,
    /// Those that have not been summed yet, and how many frames they are from.
    pieces: Vec<Piece>,
    held: usize,
    /// The running mean of the others.
    mean: Option<Floats>,
    light: RunningMean,
    doubt: Doubt,
    /// The frame that shows at the exposure's instant, or the last one before it.
    own: Option<Shown>,
}

impl Integral {
    pub fn new(exposure: Exposure, buffers: &mut Buffers) -> Self {
        let (reached, pieces) = (exposure.lit.start.max(Time::ZERO), buffers.pieces.pop().unwrap_or_default());
        Self {
            exposure,
            reached,
            is_gathered: false,
            pieces,
            held: 0,
            mean: None,
            light: RunningMean::default(),
            doubt: Doubt::default(),
            own: None,
        }
    }

    pub fn is_gathered(&self) -> bool {
        self.is_gathered
    }

    /// When the frame that it stands for is shown.
    pub fn own_span(&self) -> Option<Span> {
        self.own.as_ref().map(|(span, _)| *span)
    }

    /// The motion that it has yet to sum.
    pub fn requests(&self) -> impl Iterator<Item = &SegmentRequest> + Clone {
        self.pieces.iter().filter_map(|piece| piece.motion.as_deref())
    }

    /// Takes the frames under the shutter. After an error it can go on where it stopped.
    pub fn gather<S: Source>(
        &mut self,
        analysis: &Analysis<S>,
        converter: &PixelConverter,
        buffers: &mut Buffers,
    ) -> Result<(), S::Error> {
        let (size, format) = analysis.shape;
        while !self.is_gathered {
            let Some(span) = analysis.source.span_at(self.reached)? else {
                if self.own.is_none() {
                    self.own = last_frame(analysis, self.reached)?;
                }
                self.is_gathered = true;
                break;
            };
            self.take(&Window::new(analysis, span), span, analysis.frame(span)?, buffers)?;
            if self.held > most_held(size, format, analysis.options.finds_motion()) {
                // The last piece waits, since it may be the one that the curve's flash falls on.
                self.sum(self.pieces.len().saturating_sub(1), None, analysis.cache, converter, buffers);
                add_steps(&mut self.mean, size, converter, buffers);
                self.held = 0;
            }
        }
        Ok(())
    }

    fn take<S: Source>(
        &mut self,
        window: &Window<S>,
        span: Span,
        frame: Arc<dyn AsFrame>,
        buffers: &mut Buffers,
    ) -> Result<(), S::Error> {
        let Exposure { lit, instant, .. } = self.exposure;
        let follows_cut = self.own.is_some() && window.starts_scene()?;
        if follows_cut && span.start > instant {
            self.is_gathered = true;
            return Ok(());
        }
        let mut pieces = [const { None }; 3];
        if let Some(seen) = span.overlap(lit).or((lit.start == lit.end).then_some(lit)) {
            for (piece, (part, interval)) in pieces.iter_mut().zip(parts(seen, window.intervals()?)) {
                let motion = interval.map(|interval| window.segment(&interval).map(Box::new)).transpose()?;
                *piece = Some(Piece { span: part, frame: frame.clone(), frame_start: span.start, motion });
            }
        }
        if follows_cut {
            buffers.sums.extend(self.mean.take());
            self.pieces.clear();
            (self.light, self.doubt) = Default::default();
        }
        self.pieces.extend(pieces.into_iter().flatten());
        if span.start <= instant || self.own.is_none() {
            self.own = Some((span, frame));
        }
        (self.reached, self.held, self.is_gathered) =
            (span.end, self.held + 1, span.end >= lit.end && span.end > instant);
        Ok(())
    }

    /// Adds the first `count` pieces, and then a `flash` at the end of the last. Frames at the end are left as steps.
    fn sum(
        &mut self,
        count: usize,
        flash: Option<f64>,
        cache: &AnalysisCache,
        converter: &PixelConverter,
        buffers: &mut Buffers,
    ) {
        find_segments(cache, self.requests());
        let groups = self.pieces[..count].chunk_by(Piece::goes_on_in);
        let spans =
            groups.map(|group| (&group[0], Span { start: group[0].span.start, end: group[group.len() - 1].span.end }));
        let streaks = spans.map(|(piece, span)| (piece, span, self.exposure.streak(span)));
        let flash = self
            .pieces
            .last()
            .zip(flash)
            .map(|(last, light)| (last, Span { start: last.span.end, ..last.span }, light));
        for (piece, span, light) in streaks.chain(flash).filter(|(.., light)| *light > 0.0) {
            let keep = self.light.add(light).expect("an exposure's light is from 0 to 1") as f32;
            let Some((request, segment)) = piece.motion.as_ref().and_then(|own| Some((own, own.segment()?))) else {
                buffers.steps.push((piece.frame.clone(), keep));
                continue;
            };
            let size = piece.frame.as_frame().size();
            add_steps(&mut self.mean, size, converter, buffers);
            let mean = self.mean.get_or_insert_with(|| buffers.sums.pop().unwrap_or_default());
            mean.fit(converter.frame_floats(converter.format.channels(), size));
            let softness = buffers.segments.add(
                segment,
                &request.pictures,
                request.instants,
                (&self.exposure, span),
                converter,
                (mean, keep),
            );
            self.doubt.add(&softness, segment, light as f32);
        }
        self.pieces.drain(..count);
    }

    /// Writes the picture, once it [is gathered](Self::is_gathered) and [has a frame](Self::own_span).
    pub fn finish(
        mut self,
        cache: &AnalysisCache,
        converter: &PixelConverter,
        softness: &mut Softness,
        buffers: &mut Buffers,
        target: FrameMut,
    ) {
        let is_instant = self.exposure.lit.start == self.exposure.lit.end;
        let (span, own) = self.own.take().expect("the exposure has a frame");
        let sees_only_own = self.pieces.iter().all(|piece| piece.frame_start == span.start);
        self.sum(
            self.pieces.len(),
            Some(if is_instant { 1.0 } else { self.exposure.flash() }),
            cache,
            converter,
            buffers,
        );
        if self.mean.is_none() && (sees_only_own || buffers.steps.is_empty()) {
            copy(&own.as_frame(), target);
        } else {
            let (size @ (width, _), own, channels) = (target.size(), own.as_frame(), converter.format.channels());
            softness.prepare(converter, size);
            self.doubt.soften(self.mean.as_deref_mut().unwrap_or_default(), self.light.total() as f32, size, converter);
            for_each_band(target, self.mean.as_deref_mut().unwrap_or_default(), &|mut band, sum| {
                let (mut room, mut scratch) = (Scratch::new(), [Scratch::new(), Scratch::new()]);
                for tile in Tile::all(width, band.rows()) {
                    let mean = match sum {
                        [] => converter.room(tile, &mut room),
                        _ => &mut sum[converter.place(channels, width, band.rows().start, tile)],
                    };
                    add_to_tile(&buffers.steps, converter, tile, mean, &mut scratch);
                    softness.sharpen(converter, &own, tile, mean, &mut scratch);
                    converter.straighten(&own, tile, mean, &mut scratch[0]);
                    converter.write(&mut band, tile, mean, &mut scratch[0]);
                }
            });
        }
        buffers.steps.clear();
        buffers.sums.extend(self.mean);
        buffers.pieces.push(self.pieces);
    }
}

/// Cuts the time that is `seen` of a frame at the ends of its intervals.
fn parts(seen: Span, [arriving, leaving]: [Option<Interval>; 2]) -> impl Iterator<Item = (Span, Option<Interval>)> {
    let still = Span {
        start: arriving.as_ref().map_or(seen.start, |own| own.span.end),
        end: leaving.as_ref().map_or(seen.end, |own| own.span.start),
    };
    let moving = |interval: Option<Interval>| interval.map(|own| (own.span, Some(own)));
    let all = [moving(arriving), Some((still, None)), moving(leaving)].into_iter().flatten();
    all.filter_map(move |(span, interval)| match seen.start == seen.end {
        // At a picture's own instant there is nothing to rebuild.
        true => span.contains(seen.start).then(|| (seen, interval.filter(|own| !own.instants.contains(&seen.start)))),
        false => span.overlap(seen).map(|span| (span, interval)),
    })
}

/// The last frame of a clip that has ended by `time`.
fn last_frame<S: Source>(analysis: &Analysis<S>, time: Time) -> Result<Option<Shown>, S::Error> {
    let mut last = span_before(analysis.source, time)?;
    if last.is_none() {
        // Only the one frame of a very short clip lies wholly past its end.
        while let Some(next) = analysis.source.span_at(last.map_or(Time::ZERO, |last| last.end))? {
            last = Some(next);
        }
    }
    last.map(|span| Ok((span, analysis.frame(span)?))).transpose()
}

fn add_to_tile(
    steps: &[(Arc<dyn AsFrame>, f32)],
    converter: &PixelConverter,
    tile: Tile,
    mean: &mut [f32],
    scratch: &mut [Scratch; 2],
) {
    steps.iter().for_each(|(frame, keep)| converter.add(&frame.as_frame(), tile, mean, *keep, scratch));
}

/// Adds the frames that are waiting in `buffers` to a running mean.
fn add_steps(
    mean: &mut Option<Floats>,
    size @ (width, height): (usize, usize),
    converter: &PixelConverter,
    buffers: &mut Buffers,
) {
    if buffers.steps.is_empty() {
        return;
    }
    let (mean, channels) =
        (mean.get_or_insert_with(|| buffers.sums.pop().unwrap_or_default()), converter.format.channels());
    mean.fit(converter.frame_floats(channels, size));
    mean.par_chunks_mut(converter.frame_floats(channels, (width, BAND_ROWS))).enumerate().for_each(|(band, mean)| {
        let (top, mut scratch) = (band * BAND_ROWS, [Scratch::new(), Scratch::new()]);
        for tile in Tile::all(width, top..height.min(top + BAND_ROWS)) {
            add_to_tile(
                &buffers.steps,
                converter,
                tile,
                &mut mean[converter.place(channels, width, top, tile)],
                &mut scratch,
            );
        }
    });
    buffers.steps.clear();
}
