use rayon::prelude::*;

use crate::kernel::lanes::*;
use crate::kernel::mix::{Keep, Rule};
use crate::kernel::{Floats, Need, PixelConverter, Scratch, Tile, copy, for_each_band};
use crate::simd::vectorized;
use crate::softness::Softness;
use crate::{
    Decay, Error, Format, Frame, FrameBuf, FrameMut, Highlights, SharpZone, Subject, Time, TrailAlpha, TrailBlend,
    TrailSettings,
};

/// Afterimages: each frame is blended into a history, and the history is shown.
///
/// The history starts as a copy of the first frame. It starts again when the size or format changes, when the trail
/// is switched off and on, and on [`Self::reset`].
#[derive(Default)]
pub struct Trail {
    settings: TrailSettings,
    off: bool,
    highlights: Option<Highlights>,
    softness: Softness,
    subject: Option<Subject>,
    /// The share of history that each pixel keeps, where there is a sharp zone, and the step that it is for.
    keep: (Floats, Option<Decay>),
    history: Floats,
    latest: Option<Latest>,
    result: Option<FrameBuf>,
}

/// What the history holds.
#[derive(Clone, Copy)]
struct Latest {
    time: Time,
    shape: ((usize, usize), Format, Need),
    highlights: Highlights,
}

impl Trail {
    /// A trail with no sharp zone.
    pub fn new(settings: TrailSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Keeps a part of the frame sharp.
    pub fn with_sharp(mut self, zone: SharpZone) -> Self {
        self.set_sharp(zone);
        self
    }

    /// Changes the sharp zone from the next frame on.
    pub fn set_sharp(&mut self, zone: SharpZone) {
        self.subject = zone.subject();
        self.softness.set(zone);
    }

    /// Counts clipped light as brighter from the next frame on. A change to or from `None` may start the history again.
    pub fn set_highlights(&mut self, highlights: Option<Highlights>) {
        self.highlights = highlights;
    }

    /// For a caller that follows a subject itself: the zone of the next frame.
    pub(crate) fn set_placed_zone(&mut self, zone: SharpZone) {
        self.softness.set(zone);
    }

    /// Whether it has a history for frames of this size and format.
    pub(crate) fn holds(&self, (size, format): ((usize, usize), Format)) -> bool {
        self.latest.is_some_and(|latest| (latest.shape.0, latest.shape.1) == (size, format))
    }

    /// The settings, to change from the next frame on. Any change but the amount's may start the history again.
    pub fn settings_mut(&mut self) -> &mut TrailSettings {
        &mut self.settings
    }

    /// While off, as at amount 0, frames pass through unchanged and the history is freed.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.off = !enabled;
    }

    /// Starts the history again with the next frame: for a teleport, a cut or a seek.
    pub fn reset(&mut self) {
        self.latest = None;
    }

    /// About the most memory, in bytes, that a trail holds for frames of this size and format.
    pub fn bytes_needed((width, height): (usize, usize), format: Format) -> f64 {
        (size_of::<f32>() * format.channels() * width * height) as f64
    }

