//! The camera, and where each look puts it.

use bevy::camera::Hdr;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::post_process::bloom::Bloom;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;

use crate::Step;
use crate::hero::Hero;
use crate::looks::{Look, Looks};

#[derive(Component)]
pub struct MainCamera;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, aim.in_set(Step::Follow));
}

pub fn lens() -> impl Bundle {
    let projection = PerspectiveProjection { fov: 0.85, near: 0.3, far: 2000.0, ..default() };
    (Camera3d::default(), Hdr, Tonemapping::AcesFitted, Projection::Perspective(projection))
}

fn spawn(mut commands: Commands, adapter: Res<RenderAdapterInfo>) {
    let is_software = adapter.device_type == wgpu::DeviceType::Cpu;
    let (msaa, max_mip_dimension) = if is_software { (Msaa::Off, 64) } else { (Msaa::Sample4, 512) };
    commands.spawn((MainCamera, IsDefaultUiCamera, lens(), msaa, Bloom { max_mip_dimension, ..Bloom::NATURAL }));
}

fn aim(mut camera: Single<&mut Transform, With<MainCamera>>, hero: Res<Hero>, looks: Res<Looks>) {
    let (from, to) = match looks.current {
        Look::Plain | Look::Trail | Look::Velocity => (vec3(-3.0, 1.9, 3.0), vec3(2.6, 1.5, -1.6)),
        Look::Chase => (vec3(-4.6, 1.9, hero.place.y * 0.6), vec3(6.0, 1.4, hero.place.y * 0.4)),
        Look::Afterimages => (vec3(-0.8, 3.6, 6.0), vec3(0.0, 1.7, -0.8)),
        Look::LongExposure => (vec3(-15.0, 6.5, 1.0), vec3(12.0, 3.6, -0.5)),
        Look::Accumulation => (vec3(-8.0, 2.3, 5.2), vec3(1.0, 2.1, -2.0)),
    };
    let stage = Vec3::X * hero.stage;
    **camera = Transform::from_translation(stage + from).looking_at(stage + to, Vec3::Y);
}
