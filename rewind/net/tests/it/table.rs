//! One room and its clients, in virtual time.

use std::{collections::BTreeMap, ops::Range, time::Duration};

use retick::Tick;
use retick_net::{
    Client, ClientConfig, ClientEvent, ClientState, Digest, RoomId,
    relay::{Archive, ArchiveError, Entrant, Match, Order, Relay, RelayConfig, Report},
    transport::{Conditions, MemoryListener, MemoryNetwork, Pass, Transport},
};
use retick_rewind::{Game, PlayerId};

use crate::game::{Deed, Ledger, Move};

pub(crate) const ROOM: RoomId = RoomId(7);
const STEP: Duration = Duration::from_micros(4167);

pub(crate) fn pass(seat: u32) -> Pass {
    Pass::new(ROOM, PlayerId(seat))
}

pub(crate) fn terms() -> Match {
    Match::new(Digest::of(&Ledger::new(1)), 60)
}

/// 10% loss, 5% duplication, and a round trip of 200 ms whose jitter reorders packets.
pub(crate) fn bad_network() -> Conditions {
    let mut conditions = Conditions::default();
    (conditions.loss, conditions.duplication) = (0.1, 0.05);
    conditions.round_trip = Duration::from_millis(200);
    conditions.jitter = Duration::from_millis(25);
    conditions
}

pub(crate) struct Table {
    pub(crate) network: MemoryNetwork,
    pub(crate) relay: Relay<MemoryListener>,
    pub(crate) clients: BTreeMap<u32, Client<Ledger>>,
    /// For the clients that connect from now on.
    pub(crate) config: ClientConfig,
    pub(crate) units: u64,
    /// Each client sends an input in one of this many frames, or with 0 in none.
    pub(crate) busy: u64,
    /// The tick that each input of each seat was sent for.
    pub(crate) sent: BTreeMap<u32, Vec<u64>>,
    pub(crate) events: Vec<(u32, ClientEvent)>,
    pub(crate) reports: Vec<Report>,
    pub(crate) now: Duration,
    steps: u64,
}

impl Table {
    /// A room that expects `players`, none of whom is connected. Clients stop at `last_tick`.
    pub(crate) fn new(players: u32, conditions: Conditions, last_tick: u64) -> Self {
        Self::with(players, conditions, last_tick, RelayConfig::default())
    }

    pub(crate) fn with(
        players: u32,
        conditions: Conditions,
        last_tick: u64,
        relay: RelayConfig,
    ) -> Self {
        Self::on_terms(terms(), players, conditions, last_tick, relay)
    }

    pub(crate) fn on_terms(
        terms: Match,
        players: u32,
        conditions: Conditions,
        last_tick: u64,
        relay: RelayConfig,
    ) -> Self {
        let network = MemoryNetwork::new(last_tick, conditions);
        let mut relay = Relay::new(relay, network.listener());
        let entrants =
            (0..players).map(|seat| Entrant::player(PlayerId(seat), "ann", [seat as u8]));
        relay.order(Duration::ZERO, Order::Open(ROOM, terms, entrants.collect())).unwrap();
        let mut config = ClientConfig::default();
        config.last_tick = Some(Tick(last_tick));
        Self {
            network,
            relay,
            clients: BTreeMap::new(),
            config,
            units: 4,
            busy: 10,
            sent: BTreeMap::new(),
            events: Vec::new(),
            reports: Vec::new(),
            now: Duration::ZERO,
            steps: 0,
        }
    }

    pub(crate) fn connect(&mut self, seats: impl IntoIterator<Item = u32>) {
        for seat in seats {
            self.connect_with(seat, Ledger::new(self.units), self.network.transport(pass(seat)));
        }
    }

    pub(crate) fn connect_with(&mut self, seat: u32, game: Ledger, via: impl Transport + 'static) {
        let mut client = Client::new(game, via, self.config.clone()).unwrap();
        // Connecting at once makes seniority follow the order of these calls.
        client.update(self.now).unwrap();
        self.clients.insert(seat, client);
    }

    /// Connects a client whose game does, at these ticks, what the others' do not.
    pub(crate) fn connect_faulty(&mut self, seat: u32, ticks: Range<u64>) {
        let mut game = Ledger::new(self.units);
        game.fault = ticks;
        self.connect_with(seat, game, self.network.transport(pass(seat)));
    }

