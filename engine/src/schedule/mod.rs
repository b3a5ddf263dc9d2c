//! The schedule: named systems in named stages, run in parallel where their access allows.

mod diagram;
mod edit;
mod entry;
mod error;
mod plan;
mod step;
mod stepper;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, OnceLock};

pub use self::diagram::Diagram;
use self::entry::Entry;
pub use self::entry::SystemInfo;
pub use self::error::{ScheduleError, StepError};
use self::plan::Plan;
pub use self::stepper::Stepper;
use crate::describe::TypeLayout;
use crate::executor::WorkerPool;
use crate::hash::{digest, fold};
use crate::rules::Rules;
use crate::world::World;

/// More than this is surely a mistake, and would take long to start.
const MOST_THREADS: usize = 1024;

#[derive(Clone)]
struct Stage {
    name: String,
    systems: Vec<Entry>,
}

/// The systems that step a world.
///
/// A tick gives the result of running every system in the declared order, and applying each
/// stage's commands and events at its end. Systems whose access does not conflict may overlap.
///
/// A schedule works with any world, and binds itself anew when it is given another.
pub struct Schedule {
    stages: Vec<Stage>,
    pool: Arc<WorkerPool>,
    /// `None` after an edit, until the next step.
    plan: Option<Plan>,
    /// The names of systems that were removed or replaced, whose locals may be left in a world.
    retired: BTreeSet<String>,
    /// The layouts of the types that the systems take, gathered when the rules are first asked for.
    layouts: OnceLock<BTreeSet<TypeLayout>>,
}

impl Schedule {
    /// An empty schedule, which uses up to one thread for each core, on rayon's global pool.
    pub fn new() -> Self {
        Self {
            stages: Vec::new(),
            pool: Arc::new(WorkerPool::for_each_core()),
            plan: None,
            retired: BTreeSet::new(),
            layouts: OnceLock::new(),
        }
    }

    /// Sets how many threads a tick may use, counting the one that calls [`step`](Self::step). The
    /// others are started on a pool of the schedule's own. It changes no result.
    ///
    /// Without the `parallel` feature there is only ever one.
    ///
    /// # Errors
    /// [`ScheduleError::Threads`], unless it is from 1 to 1,024 and the threads can be started.
    pub fn set_threads(&mut self, threads: usize) -> Result<(), ScheduleError> {
        let pool = match threads {
            1..=MOST_THREADS => WorkerPool::with_threads(threads),
            _ => Err(format!("the number is from 1 to {MOST_THREADS}")),
        };
        self.pool = Arc::new(pool.map_err(|cause| ScheduleError::Threads { threads, cause })?);
        Ok(())
    }

    /// Runs on a game's own rayon pool, with as many threads in all as that has. The thread that
    /// calls [`step`](Self::step) is one of them, so a busy pool slows a tick but never stalls it.
    #[cfg(feature = "parallel")]
    pub fn set_pool(&mut self, pool: Arc<rayon::ThreadPool>) {
        self.pool = Arc::new(WorkerPool::on_pool(pool));
    }

    /// Runs on a game's own job system, with up to `helpers` of its threads beside the one that
    /// calls [`step`](Self::step). `spawn` is to have a job run on another thread, without waiting
    /// for it. A job that starts late slows a tick but never stalls it.
    #[cfg(feature = "parallel")]
    pub fn set_spawner(
        &mut self,
        helpers: u16,
        spawn: impl Fn(Box<dyn FnOnce() + Send>) + Send + Sync + 'static,
    ) {
        self.pool = Arc::new(WorkerPool::with_spawner(usize::from(helpers) + 1, Box::new(spawn)));
    }

    /// How many threads a tick may use.
    pub fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// The systems, in their declared order.
    pub fn systems(&self) -> impl Iterator<Item = SystemInfo<'_>> {
        let stages = self.stages.iter();
        stages
            .flat_map(|stage| stage.systems.iter().map(|entry| SystemInfo::new(&stage.name, entry)))
    }

    /// The rules under which this schedule steps `world`.
    ///
    /// They hold the layouts of the types that the systems take, and of all that the world met
    /// before its first step.
    pub fn rules(&self, world: &World) -> Rules {
        let mut rules = world.hook_rules(world.constant_rules(Rules::default()));
        let taken = self.layouts.get_or_init(|| {
            let entries = self.stages.iter().flat_map(|stage| &stage.systems);
            entries.flat_map(|entry| entry.access.layouts.iter().cloned()).collect()
        });
        for layout in taken.union(&world.layouts()) {
            rules = rules.with(&*layout.part, layout.digest);
        }
        let mut order = 0;
        for stage in &self.stages {
            order = fold(order, stage.systems.len() as u64);
            for entry in &stage.systems {
                order = fold(order, digest(entry.name.as_bytes()));
                rules = rules.with(format!("the system `{}`", entry.name), entry.digest());
            }
        }
        rules.with("the order of the systems", order)
    }
}

impl Default for Schedule {
    fn default() -> Self {
        Self::new()
    }
}

/// The copy shares the systems' functions and the threads. Use one for each world that is stepped
/// often, since binding a schedule anew costs more than a small tick.
impl Clone for Schedule {
    fn clone(&self) -> Self {
        Self {
            stages: self.stages.clone(),
            pool: Arc::clone(&self.pool),
            plan: None,
            retired: self.retired.clone(),
            layouts: self.layouts.clone(),
        }
    }
}

impl fmt::Debug for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.systems().map(|system| system.name())).finish()
    }
}
