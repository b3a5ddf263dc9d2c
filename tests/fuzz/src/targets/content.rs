//! The files that designers write. What is accepted must also be fit to fight with.

use std::fs;
use std::path::PathBuf;

use retick_battle::map::{Map, PathProblem};
use retick_battle::{Loader, Problems, ScriptedPlayers, Setup, built_in_files};

use super::{Bench, Case};
use crate::mutate::{self, pick};

const TILED: [&str; 2] =
    [include_str!("../../seeds/finite.tmx"), include_str!("../../seeds/infinite.tmx")];
const PATHS: &str = "version 1\n0\tarena.map\t48\t36\t2\t2\t9\t5\t8.24264069\n";

/// Writes the built-in content, and returns the path and the bytes of each seed in `part` of it.
fn unpack(bench: &Bench, part: &str) -> Vec<(PathBuf, Vec<u8>)> {
    let mut seeds = Vec::new();
    for (name, text) in built_in_files() {
        let path = bench.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, text)).unwrap();
        seeds.extend(name.starts_with(part).then(|| (path, text.as_bytes().to_vec())));
    }
    for seed in &bench.seeds {
        let path = bench.folder.join(part).join(seed.file_name().unwrap());
        seeds.push((path, fs::read(seed).unwrap()));
    }
    seeds
}

fn fight(setup: Result<Setup, Problems>, ticks: u32) -> bool {
    let setup = setup.map_err(|problems| problems.to_string());
    let Ok(mut battle) = setup.and_then(|setup| setup.start().map_err(|error| error.to_string()))
    else {
        return false;
    };
    battle.schedule_mut().set_threads(1).unwrap();
    let players = ScriptedPlayers::new(&battle);
    (0..ticks).for_each(|_| battle.step(&players.inputs(&battle)).unwrap());
    assert_eq!(battle.world().find_nan(), None);
    true
}

pub(super) fn maps(bench: Bench) -> Case {
    let mut seeds = unpack(&bench, "maps");
    let arena = Map::load(bench.folder.join("maps/arena.map"), None).unwrap();
    let (tiled, paths) = (bench.folder.join("maps/tiled.tmx"), bench.folder.join("arena.scen"));
    seeds.extend(TILED.repeat(3).iter().map(|text| (tiled.clone(), text.as_bytes().to_vec())));
    seeds.push((paths.clone(), PATHS.into()));
    seeds.iter().for_each(|(path, seed)| fs::write(path, seed).unwrap());
    Box::new(move |dice| {
        let (path, seed) = pick(dice, &seeds);
        fs::write(path, mutate::text(dice, seed)).unwrap();
        if *path == paths {
            return PathProblem::load(path, &arena).map_err(|error| error.to_string()).is_ok();
        }
        let layer = *pick(dice, &["collision", "collision", "shapes", "Tile Layer 1"]);
        let map = Map::load(path, Some(layer)).map_err(|error| error.to_string());
        if map.as_ref().is_ok_and(|map| map.width() < 200 && map.height() < 200)
            && dice.chance(0.05)
        {
            fight(Loader::new().units(10).map(path).collision_layer(layer).load("stress"), 10);
        }
        map.is_ok()
    })
}

pub(super) fn tables(bench: Bench) -> Case {
    let (seeds, mut damaged) = (unpack(&bench, "tables"), None::<(PathBuf, Option<Vec<u8>>)>);
    let loader = Loader::new().units(40).tables(bench.folder.join("tables"));
    Box::new(move |dice| {
        match damaged.take() {
            Some((path, Some(bytes))) => fs::write(path, bytes).unwrap(),
            Some((path, None)) => fs::remove_file(path).unwrap(),
            None => {}
        }
        let (path, seed) = pick(dice, &seeds);
        damaged = Some((path.clone(), fs::read(path).ok()));
        fs::write(path, mutate::text(dice, seed)).unwrap();
        let ticks = *pick(dice, &[1, 1, 1, 1, 1, 1, 1, 300]);
        fight(loader.load(pick(dice, &["stress", "stress", "brawl", "dungeon"])), ticks)
    })
}

pub(super) fn scenarios(bench: Bench) -> Case {
    let seeds = unpack(&bench, "scenarios");
    Box::new(move |dice| {
        let (path, seed) = pick(dice, &seeds);
        fs::write(path, mutate::text(dice, seed)).unwrap();
        fight(Loader::new().units(40).load(path), *pick(dice, &[2, 2, 2, 2, 2, 2, 2, 100]))
    })
}
