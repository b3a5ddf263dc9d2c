//! Players for headless runs. They look at the battle as a person would, and act only by inputs.

mod brawler;
mod combat;
mod errands;
mod general;
mod wanderer;

use retick_battle_model::map::Regions;
use retick_battle_model::math::Vec2;
use retick_battle_model::{Command, Order, UnitView};
use retick_rewind::{Action, Input, PlayerId};

use crate::battle::Battle;

/// Ticks between a player's decisions: about as quick as a person, and as sparing of inputs.
const THINK_EVERY: u64 = 6;

/// How a scripted player plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Script {
    /// Fights with every skill, picks up loot, shops, runs quests and takes portals. A player with
    /// an army and no hero leads the army against the enemy.
    Win,
    /// Leaves its legion behind, walks up to the enemy and never strikes.
    Lose,
    /// Circles the nearest enemy and swings at it.
    Brawl,
    /// Enters and does nothing.
    Idle,
    /// Walks a wide round of a frontier, fighting what it meets, felling trees and mining ore.
    Wander,
}

/// Players that all follow one [`Script`].
///
/// They remember nothing: what they send follows from the battle's state alone, so they play on
/// in the same way after a rewind or a load.
#[derive(Clone, Debug)]
pub struct ScriptedPlayers {
    script: Script,
    count: u32,
    regions: Regions,
}

/// What one player sees when it decides.
#[derive(Clone, Copy)]
struct View<'a> {
    battle: &'a Battle,
    player: PlayerId,
    hero: UnitView<'a>,
    regions: &'a Regions,
}

impl ScriptedPlayers {
    /// The players that suit the battle's scenario: four who brawl if its seats are each against
    /// all, and otherwise those present from the start, or one if there is a seat. They try to win, or
    /// wander a frontier.
    pub fn new(battle: &Battle) -> Self {
        let (players, teams) = (&battle.scenario().players, &battle.scenario().teams);
        let (script, count) = match players.seats.first() {
            None => (Script::Win, 0),
            Some(seat) if teams[usize::from(seat.hero.team.0)].free_for_all => (Script::Brawl, 4),
            Some(_) if battle.scenario().frontier.is_some() => (Script::Wander, 1),
            Some(_) => (Script::Win, 1),
        };
        let regions = Regions::of(battle.map().walls());
        Self { script, count: count.max(players.present).min(players.max), regions }
    }

    /// Makes them follow another script.
    #[must_use]
    pub fn with_script(self, script: Script) -> Self {
        Self { script, ..self }
    }

    /// Sets how many they are.
    #[must_use]
    pub fn with_count(self, count: u32) -> Self {
        Self { count, ..self }
    }

    /// What they all send for the battle's next step. They enter at tick 0.
    pub fn inputs(&self, battle: &Battle) -> Vec<Input<Command>> {
        let action = |player: PlayerId| match battle.world().tick().0 {
            0 => Some(Action::Enter { name: format!("Player {}", player.0 + 1), data: Vec::new() }),
            _ => self.command(battle, player).map(Action::Play),
        };
        let players = (0..self.count).map(PlayerId);
        players.filter_map(|player| Some(Input { player, action: action(player)? })).collect()
    }

    /// What one player who is already in the battle does next. Mostly that is nothing.
    pub fn command(&self, battle: &Battle, player: PlayerId) -> Option<Command> {
        if self.script == Script::Win && battle.scenario().players.seats.is_empty() {
            return general::command(battle, player);
        }
        let turn = battle.world().tick().0 + u64::from(player.0);
        let hero = battle.hero(player).filter(UnitView::is_alive)?;
        if !turn.is_multiple_of(THINK_EVERY) {
            return None;
        }
        let view = View { battle, player, hero, regions: &self.regions };
        let command = match self.script {
            Script::Win => view.drink().or_else(|| match view.enemy_in_sight() {
                Some(enemy) => view.fight(enemy),
                None => view.errand(),
            }),
            Script::Lose if turn / THINK_EVERY == 1 => Some(view.halt_legion()),
            Script::Lose => view.next_enemy().map(|enemy| Command::MoveTo(enemy.position())),
            Script::Brawl => view.brawl(turn / THINK_EVERY),
            Script::Wander => view.drink().or_else(|| match view.enemy_in_sight() {
                Some(enemy) => view.fight(enemy),
                None => view.wander(),
            }),
            Script::Idle => None,
        };
        Some(command?.keyed(battle.world()))
    }
}

impl<'a> View<'a> {
    fn distance(self, point: Vec2) -> f32 {
        self.hero.position().distance(point)
    }

    fn can_walk_to(self, point: Vec2) -> bool {
        let region = |point: Vec2| self.regions.at(point.x as i32, point.y as i32);
        self.hero.row().is_flyer() || region(point) == region(self.hero.position())
    }

    /// Those that the hero can fight.
    fn enemies(self) -> impl Iterator<Item = UnitView<'a>> {
        let attack = self.hero.row().attack.map(|attack| &self.battle.tables().skills[attack]);
        self.battle.units().filter(move |unit| {
            self.battle.are_enemies(self.hero.id(), unit.id())
                && attack.is_none_or(|attack| attack.reaches.gets_to(unit.row().is_flyer()))
                // Going to where an enemy hides would not uncover it.
                && (!unit.is_stealthy() || unit.is_seen_by(self.hero.team()))
        })
    }

    fn sees(self, enemy: &UnitView<'_>) -> bool {
        let is_overhead = self.hero.row().is_flyer() || enemy.row().is_flyer();
        enemy.is_seen_by(self.hero.team())
            && (is_overhead || self.battle.line_of_sight(self.hero.position(), enemy.position()))
    }

    fn nearest(self, units: impl Iterator<Item = UnitView<'a>>) -> Option<UnitView<'a>> {
        units.min_by(|a, b| self.distance(a.position()).total_cmp(&self.distance(b.position())))
    }

    fn enemy_in_sight(self) -> Option<UnitView<'a>> {
        self.nearest(self.enemies().filter(|enemy| {
            self.distance(enemy.position()) <= self.hero.sight() && self.sees(enemy)
        }))
    }

    /// The enemy to seek out. The nearest would change on the way round a wall, so take the first.
    fn next_enemy(self) -> Option<UnitView<'a>> {
        self.enemies().filter(|enemy| self.can_walk_to(enemy.position())).min_by_key(UnitView::id)
    }

    fn halt_legion(self) -> Command {
        let owned = self.battle.units().owned_by(self.player).map(|unit| unit.id());
        let units = owned.filter(|&unit| unit != self.hero.id()).collect();
        Command::Order { units, order: Order::Hold }
    }
}
