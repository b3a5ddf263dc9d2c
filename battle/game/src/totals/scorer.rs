//! From events to counts.

use std::collections::{BTreeMap, HashMap};

use retick::Entity;
use retick_battle::data::{CharacterId, Kind, SkillId, TeamId};
use retick_battle::{Battle, BattleEvent, Rulebook, Unit};

use super::figures::Figure;

/// The units that are remembered, at the least, for the bullets and poisons that outlive them.
const REMEMBERED: usize = 1 << 16;

/// Whose a count is. What no skill did, and what is done to a unit, has no skill.
pub(super) type Key = (TeamId, CharacterId, Option<SkillId>);
pub(super) type Counts = [i64; Figure::ALL.len()];

/// Whole numbers, so that their sum does not depend on the order in which fights end.
#[derive(Clone, Default)]
pub(crate) struct Totals(pub(super) BTreeMap<Key, Counts>);

impl Totals {
    fn count(&mut self, unit: Unit, skill: Option<SkillId>, figure: Figure, amount: i32) {
        let counts = self.0.entry((unit.team(), unit.character(), skill)).or_default();
        counts[figure as usize] += i64::from(amount);
    }

    /// Adds others to these, or with -1 takes them away.
    pub(crate) fn add(&mut self, others: &Self, times: i64) {
        for (key, more) in &others.0 {
            let counts = self.0.entry(*key).or_default();
            counts.iter_mut().zip(more).for_each(|(count, more)| *count += times * more);
        }
    }

    /// These with the units that are alive now, and their health.
    pub(crate) fn with_survivors(mut self, battle: &Battle) -> Self {
        for unit in battle.units().filter(|unit| unit.kind() != Kind::Npc) {
            let counts = self.0.entry((unit.team(), unit.character(), None)).or_default();
            counts[Figure::Survivors as usize] += 1;
            counts[Figure::Health as usize] += i64::from(unit.health().current);
        }
        self
    }
}

/// Tells whose each event is.
#[derive(Default)]
pub(crate) struct Scorer {
    /// The units that last entered or died, and those before them.
    remembered: [HashMap<Entity, Unit>; 2],
    /// The last unit that was hit, and by which skill.
    last_hit: Option<(Entity, Option<SkillId>)>,
}

impl Scorer {
    /// Counts the events of the battle's last step.
    pub(crate) fn score_step(&mut self, battle: &Battle, totals: &mut Totals) {
        for event in battle.events() {
            self.score(&[battle], event, totals);
        }
    }

    /// Counts an event of the last few ticks, whose units are in one of these battles. Events must
    /// come in their order.
    pub(crate) fn score(&mut self, battles: &[&Battle], event: &BattleEvent, totals: &mut Totals) {
        self.try_score(battles, event, totals);
    }

    fn try_score(
        &mut self,
        battles: &[&Battle],
        event: &BattleEvent,
        totals: &mut Totals,
    ) -> Option<()> {
        let are_enemies = |a: Unit, b: Unit| {
            let book = battles[0].world().constant::<Rulebook>();
            book.is_some_and(|book| book.alliances().are_enemies(&a, &b))
        };
        match *event {
            BattleEvent::Spawned { unit, .. } => {
                let unit = self.remember(battles, unit).filter(|unit| unit.kind() != Kind::Npc)?;
                totals.count(unit, None, Figure::Units, 1);
            }
            BattleEvent::Cast { caster, skill } => {
                totals.count(self.unit(battles, caster)?, Some(skill), Figure::Casts, 1);
            }
            BattleEvent::HitBy { source, target, amount, skill, .. } => {
                self.last_hit = Some((target, skill));
                let target = self.unit(battles, target)?;
                totals.count(target, None, Figure::Taken, amount);
                let source = self.unit(battles, source)?;
                let figure =
                    if are_enemies(source, target) { Figure::Damage } else { Figure::FriendlyFire };
                totals.count(source, skill, figure, amount);
                totals.count(source, skill, Figure::Hits, 1);
            }
            BattleEvent::HealedBy { source, amount, skill, .. } => {
                let source = self.unit(battles, source)?;
                totals.count(source, skill, Figure::Healing, amount);
                totals.count(source, skill, Figure::Hits, 1);
            }
            BattleEvent::Died { unit, killer, .. } => {
                let skill = self.last_hit.take().filter(|hit| hit.0 == unit).and_then(|hit| hit.1);
                let victim = self.remember(battles, unit)?;
                totals.count(victim, None, Figure::Deaths, 1);
                let killer = self.unit(battles, killer).filter(|&it| are_enemies(it, victim))?;
                totals.count(killer, skill, Figure::Kills, 1);
            }
            _ => {}
        }
        Some(())
    }

    fn unit(&self, battles: &[&Battle], entity: Entity) -> Option<Unit> {
        let remembered = || self.remembered.iter().find_map(|units| units.get(&entity));
        battles.iter().find_map(|battle| battle.world().get(entity)).or_else(remembered).copied()
    }

    fn remember(&mut self, battles: &[&Battle], entity: Entity) -> Option<Unit> {
        let unit = self.unit(battles, entity)?;
        if self.remembered[0].len() >= REMEMBERED {
            self.remembered[1] = std::mem::take(&mut self.remembered[0]);
        }
        self.remembered[0].insert(entity, unit);
        Some(unit)
    }
}
