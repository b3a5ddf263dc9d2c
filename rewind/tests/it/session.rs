//! One main loop for a local game and a replay.

use std::path::Path;

use retick::prelude::*;
use retick_rewind::{
    Delivery, History, Hooks, NextTick, PlayState, Player, Recording, Replay, Rewind, Rewindable,
    Rewinder, Session, SessionBuilder, SessionError, Stopped,
};

use crate::duel::{Bullet, Command, Duel, FLIGHT, Hit, Position, script, straight_run, ticks};

/// Plays the script for both players.
#[derive(Default)]
struct Scripted {
    horizon: Option<Tick>,
}

impl Hooks<Duel> for Scripted {
    type Error = SessionError;

    fn before_step(&mut self, next: NextTick<'_, Duel>) -> Result<(), SessionError> {
        self.horizon = Some(next.horizon);
        next.inputs.extend(script(next.game.world.tick().0));
        Ok(())
    }
}

fn watched(mut session: Session<Duel>) -> Session<Duel> {
    session.watch::<Hit>(Delivery::Confirmed);
    session.interpolate::<Position>();
    session
}

fn builder() -> SessionBuilder {
    SessionBuilder::new().history(History::new(200)).rewinder(Rewinder::new())
}

fn local() -> Session<Duel> {
    watched(builder().start(Duel::new()).unwrap())
}

fn play_script(session: &mut Session<Duel>, until: u64) {
    while session.tick().0 < until {
        session.step_with(&mut Scripted::default()).unwrap();
    }
}

fn hits(session: &mut Session<Duel>) -> Vec<(Tick, Hit)> {
    session.drain_events::<Hit>().map(|notice| (notice.tick, notice.event)).collect()
}

/// Where the first player was a tick ago, and where it is.
fn stride(session: &Session<Duel>) -> [f32; 2] {
    let (before, now) = session.between::<Position>(session.game().players[0]).unwrap();
    [before.x, now.x]
}

fn record(path: &Path, until: u64) {
    let mut session = Session::new(Duel::new());
    session.start_recording(path, Recording::inputs()).unwrap();
    play_script(&mut session, until);
    session.finish_recording().unwrap();
}

#[test]
fn frames_of_any_length_give_the_same_fight_and_each_event_once() {
    let (mut session, mut heard) = (local(), Vec::new());
    for length in [0.3, 0.3, 2.5, 7.0, 0.0, 1.0].repeat(10) {
        session.advance_with(ticks(length), &mut Scripted::default()).unwrap();
        heard.extend(hits(&mut session));
    }
    assert!((110..=111).contains(&session.tick().0));
    let (checksums, expected) = straight_run(session.tick().0);
    assert_eq!(Some(&session.world().checksum()), checksums.last());
    assert!(heard == expected && heard.len() > 5);
}

#[test]
fn an_input_waits_for_the_next_tick_and_a_view_is_between_the_last_two() {
    let mut session = local();
    session.send(Command::Walk(2, 0)).unwrap();
    assert_eq!(session.advance(ticks(0.5)).unwrap(), 0);
    assert_eq!(stride(&session), [0.0, 0.0]);
    assert_eq!(session.advance(ticks(2.75)).unwrap(), 3);
    assert_eq!(stride(&session), [4.0, 6.0]);
    assert!((session.fraction() - 0.25).abs() < 1e-3);

    session.set_paused(true).unwrap();
    assert_eq!((session.advance(ticks(5.0)).unwrap(), session.fraction()), (0, 1.0));
    session.set_paused(false).unwrap();
    session.set_speed(2.0).unwrap();
    assert_eq!(session.advance(ticks(2.0)).unwrap(), 4);

    let player = session.game().players[0];
    session.game_mut().unwrap().world.get_mut::<Position>(player).unwrap().x = 100.0;
    session.step().unwrap();
    assert_eq!(stride(&session), [100.0, 102.0]);
}

