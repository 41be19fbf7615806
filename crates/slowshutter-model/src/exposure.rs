use crate::number::to_f64;
use crate::{Curve, Span, Time};

/// One output frame: when it is shown, and how much each moment of the source counts in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Exposure {
    /// Its number. Each exposure of a plan has a higher one than the last.
    pub index: i64,
    /// When the output frame is shown.
    pub shown: Span,
    /// When the shutter is open, in source time.
    pub shutter: Span,
    /// The part of `shutter` that gathers light: it is cut at the ends of the clip and at scene cuts.
    pub lit: Span,
    pub(crate) curve: Curve,
}

impl Exposure {
    /// The middle of the shutter, in source time.
    pub fn centre(&self) -> Time {
        self.shutter.middle()
    }

    /// The curve's integral over `span`, apart from its flash.
    pub fn streak(&self, span: Span) -> f64 {
        let (from, to) = (span.start.max(self.lit.start), span.end.min(self.lit.end));
        if from < to { self.curve.share(self.moment(from), self.moment(to)) } else { 0.0 }
    }

    /// Of the streak within `span`, which is lit, the share that has arrived when `part` of that span has passed.
    /// An empty span counts as evenly lit.
    pub fn share_arrived(&self, span: Span, part: f64) -> f64 {
        let (from, to) = (self.moment(span.start), self.moment(span.end));
        let whole = self.curve.share(from, to);
        if whole > 0.0 { self.curve.share(from, from + part * (to - from)) / whole } else { part }
    }

    /// From 0 as the shutter opens to 1 as it closes.
    fn moment(&self, time: Time) -> f64 {
        to_f64((time - self.shutter.start).0) / to_f64(self.shutter.duration().0)
    }

    /// The weight of the instant at which the light ends, [`Self::lit`]`.end`.
    pub fn flash(&self) -> f64 {
        if self.lit.start < self.lit.end { self.curve.flash() } else { 0.0 }
    }

    /// The light that a frame held during `span` gives. An uncut shutter gathers 1 in all.
    pub fn light(&self, span: Span) -> f64 {
        let flashes = span.start < self.lit.end && self.lit.end <= span.end;
        self.streak(span) + if flashes { self.flash() } else { 0.0 }
    }

    /// That frame's share of the picture. Over a clip's frames these sum to 1, unless the exposure
    /// [is dark](Self::is_dark).
    pub fn weight(&self, span: Span) -> f64 {
        if self.is_dark() { 0.0 } else { self.light(span) / self.light(self.lit) }
    }

    /// Whether it gathers no light, as with a shutter of 0. The picture is then the frame showing at the centre.
    pub fn is_dark(&self) -> bool {
        self.light(self.lit) == 0.0
    }
}
