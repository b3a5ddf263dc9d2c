//! What one peer tells all the others.
//!
//! A packet repeats every frame that some peer has not acknowledged, and all its numbers only grow.
//! So any packet may be lost, doubled or overtaken.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::error::PeerError;
use crate::input::{Action, PlayerId};

/// What one player does in one tick.
pub(super) type Frame<I> = Vec<Action<I>>;

/// Frames of one player for ticks that follow each other. Ticks count from the match's start.
#[derive(Serialize, Deserialize)]
pub(super) struct Run<I> {
    pub(super) player: u32,
    pub(super) first: u64,
    pub(super) frames: Vec<Frame<I>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Report<I> {
    /// How many frames of each player the sender has.
    pub(super) counts: Vec<u64>,
    /// A bit for each player from whom it takes no more packets. Its own says that it leaves.
    pub(super) dropped: u32,
    /// The latest of the compared ticks that it has settled, and the checksum there.
    pub(super) checksum: Option<(u64, u64)>,
    pub(super) runs: Vec<Run<I>>,
}

/// The first byte of a packet.
const VERSION: u8 = 1;

/// `game` is the digest of all on which the peers must agree at the start.
pub(super) fn encode<I: Serialize>(game: u64, sender: u32, report: &Report<I>) -> Vec<u8> {
    let whole = (VERSION, game.to_le_bytes(), sender, report);
    let mut bytes = postcard::to_stdvec(&whole).expect("each input was encoded when it was taken");
    bytes.extend(seal(&bytes));
    bytes
}

/// The sender and its report.
pub(super) fn decode<I: DeserializeOwned>(
    game: u64,
    bytes: &[u8],
) -> Result<(u32, Report<I>), PeerError> {
    let sealed = bytes.split_last_chunk().filter(|(body, last)| seal(body) == **last);
    let head = sealed.and_then(|(body, _)| postcard::take_from_bytes(body).ok());
    let ((version, theirs, sender), rest): ((u8, [u8; 8], u32), _) =
        head.ok_or(PeerError::Damaged)?;
    if (version, theirs) != (VERSION, game.to_le_bytes()) {
        return Err(PeerError::OtherGame(PlayerId(sender)));
    }
    Ok((sender, postcard::from_bytes(rest).map_err(|_| PeerError::Damaged)?))
}

/// It shows damage, not forgery.
fn seal(body: &[u8]) -> [u8; 4] {
    (retick::digest(body) as u32).to_le_bytes()
}
