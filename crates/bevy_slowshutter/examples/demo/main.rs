//! A street at dusk that shows every look.
//!
//! ```sh
//! cargo run -p bevy_slowshutter --example demo                     # play
//! cargo run -p bevy_slowshutter --example demo -- --capture DIR    # a picture of each look, with no window
//! cargo run -p bevy_slowshutter --example demo -- --benchmark      # speed and quality, as Markdown
//! ```

mod benchmark;
mod cars;
mod city;
mod headless;
mod hero;
mod hud;
mod looks;
mod loupe;
mod paint;
mod viewpoint;

use bevy::prelude::*;
use bevy::window::PresentMode;
use bevy_slowshutter::SlowShutterPlugin;

/// The order of a frame's work.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step {
    Choose,
    Move,
    Follow,
}

/// Seconds of game time since the scene was last set up.
#[derive(Resource, Default)]
struct SceneTime(f32);

fn scene(app: &mut App) {
    app.add_plugins((SlowShutterPlugin, paint::plugin, city::plugin, cars::plugin, hero::plugin));
    app.add_plugins((viewpoint::plugin, looks::plugin, loupe::plugin));
    app.init_resource::<SceneTime>().configure_sets(Update, (Step::Choose, Step::Move, Step::Follow).chain());
    app.add_systems(PreUpdate, |mut scene: ResMut<SceneTime>, time: Res<Time>| scene.0 += time.delta_secs());
}

fn play() -> AppExit {
    // Not tied to the display, since true accumulation draws many frames for each that it shows.
    let present_mode = PresentMode::AutoNoVsync;
    let window = Window { title: "slowshutter".into(), resolution: (800, 450).into(), present_mode, ..default() };
    let plugins = DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() });
    App::new().add_plugins((plugins, scene, hud::plugin)).run()
}

fn main() -> Result<AppExit> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => Ok(play()),
        ["--capture", directory] => headless::capture(directory.as_ref()).map(|()| AppExit::Success),
        ["--benchmark"] => benchmark::run().map(|()| AppExit::Success),
        _ => {
            eprintln!("usage: demo [--capture DIR | --benchmark]");
            Ok(AppExit::from_code(2))
        }
    }
}
