use std::path::{Path, PathBuf};
use std::time::Duration;

use retick::prelude::*;
use retick_rewind::{
    Action, Game, History, Input, Pace, Player, PlayerId, Recorder, Recording, Replay, ReplayError,
    ReplayHeader, ReplayKind, ReplayWriter, Stopped,
};
use tempfile::TempDir;

use crate::duel::*;

pub(crate) fn scratch_file() -> (TempDir, PathBuf) {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("duel.replay");
    (dir, path)
}

pub(crate) fn record(
    path: &Path,
    mut duel: Duel,
    recording: Recording,
    ticks: u64,
    script: impl Fn(u64) -> Vec<Input<Command>>,
) -> Duel {
    let mut recorder = Recorder::create(path, &duel, recording).unwrap();
    for tick in 0..ticks {
        assert!(recorder.step(&mut duel, &script(tick)).unwrap().is_none());
    }
    recorder.finish(&duel).unwrap();
    duel
}

pub(crate) fn open(path: &Path) -> Player<Duel> {
    Player::new(Replay::open(path).unwrap(), Duel::new()).unwrap()
}

pub(crate) fn state() -> Recording {
    Recording::state().component::<Position>().event::<Hit>()
}

pub(crate) fn keyframes(ticks: u64) -> Recording {
    Recording::inputs().keyframes(Some(Duration::from_secs(ticks / RATE)))
}

fn under_other_rules() -> Duel {
    let mut duel = Duel::new();
    duel.schedule.disable("walk").unwrap();
    duel
}

#[test]
fn an_input_replay_plays_every_tick_as_it_was() {
    let (_dir, path) = scratch_file();
    record(&path, Duel::new(), Recording::inputs().metadata("a \"duel\"\n"), 200, script);
    let (mut player, (checksums, _)) = (open(&path), straight_run(200));
    let replay = player.replay();
    assert_eq!(
        (replay.kind(), replay.start(), replay.end()),
        (ReplayKind::Inputs, Tick(0), Tick(200))
    );
    assert_eq!(replay.header().metadata(), "a \"duel\"\n");
    assert!(replay.warnings().is_empty() && Replay::is_replay(&path));
    for (tick, checksum) in checksums.iter().enumerate() {
        assert_eq!(player.world().checksum(), *checksum);
        assert_eq!(player.step_forward().unwrap(), tick < 200);
    }
}

#[test]
fn any_tick_of_an_hour_is_reached_within_one_keyframe_interval() {
    let (_dir, path) = scratch_file();
    let (hour, mut duel) = (3600 * RATE, Duel::new());
    let mut recorder = Recorder::create(&path, &duel, Recording::inputs()).unwrap();
    let mut expected = Vec::new();
    for tick in 0..hour {
        let inputs = if tick % 50 == 0 { script(tick) } else { Vec::new() };
        recorder.step(&mut duel, &inputs).unwrap();
        if tick % 10_007 == 598 || tick == hour - 1 {
            expected.push((duel.world.tick(), duel.world.checksum()));
        }
    }
    recorder.finish(&duel).unwrap();
    expected.sort_by_key(|(tick, _)| dice("order", tick.0));
    let mut player = open(&path);
    for (tick, checksum) in expected {
        let steps = player.game().steps;
        player.seek(tick).unwrap();
        assert_eq!(player.world().checksum(), checksum);
        assert!(player.game().steps - steps < 10 * RATE);
    }
    assert!(matches!(player.seek(Tick(hour + 1)), Err(ReplayError::OutOfRange { .. })));
}

#[test]
fn a_minute_of_two_players_adds_under_20_kb_at_any_unit_count() {
    let (_dir, path) = scratch_file();
    let size = |units: u32, ticks| {
        let recording = Recording::inputs().keyframes(None);
        // Most stand still, which keeps the test quick.
        let mut duel = Duel::new().with_crowd(units / 100);
        duel.world.spawn_batch((0..units).map(|i| Position { x: i as f32, y: 0.0 }));
        record(&path, duel, recording, ticks, script);
        std::fs::metadata(&path).unwrap().len()
    };
    let [few, many] = [0, 100_000].map(|units| size(units, 60 * RATE) - size(units, 0));
    assert!(few < 20_000 && few.abs_diff(many) < 100, "{few} and {many} bytes");
}

