//! Where the camera pointed in each frame, or where a subject went.

mod consensus;
mod corner;
mod levels;
mod patch;
mod view;

use std::collections::VecDeque;

use rayon::prelude::*;

use self::consensus::InlierVote;
use self::corner::{Corner, Found};
use self::levels::{Levels, coarse_shift};
pub use self::view::View;
use crate::{Error, Frame, Point, Subject};

/// Once the still corners are known, this many of them are enough.
const FOLLOWED: usize = 250;

/// Finds each frame's [`View`]. Push every frame, [`pop`](Self::pop) at will, and [`finish`](Self::finish).
///
/// Corners of the first frame are looked for in every other, so errors do not add up.
#[derive(Default)]
pub struct Aligner {
    subject: Option<(Point, Subject)>,
    is_rough: bool,
    first: Option<((usize, usize), Levels)>,
    corners: Vec<Corner>,
    points: Vec<[f32; 2]>,
    /// The latest frame that could be aligned, in cells, and where each corner was in it.
    latest: Option<(View, Vec<Found>)>,
    trust: Vec<f32>,
    is_settled: bool,
    unsettled: Vec<Vec<Found>>,
    views: VecDeque<Option<View>>,
}

impl Aligner {
    /// The frames after the first that are watched before it is settled which corners stand still.
    pub const MOST_HELD: usize = 64;

    /// Locks on what stands still.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same from few corners, which is quicker, and enough to tell whether the camera moves.
    pub fn rough() -> Self {
        Self { is_rough: true, ..Self::default() }
    }

    /// Locks on the thing at `point` of the first frame, by shifting alone.
    pub fn following(point: Point) -> Self {
        Self { subject: Some((point, Subject::new(point))), ..Self::default() }
    }

    /// Takes the next frame, which is as large as the first.
    pub fn push(&mut self, frame: &Frame) -> Result<(), Error> {
        self.first.as_ref().map_or(Ok(()), |(size, _)| frame.check_size(*size))?;
        let levels = Levels::new(frame);
        let size = [frame.width(), frame.height()].map(|side| side as f32 / levels.scale as f32);
        let in_cells = |point: Point| [0, 1].map(|n| point.get()[n] * size[n] - 0.5);
        let subject = self.subject.as_mut().map(|(start, subject)| [*start, subject.follow(frame)].map(in_cells));
        if self.first.is_none() {
            self.begin(&levels, subject.map(|[start, _]| start));
            self.views.push_back(Some(View::FIRST));
            self.first = Some((frame.size(), levels));
        } else if let Some([start, now]) = subject {
            let view = self.follow(&levels, [now[0] - start[0], now[1] - start[1]]);
            self.views.push_back(Some(levels.in_pixels(view)));
        } else {
            self.track(&levels);
        }
        Ok(())
    }

    /// The next frame's view, once it is known. That is `None` for a frame that cannot be aligned, and
    /// [`View::FIRST`] for the first.
    pub fn pop(&mut self) -> Option<Option<View>> {
        self.views.pop_front()
    }

    /// The views that have not been popped.
    pub fn finish(mut self) -> Vec<Option<View>> {
        self.settle();
        self.views.into()
    }

    fn begin(&mut self, levels: &Levels, subject: Option<[f32; 2]>) {
        let (width, height) = levels.size();
        let count = if self.is_rough { 150 } else { 800 };
        self.corners = match subject {
            None => Corner::all(levels, [0..width, 0..height], (width * height / count).isqrt().max(8)),
            Some(point) => {
                let reach = (width.min(height) / 40).max(4);
                Corner::all(
                    levels,
                    point.map(|at| (at as usize).saturating_sub(reach)..at as usize + reach + 1),
                    reach / 2 + 1,
                )
            }
        };
        self.points = self.corners.iter().map(|corner| corner.point).collect();
        self.trust = vec![1.0; self.corners.len()];
    }

