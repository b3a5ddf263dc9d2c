//! Packed content of format 1, as a file and inside a replay.
//!
//! Both hold the dungeon of `fight-1/game`, but that a goblin has 777 health.

use std::path::{Path, PathBuf};

use retick::prelude::*;
use retick_battle::{Battle, Loader, Setup};
use retick_rewind::{Player, Replay};

const GOBLIN_HEALTH: i32 = 777;

fn frozen(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "formats", "content-1", name].iter().collect()
}

fn load_whole(path: &Path) -> Setup {
    let mut source = Loader::new().load(super::file("game/scenarios/dungeon.toml")).unwrap();
    let goblin = source.tables.characters.find("goblin").unwrap();
    source.tables.characters[goblin].health = GOBLIN_HEALTH;

    let setup = Loader::new().load(path).unwrap();
    assert_eq!(setup.scenario, source.scenario);
    assert_eq!(setup.tables, source.tables);
    assert!(setup.map.walls() == source.map.walls());
    setup
}

fn assert_goblins_are_tough(battle: &Battle) {
    let goblin = battle.tables().characters.find("goblin").unwrap();
    let healths: Vec<_> = battle.units().of_character(goblin).map(|it| it.health().max).collect();
    assert_eq!(healths, [GOBLIN_HEALTH; 7]);
}

#[test]
fn a_packed_file_of_format_1_opens_whole_and_starts() {
    assert_goblins_are_tough(&load_whole(&frozen("dungeon.pack")).start().unwrap());
}

#[test]
fn a_replay_carries_its_content_whole_and_plays_with_it_to_its_last_tick() {
    let path = frozen("dungeon.replay");
    let mut replay = Replay::open(&path).unwrap();
    replay.check().unwrap();
    let mut player = Player::new(replay, load_whole(&path).start().unwrap()).unwrap();
    assert_eq!(player.tick(), Tick(0));
    while player.step_forward().unwrap() {}
    assert_eq!(player.tick(), Tick(90));
    assert_goblins_are_tough(player.game());
}
