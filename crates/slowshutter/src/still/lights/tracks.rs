//! Which light of one frame is which of the next.

use rayon::prelude::*;

use super::spots::{Spot, Spots};
use super::{distance, near};
use crate::Flow;

/// Where each light that was paired last time arrived, and by what step. In order of row.
#[derive(Default)]
pub(super) struct Tracks(Vec<([f32; 2], [f32; 2])>);

impl Tracks {
    /// The lights that are each other's clear first choice. A wrong line is worse than a gap.
    pub fn advance<'a>(
        &mut self,
        gone: &'a Spots,
        come: &'a Spots,
        flow: &Flow,
        size: (usize, usize),
    ) -> Vec<[&'a Spot; 2]> {
        let choices = gone.lights.par_iter().map(|spot| self.choose(spot, &gone.clutter, &come.lights, flow, size));
        let mut suitors = vec![None::<(f32, &Spot)>; come.lights.len()];
        for (from, choice) in gone.lights.iter().zip(choices.collect::<Vec<_>>()) {
            if let Some((cost, to)) = choice {
                suitors[to] = suitors[to].filter(|best| best.0 <= cost).or(Some((cost, from)));
            }
        }
        let pairs: Vec<_> =
            suitors.into_iter().zip(&come.lights).filter_map(|(from, to)| Some([from?.1, to])).collect();
        self.0 = pairs.iter().map(|[from, to]| (to.centre, [0, 1].map(|n| to.centre[n] - from.centre[n]))).collect();
        pairs
    }

    /// The cost and the number of the light that `spot` has clearly become.
    fn choose(
        &self,
        spot: &Spot,
        clutter: &[[f32; 2]],
        come: &[Spot],
        flow: &Flow,
        (width, height): (usize, usize),
    ) -> Option<(f32, usize)> {
        let ([x, y], radius) = (spot.centre, (spot.pixels.len() as f32).sqrt());
        let tracks = &self.0[near(&self.0, |track| track.0[1], y, 2.0)];
        let tracked = tracks.iter().find(|track| distance(track.0, spot.centre) < 2.0).map(|track| track.1);
        // A guess may not be off by enough to take a neighbour for the light itself.
        let reach = (width.max(height) as f32 / 6.0).min(16.0 * radius);
        let others =
            clutter[near(clutter, |other| other[1], y, 2.0 * reach)].iter().filter(|other| **other != spot.centre);
        let alone = others.map(|other| distance(*other, spot.centre) / 2.0).fold(reach, f32::min);
        let slack = |step: [f32; 2]| (2.0 + radius / 2.0 + 0.4 * distance(step, [0.0; 2])).min(alone);
        let flowed = Some(flow.at(x + 0.5, y + 0.5)).filter(|step| distance(*step, [0.0; 2]) > 1.0);
        let guesses = [
            tracked.map(|step| (step, slack(step), 0.0)),
            flowed.map(|step| (step, slack(step), 0.3)),
            Some(([0.0; 2], alone, 0.6)),
        ];
        let mut costs = Vec::new();
        for (step, slack, doubt) in guesses.into_iter().flatten() {
            for n in near(come, |other| other.centre[1], y + step[1], slack) {
                let miss = distance(come[n].centre, [x + step[0], y + step[1]]) / slack;
                let dissimilarity = spot.dissimilarity(&come[n]);
                costs.extend((miss < 1.0 && dissimilarity < 0.5).then_some((doubt + miss + dissimilarity, n)));
            }
        }
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        costs.first().copied().filter(|best| costs.iter().all(|other| other.1 == best.1 || other.0 > best.0 + 0.1))
    }
}
