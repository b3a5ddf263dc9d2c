//! What a schedule works out once for a world: the dependencies, and what to see to before a tick.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Schedule;
use super::entry::Entry;
use super::error::StepError;
use crate::error::WorldError;
use crate::executor::Graph;
use crate::store::{TableId, TableKind};
use crate::system::{Failure, Needs};
use crate::world::World;

/// Systems of one stage that may overlap, or one exclusive system.
pub(super) struct Group {
    /// Their indices in the stage.
    pub(super) systems: Range<usize>,
    pub(super) graph: Graph,
    /// Scratch: when each system would finish, given enough threads.
    pub(super) finish: Vec<u64>,
}

pub(super) struct Plan {
    /// The world that the systems are bound to.
    pub(super) world: u64,
    is_partial: bool,
    /// By stage.
    pub(super) groups: Vec<Vec<Group>>,
    /// Of the enabled systems, all together.
    needs: Needs,
    /// What the first systems to run cannot do without, by the system's stage and index.
    opening: Vec<((usize, usize), Needs)>,
    /// The queues that must keep events for more than a tick.
    slow_queues: Vec<(TableId, u64)>,
    /// The locals of all the systems, enabled or not.
    owned: Vec<TableId>,
}

/// For each system, the earlier ones that it waits for, without those implied by others.
pub(super) fn dependencies(systems: &[Entry]) -> Vec<Vec<usize>> {
    let mut ancestors: Vec<Vec<bool>> = Vec::new();
    let direct = systems.iter().enumerate().map(|(index, later)| {
        let (mut direct, mut reached) = (Vec::new(), vec![false; index]);
        for (before, earlier) in systems[..index].iter().enumerate().rev() {
            if !reached[before]
                && earlier.enabled
                && later.enabled
                && earlier.access.must_precede(&later.access)
            {
                direct.push(before);
                reached[before] = true;
                reached
                    .iter_mut()
                    .zip(&ancestors[before])
                    .for_each(|(ours, theirs)| *ours |= theirs);
            }
        }
        ancestors.push(reached);
        direct.reverse();
        direct
    });
    direct.collect()
}

fn groups(systems: &[Entry]) -> Vec<Group> {
    let mut first = 0;
    let runs = systems.chunk_by(|a, b| !a.access.exclusive && !b.access.exclusive);
    runs.map(|run| {
        let mut graph = Graph::default();
        dependencies(run).into_iter().for_each(|earlier| graph.push(earlier));
        first += run.len();
        Group { systems: first - run.len()..first, graph, finish: vec![0; run.len()] }
    })
    .collect()
}

impl Plan {
    fn new(schedule: &mut Schedule, world: &mut World) -> Result<Self, WorldError> {
        let mut plan = Self {
            world: world.instance(),
            is_partial: world.is_partial(),
            groups: schedule.stages.iter().map(|stage| groups(&stage.systems)).collect(),
            needs: Needs::default(),
            opening: Vec::new(),
            slow_queues: Vec::new(),
            owned: Vec::new(),
        };
        // Until an exclusive system or a command could have run, what is absent will stay so.
        let mut is_opening = true;
        for (stage, systems) in
            schedule.stages.iter_mut().map(|stage| &mut stage.systems).enumerate()
        {
            for (index, entry) in systems.iter_mut().enumerate() {
                let name = entry.name.clone();
                let mut needs = entry.work_mut().bind(world, &name)?;
                plan.owned.extend(needs.locals.iter().map(|&(table, _)| table));
                plan.owned.append(&mut needs.optional_locals);
                entry.is_active = entry.enabled && !(entry.is_confirmed_only && plan.is_partial);
                if !entry.is_active {
                    continue;
                }
                plan.needs.locals.append(&mut needs.locals);
                if entry.every > 1 {
                    plan.slow_queues
                        .extend(needs.queues_read.iter().map(|&queue| (queue, entry.every.into())));
                }
                if is_opening && !needs.required.is_empty() {
                    plan.opening.push(((stage, index), needs));
                }
                is_opening &= !entry.access.exclusive;
            }
            is_opening &= !systems.iter().any(|entry| entry.is_active && entry.access.defers);
        }
        Ok(plan)
    }

    /// For how many ticks after its own an event of this queue must stay.
    pub(super) fn kept_for(&self, queue: TableId) -> u64 {
        let waits = self.slow_queues.iter().filter(|&&(slow, _)| slow == queue);
        waits.map(|&(_, ticks)| ticks).max().unwrap_or(1)
    }

    /// Drops the locals that `retired` systems left, and gives the others their first values.
    pub(super) fn settle_locals(&self, world: &mut World, retired: &BTreeSet<String>) {
        // They are sought in each tick, since a restore can bring one that this world never had.
        if !retired.is_empty() {
            let store = &mut world.store;
            let is_orphan = |&(table, name): &(TableId, &str)| {
                let owner = name.split('#').next().unwrap_or_default();
                store.table(table).len() > 0
                    && retired.contains(owner)
                    && !self.owned.contains(&table)
            };
            let orphans = store.singles_of(TableKind::Local).filter(is_orphan);
            let orphans: Vec<_> = orphans.map(|(table, _)| table).collect();
            orphans.into_iter().for_each(|table| store.clear_value(table));
        }
        for &(table, start) in &self.needs.locals {
            if world.store.table(table).len() == 0 {
                start(&mut world.store, table);
            }
        }
    }
}

impl Schedule {
    /// Registers in `world` every type that the systems take, as a load needs. It changes no state,
    /// and [`step`](Self::step) does it when it must.
    ///
    /// # Errors
    /// [`WorldError::NameCollision`].
    pub fn prepare(&mut self, world: &mut World) -> Result<(), WorldError> {
        let fits = |it: &Plan| (it.world, it.is_partial) == (world.instance(), world.is_partial());
        if !self.plan.as_ref().is_some_and(fits) {
            // If binding fails or panics midway, no plan must be left to trust it.
            self.plan = None;
            self.plan = Some(Plan::new(self, world)?);
        }
        Ok(())
    }

    /// Refuses a tick that is sure to fail for want of a resource or a constant.
    pub(super) fn check_opening(&self, plan: &Plan, world: &World) -> Result<(), StepError> {
        for ((stage, index), needs) in &plan.opening {
            let entry = &self.stages[*stage].systems[*index];
            let absent = needs.required.iter().find(|(is_present, _)| !is_present(world));
            if let Some(&(_, missing)) = absent.filter(|_| entry.is_due(world.tick())) {
                return Err(StepError::new(&entry.name, Failure::Missing(missing)));
            }
        }
        Ok(())
    }
}
