//! Taking a chunk's entities out of the world.

use std::collections::BTreeMap;

use retick::__private::{copy_entities, evict_entities, family_of, remap_entities};
use retick::Description;
use retick::prelude::*;

use super::{Stored, empty, look_up, sorted};
use crate::anchor::for_each_streamed;
use crate::coord::Coord;
use crate::ids::{Ids, PersistentId};
use crate::settings::Streaming;

/// Moves the entities that now stand in `chunk`, with their descendants, to a world of their own.
///
/// They go only if `accept` takes that world. Otherwise they stay, with all that they have.
pub(crate) fn extract<T, E>(
    world: &mut World,
    settings: &Streaming,
    chunk: Coord,
    accept: impl FnOnce(World) -> Result<T, E>,
) -> Result<T, E> {
    let mut leaving = Vec::new();
    for_each_streamed(world, settings, |entity, home| {
        leaving.extend((home == chunk).then_some(entity));
    });
    let roots = leaving.len();
    for root in 0..roots {
        leaving.extend(family_of(world, leaving[root]).skip(1));
    }
    if leaving.is_empty() {
        return accept(empty(world));
    }
    settings.before_unload.iter().for_each(|pack| pack(world, &leaving));
    let mut contents = empty(world);

    Ids::lend(world, |world, ids| {
        let given: Vec<_> =
            leaving.iter().map(|&it| ids.get(it).unwrap_or_else(|| ids.issue())).collect();
        let by_entity = sorted(leaving.iter().copied().zip(given.iter().copied()));
        remap_entities(world, &mut |it| look_up(&by_entity, it).map_or(it, PersistentId::away));

        let copies = copy(world, settings, &leaving, &mut contents);
        for (index, (&copy, &id)) in copies.iter().zip(&given).enumerate() {
            let at = settings.placement.get(world, leaving[index]).filter(|_| index < roots);
            let localise = |at| localise(&mut contents, settings, copy, (at, chunk));
            let stored = Stored { id, rounding: at.map_or([0.0; 2], localise) };
            contents.insert(copy, (stored,)).expect("the copy is alive, and the type is known");
        }
        for (&original, &copy) in leaving.iter().zip(&copies) {
            for stand_in in &settings.stand_ins {
                stand_in.encode((world, original), (&mut contents, copy));
            }
        }

        let by_id = sorted(given.iter().copied().zip(copies));
        let stays = |handle| world.contains(handle) && look_up(&by_entity, handle).is_none();
        let mut named = BTreeMap::new();
        remap_entities(&mut contents, &mut |handle| match PersistentId::spelled_by(handle) {
            Some(id) => look_up(&by_id, id).unwrap_or(handle),
            None if !stays(handle) => PersistentId::gone(handle).away(),
            None => {
                let known = ids.get(handle);
                known.unwrap_or_else(|| *named.entry(handle).or_insert_with(|| ids.issue())).away()
            }
        });

        let outcome = accept(contents);
        if outcome.is_ok() {
            evict_entities(world, &leaving);
            ids.prune(world);
            ids.link(named.into_iter());
        } else {
            let back = sorted(given.into_iter().zip(leaving));
            remap_entities(world, &mut |handle| {
                PersistentId::spelled_by(handle).and_then(|id| look_up(&back, id)).unwrap_or(handle)
            });
        }
        outcome
    })
}

fn copy(world: &World, settings: &Streaming, leaving: &[Entity], to: &mut World) -> Vec<Entity> {
    let needed = [settings.placement.name(), Parent::stable_name(), Children::stable_name()];
    let replaced: Vec<_> = settings.stand_ins.iter().map(|it| it.replaced()).collect();
    let is_stored = |component: &Description| {
        let name = component.name();
        needed.iter().any(|it| it == name)
            || !replaced.iter().any(|it| it == name)
                && settings.filter.as_ref().is_none_or(|filter| filter(name))
    };
    copy_entities(world, leaving, to, &is_stored).expect("both worlds know the same types")
}

/// Makes an entity's position local to its chunk, and returns what that rounded away.
fn localise(
    contents: &mut World,
    settings: &Streaming,
    entity: Entity,
    (at, chunk): ([f64; 2], Coord),
) -> [f64; 2] {
    let origin = chunk.origin(settings.size);
    settings.placement.set(contents, entity, [0, 1].map(|axis| at[axis] - origin[axis]));
    let local = settings.placement.get(contents, entity).unwrap_or_default();
    [0, 1].map(|axis| at[axis] - (origin[axis] + local[axis]))
}
