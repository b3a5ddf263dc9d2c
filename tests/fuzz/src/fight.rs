//! Content that is accepted must also be fit to fight with.

use retick_battle::invariants::{self, Snapshot};
use retick_battle::map::Files;
use retick_battle::{Battle, Loader, ScriptedPlayers, Setup, built_in_files};

use crate::Outcome;

/// Larger content is sound, and only too slow to fight thousands of times.
const MOST_CELLS: u32 = 1 << 20;
const MOST_UNITS: u64 = 2_000;

/// The built-in files, with these added or put in their places.
pub(crate) fn files_with(changed: &[(&str, &[u8])]) -> Files {
    let built_in = built_in_files().map(|(name, text)| (name, text.as_bytes()));
    let kept = built_in.filter(|(name, _)| changed.iter().all(|(other, _)| name != other));
    Files::in_memory(kept.chain(changed.iter().copied()))
}

/// The built-in files in one folder.
pub(crate) fn built_in(folder: &str) -> Vec<(&'static str, &'static str)> {
    built_in_files().filter(|(name, _)| name.starts_with(folder)).collect()
}

pub(crate) fn brawl() -> Battle {
    let mut battle = Loader::new().load("brawl").unwrap().start().unwrap();
    battle.schedule_mut().set_threads(1).unwrap();
    battle
}

/// Fights for some ticks, with every invariant checked.
pub(crate) fn fight(setup: Setup, ticks: u32) -> Outcome {
    if setup.map.width() * setup.map.height() > MOST_CELLS || units(&setup) > MOST_UNITS {
        return Ok(());
    }
    let mut battle = setup.start()?;
    battle.schedule_mut().set_threads(1).unwrap();
    let players = ScriptedPlayers::new(&battle);
    for _ in 0..ticks {
        let before = Snapshot::of(&battle);
        battle.step(&players.inputs(&battle)).unwrap();
        invariants::check_step(&before, &battle).unwrap_or_else(|found| panic!("{found}"));
        if battle.world().len() as u64 > MOST_UNITS {
            break;
        }
    }
    assert_eq!(battle.world().find_nan(), None);
    Ok(())
}

/// About how many units the scenario starts with.
fn units(Setup { scenario, .. }: &Setup) -> u64 {
    let spawned = scenario.spawns.iter().map(|spawn| u64::from(spawn.count));
    spawned.chain(scenario.armies.iter().map(|armies| armies.units.into())).sum()
}
