//! Bringing back the dead.

use retick::prelude::*;

use crate::events::Refusal;
use crate::fallen::Fallen;
use crate::spawner::Spawner;

/// Brings a corpse back now, as [`Spawner::revive`] does, and cancels whatever was to become of it.
///
/// # Errors
/// As for [`Spawner::revive`].
pub fn revive(world: &mut World, unit: Entity) -> Result<(), Refusal> {
    Spawner::new(world).ok_or(Refusal::BadTarget)?.revive(unit)?;
    world.resource_mut::<Fallen>().into_iter().for_each(|fallen| fallen.forget(unit));
    Ok(())
}
