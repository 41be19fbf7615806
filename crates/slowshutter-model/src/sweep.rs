use crate::{Curve, Exposure, Quality, Span};

/// The part of an exposure that one frame lights by moving along its own vectors.
///
/// The frame is an instant at the middle of its span. Offsets count from there, in units of that span.
#[derive(Clone, Debug, PartialEq)]
pub struct Sweep {
    curve: Curve,
    /// Where the part starts and ends, between the shutter's opening (0) and closing (1).
    moments: [f64; 2],
    offsets: [f64; 2],
    flash: f64,
}

impl Sweep {
    /// The whole of a shutter that is centred on the frame and open for `intervals` of it: 0.5 is 180°.
    pub fn centred(intervals: f64, curve: &Curve) -> Self {
        let half = if intervals.is_finite() { intervals.abs() / 2.0 } else { 0.0 };
        Self { curve: curve.clone(), moments: [0.0, 1.0], offsets: [-half, half], flash: curve.flash() }
    }

    /// What the frame shown during `frame` gives to `exposure`, if anything.
    ///
    /// Vectors tell what happens beyond a clip's ends, so the shutter is not cut there: the first and the last frame
    /// of `clip` light what lies outside it. With a shutter of 0, the frame showing at the centre moves to it.
    pub fn of(exposure: &Exposure, frame: Span, clip: Span) -> Option<Self> {
        let (shutter, is_last) = (exposure.shutter, frame.end >= clip.end);
        let from = if frame.start <= clip.start { shutter.start } else { frame.start.max(shutter.start) };
        let to = if is_last { shutter.end } else { frame.end.min(shutter.end) };
        let offsets = [from, to].map(|time| (time - frame.middle()).as_secs_f64() / frame.duration().as_secs_f64());
        if shutter.start == shutter.end {
            let shows = from == to && (is_last || to < frame.end);
            return shows.then(|| Self { offsets, ..Self::centred(0.0, &Curve::Box) });
        }
        let moments = [from, to].map(|time| exposure.moment(time));
        let flash = if to == shutter.end { exposure.curve.flash() } else { 0.0 };
        Some(Self { curve: exposure.curve.clone(), moments, offsets, flash })
            .filter(|own| from < to && own.light() > 0.0)
    }

    /// Its share of the exposure's light.
    pub fn light(&self) -> f64 {
        self.curve.share(self.moments[0], self.moments[1]) + self.flash
    }

    /// The first and the last offset.
    pub fn offsets(&self) -> [f64; 2] {
        self.offsets
    }

    /// Offsets to draw the frame at, with weights that sum to 1, where the longest streak is `pixels` long.
    pub fn instants(&self, pixels: f64, quality: Quality) -> impl Iterator<Item = (f64, f64)> {
        let (spacing, most) = match quality {
            Quality::Fast => (4.0, 16),
            Quality::Default => (2.0, 96),
            Quality::High => (0.75, 512),
        };
        let count = ((pixels / spacing).ceil() as u32).saturating_add(2).min(most);
        let at = move |[from, to]: [f64; 2], step: f64| from + (to - from) * step / f64::from(count);
        let streak = (0..count).map(f64::from).map(move |step| {
            (at(self.offsets, step + 0.5), self.curve.share(at(self.moments, step), at(self.moments, step + 1.0)))
        });
        let light = self.light();
        streak
            .chain([(self.offsets[1], self.flash)])
            .filter(|(_, own)| *own > 0.0)
            .map(move |(at, own)| (at, own / light))
    }
}
