//! GGRS's peer-to-peer session, kept out of the states in which version 0.13 fails.
//!
//! - GGRS panics if it drops a player whose last input is that of the last frame played, since it
//!   then loads the present frame. So a peer is muted first, and dropped a frame later if need be.
//! - When two peers drop a third at different frames, the one with more of its inputs goes out of
//!   step and then panics. Here that one gets an error, and the other plays on.
//! - In lockstep GGRS saves no state, and so has no checksum to compare. Here the session asks for
//!   the saves and compares them.

use std::collections::vec_deque::Drain;
use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::ops::Deref;
use std::time::{Duration, Instant};

use ggrs::{
    Config, DesyncDetection, Frame, GameStateCell, GgrsError, GgrsEvent, GgrsRequest, PlayerHandle,
    PlayerType, SessionState,
};

use crate::config::SavedFrame;
use crate::socket::{CHECKSUMS_KEPT, SharedTraffic};

/// As in GGRS, older events give way if the game does not take them.
const EVENTS_KEPT: usize = 100;

type Requests<T> = Result<Vec<GgrsRequest<T>>, GgrsError>;

/// What a session needs to know of its builder.
#[derive(Debug)]
pub(crate) struct Settings<A: Clone + Eq + std::hash::Hash> {
    pub(crate) players: Vec<(PlayerHandle, PlayerType<A>)>,
    pub(crate) window: usize,
    pub(crate) detection: DesyncDetection,
    pub(crate) timeout: Duration,
    pub(crate) notify_delay: Duration,
}

impl<A: Clone + Eq + std::hash::Hash> Settings<A> {
    /// The address of each machine, once.
    pub(crate) fn addresses(&self) -> impl Iterator<Item = &A> {
        let all = || self.players.iter().filter_map(|&(handle, _)| self.address_of(handle));
        let is_first =
            move |&(index, address): &(usize, &A)| !all().take(index).any(|it| it == address);
        all().enumerate().filter(is_first).map(|(_, address)| address)
    }

    fn address_of(&self, handle: PlayerHandle) -> Option<&A> {
        match &self.players.iter().find(|(known, _)| *known == handle)?.1 {
            PlayerType::Remote(address) | PlayerType::Spectator(address) => Some(address),
            PlayerType::Local => None,
        }
    }
}

/// [`ggrs::P2PSession`], to which it dereferences for the calls that only read.
///
/// A player can be dropped at any moment, and desyncs are found at any window.
pub struct P2PSession<T: Config> {
    inner: ggrs::P2PSession<T>,
    settings: Settings<T::Address>,
    traffic: SharedTraffic<T::Address>,
    events: VecDeque<GgrsEvent<T>>,
    /// The peers whose connections are interrupted, and since when.
    silent: Vec<(T::Address, Instant)>,
    /// The peers that are muted, and that GGRS has yet to drop.
    leaving: Vec<T::Address>,
    /// Whether GGRS has yet to roll back for a drop. A second drop would make it forget that.
    owes_rollback: bool,
    /// In lockstep: the save that was last asked for, and the checksums of the latest.
    saving: Option<(Frame, GameStateCell<T::State>)>,
    checksums: BTreeMap<Frame, u128>,
}

impl<T: Config> fmt::Debug for P2PSession<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("P2PSession").field("frame", &self.current_frame()).finish_non_exhaustive()
    }
}

