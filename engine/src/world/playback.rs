//! What `retick-rewind` needs for playback and for events under rollback. None of this is promised.

use std::marker::PhantomData;
use std::sync::Arc;

use super::World;
use crate::describe::{
    DecodeError, Description, FixedPath, Reader, Shape, State, TrackingKind, skip,
};
use crate::entity::{Birth, Entity};
use crate::error::WorldError;
use crate::hash::{digest, fold};
use crate::store::ComponentId;

/// Moves the floats of `world` by `share` of the way to those of `toward`, in the resources and
/// the entities that both have. No hook is called, and no row counts as changed.
pub fn blend_worlds(world: &mut World, toward: &World, share: f32) {
    world.store.blend(&toward.store, share);
}

/// A component, or a field of one, that can be copied between a world and its snapshots.
#[derive(Debug)]
pub struct Part {
    id: ComponentId,
    ty: Arc<Description>,
    path: Option<FixedPath>,
}

impl Part {
    /// Resolves a component's stable name, followed by any struct fields and array items, such as
    /// `Bag.slots.2`.
    ///
    /// # Errors
    /// [`WorldError::UnknownComponent`], [`WorldError::Field`] or [`WorldError::Managed`].
    pub fn find(world: &World, text: &str) -> Result<Self, WorldError> {
        let registry = &world.store.registry;
        let (name, path) = match text.split_once('.') {
            Some((name, path)) if registry.named(text).is_err() => (name, Some(path)),
            _ => (text, None),
        };
        let id = registry.named(name)?;
        let ty = Arc::clone(registry.describe(id));
        if ty.tracking == TrackingKind::Managed {
            return Err(WorldError::Managed { component: name.to_owned() });
        }
        let path = path.map(|path| FixedPath::new(&ty.shape, path)).transpose();
        let path = path.map_err(|cause| WorldError::Field { component: name.to_owned(), cause })?;
        Ok(Self { id, ty, path })
    }

    /// Gives `entity` in `to` this part as it is in `from`, if it has the component in both. Both
    /// are the world that the part was found in, or copies of it.
    pub fn copy(&self, entity: Entity, from: &World, to: &mut World) {
        let Some(bytes) = self.merged(entity, from, to) else { return };
        if let Ok(owned) = to.store.decode(self.id, &mut Reader::trusted(&bytes)) {
            to.store.insert_owned(entity, owned).expect("the entity was just read");
        }
    }

    /// The component's new bytes, unless it stays as it is.
    fn merged(&self, entity: Entity, from: &World, to: &World) -> Option<Vec<u8>> {
        let (source, mut target) = (self.read(entity, from)?, self.read(entity, to)?);
        let Some(path) = &self.path else { return (source != target).then_some(source) };
        let field = &source[path.locate(&self.ty.shape, &source)?];
        let place = path.locate(&self.ty.shape, &target)?;
        if target[place.clone()] == *field {
            return None;
        }
        target.splice(place, field.iter().copied());
        Some(target)
    }

    fn read(&self, entity: Entity, world: &World) -> Option<Vec<u8>> {
        let slot = world.store.entities.get(entity)?;
        let table = world.store.table(slot.table);
        let column = table.columns.iter().position(|column| column.component == self.id)?;
        let is_ours = table.columns[column].ty.same_type(&self.ty);
        is_ours.then(|| table.value_bytes(column, slot.row as usize))
    }
}

/// Tells whether a value from one simulation of a tick is the same as one from another.
pub struct Identifier<T> {
    shape: Shape,
    bytes: Vec<u8>,
    /// The bytes, with birth keys in the place of ids.
    nameless: Vec<u8>,
    values: PhantomData<fn(&T)>,
}

impl<T: State> Default for Identifier<T> {
    fn default() -> Self {
        Self { shape: T::shape(), bytes: Vec::new(), nameless: Vec::new(), values: PhantomData }
    }
}

impl<T: State> Identifier<T> {
    /// Two hashes of the value, in which each entity counts with the key that `birth` gives it. The
    /// first covers the entities' ids, and the second leaves them out.
    pub fn identify(
        &mut self,
        value: &T,
        mut birth: impl FnMut(Entity) -> Option<Birth>,
    ) -> (u64, u64) {
        self.bytes.clear();
        T::encode(value, &mut self.bytes);
        let (bytes, mut ids) = (&self.bytes, 0);
        self.nameless.clone_from(bytes);
        let mut replace_id = |shape: &Shape, at: &Reader<'_>| {
            if let Shape::Entity = shape {
                let entity = Entity::decode(&mut at.clone())?;
                let key = birth(entity).map_or(u64::MAX, |birth| birth.0.into()).to_le_bytes();
                self.nameless[bytes.len() - at.rest().len()..][..key.len()].copy_from_slice(&key);
                ids = fold(ids, entity.to_bits());
            }
            Ok::<(), DecodeError>(())
        };
        skip(&self.shape, &mut Reader::trusted(bytes), &mut replace_id)
            .expect("a value's bytes have its shape");
        let nameless = digest(&self.nameless);
        (fold(nameless, ids), nameless)
    }
}
