//! Running one tick.

#![allow(unsafe_code, reason = "this is where the executor vouches for the systems' access")]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::Schedule;
use super::entry::Entry;
use super::error::StepError;
use super::plan::Group;
use crate::executor::WorkerPool;
use crate::platform::Instant;
use crate::store::Moment;
use crate::system::Failure;
use crate::tick::Tick;
use crate::world::World;

/// A tick in progress. It exists only while the schedule's systems are bound to the world.
pub(super) struct TickInProgress<'a> {
    pub(super) world: &'a mut World,
    instance: u64,
    tick: Tick,
    /// The position in the tick of the present stage's first system.
    first: usize,
    /// When the last thing that was timed ended.
    clock: Instant,
}

/// Calls a system's code, and turns a panic in it into a failure.
#[inline]
fn guarded(name: &str, call: impl FnOnce() -> Result<(), Failure>) -> Result<(), StepError> {
    #[cfg(feature = "tracing")]
    let _span = tracing::info_span!("system", name).entered();
    let result =
        catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|payload| Err(Failure::Panic(payload)));
    result.map_err(|failure| StepError::new(name, failure))
}

impl TickInProgress<'_> {
    fn moment(&self, index: usize) -> Moment {
        Moment::within(self.tick.0, (self.first + index) as u16)
    }

    #[inline]
    fn lap(&mut self) -> Duration {
        let before = std::mem::replace(&mut self.clock, Instant::now());
        self.clock.duration_since(before)
    }

    /// Starts the next lap now, after time that belongs to no system.
    pub(super) fn resume(&mut self) {
        self.clock = Instant::now();
    }

    /// Code that had `&mut World` could have swapped it, and then no binding holds.
    #[inline]
    fn check_same_world(&self, entry: &Entry) -> Result<(), StepError> {
        if self.world.instance() == self.instance {
            return Ok(());
        }
        Err(StepError::Replaced { system: entry.name.clone() })
    }

    /// Runs the system at `index` in the present stage on this thread, if it is due.
    #[inline]
    pub(super) fn run(
        &mut self,
        entry: &mut Entry,
        index: usize,
        pool: &WorkerPool,
    ) -> Result<(), StepError> {
        if !entry.is_due(self.tick) {
            entry.note_run(None);
            return Ok(());
        }
        let workers = entry.workers(pool);
        let (now, work) =
            (self.moment(index), entry.work.get_mut().unwrap_or_else(PoisonError::into_inner));
        let loops = pool.shared_loops();
        // SAFETY: the systems are bound to this world for as long as the tick goes on.
        guarded(&entry.name, || unsafe { work.run_alone(self.world, now, workers) })?;
        entry.note_run(Some(self.lap()));
        entry.note_pool(pool.shared_loops() != loops);
        self.check_same_world(entry)
    }

    fn run_group(
        &mut self,
        systems: &mut [Entry],
        group: &mut Group,
        pool: &WorkerPool,
    ) -> Result<(), StepError> {
        let systems = &mut systems[group.systems.clone()];
        if pool.threads() == 1
            || systems.len() == 1
            || !pool.is_worth_sharing(self.saving(systems, group, pool))
        {
            let mut numbered = systems.iter_mut().zip(group.systems.clone());
            return numbered.try_for_each(|(entry, index)| self.run(entry, index, pool));
        }
        let (progress, first) = (&*self, group.systems.start);
        let earliest_error = Mutex::new(None);
        pool.run_graph(&mut group.graph, &|index| {
            let Err(error) = progress.run_beside_others(&systems[index], first + index, pool)
            else {
                return true;
            };
            let mut kept = earliest_error.lock().unwrap_or_else(PoisonError::into_inner);
            if kept.as_ref().is_none_or(|&(earlier, _)| index < earlier) {
                *kept = Some((index, error));
            }
            false
        });
        systems.iter_mut().for_each(|entry| entry.work_mut().finish(Some(&mut self.world.store)));
        self.resume();
        let error = earliest_error.into_inner().unwrap_or_else(PoisonError::into_inner);
        error.map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Runs a task of a group's graph.
    fn run_beside_others(
        &self,
        entry: &Entry,
        index: usize,
        pool: &WorkerPool,
    ) -> Result<(), StepError> {
        let started = entry.is_due(self.tick).then(Instant::now);
        if started.is_some() {
            let mut work = entry.work.lock().unwrap_or_else(PoisonError::into_inner);
            let (now, workers) = (self.moment(index), entry.workers(pool));
            let loops = pool.shared_loops();
            // SAFETY: the systems are bound to this world, and the graph starts a system only when
            // all that conflict with it have finished or have yet to start.
            let run = || unsafe { work.run_shared(self.world, now, workers) }.map(drop);
            guarded(&entry.name, run)?;
            entry.note_pool(pool.shared_loops() != loops);
        }
        entry.note_run(started.map(|started| started.elapsed()));
        Ok(())
    }

    /// How much sooner a group would end on many threads than on one, going by its last ticks.
    /// Systems that already keep every thread busy gain nothing, and would swap caches.
    fn saving(&self, systems: &[Entry], group: &mut Group, pool: &WorkerPool) -> Duration {
        let total = systems.iter().map(|entry| entry.cost(self.tick)).sum();
        if !pool.is_worth_sharing(Duration::from_nanos(total)) {
            return Duration::ZERO;
        }
        for (index, entry) in systems.iter().enumerate() {
            let start =
                group.graph.predecessors(index).iter().map(|&earlier| group.finish[earlier]).max();
            group.finish[index] = start.unwrap_or(0) + entry.cost(self.tick);
        }
        let longest_chain = group.finish.iter().copied().max().unwrap_or(0);
        let load: u64 = systems.iter().map(|entry| entry.load(self.tick, pool.threads())).sum();
        Duration::from_nanos(total - longest_chain.max(load / pool.threads() as u64))
    }

    /// Applies a system's commands and events, at the end of a stage of `count` systems.
    #[inline]
    pub(super) fn flush(&mut self, entry: &mut Entry, count: usize) -> Result<(), StepError> {
        if !entry.access.defers {
            return Ok(());
        }
        self.world.store.now = self.moment(count);
        let work = entry.work.get_mut().unwrap_or_else(PoisonError::into_inner);
        guarded(&entry.name, || {
            work.flush(Some(self.world));
            Ok(())
        })?;
        entry.note_flush(self.lap());
        self.check_same_world(entry)
    }

    /// Moves on from a stage of `count` systems.
    pub(super) fn leave_stage(&mut self, count: usize) {
        self.first += count + 1;
    }
}