    pub(crate) fn admit(&mut self, seat: u32) {
        self.order(Order::Admit(ROOM, Entrant::player(PlayerId(seat), "bob", *b"late")));
        self.connect([seat]);
    }

    pub(crate) fn order(&mut self, order: Order) {
        self.relay.order(self.now, order).unwrap();
    }

    pub(crate) fn client(&mut self, seat: u32) -> &mut Client<Ledger> {
        self.clients.get_mut(&seat).unwrap()
    }

    pub(crate) fn send(&mut self, seat: u32, padding: usize) {
        let number = self.sent.entry(seat).or_default().len() as u32;
        if let Ok(tick) = self.client(seat).send(&Move { number, padding: vec![7; padding] }) {
            self.sent.entry(seat).or_default().push(tick.0);
        }
    }

    /// The relay runs four times in a tick, and each client once, at a moment of its own.
    pub(crate) fn run(&mut self, seconds: f64) {
        for _ in 0..(seconds * 240.0) as u64 {
            (self.now, self.steps) = (self.now + STEP, self.steps + 1);
            self.relay.update(self.now);
            self.reports.extend(self.relay.take_reports());
            let due = self.clients.keys().filter(|&&seat| u64::from(seat) % 4 == self.steps % 4);
            for seat in due.copied().collect::<Vec<_>>() {
                if self.busy > 0 && (self.steps / 4 + u64::from(seat)).is_multiple_of(self.busy) {
                    self.send(seat, 0);
                }
                let client = self.clients.get_mut(&seat).unwrap();
                assert!(client.update(self.now).unwrap().stepped <= self.config.max_steps);
                self.events.extend(client.drain_client_events().map(|event| (seat, event)));
            }
        }
    }

    /// Lets the players rest until the last tick, and checks that these clients agree there.
    #[track_caller]
    pub(crate) fn finish(&mut self, seats: &[u32]) {
        let last = self.config.last_tick.unwrap();
        let left = last.0.checked_sub(self.relay.tick(ROOM).unwrap()).expect("time is left");
        self.busy = 0;
        self.run(left as f64 / 60.0 + 1.0);
        for seat in seats {
            let client = &self.clients[seat];
            assert_eq!((client.state(), client.settled()), (ClientState::Playing, last), "{seat}");
            let checksum = |seat| self.clients[seat].game().world().checksum();
            assert_eq!(checksum(seat), checksum(&seats[0]), "seat {seat}");
        }
    }

    pub(crate) fn deeds(&self, seen_by: u32, seat: u32) -> Vec<(u64, Deed)> {
        self.clients[&seen_by].game().deeds(seat)
    }

    /// Checks that each input of `seat` was applied once, in order and never early, and returns
    /// how many ticks late each was.
    #[track_caller]
    pub(crate) fn lateness(&self, seen_by: u32, seat: u32) -> Vec<u64> {
        let plays = self.deeds(seen_by, seat).into_iter().filter_map(|(tick, deed)| match deed {
            Deed::Played(number) => Some((tick, number)),
            _ => None,
        });
        let (ticks, numbers): (Vec<_>, Vec<_>) = plays.unzip();
        let sent = &self.sent[&seat];
        assert!(!sent.is_empty());
        assert_eq!(numbers, (0..sent.len() as u32).collect::<Vec<_>>(), "seat {seat}");
        ticks.iter().zip(sent).map(|(got, meant)| got.checked_sub(*meant).unwrap()).collect()
    }

    /// Gives an archive the footage so far, and returns its errors.
    pub(crate) fn archive(&self, mut archive: Archive) -> Vec<ArchiveError> {
        let keep = |report: &Report| match report {
            Report::Footage(room, footage) => archive.keep(*room, footage.clone()).err(),
            _ => None,
        };
        self.reports.iter().filter_map(keep).collect()
    }

    pub(crate) fn desyncs(&self, seen_by: u32) -> Vec<u32> {
        let events = self.events.iter().filter(|(seat, _)| *seat == seen_by);
        let culprits = events.filter_map(|(_, event)| match event {
            ClientEvent::Desync { player, .. } => Some(player.0),
            _ => None,
        });
        culprits.collect()
    }
}
