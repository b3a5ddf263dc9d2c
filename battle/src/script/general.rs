//! A player with an army and no hero. It knows where the scenario starts the enemy, and beyond that
//! only what its team sees.

use retick_battle_model::data::{Kind, Spawn, TeamId};
use retick_battle_model::math::Vec2;
use retick_battle_model::{Command, ControlGroups, Order, Rulebook, UnitView};
use retick_rewind::PlayerId;

use crate::battle::Battle;

/// The army fights as this many control groups, side by side.
const DIVISIONS: u64 = 12;
/// Ticks from a look at one division to a look at the next.
const LOOK_EVERY: u64 = 6;
/// A division gets a new order in one of so many of its turns, even if it is not done with the last.
const PATIENCE: u64 = 20;

pub(super) fn command(battle: &Battle, player: PlayerId) -> Option<Command> {
    let (world, tick) = (battle.world(), battle.world().tick().0);
    if !tick.is_multiple_of(LOOK_EVERY) {
        return None;
    }
    let general = General { battle, player, team: battle.scenario().team_of(player)? };
    let (turn, division) = (tick / LOOK_EVERY / DIVISIONS, (tick / LOOK_EVERY % DIVISIONS) as u8);
    let Some(units) = ControlGroups::units(world, player, division) else {
        return general.form(division);
    };
    let units: Vec<_> =
        units.into_iter().filter_map(|it| battle.unit(it)).filter(UnitView::is_alive).collect();
    let is_fresh = units.first()?.order().is_idle();
    let is_idle = |unit: &&UnitView| unit.has_finished_order() && unit.target().is_none();
    if !is_fresh && turn % PATIENCE != 0 && 2 * units.iter().filter(is_idle).count() < units.len() {
        return None;
    }
    let centre = mean(units.iter().map(UnitView::position))?;
    let goal = match is_fresh {
        true => nearest(general.enemy_starts().map(|start| start.at.into()), centre),
        false => nearest(general.enemies_seen(), centre).or_else(|| general.search(centre)),
    };
    Some(Command::order_group(world, division, Order::AttackMove(goal?)))
}

#[derive(Clone, Copy)]
struct General<'a> {
    battle: &'a Battle,
    player: PlayerId,
    team: TeamId,
}

impl<'a> General<'a> {
    /// Cuts the army into strips that run towards the enemy, and makes one of them a control group.
    fn form(self, division: u8) -> Option<Command> {
        let own = self.battle.units().owned_by(self.player);
        let mut units: Vec<_> = own.filter(|unit| is_mobile(unit.kind())).collect();
        let ours = mean(units.iter().map(UnitView::position))?;
        let theirs = mean(self.enemy_starts().map(|start| start.at.into()))?;
        let across = (theirs - ours).perp();
        units.sort_by(|a, b| a.position().dot(across).total_cmp(&b.position().dot(across)));
        let strip = units.chunks(units.len().div_ceil(DIVISIONS as usize)).nth(division.into());
        let strip = strip.unwrap_or_default().iter().map(UnitView::id);
        Some(Command::set_group(self.battle.world(), division, strip))
    }

    fn is_enemy(self, team: TeamId) -> bool {
        let book = self.battle.world().constant::<Rulebook>();
        book.is_some_and(|book| !book.alliances().are_allied(self.team, team))
    }

    fn enemy_starts(self) -> impl Iterator<Item = &'a Spawn> {
        self.battle.scenario().spawns.iter().filter(move |spawn| self.is_enemy(spawn.team))
    }

    fn enemies_seen(self) -> impl Iterator<Item = Vec2> {
        let enemies = (self.battle.units())
            .filter(move |unit| unit.kind() != Kind::Npc && self.is_enemy(unit.team()));
        enemies.filter(move |unit| unit.is_seen_by(self.team)).map(|it| it.position())
    }

    /// With no enemy in sight: the nearest of its buildings that is out of sight, or else anywhere.
    fn search(self, from: Vec2) -> Option<Vec2> {
        let (battle, map) = (self.battle, self.battle.map());
        let stays = |start: &&Spawn| !is_mobile(battle.tables().characters[start.character].kind);
        let sites = self.enemy_starts().filter(stays).map(|start| Vec2::from(start.at));
        let vision = battle.vision().and_then(|vision| vision.team(self.team.0));
        let is_hidden = |&site: &Vec2| vision.is_some_and(|it| !it.visible().contains_point(site));
        nearest(sites.filter(is_hidden), from).or_else(|| {
            let mut dice = battle.world().random().for_key(self.player.0.into(), "general");
            Some(Vec2::new(dice.below(map.width()) as f32, dice.below(map.height()) as f32))
        })
    }
}

fn is_mobile(kind: Kind) -> bool {
    matches!(kind, Kind::Hero | Kind::Legion | Kind::Monster)
}

fn mean(points: impl Iterator<Item = Vec2>) -> Option<Vec2> {
    let (sum, count) = points.fold((Vec2::ZERO, 0), |(sum, count), at| (sum + at, count + 1));
    (count > 0).then(|| sum / count as f32)
}

fn nearest(points: impl Iterator<Item = Vec2>, to: Vec2) -> Option<Vec2> {
    points.min_by(|a, b| a.distance_squared(to).total_cmp(&b.distance_squared(to)))
}
