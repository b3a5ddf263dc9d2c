//! A whole cluster and the clients of one match, on a network that can be made to fail.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
    time::Duration,
};

use retick::Tick;

use super::{
    desk::caller,
    game::{Deed, Ledger, Move},
};
use crate::{
    Client, ClientConfig, ClientState, Digest, PlayerId, RoomId, UserId,
    api::{Join, NewRoom, Refusal, Setup},
    hall::{
        FirstCome, Hall, HallConfig, Host, Request,
        agent::{Agent, Announcement},
        placement::Relays,
    },
    id::ProcessId,
    lock,
    relay::{Relay, RelayConfig, Station},
    secret::Secret,
    store::{
        Store,
        testing::{self, Cable},
    },
    transport::{
        Conditions, MemoryListener, MemoryNetwork, MemoryTransport, Pass, Transport, TransportEvent,
    },
};

pub(super) const RATE: u32 = 20;
const STEP: Duration = Duration::from_millis(25);

/// What the clients' transports share with the test.
struct Wiring {
    halls: [Hall; 2],
    /// Each relay's network. Its index is the relay's port.
    networks: Vec<MemoryNetwork>,
    /// The seats that cannot reach a relay, with its index, and those that cannot reach a hall.
    cut_from_relay: BTreeSet<(u32, usize)>,
    cut_from_halls: BTreeSet<u32>,
    requests: usize,
}

/// Does what `UdpTransport` does, with no threads and no sockets.
struct Follower {
    wiring: Arc<Mutex<Wiring>>,
    pass: Pass,
    link: Option<(usize, MemoryTransport)>,
    now: Duration,
}

impl Follower {
    /// The relay's index, and the epoch.
    fn ask(&self) -> Option<(usize, u32)> {
        let (mut wiring, seat) = (lock(&self.wiring), self.pass.player.0);
        (!wiring.cut_from_halls.contains(&seat)).then_some(())?;
        wiring.requests += 1;
        let hall = &wiring.halls[wiring.requests % 2];
        let ticket = hall.ticket(self.now, UserId(seat.into()), self.pass.room).ok()?;
        Some((ticket.relay.port().into(), ticket.epoch))
    }

    fn is_cut(&self) -> bool {
        let cuts = &lock(&self.wiring).cut_from_relay;
        self.link.as_ref().is_some_and(|(relay, _)| cuts.contains(&(self.pass.player.0, *relay)))
    }
}

impl Transport for Follower {
    fn open(&mut self, now: Duration) {
        self.close();
        self.now = now;
        let Some((relay, epoch)) = self.ask() else { return };
        self.pass.epoch = epoch;
        self.link = Some((relay, lock(&self.wiring).networks[relay].transport(self.pass)));
        let is_cut = self.is_cut();
        self.link = self.link.take().filter(|_| !is_cut);
        self.link.iter_mut().for_each(|(_, link)| link.open(now));
    }

    fn poll(&mut self, now: Duration) -> Option<TransportEvent> {
        self.now = now;
        let is_cut = self.is_cut();
        let Some((_, link)) = &mut self.link else {
            return Some(TransportEvent::Lost("no ticket".to_owned()));
        };
        link.poll(now).filter(|_| !is_cut)
    }

    fn send(&mut self, datagram: &[u8]) {
        if !self.is_cut() {
            self.link.iter_mut().for_each(|(_, link)| link.send(datagram));
        }
    }

    fn close(&mut self) {
        let is_cut = self.is_cut();
        self.link.take().filter(|_| !is_cut).into_iter().for_each(|(_, mut link)| link.close());
    }

    fn suspect_move(&mut self) {
        if self.ask().is_some_and(|(_, epoch)| epoch > self.pass.epoch) {
            self.close();
        }
    }
}

pub(super) struct Machine {
    pub(super) station: Station<MemoryListener>,
    pub(super) agent: Agent,
    pub(super) cable: Arc<Cable>,
    /// It is killed, or only frozen if it runs again.
    pub(super) is_halted: bool,
}

