//! Brings a frame to the first frame's view, with a cubic along its rows and then one down the result (Catmull and
//! Smith, 1980). That takes 8 samples where a square takes 16, and a block stays in the cache from first to last.

use std::ops::Range;

use crate::View;
use crate::kernel::lanes::*;
use crate::kernel::{Floats, Scratch, Tile};
use crate::resample::{Groups, cubic};
use crate::simd::vectorized;

/// The most pixels across and down a block.
pub(super) const BLOCK: (usize, usize) = (512, 64);
/// Floats on either side of a source row, so that a vector may be loaded around any of its pixels.
const SIDE: usize = 2 * LANES;

type ReadTile<'a> = dyn Fn(Tile, &mut [f32], &mut [Scratch; 2]) + Sync + 'a;

/// The frame that is moved.
pub(super) struct Source<'a> {
    pub size: (usize, usize),
    pub channels: usize,
    /// Light is kept from falling below the nearest pixels, which would draw a black ring around a lamp.
    pub is_light: bool,
    pub read: &'a ReadTile<'a>,
}

/// One thread's room.
#[derive(Default)]
pub(super) struct Warp {
    /// A pair of source rows.
    pair: Floats,
    /// Source rows, sampled where the block's columns cross them. Each holds every channel in turn.
    crossings: Floats,
}

/// A coordinate in the source as a function of the column `x`: `(a·x + b) / (c·x + d)`.
#[derive(Clone, Copy)]
struct Course([f64; 4]);

impl Course {
    /// Where the columns cross row `v` of the source.
    fn across(View([[a, b, c], [d, e, f], [g, h, i]]): View, v: f64) -> Self {
        let pivot = e - h * v;
        Self([a * pivot + b * (g * v - d), c * pivot + b * (i * v - f), g * e - h * d, i * e - h * f])
    }

    /// How far down the source the pixels of row `y` are.
    fn down(View([_, [d, e, f], [g, h, i]]): View, y: f64) -> Self {
        Self([d, e * y + f, g, h * y + i])
    }

    /// The pixels, of `count`, between which two courses run in these columns.
    fn reach(courses: [Self; 2], columns: &Range<usize>, count: usize) -> Range<usize> {
        let (mut least, mut most) = (count - 1, 0);
        for Self([a, b, c, d]) in courses {
            for x in [columns.start as f64, (columns.end - 1) as f64] {
                let at = (((a * x + b) / (c * x + d)) as usize).min(count - 1);
                (least, most) = (least.min(at), most.max(at));
            }
        }
        least..count.min(most + 2)
    }

    /// The same, counting columns from `left` and the coordinate from `origin`.
    fn from(self, left: usize, origin: usize) -> [f32; 4] {
        let (Self([a, b, c, d]), left, origin) = (self, left as f64, origin as f64);
        let (b, d) = (a * left + b, c * left + d);
        [a - origin * c, b - origin * d, c, d].map(|term| term as f32)
    }
}

/// Some floats of a picture, and how they lie.
struct Grid<T> {
    values: T,
    /// From one channel to the next.
    channel_step: usize,
}

/// Fills `pitch` columns of each channel of `to` from a `course` through `count` pixels of `from`. Those lie along a
/// row that starts at [`SIDE`], or else down columns that start in the second row of `stride` floats.
#[inline(always)]
fn sample<S: Simd>(
    simd: S,
    source: &Source,
    ([a, b, c, d], count): ([f32; 4], usize),
    (from, stride): (Grid<&[f32]>, Option<usize>),
    (to, pitch): (Grid<&mut [f32]>, usize),
) {
    let (channels, is_light, step) = (source.channels, source.is_light, stride.unwrap_or(1));
    let mut x = ramp(simd);
    for at in (0..pitch).step_by(LANES) {
        let place = (x.mul_add(a, b) / x.mul_add(c, d)).max(0.0).min((count - 1) as f32);
        let whole = place.floor();
        let taps = cubic(place - whole, splat(simd, 1.0));
        let (key, start) = if stride.is_some() { (whole, at) } else { (whole - ramp(simd), SIDE - 1) };
        let mut groups = Groups::new([key], (1 << LANES) - 1);
        while let Some((lanes, [key])) = groups.take() {
            let start = start.wrapping_add_signed(key * step as isize);
            for channel in 0..channels {
                let near = &from.values[start + channel * from.channel_step..][..3 * step + LANES];
                let (second, third) = (load(simd, near, step), load(simd, near, 2 * step));
                let outer = load(simd, near, 0).mul_add(taps[0], load(simd, near, 3 * step) * taps[3]);
                let value = second.mul_add(taps[1], third.mul_add(taps[2], outer));
                let value = if is_light { value.max(second.min(third)) } else { value };
                let to = &mut to.values[at + channel * to.channel_step..][..LANES];
                store(lanes.select(value, load(simd, to, 0)), to, 0);
            }
        }
        x += LANES as f32;
    }
}