    /// The median shift of the subject's corners, which are looked for where the `rough` one puts them.
    fn follow(&self, levels: &Levels, rough: [f32; 2]) -> View {
        let shifts = self.corners.iter().filter_map(|corner| {
            let (seen, _) = corner.find(levels, [0, 1].map(|n| corner.point[n] + rough[n]), &View::FIRST, 2)?;
            Some([0, 1].map(|n| seen[n] - corner.point[n]))
        });
        let shifts: Vec<_> = shifts.collect();
        let [x, y] = [0, 1].map(|n| {
            let mut along: Vec<_> = shifts.iter().map(|shift| shift[n]).collect();
            along.sort_by(f32::total_cmp);
            f64::from(
                *along.get(along.len() / 2).filter(|_| 3 * along.len() >= self.corners.len()).unwrap_or(&rough[n]),
            )
        });
        View::shifted(x, y)
    }

    fn vote(&self, levels: &Levels) -> InlierVote<'_> {
        InlierVote { size: levels.size(), points: &self.points }
    }

    /// Looks for each corner where it was `before`, or else where `view` puts it. Then again where the others say.
    fn search(&self, levels: &Levels, view: &View, before: &[Found]) -> (Option<View>, Vec<Found>) {
        let corners = self.corners.par_iter().enumerate();
        let mut found: Vec<_> = corners
            .map(|(n, corner)| {
                let start = before.get(n).copied().flatten().map_or_else(|| view.at(corner.point), |(seen, _)| seen);
                (self.trust[n] > 0.01).then(|| corner.find(levels, start, view, 5)).flatten()
            })
            .collect();
        let Some(next) = self.vote(levels).view(&found, &self.trust) else { return (None, found) };
        let turn = |view: &View| view.0[1][0] - view.0[0][1];
        let has_turned = (turn(&next) - turn(view)).abs() > 0.03;
        found.par_iter_mut().zip(&self.corners).zip(&self.trust).for_each(|((found, corner), trust)| {
            if *trust > 0.01 && (has_turned || found.is_none_or(|(seen, _)| next.miss(corner.point, seen) > 2.0)) {
                let again = corner.find(levels, next.at(corner.point), &next, 1);
                *found = again.filter(|again| found.is_none_or(|found| again.1 > found.1 - 0.01)).or(*found);
            }
        });
        (Some(next), found)
    }

    fn track(&mut self, levels: &Levels) {
        let (view, before) = self.latest.as_ref().map_or((&View::FIRST, &[][..]), |(view, before)| (view, before));
        let mut result = self.search(levels, view, before);
        if let (None, Some((_, first))) = (result.0, &self.first) {
            let [x, y] = coarse_shift(first, levels);
            result = self.search(levels, &View::shifted(x, y), &[]);
        }
        self.latest = result.0.map(|view| (view, result.1.clone())).or(self.latest.take());
        if self.is_settled {
            return self.views.push_back(result.0.map(|view| levels.in_pixels(view)));
        }
        self.unsettled.push(result.1);
        if self.unsettled.len() == Self::MOST_HELD {
            self.settle();
        }
    }

    fn settle(&mut self) {
        let (Some((_, levels)), frames) = (&self.first, std::mem::take(&mut self.unsettled)) else { return };
        let vote = InlierVote { size: levels.size(), points: &self.points };
        let everyone = vec![1.0; self.points.len()];
        if !std::mem::replace(&mut self.is_settled, true) && !frames.is_empty() {
            let most = |trust: &[f32]| trust.iter().copied().fold(1e-9, f32::max);
            let still = vote
                .still_corners(&frames)
                .filter(|trust| trust.iter().filter(|own| **own > 0.1 * most(trust)).count() >= 8);
            self.trust = still.map_or(everyone, |trust| {
                let most = most(&trust);
                trust.into_iter().map(|own| own / most).collect()
            });
        }
        self.views.par_extend(
            frames.par_iter().map(|frame| vote.view(frame, &self.trust).map(|view| levels.in_pixels(view))),
        );
        let trusted = self.trust.iter_mut().filter(|trust| **trust > 0.1).collect::<Vec<_>>();
        let step = trusted.len().div_ceil(FOLLOWED);
        trusted.into_iter().enumerate().filter(|(n, _)| n % step != 0).for_each(|(_, trust)| *trust = 0.0);
    }
}