impl<T: Config> Deref for P2PSession<T> {
    type Target = ggrs::P2PSession<T>;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl<T: Config<State = SavedFrame>> P2PSession<T> {
    pub(crate) fn new(
        inner: ggrs::P2PSession<T>,
        settings: Settings<T::Address>,
        traffic: SharedTraffic<T::Address>,
    ) -> Self {
        Self {
            inner,
            settings,
            traffic,
            events: VecDeque::new(),
            silent: Vec::new(),
            leaving: Vec::new(),
            owes_rollback: false,
            saving: None,
            checksums: BTreeMap::new(),
        }
    }

    /// As [`ggrs::P2PSession::add_local_input`].
    ///
    /// # Errors
    /// If the player is not local.
    pub fn add_local_input(
        &mut self,
        player: PlayerHandle,
        input: T::Input,
    ) -> Result<(), GgrsError> {
        self.inner.add_local_input(player, input)
    }

    /// As [`ggrs::P2PSession::set_input_delay`].
    ///
    /// # Errors
    /// If the player is not local.
    pub fn set_input_delay(&mut self, player: PlayerHandle, delay: usize) -> Result<(), GgrsError> {
        self.inner.set_input_delay(player, delay)
    }

    /// As [`ggrs::P2PSession::poll_remote_clients`].
    pub fn poll_remote_clients(&mut self) {
        self.inner.poll_remote_clients();
        self.follow_traffic();
    }

    /// As [`ggrs::P2PSession::events`].
    pub fn events(&mut self) -> Drain<'_, GgrsEvent<T>> {
        self.events.drain(..)
    }

    /// Drops a remote player or a spectator, with all the others at its address. None of its later
    /// inputs counts.
    ///
    /// # Errors
    /// If the handle is unknown or local, or has been dropped already.
    pub fn disconnect_player(&mut self, player: PlayerHandle) -> Result<(), GgrsError> {
        let Some(address) = self.settings.address_of(player).cloned() else {
            return self.inner.disconnect_player(player);
        };
        let info = || format!("player {player} is disconnected already");
        self.mute(&address).then_some(()).ok_or_else(|| GgrsError::InvalidRequest { info: info() })
    }

    /// As [`ggrs::P2PSession::advance_frame`].
    ///
    /// # Errors
    /// Those of GGRS; and [`GgrsError::InvalidRequest`], at this call and every later one, if another
    /// peer has dropped a player with fewer of its inputs than this one has taken.
    pub fn advance_frame(&mut self) -> Requests<T> {
        self.advance(ggrs::P2PSession::advance_frame)
    }

    /// As [`ggrs::P2PSession::advance_frame_with_wait`].
    ///
    /// # Errors
    /// As for [`advance_frame`](Self::advance_frame).
    pub fn advance_frame_with_wait(&mut self) -> Requests<T> {
        self.advance(ggrs::P2PSession::advance_frame_with_wait)
    }

    /// As [`ggrs::P2PSession::advance_frame_with_wait_timeout`].
    ///
    /// # Errors
    /// As for [`advance_frame`](Self::advance_frame).
    pub fn advance_frame_with_wait_timeout(&mut self, timeout: Duration) -> Requests<T> {
        self.advance(|inner| inner.advance_frame_with_wait_timeout(timeout))
    }

    fn advance(
        &mut self,
        advance: impl FnOnce(&mut ggrs::P2PSession<T>) -> Requests<T>,
    ) -> Requests<T> {
        self.poll_remote_clients();
        self.check_agreement()?;
        self.drop_one();
        let requests = advance(&mut self.inner);
        self.follow_traffic();
        let mut requests = requests?;
        self.owes_rollback = false;

        let frame = self.current_frame();
        if let DesyncDetection::On { interval } = self.settings.detection
            && self.in_lockstep_mode()
            && !requests.is_empty()
            && frame.unsigned_abs().is_multiple_of(interval)
        {
            let (_, cell) = self.saving.insert((frame, GameStateCell::default()));
            requests.push(GgrsRequest::SaveGameState { cell: cell.clone(), frame });
        }
        Ok(requests)
    }

    /// Starts to drop a peer, unless that has been done.
    fn mute(&mut self, address: &T::Address) -> bool {
        let mut traffic = self.traffic.lock();
        let is_new =
            traffic.peer(address).is_some_and(|peer| !std::mem::replace(&mut peer.is_muted, true));
        self.leaving.extend(is_new.then(|| address.clone()));
        is_new
    }

    /// Has GGRS drop a muted peer, if there is one that it can drop in this frame.
    fn drop_one(&mut self) {
        if self.owes_rollback || self.current_state() != SessionState::Running {
            return;
        }
        let (frame, is_lockstep) = (self.current_frame(), self.in_lockstep_mode());
        let can_go = |address: &T::Address| {
            is_lockstep
                || self.traffic.lock().peer(address).is_none_or(|peer| peer.received + 1 != frame)
        };
        let Some(index) = self.leaving.iter().position(can_go) else { return };
        for handle in self.inner.handles_by_address(self.leaving.remove(index)) {
            // The first of a machine's players takes the others with it, and GGRS refuses those.
            _ = self.inner.disconnect_player(handle);
        }
        self.owes_rollback = true;
    }

