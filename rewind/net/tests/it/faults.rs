//! Clients that go wrong, or say what they should not. The others must play on.

use std::{collections::BTreeSet, ops::Range, time::Duration};

use retick::Tick;
use retick_net::{
    ClientEvent, ClientState, PROTOCOL_VERSION, Reason,
    relay::{Archive, RelayConfig, Report},
    transport::{Conditions, MemoryTransport, Transport, TransportEvent},
};
use retick_rewind::{Game, PlayerId};

use crate::{
    game::{Deed, Ledger},
    table::{ROOM, Table, bad_network, pass, terms},
};

/// Changes what a client sends, and from `deaf_at` lets it hear nothing.
struct Tampered<F> {
    inner: MemoryTransport,
    change: F,
    deaf_at: Duration,
    now: Duration,
}

impl<F: FnMut(Duration, Vec<u8>) -> Vec<Vec<u8>> + Send> Transport for Tampered<F> {
    fn open(&mut self, now: Duration) {
        self.inner.open(now);
    }

    fn poll(&mut self, now: Duration) -> Option<TransportEvent> {
        self.now = now;
        self.inner.poll(now).filter(|_| now < self.deaf_at)
    }

    fn send(&mut self, datagram: &[u8]) {
        (self.change)(self.now, datagram.to_vec()).iter().for_each(|sent| self.inner.send(sent));
    }

    fn close(&mut self) {
        self.inner.close();
    }
}

fn tampered<F>(table: &Table, seat: u32, change: F) -> Tampered<F>
where
    F: FnMut(Duration, Vec<u8>) -> Vec<Vec<u8>>,
{
    let inner = table.network.transport(pass(seat));
    Tampered { inner, change, deaf_at: Duration::MAX, now: Duration::ZERO }
}

/// Seat 1 sends what `change` makes of its datagrams after the first second.
fn reason_for(mut change: impl FnMut(Vec<u8>) -> Vec<Vec<u8>> + Send + 'static) -> String {
    let mut table = Table::new(2, Conditions::default(), 200);
    table.connect([0]);
    let later =
        move |now: Duration, sent| if now.as_secs() < 1 { vec![sent] } else { change(sent) };
    table.connect_with(1, Ledger::new(4), tampered(&table, 1, later));
    table.finish(&[0]);
    assert_eq!(table.deeds(0, 1).last().unwrap().1, Deed::Left);
    let ClientState::Closed(reason) = table.clients[&1].state() else { panic!("it is dropped") };
    reason.to_string()
}

#[test]
fn a_client_in_the_minority_is_named_to_the_room_and_recovers() {
    let mut table = Table::new(3, bad_network(), 500);
    table.connect_faulty(0, 100..101);
    table.connect(1..3);
    table.run(6.0);
    table.finish(&[0, 1, 2]);
    (0..3).for_each(|seat| assert_eq!(table.desyncs(seat), [0]));
    table.lateness(1, 0);
    assert_eq!(table.clients[&0].stats().snapshots, 1);
}

#[test]
fn checksums_at_every_tick_raise_no_false_alarm_after_wrong_predictions_and_miss_no_true_one() {
    let (mut terms, mut clean, mut bad) = (terms(), Conditions::default(), bad_network());
    terms.checksum_every = 1;
    (clean.round_trip, bad.round_trip) = (Duration::from_millis(300), Duration::from_millis(300));
    let mut table = Table::on_terms(terms, 3, clean, 900, RelayConfig::default());
    // The window covers the whole round trip, so the first tick is run before its frame arrives.
    (table.config.window, table.config.max_steps) = (30, 30);
    table.connect(0..2);
    // A client predicts only once it has read the relay's clock, which takes a round trip.
    table.run(2.0);
    table.connect_faulty(2, 700..701);
    while table.clients[&0].settled() == Tick(0) {
        table.run(0.005);
    }
    let first = table.clients[&0].stats().rollback;
    assert!(first.rollbacks == 1 && first.deepest > 10, "nobody predicts an entrance: {first:?}");
    table.network.set_conditions(bad);
    table.run(10.0);
    assert!(table.clients.values().all(|client| client.stats().rollback.rollbacks > 50));
    assert_eq!(table.relay.stats().desyncs, 0);
    table.finish(&[0, 1, 2]);
    assert_eq!(table.desyncs(0), [2]);
    assert!(
        table.events.contains(&(0, ClientEvent::Desync { tick: Tick(701), player: PlayerId(2) }))
    );
}

