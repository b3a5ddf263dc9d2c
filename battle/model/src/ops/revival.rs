//! Bringing back the dead.

use retick::prelude::*;

use crate::effects::BuffChanges;
use crate::events::Refusal;
use crate::fallen::Fallen;
use crate::spawner::Spawner;

/// Brings a corpse back now, as [`Spawner::revive`] does, and cancels whatever was to become of it.
/// The unit has its buffs and its full health at once, so the caller can go on to change them.
///
/// # Errors
/// As for [`Spawner::revive`].
pub fn revive(world: &mut World, unit: Entity) -> Result<(), Refusal> {
    Spawner::new(world).ok_or(Refusal::BadTarget)?.stand_up(unit)?;
    let mut changes = BuffChanges::default();
    changes.reset(unit);
    changes.commit(world);
    world.resource_mut::<Fallen>().into_iter().for_each(|fallen| fallen.forget(unit));
    Ok(())
}
