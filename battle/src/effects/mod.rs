//! What happens to units: damage, healing, buffs and the rest.
//!
//! Whatever causes an effect only queues it, so causes can be found in parallel. One serial system
//! then works the queue off in order, so each effect sees all that came before it.

mod aftermath;
mod allowance;
mod buff_changes;
mod buffs;
mod bullets;
mod damage;
mod modifiers;
mod pulses;
mod queue;
mod resolve;
mod shares;
mod stored;
mod targets;

pub(crate) use aftermath::{Aftermath, Death, Summons};
pub(crate) use allowance::{Allowance, CROWDED};
pub use buffs::{ActiveBuff, Buffs};
pub use bullets::Bullet;
pub(crate) use bullets::fly;
pub(crate) use pulses::pulse;
pub(crate) use queue::{Application, Cause, Work};
pub use queue::{Effects, Source};
pub(crate) use resolve::resolve;
pub(crate) use stored::{PackedBuffs, pack_buffs, refit, unpack_buffs};
