//! The start and the end of a tick, and what a failure in between leaves.

use std::sync::Arc;

use super::World;
use crate::error::WorldError;
use crate::executor::WorkerPool;
use crate::store::{Moment, TableId};
use crate::tick::Tick;
use crate::time::Time;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Status {
    Ready,
    Stepping,
    /// A step or a restore failed midway, for this reason.
    Broken(String),
}

impl World {
    /// Whether a step or a restore failed midway. Such a world can be read and edited, but not
    /// stepped, recorded or saved, until a restore or a load mends it.
    pub fn is_broken(&self) -> bool {
        matches!(self.status, Status::Broken(_))
    }

    /// Refuses unless the world stands whole between two ticks.
    pub(crate) fn check_ready(&self) -> Result<(), WorldError> {
        match &self.status {
            Status::Ready => Ok(()),
            Status::Stepping => Err(WorldError::MidStep),
            Status::Broken(cause) => Err(WorldError::Broken { cause: cause.clone() }),
        }
    }

    /// Refuses an edit to the rules from within a step: no restore would take it back.
    pub(super) fn check_rules_editable(&self) -> Result<(), WorldError> {
        if self.status == Status::Stepping { Err(WorldError::MidStep) } else { Ok(()) }
    }

    pub(crate) fn mark_broken(&mut self, cause: String) {
        self.status = Status::Broken(cause);
    }

    /// Starts a tick. `kept_for` says for how many ticks after its own an event must stay.
    pub(crate) fn begin_tick(&mut self, pool: &Arc<WorkerPool>, kept_for: impl Fn(TableId) -> u64) {
        self.status = Status::Stepping;
        self.timeline.go_on_from(self.tick);
        if !self.pool.as_ref().is_some_and(|known| Arc::ptr_eq(known, pool)) {
            self.pool = Some(Arc::clone(pool));
        }
        let tick = self.tick.0;
        self.store.expire_events(|queue| Moment::opening(tick.saturating_sub(kept_for(queue))));
        if self.resource::<Time>().is_none() {
            self.insert_resource(Time::DEFAULT);
        }
        self.resource_mut().map(Time::begin_tick);
    }

    pub(crate) fn end_tick(&mut self) {
        self.resource_mut().map(Time::end_tick);
        self.stand_at(Tick(self.tick.0 + 1));
    }

    /// Leaves the world ready to step `tick`.
    pub(crate) fn stand_at(&mut self, tick: Tick) {
        (self.tick, self.status) = (tick, Status::Ready);
        self.store.now = Moment::before(tick.0);
    }
}

#[cfg(test)]
mod tests {
    use crate::StepError;
    use crate::prelude::*;
    use crate::store::Moment;

    #[derive(Component)]
    #[retick(track)]
    struct Heat(u32);

    #[derive(Resource, Default)]
    struct Seen(Vec<Entity>);

    #[test]
    fn a_slot_whose_generations_are_spent_is_retired_and_old_handles_stay_dead() {
        let mut world = World::new();
        let first = world.spawn(Heat(0));
        world.despawn(first).unwrap();
        world.store.entities.age_next(u32::MAX);
        let last = world.spawn(Heat(1));
        assert_eq!((last.index(), last.generation()), (first.index(), u32::MAX));

        world.despawn(last).unwrap();
        let next = world.spawn(Heat(2));
        assert_ne!(next.index(), first.index());
        assert!(!world.contains(first) && !world.contains(last));
        assert_eq!(world.clone().spawn(Heat(3)).index(), 2);
    }

    #[test]
    fn changes_stay_exact_up_to_the_last_tick_where_the_step_is_refused() {
        let mut world = World::new();
        world.insert_resource(Seen::default());
        let (ancient, recent) = (world.spawn(Heat(0)), world.spawn(Heat(0)));
        let mut schedule = Schedule::new();
        let watch = |changed: Query<Entity, Changed<Heat>>, mut seen: ResMut<Seen>| {
            seen.0 = changed.iter().collect();
        };
        schedule.add("watch", watch).unwrap();
        schedule.step(&mut world).unwrap();
        assert_eq!(world.resource::<Seen>().unwrap().0, [ancient, recent]);

        for tick in [1 << 16, 1 << 32, Moment::LAST_TICK - 2] {
            world.stand_at(Tick(tick));
            world.get_mut::<Heat>(recent).unwrap().0 += 1;
            schedule.step(&mut world).unwrap();
            assert_eq!(world.resource::<Seen>().unwrap().0, [recent]);
            schedule.step(&mut world).unwrap();
            assert_eq!(world.resource::<Seen>().unwrap().0, []);
        }
        assert_eq!(world.tick(), Tick((1 << 48) - 1));
        let before = world.checksum();
        assert!(matches!(schedule.step(&mut world), Err(StepError::LastTick)));
        assert_eq!(world.checksum(), before);
    }
}
