//! Replays that are played under other rules than they were recorded under, and baking.

use std::fs;
use std::path::Path;
use std::time::Duration;

use retick::prelude::*;
use retick_rewind::{Player, Recording, Replay, ReplayError, ReplayKind};

use crate::duel::*;
use crate::replay::{keyframes, open, record, scratch_file, state};

fn open_in(path: &Path, duel: Duel) -> Player<Duel> {
    Player::new(Replay::open(path).unwrap(), duel).unwrap()
}

/// Rules under which the players drift east, from this tick on.
fn windy_from(tick: u64) -> Duel {
    let mut duel = Duel::new();
    let wind = move |mut all: Query<&mut Position>, time: Res<Time>| {
        if time.now().raw() > tick * Ticks::ONE.raw() {
            all.iter_mut().for_each(|position| position.x += 0.5);
        }
    };
    // Events are stamped with the end of their stage, so that stage is left as it is.
    duel.schedule.add_stage("weather").unwrap();
    duel.schedule.add_to("weather", "wind", wind).unwrap();
    duel
}

#[test]
fn a_replay_is_exact_while_its_checksums_come_out_whatever_the_digest_says() {
    let (_dir, path) = scratch_file();
    record(&path, Duel::new(), keyframes(60), 150, script);
    let mut player = open_in(&path, windy_from(1000));
    assert!(player.check_rules().unwrap_err().to_string().contains("`wind` is new"));
    for checksum in &straight_run(150).0[1..] {
        assert!(player.step_forward().unwrap());
        assert_eq!(player.world().checksum(), *checksum);
    }
    assert!(player.is_exact() && player.divergence().is_none());
}

#[test]
fn a_replay_that_strays_plays_every_tick_and_is_put_back_on_each_keyframe_and_at_its_end() {
    let (_dir, path) = scratch_file();
    record(&path, Duel::new(), keyframes(120), 290, script);
    let (mut player, (checksums, _)) = (open_in(&path, windy_from(130)), straight_run(290));
    let mut shown = vec![player.world().checksum()];
    for tick in 1..=290 {
        assert!(player.step_forward().unwrap());
        shown.push(player.world().checksum());
        assert_eq!((player.tick().0, player.is_exact()), (tick, tick < 180));
    }
    let right: Vec<_> = (135..=290).filter(|&tick| shown[tick] == checksums[tick]).collect();
    assert_eq!(right, [240, 290]);
    let said = player.divergence().unwrap().to_string();
    assert!(
        ["not exact", "`wind`", "tick 180", "each keyframe"].iter().all(|it| said.contains(it))
    );

    for tick in [289, 3, 239, 240, 241, 100, 290] {
        player.seek(Tick(tick)).unwrap();
        assert_eq!(player.world().checksum(), shown[tick as usize], "tick {tick}");
    }
    for tick in (200..290).rev() {
        assert!(player.step_back().unwrap());
        assert_eq!(player.world().checksum(), shown[tick], "tick {tick}");
    }
}

#[test]
fn a_keyframe_between_two_checksums_corrects_it_too() {
    let (_dir, path) = scratch_file();
    let often = Recording::inputs().keyframes(Some(Duration::from_millis(250)));
    record(&path, Duel::new(), often, 50, script);
    let mut player = open_in(&path, windy_from(0));
    (0..15).for_each(|_| assert!(player.step_forward().unwrap()));
    assert_eq!(player.world().checksum(), straight_run(15).0[15]);
    assert_eq!(player.divergence().unwrap().tick, Tick(15));
}

#[test]
fn a_tick_that_is_sought_between_two_checksums_does_not_pass_for_exact() {
    let (_dir, path) = scratch_file();
    record(&path, Duel::new(), keyframes(120), 200, script);
    let mut player = open_in(&path, windy_from(125));
    player.seek(Tick(100)).unwrap();
    assert!(player.is_exact());
    player.seek(Tick(140)).unwrap();
    assert_eq!((player.tick(), player.is_exact()), (Tick(140), false));
}

#[test]
fn with_no_keyframes_it_plays_to_its_end_and_says_that_it_cannot_be_corrected() {
    let (_dir, path) = scratch_file();
    record(&path, Duel::new(), Recording::inputs().keyframes(None), 150, script);
    let mut player = open_in(&path, windy_from(0));
    while player.step_forward().unwrap() {}
    assert_eq!((player.tick(), player.replay().keyframes().count()), (Tick(150), 1));
    assert!(player.divergence().unwrap().to_string().contains("cannot be corrected"));
}

#[test]
fn rules_that_cannot_step_the_recorded_state_still_show_its_keyframes() {
    #[derive(Resource)]
    struct Weather(u32);

    let (_dir, path) = scratch_file();
    let recorded = record(&path, Duel::new(), keyframes(60), 100, script);
    let mut duel = Duel::new();
    duel.world.insert_resource(Weather(0));
    duel.schedule.add("weather", |mut weather: ResMut<Weather>| weather.0 += 1).unwrap();
    let mut player = open_in(&path, duel);
    let shown = std::iter::from_fn(|| player.step_forward().unwrap().then(|| player.tick().0));
    assert_eq!(shown.collect::<Vec<_>>(), [60, 100]);
    assert_eq!((player.game().position(1), player.is_exact()), (recorded.position(1), false));
}

#[test]
fn a_baked_replay_shows_what_was_played_under_any_rules_and_remembers_if_that_was_not_exact() {
    let (dir, path) = scratch_file();
    let baked = dir.path().join("baked.replay");
    record(&path, Duel::new(), keyframes(60).metadata("a duel"), 100, script);
    for (wind, is_exact) in [(1000, true), (0, false)] {
        let mut played = Vec::new();
        let mut player = open_in(&path, windy_from(wind));
        player.seek(Tick(70)).unwrap();
        player.bake(&baked, &state(), |player| played.push(player.game().position(0))).unwrap();

        let mut player = open_in(&baked, windy_from(30));
        let replay = player.replay();
        assert_eq!((replay.kind(), replay.header().metadata()), (ReplayKind::State, "a duel"));
        assert_eq!((player.is_exact(), replay.warnings().is_empty()), (is_exact, is_exact));
        for position in &played {
            assert!(player.step_forward().unwrap());
            assert_eq!(player.game().position(0), *position);
        }
        assert_eq!((player.tick(), player.game().steps), (Tick(100), 0));
    }
}

#[test]
fn a_baking_that_fails_leaves_the_old_file_and_no_other() {
    let (dir, path) = scratch_file();
    let baked = dir.path().join("baked.replay");
    record(&path, Duel::new(), Recording::inputs(), 100, script);
    fs::write(&baked, "kept").unwrap();
    let refusal = open(&path).bake(&baked, &Recording::inputs(), |_| {});
    assert!(matches!(refusal, Err(ReplayError::NotState)));

    let mut duel = Duel::new();
    duel.schedule.remove("walk").unwrap();
    duel.schedule.add_before("fly", "walk", || {}).unwrap();
    let desync = open_in(&path, duel).bake(&baked, &state(), |_| {});
    assert!(matches!(desync, Err(ReplayError::Desync { .. })));
    assert_eq!(fs::read(baked).unwrap(), b"kept");
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 2);
}
