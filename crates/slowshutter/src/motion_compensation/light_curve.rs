use crate::{Exposure, Span, Time};

/// The straight pieces that a curve is tabled in.
const KNOTS: usize = 32;
/// At the end of a scene, motion carries on past its last picture so that this is blurred too. Light that lasts less than
/// this share of a segment would show that guess sharply, and stays at the picture.
const BRIEF: f32 = 0.25;

/// How the light of part of an exposure is spread over a segment. A moment runs from 0 to 1 over that part, and t
/// from 0 to 1 between the segment's pictures.
pub(super) struct LightCurve {
    start: f32,
    pub length: f32,
    /// The share that has arrived by each of some evenly spaced moments.
    arrived: [f32; KNOTS + 1],
}

impl LightCurve {
    pub fn new(instants: [Time; 2], exposure: &Exposure, span: Span) -> Self {
        let interval = (instants[1] - instants[0]).as_secs_f64();
        let t = |time: Time| ((time - instants[0]).as_secs_f64() / interval) as f32;
        let arrived = std::array::from_fn(|n| exposure.share_arrived(span, n as f64 / KNOTS as f64) as f32);
        let (start, length) = (t(span.start), t(span.end) - t(span.start));
        let start = if length < BRIEF { start.clamp(-length / 2.0, 1.0 - length / 2.0) } else { start };
        Self { start, length, arrived }
    }

    #[inline(always)]
    pub fn t(&self, moment: f32) -> f32 {
        self.start + self.length * moment
    }

    /// The share that arrives while the first picture is the nearer.
    pub fn before_half_way(&self) -> f32 {
        self.arrived(((0.5 - self.start) / self.length.max(f32::EPSILON)).clamp(0.0, 1.0))
    }

    #[inline(always)]
    pub fn arrived(&self, moment: f32) -> f32 {
        let whole = ((moment * KNOTS as f32) as i32 as usize).min(KNOTS - 1);
        self.arrived[whole] + (self.arrived[whole + 1] - self.arrived[whole]) * (moment * KNOTS as f32 - whole as f32)
    }
}
