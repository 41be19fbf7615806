use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::render_asset::RenderAssets;
use bevy::render::texture::GpuImage;
use bevy::render::{Extract, RenderApp};
use slowshutter_wgpu::model::Radial;
use slowshutter_wgpu::{self as passes, View};

use crate::cameras::{Cameras, PerCamera};
use crate::settings::Warnings;

/// The part of a camera's picture that stays clear under any of the effects.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub enum SharpZone {
    /// Around a fixed point.
    Point {
        /// (0, 0) is the top left of the viewport, and (1, 1) its bottom right.
        centre: Vec2,
        /// The zone's shape.
        falloff: Falloff,
    },
    /// Around an entity, wherever it is on screen. There is no zone while it is behind the camera, or gone.
    Follow {
        /// The entity.
        #[entities]
        entity: Entity,
        /// The centre, in the entity's own space.
        offset: Vec3,
        /// The zone's shape.
        falloff: Falloff,
    },
    /// Wherever an image, scaled to the viewport, is white. Until it has loaded, frames pass through unchanged.
    Mask(Handle<Image>),
}

/// How sharpness falls with the distance `r` from the centre: `strength · max(1.01 − r / radius, 0) ^ exponent`.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Default, Clone, Debug, PartialEq)]
pub struct Falloff {
    /// Where it has fallen to nothing, in units of the viewport's width and height. The default is 1.
    pub radius: f32,
    /// The sharpness near the centre. Above 1, a disc there is wholly sharp. The default is 0.9.
    pub strength: f32,
    /// How steeply it falls. The default is 5.
    pub exponent: f32,
}

impl Default for Falloff {
    fn default() -> Self {
        let zone = Radial::default();
        Self { radius: zone.radius(), strength: zone.strength(), exponent: zone.exponent() }
    }
}

impl Default for SharpZone {
    fn default() -> Self {
        Self::Point { centre: Radial::default().centre().into(), falloff: default() }
    }
}

impl SharpZone {
    /// A zone of the default shape around `entity`.
    pub fn follow(entity: Entity) -> Self {
        Self::Follow { entity, offset: Vec3::ZERO, falloff: default() }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<SharpZone>();
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app.init_resource::<PerCamera<Zone>>().add_systems(ExtractSchedule, extract);
    }
}

enum Zone {
    Radial(Radial),
    Mask(AssetId<Image>),
}

fn extract(
    cameras: Cameras<(&SharpZone, &Camera, &GlobalTransform)>,
    places: Extract<Query<&GlobalTransform>>,
    mut zones: ResMut<PerCamera<Zone>>,
    mut warnings: Warnings,
) {
    zones.refresh(cameras.iter(), |main, (zone, camera, viewpoint), _| {
        let (centre, Falloff { radius, strength, exponent }) = match zone {
            SharpZone::Mask(image) => return Some(Zone::Mask(image.id())),
            SharpZone::Point { centre, falloff } => (*centre, *falloff),
            SharpZone::Follow { entity, offset, falloff } => {
                let place = places.get(*entity).ok()?.transform_point(*offset);
                let seen = camera.world_to_ndc(viewpoint, place).filter(|ndc| (0.0..=1.0).contains(&ndc.z))?;
                (seen.xy() * vec2(0.5, -0.5) + 0.5, *falloff)
            }
        };
        Some(Zone::Radial(warnings.nearest(main).radial(centre.into(), radius, strength, exponent)))
    });
}

#[derive(SystemParam)]
pub(crate) struct Zones<'w> {
    zones: Res<'w, PerCamera<Zone>>,
    images: Res<'w, RenderAssets<GpuImage>>,
}

impl Zones<'_> {
    /// A camera's zone, unless its mask has yet to load.
    pub fn of(&self, camera: Entity) -> Option<passes::SharpZone> {
        Some(match self.zones.get(&camera) {
            None => passes::SharpZone::None,
            Some(Zone::Radial(radial)) => passes::SharpZone::Radial(*radial),
            Some(Zone::Mask(image)) => {
                let image = self.images.get(*image)?;
                let format = image.texture_view_descriptor.as_ref().and_then(|view| view.format);
                let view = View::from(&*image.texture_view).with_format(format.unwrap_or(image.texture.format()));
                passes::SharpZone::Mask(view)
            }
        })
    }
}
