//! A game's end of a match.

mod background;
mod checkpoints;
mod clock;
mod connection;
mod inbox;
mod loading;
mod outbox;
mod recorder;
mod session;
mod simulation;
mod tail;
mod types;

use std::{collections::VecDeque, fmt, time::Duration};

pub use recorder::MatchRecorder;
use retick::{Component, Event, Tick, World};
use retick_rewind::{
    Advance, Correction, Delivery, Game, Notice, PlayerId, ReplayError, Rollback, RollbackError,
    View, Worlds,
};
pub use types::{ClientConfig, ClientEvent, ClientState, ClientStats, MatchRefusal, SendError};

use self::{
    background::Task,
    checkpoints::{Checkpoints, Packed},
    clock::Clock,
    connection::Connection,
    loading::Load,
    outbox::Outbox,
    recorder::Recording,
    tail::Tail,
};
use crate::{
    Reason,
    transport::Transport,
    wire::{Assembly, Entry, Hello, Up},
};

/// How long a leaving client waits to hear that the relay knows.
const LEAVING_TIME: Duration = Duration::from_secs(2);
/// A client with something to say sends at every tick, and at least this often.
const SEND_INTERVAL: Duration = Duration::from_millis(33);
/// A client that has only frames to acknowledge sends this often, which spares the relay.
const IDLE_INTERVAL: Duration = Duration::from_millis(100);

/// Plays a [`Game`] in a match. It owns the game, since nothing but the relay's frames may change it.
///
/// Once in each of the host's frames, [`send`](Self::send) what the player did, call
/// [`update`](Self::update), and draw [`game`](Self::game). Nothing here blocks. Or give it to
/// [`Session::from_match`](retick_rewind::Session::from_match), whose loop also serves a local game.
pub struct Client<G: Game> {
    config: ClientConfig,
    rollback: Rollback<G>,
    view: Option<View>,
    checkpoints: Checkpoints,
    first_snapshot: Option<Task<Packed>>,
    rules: u64,
    connection: Connection,
    clock: Clock,
    now: Duration,
    seat: Option<Seat<G::Input>>,
    /// The world's tick at the match's tick 0. The wire counts from there.
    base: u64,
    sync: SyncState,
    /// Whether the present connection has been welcomed, and whether frames flow on it.
    welcomed: bool,
    flowing: bool,
    /// The match's tick whose frame comes next on this connection.
    next_frame: u64,
    tail: Tail,
    download: Assembly,
    load: Option<Load>,
    /// Why the game could not load the last snapshot, if that was the trouble with it.
    load_error: Option<String>,
    /// After a failure, the error for [`Client::finish_recording`].
    recording: Result<Option<Recording>, ReplayError>,
    save_at: Option<u64>,
    leave_by: Option<Duration>,
    sent_at: Duration,
    has_news: bool,
    events: VecDeque<ClientEvent>,
    reconnects: u64,
    snapshots: u64,
}

struct Seat<I> {
    player: PlayerId,
    spectator: bool,
    checksum_every: u64,
    /// The epoch of the relay that last welcomed it.
    epoch: u32,
    outbox: Outbox<I>,
}

/// How the world stands to the match.
enum SyncState {
    /// It is as it was built, and may be the match's start or may yet be replaced.
    Fresh,
    /// It follows the frames.
    Synced,
    /// It is to be replaced by this snapshot, which these frames follow.
    Loading { tick: u64, checksum: u64, frames: Vec<Vec<Entry>> },
    /// It is to be replaced, by a snapshot not yet named.
    Stale,
}

impl<G: Game> fmt::Debug for Client<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Client({:?} at tick {})", self.state(), self.rollback.tick().0)
    }
}

impl<G: Game> Client<G> {
    /// Takes a newly built game, the same on every client. Connecting begins at the first update.
    ///
    /// # Errors
    /// The game's world is streamed.
    pub fn new(
        mut game: G,
        transport: impl Transport + 'static,
        config: ClientConfig,
    ) -> Result<Self, MatchRefusal> {
        // A game makes its world fit for a load as it lends it, and snapshots are tried on a copy.
        game.world_mut();
        let rules = retick_rewind::rules_of(&game);
        if rules.has("streaming") {
            return Err(MatchRefusal::Streamed);
        }
        Ok(Self {
            rules: rules.digest(),
            base: game.world().tick().0,
            rollback: Rollback::new(game, config.window),
            view: None,
            checkpoints: Checkpoints::default(),
            first_snapshot: None,
            connection: Connection::new(Box::new(transport)),
            clock: Clock::new(config.window, config.input_delay),
            config,
            now: Duration::ZERO,
            seat: None,
            sync: SyncState::Fresh,
            welcomed: false,
            flowing: false,
            next_frame: 0,
            tail: Tail::default(),
            download: Assembly::default(),
            load: None,
            load_error: None,
            recording: Ok(None),
            save_at: None,
            leave_by: None,
            sent_at: Duration::ZERO,
            has_news: false,
            events: VecDeque::new(),
            reconnects: 0,
            snapshots: 0,
        })
    }

