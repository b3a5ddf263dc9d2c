//! Bringing back the dead.

use retick::prelude::*;

use super::Fallen;
use super::birth::{Nursery, first_duty, site_at};
use crate::crowd::{Body, Position};
use crate::data::Kind;
use crate::effects::{Effects, Work};
use crate::events::BattleEvent;
use crate::map::{Footprint, Map, Terrain};
use crate::rulebook::Rulebook;
use crate::unit::{Facing, Health, Legion, Origin, Past, Post, Statuses, Unit};

type Corpse<'a> = (
    (&'a Unit, &'a Origin, &'a Facing, Option<&'a Legion>),
    (&'a mut Position, &'a mut Body, &'a mut Health, &'a mut Statuses, &'a mut Post),
    Option<&'a mut Past>,
);

/// Revives those whose delay is over, at full health: a legion beside its hero, if that is alive,
/// and any other unit where it entered the fight. One that has no room waits for it.
#[expect(clippy::too_many_arguments, reason = "a system's parameters declare its access")]
pub(crate) fn revive(
    mut units: Query<Corpse>,
    mut fallen: ResMut<Fallen>,
    mut effects: ResMut<Effects>,
    mut commands: Commands,
    mut events: EventWriter<BattleEvent>,
    (book, map): (Const<Rulebook>, Const<Map>),
    (terrain, footprints): (Cache<Terrain>, Query<&Footprint>),
    time: Res<Time>,
) {
    let (clock, walls) = (book.clock(&time), terrain.walls());
    // It gives `None` if the unit is gone, and otherwise whether it has been seen to.
    let mut revive = |entity: Entity| {
        let ((unit, origin, _, legion), ..) = units.get(entity)?;
        if unit.kind == Kind::Building {
            commands.run(move |world| _ = rebuild(world, entity, clock.end + clock.turn));
            return Some(true);
        }
        let beside_leader = legion.and_then(|legion| {
            let ((.., facing, _), (at, _, _, statuses, _), _) = units.get(legion.leader?)?;
            let place = legion.place(at.0, facing.0);
            statuses.is_alive().then(|| if walls.line_of_sight(at.0, place) { place } else { at.0 })
        });
        let place = beside_leader.unwrap_or(origin.at);

        let ((_, origin, _, legion), (at, body, health, statuses, post), past) =
            units.get_mut(entity)?;
        let Some(place) = walls.way_out(&map, footprints.iter(), place, body.radius) else {
            return Some(false);
        };
        at.0 = place;
        (body.present, health.current, *statuses) = (true, health.max, Statuses::default());
        *post = Post { home: at.0, duty: first_duty(origin.march, legion) };
        if let Some(past) = past {
            past.0.clear();
        }
        effects.upkeep(Work::Reset, entity);
        events.send(BattleEvent::Revived { unit: entity });
        Some(true)
    };
    fallen.reviving.retain_mut(|(entity, due)| {
        if !clock.reaches(*due) {
            return true;
        }
        *due = clock.end + clock.turn;
        revive(*entity) == Some(false)
    });
}

/// Raises a building on its old site, or tries again at `retry` if that cannot be cleared.
fn rebuild(world: &mut World, building: Entity, retry: Ticks) -> Option<()> {
    let site = site_at(world.get::<Origin>(building)?.at, world.get::<Body>(building)?.radius);
    if Nursery::new(world)?.clear_site(site).is_none() {
        world.resource_mut::<Fallen>()?.reviving.push((building, retry));
        return None;
    }
    let parts = world.query_mut::<(&mut Position, &mut Body, &mut Health, &mut Statuses)>();
    let (at, body, health, statuses) = parts.into_item(building)?;
    (at.0, body.present) = (site.centre(), true);
    (health.current, *statuses) = (health.max, Statuses::default());
    world.insert(building, (site,)).ok()?;
    world.resource_mut::<Effects>()?.upkeep(Work::Reset, building);
    world.send(BattleEvent::Revived { unit: building });
    Some(())
}
