use crate::{Curve, Span, Time, TimeMap};

/// One output frame: when it is shown, and how much each moment of the source counts in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Exposure {
    /// When the output frame is shown, in played time.
    pub shown: Span,
    /// The moment of the source that the frame stands for. A shutter of 0 sees only this.
    pub instant: Time,
    /// When the shutter is open, in source time.
    pub shutter: Span,
    /// The part of `shutter` that may gather light. The ends of the clip and scene cuts shorten it further.
    pub lit: Span,
    pub(crate) curve: Curve,
    /// Where the speed changes: the time map, and when the shutter is open in played time.
    pub(crate) ramp: Option<(TimeMap, Span)>,
}

impl Exposure {
    /// The curve's integral over `span`, apart from its flash. An uncut shutter gathers 1 in all, with the flash.
    pub fn streak(&self, span: Span) -> f64 {
        span.overlap(self.lit).map_or(0.0, |lit| self.curve.share(self.moment(lit.start), self.moment(lit.end)))
    }

    /// Of the streak within `span`, which is lit, the share that has arrived when `part` of that span has passed.
    /// An empty span counts as evenly lit.
    pub fn share_arrived(&self, span: Span, part: f64) -> f64 {
        let whole = self.streak(span);
        if whole > 0.0 {
            self.streak(Span { end: span.start + span.duration().times(part), ..span }) / whole
        } else {
            part
        }
    }

    /// From 0 as the shutter opens to 1 as it closes. The curve runs in played time.
    pub(crate) fn moment(&self, time: Time) -> f64 {
        let (time, open) = self.ramp.as_ref().map_or((time, self.shutter), |(map, open)| (map.played(time), *open));
        (time - open.start).as_secs_f64() / open.duration().as_secs_f64()
    }

    /// The weight of the last instant that gives light.
    pub fn flash(&self) -> f64 {
        if self.lit.start < self.lit.end { self.curve.flash() } else { 0.0 }
    }
}
