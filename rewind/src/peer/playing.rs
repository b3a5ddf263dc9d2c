//! One player's end of a match between peers.

use std::collections::VecDeque;
use std::error::Error;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use retick::{FixedStep, Tick};

use super::error::PeerError;
use super::ledger::Ledger;
use super::packet::{self, Frame};
use super::recording::Recording;
use crate::game::{Game, rules_of};
use crate::input::{Action, PlayerId};
use crate::near::View;
use crate::observer::Observer;
use crate::replay::ReplayError;
use crate::rollback::{Advance, DEFAULT_WINDOW, Rollback, RollbackError};
use crate::session::MatchClient;
use crate::worlds::Worlds;

const MOST_PLAYERS: u32 = 32;
/// The greatest window, and the greatest input delay.
const MOST_TICKS: u32 = 60;
const MOST_WAITING: usize = 1024;
const COMPARE_EVERY: u64 = 30;
const KEPT_CHECKSUMS: usize = 64;

/// How a [`Peer`] plays.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerConfig {
    /// The player at this machine, from 0.
    pub player: PlayerId,
    /// How many play, up to 32.
    pub players: u32,
    /// The name with which this player enters.
    pub name: String,
    /// The game's own data, with which it enters.
    pub data: Vec<u8>,
    /// How many ticks it may predict, up to 60. 0 is plain lockstep. Default 8.
    pub window: u32,
    /// The ticks between sending an input and seeing it, up to 60. Default 1.
    pub input_delay: u32,
    /// A tick at which the simulation stops, so that every peer's world can be compared there.
    pub last_tick: Option<Tick>,
}

impl PeerConfig {
    /// The defaults, for one of so many players.
    pub fn new(player: PlayerId, players: u32) -> Self {
        let (name, data) = Default::default();
        Self {
            player,
            players,
            name,
            data,
            window: DEFAULT_WINDOW,
            input_delay: 1,
            last_tick: None,
        }
    }

    /// Checks what [`Peer::new`] does.
    ///
    /// # Errors
    /// [`PeerError::Setting`].
    pub fn check(&self) -> Result<(), PeerError> {
        let ranges = [
            ("players", self.players, 1, MOST_PLAYERS),
            ("player", self.player.0, 0, self.players.saturating_sub(1)),
            ("window", self.window, 0, MOST_TICKS),
            ("input_delay", self.input_delay, 0, MOST_TICKS),
        ];
        ranges.into_iter().try_for_each(|(name, value, least, most)| {
            let error = PeerError::Setting { name, value, least, most };
            (least..=most).contains(&value).then_some(()).ok_or(error)
        })
    }
}

/// Plays a [`Game`] with rollback against other peers, with no server and no socket of its own.
///
/// Give it to a [`Session`](crate::Session). In each frame, pass it what has arrived with
/// [`receive`](Self::receive), advance the session, and send its [`packet`](Self::packet) to every
/// other peer. Packets may be lost, doubled and reordered. The match starts once all have been
/// heard, and every player enters in its first tick.
pub struct Peer<G: Game> {
    config: PeerConfig,
    rollback: Rollback<G>,
    ledger: Ledger<G::Input>,
    /// The digest of all on which the peers must agree at the start.
    game: u64,
    /// The world's tick at the match's tick 0, from which the other ticks here count.
    base: u64,
    clock: FixedStep,
    target: u64,
    /// What goes into this player's next frame.
    waiting: Frame<G::Input>,
    checksums: VecDeque<(u64, u64)>,
    /// For each player, a checksum of theirs that is yet to be compared.
    claims: Vec<Option<(u64, u64)>>,
    desync: Option<(Tick, PlayerId)>,
    /// After a failure, the error for `finish_recording`.
    recording: Result<Option<Recording>, ReplayError>,
}

impl<G: Game> fmt::Debug for Peer<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Peer").field("rollback", &self.rollback).finish_non_exhaustive()
    }
}

