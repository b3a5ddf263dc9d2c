//! What follows from the tables and the scenario.

use std::sync::Arc;

use retick::prelude::*;

use super::alliances::Alliances;
use super::clock::Clock;
use crate::crowd::Body;
use crate::data::{
    Aim, CharacterId, CharacterRow, Effect, Filter, Kind, Kinds, Rank, RowId, Scenario, Shape,
    SkillId, SkillRow, Tables,
};
use crate::map::Map;
use crate::math::{Vec2, clamp, in_polygon, max, min};
use crate::refusal::Refusal;

/// What a decision needs of a character, small enough for all of them to stay in the cache.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Profile {
    /// How far it sees.
    pub sight: f32,
    /// The range of its attack.
    pub reach: f32,
    /// The length of its leash, or 0 for none.
    pub home_radius: f32,
    /// The radius of its body, or half the side of a building.
    pub radius: f32,
    /// A bit for each kind that it attacks on sight.
    pub targets: u32,
    /// Its plain attack.
    pub attack: Option<SkillId>,
    /// Whether one of its own skills is a recall.
    pub(crate) recalls: bool,
    /// Whether its attack is aimed at an ally.
    pub tends: bool,
    /// Whether its rank is `boss`.
    pub is_boss: bool,
    /// Whether it is in the air.
    pub flies: bool,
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
            targets: kinds.fold(0, |bits, kind| bits | 1 << kind as u32) & Alliances::FIGHTERS,
            attack: row.attack,
            tends: row.attack.is_some_and(|attack| tends(&tables.skills[attack])),
            flies: row.is_flyer(),
            is_boss: row.rank == Rank::Boss,
            recalls: effects.any(|&id| matches!(tables.effects[id].effect, Effect::Recall { .. })),
        }
    }
}

/// A skill's times in ticks, and its shape made ready for tests.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SkillPlan {
    /// From the start to the first strike.
    pub wind_up: Ticks,
    /// Between two strikes.
    pub period: Ticks,
    /// From the last strike to the end.
    pub recovery: Ticks,
    /// From the start until it can be used again.
    pub cooldown: Ticks,
    /// How many times it strikes.
    pub strikes: u16,
    /// Whether one of its effects heals.
    pub heals: bool,
    /// Whether it is aimed at an ally, and so not at its user's target.
    pub tends: bool,
    /// The radius around the shape's origin that holds all of it.
    pub extent: f32,
    /// Of half a cone's opening.
    cosine: f32,
    corners: Vec<Vec2>,
}

impl SkillPlan {
    /// Whether the skill's shape holds a point, which is given from the shape's origin.
    #[inline]
    pub fn covers(&self, shape: &Shape, offset: Vec2, facing: Vec2) -> bool {
        let local = offset.unrotate(facing);
        match *shape {
            Shape::Single => false,
            Shape::Circle { radius } => offset.length() <= radius,
            Shape::Cone { radius, .. } => {
                offset.length() <= radius && local.x >= self.cosine * local.length()
            }
            Shape::Rectangle { width, length } => {
                (0.0..=length).contains(&local.x) && local.y.abs() <= 0.5 * width
            }
            Shape::Polygon(_) => in_polygon(local, &self.corners),
        }
    }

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
            Shape::Single => 0.0,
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
    Ticks::from_raw(
        parts.saturating_mul(u64::from(rate) * Ticks::ONE.raw()) / u64::from(per_second),
    )
}

/// The tables, the scenario and the map, with all that follows from them. It is a constant, so a
/// system takes it as `Const<Rulebook>`.
#[derive(Debug)]
pub struct Rulebook {
    pub(crate) map: Arc<Map>,
    pub(crate) tables: Arc<Tables>,
    pub(crate) scenario: Arc<Scenario>,
    pub(crate) alliances: Alliances,
    widest: f32,
    narrowest: f32,
    pub(crate) has_recall: bool,
    profiles: Vec<Profile>,
    plans: Vec<SkillPlan>,
    digest: u64,
}

impl Rulebook {
    /// They must have passed their checks.
    pub(crate) fn new(tables: Arc<Tables>, scenario: Arc<Scenario>, map: Arc<Map>) -> Self {
        let profiles: Vec<_> =
            tables.characters.iter().map(|(_, row)| Profile::new(row, &tables)).collect();
        let plan = |(_, row)| SkillPlan::new(row, &tables, scenario.tick_rate);
        let is_recall = |effect: &Effect| matches!(effect, Effect::Recall { .. });
        let has_recall = tables.effects.iter().any(|(_, row)| is_recall(&row.effect));
        Self {
            map,
            alliances: Alliances::new(&scenario.teams),
            widest: profiles.iter().map(|profile| profile.radius).fold(0.0, max),
            narrowest: profiles.iter().map(|profile| profile.radius).fold(f32::MAX, min),
            has_recall,
            plans: tables.skills.iter().map(plan).collect(),
            profiles,
            digest: tables.digest() ^ tables.spelling_digest() ^ scenario.digest().rotate_left(1),
            tables,
            scenario,
        }
    }

    /// That of a battle's world, as a handle that outlives the borrow of the world.
    pub fn of(world: &World) -> Option<Arc<Self>> {
        world.shared_constant()
    }

    /// The tables.
    #[inline]
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    /// The scenario.
    #[inline]
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The map, without its buildings.
    #[inline]
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Who is allied with whom.
    #[inline]
    pub fn alliances(&self) -> &Alliances {
        &self.alliances
    }

    /// The largest radius of any character.
    #[inline]
    pub fn widest(&self) -> f32 {
        self.widest
    }

    /// The least radius of any character.
    #[inline]
    pub fn narrowest(&self) -> f32 {
        self.narrowest
    }

    /// The nearest point of the map, so that no later sum can overflow.
    ///
    /// # Errors
    /// [`Refusal::NotFinite`].
    pub fn on_map(&self, point: Vec2) -> Result<Vec2, Refusal> {
        let inside = |value, cells: u32| clamp(value, 0.0, (cells as f32).next_down());
        let nearest =
            || Vec2::new(inside(point.x, self.map.width()), inside(point.y, self.map.height()));
        point.is_finite().then(nearest).ok_or(Refusal::NotFinite)
    }

    /// What a decision needs of a character.
    ///
    /// # Panics
    /// If it is no row of the tables.
    #[inline]
    pub fn profile(&self, character: CharacterId) -> &Profile {
        &self.profiles[character.index()]
    }

    /// The number of the bodies that a unit of a character keeps apart from.
    pub(crate) fn crowd_of(&self, character: CharacterId) -> u8 {
        let row = &self.tables.characters[character];
        if row.is_flyer() { Body::AIR } else { self.scenario.separation_layer(row.kind) }
    }

    /// A skill's times and shape.
    ///
    /// # Panics
    /// If it is no row of the tables.
    #[inline]
    pub fn plan(&self, skill: SkillId) -> &SkillPlan {
        &self.plans[skill.index()]
    }

    /// Seconds as game time.
    pub fn ticks(&self, seconds: f32) -> Ticks {
        ticks(seconds, self.scenario.tick_rate)
    }

    /// Cells a second as cells a tick.
    #[inline]
    pub fn per_tick(&self, speed: f32) -> f32 {
        speed / self.scenario.tick_rate as f32
    }

    /// The game time that the present tick covers.
    pub fn clock(&self, time: &Time) -> Clock {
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
