//! What a client takes and tells.

use std::time::Duration;

use retick::Tick;
use retick_rewind::{DEFAULT_WINDOW, PlayerId, RollbackStats};

use crate::{Reason, limits};

/// How a client plays.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ClientConfig {
    /// How many ticks it may predict past the frames that it has. 0 is plain lockstep. Default 8.
    pub window: u32,
    /// The fewest ticks between sending an input and seeing it. It is raised by itself when, with
    /// the window, it does not cover the round trip. Default 1.
    pub input_delay: u32,
    /// The most new ticks in one update, which bounds catching up. Default 5.
    pub max_steps: u32,
    /// A tick at which the simulation stops, so that every client's world can be compared there.
    pub last_tick: Option<Tick>,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self { window: DEFAULT_WINDOW, input_delay: 1, max_steps: 5, last_tick: None }
    }
}

/// Where a client stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientState {
    /// It is making its first connection.
    Connecting,
    /// It is connected, and the match waits for other players.
    Waiting,
    /// It waits for a snapshot.
    Loading,
    /// The match runs.
    Playing,
    /// It lost its connection and is making another. Inputs sent meanwhile are kept.
    Reconnecting,
    /// It is out of the match for good. Frames that had arrived are still simulated.
    Closed(Reason),
}

/// Something that happened to the match, outside the simulation. Who entered, joined and left is
/// in the frames, and so is the game's to tell.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// Someone else connected, for the first time or again.
    Connected(PlayerId),
    /// Someone else lost their connection. Their seat is held.
    Dropped(PlayerId),
    /// Someone's state differed from the room's. If it is this client's, a snapshot follows.
    Desync {
        /// The first compared tick that differed.
        tick: Tick,
        /// Who was in the minority.
        player: PlayerId,
    },
    /// The world was replaced by a snapshot of this tick.
    Loaded(Tick),
    /// A snapshot that this client was sent could not be used, for this cause. Another is fetched.
    LoadFailed(String),
    /// This client could not make a snapshot that it was asked for, for this cause.
    SaveFailed(String),
    /// The recording ended early, for this cause. The match goes on.
    RecordingFailed(String),
}

/// Measures of a client's connection and prediction.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ClientStats {
    /// The smoothed round trip to the relay.
    pub ping: Duration,
    /// The mean deviation of the round trip.
    pub jitter: Duration,
    /// The share of the relay's recent packets that were lost, from 0 to 1.
    pub packet_loss: f64,
    /// The input delay now, in ticks.
    pub input_delay: u32,
    /// How many ticks the simulation is behind where it should be.
    pub ticks_behind: u64,
    /// Inputs sent that are in no frame yet.
    pub waiting_inputs: usize,
    /// Rollbacks, re-simulated ticks and stalls.
    pub rollback: RollbackStats,
    /// How often the connection was lost.
    pub reconnects: u64,
    /// How many snapshots were loaded.
    pub snapshots: u64,
    /// Bytes sent, without the transport's own headers.
    pub bytes_sent: u64,
    /// Bytes received, without the transport's own headers.
    pub bytes_received: u64,
}

/// Why an input was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SendError {
    /// The client has not been seated yet, or is out of the match.
    #[error("this client is not in a match")]
    NotSeated,
    /// Spectators send no inputs.
    #[error("a spectator cannot send inputs")]
    Spectator,
    /// The input's own encoding failed, or could not be read back.
    #[error("the input does not survive being encoded with postcard: {0}")]
    Encoding(String),
    /// The input takes this many bytes, which is too many.
    #[error("an input takes at most {} bytes, not {}", limits::INPUT_BYTES, .0)]
    TooLarge(usize),
    /// This tick has all the inputs that it may. Send the rest later.
    #[error("a player sends at most {} inputs for one tick", limits::INPUTS_PER_TICK)]
    TooMany,
    /// So much has been sent lately that this input would have to wait. Send it later, or send less.
    #[error(
        "too much has been sent: a player's inputs enter the match at {} KiB a second",
        limits::INPUT_BYTES_PER_SECOND >> 10
    )]
    Backlog,
}

/// Something that cannot be done in a match.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MatchRefusal {
    /// Only frames may change the game.
    #[error("one client cannot pause, rewind or edit a match: only its frames change the game")]
    Edit,
    /// What a streamed world holds depends on each machine's disk and timing.
    #[error("a streamed world cannot be played in a match")]
    Streamed,
}
