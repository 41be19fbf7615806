use std::fs::{self, File};
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy::image::ImageFormat;
use bevy::prelude::*;
use bevy::time::TimeSystems;
use slowshutter_wgpu::model::{self, FrameRate, Nearest, SubFrame, SubFrames};

use crate::exposure::Exposing;
use crate::photo::{Destination, Inbox};
use crate::settings::warn_of;
use crate::stepping::{Clocks, Settled};
use crate::{Light, Photo, Shutter, ShutterCurve};

/// Films a camera with exact motion blur and anti-aliasing, as slowly as that takes.
///
/// It takes the clocks over, and runs the whole app once for each sub-frame. Each picture is a [`Photo`]. At the end it
/// removes itself and triggers [`CaptureFinished`]; removing it earlier stops it. Changing it starts it over. One
/// camera captures at a time, and others wait their turn.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct TrueCapture {
    /// Where to write `00000.png`, `00001.png` and so on. It is created if need be. With `None`, nothing is written.
    pub directory: Option<PathBuf>,
    /// Whether to replace files that are there. Otherwise the capture stops at the first.
    pub overwrite: bool,
    /// How many pictures to take. With `None`, it goes on until it is removed.
    pub frames: Option<u32>,
    /// Pictures per second. The default is 60.
    pub fps: f32,
    /// How many times the scene is drawn for each. The default is 32.
    pub sub_frames: u32,
    /// At most a whole frame's interval, since a game cannot run backward.
    pub shutter: Shutter,
    /// How the shutter opens and closes.
    pub curve: ShutterCurve,
    /// What is summed.
    pub light: Light,
}

impl Default for TrueCapture {
    fn default() -> Self {
        let (directory, overwrite, frames, shutter, curve, light) = default();
        Self { directory, overwrite, frames, fps: 60.0, sub_frames: SubFrames::default().get(), shutter, curve, light }
    }
}

impl TrueCapture {
    /// Writes `frames` pictures to `directory`.
    pub fn new(directory: impl Into<PathBuf>, frames: u32) -> Self {
        Self { directory: Some(directory.into()), frames: Some(frames), ..default() }
    }
}

/// A [`TrueCapture`] has ended, and its files are written. Observe it on the camera.
#[derive(EntityEvent, Debug)]
pub struct CaptureFinished {
    /// The camera.
    pub entity: Entity,
    /// How many pictures were taken, or why it stopped.
    pub result: Result<u32, CaptureError>,
}

/// A picture that could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {source}{}", path.display(), match source.kind() {
    io::ErrorKind::AlreadyExists => "; set `overwrite` to replace it",
    _ => "",
})]
pub struct CaptureError {
    /// The file.
    pub path: PathBuf,
    /// What went wrong.
    pub source: io::Error,
}

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<TrueCapture>().add_systems(First, direct.before(TimeSystems));
}

/// A capture under way.
struct Shoot {
    camera: Entity,
    asked: TrueCapture,
    plan: Plan,
    clocks: Clocks,
    inbox: Inbox,
    /// Frames spent with time held still, so that the renderer can get ready. `None` once filming has begun.
    warm_up: Option<u32>,
    /// What is left to draw of the picture before `next_picture`.
    draws: std::vec::IntoIter<SubFrame>,
    next_picture: u32,
    /// The time of the last sub-frame.
    now: Duration,
    is_stopping: bool,
    result: Result<u32, CaptureError>,
}

/// The valid settings.
struct Plan {
    fps: FrameRate,
    sub_frames: SubFrames,
    shutter: model::Shutter,
    curve: model::Curve,
}

impl Plan {
    fn new(camera: Entity, asked: &TrueCapture) -> Self {
        let nearest = &mut Nearest(|error| warn_of(camera, error));
        let (fps, mut shutter) = (nearest.frame_rate(asked.fps.into()), asked.shutter.valid(nearest));
        if shutter.open_for(fps.period()).as_secs_f64() > fps.period().as_secs_f64() + 1e-6 {
            warn!("camera {camera}: a capture's shutter is open for one frame at most; using 360°");
            shutter = nearest.shutter_angle(360.0);
        }
        Self { fps, shutter, sub_frames: nearest.sub_frames(asked.sub_frames), curve: asked.curve.valid(nearest) }
    }

    fn spacing(&self) -> Duration {
        duration(self.shutter.open_for(self.fps.period())) / self.sub_frames.get()
    }
}

fn duration(time: model::Time) -> Duration {
    Duration::from_secs_f64(time.as_secs_f64().max(0.0))
}

