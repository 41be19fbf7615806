use std::{fmt, str::FromStr};

use crate::SettingError;
use crate::keyword::keywords;

keywords! {
    /// Which way a velocity pass's y points.
    YAxis, "y" {
        /// As in Blender and Nuke.
        Up = "up",
        /// As rows are counted.
        Down = "down",
    }
}

/// What a velocity pass's x and y are multiplied by to give pixels in a frame. The default is 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VectorScale([f32; 2]);

impl VectorScale {
    const INVALID: SettingError =
        SettingError { setting: "a scale", expected: "a number other than 0, or two like 1920,1080" };

    /// Each is finite and not 0. Negative ones turn round vectors that point back in time.
    pub fn new(x: f32, y: f32) -> Result<Self, SettingError> {
        if x.is_normal() && y.is_normal() { Ok(Self([x, y])) } else { Err(Self::INVALID) }
    }

    /// For x and y.
    pub fn get(self) -> [f32; 2] {
        self.0
    }
}

impl Default for VectorScale {
    fn default() -> Self {
        Self([1.0; 2])
    }
}

/// Reads `S` or `X,Y`.
impl FromStr for VectorScale {
    type Err = SettingError;

    fn from_str(text: &str) -> Result<Self, SettingError> {
        let number = |text: &str| text.trim().parse().map_err(|_| Self::INVALID);
        let (x, y) = text.split_once(',').unwrap_or((text, text));
        Self::new(number(x)?, number(y)?)
    }
}

impl fmt::Display for VectorScale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y] = self.0;
        if x == y { x.fmt(f) } else { write!(f, "{x},{y}") }
    }
}
