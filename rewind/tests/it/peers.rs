//! Peers on a network that loses, doubles and reorders their packets.

use retick::{Checksum, Tick};
use retick_rewind::{
    Game, Peer, PeerConfig, PeerError, Player, PlayerId, Recording, Replay, Session,
};

use crate::duel::{Command, Duel, Health, dice, ticks};

const LAST: u64 = 240;

fn join(duel: Duel, player: u32, players: u32, window: u32) -> Session<Duel> {
    let mut config = PeerConfig::new(PlayerId(player), players);
    (config.window, config.last_tick) = (window, Some(Tick(LAST)));
    Session::from_match(Peer::new(duel, config).unwrap())
}

fn peer(session: &mut Session<Duel>) -> &mut Peer<Duel> {
    session.client_mut().unwrap()
}

struct Network {
    peers: Vec<Session<Duel>>,
    /// Each packet with the frame in which it arrives, and where.
    flying: Vec<(u64, usize, Vec<u8>)>,
    frame: u64,
}

impl Network {
    fn new(players: u32, window: u32) -> Self {
        let peers = (0..players).map(|it| join(Duel::new(), it, players, window)).collect();
        Self { peers, flying: Vec::new(), frame: 0 }
    }

    /// One frame of every host. `is_linked` says who reaches whom.
    fn frame(&mut self, is_linked: impl Fn(usize, usize) -> bool) {
        self.frame += 1;
        for (_, to, packet) in self.flying.extract_if(.., |it| it.0 <= self.frame) {
            peer(&mut self.peers[to]).receive(&packet).unwrap();
        }
        let count = self.peers.len();
        for (from, session) in self.peers.iter_mut().enumerate() {
            session.advance(ticks(1.0)).unwrap();
            for to in (0..count).filter(|&to| is_linked(from, to)) {
                let [fate, late, again, ..] =
                    dice(&format!("{from} {to}"), self.frame).to_le_bytes();
                let delays = [late, again].into_iter().take(usize::from(fate % 3));
                let packet = peer(session).packet();
                self.flying
                    .extend(delays.map(|it| (self.frame + u64::from(it % 7), to, packet.clone())));
            }
        }
    }

    /// Plays until these peers have settled the last tick, and gives their checksums.
    fn finish(&mut self, who: &[usize]) -> Vec<Checksum> {
        while who.iter().any(|&it| peer(&mut self.peers[it]).rollback().settled().0 < LAST) {
            self.frame(|from, to| who.contains(&from) && who.contains(&to));
            assert!(self.frame < 20 * LAST, "the match is stuck");
        }
        who.iter().map(|&it| self.peers[it].world().checksum()).collect()
    }

    fn scars(&self, at: usize) -> u32 {
        self.peers[at].world().query::<&Health>().iter().map(|health| health.scars).sum()
    }
}

#[test]
fn every_input_counts_once_in_any_order_of_arrival() {
    for window in [0, 8] {
        let (mut network, folder) = (Network::new(3, window), tempfile::tempdir().unwrap());
        let path = folder.path().join("peers.replay");
        network.peers[0].start_recording(&path, Recording::inputs()).unwrap();
        for frame in 0..90 {
            network.peers[frame % 3].send(Command::Shoot).unwrap();
            network.frame(|_, _| true);
        }
        let checksums = network.finish(&[0, 1, 2]);
        assert_eq!(checksums, [checksums[0]; 3]);
        assert_eq!(network.scars(2), 90);
        let first = peer(&mut network.peers[0]);
        assert_eq!((first.rollback().stats().rollbacks > 0, first.desync()), (window > 0, None));
        assert!(first.packet().len() < 100, "acknowledged frames are sent again");

        network.peers[0].finish_recording().unwrap();
        let mut player = Player::new(Replay::open(&path).unwrap(), Duel::new()).unwrap();
        while player.step_forward().unwrap() {}
        assert!(player.is_exact());
        assert_eq!(player.world().checksum(), checksums[0]);
    }
}

#[test]
fn the_last_inputs_of_a_dropped_peer_count_for_all_even_if_they_reached_only_one() {
    let mut network = Network::new(3, 8);
    (0..60).for_each(|_| network.frame(|_, _| true));
    network.peers[2].send(Command::Shoot).unwrap();
    (0..30).for_each(|_| network.frame(|from, to| (from, to) != (2, 0)));
    assert_eq!((network.scars(0), network.scars(1)), (0, 1));

    peer(&mut network.peers[0]).drop_player(PlayerId(2)).unwrap();
    let checksums = network.finish(&[0, 1]);
    assert_eq!((checksums[0], network.scars(0)), (checksums[1], 1));

    (0..30).for_each(|_| network.frame(|_, _| true));
    assert!(peer(&mut network.peers[2]).is_out());
    assert!(network.peers[2].send(Command::Shoot).is_err());
}

#[test]
fn a_peer_that_leaves_has_its_last_input_played() {
    let mut network = Network::new(2, 8);
    (0..30).for_each(|_| network.frame(|_, _| true));
    network.peers[1].send(Command::Shoot).unwrap();
    peer(&mut network.peers[1]).drop_player(PlayerId(1)).unwrap();
    (0..30).for_each(|_| network.frame(|_, _| true));
    network.finish(&[0]);
    assert_eq!(network.scars(0), 1);
}

#[test]
fn a_state_that_differs_is_reported() {
    let mut network = Network::new(2, 8);
    let mut odd = Duel::new();
    let wound =
        |mut all: retick::Query<&mut Health>| (&mut all).into_iter().for_each(|it| it.scars += 1);
    let calm = |_: retick::Query<&mut Health>| {};
    odd.schedule.add("extra", wound).unwrap();
    let mut even = Duel::new();
    even.schedule.add("extra", calm).unwrap();
    assert_eq!(odd.rules().digest(), even.rules().digest());
    network.peers = vec![join(even, 0, 2, 8), join(odd, 1, 2, 8)];
    network.finish(&[0, 1]);
    assert_eq!(peer(&mut network.peers[0]).desync(), Some((Tick(30), PlayerId(1))));
}

#[test]
fn a_damaged_or_foreign_packet_is_refused() {
    let (mut ours, mut theirs) = (join(Duel::new(), 0, 2, 8), join(Duel::new(), 1, 2, 8));
    let packet = peer(&mut theirs).packet();
    for at in 0..packet.len() {
        let mut flipped = packet.clone();
        flipped[at] ^= 1;
        assert_eq!(peer(&mut ours).receive(&flipped), Err(PeerError::Damaged));
        assert_eq!(peer(&mut ours).receive(&packet[..at]), Err(PeerError::Damaged));
    }
    let foreign = peer(&mut join(Duel::new().with_crowd(1), 1, 2, 8)).packet();
    assert_eq!(peer(&mut ours).receive(&foreign), Err(PeerError::OtherGame(PlayerId(1))));
    assert!(!peer(&mut ours).has_started());
    peer(&mut ours).receive(&packet).unwrap();
    assert!(peer(&mut ours).has_started());
}
