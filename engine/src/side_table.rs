//! Presentation data, kept beside a world.

use std::collections::{BTreeMap, VecDeque};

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
    /// Whether it was last met as one that only a prediction has, whose id may yet change.
    is_predicted: bool,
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
    displaced: Vec<Entry<T>>,
}

/// What [`SideTable::sync`] found. Handle `vanished` first: one handle can be in both lists.
#[derive(Debug)]
#[non_exhaustive]
pub struct Changes<T> {
    /// The entities that are gone or no longer pass the filter, with the data that they had.
    pub vanished: Vec<(Entity, Option<T>)>,
    /// The entities that the table had not met.
    pub appeared: Vec<Entity>,
    /// The old and the new id of each entity that near prediction has given another. Its data has
    /// moved with it. Handle these after `vanished`, and all at once, since two can swap their ids.
    pub renamed: Vec<(Entity, Entity)>,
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
        self.displaced.extend(other);
        let is_new = slot.is_none();
        let new = Entry { entity, birth, value: None, met: false, is_predicted: false };
        (slot.get_or_insert(new), is_new)
    }

    /// Compares the table with the entities that pass `F`, and says what changed since last time.
    pub fn sync<F: Filter>(&mut self, world: &World) -> Changes<T> {
        let entities = world.query_filtered::<Entity, F>().into_iter();
        self.sync_with(entities.map(|it| (it, world.birth(it).expect("it is alive"), false)))
    }

    /// As [`sync`](Self::sync), with each entity, its birth key, and whether only a prediction has
    /// it. No two share a slot. It is for `retick-rewind`, and is not promised.
    #[doc(hidden)]
    pub fn sync_with(
        &mut self,
        entities: impl Iterator<Item = (Entity, Birth, bool)>,
    ) -> Changes<T> {
        let (mut appeared, mut is_any_predicted) = (Vec::new(), false);
        entities.for_each(|(entity, birth, is_predicted)| {
            is_any_predicted |= is_predicted;
            let (entry, is_new) = self.entry(entity, birth);
            (entry.met, entry.is_predicted) = (true, is_predicted);
            appeared.extend(is_new.then_some(entity));
        });
        let mut gone = std::mem::take(&mut self.displaced);
        for slot in &mut self.entries {
            gone.extend(slot.take_if(|entry| !std::mem::take(&mut entry.met)));
        }
        // When near prediction begins, it gives new ids to what the whole prediction had spawned.
        let mut predicted = BTreeMap::<_, VecDeque<_>>::new();
        for entry in gone.extract_if(.., |entry| entry.is_predicted || is_any_predicted) {
            predicted.entry(entry.birth).or_default().push_back(entry);
        }
        let mut renamed = Vec::new();
        appeared.retain(|&entity| {
            let heir = self.entries[entity.index() as usize].as_mut().expect("it was just met");
            let Some(old) = predicted.get_mut(&heir.birth).and_then(VecDeque::pop_front) else {
                return true;
            };
            heir.value = old.value;
            renamed.push((old.entity, entity));
            false
        });
        let gone = gone.into_iter().chain(predicted.into_values().flatten());
        Changes { vanished: gone.map(|it| (it.entity, it.value)).collect(), appeared, renamed }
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
