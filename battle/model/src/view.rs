//! Looking at units from outside a step.

use std::fmt;

use retick::prelude::*;
use retick_rewind::PlayerId;

use crate::crowd::{Body, Motion, Position};
use crate::data::{CharacterId, CharacterRow, GroupId, Kind, Sex, SkillId, SkillRow, TeamId};
use crate::effects::{ActiveBuff, Buffs};
use crate::fog;
use crate::math::{Vec2, clamp, in_polygon, max};
use crate::roster::Roster;
use crate::rulebook::Rulebook;
use crate::unit::{
    Action, Avatar, Caster, Facing, Health, Inventory, Mind, Names, Order, Stats, Statuses, Task,
    Unit, Weapon,
};
use crate::unit::{Animation, HealthBar, SecondaryStats};
use crate::vision::Vision;

type Columns = (
    Entity,
    &'static Unit,
    &'static Position,
    &'static Facing,
    &'static Health,
    &'static Stats,
    &'static Statuses,
    &'static Mind,
);

type Row<'a> =
    (Entity, &'a Unit, &'a Position, &'a Facing, &'a Health, &'a Stats, &'a Statuses, &'a Mind);

/// One unit, as it is now.
#[derive(Clone, Copy)]
pub struct UnitView<'a> {
    world: &'a World,
    book: &'a Rulebook,
    id: Entity,
    unit: &'a Unit,
    position: Vec2,
    facing: Vec2,
    health: Health,
    stats: &'a Stats,
    statuses: Statuses,
    mind: &'a Mind,
}

impl<'a> UnitView<'a> {
    /// A unit of a battle's world, living or dead.
    pub fn new(world: &'a World, id: Entity) -> Option<Self> {
        let book = world.constant()?;
        let (unit, position, facing) = (world.get(id)?, world.get(id)?, world.get(id)?);
        let (health, stats, statuses) = (world.get(id)?, world.get(id)?, world.get(id)?);
        let row = (id, unit, position, facing, health, stats, statuses, world.get(id)?);
        Some(Self::of(world, book, row))
    }

    fn of(world: &'a World, book: &'a Rulebook, row: Row<'a>) -> Self {
        let (id, unit, &Position(position), &Facing(facing), &health, stats, &statuses, mind) = row;
        Self { world, book, id, unit, position, facing, health, stats, statuses, mind }
    }

    /// Its entity.
    pub fn id(&self) -> Entity {
        self.id
    }

    /// Its character.
    pub fn character(&self) -> CharacterId {
        self.unit.character()
    }

