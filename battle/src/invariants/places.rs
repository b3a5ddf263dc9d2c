//! Where units stand, and how they got there.

use std::collections::{BTreeMap, BTreeSet};

use retick::Entity;
use retick_battle_model::BattleEvent;
use retick_battle_model::data::Kind;
use retick_battle_model::map::{Footprint, Map};
use retick_battle_model::math::Vec2;

use super::obstacles::{Area, Obstacles};
use super::snapshot::{Snapshot, Step, UnitState};
use super::violation::{Findings, Invariant};
use crate::battle::Battle;

fn point(Vec2 { x, y }: Vec2) -> String {
    format!("({x}, {y})")
}

pub(super) fn check_footprints(battle: &Battle, state: &Snapshot, findings: &mut Findings) {
    let (map, mut taken) = (Obstacles::new(battle.map(), []), BTreeMap::new());
    for (&id, unit) in state.units.iter().filter(|(_, unit)| unit.kind == Kind::Building) {
        let mut report = |problem: String| findings.report(Invariant::Footprint, id, problem);
        let footprint = match (state.footprints.get(&id), unit.is_alive()) {
            (Some(&footprint), true) => footprint,
            (None, false) => continue,
            (Some(_), false) => {
                report("is dead, and still blocks the way".into());
                continue;
            }
            (None, true) => {
                report("is a building with no footprint".into());
                continue;
            }
        };
        let (Footprint { width, height, .. }, side) = (footprint, 2.0 * unit.radius);
        if [width, height].map(f32::from) != [side; 2] {
            report(format!("is {side} cells wide, but its footprint is {width} by {height}"));
            continue;
        }
        if unit.position != footprint.centre() {
            let (at, centre) = (point(unit.position), point(footprint.centre()));
            report(format!("stands at {at}, but the centre of its footprint is {centre}"));
        }
        let area = Area::of_footprint(footprint);
        if let Some([x, y]) = area.cells().find(|&cell| map.is_wall(cell)) {
            report(format!("is built on the wall at ({x}, {y})"));
        }
        if let Some(other) = area.cells().filter_map(|cell| taken.insert(cell, id)).last() {
            report(format!("is built on the building {other}"));
        }
    }
}

/// Whether walls stop it. A building is itself a wall, and a corpse takes up no room.
fn is_solid(unit: &UnitState) -> bool {
    unit.is_alive() && unit.kind != Kind::Building
}

fn body(unit: &UnitState) -> Area {
    Area::of_body(unit.position, unit.radius)
}

pub(super) fn check_walls(state: &Snapshot, obstacles: &Obstacles, findings: &mut Findings) {
    for (&id, unit) in state.units.iter().filter(|(_, unit)| is_solid(unit)) {
        check_wall(id, unit, obstacles, findings);
    }
}

/// Tells whether the unit is clear of the obstacles.
fn check_wall(
    id: Entity,
    unit: &UnitState,
    obstacles: &Obstacles,
    findings: &mut Findings,
) -> bool {
    let at = unit.position;
    let problem = if at.is_finite() {
        let stops =
            |cell| if unit.flies { obstacles.is_outside(cell) } else { obstacles.is_blocked(cell) };
        let Some(cell @ [x, y]) = body(unit).cells().find(|&cell| stops(cell)) else {
            return true;
        };
        let what = if obstacles.is_wall(cell) { "wall" } else { "footprint" };
        format!("stands at {}, in the {what} at ({x}, {y})", point(at))
    } else {
        format!("stands at {}, which is nowhere", point(at))
    };
    findings.report(Invariant::Walls, id, problem);
    false
}

/// The units that a step has put somewhere, so that they need not have walked there.
#[derive(Default)]
struct Journeys {
    /// Those that were revived or teleported.
    placed: BTreeSet<Entity>,
    recalled: BTreeMap<Entity, Vec2>,
}

impl Journeys {
    fn of(events: &[BattleEvent]) -> Self {
        let mut journeys = Self::default();
        for event in events {
            match *event {
                BattleEvent::Revived { unit } | BattleEvent::Placed { unit, .. } => {
                    _ = journeys.placed.insert(unit)
                }
                BattleEvent::Recalled { unit, to, .. } => _ = journeys.recalled.insert(unit, to),
                _ => {}
            }
        }
        journeys
    }

    /// Where a unit's walk in this step began. `None` if it is new, or was sent elsewhere after it.
    fn start(&self, id: Entity, before: &Snapshot) -> Option<Vec2> {
        let unit = before.units.get(&id)?;
        (!self.placed.contains(&id))
            .then(|| self.recalled.get(&id).copied().unwrap_or(unit.position))
    }
}

/// The footprints that stood through a step, and those that it raised.
struct Changes<'a> {
    map: &'a Map,
    stood: Vec<Footprint>,
    risen: Vec<Footprint>,
    /// The map with those that stood.
    lasting: Obstacles<'a>,
}

impl<'a> Changes<'a> {
    fn of(step: &Step<'a>) -> Self {
        let (map, mut stood, mut risen) = (step.battle.map(), Vec::new(), Vec::new());
        for (id, &footprint) in &step.after.footprints {
            let has_stood = step.before.footprints.get(id) == Some(&footprint);
            if has_stood { &mut stood } else { &mut risen }.push(footprint);
        }
        Self { map, lasting: Obstacles::new(map, stood.iter().copied()), stood, risen }
    }

    fn could_walk(&self, from: Vec2, unit: &UnitState) -> bool {
        let start = Area::of_body(from, unit.radius);
        // One that was in the map's own wall has no side of it to stay on.
        if from == unit.position || start.cells().any(|cell| self.lasting.is_wall(cell)) {
            return true;
        }
        let was_covered = start.cells().any(|cell| self.lasting.is_blocked(cell));
        let near = start.join(body(unit));
        if !was_covered && self.lasting.joins(from, unit.position, near) {
            return true;
        }
        // A displaced unit may go round corners, and through whatever has displaced it.
        let meets = |footprint: Footprint, area| Area::of_footprint(footprint).overlaps(area);
        let is_displaced = was_covered || self.risen.iter().any(|&it| meets(it, near.grown()));
        is_displaced && {
            let others = self.stood.iter().copied().filter(|&it| !meets(it, start));
            Obstacles::new(self.map, others).joins(from, unit.position, Area::of_map(self.map))
        }
    }
}

pub(super) fn check_moves(step: &Step, findings: &mut Findings) {
    let Step { battle, before, after } = *step;
    // Trees and lakes come with their chunk, whoever stands there, and it takes time to get clear.
    let blocks = |id: &Entity| before.now != after.now || after.units.contains_key(id);
    let footprints = after.footprints.iter().filter(|(id, _)| blocks(id)).map(|(_, &it)| it);
    let obstacles = Obstacles::new(battle.map(), footprints);
    let (journeys, changes) = (Journeys::of(battle.events()), Changes::of(step));
    for (&id, unit) in after.units.iter().filter(|(_, unit)| is_solid(unit)) {
        if check_wall(id, unit, &obstacles, findings)
            && !unit.flies
            && let Some(from) = journeys.start(id, before)
            && !changes.could_walk(from, unit)
        {
            let (from, to) = (point(from), point(unit.position));
            findings.report(Invariant::Crossing, id, format!("crossed a wall from {from} to {to}"));
        }
    }
}
