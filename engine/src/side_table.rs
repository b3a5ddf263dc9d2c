//! Presentation data, kept beside a world.

use crate::entity::{Birth, Entity};
use crate::error::WorldError;
use crate::query::Filter;
use crate::world::World;

struct Entry<T> {
    entity: Entity,
    birth: Birth,
    value: Option<T>,
    /// Whether the sync in progress has met the entity.
    met: bool,
}

/// Sprites, sounds, engine nodes or anything else that goes with entities but is not state.
///
/// `T` need not be `Send`. A rollback can hand an [`Entity`] to something else, so the table also
/// compares [`Birth`] keys, and reports that as one entity vanishing and another appearing.
///
/// ```
/// # use retick::prelude::*;
/// # #[derive(Component)] struct Tree;
/// let mut world = World::new();
/// let mut sprites = SideTable::new();
/// let oak = world.spawn(Tree);
/// for tree in sprites.sync::<With<Tree>>(&world).appeared {
///     sprites.insert(&world, tree, "oak.png")?;
/// }
/// world.despawn(oak)?;
/// assert_eq!(sprites.sync::<With<Tree>>(&world).vanished, [(oak, Some("oak.png"))]);
/// # Ok::<(), retick::WorldError>(())
/// ```
pub struct SideTable<T> {
    /// By the entity's index.
    entries: Vec<Option<Entry<T>>>,
    /// Entries whose slot was taken before a sync could report them.
    displaced: Vec<(Entity, Option<T>)>,
}

/// What [`SideTable::sync`] found. Handle `vanished` first: one handle can be in both lists.
#[derive(Debug)]
#[non_exhaustive]
pub struct Changes<T> {
    /// The entities that are gone or no longer pass the filter, with the data that they had.
    pub vanished: Vec<(Entity, Option<T>)>,
    /// The entities that the table had not met.
    pub appeared: Vec<Entity>,
}

impl<T> Default for SideTable<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> SideTable<T> {
    /// An empty table.
    pub const fn new() -> Self {
        Self { entries: Vec::new(), displaced: Vec::new() }
    }

    /// The entry of a living entity, and whether it is new.
    fn entry(&mut self, entity: Entity, birth: Birth) -> (&mut Entry<T>, bool) {
        let index = entity.index() as usize;
        if index >= self.entries.len() {
            self.entries.resize_with(index + 1, || None);
        }
        let slot = &mut self.entries[index];
        let other = slot.take_if(|entry| (entry.entity, entry.birth) != (entity, birth));
        self.displaced.extend(other.map(|entry| (entry.entity, entry.value)));
        let is_new = slot.is_none();
        (slot.get_or_insert(Entry { entity, birth, value: None, met: false }), is_new)
    }

    /// Compares the table with the entities that pass `F`, and says what changed since last time.
    pub fn sync<F: Filter>(&mut self, world: &World) -> Changes<T> {
        let mut appeared = Vec::new();
        for entity in world.query_filtered::<Entity, F>() {
            let (entry, is_new) = self.entry(entity, world.birth(entity).expect("it is alive"));
            entry.met = true;
            appeared.extend(is_new.then_some(entity));
        }
        let mut vanished = std::mem::take(&mut self.displaced);
        for slot in &mut self.entries {
            let gone = slot.take_if(|entry| !std::mem::take(&mut entry.met));
            vanished.extend(gone.map(|entry| (entry.entity, entry.value)));
        }
        Changes { vanished, appeared }
    }

    /// Sets an entity's data, and returns what it had.
    ///
    /// # Errors
    /// [`WorldError::NoSuchEntity`].
    pub fn insert(
        &mut self,
        world: &World,
        entity: Entity,
        value: T,
    ) -> Result<Option<T>, WorldError> {
        let birth = world.birth(entity).ok_or(WorldError::NoSuchEntity(entity))?;
        Ok(self.entry(entity, birth).0.value.replace(value))
    }

    /// An entity's data, as of the last sync.
    pub fn get(&self, entity: Entity) -> Option<&T> {
        let entry = self.entries.get(entity.index() as usize)?.as_ref()?;
        entry.value.as_ref().filter(|_| entry.entity == entity)
    }

    /// An entity's data, for writing.
    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        self.value_mut(entity)?.as_mut()
    }

    /// Takes an entity's data. The entity is not reported as appearing again.
    pub fn remove(&mut self, entity: Entity) -> Option<T> {
        self.value_mut(entity)?.take()
    }

    fn value_mut(&mut self, entity: Entity) -> Option<&mut Option<T>> {
        let entry = self.entries.get_mut(entity.index() as usize)?.as_mut()?;
        (entry.entity == entity).then_some(&mut entry.value)
    }

    /// The entities that have data, by index.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &T)> {
        self.entries
            .iter()
            .flatten()
            .filter_map(|entry| Some((entry.entity, entry.value.as_ref()?)))
    }

    /// The entities that have data, by index, for writing.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Entity, &mut T)> {
        self.entries
            .iter_mut()
            .flatten()
            .filter_map(|entry| Some((entry.entity, entry.value.as_mut()?)))
    }
}
