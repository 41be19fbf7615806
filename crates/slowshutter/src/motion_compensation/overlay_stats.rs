//! What changes and what stays between two pictures, square by square: the evidence for an overlay.

use std::ops::Range;

use rayon::prelude::*;

use crate::flow::{Camera, Plane, Pyramid};
use crate::kernel::lanes::*;
use crate::simd::vectorized;

/// Pixels that differ by no more than this are the same, given what compression does to them.
const SAME: u8 = 8;
/// By no more than this, they are the same in a clean recording.
pub(super) const EXACT: u8 = 2;
/// And by at least this, clearly not.
const UNLIKE: u8 = 28;
/// A square is looked into if it has still edges of this many codes. They are evidence from this many, and a thin line
/// that is exactly still, between pixels that change, from this many.
const CLEAR: u8 = 12;
const EDGE: u8 = 40;
const FAINT: u8 = 6;
/// For each code by which a pixel wobbles, it must defy the scene by so many more.
const DEFIANCE_PER_WOBBLE: u8 = 4;
/// A square moves if this share of its pixels change, and the flow leaves at most this share of their difference.
const LEAST_CHANGED: f32 = 0.3;
const MOST_UNEXPLAINED: f32 = 0.7;
/// The other picture's flow leads back if it misses by less than so many cells, and this share of the motion.
const MISS: [f32; 2] = [2.0, 0.3];
/// A scene shows an overlay up if this share of the squares nearby move, by at least so many pixels.
const LEAST_MOVING: f32 = 0.45;
const LEAST_MOTION: f32 = 1.5;
/// With this share, the camera's motion stands in for theirs.
const LEAST_MOVING_WITH_CAMERA: f32 = 0.1;
/// Under a still camera it takes this share, which the ground at a mover's edge does not have.
const LEAST_MOVING_IF_STILL: f32 = 0.8;
/// Where this share of the squares has still detail, that may be the ground, and what moves only a large thing.
const MOST_STILL: f32 = 0.07;
/// Beside a pixel that defies the scene by this much, one that is within this share of that from it is its smooth edge.
const BOLD: u8 = 64;
const EDGE_SHARE: f32 = 0.75;
/// Cells across a square of the picture that is taken as one.
pub(super) const SQUARE: usize = 8;

/// Squares are numbered row by row.
pub(super) struct OverlayStats<'a> {
    pictures: [&'a Pyramid; 2],
    /// The pictures before and after.
    others: &'a [&'a Pyramid],
    /// `None` where too much stands still to tell.
    pub camera: Option<Camera>,
    columns: usize,
    /// Pixels across a square.
    side: usize,
    counts: Vec<Count>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    /// Whether it has edges that are the same in both pictures.
    has_still_edges: bool,
    /// Whether, besides, next to nothing in it changes.
    is_still: bool,
    /// The flow at its middle, if it changes, the flow explains most of that, and the other picture's flow leads back.
    /// In a dissolve or a flash, the flow explains little, or has found something of the same colour far away.
    motion: Option<[f32; 2]>,
}

/// A pixel that is the same in several pictures.
struct StillPixel {
    /// Its place in the picture.
    at: usize,
    /// How much it differs between them.
    wobble: u8,
    /// Whether it is otherwise in the picture before or after, as where a subtitle changes.
    is_new: bool,
    /// How much the scene's motion would have changed it, each way.
    defiance: [u8; 2],
}

