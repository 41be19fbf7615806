//! A frame is the same whoever asks for it, and in whatever order.

mod common;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use common::scenes::*;
use common::*;
use proptest::prelude::*;
use slowshutter::*;

const SMALL: (usize, usize) = (96, 64);

/// Frames in memory. It remembers which were asked for.
#[derive(Default)]
struct Clip {
    frames: Vec<(Span, Arc<FrameBuf>)>,
    asked: Mutex<BTreeSet<Time>>,
}

impl Source for Clip {
    type Error = Error;

    fn span_at(&self, time: Time) -> Result<Option<Span>, Error> {
        Ok(self.frames.iter().map(|(span, _)| *span).find(|span| span.contains(time)))
    }

    fn frame(&self, span: Span) -> Result<Arc<dyn AsFrame>, Error> {
        self.asked.lock().unwrap().insert(span.start);
        Ok(self.frames.iter().find(|(own, _)| *own == span).unwrap().1.clone())
    }
}

/// What happens for some frames.
#[derive(Clone, Copy, Debug)]
enum Episode {
    Pan,
    Hold,
    OnTwos,
    /// A frame fails to update, and the next catches up.
    Stall,
    Cut,
    Uneven,
    Pause,
}

fn clip(episodes: &[(Episode, usize)], random: &mut Random) -> Clip {
    let (mut clip, mut place, mut scene, mut now) = (Clip::default(), 0.0, 0, Time::ZERO);
    for (episode, n) in episodes.iter().flat_map(|(episode, count)| (0..*count).map(move |n| (*episode, n))) {
        place += match (episode, n) {
            (Episode::Hold, _) | (Episode::Stall, 0) => 0.0,
            (Episode::OnTwos, _) => (n % 2 * 8) as f64,
            (Episode::Stall, 1) => 8.0,
            _ => 4.0,
        };
        scene += u64::from(matches!((episode, n), (Episode::Cut, 0)));
        let lasts = match (episode, n) {
            (Episode::Uneven, _) => Time::from_millis(8 + (60.0 * random.next()) as i64),
            (Episode::Pause, 0) => Time::from_millis(700),
            _ => rate("30").period(),
        };
        let code = |_, x: usize, y| 255.0 * texture((x / 3) as f64 - place, y as f64, scene).sqrt().min(1.0);
        clip.frames.push(((now..now + lasts).into(), Arc::new(frame(SMALL, Format::RGB8, code))));
        now = now + lasts;
    }
    clip
}

fn streamed(mut stream: Stream, frames: &[(Span, Arc<FrameBuf>)]) -> Vec<(Span, FrameBuf)> {
    let mut results = Vec::new();
    for next in frames.iter().map(Some).chain([None]) {
        match next {
            Some((span, frame)) => stream.push_shared(frame.clone(), *span).unwrap(),
            None => stream.finish(),
        }
        while let Some((frame, shown)) = stream.pull() {
            results.push((shown, frame.to_buf()));
        }
    }
    results
}

fn rendered(renderer: &Renderer, clip: &Clip, time: Time, workspace: &mut Workspace) -> (Span, FrameBuf) {
    let (shown, mut frame) = (renderer.shown_at(clip, time).unwrap().unwrap(), clip.frames[0].1.to_buf());
    renderer.render(clip, shown, workspace, &mut frame.view_mut()).unwrap();
    (shown, frame)
}

fn episodes() -> impl Strategy<Value = Vec<(Episode, usize)>> {
    use Episode::*;
    prop::collection::vec((prop::sample::select(vec![Pan, Hold, OnTwos, Stall, Cut, Uneven, Pause]), 2..11usize), 1..7)
}

