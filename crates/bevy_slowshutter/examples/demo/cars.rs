//! Traffic in four lanes.

use bevy::prelude::*;

use crate::hero::Hero;
use crate::paint::{GLOW, Model, SOLID, chance, lit, matt, pick};
use crate::{SceneTime, Step, city};

#[derive(Component)]
struct Car {
    start: f32,
    speed: f32,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, build).add_systems(Update, drive.in_set(Step::Follow));
}

fn drive(mut cars: Query<(&mut Transform, &Car)>, time: Res<SceneTime>, hero: Res<Hero>) {
    for (mut transform, car) in &mut cars {
        transform.translation.x = city::wrap(car.start + car.speed * time.0, &hero);
    }
}

fn build(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
    let paints = [matt(0.8, 0.06, 0.05), matt(0.9, 0.6, 0.05), matt(0.08, 0.25, 0.7), matt(0.3, 0.3, 0.36)];
    let bodies = paints.map(|paint| body(paint).finish(&mut meshes));
    let beams = Model::default()
        .pool(vec3(5.5, 0.05, 0.0), vec2(5.0, 1.7), lit(0.55, 0.48, 0.33))
        .pool(vec3(-2.8, 0.05, 0.0), vec2(2.0, 1.3), lit(0.5, 0.02, 0.01))
        .finish(&mut meshes);
    for (lane, (z, speed)) in (0..).zip([(-6.8, -13.0), (-3.7, -19.0), (3.7, 21.0), (6.8, 14.0)]) {
        for (place, seed) in (0..9).map(|place| (place as f32, lane * 100 + place * 3)) {
            let heading = Quat::from_rotation_y(if speed < 0.0 { std::f32::consts::PI } else { 0.0 });
            commands.spawn((
                Car { start: place * 42.6 + chance(seed) * 28.0, speed },
                Transform::from_xyz(0.0, 0.0, z + (chance(seed + 1) - 0.5) * 0.8).with_rotation(heading),
                bodies[pick(&[0, 1, 2, 3], seed + 2)].clone(),
                SOLID,
                children![(beams.clone(), GLOW)],
            ));
        }
    }
}

/// A car that faces along x.
fn body(paint: Vec4) -> Model {
    let outline = |corners: &[Vec2], width| Extrusion::new(ConvexPolygon::new_unchecked(corners.to_vec()), width);
    let hull = [vec2(-2.1, 0.3), vec2(2.1, 0.3), vec2(2.1, 0.75), vec2(1.0, 0.95), vec2(-2.1, 0.95)];
    let cabin = [vec2(-1.8, 0.95), vec2(1.0, 0.95), vec2(0.3, 1.42), vec2(-1.2, 1.42)];
    let mut model = Model::default();
    model.shape(outline(&hull, 1.8), Vec3::ZERO, paint);
    model.shape(outline(&cabin, 1.55), Vec3::ZERO, matt(0.03, 0.05, 0.09));
    model.block(vec3(1.55, 0.05, 1.57), vec3(-0.45, 1.43, 0.0), paint);
    for side in [-1.0, 1.0] {
        for x in [-1.3, 1.3] {
            let wheel = Cylinder::new(0.34, 0.25).mesh().resolution(10).build();
            let wheel = wheel.rotated_by(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
            model.shape(wheel, vec3(x, 0.34, side * 0.8), matt(0.02, 0.02, 0.02));
        }
        model.block(vec3(0.3, 0.15, 0.38), vec3(2.0, 0.64, side * 0.72), lit(6.0, 4.2, 2.0));
        model.block(vec3(0.3, 0.13, 0.45), vec3(-2.0, 0.8, side * 0.69), lit(2.2, 0.015, 0.01));
    }
    model
}