impl Schedule {
    /// Runs one tick.
    ///
    /// # Errors
    /// See [`StepError`]. A panic in a system is caught, and returned with the system's name.
    pub fn step(&mut self, world: &mut World) -> Result<(), StepError> {
        #[cfg(feature = "tracing")]
        let _span = tracing::info_span!("tick", tick = world.tick().0).entered();
        let mut progress = self.begin(world)?;
        let result = self.run_stages(&mut progress);
        self.end(&mut progress, result)
    }

    pub(super) fn begin<'a>(
        &mut self,
        world: &'a mut World,
    ) -> Result<TickInProgress<'a>, StepError> {
        world.check_ready()?;
        if world.tick().0 >= Moment::LAST_TICK {
            return Err(StepError::LastTick);
        }
        world.fix_layouts();
        self.prepare(world)?;
        let plan = self.plan.as_ref().expect("it was just prepared");
        self.check_opening(plan, world)?;
        // Users' code runs here too: an old event's `Drop`, and a new local's `Default`.
        let opened = guarded("the start of the tick", || {
            world.begin_tick(&self.pool, |queue| plan.kept_for(queue));
            plan.settle_locals(world, &self.retired);
            Ok(())
        });
        opened.inspect_err(|error| world.mark_broken(error.to_string()))?;
        Ok(TickInProgress {
            instance: plan.world,
            tick: world.tick(),
            first: 0,
            clock: Instant::now(),
            world,
        })
    }

    fn run_stages(&mut self, progress: &mut TickInProgress<'_>) -> Result<(), StepError> {
        let plan = self.plan.as_mut().expect("the tick has begun");
        for (stage, groups) in self.stages.iter_mut().zip(&mut plan.groups) {
            let count = stage.systems.len();
            groups
                .iter_mut()
                .try_for_each(|group| progress.run_group(&mut stage.systems, group, &self.pool))?;
            stage.systems.iter_mut().try_for_each(|entry| progress.flush(entry, count))?;
            progress.leave_stage(count);
        }
        Ok(())
    }

    pub(super) fn end(
        &mut self,
        progress: &mut TickInProgress<'_>,
        result: Result<(), StepError>,
    ) -> Result<(), StepError> {
        let Err(error) = &result else {
            progress.world.end_tick();
            return result;
        };
        progress.world.mark_broken(error.to_string());
        // What was queued must not reach the world that a restore brings back. Each panicking
        // `Drop` consumes its command, so this ends.
        for entry in self.stages.iter_mut().flat_map(|stage| &mut stage.systems) {
            entry.work_mut().finish(None);
            while catch_unwind(AssertUnwindSafe(|| entry.work_mut().flush(None))).is_err() {}
        }
        result
    }
}
