use std::sync::{Arc, Mutex};

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::log::LogPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::settings::WgpuSettings;
use bevy::render::texture::GpuImage;
use bevy::render::{RenderApp, RenderPlugin};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use slowshutter_tests::{Gpu, Picture, decode_srgb};
use wgpu::TextureFormat;

use super::*;

pub const SIZE: UVec2 = uvec2(64, 32);
pub const FRAME: Duration = Duration::from_nanos(16_666_667);

/// An app that draws into an image, one sixtieth of a second at a time.
#[derive(Deref, DerefMut)]
pub struct Rig {
    #[deref]
    app: App,
    pub target: Handle<Image>,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(false)
    }

    /// With `is_pipelined`, it renders on a thread of its own as games do, and its target cannot be read.
    pub fn with(is_pipelined: bool) -> Self {
        let render_creation = WgpuSettings { backends: Some(wgpu::Backends::PRIMARY), ..default() }.into();
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { render_creation, synchronous_pipeline_compilation: !is_pipelined, ..default() })
            .disable::<WinitPlugin>()
            .disable::<TerminalCtrlCHandlerPlugin>()
            .disable::<LogPlugin>();
        let mut app = App::new();
        app.add_plugins(if is_pipelined { plugins } else { plugins.disable::<PipelinedRenderingPlugin>() });
        app.add_plugins(SlowShutterPlugin).insert_resource(ClearColor(Color::BLACK));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        app.finish();
        app.cleanup();
        let mut rig = Self { app, target: default() };
        rig.target = rig.add(Self::canvas(SIZE, TextureFormat::Rgba8UnormSrgb));
        rig
    }

    pub fn canvas(size: UVec2, format: TextureFormat) -> Image {
        let mut image = Image::new_target_texture(size.x, size.y, format, None);
        image.texture_descriptor.usage |= wgpu::TextureUsages::COPY_SRC;
        image
    }

    pub fn resize(&mut self, size: UVec2) {
        let (target, canvas) = (self.target.id(), Self::canvas(size, TextureFormat::Rgba8UnormSrgb));
        self.world_mut().resource_mut::<Assets<Image>>().insert(target, canvas).unwrap();
    }

    pub fn add<A: Asset>(&mut self, asset: impl Into<A>) -> Handle<A> {
        self.world_mut().add_asset(asset)
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    /// A camera whose light reaches the target as it is, with no MSAA unless `bundle` asks for it.
    pub fn camera(&mut self, bundle: impl Bundle) -> Entity {
        let target = RenderTarget::Image(self.target.clone().into());
        self.world_mut().spawn((target, Tonemapping::None, DebandDither::Disabled, Msaa::Off)).insert(bundle).id()
    }

    /// An unlit rectangle for 3D cameras.
    pub fn card(&mut self, size: Vec2, colour: Color, at: Vec3) -> Entity {
        let material = self.add(StandardMaterial { unlit: true, ..colour.into() });
        let mesh = self.add(Rectangle::from_size(size));
        self.spawn((Mesh3d(mesh), MeshMaterial3d::<StandardMaterial>(material), Transform::from_translation(at)))
    }

    pub fn frames(&mut self, count: u32) {
        (0..count).for_each(|_| self.update());
    }

    /// Runs until shaders and assets have reached the GPU.
    pub fn settle(&mut self) {
        self.frames(5);
    }

    /// Draws one frame with this much light in the background.
    pub fn flash(&mut self, light: f32) {
        self.insert_resource(ClearColor(Color::linear_rgb(light, light, light))).update();
    }

    /// A white past, and then one black frame: what is left is the share kept.
    pub fn kept(&mut self) -> Shot {
        self.world_mut().write_message(ResetBlur::All);
        self.flash(1.0);
        self.flash(0.0);
        self.shot()
    }

    pub fn game_time(&mut self) -> Mut<'_, Time<Virtual>> {
        self.world_mut().resource_mut()
    }

    pub fn gpu(&self) -> Gpu {
        let world = self.sub_app(RenderApp).world();
        Gpu::of(world.resource::<RenderDevice>().wgpu_device(), world.resource::<RenderQueue>())
    }

    /// What the target holds.
    pub fn shot(&self) -> Shot {
        let images = self.sub_app(RenderApp).world().resource::<RenderAssets<GpuImage>>();
        Shot(self.gpu().download(&images.get(&self.target).unwrap().texture_view))
    }

    /// Collects what `keep` takes from each event.
    pub fn record<E: Event, T: Send + 'static>(&mut self, keep: fn(&E) -> T) -> Arc<Mutex<Vec<T>>> {
        let events = Arc::new(Mutex::new(Vec::new()));
        let seen = events.clone();
        self.add_observer(move |event: On<E>| seen.lock().unwrap().push(keep(event.event())));
        events
    }

    /// Runs until an event has been recorded.
    pub fn until<T>(&mut self, events: &Mutex<Vec<T>>) -> T {
        let found = (0..2000).find_map(|_| {
            self.update();
            events.lock().unwrap().pop()
        });
        found.expect("the event never came")
    }
}

/// An orthographic 3D camera that sees one unit in each pixel, as a 2D camera does.
pub fn flat_3d() -> impl Bundle {
    let lens = OrthographicProjection { scaling_mode: ScalingMode::WindowSize, ..OrthographicProjection::default_3d() };
    (Camera3d::default(), Projection::Orthographic(lens), Transform::from_xyz(0.0, 0.0, 32.0))
}

/// A perspective camera that sees the same of the plane z = 0.
pub fn deep_3d() -> impl Bundle {
    let lens = PerspectiveProjection { fov: 2.0 * 0.5f32.atan(), ..default() };
    (Camera3d::default(), Projection::Perspective(lens), Transform::from_xyz(0.0, 0.0, 32.0))
}

/// The left (0) or right (1) half of the target.
pub fn half(side: u32) -> Camera {
    let viewport = Viewport { physical_position: uvec2(32 * side, 0), physical_size: uvec2(32, 32), ..default() };
    Camera { order: side as isize, viewport: Some(viewport), ..default() }
}

/// An 8-bit sRGB picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Shot(pub Picture);

impl Shot {
    pub fn of(image: &Image) -> Self {
        Self(Picture::from_bytes(image.size().into(), image.texture_descriptor.format, image.data.as_ref().unwrap()))
    }

    /// The red light at a pixel.
    pub fn light(&self, x: u32, y: u32) -> f32 {
        decode_srgb(self.0.at(x, y)[0].into()) as f32
    }

    #[track_caller]
    pub fn assert_light(&self, x: u32, y: u32, expected: f32) {
        let light = self.light(x, y);
        assert!((light - expected).abs() < 0.008, "{light} at {x},{y}, and not {expected}");
    }

    /// Row `y` must be `expected(x)`, with x counted from the middle of the picture.
    #[track_caller]
    pub fn assert_row(&self, y: u32, tolerance: f32, expected: impl Fn(f32) -> f32) {
        let width = self.0.size[0];
        let row: Vec<_> =
            (0..width).map(|x| (self.light(x, y), expected(x as f32 + 0.5 - width as f32 / 2.0))).collect();
        assert!(row.iter().all(|(light, expected)| (light - expected).abs() <= tolerance), "{row:.2?}");
    }
}
