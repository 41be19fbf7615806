use rayon::prelude::*;

use crate::flow::Brightness;
use crate::{Error, Frame, StillBlend, View};

/// Tells from a few of a scene's frames which blend suits it.
pub struct Survey {
    size: (usize, usize),
    /// For each pixel, the first brightness, the most and the sum.
    seen: Vec<(u8, u8, u16)>,
    count: u16,
    /// The frames in which more has lit up than small lights would explain.
    flooded: u16,
    is_dark: bool,
}

/// A night scene has more than three fifths of its pixels below this code.
const DARK_CODE: u8 = 80;
/// A pixel has lit up when it is this many codes brighter than at first.
const LIT_BY: u8 = 40;
/// A mean erases a light that is this many codes brighter than one and a half times the mean.
const ERASED_BY: u16 = 60;
/// The share of the frame that small lights cross. Less is noise, and more is a scene that changes.
const SMALL_LIGHTS: std::ops::Range<f64> = 1e-4..0.5;

impl Survey {
    /// Every how many frames to add one, of a clip that has so many, or an unknown number: about a dozen in all.
    pub fn step(frames: Option<usize>) -> usize {
        frames.map_or(8, |frames| (frames / 12).max(1))
    }

    /// Starts from the first frame.
    pub fn new(first: &Frame) -> Self {
        let brightness = brightness(first);
        let is_dark = brightness.iter().filter(|code| **code < DARK_CODE).count() > brightness.len() * 3 / 5;
        let seen =
            if is_dark { brightness.into_iter().map(|code| (code, code, code.into())).collect() } else { Vec::new() };
        Self { size: first.size(), seen, count: 1, flooded: 0, is_dark }
    }

    /// Whether it is a night scene. If not, the blend is the mean, and no more frames need be added.
    pub fn is_dark(&self) -> bool {
        self.is_dark
    }

    /// Takes another frame, which has this view. Those after the 256th change nothing.
    pub fn add(&mut self, frame: &Frame, view: &View) -> Result<(), Error> {
        frame.check_size(self.size)?;
        if !self.is_dark || self.count == 256 {
            return Ok(());
        }
        let (brightness, (width, height)) = (brightness(frame), self.size);
        let lit = self.seen.par_chunks_mut(width).enumerate().map(|(y, row)| {
            let mut lit = 0;
            for (x, (first, most, sum)) in row.iter_mut().enumerate() {
                let [x, y] = if *view == View::FIRST {
                    [x, y]
                } else {
                    view.at([x as f32, y as f32]).map(|at| (at + 0.5) as usize)
                };
                let code = if x < width && y < height { brightness[y * width + x] } else { (*sum / self.count) as u8 };
                (*most, *sum) = (code.max(*most), *sum + u16::from(code));
                lit += usize::from(code.saturating_sub(*first) > LIT_BY);
            }
            lit
        });
        self.flooded += u16::from(lit.sum::<usize>() > width * height / 5);
        self.count += 1;
        Ok(())
    }

    /// Lighten where a mean would all but erase small lights in a scene that stays dark, else the mean.
    pub fn blend(&self) -> StillBlend {
        let is_erased = |(_, most, sum): &&(u8, u8, u16)| u16::from(*most) > (sum / self.count) * 3 / 2 + ERASED_BY;
        let share = self.seen.iter().filter(is_erased).count() as f64 / self.seen.len().max(1) as f64;
        if SMALL_LIGHTS.contains(&share) && 4 * self.flooded <= self.count {
            StillBlend::Lighten
        } else {
            StillBlend::Mean
        }
    }
}

fn brightness(frame: &Frame) -> Vec<u8> {
    Brightness::new(frame.format()).shrink(frame, 16).1
}
