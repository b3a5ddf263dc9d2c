//! One recorded room of scripted players, with 10% loss, duplication, and a round trip of 200 ms
//! whose jitter reorders packets.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use retick::Tick;
use retick_battle::{Command, ScriptedPlayers, Setup};
use retick_net::relay::{Archive, Entrant, Match, Order, Relay, RelayConfig, Report};
use retick_net::transport::{Conditions, MemoryListener, MemoryNetwork, Pass};
use retick_net::{Client, ClientConfig, ClientEvent, ClientState, Digest, Reason, RoomId};
use retick_rewind::{Action, Game, Player, PlayerId, Replay, View};
use tempfile::TempDir;

use crate::fighter::Fighter;

const ROOM: RoomId = RoomId(7);
const SEED: u64 = 1;
/// The relay runs four times in a tick, and each client once, at a moment of its own.
const STEP: Duration = Duration::from_micros(4167);
/// Players rest for the last ticks, so that all they sent is in a frame before the end.
const REST: u64 = 60;

pub(crate) struct Arena {
    setup: fn() -> Setup,
    script: ScriptedPlayers,
    last_tick: u64,
    network: MemoryNetwork,
    relay: Relay<MemoryListener>,
    folder: TempDir,
    archive: Archive,
    clients: BTreeMap<u32, Client<Fighter>>,
    /// A seat that sends nothing for now.
    pub(crate) resting: Option<u32>,
    sent: BTreeMap<u32, Vec<Command>>,
    events: Vec<(u32, ClientEvent)>,
    steps: u32,
}

fn entrant(seat: u32) -> Entrant {
    Entrant::player(PlayerId(seat), format!("Seat {seat}"), [])
}

impl Arena {
    /// A room that expects `players`, none of whom is connected yet.
    pub(crate) fn new(setup: fn() -> Setup, players: u32, last_tick: u64) -> Self {
        let mut conditions = Conditions::default();
        (conditions.loss, conditions.duplication) = (0.1, 0.05);
        conditions.round_trip = Duration::from_millis(200);
        conditions.jitter = Duration::from_millis(25);
        let network = MemoryNetwork::new(SEED, conditions);

        let battle = setup().start().unwrap();
        let mut config = RelayConfig::default();
        config.record = true;
        let mut relay = Relay::new(config, network.listener());
        let terms = Match::new(Digest::of(&battle), 60);
        let open = Order::Open(ROOM, terms, (0..players).map(entrant).collect());
        relay.order(Duration::ZERO, open).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let (replays, desyncs) = (folder.path().to_owned(), folder.path().join("desyncs"));
        Self {
            setup,
            script: ScriptedPlayers::new(&battle),
            last_tick,
            network,
            relay,
            folder,
            archive: Archive::new(Some(replays), Some(desyncs)).unwrap(),
            clients: BTreeMap::new(),
            resting: None,
            sent: BTreeMap::new(),
            events: Vec::new(),
            steps: 0,
        }
    }

    /// Starts a seat's game anew. One that was running is dropped, as in a crash.
    pub(crate) fn connect(&mut self, seat: u32) {
        self.connect_with(seat, None);
    }

    pub(crate) fn connect_with(&mut self, seat: u32, fault: Option<Tick>) {
        let mut config = ClientConfig::default();
        config.last_tick = Some(Tick(self.last_tick));
        let transport = self.network.transport(Pass::new(ROOM, PlayerId(seat)));
        let mut client = Client::new(self.fighter(fault), transport, config).unwrap();
        client.update(self.now()).unwrap();
        self.clients.insert(seat, client);
    }

    pub(crate) fn admit(&mut self, seat: u32) {
        self.relay.order(self.now(), Order::Admit(ROOM, entrant(seat))).unwrap();
        self.connect(seat);
    }

    pub(crate) fn admit_spectator(&mut self, seat: u32) {
        let admit = Order::Admit(ROOM, Entrant::spectator(PlayerId(seat)));
        self.relay.order(self.now(), admit).unwrap();
        self.connect(seat);
    }

    pub(crate) fn leave(&mut self, seat: u32) {
        self.clients.get_mut(&seat).unwrap().leave();
        self.resting = Some(seat);
        self.run_to(self.tick() + 60);
        let gone = self.clients.remove(&seat).unwrap();
        assert_eq!(gone.state(), ClientState::Closed(Reason::Left));
    }

    pub(crate) fn cut_off(&mut self, seat: u32, ticks: u64) {
        let pass = Pass::new(ROOM, PlayerId(seat));
        self.network.set_cut(pass, true);
        self.run_to(self.tick() + ticks);
        self.network.set_cut(pass, false);
    }

    pub(crate) fn client(&self, seat: u32) -> &Client<Fighter> {
        &self.clients[&seat]
    }

