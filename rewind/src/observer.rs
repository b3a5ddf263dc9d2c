//! What presentation keeps of the ticks that a game plays: events, and values from a tick ago.

use std::any::Any;
use std::fmt;

use retick::Birth;
use retick::prelude::*;

use crate::events::Watches;

/// The events and the earlier values that a [`Session`](crate::Session) hands to a view. A
/// [`Rollback`](crate::Rollback) keeps one up to date, and a [`MatchClient`](crate::MatchClient)
/// lends it to the session.
#[derive(Default)]
pub struct Observer {
    pub(crate) watches: Watches,
    tracks: Vec<Box<dyn AnyTrack>>,
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Observer").finish_non_exhaustive()
    }
}

impl Observer {
    pub(crate) fn track<C: Component + Clone>(&mut self) {
        if self.find::<C>().is_none() {
            self.tracks.push(Box::new(Track::<C> { before: Vec::new(), after: Vec::new() }));
        }
    }

    /// The value that the entity had in the tick shown before this one.
    pub(crate) fn previous<C: Component>(&self, world: &World, entity: Entity) -> Option<&C> {
        let sample = self.find::<C>()?.before.get(entity.index() as usize)?.as_ref()?;
        (sample.entity == entity && sample.birth == world.birth(entity)).then_some(&sample.value)
    }

    /// Notes a tick that was played forwards, and that is final.
    pub(crate) fn played(&mut self, world: &World) {
        self.watches.stepped(world);
        self.watches.settled(world.tick());
        self.moved(world);
    }

    /// Notes that the world has come to a neighbouring tick.
    pub(crate) fn moved(&mut self, world: &World) {
        self.tracks.iter_mut().for_each(|track| track.shift());
        self.edited(world);
    }

    /// Notes that the world has come to a state that has no tick before it to be drawn from.
    pub(crate) fn jumped(&mut self, world: &World) {
        self.tracks.iter_mut().for_each(|track| track.forget_before());
        self.edited(world);
    }

    /// Notes that the world may have other values than were last seen at its tick.
    pub(crate) fn edited(&mut self, world: &World) {
        self.tracks.iter_mut().for_each(|track| track.sample(world));
    }

    fn find<C: Component>(&self) -> Option<&Track<C>> {
        self.tracks.iter().find_map(|track| (&**track as &dyn Any).downcast_ref())
    }
}

trait AnyTrack: Any + Send + Sync {
    fn sample(&mut self, world: &World);
    fn forget_before(&mut self);
    fn shift(&mut self);
}

struct Sample<C> {
    entity: Entity,
    birth: Option<Birth>,
    value: C,
}

/// A component's values in the last two ticks shown, by the entity's index.
struct Track<C> {
    before: Vec<Option<Sample<C>>>,
    after: Vec<Option<Sample<C>>>,
}

impl<C: Component + Clone> AnyTrack for Track<C> {
    fn sample(&mut self, world: &World) {
        self.after.clear();
        for (entity, value) in &world.query::<(Entity, &C)>() {
            let index = entity.index() as usize;
            if index >= self.after.len() {
                self.after.resize_with(index + 1, || None);
            }
            let birth = world.birth(entity);
            self.after[index] = Some(Sample { entity, birth, value: value.clone() });
        }
    }

    fn forget_before(&mut self) {
        self.before.clear();
    }

    fn shift(&mut self) {
        std::mem::swap(&mut self.before, &mut self.after);
    }
}
