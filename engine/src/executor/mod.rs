//! Threads: who runs a piece of work. Nothing here can change what the work computes.
//!
//! Waking a thread costs more than a small system does. So the calling thread always takes part,
//! cheap work never leaves it, and helpers that were woken stay on watch through the tick.

#![allow(unsafe_code)]

mod board;
mod graph;
mod pool;
mod sinks;
mod workers;

pub(crate) use graph::Graph;
pub(crate) use pool::WorkerPool;
pub(crate) use sinks::{Buffer, Lease};
pub use sinks::{Fork, Lend, Sinks};
pub(crate) use workers::Output;
pub use workers::Workers;

/// The primitives of `board` and `graph`. The loom test compiles those two files against loom's.
mod sync {
    pub(super) use std::sync::Mutex;
    pub(super) use std::sync::atomic::{AtomicU64, AtomicUsize};

    /// Lets a little time pass in a waiting loop, and more as `rounds` grows.
    pub(super) fn pause(rounds: u32) {
        match rounds {
            0..64 => std::hint::spin_loop(),
            64..4096 => std::thread::yield_now(),
            _ => std::thread::sleep(std::time::Duration::from_micros(50)),
        }
    }
}