#[test]
fn a_seek_is_exact_and_brings_no_events_and_no_stale_input() {
    let ((checksums, expected), mut session) = (straight_run(100), local());
    play_script(&mut session, 100);
    hits(&mut session);
    session.send(Command::Walk(3, 3)).unwrap();
    let (last_hit, _) = *expected.last().unwrap();
    for tick in [Tick(0), last_hit, Tick(100), Tick(40)] {
        session.seek(tick).unwrap();
        assert_eq!(session.world().checksum(), checksums[tick.0 as usize]);
        assert_eq!((hits(&mut session), stride(&session)[0]), (vec![], stride(&session)[1]));
    }
    assert!(matches!(session.seek(Tick(101)), Err(SessionError::History(_))));

    play_script(&mut session, 70);
    assert_eq!(session.span(), Some(Tick(0)..=Tick(70)));
    assert_eq!(session.world().checksum(), checksums[70]);
    let again: Vec<_> = expected.into_iter().filter(|(at, _)| (41..=70).contains(&at.0)).collect();
    assert_eq!(hits(&mut session), again);
}

#[test]
fn what_a_seek_removes_and_brings_back_is_reported() {
    let (mut session, mut sprites) = (local(), SideTable::<()>::new());
    let mut sync = |session: &Session<Duel>| {
        let changes = session.sync::<With<Bullet>, _>(&mut sprites);
        (changes.appeared.len(), changes.vanished.len())
    };
    session.send(Command::Shoot).unwrap();
    session.step().unwrap();
    assert_eq!(sync(&session), (1, 0));
    (0..FLIGHT).for_each(|_| assert!(session.step().unwrap()));
    assert_eq!(sync(&session), (0, 1));
    session.seek(Tick(1)).unwrap();
    assert_eq!(sync(&session), (1, 0));
}

#[test]
fn a_negative_speed_rewinds_waits_at_the_oldest_frame_and_ends_on_a_real_tick() {
    let ((checksums, _), mut session) = (straight_run(90), local());
    play_script(&mut session, 90);
    hits(&mut session);
    session.set_speed(-1.0).unwrap();
    assert_eq!(session.advance(ticks(31.5)).unwrap(), 0);
    assert_eq!(session.play_state(), PlayState::Rewinding);
    assert!(matches!(session.step(), Err(SessionError::Rewinding)));
    assert!(matches!(session.game_mut(), Err(SessionError::Rewinding)));
    session.set_speed(1.0).unwrap();
    assert_eq!((session.tick(), session.world().checksum()), (Tick(57), checksums[57]));

    // Scrubbing forwards again gives the rewinder its frames back.
    session.seek(Tick(90)).unwrap();
    session.set_speed(-1.0).unwrap();
    session.advance(ticks(5.0)).unwrap();
    assert_eq!(session.tick(), Tick(84));
    (0..3).for_each(|_| assert_eq!(session.advance(ticks(100.0)).unwrap(), 0));
    assert_eq!(session.world().checksum(), checksums[0]);
    assert_eq!((session.play_state(), hits(&mut session)), (PlayState::Rewinding, vec![]));
    session.set_speed(1.0).unwrap();
    assert_eq!(session.advance(ticks(1.5)).unwrap(), 1);
}

#[test]
fn the_world_plays_on_while_chosen_entities_go_back() {
    let mut duel = Duel::new();
    duel.world.insert(duel.players[0], Rewindable::new(["Position"])).unwrap();
    let mut session = builder().start(duel).unwrap();
    session.send(Command::Walk(1, 0)).unwrap();
    (0..30).for_each(|_| assert!(session.step().unwrap()));
    session.start_rewind(Rewind::marked()).unwrap();
    while session.is_rewinding() {
        session.advance(ticks(1.01)).unwrap();
    }
    assert_eq!((session.tick(), session.game().position(0).x), (Tick(60), 0.0));
}

#[test]
fn a_failed_step_is_undone_and_pauses_and_keeps_the_edit_before_it() {
    let mut session = local();
    play_script(&mut session, 10);
    let duel = session.game_mut().unwrap();
    duel.world.get_mut::<Position>(duel.players[0]).unwrap().x = 77.0;
    duel.schedule.add("fail", |tick: Tick| assert!(tick.0 != 10)).unwrap();
    assert!(matches!(session.advance(ticks(3.5)), Err(SessionError::Step(_))));
    assert_eq!((session.tick(), session.play_state()), (Tick(10), PlayState::Paused));
    assert!(!session.world().is_broken() && session.game().position(0).x == 77.0);
}

