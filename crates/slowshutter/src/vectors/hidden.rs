//! What a moving thing uncovers, which the frame does not show.

use rayon::prelude::*;

use super::paths::{APART, DEPTH, Path, gap, path_at, shift};
use super::planes::Planes;
use crate::kernel::lanes::*;
use crate::resample::set_lanes;
use crate::simd::vectorized;

/// Where surfaces end: for each row, and then for each column, the pixels whose next neighbour is on another one.
pub(super) struct Outlines([Vec<Vec<u16>>; 2]);

/// What shows at a place on which no pixel landed.
pub(super) enum Filling {
    /// The picture, moved by this much: the place is a crack in a surface, or comes from beyond the frame's edge.
    Moved([f32; 2]),
    Guessed(Guess),
}

/// A mean of these pixels, with weights that sum to 1.
type Guess = [(u16, u16, f32); 4];

/// The latest guesses, by hidden pixel. One that a patch uncovers mostly stays uncovered, instant after instant.
#[derive(Default)]
pub(super) struct Guesses {
    /// For each pixel of a square that repeats across the picture, a place among those `made`.
    places: Vec<u16>,
    made: Vec<([usize; 2], Path, Guess)>,
}

impl Guesses {
    const SIDE: usize = 128;

    /// The guess at a `hidden` pixel of about this `surface`.
    #[inline(always)]
    fn get_or(&mut self, hidden: [usize; 2], surface: &Path, guess: impl FnOnce() -> Guess) -> Guess {
        self.places.resize(Self::SIDE * Self::SIDE, u16::MAX);
        let place = &mut self.places[hidden[1] % Self::SIDE * Self::SIDE + hidden[0] % Self::SIDE];
        if *place == u16::MAX {
            *place = self.made.len() as u16;
            self.made.push(([usize::MAX; 2], *surface, Guess::default()));
        }
        let made = &mut self.made[usize::from(*place)];
        if made.0 != hidden || gap(&made.1, surface) > APART {
            *made = (hidden, *surface, guess());
        }
        made.2
    }
}

/// A path, and the pixel that has it.
type Pixel = (Path, [usize; 2]);

impl Outlines {
    pub fn new(paths: &Planes) -> Self {
        let (width, height) = paths.size;
        let find = |y: usize, step: usize| {
            vectorized!(|simd| {
                let mut found = Vec::new();
                for x in (0..width).step_by(LANES) {
                    let mut gap = splat(simd, 0.0);
                    for term in 0..DEPTH {
                        let at = paths.at(x, y) + term * paths.pitch;
                        gap += (load(simd, &paths.values, at) - load(simd, &paths.values, at + step)).abs();
                    }
                    let apart = set_lanes(gap.simd_gt(APART).to_bitmask()).map(|lane| x + lane);
                    found.extend(apart.filter(|x| *x < width).map(|x| x as u16));
                }
                found
            })
        };
        let (rows, downward): (Vec<_>, Vec<_>) =
            (0..height).into_par_iter().map(|y| (find(y, 1), find(y, paths.stride()))).unzip();
        let mut columns = vec![Vec::new(); width];
        for (y, found) in downward.iter().enumerate() {
            found.iter().for_each(|x| columns[usize::from(*x)].push(y as u16));
        }
        Self([rows, columns])
    }

    /// Nothing lands on a place because each surface's path, followed back from it, ends on the other surface. So
    /// following paths back in turn meets both, and the farther one is what shows.
    pub fn fill(&self, paths: &Planes, place @ [x, y]: [usize; 2], t: f32, guesses: &mut Guesses) -> Filling {
        let back = |path: &Path| origin(paths, place, path, t);
        let mut from = [x, y];
        let mut path = path_at(paths, x, y);
        let mut farthest = (path, from);
        for round in 0..3 {
            from = back(&path);
            let next = path_at(paths, from[0], from[1]);
            let (was, is) = (shift(&path, t), shift(&next, t));
            if (was[0] - is[0]).abs() + (was[1] - is[1]).abs() < 1.0 && gap(&path, &next) < 2.0 * APART {
                return Filling::Moved(is);
            }
            path = next;
            if round == 0 || path[DEPTH] > farthest.0[DEPTH] {
                farthest = (path, from);
            }
        }
        let hidden = back(&farthest.0);
        Filling::Guessed(guesses.get_or(hidden, &farthest.0, || {
            let surface = self.behind(paths, hidden, farthest);
            self.guess(paths, back(&surface.0), surface)
        }))
    }

