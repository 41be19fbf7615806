//! An endless street along x, with the sunset at its far end.

use bevy::prelude::*;

use crate::Step;
use crate::hero::Hero;
use crate::paint::{GLOW, Model, SOLID, chance, lit, matt, pick};

const BLOCK: f32 = 64.0;
const BLOCKS: u32 = 6;
const LAMP_SPACING: f32 = 16.0;
/// From the middle of the street to the house fronts.
const FRONTS: f32 = 12.0;

/// Something that is moved on by the length of the whole street when it falls too far behind the hero.
#[derive(Component)]
struct Block(f32);

#[derive(Component)]
struct Sky;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, build).add_systems(Update, keep_up.in_set(Step::Follow));
}

/// The place nearest to a little way ahead of the hero that is a whole number of streets from `x`.
pub fn wrap(x: f32, hero: &Hero) -> f32 {
    const STREET: f32 = BLOCK * BLOCKS as f32;
    x + ((hero.place.x + 60.0 - x) / STREET).round() * STREET
}

/// The middle of a dash between the left lanes, near `x`.
pub fn dash_near(x: f32) -> Vec3 {
    vec3((x / 4.0).floor() * 4.0 + 1.0, 0.0, -5.2)
}

fn keep_up(
    hero: Res<Hero>,
    mut blocks: Query<(&mut Transform, &Block)>,
    mut sky: Single<&mut Transform, (With<Sky>, Without<Block>)>,
) {
    for (mut transform, block) in &mut blocks {
        transform.set_if_neq(Transform::from_xyz(wrap(block.0, &hero), 0.0, 0.0));
    }
    sky.translation.x = hero.place.x;
}

fn build(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
    // So far off that it is all haze, which is the sky's colour.
    let dome = Mesh::from(Cuboid::from_length(1800.0)).with_inverted_winding().expect("a cuboid has triangles");
    commands.spawn((Sky, Model::default().shape(dome, Vec3::ZERO, matt(0.0, 0.0, 0.0)).finish(&mut meshes), SOLID));

    for block in 0..BLOCKS {
        let (solid, glow) = (&mut Model::default(), &mut Model::default());
        road(solid);
        for side in [-1.0, 1.0] {
            lamps(solid, side);
            for plot in 0..5 {
                let seed = (block * 5 + plot) * 2000 + if side < 0.0 { 0 } else { 1000 };
                house(solid, glow, (plot as f32 - 2.0) * BLOCK / 5.0, side, seed);
            }
        }
        let glow = children![(glow.finish(&mut meshes), GLOW)];
        commands.spawn((Block(block as f32 * BLOCK), solid.finish(&mut meshes), SOLID, glow));
    }
}

fn road(model: &mut Model) {
    let mut strip = |x: f32, length: f32, y: f32, z: f32, width: f32, colour| {
        model.panel(vec3(x, y, z), Vec3::X * length / 2.0, Vec3::NEG_Z * width / 2.0, colour);
    };
    strip(0.0, BLOCK, 0.0, 0.0, 2.0 * FRONTS + 30.0, matt(0.075, 0.075, 0.09));
    for n in 0..32 {
        let x = (n as f32 - 15.5) * 2.0;
        // The hero's promenade runs down the middle.
        for (row, z) in [-1.2, 0.0, 1.2].into_iter().enumerate() {
            let shade = 0.13 + 0.07 * chance(n * 3 + row as u32);
            strip(x, 1.92, 0.03, z, 1.12, matt(shade * 1.15, shade, shade));
        }
        for z in [-1.0, 1.0] {
            strip(x, 0.25, 0.04, z * 1.95, 0.12, lit(0.3, 1.6, 2.2));
            if n % 2 == 0 {
                strip(x, 1.8, 0.02, z * 5.2, 0.14, matt(0.9, 0.85, 0.7));
            }
        }
    }
    for side in [-1.0, 1.0] {
        model.block(vec3(BLOCK, 0.3, 3.6), vec3(0.0, 0.0, side * (FRONTS - 1.8)), matt(0.2, 0.19, 0.2));
    }
}

