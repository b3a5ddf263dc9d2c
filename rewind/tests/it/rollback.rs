use std::time::Duration;

use retick::prelude::*;
use retick_rewind::{DEFAULT_WINDOW, Delivery, Rollback, RollbackError, Smoother};

use crate::duel::*;

fn session(delivery: Delivery) -> Rollback<Duel> {
    let mut session = Rollback::new(Duel::new(), DEFAULT_WINDOW);
    session.watch::<Hit>(delivery);
    session
}

/// The tick of each notice, and whether it is a withdrawal.
fn heard(session: &mut Rollback<Duel>) -> Vec<(u64, bool)> {
    session.drain_events::<Hit>().map(|notice| (notice.tick.0, notice.withdrawn)).collect()
}

fn confirm_nothing_until(session: &mut Rollback<Duel>, tick: u64) {
    (session.confirmed().0..tick).for_each(|_| session.confirm(Vec::new()));
}

/// Plays the script with player 0's inputs known at once, and all confirmed up to `lag` late.
fn play_late(
    session: &mut Rollback<Duel>,
    ticks: u64,
    lag: u64,
    mut each_frame: impl FnMut(&mut Rollback<Duel>, Tick),
) {
    for frame in 0..ticks + lag + 1 {
        if frame < ticks {
            let own = script(frame).into_iter().filter(|input| input.player.0 == 0).collect();
            session.predict(Tick(frame), own).unwrap();
        }
        let arrived = frame.saturating_sub(dice("lag", frame) % (lag + 1)).min(ticks);
        (session.confirmed().0..arrived).for_each(|tick| session.confirm(script(tick)));
        each_frame(session, Tick((frame + 1).min(ticks)));
    }
}

#[test]
fn late_inputs_settle_every_tick_once_as_in_a_straight_run_at_any_window() {
    let (checksums, _) = straight_run(300);
    for window in [0, 1, 3, 8, 20] {
        let mut session = Rollback::new(Duel::new(), window);
        let mut settled = vec![checksums[0]];
        play_late(&mut session, 300, 18, |session, target| {
            let advanced = session.advance_with(target, 30, |state| {
                assert_eq!(state.tick().0, settled.len() as u64);
                assert_eq!(state.inputs(), script(state.tick().0 - 1));
                settled.push(state.world().unwrap().checksum());
            });
            assert!(advanced.unwrap().resimulated <= window);
        });
        assert_eq!(settled, checksums, "window {window}");
        assert_eq!(session.stats().rollbacks > 0, window > 0);
        assert_eq!(session.world().checksum(), checksums[300]);
    }
}

#[test]
fn the_game_stalls_at_the_end_of_its_window_and_goes_on_when_inputs_come() {
    let mut session = session(Delivery::Predicted);
    let advanced = session.advance(Tick(50), 50).unwrap();
    assert_eq!((advanced.stepped, advanced.stalled, session.tick()), (8, true, Tick(8)));
    confirm_nothing_until(&mut session, 45);
    let advanced = session.advance(Tick(50), 5).unwrap();
    assert_eq!((advanced.stepped, advanced.stalled, session.tick()), (5, false, Tick(13)));
    assert!(!session.advance(Tick(50), 50).unwrap().stalled);
    assert_eq!((session.tick(), session.settled()), (Tick(50), Tick(45)));
    assert_eq!((session.stats().rollbacks, session.game().steps), (0, 50));
}

#[test]
fn a_guess_for_a_confirmed_tick_is_refused() {
    let mut session = session(Delivery::Predicted);
    session.confirm(Vec::new());
    let refused = session.predict(Tick(0), vec![play(0, Command::Shoot)]);
    assert!(matches!(refused, Err(RollbackError::AlreadyConfirmed(Tick(0)))));
    assert!(session.predicted(Tick(0)).is_empty());
}

#[test]
fn a_hit_simulated_six_times_is_heard_once() {
    for delivery in [Delivery::Predicted, Delivery::Confirmed] {
        let mut session = session(delivery);
        session.predict(Tick(1), vec![play(0, Command::Shoot)]).unwrap();
        session.advance(Tick(8), 8).unwrap();
        for x in 1..=5 {
            session.predict(Tick(0), vec![play(1, Command::Walk(x, 0))]).unwrap();
            assert_eq!(session.advance(Tick(8), 8).unwrap().resimulated, 8);
        }
        let early = heard(&mut session);
        (0..8).for_each(|tick| session.confirm(session.predicted(Tick(tick)).to_vec()));
        session.advance(Tick(8), 8).unwrap();
        let (once, late) = (vec![(1 + FLIGHT, false)], heard(&mut session));
        let expected =
            if delivery == Delivery::Predicted { (once, vec![]) } else { (vec![], once) };
        assert_eq!((early, late), expected);
    }
}

