//! The keys, and the text that explains them.

use std::time::Instant;

use bevy::prelude::*;
use bevy_slowshutter::{LongExposure, Photo};

use crate::Step;
use crate::hero::Hero;
use crate::looks::{Look, Looks};

/// Which of the look's settings the keys change.
#[derive(Resource, Default)]
struct Selected(usize);

#[derive(Component)]
struct Settings;

/// The last long exposure, shown while the next one builds.
#[derive(Component)]
struct Print;

pub fn plugin(app: &mut App) {
    app.init_resource::<Selected>().add_systems(Startup, spawn).add_observer(pin_up);
    app.add_systems(Update, (choose, describe).chain().in_set(Step::Choose));
}

fn spawn(mut commands: Commands) {
    let corner = Node { position_type: PositionType::Absolute, padding: UiRect::axes(px(8), px(3)), ..default() };
    let style = |size| (TextFont::from_font_size(size), BackgroundColor(Color::BLACK.with_alpha(0.6)));
    commands.spawn((Settings, Text::default(), style(14.0), corner.clone()));
    let help =
        format!("1-{} look   Tab setting   - + change   P pause\nWASD or arrows run   Space dash", Look::ALL.len());
    commands.spawn((Text::new(help), style(12.0), Node { bottom: px(0), ..corner.clone() }));
    let frame = Node { right: px(10), top: px(10), width: vw(30), padding: default(), ..corner };
    commands.spawn((Print, ImageNode::default(), frame, Outline::new(px(3), px(0), Color::WHITE), Visibility::Hidden));
}

fn choose(
    keys: Res<ButtonInput<KeyCode>>,
    mut looks: ResMut<Looks>,
    mut selected: ResMut<Selected>,
    mut time: ResMut<Time<Virtual>>,
    mut print: Single<&mut Visibility, With<Print>>,
) {
    use KeyCode::*;
    for key in keys.get_just_pressed() {
        let digit = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7].iter().position(|digit| digit == key);
        if let Some(&look) = digit.and_then(|digit| Look::ALL.get(digit)) {
            (*looks, selected.0, **print) = (look.into(), 0, Visibility::Hidden);
        }
        match key {
            KeyB if looks.current == Look::Velocity => looks.is_bevys_own ^= true,
            KeyP => time.toggle(),
            _ if looks.knobs.is_empty() => {}
            Tab => selected.0 = (selected.0 + 1) % looks.knobs.len(),
            Minus | NumpadSubtract => looks.knobs[selected.0].turn(-1),
            Equal | NumpadAdd => looks.knobs[selected.0].turn(1),
            _ => {}
        }
    }
}

fn describe(
    mut rate: Local<Option<(Instant, u32, f32)>>,
    looks: Res<Looks>,
    selected: Res<Selected>,
    hero: Res<Hero>,
    mut text: Single<&mut Text, With<Settings>>,
) {
    // Not from `Time`, which a capture takes over.
    let (since, frames, fps) = rate.get_or_insert((Instant::now(), 0, 0.0));
    *frames += 1;
    if since.elapsed().as_secs() > 0 {
        (*fps, *since, *frames) = (*frames as f32 / since.elapsed().as_secs_f32(), Instant::now(), 0);
    }
    let pilot = if hero.is_steered { "" } else { "  (autopilot)" };
    let mut lines = format!("{} {}  {fps:.0} fps{pilot}", looks.current as usize + 1, looks.current.name());
    for (n, knob) in looks.knobs.iter().enumerate() {
        lines += &format!("\n{} {}: {}", if n == selected.0 { '>' } else { ' ' }, knob.name, knob.value());
    }
    if looks.current == Look::Velocity {
        lines += if looks.is_bevys_own { "\n  by Bevy, 8 samples (B flips)" } else { "\n  by slowshutter (B flips)" };
    }
    text.set_if_neq(Text(lines));
}

fn pin_up(
    photo: On<Photo>,
    mut looks: ResMut<Looks>,
    open: Query<(), With<LongExposure>>,
    mut print: Single<(&mut ImageNode, &mut Visibility), With<Print>>,
    mut images: ResMut<Assets<Image>>,
) {
    if looks.current == Look::LongExposure && open.is_empty() {
        (print.0.image, *print.1) = (images.add(photo.image.clone()), Visibility::Visible);
        // Dressing the camera again opens the shutter for the next one.
        looks.set_changed();
    }
}
