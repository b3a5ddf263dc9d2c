//! Effects that are queued, buffs that are borne and bullets in flight.

mod aftermath;
mod allowance;
mod buff_changes;
mod buffs;
mod bullet;
mod dice;
mod modifiers;
mod queue;
mod refresh;
mod shares;
mod stored;
mod triggers;

pub use aftermath::{Aftermath, Death, Summons};
pub use allowance::{Allowance, QueueLimit};
pub use buff_changes::BuffChanges;
pub use buffs::{ActiveBuff, Buffs};
pub use bullet::Bullet;
pub use dice::Dice;
pub use queue::{Cause, Effects, Payload, QueuedEffect, Source};
pub(crate) use refresh::{refresh_unit, restore_health};
pub(crate) use stored::{PackedBuffs, refit};
pub use stored::{send_away, welcome_back};
pub(crate) use triggers::trigger;
