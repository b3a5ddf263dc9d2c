//! One system in a schedule.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::error::ScheduleError;
use crate::executor::{WorkerPool, Workers};
use crate::hash::fold;
use crate::system::{Access, System, Work};
use crate::tick::Tick;

/// The cost of a system that has not run yet. It is taken to be heavy.
const UNMEASURED: u64 = 1_000_000_007;

pub(super) struct Entry {
    pub(super) name: String,
    pub(super) enabled: bool,
    pub(super) access: Access,
    /// Only one thread ever runs it at a time; the lock lets the compiler see that.
    pub(super) work: Mutex<Work>,
    pub(super) every: u32,
    pub(super) is_confirmed_only: bool,
    /// Whether it runs in the world that it is bound to.
    pub(super) is_active: bool,
    conditions: u32,
    /// The conditions' share of `access`.
    condition_access: Access,
    pub(super) version: u32,
    /// In nanoseconds: what the last tick took, and a running mean of the ticks that it ran in.
    time: AtomicU64,
    cost: AtomicU64,
    /// Whether a loop was shared between threads during its last run.
    used_pool: AtomicBool,
}

impl Entry {
    pub(super) fn new(name: &str, system: System) -> Result<Self, ScheduleError> {
        let is_confirmed_only = system.is_confirmed_only;
        let System { work, access, condition_access, conditions, every, version, .. } = system;
        let every = every.unwrap_or(1);
        let system = name.to_owned();
        match access {
            Err(conflict) => {
                Err(ScheduleError::Conflict { system, subject: conflict.0.to_string() })
            }
            Ok(_) if !condition_access.only_reads() => {
                Err(ScheduleError::ConditionWrites { system })
            }
            Ok(_) if every == 0 => Err(ScheduleError::ZeroInterval { system }),
            Ok(access) => Ok(Self {
                name: system,
                enabled: true,
                access,
                work: Mutex::new(work),
                every,
                is_confirmed_only,
                is_active: false,
                conditions,
                condition_access,
                version,
                time: AtomicU64::new(0),
                cost: AtomicU64::new(UNMEASURED),
                used_pool: AtomicBool::new(false),
            }),
        }
    }

    /// Puts `system` in this one's place, or changes nothing if it is invalid.
    pub(super) fn replace(&mut self, mut system: System) -> Result<(), ScheduleError> {
        let inherits = system.inherits;
        system.every = system.every.or(inherits.then_some(self.every));
        system.is_confirmed_only |= inherits && self.is_confirmed_only;
        system.version = system.version.max(self.version.saturating_add(1));
        let heir = Self { enabled: self.enabled, ..Self::new(&self.name, system)? };
        let mut forerunner = std::mem::replace(self, heir);
        if inherits {
            let count = forerunner.conditions;
            self.work_mut().take_conditions(forerunner.work_mut(), count);
            self.conditions += count;
            self.access.merge(forerunner.condition_access.clone());
            self.condition_access.merge(forerunner.condition_access);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn work_mut(&mut self) -> &mut Work {
        self.work.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(super) fn is_due(&self, tick: Tick) -> bool {
        self.is_active && (self.every == 1 || tick.0.is_multiple_of(self.every.into()))
    }

    /// How long it is expected to take in `tick`, in nanoseconds.
    #[inline]
    pub(super) fn cost(&self, tick: Tick) -> u64 {
        if self.is_due(tick) { self.cost.load(Ordering::Relaxed) } else { 0 }
    }

    /// The same, added up over the `threads` that it is expected to keep busy.
    #[inline]
    pub(super) fn load(&self, tick: Tick, threads: usize) -> u64 {
        self.cost(tick) * if self.used_pool.load(Ordering::Relaxed) { threads as u64 } else { 1 }
    }

    /// The threads for its next run.
    #[inline]
    pub(super) fn workers<'w>(&self, pool: &'w WorkerPool) -> Workers<'w> {
        let is_eager = self.used_pool.load(Ordering::Relaxed)
            && pool.is_worth_sharing(Duration::from_nanos(self.cost.load(Ordering::Relaxed)));
        if is_eager { Workers::eager(pool) } else { Workers::new(pool) }
    }

    #[inline]
    pub(super) fn note_pool(&self, was_used: bool) {
        self.used_pool.store(was_used, Ordering::Relaxed);
    }

    /// Notes how long it ran for in this tick, or that it was not due.
    #[inline]
    pub(super) fn note_run(&self, took: Option<Duration>) {
        let nanos = took.map(|took| took.as_nanos() as u64);
        self.time.store(nanos.unwrap_or(0), Ordering::Relaxed);
        if let Some(nanos) = nanos {
            let old = self.cost.load(Ordering::Relaxed);
            self.cost.store(
                if old == UNMEASURED { nanos } else { old.midpoint(nanos) },
                Ordering::Relaxed,
            );
        }
    }

    /// Adds the time that its commands and events took to apply.
    #[inline]
    pub(super) fn note_flush(&mut self, took: Duration) {
        *self.time.get_mut() += took.as_nanos() as u64;
    }

    /// Its part in the rules.
    pub(super) fn digest(&self) -> u64 {
        [self.enabled.into(), self.version, self.every, self.conditions]
            .map(u64::from)
            .into_iter()
            .fold(0, fold)
    }
}

/// The copy is bound to no world, and has not been timed.
impl Clone for Entry {
    fn clone(&self) -> Self {
        Self {
            name: self.name.clone(),
            access: self.access.clone(),
            work: Mutex::new(self.work.lock().unwrap_or_else(PoisonError::into_inner).unbound()),
            condition_access: self.condition_access.clone(),
            time: AtomicU64::new(0),
            cost: AtomicU64::new(UNMEASURED),
            used_pool: AtomicBool::new(false),
            ..*self
        }
    }
}

/// What a [`Schedule`](crate::Schedule) says of one of its systems.
#[derive(Clone, Copy)]
pub struct SystemInfo<'a> {
    stage: &'a str,
    entry: &'a Entry,
}

impl<'a> SystemInfo<'a> {
    pub(super) fn new(stage: &'a str, entry: &'a Entry) -> Self {
        Self { stage, entry }
    }

    /// The system's name.
    pub fn name(&self) -> &'a str {
        &self.entry.name
    }

    /// The name of its stage.
    pub fn stage(&self) -> &'a str {
        self.stage
    }

    /// Its version. A replacement always has a higher one than the system that it replaced.
    pub fn version(&self) -> u32 {
        self.entry.version
    }

    /// Whether it is switched on.
    pub fn is_enabled(&self) -> bool {
        self.entry.enabled
    }

    /// Whether it is switched on, and has neither a condition nor a period.
    pub fn always_runs(&self) -> bool {
        self.entry.enabled && self.entry.every == 1 && self.entry.conditions == 0
    }

    /// Whether it is left out of the ticks of a partial world.
    pub fn is_confirmed_only(&self) -> bool {
        self.entry.is_confirmed_only
    }

    /// Whether it takes the whole world.
    pub fn is_exclusive(&self) -> bool {
        self.entry.access.exclusive
    }

    /// Whether a parameter of it reads or writes the cache `C`.
    pub fn uses_cache<C: 'static>(&self) -> bool {
        self.entry.access.on_cache(std::any::TypeId::of::<C>()).is_some()
    }

    /// Whether a parameter of it writes the cache `C`.
    pub fn writes_cache<C: 'static>(&self) -> bool {
        self.entry.access.on_cache(std::any::TypeId::of::<C>()) == Some(true)
    }

    /// How long it took in the last tick, with its commands and events. Zero if it was not due.
    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.entry.time.load(Ordering::Relaxed))
    }
}