    /// Adds the frame shown at `time`, and returns the result.
    pub fn push(&mut self, frame: &Frame, time: Time) -> Result<Frame<'_>, Error> {
        let mut result = FrameBuf::reuse(self.result.take(), frame);
        self.push_into(frame, time, &mut result.view_mut())?;
        Ok(self.result.insert(result).view())
    }

    /// Adds the frame shown at `time`, and writes the result to `target`, which has the same size and format.
    pub fn push_into(&mut self, frame: &Frame, time: Time, target: &mut FrameMut) -> Result<(), Error> {
        target.check_like(frame)?;
        self.step(Some(frame), time, target.view_mut())
    }

    /// Adds the frame shown at `time`, and replaces it with the result.
    pub fn apply(&mut self, frame: &mut FrameMut, time: Time) -> Result<(), Error> {
        self.step(None, time, frame.view_mut())
    }

    /// With no `source`, the frame is in `target`.
    fn step(&mut self, source: Option<&Frame>, time: Time, target: FrameMut) -> Result<(), Error> {
        let TrailSettings { amount, blend, alpha, light } = self.settings;
        if self.off || amount.get() == 0.0 {
            (self.history, self.latest) = Default::default();
            source.inspect(|source| copy(source, target));
            return Ok(());
        }
        let (size, format) = (target.size(), target.format());
        let need = Need {
            light,
            rgb: blend == TrailBlend::Lighten || self.highlights.is_some(),
            premultiplied: alpha == TrailAlpha::Blend,
        };
        let shape = (size, format, need);
        let previous = self.latest.filter(|latest| latest.shape == shape).map(|latest| latest.time);
        if let Some(previous) = previous.filter(|previous| *previous > time) {
            return Err(Error::Backwards { time, previous });
        }
        let highlights = self.highlights.unwrap_or_default();
        let earlier =
            self.latest.replace(Latest { time, shape, highlights }).map_or(highlights, |latest| latest.highlights);
        if let Some(subject) = &mut self.subject {
            self.softness.set(SharpZone::Subject(subject.follow(&source.copied().unwrap_or_else(|| target.view()))));
        }

        let [earlier, converter] =
            [earlier, highlights].map(|own| PixelConverter::new(format, need).with_highlights(own));
        let trailed = if need.premultiplied { format.channels() } else { format.colours() };
        let decay = previous.map(|previous| amount.decay((time - previous).as_secs_f64()));
        let rule = match blend {
            TrailBlend::Lighten => Rule::Lighten,
            TrailBlend::Mix if previous == Some(time) => Rule::Mean,
            TrailBlend::Mix => Rule::Fade,
        };
        decay.inspect(|decay| self.prepare_keep(&converter, size, *decay));
        let keep_all = decay.map(|decay| decay.keep(0.0) as f32);
        let keep_each = (!self.softness.is_none()).then_some(&*self.keep.0);
        self.history.fit(converter.frame_floats(trailed, size));

        let keep = |all, tile, channel| {
            keep_each.map_or(Keep::All(all), |each| Keep::Each(Softness::part(each, &converter, size.0, tile, channel)))
        };

        for_each_band(target, &mut self.history, &|mut band, history| {
            let top = band.rows().start;
            if let Some((all, source)) = keep_all
                .zip(source)
                .filter(|_| converter.is_plain() && earlier == converter && trailed == format.channels())
            {
                for tile in Tile::all(size.0, band.rows()) {
                    let history = &mut history[converter.place(trailed, size.0, top, tile)];
                    rule.apply_in_one_pass(&converter, tile, history, source, &mut band, |plane| {
                        keep(all, tile, plane)
                    });
                }
                return;
            }
            let (mut room, mut spare) = (Scratch::new(), Scratch::new());
            for tile in Tile::all(size.0, band.rows()) {
                let history = &mut history[converter.place(trailed, size.0, top, tile)];
                let (own, values) = (source.copied().unwrap_or_else(|| band.view()), converter.room(tile, &mut room));
                converter.read(&own, tile, values, &mut spare);
                earlier.reboost(&converter, &mut history[..converter.floats(format.colours(), tile.pitch)]);
                for channel in 0..trailed {
                    let (history, values) =
                        (&mut history[converter.channel(channel, tile)], &mut values[converter.channel(channel, tile)]);
                    match keep_all {
                        Some(all) => rule.apply(history, values, keep(all, tile, channel), converter.is_float(), true),
                        None => history.copy_from_slice(values),
                    }
                }
                converter.straighten(&own, tile, values, &mut spare);
                converter.write(&mut band, tile, values, &mut spare);
            }
        });
        Ok(())
    }

    /// Works out [`Decay::keep`] for each pixel, unless the last frame's still holds.
    fn prepare_keep(&mut self, converter: &PixelConverter, size: (usize, usize), decay: Decay) {
        let zone_changed = self.softness.prepare(converter, size);
        if self.softness.is_none() || !zone_changed && self.keep.1 == Some(decay) {
            return;
        }
        let (most, steps) = (decay.keep(0.0) as f32, decay.steps as f32);
        self.keep.0.fit(self.softness.values.len());
        self.keep.1 = Some(decay);
        self.keep.0.par_chunks_mut(1 << 14).zip(self.softness.values.par_chunks(1 << 14)).for_each(
            |(keep, softness)| {
                vectorized!(|simd| update!(simd, _ in keep, softness in softness => {
                    softness.simd_gt(0.0).select(pow::<_, true>(softness, steps).min(most), splat(simd, 0.0))
                }));
            },
        );
    }
}