#[test]
fn a_hit_that_first_happens_in_a_rollback_is_heard_once_even_beside_its_twin() {
    let mut session = session(Delivery::Predicted);
    session.predict(Tick(0), vec![play(1, Command::Shoot)]).unwrap();
    session.advance(Tick(6), 6).unwrap();
    assert_eq!(heard(&mut session), [(FLIGHT, false)]);
    session.confirm(vec![play(1, Command::Shoot); 2]);
    session.advance(Tick(6), 6).unwrap();
    assert_eq!(heard(&mut session), [(FLIGHT, false)]);
}

#[test]
fn a_hit_that_a_rollback_undoes_is_withdrawn_if_predicted_and_otherwise_never_heard() {
    for (delivery, expected) in [
        (Delivery::Predicted, vec![(FLIGHT, false), (FLIGHT, true)]),
        (Delivery::Confirmed, vec![]),
    ] {
        let mut session = session(delivery);
        session.predict(Tick(0), vec![play(0, Command::Shoot)]).unwrap();
        session.advance(Tick(6), 6).unwrap();
        confirm_nothing_until(&mut session, 6);
        session.advance(Tick(6), 6).unwrap();
        assert_eq!(heard(&mut session), expected);
    }
}

#[test]
fn an_event_about_another_entity_with_the_same_id_is_a_new_event() {
    #[derive(Event, Clone, Debug, PartialEq)]
    enum Sighted {
        Bullets(Vec<Option<Entity>>),
    }
    let sight = |bullets: Query<Entity, With<Bullet>>, mut sent: EventWriter<Sighted>, at: Tick| {
        if at == Tick(0) {
            sent.send(Sighted::Bullets(bullets.iter().map(Some).collect()));
        }
    };
    let mut duel = Duel::new();
    duel.schedule.add("sight", sight).unwrap();
    let mut session = Rollback::new(duel, 4);
    session.watch::<Sighted>(Delivery::Predicted);
    session.predict(Tick(0), vec![play(0, Command::Shoot)]).unwrap();
    session.advance(Tick(2), 2).unwrap();
    session.confirm(vec![play(1, Command::Shoot)]);
    session.advance(Tick(2), 2).unwrap();
    let notices: Vec<_> = session.drain_events::<Sighted>().collect();
    assert_eq!(notices.iter().map(|n| n.withdrawn).collect::<Vec<_>>(), [false, true, false]);
    assert_eq!(notices[0].event, notices[2].event);
}

#[test]
fn over_a_long_match_both_deliveries_add_up_to_the_events_of_a_straight_run() {
    let (_, mut hits) = straight_run(400);
    hits.sort_by_key(|(tick, hit)| (*tick, hit.target));
    for delivery in [Delivery::Predicted, Delivery::Confirmed] {
        let (mut session, mut shown) = (session(delivery), Vec::new());
        play_late(&mut session, 400, 10, |session, target| {
            session.advance(target, 30).unwrap();
            for notice in session.drain_events::<Hit>() {
                let hit = (notice.tick, notice.event);
                if notice.withdrawn {
                    shown.remove(shown.iter().position(|other| *other == hit).unwrap());
                } else {
                    shown.push(hit);
                }
            }
        });
        shown.sort_by_key(|(tick, hit)| (*tick, hit.target));
        assert_eq!(shown, hits);
    }
}

#[test]
fn a_correction_holds_one_tick_before_and_after_the_rollback() {
    let mut session = session(Delivery::Predicted);
    session.track::<Position>();
    session.advance(Tick(5), 5).unwrap();
    session.confirm(vec![play(1, Command::Walk(2, 0))]);
    session.advance(Tick(6), 5).unwrap();
    let [correction] = session.corrections::<Position>() else { panic!("one unit was moved") };
    assert_eq!(correction.entity, session.game().players[1]);
    assert_eq!((correction.before.x, correction.after.x), (0.0, 10.0));
    session.advance(Tick(7), 5).unwrap();
    assert!(session.corrections::<Position>().is_empty());
}

