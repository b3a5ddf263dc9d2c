//! Rollback: predicting inputs that come late, and repairing wrong guesses.

mod corrections;
mod events;
mod session;
mod smoother;

pub use corrections::Correction;
pub use events::{Delivery, Notice, Watches};
pub use session::{Advance, DEFAULT_WINDOW, Rollback, RollbackError, RollbackStats, Settled};
pub use smoother::Smoother;
