//! How a player who means to win fights. It judges skills and items by their rows, not their names.

use retick_battle_model::data::{Effect, EffectId, ItemId, Rank, SkillRow};
use retick_battle_model::math::Vec2;
use retick_battle_model::{Command, Target, UnitView};

use super::View;

impl View<'_> {
    fn health_share(self) -> f32 {
        self.hero.health().current as f32 / self.hero.health().max as f32
    }

    fn first_effect(&self, effects: &[EffectId]) -> Option<&Effect> {
        Some(&self.battle.tables().effects[*effects.first()?].effect)
    }

    pub(super) fn heals(self, item: ItemId) -> bool {
        let effect = self.first_effect(&self.battle.tables().items[item].effects);
        matches!(effect, Some(Effect::Heal { .. }))
    }

    pub(super) fn drink(self) -> Option<Command> {
        let mut bag = self.hero.inventory().filter(|_| self.health_share() < 0.45)?.bag();
        bag.find(|&(item, _)| self.heals(item)).map(|(item, _)| Command::Use(item))
    }

    pub(super) fn fight(self, enemy: UnitView<'_>) -> Option<Command> {
        if self.hero.is_busy() {
            return None;
        }
        let skills = &self.battle.tables().skills;
        let gap = self.distance(enemy.position()) - enemy.radius();
        for (slot, &skill) in (0..).zip(self.hero.skills()) {
            let is_ready =
                self.hero.cooldown(slot.into()) <= 0.0 && skills[skill].cost <= self.hero.mana();
            if let Some(target) = self.use_for(&skills[skill], enemy, gap).filter(|_| is_ready) {
                return Some(Command::Cast { slot, target });
            }
        }
        Some(match self.hero.row().attack {
            Some(attack) if gap < self.hero.range(&skills[attack]) => {
                Command::Attack(Target::Unit(enemy.id()))
            }
            _ => Command::MoveTo(enemy.position()),
        })
    }

    /// What to aim the skill at, if now is the time for it.
    fn use_for(self, skill: &SkillRow, enemy: UnitView<'_>, gap: f32) -> Option<Target> {
        let (at_enemy, range) = (Target::Unit(enemy.id()), self.hero.range(skill));
        match *self.first_effect(&skill.effects)? {
            Effect::Heal { .. } => {
                (self.health_share() < 0.7).then_some(Target::Unit(self.hero.id()))
            }
            Effect::Recall { .. } => (self.health_share() < 0.5).then_some(Target::Ahead),
            Effect::Dash { distance, .. } => (gap > distance + 2.0).then_some(at_enemy),
            Effect::Summon { .. } => {
                let away = (self.hero.position() - enemy.position()).normalize_or(Vec2::X);
                let behind = Target::Point(self.hero.position() + away * (range * 0.9));
                (enemy.row().rank == Rank::Boss && gap < range).then_some(behind)
            }
            _ if !skill.reaches.gets_to(enemy.row().is_flyer()) => None,
            _ => (gap + enemy.radius() < range).then_some(at_enemy),
        }
    }
}
