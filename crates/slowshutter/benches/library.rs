//! Times one use of the library, for a row of `scripts/bench`. Each row is a process, so that its memory is its own.
//!
//! It takes `KEY=VALUE` words: `frames` (a file of raw RGBA), `width`, `height`, `feature`, and whatever else the row
//! changes. It prints the seconds for each source frame, and the share of the work that was done on the calling thread.

use std::collections::HashMap;
use std::error::Error;
use std::fs::File;
use std::io::Read;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};
use slowshutter::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;
/// Takes a frame and its number, and may write to the target.
type Step<'a> = Box<dyn FnMut(&Arc<FrameBuf>, i64, &mut FrameMut) -> Result<()> + 'a>;

const LAPS: usize = 3;
const SHORTEST_LAP: Duration = Duration::from_millis(120);

struct Row(HashMap<String, String>);

impl Row {
    fn get<T: FromStr<Err: Error + 'static>>(&self, key: &str, otherwise: &str) -> Result<T> {
        Ok(self.0.get(key).map_or(otherwise, String::as_str).parse()?)
    }

    fn size(&self) -> Result<(usize, usize)> {
        Ok((self.get("width", "")?, self.get("height", "")?))
    }

    fn format(&self) -> Result<Format> {
        let deep = |transfer| Format { transfer, ..Format::video(Chroma::Quarter, 10) };
        Ok(match &*self.get::<String>("format", "yuv")? {
            "yuv" => Format::video(Chroma::Quarter, 8),
            "pq" => deep(Transfer::Pq),
            "hlg" => deep(Transfer::Hlg),
            "rgba" => Format::RGBA8,
            "float" => Format::RGBA_FLOAT,
            other => return Err(format!("{other} is not a format").into()),
        })
    }

    fn zone(&self) -> Result<SharpZone> {
        Ok(match &*self.get::<String>("sharp", "none")? {
            "none" => SharpZone::None,
            "mask" => SharpZone::Mask(Mask::new(64, 36, (0..64 * 36).map(|n| (n % 64) as f32 / 63.0))?),
            "subject" => SharpZone::Subject(Point::new(0.5, 0.5)?),
            radial => SharpZone::Radial(radial.parse()?),
        })
    }

    fn frames(&self) -> Result<Vec<Arc<FrameBuf>>> {
        let ((width, height), format) = (self.size()?, self.format()?);
        let (mut file, mut frames) = (File::open(self.get::<String>("frames", "")?)?, Vec::new());
        let mut bytes = vec![0; 4 * width * height];
        while file.read_exact(&mut bytes).is_ok() {
            let mut frame = FrameBuf::zeroed(width, height, format)?;
            convert(&Frame::packed(width, height, Format::RGBA8, &bytes)?, &mut frame.view_mut())?;
            frames.push(Arc::new(frame));
        }
        Ok(frames)
    }

    /// `span` is how many source frames make one output frame.
    fn step(&self, span: i64) -> Result<Step<'_>> {
        let (light, rate) = (self.get("light", "linear")?, FrameRate::new(30 * span as i32, 1)?);
        Ok(match &*self.get::<String>("feature", "")? {
            "copy" => Box::new(|frame, _, target| Ok(target.copy_from(&frame.view())?)),
            "trail" => {
                let settings = TrailSettings { light, blend: self.get("blend", "mix")?, ..Default::default() };
                let mut trail = Trail::new(settings).with_sharp(self.zone()?);
                Box::new(move |frame, n, target| Ok(trail.push_into(&frame.view(), rate.span(n).start, target)?))
            }
            feature @ ("blend" | "flow") => {
                let motion = if feature == "flow" { Motion::Flow } else { Motion::None };
                let (fps, shutter, quality) = (Some("30".parse()?), "360".parse()?, self.get("quality", "default")?);
                let settings = BlurSettings { fps, shutter, light, motion, quality, ..Default::default() };
                let mut blur = Blur::new(settings).with_sharp(self.zone()?);
                Box::new(move |frame, n, target| {
                    blur.push_shared(frame.clone(), rate.span(n))?;
                    while blur.pull_into(target)?.is_some() {}
                    Ok(())
                })
            }
            "velocity" => self.velocity(light)?,
            "still" => self.still(light, span)?,
            other => return Err(format!("{other} is not a feature").into()),
        })
    }

    /// A disc that crosses a pan, each at a hundredth of the width in a frame.
    fn velocity(&self, light: Light) -> Result<Step<'_>> {
        let (width, height) = self.size()?;
        let (speed, radius) = (width as f32 / 100.0, height as f32 / 4.0);
        let passes: Vec<_> = (0..width * height)
            .map(|n| ((n % width) as f32 - width as f32 / 2.0).hypot((n / width) as f32 - height as f32 / 2.0))
            .flat_map(|distance| if distance < radius { [speed, speed, 1.0] } else { [-speed, 0.0, 9.0] })
            .collect();
        let mut blur = VectorBlur::new(self.get("quality", "default")?, light);
        blur.set_sharp(self.zone()?);
        Ok(Box::new(move |frame, _, target| {
            let [x, y, depth] = [0, 1, 2].map(|n| Channel::strided(&passes[n..], 3, 3 * width));
            let vectors = Vectors::new(width, height).with_next([x, y])?.with_depth(depth)?;
            Ok(blur.blur(&frame.view(), &vectors, &Sweep::centred(1.0, &Curve::Box), target)?)
        }))
    }

    fn still(&self, light: Light, span: i64) -> Result<Step<'_>> {
        let mut frames = Vec::new();
        Ok(Box::new(move |frame, _, target| {
            frames.push(frame.clone());
            if frames.len() as i64 == span {
                let mut stack = Stack::new(frame.size(), frame.format(), self.get("blend", "mean")?, light)?;
                let weight = if self.get::<StillBlend>("blend", "mean")? == StillBlend::Lighten { 1 } else { span };
                for _ in 0..stack.passes() {
                    frames.iter().try_for_each(|frame| stack.add(frame.clone(), View::FIRST, 1.0 / weight as f64))?;
                    stack.next_pass();
                }
                stack.develop(None, target)?;
                frames.clear();
            }
            Ok(())
        }))
    }
}

