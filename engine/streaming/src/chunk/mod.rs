//! A chunk outside the world: a small world of its own, its bytes, and its JSON.
//!
//! In that small world positions are local, handles to its own entities are its own handles, and
//! handles to any other entity spell that entity's id.

mod admit;
mod extract;
mod format;
#[cfg(feature = "json")]
mod json;
#[cfg(feature = "json")]
mod json_values;

use retick::__private::blank_world;
use retick::RowNames;
use retick::prelude::*;

pub(crate) use self::admit::admit;
pub(crate) use self::extract::extract;
pub(crate) use self::format::{Label, decode, encode};
#[cfg(feature = "json")]
pub(crate) use self::json::{UNNAMED, from_json, to_json};
use crate::ids::PersistentId;

/// A name for an entity, which a chunk's JSON shows beside its id.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
#[retick(name = "retick::Name")]
pub struct Name(pub String);

/// What the row numbers stand for in the chunks that were stored before the game named its rows.
///
/// Those chunks are rewritten only as they are visited. So a world that has any keeps the ids that
/// they went by when it was first continued, however its tables change later.
#[derive(Resource)]
#[retick(name = "retick::UnnamedRows")]
pub(crate) struct UnnamedRows(pub(crate) RowNames);

/// What only a stored entity has. One that was just generated lacks it.
#[derive(Component, Clone, Copy)]
#[retick(name = "retick::Stored")]
#[repr(C)]
struct Stored {
    id: PersistentId,
    /// What its position lost by being made local: -0.00001 becomes 512 in an `f32`.
    rounding: [f64; 2],
}

impl Stored {
    const NEW: Self = Self { id: PersistentId::NONE, rounding: [0.0; 2] };

    fn of(contents: &World, entity: Entity) -> Self {
        contents.get(entity).copied().unwrap_or(Self::NEW)
    }
}

/// A chunk with no entities, which knows the components that `world` does.
pub(crate) fn empty(world: &World) -> World {
    let mut contents = blank_world(world);
    contents.remove_resource::<Time>();
    contents.register::<Stored>().expect("the prefix `retick::` is the library's own");
    contents
}

/// A chunk's entities, in the order in which they were put there.
fn members(contents: &World) -> Vec<Entity> {
    let all = contents.query::<(Entity, Has<Disabled>)>();
    let mut members: Vec<_> = all.iter().map(|(entity, _)| entity).collect();
    members.sort_unstable();
    members
}

/// The value of `key` in a sorted list of pairs.
fn look_up<K: Ord + Copy, V: Copy>(pairs: &[(K, V)], key: K) -> Option<V> {
    pairs.binary_search_by_key(&key, |pair| pair.0).ok().map(|index| pairs[index].1)
}

fn sorted<K: Ord, V: Ord>(pairs: impl Iterator<Item = (K, V)>) -> Vec<(K, V)> {
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_unstable();
    pairs
}
