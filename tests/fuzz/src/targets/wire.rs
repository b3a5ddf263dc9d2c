//! A match in memory and in virtual time, in which some datagrams are damaged on the way.

use std::time::Duration;

use retick::prelude::*;
use retick::{Rng, Rules, StepError};
use retick_net::relay::{Entrant, Match, Order, Relay, RelayConfig};
use retick_net::transport::{
    Conditions, MemoryNetwork, MemoryTransport, Pass, Transport, TransportEvent,
};
use retick_net::{Client, ClientConfig, ClientState, Digest, RoomId};
use retick_rewind::{Game, Input, PlayerId};

use super::{Bench, Case};
use crate::mutate::{self, pick};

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

struct Noisy {
    inner: MemoryTransport,
    dice: Rng,
    share: f32,
}

impl Noisy {
    fn damage(&mut self, datagram: &[u8]) -> Vec<u8> {
        if !self.dice.chance(self.share) {
            return datagram.to_vec();
        }
        let damaged = mutate::binary(&mut self.dice, datagram);
        // Most changes of length end at the outermost check, so keep few of them.
        let keep = damaged.len() == datagram.len() || self.dice.chance(0.2);
        if keep { damaged } else { datagram.to_vec() }
    }
}

impl Transport for Noisy {
    fn open(&mut self, now: Duration) {
        self.inner.open(now);
    }

    fn poll(&mut self, now: Duration) -> Option<TransportEvent> {
        Some(match self.inner.poll(now)? {
            TransportEvent::Datagram(bytes) => TransportEvent::Datagram(self.damage(&bytes)),
            other => other,
        })
    }

    fn send(&mut self, datagram: &[u8]) {
        let datagram = self.damage(datagram);
        self.inner.send(&datagram);
    }

    fn close(&mut self) {
        self.inner.close();
    }
}

pub(super) fn wire(_: Bench) -> Case {
    Box::new(|dice| {
        let network = MemoryNetwork::new(dice.next_u64(), Conditions::default());
        let mut relay = Relay::new(RelayConfig::default(), network.listener());
        let entrant = |seat| Entrant::player(PlayerId(seat), "ann", [1, 2]);
        let terms = Match::new(Digest::of(&Counter::new()), 60);
        relay
            .order(Duration::ZERO, Order::Open(ROOM, terms, vec![entrant(0), entrant(1)]))
            .unwrap();
        let connect = |dice: &mut Rng, seat| {
            let inner = network.transport(Pass::new(ROOM, PlayerId(seat)));
            let share = *pick(dice, &[0.0, 0.0, 0.01, 0.03, 0.2]);
            let dice = World::new().random().for_key(dice.next_u64(), "noise");
            Client::new(Counter::new(), Noisy { inner, dice, share }, ClientConfig::default())
                .unwrap()
        };
        let mut clients = vec![connect(dice, 0), connect(dice, 1)];
        for frame in 0..80 {
            let now = Duration::from_micros(16_667) * frame;
            // A late joiner brings a snapshot onto the wire.
            if frame == 20 && relay.order(now, Order::Admit(ROOM, entrant(2))).is_ok() {
                clients.push(connect(dice, 2));
            }
            relay.update(now);
            drop(relay.take_reports());
            for client in &mut clients {
                if dice.chance(0.3) {
                    _ = client.send(&(frame, "go".to_owned()));
                }
                _ = client.update(now);
                client.drain_client_events().for_each(drop);
            }
        }
        clients.iter().all(|client| client.state() == ClientState::Playing)
    })
}