impl<G: Game> Peer<G> {
    /// Takes a game that is in the same state on every peer.
    ///
    /// # Errors
    /// [`PeerError::Setting`].
    pub fn new(game: G, config: PeerConfig) -> Result<Self, PeerError> {
        config.check()?;
        let world = game.world();
        let agreed = [rules_of(&game).digest(), world.checksum().to_bits(), config.players.into()];
        let mut ledger = Ledger::new(config.player.0, config.players);
        let (name, data) = (config.name.clone(), config.data.clone());
        ledger.push_own(vec![Action::Enter { name, data }]);
        Ok(Self {
            ledger,
            game: retick::digest(agreed.map(u64::to_le_bytes).as_flattened()),
            base: world.tick().0,
            clock: FixedStep::new(world.time().rate()),
            target: 0,
            waiting: Vec::new(),
            checksums: VecDeque::new(),
            claims: vec![None; config.players as usize],
            desync: None,
            recording: Ok(None),
            rollback: Rollback::new(game, config.window),
            config,
        })
    }

    /// What to send to every other peer. It stands in for all the packets before it.
    pub fn packet(&self) -> Vec<u8> {
        let report = self.ledger.report(self.checksums.back().copied());
        packet::encode(self.game, self.config.player.0, &report)
    }

    /// Takes another peer's packet. An old one, or one from a dropped player, is passed over.
    ///
    /// # Errors
    /// [`PeerError::Damaged`] or [`PeerError::OtherGame`].
    pub fn receive(&mut self, packet: &[u8]) -> Result<(), PeerError> {
        let (sender, report) = packet::decode(self.game, packet)?;
        let claim = report.checksum;
        if self.ledger.take(sender, report)? {
            let kept = &mut self.claims[sender as usize];
            *kept = kept.or(claim);
            self.compare();
        }
        Ok(())
    }

    /// Goes on without a player, as when its connection is lost. The other peers follow, and all have
    /// it leave in the same tick. To leave, drop the local player and send a few more packets.
    ///
    /// # Errors
    /// [`PeerError::NoSuchPlayer`].
    pub fn drop_player(&mut self, player: PlayerId) -> Result<(), PeerError> {
        if player == self.config.player && !self.is_out() {
            self.ledger.push_own(std::mem::take(&mut self.waiting));
        }
        self.ledger.drop_player(player)
    }

    /// Whether every player has been heard, so that time runs.
    pub fn has_started(&self) -> bool {
        self.ledger.complete() > 0
    }

    /// Whether this peer has left, or another has dropped it.
    pub fn is_out(&self) -> bool {
        self.ledger.is_out()
    }

    /// The first compared tick at which another player's state was found to differ, and whose.
    /// Nothing mends that between peers.
    pub fn desync(&self) -> Option<(Tick, PlayerId)> {
        self.desync
    }

    /// How it plays.
    pub fn config(&self) -> &PeerConfig {
        &self.config
    }

    /// The game with its settled tick and its totals.
    pub fn rollback(&self) -> &Rollback<G> {
        &self.rollback
    }

    fn compare(&mut self) {
        let Some(&(latest, _)) = self.checksums.back() else { return };
        for (player, claim) in (0..).zip(&mut self.claims) {
            let Some((tick, theirs)) = claim.take_if(|(tick, _)| *tick <= latest) else { continue };
            if self.checksums.iter().any(|&(at, ours)| at == tick && ours != theirs) {
                self.desync.get_or_insert((Tick(self.base + tick), PlayerId(player)));
            }
        }
    }

    /// Runs the clock, and closes this player's frames as far as the simulation can follow it.
    fn pass_time(&mut self, elapsed: Duration) {
        if !self.has_started() || self.is_out() {
            return;
        }
        // The peer that is ahead does all the rolling back, so it lets the others catch up.
        let elapsed = if self.ledger.lead() > 1 { elapsed - elapsed / 8 } else { elapsed };
        let last = self.config.last_tick.map_or(u64::MAX, |it| it.0.saturating_sub(self.base));
        let furthest = last.min(self.ledger.complete() + u64::from(self.config.window) + 1);
        self.target = furthest.min(self.target + u64::from(self.clock.advance(elapsed)));
        while self.ledger.own_count() < self.target + u64::from(self.config.input_delay) {
            self.ledger.push_own(std::mem::take(&mut self.waiting));
        }
    }