fn lamps(model: &mut Model, side: f32) {
    let iron = matt(0.04, 0.045, 0.06);
    for n in -2..2 {
        let x = n as f32 * LAMP_SPACING;
        model.block(vec3(0.14, 5.8, 0.14), vec3(x, 2.9, side * 8.8), iron);
        model.block(vec3(0.12, 0.1, 2.0), vec3(x, 5.8, side * 7.85), iron);
        model.block(vec3(0.35, 0.16, 0.8), vec3(x, 5.67, side * 7.2), lit(16.0, 9.5, 4.0));

        let tree = vec3(x + LAMP_SPACING / 2.0, 0.0, side * 9.3);
        model.block(vec3(0.2, 3.0, 0.2), tree + Vec3::Y * 1.5, matt(0.1, 0.06, 0.04));
        for (radius, offset) in [(1.2, vec3(0.0, 3.7, 0.0)), (0.85, vec3(0.7, 3.1, 0.2)), (0.8, vec3(-0.6, 3.2, -0.3))]
        {
            let crown = Sphere::new(radius).mesh().ico(0).expect("few subdivisions");
            model.shape(crown, tree + offset, matt(0.06, 0.2, 0.12));
        }
    }
}

fn house(model: &mut Model, glow: &mut Model, x: f32, side: f32, seed: u32) {
    const WALLS: [Vec4; 4] =
        [matt(0.3, 0.16, 0.13), matt(0.14, 0.17, 0.25), matt(0.3, 0.26, 0.23), matt(0.12, 0.12, 0.15)];
    const ROOMS: [Vec4; 4] = [lit(1.7, 0.95, 0.35), lit(1.5, 0.7, 0.22), lit(1.6, 1.2, 0.7), lit(0.5, 0.95, 1.5)];
    const NEON: [Vec4; 4] = [lit(5.0, 0.3, 1.6), lit(0.2, 2.6, 4.0), lit(5.0, 1.8, 0.2), lit(1.6, 0.6, 5.0)];
    let (width, depth) = (BLOCK / 5.0 - 0.6, 11.0);
    let floors = 2 + (chance(seed).powi(2) * 9.0) as u32;
    let (height, wall) = (5.0 + floors as f32 * 2.8, pick(&WALLS, seed + 1));
    let front = side * (FRONTS + chance(seed + 2));
    let middle = vec3(x, 0.0, front + side * depth / 2.0);
    model.block(vec3(width, height, depth), middle.with_y(height / 2.0), wall);
    for ledge in [4.2, height] {
        model.block(vec3(width + 0.4, 0.3, depth + 0.5), middle.with_y(ledge), wall * 1.5);
    }
    model.block(vec3(3.0, 2.0, 3.0), middle.with_y(height + 1.0) - Vec3::Z * side * 2.5, wall * 0.7);

    let along = Vec3::NEG_X * side;
    for (n, floor, column) in (0..floors * 8).map(|n| (seed + 10 + n * 3, n / 8, n % 8)) {
        let room = pick(&ROOMS, n) * Vec3::splat(0.25 + chance(n + 1)).extend(1.0);
        let colour = if chance(n + 2) < 0.5 { room } else { lit(0.015, 0.022, 0.05) };
        let y = 6.1 + floor as f32 * 2.8;
        // Five windows to the street, and three on the wall that faces the runner.
        let (at, across) = match column as f32 {
            column @ ..5.0 => (vec3(x + (column - 2.0) * 2.3, y, front - side * 0.04), along),
            column => (vec3(x - width / 2.0 - 0.04, y, middle.z + (column - 6.0) * 3.2), Vec3::Z),
        };
        model.panel(at, across * 0.6, Vec3::Y * 0.8, colour);
    }

    let (neon, shop) = (pick(&NEON, seed + 3), pick(&ROOMS, seed + 4));
    for pane in 0..6 {
        let colour = shop * Vec3::splat(0.08 + 0.3 * chance(seed + 900 + pane)).extend(1.0);
        model.panel(vec3(x + (pane as f32 - 2.5) * 1.8, 1.7, front - side * 0.04), along * 0.8, Vec3::Y * 1.1, colour);
    }
    for letter in 0..4 + seed / 1000 % 4 {
        let at = vec3(x + (letter as f32 - 3.0) * 0.8, 3.45, front - side * 0.06);
        model.panel(at, along * (0.15 + 0.15 * chance(seed + 950 + letter)), Vec3::Y * 0.25, neon);
    }
    for letter in 0..(chance(seed + 5) * 6.0) as u32 {
        model.block(vec3(0.15, 0.55, 0.7), vec3(x - 5.6, 5.2 + letter as f32 * 0.8, front - side * 0.7), neon);
    }
    glow.pool(vec3(x, 0.17, side * (FRONTS - 1.0)), vec2(6.5, 3.5), neon * Vec3::splat(0.07).extend(1.0));
}
