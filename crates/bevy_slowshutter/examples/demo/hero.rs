//! The runner.

use std::f32::consts::PI;

use bevy::prelude::*;

use crate::looks::{Look, Looks};
use crate::paint::{GLOW, Model, SOLID, lit};
use crate::{SceneTime, Step};

/// Where the runner is, on the ground plane (x, z).
#[derive(Resource, Clone, Copy, Default)]
pub struct Hero {
    pub place: Vec2,
    /// The middle of the stretch that a still camera watches.
    pub stage: f32,
    /// Off until a key is pressed.
    pub is_steered: bool,
    /// `place.x`, with the digits that small steps need far down the street.
    odometer: f64,
    velocity: Vec2,
    heading: f32,
    stride: f32,
}

#[derive(Component)]
pub struct Body;

/// A limb that swings by `rest + swing · sin(stride + phase)`.
#[derive(Component)]
struct Joint {
    rest: f32,
    swing: f32,
    phase: f32,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Hero>().add_systems(Startup, build).add_systems(Update, (run, pose).chain().in_set(Step::Move));
}

impl Hero {
    fn autopilot(&self, look: Look, now: f32) -> Vec2 {
        let weave = (0.8 * (now * 1.1).sin() - self.place.y) * 2.0;
        let from_stage = self.place.x - self.stage;
        let onward = if from_stage.abs() > 4.2 { -from_stage.signum() } else { self.velocity.x.signum() };
        match look {
            Look::Afterimages => vec2(onward * 11.0, weave),
            Look::LongExposure => Vec2::ZERO,
            Look::Accumulation => vec2(onward * 7.0, weave),
            _ => vec2(9.0, weave),
        }
    }

    fn step(&mut self, wish: Vec2, seconds: f32) {
        self.velocity.smooth_nudge(&wish, 9.0, seconds);
        self.odometer += f64::from(self.velocity.x * seconds);
        self.place = vec2(self.odometer as f32, (self.place.y + self.velocity.y * seconds).clamp(-1.6, 1.6));
        self.stride = (self.stride + self.velocity.length().sqrt() * 4.2 * seconds) % (2.0 * PI);
        if self.velocity.length() > 0.3 {
            self.heading = -self.velocity.to_angle();
        }
    }
}

fn run(
    mut hero: ResMut<Hero>,
    keys: Res<ButtonInput<KeyCode>>,
    looks: Res<Looks>,
    time: Res<Time>,
    scene: Res<SceneTime>,
) {
    use KeyCode::*;
    let held = |codes: [KeyCode; 2]| f32::from(keys.any_pressed(codes));
    let stick =
        vec2(held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]), held([KeyS, ArrowDown]) - held([KeyW, ArrowUp]));
    let dashes = keys.any_pressed([Space, ShiftLeft]);
    hero.is_steered |= stick != Vec2::ZERO || dashes;

    // Up is away from the camera.
    let stick = if looks.current.faces_down_the_street() { stick.perp() } else { stick };
    let steered = stick.normalize_or_zero() * if dashes { 16.0 } else { 7.0 };

    // In small steps, so that the path is the same at any frame rate.
    let steps = (time.delta_secs() * 4000.0).ceil();
    for left in (0..steps as u32).rev() {
        let seconds = time.delta_secs() / steps;
        let wish =
            if hero.is_steered { steered } else { hero.autopilot(looks.current, scene.0 - left as f32 * seconds) };
        hero.step(wish, seconds);
    }
    if !looks.current.is_still() {
        hero.stage = hero.place.x;
    }
    // A still camera moves on when the runner leaves its picture.
    hero.stage = hero.stage.clamp(hero.place.x - 8.0, hero.place.x + 8.0);
}