pub(super) struct Cluster {
    wiring: Arc<Mutex<Wiring>>,
    secret: Secret,
    store: Store,
    /// Cuts every machine from the store.
    pub(super) store_cable: Arc<Cable>,
    seed: u64,
    conditions: Conditions,
    pub(super) relays: Vec<Machine>,
    pub(super) room: RoomId,
    pub(super) clients: Vec<Client<Ledger>>,
    /// How many inputs each client has sent.
    sent: Vec<u32>,
    is_busy: bool,
    now: Duration,
    steps: u64,
}

impl Cluster {
    /// Two relays, and a match that has run for three seconds.
    pub(super) fn new(seed: u64, players: u32, conditions: Conditions) -> Self {
        let secret = Secret::random();
        let (store_cable, store) = Cable::to(&testing::store(&secret));
        let halls = [(); 2].map(|()| {
            let matcher = Box::new(FirstCome::default());
            Hall::new(
                HallConfig::default(),
                secret.clone(),
                store.clone(),
                Relays::Announced,
                matcher,
            )
        });
        let (cut_from_relay, cut_from_halls) = (BTreeSet::new(), BTreeSet::new());
        let wiring =
            Wiring { halls, networks: Vec::new(), cut_from_relay, cut_from_halls, requests: 0 };
        let mut this = Self {
            wiring: Arc::new(Mutex::new(wiring)),
            secret,
            store,
            store_cable,
            seed,
            conditions,
            relays: Vec::new(),
            room: RoomId(0),
            clients: Vec::new(),
            sent: Vec::new(),
            is_busy: true,
            now: Duration::from_secs(1),
            steps: 0,
        };
        (0..2).for_each(|_| this.add_relay());
        let room = NewRoom::new(Setup::new("ledger", Digest::of(&Ledger::new(1)), RATE, 8));
        this.room = this.ask(0, |hall| hall.create(caller(0, None), room.clone())).id;
        (0..players).for_each(|_| this.add_player());
        this.ask(0, |hall| hall.start(UserId(0), this.room));
        this.run(3.0);
        this
    }

    pub(super) fn ask<T>(&self, seat: u32, work: impl Fn(&mut Request) -> Result<T, Refusal>) -> T {
        lock(&self.wiring).halls[0].serve(self.now, UserId(seat.into()), work).unwrap()
    }

    pub(super) fn add_relay(&mut self) {
        let (index, (cable, store)) = (self.relays.len(), Cable::to(&self.store));
        let network = MemoryNetwork::new(self.seed << 8 | index as u64, self.conditions);
        let mut relay = Relay::new(RelayConfig::default(), network.listener());
        relay.seal_with(self.secret.clone());
        lock(&self.wiring).networks.push(network);
        let host =
            Host { id: ProcessId(index as u64), address: ([127, 0, 0, 1], index as u16).into() };
        let agent = Agent::new(store, Announcement::new(host, 8, 100));
        self.relays.push(Machine { station: Station::new(relay), agent, cable, is_halted: false });
    }

    pub(super) fn add_player(&mut self) {
        let (seat, game) = (self.clients.len() as u32, Ledger::new(1));
        self.ask(seat, |hall| {
            hall.join(caller(seat.into(), None), self.room, Join::new(Digest::of(&game)))
        });
        let pass = Pass::new(self.room, PlayerId(seat));
        let follower = Follower { wiring: self.wiring.clone(), pass, link: None, now: self.now };
        self.clients.push(Client::new(game, follower, ClientConfig::default()).unwrap());
        self.sent.push(0);
    }

    /// The index of the relay that the store has the match at.
    pub(super) fn host(&self) -> usize {
        self.ask(99, |hall| hall.lobby(self.room)).host.unwrap().id.0 as usize
    }

    pub(super) fn cut_from_relay(&mut self, seat: u32, relay: usize) {
        lock(&self.wiring).cut_from_relay.insert((seat, relay));
    }

    pub(super) fn cut_from_halls(&mut self, seat: u32) {
        lock(&self.wiring).cut_from_halls.insert(seat);
    }

