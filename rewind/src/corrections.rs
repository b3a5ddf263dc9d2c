//! What a rollback changed in the present, for presentation to smooth over.

use std::any::Any;

use retick::Birth;
use retick::prelude::*;

/// One entity's component at one tick, as first predicted and as repaired.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Correction<C> {
    /// The entity. One whose id went to something else in the rollback has no correction.
    pub entity: Entity,
    /// The value before the rollback.
    pub before: C,
    /// The value at the same tick after it.
    pub after: C,
}

/// The tracked component types.
#[derive(Default)]
pub(crate) struct Corrections(Vec<Box<dyn AnyTrack>>);

impl Corrections {
    pub(crate) fn add<C: Component + Clone + PartialEq>(&mut self) {
        if self.find::<C>().is_none() {
            self.0.push(Box::new(Track::<C> { before: Vec::new(), found: Vec::new() }));
        }
    }

    pub(crate) fn get<C: Component>(&self) -> &[Correction<C>] {
        self.find::<C>().map_or(&[], |track| &track.found)
    }

    pub(crate) fn note_before(&mut self, world: &World) {
        self.0.iter_mut().for_each(|track| track.note_before(world));
    }

    pub(crate) fn note_after(&mut self, world: &World) {
        self.0.iter_mut().for_each(|track| track.note_after(world));
    }

    pub(crate) fn clear(&mut self) {
        self.0.iter_mut().for_each(|track| track.clear());
    }

    fn find<C: Component>(&self) -> Option<&Track<C>> {
        self.0.iter().find_map(|track| (&**track as &dyn Any).downcast_ref())
    }
}

trait AnyTrack: Any + Send + Sync {
    fn note_before(&mut self, world: &World);
    fn note_after(&mut self, world: &World);
    fn clear(&mut self);
}

struct Track<C> {
    before: Vec<(Entity, Option<Birth>, C)>,
    found: Vec<Correction<C>>,
}

impl<C: Component + Clone + PartialEq> AnyTrack for Track<C> {
    fn note_before(&mut self, world: &World) {
        for (entity, value) in &world.query::<(Entity, &C)>() {
            self.before.push((entity, world.birth(entity), value.clone()));
        }
    }

    fn note_after(&mut self, world: &World) {
        for (entity, birth, before) in self.before.drain(..) {
            if let Some(after) = world.get::<C>(entity)
                && *after != before
                && world.birth(entity) == birth
            {
                self.found.push(Correction { entity, before, after: after.clone() });
            }
        }
    }

    fn clear(&mut self) {
        self.before.clear();
        self.found.clear();
    }
}
