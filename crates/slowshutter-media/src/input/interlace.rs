//! Whether frames that are flagged as interlaced really hold two instants. Camcorders and broadcasters flag
//! progressive pictures too, so FFmpeg's `idet` looks at the pixels.

use std::collections::VecDeque;

use ffmpeg::frame;

use crate::av::{self, Chain, FrameExt};

/// A survey ends after this many frames with enough motion to tell, or this many frames in all.
const ENOUGH_VOTES: i32 = 16;
pub(super) const MOST_SURVEYED: usize = 250;

/// What a clip's frames mostly are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scan {
    Progressive,
    Interlaced,
    /// It is flagged as interlaced, and starts too still to tell.
    Unknown,
}

/// What `idet` makes of a frame.
#[derive(Clone, Copy, PartialEq)]
enum Finding {
    TopFirst,
    BottomFirst,
    Progressive,
    Undetermined,
}

impl Finding {
    fn of(frame: &frame::Video, kind: &str) -> Self {
        match frame.metadata().get(format!("lavfi.idet.{kind}.current_frame")) {
            Some("tff") => Self::TopFirst,
            Some("bff") => Self::BottomFirst,
            Some("progressive") => Self::Progressive,
            _ => Self::Undetermined,
        }
    }

    fn is_interlaced(self) -> bool {
        matches!(self, Self::TopFirst | Self::BottomFirst)
    }
}

/// Holds each frame back until the next has come.
pub(super) struct Detector {
    idet: Chain,
    waiting: VecDeque<frame::Video>,
}

impl Detector {
    /// For untagged frames like `first`.
    pub fn new(first: &frame::Video) -> av::Result<Self> {
        Ok(Self { idet: Chain::video(first, "idet", 1)?, waiting: VecDeque::new() })
    }

    /// Takes the next frame, or `None` after the last.
    pub fn push(&mut self, frame: Option<frame::Video>) -> av::Result<()> {
        let mut shared = frame.as_ref().map(FrameExt::share).transpose()?;
        self.waiting.extend(frame);
        self.idet.push(shared.as_deref_mut())
    }

    /// The next frame, with what it looks like alone and among the last few.
    fn examined(&mut self) -> av::Result<Option<(frame::Video, [Finding; 2])>> {
        let mut marked = frame::Video::empty();
        let frame = if self.idet.pull(&mut marked)? { self.waiting.pop_front() } else { None };
        Ok(frame.map(|frame| (frame, ["single", "multiple"].map(|kind| Finding::of(&marked, kind)))))
    }

    /// The next frame, flagged as interlaced only if it is. Doubt goes to what the clip mostly is.
    pub fn pull(&mut self, scan: Scan) -> av::Result<Option<frame::Video>> {
        let Some((mut frame, [alone, lately])) = self.examined()? else { return Ok(None) };
        let order = frame.field_order();
        let is_interlaced = match scan {
            Scan::Interlaced => [alone, lately] != [Finding::Progressive; 2],
            Scan::Unknown => alone.is_interlaced() || lately.is_interlaced(),
            Scan::Progressive => {
                [alone, lately] == [if order == Some(true) { Finding::TopFirst } else { Finding::BottomFirst }; 2]
            }
        };
        frame.set_field_order(order.filter(|_| is_interlaced));
        Ok(Some(frame))
    }
}

/// Judges a clip by its first frames. It has no more if there are fewer than `most`.
pub(super) fn survey(frames: impl Iterator<Item = frame::Video>, most: usize) -> av::Result<Scan> {
    let (mut detector, mut count, mut shape) = (None, 0, None);
    let (mut top, mut bottom, mut progressive) = (0i32, 0, 0);
    for mut frame in frames.take(most) {
        frame.untag();
        let own = (frame.width(), frame.height(), frame.format());
        if *shape.get_or_insert(own) != own || top + bottom + progressive >= ENOUGH_VOTES {
            count = most;
            break;
        }
        let detector = match &mut detector {
            Some(detector) => detector,
            None => detector.insert(Detector::new(&frame)?),
        };
        detector.push(Some(frame))?;
        count += 1;
        match detector.examined()?.map(|(_, [alone, _])| alone) {
            Some(Finding::TopFirst) => top += 1,
            Some(Finding::BottomFirst) => bottom += 1,
            Some(Finding::Progressive) => progressive += 1,
            _ => {}
        }
    }
    // True fields keep one order. Fine lines that move in a progressive picture look like either.
    Ok(match top + bottom + progressive {
        0 if count < most => Scan::Progressive,
        0 => Scan::Unknown,
        _ if progressive > 2 * (top - bottom).abs() => Scan::Progressive,
        _ => Scan::Interlaced,
    })
}
