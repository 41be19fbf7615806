//! How a frame is cut up for the cache and for threads.

use std::ops::{Deref, DerefMut, Range};

use super::lanes::LANES;
use crate::{Frame, FrameMut};

/// Pixels across a whole tile.
pub(crate) const TILE_WIDTH: usize = 1024;
/// Rows in the smallest job that a thread takes.
pub(crate) const BAND_ROWS: usize = 16;

/// Two rows of part of a frame. In floats, each channel follows the last, and each row is `pitch` long.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    pub x: usize,
    /// The upper row, which is even.
    pub y: usize,
    pub width: usize,
    /// The width, rounded up so that half of it is a whole number of vectors.
    pub pitch: usize,
}

impl Tile {
    /// The tiles of some rows of a frame.
    pub fn all(width: usize, rows: Range<usize>) -> impl Iterator<Item = Self> {
        rows.step_by(2).flat_map(move |y| {
            (0..width).step_by(TILE_WIDTH).map(move |x| {
                let width = TILE_WIDTH.min(width - x);
                Self { x, y, width, pitch: Self::pitch(width) }
            })
        })
    }

    pub fn pitch(width: usize) -> usize {
        width.next_multiple_of(2 * LANES)
    }
}

/// Room for one tile of four channels.
#[repr(align(64))]
pub(crate) struct Scratch([f32; 8 * TILE_WIDTH]);

impl Scratch {
    pub fn new() -> Self {
        Self([0.0; _])
    }

    pub fn first(&mut self, count: usize) -> &mut [f32] {
        &mut self.0[..count]
    }
}

/// Floats that start on a cache line. Their pages are first touched by the threads that use them.
#[derive(Default)]
pub(crate) struct Floats {
    memory: Vec<f32>,
    used: Range<usize>,
}

impl Floats {
    pub fn zeroed(count: usize) -> Self {
        let memory = vec![0.0; count + LANES];
        let start = memory.as_ptr().align_offset(64).min(LANES);
        Self { memory, used: start..start + count }
    }

    /// Makes it `count` long. What it then holds is stale or zero.
    pub fn fit(&mut self, count: usize) {
        if self.used.len() != count {
            *self = Self::zeroed(count);
        }
    }
}

impl Deref for Floats {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &self.memory[self.used.clone()]
    }
}

impl DerefMut for Floats {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.memory[self.used.clone()]
    }
}

/// Runs `work` on all threads, for bands of `target` and the matching parts of `state`, which is empty or has the
/// same number of floats for each pair of rows. Bands do not depend on the number of threads.
pub(crate) fn for_each_band(target: FrameMut, state: &mut [f32], work: &(impl Fn(FrameMut, &mut [f32]) + Sync)) {
    let rows = target.rows();
    if rows.len() <= BAND_ROWS {
        return work(target, state);
    }
    let upper_rows = (rows.len() / 2).next_multiple_of(BAND_ROWS);
    let (upper_state, lower_state) = state.split_at_mut(state.len() / rows.len().div_ceil(2) * (upper_rows / 2));
    let (upper, lower) = target.split_at(rows.start + upper_rows);
    rayon::join(|| for_each_band(upper, upper_state, work), || for_each_band(lower, lower_state, work));
}

/// Copies a frame of the target's size and format, on all threads.
pub(crate) fn copy(source: &Frame, target: FrameMut) {
    for_each_band(target, &mut [], &|mut band, _| band.copy_rows(source));
}