    /// Its character's row.
    pub fn row(&self) -> &'a CharacterRow {
        &self.book.tables.characters[self.character()]
    }

    /// Its kind.
    pub fn kind(&self) -> Kind {
        self.unit.kind()
    }

    /// Its team.
    pub fn team(&self) -> TeamId {
        self.unit.team()
    }

    /// Its group.
    pub fn group(&self) -> Option<GroupId> {
        self.unit.group()
    }

    /// The player who may order it.
    pub fn owner(&self) -> Option<PlayerId> {
        self.unit.owner()
    }

    /// Its player's name if it is a player's hero, else its own nickname, else its character's name.
    pub fn nickname(&self) -> &'a str {
        let player = || {
            self.world.get::<Avatar>(self.id)?;
            Some(self.world.resource::<Roster>()?.get(self.owner()?)?.name())
        };
        let own = self.world.get::<Names>(self.id).and_then(|names| names.nickname.as_deref());
        let names = [player(), own, Some(&self.row().name)];
        names.into_iter().flatten().find(|name| !name.is_empty()).unwrap_or(&self.row().id)
    }

    /// Its job.
    pub fn job(&self) -> &'a str {
        let own = self.world.get::<Names>(self.id).and_then(|names| names.job.as_deref());
        own.unwrap_or(&self.row().job)
    }

    /// Its sex.
    pub fn sex(&self) -> Sex {
        self.unit.sex()
    }

    /// Where its centre is.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// The unit vector along which it looks.
    pub fn facing(&self) -> Vec2 {
        self.facing
    }

    /// The radius of its body, or half the side of a building.
    pub fn radius(&self) -> f32 {
        self.book.profile(self.character()).radius
    }

    /// The cells from a point to its edge, which for a building is a square. It is 0 from inside.
    pub fn gap(&self, from: Vec2) -> f32 {
        let (offset, radius) = (from - self.position, self.radius());
        if !self.unit.is_building() {
            return max(offset.length() - radius, 0.0);
        }
        let beyond = |along: f32| max(along.abs() - radius, 0.0);
        Vec2::new(beyond(offset.x), beyond(offset.y)).length()
    }

    /// Where a body of this radius stands against it, on the side that faces a point. Send a unit
    /// there to work at a building. It does not look at what else is in that place.
    pub fn place_beside(&self, toward: Vec2, radius: f32) -> Vec2 {
        let (offset, apart) = (toward - self.position, self.radius() + radius);
        let out = if !self.unit.is_building() {
            let way = offset.normalize_or_zero();
            (if way == Vec2::ZERO { self.facing } else { way }) * apart
        } else if offset.x.abs() >= offset.y.abs() {
            Vec2::new(apart.copysign(offset.x), clamp(offset.y, -apart, apart))
        } else {
            Vec2::new(clamp(offset.x, -apart, apart), apart.copysign(offset.y))
        };
        self.position + out
    }

    /// Its health.
    pub fn health(&self) -> Health {
        self.health
    }

    /// Whether it is alive.
    pub fn is_alive(&self) -> bool {
        self.statuses.is_alive()
    }

    /// Its numbers after buffs and items.
    pub fn stats(&self) -> &'a Stats {
        self.stats
    }

    /// Its attack speed, cooldowns, ranges, sight and detection, if it has had a modifier for one.
    pub fn secondary_stats(&self) -> Option<&'a SecondaryStats> {
        self.world.get(self.id)
    }

    /// The range of a skill when it uses it, after its modifiers.
    pub fn range(&self, skill: &SkillRow) -> f32 {
        self.secondary_stats().map_or(skill.range, |stats| stats.range(skill))
    }

    /// How far it sees, after its modifiers.
    pub fn sight(&self) -> f32 {
        self.secondary_stats().map_or(self.row().sight, |stats| stats.sight)
    }

    /// Whether it has stealth, of its own or from a buff.
    pub fn is_stealthy(&self) -> bool {
        fog::is_stealthy(self.world.lookup(), self.id)
    }

    /// Whether a team sees it. Without fog every team does.
    pub fn is_seen_by(&self, team: TeamId) -> bool {
        let Some(vision) = self.world.resource::<Vision>() else { return true };
        let flies = self.world.get(self.id).is_some_and(Body::flies);
        let (own, is_stealthy) = (self.unit.team.0, || self.is_stealthy());
        vision.team(team.0).is_some_and(|it| it.sees(own, self.position, flies, is_stealthy))
    }

    /// The states that it is in.
    pub fn statuses(&self) -> Statuses {
        self.statuses
    }

    /// Its mana.
    pub fn mana(&self) -> i32 {
        self.world.get::<Caster>(self.id).map_or(0, |caster| caster.mana)
    }

    /// Its full mana, after buffs and items.
    pub fn max_mana(&self) -> i32 {
        self.world.get::<Caster>(self.id).map_or(0, |caster| caster.max_mana)
    }

    /// The skills of its present phase, by slot.
    pub fn skills(&self) -> &'a [SkillId] {
        self.world.get::<Caster>(self.id).map_or(&[], |caster| caster.skills(self.row()))
    }

    /// Seconds of game time until the skill in a slot is ready.
    pub fn cooldown(&self, slot: usize) -> f32 {
        self.seconds_until(self.world.get::<Caster>(self.id).map(|it| it.ready_at(slot)))
    }

    /// Seconds of game time until its plain attack is ready.
    pub fn attack_cooldown(&self) -> f32 {
        self.seconds_until(self.world.get::<Weapon>(self.id).map(Weapon::ready_at))
    }

    fn seconds_until(&self, ready: Option<Ticks>) -> f32 {
        let time = self.world.time();
        ready.map_or(0.0, |ready| ready.saturating_sub(time.now()).seconds(time.rate()))
    }

    /// Whether it cannot start a skill because it is using one, is knocked back or is stunned.
    pub fn is_busy(&self) -> bool {
        self.world.get::<Action>(self.id).is_some_and(Action::is_busy)
            || self.world.get::<Motion>(self.id).is_some_and(|motion| motion.is_shoved())
            || self.statuses.has(crate::data::Status::Stun)
    }

    /// What it last chose to do.
    pub fn task(&self) -> Task {
        self.mind.task()
    }

    /// Its standing order.
    pub fn order(&self) -> Order {
        self.world.get(self.id).copied().unwrap_or_default()
    }

    /// Whether it has carried that out.
    pub fn has_finished_order(&self) -> bool {
        self.mind.has_finished_order()
    }

    /// Whom it is after.
    pub fn target(&self) -> Option<Entity> {
        self.mind.target()
    }

    /// Its buffs, oldest first.
    pub fn buffs(&self) -> impl Iterator<Item = &'a ActiveBuff> + use<'a> {
        let id = self.id;
        self.world.resource::<Buffs>().into_iter().flat_map(move |buffs| buffs.on(id))
    }

    /// What it carries, if it is a hero.
    pub fn inventory(&self) -> Option<&'a Inventory> {
        self.world.get(self.id)
    }

    /// Its animation state.
    pub fn animation(&self) -> Animation {
        self.world.get(self.id).copied().unwrap_or_default()
    }

    /// Its health bar.
    pub fn health_bar(&self) -> HealthBar {
        self.world.get(self.id).copied().unwrap_or(HealthBar::full(false))
    }
}

