//! The checker on the built-in fights.

use retick_battle::{Battle, Loader, ScriptedPlayers, built_in_scenarios};

use super::host::{Host, REWIND};

fn start(name: &str) -> Battle {
    let loader =
        if matches!(name, "stress" | "war") { Loader::new().units(120) } else { Loader::new() };
    loader.load(name).unwrap().start().unwrap()
}

#[test]
fn every_built_in_fight_keeps_its_invariants_through_rewinds() {
    for name in built_in_scenarios() {
        let mut host = Host::new(start(name));
        let players = ScriptedPlayers::new(&host.battle);
        for step in 1..=900 {
            let mut outcome = host.step(players.inputs(&host.battle));
            if step % 200 == 0 {
                outcome = outcome.and_then(|()| host.rewind(REWIND));
            }
            outcome.unwrap_or_else(|violations| panic!("{name}: {violations}"));
        }
    }
}

#[test]
fn checking_a_fight_does_not_change_it() {
    let (mut checked, mut plain) = (Host::new(start("stress")), start("stress"));
    for _ in 0..120 {
        checked.step(Vec::new()).unwrap();
        plain.step(&[]).unwrap();
    }
    assert!(plain.statistics().hits > 0);
    assert_eq!(checked.battle.world().save().unwrap(), plain.world().save().unwrap());
}
