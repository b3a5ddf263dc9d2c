//! Saves, through the diff and a load.

use retick::{Rng, diff, digest};
use retick_battle::{Loader, ScriptedPlayers};

use super::{Bench, Case};
use crate::mutate::{self, pick};

/// A save with a damaged body, whose length and hash are right.
pub(super) fn damage(dice: &mut Rng, save: &[u8]) -> Vec<u8> {
    let body = mutate::binary(dice, &save[20..save.len() - 8]);
    let mut forged = [&save[..12], &(body.len() as u64 + 28).to_le_bytes(), &body].concat();
    forged.extend(digest(&forged).to_le_bytes());
    forged
}

pub(super) fn saves(bench: Bench) -> Case {
    let mut battle = Loader::new().load("brawl").unwrap().start().unwrap();
    let players = ScriptedPlayers::new(&battle);
    let seeds = [1, 200, 100].map(|ticks| {
        (0..ticks).for_each(|_| battle.step(&players.inputs(&battle)).unwrap());
        battle.world().save().unwrap()
    });
    Box::new(move |dice| {
        let (seed, world) = (pick(dice, &seeds), battle.world_mut());
        let (forged, before) = (damage(dice, seed), world.checksum());
        std::fs::write(bench.folder.join("forged.save"), &forged).unwrap();
        if dice.chance(0.3) {
            diff(seed, &forged, 20).iter().flatten().for_each(|found| drop(found.to_string()));
        }
        let loaded = if dice.chance(0.2) {
            world.load_known(&forged).map(drop)
        } else {
            world.load(&forged)
        };
        if loaded.map_err(|error| error.to_string()).is_err() {
            assert_eq!(world.checksum(), before, "a refused load changed the world");
            return false;
        }
        let (again, checksum) = (world.save().unwrap(), world.checksum());
        world.load(&again).unwrap();
        assert_eq!(world.checksum(), checksum, "a loaded world did not survive a save");
        true
    })
}