fn at_least(floats: &mut Floats, count: usize) -> &mut [f32] {
    floats.fit(count.max(floats.len()));
    floats
}

impl Warp {
    /// Gives `take` each tile of a block, as `view` sees it. Beyond the source's edges, they repeat.
    pub fn draw(
        &mut self,
        source: &Source,
        view: View,
        [columns, rows]: [Range<usize>; 2],
        mut take: impl FnMut(Tile, &mut [f32]),
    ) {
        let (mut room, pitch) = (Scratch::new(), Tile::pitch(columns.len()));
        let values = room.first(2 * source.channels * pitch);
        let tiles = rows.clone().step_by(2).map(|y| Tile { x: columns.start, y, width: columns.len(), pitch });
        let down = |x: usize, y: usize| view.at([(columns.start + x) as f32, (rows.start + y) as f32])[1];
        if (down(0, 8) - down(0, 0)).abs() >= (down(8, 0) - down(0, 0)).abs() {
            let crossed = self.cross(source, view, &columns, &rows);
            for tile in tiles {
                for row in 0..2 {
                    let to = Grid { values: &mut values[row * pitch..], channel_step: 2 * pitch };
                    self.draw_row(source, view, &crossed, &columns, rows.end.min(tile.y + row + 1) - 1, to);
                }
                take(tile, values);
            }
            return;
        }
        // Past an eighth of a turn, it is the block's rows that cross the source's well, so it is drawn on its side.
        let (view, length) = (View(view.0.map(|[x, y, one]| [y, x, one])), Tile::pitch(rows.len()));
        let (crossed, mut turned) =
            (self.cross(source, view, &rows, &columns), vec![0.0; source.channels * length * pitch]);
        for (x, values) in columns.clone().zip(turned.chunks_mut(source.channels * length)) {
            self.draw_row(source, view, &crossed, &rows, x, Grid { values, channel_step: length });
        }
        for tile in tiles {
            for (n, line) in values.chunks_mut(pitch).enumerate() {
                let column = turned[n / 2 * length + tile.y - rows.start + n % 2..].iter();
                line.iter_mut().zip(column.step_by(source.channels * length)).for_each(|(to, from)| *to = *from);
            }
            take(tile, values);
        }
    }

    /// Finds the crossings of a block. They are of the source rows that it returns, one before them and two after.
    fn cross(&mut self, source: &Source, view: View, columns: &Range<usize>, rows: &Range<usize>) -> Range<usize> {
        let ((width, height), pitch) = (source.size, Tile::pitch(columns.len()));
        let crossed = Course::reach([rows.start, rows.end - 1].map(|y| Course::down(view, y as f64)), columns, height);
        let (first, last) = (crossed.start as f64 - 1.0, crossed.end as f64 + 1.0);
        let along = Course::reach([first, last].map(|v| Course::across(view, v)), columns, width);
        let along = along.start.saturating_sub(1) & !1..width.min((along.end + 2).next_multiple_of(2));
        let (length, stride) = (Tile::pitch(along.len()) + 2 * SIDE, source.channels * pitch);
        let pair = at_least(&mut self.pair, 2 * source.channels * length);
        let crossings = at_least(&mut self.crossings, (crossed.len() + 3) * stride).chunks_mut(stride);
        let (mut room, mut scratch, mut held) = (Scratch::new(), [Scratch::new(), Scratch::new()], None);
        for (n, values) in crossings.take(crossed.len() + 3).enumerate() {
            let y = (crossed.start + n).clamp(1, height) - 1;
            if held.replace(y / 2) != Some(y / 2) {
                read_pair(source, &along, y & !1, pair, &mut room, &mut scratch);
            }
            let course = (Course::across(view, first + n as f64).from(columns.start, along.start), along.len());
            let from = Grid { values: &pair[y % 2 * length..], channel_step: 2 * length };
            vectorized!(|simd| sample(
                simd,
                source,
                course,
                (from, None),
                (Grid { values, channel_step: pitch }, pitch)
            ));
        }
        crossed
    }

    fn draw_row(
        &self,
        source: &Source,
        view: View,
        crossed: &Range<usize>,
        columns: &Range<usize>,
        y: usize,
        to: Grid<&mut [f32]>,
    ) {
        let course = (Course::down(view, y as f64).from(columns.start, crossed.start), crossed.len());
        let pitch = Tile::pitch(columns.len());
        let from = Grid { values: &self.crossings[..], channel_step: pitch };
        vectorized!(|simd| sample(simd, source, course, (from, Some(source.channels * pitch)), (to, pitch)));
    }
}

