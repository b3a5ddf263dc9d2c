//! Following one match to its result.

use std::{
    collections::BTreeSet,
    error::Error,
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
    time::{Duration, Instant},
};

use retick_rewind::Game;
use serde::{Deserialize, Serialize};

use super::{CALL_INTERVAL, Judge, Office};
use crate::{
    Client, ClientConfig, ClientEvent, ClientState, Digest, HallClient, MatchRecorder, Pending,
    PlayerId, Reason, RoomId,
    api::{Member, RefusalKind, Room, Setup},
    lock,
    transport::UdpTransport,
};

const NAP: Duration = Duration::from_millis(15);

/// What a referee reports of a match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatchResult {
    /// The room. A match has one result, so this is also the key that tells a repeat.
    pub room: RoomId,
    /// What was played.
    pub setup: Setup,
    /// All who had a player's seat, by seat.
    pub players: Vec<Member>,
    /// Why the result was taken.
    pub ending: Ending,
    /// The tick of the state that it was taken from.
    pub tick: u64,
    /// That state's checksum.
    pub checksum: String,
    /// Whether the referee simulated every tick itself. If not, it took a state from the players.
    pub witnessed: bool,
    /// The players whose state was found wrong at some time.
    pub desynced: Vec<PlayerId>,
    /// What the game's [`Judge`] says of the state.
    pub outcome: serde_json::Value,
    /// The replay's name in the referee's folder, if it was kept.
    pub replay: Option<String>,
}

/// Why a result was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ending {
    /// The game's judge found it final.
    Decided,
    /// All the players left.
    Deserted,
    /// The room's owner dismissed it.
    Dismissed,
    /// The players' states differed while the referee was away, and none had a majority.
    Void,
    /// The server stopped, or the room ended while the referee was cut off from it.
    Interrupted,
}

/// What the referee learns of the players along the way.
struct Roster {
    members: Vec<Member>,
    /// Those who have connected, and whom the hall has yet to be asked about.
    unknown: BTreeSet<u32>,
    inquiry: Option<Pending<Room>>,
    desynced: BTreeSet<u32>,
}

impl Roster {
    fn update(
        &mut self,
        hall: &HallClient,
        room: RoomId,
        events: impl Iterator<Item = ClientEvent>,
    ) {
        for event in events {
            match event {
                ClientEvent::Connected(player)
                    if self.members.iter().all(|m| m.player != player) =>
                {
                    self.unknown.insert(player.0);
                }
                ClientEvent::Desync { player, .. } => _ = self.desynced.insert(player.0),
                ClientEvent::RecordingFailed(error) => {
                    tracing::error!(%room, error, "a replay was cut short")
                }
                _ => {}
            }
        }
        if let Some(answer) = self.inquiry.as_mut().and_then(Pending::poll) {
            self.inquiry = None;
            match answer {
                Ok(room) => self.members = room.members,
                Err(error) if error.is_transient() => {
                    thread::sleep(CALL_INTERVAL);
                    self.inquiry = Some(hall.roster(room));
                }
                Err(_) => {}
            }
        }
        if self.inquiry.is_none() && !std::mem::take(&mut self.unknown).is_empty() {
            self.inquiry = Some(hall.roster(room));
        }
    }
}

impl<J: Judge> Office<J> {
    /// If this returns without signing off, the hall gives the match to a referee again.
    pub(super) fn follow(&self, room: Room) {
        let (id, Ok(hall)) = (room.id, self.hall()) else { return };
        match catch_unwind(AssertUnwindSafe(|| self.simulate(&hall, room))) {
            Ok(Ok(None)) => return,
            Ok(Ok(Some(result))) => self.results.keep(&result),
            Ok(Err(error)) => {
                tracing::warn!(room = %id, error = retick::printable(&error.to_string()), "a match goes unrefereed");
            }
            Err(_) => {
                tracing::error!(room = %id, "a match goes unrefereed, since its game panicked")
            }
        }
        while hall.sign_off(id).wait().is_err_and(|e| e.is_transient()) && !self.is_stopping() {
            thread::sleep(CALL_INTERVAL);
        }
    }

