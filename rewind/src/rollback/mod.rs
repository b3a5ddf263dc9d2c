//! Rollback: predicting inputs that come late, and repairing wrong guesses.

mod near;
mod session;
mod smoother;

pub use session::{Advance, DEFAULT_WINDOW, Rollback, RollbackError, RollbackStats, Settled};
pub use smoother::Smoother;
