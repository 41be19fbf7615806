//! Keeps each effect's state in step with the cameras that have it.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::sync_world::RenderEntity;

use crate::ResetBlur;

/// One effect's state for each camera that has it, by the camera's entity in the render world.
#[derive(Resource, Deref, DerefMut)]
pub(crate) struct PerCamera<T: Send + Sync + 'static>(EntityHashMap<T>);

impl<T: Send + Sync> Default for PerCamera<T> {
    fn default() -> Self {
        Self(EntityHashMap::default())
    }
}

/// The active cameras that have a `C`.
pub(crate) type Cameras<'w, 's, C> =
    Extract<'w, 's, Query<'static, 'static, (Entity, RenderEntity, &'static Camera, C)>>;

impl<T: Send + Sync> PerCamera<T> {
    /// Brings each camera's state up to date, and frees that of a camera that is gone, inactive or without the effect.
    pub fn refresh<'a, C>(
        &mut self,
        cameras: impl IntoIterator<Item = (Entity, Entity, &'a Camera, C)>,
        mut update: impl FnMut(Entity, C, Option<T>) -> Option<T>,
    ) {
        let mut before = std::mem::take(&mut self.0);
        let active = cameras.into_iter().filter(|(_, _, camera, _)| camera.is_active);
        self.extend(
            active.filter_map(|(main, view, _, effect)| Some((view, update(main, effect, before.remove(&view))?))),
        );
    }
}

/// Reads this frame's messages, and tells whether they reset a camera.
pub(crate) fn resets(messages: &mut MessageReader<ResetBlur>) -> impl Fn(Entity) -> bool + use<> {
    let messages: Vec<_> = messages.read().copied().collect();
    move |camera| messages.contains(&ResetBlur::All) || messages.contains(&ResetBlur::Camera(camera))
}