#[test]
fn playing_backwards_shows_every_tick_for_a_few_steps_each() {
    let (_dir, path) = scratch_file();
    record(&path, Duel::new(), keyframes(300), 700, script);
    let (mut player, (checksums, _)) = (open(&path), straight_run(700));
    player.seek(Tick(700)).unwrap();
    for tick in (0..700).rev() {
        assert!(player.step_back().unwrap());
        assert_eq!(player.world().checksum(), checksums[tick]);
    }
    assert!(!player.step_back().unwrap());
    assert!(player.game().steps < 3 * 700, "{} steps", player.game().steps);
}

#[test]
fn scrubbing_to_and_fro_always_shows_the_recorded_state() {
    let (_dir, path) = scratch_file();
    record(&path, Duel::new(), keyframes(180), 500, script);
    let (mut player, (checksums, _)) = (open(&path), straight_run(500));
    for turn in 0..400 {
        let reach = [3, 40, 500][turn as usize % 3];
        let tick = (player.tick().0 + dice("scrub", turn) % (2 * reach)).saturating_sub(reach);
        player.seek(Tick(tick.min(500))).unwrap();
        assert_eq!(player.world().checksum(), checksums[tick.min(500) as usize]);
    }
}

#[test]
fn both_kinds_pause_change_speed_and_run_backwards() {
    let (_dir, path) = scratch_file();
    for recording in [Recording::inputs(), state()] {
        record(&path, Duel::new(), recording, 100, script);
        let mut player = open(&path);
        let mut after = |speed: f32, paused: bool, frames: u32| {
            player.set_speed(speed).unwrap();
            player.set_paused(paused);
            (0..frames).for_each(|_| player.advance(ticks(1.0), |_| {}).unwrap());
            (player.tick().0, player.fraction())
        };
        assert_eq!(after(1.0, false, 10), (10, 1.0));
        assert_eq!(after(1.0, true, 10), (10, 1.0));
        assert_eq!(after(4.0, false, 10), (50, 1.0));
        assert_eq!(after(0.25, false, 9), (53, 0.25));
        assert_eq!(after(-2.0, false, 10), (33, 1.0));
        assert_eq!(after(0.0, false, 10).0, 33);
        assert_eq!(after(-9.0, false, 10).0, 0);
        assert_eq!(after(f32::MAX, false, 1).0, 100);
        assert!(player.set_speed(f32::NAN).is_err());
    }
}

#[test]
fn in_game_time_ten_slow_ticks_merge_into_one_frame_and_no_shot_is_lost() {
    let (_dir, path) = scratch_file();
    let slow = |tick| match tick {
        0 => vec![play(0, Command::Scale(0.1)), play(0, Command::Shoot)],
        200 => vec![play(0, Command::Scale(0.0)), play(0, Command::Shoot)],
        250 => vec![play(0, Command::Scale(1.0)), play(0, Command::Shoot)],
        _ => vec![play(0, Command::Shoot)],
    };
    for recording in [Recording::inputs(), state()] {
        record(&path, Duel::new(), recording, 300, slow);
        let mut player = open(&path);
        player.set_pace(Pace::GameTime);
        let (mut hits, mut shown) = (0, Vec::new());
        while player.tick() < Tick(300) {
            player.advance(ticks(1.0), |world| hits += world.events::<Hit>().len()).unwrap();
            shown.push(player.tick().0);
        }
        assert_eq!(hits as u64, 300 - (FLIGHT - 1));
        assert!(shown[2..19].windows(2).all(|pair| pair[1] - pair[0] == 10), "{shown:?}");
        assert!((69..=72).contains(&shown.len()), "{shown:?}");

        player.seek(Tick(150)).unwrap();
        player.set_speed(-1.0).unwrap();
        player.advance(ticks(1.0), |_| panic!("no event is told backwards")).unwrap();
        assert_eq!(player.tick(), Tick(140));
    }
}

#[test]
fn a_system_that_changed_under_the_same_name_is_caught_by_the_next_checksum() {
    let (_dir, path) = scratch_file();
    record(&path, Duel::new(), Recording::inputs(), 150, script);
    let mut duel = Duel::new();
    duel.schedule.remove("walk").unwrap();
    duel.schedule.add_before("fly", "walk", || {}).unwrap();
    let mut player = Player::new(Replay::open(&path).unwrap(), duel).unwrap();
    let error = player.seek(Tick(149)).unwrap_err();
    assert!(matches!(error, ReplayError::Desync { tick: Tick(60), .. }), "{error}");
}

