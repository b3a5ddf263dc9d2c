//! The skill that a unit is using, and those that it could use.

use retick::prelude::*;

use super::secondary::SecondaryStats;
use super::vitals::Health;
use crate::data::{CharacterRow, SkillId, limits};
use crate::math::Vec2;
use crate::rulebook::{Clock, Rulebook};

/// How far a skill has come.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::Step")]
#[repr(u8)]
pub enum Step {
    /// No skill is under way.
    #[default]
    Free,
    /// Its first strike is yet to come.
    WindUp,
    /// It is between two strikes.
    Channel,
    /// It has struck for the last time.
    Recover,
}

/// The attack or skill under way. Times are deadlines, so that waiting writes nothing. Most systems
/// read this in every tick, so what only a start or a strike needs is in the [`Weapon`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::Action", refers_if = Self::is_busy)]
pub struct Action {
    /// When it next strikes, or ends.
    due: Ticks,
    pub(crate) skill: SkillId,
    strikes_left: u16,
    step: Step,
    chained: bool,
    /// Whether it is the plain attack or part of its combo, which silence does not stop.
    pub(crate) plain: bool,
}

impl Action {
    /// Whether a skill is under way.
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.step != Step::Free
    }

    /// The skill that is under way.
    #[inline]
    pub fn skill(&self) -> Option<SkillId> {
        self.is_busy().then_some(self.skill)
    }

    /// How far it has come.
    #[inline]
    pub fn step(&self) -> Step {
        self.step
    }

    /// Whether a combo led to this skill.
    #[inline]
    pub fn is_combo(&self) -> bool {
        self.chained
    }

    /// Whether it strikes or ends by the end of this tick.
    #[inline]
    pub fn is_due(&self, clock: Clock) -> bool {
        self.is_busy() & clock.reaches(self.due)
    }

    /// Winds a skill up from a game time. The caller sees to its cost and its cooldown.
    ///
    /// # Panics
    /// If the skill is no row of the tables.
    #[inline]
    pub fn start(&mut self, book: &Rulebook, skill: SkillId, now: Ticks, is_plain_attack: bool) {
        let plan = book.plan(skill);
        let (due, strikes_left, step) = (now + plan.wind_up, plan.strikes, Step::WindUp);
        *self = Self { due, skill, strikes_left, step, chained: false, plain: is_plain_attack };
    }

    /// Winds the next skill of a combo up, from the end of this one.
    ///
    /// # Panics
    /// If the skill is no row of the tables.
    pub fn chain(&mut self, book: &Rulebook, next: SkillId) {
        self.start(book, next, self.due, self.plain);
        self.chained = true;
    }

    /// Counts the strike that was due, and waits for the next one or for the end.
    #[inline]
    pub fn finish_strike(&mut self, book: &Rulebook) {
        if matches!(self.step, Step::WindUp | Step::Channel) {
            let plan = book.plan(self.skill);
            self.strikes_left = self.strikes_left.saturating_sub(1);
            (self.step, self.due) = match self.strikes_left {
                0 => (Step::Recover, self.due + plan.recovery),
                _ => (Step::Channel, self.due + plan.period),
            };
        }
    }

    /// The game time at which it next strikes, or ends.
    #[inline]
    pub fn due(&self) -> Ticks {
        self.due
    }

    /// Fits the wait that began at `since` to the unit's attack speed, if this is its plain attack.
    pub fn hasten(&mut self, since: Ticks, stats: &SecondaryStats) {
        if self.plain && self.due > since {
            self.due = since + stats.hastened(self.due - since);
        }
    }

    /// Ends the skill, and with it any combo. Its cost and cooldown stay paid.
    #[inline]
    pub fn end(&mut self) {
        *self = Self::default();
    }
}

/// What a unit's last skill was aimed at, and when it can attack again.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[retick(name = "battle::Weapon")]
pub struct Weapon {
    attack_ready: Ticks,
    target: Option<Entity>,
    point: Vec2,
}

impl Weapon {
    /// The game time at which the cooldown of the plain attack ends.
    #[inline]
    pub fn ready_at(&self) -> Ticks {
        self.attack_ready
    }

    /// Sets that time.
    #[inline]
    pub fn set_ready_at(&mut self, time: Ticks) {
        self.attack_ready = time;
    }

    /// The unit that it is aimed at.
    #[inline]
    pub fn target(&self) -> Option<Entity> {
        self.target
    }

    /// The point that it is aimed at.
    #[inline]
    pub fn point(&self) -> Vec2 {
        self.point
    }

    /// Aims it at a point, and at the unit there if there is one.
    #[inline]
    pub fn aim(&mut self, target: Option<Entity>, point: Vec2) {
        (self.target, self.point) = (target, point);
    }
}

/// Mana and cooldowns, which only characters with mana or skills have.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Caster")]
pub struct Caster {
    /// When the cooldown of each skill of this phase ends.
    pub(crate) ready: [Ticks; limits::SKILLS],
    pub(crate) mana: i32,
    pub(crate) max_mana: i32,
    pub(crate) phase: u8,
}

impl Caster {
    pub(crate) fn is_needed(row: &CharacterRow) -> bool {
        row.mana > 0 || !row.skills.is_empty() || !row.phases.is_empty()
    }

    pub(crate) fn new(mana: i32) -> Self {
        Self { ready: [Ticks::ZERO; limits::SKILLS], mana, max_mana: mana, phase: 0 }
    }

    pub(crate) fn phase_at(row: &CharacterRow, health: Health) -> u8 {
        row.phases.iter().take_while(|phase| health.share() <= phase.below).count() as u8
    }

    /// Its mana.
    #[inline]
    pub fn mana(&self) -> i32 {
        self.mana
    }

    /// Its full mana, after buffs and items.
    pub fn max_mana(&self) -> i32 {
        self.max_mana
    }

    /// Adds mana, or takes it if `amount` is negative. It stays between none and full.
    #[inline]
    pub fn add_mana(&mut self, amount: i32) {
        self.mana = self.mana.saturating_add(amount).min(self.max_mana).max(0);
    }

    /// The number of health thresholds that it has passed.
    pub fn phase(&self) -> u8 {
        self.phase
    }

    /// The skills of its present phase, by slot. `row` is its character's.
    #[inline]
    pub fn skills<'a>(&self, row: &'a CharacterRow) -> &'a [SkillId] {
        let phase = usize::from(self.phase).checked_sub(1).and_then(|phase| row.phases.get(phase));
        phase.map_or(&row.skills, |phase| &phase.skills)
    }

    /// The game time at which the cooldown of the skill in a slot ends.
    #[inline]
    pub fn ready_at(&self, slot: usize) -> Ticks {
        self.ready.get(slot).copied().unwrap_or(Ticks::ZERO)
    }

    /// Sets that time, if there is such a slot.
    #[inline]
    pub fn set_ready_at(&mut self, slot: usize, time: Ticks) {
        self.ready.get_mut(slot).into_iter().for_each(|ready| *ready = time);
    }
}
