//! Effects that are waiting to happen.

use retick::prelude::*;

use crate::data::{BuffId, CharacterId, Effect, EffectId, SkillId, Tables};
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
    #[retick(default)]
    pub(crate) skill: Option<SkillId>,
}

impl Source {
    /// The unit `entity`, from two of its components.
    #[inline]
    pub fn new(entity: Entity, unit: &Unit, stats: &Stats) -> Self {
        let Stats { power, crit_chance, .. } = *stats;
        Self {
            side: Side::of(entity, unit),
            power,
            crit_chance,
            character: unit.character,
            skill: None,
        }
    }

    /// A unit of a world, living or dead.
    #[inline]
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        Some(Self::new(entity, world.get(entity)?, world.get(entity)?))
    }

    /// The same unit, using a skill. Hits, and the bullets and buffs that follow, name that skill.
    #[must_use]
    #[inline]
    pub fn using(self, skill: SkillId) -> Self {
        Self { skill: Some(skill), ..self }
    }

    /// The skill that it used.
    #[inline]
    pub fn skill(&self) -> Option<SkillId> {
        self.skill
    }

    /// Its side.
    #[inline]
    pub fn side(&self) -> Side {
        self.side
    }

    /// Its character.
    #[inline]
    pub fn character(&self) -> CharacterId {
        self.character
    }

    /// Its power.
    #[inline]
    pub fn power(&self) -> i32 {
        self.power
    }

    /// Its chance of a critical.
    #[inline]
    pub fn crit_chance(&self) -> f32 {
        self.crit_chance
    }

    /// The unit.
    #[inline]
    pub fn entity(&self) -> Entity {
        self.side.entity
    }
}

/// The circumstances of a strike, an impact, a pulse or a trigger.
#[derive(State, Clone, Copy, Debug)]
#[retick(name = "battle::Cause")]
#[non_exhaustive]
pub struct Cause {
    /// Whose it is.
    pub source: Source,
    /// Where bullets start.
    pub from: Vec2,
    /// Where summons appear.
    pub to: Vec2,
    /// The way that bullets, knockbacks and dashes go.
    pub facing: Vec2,
    /// The furthest that a dash goes.
    pub dash_limit: f32,
    /// What its damage and healing are multiplied by.
    pub stacks: u16,
    /// Whether a buff set it off. Its damage then fires no `on_hit` or `on_hurt`, which is what
    /// bounds every loop of triggers.
    pub triggered: bool,
}

impl Cause {
    /// Something that a source does at a point.
    #[inline]
    pub fn new(source: Source, at: Vec2, facing: Vec2) -> Self {
        Self { source, from: at, to: at, facing, dash_limit: f32::MAX, stacks: 1, triggered: false }
    }

    /// `amount + scale × power` to the nearest whole number, for each stack.
    #[inline]
    pub fn strength(&self, amount: i32, scale: f32) -> i32 {
        let one = f64::from(amount) + f64::from(scale) * f64::from(self.source.power);
        ((one + 0.5) as i32).saturating_mul(i32::from(self.stacks))
    }

    /// Passes on those of `effects` that happen to each unit touched.
    #[inline]
    pub fn touch(
        self,
        tables: &Tables,
        effects: &[EffectId],
        target: Entity,
        mut queue: impl FnMut(QueuedEffect),
    ) {
        for &id in effects.iter().filter(|&&id| !tables.effects[id].happens_once()) {
            queue(QueuedEffect::new(Payload::Effect(id), target, self));
        }
    }

    /// Passes on those of `effects` that happen once, whomever they touch.
    #[inline]
    pub fn finish(
        self,
        tables: &Tables,
        effects: &[EffectId],
        aimed: Option<Entity>,
        mut queue: impl FnMut(QueuedEffect),
    ) {
        for &id in effects.iter().filter(|&&id| tables.effects[id].happens_once()) {
            let aimed = aimed.filter(|_| matches!(tables.effects[id].effect, Effect::Bullet(_)));
            let target = aimed.unwrap_or(self.source.entity());
            queue(QueuedEffect::new(Payload::Effect(id), target, self));
        }
    }

    /// Passes on all of `effects`, for one unit.
    pub fn apply(
        self,
        tables: &Tables,
        effects: &[EffectId],
        target: Entity,
        mut queue: impl FnMut(QueuedEffect),
    ) {
        self.touch(tables, effects, target, &mut queue);
        self.finish(tables, effects, Some(target), queue);
    }
}

