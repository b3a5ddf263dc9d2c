//! What a world holds one of: resources, constants and caches.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{World, or_panic};
use crate::describe::{Constant, Resource};
use crate::error::WorldError;
use crate::rules::Rules;

#[derive(Clone)]
struct Entry {
    id: TypeId,
    name: fn() -> String,
    path: &'static str,
    value: Arc<dyn Any + Send + Sync>,
    /// Its part in the rules, taken when it was inserted: a constant never changes.
    part: (String, u64),
}

/// A world has few, so a list serves.
#[derive(Clone, Default)]
pub(super) struct Constants(Vec<Entry>);

impl Constants {
    /// Refuses a second type under the name of a first.
    fn check_name<C: Constant>(&self) -> Result<(), WorldError> {
        let name = C::name();
        let is_rival = |entry: &&Entry| entry.id != TypeId::of::<C>() && (entry.name)() == name;
        let Some(rival) = self.0.iter().find(is_rival) else { return Ok(()) };
        let (first, second) = (rival.path.to_owned(), type_name::<C>().to_owned());
        Err(WorldError::NameCollision { name, first, second })
    }
}

impl World {
    /// Makes a resource type known without giving it a value, as a load needs.
    ///
    /// # Errors
    /// [`WorldError::NameCollision`].
    pub fn register_resource<R: Resource>(&mut self) -> Result<(), WorldError> {
        self.store.resource_table::<R>()?;
        Ok(())
    }

    /// Sets a resource, and returns the value that it had.
    ///
    /// # Panics
    /// If another resource type has the same stable name.
    #[track_caller]
    pub fn insert_resource<R: Resource>(&mut self, value: R) -> Option<R> {
        let table = or_panic(self.store.resource_table::<R>());
        self.store.set_value(table, value)
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        self.store.take_value(self.store.find_resource::<R>()?)
    }

    /// A resource, if the world has it.
    #[inline]
    pub fn resource<R: Resource>(&self) -> Option<&R> {
        self.store.value(self.store.find_resource::<R>()?)
    }

    /// A resource for writing, if the world has it.
    #[inline]
    pub fn resource_mut<R: Resource>(&mut self) -> Option<&mut R> {
        self.store.value_mut(self.store.find_resource::<R>()?)
    }

    /// Sets a constant. That edits the rules, so it is for the host to do between ticks.
    ///
    /// # Panics
    /// In the middle of a step, or if another constant type has the same name.
    #[track_caller]
    pub fn insert_constant<C: Constant>(&mut self, value: C) {
        self.insert_shared_constant(Arc::new(value));
    }

    /// Sets a constant that other worlds may hold too.
    ///
    /// # Panics
    /// As [`insert_constant`](Self::insert_constant) does.
    #[track_caller]
    pub fn insert_shared_constant<C: Constant>(&mut self, value: Arc<C>) {
        assert!(
            self.check_rules_editable().is_ok(),
            "the constant `{}` cannot be set in a step, since no restore would take that \
             back; make it a resource",
            C::name()
        );
        or_panic(self.constants.check_name::<C>());
        let (id, part) = (TypeId::of::<C>(), (C::part_name(), value.digest()));
        let entries = &mut self.constants.0;
        entries.retain(|entry| entry.id != id);
        entries.insert(
            entries.partition_point(|entry| entry.part < part),
            Entry { id, name: C::name, path: type_name::<C>(), value, part },
        );
    }

    /// A constant, if the world has it.
    #[inline]
    pub fn constant<C: Constant>(&self) -> Option<&C> {
        self.constants.0.iter().find(|entry| entry.id == TypeId::of::<C>())?.value.downcast_ref()
    }

    /// A constant, as a handle that can outlive the borrow of the world.
    pub fn shared_constant<C: Constant>(&self) -> Option<Arc<C>> {
        let entry = self.constants.0.iter().find(|entry| entry.id == TypeId::of::<C>())?;
        Arc::clone(&entry.value).downcast().ok()
    }

    /// Adds the constants to `rules`.
    pub(crate) fn constant_rules(&self, rules: Rules) -> Rules {
        self.constants.0.iter().fold(rules, |rules, entry| rules.with(&*entry.part.0, entry.part.1))
    }

    /// The digest of each constant, by name.
    pub(super) fn constant_digests(&self) -> BTreeMap<String, u64> {
        self.constants.0.iter().map(|entry| ((entry.name)(), entry.part.1)).collect()
    }

    /// A cache, if anything has used it. After a restore it may be out of date, until a system
    /// brings it up to date.
    pub fn cache<C: Default + Send + Sync + 'static>(&self) -> Option<&C> {
        self.caches.get()
    }

    /// A cache for writing. It starts as `C::default()`.
    pub fn cache_mut<C: Default + Send + Sync + 'static>(&mut self) -> &mut C {
        self.caches.get_mut()
    }

    /// Resets every cache to its default. Between ticks, that must cost only time.
    pub fn drop_caches(&mut self) {
        self.caches.reset();
    }
}