    fn simulate(
        &self,
        hall: &HallClient,
        room: Room,
    ) -> Result<Option<MatchResult>, Box<dyn Error>> {
        let Room { id, setup, members, .. } = room;
        let game = self.judge.build(&setup)?;
        if Digest::of(&game) != setup.rules || game.world().time().rate() != setup.tick_rate {
            return Err("the room's rules or its tick rate are not the referee's".into());
        }
        // One tick at a time, so that every referee would find it decided at the same one.
        let config = ClientConfig { window: 0, max_steps: 1, ..ClientConfig::default() };
        let mut client = Client::new(game, UdpTransport::new(hall.clone(), id), config)?;
        let replay = self.begin_replay(id, &setup, &mut client);
        let mut roster =
            Roster { members, unknown: BTreeSet::new(), inquiry: None, desynced: BTreeSet::new() };
        let (began, mut was_playing) = (Instant::now(), false);
        let ending = loop {
            let stepped = client.update(began.elapsed())?.stepped > 0;
            // Some may have come while the referee was not there to be told.
            let is_playing = client.state() == ClientState::Playing;
            if !std::mem::replace(&mut was_playing, is_playing) && is_playing {
                roster.inquiry = Some(hall.roster(id));
            }
            roster.update(hall, id, client.drain_client_events());
            match client.state() {
                _ if stepped && self.judge.is_decided(client.game()) => {
                    break Some(Ending::Decided);
                }
                _ if self.is_stopping() => break None,
                _ if stepped => {}
                ClientState::Closed(reason) => break ending(hall, id, &reason),
                _ => thread::sleep(NAP),
            }
        };
        if let Some(Ok(room)) = roster.inquiry.map(Pending::wait) {
            roster.members = room.members;
        }
        let ending = ending.filter(|&ending| {
            ending == Ending::Interrupted
                || client.epoch().is_none_or(|epoch| self.is_true_match(hall, id, epoch))
        });
        let replay = self.end_replay(id, replay, &mut client);
        Ok(ending.map(|ending| MatchResult {
            room: id,
            setup,
            players: roster.members,
            ending,
            tick: client.tick().0,
            checksum: client.world().checksum().to_string(),
            witnessed: client.stats().snapshots == 0,
            desynced: roster.desynced.into_iter().map(PlayerId).collect(),
            outcome: self.judge.outcome(client.game()),
            replay,
        }))
    }

    /// A relay that was cut off may have gone on with a match that had moved. Only a hall knows.
    fn is_true_match(&self, hall: &HallClient, room: RoomId, epoch: u32) -> bool {
        loop {
            match hall.roster_in(room, epoch).wait() {
                Ok(_) => return true,
                Err(error) if error.is_transient() && !self.is_stopping() => {
                    thread::sleep(CALL_INTERVAL)
                }
                Err(error) => return error.kind() == Some(RefusalKind::NotFound),
            }
        }
    }

    /// Returns the replay's name. A match that is taken up again gets a second file.
    fn begin_replay(
        &self,
        id: RoomId,
        setup: &Setup,
        client: &mut Client<J::Game>,
    ) -> Option<String> {
        let folder = &self.config.folder;
        if !self.count_bytes(id, 1) {
            tracing::error!(room = %id, folder = %folder.display(), "no replay is kept: the folder is at its budget");
            return None;
        }
        let names = (2..).map(|part| format!("{id}.{part}.replay"));
        let name = [format!("{id}.replay")]
            .into_iter()
            .chain(names)
            .find(|it| !folder.join(it).exists())?;
        let recorder = MatchRecorder::new(folder.join(&name))
            .inspect_err(|error| tracing::error!(room = %id, %error, "no replay is kept"));
        let metadata = serde_json::to_string(&setup.properties).expect("properties are strings");
        client.record(recorder.ok()?.metadata(metadata));
        Some(name)
    }

    fn end_replay(
        &self,
        id: RoomId,
        name: Option<String>,
        client: &mut Client<J::Game>,
    ) -> Option<String> {
        let finished = client.finish_recording();
        let bytes = self.config.folder.join(name.as_ref()?).metadata().ok()?.len();
        self.count_bytes(id, bytes as usize);
        finished
            .inspect_err(|error| tracing::error!(room = %id, %error, "a replay was cut short"))
            .ok()?;
        name
    }

    /// Counts bytes against the folder's budget, and returns whether they fit.
    fn count_bytes(&self, id: RoomId, bytes: usize) -> bool {
        let mut folder = lock(&self.folder);
        let fits = folder.reserve(id, bytes);
        folder.finish(id);
        fits
    }
}

/// `None` if the match may be going on, so that its result is for whoever follows it next.
fn ending(hall: &HallClient, room: RoomId, reason: &Reason) -> Option<Ending> {
    match reason {
        Reason::Deserted => Some(Ending::Deserted),
        Reason::Dismissed => Some(Ending::Dismissed),
        Reason::Void { .. } => Some(Ending::Void),
        Reason::Shutdown => Some(Ending::Interrupted),
        _ => {
            tracing::warn!(%room, %reason, "the referee has lost a match");
            let kind = hall.roster(room).wait().err()?.kind();
            (kind == Some(RefusalKind::NotFound)).then_some(Ending::Interrupted)
        }
    }
}
