//! The model's settings in a form that Bevy can reflect, and the way back to valid ones.

use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use slowshutter_wgpu::model::{self, Nearest, SettingError};

/// Defines a reflected twin of one of the model's keyword settings. The first value is the default.
macro_rules! reflected {
    (
        $(#[$meta:meta])* $name:ident { $(#[$first_meta:meta])* $first:ident, $($(#[$rest_meta:meta])* $rest:ident,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
        #[reflect(Default, Clone, Debug, PartialEq)]
        pub enum $name {
            $(#[$first_meta])* #[default] $first,
            $($(#[$rest_meta])* $rest,)*
        }

        impl From<$name> for model::$name {
            fn from(value: $name) -> Self {
                match value {
                    $name::$first => Self::$first,
                    $($name::$rest => Self::$rest,)*
                }
            }
        }
    };
}

reflected! {
    /// How a frame enters a trail.
    TrailBlend {
        /// It is mixed with the past.
        Mix,
        /// The brighter of the two stays, for light painting.
        Lighten,
    }
}

reflected! {
    /// What a trail does with alpha.
    TrailAlpha {
        /// The result has the current frame's.
        Keep,
        /// It is trailed too, for overlays on a transparent background.
        Blend,
    }
}

reflected! {
    /// What is summed.
    Light {
        /// Light, as in a camera.
        Linear,
        /// Code values, as in classic engines. An HDR camera has none, so there it changes nothing.
        Encoded,
    }
}

reflected! {
    /// How frames add up to a long exposure.
    StillBlend {
        /// The mean light, as through a dark filter.
        Mean,
        /// The most light at each pixel, for light trails.
        Lighten,
    }
}

reflected! {
    /// How much time velocity blur takes.
    Quality {
        /// The balance that suits most games.
        Default,
        /// For weak hardware: long streaks are grainy.
        Fast,
        /// For cut scenes and strong hardware.
        High,
    }
}

/// Which time an effect follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Default, Clone, Debug, PartialEq)]
pub enum Clock {
    /// `Time<Real>`, so that a free camera still works in a paused game.
    #[default]
    Real,
    /// `Time<Virtual>`: a pause freezes the effect, and slow motion slows it.
    Game,
}

/// How long the shutter is open for each frame. The default is 180°.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Default, Clone, Debug, PartialEq)]
pub enum Shutter {
    /// In degrees: 360 is the whole of a frame's interval.
    Angle(f32),
    /// In seconds, the same at any frame rate.
    Time(f32),
}

impl Default for Shutter {
    fn default() -> Self {
        Self::Angle(180.0)
    }
}

impl Shutter {
    pub(crate) fn valid(self, nearest: &mut Nearest<impl FnMut(SettingError)>) -> model::Shutter {
        match self {
            Self::Angle(degrees) => nearest.shutter_angle(degrees.into()),
            Self::Time(seconds) => nearest.shutter_time(seconds.into()),
        }
    }
}

/// How the shutter opens and closes.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Default, Clone, Debug, PartialEq)]
pub enum ShutterCurve {
    /// At once, as a film camera's.
    #[default]
    Box,
    /// Evenly to the middle, and back.
    Triangle,
    /// In a bell.
    Gaussian,
    /// With a flash as it closes, so that a streak ends sharp.
    RearCurtain,
    /// By a weight for each of some equal parts, earliest first.
    Weights(Vec<f64>),
}

impl ShutterCurve {
    pub(crate) fn valid(&self, nearest: &mut Nearest<impl FnMut(SettingError)>) -> model::Curve {
        match self {
            Self::Box => model::Curve::Box,
            Self::Triangle => model::Curve::Triangle,
            Self::Gaussian => model::Curve::Gaussian,
            Self::RearCurtain => model::Curve::RearCurtain,
            Self::Weights(weights) => nearest.curve(weights),
        }
    }
}

pub(crate) fn warn_of(camera: Entity, error: SettingError) {
    warn!("camera {camera}: {error}; using the nearest valid value");
}

/// Warns once of each setting that is out of range, however many frames it stays so.
#[derive(SystemParam)]
pub(crate) struct Warnings<'s> {
    given: Local<'s, HashSet<&'static str>>,
}

impl Warnings<'_> {
    pub fn nearest(&mut self, camera: Entity) -> Nearest<impl FnMut(SettingError)> {
        Nearest(move |error: SettingError| {
            if self.given.insert(error.setting) {
                warn_of(camera, error);
            }
        })
    }
}
