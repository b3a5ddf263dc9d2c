//! A referee: the operator's own client in each match, which plays no part in it.
//!
//! Its checksum decides a desync, late joiners get its snapshots, and it records the replay and
//! posts the result. It proves itself to the hall with the secret, so no player can be one.

mod following;
mod webhook;

use std::{
    collections::BTreeMap,
    error::Error,
    fmt, io,
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

pub use following::{Ending, MatchResult};
use retick_rewind::Game;
pub use serde_json::Value;

use self::webhook::Results;
use crate::{
    HallClient, HallError, RoomId,
    api::{RefereeCall, Room, Setup},
    id::{self, ProcessId},
    relay::{Archive, Folder},
    secret::Secret,
    server::threads::Threads,
};

const CALL_INTERVAL: Duration = Duration::from_millis(250);

/// What a referee must know of a game.
pub trait Judge: Send + Sync + 'static {
    /// The game.
    type Game: Game;

    /// Builds a room's game as its players do. Players wrote the setup, so refuse one that is not
    /// yours or would cost too much, and never take a path from it.
    ///
    /// # Errors
    /// The match goes unrefereed, and has no result.
    fn build(&self, setup: &Setup) -> Result<Self::Game, Box<dyn Error>>;

    /// Whether the result is final, though the players are still there. It is asked after each
    /// tick. By default a result is taken when the match ends.
    fn is_decided(&self, _game: &Self::Game) -> bool {
        false
    }

    /// The game's own part of the result, such as who won.
    fn outcome(&self, game: &Self::Game) -> Value;
}

/// How to run a referee.
#[derive(Clone)]
#[non_exhaustive]
pub struct RefereeConfig {
    /// The hall's address, or several with commas between.
    pub hall: String,
    /// The server's secret, which also signs the results.
    pub secret: Secret,
    /// The game type whose matches it follows.
    pub game: String,
    /// The folder for each match's replay and result.
    pub folder: PathBuf,
    /// No replay is begun while the folder holds this many bytes. Default 10 GiB.
    pub replay_budget: u64,
    /// Where results are posted.
    pub webhook: Option<String>,
    /// The most matches at once, each on a thread of its own. Default 64.
    pub max_matches: u32,
}

// A webhook's address may hold a key.
impl fmt::Debug for RefereeConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RefereeConfig").field("game", &self.game).finish_non_exhaustive()
    }
}

impl RefereeConfig {
    /// A referee with no webhook.
    pub fn new(
        hall: impl Into<String>,
        secret: Secret,
        game: impl Into<String>,
        folder: impl Into<PathBuf>,
    ) -> Self {
        Self {
            hall: hall.into(),
            secret,
            game: game.into(),
            folder: folder.into(),
            replay_budget: Archive::REPLAY_BUDGET,
            webhook: None,
            max_matches: 64,
        }
    }
}

/// Why a referee did not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RefereeError {
    /// The hall's address is wrong, or the hall refused the secret or the settings.
    #[error(transparent)]
    Hall(#[from] HallError),
    /// The webhook's address cannot be used.
    #[error("the webhook's address {0}")]
    Webhook(&'static str),
    /// The folder cannot be written.
    #[error("{} cannot be written: {}", .0.display(), .1)]
    Folder(PathBuf, io::Error),
    /// The system refused a thread.
    #[error("the referee cannot start a thread: {0}")]
    Thread(io::Error),
}

/// What the threads of all matches share.
struct Office<J> {
    id: ProcessId,
    config: RefereeConfig,
    judge: J,
    folder: Mutex<Folder>,
    results: Results,
    stopping: Arc<AtomicBool>,
}

impl<J> Office<J> {
    fn hall(&self) -> Result<HallClient, HallError> {
        HallClient::for_referee(&self.config.hall, &self.config.secret, self.id)
    }

    fn is_stopping(&self) -> bool {
        self.stopping.load(Ordering::Acquire)
    }

    fn call(&self, hall: &HallClient, rooms: Vec<RoomId>) -> Result<Vec<Room>, HallError> {
        let (game, max_matches) = (self.config.game.clone(), self.config.max_matches);
        hall.new_matches(&RefereeCall { game, max_matches, rooms }).wait()
    }
}

/// A running referee. Dropping it finishes its replays, and leaves its matches to other referees.
#[derive(Debug)]
pub struct Referee {
    stopping: Arc<AtomicBool>,
    threads: Threads,
}

impl Referee {
    /// Starts a referee. A hall that does not answer is asked again until it does.
    ///
    /// # Errors
    /// The hall refuses it, an address cannot be used, or the folder cannot be written.
    pub fn start(config: RefereeConfig, judge: impl Judge) -> Result<Self, RefereeError> {
        let mut this = Self { stopping: Arc::default(), threads: Threads::default() };
        let (results, courier) = Results::open(&config)?;
        let office = Arc::new(Office {
            id: ProcessId(id::random()),
            folder: Mutex::new(Folder::new(config.folder.clone(), config.replay_budget)),
            config,
            judge,
            results,
            stopping: this.stopping.clone(),
        });
        let hall = office.hall()?;
        if let Some(refusal) = office.call(&hall, Vec::new()).err().filter(|e| !e.is_transient()) {
            return Err(refusal.into());
        }
        this.threads
            .spawn("referee", move || take_matches(&office, &hall))
            .map_err(RefereeError::Thread)?;
        if let Some(courier) = courier {
            let stopping = this.stopping.clone();
            this.threads
                .spawn("webhook", move || courier.run(&stopping))
                .map_err(RefereeError::Thread)?;
        }
        Ok(this)
    }

    /// False if one of its threads has died, so that the process should be restarted.
    pub fn is_running(&self) -> bool {
        self.threads.are_running()
    }
}

impl Drop for Referee {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::Release);
    }
}

fn take_matches<J: Judge>(office: &Arc<Office<J>>, hall: &HallClient) {
    let (mut matches, mut was_heard) = (BTreeMap::<RoomId, Threads>::new(), true);
    while !office.is_stopping() {
        matches.retain(|_, thread| thread.are_running());
        let answer = office.call(hall, matches.keys().copied().collect());
        if let (Err(error), true) = (&answer, std::mem::replace(&mut was_heard, answer.is_ok())) {
            tracing::warn!(%error, "the referee gets no new matches");
        }
        for room in answer.unwrap_or_default() {
            let (id, office) = (room.id, office.clone());
            if let Err(error) =
                matches.entry(id).or_default().spawn("match", move || office.follow(room))
            {
                tracing::error!(room = %id, %error, "a match has no thread");
                matches.remove(&id);
            }
        }
        thread::park_timeout(CALL_INTERVAL);
    }
}
