//! Brings a finished picture back from the GPU.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::core_pipeline::schedule::{Core2d, Core2dSystems, Core3d, Core3dSystems};
use bevy::core_pipeline::upscaling::upscaling;
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::renderer::RenderContext;

use crate::cameras::PerCamera;
use crate::exposure::Exposure;
use crate::frame::{self, Frame, Gpu};

/// A finished picture from a [`LongExposure`](crate::LongExposure) or a [`TrueCapture`](crate::TrueCapture). Observe
/// it on the camera. It comes a few frames after the shutter has closed.
#[derive(EntityEvent, Clone, Debug)]
pub struct Photo {
    /// The camera.
    pub entity: Entity,
    /// Its number within a capture, from 0. A long exposure's is 0.
    pub number: u32,
    /// The camera's viewport after tone mapping and before UI, as 8-bit sRGB with straight alpha.
    pub image: Image,
}

/// Who waits for a picture.
#[derive(Clone, Debug)]
pub(crate) struct Destination {
    pub camera: Entity,
    pub number: u32,
    pub inbox: Inbox,
}

/// Pictures that have come back.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inbox(Arc<Mutex<Vec<Photo>>>);

impl Inbox {
    pub fn take(&self) -> Vec<Photo> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Whether no picture is here, or on its way: each [`Destination`] holds the inbox until it is served or dropped.
    pub fn is_idle(&self) -> bool {
        Arc::strong_count(&self.0) == 1 && self.0.lock().is_ok_and(|photos| photos.is_empty())
    }
}

pub(crate) fn plugin(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let pass = || develop.before(upscaling);
    #[cfg(feature = "ui")]
    let pass = || pass().before(bevy::ui_render::ui_pass);
    render_app.add_systems(Core3d, pass().after(Core3dSystems::PostProcess));
    render_app.add_systems(Core2d, pass().after(Core2dSystems::PostProcess));
}

fn develop(frame: Frame, gpu: Res<Gpu>, mut exposures: ResMut<PerCamera<Exposure>>, mut context: RenderContext) {
    const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
    let picture = frame.picture();
    let closes = exposures.get_mut(&picture.camera).and_then(|exposure| exposure.now.closes.take());
    let Some(Destination { camera, number, inbox }) = closes.filter(|_| !picture.is_empty()) else {
        return;
    };

    let print = frame::scratch(context.render_device(), picture.size(), FORMAT);
    if !frame::report(gpu.copy(context.command_encoder(), picture.current(), &print)) {
        return;
    }
    let size = print.texture().size();
    let stride = (size.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = context.render_device().wgpu_device().create_buffer(&wgpu::BufferDescriptor {
        label: Some("slowshutter photo"),
        size: u64::from(stride) * u64::from(size.height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..default() };
    let encoder = context.command_encoder();
    encoder.copy_texture_to_buffer(
        print.texture().as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        size,
    );

    encoder.map_buffer_on_submit(&buffer.clone(), wgpu::MapMode::Read, .., move |mapped| {
        if mapped.is_ok() {
            let padded = buffer.get_mapped_range(..);
            let rows: Vec<_> = padded.chunks(stride as usize).map(|row| &row[..size.width as usize * 4]).collect();
            let image = Image::new(size, wgpu::TextureDimension::D2, rows.concat(), FORMAT, default());
            inbox.0.lock().unwrap_or_else(PoisonError::into_inner).push(Photo { entity: camera, number, image });
        }
    });
}
