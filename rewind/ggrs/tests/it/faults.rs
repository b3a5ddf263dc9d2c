//! Peers that leave, crash or go out of step, on a network in memory that delivers at once.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use retick::Checksum;
use retick_ggrs::Adapter;
use retick_ggrs::ggrs::{
    GgrsError, GgrsEvent, Message, NonBlockingSocket, P2PSession, PlayerType, SessionBuilder,
    SessionState,
};
use retick_rewind::{Action, Game, Input, PlayerId};

use crate::sparks::*;

#[derive(Default)]
struct Network {
    /// The sender, the receiver and the message.
    flying: Vec<(usize, usize, Message)>,
    /// The senders and receivers between whom nothing passes.
    cut: Vec<(usize, usize)>,
}

struct Socket(usize, Arc<Mutex<Network>>);

impl NonBlockingSocket<usize> for Socket {
    fn send_to(&mut self, message: &Message, to: &usize) {
        let network = &mut *self.1.lock().unwrap();
        if !network.cut.contains(&(self.0, *to)) {
            network.flying.push((self.0, *to, message.clone()));
        }
    }

    fn receive_all_messages(&mut self) -> Vec<(usize, Message)> {
        let network = &mut *self.1.lock().unwrap();
        let arrived = network.flying.extract_if(.., |(_, to, _)| *to == self.0);
        arrived.map(|(from, _, message)| (from, message)).collect()
    }
}

struct Peer {
    me: usize,
    session: P2PSession<Config>,
    adapter: Adapter<Sparks>,
}

impl Peer {
    fn new(
        me: usize,
        builder: SessionBuilder<Config>,
        count: usize,
        network: &Arc<Mutex<Network>>,
    ) -> Self {
        let kind =
            |player| if player == me { PlayerType::Local } else { PlayerType::Remote(player) };
        let builder = builder.with_num_players(count).unwrap();
        let builder =
            (0..count).try_fold(builder, |it, player| it.add_player(kind(player), player));
        let session = builder.unwrap().start_p2p_session(Socket(me, network.clone())).unwrap();
        Self { me, adapter: Adapter::new(Sparks::new(), session.max_prediction()), session }
    }

    /// Each player holds the same all along, so every guess after the first is right.
    fn advance(&mut self) -> Result<(), GgrsError> {
        self.session.add_local_input(self.me, 1)?;
        self.adapter.handle(self.session.advance_frame()?, throw, |_| {}).unwrap();
        Ok(())
    }

    /// Polls, as a paused game does, until `is_done`. GGRS goes by the wall clock.
    fn wait_until(&mut self, mut is_done: impl FnMut(&mut P2PSession<Config>) -> bool) {
        let mut polls = 0..30_000;
        while !is_done(&mut self.session) {
            polls.next().expect("it should have happened by now");
            std::thread::sleep(Duration::from_millis(1));
            self.session.poll_remote_clients();
        }
    }
}

fn with_window(window: usize) -> SessionBuilder<Config> {
    SessionBuilder::new()
        .with_max_prediction_window(window)
        .with_disconnect_timeout(Duration::from_secs(600))
}

fn connect<const N: usize>(window: usize) -> ([Peer; N], Arc<Mutex<Network>>) {
    connect_with(|| with_window(window))
}

fn connect_with<const N: usize>(
    builder: impl Fn() -> SessionBuilder<Config>,
) -> ([Peer; N], Arc<Mutex<Network>>) {
    let network = Arc::default();
    let mut peers = std::array::from_fn(|me| Peer::new(me, builder(), N, &network));
    (0..12).for_each(|_| {
        peers.iter_mut().for_each(|peer: &mut Peer| peer.session.poll_remote_clients())
    });
    (peers, network)
}

/// Brings each of the peers to `frame`, with every input that has been sent taken.
fn play_to(frame: i32, peers: &mut [Peer]) {
    for _ in 0..4 * frame {
        let behind = peers.iter_mut().filter(|peer| peer.session.current_frame() < frame);
        behind.for_each(|peer| peer.advance().unwrap());
    }
    for peer in peers {
        peer.session.poll_remote_clients();
        assert_eq!(peer.session.current_frame(), frame);
    }
}

