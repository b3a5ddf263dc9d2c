//! What follows from the tables and the scenario.

use std::sync::Arc;

use retick::prelude::*;

use super::{Clock, Sides};
use crate::data::{
    Aim, CharacterId, CharacterRow, Effect, Filter, Kind, Kinds, Rank, RowId, Scenario, Shape,
    SkillId, SkillRow, Tables,
};
use crate::math::{Vec2, max, min};

/// What a decision needs of a character, small enough for all of them to stay in the cache.
#[derive(Clone, Copy)]
pub(crate) struct Profile {
    pub(crate) sight: f32,
    /// The range of its attack.
    pub(crate) reach: f32,
    pub(crate) home_radius: f32,
    pub(crate) radius: f32,
    /// A bit for each kind that it attacks on sight.
    pub(crate) targets: u32,
    pub(crate) attack: Option<SkillId>,
    /// Whether one of its own skills is a recall.
    pub(crate) recalls: bool,
    /// Whether its attack is aimed at an ally.
    pub(crate) tends: bool,
    pub(crate) is_boss: bool,
}

impl Profile {
    fn new(row: &CharacterRow, tables: &Tables) -> Self {
        let targets = row.targets.unwrap_or_else(|| match row.kind {
            Kind::Monster | Kind::Tower => Kinds::of(&[Kind::Hero, Kind::Legion]),
            _ => Kinds::of(&Kind::ALL),
        });
        let kinds = Kind::ALL.into_iter().filter(|&kind| targets.contains(kind));
        let skills = row.skills.iter().chain(row.phases.iter().flat_map(|phase| &phase.skills));
        let mut effects = skills.flat_map(|&skill| &tables.skills[skill].effects);
        Self {
            sight: row.sight,
            reach: row.attack.map_or(0.0, |attack| tables.skills[attack].range),
            home_radius: row.home_radius,
            radius: row.body_radius(),
            targets: kinds.fold(0, |bits, kind| bits | 1 << kind as u32) & Sides::FIGHTERS,
            attack: row.attack,
            tends: row.attack.is_some_and(|attack| tends(&tables.skills[attack])),
            is_boss: row.rank == Rank::Boss,
            recalls: effects.any(|&id| matches!(tables.effects[id].effect, Effect::Recall { .. })),
        }
    }
}

/// A skill's times in ticks, and its shape made ready for tests.
pub(crate) struct SkillPlan {
    pub(crate) wind_up: Ticks,
    pub(crate) period: Ticks,
    /// From the last strike to the end.
    pub(crate) recovery: Ticks,
    pub(crate) cooldown: Ticks,
    pub(crate) strikes: u16,
    pub(crate) heals: bool,
    /// Whether it is aimed at an ally, and so not at its user's target.
    pub(crate) tends: bool,
    /// The radius around the shape's origin that holds all of it.
    pub(crate) extent: f32,
    /// Of half a cone's opening.
    pub(crate) cosine: f32,
    pub(crate) corners: Vec<Vec2>,
}

impl SkillPlan {
    fn new(row: &SkillRow, tables: &Tables, rate: u32) -> Self {
        let ticks = |seconds| ticks(seconds, rate);
        let (wind_up, channel) = (ticks(row.wind_up), ticks(row.channel));
        let period = ticks(row.period).max(Ticks::ONE);
        let repeats = channel.raw() / period.raw();
        // A skill takes a tick of game time at least, or slow motion would not slow it.
        let total = ticks(row.total).max(wind_up + channel).max(Ticks::ONE);
        let (mut cosine, mut corners) = (-1.0, Vec::new());
        let extent = match &row.shape {
            Shape::Circle { radius } => *radius,
            Shape::Cone { radius, angle } => {
                cosine = libm::cosf(angle / 2.0);
                *radius
            }
            Shape::Rectangle { width, length } => Vec2::new(*length, width / 2.0).length(),
            Shape::Polygon(points) => {
                corners.extend(points.iter().copied().map(Vec2::from));
                corners.iter().map(|corner| corner.length()).fold(0.0, max)
            }
            _ => 0.0,
        };
        let mut effects = row.effects.iter().map(|&id| &tables.effects[id].effect);
        Self {
            wind_up,
            period,
            recovery: total - wind_up - Ticks::from_raw(period.raw() * repeats),
            cooldown: ticks(row.cooldown),
            strikes: repeats as u16 + 1,
            heals: effects.any(|effect| matches!(effect, Effect::Heal { .. })),
            tends: tends(row),
            extent,
            cosine,
            corners,
        }
    }
}

fn tends(skill: &SkillRow) -> bool {
    skill.filter == Filter::Allies && skill.aim != Aim::Caster
}

/// Goes through whole microseconds, since 0.1 as an `f32` is a hair over a tenth, and a hair over
/// six ticks would take seven. It rounds down, so that five periods of 0.2 s fit in a second at
/// every tick rate.
fn ticks(seconds: f32, rate: u32) -> Ticks {
    let per_second: u32 = if seconds < 8.0 { 1_000_000 } else { 1_000 };
    let parts = (f64::from(seconds) * f64::from(per_second) + 0.5) as u64;
    Ticks::from_raw(parts * u64::from(rate) * Ticks::ONE.raw() / u64::from(per_second))
}

/// The constant that the battle's own systems read.
pub(crate) struct Rulebook {
    pub(crate) tables: Arc<Tables>,
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) sides: Sides,
    /// The largest radius of any character.
    pub(crate) widest: f32,
    /// The least radius of any character.
    pub(crate) narrowest: f32,
    pub(crate) has_recall: bool,
    profiles: Vec<Profile>,
    plans: Vec<SkillPlan>,
    digest: u64,
}

impl Rulebook {
    /// Both must have passed their checks.
    pub(crate) fn new(tables: Arc<Tables>, scenario: Arc<Scenario>) -> Self {
        let profiles: Vec<_> =
            tables.characters.iter().map(|(_, row)| Profile::new(row, &tables)).collect();
        let plan = |(_, row)| SkillPlan::new(row, &tables, scenario.tick_rate);
        let is_recall = |effect: &Effect| matches!(effect, Effect::Recall { .. });
        let has_recall = tables.effects.iter().any(|(_, row)| is_recall(&row.effect));
        Self {
            sides: Sides::new(&scenario.teams),
            widest: profiles.iter().map(|profile| profile.radius).fold(0.0, max),
            narrowest: profiles.iter().map(|profile| profile.radius).fold(f32::MAX, min),
            has_recall,
            plans: tables.skills.iter().map(plan).collect(),
            profiles,
            digest: tables.digest() ^ scenario.digest().rotate_left(1),
            tables,
            scenario,
        }
    }

    #[inline]
    pub(crate) fn profile(&self, character: CharacterId) -> &Profile {
        &self.profiles[character.index()]
    }

    #[inline]
    pub(crate) fn plan(&self, skill: SkillId) -> &SkillPlan {
        &self.plans[skill.index()]
    }

    pub(crate) fn ticks(&self, seconds: f32) -> Ticks {
        ticks(seconds, self.scenario.tick_rate)
    }

    /// Cells a second as cells a tick.
    pub(crate) fn per_tick(&self, speed: f32) -> f32 {
        speed / self.scenario.tick_rate as f32
    }

    pub(crate) fn clock(&self, time: &Time) -> Clock {
        Clock::new(time, self.scenario.tick_rate)
    }
}

impl Constant for Rulebook {
    fn name() -> String {
        "battle::Rulebook".into()
    }

    fn digest(&self) -> u64 {
        self.digest
    }
}
