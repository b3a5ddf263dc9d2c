//! What happens to units: damage, healing, buffs, bullets and the rest.
//!
//! Whatever causes an effect only queues it, so causes can be found in parallel. One serial system
//! then works the queue off in order, so each effect sees all that came before it.

mod buffs;
mod bullets;
mod effects;
mod trails;

pub use buffs::buffs;
pub use bullets::bullets;
pub use effects::{bullet_hits, effects};
pub use trails::trails;
