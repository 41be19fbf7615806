//! The open shutter behind both `LongExposure` and `TrueCapture`.

use bevy::core_pipeline::prepass::ViewPrepassTextures;
use bevy::core_pipeline::schedule::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::camera::TemporalJitter;
use bevy::render::renderer::{CurrentView, RenderContext};
use bevy::render::view::ExtractedView;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};
use slowshutter_wgpu::{Accumulator, Context, Error, SharpZone, View};

use crate::cameras::{Cameras, PerCamera};
use crate::frame::{self, Frame, Gpu, Picture};
use crate::photo::Destination;
use crate::sharp::Zones;
use crate::{Light, SlowShutterSystems, StillBlend};

/// This frame's part in a camera's picture.
#[derive(Component, Clone, Debug, Default)]
pub(crate) struct Exposing {
    pub weight: f64,
    pub blend: StillBlend,
    pub light: Light,
    /// Whether a new picture starts with it.
    pub opens: bool,
    /// Whether it is no later than the middle of the shutter. The last such frame shows in the sharp zone.
    pub is_early: bool,
    /// Where the picture goes, if this frame completes it.
    pub closes: Option<Destination>,
    /// In a capture, how far to shift the image, in pixels.
    pub offset: Option<Vec2>,
}

impl Exposing {
    pub fn is_capture(&self) -> bool {
        self.offset.is_some()
    }
}

pub(crate) fn plugin(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    render_app
        .init_gpu_resource::<PerCamera<Exposure>>()
        .add_systems(ExtractSchedule, extract)
        .add_systems(Core3d, withhold_vectors.after(Core3dSystems::MainPass).before(Core3dSystems::EarlyPostProcess))
        .add_systems(Render, shift.after(RenderSystems::ExtractCommands).before(RenderSystems::CreateViews));
    frame::add_to_3d_and_2d(render_app, || draw.in_set(SlowShutterSystems::Exposure));
}

pub(crate) struct Exposure {
    pub now: Exposing,
    plate: Option<Plate>,
}

/// Where a camera's pictures build.
struct Plate {
    sum: Accumulator,
    kind: (StillBlend, Light, UVec2, wgpu::TextureFormat),
    centre: Option<(wgpu::TextureView, SharpZone)>,
    /// A capture shows its last whole picture, since the one that is building would flicker.
    finished: Option<wgpu::TextureView>,
}

fn extract(cameras: Cameras<&Exposing>, mut exposures: ResMut<PerCamera<Exposure>>) {
    exposures.refresh(cameras.iter(), |_, now, exposure| {
        Some(Exposure { now: now.clone(), plate: exposure.and_then(|exposure| exposure.plate) })
    });
}

/// Shifts the projection itself, since Bevy's `TemporalJitter` is wrong for orthographic cameras.
fn shift(exposures: Res<PerCamera<Exposure>>, mut views: Query<&mut ExtractedView>, mut commands: Commands) {
    for (&camera, exposure) in exposures.iter() {
        if let (Some(offset), Ok(mut view)) = (exposure.now.offset, views.get_mut(camera)) {
            let in_clip_space = offset * vec2(2.0, -2.0) / view.viewport.zw().as_vec2();
            view.clip_from_view = Mat4::from_translation(in_clip_space.extend(0.0)) * view.clip_from_view;
            commands.entity(camera).remove::<TemporalJitter>();
        }
    }
}

/// Temporal anti-aliasing and velocity blur would smear a capture's sub-frames. With no vectors they sit the frame out.
fn withhold_vectors(
    camera: Res<CurrentView>,
    exposures: Res<PerCamera<Exposure>>,
    mut views: Query<&mut ViewPrepassTextures>,
) {
    if let (Some(exposure), Ok(mut prepass)) = (exposures.get(&camera.0), views.get_mut(camera.0)) {
        prepass.motion_vectors.take_if(|_| exposure.now.is_capture());
    }
}

fn draw(
    frame: Frame,
    zones: Zones,
    gpu: Res<Gpu>,
    mut exposures: ResMut<PerCamera<Exposure>>,
    mut context: RenderContext,
) {
    let picture = frame.picture();
    if let Some(exposure) = exposures.get_mut(&picture.camera) {
        frame::report(exposure.expose(&picture, zones.of(picture.camera).unwrap_or_default(), &gpu, &mut context));
    }
}

impl Exposure {
    fn expose(
        &mut self,
        picture: &Picture,
        zone: SharpZone,
        gpu: &Context,
        context: &mut RenderContext,
    ) -> Result<(), Error> {
        let Exposing { weight, blend, light, opens, is_early, .. } = self.now;
        if picture.is_empty() {
            return Ok(());
        }
        let kind = (blend, light, picture.size(), picture.view.target_format);
        self.plate.take_if(|plate| plate.kind != kind);
        let plate = match &mut self.plate {
            Some(plate) => plate,
            none => {
                let sum = Accumulator::new(gpu).with_blend(blend.into())?.with_light(light.into());
                none.insert(Plate { sum, kind, centre: None, finished: None })
            }
        };
        if opens {
            plate.sum.clear();
        }
        if is_early {
            plate.keep_centre(picture, zone, gpu, context)?;
        }
        plate.finished.take_if(|_| !self.now.is_capture());
        if self.now.is_capture() && self.now.closes.is_some() {
            plate.finished.get_or_insert_with(|| picture.blank(context.render_device()));
        }

        let encoder = context.command_encoder();
        if plate.centre.is_none() && plate.finished.is_none() {
            picture.replace(|source, target| plate.sum.add_and_resolve(encoder, source, weight, target));
            return Ok(());
        }
        plate.sum.add(encoder, picture.current(), weight)?;
        let Some(finished) = &plate.finished else { return plate.resolve(encoder, picture, picture.current()) };
        let finished = picture.as_colour(finished.into());
        if self.now.closes.is_some() {
            plate.resolve(encoder, picture, finished.clone())?;
        }
        gpu.copy(encoder, finished, picture.current())
    }
}

impl Plate {
    fn keep_centre(
        &mut self,
        picture: &Picture,
        zone: SharpZone,
        gpu: &Context,
        context: &mut RenderContext,
    ) -> Result<(), Error> {
        let texture = self.centre.take().map(|(texture, _)| texture);
        if zone != SharpZone::None {
            let texture = texture.unwrap_or_else(|| picture.blank(context.render_device()));
            gpu.copy(context.command_encoder(), picture.current(), picture.as_colour(View::from(&texture)))?;
            self.centre = Some((texture, zone));
        }
        Ok(())
    }

    fn resolve(&self, encoder: &mut wgpu::CommandEncoder, picture: &Picture, target: View) -> Result<(), Error> {
        match &self.centre {
            None => self.sum.resolve(encoder, target),
            Some((centre, zone)) => {
                self.sum.resolve_with_sharp(encoder, picture.as_colour(centre.into()), zone, target)
            }
        }
    }
}
