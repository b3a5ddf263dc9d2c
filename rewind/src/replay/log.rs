//! The body of a log block: some checksums, and the inputs of a run of ticks.

use std::ops::Range;

use retick::Tick;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::block::Block;
use super::error::{ReplayError, within};
use crate::input::{Action, Input, PlayerId};

/// The most checksums in one block.
pub(super) const MAX_CHECKSUMS: usize = 64;
const MAX_TICK_INPUTS: usize = 65_536;
const MAX_TICK_BYTES: usize = 8 << 20;

/// An action as the file has it. It is apart from [`Action`], whose layout is no format.
#[derive(Serialize, Deserialize)]
enum Stored<'a> {
    Enter { name: &'a str, data: &'a [u8] },
    Join { name: &'a str, data: &'a [u8] },
    Leave,
    Play(&'a [u8]),
}

pub(super) fn put(value: &impl Serialize, out: &mut Vec<u8>) -> Result<(), ReplayError> {
    postcard::to_io(value, out).map(drop).map_err(|error| ReplayError::Input(error.to_string()))
}

/// A log block in the making.
#[derive(Default)]
pub(super) struct LogDraft {
    pub(super) checksums: Vec<(u64, [u8; 8])>,
    pub(super) ticks: u32,
    entries: Vec<u8>,
}

impl LogDraft {
    /// Adds the next tick. `encode` writes a player's own input; on an error nothing is added.
    pub(super) fn push<I>(
        &mut self,
        inputs: &[Input<I>],
        encode: impl Fn(&I, &mut Vec<u8>) -> Result<(), ReplayError>,
    ) -> Result<(), ReplayError> {
        within("a tick, in inputs,", inputs.len(), MAX_TICK_INPUTS)?;
        let (mut list, mut play) = (Vec::new(), Vec::new());
        for input in inputs {
            let action = match &input.action {
                Action::Enter { name, data } => Stored::Enter { name, data },
                Action::Join { name, data } => Stored::Join { name, data },
                Action::Leave => Stored::Leave,
                Action::Play(own) => {
                    play.clear();
                    encode(own, &mut play)?;
                    Stored::Play(&play)
                }
            };
            put(&(input.player.0, action), &mut list)?;
        }
        within("a tick's inputs, in bytes,", list.len(), MAX_TICK_BYTES)?;
        if !list.is_empty() {
            put(&(self.ticks, list.as_slice()), &mut self.entries)?;
        }
        self.ticks += 1;
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn into_body(self) -> Result<Vec<u8>, ReplayError> {
        let mut body = Vec::new();
        put(&self.checksums, &mut body)?;
        body.extend(self.entries);
        Ok(body)
    }
}

/// A log block as read. Inputs stay encoded until their tick is played.
pub(super) struct Log {
    block: Block,
    body: Vec<u8>,
    pub(super) checksums: Vec<(Tick, u64)>,
    /// Each tick that has inputs, and where they are in the body.
    entries: Vec<(Tick, Range<usize>)>,
}

fn take<'a, T: Deserialize<'a>>(rest: &mut &'a [u8], block: &Block) -> Result<T, ReplayError> {
    let (value, after) = postcard::take_from_bytes(rest)
        .map_err(|_| block.corrupt("a block of inputs is malformed"))?;
    *rest = after;
    Ok(value)
}

impl Log {
    /// `block` must be as the file has it, and not shortened by a cut.
    pub(super) fn parse(block: Block, body: Vec<u8>) -> Result<Self, ReplayError> {
        let mut rest = body.as_slice();
        let count: usize = take(&mut rest, &block)?;
        within("a block, in checksums,", count, MAX_CHECKSUMS)?;
        let mut checksums = Vec::with_capacity(count);
        for _ in 0..count {
            let (tick, bits): (u64, [u8; 8]) = take(&mut rest, &block)?;
            checksums.push((Tick(tick), u64::from_le_bytes(bits)));
        }
        let mut entries = Vec::new();
        let mut least = 0;
        while !rest.is_empty() {
            let (index, list): (u32, &[u8]) = take(&mut rest, &block)?;
            if index < least || index >= block.count {
                return Err(block.corrupt("a block's inputs are out of order"));
            }
            least = index + 1;
            let end = body.len() - rest.len();
            entries.push((Tick(block.tick.0 + u64::from(index)), end - list.len()..end));
        }
        Ok(Self { block, body, checksums, entries })
    }

    pub(super) fn offset(&self) -> u64 {
        self.block.offset
    }

    /// Decodes a tick's inputs. A player's own input that does not decode is left out: a relay
    /// records whatever bytes a peer sent, and the clients left it out as well.
    pub(super) fn inputs<I: DeserializeOwned>(
        &self,
        tick: Tick,
    ) -> Result<Vec<Input<I>>, ReplayError> {
        let mut inputs = Vec::new();
        let Ok(found) = self.entries.binary_search_by_key(&tick, |(tick, _)| *tick) else {
            return Ok(inputs);
        };
        let mut rest = &self.body[self.entries[found].1.clone()];
        while !rest.is_empty() {
            within("a tick, in inputs,", inputs.len() + 1, MAX_TICK_INPUTS)?;
            let (player, stored): (u32, Stored<'_>) = take(&mut rest, &self.block)?;
            let action = match stored {
                Stored::Enter { name, data } => {
                    Action::Enter { name: name.into(), data: data.into() }
                }
                Stored::Join { name, data } => {
                    Action::Join { name: name.into(), data: data.into() }
                }
                Stored::Leave => Action::Leave,
                Stored::Play(bytes) => match postcard::from_bytes(bytes) {
                    Ok(own) => Action::Play(own),
                    Err(_) => continue,
                },
            };
            inputs.push(Input { player: PlayerId(player), action });
        }
        Ok(inputs)
    }
}
