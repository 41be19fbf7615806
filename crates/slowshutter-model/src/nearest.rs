//! For settings that are plain numbers in someone else's hands, such as a game's animated fields: there a bad value
//! must not stop the show.

use std::ops::RangeInclusive;
use std::time::Duration;

use crate::{Amount, Angle, Curve, ExposureTime, FrameRate, Radial, SettingError, Shutter, SubFrames, Weights};

/// Makes the nearest valid setting from any number, and reports what was wrong with it. NaN gives the default.
pub struct Nearest<F>(pub F);

impl<F: FnMut(SettingError)> Nearest<F> {
    /// `make(value)`, or failing that `make` of the nearest number in `range`, or failing that `otherwise`.
    pub(crate) fn within<T>(
        &mut self,
        value: f64,
        range: RangeInclusive<f64>,
        otherwise: T,
        make: impl Fn(f64) -> Result<T, SettingError>,
    ) -> T {
        let made = make(value).map_err(&mut self.0);
        made.or_else(|()| make(value.clamp(*range.start(), *range.end()))).unwrap_or(otherwise)
    }

    /// 1 and above give 0.999.
    pub fn amount(&mut self, amount: f64) -> Amount {
        self.within(amount, 0.0..=0.999, Amount::default(), Amount::new)
    }

    /// A round sharp zone.
    pub fn radial(&mut self, [x, y]: [f32; 2], radius: f32, strength: f32, exponent: f32) -> Radial {
        let zone = Radial::default();
        let zone = zone.with_centre(x, y).map_err(&mut self.0).unwrap_or(zone);
        let zone = self.within(radius.into(), 1e-6..=1e6, zone, |radius| zone.with_radius(radius as f32));
        let zone = self.within(strength.into(), 0.0..=1e6, zone, |strength| zone.with_strength(strength as f32));
        self.within(exponent.into(), 1e-6..=1000.0, zone, |exponent| zone.with_exponent(exponent as f32))
    }

    /// A shutter angle.
    pub fn shutter_angle(&mut self, degrees: f64) -> Shutter {
        self.within(degrees, 0.0..=1e6, Shutter::default(), |degrees| Angle::from_degrees(degrees).map(Shutter::Angle))
    }

    /// A shutter time.
    pub fn shutter_time(&mut self, seconds: f64) -> Shutter {
        self.within(seconds, 0.0..=86_400.0, Shutter::default(), |seconds| {
            let time = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
            ExposureTime::new(time.into()).map(Shutter::Time)
        })
    }

    /// A curve of these weights, or else a box.
    pub fn curve(&mut self, weights: &[f64]) -> Curve {
        Weights::new(weights).map_err(&mut self.0).map(Curve::Weights).unwrap_or_default()
    }

    /// A number of sub-frames.
    pub fn sub_frames(&mut self, count: u32) -> SubFrames {
        self.within(count.into(), 1.0..=SubFrames::MAX.into(), SubFrames::default(), |count| {
            SubFrames::new(count as u32)
        })
    }

    /// A frame rate; NaN gives 60. The NTSC rates are recognised: 29.97 is 30000/1001.
    pub fn frame_rate(&mut self, fps: f64) -> FrameRate {
        self.within(fps, 0.001..=100_000.0, FrameRate(60.into()), |fps| fps.to_string().parse())
    }
}
