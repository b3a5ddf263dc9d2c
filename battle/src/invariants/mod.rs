//! Checks that a fight makes sense, which a steady checksum does not show.
//!
//! [`check`] looks at one state. [`check_step`] also compares it with a [`Snapshot`] from before
//! the step, and asks for the cause of each change among the step's events. Neither changes the
//! fight or keeps anything, so a rewind, a load or an edit between steps needs no special care.
//!
//! ```
//! use retick_battle::{Loader, invariants};
//!
//! let mut battle = Loader::new().load("dungeon")?.start()?;
//! for _ in 0..10 {
//!     let before = invariants::Snapshot::of(&battle);
//!     battle.step(&[])?;
//!     invariants::check_step(&before, &battle)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! They pass over every unit, so they are meant for tests and not for a shipped game's loop.

mod checks;
mod gold;
mod items;
mod obstacles;
mod pause;
mod places;
mod references;
mod snapshot;
mod violation;
mod vitals;

pub use checks::{check, check_step};
pub use snapshot::Snapshot;
pub use violation::{Invariant, Violation, Violations};
