//! What presentation keeps of the ticks that a game plays: events, and values from a tick ago.

use std::any::Any;
use std::fmt;

use retick::Birth;
use retick::prelude::*;

use crate::corrections::Corrections;
use crate::events::Watches;

/// The events, corrections and earlier values that a [`Session`](crate::Session) hands to a view. A
/// [`Rollback`](crate::Rollback) keeps one up to date, and a [`MatchClient`](crate::MatchClient)
/// lends it to the session.
#[derive(Default)]
pub struct Observer {
    pub(crate) watches: Watches,
    pub(crate) corrections: Corrections,
    tracks: Vec<Box<dyn AnyTrack>>,
}

impl fmt::Debug for Observer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Observer").finish_non_exhaustive()
    }
}

impl Observer {
    /// Says whether the component is new to it.
    pub(crate) fn track<C: Component + Clone>(&mut self) -> bool {
        let is_new = self.find::<C>().is_none();
        if is_new {
            self.tracks
                .push(Box::new(Track::<C> { before: Samples::new(), after: Samples::new() }));
        }
        is_new
    }

    /// The value that the entity had in the tick shown before this one.
    pub(crate) fn previous<C: Component>(&self, world: &World, entity: Entity) -> Option<&C> {
        let sample = self.find::<C>()?.before.by_index.get(entity.index() as usize)?.as_ref()?;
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
        self.shift();
        self.edited(world);
    }

    /// Makes the values that were last seen those of the tick before. New ones must be noted next.
    pub(crate) fn shift(&mut self) {
        self.tracks.iter_mut().for_each(|track| track.shift());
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

/// A component's values in one tick.
struct Samples<C> {
    by_index: Vec<Option<Sample<C>>>,
    /// The indices that have one, so that a few samples among many slots are quick to clear.
    taken: Vec<u32>,
}

impl<C> Samples<C> {
    fn new() -> Self {
        Self { by_index: Vec::new(), taken: Vec::new() }
    }

    fn clear(&mut self) {
        self.taken.drain(..).for_each(|index| self.by_index[index as usize] = None);
    }
}

/// A component's values in the last two ticks shown.
struct Track<C> {
    before: Samples<C>,
    after: Samples<C>,
}

impl<C: Component + Clone> AnyTrack for Track<C> {
    fn sample(&mut self, world: &World) {
        self.after.clear();
        let Samples { by_index, taken } = &mut self.after;
        for (entity, value) in &world.query::<(Entity, &C)>() {
            let index = entity.index() as usize;
            if index >= by_index.len() {
                by_index.resize_with(index + 1, || None);
            }
            let birth = world.birth(entity);
            by_index[index] = Some(Sample { entity, birth, value: value.clone() });
            taken.push(entity.index());
        }
    }

    fn forget_before(&mut self) {
        self.before.clear();
    }

    fn shift(&mut self) {
        std::mem::swap(&mut self.before, &mut self.after);
    }
}