    /// Reads what has arrived, repairs wrong predictions, simulates towards the present, and sends.
    /// `now` is any clock that does not go back, such as the time since the program began.
    ///
    /// # Errors
    /// A step of the game failed. Trouble with the connection shows in [`state`](Self::state).
    pub fn update(&mut self, now: Duration) -> Result<Advance, RollbackError> {
        self.now = self.now.max(now);
        self.receive();
        if self.leave_by.is_some_and(|deadline| self.now >= deadline) {
            self.connection.close(Reason::Left);
        }
        // Inputs go out before the simulation, which may take long.
        self.flush();
        self.simulate()
    }

    /// Sends an input of the local player, and returns the tick that it is meant for. It will be in
    /// exactly one frame, that one or a later one, even if the connection is lost for a while. A match
    /// stands still while it moves to another relay, so an input sent then goes into the first frames
    /// there. It goes through [`Game::prepare_input`] first.
    ///
    /// # Errors
    /// The client has no seat to play from, the input exceeds a limit, or so much has been sent
    /// that it would come late.
    pub fn send(&mut self, input: &G::Input) -> Result<Tick, SendError> {
        let input = &self.rollback.prepare_input(input.clone());
        let is_out = self.leave_by.is_some() || self.connection.reason().is_some();
        let simulated = if self.is_sound() { self.rollback.tick().0 - self.base } else { 0 };
        let tick = self.clock.input_tick(self.now).max(simulated);
        let seat = self.seat.as_mut().filter(|_| !is_out).ok_or(SendError::NotSeated)?;
        if seat.spectator {
            return Err(SendError::Spectator);
        }
        let encoding = |error: postcard::Error| SendError::Encoding(error.to_string());
        let bytes = postcard::to_stdvec(input).map_err(encoding)?;
        // What is predicted is what the others will read.
        let input = postcard::from_bytes(&bytes).map_err(encoding)?;
        let (tick, record) = seat.outbox.push(self.now, tick, input, bytes)?;
        if let Some(link) = self.connection.link().filter(|_| self.welcomed) {
            link.push(record);
        }
        self.has_news = true;
        Ok(Tick(self.base + tick))
    }

    /// Gives up the seat, after the inputs sent so far. Go on updating until the state is
    /// `Closed`, 2 s at most. A client that is just dropped has its seat held, as after a crash.
    pub fn leave(&mut self) {
        if self.leave_by.is_none() {
            self.leave_by = Some(self.now + LEAVING_TIME);
            self.tell(&Up::Leave);
        }
    }

    /// Records the match from now on, in place of any earlier recording. Call it before the first
    /// update to have the whole match.
    pub fn record(&mut self, recorder: MatchRecorder) {
        match Recording::new(recorder, self.game()) {
            Ok(recording) => self.recording = Ok(Some(recording)),
            Err(error) => self.fail_recording(error),
        }
    }

    /// Ends the recording at the settled tick, and waits until it is on disk. Dropping the client
    /// ends it too, at the last compared tick, but reports no failure.
    ///
    /// # Errors
    /// The replay could not be written, now or earlier.
    pub fn finish_recording(&mut self) -> Result<(), ReplayError> {
        self.finish_checkpoint();
        let recording = std::mem::replace(&mut self.recording, Ok(None))?;
        recording.map_or(Ok(()), |recording| recording.finish(self.settled(), self.world()))
    }

    /// Where the client stands.
    pub fn state(&self) -> ClientState {
        match (self.connection.reason(), &self.sync) {
            (Some(Reason::NoSnapshot), _) => ClientState::Closed(
                self.load_error.clone().map_or(Reason::NoSnapshot, Reason::Unloadable),
            ),
            (Some(reason), _) => ClientState::Closed(reason.clone()),
            _ if self.seat.is_none() => ClientState::Connecting,
            _ if !self.welcomed => ClientState::Reconnecting,
            _ if !self.clock.has_started() => ClientState::Waiting,
            (_, SyncState::Synced) if self.flowing => ClientState::Playing,
            _ => ClientState::Loading,
        }
    }

    /// The local player's seat, once the relay has named it. It is for presentation and for choosing
    /// inputs: the simulation must never depend on it.
    pub fn player(&self) -> Option<PlayerId> {
        self.seat.as_ref().map(|seat| seat.player)
    }

    /// Predicts only what is near this view, from the next update on, or with `None` everything.
    /// See [`Rollback::set_view`].
    pub fn set_view(&mut self, view: Option<View>) {
        self.view = view;
    }

