//! A player in a melee of each against all.

use retick_battle_model::math::Vec2;
use retick_battle_model::{Command, Direction, Target};

use super::View;

impl View<'_> {
    /// `turn` counts this player's decisions.
    pub(super) fn brawl(self, turn: u64) -> Option<Command> {
        let Some(enemy) = self.nearest(self.enemies()).filter(|_| !self.hero.is_busy()) else {
            return (!self.hero.is_busy()).then_some(Command::Stop);
        };
        if !self.sees(&enemy) {
            return Some(Command::MoveTo(enemy.position()));
        }
        let towards = (enemy.position() - self.hero.position()).normalize_or(Vec2::X);
        let reach = self.hero.range(&self.battle.tables().skills[self.hero.row().attack?]);
        let is_near = self.distance(enemy.position()) < reach * 0.8;
        // Dice keep two players who mirror each other from doing so for ever.
        let dice =
            self.battle.world().random().for_key(turn << 16 | u64::from(self.player.0), "brawl");
        let walk = |way: Vec2| Some(Command::Move(Direction::from_vector(way)));
        match (is_near, { dice }.below(8)) {
            (true, 0..3) => {
                Some(Command::Attack(Target::Direction(Direction::from_vector(towards))))
            }
            (true, 3) => walk(towards.perp()),
            (true, 4) => walk(-towards.perp()),
            (true, 5) => Some(Command::Stop),
            (false, 0..4) => walk(towards),
            (false, 4) => walk(towards + towards.perp()),
            _ => None,
        }
    }
}
