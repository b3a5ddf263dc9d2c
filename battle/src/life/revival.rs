//! Bringing back the dead.

use retick::prelude::*;

use super::Fallen;
use super::birth::first_duty;
use crate::crowd::{Body, Position};
use crate::data::Kind;
use crate::effects::{Effects, Work};
use crate::events::BattleEvent;
use crate::map::{Footprint, Map};
use crate::rulebook::{Rulebook, building_side};
use crate::unit::{Facing, Health, Legion, Origin, Past, Post, Statuses, Unit};

type Corpse<'a> = (
    (&'a Unit, &'a Origin, &'a Facing, Option<&'a Legion>),
    (&'a mut Position, &'a mut Body, &'a mut Health, &'a mut Statuses, &'a mut Post),
    Option<&'a mut Past>,
);

/// Revives those whose delay is over, at full health: a legion beside its hero, if that is alive,
/// and any other unit where it entered the fight.
pub(crate) fn revive(
    mut units: Query<Corpse>,
    mut fallen: ResMut<Fallen>,
    mut effects: ResMut<Effects>,
    mut commands: Commands,
    mut events: EventWriter<BattleEvent>,
    (book, map): (Const<Rulebook>, Const<Map>),
    time: Res<Time>,
) {
    let (clock, walls) = (book.clock(&time), map.walls());
    let mut revive = |entity: Entity| {
        let ((_, origin, _, legion), ..) = units.get(entity)?;
        let beside_leader = legion.and_then(|legion| {
            let ((.., facing, _), (at, _, _, statuses, _), _) = units.get(legion.leader?)?;
            let place = legion.place(at.0, facing.0);
            statuses.is_alive().then(|| if walls.line_of_sight(at.0, place) { place } else { at.0 })
        });
        let place = beside_leader.unwrap_or(origin.at);

        let ((unit, origin, _, legion), (at, body, health, statuses, post), past) =
            units.get_mut(entity)?;
        at.0 = walls.nearest_fit(place, body.radius)?;
        (body.present, health.current, *statuses) = (true, health.max, Statuses::default());
        *post = Post { home: at.0, duty: first_duty(origin.march, legion) };
        if let Some(past) = past {
            past.0.clear();
        }
        if unit.kind == Kind::Building {
            let side = building_side(body.radius);
            commands.insert(entity, (Footprint::around(at.0, side, side),));
        }
        effects.upkeep(Work::Reset, entity);
        events.send(BattleEvent::Revived { unit: entity });
        Some(())
    };
    fallen.reviving.retain(|&(entity, due)| {
        if clock.reaches(due) {
            revive(entity);
        }
        !clock.reaches(due)
    });
}
