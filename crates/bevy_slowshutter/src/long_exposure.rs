use std::time::Duration;

use bevy::prelude::*;

use crate::exposure::Exposing;
use crate::photo::{Destination, Inbox};
use crate::{Light, StillBlend, TrueCapture};

/// Photo mode: holds a camera's shutter open, and shows the picture as it builds.
///
/// When the time is up it removes itself, and a [`Photo`](crate::Photo) follows. Inserting it again starts over, and
/// removing it gives the picture up. It waits while the camera is inactive or has a [`TrueCapture`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct LongExposure {
    /// How long, in game time. The default is 2 s. It may be changed while the shutter is open.
    pub duration: Duration,
    /// How the frames add up.
    pub blend: StillBlend,
    /// What is summed.
    pub light: Light,
}

impl Default for LongExposure {
    fn default() -> Self {
        Self { duration: Duration::from_secs(2), blend: default(), light: default() }
    }
}

/// How long the shutter has been open.
#[derive(Component)]
struct OpenFor(Duration);

#[derive(Resource, Default)]
struct Photos(Inbox);

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<LongExposure>().init_resource::<Photos>();
    app.add_systems(PreUpdate, deliver).add_systems(Last, expose);
    app.add_observer(|inserted: On<Insert, LongExposure>, mut commands: Commands| {
        commands.entity(inserted.entity).try_remove::<OpenFor>();
    });
}

type Photographer<'a> = (Entity, &'a Camera, Option<&'a LongExposure>, Option<&'a OpenFor>, Has<Exposing>);

fn expose(
    cameras: Query<Photographer, Without<TrueCapture>>,
    time: Res<Time<Virtual>>,
    photos: Res<Photos>,
    mut commands: Commands,
) {
    for (camera, settings, exposure, open_for, was_exposing) in &cameras {
        let mut commands = commands.entity(camera);
        let Some(&LongExposure { duration, blend, light }) = exposure.filter(|_| settings.is_active) else {
            if was_exposing {
                commands.try_remove::<(Exposing, OpenFor)>();
            }
            continue;
        };
        let before = open_for.map_or(Duration::ZERO, |open| open.0);
        let held = time.delta().min(duration.saturating_sub(before));
        let closes = (before + held >= duration).then(|| Destination { camera, number: 0, inbox: photos.0.clone() });
        if closes.is_some() {
            commands.try_remove::<LongExposure>();
        }
        let (weight, opens, is_early) = (held.as_secs_f64(), open_for.is_none(), before <= duration / 2);
        let exposing = Exposing { weight, blend, light, opens, is_early, closes, offset: None };
        commands.try_insert((exposing, OpenFor(before + held)));
    }
}

fn deliver(photos: Res<Photos>, mut commands: Commands) {
    photos.0.take().into_iter().for_each(|photo| commands.trigger(photo));
}