    /// What to draw, with a view or without.
    pub fn worlds(&self) -> Worlds<'_, G> {
        self.rollback.worlds()
    }

    /// The game, in its predicted state, or with a [view](Self::set_view) in its confirmed one.
    pub fn game(&self) -> &G {
        self.rollback.game()
    }

    /// The world of [`game`](Self::game).
    pub fn world(&self) -> &World {
        self.rollback.world()
    }

    /// The predicted tick.
    pub fn tick(&self) -> Tick {
        self.rollback.tick()
    }

    /// The latest tick whose state no late input can change.
    pub fn settled(&self) -> Tick {
        self.rollback.settled()
    }

    /// How much of the time until the next tick had passed at the last update, for interpolation.
    pub fn fraction(&self) -> f32 {
        self.clock.fraction(self.now)
    }

    /// Hands the [game](Self::game) back, to do with as one likes.
    ///
    /// # Errors
    /// While the client is in its match, where one player may not pause, rewind or edit the game.
    /// The client comes back with the refusal, and plays on.
    pub fn into_game(self) -> Result<G, (MatchRefusal, Box<Self>)> {
        match self.connection.reason() {
            Some(_) => Ok(self.rollback.into_game()),
            None => Err((MatchRefusal::Edit, Box::new(self))),
        }
    }

    /// Takes what has happened to the match, outside the game. Only the last 256 events are kept.
    pub fn drain_client_events(&mut self) -> impl Iterator<Item = ClientEvent> + '_ {
        self.events.drain(..)
    }

    /// Collects the game's events of type `E`, for [`drain_events`](Self::drain_events).
    pub fn watch<E: Event + Clone>(&mut self, delivery: Delivery) {
        self.rollback.watch::<E>(delivery);
    }

    /// Takes the watched events. Each shows once, however often its tick was simulated.
    pub fn drain_events<E: Event + Clone>(&mut self) -> impl Iterator<Item = Notice<E>> + '_ {
        self.rollback.drain_events::<E>()
    }

    /// Compares component `C` before and after each rollback, for [`corrections`](Self::corrections).
    pub fn track<C: Component + Clone + PartialEq>(&mut self) {
        self.rollback.track::<C>();
    }

    /// How the last update changed the past of a tracked component.
    pub fn corrections<C: Component + Clone + PartialEq>(&self) -> &[Correction<C>] {
        self.rollback.corrections::<C>()
    }

    /// Measures of the connection and of prediction.
    pub fn stats(&self) -> ClientStats {
        ClientStats {
            ping: self.clock.round_trip(),
            jitter: self.clock.jitter(),
            packet_loss: self.connection.packet_loss(),
            input_delay: self.clock.delay(),
            ticks_behind: self.target().0.saturating_sub(self.rollback.tick().0),
            waiting_inputs: self.seat.as_ref().map_or(0, |seat| seat.outbox.len()),
            rollback: self.rollback.stats(),
            reconnects: self.reconnects,
            snapshots: self.snapshots,
            bytes_sent: self.connection.bytes_sent,
            bytes_received: self.connection.bytes_received,
        }
    }

    /// Works on the recording, if there is one, with the game's world. A failure ends only that.
    fn with_recording(
        &mut self,
        work: impl FnOnce(&mut Recording, &World) -> Result<(), ReplayError>,
    ) {
        if let Ok(Some(recording)) = &mut self.recording
            && let Err(error) = work(recording, self.rollback.world())
        {
            self.fail_recording(error);
        }
    }

    fn fail_recording(&mut self, error: ReplayError) {
        self.note(ClientEvent::RecordingFailed(error.to_string()));
        self.recording = Err(error);
    }

    /// A record for a connection that is gone is dropped: the next welcome sets things straight.
    fn tell(&mut self, record: &Up) {
        if let Some(link) = self.connection.link().filter(|_| self.welcomed) {
            link.push(&record.encode());
        }
    }

    /// Whether the world is one that the match's frames can be applied to.
    fn is_sound(&self) -> bool {
        matches!(self.sync, SyncState::Fresh | SyncState::Synced)
    }

    fn flush(&mut self) {
        // Somewhat under a tick, so that a host whose frames are as long as ticks sends in each.
        let interval = self.clock.tick_length().min(SEND_INTERVAL);
        let wait = match self.connection.link() {
            _ if self.has_news => interval / 4,
            Some(link) if link.is_idle() && self.clock.has_started() => IDLE_INTERVAL,
            _ => interval * 7 / 8,
        };
        let due = self.now >= self.sent_at + wait;
        if due {
            (self.sent_at, self.has_news) = (self.now, false);
        }
        let next_frame = self.is_sound().then(|| self.rollback.confirmed().0 - self.base);
        let hello = Hello { rules: self.rules, next_frame, seal: self.tail.seal(next_frame) };
        self.connection.send(self.now, hello, due);
    }
}
