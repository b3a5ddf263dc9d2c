//! Rollback: predicting inputs that come late, and repairing wrong guesses.

mod corrections;
mod session;
mod smoother;

pub use corrections::Correction;
pub use session::{Advance, DEFAULT_WINDOW, Rollback, RollbackError, RollbackStats, Settled};
pub use smoother::Smoother;