#[test]
fn an_id_that_went_to_another_entity_has_no_correction() {
    let mut session = session(Delivery::Predicted);
    session.track::<Bullet>();
    session.predict(Tick(0), vec![play(0, Command::Shoot)]).unwrap();
    session.advance(Tick(1), 1).unwrap();
    session.confirm(vec![play(1, Command::Shoot)]);
    assert_eq!(session.advance(Tick(1), 1).unwrap().resimulated, 1);
    assert!(session.corrections::<Bullet>().is_empty());
}

#[test]
fn a_smoother_starts_where_the_entity_was_seen_and_fades_to_nothing() {
    let entity = Duel::new().players[0];
    let half_life = Duration::from_millis(50);
    let mut smoother = Smoother::new(half_life);
    smoother.absorb(entity, [0.0, 4.0], [8.0, 4.0]);
    assert_eq!(smoother.offset(entity), [-8.0, 0.0]);
    smoother.decay(half_life);
    smoother.absorb(entity, [8.0, 4.0], [9.0, 2.0]);
    assert_eq!(smoother.offset(entity), [-5.0, 2.0]);
    smoother.decay(half_life * 11);
    assert_eq!(smoother.offset(entity), [0.0, 0.0]);
}

#[test]
fn a_reset_starts_from_the_new_state_and_withdraws_what_was_only_predicted() {
    let mut session = session(Delivery::Predicted);
    session.predict(Tick(0), vec![play(0, Command::Shoot)]).unwrap();
    session.advance(Tick(5), 5).unwrap();
    assert_eq!(session.reset(|_| Err::<(), _>("no save")), Err("no save"));
    assert_eq!(session.predicted(Tick(0)).len(), 1);

    let mut peer = Rollback::new(Duel::new(), 0);
    (0..40).for_each(|tick| peer.confirm(script(tick)));
    peer.advance(Tick(40), 40).unwrap();
    let replace = |duel: &mut Duel| {
        duel.world = peer.world().clone();
        Ok::<_, ()>(())
    };
    session.reset(replace).unwrap();
    assert_eq!(heard(&mut session), [(FLIGHT, false), (FLIGHT, true)]);
    session.advance(Tick(48), 8).unwrap();
    (40..48).for_each(|tick| session.confirm(script(tick)));
    session.advance(Tick(48), 8).unwrap();
    assert_eq!(session.world().checksum(), straight_run(48).0[48]);
}

#[test]
fn a_step_that_fails_on_a_wrong_guess_is_mended_by_the_right_inputs() {
    let mut duel = Duel::new();
    let limit = |speeds: Query<&Velocity>| match speeds.iter().any(|speed| speed.x > 50.0) {
        true => Err(std::io::Error::other("too fast")),
        false => Ok(()),
    };
    duel.schedule.add("limit", limit).unwrap();
    let mut session = Rollback::new(duel, 8);
    session.predict(Tick(3), vec![play(0, Command::Walk(99, 0))]).unwrap();
    assert!(matches!(session.advance(Tick(6), 6), Err(RollbackError::Step(_))));
    (0..6).for_each(|tick| session.confirm(script(tick)));
    session.advance(Tick(6), 6).unwrap();
    assert_eq!(session.world().checksum(), straight_run(6).0[6]);
}

#[test]
fn the_tick_of_a_step_that_failed_on_a_guess_settles_as_it_was_before_that_step() {
    let limited = || {
        let mut duel = Duel::new();
        let limit = |speeds: Query<&Velocity>| match speeds.iter().any(|speed| speed.x > 50.0) {
            true => Err(std::io::Error::other("too fast")),
            false => Ok(()),
        };
        duel.schedule.add("limit", limit).unwrap();
        Rollback::new(duel, 8)
    };
    let [mut failed, mut sound] = [limited(), limited()];
    failed.predict(Tick(3), vec![play(0, Command::Walk(99, 0))]).unwrap();
    assert!(failed.advance(Tick(6), 6).is_err());
    let [ours, theirs] = [&mut failed, &mut sound].map(|session| {
        let mut checksums = Vec::new();
        confirm_nothing_until(session, 6);
        let advanced = session.advance_with(Tick(6), 6, |settled| {
            checksums.push(settled.world().unwrap().checksum());
        });
        advanced.map(|_| checksums).unwrap()
    });
    assert_eq!((ours.len(), ours), (6, theirs));
}
