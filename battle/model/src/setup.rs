//! The world at tick 0.

use std::sync::Arc;

use retick::WorldError;
use retick::prelude::*;
use retick_rewind::PlayerId;

use crate::control_groups::ControlGroups;
use crate::crowd::Position;
use crate::data::validation::{check_scenario, check_tables, quoted};
use crate::data::{Scenario, Tables, TimeScale};
use crate::effects::{Aftermath, Buffs, Bullet, Effects, PackedBuffs};
use crate::error::BattleError;
use crate::events::BattleEvent;
use crate::fallen::Fallen;
use crate::land::{Camp, Deposit, Ground};
use crate::map::{Footprint, Map};
use crate::ops::seat_player;
use crate::order_queues::OrderQueues;
use crate::progress::Progress;
use crate::roster::Roster;
use crate::rulebook::Rulebook;
use crate::spawner::{Arrivals, Spawner, muster};
use crate::statistics::Tally;
use crate::things::{Gate, Loot};
use crate::vision::Vision;
use crate::{crowd, fog, migrations, nav, saves, unit};

/// The world of a fight at tick 0, with all its units. `Setup::start` adds the systems to it.
///
/// # Errors
/// If a value of the tables or the scenario is out of range or refers to nothing, a spawn stands in a
/// wall, or the map has no room for the units.
pub fn new_world(scenario: Scenario, tables: Tables, mut map: Map) -> Result<World, BattleError> {
    let (scenario, tables) = (&Arc::new(scenario), &Arc::new(tables));
    check_tables(tables)?;
    tables.define_terrain(&mut map).map_err(|kind| BattleError::Invalid {
        place: format!("map {}", map.name()),
        problem: format!("its terrain {} is no row of the terrain table", quoted(&kind)),
    })?;
    check_scenario(scenario, tables, &map)?;
    let mut world = empty(scenario, tables, map).expect("the battle's own types and settings hold");
    for item in &scenario.items {
        world.spawn((Loot { item: item.item }, Position(item.at.into())));
    }
    for (portal, row) in (0..=u16::MAX).zip(&scenario.portals) {
        world.spawn((Gate { portal, open: false }, Position(row.at.into())));
    }

    let spawner = &mut Spawner::new(&mut world).ok_or(BattleError::NotABattle)?;
    spawner.check_room(&scenario.spawns)?;
    scenario.waves.iter().try_for_each(|wave| spawner.check_room(&wave.spawns))?;
    let mut seats = scenario.players.seats.iter();
    seats.try_for_each(|seat| spawner.check_room(seat.army.iter().chain([&seat.hero])))?;
    let name = spawner.book.map.name().to_owned();
    for player in 0..scenario.players.present {
        seat_player(&mut world, PlayerId(player), "").map_err(|_| BattleError::Invalid {
            place: format!("scenario `{}`, player {player}", scenario.name),
            problem: format!("its hero fits nowhere on the map {}", name),
        })?;
    }
    let spawner = &mut Spawner::new(&mut world).ok_or(BattleError::NotABattle)?;
    for spawn in &scenario.spawns {
        spawner.place(spawn, false);
    }
    scenario.armies.iter().try_for_each(|armies| muster(spawner, armies))?;
    let book = spawner.book();
    fog::install(&mut world, &book, Some);
    Ok(world)
}

fn empty(scenario: &Arc<Scenario>, tables: &Arc<Tables>, map: Map) -> Result<World, WorldError> {
    let mut world = World::new();
    world.set_seed(scenario.seed);
    let mut time = Time::new(scenario.tick_rate);
    let (TimeScale::Fixed(scale) | TimeScale::Player { idle: scale, .. }) = scenario.time_scale;
    time.set_scale(scale)?;
    world.insert_resource(time);

    nav::install(&mut world, map);
    world.insert_shared_constant(tables.clone());
    world.insert_shared_constant(scenario.clone());
    let map = world.shared_constant().expect("it was just installed");
    world.insert_constant(Rulebook::new(tables.clone(), scenario.clone(), map));
    saves::install(&mut world, scenario, tables);
    world.insert_resource(Progress::new(scenario, tables));
    world.insert_resource(Roster::default());
    world.insert_resource(Effects::default());
    world.insert_resource(Buffs::default());
    world.insert_resource(Aftermath::default());
    world.insert_resource(Arrivals::default());
    world.insert_resource(Fallen::default());
    world.insert_resource(Tally::default());
    register(&mut world)?;
    migrations::register(&mut world);
    Ok(world)
}

/// A save may hold any of the model's types, whichever systems are in the schedule.
fn register(world: &mut World) -> Result<(), WorldError> {
    use crowd::{Body, Heading, Motion, Velocity};
    use unit::*;

    macro_rules! all {
        ($($Component:ty),*) => {$(world.register::<$Component>()?;)*};
    }
    all!(Position, Velocity, Heading, Body, Motion, nav::Route, Footprint);
    all!(Unit, Origin, Facing, Health, Stats, Statuses, Remainders, Animation, HealthBar);
    all!(Mind, Home, Order, ActiveOrder, Action, Weapon, Caster, Inventory, Past);
    all!(Monster, Legion, Hero, Avatar, Names, Born, Summoned, Lifetime, PackedBuffs);
    all!(Bullet, Loot, Gate, Ground, Deposit, Camp);
    all!(SecondaryStats, SpawnOrders);
    world.register_resource::<Vision>()?;
    world.register_resource::<OrderQueues>()?;
    world.register_resource::<ControlGroups>()?;
    world.register_event::<BattleEvent>()
}
