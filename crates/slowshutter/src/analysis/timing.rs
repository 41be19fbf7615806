//! Which moment each picture of a clip shows. It works from steps between frames, and never sees a pixel.
//!
//! A run of frames with one picture is a *repeat* if the source failed to update: either the next step catches up, or
//! it is part of a cadence. Its picture is then one instant, and motion goes on through the run. Any other run is a
//! *hold*: motion arrives in its first frame and leaves from its last.

use std::ops::RangeInclusive;

use super::Options;
use crate::{Plan, Repeats, Span, Time};

/// A lone frame that lasts this many usual periods stands for a run, as where a recorder writes only what changes.
const LONG_FRAME: f64 = 2.5;
/// A step catches up if it is at least this power of its run's length times the steps around it. At 1 it would have to
/// be exact, and at 0.5 it is as near to a stall as to a hold.
const CATCH_UP: f32 = 0.6;
/// The same against the step on each side alone, so that a flick that starts fast is not taken for one.
const CATCH_UP_ON_EACH_SIDE: f32 = 0.35;
/// Where the speeds before and after differ by more than this factor, one move has ended and another begun.
const MOST_SPEED_CHANGE: f32 = 3.0;
/// A step this many times further than catching up would take is a jump.
const OVERSHOOT: f32 = 2.0;
/// How far, in frames, evening out a cadence may move an instant. It stays within its frame.
const MOST_SHIFT: f64 = 0.45;

/// What lies between a frame and the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    /// They show one picture.
    Same,
    /// They show different pictures of one scene.
    New,
    /// A cut, or an end of the clip.
    Edge,
    /// It is too far away to be looked at.
    Unknown,
}

/// What is known of the frames around one, which is number 0.
pub(super) trait Evidence {
    type Error;

    /// For frame 0, or a frame beside a step that is [`Step::Same`] or [`Step::New`].
    fn span(&self, n: i32) -> Span;
    /// Into frame `n`.
    fn step(&self, n: i32) -> Result<Step, Self::Error>;
    /// How far things move in that step, in any one unit.
    fn distance(&self, n: i32) -> Result<f32, Self::Error>;
}

/// A part of a frame's time in which one picture turns into the next.
pub(crate) struct Interval {
    pub span: Span,
    /// The moments that the two pictures show. At the end of a scene, `span` goes past them.
    pub instants: [Time; 2],
    /// The first frame of the second picture.
    pub(super) step: i32,
    /// The steps before and after that the motion goes on through, and their lengths over its own.
    pub(super) beyond: [Option<(i32, f32)>; 2],
}

/// Frames that show one picture, as far as they have been followed.
#[derive(Clone, Copy)]
struct Run {
    first: i32,
    last: i32,
    /// The steps into it and out of it.
    bounds: [Step; 2],
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Single,
    /// A repeat that the next step catches up on.
    Stall,
    /// A repeat among others like it.
    Cadence,
    Hold,
}

const BEFORE: usize = 0;
const AFTER: usize = 1;
/// No limit but that of the evidence.
const ALL: RangeInclusive<i32> = i32::MIN..=i32::MAX;

impl Run {
    fn count(self) -> i32 {
        self.last - self.first + 1
    }

    fn is_whole(self) -> bool {
        !self.bounds.contains(&Step::Unknown)
    }

    /// The number of the step into it or out of it.
    fn step(self, side: usize) -> i32 {
        [self.first, self.last + 1][side]
    }
}

/// The run of frame `n`, as far as it lies among the frames in `view`.
fn run<E: Evidence>(evidence: &E, n: i32, view: &RangeInclusive<i32>) -> Result<Run, E::Error> {
    let step = |n: i32| if view.contains(&(n - 1)) && view.contains(&n) { evidence.step(n) } else { Ok(Step::Unknown) };
    let mut run = Run { first: n, last: n, bounds: [step(n)?, step(n + 1)?] };
    while run.bounds[BEFORE] == Step::Same {
        run.first -= 1;
        run.bounds[BEFORE] = step(run.first)?;
    }
    while run.bounds[AFTER] == Step::Same {
        run.last += 1;
        run.bounds[AFTER] = step(run.last + 1)?;
    }
    Ok(run)
}

/// The run on one side of another, if the scene goes on.
fn beside<E: Evidence>(
    evidence: &E,
    own: Run,
    side: usize,
    view: &RangeInclusive<i32>,
) -> Result<Option<Run>, E::Error> {
    let n = [own.first - 1, own.last + 1][side];
    (own.bounds[side] == Step::New && view.contains(&n)).then(|| run(evidence, n, view)).transpose()
}

