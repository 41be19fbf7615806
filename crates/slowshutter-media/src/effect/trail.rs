use std::collections::VecDeque;

use slowshutter::{Cuts, SceneCuts, SharpZone, Span, Time, Trail, TrailSettings};

use super::{Outlet, Running, Started, Zones};
use crate::Result;
use crate::clip::Clip;
use crate::input::Picture;
use crate::timing::Timing;

pub(super) fn start(settings: TrailSettings, cuts: Cuts, zones: Zones, timing: Timing, clip: &Clip) -> Started {
    // Older history has faded below a 10-bit code, or for a preview out of sight.
    let lead = settings.amount.seconds_to_fade_to(if timing.is_moment { 1e-3 } else { 1e-8 });
    let trails = Trails {
        trail: Trail::new(settings).with_sharp(zones.first),
        subject: zones.in_window,
        window: timing.window,
        cuts: (cuts == Cuts::Detect).then(SceneCuts::default),
        unjudged: VecDeque::new(),
        is_moment: timing.is_moment,
        is_done: false,
    };
    Started {
        effect: Box::new(trails),
        needs_from: timing.window.start - Time::from_millis((lead * 1000.0).min(1e15) as i64),
        lookout: None,
        bytes: Trail::bytes_needed(clip.size, clip.format),
    }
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