/// For each column of some rows, how many pixels change, and how many stay the same on an edge in both pictures.
fn changes_and_edges(pictures: [&Pyramid; 2], rows: Range<usize>) -> [Vec<u16>; 2] {
    let (width, height) = pictures[0].size;
    let [mut changed, mut edges] = [(); 2].map(|()| vec![0u16; width]);
    for y in rows {
        let (beside, below) = (2.min(width), (y + 2).min(height - 1) * width);
        let [own, other] =
            pictures.map(|picture| (&picture.full[y * width..][..width], &picture.full[below..][..width]));
        let (changed, edges) = (&mut changed[..], &mut edges[..]);
        vectorized!(|_| {
            let pixels =
                own.0.iter().zip(&own.0[beside..]).zip(own.1).zip(other.0.iter().zip(&other.0[beside..]).zip(other.1));
            for ((changed, edges), (((a, a_right), a_below), ((b, b_right), b_below))) in
                changed.iter_mut().zip(edges).zip(pixels)
            {
                let edge =
                    a.abs_diff(*a_right).min(b.abs_diff(*b_right)).max(a.abs_diff(*a_below).min(b.abs_diff(*b_below)));
                *changed += u16::from(a.abs_diff(*b) > SAME / 2);
                *edges += u16::from((a.abs_diff(*b) <= SAME / 2) & (edge >= CLEAR));
            }
        });
    }
    [changed, edges]
}

/// For each column of cells, over every other row of a row of squares: how much the pictures differ along `flow`,
/// and in place.
fn differences([a, b]: [&Plane; 2], flow: &[Plane; 2], row: usize) -> [Vec<f32>; 2] {
    let mut sums = [(); 2].map(|()| vec![0.0; a.width.next_multiple_of(LANES)]);
    let [moved, unmoved] = sums.each_mut().map(|sums| &mut sums[..]);
    vectorized!(|simd| for y in (row * SQUARE..a.height.min((row + 1) * SQUARE)).step_by(2) {
        for x in (0..a.width).step_by(LANES) {
            let (own, to_x) = (load(simd, a.row(y), x), load(simd, flow[0].row(y), x) + ramp(simd) + x as f32);
            let there = b.sample_lanes(to_x, load(simd, flow[1].row(y), x) + y as f32);
            store(load(simd, moved, x) + (there - own).abs(), moved, x);
            store(load(simd, unmoved, x) + (load(simd, b.row(y), x) - own).abs(), unmoved, x);
        }
    });
    sums
}

