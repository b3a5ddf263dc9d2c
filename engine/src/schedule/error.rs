//! Why an edit was refused, or a step failed.

use std::error::Error;

use crate::error::WorldError;
use crate::nearest::hint;
use crate::system::{Failure, Missing};

/// Why a [`Schedule`](crate::Schedule) refused an edit. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained by their variants' messages")]
pub enum ScheduleError {
    /// No system has this name.
    #[error("no system is named `{name}`{}", hint(nearest))]
    UnknownSystem { name: String, nearest: Option<String> },
    /// No stage has this name.
    #[error("no stage is named `{name}`{}", hint(nearest))]
    UnknownStage { name: String, nearest: Option<String> },
    /// Another system, or another stage, has this name.
    #[error("the name `{name}` is taken")]
    NameTaken { name: String },
    /// The name is empty, or holds a `#`, which marks the names of locals.
    #[error("a name cannot be empty or hold `#`, as `{name}` does")]
    BadName { name: String },
    /// A system's own parameters conflict.
    #[error(
        "`{system}` writes {subject} and borrows it again; name it once, keep the queries apart \
         with `Without`, or take them in turn with `ParamSet`"
    )]
    Conflict { system: String, subject: String },
    /// A run condition writes, or queues commands or events.
    #[error("a run condition of `{system}` may only read")]
    ConditionWrites { system: String },
    /// A system was set to run every 0 ticks.
    #[error("`{system}` cannot run every 0 ticks")]
    ZeroInterval { system: String },
    /// The schedule is full.
    #[error("a schedule holds at most {limit} systems and stages")]
    Full { limit: usize },
    /// The number of threads is out of range, or they could not be started.
    #[error("cannot run on {threads} threads: {cause}")]
    Threads { threads: usize, cause: String },
}

/// Why a step was refused or failed.
///
/// If systems had begun to run, the world is left [broken](crate::World::is_broken). When several
/// fail in one tick, the error is that of the first in the declared order.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained by their variants' messages")]
pub enum StepError {
    /// The world is not ready, or the systems' types collide in it.
    #[error(transparent)]
    World(#[from] WorldError),
    /// A system takes a resource or a constant that the world lacks.
    #[error("`{system}` takes the {kind} `{name}`, which the world lacks")]
    Missing { system: String, kind: &'static str, name: String },
    /// A system returned an error.
    #[error("`{system}` failed: {error}")]
    Failed { system: String, error: Box<dyn Error + Send + Sync> },
    /// A system, or one of its commands, panicked.
    #[error("`{system}` panicked: {message}")]
    Panicked { system: String, message: String },
    /// A system, or one of its commands, put another world in place of the one being stepped.
    #[error("`{system}` replaced the world in the middle of a step")]
    Replaced { system: String },
    /// The world has reached tick 2^48 - 1.
    #[error("the world has reached its last tick")]
    LastTick,
}

impl StepError {
    #[cold]
    pub(super) fn new(system: &str, failure: Failure) -> Self {
        let system = system.to_owned();
        match failure {
            Failure::Missing(Missing { kind, name }) => {
                Self::Missing { system, kind, name: name() }
            }
            Failure::Error(error) => Self::Failed { system, error },
            Failure::Panic(payload) => {
                let text = payload.downcast_ref::<String>().map(String::as_str);
                let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
                Self::Panicked { system, message: text.unwrap_or("(no message)").to_owned() }
            }
        }
    }
}
