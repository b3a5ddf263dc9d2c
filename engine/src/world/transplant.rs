//! What `retick-streaming` needs to move entities between worlds. None of this is promised.
//!
//! No hook is called: an entity that is moved is neither born nor destroyed.

use super::World;
use crate::describe::{Description, Value};
use crate::entity::Entity;
use crate::error::WorldError;

/// A new world for one chunk of `world`. It can load whatever components `world` can, and has its
/// constants, its rows and its load hooks.
pub fn blank_world(world: &World) -> World {
    let mut blank = World::new();
    // A new world has no archetype yet, and its few components come first in every registry.
    blank.store.registry = world.store.registry.clone();
    blank.migrations = world.migrations.clone();
    blank.constants = world.constants.clone();
    blank.loading = world.loading.clone();
    blank.loading.is_chunk = true;
    blank
}

/// Spawns in `to` a copy of each of `entities`, with the components that `keep` accepts. Handles
/// are copied as they are, those of the hierarchy too, for the caller to remap.
///
/// # Errors
/// [`WorldError::NoSuchEntity`] or [`WorldError::NameCollision`]. Nothing is spawned then.
pub fn copy_entities(
    from: &World,
    entities: &[Entity],
    to: &mut World,
    keep: &dyn Fn(&Description) -> bool,
) -> Result<Vec<Entity>, WorldError> {
    to.store.copy_entities(&from.store, entities, keep)
}

/// `root` and its descendants, each before its children.
pub fn family_of(world: &World, root: Entity) -> impl Iterator<Item = Entity> + use<> {
    world.family(root).into_iter()
}

/// Despawns just these entities, which are whole families. Tracked components count as removed.
pub fn evict_entities(world: &mut World, entities: &[Entity]) {
    for &entity in entities {
        if world.store.row_of(entity).is_some_and(|(table, _)| table.watched) {
            world.queue_removals(entity, &world.component_ids(entity));
        }
        _ = world.store.despawn(entity);
    }
}

/// Replaces each handle in the state by what `map` makes of it. Handles are
/// met in canonical order, and `map` must give the same answer when it is asked again.
pub fn remap_entities(world: &mut World, map: &mut dyn FnMut(Entity) -> Entity) {
    world.store.remap_entities(map);
}

/// Gives `entity` a component by name, with the value that `make` builds from its description.
///
/// # Errors
/// Those of `make`, and as for [`World::set_field`].
pub fn insert_by_name<E: From<WorldError>>(
    world: &mut World,
    (entity, component): (Entity, &str),
    make: impl FnOnce(&Description) -> Result<Value, E>,
) -> Result<(), E> {
    let id = world.store.registry.named(component)?;
    let ty = world.store.registry.describe(id);
    if ty.tracking == crate::describe::TrackingKind::Managed {
        return Err(WorldError::Managed { component: component.to_owned() }.into());
    }
    let value = make(ty)?;
    Ok(world.write_value(entity, id, &value)?)
}
