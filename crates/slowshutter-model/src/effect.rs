use crate::{BlurSettings, ClipTrailSettings, FrameRate, Motion, Plan, Shutter};

/// What is done to each frame of a clip.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Shutter blur.
    Blur(BlurSettings),
    /// Afterimages.
    Trail(ClipTrailSettings),
}

impl Effect {
    /// When its frames are shown, for a source that usually has this rate. A trail keeps the source's times.
    pub fn plan(&self, usual: FrameRate) -> Plan {
        match self {
            Self::Blur(settings) => Plan::new(settings, usual),
            Self::Trail(_) => {
                let shutter = Shutter::Angle(crate::Angle::from_degrees(0.0).expect("0 is an angle"));
                Plan::new(&BlurSettings { shutter: shutter.into(), motion: Motion::None, ..Default::default() }, usual)
            }
        }
    }
}

impl From<BlurSettings> for Effect {
    fn from(settings: BlurSettings) -> Self {
        Self::Blur(settings)
    }
}

impl From<ClipTrailSettings> for Effect {
    fn from(settings: ClipTrailSettings) -> Self {
        Self::Trail(settings)
    }
}
