//! When a fight is over, and who has won it.

use retick_battle::crowd::Velocity;
use retick_battle::data::{Condition, Kind, Outcome};
use retick_battle::{Battle, BattleEvent, BattleState, Progress, Statuses, Unit};
use serde::Serialize;

use super::sides::{Sides, Teams};
use crate::fight::game_seconds;
use crate::scenario::{conditions, conditions_with};

/// The seconds with no hit and no step after which a fight has stalled, unless a skill takes longer.
const PATIENCE: f32 = 20.0;
/// A unit that goes fewer cells in a second stands still.
const CRAWL: f32 = 0.05;
/// The ticks between two looks at a fight in which nobody dies.
const LOOK_EVERY: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    /// The scenario's objectives decided it.
    Objective,
    /// Only one side has units left.
    LastStanding,
    /// It was won and lost in one tick, or nobody is left.
    Tied,
    /// The home side has lost, and its enemies still fight each other.
    Contested,
    /// Nobody moves or is hit any more.
    Stalled,
    TimedOut,
}

pub(crate) struct Verdict {
    pub(crate) ending: Ending,
    /// Nobody, in a draw.
    pub(crate) winners: Teams,
    /// The game time at which the last thing happened.
    pub(crate) seconds: f32,
}

pub(crate) struct Referee<'a> {
    sides: &'a Sides,
    most_ticks: u64,
    patience: f32,
    /// The latest time that a condition waits for.
    last_timer: f32,
    /// As that, without the objectives that lose the fight.
    last_hope: f32,
    calm_since: f32,
}

impl<'a> Referee<'a> {
    pub(crate) fn new(battle: &Battle, sides: &'a Sides, most_ticks: u64) -> Self {
        let longer = |a: f32, b: f32| if b > a { b } else { a };
        let waits = battle.tables().skills.iter().map(|(_, it)| it.cooldown + it.wind_up + 1.0);
        let latest = |conditions: Vec<&Condition>| {
            let timers = conditions.into_iter().map(|condition| match condition {
                Condition::After(seconds) => *seconds,
                _ => 0.0,
            });
            timers.fold(0.0, longer)
        };
        let (patience, last_timer) =
            (waits.fold(PATIENCE, longer), latest(conditions(battle.scenario())));
        let last_hope = latest(conditions_with(battle.scenario(), |it| it.outcome == Outcome::Win));
        Self { sides, most_ticks, patience, last_timer, last_hope, calm_since: 0.0 }
    }

    /// Call it after each step.
    pub(crate) fn verdict(&mut self, battle: &Battle) -> Option<Verdict> {
        let (tick, mut has_death) = (battle.world().tick().0, false);
        for event in battle.events() {
            match event {
                BattleEvent::Hit { .. } => self.calm_since = game_seconds(battle),
                BattleEvent::Died { .. } => has_death = true,
                _ => {}
            }
        }
        let (ending, winners) = match battle.state() {
            state @ (BattleState::Won | BattleState::Lost) => self.by_objectives(battle, state),
            _ => (has_death || tick.is_multiple_of(LOOK_EVERY))
                .then(|| self.by_looking(battle))
                .flatten()
                .or((tick >= self.most_ticks).then_some((Ending::TimedOut, Teams::default())))?,
        };
        let seconds =
            if ending == Ending::Stalled { self.calm_since } else { game_seconds(battle) };
        Some(Verdict { ending, winners, seconds })
    }

    /// A battle calls a fight lost that is won in the same tick, which would favour one side.
    fn by_objectives(&self, battle: &Battle, state: BattleState) -> (Ending, Teams) {
        let Sides { home, away, is_won_either_way, .. } = *self.sides;
        let wins = battle.objectives().filter(|(it, _)| it.outcome == Outcome::Win);
        let (is_won, left) = (wins.map(|(_, is_met)| is_met).min() == Some(true), standing(battle));
        let winners = match state {
            BattleState::Lost if is_won => return (Ending::Tied, Teams::default()),
            BattleState::Won if is_won_either_way && left.is_empty() => {
                return (Ending::Tied, left);
            }
            BattleState::Won if !is_won_either_way || left.meets(home) => home,
            _ if left.without(home).is_empty() => away,
            _ if !self.sides.are_at_peace(left.without(home)) => {
                return (Ending::Contested, Teams::default());
            }
            _ => self.sides.with_allies(left.without(home)).without(home),
        };
        (Ending::Objective, winners)
    }

    fn by_looking(&mut self, battle: &Battle) -> Option<(Ending, Teams)> {
        let (now, left) = (game_seconds(battle), standing(battle));
        let is_beaten = !left.meets(self.sides.home);
        let timer = if is_beaten { self.last_hope } else { self.last_timer };
        if now < timer || more_will_come(battle) {
            self.calm_since = now;
            return None;
        }
        if left.is_empty() {
            return Some((Ending::Tied, left));
        }
        // The home side may have more to do than to be the last one standing.
        let has_more_to_do = left.meets(self.sides.home) && has_way_to_win(battle);
        if self.sides.are_at_peace(left) && !self.sides.away.is_empty() && !has_more_to_do {
            return Some((Ending::LastStanding, self.sides.with_allies(left)));
        }
        let crawl = CRAWL / battle.scenario().tick_rate as f32;
        let bodies = battle.world().query::<(&Velocity, &Statuses)>();
        if bodies.iter().any(|(it, statuses)| statuses.is_alive() && it.0.length() > crawl) {
            self.calm_since = now;
        }
        (now - self.calm_since > self.patience).then_some((Ending::Stalled, Teams::default()))
    }
}

fn has_way_to_win(battle: &Battle) -> bool {
    battle.scenario().objectives.iter().any(|objective| objective.outcome == Outcome::Win)
}

/// The teams that have a living unit, NPCs aside.
fn standing(battle: &Battle) -> Teams {
    let units = battle.world().query::<(&Unit, &Statuses)>();
    let living = units.iter().filter(|(unit, it)| it.is_alive() && unit.kind() != Kind::Npc);
    living.map(|(unit, _)| unit.team()).collect()
}

/// Whether reinforcements, a wave that has begun, or the dead are yet to come.
fn more_will_come(battle: &Battle) -> bool {
    let (scenario, world) = (battle.scenario(), battle.world());
    let came = |wave| world.resource::<Progress>().map_or(0, |progress| progress.wave(wave).came);
    let mut waves = (0..=u16::MAX).map(came).zip(&scenario.waves);
    let revives = |unit: &Unit| battle.tables().characters[unit.character()].revive.is_some();
    scenario.armies.is_some()
        || waves.any(|(came, wave)| came > 0 && (wave.times == 0 || came < wave.times))
        || world.query::<(&Unit, &Statuses)>().iter().any(|it| !it.1.is_alive() && revives(it.0))
}
