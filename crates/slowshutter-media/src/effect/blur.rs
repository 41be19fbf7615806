use slowshutter::{Blur, BlurSettings, Lookout, Planner, SharpZone, Span, Time};

use super::{NEARBY_FRAMES, Outlet, Running, Started, Zones};
use crate::Result;
use crate::clip::Clip;
use crate::input::Picture;
use crate::timing::Timing;

pub(super) fn start(settings: &BlurSettings, zones: Zones, timing: Timing, clip: &Clip) -> Started {
    let planner = Planner::for_window(BlurSettings { fps: timing.fps, ..settings.clone() }, Time::ZERO, timing.window);
    let lookout = Lookout::new(&planner);
    let context = match (lookout.rebuilds(), timing.is_moment) {
        (false, _) => Time::ZERO,
        (true, false) => Lookout::CONTEXT,
        (true, true) => Lookout::CONTEXT.min(clip.rate.period().times(NEARBY_FRAMES)),
    };
    // Twice the half shutter, for frames that last longer than the declared rate says.
    let open = timing.speed.source(settings.shutter.open_for(timing.rate.period()));
    let blur = Blur::from_planner(planner).with_usual_rate(clip.rate).with_sharp(zones.first);
    Started {
        needs_from: timing.window.start - open - context,
        lookout: zones.in_window.is_none().then_some(lookout),
        bytes: blur.bytes_needed(clip.size, clip.format, clip.rate),
        effect: Box::new(Blurs { blur, subject: zones.in_window, window: timing.window }),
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
