//! Saves and frontiers under tables whose rows have moved.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use retick::SaveInfo;
use retick_battle::crowd::Position;
use retick_battle::{Battle, Command, LoadError, ScriptedPlayers};
use retick_rewind::{Action, Input, PlayerId};
use retick_streaming::{Database, Key, Layered, Provider, Streamer};

use super::edits::Edits;
use super::{assert_same, census, file};

const SAVES: [&str; 5] = ["dungeon-camp", "dungeon-boss", "brawl", "standstill", "stress"];

fn scenario_of(save: &str) -> String {
    format!("game/scenarios/{}.toml", save.split('-').next().unwrap())
}

fn released(save: &str) -> Vec<u8> {
    fs::read(file(&format!("{save}.save"))).unwrap()
}

fn play(battle: &mut Battle, ticks: u32) {
    let players = ScriptedPlayers::new(battle);
    (0..ticks).for_each(|_| battle.step(&players.inputs(battle)).unwrap());
}

/// The census, with each unit's skills and their cooldowns.
fn seen(battle: &Battle) -> String {
    let mut text = census::of(battle);
    for unit in battle.units() {
        for (slot, &skill) in unit.skills().iter().enumerate() {
            text += &format!("{} {}\n", battle.tables().skills[skill].id, unit.cooldown(slot));
        }
        text.extend(unit.animation().skill().map(|skill| &*battle.tables().skills[skill].id));
    }
    text
}

/// Continues the frontier in `path`, takes its hero to each of `stops`, and stores it.
fn roam(mut battle: Battle, path: &Path, stops: &[f32]) {
    let provider = Layered::new(Database::open(path).unwrap(), battle.generator().unwrap());
    let mut streamer = Streamer::open(battle.world_mut(), provider).unwrap();
    let hero = battle.hero(PlayerId(0)).unwrap().id();
    for &x in stops {
        battle.world_mut().get_mut::<Position>(hero).unwrap().0.x = x;
        for _ in 0..90 {
            let arrivals = streamer.arrivals(battle.world()).unwrap().into_iter();
            let input =
                |it| Input { player: PlayerId(0), action: Action::Play(Command::Chunk(it)) };
            battle.step(&arrivals.map(input).collect::<Vec<_>>()).unwrap();
        }
    }
    streamer.commit(battle.world_mut()).unwrap();
    streamer.flush().unwrap();
    assert!(streamer.take_problems().is_empty());
}

fn survey(edits: &Edits, path: &Path) -> String {
    census::of_world(edits.battle("strip.toml"), Database::open_read_only(path).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, max_shrink_iters: 8, ..ProptestConfig::default() })]

    #[test]
    fn a_running_fight_is_the_same_under_shuffled_and_padded_tables(
        save in prop::sample::select(&SAVES[..]),
        ticks in 0..90_u32,
        seed: u64,
    ) {
        let mut first = Edits::new().battle(scenario_of(save));
        first.load(&released(save)).unwrap();
        play(&mut first, ticks);

        let mut second = Edits::new().shuffled(seed).battle(scenario_of(save));
        second.load(&first.world().save().unwrap()).unwrap();
        prop_assert_eq!(seen(&second), seen(&first));
        prop_assert!(second.world().load_warnings().is_empty());

        // Back under the first tables, where the padding is gone, it has the first one's future.
        let mut third = Edits::new().battle(scenario_of(save));
        third.load(&second.world().save().unwrap()).unwrap();
        [&mut first, &mut second, &mut third].into_iter().for_each(|battle| play(battle, 40));
        prop_assert_eq!(seen(&third), seen(&first));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3, max_shrink_iters: 2, ..ProptestConfig::default() })]

    #[test]
    fn a_frontier_is_the_same_though_its_tables_are_shuffled_between_visits(
        seeds: [u64; 2],
        stops in prop::array::uniform2(16.5..490_f32),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("strip.world");
        fs::copy(file("strip.world"), &path).unwrap();
        // It ends with chunks of the first release, and with chunks of two later orders.
        roam(Edits::new().battle("strip.toml"), &path, &stops[..1]);
        let (before, sorted) = (survey(&Edits::new(), &path), Edits::new().shuffled(seeds[0]));
        prop_assert_eq!(survey(&sorted, &path), before);

        roam(sorted.battle("strip.toml"), &path, &stops[1..]);
        prop_assert_eq!(survey(&Edits::new().shuffled(seeds[1]), &path), survey(&sorted, &path));
    }
}

#[test]
fn a_released_save_under_moved_rows_is_refused_until_its_tables_are_named() {
    let swapped = Edits::new().lines("characters", |lines| {
        let [goblin, slinger] = ["goblin,", "slinger,"]
            .map(|id| lines.iter().position(|line| line.starts_with(id)).unwrap());
        lines.swap(goblin, slinger);
    });
    let shuffled = Edits::new().shuffled(1);
    let all = SAVES.into_iter().map(|save| (save, &shuffled));
    for (save, edits) in all.chain([("dungeon-camp", &swapped)]) {
        let mut battle = edits.battle(scenario_of(save));
        let before = battle.world().checksum();
        let refusal = battle.load(&released(save));
        assert!(matches!(refusal, Err(LoadError::RowsMoved { .. })), "{save}: {refusal:?}");
        assert_eq!(battle.world().checksum(), before);

        battle.assume_saved_with(&Edits::new().tables());
        battle.load(&released(save)).unwrap();
        assert_same(&census::of(&battle), save);
        assert_eq!(battle.world().load_warnings(), [""; 0]);
        play(&mut battle, 20);
    }
}

#[test]
fn a_released_save_follows_a_change_of_balance_with_a_warning() {
    let mut setup = Edits::new().loader().load(file(&scenario_of("dungeon"))).unwrap();
    let goblin = setup.tables.characters.find("goblin").unwrap();
    setup.tables.characters[goblin].health = 777;
    let mut battle = setup.start().unwrap();
    battle.load(&released("dungeon-camp")).unwrap();
    let healths: Vec<_> = battle.units().of_character(goblin).map(|it| it.health().max).collect();
    assert!(!healths.is_empty() && healths.iter().all(|&max| max == 777), "{healths:?}");
    assert!(battle.world().load_warnings()[0].contains("by position"));
}

#[test]
fn tables_that_are_named_for_a_save_of_the_present_ones_are_refused() {
    let mut battle = Edits::new().battle(scenario_of("brawl"));
    battle.assume_saved_with(&Edits::new().lines("quests", |lines| lines.swap(1, 2)).tables());
    let refusal = battle.load(&released("brawl")).unwrap_err().to_string();
    assert!(refusal.contains("made with the present tables"), "{refusal}");
}

#[test]
fn a_released_frontier_is_backed_up_once_and_its_old_chunks_keep_the_tables_named_for_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, sorted) = (folder.path().join("strip.world"), Edits::new().shuffled(5));
    fs::copy(file("strip.world"), &path).unwrap();
    let mut battle = sorted.battle("strip.toml");
    battle.assume_saved_with(&Edits::new().tables());
    roam(battle, &path, &[]);
    roam(sorted.battle("strip.toml"), &path, &[]);
    assert_same(&survey(&Edits::new().shuffled(6), &path), "strip");

    let backup = folder.path().join("strip.world.bak");
    assert_same(&survey(&Edits::new(), &backup), "strip");
    let resident = Database::open_read_only(&backup).unwrap().read(Key::Resident).unwrap();
    assert!(SaveInfo::read(&resident.unwrap()).unwrap().row_names().is_none());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
