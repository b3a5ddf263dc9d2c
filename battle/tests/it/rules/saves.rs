use std::{env, fs, process};

use super::stage::*;

/// Set for the second process, to the file that it loads.
const SAVE_VARIABLE: &str = "RETICK_TEST_SAVE";

#[test]
fn a_save_made_a_second_before_a_recall_has_the_same_future_in_a_new_process() {
    let mut stage = Stage::new(
        "effects back: type=recall, seconds=3
        skills recall: aim=self, effects=back
        characters mage: kind=hero, health=100, speed=6, skills=recall",
    );
    stage.seat("mage", 20.5, 20.5);
    let mut fight = stage.start();
    let mage = fight.the("mage");
    let future = |fight: &mut Fight| {
        fight.run_to(240);
        fight.cast(0, Target::Ahead);
        // After the first of its four seconds it had walked 6 cells, and had yet to be hurt.
        assert_near(fight.at(mage), 26.5, 20.5);
        assert_eq!(fight.health(mage), 100);
        fight.run(60);
        format!("the future is {}", fight.world().checksum())
    };
    if let Some(path) = env::var_os(SAVE_VARIABLE) {
        fight.world_mut().load(&fs::read(path).unwrap()).unwrap();
        return println!("{}", future(&mut fight));
    }

    fight.send(Command::Move(EAST));
    fight.run_to(100);
    fight.hurt(mage, mage, 70);
    fight.run_to(180);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, fight.world().save().unwrap()).unwrap();
    let mut second = process::Command::new(env::current_exe().unwrap());
    second.args(["a_save_made_a_second_before_a_recall", "--nocapture"]);
    let printed = second.env(SAVE_VARIABLE, file.path()).output().unwrap().stdout;
    let printed = String::from_utf8(printed).unwrap();
    assert!(printed.contains(&future(&mut fight)), "{printed}");
}

#[test]
fn a_new_battle_loads_a_save_of_any_built_in_fight_and_has_its_future() {
    for name in ["stress", "brawl", "dungeon", "standstill"] {
        let start = || Loader::new().units(200).load(name).unwrap().start().unwrap();
        let mut first = start();
        let players = ScriptedPlayers::new(&first);
        let play = |battle: &mut Battle| {
            (0..300).for_each(|_| battle.step(&players.inputs(battle)).unwrap());
            battle.world().checksum()
        };
        for _ in 0..4 {
            let mut second = start();
            second.load(&first.world().save().unwrap()).unwrap();
            assert_eq!(play(&mut first), play(&mut second), "{name}");
        }
    }
}

#[test]
fn a_save_from_another_scenario_or_map_is_refused_and_changes_nothing() {
    let dungeon = |edit: fn(&mut Setup)| {
        let mut setup = Loader::new().load("dungeon").unwrap();
        edit(&mut setup);
        setup.start().unwrap()
    };
    let mut played = dungeon(|_| {});
    played.step(&[]).unwrap();
    let save = played.world().save().unwrap();

    let others: [fn(&mut Setup); 4] = [
        |it| it.scenario.objectives.push(it.scenario.objectives[0].clone()),
        |it| it.scenario.portals.push(it.scenario.portals[0].clone()),
        |it| it.scenario.waves.push(Default::default()),
        |it| it.scenario.tick_rate = 30,
    ];
    for edit in others {
        let mut other = dungeon(edit);
        let before = other.world().checksum();
        assert!(matches!(other.load(&save), Err(LoadError::OtherScenario)));
        assert_eq!(other.world().checksum(), before);
    }
    let mut elsewhere = dungeon(|it| it.map = map::Map::empty(200, 200).unwrap());
    assert!(matches!(elsewhere.load(&save), Err(LoadError::OtherMap)));

    let mut reseeded = dungeon(|it| {
        it.scenario.seed += 1;
        it.scenario.spawns.pop();
    });
    reseeded.load(&save).unwrap();
    assert_eq!(reseeded.world().checksum(), played.world().checksum());
    reseeded.step(&[]).unwrap();
}

#[test]
fn a_character_added_after_a_save_can_die_and_be_counted() {
    let old = Loader::new().load("dungeon").unwrap();
    let mut new = old.clone();
    let goblin = new.tables.characters.find("goblin").unwrap();
    let mut row = new.tables.characters[goblin].clone();
    row.id = "hobgoblin".into();
    let character = new.tables.characters.push(row);
    new.scenario.objectives[0].when = data::Condition::Killed { character, count: 1 };
    let mut newcomer = new.scenario.spawns[0].clone();
    (newcomer.character, newcomer.count) = (character, 1);

    let mut fight = Fight::new(new.start().unwrap());
    fight.load(&old.start().unwrap().world().save().unwrap()).unwrap();
    fight.run(1);
    assert!(!fight.objectives().next().unwrap().1);
    let unit = spawn(fight.world_mut(), &newcomer).unwrap()[0];
    fight.hurt(unit, unit, 100_000);
    fight.run(2);
    assert!(fight.objectives().next().unwrap().1);
}
