//! Recording fights, and playing them back.

use std::fs;
use std::path::Path;

use retick_battle::data::TeamId;
use retick_rewind::{Player, Recorder, Recording, Replay, Rewind, Rewindable, Rewinder};
use tempfile::NamedTempFile;

use super::bout::*;

fn record(path: &Path, battle: &mut Battle, recording: Recording, inputs: &[Vec<Input<Command>>]) {
    let mut recorder = Recorder::create(path, battle, recording).unwrap();
    for inputs in inputs {
        assert!(recorder.step(battle, inputs).unwrap().is_none());
    }
    recorder.finish(battle).unwrap();
}

fn open(file: &NamedTempFile, battle: Battle) -> Player<Battle> {
    Player::new(Replay::open(file).unwrap(), battle).unwrap()
}

fn keyframes_every(seconds: u64) -> Recording {
    Recording::inputs().keyframes(Some(Duration::from_secs(seconds)))
}

/// `dungeon`, where the goblins hit harder and see further.
fn with_other_tables() -> Battle {
    let mut setup = Loader::new().load("dungeon").unwrap();
    let goblin = setup.tables.characters.find("goblin").unwrap();
    setup.tables.characters[goblin].power += 1;
    setup.tables.characters[goblin].sight += 40.0;
    setup.start().unwrap()
}

#[test]
fn a_minute_of_two_busy_players_adds_under_20_kb_at_any_unit_count() {
    // Each turns five times a second, and swings twice.
    let act = |tick: u64, player: u32| {
        let action = match (tick + u64::from(player)) % 30 {
            _ if tick == 0 => Action::Enter { name: format!("Player {player}"), data: Vec::new() },
            7 => Action::Play(Command::Attack(Target::Ahead)),
            _ if tick.is_multiple_of(12) => {
                let way = retick::digest(format!("{tick} {player}").as_bytes());
                Action::Play(Command::Move(Direction(way as u16)))
            }
            _ => return None,
        };
        Some(Input { player: PlayerId(player), action })
    };
    let minute: Vec<Vec<_>> = (0..60 * RATE)
        .map(|tick| (0..2).filter_map(|player| act(tick, player)).collect())
        .collect();
    let file = NamedTempFile::new().unwrap();
    let [few, many] = [0, 150].map(|bystanders| {
        let [start, all] = [&minute[..0], &minute].map(|inputs| {
            let mut battle = fight("brawl");
            let mut crowd = battle.scenario().players.seats[2].hero.clone();
            crowd.character = battle.tables().characters.find("elder").unwrap();
            (crowd.count, crowd.team) = (bystanders, TeamId(0));
            if bystanders > 0 {
                assert_eq!(retick_battle::spawn(battle.world_mut(), &crowd).unwrap().len(), 150);
            }
            record(file.path(), &mut battle, Recording::inputs().keyframes(None), inputs);
            fs::metadata(&file).unwrap().len()
        });
        all - start
    });
    assert!(few < 20_000 && few.abs_diff(many) < 100, "{few} and {many} bytes");
}

#[test]
fn a_seek_either_way_gives_the_recorded_state_for_less_than_one_keyframe_interval() {
    /// Counts the steps taken. A cache is not state, and no load or restore resets it.
    #[derive(Default)]
    struct Steps(u64);
    let counting = || {
        let mut battle = fight("dungeon");
        battle.schedule_mut().add("count", |mut steps: CacheMut<Steps>| steps.0 += 1).unwrap();
        battle
    };
    let straight = Straight::run(&mut counting(), 20 * RATE);
    let file = NamedTempFile::new().unwrap();
    record(file.path(), &mut counting(), keyframes_every(2), &straight.inputs);
    let mut player = open(&file, counting());
    let steps = |player: &Player<Battle>| player.world().cache::<Steps>().map_or(0, |it| it.0);
    for tick in [1199, 1, 719, 718, 1200, 360, 359, 0, 901] {
        let before = steps(&player);
        player.seek(Tick(tick)).unwrap();
        assert_eq!(player.world().checksum(), straight.checksums[tick as usize]);
        assert!(steps(&player) - before < 2 * RATE);
    }
    assert!(steps(&player) > 2 * RATE);
}

