use std::time::Duration;

use bevy::camera::primitives::Aabb;
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass, PreviousViewData, ViewPrepassTextures};
use bevy::core_pipeline::schedule::Core3d;
use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine3A;
use bevy::prelude::*;
use bevy::render::renderer::{RenderContext, ViewQuery};
use bevy::render::{Extract, GpuResourceAppExt, RenderApp};
use slowshutter_wgpu::model::{StreakLength, Strength, VelocitySettings};
use slowshutter_wgpu::{DepthKind, Exempt, Motion, Velocity};

use crate::cameras::{Cameras, PerCamera, resets};
use crate::frame::{Frame, Gpu};
use crate::settings::Warnings;
use crate::sharp::Zones;
use crate::{Light, Quality, ResetBlur, Shutter, ShutterCurve, SlowShutterSystems};

/// Motion blur on a 3D camera, from Bevy's motion vectors.
///
/// Transparent meshes write no vectors, so they blur with whatever is behind them.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(DepthPrepass, MotionVectorPrepass)]
pub struct VelocityBlur {
    /// How long the shutter is open.
    pub shutter: Shutter,
    /// How it opens and closes.
    pub curve: ShutterCurve,
    /// How much time is spent.
    pub quality: Quality,
    /// A factor on the camera's own motion, from 0 to 16. The default is 1.
    pub camera: f32,
    /// A factor on the motion of things in the world, from 0 to 16. The default is 1.
    pub objects: f32,
    /// The longest streak, as a share of the viewport's height. The default is 0.2.
    pub max_length: f32,
    /// What is summed.
    pub light: Light,
}

impl Default for VelocityBlur {
    fn default() -> Self {
        let (shutter, curve, quality, light) = default();
        let (strength, max_length) = (Strength::default().get(), StreakLength::default().get());
        Self { shutter, curve, quality, camera: strength, objects: strength, max_length, light }
    }
}

/// Keeps an entity and its descendants out of [`VelocityBlur`]: a weapon in the hand, a cockpit, the hero.
///
/// It goes by each mesh's bounding box, so something else that moves within the box is sharp too. Up to 32 such meshes
/// may be in view.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct NoVelocityBlur;

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<VelocityBlur>().register_type::<NoVelocityBlur>();
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app
            .init_gpu_resource::<PerCamera<State>>()
            .init_resource::<Exempted>()
            .add_systems(ExtractSchedule, (extract, extract_exempted))
            .add_systems(Core3d, draw.in_set(SlowShutterSystems::Velocity));
    }
}

struct State {
    blur: slowshutter_wgpu::VelocityBlur,
    elapsed: Duration,
}

fn extract(
    cameras: Cameras<&VelocityBlur>,
    time: Extract<Res<Time<Real>>>,
    mut messages: Extract<MessageReader<ResetBlur>>,
    gpu: Res<Gpu>,
    mut states: ResMut<PerCamera<State>>,
    mut warnings: Warnings,
) {
    let is_reset = resets(&mut messages);
    states.refresh(cameras.iter(), |camera, asked, state| {
        let mut blur = state.map_or_else(|| slowshutter_wgpu::VelocityBlur::new(&gpu, default()), |state| state.blur);
        let nearest = &mut warnings.nearest(camera);
        blur.settings = VelocitySettings {
            shutter: asked.shutter.valid(nearest),
            curve: asked.curve.valid(nearest),
            quality: asked.quality.into(),
            camera: nearest.strength(asked.camera),
            objects: nearest.strength(asked.objects),
            max_length: nearest.streak_length(asked.max_length),
            light: asked.light.into(),
        };
        if is_reset(camera) {
            blur.reset();
        }
        Some(State { blur, elapsed: time.delta() })
    });
}

#[derive(Resource, Default)]
struct Exempted(Vec<Exempt>);

fn extract_exempted(
    roots: Extract<Query<Entity, With<NoVelocityBlur>>>,
    family: Extract<Query<&Children>>,
    meshes: Extract<Query<(&Aabb, &GlobalTransform, &ViewVisibility)>>,
    mut places: Local<EntityHashMap<Affine3A>>,
    mut exempted: ResMut<Exempted>,
) {
    let before = std::mem::take(&mut *places);
    exempted.0.clear();
    for entity in roots.iter().flat_map(|root| std::iter::once(root).chain(family.iter_descendants(root))) {
        let Some((bounds, transform, _)) = meshes.get(entity).ok().filter(|(.., seen)| seen.get()) else { continue };
        // A flat mesh needs some thickness, for its depth to fall within.
        let half = bounds.half_extents.max(Vec3A::splat(0.02 * bounds.half_extents.max_element()));
        let place =
            transform.affine() * Affine3A::from_translation(bounds.center.into()) * Affine3A::from_scale(half.into());
        if places.insert(entity, place).is_none() {
            let is_moving = before.get(&entity).is_some_and(|before| *before != place);
            exempted.0.push(Exempt { world_from_box: Mat4::from(place).to_cols_array_2d(), is_moving });
        }
    }
    if exempted.0.len() > Exempt::MAX {
        warn_once!("more than {} meshes with NoVelocityBlur are in view: the rest will blur", Exempt::MAX);
    }
}

fn draw(
    frame: Frame,
    prepass: ViewQuery<(&ViewPrepassTextures, &PreviousViewData)>,
    zones: Zones,
    exempted: Res<Exempted>,
    mut states: ResMut<PerCamera<State>>,
    mut context: RenderContext,
) {
    let (picture, (prepass, previous)) = (frame.picture(), prepass.into_inner());
    let (Some(State { blur, elapsed }), Some(zone)) = (states.get_mut(&picture.camera), zones.of(picture.camera))
    else {
        return;
    };
    let (Some(depth), Some(vectors)) = (prepass.depth_view(), prepass.motion_vectors_view()) else { return };
    let clip_from_world = picture.view.clip_from_view * Mat4::from(picture.view.world_from_view.affine().inverse());
    let motion = Motion { exempt: exempted.0.clone(), ..Motion::new(picture.part_of(depth), DepthKind::Reversed) }
        .with_velocity(Velocity::new(picture.part_of(vectors)))
        .with_camera(clip_from_world.to_cols_array_2d(), previous.clip_from_world.to_cols_array_2d());
    blur.sharp = zone;
    picture.replace(|source, target| blur.record(context.command_encoder(), source, &motion, target, *elapsed));
}
