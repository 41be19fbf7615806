//! The library's effects behind one face, for the pipeline.

use slowshutter::{Blur, BlurSettings, FrameBuf, Planner, SharpZone, Span, Time, Trail};

use crate::clip::Clip;
use crate::input::{Picture, Source};
use crate::timing::Timing;
use crate::{Effect, Job, Result, Sharp, memory, picture};

/// Where an effect puts its frames.
pub(crate) trait Outlet {
    /// A frame to draw the next picture on.
    fn blank(&mut self) -> Result<&mut FrameBuf>;
    /// Sends that frame on.
    fn send(&mut self, shown: Span) -> Result<()>;
}

pub(crate) trait Running: Send {
    /// Takes the next picture, or `None` after the last.
    fn push(&mut self, picture: Option<Picture>, outlet: &mut dyn Outlet) -> Result<()>;
    /// Whether later pictures would change nothing.
    fn is_done(&self) -> bool;
}

/// Sets up the job's effect, and takes `source` to the first frame that it needs.
pub(crate) fn start(job: &Job, timing: Timing, source: &mut dyn Source) -> Result<Box<dyn Running>> {
    let zone = match &job.sharp {
        None => SharpZone::None,
        Some(Sharp::Radial(radial)) => SharpZone::Radial(*radial),
        Some(Sharp::Subject(point)) => SharpZone::Radial(slowshutter::Radial::around(*point)),
        Some(Sharp::Mask(path)) => SharpZone::Mask(picture::load_mask(path)?),
    };
    let (running, lead, sums): (Box<dyn Running>, _, _) = match &job.effect {
        Effect::Trail { settings, .. } => {
            // History older than this has faded below a 10-bit code.
            let lead = Time::from_millis((1e-8f64.ln() / settings.amount.get().ln() / 60.0 * 1000.0).min(1e15) as i64);
            (
                Box::new(Trails {
                    trail: Trail::new(*settings).with_sharp(zone),
                    window: timing.window,
                    is_done: false,
                }),
                lead,
                1.0,
            )
        }
        Effect::Blur { settings, .. } => {
            let planner =
                Planner::for_window(BlurSettings { fps: timing.fps, ..settings.clone() }, Time::ZERO, timing.window);
            let mut shadow = planner.clone();
            source.load_only(Box::new(move |span| {
                let is_needed = shadow.push(span).is_err() || shadow.needs(span);
                while shadow.pop().is_some() {}
                is_needed
            }));
            let open = settings.shutter.open_for(timing.rate.period());
            let shutters = (open.as_secs_f64() * timing.rate.as_f64()).ceil();
            // Twice the half shutter, for frames that last longer than the declared rate says.
            (Box::new(Blur::from_planner(planner).with_sharp(zone)), timing.speed.source(open), shutters)
        }
    };
    memory::check(&source.clip().path, bytes_needed(source.clip(), timing, sums))?;
    if timing.window.start > lead {
        source.skip_to(timing.window.start - lead)?;
    }
    Ok(running)
}

/// About how much memory a job takes with this many shutters open at once.
fn bytes_needed(clip: &Clip, timing: Timing, shutters: f64) -> f64 {
    let (frame, pixels) =
        (clip.format.frame_bytes(clip.size.0, clip.size.1) as f64, (clip.size.0 * clip.size.1) as f64);
    let per_interval = timing.speed.as_f64() * clip.rate.as_f64() / timing.rate.as_f64();
    let in_flight = 12f64.min(clip.duration.map_or(f64::MAX, |time| 3.0 * time.ticks(clip.rate) as f64));
    // A shutter takes its own frames, or where they are many, a sum and a batch of them.
    in_flight * frame + 16.0 * pixels + shutters * (per_interval * frame).min(40.0 * pixels)
}

struct Trails {
    trail: Trail,
    window: Span,
    is_done: bool,
}

impl Running for Trails {
    fn push(&mut self, picture: Option<Picture>, outlet: &mut dyn Outlet) -> Result<()> {
        let Some(Picture { pixels, span }) = picture else { return Ok(()) };
        self.trail.push_into(&pixels.as_frame(), span.start, &mut outlet.blank()?.view_mut())?;
        self.is_done = span.end >= self.window.end;
        if self.window.contains(span.start) { outlet.send(span) } else { Ok(()) }
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}

impl Running for Blur {
    fn push(&mut self, picture: Option<Picture>, outlet: &mut dyn Outlet) -> Result<()> {
        match picture {
            Some(Picture { pixels, span }) => self.push_shared(pixels, span)?,
            None => self.finish(),
        }
        while let Some(shown) = self.pull_into(&mut outlet.blank()?.view_mut())? {
            outlet.send(shown)?;
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.is_past_window()
    }
}