impl fmt::Debug for UnitView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("UnitView").field("id", &self.id).field("character", &self.row().id))
            .field("position", &self.position)
            .field("health", &self.health)
            .finish_non_exhaustive()
    }
}

/// The living units, in the world's order. Each method keeps only some of them.
///
/// It passes over every unit. Systems that search often use the
/// [`SpatialIndex`](crate::crowd::SpatialIndex).
pub struct Units<'a>(Box<dyn Iterator<Item = UnitView<'a>> + 'a>);

impl<'a> Units<'a> {
    /// Those of a battle's world.
    pub fn new(world: &'a World) -> Self {
        let of = move |book| {
            world.query::<Columns>().into_iter().map(move |row| UnitView::of(world, book, row))
        };
        Self(Box::new(world.constant().into_iter().flat_map(of).filter(UnitView::is_alive)))
    }

    fn keep(self, test: impl Fn(&UnitView) -> bool + 'a) -> Self {
        Self(Box::new(self.0.filter(move |unit| test(unit))))
    }

    /// Those of a character.
    pub fn of_character(self, character: CharacterId) -> Self {
        self.keep(move |unit| unit.character() == character)
    }

    /// Those of a kind.
    pub fn of_kind(self, kind: Kind) -> Self {
        self.keep(move |unit| unit.kind() == kind)
    }

    /// Those of a team.
    pub fn of_team(self, team: TeamId) -> Self {
        self.keep(move |unit| unit.team() == team)
    }

    /// Those in a group.
    pub fn in_group(self, group: GroupId) -> Self {
        self.keep(move |unit| unit.group() == Some(group))
    }

    /// Those that a player may order.
    pub fn owned_by(self, player: PlayerId) -> Self {
        self.keep(move |unit| unit.owner() == Some(player))
    }

    /// Those whose centres are within `radius` of a point.
    pub fn within(self, centre: Vec2, radius: f32) -> Self {
        self.keep(move |unit| unit.position().distance(centre) <= radius)
    }

    /// Those whose centres are inside a polygon, which may be concave.
    pub fn inside(self, corners: &'a [Vec2]) -> Self {
        self.keep(move |unit| in_polygon(unit.position(), corners))
    }
}

impl<'a> Iterator for Units<'a> {
    type Item = UnitView<'a>;

    fn next(&mut self) -> Option<UnitView<'a>> {
        self.0.next()
    }
}

impl fmt::Debug for Units<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Units").finish_non_exhaustive()
    }
}