/// The frames that show the pictures before and after the two of step `n`.
pub(super) fn pictures_beside<E: Evidence>(evidence: &E, n: i32) -> Result<[Option<i32>; 2], E::Error> {
    let (first, second) = (run(evidence, n - 1, &ALL)?, run(evidence, n, &ALL)?);
    Ok([
        (first.bounds[BEFORE] == Step::New).then_some(first.first - 1),
        (second.bounds[AFTER] == Step::New).then_some(second.last + 1),
    ])
}

struct Timing<'a, E> {
    evidence: &'a E,
    options: Options,
}

impl<E: Evidence> Timing<'_, E> {
    fn span(&self, run: Run) -> Span {
        Span { start: self.evidence.span(run.first).start, end: self.evidence.span(run.last).end }
    }

    /// How many usual frames it lasts.
    fn length(&self, run: Run) -> i32 {
        let periods = self.span(run).duration().as_secs_f64() * self.options.rate.as_f64();
        if run.count() == 1 && periods < LONG_FRAME { 1 } else { run.count().max(periods.round() as i32) }
    }

    fn kind(&self, run: Run) -> Result<Kind, E::Error> {
        let reach = self.options.reach();
        if run.is_whole() && self.length(run) == 1 {
            return Ok(Kind::Single);
        } else if self.options.repeats == Repeats::Keep
            || !run.is_whole()
            || run.count() > reach - 2
            || self.span(run).duration() > Plan::PAUSE
        {
            return Ok(Kind::Hold);
        }
        // Only what each of its frames can see, and the frame after, so that they all find the same.
        let view = run.last + 1 - reach..=run.first + reach;
        Ok(if self.is_in_cadence(run, &view)? || self.is_periodic(run, &view)? {
            Kind::Cadence
        } else if self.catches_up(run, &view)? {
            Kind::Stall
        } else {
            Kind::Hold
        })
    }

    /// Whether it is among runs of about its own length, with single steps between: pulldown, or animation on twos.
    fn is_in_cadence(&self, run: Run, view: &RangeInclusive<i32>) -> Result<bool, E::Error> {
        let is_like = |own: Run, other: Run| {
            let (length, others) = (self.length(own), self.length(other));
            // A run that is cut short may have been longer.
            let least = if other.bounds == [Step::New; 2] { 2.max(length - 1 - length / 6) } else { 1 };
            (least..=length + 1 + length / 6).contains(&others)
        };
        Ok(match [beside(self.evidence, run, BEFORE, view)?, beside(self.evidence, run, AFTER, view)?] {
            [Some(before), Some(after)] => {
                is_like(run, before) && is_like(run, after) && self.length(before) + self.length(after) > 2
            }
            // At the end of a scene, the two runs on its one side must show the cadence.
            [Some(near), None] | [None, Some(near)] => {
                let far = beside(self.evidence, near, usize::from(near.first > run.first), view)?;
                self.length(near) > 1
                    && far.is_some_and(|far| is_like(near, far) && self.length(far) > 1)
                    && is_like(near, run)
            }
            [None, None] => false,
        })
    }

    /// Whether it is the one frame in every few that is shown twice, as where 24 or 25 fps is played at 30.
    fn is_periodic(&self, own: Run, view: &RangeInclusive<i32>) -> Result<bool, E::Error> {
        let singles_until_next = |side: usize| {
            let (mut run, mut singles) = (own, 0);
            while let Some(next) = beside(self.evidence, run, side, view)? {
                if next.count() > 1 {
                    return Ok((next.count() == 2).then_some(singles));
                }
                (run, singles) = (next, singles + 1);
            }
            Ok(None)
        };
        Ok(own.count() == 2 && {
            let before = singles_until_next(BEFORE)?;
            before.is_some() && before == singles_until_next(AFTER)?
        })
    }

    /// Whether the step after it goes as far as the motion around it would have gone meanwhile.
    fn catches_up(&self, run: Run, view: &RangeInclusive<i32>) -> Result<bool, E::Error> {
        let (before, after) = (beside(self.evidence, run, BEFORE, view)?, beside(self.evidence, run, AFTER, view)?);
        let Some((before, after)) = before.zip(after) else { return Ok(false) };
        let speed = |run: Run| Ok(self.evidence.distance(run.step(AFTER))? / self.length(run) as f32);
        let earlier = speed(before)?;
        let later = if after.bounds[AFTER] == Step::New { speed(after)? } else { earlier };
        let (step, length) = (self.evidence.distance(run.step(AFTER))?, self.length(run) as f32);
        Ok((length.powf(CATCH_UP)..=OVERSHOOT * length).contains(&(step / (earlier * later).sqrt()))
            && earlier.max(later) <= MOST_SPEED_CHANGE * earlier.min(later)
            && step >= earlier.max(later) * length.powf(CATCH_UP_ON_EACH_SIDE))
    }

    /// In a cadence, a recorder has put each picture off until its own next frame. The mean of the starts of the runs
    /// around one undoes that. This is how much later than its start the mean is, in seconds.
    fn shift(&self, run: Run) -> Result<f64, E::Error> {
        // Each of these cancels a pattern that repeats every two runs, and the wider also one that does every four.
        const TAPS: [&[f64]; 2] = [&[0.25, 0.25, 0.125], &[0.5, 0.25]];
        let mut runs = [None, None, Some(run), None];
        for (at, side, nearer) in [(1, BEFORE, 2), (0, BEFORE, 1), (3, AFTER, 2)] {
            runs[at] = runs[nearer].map(|nearer| beside(self.evidence, nearer, side, &ALL)).transpose()?.flatten();
        }
        if runs.iter().flatten().all(|run| run.count() == 1) {
            return Ok(0.0);
        }
        // The length of each run whose start and end are both those of pictures in the cadence.
        let mut lengths = [None; 4];
        for (length, run) in lengths.iter_mut().zip(runs).filter_map(|(length, run)| Some((length, run?))) {
            let is_even = run.bounds == [Step::New; 2] && matches!(self.kind(run)?, Kind::Single | Kind::Cadence);
            *length = is_even.then(|| self.span(run).duration().as_secs_f64());
        }
        let shift = TAPS.iter().find_map(|taps| {
            let outward =
                (1..taps.len()).map(|n| Some((lengths[1 + n]? - lengths[2 - n]?) * taps[n..].iter().sum::<f64>()));
            outward.sum::<Option<f64>>()
        });
        Ok(shift.unwrap_or(0.0))
    }

    /// When motion arrives at its picture, and when it leaves.
    fn instants(&self, run: Run) -> Result<[Time; 2], E::Error> {
        let (first, last) = (self.evidence.span(run.first), self.evidence.span(run.last));
        let half = |frame: Span| {
            let is_long = frame.duration().as_secs_f64() * self.options.rate.as_f64() >= LONG_FRAME;
            if is_long { self.options.rate.period() } else { frame.duration() }.times(0.5)
        };
        let shift = match self.kind(run)? {
            Kind::Hold => return Ok([first.start + half(first), last.end - half(last)]),
            Kind::Stall => 0.0,
            Kind::Single | Kind::Cadence => self.shift(run)? / first.duration().as_secs_f64(),
        };
        Ok([first.middle() + first.duration().times(shift.clamp(-MOST_SHIFT, MOST_SHIFT)); 2])
    }

    /// The part of frame 0 in which the picture of `from` turns into that of `to`, if there is any.
    fn interval(&self, from: Run, to: Run) -> Result<Option<Interval>, E::Error> {
        let (runs, instants) = ([from, to], [self.instants(from)?[AFTER], self.instants(to)?[BEFORE]]);
        let is_moving = [self.kind(from)? != Kind::Hold, self.kind(to)? != Kind::Hold];
        // With nothing beyond it, the motion carries on to the end of the scene, so its first frame is blurred too.
        let edges = [self.span(from).start, self.span(to).end];
        let [start, end] = [BEFORE, AFTER].map(|side| {
            if is_moving[side] && runs[side].bounds[side] == Step::Edge { edges[side] } else { instants[side] }
        });
        let Some(span) = self.evidence.span(0).overlap(Span { start, end }) else { return Ok(None) };
        let mut beyond = [None; 2];
        for side in [BEFORE, AFTER].into_iter().filter(|side| is_moving[*side]) {
            if let Some(other) = beside(self.evidence, runs[side], side, &ALL)? {
                let length = (self.instants(other)?[1 - side] - instants[side]).as_secs_f64().abs();
                beyond[side] =
                    Some((runs[side].step(side), (length / (instants[1] - instants[0]).as_secs_f64()) as f32));
            }
        }
        Ok(Some(Interval { span, instants, step: to.first, beyond }))
    }
}

