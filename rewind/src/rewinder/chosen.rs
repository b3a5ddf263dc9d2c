//! The entities that take part in a rewind of their own, and what of each goes back.

use std::collections::BTreeMap;

use retick::__private::Part;
use retick::Birth;
use retick::prelude::*;

use super::error::RewindError;
use super::marker::Rewindable;
use super::request::Scope;

struct Member {
    entity: Entity,
    birth: Option<Birth>,
    /// Which of the lists of parts is its own.
    list: usize,
}

impl Member {
    /// Whether this entity, and not another in its slot, lives in `world`.
    fn is_in(&self, world: &World) -> bool {
        world.birth(self.entity) == self.birth
    }

    fn takes_part(&self, world: &World) -> bool {
        self.is_in(world)
            && world.get::<Rewindable>(self.entity).is_some()
            && world.get::<Disabled>(self.entity).is_none()
    }

    fn copy(&self, lists: &[Vec<Part>], from: &World, to: &mut World) {
        if self.is_in(from) && self.is_in(to) {
            lists[self.list].iter().for_each(|part| part.copy(self.entity, from, to));
        }
    }
}

pub(super) struct Chosen {
    members: Vec<Member>,
    /// Each distinct list of parts, resolved once.
    lists: Vec<Vec<Part>>,
}

impl Chosen {
    pub(super) fn find(world: &World, scope: Scope) -> Result<Self, RewindError> {
        let mut chosen = Self { members: Vec::new(), lists: Vec::new() };
        let mut known = BTreeMap::new();
        for (entity, marker) in &world.query::<(Entity, &Rewindable)>() {
            let parts = match scope {
                // All of it goes back, so its marker only asks for news.
                Scope::World => &[],
                Scope::Marked { group: Some(group) } if group != marker.group() => continue,
                Scope::Marked { .. } => marker.parts(),
            };
            let list = *known.entry(parts).or_insert(chosen.lists.len());
            if list == chosen.lists.len() {
                let resolve = |part: &String| {
                    Part::find(world, part).map_err(|cause| RewindError::Part {
                        entity,
                        part: part.clone(),
                        cause,
                    })
                };
                chosen.lists.push(parts.iter().map(resolve).collect::<Result<_, _>>()?);
            }
            chosen.members.push(Member { entity, birth: world.birth(entity), list });
        }
        Ok(chosen)
    }

    pub(super) fn entities(&self) -> impl Iterator<Item = Entity> + '_ {
        self.members.iter().map(|member| member.entity)
    }

    /// Gives each member its parts as they are in `from`, if it is there.
    pub(super) fn copy(&self, from: &World, to: &mut World) {
        self.members.iter().for_each(|member| member.copy(&self.lists, from, to));
    }

    /// Lets go of the members that were despawned, disabled or unmarked on the way. Those that
    /// still live are left as they are in the recorded frame `exact`.
    pub(super) fn release(&mut self, exact: &World, world: &mut World, mut on: impl FnMut(Entity)) {
        self.members.retain(|member| {
            let stays = member.takes_part(world);
            if !stays {
                member.copy(&self.lists, exact, world);
                on(member.entity);
            }
            stays
        });
    }
}