#[test]
fn hooks_are_told_how_far_back_the_session_can_go() {
    let mut session = SessionBuilder::new().history(History::new(5)).start(Duel::new()).unwrap();
    let mut hooks = Scripted::default();
    (0..=20).for_each(|_| assert!(session.step_with(&mut hooks).unwrap()));
    assert_eq!(hooks.horizon, Some(Tick(16)));
    assert!(matches!(session.set_speed(-1.0), Err(SessionError::NoRewinder)));
    assert!(matches!(session.set_speed(f32::NAN), Err(SessionError::Speed(_))));
    assert_eq!(session.speed(), 1.0);
}

#[test]
fn a_manual_session_keeps_only_the_frames_that_it_is_asked_to() {
    let mut session = builder().manual().start(Duel::new()).unwrap();
    play_script(&mut session, 5);
    session.snapshot().unwrap();
    play_script(&mut session, 9);
    assert_eq!(session.span(), Some(Tick(5)..=Tick(5)));
    session.send(Command::Walk(9, 0)).unwrap();
    session.seek(Tick(5)).unwrap();
    let before = session.game().position(0).x;
    session.step().unwrap();
    assert_eq!(session.game().position(0).x, before + 9.0);
}

#[test]
fn a_recording_follows_a_seek_and_an_edit_ends_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut session) = (folder.path().join("a.replay"), local());
    session.start_recording(&path, Recording::inputs()).unwrap();
    let again = session.start_recording(&path, Recording::inputs());
    assert!(matches!(again, Err(SessionError::AlreadyRecording)));
    play_script(&mut session, 50);
    session.seek(Tick(20)).unwrap();
    session.send(Command::Shoot).unwrap();
    play_script(&mut session, 30);
    let end = session.world().checksum();
    session.game_mut().unwrap().world.spawn((Position::default(),));
    play_script(&mut session, 35);
    assert!(!session.is_recording());
    let finished = session.finish_recording();
    assert!(matches!(finished, Err(SessionError::Stopped(Stopped::Edited(Tick(30))))));

    session.open_replay(Replay::open(&path).unwrap()).unwrap();
    while session.step().unwrap() {}
    assert_eq!(session.world().checksum(), end);
    session.close_replay().unwrap();
    session.step().unwrap();
    assert_eq!(session.span(), Some(Tick(30)..=Tick(31)));
}

#[test]
fn a_replay_that_is_closed_while_it_runs_backwards_leaves_a_game_that_plays() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut session) = (folder.path().join("a.replay"), Session::new(Duel::new()));
    record(&path, 20);
    session.open_replay(Replay::open(&path).unwrap()).unwrap();
    session.seek(Tick(10)).unwrap();
    session.set_speed(-1.0).unwrap();
    session.close_replay().unwrap();
    assert_eq!(session.advance(ticks(2.5)).unwrap(), 2);
    assert_eq!(session.tick(), Tick(12));
}

#[test]
fn a_replay_gives_the_view_what_the_game_gave_and_refuses_changes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.replay");
    record(&path, 100);
    let player = Player::new(Replay::open(&path).unwrap(), Duel::new()).unwrap();
    let (mut session, mut original) = (watched(Session::from_replay(player)), local());
    while session.play_state() == PlayState::Playing {
        session.advance(ticks(3.3)).unwrap();
        play_script(&mut original, session.tick().0);
        assert_eq!(stride(&session), stride(&original));
    }
    assert_eq!(hits(&mut session), straight_run(100).1);
    assert!(matches!(session.send(Command::Shoot), Err(SessionError::Replaying)));
    assert!(matches!(session.game_mut(), Err(SessionError::Replaying)));

    session.set_speed(-1.0).unwrap();
    session.advance(ticks(49.5)).unwrap();
    original.seek(Tick(50)).unwrap();
    assert_eq!(session.world().checksum(), original.world().checksum());
    session.seek(Tick(90)).unwrap();
    assert_eq!(hits(&mut session), []);
}

#[test]
fn a_reset_forgets_the_past_unless_it_fails() {
    let mut session = local();
    let save = session.world().save().unwrap();
    play_script(&mut session, 20);
    let mut load = |save: &[u8]| {
        let load =
            |duel: &mut Duel| duel.world.load(save).map_err(Box::<dyn std::error::Error>::from);
        (session.reset(load).is_ok(), session.span())
    };
    assert_eq!(load(b"no save"), (false, Some(Tick(0)..=Tick(20))));
    assert_eq!(load(&save), (true, Some(Tick(0)..=Tick(0))));
}