fn effects() -> impl Strategy<Value = Effect> {
    let one_of = |texts: &[&'static str]| prop::sample::select(texts.to_vec());
    let blur = (
        prop::option::of(one_of(&["4", "24", "50"])),
        one_of(&["0", "180", "360", "900", "1/20s", "90@0.2s,720@0.6s"]),
        one_of(&["1", "1", "1", "3", "1@0.2s,0.5@0.4s,3@0.8s"]),
        one_of(&["start", "centre", "end"]),
        one_of(&["box", "triangle", "rear-curtain"]),
        one_of(&["auto", "auto", "none"]),
    );
    let blur = blur.prop_map(|(fps, angle, speed, phase, curve, motion)| {
        let (speed, phase, curve, motion) =
            (speed.parse().unwrap(), phase.parse().unwrap(), curve.parse().unwrap(), motion.parse().unwrap());
        Effect::Blur(BlurSettings { speed, phase, curve, motion, ..flow(fps, angle) })
    });
    let trail =
        (one_of(&["0.5", "0.8", "0.9@0.2s,0.3@0.6s"]), one_of(&["mix", "lighten"]), one_of(&["detect", "ignore"]));
    let trail = trail.prop_map(|(amount, blend, cuts)| {
        let (amount, blend, cuts) = (amount.parse().unwrap(), blend.parse().unwrap(), cuts.parse().unwrap());
        Effect::Trail(ClipTrailSettings { amount, blend, cuts, ..Default::default() })
    });
    prop_oneof![3 => blur, 1 => trail]
}

fn stream(effect: &Effect) -> Stream {
    let mut stream = Stream::new(effect.clone());
    stream.set_usual_rate(rate("30"));
    stream
}

fn most_codes(effect: &Effect) -> f64 {
    if let Effect::Trail(_) = effect { 1.0 } else { 0.0 }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn frames_in_any_order_on_several_threads_are_those_of_the_stream(
        episodes in episodes(),
        effect in effects(),
        zone in prop::sample::select(vec![SharpZone::None, SharpZone::None, SharpZone::Subject(Point::new(0.4, 0.5).unwrap())]),
        budget in prop::sample::select(vec![0, 300_000, usize::MAX]),
        seed: u64,
    ) {
        let (mut random, cache, mut stream) = (Random(seed), AnalysisCache::new(budget), stream(&effect));
        stream.set_sharp(zone.clone());
        let clip = clip(&episodes, &mut random);
        let mut expected = streamed(stream, &clip.frames);
        let renderer = Renderer::new(effect.clone(), rate("30"), cache.clone()).with_sharp(zone, Time::ZERO);
        prop_assert_eq!(renderer.shown_at(&clip, expected[expected.len() - 1].0.end)?, None);
        expected.sort_by_cached_key(|_| (random.next() * 1e6) as u32);
        std::thread::scope(|scope| {
            for share in expected.chunks(expected.len().div_ceil(3)) {
                scope.spawn(|| {
                    let mut workspace = Workspace::default();
                    for (shown, truth) in share.iter() {
                        let (own, frame) = rendered(&renderer, &clip, shown.middle(), &mut workspace);
                        let codes = worst_difference(&frame.view(), &truth.view());
                        assert!(own == *shown && codes <= most_codes(&effect), "{shown:?} is {codes} codes off");
                        assert!(cache.bytes() <= budget);
                    }
                });
            }
        });
    }

    #[test]
    fn a_range_needs_only_the_frames_that_it_asks_for(episodes in episodes(), effect in effects(), seed: u64) {
        let mut random = Random(seed);
        let clip = clip(&episodes, &mut random);
        let (whole, mut part) = (streamed(stream(&effect), &clip.frames), stream(&effect));
        let start = clip.frames[(random.next() * clip.frames.len() as f64) as usize].0.start;
        part.set_range((start..Time::from_millis(1 << 30)).into());
        let (time, before) = part.first_needed(start, Depth::Bits(8));
        let first = clip.frames.partition_point(|(span, _)| span.end <= time).saturating_sub(before);
        let (played, part) = (part.renderer().plan().map().played(start), streamed(part, &clip.frames[first..]));
        let rest: Vec<_> = whole.iter().filter(|(shown, _)| shown.start >= played).collect();
        prop_assert_eq!(part.len(), rest.len());
        for ((shown, frame), (own, truth)) in part.iter().zip(rest) {
            prop_assert!(shown == own && worst_difference(&frame.view(), &truth.view()) <= most_codes(&effect), "{shown:?}");
        }
    }
}

#[test]
fn a_frame_from_cold_asks_for_few_others_and_a_new_shutter_finds_its_motion_kept() {
    use Episode::*;
    for episodes in
        [[(Pan, 30), (Pan, 30)], [(OnTwos, 30), (OnTwos, 30)], [(Hold, 30), (Hold, 30)], [(Pan, 30), (Cut, 30)]]
    {
        let (clip, cache) = (clip(&episodes, &mut Random(0)), AnalysisCache::new(usize::MAX));
        let asked = |shutter| {
            let renderer = Renderer::new(flow(None, shutter), rate("30"), cache.clone());
            rendered(&renderer, &clip, Time::from_millis(1010), &mut Workspace::default());
            (std::mem::take(&mut *clip.asked.lock().unwrap()).len(), cache.bytes())
        };
        let (cold, again) = (asked("180"), asked("270"));
        assert!(cold.0 <= 1 + 16 && again.0 <= 4 && again.1 == cold.1, "{episodes:?}: {cold:?}, {again:?}");
    }
}
