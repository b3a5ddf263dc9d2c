//! A match in memory and in virtual time, in which some datagrams are changed on the way.
//!
//! A datagram is taken only if it fits the match so far, so the input does not hold whole ones. It
//! is a run of edits. Each has four bytes, and then those that it puts in: how many datagrams to let
//! pass first, the offset, how many bytes to take out there, and how many to put in.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use retick::prelude::*;
use retick::{Rules, StepError};
use retick_net::relay::{Entrant, Match, Order, Relay, RelayConfig};
use retick_net::transport::{
    Conditions, MemoryNetwork, MemoryTransport, Pass, Transport, TransportEvent,
};
use retick_net::{Client, ClientConfig, ClientState, Digest, RoomId};
use retick_rewind::{Game, Input, PlayerId};

use crate::{Outcome, Refusal};

const ROOM: RoomId = RoomId(1);

#[derive(Resource)]
struct InputCount(u64);

struct Counter(World, Schedule);

impl Counter {
    fn new() -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.insert_resource(InputCount(0));
        schedule.set_threads(1).unwrap();
        Self(world, schedule)
    }
}

impl Game for Counter {
    type Input = (u32, String);

    fn world(&self) -> &World {
        &self.0
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.0
    }

    fn step(&mut self, inputs: &[Input<Self::Input>]) -> Result<(), StepError> {
        self.0.resource_mut::<InputCount>().unwrap().0 += inputs.len() as u64;
        self.1.step(&mut self.0)
    }

    fn rules(&self) -> Rules {
        self.1.rules(&self.0)
    }
}

struct Edit {
    wait: u8,
    offset: usize,
    removed: usize,
    added: Vec<u8>,
}

fn edits(mut data: &[u8]) -> VecDeque<Edit> {
    let mut edits = VecDeque::new();
    while let Some(&[wait, offset, removed, added]) = data.split_off(..4) {
        let added = data.split_off(..data.len().min(added.into())).unwrap().to_vec();
        edits.push_back(Edit { wait, offset: offset.into(), removed: removed.into(), added });
    }
    edits
}

/// A client's transport. All of them work through one list of edits, in both directions.
struct Tampered {
    inner: MemoryTransport,
    edits: Arc<Mutex<VecDeque<Edit>>>,
}

impl Tampered {
    fn edit(&self, mut datagram: Vec<u8>) -> Vec<u8> {
        let mut edits = self.edits.lock().unwrap();
        while let Some(edit) = edits.pop_front_if(|edit| edit.wait == 0) {
            let start = edit.offset.min(datagram.len());
            datagram.splice(start..datagram.len().min(start + edit.removed), edit.added);
        }
        if let Some(next) = edits.front_mut() {
            next.wait -= 1;
        }
        datagram
    }
}

impl Transport for Tampered {
    fn open(&mut self, now: Duration) {
        self.inner.open(now);
    }

    fn poll(&mut self, now: Duration) -> Option<TransportEvent> {
        Some(match self.inner.poll(now)? {
            TransportEvent::Datagram(bytes) => TransportEvent::Datagram(self.edit(bytes)),
            other => other,
        })
    }

    fn send(&mut self, datagram: &[u8]) {
        let datagram = self.edit(datagram.to_vec());
        self.inner.send(&datagram);
    }

    fn close(&mut self) {
        self.inner.close();
    }
}

pub fn run(data: &[u8]) -> Outcome {
    let edits = Arc::new(Mutex::new(edits(data)));
    let network = MemoryNetwork::new(0, Conditions::default());
    let mut relay = Relay::new(RelayConfig::default(), network.listener());
    let entrant = |seat| Entrant::player(PlayerId(seat), "ann", [1, 2]);
    let terms = Match::new(Digest::of(&Counter::new()), 60);
    relay.order(Duration::ZERO, Order::Open(ROOM, terms, vec![entrant(0), entrant(1)])).unwrap();
    let connect = |seat| {
        let inner = network.transport(Pass::new(ROOM, PlayerId(seat)));
        let transport = Tampered { inner, edits: edits.clone() };
        Client::new(Counter::new(), transport, ClientConfig::default()).unwrap()
    };
    let mut clients = vec![connect(0), connect(1)];
    for frame in 0..80 {
        let now = Duration::from_micros(16_667) * frame;
        // A late joiner brings a snapshot onto the wire.
        if frame == 20 && relay.order(now, Order::Admit(ROOM, entrant(2))).is_ok() {
            clients.push(connect(2));
        }
        relay.update(now);
        drop(relay.take_reports());
        for (seat, client) in (0..).zip(&mut clients) {
            if (frame + seat) % 3 == 0 {
                _ = client.send(&(frame, "go".to_owned()));
            }
            _ = client.update(now);
            client.drain_client_events().for_each(drop);
        }
    }
    match clients.iter().map(Client::state).find(|state| *state != ClientState::Playing) {
        None => Ok(()),
        Some(state) => Err(Refusal(format!("a client ended as {state:?}"))),
    }
}

/// Each has one edit that changes nothing, at another point of the match.
pub fn seeds() -> Vec<Vec<u8>> {
    [0, 3, 10, 40, 90, 120, 250].map(|wait| vec![wait, 8, 0, 0]).into()
}
