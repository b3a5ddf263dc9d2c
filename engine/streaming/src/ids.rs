//! Ids that outlast an entity's stay in memory.
//!
//! A handle names a slot, and slots must be reused if memory is to stay flat. So when an entity
//! leaves, every handle to it is replaced by one that spells its id and is never alive, and when
//! it returns those are replaced again. Nothing is kept in memory for an entity that is away.

use std::fmt;

use retick::digest;
use retick::prelude::*;

/// Set in both halves of a handle that spells an id. No world has that many slots.
const AWAY: u64 = 1 << 63 | 1 << 31;
const HALF: u64 = (1 << 31) - 1;
/// Set in the id that stands for a despawned entity. No entity is given such an id.
const GONE: u64 = 1 << 61;

/// An entity's identity, which lasts through unloads, loads and restarts. An entity gets one when
/// it first enters or leaves with a chunk, or when an entity that refers to it leaves.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[retick(name = "retick::PersistentId")]
#[repr(transparent)]
pub struct PersistentId(pub(crate) u64);

impl PersistentId {
    /// The id of the entity that a handle refers to, whether that is in memory or away.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let resident = || world.resource::<Ids>()?.get(entity).filter(|_| world.contains(entity));
        Self::spelled_by(entity).filter(|id| id.is_real()).or_else(resident)
    }

    /// The entity with this id, if it is in memory. It takes time in proportion to those that are.
    pub fn entity(self, world: &World) -> Option<Entity> {
        let (entity, _) = world.resource::<Ids>()?.iter().find(|&(_, id)| id == self)?;
        world.contains(entity).then_some(entity)
    }

    /// The id as a number, as a chunk's JSON shows it.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The id with this number, unless the number is too large to be one.
    pub fn from_bits(bits: u64) -> Option<Self> {
        (bits < GONE << 1).then_some(Self(bits))
    }

    /// Stands for no id yet.
    pub(crate) const NONE: Self = Self(0);

    /// Stands for a dead handle, and differs from what stands for any other.
    pub(crate) fn gone(entity: Entity) -> Self {
        Self(GONE | digest(&entity.to_bits().to_le_bytes()) >> 3)
    }

    pub(crate) fn is_real(self) -> bool {
        (1..GONE).contains(&self.0)
    }

    /// The handle that spells this id.
    pub(crate) fn away(self) -> Entity {
        Entity::from_bits(AWAY | (self.0 >> 31) << 32 | self.0 & HALF)
            .expect("its generation has a bit set")
    }

    #[inline]
    pub(crate) fn spelled_by(entity: Entity) -> Option<Self> {
        let bits = entity.to_bits();
        (bits & AWAY == AWAY).then_some(Self((bits >> 32 & HALF) << 31 | bits & HALF))
    }
}

impl fmt::Display for PersistentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// The ids of the entities in memory. It is no component, which a prefab's clones would share.
#[derive(Resource, Default)]
#[retick(name = "retick::Ids")]
pub(crate) struct Ids {
    /// An entity's bits and its id, sorted. Bits, so that remapping handles passes them by.
    links: Vec<[u64; 2]>,
    /// The highest id given so far.
    last: u64,
}

impl Ids {
    /// Takes the ids from a world, for as long as both are to be changed.
    pub(crate) fn lend<T>(world: &mut World, work: impl FnOnce(&mut World, &mut Self) -> T) -> T {
        let mut ids = world.resource_mut().map(std::mem::take).unwrap_or_default();
        let result = work(world, &mut ids);
        world.insert_resource::<Self>(ids);
        result
    }

    pub(crate) fn get(&self, entity: Entity) -> Option<PersistentId> {
        let index = self.links.binary_search_by_key(&entity.to_bits(), |link| link[0]).ok()?;
        Some(PersistentId(self.links[index][1]))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Entity, PersistentId)> {
        self.links
            .iter()
            .filter_map(|&[bits, id]| Some((Entity::from_bits(bits)?, PersistentId(id))))
    }

    pub(crate) fn issue(&mut self) -> PersistentId {
        self.last += 1;
        PersistentId(self.last)
    }

    /// Makes sure that `id` is never issued.
    pub(crate) fn reserve(&mut self, id: PersistentId) {
        self.last = self.last.max(id.0);
    }

    pub(crate) fn link(&mut self, new: impl Iterator<Item = (Entity, PersistentId)>) {
        self.links.extend(new.map(|(entity, id)| [entity.to_bits(), id.0]));
        // The stable sort merges the new run into the old one, in linear time.
        self.links.sort();
    }

    /// Forgets the entities that have left or died.
    pub(crate) fn prune(&mut self, world: &World) {
        self.links.retain(|link| Entity::from_bits(link[0]).is_some_and(|it| world.contains(it)));
    }
}