fn pose(
    hero: Res<Hero>,
    looks: Res<Looks>,
    mut body: Single<&mut Transform, With<Body>>,
    mut joints: Query<(&mut Transform, &Joint), Without<Body>>,
) {
    // A dash blinks from place to place, so that the afterimages stand apart at any frame rate.
    let is_dashing = looks.current == Look::Afterimages && (!hero.is_steered || hero.velocity.length() > 8.0);
    if is_dashing && body.translation.xz().distance(hero.place) < 0.95 {
        return;
    }
    let effort = (hero.velocity.length() / 7.0).min(1.0);
    body.translation = vec3(hero.place.x, 0.95 + 0.06 * effort * (2.0 * hero.stride).cos(), hero.place.y);
    body.rotation = Quat::from_rotation_y(hero.heading) * Quat::from_rotation_z(-0.22 * effort);
    for (mut transform, joint) in &mut joints {
        transform.rotation =
            Quat::from_rotation_z(effort * (joint.rest + joint.swing * (hero.stride + joint.phase).sin()));
    }
}

/// The runner faces along x, with the hips at the origin.
fn build(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
    let (jacket, trousers, skin) =
        (vec4(1.3, 0.38, 0.03, 0.7), vec4(0.08, 0.42, 0.75, 0.6), vec4(0.9, 0.55, 0.38, 0.5));
    let neon = lit(0.2, 1.7, 2.2);
    let limb = |radius, length| Capsule3d::new(radius, length).mesh().longitudes(8).latitudes(4);
    let ball = |radius| Sphere::new(radius).mesh().uv(12, 8);
    let mut model = Model::default();
    model.shape(limb(0.18, 0.3), vec3(0.0, 0.3, 0.0), jacket).shape(ball(0.15), vec3(0.03, 0.76, 0.0), skin);
    model.shape(ball(0.162), vec3(-0.01, 0.8, 0.0), vec4(0.75, 0.16, 0.12, 0.6));
    model.block(vec3(0.12, 0.06, 0.24), vec3(0.14, 0.78, 0.0), neon);
    model.block(vec3(0.16, 0.34, 0.26), vec3(-0.21, 0.35, 0.0), vec4(0.5, 0.5, 0.6, 0.4));
    model.block(vec3(0.03, 0.22, 0.06), vec3(-0.3, 0.35, 0.0), neon);
    let body = commands.spawn((Body, model.finish(&mut meshes), SOLID)).id();
    model.pool(vec3(0.2, -0.75, 0.0), vec2(0.8, 0.8), lit(0.1, 0.12, 0.12));
    commands.spawn((model.finish(&mut meshes), GLOW, ChildOf(body)));

    let mut joint = |parent, at, [rest, swing, phase]: [f32; 3], model: &mut Model| {
        let parts = (Joint { rest, swing, phase }, Transform::from_translation(at), model.finish(&mut meshes), SOLID);
        commands.spawn((parts, ChildOf(parent))).id()
    };
    for (side, phase) in [(-1.0, 0.0), (1.0, PI)] {
        model.shape(limb(0.09, 0.32), Vec3::Y * -0.21, trousers);
        let thigh = joint(body, vec3(0.0, 0.0, side * 0.1), [0.4, 0.85, phase], &mut model);
        model.shape(limb(0.07, 0.32), Vec3::Y * -0.2, trousers).block(
            vec3(0.26, 0.08, 0.12),
            vec3(0.05, -0.44, 0.0),
            neon,
        );
        joint(thigh, Vec3::Y * -0.43, [-0.95, 0.8, phase - 1.7], &mut model);
        model.shape(limb(0.065, 0.22), Vec3::Y * -0.14, jacket);
        let arm = joint(body, vec3(0.0, 0.5, side * 0.24), [-0.1, 0.95, phase + PI], &mut model);
        model.shape(limb(0.055, 0.18), Vec3::Y * -0.12, jacket).shape(ball(0.06), Vec3::Y * -0.29, skin);
        joint(arm, Vec3::Y * -0.29, [1.5, 0.25, phase + PI], &mut model);
    }
}
