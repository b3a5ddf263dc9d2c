//! GGRS's own sessions, driving a small game through the adapter.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use retick::prelude::*;
use retick_ggrs::ggrs::{
    DesyncDetection, GgrsError, GgrsEvent, Message, NonBlockingSocket, P2PSession, PlayerType,
    SessionBuilder, SessionState,
};
use retick_ggrs::{Adapter, AdapterError};
use retick_rewind::{Delivery, Game};

use crate::sparks::*;

fn sync_test(game: Sparks, frames: i32) -> Result<Sparks, GgrsError> {
    let mut session =
        SessionBuilder::<Config>::new().with_check_distance(WINDOW - 1).start_synctest_session()?;
    let mut adapter = Adapter::new(game, session.max_prediction());
    let mut new_ticks = Vec::new();
    for frame in 0..frames {
        (0..2).try_for_each(|player| session.add_local_input(player, held(player, frame)))?;
        let requests = session.advance_frame()?;
        adapter.handle(requests, throw, |world| new_ticks.push(world.tick().0)).unwrap();
    }
    assert!(new_ticks.into_iter().eq(1..=frames as u64));
    Ok(adapter.into_game())
}

#[test]
fn a_game_passes_the_sync_test_and_ends_as_a_straight_run() {
    let game = sync_test(Sparks::new(), 200).unwrap();
    assert!(game.steps > 7 * 190);
    assert_eq!(game.world.checksum(), straight_run(200).checksum());
}

#[test]
fn the_sync_test_catches_a_system_that_keeps_state_outside_the_world() {
    let (mut game, calls) = (Sparks::new(), AtomicU32::new(0));
    let cheat = move |mut sparks: Query<&mut Spark>| {
        let calls = calls.fetch_add(1, Relaxed);
        sparks.iter_mut().for_each(|spark| spark.height += calls as f32);
    };
    game.schedule.add("cheat", cheat).unwrap();
    assert!(matches!(sync_test(game, 50), Err(GgrsError::MismatchedChecksum { .. })));
}

#[test]
fn skipped_requests_are_an_error() {
    let mut session = SessionBuilder::<Config>::new().start_synctest_session().unwrap();
    let mut requests = || {
        (0..2).for_each(|player| session.add_local_input(player, 0).unwrap());
        session.advance_frame().unwrap()
    };
    drop(requests());
    let handled = Adapter::new(Sparks::new(), WINDOW).handle(requests(), throw, |_| {});
    assert!(matches!(handled, Err(AdapterError::OutOfStep { frame: 1, stepped: 0 })));
}

/// Loses a fifth of the packets, and delays the others by up to five rounds, out of order.
#[derive(Default)]
struct Wire {
    round: u64,
    sent: usize,
    lost: usize,
    /// The round of arrival, the receiver and the message.
    flying: Vec<(u64, usize, Message)>,
}

struct Socket(usize, Arc<Mutex<Wire>>);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let wire = &mut *self.1.lock().unwrap();
        wire.sent += 1;
        if dice([7, wire.sent]).is_multiple_of(5) {
            wire.lost += 1;
        } else {
            wire.flying.push((wire.round + 1 + dice([8, wire.sent]) % 5, *to, message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let wire = &mut *self.1.lock().unwrap();
        let arrived =
            wire.flying.extract_if(.., |(due, to, _)| *due <= wire.round && *to == self.0);
        arrived.map(|(_, _, message)| (1 - self.0, message)).collect()
    }
}

fn peer(me: usize, wire: &Arc<Mutex<Wire>>, sparse: bool) -> (P2PSession<Config>, Adapter<Sparks>) {
    let session = SessionBuilder::new()
        .with_max_prediction_window(WINDOW)
        .with_sparse_saving_mode(sparse)
        .with_disconnect_timeout(Duration::from_secs(60))
        .with_desync_detection_mode(DesyncDetection::On { interval: 5 })
        .add_player(PlayerType::Local, me)
        .and_then(|builder| builder.add_player(PlayerType::Remote(1 - me), 1 - me))
        .and_then(|builder| builder.start_p2p_session(Socket(me, wire.clone())));
    (session.unwrap(), Adapter::new(Sparks::new(), WINDOW))
}

#[test]
fn two_peers_on_a_lossy_socket_roll_back_and_agree_with_a_straight_run() {
    // The inputs stop changing at `LAST`, so that the guesses after it are right.
    const LAST: i32 = 300;
    let wire = Arc::new(Mutex::new(Wire::default()));
    let mut peers = [peer(0, &wire, false), peer(1, &wire, true)];
    let mut endings = BTreeMap::new();
    peers[0].1.watch::<Thrown>(Delivery::Predicted);
    peers[1].1.watch::<Thrown>(Delivery::Confirmed);
    // GGRS times its retries by the wall clock.
    let deadline = Instant::now() + Duration::from_secs(60);
    while endings.len() < 2 {
        assert!(Instant::now() < deadline, "the match did not end");
        std::thread::sleep(Duration::from_millis(1));
        wire.lock().unwrap().round += 1;
        // They start together. A peer that starts late has the other's inputs, and seldom guesses.
        let are_ready = peers.iter().all(|peer| peer.0.current_state() == SessionState::Running);
        for (me, (session, adapter)) in peers.iter_mut().enumerate() {
            session.poll_remote_clients();
            assert!(!session.events().any(|e| matches!(e, GgrsEvent::DesyncDetected { .. })));
            if !are_ready {
                continue;
            }
            let frame = session.current_frame();
            session.add_local_input(me, if frame < LAST { held(me, frame) } else { 0 }).unwrap();
            adapter.handle(session.advance_frame().unwrap(), throw, |_| {}).unwrap();
            if session.current_frame() == LAST + 2 * WINDOW as i32 {
                endings.insert(me, adapter.game().world.checksum());
            }
        }
    }
    let mut straight = Sparks { world: straight_run(LAST), ..Sparks::new() };
    (0..2 * WINDOW).for_each(|_| straight.step(&[]).unwrap());
    assert!(!straight.world.is_empty() && wire.lock().unwrap().lost > 50);
    let thrown =
        (0..LAST).flat_map(|frame| [0, 1].map(|player| (frame, player, held(player, frame))));
    let thrown: Vec<_> = (thrown.filter(|&(.., force)| force > 0))
        .map(|(frame, player, force)| {
            (Tick(frame as u64 + 1), Thrown { player: player as u32, force })
        })
        .collect();
    for (me, (_, adapter)) in peers.iter_mut().enumerate() {
        let (mut shown, mut withdrawn) = (BTreeSet::new(), 0);
        for notice in adapter.drain_events::<Thrown>() {
            let event = (notice.tick, notice.event);
            assert!(if notice.withdrawn { shown.remove(&event) } else { shown.insert(event) });
            withdrawn += u32::from(notice.withdrawn);
        }
        assert!(shown.iter().eq(&thrown) && (withdrawn > 0) == (me == 0));
        assert_eq!(endings[&me], straight.world.checksum());
        assert!(adapter.game().steps > adapter.game().world.tick().0 + 100);
    }
}