#[test]
fn a_replay_plays_exactly_after_a_cell_is_edited_and_the_battle_gets_its_own_tables_back() {
    let straight = Straight::run(&mut fight("dungeon"), 150);
    let file = NamedTempFile::new().unwrap();
    record(file.path(), &mut fight("dungeon"), keyframes_every(1), &straight.inputs);
    let mut player = open(&file, with_other_tables());
    player.check_rules().unwrap();
    for checksum in &straight.checksums[1..] {
        assert!(player.step_forward().unwrap());
        assert_eq!(player.world().checksum(), *checksum);
    }
    let battle = player.close().unwrap();
    assert_eq!((battle.world().tick(), battle.rules()), (Tick(150), with_other_tables().rules()));
    assert!(battle.tables() == with_other_tables().tables());
}

#[test]
fn under_other_systems_or_without_its_content_a_replay_names_what_differs_and_ends_as_it_did() {
    let mut recorded = fight("dungeon");
    let straight = Straight::run(&mut fight("dungeon"), 150);
    let file = NamedTempFile::new().unwrap();
    record(file.path(), &mut recorded, keyframes_every(1), &straight.inputs);
    let mut unguided = fight("dungeon");
    unguided.schedule_mut().disable("navigation").unwrap();
    for (battle, cause) in [(unguided, "navigation"), (with_other_tables(), "Tables")] {
        let replay = Replay::open(&file).unwrap().without_content();
        let mut player = Player::new(replay, battle).unwrap();
        while player.step_forward().unwrap() {}
        assert!(player.divergence().unwrap().to_string().contains(cause), "{cause}");
        for unit in recorded.units() {
            assert_eq!(position(player.world(), unit.id()), unit.position());
        }
    }
}

#[test]
fn a_state_replay_outlives_a_change_of_tables() {
    let straight = Straight::run(&mut fight("dungeon"), 10 * RATE);
    let (file, mut battle) = (NamedTempFile::new().unwrap(), fight("dungeon"));
    let state = Recording::state().component::<Position>().event::<BattleEvent>();
    record(file.path(), &mut battle, state, &straight.inputs);
    let (mut player, mut events) = (open(&file, with_other_tables()), Vec::new());
    while player.step_forward().unwrap() {
        events.extend(player.game().events().iter().map(|event| (player.tick(), *event)));
    }
    assert_eq!(events, straight.events);
    for unit in battle.units() {
        assert_eq!(position(player.world(), unit.id()), unit.position());
    }
}

#[test]
fn a_rewind_of_the_whole_fight_is_cut_from_its_replay_and_a_rewind_of_one_hero_ends_it() {
    let (file, mut battle) = (NamedTempFile::new().unwrap(), fight("dungeon"));
    let hero = hero(&battle);
    let marker = Rewindable::new(["battle::Position"]);
    battle.world_mut().insert(hero, marker).unwrap();
    let mut recorder = Recorder::create(&file, &battle, keyframes_every(1)).unwrap();
    let mut rewinder = Rewinder::new();
    let mut last = None;
    for (way, rewind) in [(EAST, Rewind::world()), (Direction(0x4000), Rewind::marked())] {
        for _ in 0..90 {
            rewinder.record(battle.world()).unwrap();
            assert!(recorder.step(&mut battle, &play(Command::Move(way))).unwrap().is_none());
        }
        last = Some((battle.world().tick(), battle.world().checksum()));
        rewinder.start(battle.world(), rewind.back(Duration::from_secs(1))).unwrap();
        rewinder.advance(battle.world_mut(), Duration::from_secs(1)).unwrap();
    }
    let notice = recorder.step(&mut battle, &[]).unwrap().unwrap();

    let mut fresh = fight("dungeon");
    fresh.world_mut().register::<Rewindable>().unwrap();
    let mut player = open(&file, fresh);
    assert_eq!(player.replay().warnings(), [notice.to_string()]);
    while player.step_forward().unwrap() {}
    assert_eq!(Some((player.tick(), player.world().checksum())), last);
    assert_eq!(player.tick(), Tick(30 + 90));
}
