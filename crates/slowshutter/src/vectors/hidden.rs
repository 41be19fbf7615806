//! What a moving thing uncovers, which the frame does not show.

use rayon::prelude::*;

use super::paths::{APART, DEPTH, Path, gap, path_at, shift};
use crate::kernel::lanes::*;
use crate::planes::Planes;
use crate::simd::vectorized;

/// Where surfaces end: for each row, and then for each column, the pixels whose next neighbour is on another one.
pub(super) struct Outlines([Vec<Vec<u16>>; 2]);

/// What shows at a place on which no pixel landed.
pub(super) enum Filling {
    /// The picture, moved by this much: the place is a crack in a surface, or comes from beyond the frame's edge.
    Moved([f32; 2]),
    /// A mean of these pixels, with weights that sum to 1.
    Guessed([(usize, usize, f32); 4]),
}

/// A path, and the pixel that has it.
type Pixel = (Path, [usize; 2]);

impl Outlines {
    pub fn new(paths: &Planes) -> Self {
        let (width, height) = paths.size;
        let find = |y: usize, step: usize| {
            vectorized!(simd => {
                let mut found = Vec::new();
                for x in (0..width).step_by(LANES) {
                    let mut gap = splat(simd, 0.0);
                    for term in 0..DEPTH {
                        let at = paths.at(x, y) + term * paths.pitch;
                        gap += (load(simd, &paths.values, at) - load(simd, &paths.values, at + step)).abs();
                    }
                    let mut apart = gap.simd_gt(APART).to_bitmask();
                    while apart != 0 {
                        found.extend(Some(x as u16 + apart.trailing_zeros() as u16).filter(|x| usize::from(*x) < width));
                        apart &= apart - 1;
                    }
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
    pub fn fill(&self, paths: &Planes, x: usize, y: usize, t: f32) -> Filling {
        let (width, height) = paths.size;
        let back = |path: &Path| {
            let [dx, dy] = shift(path, t);
            [((x as f32 - dx + 0.5) as usize).min(width - 1), ((y as f32 - dy + 0.5) as usize).min(height - 1)]
        };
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
        // A surface only goes on behind a cover that it touches. Else it is whatever else lies beside that cover.
        let hidden = back(&farthest.0);
        let (cover, beside) =
            (path_at(paths, hidden[0], hidden[1]), (0..4).filter_map(|side| self.beyond(paths, hidden, side).next()));
        let is_touched = |[(outer, _), (inner, _)]: [Pixel; 2]| {
            is_like(&outer, &farthest.0, &cover) && inner[DEPTH] < 1.02 * outer[DEPTH]
        };
        if !beside.clone().any(is_touched) {
            farthest =
                beside.flatten().fold(farthest, |best, next| if next.0[DEPTH] > best.0[DEPTH] { next } else { best });
        }
        Filling::Guessed(self.guess(paths, back(&farthest.0), farthest))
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
    fn guess(&self, paths: &Planes, hidden: [usize; 2], (surface, seen): Pixel) -> [(usize, usize, f32); 4] {
        let cover = path_at(paths, hidden[0], hidden[1]);
        let found = [0, 1, 2, 3].map(|side| {
            match self.beyond(paths, hidden, side).find(|[(path, _), _]| is_like(path, &surface, &cover)) {
                Some([(_, at), _]) => (at[0], at[1], (at[side / 2].abs_diff(hidden[side / 2]).max(1) as f32).powi(-2)),
                None => (seen[0], seen[1], 1e-9),
            }
        });
        let scale = found.iter().map(|(.., weight)| weight).sum::<f32>().recip();
        found.map(|(x, y, weight)| (x, y, weight * scale))
    }
}

fn is_like(path: &Path, surface: &Path, cover: &Path) -> bool {
    gap(path, surface) < 0.5 * gap(path, cover)
}
