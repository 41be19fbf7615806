//! Which corners stand still: those that agree with one camera motion in nearly every frame.

use rayon::prelude::*;

use super::View;
use super::corner::Found;

/// A view that fewer corners agree with is chance.
const FEWEST: usize = 6;

/// The corners of the first frame, which vote on each view.
pub(super) struct InlierVote<'a> {
    pub size: (usize, usize),
    pub points: &'a [[f32; 2]],
}

/// From 1 for a corner that is where it should be, to 0 for one that is off by much more than `slack` cells.
fn agreement(view: &View, point: [f32; 2], found: Found, slack: f32) -> f32 {
    found.map_or(0.0, |(seen, _)| (1.0 + view.miss(point, seen) / (slack * slack)).powi(-2))
}

/// Four of `among`, the same for the same `round`.
fn draw(among: &[usize], round: usize) -> [usize; 4] {
    [0, 1, 2, 3].map(|n| {
        let mixed = (4 * round as u64 + n + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        among[((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) as usize % among.len()]
    })
}

fn best_of<T: Send>(rounds: usize, attempt: impl Fn(usize) -> Option<(f32, T)> + Sync) -> Option<(f32, T)> {
    let attempts: Vec<_> = (0..rounds).into_par_iter().filter_map(&attempt).collect();
    attempts.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
}

impl InlierVote<'_> {
    fn through(&self, frame: &[Found], corners: [usize; 4]) -> Option<View> {
        let sightings = corners.map(|n| frame[n].map(|(seen, _)| (self.points[n], seen, 1.0)));
        sightings.iter().all(Option::is_some).then(|| View::fit(self.size, sightings.into_iter().flatten())).flatten()
    }

    fn votes(&self, view: &View, frame: &[Found], trust: &[f32], slack: f32) -> impl Iterator<Item = f32> {
        (0..frame.len()).map(move |n| {
            if trust[n] > 0.0 { trust[n] * agreement(view, self.points[n], frame[n], slack) } else { 0.0 }
        })
    }

    /// Fits again and again, each time to the corners that agree with the last fit.
    fn polish(&self, mut view: View, frame: &[Found], trust: &[f32], slacks: &[f32]) -> Option<View> {
        for slack in slacks {
            let votes = self.votes(&view, frame, trust, *slack).zip(self.points).zip(frame);
            let sightings = votes.filter_map(|((vote, point), found)| {
                // A patch that looks less alike is placed less exactly.
                found
                    .filter(|_| vote > 1e-3)
                    .map(|(seen, correlation)| (*point, seen, vote * 0.05 / (1.03 - correlation)))
            });
            view = View::fit(self.size, sightings)?;
        }
        Some(view)
    }

    /// The view of one frame that the most trusted corners agree with.
    pub fn view(&self, frame: &[Found], trust: &[f32]) -> Option<View> {
        let most = trust.iter().copied().fold(0.0, f32::max);
        let among: Vec<_> = (0..frame.len()).filter(|n| frame[*n].is_some() && trust[*n] > 0.1 * most).collect();
        if among.len() < FEWEST {
            return None;
        }
        let (_, view) = best_of(48, |round| {
            let view = self.through(frame, draw(&among, round))?;
            Some((self.votes(&view, frame, trust, 1.0).sum(), view))
        })?;
        let view = self.polish(view, frame, trust, &[1.5, 0.8, 0.5, 0.3])?;
        let agreeing = among.iter().filter(|n| agreement(&view, self.points[**n], frame[**n], 2.0) > 0.5).count();
        let trusted = trust.iter().filter(|trust| **trust > 0.1 * most).count();
        (agreeing >= FEWEST.max(trusted / 25).max(among.len() / 8)).then_some(view)
    }

    /// For each corner, how well it keeps to `views` over all those frames.
    fn record(&self, frames: &[&[Found]], views: &[Option<View>], allowed: &[f32], slack: f32) -> Vec<f32> {
        let mut record = vec![0.0; self.points.len()];
        for (frame, view) in frames.iter().zip(views) {
            view.inspect(|view| {
                record.iter_mut().zip(self.votes(view, frame, allowed, slack)).for_each(|(sum, vote)| *sum += vote)
            });
        }
        record.into_iter().map(|sum| (sum / frames.len() as f32).powi(3)).collect()
    }

    /// The largest group among the `allowed` corners that moves as one: its size, how far it moves, and its corners.
    fn group(&self, frames: &[&[Found]], allowed: &[f32]) -> Option<(f32, f32, Vec<f32>)> {
        let seen = |n: usize| frames.iter().filter(|frame| frame[n].is_some()).count();
        let most = (0..allowed.len()).filter(|n| allowed[*n] > 0.0).map(seen).max()?;
        let among: Vec<_> = (0..allowed.len()).filter(|n| allowed[*n] > 0.0 && 4 * seen(*n) >= 3 * most).collect();
        let (_, mut views) = best_of(200, |round| {
            let views: Vec<_> = frames.iter().map(|frame| self.through(frame, draw(&among, round))).collect();
            Some((self.record(frames, &views, allowed, 0.6).iter().sum(), views))
        })?;
        let mut trust = self.record(frames, &views, allowed, 1.0);
        for slack in [0.8, 0.6, 0.5] {
            views = frames.iter().map(|frame| self.view(frame, &trust)).collect();
            trust = self.record(frames, &views, allowed, slack);
        }
        let moved = views.iter().flatten().map(|view| view.distance(self.size)).sum::<f32>();
        Some((trust.iter().sum(), moved / views.iter().flatten().count() as f32, trust))
    }

    /// For each corner, from 0 to 1, how surely it stands still in these frames.
    ///
    /// Stars, a cloud bank or a train also move as one. A hand stays on its target, so of two such groups the one
    /// that moves far less is the ground, even if it is the smaller.
    pub fn still_corners(&self, frames: &[Vec<Found>]) -> Option<Vec<f32>> {
        let some: Vec<_> =
            frames.iter().rev().step_by(frames.len().div_ceil(10).max(1)).map(|frame| &frame[..]).collect();
        let (size, moved, first) = self.group(&some, &vec![1.0; self.points.len()])?;
        let rest: Vec<_> = first.iter().map(|trust| if *trust < 0.02 { 1.0 } else { 0.0 }).collect();
        let other = self.group(&some, &rest).filter(|other| other.0 > (0.04 * size).max(4.0) && other.1 < 0.6 * moved);
        Some(other.map_or(first, |other| other.2))
    }
}
