//! Movement for a game that is not a battle.

use retick::{IntoSystem, Schedule, ScheduleError};

use crate::crowd;

/// Adds the systems `survey`, `navigation` and `separation` to the end of a schedule, for a world
/// that [`install`](super::install) has prepared. A battle has them already.
///
/// # Errors
/// If one of those names is taken. Nothing is added then.
pub fn add_systems(schedule: &mut Schedule) -> Result<(), ScheduleError> {
    let systems = [
        ("survey", crowd::survey.into_system()),
        ("navigation", super::navigation.into_system()),
        ("separation", crowd::separation.into_system()),
    ];
    let mut added = Vec::new();
    for (name, system) in systems {
        if let Err(error) = schedule.add(name, system) {
            added.into_iter().try_for_each(|name| schedule.remove(name))?;
            return Err(error);
        }
        added.push(name);
    }
    Ok(())
}
