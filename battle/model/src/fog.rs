//! The units as the eyes of their teams.

use retick::Lookup;
use retick::prelude::*;

use crate::crowd::{Body, Found, Position};
use crate::data::{Status, TeamId};
use crate::rulebook::Rulebook;
use crate::unit::{SecondaryStats, Statuses, Unit};
use crate::vision::{Eye, Vision, VisionCaster};

/// The columns that [`eye_of`] takes.
pub type EyeColumns<'a> =
    (&'a Unit, &'a Position, &'a Body, &'a Statuses, Option<&'a SecondaryStats>);

/// How a unit sees for its team. The dead see nothing.
#[inline]
pub fn eye_of(book: &Rulebook, (unit, at, body, statuses, secondary): EyeColumns) -> Option<Eye> {
    let row = &book.tables.characters[unit.character];
    let (sight, detection) =
        secondary.map_or((row.sight, row.detection), |it| (it.sight, it.detection));
    statuses
        .is_alive()
        .then(|| Eye::new(unit.team.0, at.0, sight).detecting(detection).aloft(body.flies()))
}

/// Whether a team sees a unit.
#[inline(never)]
pub(crate) fn reveals(vision: &Vision, world: Lookup, team: TeamId, unit: &Found) -> bool {
    let is_stealthy = || is_stealthy(world, unit.entity);
    vision
        .team(team.0)
        .is_some_and(|it| it.sees(unit.team, unit.position, unit.flies(), is_stealthy))
}

/// Whether a unit has stealth, of its own or from a buff.
#[inline]
pub(crate) fn is_stealthy(world: Lookup, unit: Entity) -> bool {
    let by_birth =
        |(book, unit): (&Rulebook, &Unit)| book.tables.characters[unit.character].stealth;
    world.get::<Statuses>(unit).is_some_and(|statuses| statuses.has(Status::Stealth))
        || world.constant().zip(world.get(unit)).is_some_and(by_birth)
}

/// Shows each team what its units see now, without waiting for the `vision` system. It does nothing
/// in a fight without fog.
pub fn refresh_vision(world: &mut World) {
    let Some(book) = Rulebook::of(world).filter(|book| book.scenario.fog) else { return };
    let eyes: Vec<_> =
        world.query::<EyeColumns>().iter().filter_map(|it| eye_of(&book, it)).collect();
    if let Some(vision) = world.resource_mut::<Vision>() {
        VisionCaster::default().look_now(vision, &book.map, eyes);
    }
}

/// Gives a world the vision that its scenario calls for. A team keeps what it had explored, and
/// `renumber` tells what has become of its number.
pub(crate) fn install(world: &mut World, book: &Rulebook, renumber: impl Fn(u8) -> Option<u8>) {
    let before = world.remove_resource::<Vision>();
    if !book.scenario.fog {
        return;
    }
    let shares = |a, b| book.alliances.are_allied(TeamId(a), TeamId(b));
    let mut vision = Vision::new(&book.map, book.scenario.teams.len() as u8, shares);
    for (old, team) in (0..=u8::MAX).map_while(|old| Some((old, before.as_ref()?.team(old)?))) {
        renumber(old).into_iter().for_each(|new| vision.explore(new, team.explored()));
    }
    world.insert_resource(vision);
    refresh_vision(world);
}
