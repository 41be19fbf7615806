//! The library's effects behind one face, for the pipeline.

use std::collections::VecDeque;

use slowshutter::{Blur, BlurSettings, Cuts, FrameBuf, Lookout, Planner, SceneCuts, SharpZone, Span, Time, Trail};

use crate::clip::Clip;
use crate::input::{Picture, Source};
use crate::timing::Timing;
use crate::{Effect, Job, Result, memory};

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

pub(crate) struct Started {
    pub effect: Box<dyn Running>,
    /// Frames that end by this time change nothing.
    pub needs_from: Time,
    /// Tells which later frames matter, unless all do.
    lookout: Option<Lookout>,
}

impl Started {
    /// Lets `source` leave out what the effect does not need.
    pub fn direct(&mut self, source: &mut dyn Source) -> Result<()> {
        if let Some(mut lookout) = self.lookout.take() {
            source.load_only(Box::new(move |span| lookout.push(span).unwrap_or(true)));
        }
        if self.needs_from > Time::ZERO { source.skip_to(self.needs_from) } else { Ok(()) }
    }
}

/// Sets up the job's effect.
pub(crate) fn start(job: &Job, timing: Timing, clip: &Clip) -> Result<Started> {
    let (zone, mut picky) = (job.sharp_zone()?, None);
    // A subject is where the user saw it in the first frame of the range, not in those that lead up to that.
    let (zone, subject) = if let SharpZone::Subject(_) = zone { (SharpZone::None, Some(zone)) } else { (zone, None) };
    let (window, period) = (timing.window, clip.rate.period());
    let for_cuts = |cuts: Cuts| if cuts == Cuts::Detect { period.times(8.0) } else { Time::ZERO };
    let (running, lead, sums): (Box<dyn Running>, _, _) = match &job.effect {
        Effect::Trail { settings, cuts } => {
            // History older than this has faded below a 10-bit code, or for a preview out of sight.
            let faded: f64 = if timing.is_moment { 1e-3 } else { 1e-8 };
            let lead = Time::from_millis((faded.ln() / settings.amount.get().ln() / 60.0 * 1000.0).min(1e15) as i64);
            let trails = Trails {
                trail: Trail::new(*settings).with_sharp(zone),
                subject,
                window,
                cuts: (*cuts == Cuts::Detect).then(SceneCuts::default),
                unjudged: VecDeque::new(),
                is_moment: timing.is_moment,
                is_done: false,
            };
            (Box::new(trails), lead + for_cuts(*cuts), 1.0)
        }
        Effect::Still(_) => unreachable!("a still has a loop of its own"),
        Effect::Blur { settings, .. } => {
            let planner = Planner::for_window(BlurSettings { fps: timing.fps, ..settings.clone() }, Time::ZERO, window);
            let lookout = Lookout::new(&planner);
            let context = if timing.is_moment { Lookout::CONTEXT.min(period.times(8.0)) } else { Lookout::CONTEXT };
            let (context, canvases) = if lookout.rebuilds() { (context, 1.0) } else { (Time::ZERO, 0.0) };
            picky = subject.is_none().then_some(lookout);
            let open = settings.shutter.open_for(timing.rate.period());
            let shutters = (open.as_secs_f64() * timing.rate.as_f64()).ceil();
            // Twice the half shutter, for frames that last longer than the declared rate says.
            let lead = timing.speed.source(open) + context + for_cuts(settings.cuts);
            (
                Box::new(Blurs {
                    blur: Blur::from_planner(planner).with_usual_rate(clip.rate).with_sharp(zone),
                    subject,
                    window,
                }),
                lead,
                shutters + 8.0 * canvases,
            )
        }
    };
    memory::check(&clip.path, bytes_needed(clip, timing, sums))?;
    Ok(Started { effect: running, needs_from: window.start - lead, lookout: picky })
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
    /// The zone to take up at the start of the window.
    subject: Option<SharpZone>,
    window: Span,
    cuts: Option<SceneCuts>,
    /// Pictures that may or may not start a scene.
    unjudged: VecDeque<Picture>,
    is_moment: bool,
    is_done: bool,
}

impl Running for Trails {
    fn push(&mut self, picture: Option<Picture>, outlet: &mut dyn Outlet) -> Result<()> {
        match (&mut self.cuts, &picture) {
            (Some(cuts), Some(picture)) => cuts.push(&picture.pixels.as_frame()),
            (Some(cuts), None) => cuts.finish(),
            (None, _) => {}
        }
        self.unjudged.extend(picture);
        while let Some(is_cut) = self.cuts.as_mut().map_or(Some(false), SceneCuts::pop) {
            let Some(Picture { pixels, span }) = self.unjudged.pop_front() else { break };
            if is_cut {
                self.trail.reset();
            }
            if let Some(zone) = self.subject.take_if(|_| span.start >= self.window.start) {
                self.trail.set_sharp(zone);
            }
            self.trail.push_into(&pixels.as_frame(), span.start, &mut outlet.blank()?.view_mut())?;
            self.is_done = span.end >= self.window.end;
            if self.window.contains(span.start) || self.is_moment && span.contains(self.window.start) {
                outlet.send(span)?;
            }
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.is_done
    }
}

struct Blurs {
    blur: Blur,
    /// The zone to take up at the start of the window.
    subject: Option<SharpZone>,
    window: Span,
}

impl Running for Blurs {
    fn push(&mut self, picture: Option<Picture>, outlet: &mut dyn Outlet) -> Result<()> {
        if let Some(Picture { pixels, span }) = picture {
            if let Some(zone) = self.subject.take_if(|_| span.end > self.window.start) {
                self.blur.set_sharp(zone);
            }
            self.blur.push_shared(pixels, span)?;
        } else {
            self.blur.finish();
        }
        while let Some(shown) = self.blur.pull_into(&mut outlet.blank()?.view_mut())? {
            outlet.send(shown)?;
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.blur.is_past_window()
    }
}
