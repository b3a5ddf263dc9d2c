//! Saves that another process goes on from. Each test runs itself again as that process.

use std::path::Path;
use std::{env, fs, process};

use retick::Checksum;

use super::bout::*;

const SAVE: &str = "RETICK_TEST_SAVE";

/// Has a new process run the present test, which finds `save` in its environment and answers by
/// overwriting it.
fn in_a_new_process(save: &Path) {
    let test = std::thread::current().name().unwrap().to_owned();
    let mut command = process::Command::new(env::current_exe().unwrap());
    let output = command.args(["--exact", &test]).env(SAVE, save).output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
}

/// If this is the new process: loads the save, plays, and saves over it.
fn go_on_if_asked(scenario: &str, play: impl FnOnce(&mut Battle)) -> bool {
    let Some(path) = env::var_os(SAVE) else { return false };
    let mut battle = fight(scenario);
    battle.world_mut().load(&fs::read(&path).unwrap()).unwrap();
    play(&mut battle);
    fs::write(path, battle.world().save().unwrap()).unwrap();
    true
}

fn checksum_of(save: &Path, battle: &mut Battle) -> Checksum {
    battle.world_mut().load(&fs::read(save).unwrap()).unwrap();
    battle.world().checksum()
}

#[test]
fn a_recall_goes_back_three_seconds_and_a_save_from_a_second_before_has_the_same_future() {
    const RECALL: u64 = 4 * RATE;
    /// Returns the hero's place and health before each step.
    fn walk_and_recall(battle: &mut Battle, until: u64) -> Vec<(Vec2, i32)> {
        let recall = battle.tables().skills.find("recall").unwrap();
        let slot = battle.hero(ONE).unwrap().skills().iter().position(|it| *it == recall).unwrap();
        let from = battle.world().tick().0;
        let step = |tick| {
            let hero = battle.hero(ONE).unwrap();
            let was = (hero.position(), hero.health().current);
            let inputs = match tick {
                0 => play(Command::Move(EAST)),
                150 => play(Command::Stop),
                RECALL => play(Command::Cast { slot: slot as u8, target: Target::Ahead }),
                _ => Vec::new(),
            };
            if tick == 2 * RATE {
                let hero = hero.id();
                battle.world_mut().get_mut::<Health>(hero).unwrap().current -= 300;
            }
            battle.step(&inputs).unwrap();
            was
        };
        (from..until).map(step).collect()
    }
    if go_on_if_asked("dungeon", |battle| drop(walk_and_recall(battle, RECALL + RATE))) {
        return;
    }
    let (folder, mut battle) = (tempfile::tempdir().unwrap(), fight("dungeon"));
    let save = folder.path().join("before.save");
    let mut path = walk_and_recall(&mut battle, RECALL - RATE);
    fs::write(&save, battle.world().save().unwrap()).unwrap();
    path.extend(walk_and_recall(&mut battle, RECALL + RATE));

    let at = |tick: u64| path[tick as usize];
    let (then, before, after) = (at(RECALL - 3 * RATE), at(RECALL), at(RECALL + 2));
    // The trail has a sample every tenth of a second, in which the hero walks half a cell.
    assert!(
        after.0.distance(then.0) < 0.6 && before.0.distance(then.0) > 3.0,
        "{then:?} {after:?}"
    );
    assert!(after.1 == then.1 && before.1 < then.1);

    in_a_new_process(&save);
    assert_eq!(checksum_of(&save, &mut fight("dungeon")), battle.world().checksum());
}

#[test]
fn a_fight_that_moves_to_a_new_process_at_every_tick_has_the_same_future() {
    const TICKS: usize = 60;
    if go_on_if_asked("dungeon", |battle| drop(Straight::run(battle, 1))) {
        return;
    }
    let (folder, mut battle) = (tempfile::tempdir().unwrap(), fight("dungeon"));
    while battle.statistics().hits < 3 {
        assert!(battle.world().tick().0 < 60 * RATE);
        Straight::run(&mut battle, 30);
    }
    let save = folder.path().join("relay.save");
    fs::write(&save, battle.world().save().unwrap()).unwrap();
    let straight = Straight::run(&mut battle, TICKS as u64);
    assert!(straight.events.iter().any(|(_, event)| matches!(event, BattleEvent::Hit { .. })));
    for expected in &straight.checksums[1..] {
        in_a_new_process(&save);
        assert_eq!(checksum_of(&save, &mut battle), *expected);
    }
}