/// Reads some `columns` of two rows from `y`, as a tile with [`SIDE`] floats beside each row, where its ends repeat.
fn read_pair(
    source: &Source,
    columns: &Range<usize>,
    y: usize,
    pair: &mut [f32],
    room: &mut Scratch,
    scratch: &mut [Scratch; 2],
) {
    let length = Tile::pitch(columns.len()) + 2 * SIDE;
    for part in Tile::all(columns.len(), y..y + 2) {
        let values = room.first(2 * source.channels * part.pitch);
        (source.read)(Tile { x: columns.start + part.x, ..part }, values, scratch);
        for (line, row) in values.chunks(part.pitch).zip(pair.chunks_mut(length)) {
            row[SIDE + part.x..][..part.pitch].copy_from_slice(line);
        }
    }
    for row in pair.chunks_mut(length).take(2 * source.channels) {
        let end = SIDE + columns.len();
        (row[SIDE - 1], row[end], row[end + 1]) = (row[SIDE], row[end - 1], row[end - 1]);
    }
}

/// Sets each pixel of a tile to `weight` if a frame of this size and view saw it, else to 0.
pub(super) fn cover(view: &View, (width, height): (usize, usize), tile: Tile, weight: f32, shares: &mut [f32]) {
    if *view == View::FIRST {
        return shares.fill(weight);
    }
    for (y, row) in (tile.y..).zip(shares.chunks_mut(tile.pitch)) {
        let [u, v, scale] = view.0.map(|[a, b, c]| [a, a * tile.x as f64 + b * y as f64 + c]);
        let (mut from, mut to) = (0f64, tile.pitch as f64);
        for (own, count) in [(u, width), (v, height)] {
            for (edge, side) in [(-0.5, 1.0), (count as f64 - 0.5, -1.0)] {
                // A pixel is on the inner side of this edge where `slope · x + start` is not negative.
                let [slope, start] = [0, 1].map(|n| side * (own[n] - edge * scale[n]));
                if slope > 0.0 {
                    from = from.max((-start / slope).ceil());
                } else if slope < 0.0 {
                    to = to.min((-start / slope).floor() + 1.0);
                } else if start < 0.0 {
                    to = 0.0;
                }
            }
        }
        let (from, to) = ((from as usize).min(to as usize), to as usize);
        row[..from].fill(0.0);
        row[from..to].fill(weight);
        row[to..].fill(0.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A cubic follows a plane exactly, at any angle.
    #[test]
    fn a_slope_is_sampled_where_the_view_says_at_every_turn() {
        let (size, light) = ((700, 150), |channel: usize, [x, y]: [f32; 2]| channel as f32 + 0.01 * x - 0.03 * y);
        let read = |tile: Tile, values: &mut [f32], _: &mut [Scratch; 2]| {
            for (at, value) in values.iter_mut().enumerate() {
                let (line, x) = (at / tile.pitch, tile.x + at % tile.pitch);
                *value = light(line / 2, [x as f32, (tile.y + line % 2) as f32]);
            }
        };
        let (source, mut warp) = (Source { size, channels: 2, is_light: false, read: &read }, Warp::default());
        for degrees in [0f64, 0.7, -20.0, 44.0, 46.0, 90.0, 170.0, -100.0] {
            let ((sin, cos), mut checked) = (degrees.to_radians().sin_cos(), 0);
            let view = View([[cos, -sin, 3.3], [sin, cos, -1.6], [1e-4, -2e-4, 1.0]]).rescaled(1.0, [350.0, 75.0]);
            warp.draw(&source, view, [100..599, 40..103], |tile, values| {
                let mut shares = vec![0.0; 2 * tile.pitch];
                cover(&view, size, tile, 1.0, &mut shares);
                for (at, value) in values.iter().enumerate() {
                    let (line, x) = (at / tile.pitch, at % tile.pitch);
                    let seen @ [u, v] = view.at([(tile.x + x) as f32, (tile.y + line % 2) as f32]);
                    let is_within = |rim: f32| (rim..699.0 - rim).contains(&u) && (rim..149.0 - rim).contains(&v);
                    if is_within(-0.49) == is_within(-0.51) {
                        assert_eq!(shares[at % shares.len()] == 1.0, is_within(-0.5), "{degrees}°: {seen:?}");
                    }
                    if x < tile.width && tile.y + line % 2 < 103 && is_within(4.0) {
                        assert!((value - light(line / 2, seen)).abs() < 1e-3, "{degrees}°: {seen:?}");
                        checked += 1;
                    }
                }
            });
            assert!(checked > 10_000);
        }
    }
}
