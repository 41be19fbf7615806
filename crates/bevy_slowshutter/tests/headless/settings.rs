use std::io;
use std::sync::{Arc, Mutex};

use bevy::ecs::entity::EntityHashMap;
use bevy::log::{Level, tracing, tracing_subscriber};
use bevy::reflect::serde::{ReflectDeserializer, ReflectSerializer};
use bevy::reflect::{GetPath, TypeRegistry};
use bevy::world_serialization::DynamicWorldBuilder;

use super::*;

#[test]
fn a_setting_is_changed_live_through_reflection() {
    let mut rig = Rig::new();
    let camera = rig.camera((Camera2d, Trail::default()));
    rig.settle();
    for amount in [0.2, 0.7] {
        let mut trail = rig.world_mut().get_reflect_mut(camera, std::any::TypeId::of::<Trail>()).unwrap();
        *trail.path_mut::<f32>("amount").unwrap() = amount;
        rig.kept().assert_light(0, 0, amount);
    }
}

#[test]
fn settings_survive_a_scene_file() {
    fn through_text<T: FromReflect + PartialEq + std::fmt::Debug>(value: T, types: &TypeRegistry) {
        let text = ron::to_string(&ReflectSerializer::new(&value, types)).unwrap();
        let read = ron::Options::default().from_str_seed(&text, ReflectDeserializer::new(types)).unwrap();
        assert_eq!(T::from_reflect(&*read), Some(value), "{text}");
    }
    let mut app = App::new();
    app.add_plugins(SlowShutterPlugin);
    let registry = app.world().resource::<AppTypeRegistry>().clone();
    let types = &registry.read();
    through_text(Trail { blend: TrailBlend::Lighten, clock: Clock::Game, ..Trail::new(0.3) }, types);
    through_text(SharpZone::default(), types);
    through_text(VelocityBlur { shutter: Shutter::Time(0.01), quality: Quality::High, ..default() }, types);
    through_text(LongExposure { blend: StillBlend::Lighten, ..default() }, types);
    through_text(TrueCapture { curve: ShutterCurve::Weights(vec![1.0, 2.0]), ..TrueCapture::new("film", 3) }, types);

    let hero = app.world_mut().spawn(Trail::default()).id();
    let camera = app.world_mut().spawn(SharpZone::follow(hero)).id();
    let scene =
        DynamicWorldBuilder::from_world(app.world(), types).extract_entities([hero, camera].into_iter()).build();
    let mut copies = EntityHashMap::default();
    scene.write_to_world_with(app.world_mut(), &mut copies, types).unwrap();
    assert_eq!(app.world().get(copies[&camera]), Some(&SharpZone::follow(copies[&hero])));
}

#[derive(Clone)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_value_out_of_range_is_clamped_with_one_warning() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let written = log.clone();
    let logger = tracing_subscriber::fmt().with_max_level(Level::WARN).with_writer(move || Log(written.clone()));
    tracing::subscriber::set_global_default(logger.finish()).unwrap();

    let mut rig = Rig::new();
    let camera = rig.camera(Camera2d);
    rig.settle();
    for (amount, kept) in [(1.5, 0.999), (-1.0, 0.0), (f32::NAN, 0.9)] {
        rig.entity(camera).insert(Trail::new(amount));
        rig.kept().assert_light(0, 0, kept);
    }
    let log = String::from_utf8(log.lock().unwrap().clone()).unwrap();
    assert_eq!(log.matches("amount must be at least 0 and below 1").count(), 1, "{log}");
}