/// What a queued effect does.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Work")]
#[non_exhaustive]
pub enum Payload {
    /// A row of the effects table.
    Effect(EffectId),
    /// A row that a user's system asked for. Where it happens is worked out when it does.
    Requested(EffectId),
    /// Damage, before criticals, armour and shields.
    Damage(i32),
    /// Healing.
    Heal(i32),
    /// A buff.
    Buff(BuffId),
    /// A buff that lasts only until its aura has had time to give it again.
    Aura(BuffId),
    /// Works the target's numbers out anew, and drops its ended buffs.
    Refresh,
    /// Gives the target full health and mana, its first phase, and only the buffs of its row.
    Reset,
}

/// An effect that is waiting to happen to one unit.
#[derive(State, Clone, Copy, Debug)]
#[retick(name = "battle::Application")]
pub struct QueuedEffect {
    #[retick(was = "work")]
    pub(crate) payload: Payload,
    pub(crate) target: Entity,
    cause: Option<Cause>,
}

impl QueuedEffect {
    /// Something that a cause does to a unit.
    #[inline]
    pub fn new(payload: Payload, target: Entity, cause: Cause) -> Self {
        Self { payload, target, cause: Some(cause) }
    }

    /// A [`Payload::Refresh`].
    #[inline]
    pub fn refresh(target: Entity) -> Self {
        Self { payload: Payload::Refresh, target, cause: None }
    }

    /// A [`Payload::Reset`].
    #[inline]
    pub fn reset(target: Entity) -> Self {
        Self { payload: Payload::Reset, target, cause: None }
    }

    /// What it does.
    #[inline]
    pub fn payload(&self) -> Payload {
        self.payload
    }

    /// To whom.
    #[inline]
    pub fn target(&self) -> Entity {
        self.target
    }

    /// Its circumstances. A refresh and a reset have none.
    #[inline]
    pub fn cause(&self) -> Option<&Cause> {
        self.cause.as_ref()
    }
}

/// The queue of effects, through which users' systems hurt, heal and buff by the battle's rules.
///
/// It is worked off twice a tick, by `bullet_hits` and by `effects`. A request that names a dead
/// or vanished target, or a row that the tables lack, does nothing.
#[derive(Resource, Debug, Default)]
#[retick(name = "battle::Effects")]
pub struct Effects {
    pub(crate) queue: Vec<QueuedEffect>,
}

impl Effects {
    /// Deals damage, before criticals, armour and shields.
    #[inline]
    pub fn damage(&mut self, source: Source, target: Entity, amount: i32) {
        self.request(Payload::Damage(amount), source, target);
    }

    /// Restores health.
    #[inline]
    pub fn heal(&mut self, source: Source, target: Entity, amount: i32) {
        self.request(Payload::Heal(amount), source, target);
    }

    /// Applies a buff.
    #[inline]
    pub fn buff(&mut self, source: Source, target: Entity, buff: BuffId) {
        self.request(Payload::Buff(buff), source, target);
    }

    /// Applies a row of the effects table, as a skill aimed at `target` would.
    #[inline]
    pub fn apply(&mut self, source: Source, target: Entity, effect: EffectId) {
        self.request(Payload::Requested(effect), source, target);
    }

    /// Gives a unit full health and mana, its first phase, and only the buffs of its row.
    pub fn reset(&mut self, unit: Entity) {
        self.queue.push(QueuedEffect::reset(unit));
    }

    /// Works a unit's numbers out anew, and drops its ended buffs.
    pub fn refresh(&mut self, unit: Entity) {
        self.queue.push(QueuedEffect::refresh(unit));
    }

    /// What is waiting, in order.
    #[inline]
    pub fn queue(&self) -> &[QueuedEffect] {
        &self.queue
    }

    /// The queue itself, as the sink of a parallel loop or for the system that works it off.
    #[inline]
    pub fn queue_mut(&mut self) -> &mut Vec<QueuedEffect> {
        &mut self.queue
    }

    fn request(&mut self, payload: Payload, source: Source, target: Entity) {
        self.queue.push(QueuedEffect::new(
            payload,
            target,
            Cause::new(source, Vec2::ZERO, Vec2::X),
        ));
    }
}
