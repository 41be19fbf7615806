//! The library's effects behind one face, for the pipeline and for previews.

mod blur;
mod trail;

use slowshutter::{Cuts, FrameBuf, Lookout, SharpZone, Span, Time};

use crate::clip::Clip;
use crate::input::{Picture, Source};
use crate::timing::Timing;
use crate::{Effect, Job, Result, memory};

/// Enough frames before one to judge whether it is a cut or a repeat.
const NEARBY_FRAMES: f64 = 8.0;
/// About how many frames the decoder, the queues and the encoder hold.
const QUEUED_FRAMES: i64 = 12;

/// What stays sharp from the first frame on, and what takes its place at the start of the window.
struct Zones {
    first: SharpZone,
    in_window: Option<SharpZone>,
}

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
    /// About the most memory that the effect holds.
    bytes: f64,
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

/// Sets up the job's effect, unless the machine has too little memory for it.
pub(crate) fn start(job: &Job, timing: Timing, clip: &Clip) -> Result<Started> {
    let zone = job.sharp_zone()?;
    // A subject is where the user saw it in the first frame of the range, not in those that lead up to that.
    let zones = match zone {
        SharpZone::Subject(_) => Zones { first: SharpZone::None, in_window: Some(zone) },
        _ => Zones { first: zone, in_window: None },
    };
    let (mut started, cuts) = match &job.effect {
        Effect::Trail { settings, cuts } => (trail::start(*settings, *cuts, zones, timing, clip), *cuts),
        Effect::Blur { settings, .. } => (blur::start(settings, zones, timing, clip), settings.cuts),
        Effect::Still(_) => unreachable!("a still has a loop of its own"),
    };
    if cuts == Cuts::Detect {
        started.needs_from = started.needs_from - clip.rate.period().times(NEARBY_FRAMES);
    }
    let queued = clip.duration.map_or(QUEUED_FRAMES, |time| QUEUED_FRAMES.min(3 * time.ticks(clip.rate)));
    memory::check(
        &clip.path,
        started.bytes + queued as f64 * clip.format.frame_bytes(clip.size.0, clip.size.1) as f64,
    )?;
    Ok(started)
}
