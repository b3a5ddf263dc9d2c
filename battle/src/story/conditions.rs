//! Telling whether a condition holds.

use retick::prelude::*;

use crate::data::{Condition, Kind, RowId};
use crate::math::Vec2;
use crate::progress::Progress;
use crate::roster::{Player, Roster};
use crate::rulebook::Rulebook;
use crate::unit::{Inventory, Statuses, Unit};

/// All that conditions ask about, but for places and [`Progress`], which their readers change.
#[derive(SystemParam)]
pub(crate) struct Facts<'w> {
    pub(super) book: Const<'w, Rulebook>,
    pub(super) time: Res<'w, Time>,
    roster: Res<'w, Roster>,
    units: Query<'w, (&'static Unit, &'static Statuses)>,
    inventories: Query<'w, &'static Inventory>,
}

impl Facts<'_> {
    pub(super) fn hold(
        &self,
        condition: &Condition,
        progress: &Progress,
        place_of: &dyn Fn(Entity) -> Option<Vec2>,
    ) -> bool {
        let holds = |part| self.hold(part, progress, place_of);
        let mut living = self.units.iter().filter(|it| it.1.is_alive()).map(|(unit, _)| unit);
        let mut heroes = self.roster.players.iter().filter_map(Player::hero);
        let is_alive = |hero| self.units.get(hero).is_some_and(|it| it.1.is_alive());
        match *condition {
            Condition::Always => true,
            Condition::After(seconds) => {
                self.book.clock(&self.time).reaches(self.book.ticks(seconds))
            }
            Condition::GroupDead(group) => {
                progress.groups_seen[group.index()] && !living.any(|unit| unit.group == group.0)
            }
            Condition::TeamDead(team) => {
                progress.teams_seen >> team.0 & 1 != 0
                    && !living.any(|unit| unit.team == team && unit.kind != Kind::Npc)
            }
            Condition::HeroesDead => heroes.clone().next().is_some() && !heroes.any(is_alive),
            Condition::Killed { character, count } => {
                progress.deaths.get(character.index()).copied().unwrap_or(0) >= count
            }
            Condition::QuestDone(quest) => {
                self.roster.players.iter().any(|player| player.has_done(quest))
            }
            Condition::Carries(item) => heroes
                .filter_map(|hero| self.inventories.get(hero))
                .any(|it| it.count(item) > 0 || it.all_worn().any(|worn| worn == item)),
            Condition::Reached { at, radius } => heroes
                .filter(|&hero| is_alive(hero))
                .any(|hero| place_of(hero).is_some_and(|it| it.distance(at.into()) <= radius)),
            Condition::PortalUsed(portal) => progress.portals_used[usize::from(portal)],
            Condition::WavesDone => (self.book.scenario.waves.iter().zip(&progress.waves))
                .all(|(wave, progress)| wave.times > 0 && progress.came >= wave.times),
            Condition::All(ref parts) => parts.iter().all(holds),
            Condition::Any(ref parts) => parts.iter().any(holds),
            Condition::Not(ref part) => !holds(part),
            _ => false,
        }
    }
}
