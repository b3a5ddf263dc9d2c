//! Elemental damage against armour types, from a game's own components.
//!
//! Run it with `cargo run -p retick-battle --example elemental`.

use std::error::Error;

use retick::prelude::*;
use retick_battle::data::Kind;
use retick_battle::{Battle, Hit, Loader, standard_damage};

#[cfg(test)]
mod common;

// The rule begins here.
#[derive(Component, Clone, Copy, Debug)]
enum Element {
    Fire,
    Frost,
}

#[derive(Component, Clone, Copy, Debug)]
enum Armour {
    Wood,
    Stone,
}

fn elemental(world: &World, hit: &Hit) -> i32 {
    let percent = match (world.get(hit.source.entity()), world.get(hit.target)) {
        (Some(Element::Fire), Some(Armour::Wood)) => 200,
        (Some(Element::Fire), Some(Armour::Stone)) => 50,
        (Some(Element::Frost), Some(Armour::Stone)) => 150,
        _ => 100,
    };
    standard_damage(world, hit) * percent / 100
}

fn install(battle: &mut Battle) {
    battle.set_damage("elemental 1", elemental);
}
// The rule ends here.

/// A firing range, with a tower and a wall in each lane.
const RANGE: &str = r#"
map = { width = 12, height = 64 }
team = [{ name = "towers" }, { name = "walls" }]
spawn = [
    { character = "watchtower", team = "towers", at = [2, 8] },
    { character = "watchtower", team = "towers", at = [2, 24] },
    { character = "watchtower", team = "towers", at = [2, 40] },
    { character = "watchtower", team = "towers", at = [2, 56] },
    { character = "palisade", team = "walls", at = [8, 8] },
    { character = "palisade", team = "walls", at = [8, 24] },
    { character = "palisade", team = "walls", at = [8, 40] },
    { character = "palisade", team = "walls", at = [8, 56] },
]"#;

const LANES: [(Element, Armour); 4] = [
    (Element::Fire, Armour::Wood),
    (Element::Fire, Armour::Stone),
    (Element::Frost, Armour::Wood),
    (Element::Frost, Armour::Stone),
];

/// Long enough for one bolt in each lane.
const TICKS: usize = 90;

fn start() -> Result<Battle, Box<dyn Error>> {
    let mut battle = Loader::new().parse("range.toml", RANGE)?.start()?;
    install(&mut battle);
    let ids = |kind| battle.units().of_kind(kind).map(|unit| unit.id()).collect::<Vec<_>>();
    let (towers, walls) = (ids(Kind::Tower), ids(Kind::Building));
    for (lane, (element, armour)) in LANES.into_iter().enumerate() {
        battle.world_mut().insert(towers[lane], element)?;
        battle.world_mut().insert(walls[lane], armour)?;
    }
    Ok(battle)
}

/// The health that each wall loses to one bolt.
fn losses() -> Result<Vec<i32>, Box<dyn Error>> {
    let mut battle = start()?;
    (0..TICKS).try_for_each(|_| battle.step(&[]))?;
    let walls = battle.units().of_kind(Kind::Building);
    Ok(walls.map(|wall| wall.health().max - wall.health().current).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    for ((element, armour), loss) in LANES.into_iter().zip(losses()?) {
        println!("{element:?} against {armour:?}: {loss} damage");
    }
    Ok(())
}

#[test]
fn fire_burns_wood_and_frost_cracks_stone() {
    // A plain bolt has 16 power against 50 armour, and takes 10.
    assert_eq!(losses().unwrap(), [20, 5, 10, 15]);
    common::assert_rewinds(start, &vec![vec![]; TICKS]);
}
