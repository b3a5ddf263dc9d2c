//! Editing a world with types that are named at run time.

use std::sync::Arc;

use super::definition::Type;
use super::view::View;
use crate::describe::Instance;
use crate::entity::Entity;
use crate::error::WorldError;
use crate::world::{CommandHome, World};

/// See the [`dynamic`](crate::dynamic) module. A system makes these edits through
/// [`Commands::run`](crate::Commands::run) and [`Commands::edit`](crate::Commands::edit).
impl World {
    /// Makes a type known as a component, as a load or a [`View`] needs.
    ///
    /// # Errors
    /// [`WorldError::NameCollision`].
    pub fn register_dynamic(&mut self, ty: &Type) -> Result<(), WorldError> {
        self.store.registry.register(Arc::clone(&ty.description))?;
        Ok(())
    }

    /// Makes an entity with these components.
    ///
    /// # Errors
    /// [`WorldError::DuplicateComponent`], [`WorldError::NameCollision`] or [`WorldError::Managed`].
    pub fn spawn_dynamic(&mut self, components: &[Instance]) -> Result<Entity, WorldError> {
        let entity = self.store.spawn_dynamic(components)?;
        self.announce_spawns(&[entity]);
        Ok(entity)
    }

    /// Gives `entity` a component, overwriting the one that it has.
    ///
    /// # Errors
    /// [`WorldError::NoSuchEntity`], [`WorldError::NameCollision`] or [`WorldError::Managed`].
    pub fn insert_dynamic(&mut self, entity: Entity, value: &Instance) -> Result<(), WorldError> {
        let new = self.store.insert_dynamic(entity, value)?;
        let mut commands = CommandHome::default();
        self.after_addition(entity, new.as_slice(), &mut commands);
        self.apply(&mut commands);
        Ok(())
    }

    /// Drops a component of `entity`.
    ///
    /// # Errors
    /// [`WorldError::MissingComponent`], and as for [`insert_dynamic`](Self::insert_dynamic).
    pub fn remove_dynamic(&mut self, entity: Entity, ty: &Type) -> Result<(), WorldError> {
        let (slot, id) = (self.store.locate(entity)?, self.store.editable(&ty.description)?);
        if !self.store.table(slot.table).has(id) {
            return Err(self.store.missing(entity, id));
        }
        let mut commands = CommandHome::default();
        self.before_removal(entity, &[id], &mut commands);
        self.store.discard_one(entity, id)?;
        self.apply(&mut commands);
        Ok(())
    }

    /// Sets the resource of the value's type.
    ///
    /// # Errors
    /// [`WorldError::NameCollision`].
    pub fn insert_dynamic_resource(&mut self, value: &Instance) -> Result<(), WorldError> {
        self.store.set_dynamic_resource(value)
    }

    /// The component with this stable name, for queries. No value can be made from it.
    ///
    /// # Errors
    /// [`WorldError::UnknownComponent`].
    pub fn type_named(&self, name: &str) -> Result<Type, WorldError> {
        let registry = &self.store.registry;
        Ok(Type::described(registry.describe(registry.named(name)?).clone()))
    }

    /// The addresses of all components and resources. Asking only to read changes nothing.
    #[allow(unsafe_code, reason = "the world vouches for a view, as it does for a query")]
    pub fn view(&mut self) -> View<'_> {
        // SAFETY: the view borrows the world exclusively, so nothing else uses the store meanwhile.
        unsafe { View::new(&self.store, self.store.now, None) }
    }
}
