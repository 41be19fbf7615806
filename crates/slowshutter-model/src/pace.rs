use std::time::Duration;

use crate::Shutter;

/// The interval that a shutter angle is a share of, in a game whose frames come as they please.
///
/// It is the frame's own, but grows by at most a quarter from one frame to the next, and never beyond 1/20 s. A slow
/// frame then has the streaks of a usual one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pace(Option<Duration>);

impl Pace {
    const SLOWEST: Duration = Duration::from_millis(50);

    /// The share of a frame's motion that passes while the shutter is open, for a frame `elapsed` after the last.
    pub fn exposed(&mut self, shutter: Shutter, elapsed: Duration) -> f64 {
        if elapsed.is_zero() {
            return 0.0;
        }
        let interval = elapsed.min(self.0.map_or(Duration::MAX, |last| last + last / 4)).min(Self::SLOWEST);
        // One freakishly short frame must not take long to recover from.
        self.0 = Some(interval.max(self.0.unwrap_or_default() / 2));
        shutter.open_for(interval.into()).as_secs_f64() / elapsed.as_secs_f64()
    }
}
