//! The looks and their settings. `dress` is all that the demo does with the plugin.

use std::time::Duration;

use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass};
use bevy::post_process::motion_blur::MotionBlur;
use bevy::prelude::*;
use bevy_slowshutter::*;

use crate::Step;
use crate::hero::Body;
use crate::viewpoint::MainCamera;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Plain,
    Trail,
    Chase,
    Afterimages,
    LongExposure,
    Accumulation,
    Velocity,
}

impl Look {
    pub const ALL: [Self; 7] = [
        Self::Plain,
        Self::Trail,
        Self::Chase,
        Self::Afterimages,
        Self::LongExposure,
        Self::Accumulation,
        Self::Velocity,
    ];

    pub fn name(self) -> &'static str {
        ["no blur", "trail", "chase", "afterimages", "long exposure", "true accumulation", "velocity blur"]
            [self as usize]
    }

    pub fn is_still(self) -> bool {
        matches!(self, Self::Afterimages | Self::LongExposure | Self::Accumulation)
    }

    pub fn faces_down_the_street(self) -> bool {
        matches!(self, Self::Chase | Self::LongExposure)
    }

    fn knobs(self) -> Vec<Knob> {
        let amount = |at| Knob::new("amount", "0 0.3 0.5 0.6 0.7 0.8 0.85 0.9 0.93 0.95 0.97 0.99", at);
        let shutter = |at| Knob::new("shutter", "0 45 90 180 270 360", at);
        match self {
            Self::Plain => vec![],
            Self::Trail => vec![amount("0.8"), Knob::new("blend", "mix lighten", "mix")],
            Self::Chase => vec![amount("0.9"), Knob::new("sharp radius", "0.1 0.2 0.3 0.4 0.6 1", "0.4")],
            Self::Afterimages => vec![amount("0.95"), Knob::new("blend", "mix lighten", "lighten")],
            Self::LongExposure => {
                vec![Knob::new("seconds", "1 2 3 5 10 30", "3"), Knob::new("blend", "mean lighten", "lighten")]
            }
            Self::Accumulation => vec![Knob::new("sub-frames", "1 2 4 8 16 32 64 128", "8"), shutter("180")],
            Self::Velocity => vec![
                shutter("360"),
                Knob::new("quality", "fast default high", "default"),
                Knob::new("camera blur", "0 0.25 0.5 1 2", "1"),
                Knob::new("object blur", "0 0.25 0.5 1 2", "1"),
            ],
        }
    }
}

/// A setting, and the values that it steps through.
pub struct Knob {
    pub name: &'static str,
    values: Vec<&'static str>,
    at: usize,
}

impl Knob {
    fn new(name: &'static str, values: &'static str, at: &str) -> Self {
        let values: Vec<_> = values.split(' ').collect();
        Self { name, at: values.iter().position(|value| *value == at).expect("one of the values"), values }
    }

    pub fn value(&self) -> &'static str {
        self.values[self.at]
    }

    pub fn turn(&mut self, steps: isize) {
        self.at = self.at.saturating_add_signed(steps).min(self.values.len() - 1);
    }
}

#[derive(Resource)]
pub struct Looks {
    pub current: Look,
    pub knobs: Vec<Knob>,
    /// Whether velocity blur is left to Bevy's `MotionBlur`.
    pub is_bevys_own: bool,
}

impl From<Look> for Looks {
    fn from(current: Look) -> Self {
        Self { current, knobs: current.knobs(), is_bevys_own: false }
    }
}

impl Looks {
    fn word(&self, name: &str) -> &'static str {
        self.knobs.iter().find(|knob| knob.name == name).map_or("", Knob::value)
    }

    pub fn number(&self, name: &str) -> f32 {
        self.word(name).parse().unwrap_or_default()
    }
}

pub fn plugin(app: &mut App) {
    app.insert_resource(Looks::from(Look::Chase));
    app.add_systems(Update, dress.run_if(resource_changed::<Looks>).after(Step::Choose).before(Step::Move));
}

pub type Effects =
    (Trail, SharpZone, LongExposure, TrueCapture, VelocityBlur, MotionBlur, DepthPrepass, MotionVectorPrepass);

fn dress(
    looks: Res<Looks>,
    camera: Single<Entity, With<MainCamera>>,
    hero: Single<Entity, With<Body>>,
    mut commands: Commands,
) {
    commands.write_message(ResetBlur::All);
    let mut camera = commands.entity(*camera);
    camera.remove::<Effects>();

    let lightens = looks.word("blend") == "lighten";
    let trail = Trail {
        blend: if lightens { TrailBlend::Lighten } else { TrailBlend::Mix },
        ..Trail::new(looks.number("amount"))
    };
    let shutter = Shutter::Angle(looks.number("shutter"));
    match looks.current {
        Look::Plain => &mut camera,
        Look::Trail | Look::Afterimages => camera.insert(trail),
        Look::Chase => {
            let falloff = Falloff { radius: looks.number("sharp radius"), strength: 4.0, exponent: 2.0 };
            camera.insert((trail, SharpZone::Follow { entity: *hero, offset: Vec3::ZERO, falloff }))
        }
        // Velocity blur joins the lights of one frame to those of the next.
        Look::LongExposure => {
            camera.insert(VelocityBlur { shutter: Shutter::Angle(360.0), ..default() }).insert(LongExposure {
                duration: Duration::from_secs_f32(looks.number("seconds")),
                blend: if lightens { StillBlend::Lighten } else { StillBlend::Mean },
                ..default()
            })
        }
        Look::Velocity if looks.is_bevys_own => {
            camera.insert(MotionBlur { shutter_angle: looks.number("shutter") / 360.0, samples: 8 })
        }
        Look::Velocity => camera.insert(VelocityBlur {
            shutter,
            quality: match looks.word("quality") {
                "fast" => Quality::Fast,
                "high" => Quality::High,
                _ => Quality::Default,
            },
            camera: looks.number("camera blur"),
            objects: looks.number("object blur"),
            ..default()
        }),
        Look::Accumulation => camera.insert(TrueCapture {
            fps: 12.0,
            sub_frames: looks.number("sub-frames") as u32,
            shutter,
            ..default()
        }),
    };
}
