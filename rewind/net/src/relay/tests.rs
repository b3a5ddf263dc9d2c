//! What only a client that breaks the protocol can try. The rest is tested from outside.

use std::{sync::Arc, time::Duration};

use super::*;
use crate::{
    Digest, PlayerId, limits,
    transport::{Conditions, MemoryNetwork, Transport, TransportEvent},
    wire::{Datagram, Down, Entry, Hello, Link, Up},
};

const ROOM: RoomId = RoomId(1);

/// Runs a second and a half of a match in which seat 0 sends what `misbehave` queues and seat 1
/// only listens. Returns why seat 0 was dropped, and the frames that seat 1 got.
fn run(misbehave: impl FnOnce(&mut Link)) -> (Option<Reason>, Vec<Vec<Entry>>) {
    let network = MemoryNetwork::new(0, Conditions::default());
    let mut relay = Relay::new(RelayConfig::default(), network.listener());
    let players = [0, 1].map(|seat| Entrant::player(PlayerId(seat), "p", []));
    let open = Order::Open(ROOM, Match::new(Digest(0), 60), players.to_vec());
    relay.order(Duration::ZERO, open).unwrap();
    let mut ends = [0, 1].map(|seat| {
        let mut transport = network.transport(Pass::new(ROOM, PlayerId(seat)));
        transport.open(Duration::ZERO);
        transport.send(&Datagram::hello(Hello { rules: 0, next_frame: Some(0), seal: None }));
        (transport, Link::new(Duration::ZERO, Duration::ZERO, 1 << 20))
    });
    let (mut misbehave, mut reason, mut frames) = (Some(misbehave), None, Vec::new());
    for now in (0..150).map(|step| Duration::from_millis(10 * step)) {
        relay.update(now);
        if let Some(misbehave) = misbehave.take_if(|_| now.as_millis() == 100) {
            misbehave(&mut ends[0].1);
        }
        for (seat, (transport, link)) in ends.iter_mut().enumerate() {
            while let Some(TransportEvent::Datagram(datagram)) = transport.poll(now) {
                match Datagram::parse(&datagram).unwrap() {
                    Datagram::Data(body) => _ = link.receive(now, body).unwrap(),
                    Datagram::Close(why) if seat == 0 => reason = Some(why),
                    other => panic!("seat {seat} got {other:?}"),
                }
            }
            while let Some(record) = link.next_record().unwrap() {
                if let (1, Down::Frame(frame)) = (seat, Down::decode(record).unwrap()) {
                    frames.push(frame);
                }
            }
            link.flush(now, |datagram| transport.send(datagram));
        }
    }
    assert!(frames.len() > 80, "the other player plays on");
    (reason, frames)
}

fn inputs(ticks: impl Iterator<Item = u64>, size: usize) -> impl FnOnce(&mut Link) {
    move |link| ticks.for_each(|tick| link.push(&Up::Input { tick, bytes: vec![0; size] }.encode()))
}

#[track_caller]
fn assert_expelled(misbehave: impl FnOnce(&mut Link), cause: &str) {
    let (reason, frames) = run(misbehave);
    let reason = reason.expect("it is dropped").to_string();
    assert!(reason.contains(cause), "{reason}");
    assert!(frames.concat().contains(&Entry::Leave { player: 0 }));
}

#[test]
fn inputs_up_to_the_limits_are_taken() {
    let (reason, frames) = run(inputs([30; limits::INPUTS_PER_TICK].into_iter(), 1));
    assert_eq!((reason, frames[30].len()), (None, limits::INPUTS_PER_TICK));
    let (reason, frames) = run(inputs(30..31, limits::INPUT_BYTES));
    assert_eq!((reason, frames[30].len()), (None, 1));
}

#[test]
fn an_input_that_misses_its_tick_goes_into_the_next_open_one() {
    let (_, frames) = run(inputs(1..2, 1));
    // It arrives 70 ms into the match, just before the fourth frame is made.
    assert_eq!(frames[3], [Entry::Play { player: 0, number: 0, bytes: vec![0] }]);
}

#[test]
fn a_client_that_exceeds_a_limit_on_inputs_is_dropped_with_that_limit() {
    assert_expelled(inputs([30; 17].into_iter(), 1), "over 16 inputs for one tick");
    assert_expelled(inputs(30..31, limits::INPUT_BYTES + 1), "over 32768 bytes in an input");
    assert_expelled(inputs(30..31, 1 << 20), "a message of");
    assert_expelled(inputs(170..1200, 1), "over 1024 inputs waiting");
    assert_expelled(inputs(170..175, limits::INPUT_BYTES), "bytes of inputs waiting");
}

#[test]
fn a_client_that_speaks_out_of_turn_is_dropped_with_what_it_did() {
    let say = |record: Up| move |link: &mut Link| link.push(&record.encode());
    assert_expelled(|link| link.push(&[99, 1, 2]), "an unreadable record");
    assert_expelled(say(Up::Checksum { tick: 15_000, checksum: 0 }), "the wrong tick");
    assert_expelled(say(Up::Loaded { matches: true }), "a snapshot that was not sent");
    assert_expelled(|link| link.send_snapshot(0, Arc::from([1, 2])), "not asked for");
    assert_expelled(
        say(Up::Tail { bytes: vec![0], is_last: true }),
        "frames that were not asked for",
    );
}
