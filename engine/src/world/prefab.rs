//! Cloning an entity with its descendants.

use std::collections::BTreeMap;

use super::World;
use super::commands::CommandHome;
use crate::describe::{Link, Reader, Value};
use crate::entity::Entity;
use crate::error::WorldError;
use crate::store::ComponentId;

impl World {
    /// Spawns a copy of `original` and of its descendants, and returns the copy of `original`.
    ///
    /// The copy has no parent. None of the copies is [`Disabled`](crate::Disabled), so a disabled
    /// entity can serve as a prefab. Fields that refer to one of the originals refer to its copy,
    /// except within a `#[retick(serde)]` field.
    ///
    /// # Errors
    /// [`WorldError::NoSuchEntity`].
    pub fn clone_entity(&mut self, original: Entity) -> Result<Entity, WorldError> {
        self.store.locate(original)?;
        let family = self.family(original);
        let mut copies = BTreeMap::new();
        for &member in &family {
            copies.insert(member, self.store.clone_entity(member)?);
        }
        let mut commands = CommandHome::default();
        let mut made = Vec::new();
        for member in &family {
            let (copy, ids) = (copies[member], self.component_ids(copies[member]));
            ids.iter().try_for_each(|&id| self.remap(copy, id, &copies))?;
            made.push((copy, ids));
        }
        for member in &family[1..] {
            if let Some(parent) = self.parent(*member) {
                self.attach(copies[member], copies[&parent], &mut commands)?;
            }
        }
        for (copy, ids) in made {
            self.after_addition(copy, &ids, &mut commands);
        }
        self.apply(&mut commands);
        Ok(copies[&original])
    }

    fn remap(
        &mut self,
        entity: Entity,
        id: ComponentId,
        copies: &BTreeMap<Entity, Entity>,
    ) -> Result<(), WorldError> {
        let shape = &self.store.registry.describe(id).shape;
        if shape.holds_foreign() {
            let map = &mut |link: Link| link.map_entity(|it| *copies.get(&it).unwrap_or(&it));
            let Some(bytes) = self.store.relinked((entity, id), map) else { return Ok(()) };
            let value = Value::decode(shape, &mut Reader::trusted(&bytes));
            return self.write_value(entity, id, &value.expect("a value has its type's shape"));
        }
        if !shape.holds_entities() {
            return Ok(());
        }
        let (mut value, mut changed) = (self.read_value(entity, id)?, false);
        value.for_each_entity(&mut |target| {
            if let Some(&copy) = copies.get(target) {
                (*target, changed) = (copy, true);
            }
        });
        if changed { self.write_value(entity, id, &value) } else { Ok(()) }
    }
}