fn direct(
    world: &mut World,
    cameras: &mut QueryState<(Entity, &Camera, &TrueCapture)>,
    mut current: Local<Option<Shoot>>,
) {
    if current.is_none() {
        let next = cameras.iter(world).find(|(_, camera, _)| camera.is_active);
        let next = next.map(|(camera, _, asked)| (camera, asked.clone()));
        *current = next.map(|(camera, asked)| Shoot::new(world, camera, asked));
    }
    let Some(shoot) = &mut *current else { return };
    shoot.collect(world);
    let is_wanted = |(_, camera, asked): (_, &Camera, &TrueCapture)| camera.is_active && asked.is_same(&shoot.asked);
    shoot.is_stopping |= shoot.result.is_err() || !cameras.get(world, shoot.camera).is_ok_and(is_wanted);
    shoot.step(world);
    if let Some(shoot) = current.take_if(|shoot| shoot.is_stopping && shoot.inbox.is_idle()) {
        shoot.finish(world);
    }
}

impl TrueCapture {
    /// As `==`, but a NaN in a field does not count as a change in every frame.
    fn is_same(&self, other: &Self) -> bool {
        self == other || format!("{self:?}") == format!("{other:?}")
    }
}

impl Shoot {
    fn new(world: &mut World, camera: Entity, asked: TrueCapture) -> Self {
        let (plan, clocks) = (Plan::new(camera, &asked), Clocks::take(world));
        let (inbox, draws, next_picture, now, is_stopping) = default();
        Self {
            camera,
            asked,
            plan,
            clocks,
            inbox,
            warm_up: Some(0),
            draws,
            next_picture,
            now,
            is_stopping,
            result: Ok(0),
        }
    }

    /// Sets the clocks and the camera for the coming frame.
    fn step(&mut self, world: &mut World) {
        /// Meshes and materials take a few frames to reach the GPU. A shader that never loads must not hang the app.
        const WARM_UP: std::ops::Range<u32> = 3..600;
        let is_settled = world.resource::<Settled>().frames() >= WARM_UP.start;
        self.warm_up = self.warm_up.filter(|&frames| !is_settled && frames < WARM_UP.end).map(|frames| frames + 1);

        let before = self.now;
        let idle = Exposing { light: self.asked.light, offset: Some(Vec2::ZERO), opens: true, ..default() };
        let exposing = if self.warm_up.is_some() || self.is_stopping { None } else { self.next_draw(&idle) };
        self.clocks.step(world, self.now - before, self.plan.spacing());
        if let Ok(mut camera) = world.get_entity_mut(self.camera) {
            camera.insert(exposing.unwrap_or(idle));
        }
    }

    fn next_draw(&mut self, idle: &Exposing) -> Option<Exposing> {
        let Plan { fps, sub_frames, shutter, ref curve } = self.plan;
        let opens = self.draws.len() == 0;
        if opens {
            self.is_stopping = self.asked.frames.is_some_and(|frames| self.next_picture >= frames);
            if self.is_stopping {
                return None;
            }
            self.draws =
                Vec::from_iter(sub_frames.plan(shutter, curve, fps.span(self.next_picture.into()))).into_iter();
            self.next_picture += 1;
        }
        let (SubFrame { time, weight, offset }, number) = (self.draws.next()?, self.next_picture - 1);
        self.now = self.now.max(duration(time));
        let closes =
            (self.draws.len() == 0).then(|| Destination { camera: self.camera, number, inbox: self.inbox.clone() });
        let is_early = opens || time <= fps.span(number.into()).middle();
        Some(Exposing { weight, opens, is_early, closes, offset: Some(offset.into()), ..idle.clone() })
    }

    /// Writes and hands out the pictures that have come back.
    fn collect(&mut self, world: &mut World) {
        for photo in self.inbox.take() {
            if let Ok(count) = self.result {
                self.result = self.save(&photo).map(|()| count + 1);
                world.trigger(photo);
            }
        }
    }

    fn save(&self, photo: &Photo) -> Result<(), CaptureError> {
        let Some(directory) = &self.asked.directory else { return Ok(()) };
        let path = directory.join(format!("{:05}.png", photo.number));
        let written = fs::create_dir_all(directory).and_then(|()| write_png(&photo.image, &path, self.asked.overwrite));
        written.map_err(|source| CaptureError { path, source })
    }

    fn finish(self, world: &mut World) {
        self.clocks.give_back(world);
        if let Ok(mut camera) = world.get_entity_mut(self.camera) {
            camera.remove::<Exposing>();
            if camera.get::<TrueCapture>().is_some_and(|asked| asked.is_same(&self.asked)) {
                camera.remove::<TrueCapture>();
            }
        }
        if let Err(error) = &self.result {
            error!("{error}");
        }
        world.trigger(CaptureFinished { entity: self.camera, result: self.result });
    }
}

fn write_png(image: &Image, path: &Path, overwrite: bool) -> io::Result<()> {
    let mut png = Cursor::new(Vec::new());
    let format = ImageFormat::Png.as_image_crate_format().ok_or(io::ErrorKind::Unsupported)?;
    image.clone().try_into_dynamic().map_err(io::Error::other)?.write_to(&mut png, format).map_err(io::Error::other)?;
    if overwrite { File::create(path) } else { File::create_new(path) }?.write_all(png.get_ref())
}
