//! Spawning, editing and looking up single entities.
//!
//! Each edit has a fast path straight to the store, and a slow one for watched components: those
//! that are tracked, have hooks, or belong to the hierarchy.

use smallvec::SmallVec;

use super::commands::CommandHome;
use super::{World, or_panic};
use crate::describe::{Component, Tracking};
use crate::entity::{Birth, Entity};
use crate::error::WorldError;
use crate::store::{Bundle, BundleId, ComponentId};

impl World {
    /// How many entities are alive, disabled ones included.
    pub fn len(&self) -> usize {
        self.store.archetype_order().iter().map(|&id| self.store.table(id).len()).sum()
    }

    /// Whether no entity is alive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `entity` is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store.entities.get(entity).is_some()
    }

    /// The birth key of `entity`, if it is alive.
    #[inline]
    pub fn birth(&self, entity: Entity) -> Option<Birth> {
        self.store.entities.get(entity).map(|slot| Birth(slot.birth))
    }

    /// Makes a component type known before any entity has it, as a load needs. Before the first
    /// step, this also puts its layout in the [`Rules`](crate::Rules).
    ///
    /// # Errors
    /// [`WorldError::NameCollision`].
    pub fn register<C: Component>(&mut self) -> Result<(), WorldError> {
        self.store.registry.register_type::<C>()?;
        Ok(())
    }

    /// A component of `entity`, if it is alive and has one.
    #[inline]
    pub fn get<C: Component>(&self, entity: Entity) -> Option<&C> {
        self.store.get(entity)
    }

    /// A component of `entity` for writing: a `&mut C`, or a [`Mut`](crate::Mut) if `C` is tracked.
    #[inline]
    pub fn get_mut<C: Component>(
        &mut self,
        entity: Entity,
    ) -> Option<<C::Tracking as Tracking>::Mut<'_, C>> {
        self.store.get_mut::<C>(entity)
    }

    /// Makes an entity with the components of `bundle`.
    ///
    /// # Panics
    /// If the bundle holds a type twice, or a type whose name another has. Nothing is spawned.
    #[inline]
    #[track_caller]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let id = or_panic(self.store.bundle::<B>());
        let entity = self.store.spawn(id, bundle);
        if id.watched {
            self.announce_spawns(&[entity]);
        }
        entity
    }

    /// Despawns `entity` and all its descendants.
    ///
    /// # Errors
    /// [`WorldError::NoSuchEntity`].
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), WorldError> {
        if self.store.row_of(entity).is_some_and(|(table, _)| table.watched) {
            self.despawn_watched(entity);
            return Ok(());
        }
        self.store.despawn(entity)
    }

    fn despawn_watched(&mut self, root: Entity) {
        let (doomed, mut commands) = (self.family(root), CommandHome::default());
        for &entity in &doomed {
            self.before_removal(entity, &self.component_ids(entity), &mut commands);
        }
        self.leave_parent(root, &mut commands);
        for entity in doomed {
            // Only a forged hierarchy lists an entity twice.
            _ = self.store.despawn(entity);
        }
        self.apply(&mut commands);
    }

    /// Gives `entity` the components of `bundle`, overwriting those that it has.
    ///
    /// # Errors
    /// [`WorldError::NoSuchEntity`], or the bundle's fault: [`WorldError::DuplicateComponent`],
    /// [`WorldError::NameCollision`] or [`WorldError::Managed`].
    #[inline]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<(), WorldError> {
        let id = self.store.bundle::<B>()?;
        if !id.watched {
            return self.store.insert(entity, id, bundle);
        }
        let new = self.select(entity, id, false)?;
        self.store.insert(entity, id, bundle)?;
        let mut commands = CommandHome::default();
        self.after_addition(entity, &new, &mut commands);
        self.apply(&mut commands);
        Ok(())
    }

    /// Takes the components of `B` from `entity`, and returns them.
    ///
    /// # Errors
    /// [`WorldError::MissingComponent`] unless it has them all, and otherwise as for
    /// [`insert`](Self::insert).
    #[inline]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) -> Result<B, WorldError> {
        let id = self.store.bundle::<B>()?;
        if !id.watched {
            return self.store.remove(entity, id);
        }
        self.store.check_has(entity, id)?;
        self.removing(entity, id, |world| world.store.remove(entity, id))
    }

    /// Drops whichever components of `B` the entity has.
    pub(super) fn discard<B: Bundle>(&mut self, entity: Entity) -> Result<(), WorldError> {
        let id = self.store.bundle::<B>()?;
        if !id.watched {
            return self.store.discard(entity, id);
        }
        self.removing(entity, id, |world| world.store.discard(entity, id))
    }

    fn removing<B, R>(
        &mut self,
        entity: Entity,
        bundle: BundleId<B>,
        remove: impl FnOnce(&mut Self) -> Result<R, WorldError>,
    ) -> Result<R, WorldError> {
        let mut commands = CommandHome::default();
        self.before_removal(entity, &self.select(entity, bundle, true)?, &mut commands);
        let removed = remove(self);
        self.apply(&mut commands);
        removed
    }

    /// The components of a bundle that `entity` has, or those that it lacks.
    fn select<B>(
        &self,
        entity: Entity,
        bundle: BundleId<B>,
        has: bool,
    ) -> Result<ComponentIds, WorldError> {
        let table = self.store.table(self.store.locate(entity)?.table);
        let mut ids = ComponentIds::from_slice(self.store.components_of(bundle));
        ids.retain(|id| table.has(*id) == has);
        ids.sort_unstable_by_key(|&id| self.store.registry.describe(id).name());
        Ok(ids)
    }

    /// The components of `entity` in the order of their names; none if it is dead.
    pub(super) fn component_ids(&self, entity: Entity) -> ComponentIds {
        let slot = self.store.entities.get(entity);
        slot.into_iter().flat_map(|slot| self.store.components_in(slot.table)).collect()
    }
}

pub(super) type ComponentIds = SmallVec<[ComponentId; 32]>;
