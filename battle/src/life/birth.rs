//! Creating one unit.

use std::sync::Arc;

use retick::prelude::*;

use super::siting::Siting;
use crate::crowd::{Body, Goal, Motion};
use crate::data::{CharacterId, Kind, TeamId};
use crate::effects::{Effects, Source};
use crate::events::BattleEvent;
use crate::looks::{Animation, HealthBar};
use crate::map::{Footprint, Map};
use crate::math::Vec2;
use crate::nav;
use crate::progress::Progress;
use crate::rulebook::{Rulebook, building_side};
use crate::unit::{
    Action, Avatar, Born, Caster, Duty, Facing, Health, Hero, Inventory, Legion, March, Mind,
    Monster, Origin, Past, Post, Stats, Statuses, Unit, Weapon,
};

/// All that tells one new unit from another.
#[derive(State, Clone, Copy)]
#[retick(name = "battle::Recruit")]
pub(crate) struct Recruit {
    pub(super) unit: Unit,
    pub(super) origin: Origin,
    pub(super) facing: Vec2,
    /// Read only for a legion.
    pub(super) legion: Legion,
    /// Whether it is a player's own hero.
    pub(super) avatar: bool,
}

impl Recruit {
    pub(super) fn new(book: &Rulebook, character: CharacterId, team: TeamId, at: Vec2) -> Self {
        let row = &book.tables.characters[character];
        let (owner, group, kind, sex) = (Unit::NO_OWNER, Unit::NO_GROUP, row.kind, row.sex);
        Self {
            unit: Unit { owner, character, group, team, kind, sex, replaced: false },
            origin: Origin { at, march: None },
            facing: Vec2::X,
            legion: Legion { leader: None, offset: Vec2::ZERO },
            avatar: false,
        }
    }
}

/// The duty that a unit starts its life with.
pub(super) fn first_duty(march: Option<March>, legion: Option<&Legion>) -> Duty {
    match legion.and_then(Legion::leader) {
        Some(_) => Duty::Follow,
        None => march.map_or(Duty::Guard, Duty::AttackMove),
    }
}

/// The cells that a building of this radius takes around a point.
pub(super) fn site_at(centre: Vec2, radius: f32) -> Footprint {
    let side = building_side(radius);
    Footprint::around(centre, side, side)
}

/// A world, with the constants that are needed to add units to it.
pub(crate) struct Nursery<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) book: Arc<Rulebook>,
    pub(crate) map: Arc<Map>,
    pub(super) siting: Siting,
    /// Whether a unit was turned away because the fight is full.
    pub(super) is_capped: bool,
    /// An event for each unit that had no room.
    pub(super) turned_away: Vec<BattleEvent>,
}

impl<'a> Nursery<'a> {
    /// `None` if the world is not a battle's.
    pub(crate) fn new(world: &'a mut World) -> Option<Self> {
        let (book, map) = (world.shared_constant()?, world.shared_constant()?);
        Some(Self {
            world,
            book,
            map,
            siting: Siting::default(),
            is_capped: false,
            turned_away: Vec::new(),
        })
    }

    /// The free place nearest to where a recruit is wanted, with its site cleared if it is a building.
    fn settle(&mut self, recruit: &Recruit) -> Option<(Vec2, Option<Footprint>)> {
        let (at, radius) = (recruit.origin.at, self.book.profile(recruit.unit.character).radius);
        if recruit.unit.kind != Kind::Building {
            return Some((self.free_place(at, radius)?, None));
        }
        let wanted = self.map.walls().nearest_fit(at, radius)?;
        let site = site_at(self.free_place(site_at(wanted, radius).centre(), radius)?, radius);
        self.clear_site(site).map(|()| (site.centre(), Some(site)))
    }

    /// Creates the unit at the nearest place where it fits. `None` if there is no such place, or
    /// the fight is full.
    pub(super) fn bear(&mut self, recruit: Recruit) -> Option<Entity> {
        let Recruit { unit, origin, facing, legion, avatar } = recruit;
        self.survey();
        if self.siting.room == 0 {
            self.is_capped = true;
            return None;
        }
        let Some((at, footprint)) = self.settle(&recruit) else {
            self.turned_away.push(BattleEvent::NoRoom { character: unit.character, at: origin.at });
            return None;
        };
        self.siting.room -= 1;
        let (book, world, origin) = (&*self.book, &mut *self.world, Origin { at, ..origin });
        let (row, profile) =
            (&book.tables.characters[unit.character], book.profile(unit.character));

        let mut body = Body::new(profile.radius, unit.team.0, unit.kind as u8);
        body.crowd = book.scenario.separation_layer(unit.kind);
        let speed = if unit.is_mobile() { book.per_tick(row.speed) } else { 0.0 };
        let legion = (unit.kind == Kind::Legion && !avatar).then_some(legion);
        let post = Post { home: origin.at, duty: first_duty(origin.march, legion.as_ref()) };
        let (health, stats) = (Health { current: row.health, max: row.health }, Stats::of(row));
        let mind = Mind { steered: avatar, ..Mind::default() };
        let parts = (
            nav::body(origin.at, body, speed),
            (unit, origin, Facing(facing), health, stats, Statuses::default()),
            (
                mind,
                post,
                Action::FREE,
                Weapon::READY,
                Animation::default(),
                HealthBar::full(profile.is_boss),
            ),
        );
        let entity = match (legion, unit.kind) {
            _ if avatar => world.spawn((parts, Avatar::default())),
            (Some(legion), _) => world.spawn((parts, legion)),
            (_, Kind::Building | Kind::Npc) => world.spawn(parts),
            _ => world.spawn((parts, Monster)),
        };

        self.siting.note(entity, at);
        if unit.owner().is_some() && world.tick().0 > 0 {
            world.insert(entity, (Born(world.tick().0),)).ok()?;
        }
        if Caster::is_needed(row) || avatar {
            world.insert(entity, (Caster::new(row.mana),)).ok()?;
        }
        if unit.kind == Kind::Hero || avatar {
            world.insert(entity, (Hero { in_portal: false }, Inventory::default())).ok()?;
            if profile.recalls || avatar && book.has_recall {
                world.insert(entity, (Past::new(book.scenario.tick_rate),)).ok()?;
            }
        }
        if let Some(footprint) = footprint {
            world.insert(entity, (footprint,)).ok()?;
        }
        if !unit.is_mobile() {
            world.get_mut::<Motion>(entity)?.goal = Goal::Hold;
        }
        for &buff in &row.buffs {
            world.resource_mut::<Effects>()?.buff(Source::new(entity, &unit, &stats), entity, buff);
        }
        world.resource_mut::<Progress>()?.count_in(&unit);
        Some(entity)
    }
}
