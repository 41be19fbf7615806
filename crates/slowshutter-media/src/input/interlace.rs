//! Whether frames that are flagged as interlaced really hold two instants. Camcorders and broadcasters flag
//! progressive pictures too, so the pixels decide.
//!
//! Where something moves, a line of a progressive frame fits between its neighbours far better than the last frame's
//! line would. In an interlaced frame, the last frame's second field is as near in time, and fits as well.

use ffmpeg::frame;
use slowshutter::Depth;

use crate::av::{self, FrameExt, Pixels};

/// A survey ends after this many frames with enough motion to tell, or this many frames in all.
const ENOUGH_VOTES: i32 = 16;
pub(super) const MOST_SURVEYED: usize = 250;
/// About so many lines of a frame are looked at.
const LINES: usize = 200;
/// A sample moves if it changes by more than this many 8-bit codes, and a field if so many of its samples do.
const MOVES: i32 = 16;
const LEAST_MOVING: u64 = 24;
/// How much worse the last frame's lines fit: in both fields of a progressive frame, and in the first field of an
/// interlaced one against its second.
const PROGRESSIVE: f64 = 1.5;
const ORDERED: f64 = 1.15;

/// What a clip's frames mostly are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scan {
    Progressive,
    Interlaced,
    /// Interlaced, with the other field first than its flags say.
    Reversed,
    /// It is flagged as interlaced, and starts too still to tell.
    Unknown,
}

/// What one frame looks like.
#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Progressive,
    /// With whether the top field is first, if that shows.
    Interlaced(Option<bool>),
}

/// `None` where too little moves.
fn examine(frame: &frame::Video, last: &frame::Video) -> Option<Finding> {
    let Depth::Bits(bits) = Pixels::of(frame.format())?.depth else { return None };
    let (height, width) = (frame.height() as usize, frame.width() as usize);
    let line = |frame: &frame::Video, y: usize| -> Vec<i32> {
        let bytes = &frame.data(0)[y * frame.stride(0)..];
        match bits {
            8 => bytes.iter().take(width).map(|code| i32::from(*code)).collect(),
            _ => bytes
                .as_chunks()
                .0
                .iter()
                .take(width)
                .map(|code| i32::from(u16::from_le_bytes(*code) >> (bits - 8)))
                .collect(),
        }
    };
    // For each field: the moving samples, their misfit, and that of the last frame's.
    let mut sums = [[0u64; 3]; 2];
    for y in (1..height.saturating_sub(1)).step_by((height / LINES) | 1) {
        let [above, own, below, earlier] = [line(frame, y - 1), line(frame, y), line(frame, y + 1), line(last, y)];
        for x in (0..own.len()).filter(|x| (own[*x] - earlier[*x]).abs() > MOVES) {
            let misfit = |code: i32| u64::from((above[x] + below[x] - 2 * code).unsigned_abs());
            sums[y % 2].iter_mut().zip([1, misfit(own[x]), misfit(earlier[x])]).for_each(|(sum, term)| *sum += term);
        }
    }
    let worse = sums
        .map(|[count, own, earlier]| (count >= LEAST_MOVING).then(|| (earlier + count) as f64 / (own + count) as f64));
    match worse {
        [Some(top), Some(bottom)] if top.min(bottom) > PROGRESSIVE => Some(Finding::Progressive),
        // Where neither fits better, the motion is too fast or too fine to tell.
        [Some(top), Some(bottom)] => {
            (top.max(bottom) > ORDERED * top.min(bottom)).then_some(Finding::Interlaced(Some(top > bottom)))
        }
        _ => (sums[0][0].max(sums[1][0]) > LEAST_MOVING * (1 + sums[0][0].min(sums[1][0])))
            .then_some(Finding::Interlaced(None)),
    }
}

#[derive(Default)]
pub(super) struct Detector {
    last: Option<frame::Video>,
    /// The latest finding.
    lately: Option<Finding>,
}

impl Detector {
    /// What the next frame looks like, and what the last one did that could be told.
    fn examined(&mut self, frame: &frame::Video) -> av::Result<[Option<Finding>; 2]> {
        let shape = |frame: &frame::Video| (frame.width(), frame.height(), frame.format());
        let last = self.last.replace(frame.share()?).filter(|last| shape(last) == shape(frame));
        let findings = [last.and_then(|last| examine(frame, &last)), self.lately];
        self.lately = findings[0].or(self.lately);
        Ok(findings)
    }

    /// Leaves the next frame flagged as interlaced only if it is. Doubt goes to what the clip mostly is.
    pub fn mark(&mut self, frame: &mut frame::Video, scan: Scan) -> av::Result<()> {
        let ([alone, lately], order) = (self.examined(frame)?, frame.field_order());
        let is_interlaced = match scan {
            Scan::Interlaced | Scan::Reversed => [alone, lately] != [Some(Finding::Progressive); 2],
            Scan::Unknown => matches!(alone.or(lately), Some(Finding::Interlaced(_))),
            Scan::Progressive => [alone, lately] == [Some(Finding::Interlaced(order)); 2],
        };
        frame.set_field_order(
            order.filter(|_| is_interlaced).map(|is_top_first| is_top_first != (scan == Scan::Reversed)),
        );
        Ok(())
    }
}

/// Judges a clip by its first frames, which are flagged with this order. It has no more if there are fewer than `most`.
pub(super) fn survey(frames: impl Iterator<Item = frame::Video>, most: usize, is_top_first: bool) -> av::Result<Scan> {
    let (mut detector, mut count) = (Detector::default(), 0);
    let (mut as_flagged, mut reversed, mut progressive) = (0i32, 0, 0);
    for frame in frames.take(most) {
        count += 1;
        match detector.examined(&frame)?[0] {
            Some(Finding::Interlaced(order)) if order == Some(!is_top_first) => reversed += 1,
            Some(Finding::Interlaced(_)) => as_flagged += 1,
            Some(Finding::Progressive) => progressive += 1,
            None => {}
        }
        if as_flagged + reversed + progressive >= ENOUGH_VOTES {
            break;
        }
    }
    // True fields keep one order. Fine lines that move in a progressive picture look like either.
    Ok(match as_flagged + reversed + progressive {
        0 if count < most => Scan::Progressive,
        0 => Scan::Unknown,
        _ if progressive > 2 * (as_flagged - reversed).abs() => Scan::Progressive,
        _ if reversed > 3 * (as_flagged + 1) => Scan::Reversed,
        _ => Scan::Interlaced,
    })
}