/// Checks that the match is void for these seats, that nobody was named or overwritten, and that
/// so many different saves were kept.
#[track_caller]
fn assert_void(table: &Table, seats: Range<u32>, sides: usize) {
    let void = table.reports.iter().find_map(|report| match report {
        Report::Void(ROOM, tick) => Some(Reason::Void { tick: *tick }),
        _ => None,
    });
    for seat in seats {
        assert_eq!(table.clients[&seat].state(), ClientState::Closed(void.clone().unwrap()));
        assert_eq!((table.desyncs(seat), table.clients[&seat].stats().snapshots), (vec![], 0));
    }
    let folder = tempfile::tempdir().unwrap();
    let archive = Archive::new(None, Some(folder.path().to_owned())).unwrap();
    assert!(table.archive(archive).is_empty());
    let saves = std::fs::read_dir(folder.path()).unwrap().map(|file| {
        let mut game = Ledger::new(1);
        game.world_mut().load(&std::fs::read(file.unwrap().path()).unwrap()).unwrap();
        (game.world().tick(), game.world().checksum().to_bits())
    });
    let (ticks, checksums): (BTreeSet<_>, BTreeSet<_>) = saves.unzip();
    assert_eq!((ticks.len(), checksums.len()), (1, sides));
}

#[test]
fn a_duel_whose_players_differ_is_void_whoever_connected_first() {
    for faulty in [0, 1] {
        let mut table = Table::new(2, bad_network(), 400);
        (0..2).for_each(|seat| table.connect_faulty(seat, 100..100 + u64::from(seat == faulty)));
        table.run(6.0);
        assert_void(&table, 0..2, 2);
        assert!(table.reports.contains(&Report::Void(ROOM, 105)) && table.relay.is_idle());
    }
}

#[test]
fn a_rival_who_diverges_during_a_players_outage_does_not_overwrite_that_player() {
    let mut table = Table::new(2, bad_network(), 10_000);
    table.connect_faulty(0, 300..301);
    table.connect([1]);
    table.run(2.0);
    table.network.set_cut(pass(1), true);
    table.run(10.0);
    table.network.set_cut(pass(1), false);
    table.run(15.0);
    assert_void(&table, 0..2, 2);
}

#[test]
fn a_rival_who_diverges_before_a_player_connects_or_restarts_does_not_overwrite_that_player() {
    for restarts in [false, true] {
        let mut table = Table::new(2, Conditions::default(), 10_000);
        table.connect_faulty(0, 200..201);
        if restarts {
            table.connect([1]);
            table.run(1.0);
            table.clients.remove(&1);
        }
        table.run(20.0);
        table.connect([1]);
        table.run(15.0);
        assert_void(&table, 0..2, 2);
    }
}

#[test]
fn a_client_that_cannot_load_the_match_says_why_and_blames_nobody() {
    let mut table = Table::new(2, Conditions::default(), 900);
    for seat in 0..2 {
        table.connect_with(seat, Ledger::new(4).with_extra(), table.network.transport(pass(seat)));
    }
    table.run(5.0);
    table.admit(2);
    table.finish(&[0, 1]);
    let ClientState::Closed(Reason::Unloadable(cause)) = table.clients[&2].state() else {
        panic!("{:?}", table.clients[&2]);
    };
    assert!(cause.contains("Extra"), "{cause}");
    assert!(table.events.contains(&(2, ClientEvent::LoadFailed(cause))));
}

#[test]
fn a_client_that_begins_with_another_world_is_given_the_rooms() {
    let mut table = Table::new(3, Conditions::default(), 200);
    table.connect_with(0, Ledger::new(5), table.network.transport(pass(0)));
    table.connect(1..3);
    table.finish(&[0, 1, 2]);
    assert_eq!(table.desyncs(1), [0]);
}

#[test]
fn when_everyone_differs_at_once_the_match_is_void() {
    let mut table = Table::new(8, Conditions::default(), 200);
    for seat in 0..8 {
        let game = Ledger::new(4 + u64::from(seat));
        table.connect_with(seat, game, table.network.transport(pass(seat)));
    }
    table.run(2.0);
    assert_void(&table, 0..8, 8);
}

