use std::ops::{Deref, DerefMut};

use crate::{BlurSettings, FrameRate, SharpZone, Stream};

/// Shutter blur: each output frame is the light that the source gives while its shutter is open.
///
/// It is a [`Stream`], which has the methods that push and pull frames.
pub struct Blur(Stream);

impl Blur {
    /// Blurs a whole clip.
    pub fn new(settings: BlurSettings) -> Self {
        Self(Stream::new(settings))
    }

    /// Says what rate the source usually has, where its first frame may not be typical.
    pub fn with_usual_rate(mut self, rate: FrameRate) -> Self {
        self.set_usual_rate(rate);
        self
    }

    /// Keeps a part of the frame sharp.
    pub fn with_sharp(mut self, zone: SharpZone) -> Self {
        self.set_sharp(zone);
        self
    }
}

impl Deref for Blur {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.0
    }
}

impl DerefMut for Blur {
    fn deref_mut(&mut self) -> &mut Stream {
        &mut self.0
    }
}
