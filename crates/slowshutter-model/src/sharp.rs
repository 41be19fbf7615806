use std::{fmt, str::FromStr};

use crate::SettingError;

/// A round sharp zone: `s = clamp(strength · max(1.01 − r / radius, 0) ^ exponent, 0, 1)`.
///
/// `r` is the distance from the centre, in units of the frame's width and height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Radial {
    centre: [f32; 2],
    radius: f32,
    strength: f32,
    exponent: f32,
}

impl Default for Radial {
    fn default() -> Self {
        Self { centre: [0.5, 0.4], radius: 1.0, strength: 0.9, exponent: 5.0 }
    }
}

fn require(holds: bool, setting: &'static str, expected: &'static str) -> Result<(), SettingError> {
    if holds { Ok(()) } else { Err(SettingError { setting, expected }) }
}

impl Radial {
    const RIM: f32 = 1.01;

    /// The zone of a subject that is being followed: wholly sharp within a tenth of the frame of it, and not at all
    /// beyond three tenths.
    pub fn around(subject: Point) -> Self {
        Self { centre: subject.0, radius: 0.3, strength: 2.2, exponent: 2.0 }
    }

    /// Moves the centre. (0, 0) is the top left and (1, 1) the bottom right; it may lie outside the frame.
    pub fn with_centre(self, x: f32, y: f32) -> Result<Self, SettingError> {
        require(x.is_finite() && y.is_finite(), "the sharp zone's centre", "finite")?;
        Ok(Self { centre: [x, y], ..self })
    }

    /// Sets the distance at which sharpness has fallen to nothing.
    pub fn with_radius(self, radius: f32) -> Result<Self, SettingError> {
        require(radius.is_normal() && radius > 0.0, "the sharp zone's radius", "a finite number above 0")?;
        Ok(Self { radius, ..self })
    }

    /// Sets the sharpness near the centre. Above 1, a disc there is wholly sharp.
    pub fn with_strength(self, strength: f32) -> Result<Self, SettingError> {
        require(strength.is_finite() && strength >= 0.0, "the sharp zone's strength", "0 or more")?;
        Ok(Self { strength, ..self })
    }

    /// Sets how steeply sharpness falls.
    pub fn with_exponent(self, exponent: f32) -> Result<Self, SettingError> {
        require(exponent > 0.0 && exponent <= 1000.0, "the sharp zone's exponent", "above 0 and at most 1000")?;
        Ok(Self { exponent, ..self })
    }

    /// The centre's x and y.
    pub fn centre(self) -> [f32; 2] {
        self.centre
    }

    /// See [`Self::with_radius`].
    pub fn radius(self) -> f32 {
        self.radius
    }

    /// See [`Self::with_strength`].
    pub fn strength(self) -> f32 {
        self.strength
    }

    /// See [`Self::with_exponent`].
    pub fn exponent(self) -> f32 {
        self.exponent
    }

    /// The sharpness at a point, in units of width and height from the top left.
    pub fn sharpness(self, x: f32, y: f32) -> f32 {
        self.sharpness_at_distance((x - self.centre[0]).hypot(y - self.centre[1]))
    }

    /// The distance from the centre beyond which nothing is sharp.
    pub fn reach(self) -> f32 {
        Self::RIM * self.radius
    }

    /// The sharpness this far from the centre.
    pub fn sharpness_at_distance(self, distance: f32) -> f32 {
        let nearness = Self::RIM - distance / self.radius;
        if nearness > 0.0 { (self.strength * nearness.powf(self.exponent)).min(1.0) } else { 0.0 }
    }
}

/// Reads `radial`, `radial:X,Y` or `radial:X,Y,RADIUS`, with X and Y within the frame.
impl FromStr for Radial {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        const INVALID: SettingError = SettingError {
            setting: "a radial sharp zone",
            expected: "radial, radial:X,Y or radial:X,Y,RADIUS, with X and Y from 0 to 1",
        };
        if text == "radial" {
            return Ok(Self::default());
        }
        let numbers = text.strip_prefix("radial:").ok_or(INVALID)?.split(',').map(|number| number.trim().parse());
        match numbers.collect::<Result<Vec<f32>, _>>().map_err(|_| INVALID)?[..] {
            [x @ 0.0..=1.0, y @ 0.0..=1.0] => Self::default().with_centre(x, y),
            [x @ 0.0..=1.0, y @ 0.0..=1.0, radius] => Self::default().with_centre(x, y)?.with_radius(radius),
            _ => Err(INVALID),
        }
    }
}

impl fmt::Display for Radial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "radial:{},{},{}", self.centre[0], self.centre[1], self.radius)
    }
}

/// A point within the frame: (0, 0) is the top left and (1, 1) the bottom right.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point([f32; 2]);

impl Point {
    const INVALID: SettingError =
        SettingError { setting: "a point", expected: "X,Y, each from 0 to 1, from the top left" };

    /// Each from 0 to 1.
    pub fn new(x: f32, y: f32) -> Result<Self, SettingError> {
        if (0.0..=1.0).contains(&x) && (0.0..=1.0).contains(&y) { Ok(Self([x, y])) } else { Err(Self::INVALID) }
    }

    /// Its x and y.
    pub fn get(self) -> [f32; 2] {
        self.0
    }
}

/// Reads `X,Y`.
impl FromStr for Point {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let number = |text: &str| text.trim().parse().map_err(|_| Self::INVALID);
        let (x, y) = text.split_once(',').ok_or(Self::INVALID)?;
        Self::new(number(x)?, number(y)?)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.0[0], self.0[1])
    }
}
