use crate::{Curve, SettingError, Shutter, Span, Time, number};

/// How many times a scene is drawn for one picture. The default is 32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SubFrames(u32);

/// One of the draws that make a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SubFrame {
    /// The instant to draw.
    pub time: Time,
    /// Its share of the picture. A picture's weights sum to 1.
    pub weight: f64,
    /// How far to shift the drawn image, in pixels right and down, each within ±0.5.
    pub offset: [f32; 2],
}

impl SubFrames {
    /// The most there can be.
    pub const MAX: u32 = 65536;

    /// From 1 to [`Self::MAX`].
    pub fn new(count: u32) -> Result<Self, SettingError> {
        if (1..=Self::MAX).contains(&count) {
            Ok(Self(count))
        } else {
            Err(SettingError { setting: "sub-frames", expected: "from 1 to 65536" })
        }
    }

    /// The count itself.
    pub fn get(self) -> u32 {
        self.0
    }

    /// The draws, in order of time, for a picture that is `shown` during a span. The shutter is centred on it.
    ///
    /// They are evenly spaced while the shutter is open. A curve's flash takes several at the closing instant, so that
    /// the sharp end of a streak is anti-aliased too.
    pub fn plan(self, shutter: Shutter, curve: &Curve, shown: Span) -> impl ExactSizeIterator<Item = SubFrame> + use<> {
        let (count, curve) = (self.0, curve.clone());
        let flashes = ((f64::from(count) * curve.flash() / 2.0).ceil() as u32).min(count - 1);
        let steps = count - flashes;
        let open = shutter.open_for(shown.duration());
        let at = move |halves: u32| {
            shown.middle()
                + Time(open.0 * number::Exact::new(i128::from(halves) - i128::from(steps), (2 * steps).into()))
        };
        (0..count).map(move |index| {
            let moment = |step: u32| f64::from(step) / f64::from(steps);
            let (time, weight) = match index.checked_sub(steps) {
                None if count == 1 => (at(1), 1.0),
                None => (at(2 * index + 1), curve.share(moment(index), moment(index + 1))),
                Some(_) => (at(2 * steps), curve.flash() / f64::from(flashes)),
            };
            SubFrame { time, weight, offset: offset(f64::from(index) - f64::from(count - 1) / 2.0) }
        })
    }
}

impl Default for SubFrames {
    fn default() -> Self {
        Self(32)
    }
}

/// The additive recurrence on the plastic number (R2), which covers a square evenly over any run of places. Places are
/// counted from the middle draw, so that the offsets cancel and the picture is not shifted.
fn offset(place: f64) -> [f32; 2] {
    const PLASTIC: f64 = 1.324_717_957_244_746;
    [place / PLASTIC, place / (PLASTIC * PLASTIC)].map(|turns| (turns - turns.round()) as f32)
}
