//! The scene with no window, on a clock that makes every run the same.

use std::path::Path;
use std::sync::{Once, mpsc};
use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::camera::RenderTarget;
use bevy::log::LogPlugin;
use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use bevy_slowshutter::Photo;

use crate::SceneTime;
use crate::hero::Hero;
use crate::looks::{Effects, Look, Looks};
use crate::viewpoint::MainCamera;

pub struct Studio {
    pub app: App,
    camera: Entity,
    target: Handle<Image>,
    photos: mpsc::Receiver<Image>,
}

impl Studio {
    /// `scene` spawns a [`MainCamera`].
    pub fn new(scene: fn(&mut App)) -> Result<Self> {
        // A process has one log, however many apps it runs.
        static LOG: Once = Once::new();
        LOG.call_once(|| _ = App::new().add_plugins(LogPlugin::default()));
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<LogPlugin>()
            .disable::<PipelinedRenderingPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>()
            .disable::<WinitPlugin>();
        let (sender, photos) = mpsc::channel();
        let mut app = App::new();
        app.add_plugins((plugins, scene));
        app.add_observer(move |photo: On<Photo>| _ = sender.send(photo.image.clone()));
        app.finish();
        app.cleanup();
        app.update();

        let world = app.world_mut();
        let camera = world.query_filtered::<Entity, With<MainCamera>>().single(world)?;
        let mut studio = Self { app, camera, target: default(), photos };
        studio.set_target([960, 540], wgpu::TextureFormat::Rgba8UnormSrgb);
        Ok(studio)
    }

    pub fn set_target(&mut self, [width, height]: [u32; 2], format: wgpu::TextureFormat) {
        self.target = self.app.world_mut().add_asset(Image::new_target_texture(width, height, format, None));
        let target = RenderTarget::Image(self.target.clone().into());
        self.camera().insert(target);
    }

    pub fn camera(&mut self) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(self.camera)
    }

    /// Runs some frames of this length.
    pub fn run(&mut self, frames: u32, seconds: f64) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)));
        (0..frames).for_each(|_| self.app.update());
    }

    /// Plays the scene unseen from its start for some tenths of a second, and stops there with no effect on the camera.
    pub fn wind_to(&mut self, look: Look, tenths: u32) {
        self.set_active(false);
        self.app.insert_resource(Looks::from(look));
        // A capture that was under way gives the clocks back.
        self.run(5, 0.0);
        self.camera().remove::<Effects>();
        self.app.insert_resource(SceneTime::default()).insert_resource(Hero::default());
        self.run(tenths, 0.1);
        self.set_active(true);
        self.run(4, 0.0);
        self.photos.try_iter().for_each(drop);
    }

    fn set_active(&mut self, is_active: bool) {
        self.app
            .world_mut()
            .get_mut::<Camera>(self.camera)
            .into_iter()
            .for_each(|mut camera| camera.is_active = is_active);
    }

    fn until<T>(app: &mut App, receiver: &mpsc::Receiver<T>) -> Result<T> {
        let mut frames = (0..10_000).map(|_| app.update());
        Ok(frames.find_map(|()| receiver.try_recv().ok()).ok_or("the picture never came")?)
    }

    /// Runs until the camera hands back a picture.
    pub fn photo(&mut self) -> Result<Image> {
        Self::until(&mut self.app, &self.photos)
    }

    /// The next frame, with its UI.
    pub fn screenshot(&mut self) -> Result<Image> {
        let (sender, receiver) = mpsc::channel();
        let mut request = self.app.world_mut().spawn(Screenshot::image(self.target.clone()));
        request.observe(move |taken: On<ScreenshotCaptured>| _ = sender.send(taken.image.clone()));
        Self::until(&mut self.app, &receiver)
    }
}

/// Writes a picture of each look.
pub fn capture(directory: &Path) -> Result {
    const FRAME: f64 = 1.0 / 60.0;
    std::fs::create_dir_all(directory).map_err(|error| format!("cannot create {}: {error}", directory.display()))?;
    let mut studio = Studio::new(crate::scene)?;
    for (number, look) in (1..).zip(Look::ALL) {
        let msaa = if look == Look::Accumulation { Msaa::Off } else { Msaa::Sample4 };
        studio.camera().insert((msaa, Bloom { max_mip_dimension: 256, ..Bloom::NATURAL }));
        studio.wind_to(look, if look == Look::Afterimages { 16 } else { 20 });
        let mut looks = Looks::from(look);
        if look == Look::Accumulation {
            looks.knobs[0].turn(3);
        }
        studio.app.insert_resource(looks);
        let picture = match look {
            Look::LongExposure => {
                studio.run(1, FRAME);
                studio.photo()?
            }
            Look::Accumulation => {
                studio.photo()?;
                studio.run(3, FRAME);
                studio.screenshot()?
            }
            // The same instant as the others, but at a film's rate.
            Look::Velocity => {
                studio.run(1, FRAME);
                studio.run(15, 1.0 / 24.0);
                studio.screenshot()?
            }
            _ => {
                studio.run(40, FRAME);
                studio.screenshot()?
            }
        };
        let path = directory.join(format!("{number}-{}.png", look.name().replace(' ', "-")));
        picture
            .try_into_dynamic()?
            .to_rgb8()
            .save(&path)
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        println!("{}", path.display());
    }
    Ok(())
}
