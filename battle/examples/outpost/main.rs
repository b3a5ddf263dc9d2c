//! A small RTS economy. Workers gather ore, players place buildings for workers to raise, and
//! buildings train units from a queue and send them to a rally point.
//!
//! Run it with `cargo run -p retick-battle --example outpost`.

#[cfg(test)]
#[path = "../common/mod.rs"]
mod common;
mod player;
mod production;
mod requests;
#[cfg(test)]
mod tests;
mod treasury;
mod workers;

use std::error::Error;

use retick::prelude::*;
use retick_battle::data::Kind;
use retick_battle::map::Files;
use retick_battle::{Battle, BattleEvent, Loader, unpaused};

use crate::player::{PLAYER, decide, input};
use crate::production::{Production, production};
use crate::requests::requests;
use crate::treasury::Treasury;
use crate::workers::{Cargo, Job, Ore, Site, workers};

/// Thirty seconds, at the scenario's tick rate.
const TICKS: usize = 600;

fn start() -> Result<Battle, Box<dyn Error>> {
    let files = Files::in_memory([
        ("outpost.toml", include_str!("content/outpost.toml")),
        ("tables/characters.csv", include_str!("content/tables/characters.csv")),
        ("tables/skills.csv", include_str!("content/tables/skills.csv")),
        ("tables/effects.csv", include_str!("content/tables/effects.csv")),
    ]);
    let mut battle = Loader::new().files(files).load("outpost.toml")?.start()?;

    let schedule = battle.schedule_mut();
    schedule.add_after("inputs", "requests", requests)?;
    schedule.add_after("requests", "workers", workers.run_if(unpaused))?;
    schedule.add_after("spawns", "production", production.run_if(unpaused))?;

    let buildings = battle.units().of_kind(Kind::Building);
    let buildings: Vec<_> = buildings.map(|it| (it.id(), it.row().extra.number("x_ore"))).collect();
    let world = battle.world_mut();
    world.insert_resource(Treasury::default());
    // No system's parameters name these, and a load must know them.
    world.register::<Job>()?;
    world.register::<Cargo>()?;
    world.register::<Site>()?;
    for (building, ore) in buildings {
        match ore {
            Some(ore) => world.insert(building, Ore(ore as u32))?,
            None => world.insert(building, Production::default())?,
        }
    }
    Ok(battle)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut battle = start()?;
    for _ in 0..TICKS {
        battle.step(decide(&battle).map(|request| input(PLAYER, request)).as_slice())?;
        for event in battle.events() {
            if let BattleEvent::Spawned { character, at, .. } = *event {
                let (tick, id) =
                    (battle.world().tick().0, &battle.tables().characters[character].id);
                println!("Tick {tick}: a {id} at ({:.1}, {:.1})", at.x, at.y);
            }
        }
    }
    Ok(())
}
