//! Retick's workloads, shared by the side-by-side program and the criterion benches.

pub mod battle;
pub mod ecs;
pub mod race;
pub mod snapshot;