    /// Mends every cable.
    pub(super) fn heal(&mut self) {
        let mut wiring = lock(&self.wiring);
        (wiring.cut_from_relay, wiring.cut_from_halls) = (BTreeSet::new(), BTreeSet::new());
        self.relays.iter().for_each(|relay| relay.cable.set_cut(false));
        self.store_cable.set_cut(false);
    }

    pub(super) fn run(&mut self, seconds: f64) {
        (0..(seconds / STEP.as_secs_f64()) as u64).for_each(|_| self.step());
    }

    fn step(&mut self) {
        (self.now, self.steps) = (self.now + STEP, self.steps + 1);
        let (now, steps) = (self.now, self.steps);
        for Machine { station, agent, .. } in self.relays.iter_mut().filter(|it| !it.is_halted) {
            if steps % 4 == 1 && agent.update(now).is_ok() {
                station.relay.reassure(now);
            }
            station.update(now, agent.take_orders(), |epoch, report| agent.hear(epoch, report));
        }
        if steps % 5 == 1 {
            let hall = &lock(&self.wiring).halls[steps as usize % 2];
            let _ = hall.watch(now);
        }
        for (seat, (client, sent)) in (0..).zip(self.clients.iter_mut().zip(&mut self.sent)) {
            if self.is_busy && (steps + seat) % 7 == 0 {
                *sent +=
                    u32::from(client.send(&Move { number: *sent, padding: Vec::new() }).is_ok());
            }
            if (steps + seat) % 2 == 0 {
                client.update(now).unwrap();
            }
        }
    }

    /// Runs until these clients are all playing later ticks, and returns how long that took.
    #[track_caller]
    pub(super) fn recover(&mut self, seats: impl Iterator<Item = usize> + Clone) -> Duration {
        let (began, before) = (self.now, self.clients.iter().map(Client::settled).max().unwrap());
        let is_on = |client: &Client<Ledger>| client.settled().0 > before.0 + u64::from(RATE) / 2;
        while !seats.clone().all(|seat| is_on(&self.clients[seat])) {
            assert!(
                self.now < began + Duration::from_secs(40),
                "seed {}: {:?}",
                self.seed,
                self.clients
            );
            self.step();
        }
        self.now - began
    }

    /// What each client has seen confirmed, of each player.
    pub(super) fn confirmed(&self) -> Vec<(u32, Vec<(u64, Deed)>)> {
        let seats = 0..self.clients.len() as u32;
        let of = |client: &Client<Ledger>, seat| {
            let deeds = client.game().deeds(seat).into_iter();
            (seat, deeds.filter(|(tick, _)| Tick(*tick) < client.settled()).collect())
        };
        self.clients
            .iter()
            .flat_map(|client| seats.clone().map(move |seat| of(client, seat)))
            .collect()
    }

    /// Lets the players rest. Then all must have one history, which goes on from `earlier`, and in
    /// which each player came once and each input was played once and in order.
    #[track_caller]
    pub(super) fn finish(&mut self, earlier: &[(u32, Vec<(u64, Deed)>)]) {
        self.is_busy = false;
        self.run(3.0);
        let (seed, first) = (self.seed, self.clients[0].game());
        for (seat, client) in (0..).zip(&self.clients) {
            assert_eq!(client.state(), ClientState::Playing, "seed {seed}, seat {seat}");
            let deeds: Vec<_> =
                first.deeds(seat).into_iter().skip(1).map(|(_, deed)| deed).collect();
            let sent = (0..self.sent[seat as usize]).map(Deed::Played);
            assert_eq!(deeds, Vec::from_iter(sent), "seed {seed}, seat {seat}");
            let is_same = |other| client.game().deeds(other) == first.deeds(other);
            assert!((0..self.clients.len() as u32).all(is_same), "seed {seed}, seat {seat}");
        }
        for (seat, deeds) in earlier {
            assert!(
                first.deeds(*seat).starts_with(deeds),
                "seed {seed}: seat {seat} lost an input"
            );
        }
        let stats = self.relays.iter().map(|machine| machine.station.relay.stats());
        assert_eq!(
            stats.map(|it| it.desyncs + it.void_matches + it.expulsions).sum::<u64>(),
            0,
            "seed {seed}"
        );
    }
}