    fn check_agreement(&self) -> Result<(), GgrsError> {
        let mut traffic = self.traffic.lock();
        for (player, theirs) in traffic.dropped.clone() {
            let peer = self.settings.address_of(player).and_then(|address| traffic.peer(address));
            if let Some(ours) = peer.map(|peer| peer.received).filter(|&ours| ours > theirs) {
                let info = format!(
                    "another peer dropped player {player} after frame {theirs}, but this one has its \
                     inputs up to frame {ours}, and cannot go on in step with the others"
                );
                return Err(GgrsError::InvalidRequest { info });
            }
        }
        Ok(())
    }

    /// Acts on what GGRS and the socket have heard.
    fn follow_traffic(&mut self) {
        self.traffic.lock().is_running = self.current_state() == SessionState::Running;
        let patience = self.settings.timeout.saturating_sub(self.settings.notify_delay);
        for event in self.inner.events().collect::<Vec<_>>() {
            self.follow_event(event, patience);
        }
        let timed_out = self.silent.extract_if(.., |(_, since)| since.elapsed() >= patience);
        let mut gone: Vec<_> = timed_out.map(|(address, _)| address).collect();
        let reported = |&player| self.settings.address_of(player).cloned();
        gone.extend(self.traffic.lock().dropped.keys().filter_map(reported));
        for addr in gone {
            if self.mute(&addr) {
                self.events.push_back(GgrsEvent::Disconnected { addr });
            }
        }
        self.compare_checksums();
        self.events.drain(..self.events.len().saturating_sub(EVENTS_KEPT));
    }

    fn follow_event(&mut self, mut event: GgrsEvent<T>, patience: Duration) {
        match &mut event {
            GgrsEvent::Synchronizing { addr, .. }
            | GgrsEvent::Synchronized { addr }
            | GgrsEvent::NetworkInterrupted { addr, .. }
                if self.traffic.lock().peer(addr).is_some_and(|peer| peer.is_muted) =>
            {
                return;
            }
            GgrsEvent::NetworkInterrupted { addr, disconnect_timeout } => {
                *disconnect_timeout = patience.as_millis();
                self.silent.push((addr.clone(), Instant::now()));
            }
            GgrsEvent::NetworkResumed { addr } => self.silent.retain(|(other, _)| other != addr),
            // GGRS itself drops a spectator that falls far behind.
            GgrsEvent::Disconnected { addr } if !self.mute(addr) => return,
            _ => {}
        }
        self.events.push_back(event);
    }

    /// Sends the checksum of a save that was asked for in lockstep, and compares those that came.
    fn compare_checksums(&mut self) {
        let mut traffic = self.traffic.lock();
        if let Some((frame, cell)) = &self.saving
            && let Some(SavedFrame { checksum, .. }) = cell.load()
        {
            let players = self.inner.remote_player_handles();
            let plays = |address: &&T::Address| {
                players.iter().any(|&it| self.settings.address_of(it) == Some(address))
            };
            self.settings
                .addresses()
                .filter(plays)
                .for_each(|to| traffic.send_checksum(to, *frame, checksum));
            self.checksums.insert(*frame, checksum);
            if self.checksums.len() > CHECKSUMS_KEPT {
                self.checksums.pop_first();
            }
            self.saving = None;
        }
        for peer in &mut traffic.peers {
            peer.checksums.retain(|&frame, &mut remote_checksum| {
                let Some(&local_checksum) = self.checksums.get(&frame) else { return true };
                if local_checksum != remote_checksum {
                    let addr = peer.address.clone();
                    self.events.push_back(GgrsEvent::DesyncDetected {
                        frame,
                        local_checksum,
                        remote_checksum,
                        addr,
                    });
                }
                false
            });
        }
    }
}
