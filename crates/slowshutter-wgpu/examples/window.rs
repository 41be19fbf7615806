//! A trail in a plain winit window. Space switches it off and on.

use std::{sync::Arc, time::Instant};

use slowshutter_wgpu::{Context, Trail};
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

/// Three squares on looping paths. The instance number carries the time in milliseconds.
const SCENE: &str = "
struct Corner { @builtin(position) place: vec4f, @location(0) colour: vec4f }
@vertex fn corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) millis: u32) -> Corner {
    let square = f32(vertex / 6u);
    let t = f32(millis) / 500.0 + square * 2.1;
    let corner = vec2f(vec2u(0x32u >> (vertex % 6u), 0x2cu >> (vertex % 6u)) & vec2u(1u)) - 0.5;
    let place = 0.7 * vec2f(cos(t), sin(2.0 * t)) + corner * vec2f(0.15, 0.2);
    return Corner(vec4f(place, 0.0, 1.0), vec4f(0.5 + 0.5 * cos(square * 2.1 + vec3f(0.0, 2.1, 4.2)), 1.0));
}
@fragment fn paint(corner: Corner) -> @location(0) vec4f { return corner.colour; }";

type Failure = Box<dyn std::error::Error>;

struct Renderer {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    squares: wgpu::RenderPipeline,
    /// Where the scene is drawn. It is made anew when the surface needs configuring.
    scene: Option<wgpu::TextureView>,
    trail: Trail,
    started: Instant,
    last_frame: Instant,
}

impl Renderer {
    async fn new(events: &ActiveEventLoop) -> Result<Self, Failure> {
        let window = Arc::new(events.create_window(Window::default_attributes().with_title("slowshutter"))?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let config = surface.get_default_config(&adapter, 1, 1).ok_or("the GPU cannot draw to this window")?;

        let source = wgpu::ShaderSource::Wgsl(SCENE.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let (entry_point, targets) = (None, &[Some(config.format.into())]);
        let squares = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            vertex: wgpu::VertexState { module, entry_point, compilation_options: Default::default(), buffers: &[] },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: Default::default(),
                targets,
            }),
            label: None,
            layout: None,
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });

        let trail = Trail::new(&Context::new(&device), Default::default());
        let (started, last_frame) = (Instant::now(), Instant::now());
        Ok(Self { window, surface, config, device, queue, squares, scene: None, trail, started, last_frame })
    }

    fn configure(&mut self) -> wgpu::TextureView {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.device, &self.config);
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("scene"),
            size: wgpu::Extent3d { width: self.config.width, height: self.config.height, depth_or_array_layers: 1 },
            format: self.config.format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            dimension: wgpu::TextureDimension::D2,
            mip_level_count: 1,
            sample_count: 1,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    fn draw(&mut self) -> Result<(), Failure> {
        self.window.request_redraw();
        let scene = self.scene.take().unwrap_or_else(|| self.configure());
        let wgpu::CurrentSurfaceTexture::Success(screen) = self.surface.get_current_texture() else { return Ok(()) };
        let mut encoder = self.device.create_command_encoder(&Default::default());

        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let canvas = wgpu::RenderPassColorAttachment { view: &scene, depth_slice: None, resolve_target: None, ops };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(canvas)],
            ..Default::default()
        });
        let millis = self.started.elapsed().as_millis() as u32;
        pass.set_pipeline(&self.squares);
        pass.draw(0..18, millis..millis + 1);
        drop(pass);

        // The effect itself.
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        self.trail.record(&mut encoder, &scene, &screen.texture.create_view(&Default::default()), elapsed)?;

        self.queue.submit([encoder.finish()]);
        screen.present();
        self.scene = Some(scene);
        Ok(())
    }
}

struct App(Option<Renderer>);

impl winit::application::ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.0 = Some(pollster::block_on(Renderer::new(events)).expect("cannot start the renderer"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(renderer) = &mut self.0 else { return };
        match event {
            WindowEvent::RedrawRequested => renderer.draw().expect("cannot draw a frame"),
            WindowEvent::Resized(_) => renderer.scene = None,
            WindowEvent::KeyboardInput {
                event: KeyEvent { logical_key: Key::Named(NamedKey::Space), state: ElementState::Pressed, .. },
                ..
            } => renderer.trail.enabled ^= true,
            WindowEvent::CloseRequested => events.exit(),
            _ => {}
        }
    }
}

fn main() -> Result<(), Failure> {
    Ok(EventLoop::new()?.run_app(&mut App(None))?)
}
