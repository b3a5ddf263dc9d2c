//! A built-in system uses only what a game's own can. This crate is outside the battle's, compiles
//! every system's own source, and gets the golden checksums with it.

#![allow(unreachable_pub, unused_imports, reason = "these modules are written for a library")]

#[path = "golden/fights.rs"]
#[expect(dead_code, reason = "the golden test uses the rest")]
mod fights;

#[path = "../src/systems/ai/mod.rs"]
mod ai;
#[path = "../src/systems/casting/mod.rs"]
mod casting;
#[path = "../src/systems/combat/mod.rs"]
mod combat;
#[path = "../src/systems/fog/mod.rs"]
mod fog;
#[path = "../src/systems/frontier/mod.rs"]
mod frontier;
#[path = "../src/systems/life/mod.rs"]
mod life;
#[path = "../nav/src/systems.rs"]
mod movement;
#[path = "../src/systems/players/mod.rs"]
mod players;
#[path = "../src/systems/reports/mod.rs"]
mod reports;
#[path = "../src/systems/story/mod.rs"]
mod story;

use retick::{IntoSystem, System};
use retick_battle::{Battle, Loader, built_in_scenarios, crowd, map, nav};

fn outside() -> Vec<(&'static str, System)> {
    macro_rules! all {
        ($($folder:ident: $($name:ident)*;)*) => {
            vec![$($((stringify!($name), $folder::$name.into_system()),)*)*]
        };
    }
    all! {
        ai: orders order_queues breaches heroes legions monsters;
        casting: skill_choice skills;
        combat: trails bullet_hits buffs effects bullets;
        fog: vision;
        frontier: streaming harvest;
        life: pick_ups revival clean_up spawns row_order;
        movement: survey navigation separation;
        players: inputs;
        reports: animation health_bars statistics;
        story: waves portals objectives clock;
    }
}

fn has(battle: &Battle, name: &str) -> bool {
    battle.schedule().systems().any(|system| system.name() == name)
}

#[track_caller]
fn assert_golden(scenario: &str, swapped: &str, set_up: impl FnOnce(&mut Battle)) {
    let golden = include_str!("golden/checksums.txt").lines();
    let golden: Vec<_> = golden.filter(|line| line.split(' ').next() == Some(scenario)).collect();
    let found = fights::lines(scenario, set_up);
    assert_eq!(
        found.lines().collect::<Vec<_>>(),
        golden,
        "{scenario}, with {swapped} from outside"
    );
}

#[test]
fn the_list_here_is_the_whole_pipeline() {
    let battle = Loader::new().load("frontier").unwrap().start().unwrap();
    let mut built_in: Vec<_> = battle.schedule().systems().map(|system| system.name()).collect();
    let mut listed: Vec<_> = outside().into_iter().map(|(name, _)| name).collect();
    built_in.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, built_in);
}

#[test]
fn each_system_in_turn_gives_the_golden_checksums_from_outside() {
    for (name, system) in outside() {
        let scenario =
            if ["streaming", "harvest"].contains(&name) { "frontier" } else { "dungeon" };
        assert_golden(scenario, name, |battle| {
            battle.schedule_mut().replace(name, system).unwrap()
        });
    }
}

#[test]
fn all_of_them_at_once_give_the_golden_checksums_of_every_scenario() {
    for scenario in built_in_scenarios() {
        assert_golden(scenario, "every system", |battle| {
            for (name, system) in outside() {
                if has(battle, name) {
                    battle.schedule_mut().replace(name, system).unwrap();
                }
            }
        });
    }
}
