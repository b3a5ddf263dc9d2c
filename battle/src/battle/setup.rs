//! The world at tick 0.

use std::sync::Arc;

use retick::WorldError;
use retick::prelude::*;
use retick_rewind::PlayerId;

use super::saves;
use super::statistics::Tally;
use crate::crowd::Position;
use crate::data::{Scenario, Tables, TimeScale};
use crate::effects::{Aftermath, Buffs, Bullet, Effects};
use crate::life::{self, Arrivals, Fallen, Loot, Nursery};
use crate::map::{Footprint, Map};
use crate::progress::Progress;
use crate::roster::Roster;
use crate::rulebook::{Rulebook, check_scenario, check_tables};
use crate::story::Gate;
use crate::unit::{Born, Caster, Lifetime, Names, Past, Remainders, Summoned};
use crate::{BattleError, nav, players};

pub(super) fn build(
    scenario: &Arc<Scenario>,
    tables: &Arc<Tables>,
    map: Map,
) -> Result<World, BattleError> {
    check_tables(tables)?;
    check_scenario(scenario, tables, &map)?;
    let mut world = empty(scenario, tables, map).expect("the battle's own types and settings hold");
    for item in &scenario.items {
        world.spawn((Loot { item: item.item }, Position(item.at.into())));
    }
    for (portal, row) in (0..=u16::MAX).zip(&scenario.portals) {
        world.spawn((Gate { portal, open: false }, Position(row.at.into())));
    }

    let nursery = &mut Nursery::new(&mut world).ok_or(BattleError::NotABattle)?;
    nursery.check_room(&scenario.spawns)?;
    scenario.waves.iter().try_for_each(|wave| nursery.check_room(&wave.spawns))?;
    let mut seats = scenario.players.seats.iter();
    seats.try_for_each(|seat| nursery.check_room(seat.army.iter().chain([&seat.hero])))?;
    for player in 0..scenario.players.present {
        players::enter(nursery, PlayerId(player), "").map_err(|_| BattleError::Invalid {
            place: format!("scenario `{}`, player {player}", scenario.name),
            problem: format!("its hero fits nowhere on the map {}", nursery.map.name()),
        })?;
    }
    for spawn in &scenario.spawns {
        nursery.place(spawn, false);
    }
    scenario.armies.iter().try_for_each(|armies| life::muster(nursery, armies))?;
    Ok(world)
}

fn empty(scenario: &Arc<Scenario>, tables: &Arc<Tables>, map: Map) -> Result<World, WorldError> {
    let mut world = World::new();
    world.set_seed(scenario.seed);
    let mut time = Time::new(scenario.tick_rate);
    let (TimeScale::Fixed(scale) | TimeScale::Player { idle: scale, .. }) = scenario.time_scale
    else {
        return Ok(world);
    };
    time.set_scale(scale)?;
    world.insert_resource(time);

    nav::install(&mut world, map);
    world.insert_shared_constant(tables.clone());
    world.insert_shared_constant(scenario.clone());
    world.insert_constant(Rulebook::new(tables.clone(), scenario.clone()));
    saves::install(&mut world, scenario, tables);
    world.insert_resource(Progress::new(scenario, tables));
    world.insert_resource(Roster::default());
    world.insert_resource(Effects::default());
    world.insert_resource(Buffs::default());
    world.insert_resource(Aftermath::default());
    world.insert_resource(Arrivals::default());
    world.insert_resource(Fallen::default());
    world.insert_resource(Tally::default());

    // A save may hold these though no system that is left in the schedule names them.
    world.register::<Names>()?;
    world.register::<Born>()?;
    world.register::<Summoned>()?;
    world.register::<Remainders>()?;
    world.register::<Lifetime>()?;
    world.register::<Caster>()?;
    world.register::<Past>()?;
    world.register::<Bullet>()?;
    world.register::<Footprint>()?;
    Ok(world)
}
