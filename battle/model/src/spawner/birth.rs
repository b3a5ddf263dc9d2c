//! Creating one unit.

use std::sync::Arc;

use retick::prelude::*;

use super::plots::Siting;
use crate::crowd::{Body, Goal, Motion};
use crate::data::{CharacterId, Kind, TeamId, building_side};
use crate::effects::{Effects, Source};
use crate::events::{BattleEvent, Cap};
use crate::map::Footprint;
use crate::math::Vec2;
use crate::nav;
use crate::progress::Progress;
use crate::rulebook::Rulebook;
use crate::unit::{
    Action, ActiveOrder, Animation, Avatar, Born, Caster, Facing, Health, HealthBar, Hero, Home,
    Inventory, Legion, Mind, Monster, Origin, Past, Stats, Statuses, Unit, Weapon,
};

/// All that tells one new unit from another.
#[derive(State, Clone, Copy, Debug)]
#[retick(name = "battle::Recruit")]
pub struct Recruit {
    pub(super) unit: Unit,
    pub(super) origin: Origin,
    pub(super) facing: Vec2,
    /// Read only for a legion.
    pub(super) legion: Legion,
    /// Whether it is a player's own hero.
    pub(super) avatar: bool,
}

impl Recruit {
    /// A newcomer like this unit, to enter where that did.
    pub fn in_place_of(world: &World, unit: Entity) -> Option<Self> {
        let legion =
            world.get(unit).copied().unwrap_or(Legion { leader: None, offset: Vec2::ZERO });
        let (facing, origin) = (world.get::<Facing>(unit)?.0, *world.get(unit)?);
        Some(Self { unit: *world.get(unit)?, origin, facing, legion, avatar: false })
    }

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

/// The cells that a building of this radius takes around a point.
pub(super) fn site_at(centre: Vec2, radius: f32) -> Footprint {
    let side = building_side(radius);
    Footprint::around(centre, side, side)
}

/// Adds units to a battle's world. It looks at the buildings once, so it suits many units at a time;
/// for a few, [`spawn`](crate::spawn) is simpler and stricter.
#[derive(Debug)]
pub struct Spawner<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) book: Arc<Rulebook>,
    pub(super) siting: Siting,
    /// Whether a unit was turned away because the fight is full.
    pub(super) is_capped: bool,
    /// An event for each unit that had no room.
    pub(super) turned_away: Vec<BattleEvent>,
}

impl<'a> Spawner<'a> {
    /// `None` if the world is not a battle's.
    pub fn new(world: &'a mut World) -> Option<Self> {
        let (book, siting) = (Rulebook::of(world)?, Siting::default());
        Some(Self { world, book, siting, is_capped: false, turned_away: Vec::new() })
    }

    /// The battle's rules.
    pub fn book(&self) -> Arc<Rulebook> {
        self.book.clone()
    }

    /// The world.
    pub fn world(&self) -> &World {
        self.world
    }

    /// A resource of the world. Nothing else may change under the spawner.
    pub fn resource_mut<R: Resource>(&mut self) -> Option<&mut R> {
        self.world.resource_mut()
    }

    /// Sends `NoRoom` for each unit that found no place, and `Capped` if the fight was full.
    pub fn report(self) {
        self.turned_away.into_iter().for_each(|event| self.world.send(event));
        if self.is_capped {
            self.world.send(BattleEvent::Capped { cap: Cap::Units });
        }
    }

    /// The free place nearest to where a recruit is wanted, with its site cleared if it is a building.
    fn settle(&mut self, recruit: &Recruit) -> Option<(Vec2, Option<Footprint>)> {
        let (at, radius) = (recruit.origin.at, self.book.profile(recruit.unit.character).radius);
        if recruit.unit.kind != Kind::Building {
            return Some((self.place_for(recruit.unit.character, at)?, None));
        }
        let wanted = self.book.map.walls().nearest_fit(at, radius)?;
        let site = site_at(self.free_place(site_at(wanted, radius).centre(), radius)?, radius);
        self.clear_site(site).map(|()| (site.centre(), Some(site)))
    }

    /// Creates the unit at the nearest place where it fits. `None` if there is no such place, or
    /// the fight is full.
    pub(super) fn create(&mut self, recruit: Recruit) -> Option<Entity> {
        self.create_among(recruit, 1)
    }

    /// As [`create`](Self::create), for one of a squad of `count`.
    pub(super) fn create_among(&mut self, recruit: Recruit, count: usize) -> Option<Entity> {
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
        body.crowd = book.crowd_of(unit.character);
        let speed = if unit.is_mobile() { book.per_tick(row.speed) } else { 0.0 };
        let legion = (unit.kind == Kind::Legion && !avatar).then_some(legion);
        let active = ActiveOrder::first(origin.march, legion.is_some_and(|it| it.leader.is_some()));
        let (health, stats) = (Health { current: row.health, max: row.health }, Stats::of(row));
        let mind = Mind { steered: avatar, ..Mind::default() };
        let parts = (
            nav::body(origin.at, body, speed),
            (unit, origin, Facing(facing), health, stats, Statuses::default()),
            (mind, Home(at), active.order(), active, Action::default(), Weapon::default()),
            (Animation::default(), HealthBar::full(profile.is_boss)),
        );
        let entity = match (legion, unit.kind) {
            _ if avatar => world.spawn((parts, Avatar::default())),
            (Some(legion), _) => world.spawn((parts, legion)),
            (_, Kind::Building | Kind::Npc) => world.spawn(parts),
            _ => world.spawn((parts, Monster)),
        };

        self.siting.note(entity, at);
        // The seed says when a soldier looks around. By their ids alone, one army would always look first.
        if count > 1 || origin.march.is_some() {
            let phase = world.random().for_entity(entity, "phase").next_u32() as u8;
            world.get_mut::<Mind>(entity)?.phase = phase;
        }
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
        world.send(BattleEvent::Spawned { unit: entity, character: unit.character, at });
        Some(entity)
    }
}