#[test]
fn when_many_differ_from_a_majority_only_four_are_asked_for_evidence_and_all_recover() {
    let mut table = Table::new(11, Conditions::default(), 200);
    for seat in 0..11 {
        let game = Ledger::new(u64::from(seat).max(5));
        table.connect_with(seat, game, table.network.transport(pass(seat)));
    }
    table.finish(&Vec::from_iter(0..11));
    assert_eq!(table.desyncs(0).len(), 5);
    let pairs = table.reports.iter().filter(|report| matches!(report, Report::Footage(..)));
    assert_eq!(pairs.count(), 4);
}

#[test]
fn a_client_that_keeps_diverging_is_dropped() {
    let mut table = Table::new(3, Conditions::default(), 500);
    table.connect(0..2);
    table.connect_faulty(2, 50..u64::MAX);
    table.finish(&[0, 1]);
    assert_eq!(table.clients[&2].state(), ClientState::Closed(Reason::Diverged));
}

#[test]
fn a_false_snapshot_from_a_player_who_votes_right_is_refused_and_another_is_fetched() {
    let mut table = Table::new(2, Conditions::default(), 600);
    table.units = 2000;
    let spoil = |_, mut sent: Vec<u8>| {
        sent.get_mut(900).into_iter().for_each(|byte| *byte ^= 1);
        vec![sent]
    };
    table.connect_with(0, Ledger::new(2000), tampered(&table, 0, spoil));
    table.connect([1]);
    table.run(5.0);
    table.admit(2);
    table.finish(&[0, 1, 2]);
    let stats = table.relay.stats();
    assert_eq!((stats.snapshots, table.clients[&2].stats().snapshots, stats.desyncs), (2, 1, 0));
}

#[test]
fn a_snapshot_from_a_player_who_has_just_diverged_is_never_passed_on() {
    let mut table = Table::new(3, bad_network(), 700);
    table.busy = 0;
    table.connect_faulty(0, 300..301);
    table.connect(1..3);
    while table.relay.tick(ROOM) < Some(296) {
        table.run(0.01);
    }
    table.admit(3);
    table.finish(&[0, 1, 2, 3]);
    assert_eq!((table.desyncs(1), table.relay.stats().snapshots), (vec![0], 1));
}

#[test]
fn garbage_an_oversized_datagram_or_a_flood_gets_a_client_dropped_with_the_reason() {
    assert!(reason_for(|_| vec![vec![9, 9, 9]]).contains("a datagram of an unknown kind"));
    assert!(reason_for(|_| vec![vec![2, 9, 9, 9]]).contains("an unreadable segment"));
    assert!(reason_for(|_| vec![vec![3, 9, 9, 9]]).contains("an unreadable packet"));
    assert!(reason_for(|_| vec![vec![2; 2000]]).contains("a datagram over 1250 bytes"));
    assert!(reason_for(|sent| vec![sent; 300]).contains("over 2000 datagrams a second"));
}

#[test]
fn another_protocol_version_or_other_rules_are_refused_on_connecting() {
    let mut table = Table::new(2, bad_network(), 200);
    let next_version = |_, hello: Vec<u8>| vec![[&[0, hello[1] + 1], &hello[2..]].concat()];
    table.connect_with(0, Ledger::new(4), tampered(&table, 0, next_version));
    table.connect_with(1, Ledger::new(4).with_rule("other"), table.network.transport(pass(1)));
    table.run(2.0);
    let version = Reason::Version { relay: PROTOCOL_VERSION, client: PROTOCOL_VERSION + 1 };
    assert_eq!(table.clients[&0].state(), ClientState::Closed(version));
    assert!(matches!(table.clients[&1].state(), ClientState::Closed(Reason::Rules { .. })));
}

#[test]
fn a_client_that_sends_but_stops_reading_is_dropped() {
    let mut config = RelayConfig::default();
    config.silence = Duration::from_secs(2);
    let mut table = Table::with(2, Conditions::default(), 300, config);
    table.connect([0]);
    let mut deaf = tampered(&table, 1, |_, sent| vec![sent]);
    deaf.deaf_at = Duration::from_secs(1);
    table.connect_with(1, Ledger::new(4), deaf);
    table.finish(&[0]);
    assert!(table.reports.contains(&Report::Dropped(ROOM, PlayerId(1), Reason::NotReading)));
}

#[test]
fn a_client_that_reads_but_stops_simulating_is_dropped() {
    let mut table = Table::new(2, Conditions::default(), 60);
    table.connect([1]);
    table.config.last_tick = Some(Tick(2000));
    table.connect([0]);
    table.finish(&[0]);
    assert_eq!(table.clients[&1].state(), ClientState::Closed(Reason::Behind));
}