    /// Has a seat predict only so many cells around a point.
    pub(crate) fn look(&mut self, seat: u32, [x, y]: [f32; 2], [width, height]: [f32; 2]) {
        let view =
            View::rect([x - width / 2.0, y - height / 2.0], [x + width / 2.0, y + height / 2.0]);
        self.clients.get_mut(&seat).unwrap().set_view(Some(view));
    }

    /// Sends a command, which must reach the match as the battle keys it.
    pub(crate) fn send(&mut self, seat: u32, command: Command) {
        let client = self.clients.get_mut(&seat).unwrap();
        client.send(&command).unwrap();
        let worlds = client.worlds();
        let (whole, predicted) = (&worlds.whole().battle, &worlds.predicted().battle);
        let keyed = match worlds.is_near() {
            true => whole.prepare_near_input(predicted, command),
            false => whole.prepare_input(command),
        };
        self.sent.entry(seat).or_default().push(keyed);
    }

    pub(crate) fn tick(&self) -> u64 {
        self.relay.tick(ROOM).unwrap()
    }

    pub(crate) fn run_to(&mut self, tick: u64) {
        assert!(tick <= self.last_tick + REST, "the match is over");
        while self.tick() < tick {
            self.step();
        }
    }

    /// Plays to the last tick, and checks that all clients agree there.
    pub(crate) fn finish(&mut self) {
        self.run_to(self.last_tick + REST);
        let agreed = self.checksum();
        for (seat, client) in &self.clients {
            let end = (client.state(), client.settled().0, client.game().world().checksum());
            assert_eq!(end, (ClientState::Playing, self.last_tick, agreed), "seat {seat}");
        }
    }

    /// Ends the room and simulates its replay offline, showing `look` each tick. It must hold each
    /// input that was sent, once and in order, and lead to where the clients are.
    pub(crate) fn check_against_replay(&mut self, mut look: impl FnMut(&Fighter)) {
        self.relay.order(self.now(), Order::Close(ROOM, Reason::Dismissed)).unwrap();
        while !self.relay.is_idle() {
            self.step();
        }
        let replay = Replay::open(self.folder.path().join(format!("{ROOM}.replay"))).unwrap();
        assert_eq!((replay.start(), replay.warnings()), (Tick(0), &[][..]));
        let mut player = Player::new(replay, self.fighter(None)).unwrap();
        let mut applied = BTreeMap::<u32, Vec<Command>>::new();
        for _ in 0..self.last_tick {
            assert!(player.step_forward().unwrap());
            for input in &player.game().last_inputs {
                if let Action::Play(command) = &input.action {
                    applied.entry(input.player.0).or_default().push(command.clone());
                }
            }
            look(player.game());
        }
        assert!(applied == self.sent, "an input was lost, doubled or reordered");
        assert_eq!(player.world().checksum(), self.checksum());
    }

    pub(crate) fn desyncs_told_to(&self, seat: u32) -> Vec<ClientEvent> {
        let events =
            self.events.iter().filter(|(to, _)| *to == seat).map(|(_, event)| event.clone());
        events.filter(|event| matches!(event, ClientEvent::Desync { .. })).collect()
    }

    /// The saves that desyncs have left, by name.
    pub(crate) fn saves(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.folder.path().join("desyncs")).unwrap();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    }

    fn fighter(&self, fault: Option<Tick>) -> Fighter {
        Fighter::new((self.setup)().start().unwrap(), fault)
    }

    fn checksum(&self) -> retick::Checksum {
        self.clients.values().next().unwrap().game().world().checksum()
    }

    fn now(&self) -> Duration {
        STEP * self.steps
    }

    fn step(&mut self) {
        self.steps += 1;
        let now = self.now();
        self.relay.update(now);
        for report in self.relay.take_reports() {
            if let Report::Footage(room, footage) = report {
                self.archive.keep(room, footage).unwrap();
            }
        }
        let is_on = self.relay.tick(ROOM).is_some_and(|tick| tick + REST < self.last_tick);
        let due = self.clients.keys().copied().filter(|seat| seat % 4 == self.steps % 4);
        for seat in due.collect::<Vec<_>>() {
            let client = self.clients.get_mut(&seat).unwrap();
            client.update(now).unwrap();
            self.events.extend(client.drain_client_events().map(|event| (seat, event)));
            // A player who is cut off goes on pressing keys, at a picture that stands still.
            let command = match client.state() {
                ClientState::Playing => self.script.command(&client.game().battle, PlayerId(seat)),
                ClientState::Reconnecting => {
                    (self.steps / 4).is_multiple_of(30).then_some(Command::Stop)
                }
                _ => None,
            };
            if let Some(command) = command.filter(|_| is_on && self.resting != Some(seat)) {
                self.send(seat, command);
            }
        }
    }
}
