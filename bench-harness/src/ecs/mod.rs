//! The `ecs` group: the store and the scheduler, against hecs, bevy_ecs, shipyard, flecs and plain `Vec`s.

#[cfg(feature = "peers")]
mod bevy;
#[cfg(feature = "peers")]
mod flecs;
mod growth;
#[cfg(feature = "peers")]
mod hecs;
mod ours;
mod parts;
mod plain;
#[cfg(feature = "peers")]
mod shipyard;

pub use self::ours::side as ours;
use crate::race::{Report, TIE};

const RUST_PEERS: &[&str] = &["hecs", "bevy_ecs", "shipyard"];
const FLECS: &[&str] = &["flecs", "flecs, 1 thread"];

/// What is timed. Each is over 10,000 entities, unless its name says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "`name` says what each is")]
pub enum Workload {
    BatchSpawn,
    Spawn,
    Despawn,
    AddRemove,
    AddRemoveAll,
    DeferredSpawn,
    DeferredInsert,
    RandomGet,
    Iterate,
    Slices,
    Fragmented,
    SmallSystems,
    EmptySystems,
    HeavyLoop,
}

impl Workload {
    /// Every workload.
    pub const ALL: [Self; 14] = [
        Self::BatchSpawn,
        Self::Spawn,
        Self::Despawn,
        Self::AddRemove,
        Self::AddRemoveAll,
        Self::DeferredSpawn,
        Self::DeferredInsert,
        Self::RandomGet,
        Self::Iterate,
        Self::Slices,
        Self::Fragmented,
        Self::SmallSystems,
        Self::EmptySystems,
        Self::HeavyLoop,
    ];

    /// Its name in the report.
    pub fn name(self) -> &'static str {
        match self {
            Self::BatchSpawn => "batch spawn",
            Self::Spawn => "spawn one at a time",
            Self::Despawn => "despawn",
            Self::AddRemove => "add, then remove, one at a time",
            Self::AddRemoveAll => "add, then remove, a whole query",
            Self::DeferredSpawn => "deferred spawn",
            Self::DeferredInsert => "deferred insert",
            Self::RandomGet => "random get",
            Self::Iterate => "iterate entity by entity",
            Self::Slices => "iterate column slices",
            Self::Fragmented => "26 archetypes of 20, 100 times",
            Self::SmallSystems => "3 small systems over 40,000, 2 threads",
            Self::EmptySystems => "50 empty systems, 2 threads",
            Self::HeavyLoop => "heavy parallel iteration, 2 threads",
        }
    }

    /// Each set of peers, and by how much we mean to beat the fastest of it.
    fn targets(self) -> &'static [(&'static [&'static str], f64)] {
        match self {
            Self::BatchSpawn | Self::Spawn | Self::Despawn => &[(RUST_PEERS, 1.5)],
            Self::AddRemove => &[(&["hecs"], 2.0)],
            Self::AddRemoveAll => &[(&["shipyard"], 1.0)],
            Self::DeferredSpawn | Self::DeferredInsert => &[(RUST_PEERS, 2.0)],
            Self::RandomGet | Self::Iterate | Self::Fragmented => &[(&["hecs"], TIE)],
            Self::Slices => &[(&["Vec"], TIE)],
            Self::SmallSystems => &[(&["bevy_ecs"], 3.0), (&["retick, 1 thread"], TIE)],
            Self::EmptySystems => &[(RUST_PEERS, 5.0)],
            Self::HeavyLoop => &[(&["hecs", "bevy_ecs", "shipyard", "Vec"], TIE)],
        }
    }

    /// By how much we mean to beat flecs, which has every workload.
    fn target_against_flecs(self) -> f64 {
        match self {
            Self::BatchSpawn
            | Self::Spawn
            | Self::Despawn
            | Self::AddRemove
            | Self::AddRemoveAll
            | Self::DeferredSpawn
            | Self::DeferredInsert => 1.5,
            _ => TIE,
        }
    }
}

/// Runs the group.
pub fn run(report: &mut Report) {
    for workload in Workload::ALL {
        let targets = [workload.targets(), &[(FLECS, workload.target_against_flecs())]].concat();
        report.race((workload.name(), 150), &targets, || {
            let mut sides = vec![ours(workload)];
            sides.extend((workload == Workload::SmallSystems).then(ours::serial_small_systems));
            sides.extend(plain::side(workload));
            #[cfg(feature = "peers")]
            sides.extend(
                [hecs::side, bevy::side, shipyard::side, flecs::side, flecs::serial_side]
                    .iter()
                    .filter_map(|side| side(workload)),
            );
            sides
        });
    }
    growth::run(report);
}
