//! The small rules that a game can swap without replacing a system.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use retick::Lookup;
use retick::prelude::*;

use crate::data::{EffectId, SkillId};
use crate::effects::{Death, Source};
use crate::math::Vec2;

/// Damage that is about to land.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Who deals it, and by which skill.
    pub source: Source,
    /// Who takes it.
    pub target: Entity,
    /// The damage before criticals, armour and shields.
    pub amount: i32,
    /// Whether it is critical.
    pub critical: bool,
    /// Whether it ignores armour.
    pub pure: bool,
    /// The row that it comes from, unless a system asked for it by amount.
    pub effect: Option<EffectId>,
    /// Whether a buff set it off. It then fires no `on_hit` or `on_hurt`.
    pub triggered: bool,
}

impl Hit {
    /// A plain hit, which armour lessens.
    pub fn new(source: Source, target: Entity, amount: i32) -> Self {
        Self {
            source,
            target,
            amount,
            critical: false,
            pure: false,
            effect: None,
            triggered: false,
        }
    }
}

/// A unit that another could go for or touch, as far as their teams and the skill's filter go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Candidate {
    /// Who would do it. A bullet's source may be gone by now.
    pub source: Entity,
    /// To whom.
    pub target: Entity,
    /// With which skill. A unit that picks an enemy asks with its plain attack.
    pub skill: Option<SkillId>,
    /// Whether the source is choosing this unit. Otherwise an area, a bullet or an aura meets it.
    pub is_aimed: bool,
}

/// A row of the type `custom` that has reached a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CustomEffect {
    /// The row.
    pub effect: EffectId,
    /// The row's amount.
    pub amount: i32,
    /// Whose it is, as that unit was when it struck.
    pub source: Source,
    /// Whom it reached.
    pub target: Entity,
    /// Where that unit stands.
    pub at: Vec2,
}

type Damage = dyn Fn(&World, &Hit) -> i32 + Send + Sync;
pub(crate) type Targeting = dyn Fn(Lookup, &Candidate) -> bool + Send + Sync;
type Custom = dyn Fn(&mut World, &CustomEffect) + Send + Sync;
type Rewards = dyn Fn(&mut World, &Death) + Send + Sync;

/// A game's own damage formula, targeting, custom effects and rewards. It is a constant.
///
/// Each function is a rule, as a system is: it must give the same result from the same world, and
/// keep nothing. Replays and peers know it only by its label, so change that when the code changes.
#[derive(Clone, Default)]
pub struct Seams {
    /// The label of each function that is set, by seam.
    labels: BTreeMap<String, String>,
    pub(crate) damage: Option<Arc<Damage>>,
    pub(crate) targeting: Option<Arc<Targeting>>,
    pub(crate) effects: BTreeMap<String, Arc<Custom>>,
    pub(crate) rewards: Option<Arc<Rewards>>,
}

impl Seams {
    /// Changes the seams of a world, between two steps.
    ///
    /// # Panics
    /// In the middle of a step.
    #[track_caller]
    pub fn edit(world: &mut World, edit: impl FnOnce(&mut Self)) {
        let mut seams = world.constant::<Self>().cloned().unwrap_or_default();
        edit(&mut seams);
        world.insert_constant(seams);
    }

    /// Sets what a hit takes from shields and health, in place of
    /// [`standard_damage`](crate::standard_damage). With 0 or less, the hit does not happen.
    pub fn set_damage(
        &mut self,
        label: &str,
        formula: impl Fn(&World, &Hit) -> i32 + Send + Sync + 'static,
    ) {
        self.labels.insert("damage".into(), label.into());
        self.damage = Some(Arc::new(formula));
    }

    /// Sets who may target whom, among those whom the teams and the skill's filter allow.
    ///
    /// It is called from parallel loops, so it reads through a [`Lookup`]. That gives it every
    /// component of the game's own, and a unit's `Unit`, `Position`, `Health`, `Stats` and `Statuses`.
    pub fn set_targeting(
        &mut self,
        label: &str,
        rule: impl Fn(Lookup, &Candidate) -> bool + Send + Sync + 'static,
    ) {
        self.labels.insert("targeting".into(), label.into());
        self.targeting = Some(Arc::new(rule));
    }

    /// Sets what the `custom` effects of this name do. It runs in the effect's own turn in the
    /// queue, and what it adds to [`Effects`](crate::Effects) happens in the same pass.
    pub fn set_effect(
        &mut self,
        name: &str,
        label: &str,
        effect: impl Fn(&mut World, &CustomEffect) + Send + Sync + 'static,
    ) {
        self.labels.insert(format!("effect {name}"), label.into());
        self.effects.insert(name.into(), Arc::new(effect));
    }

    /// Whether the game has set a damage formula.
    pub fn has_damage(&self) -> bool {
        self.damage.is_some()
    }

    /// Whether the game has set its own rewards.
    pub fn has_rewards(&self) -> bool {
        self.rewards.is_some()
    }

    /// Whether any custom effect has a function.
    pub fn has_effects(&self) -> bool {
        !self.effects.is_empty()
    }

    /// Sets what a death pays, in place of [`standard_rewards`](crate::standard_rewards).
    pub fn set_rewards(
        &mut self,
        label: &str,
        rewards: impl Fn(&mut World, &Death) + Send + Sync + 'static,
    ) {
        self.labels.insert("rewards".into(), label.into());
        self.rewards = Some(Arc::new(rewards));
    }
}

impl Constant for Seams {
    fn name() -> String {
        "battle::Seams".into()
    }

    fn digest(&self) -> u64 {
        retick::digest(&postcard::to_stdvec(&self.labels).expect("postcard encodes text"))
    }
}

impl fmt::Debug for Seams {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(&self.labels).finish()
    }
}
