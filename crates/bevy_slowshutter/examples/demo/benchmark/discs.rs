//! The scene that is timed: discs before a wall. It is quick to draw, and the same for each pixel at any size.

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy_slowshutter::SlowShutterPlugin;

use crate::paint::{self, Model, SOLID, lit};
use crate::viewpoint::MainCamera;

/// Pixels in a frame. The thing goes to and fro, so that it stays in its place.
#[derive(Component)]
pub struct Shuttle(pub Vec2);

pub fn plugin(app: &mut App) {
    app.add_plugins((SlowShutterPlugin, paint::plugin)).add_systems(Startup, spawn).add_systems(Update, shuttle);
}

fn spawn(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
    // One unit is one pixel.
    let lens = Projection::from(OrthographicProjection::default_3d());
    commands.spawn((MainCamera, Camera3d::default(), lens, Tonemapping::None, Transform::from_xyz(0.0, 0.0, 100.0)));

    let wall =
        Model::default().shape(Rectangle::from_length(5000.0), Vec3::ZERO, lit(0.1, 0.1, 0.1)).finish(&mut meshes);
    commands.spawn((wall, SOLID));
    let disc = Model::default().shape(Circle::new(60.0), Vec3::ZERO, lit(1.0, 1.0, 1.0)).finish(&mut meshes);
    for cell in (-6..6).flat_map(|x| (-3..=3).map(move |y| ivec2(x, y).as_vec2())) {
        let place = Transform::from_xyz((cell.x + 0.5) * 320.0, cell.y * 360.0, 50.0);
        commands.spawn((disc.clone(), SOLID, place, Shuttle(40.0 * Vec2::from_angle(cell.x + 2.0 * cell.y))));
    }
}

fn shuttle(mut things: Query<(&mut Transform, &mut Shuttle)>) {
    for (mut place, mut shuttle) in &mut things {
        place.translation += shuttle.0.extend(0.0);
        shuttle.0 *= -1.0;
    }
}