/// The state after `frames`, if each player played as many as `played` says.
fn expected(frames: i32, played: &[i32]) -> Checksum {
    let mut game = Sparks::new();
    for frame in 0..frames {
        let players = (0..).zip(played).filter(|&(_, &played)| frame < played);
        let input = |(player, _)| Input { player: PlayerId(player), action: Action::Play(1) };
        game.step(&players.map(input).collect::<Vec<_>>()).unwrap();
    }
    game.world.checksum()
}

#[test]
fn the_others_play_on_when_a_peer_that_has_caught_up_is_dropped() {
    for (window, frame) in [(8, 10), (8, 0), (2, 10), (1, 10), (0, 10)] {
        let (mut peers, _) = connect::<3>(window);
        play_to(frame, &mut peers);
        peers[0].session.disconnect_player(2).unwrap();
        assert!(peers[0].session.disconnect_player(2).is_err());
        play_to(25, &mut peers[..2]);
        for peer in &peers[..2] {
            assert_eq!(peer.adapter.world().checksum(), expected(25, &[25, 25, frame]), "{window}");
        }
    }
}

#[test]
fn two_peers_can_be_dropped_in_one_frame() {
    let (mut peers, _) = connect::<3>(8);
    play_to(10, &mut peers);
    play_to(12, &mut peers[..2]);
    play_to(15, &mut peers[..1]);
    [2, 1].into_iter().for_each(|player| peers[0].session.disconnect_player(player).unwrap());
    play_to(25, &mut peers[..1]);
    assert_eq!(peers[0].adapter.world().checksum(), expected(25, &[25, 12, 10]));
}

#[test]
fn a_paused_game_plays_on_after_its_peer_has_timed_out() {
    let (mut peers, _) =
        connect_with::<2>(|| with_window(8).with_disconnect_timeout(Duration::from_millis(1500)));
    play_to(10, &mut peers);
    peers[0].wait_until(|it| {
        it.events().any(|event| matches!(event, GgrsEvent::Disconnected { addr: 1 }))
    });
    play_to(25, &mut peers[..1]);
    assert_eq!(peers[0].adapter.world().checksum(), expected(25, &[25, 10]));
}

#[test]
fn a_peer_that_never_came_can_be_dropped() {
    let mut alone = [Peer::new(0, with_window(8), 2, &Arc::default())];
    alone[0].session.disconnect_player(1).unwrap();
    alone[0].wait_until(|session| session.current_state() == SessionState::Running);
    play_to(25, &mut alone);
    assert_eq!(alone[0].adapter.world().checksum(), expected(25, &[25, 0]));
}

#[test]
fn when_a_crash_reaches_one_peer_a_frame_later_that_one_gets_an_error_and_the_other_plays_on() {
    for (window, first_to_notice) in [(8, 0), (8, 1), (0, 0), (0, 1)] {
        let (mut peers, network) = connect::<3>(window);
        play_to(10, &mut peers);
        network.lock().unwrap().cut.push((2, 1));
        peers[2].advance().unwrap();
        peers[0].session.poll_remote_clients();
        peers[first_to_notice].session.disconnect_player(2).unwrap();

        let error = (0..20).find_map(|_| {
            peers[1].advance().unwrap();
            peers[0].advance().err()
        });
        assert!(error.unwrap().to_string().contains("dropped player 2 after frame 9"));
        assert!(peers[0].advance().is_err());
        peers[1].session.disconnect_player(0).unwrap();
        play_to(60, &mut peers[1..2]);
    }
}

#[test]
fn a_desync_is_found_by_default_at_any_window() {
    for (window, strays) in
        [0, 1, 8].into_iter().flat_map(|window| [(window, false), (window, true)])
    {
        let (mut peers, _) = connect::<2>(window);
        let mut game = Sparks::new();
        game.world.set_seed(strays.into());
        peers[1].adapter = Adapter::new(game, window);
        play_to(45, &mut peers);
        for peer in &mut peers {
            let found = peer
                .session
                .events()
                .any(|it| matches!(it, GgrsEvent::DesyncDetected { frame: 30, .. }));
            assert_eq!(found, strays, "with a window of {window}");
        }
    }
}
