use std::sync::Arc;

use crate::keys::smoothstep;
use crate::number;
use crate::{Keys, Speed, Time};

/// When each moment of the source is played. Both times are 0 at the source's first frame.
///
/// It is exact wherever the speed is constant, and good to a nanosecond through a ramp.
#[derive(Clone, Debug, PartialEq)]
pub struct TimeMap(Arc<[Knot]>);

/// A key of speed, and when it is played.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Knot {
    source: Time,
    played: Time,
    speed: Speed,
}

/// The stretch between two keys of different speeds. A place in it runs from 0 to 1 in the source's time.
struct Ramp {
    seconds: f64,
    /// The logarithms of its first and last speeds.
    logs: [f64; 2],
}

impl Ramp {
    fn between(from: Knot, to: Knot) -> Self {
        Self { seconds: (to.source - from.source).as_secs_f64(), logs: [from, to].map(|knot| knot.speed.as_f64().ln()) }
    }

    /// Played seconds for each unit of place.
    fn slope(&self, place: f64) -> f64 {
        self.seconds * (-self.logs[0] - (self.logs[1] - self.logs[0]) * smoothstep(place)).exp()
    }

    /// The seconds that are played up to a place, by three-point Gauss-Legendre quadrature.
    fn played(&self, place: f64) -> f64 {
        const PANELS: u32 = 32;
        let (width, node) = (place / f64::from(PANELS), 0.15f64.sqrt());
        let panel = |middle: f64| {
            8.0 * self.slope(middle) + 5.0 * (self.slope(middle - node * width) + self.slope(middle + node * width))
        };
        (0..PANELS).map(|n| panel((f64::from(n) + 0.5) * width)).sum::<f64>() * width / 18.0
    }

    /// The reverse of [`Self::played`], by Newton's method within a bracket.
    fn place(&self, played: f64) -> f64 {
        let (mut low, mut high, mut place) = (0.0, 1.0, 0.5);
        for _ in 0..64 {
            let error = self.played(place) - played;
            (low, high) = if error > 0.0 { (low, place) } else { (place, high) };
            let step = error / self.slope(place);
            if step.abs() < 1e-13 {
                break;
            }
            place = Some(place - step).filter(|next| (low..high).contains(next)).unwrap_or((low + high) / 2.0);
        }
        place
    }
}

impl TimeMap {
    /// For these keys of speed.
    pub fn new(speed: &Keys<Speed>) -> Self {
        let mut knots = Vec::<Knot>::new();
        for &(source, speed) in speed.keys() {
            let mut knot = Knot { source, played: speed.played(source), speed };
            if let Some(&last) = knots.last() {
                let played = if last.speed == speed {
                    speed.played(source - last.source)
                } else {
                    Time::from_secs_f64(Ramp::between(last, knot).played(1.0))
                };
                knot.played = Time(number::bounded((last.played + played).0, 1_000_000_000));
            }
            knots.push(knot);
        }
        Self(knots.into())
    }

    /// Its speed, if that never changes.
    pub fn constant(&self) -> Option<Speed> {
        Some(self.0[0].speed).filter(|first| self.0.iter().all(|knot| knot.speed == *first))
    }

    /// Whether every moment is played at its own time.
    pub fn is_identity(&self) -> bool {
        self.constant() == Some(Speed::NORMAL)
    }

    /// The last knot that `has_passed`, or else the first; and the ramp that follows it, if one does.
    fn find(&self, has_passed: impl Fn(&Knot) -> bool) -> (Knot, Option<Ramp>) {
        let next = self.0.partition_point(has_passed);
        let knot = self.0[next.saturating_sub(1)];
        (knot, self.0.get(next).filter(|next| next.speed != knot.speed).map(|next| Ramp::between(knot, *next)))
    }

    /// When a moment of the source is played.
    pub fn played(&self, source: Time) -> Time {
        let (knot, ramp) = self.find(|knot| knot.source <= source);
        let since = source - knot.source;
        knot.played
            + ramp.map_or_else(
                || knot.speed.played(since),
                |ramp| Time::from_secs_f64(ramp.played(since.as_secs_f64() / ramp.seconds)),
            )
    }

    /// The moment of the source that is played at this time.
    pub fn source(&self, played: Time) -> Time {
        let (knot, ramp) = self.find(|knot| knot.played <= played);
        let since = played - knot.played;
        knot.source
            + ramp.map_or_else(
                || knot.speed.source(since),
                |ramp| Time::from_secs_f64(ramp.place(since.as_secs_f64()) * ramp.seconds),
            )
    }
}
