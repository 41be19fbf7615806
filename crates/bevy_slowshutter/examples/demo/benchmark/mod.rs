//! Measures the effects beside Bevy's `MotionBlur`, and prints Markdown.

mod discs;
mod quality;
mod speed;

use bevy::prelude::*;

/// Bevy's `MotionBlur` takes this many samples on each side of a pixel, for about as many taps as our default.
const SAMPLES: u32 = 8;

pub fn run() -> Result {
    speed::run()?;
    quality::run()
}