#[test]
fn a_state_replay_plays_its_chosen_parts_with_no_game_at_all() {
    let (_dir, path) = scratch_file();
    record(&path, Duel::new(), state(), 200, script);
    let mut world = World::new();
    world.register::<Position>().unwrap();
    world.register_event::<Hit>().unwrap();
    let mut player = Player::view(Replay::open(&path).unwrap(), world).unwrap();
    let mut duel = Duel::new();
    for tick in 0..200 {
        duel.step(&script(tick)).unwrap();
        assert!(player.step_forward().unwrap());
        assert_eq!(player.world().events::<Hit>(), duel.world.events::<Hit>());
        for entity in duel.players {
            assert_eq!(player.world().get::<Position>(entity), duel.world.get(entity));
            assert_eq!(player.world().get::<Health>(entity), None);
        }
    }
    let mut player = Player::new(Replay::open(&path).unwrap(), under_other_rules()).unwrap();
    player.seek(Tick(200)).unwrap();
    assert_eq!((player.game().position(1), player.game().steps), (duel.position(1), 0));
}

#[test]
fn a_viewer_shows_keyframes_without_the_types_that_it_lacks_and_names_them() {
    let (_dir, path) = scratch_file();
    let duel = record(&path, Duel::new(), keyframes(60), 60, script);
    let mut world = World::new();
    world.register::<Position>().unwrap();
    let mut player = Player::view(Replay::open(&path).unwrap(), world).unwrap();
    assert!(player.step_forward().unwrap());
    assert_eq!(player.world().get(duel.players[1]), Some(&duel.position(1)));
    assert!(player.left_out().any(|name| name == "Health"));
    assert!(matches!(player.seek(Tick(1)), Err(ReplayError::RulesDiffer(_))));
}

#[test]
fn a_rewind_while_recording_adds_a_cut_and_the_last_branch_wins() {
    let (_dir, path) = scratch_file();
    for recording in [keyframes(60), state()] {
        let (mut duel, mut history) = (Duel::new(), History::new(400));
        let mut recorder = Recorder::create(&path, &duel, recording).unwrap();
        let mut branch = Vec::new();
        for (salt, back_to, until) in [(0, 0, 50), (1, 0, 200), (2, 130, 190), (3, 45, 140)] {
            if salt > 0 {
                history.restore(&mut duel.world, Tick(back_to)).unwrap();
            }
            branch.truncate(back_to as usize);
            for tick in back_to..until {
                history.record(&duel.world).unwrap();
                assert!(recorder.step(&mut duel, &script(tick + 1000 * salt)).unwrap().is_none());
                branch.push(duel.position(0));
            }
        }
        recorder.finish(&duel).unwrap();
        let mut player = open(&path);
        assert_eq!(player.replay().end(), Tick(140));
        for position in &branch {
            player.step_forward().unwrap();
            assert_eq!(player.game().position(0), *position);
        }
        player.seek(Tick(0)).unwrap();
        player.seek(Tick(125)).unwrap();
        assert_eq!(player.game().position(0), branch[124]);
    }
}

#[test]
fn any_other_edit_ends_the_recording_with_one_notice_and_the_game_plays_on() {
    let (_dir, path) = scratch_file();
    type Edit = fn(&mut Duel);
    let edits: [(Edit, &str); 3] = [
        (|duel| duel.world.get_mut::<Health>(duel.players[0]).unwrap().current = 1, "edited from"),
        (|duel| duel.step(&[]).unwrap(), "edited from"),
        (|duel| duel.schedule.disable("fly").unwrap(), "fly"),
    ];
    for (edit, cause) in edits {
        let mut duel = Duel::new();
        let mut recorder = Recorder::create(&path, &duel, Recording::inputs()).unwrap();
        let mut notices: Vec<Stopped> = Vec::new();
        for tick in 0..100 {
            if tick == 70 {
                edit(&mut duel);
            }
            notices.extend(recorder.step(&mut duel, &script(tick)).unwrap());
        }
        assert!(!recorder.is_recording() && duel.world.tick() >= Tick(100));
        let [notice] = &notices[..] else { panic!("{notices:?}") };
        assert!(notice.to_string().contains(cause), "{notice}");
        let mut player = open(&path);
        assert_eq!(player.replay().warnings(), [notice.to_string()]);
        player.seek(player.replay().end()).unwrap();
        assert_eq!(player.world().checksum(), straight_run(70).0[70]);
    }
}

