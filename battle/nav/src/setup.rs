//! What a world needs in order to move bodies, in a battle or in a game of your own.

use retick::{IntoSystem, Schedule, ScheduleError, World};

use crate::crowd::{Body, Heading, Motion, Position, Velocity};
use crate::map::Map;
use crate::math::Vec2;
use crate::nav::{NavLedger, Route};
use crate::systems;

/// Gives a world its map, and the state that navigation keeps. A battle has both.
pub fn install(world: &mut World, map: Map) {
    world.insert_constant(map);
    world.insert_resource(NavLedger::default());
}

/// The components of a body that stands at `position` and can go at `speed` cells a tick.
pub fn body(
    position: Vec2,
    body: Body,
    speed: f32,
) -> (Position, Velocity, Heading, Body, Motion, Route) {
    (
        Position(position),
        Velocity::default(),
        Heading::default(),
        body,
        Motion::new(speed),
        Route::default(),
    )
}

/// Adds the systems `survey`, `navigation` and `separation` to the end of a schedule, for a world
/// that [`install`] has prepared. A battle has them already.
///
/// # Errors
/// If one of those names is taken. Nothing is added then.
pub fn add_systems(schedule: &mut Schedule) -> Result<(), ScheduleError> {
    let systems = [
        ("survey", systems::survey.into_system()),
        ("navigation", systems::navigation.version(3)),
        ("separation", systems::separation.version(3)),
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
