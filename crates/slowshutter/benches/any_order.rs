//! Times a [`Renderer`] beside a stream, for a table of `scripts/bench`.
//!
//! It takes a file of raw RGBA frames, their width and their height. It prints the frames that one from cold asks for
//! beyond its own; the seconds of that, of the same with a new shutter, of each frame in order and of each frame
//! streamed; and the most bytes that the cache held, and its budget.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use slowshutter::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FRAMES: i64 = 44;
const LAPS: usize = 5;
const BUDGET: usize = 100_000_000;

struct Clip {
    frames: Vec<Arc<FrameBuf>>,
    rate: FrameRate,
    asked: Mutex<HashSet<Time>>,
}

impl Source for Clip {
    type Error = Error;

    fn span_at(&self, time: Time) -> std::result::Result<Option<Span>, Error> {
        Ok(Some(time.frame(self.rate)).filter(|n| (0..FRAMES).contains(n)).map(|n| self.rate.span(n)))
    }

    /// There and back, so that the motion never jumps.
    fn frame(&self, span: Span) -> std::result::Result<Arc<dyn AsFrame>, Error> {
        self.asked.lock().expect("no holder panics").insert(span.start);
        let (n, round) = (span.start.frame(self.rate) as usize, 2 * (self.frames.len() - 1));
        Ok(self.frames[(n % round).min(round - n % round)].clone())
    }
}

fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let [_, path, width, height] = &std::env::args().collect::<Vec<_>>()[..] else {
        println!("Run scripts/bench, which gives this its frames.");
        return Ok(());
    };
    let (width, height, rate) = (width.parse()?, height.parse()?, "30".parse()?);
    let mut target = FrameBuf::zeroed(width, height, Format::video(Chroma::Quarter, 8))?;
    let mut clip = Clip { frames: Vec::new(), rate, asked: Mutex::default() };
    for bytes in std::fs::read(path)?.chunks_exact(4 * width * height) {
        convert(&Frame::packed(width, height, Format::RGBA8, bytes)?, &mut target.view_mut())?;
        clip.frames.push(Arc::new(target.clone()));
    }
    let look = |shutter: &str| shutter.parse().map(|shutter| BlurSettings { shutter, ..Default::default() });
    let (mut best, mut beyond, mut most_bytes) = ([f64::MAX; 4], 0, 0);
    for _ in 0..LAPS {
        let mut render =
            |shutter, frames: std::ops::Range<i64>, (cache, workspace): &mut (Arc<AnalysisCache>, Workspace)| {
                let renderer = Renderer::new(look(shutter)?, rate, cache.clone());
                seconds(|| {
                    for n in frames {
                        renderer.render(&clip, rate.span(n), workspace, &mut target.view_mut())?;
                        most_bytes = most_bytes.max(cache.bytes());
                    }
                    Ok(())
                })
            };
        let mut kept = (AnalysisCache::new(BUDGET), Workspace::default());
        clip.asked.lock().expect("no holder panics").clear();
        let cold = render("180", 17..18, &mut kept)?;
        beyond = clip.asked.lock().expect("no holder panics").len() - 1;
        let changed = render("270", 17..18, &mut kept)?;
        let in_order = render("180", 0..FRAMES, &mut (AnalysisCache::new(BUDGET), Workspace::default()))?;
        let streamed = seconds(|| {
            let mut blur = Blur::new(look("180")?);
            for n in 0..=FRAMES {
                if n < FRAMES {
                    blur.push_shared(clip.frame(rate.span(n))?, rate.span(n))?;
                } else {
                    blur.finish();
                }
                while blur.pull_into(&mut target.view_mut())?.is_some() {}
            }
            Ok(())
        })?;
        let lap = [cold, changed, in_order / FRAMES as f64, streamed / FRAMES as f64];
        best.iter_mut().zip(lap).for_each(|(best, own)| *best = best.min(own));
    }
    println!("{beyond} {} {most_bytes} {BUDGET}", best.map(|seconds| seconds.to_string()).join(" "));
    Ok(())
}
