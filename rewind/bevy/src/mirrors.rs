//! A Bevy entity for each of the game's.

use std::fmt;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use retick::{Filter, SideTable};
use retick_rewind::{Game, Session};

/// Marks the Bevy entity that stands for one of the game's. Add a sprite or a mesh to it.
///
/// It is despawned, with its children, when that entity goes. If a rewind brings the entity back, or
/// a rollback gives its id to something else, there is a new mirror.
#[derive(Component, Debug)]
#[require(Transform)]
pub struct Mirror(retick::Entity);

impl Mirror {
    /// The game's entity. Do not keep it, since under near prediction a new entity's id can change.
    pub fn entity(&self) -> retick::Entity {
        self.0
    }
}

/// Finds the [`Mirror`] of one of the game's entities, such as one that an event names.
#[derive(Resource, Default)]
pub struct Mirrors(SideTable<Entity>);

impl fmt::Debug for Mirrors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.0.iter()).finish()
    }
}

impl Mirrors {
    /// The entity's mirror, if it is alive and mirrored.
    pub fn get(&self, entity: retick::Entity) -> Option<Entity> {
        self.0.get(entity).copied()
    }
}

pub(crate) fn sync<G: Game + 'static, F: Filter>(
    session: Option<NonSend<Session<G>>>,
    mut mirrors: ResMut<Mirrors>,
    mut links: Query<&mut Mirror>,
    mut commands: Commands,
) {
    // The app may have despawned a mirror itself.
    let mut despawn = |mirror| _ = commands.get_entity(mirror).map(|mut it| it.try_despawn());
    let Some(session) = session else {
        return std::mem::take(&mut mirrors.0).iter().for_each(|(_, &mirror)| despawn(mirror));
    };
    let changes = session.sync::<F, _>(&mut mirrors.0);
    changes.vanished.into_iter().filter_map(|(_, mirror)| mirror).for_each(despawn);
    for (_, entity) in changes.renamed {
        if let Some(mut link) = mirrors.get(entity).and_then(|mirror| links.get_mut(mirror).ok()) {
            link.0 = entity;
        }
    }
    for entity in changes.appeared {
        let mirror = commands.spawn(Mirror(entity)).id();
        mirrors.0.insert(session.world_of(entity), entity, mirror).expect("it has just appeared");
    }
}
