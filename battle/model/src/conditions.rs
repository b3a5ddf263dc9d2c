//! Telling whether a scenario's condition holds.

use std::fmt;

use retick::prelude::*;

use crate::crowd::Position;
use crate::data::{Condition, Kind, RowId};
use crate::progress::Progress;
use crate::roster::{Player, Roster};
use crate::rulebook::Rulebook;
use crate::unit::{Inventory, Statuses, Unit};

/// A system's parameter that tells whether a [`Condition`] holds. It leaves [`Progress`] to the
/// system, which often changes it.
#[derive(SystemParam)]
pub struct Conditions<'w> {
    book: Const<'w, Rulebook>,
    time: Res<'w, Time>,
    roster: Res<'w, Roster>,
    units: Query<'w, (&'static Unit, &'static Statuses)>,
    heroes: Query<'w, (&'static Position, &'static Inventory)>,
}

impl Conditions<'_> {
    /// Whether the condition holds now. None does in a partial world that lacks units, which cannot
    /// tell.
    pub fn hold(&self, condition: &Condition, progress: &Progress) -> bool {
        if self.units.left_out() > 0 {
            return false;
        }
        let holds = |part| self.hold(part, progress);
        let mut living = self.units.iter().filter(|it| it.1.is_alive()).map(|(unit, _)| unit);
        let mut heroes = self.roster.players.iter().filter_map(Player::hero);
        let is_alive = |hero| self.units.get(hero).is_some_and(|it| it.1.is_alive());
        match *condition {
            Condition::Always => true,
            Condition::After(seconds) => {
                self.book.clock(&self.time).reaches(self.book.ticks(seconds))
            }
            Condition::GroupDead(group) => {
                progress.groups_seen.get(group.index()) == Some(&true)
                    && !living.any(|unit| unit.group == group.0)
            }
            Condition::TeamDead(team) => {
                progress.teams_seen.checked_shr(team.0.into()).is_some_and(|it| it & 1 != 0)
                    && !living.any(|unit| unit.team == team && unit.kind != Kind::Npc)
            }
            Condition::HeroesDead => heroes.clone().next().is_some() && !heroes.any(is_alive),
            Condition::Killed { character, count } => progress.deaths(character) >= count,
            Condition::QuestDone(quest) => {
                self.roster.players.iter().any(|player| player.has_done(quest))
            }
            Condition::Carries(item) => heroes
                .filter_map(|hero| self.heroes.get(hero))
                .any(|(_, it)| it.count(item) > 0 || it.all_worn().any(|worn| worn == item)),
            Condition::Reached { at, radius } => heroes
                .filter_map(|hero| self.heroes.get(hero).filter(|_| is_alive(hero)))
                .any(|(place, _)| place.0.distance(at.into()) <= radius),
            Condition::PortalUsed(portal) => {
                progress.portals_used.get(usize::from(portal)) == Some(&true)
            }
            Condition::WavesDone => (self.book.scenario.waves.iter().zip(&progress.waves))
                .all(|(wave, progress)| wave.times > 0 && progress.came >= wave.times),
            Condition::All(ref parts) => parts.iter().all(holds),
            Condition::Any(ref parts) => parts.iter().any(holds),
            Condition::Not(ref part) => !holds(part),
        }
    }
}

impl fmt::Debug for Conditions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Conditions").finish_non_exhaustive()
    }
}
