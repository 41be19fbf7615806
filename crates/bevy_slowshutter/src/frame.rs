//! What every pass needs of Bevy's renderer.

use bevy::camera::CompositingSpace;
use bevy::core_pipeline::schedule::{Core2d, Core3d};
use bevy::ecs::system::{ScheduleSystem, SystemParam};
use bevy::prelude::*;
use bevy::render::renderer::{RenderDevice, ViewQuery};
use bevy::render::view::{ExtractedView, ViewTarget};
use slowshutter_wgpu::{Context, Error, Transfer, View, Viewport};

#[derive(Resource, Deref)]
pub(crate) struct Gpu(Context);

impl FromWorld for Gpu {
    fn from_world(world: &mut World) -> Self {
        Self(Context::new(world.resource::<RenderDevice>().wgpu_device()))
    }
}

pub(crate) fn add_to_3d_and_2d<M, S: IntoScheduleConfigs<ScheduleSystem, M>>(
    render_app: &mut SubApp,
    pass: impl Fn() -> S,
) {
    render_app.add_systems(Core3d, pass()).add_systems(Core2d, pass());
}

/// A new texture that passes can draw into, read and copy from.
pub(crate) fn scratch(device: &RenderDevice, size: UVec2, format: wgpu::TextureFormat) -> wgpu::TextureView {
    let mut descriptor = Image::new_uninit(default(), wgpu::TextureDimension::D2, format, default()).texture_descriptor;
    descriptor.size = wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    descriptor.usage |= wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    device.wgpu_device().create_texture(&descriptor).create_view(&default())
}

/// The picture of the camera that is being drawn.
#[derive(SystemParam)]
pub(crate) struct Frame<'w, 's> {
    view: ViewQuery<'w, 's, (&'static ViewTarget, &'static ExtractedView)>,
}

pub(crate) struct Picture<'a> {
    pub camera: Entity,
    pub view: &'a ExtractedView,
    target: &'a ViewTarget,
}

impl<'w> Frame<'w, '_> {
    pub fn picture(self) -> Picture<'w> {
        let camera = self.view.entity();
        let (target, view) = self.view.into_inner();
        Picture { camera, view, target }
    }
}

impl Picture<'_> {
    pub fn size(&self) -> UVec2 {
        self.view.viewport.zw()
    }

    pub fn is_empty(&self) -> bool {
        self.size().min_element() == 0
    }

    /// A new texture of the picture's size and format.
    pub fn blank(&self, device: &RenderDevice) -> wgpu::TextureView {
        scratch(device, self.size(), self.view.target_format)
    }

    /// The camera's part of a texture that is the size of its target.
    pub fn part_of(&self, texture: &wgpu::TextureView) -> View {
        let [x, y, width, height] = self.view.viewport.to_array();
        View::from(texture).with_viewport(Viewport { x, y, width, height })
    }

    /// Says what the numbers in the camera's main textures mean.
    pub fn as_colour(&self, view: View) -> View {
        let is_encoded = self.target.compositing_space == Some(CompositingSpace::Srgb);
        view.with_transfer(if is_encoded { Transfer::Srgb } else { Transfer::Linear }).premultiplied()
    }

    /// The picture as it stands.
    pub fn current(&self) -> View {
        self.as_colour(self.part_of(self.target.main_texture_view()))
    }

    /// Replaces the picture by what `pass` makes of it. If the pass is refused, the picture stays.
    pub fn replace(&self, pass: impl FnOnce(View, View) -> Result<(), Error>) {
        // Swapping textures saves a draw, but would lose what other cameras have drawn around a viewport.
        let whole = self.target.main_texture().size();
        if self.size() != UVec2::new(whole.width, whole.height) {
            report(pass(self.current(), self.current()));
        } else if report(pass(self.current(), self.as_colour(self.part_of(self.target.main_texture_other_view())))) {
            self.target.post_process_write();
        }
    }
}

/// Whether a pass was recorded. A viewport with no pixels is no fault.
pub(crate) fn report(result: Result<(), Error>) -> bool {
    if let Err(error) = &result
        && !matches!(error, Error::Size(_))
    {
        error_once!("a camera's frame is passed through unchanged: {error}");
    }
    result.is_ok()
}
