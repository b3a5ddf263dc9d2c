//! What a player who roams a frontier does with no enemy in sight.

use retick_battle_model::crowd::{Goal, Motion, Position};
use retick_battle_model::math::Vec2;
use retick_battle_model::nav::Route;
use retick_battle_model::{Command, Deposit, Material, Target};

use super::View;

/// How far it goes out of its way for ore, in cells.
const DETOUR: f32 = 9.0;
/// How far it goes out of its way for a camp.
const HUNT: f32 = 32.0;
/// How far ahead it aims: past any lake, and within the chunks that are loaded.
const STRIDE: f32 = 40.0;
/// The radius of its round about the middle of the map, as a share of the map's shorter side.
const ROUND: f32 = 0.15;
/// Of every this many seconds it roams for the second half, so that nothing on an island holds it.
const SHIFT: u64 = 20;

impl View<'_> {
    pub(super) fn wander(self) -> Option<Command> {
        let second = self.battle.world().tick().0 / u64::from(self.battle.scenario().tick_rate);
        let camp = || self.nearest(self.enemies().filter(|it| self.distance(it.position()) < HUNT));
        match self.deposit() {
            _ if self.hero.is_busy() => None,
            _ if second % SHIFT >= SHIFT / 2 => self.roam(),
            Some(at) if self.distance(at) < 0.9 * Deposit::REACH => {
                Some(Command::Attack(Target::Point(at)))
            }
            Some(at) => Some(Command::MoveTo(at)),
            None => camp().map(|enemy| Command::MoveTo(enemy.position())).or_else(|| self.roam()),
        }
    }

    /// The nearest ore within a detour, or tree within reach.
    fn deposit(self) -> Option<Vec2> {
        let deposits = self.battle.world().query::<(&Position, &Deposit)>();
        let reach =
            |it: &Deposit| if it.material == Material::Ore { DETOUR } else { Deposit::REACH };
        let near = deposits.iter().filter(|(at, it)| self.distance(at.0) < reach(it));
        near.map(|(at, _)| at.0).min_by(|a, b| self.distance(*a).total_cmp(&self.distance(*b)))
    }

    /// Walks a round that brings it back through land that it has changed.
    fn roam(self) -> Option<Command> {
        let (world, hero, here) = (self.battle.world(), self.hero.id(), self.hero.position());
        if let Goal::Point { to, .. } = world.get::<Motion>(hero)?.goal
            && self.distance(to) > STRIDE / 4.0
            && !world.get::<Route>(hero)?.arrived()
        {
            return None;
        }
        let size = Vec2::new(self.battle.map().width() as f32, self.battle.map().height() as f32);
        let radius = ROUND * if size.x < size.y { size.x } else { size.y };
        let outward = (here - size / 2.0).normalize_or(Vec2::X);
        let on_round = size / 2.0 + outward * radius + outward.perp() * STRIDE;
        let swerve = Vec2::from_angle(1.6 * (world.random().for_entity(hero, "roam").unit() - 0.5));
        let to = here + (on_round - here).normalize_or(outward).rotate(swerve) * STRIDE;
        Some(Command::MoveTo(Vec2::new(
            to.x.clamp(0.5, size.x - 0.5),
            to.y.clamp(0.5, size.y - 0.5),
        )))
    }
}