    /// A surface only goes on behind a cover that it touches. Else it is whatever else lies beside that cover.
    fn behind(&self, paths: &Planes, hidden: [usize; 2], farthest: Pixel) -> Pixel {
        let (cover, beside) =
            (path_at(paths, hidden[0], hidden[1]), (0..4).filter_map(|side| self.beyond(paths, hidden, side).next()));
        let is_touched = |[(outer, _), (inner, _)]: [Pixel; 2]| {
            is_like(&outer, &farthest.0, &cover) && inner[DEPTH] < 1.02 * outer[DEPTH]
        };
        if beside.clone().any(is_touched) {
            return farthest;
        }
        beside.flatten().fold(farthest, |best, next| if next.0[DEPTH] > best.0[DEPTH] { next } else { best })
    }

    /// The pixels just past and just short of the nearest few outlines to the left, right, top or bottom of one.
    #[inline(always)]
    fn beyond(&self, paths: &Planes, from: [usize; 2], side: usize) -> impl Iterator<Item = [Pixel; 2]> {
        let (axis, forward) = (side / 2, side % 2 == 1);
        let (ends, last) = (&self.0[axis][from[1 - axis]], [paths.size.0, paths.size.1][axis] - 1);
        let next = ends.partition_point(|end| usize::from(*end) < from[axis]);
        (0..3).map_while(move |skipped| {
            let end = usize::from(*ends.get(if forward { next + skipped } else { next.wrapping_sub(skipped + 1) })?);
            // One pixel further, since the one on the outline is tinged by what covers it.
            Some([forward, !forward].map(|forward| {
                let mut at = from;
                at[axis] = if forward { last.min(end + 2) } else { end.saturating_sub(1) };
                (path_at(paths, at[0], at[1]), at)
            }))
        })
    }

    /// The nearest pixels of a `surface` on each side of its `hidden` part.
    fn guess(&self, paths: &Planes, hidden: [usize; 2], (surface, seen): Pixel) -> Guess {
        let cover = path_at(paths, hidden[0], hidden[1]);
        let found = [0, 1, 2, 3].map(|side| {
            match self.beyond(paths, hidden, side).find(|[(path, _), _]| is_like(path, &surface, &cover)) {
                Some([(_, at), _]) => (at[0], at[1], (at[side / 2].abs_diff(hidden[side / 2]).max(1) as f32).powi(-2)),
                None => (seen[0], seen[1], 1e-9),
            }
        });
        let scale = found.iter().map(|(.., weight)| weight).sum::<f32>().recip();
        found.map(|(x, y, weight)| (x as u16, y as u16, weight * scale))
    }
}

/// The pixel from which a `path` leads to a place by offset `t`.
#[inline(always)]
fn origin(paths: &Planes, [x, y]: [usize; 2], path: &Path, t: f32) -> [usize; 2] {
    let ([dx, dy], (width, height)) = (shift(path, t), paths.size);
    let nearest = |at: usize, shift: f32, count: usize| {
        ((at as i32 as f32 - shift + 0.5) as i32).clamp(0, count as i32 - 1) as usize
    };
    [nearest(x, dx, width), nearest(y, dy, height)]
}

fn is_like(path: &Path, surface: &Path, cover: &Path) -> bool {
    gap(path, surface) < 0.5 * gap(path, cover)
}