#[test]
fn a_relay_records_bytes_with_late_checksums_and_garbage_is_skipped() {
    let (_dir, path) = scratch_file();
    let header = ReplayHeader::new(Duel::new().rules(), RATE as u32);
    let (checksums, _) = straight_run(200);
    let mut writer = ReplayWriter::create(&path, &header, Tick(0), Vec::new()).unwrap();
    let from_peer = |action| Input { player: PlayerId(7), action };
    for tick in 0..200 {
        let mut inputs = vec![
            from_peer(Action::Play(vec![0xff; 3])),
            from_peer(Action::Join { name: "Zoë".into(), data: vec![1, 2] }),
        ];
        for Input { player, action } in script(tick) {
            let Action::Play(command) = action else { unreachable!() };
            let action = Action::Play(postcard::to_stdvec(&command).unwrap());
            inputs.push(Input { player, action });
        }
        writer.inputs(Tick(tick), &inputs).unwrap();
        if let Some(late) = tick.checked_sub(20) {
            let wrong = u64::from(late == 170);
            let checksum = retick::Checksum::from_bits(checksums[late as usize].to_bits() ^ wrong);
            writer.checksum(Tick(late), checksum).unwrap();
        }
    }
    assert!(matches!(writer.inputs(Tick(201), &[]), Err(ReplayError::OutOfRange { .. })));
    assert!(matches!(
        writer.checksum(Tick(201), checksums[0]),
        Err(ReplayError::OutOfRange { .. })
    ));
    let huge = [from_peer(Action::Play(vec![0; 9 << 20]))];
    assert!(matches!(writer.inputs(Tick(200), &huge), Err(ReplayError::TooLarge { .. })));
    writer.finish().unwrap();

    let mut player = open(&path);
    player.seek(Tick(169)).unwrap();
    assert!(matches!(player.step_forward(), Err(ReplayError::Desync { tick: Tick(170), .. })));
    player.seek(Tick(0)).unwrap();
    assert_eq!(player.world().checksum(), checksums[0]);
}

#[test]
fn a_rewind_with_no_step_after_it_is_cut_when_the_recording_ends() {
    let (_dir, path) = scratch_file();
    for (recording, edits_rules) in [(keyframes(60), false), (state(), false), (state(), true)] {
        let (mut duel, mut history) = (Duel::new(), History::new(100));
        let mut recorder = Recorder::create(&path, &duel, recording).unwrap();
        for tick in 0..100 {
            history.record(&duel.world).unwrap();
            recorder.step(&mut duel, &script(tick)).unwrap();
        }
        history.restore(&mut duel.world, Tick(40)).unwrap();
        let position = duel.position(0);
        if edits_rules {
            duel.schedule.disable("fly").unwrap();
            let notice = recorder.step(&mut duel, &[]).unwrap();
            assert!(matches!(notice, Some(Stopped::RulesEdited(Tick(40), _))), "{notice:?}");
        }
        recorder.finish(&duel).unwrap();
        let mut player = open(&path);
        while player.step_forward().unwrap() {}
        assert_eq!((player.tick(), player.game().position(0)), (Tick(40), position));
    }
}

#[test]
fn a_notice_is_not_lost_to_a_step_that_fails() {
    let (_dir, path) = scratch_file();
    let (mut duel, mut history) = (Duel::new(), History::new(1));
    let mut recorder = Recorder::create(&path, &duel, Recording::inputs()).unwrap();
    history.record(&duel.world).unwrap();
    duel.schedule.add("fail", || Err::<(), _>(std::io::Error::other("no"))).unwrap();
    assert!(recorder.step(&mut duel, &[]).is_err());
    duel.schedule.remove("fail").unwrap();
    history.restore(&mut duel.world, Tick(0)).unwrap();
    assert!(matches!(recorder.step(&mut duel, &[]), Ok(Some(Stopped::RulesEdited(..)))));
}

#[test]
fn zeros_that_begin_at_any_byte_leave_what_a_file_cut_there_would() {
    let (_dir, path) = scratch_file();
    record(&path, Duel::new(), keyframes(120), 130, script);
    let sound = std::fs::read(&path).unwrap();
    let end_of = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        let mut replay = Replay::open(&path).ok()?;
        replay.check().unwrap();
        Some((replay.end(), replay.keyframes().count(), replay.warnings().len()))
    };
    for lost in (12..sound.len() - 4).filter(|at| sound[*at] != 0) {
        let mut zeroed = sound.clone();
        zeroed[lost..].fill(0);
        assert_eq!(end_of(&zeroed), end_of(&sound[..lost]), "from byte {lost}");
    }
}