/// The parts of frame 0 in which its picture is being reached, and left.
pub(super) fn intervals<E: Evidence>(evidence: &E, options: Options) -> Result<[Option<Interval>; 2], E::Error> {
    let (timing, own) = (Timing { evidence, options }, run(evidence, 0, &ALL)?);
    let arriving = beside(evidence, own, BEFORE, &ALL)?.map(|before| timing.interval(before, own)).transpose()?;
    let leaving = beside(evidence, own, AFTER, &ALL)?.map(|after| timing.interval(own, after)).transpose()?;
    Ok([arriving.flatten(), leaving.flatten()])
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use super::*;
    use crate::{Cuts, FrameRate, Motion, Quality};

    /// The place that each frame shows, and which frame is number 0.
    struct Places<'a>(&'a [f32], i32);

    fn rate() -> FrameRate {
        FrameRate::new(60, 1).unwrap()
    }

    impl Places<'_> {
        fn get(&self, n: i32) -> Option<f32> {
            self.0.get(usize::try_from(self.1 + n).ok()?).copied()
        }
    }

    impl Evidence for Places<'_> {
        type Error = Infallible;

        fn span(&self, n: i32) -> Span {
            rate().span((self.1 + n).into())
        }

        fn step(&self, n: i32) -> Result<Step, Infallible> {
            Ok(match self.get(n - 1).zip(self.get(n)) {
                _ if !(-7..=8).contains(&n) => Step::Unknown,
                Some((before, own)) if before == own => Step::Same,
                Some(_) => Step::New,
                None => Step::Edge,
            })
        }

        fn distance(&self, n: i32) -> Result<f32, Infallible> {
            Ok((self.get(n).unwrap() - self.get(n - 1).unwrap()).abs())
        }
    }

    /// The place that is rebuilt for the middle of each frame.
    fn rebuilt(places: &[f32], repeats: Repeats) -> Vec<f32> {
        let options =
            Options { cuts: Cuts::Ignore, motion: Motion::Flow, repeats, quality: Quality::Default, rate: rate() };
        let place = |n: i32| {
            let (evidence, middle) = (Places(places, n), rate().span(n.into()).middle());
            let found =
                intervals(&evidence, options).unwrap().into_iter().flatten().find(|own| own.span.contains(middle));
            found.map_or(places[n as usize], |Interval { instants: [from, to], step, .. }| {
                let share = ((middle - from).as_secs_f64() / (to - from).as_secs_f64()) as f32;
                evidence.get(step - 1).unwrap() * (1.0 - share) + evidence.get(step).unwrap() * share
            })
        };
        (0..places.len() as i32).map(place).collect()
    }

    #[test]
    fn every_cadence_gives_even_motion() {
        for pictures in [30, 24, 20, 15, 12, 10, 40, 45, 48, 50] {
            let places: Vec<_> = (0..60).map(|n| (n * pictures / 60) as f32).collect();
            let (found, step) = (rebuilt(&places, Repeats::Detect), pictures as f32 / 60.0);
            let worst =
                found[14..46].windows(2).map(|pair| ((pair[1] - pair[0]) / step - 1.0).abs()).fold(0.0, f32::max);
            assert!(worst < 0.21, "{pictures} in 60: {found:?}");
            assert_eq!(rebuilt(&places, Repeats::Keep), places);
        }
    }

    #[test]
    fn a_stall_that_catches_up_is_rebuilt() {
        for stall in 1..=5 {
            let places: Vec<_> = (0..20).map(|n| if (8..8 + stall).contains(&n) { 7.0 } else { n as f32 }).collect();
            assert!(
                rebuilt(&places, Repeats::Detect).iter().zip(0..).all(|(place, n)| (place - n as f32).abs() < 1e-4),
                "{stall}"
            );
        }
    }

    #[test]
    fn holds_stay_as_long_and_where_they_were() {
        for hold in 2..20 {
            for flick in [&[40.0, 80.0][..], &[10.0, 60.0, 110.0], &[70.0, 100.0, 115.0]] {
                let back: Vec<_> = flick.iter().map(|place| 120.0 - place).collect();
                let places = [&vec![0.0; hold], flick, &vec![120.0; hold + 1], &back, &vec![0.0; hold]].concat();
                assert!(rebuilt(&places, Repeats::Detect) == places, "{places:?}");
            }
        }
        let one_step = [0.0, 0.0, 0.0, 9.0, 9.0, 9.0];
        assert_eq!(rebuilt(&one_step, Repeats::Detect), one_step);
    }
}
