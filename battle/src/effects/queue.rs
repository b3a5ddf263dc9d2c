//! Effects that are waiting to happen.

use retick::prelude::*;

use crate::data::{BuffId, CharacterId, Effect, EffectId, Tables};
use crate::math::Vec2;
use crate::rulebook::Side;
use crate::unit::{Stats, Unit};

/// The unit that an effect comes from, as it was at the time. Its bullets and poisons outlive it.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Source")]
pub struct Source {
    pub(crate) side: Side,
    pub(crate) power: i32,
    pub(crate) crit_chance: f32,
    pub(crate) character: CharacterId,
}

impl Source {
    /// The unit `entity`, from two of its components.
    pub fn new(entity: Entity, unit: &Unit, stats: &Stats) -> Self {
        let Stats { power, crit_chance, .. } = *stats;
        Self { side: Side::of(entity, unit), power, crit_chance, character: unit.character }
    }

    /// The unit.
    pub fn entity(&self) -> Entity {
        self.side.entity
    }
}

/// The circumstances of a strike, an impact, a pulse or a trigger.
#[derive(State, Clone, Copy, Debug)]
#[retick(name = "battle::Cause")]
pub(crate) struct Cause {
    pub(crate) source: Source,
    /// Where bullets start.
    pub(crate) from: Vec2,
    /// Where summons appear.
    pub(crate) to: Vec2,
    /// The way that bullets, knockbacks and dashes go.
    pub(crate) facing: Vec2,
    /// The furthest that a dash goes.
    pub(crate) dash_limit: f32,
    pub(crate) stacks: u16,
    /// Whether a buff set it off. Its damage then fires no `on_hit` or `on_hurt`, which is what
    /// bounds every loop of triggers.
    pub(crate) triggered: bool,
}

impl Cause {
    pub(crate) fn new(source: Source, at: Vec2, facing: Vec2) -> Self {
        Self { source, from: at, to: at, facing, dash_limit: f32::MAX, stacks: 1, triggered: false }
    }

    /// Passes on those of `effects` that happen to each unit touched.
    #[inline]
    pub(crate) fn touch(
        self,
        tables: &Tables,
        effects: &[EffectId],
        target: Entity,
        mut queue: impl FnMut(Application),
    ) {
        for &id in effects.iter().filter(|&&id| !tables.effects[id].happens_once()) {
            queue(Application { work: Work::Effect(id), target, cause: Some(self) });
        }
    }

    /// Passes on those of `effects` that happen once, whomever they touch.
    #[inline]
    pub(crate) fn finish(
        self,
        tables: &Tables,
        effects: &[EffectId],
        aimed: Option<Entity>,
        mut queue: impl FnMut(Application),
    ) {
        for &id in effects.iter().filter(|&&id| tables.effects[id].happens_once()) {
            let aimed = aimed.filter(|_| matches!(tables.effects[id].effect, Effect::Bullet(_)));
            let target = aimed.unwrap_or(self.source.entity());
            queue(Application { work: Work::Effect(id), target, cause: Some(self) });
        }
    }

    /// Passes on all of `effects`, for one unit.
    pub(crate) fn apply(
        self,
        tables: &Tables,
        effects: &[EffectId],
        target: Entity,
        mut queue: impl FnMut(Application),
    ) {
        self.touch(tables, effects, target, &mut queue);
        self.finish(tables, effects, Some(target), queue);
    }
}

#[derive(State, Clone, Copy, Debug)]
#[retick(name = "battle::Work")]
pub(crate) enum Work {
    Effect(EffectId),
    /// A row that a user's system asked for. Where it happens is worked out when it does.
    Requested(EffectId),
    Damage(i32),
    Heal(i32),
    Buff(BuffId),
    /// A buff that lasts only until its aura has had time to give it again.
    Aura(BuffId),
    /// Works the target's numbers out anew, and drops its ended buffs.
    Refresh,
    /// Gives the target full health and mana, its first phase, and only the buffs of its row.
    Reset,
}

#[derive(State, Clone, Copy, Debug)]
#[retick(name = "battle::Application")]
pub(crate) struct Application {
    pub(crate) work: Work,
    pub(crate) target: Entity,
    /// `None` for a refresh or a reset.
    pub(crate) cause: Option<Cause>,
}

impl Application {
    pub(crate) fn upkeep(work: Work, target: Entity) -> Self {
        Self { work, target, cause: None }
    }
}

/// The queue of effects, through which users' systems hurt, heal and buff by the battle's rules.
///
/// It is worked off twice a tick, by `bullet_hits` and by `effects`. A request that names a dead
/// or vanished target, or a row that the tables lack, does nothing.
#[derive(Resource, Debug, Default)]
#[retick(name = "battle::Effects")]
pub struct Effects {
    pub(crate) queue: Vec<Application>,
}

impl Effects {
    /// Deals damage, before criticals, armour and shields.
    pub fn damage(&mut self, source: Source, target: Entity, amount: i32) {
        self.request(Work::Damage(amount), source, target);
    }

    /// Restores health.
    pub fn heal(&mut self, source: Source, target: Entity, amount: i32) {
        self.request(Work::Heal(amount), source, target);
    }

    /// Applies a buff.
    pub fn buff(&mut self, source: Source, target: Entity, buff: BuffId) {
        self.request(Work::Buff(buff), source, target);
    }

    /// Applies a row of the effects table, as a skill aimed at `target` would.
    pub fn apply(&mut self, source: Source, target: Entity, effect: EffectId) {
        self.request(Work::Requested(effect), source, target);
    }

    fn request(&mut self, work: Work, source: Source, target: Entity) {
        let cause = Some(Cause::new(source, Vec2::ZERO, Vec2::X));
        self.queue.push(Application { work, target, cause });
    }

    pub(crate) fn upkeep(&mut self, work: Work, target: Entity) {
        self.queue.push(Application::upkeep(work, target));
    }
}
