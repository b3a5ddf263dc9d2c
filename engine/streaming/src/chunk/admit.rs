//! Bringing a chunk's entities into the world.

use std::collections::BTreeSet;

use retick::__private::{copy_entities, remap_entities};
use retick::prelude::*;
use retick::{Description, WorldError};

use super::{Stored, look_up, members, sorted};
use crate::coord::Coord;
use crate::ids::{Ids, PersistentId};
use crate::settings::Streaming;

/// Moves all of `contents` into `world`, or on an error none of it.
pub(crate) fn admit(
    world: &mut World,
    settings: &Streaming,
    chunk: Coord,
    mut contents: World,
) -> Result<(), WorldError> {
    let (members, origin) = (members(&contents), chunk.origin(settings.size));
    if members.is_empty() {
        return Ok(());
    }
    for &entity in &members {
        settings.stand_ins.iter().for_each(|stand_in| stand_in.decode(&mut contents, entity));
        let local = settings.placement.get(&contents, entity);
        if let Some(local) = local.filter(|_| contents.get::<Parent>(entity).is_none()) {
            let rounding = Stored::of(&contents, entity).rounding;
            let at = [0, 1].map(|axis| origin[axis] + local[axis] + rounding[axis]);
            settings.placement.set(&mut contents, entity, at);
        }
    }

    Ids::lend(world, |world, ids| {
        let given = identify(&contents, &members, ids);
        let by_member = sorted(members.iter().copied().zip(given.iter().copied()));
        let mut outside = BTreeSet::new();
        remap_entities(&mut contents, &mut |handle| match PersistentId::spelled_by(handle) {
            Some(id) => {
                outside.insert(id);
                handle
            }
            None => {
                look_up(&by_member, handle).unwrap_or_else(|| PersistentId::gone(handle)).away()
            }
        });

        let marker = Stored::stable_name();
        let is_kept = |component: &Description| component.name() != marker;
        let entities = copy_entities(&contents, &members, world, &is_kept)?;
        let residents = ids.iter().take_while(|_| !outside.is_empty());
        let residents = residents.filter(|&(it, id)| outside.contains(&id) && world.contains(it));
        let arrived = || entities.iter().copied().zip(given.iter().copied());
        let by_id = sorted(arrived().chain(residents).map(|(entity, id)| (id, entity)));
        remap_entities(world, &mut |handle| {
            PersistentId::spelled_by(handle).and_then(|id| look_up(&by_id, id)).unwrap_or(handle)
        });
        ids.link(arrived());
        Ok(())
    })
}

/// The id of each member: the one that it was stored with, or else a new one.
fn identify(contents: &World, members: &[Entity], ids: &mut Ids) -> Vec<PersistentId> {
    let mut given: Vec<_> = members.iter().map(|&it| Stored::of(contents, it).id).collect();
    // An upgrade that clones an entity copies its id too, and only the first may keep it.
    for pair in sorted(given.iter().copied().zip(0..)).windows(2) {
        if pair[0].0 == pair[1].0 {
            given[pair[1].1 as usize] = PersistentId::NONE;
        }
    }
    given.iter().filter(|id| id.is_real()).for_each(|&id| ids.reserve(id));
    given.iter_mut().filter(|id| !id.is_real()).for_each(|id| *id = ids.issue());
    given
}