    /// Gives the rollback the final inputs, and the known ones as its guesses.
    fn feed(&mut self) -> Result<(), RollbackError> {
        let complete = self.ledger.complete();
        for tick in self.rollback.confirmed().0 - self.base..complete {
            self.rollback.confirm(self.ledger.inputs(tick));
        }
        self.ledger.forget(complete);
        (complete..self.target).try_for_each(|tick| {
            self.rollback.predict(Tick(self.base + tick), self.ledger.inputs(tick))
        })
    }
}

impl<G: Game + Send + 'static> MatchClient<G> for Peer<G> {
    fn game(&self) -> &G {
        self.rollback.game()
    }

    fn worlds(&self) -> Worlds<'_, G> {
        self.rollback.worlds()
    }

    fn set_view(&mut self, view: Option<View>) {
        let player = Some(self.config.player);
        self.rollback.set_view(view.map(|view| View { player: view.player.or(player), ..view }));
    }

    fn player(&self) -> Option<PlayerId> {
        Some(self.config.player)
    }

    fn send(&mut self, input: G::Input) -> Result<(), Box<dyn Error + Send + Sync>> {
        if self.is_out() {
            return Err(PeerError::Out.into());
        }
        if self.waiting.len() >= MOST_WAITING {
            return Err(PeerError::Backlog(MOST_WAITING).into());
        }
        // What is predicted is what the others will read.
        let bytes = postcard::to_stdvec(&self.rollback.prepare_input(input));
        let input = bytes.and_then(|bytes| postcard::from_bytes(&bytes));
        self.waiting.push(Action::Play(input.map_err(|it| PeerError::Encoding(it.to_string()))?));
        Ok(())
    }

    fn advance(&mut self, elapsed: Duration) -> Result<Advance, RollbackError> {
        self.pass_time(elapsed);
        self.feed()?;
        let (target, mut failure) = (Tick(self.base + self.target), None);
        let advanced = self.rollback.advance_with(target, u32::MAX, |settled| {
            let tick = settled.tick().0 - self.base;
            let mut checksum = None;
            if tick.is_multiple_of(COMPARE_EVERY) {
                match settled.world() {
                    Ok(world) => checksum = Some(world.checksum()),
                    Err(error) => failure = Some(error),
                }
            }
            if let Some(checksum) = checksum {
                self.checksums.push_back((tick, checksum.to_bits()));
            }
            if let Ok(Some(recording)) = &mut self.recording
                && let Err(error) = recording.settle(settled, checksum)
            {
                self.recording = Err(error);
            }
        })?;
        self.compare();
        self.checksums.drain(..self.checksums.len().saturating_sub(KEPT_CHECKSUMS));
        failure.map_or(Ok(advanced), |error| Err(error.into()))
    }

    fn fraction(&self) -> f32 {
        let last = self.config.last_tick.is_some_and(|last| self.rollback.tick() >= last);
        let is_stalled = self.rollback.tick().0 < self.base + self.target;
        if last || is_stalled || self.is_out() { 1.0 } else { self.clock.fraction() }
    }

    fn observer(&self) -> &Observer {
        self.rollback.observer()
    }

    fn observer_mut(&mut self) -> &mut Observer {
        self.rollback.observer_mut()
    }

    fn start_recording(
        &mut self,
        path: &Path,
        metadata: &str,
        keyframes: Option<Duration>,
    ) -> Result<(), ReplayError> {
        let mut recording = Recording::new(path, self.rollback.game(), metadata, keyframes)?;
        if self.rollback.settled() == self.rollback.world().tick() {
            recording.open(self.rollback.world())?;
        }
        self.recording = Ok(Some(recording));
        Ok(())
    }

    fn is_recording(&self) -> bool {
        matches!(self.recording, Ok(Some(_)))
    }

    fn finish_recording(&mut self) -> Result<(), ReplayError> {
        std::mem::replace(&mut self.recording, Ok(None))?.map_or(Ok(()), Recording::finish)
    }
}