impl<'a> OverlayStats<'a> {
    pub fn new(pictures: [&'a Pyramid; 2], others: &'a [&'a Pyramid], [flow, back]: [&[Plane; 2]; 2]) -> Self {
        let (planes, side) = (pictures.map(|picture| &picture.levels[0]), SQUARE * pictures[0].scale);
        let (width, height) = (planes[0].width, planes[0].height);
        let columns = width.div_ceil(SQUARE);
        let mut counts = vec![Count::default(); columns * height.div_ceil(SQUARE)];
        counts.par_chunks_mut(columns).with_min_len(4).enumerate().for_each(|(row, counts)| {
            let pixels = changes_and_edges(pictures, row * side..pictures[0].size.1.min((row + 1) * side));
            let cells = differences(planes, flow, row);
            for (column, count) in counts.iter_mut().enumerate() {
                let [changed, edges] = pixels
                    .each_ref()
                    .map(|sums| sums[column * side..].iter().take(side).map(|n| usize::from(*n)).sum::<usize>());
                let [moved, unmoved] =
                    cells.each_ref().map(|sums| sums[column * SQUARE..][..SQUARE].iter().sum::<f32>());
                let moves = changed as f32 > LEAST_CHANGED * (side * side) as f32
                    && moved < (MOST_UNEXPLAINED * unmoved).min(f32::from(SAME) * (SQUARE * SQUARE / 2) as f32);
                let (x, y) =
                    ((column * SQUARE + SQUARE / 2).min(width - 1), (row * SQUARE + SQUARE / 2).min(height - 1));
                let motion @ [dx, dy] = flow.each_ref().map(|plane| plane.at(x, y));
                let [back_x, back_y] = back.each_ref().map(|plane| plane.sample(x as f32 + dx, y as f32 + dy));
                let leads_back = (dx + back_x).hypot(dy + back_y) < MISS[0] + MISS[1] * dx.hypot(dy);
                let motion = (moves && leads_back).then_some(motion);
                *count =
                    Count { has_still_edges: edges >= side / 4, is_still: edges >= side && changed < 2 * side, motion };
            }
        });
        let still = counts.iter().filter(|count| count.is_still).count();
        let camera = ((still as f32) < MOST_STILL * counts.len() as f32).then(|| Camera::fit(flow));
        Self { pictures, others, camera, columns, side, counts }
    }

    pub fn squares(&self) -> impl IndexedParallelIterator<Item = usize> {
        (0..self.counts.len()).into_par_iter().with_min_len(128)
    }

    /// A square's top left cell.
    pub fn corner(&self, square: usize) -> (usize, usize) {
        (square % self.columns * SQUARE, square / self.columns * SQUARE)
    }

    /// The squares within `reach` of one.
    pub fn around(&self, square: usize, reach: usize) -> impl Iterator<Item = usize> {
        let near = move |at: usize, count: usize| at.saturating_sub(reach)..count.min(at + reach + 1);
        near(square / self.columns, self.counts.len() / self.columns).flat_map(move |row| {
            near(square % self.columns, self.columns).map(move |column| row * self.columns + column)
        })
    }

    /// The scene's motion, where there is enough to show an overlay up. It is the median of the squares nearby, since
    /// an overlay holds back that of its own.
    pub fn scene(&self, square: usize) -> Option<[f32; 2]> {
        let (mut motions, mut moving, mut all) = ([[0.0; 25]; 2], 0, 0.0);
        for near in self.around(square, 2) {
            all += 1.0;
            if let Some(motion) = self.counts[near].motion {
                [motions[0][moving], motions[1][moving]] = motion;
                moving += 1;
            }
        }
        if (moving as f32)
            < if self.camera_motion(square).is_some() { LEAST_MOVING } else { LEAST_MOVING_IF_STILL } * all
        {
            return self.camera_motion(square).filter(|_| moving as f32 >= LEAST_MOVING_WITH_CAMERA * all);
        }
        let motion = motions.map(|mut all| *all[..moving].select_nth_unstable_by(moving / 2, f32::total_cmp).1);
        Some(motion).filter(|motion| self.is_enough(*motion))
    }

    fn is_enough(&self, [u, v]: [f32; 2]) -> bool {
        u.abs().max(v.abs()) * self.pictures[0].scale as f32 >= LEAST_MOTION
    }

    /// The camera's motion at a square, if that is enough to show an overlay up. Under a still camera, what stays may be
    /// only the ground behind something, so it takes more evidence.
    fn camera_motion(&self, square: usize) -> Option<[f32; 2]> {
        let (x, y) = self.corner(square);
        Some(self.camera?.at((x + SQUARE / 2) as f32, (y + SQUARE / 2) as f32)).filter(|motion| self.is_enough(*motion))
    }

    /// The pixels of a square that are the same in both pictures, and in one of the others if there are any.
    fn still_pixels(&self, square: usize, motion: [f32; 2], mut found: impl FnMut(StillPixel)) {
        let ([a, b], (left, top)) = (self.pictures, self.corner(square));
        let ((width, height), [dx, dy]) = (a.size, motion.map(|cells| (cells * a.scale as f32).round() as isize));
        let (left, top, camera_moves) = (left * a.scale, top * a.scale, self.camera_motion(square).is_some());
        for y in top..height.min(top + self.side) {
            let moved = |x: usize, sign: isize| {
                y.saturating_add_signed(sign * dy).min(height - 1) * width
                    + x.saturating_add_signed(sign * dx).min(width - 1)
            };
            let pixels = a.full[y * width + left..].iter().zip(&b.full[y * width + left..]);
            for (x, (own, other)) in (left..width.min(left + self.side)).zip(pixels) {
                let (at, apart) = (y * width + x, own.abs_diff(*other));
                if apart > SAME {
                    continue;
                }
                let wobbles = self.others.iter().map(|picture| picture.full[at].abs_diff(*own).max(apart));
                let (least, most) = (wobbles.clone().min().unwrap_or(apart), wobbles.max().unwrap_or(apart));
                if least > SAME {
                    continue;
                }
                let defiance = [b.full[moved(x, 1)], a.full[moved(x, -1)]].map(|scene| own.abs_diff(scene));
                // Three pictures agree by chance more often than four, so that counts only for something bold and exact.
                let is_new = most > SAME;
                if !is_new || camera_moves && least <= EXACT && defiance[0].max(defiance[1]).max(most) >= BOLD {
                    found(StillPixel { at, wobble: if is_new { least } else { most }, is_new, defiance });
                }
            }
        }
    }

    /// The places of the pixels two to the left and right of one, and two above and below.
    fn beside(&self, at: usize) -> [[usize; 2]; 2] {
        let picture = self.pictures[0];
        [2, 2 * picture.size.0].map(|step| [at.saturating_sub(step), (at + step).min(picture.full.len() - 1)])
    }

    /// The strongest edge that a pixel lies on in both pictures.
    fn edge(&self, at: usize) -> u8 {
        let [a, b] = self.pictures.map(|picture| &picture.full);
        self.beside(at)
            .as_flattened()
            .iter()
            .map(|other| a[at].abs_diff(a[*other]).min(b[at].abs_diff(b[*other])))
            .fold(0, u8::max)
    }

    /// How many of its pixels defy the scene's motion both ways, and lie on a still edge or a thin still line.
    pub fn evidence(&self, square: usize) -> usize {
        let Some(motion) = self.counts[square].has_still_edges.then(|| self.scene(square)).flatten() else { return 0 };
        let ([a, b], mut count, camera_moves) = (self.pictures, 0, self.camera_motion(square).is_some());
        self.still_pixels(square, motion, |StillPixel { at, wobble, is_new, defiance: [after, before] }| {
            let is_thin = || {
                self.beside(at)
                    .iter()
                    .any(|sides| sides.iter().all(|other| a.full[*other].abs_diff(b.full[*other]) > SAME / 2))
            };
            let clear = match is_new {
                true => BOLD,
                false if camera_moves && wobble <= EXACT && is_thin() => FAINT,
                false => EDGE,
            };
            count += usize::from(after.min(before) >= clear.min(UNLIKE) && self.edge(at) >= clear);
        });
        count
    }

    /// Whether a square and those beside it have more `evidence` than chance explains. A thin mark may lie across several.
    pub fn has_overlay(&self, square: usize, evidence: &[usize]) -> bool {
        evidence[square] >= self.side / 4
            && self.around(square, 1).map(|near| evidence[near]).sum::<usize>() >= self.side
    }

    /// The places of a square's pixels that are part of an overlay: those that stay the same although the scene's `motion`
    /// would change them, and their smooth edges. Then those of all that stay the same.
    pub fn covered(&self, square: usize, motion: [f32; 2]) -> [Vec<usize>; 2] {
        let ([a, b], mut covered, mut still) = (self.pictures, Vec::new(), Vec::new());
        self.still_pixels(square, motion, |StillPixel { at, wobble, defiance: [after, before], .. }| {
            // Along a line of text, the motion may only lead to another letter.
            let contrast = after.max(before).max(Some(self.edge(at)).filter(|edge| *edge >= BOLD).unwrap_or(0));
            still.push(at);
            covered.extend((contrast >= SAME + DEFIANCE_PER_WOBBLE * wobble).then_some(at));
            if contrast >= BOLD && wobble <= SAME / 2 {
                let is_like = |picture: &Pyramid, other: usize| {
                    picture
                        .full
                        .get(other)
                        .is_some_and(|code| f32::from(code.abs_diff(a.full[at])) < EDGE_SHARE * f32::from(contrast))
                };
                let beside = [at.wrapping_sub(1), at + 1, at.wrapping_sub(a.size.0), at + a.size.0].into_iter();
                covered.extend(beside.filter(|other| {
                    is_like(a, *other) && is_like(b, *other) && a.full[*other].abs_diff(a.full[at]) > SAME
                }));
            }
        });
        [covered, still]
    }
}
