//! Copying a world into another, wholly or in part.

use super::World;
use super::hierarchy::{Children, Parent};
use super::ticking::Status;
use crate::entity::Entity;
use crate::error::WorldError;
use crate::store::Place;

impl World {
    /// Gives this world the state of another, as a restore would. It keeps its own rules, caches and
    /// memory, and skips the columns that already match, so it is quicker than a clone.
    ///
    /// # Errors
    /// If `other` is broken or partial, if either is in the middle of a step, or
    /// [`WorldError::NameCollision`]. The world is then unchanged.
    pub fn copy_from(&mut self, other: &Self) -> Result<(), WorldError> {
        self.copy(other, None)
    }

    /// A *partial* copy: it has this world's rules, resources, events and locals, and only these of
    /// its entities, with their families. Those that are not alive are passed over.
    ///
    /// The entities keep their ids, their birth keys and their order. The others count as dead, and
    /// nothing that is spawned takes their slots. A partial world can be stepped, without the systems
    /// that are [`confirmed_only`](crate::IntoSystem::confirmed_only), but not saved or recorded.
    ///
    /// ```
    /// # use retick::prelude::*;
    /// # #[derive(Component)] struct Height(f32);
    /// let mut world = World::new();
    /// let (near, far) = (world.spawn(Height(1.0)), world.spawn(Height(900.0)));
    /// let part = world.partial_copy(&[near])?;
    /// assert!(part.contains(near) && !part.contains(far));
    /// assert_eq!(part.query::<&Height>().left_out(), 1);
    /// # Ok::<(), retick::WorldError>(())
    /// ```
    ///
    /// # Errors
    /// If this world is broken, partial or in the middle of a step.
    pub fn partial_copy(&self, entities: &[Entity]) -> Result<Self, WorldError> {
        let mut copy = self.with_store(self.store.without_contents());
        copy.copy_part_from(self, entities)?;
        Ok(copy)
    }

    /// Makes this world a [partial copy](Self::partial_copy) of `whole`, and keeps its own rules,
    /// caches and memory. The cost follows the entities that are copied, and not those of `whole`.
    ///
    /// # Errors
    /// As for [`copy_from`](Self::copy_from).
    pub fn copy_part_from(&mut self, whole: &Self, entities: &[Entity]) -> Result<(), WorldError> {
        self.copy(whole, Some(whole.places_with_families(entities)))
    }

    /// Whether it is a [partial copy](Self::partial_copy). A restore or a load makes it whole.
    #[inline]
    pub fn is_partial(&self) -> bool {
        self.store.is_partial()
    }

    /// Refuses unless the world holds all the state, and stands between two ticks.
    pub(crate) fn check_whole(&self) -> Result<(), WorldError> {
        self.check_ready()?;
        if self.is_partial() { Err(WorldError::Partial) } else { Ok(()) }
    }

    fn copy(&mut self, source: &Self, part: Option<Vec<Place>>) -> Result<(), WorldError> {
        source.check_whole()?;
        if self.status == Status::Stepping {
            return Err(WorldError::MidStep);
        }
        self.check_reachable(source.tick)?;
        // The mark stays if a value panics as it is copied or dropped.
        let broken = Status::Broken("a value panicked during a copy".to_owned());
        let before = std::mem::replace(&mut self.status, broken);
        self.store.copy_from(&source.store, part).inspect_err(|_| self.status = before)?;
        self.seed = source.seed;
        self.timeline.note_restore();
        self.stand_at(source.tick);
        Ok(())
    }

    /// A system may rely on a parent or a child being there, so no family is split.
    fn places_with_families(&self, entities: &[Entity]) -> Vec<Place> {
        let place = |&entity: &Entity| self.store.entities.get(entity).map(|it| (it.table, it.row));
        let mut places: Vec<_> = entities.iter().filter_map(place).collect();
        let has_family = |it: &&Entity| {
            self.get::<Parent>(**it).is_some() || self.get::<Children>(**it).is_some()
        };
        let (mut met, mut roots) = (std::collections::BTreeSet::new(), Vec::new());
        for &entity in entities.iter().filter(has_family) {
            let ancestors = std::iter::successors(Some(entity), |&it| self.parent(it));
            let highest = ancestors.take_while(|&it| met.insert(it)).last();
            roots.extend(highest.filter(|&it| self.parent(it).is_none()));
        }
        for root in roots {
            places.extend(self.family(root).iter().filter_map(place));
        }
        places
    }
}