fn main() -> Result<()> {
    let pairs = std::env::args().filter_map(|word| word.split_once('=').map(|(key, value)| (key.into(), value.into())));
    let row = Row(pairs.collect());
    if row.0.is_empty() {
        println!("Run scripts/bench, which gives this its frames.");
        return Ok(());
    }
    let (frames, span) = (row.frames()?, row.get("span", "1")?);
    if let Some(name) = row.0.get("simd").filter(|name| !simd::choose(name)) {
        return Err(format!("this processor has no {name}").into());
    }
    let (mut step, mut target) = (row.step(span)?, frames[0].to_buf());
    // There and back, so that the motion never jumps.
    let mut clip = (0..).zip(frames.iter().chain(frames[1..frames.len() - 1].iter().rev()).cycle());
    let mut lap = |least_frames: i64| -> Result<f64> {
        let (start, mut count) = (Instant::now(), 0);
        while count < least_frames || count % span != 0 || start.elapsed() < SHORTEST_LAP {
            let (n, frame) = clip.next().expect("it has no end");
            step(frame, n, &mut target.view_mut())?;
            count += 1;
        }
        Ok(start.elapsed().as_secs_f64() / count as f64)
    };
    lap(row.get("warm-up", "2")?)?;
    let (own, all) = (ThreadTime::now(), ProcessTime::now());
    let laps = (0..LAPS).map(|_| lap(2)).collect::<Result<Vec<_>>>()?;
    println!("{} {}", laps.into_iter().fold(f64::MAX, f64::min), own.elapsed().div_duration_f64(all.elapsed()));
    Ok(())
}
