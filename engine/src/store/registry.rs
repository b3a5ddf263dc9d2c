//! The component types that a world knows.

use std::any::TypeId;
use std::sync::Arc;

use super::type_map::TypeMap;
use super::{Disabled, Map};
use crate::describe::{Component, Description, RowChanges, TrackingKind};
use crate::entity::Entity;
use crate::error::WorldError;
use crate::nearest::nearest;

/// A component's index in its world. It depends on the order of registration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(u32);

impl ComponentId {
    /// The first column of every archetype.
    pub(crate) const ENTITY: Self = Self(0);
    pub(crate) const DISABLED: Self = Self(1);
    /// Stands for a type that is not registered: no archetype has it.
    pub(crate) const ABSENT: Self = Self(u32::MAX - 1);

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    /// The column of [`RowChanges`] that goes with a tracked component.
    #[inline]
    pub(crate) fn changes(self) -> Self {
        Self(self.0 + 1)
    }
}

#[derive(Clone)]
struct Entry {
    ty: Arc<Description>,
    /// False for the columns that the store adds of its own accord.
    visible: bool,
    watched: bool,
}

/// Descriptions by id, by name and by Rust type.
#[derive(Clone)]
pub struct Registry {
    entries: Vec<Entry>,
    by_type: TypeMap<ComponentId>,
    by_name: Map<String, ComponentId>,
}

impl Registry {
    pub(super) fn new() -> Self {
        let mut registry =
            Self { entries: Vec::new(), by_type: TypeMap::default(), by_name: Map::default() };
        registry.push(Arc::new(Description::of::<Entity>()), false);
        registry.push(Arc::new(Description::component::<Disabled>()), true);
        registry
    }

    fn push(&mut self, ty: Arc<Description>, visible: bool) -> ComponentId {
        let id = ComponentId(self.entries.len() as u32);
        if let (Some((rust, _)), true) = (ty.rust, visible) {
            self.by_type.insert(rust, id);
        }
        self.by_name.insert(ty.name.clone(), id);
        self.entries.push(Entry { watched: ty.tracking != TrackingKind::Untracked, ty, visible });
        id
    }

    /// The id of `ty`, which is registered if it is new.
    pub(crate) fn register(&mut self, ty: Arc<Description>) -> Result<ComponentId, WorldError> {
        if let Some(&id) = self.by_name.get(&ty.name) {
            return check_same(&ty.name, self.describe(id), &ty).map(|()| id);
        }
        let changes = (ty.tracking == TrackingKind::ByRow).then(|| Description {
            name: format!("{}#changes", ty.name),
            ..Description::of::<RowChanges>()
        });
        let id = self.push(ty, true);
        if let Some(changes) = changes {
            self.push(Arc::new(changes), false);
        }
        Ok(id)
    }

    pub(crate) fn register_type<C: Component>(&mut self) -> Result<ComponentId, WorldError> {
        match self.id::<C>() {
            ComponentId::ABSENT => self.register(Arc::new(Description::component::<C>())),
            id => Ok(id),
        }
    }

    /// The id of `C`, or [`ComponentId::ABSENT`].
    #[inline]
    pub(crate) fn id<C: Component>(&self) -> ComponentId {
        self.id_of(TypeId::of::<C>())
    }

    /// The id of the component with this Rust type, or [`ComponentId::ABSENT`].
    #[inline(always)]
    pub(crate) fn id_of(&self, rust: TypeId) -> ComponentId {
        self.by_type.get(rust).unwrap_or(ComponentId::ABSENT)
    }

    /// The id of the component that users know as `name`.
    pub(crate) fn named(&self, name: &str) -> Result<ComponentId, WorldError> {
        self.by_name.get(name).copied().filter(|&id| self.is_visible(id)).ok_or_else(|| {
            let nearest = nearest(name, self.names());
            WorldError::UnknownComponent { name: name.to_owned(), nearest }
        })
    }

    /// The names of the components that users can see.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.visible().map(Description::name)
    }

    /// The components that users can see.
    pub(crate) fn visible(&self) -> impl Iterator<Item = &Description> {
        self.entries.iter().filter(|entry| entry.visible).map(|entry| &*entry.ty)
    }

    /// The component that is called `name`, or else the first by name that once was.
    pub(crate) fn find_saved(&self, name: &str) -> Option<(ComponentId, Arc<Description>)> {
        let renamed = || {
            let types = self.entries.iter().map(|entry| &entry.ty);
            let heirs = types.filter(|ty| ty.former_names.contains(&name));
            self.by_name.get(heirs.map(|ty| &ty.name).min()?)
        };
        let id = *self.by_name.get(name).or_else(renamed).filter(|&&id| self.is_visible(id))?;
        Some((id, Arc::clone(self.describe(id))))
    }

    #[inline]
    pub(crate) fn describe(&self, id: ComponentId) -> &Arc<Description> {
        &self.entries[id.index()].ty
    }

    /// `id`, and the column that goes with it if it is tracked.
    pub(super) fn columns_of(&self, id: ComponentId) -> impl Iterator<Item = ComponentId> + use<> {
        let tracked = self.describe(id).tracking == TrackingKind::ByRow;
        std::iter::once(id).chain(tracked.then(|| id.changes()))
    }

    pub(crate) fn is_visible(&self, id: ComponentId) -> bool {
        self.entries[id.index()].visible
    }

    pub(crate) fn is_watched(&self, id: ComponentId) -> bool {
        self.entries[id.index()].watched
    }

    pub(super) fn watch(&mut self, id: ComponentId) {
        self.entries[id.index()].watched = true;
    }
}

/// Refuses a second type under the name of a first.
pub(super) fn check_same(
    name: &str,
    first: &Description,
    second: &Description,
) -> Result<(), WorldError> {
    if first.same_type(second) {
        return Ok(());
    }
    Err(WorldError::NameCollision {
        name: name.to_owned(),
        first: first.origin(),
        second: second.origin(),
    })
}
