//! Parents and children.

use std::ops::Deref;

use retick_derive::State;
use smallvec::{SmallVec, smallvec};

use super::children::ChildList;
use super::commands::CommandHome;
use super::{World, or_panic};
use crate::describe::{Component, Managed};
use crate::entity::Entity;
use crate::error::WorldError;

/// The entity that this one is a child of. [`World::set_parent`] and [`World::detach`] edit it.
#[derive(State, Debug, PartialEq, Eq)]
#[retick(name = "retick::Parent")]
#[repr(transparent)]
pub struct Parent(Entity);

impl Parent {
    /// The parent.
    pub fn get(&self) -> Entity {
        self.0
    }
}

/// An entity's children, in the order in which they were attached. It is never empty.
#[derive(State, Debug, PartialEq, Eq)]
#[retick(name = "retick::Children")]
pub struct Children(ChildList);

impl Deref for Children {
    type Target = [Entity];

    fn deref(&self) -> &[Entity] {
        &self.0
    }
}

impl Component for Parent {
    type Tracking = Managed;
}

impl Component for Children {
    type Tracking = Managed;
}

impl World {
    pub(super) fn register_hierarchy(&mut self) {
        or_panic(self.register::<Parent>().and_then(|()| self.register::<Children>()));
    }

    /// Makes `child` the last child of `parent`, taking it from any other. If it is that parent's
    /// child already, it keeps its place.
    ///
    /// # Errors
    /// [`WorldError::NoSuchEntity`] or [`WorldError::Cycle`].
    pub fn set_parent(&mut self, child: Entity, parent: Entity) -> Result<(), WorldError> {
        let mut commands = CommandHome::default();
        self.attach(child, parent, &mut commands)?;
        self.apply(&mut commands);
        Ok(())
    }

    pub(super) fn attach(
        &mut self,
        child: Entity,
        parent: Entity,
        commands: &mut CommandHome,
    ) -> Result<(), WorldError> {
        self.store.locate(child)?;
        self.store.locate(parent)?;
        // Only an entity with children can be an ancestor, so a chain is built in linear time.
        let depth = if self.get::<Children>(child).is_some() {
            self.store.entities.slot_count()
        } else {
            1
        };
        if std::iter::successors(Some(parent), |&e| self.parent(e)).take(depth).any(|e| e == child)
        {
            return Err(WorldError::Cycle { child, parent });
        }
        if self.parent(child) == Some(parent) {
            return Ok(());
        }
        self.leave_parent(child, commands);
        match self.store.get_managed::<Children>(parent) {
            Some(children) => children.0.push(child),
            None => self.put_managed(parent, Children(ChildList::of(child)), commands)?,
        }
        self.put_managed(child, Parent(parent), commands)
    }

    /// Takes `child` from its parent, if it has one.
    ///
    /// # Errors
    /// [`WorldError::NoSuchEntity`].
    pub fn detach(&mut self, child: Entity) -> Result<(), WorldError> {
        self.store.locate(child)?;
        if self.parent(child).is_some() {
            let mut commands = CommandHome::default();
            self.leave_parent(child, &mut commands);
            self.drop_managed::<Parent>(child, &mut commands);
            self.apply(&mut commands);
        }
        Ok(())
    }

    pub(super) fn parent(&self, child: Entity) -> Option<Entity> {
        self.get(child).map(Parent::get)
    }

    /// `root` and its descendants: each entity before its children, and those in their order.
    pub(super) fn family(&self, root: Entity) -> SmallVec<[Entity; 8]> {
        let mut family: SmallVec<[Entity; 8]> = smallvec![root];
        let mut next = 0;
        // The checks and the bound hold a hierarchy from a forged file to a tree.
        while let Some(&parent) =
            family.get(next).filter(|_| family.len() <= self.store.entities.slot_count())
        {
            let children = self.get::<Children>(parent).into_iter().flat_map(|c| c.iter().copied());
            family.extend(
                children.filter(|&child| child != root && self.parent(child) == Some(parent)),
            );
            next += 1;
        }
        family
    }

    /// Takes `child` off its parent's list.
    pub(super) fn leave_parent(&mut self, child: Entity, commands: &mut CommandHome) {
        let Some(parent) = self.parent(child) else { return };
        match self.store.get_managed::<Children>(parent) {
            Some(children) if children.0.is_only(child) => {
                self.drop_managed::<Children>(parent, commands)
            }
            Some(children) => children.0.remove(child),
            None => {}
        }
    }

    fn put_managed<C: Component>(
        &mut self,
        entity: Entity,
        value: C,
        commands: &mut CommandHome,
    ) -> Result<(), WorldError> {
        let is_new = self.get::<C>(entity).is_none();
        let owned = self.store.owned(value)?;
        self.store.insert_owned(entity, owned)?;
        if is_new {
            self.after_addition(entity, &[self.store.registry.id::<C>()], commands);
        }
        Ok(())
    }

    fn drop_managed<C: Component>(&mut self, entity: Entity, commands: &mut CommandHome) {
        let id = self.store.registry.id::<C>();
        self.before_removal(entity, &[id], commands);
        or_panic(self.store.discard_one(entity, id));
    }
}
