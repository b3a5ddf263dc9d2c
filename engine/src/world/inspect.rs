//! Listing, reading and setting components by name.

use super::World;
use crate::describe::{Description, Reader, TrackingKind, Value, ValueError};
use crate::entity::Entity;
use crate::error::WorldError;
use crate::store::{ComponentId, TableKind};

impl World {
    /// The components of `entity`, in the order of their names.
    ///
    /// # Errors
    /// [`WorldError::NoSuchEntity`].
    pub fn components(
        &self,
        entity: Entity,
    ) -> Result<impl Iterator<Item = &Description>, WorldError> {
        let ids = self.store.components_in(self.store.locate(entity)?.table);
        Ok(ids.map(|id| &**self.store.registry.describe(id)))
    }

    /// A field of a component, by name. See [`Value::at_mut`] for paths; `""` is the whole component.
    ///
    /// ```
    /// # use retick::prelude::*;
    /// #[derive(Component)]
    /// struct Bag { coins: u32, slots: [u8; 3] }
    ///
    /// let mut world = World::new();
    /// let hero = world.spawn(Bag { coins: 5, slots: [0; 3] });
    /// world.set_field(hero, "Bag", "slots.1", &9.into())?;
    /// assert_eq!(world.field(hero, "Bag", "")?.to_string(), "{coins: 5, slots: [0, 9, 0]}");
    /// # Ok::<(), retick::WorldError>(())
    /// ```
    ///
    /// # Errors
    /// [`WorldError::NoSuchEntity`], [`WorldError::UnknownComponent`],
    /// [`WorldError::MissingComponent`] or [`WorldError::Field`].
    pub fn field(&self, entity: Entity, component: &str, path: &str) -> Result<Value, WorldError> {
        let id = self.store.registry.named(component)?;
        let mut whole = self.read_value(entity, id)?;
        let part = whole.at_mut(path).map_err(|cause| self.field_error(id, cause))?;
        Ok(std::mem::replace(part, Value::Bool(false)))
    }

    /// Sets a field of a component, by name. An integer fits any integer type whose range holds it,
    /// and any number fits a float.
    ///
    /// # Errors
    /// As for [`field`](Self::field), and [`WorldError::Managed`] for `Parent` and `Children`.
    pub fn set_field(
        &mut self,
        entity: Entity,
        component: &str,
        path: &str,
        value: &Value,
    ) -> Result<(), WorldError> {
        let id = self.store.registry.named(component)?;
        if self.store.registry.describe(id).tracking == TrackingKind::Managed {
            return Err(WorldError::Managed { component: component.to_owned() });
        }
        let mut whole = self.read_value(entity, id)?;
        whole.at_mut(path).map_err(|cause| self.field_error(id, cause))?.clone_from(value);
        self.write_value(entity, id, &whole)
    }

    /// The names of the resources that the world has, in order.
    pub fn resource_names(&self) -> impl Iterator<Item = &str> {
        let tables = self.store.singles_of(TableKind::Resource);
        tables.filter(|&(id, _)| self.store.table(id).len() > 0).map(|(_, name)| name)
    }

    /// A copy of the resource with this name, as a tree, if the world has it.
    pub fn resource_value(&self, name: &str) -> Option<Value> {
        let table = self.store.table(self.store.find_single(TableKind::Resource, name)?);
        (table.len() > 0).then(|| table.value(0, 0))
    }

    fn field_error(&self, id: ComponentId, cause: ValueError) -> WorldError {
        WorldError::Field { component: self.store.registry.describe(id).name.clone(), cause }
    }

    pub(crate) fn read_value(&self, entity: Entity, id: ComponentId) -> Result<Value, WorldError> {
        let slot = self.store.locate(entity)?;
        let table = self.store.table(slot.table);
        let column = table.columns.iter().position(|column| column.component == id);
        Ok(table.value(column.ok_or_else(|| self.store.missing(entity, id))?, slot.row as usize))
    }

    /// Overwrites a component that the entity has.
    pub(crate) fn write_value(
        &mut self,
        entity: Entity,
        id: ComponentId,
        value: &Value,
    ) -> Result<(), WorldError> {
        let (ty, mut bytes) = (self.store.registry.describe(id), Vec::new());
        value.encode(&ty.shape, &mut bytes).map_err(|cause| self.field_error(id, cause))?;
        let owned = self.store.decode(id, &mut Reader::trusted(&bytes)).map_err(|error| {
            let expected = format!("its type ({error})");
            self.field_error(id, ValueError::Mismatch { found: value.to_string(), expected })
        })?;
        self.store.insert_owned(entity, owned)
    }
}
