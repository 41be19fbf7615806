//! Notices that frames which are not aligned should be.

use slowshutter::{Aligner, Frame};

use crate::{Observer, Result, Setting, message};

/// The numbers of the frames that are looked at.
const WATCHED: [usize; 5] = [0, 1, 4, 16, 64];
/// Shake of this share of the frame's longer side shows.
const VISIBLE: f32 = 0.001;

pub(super) struct ShakeWatch(Aligner);

impl ShakeWatch {
    pub fn new() -> Self {
        Self(Aligner::rough())
    }

    pub fn push(&mut self, number: usize, frame: &Frame) -> Result<()> {
        if WATCHED.contains(&number) {
            self.0.push(frame)?;
        }
        Ok(())
    }

    pub fn report(self, size: (usize, usize), observer: &dyn Observer) {
        let shake = self.0.finish().iter().flatten().map(|view| view.distance(size)).fold(0.0, f32::max);
        if shake > (VISIBLE * size.0.max(size.1) as f32).max(1.0) {
            observer.say(message![
                format!("the camera moves by {shake:.0} pixels or more; "),
                Setting::Align,
                " takes that out"
            ]);
        }
    }
}
