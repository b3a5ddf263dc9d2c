//! Fights that the first release stored still open, whole.
//!
//! Beside each file is what that release saw in it. Neither is ever regenerated.

mod census;
mod content;
mod edits;
mod sorted;

use std::fs;
use std::path::PathBuf;

use retick_battle::{Battle, Loader};
use retick_streaming::Database;

fn file(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "formats", "fight-1", name].iter().collect()
}

fn assert_same(found: &str, name: &str) {
    let expected = fs::read_to_string(file(&format!("{name}.txt"))).unwrap();
    for (found, expected) in found.lines().zip(expected.lines()) {
        assert_eq!(found, expected, "{name}");
    }
    assert_eq!(found.lines().count(), expected.lines().count(), "{name}");
}

/// The fight of a save, by its built-in name and from the folder that `retick init` wrote.
fn battles(scenario: &str) -> [Battle; 2] {
    let loader = if scenario == "stress" { Loader::new().units(200) } else { Loader::new() };
    let places = [scenario.into(), file(&format!("game/scenarios/{scenario}.toml"))];
    places.map(|place: PathBuf| loader.load(place).unwrap().start().unwrap())
}

#[test]
fn each_save_holds_what_it_held_and_plays_on() {
    for name in ["dungeon-camp", "dungeon-boss", "brawl", "standstill", "stress"] {
        let save = fs::read(file(&format!("{name}.save"))).unwrap();
        for mut battle in battles(name.split('-').next().unwrap()) {
            battle.load(&save).unwrap();
            assert_same(&census::of(&battle), name);

            let hits = battle.statistics().hits;
            (0..120).for_each(|_| battle.step(&[]).unwrap());
            let is_busy = name == "stress" || name.starts_with("dungeon");
            assert!(!is_busy || battle.statistics().hits > hits, "{name}: the fight has stalled");
        }
    }
}

#[test]
fn a_save_on_a_map_that_was_misread_loads_with_its_units_out_of_the_walls() {
    let save = fs::read(file("offset.save")).unwrap();
    let mut battle = Loader::new().load(file("offset.toml")).unwrap().start().unwrap();
    battle.load(&save).unwrap();
    assert!(battle.world().load_warnings().iter().any(|it| it.ends_with("out of walls: 1")));
    // It was saved at 3.5, where the wall is once its layer's offset is heeded.
    let hero = battle.units().next().unwrap();
    assert!(battle.map().walls().fits(hero.position(), hero.radius()));
    let way_out = (hero.position().x - 3.5).abs();
    assert!((way_out - (0.5 + hero.radius())).abs() < 0.05, "{way_out}");
}

#[test]
fn a_frontier_holds_what_it_held_in_every_chunk() {
    let battle = Loader::new().seed(3).load(file("strip.toml")).unwrap().start().unwrap();
    let stored = Database::open_read_only(file("strip.world")).unwrap();
    assert_same(&census::of_world(battle, stored), "strip");
}
