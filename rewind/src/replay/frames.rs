//! The body of a frames block: one save a tick, each stored whole or against the one before.

use std::ops::Range;

use super::block::Block;
use super::error::ReplayError;

const WHOLE: u8 = 0;
const DELTA: u8 = 1;

fn xor(bytes: &mut [u8], previous: &[u8]) {
    bytes.iter_mut().zip(previous).for_each(|(byte, old)| *byte ^= old);
}

/// Joins saves into one body. What did not change becomes zeros, which compress well.
pub(super) fn join(saves: &[Vec<u8>]) -> Vec<u8> {
    let mut body = Vec::with_capacity(saves.iter().map(|save| save.len() + 5).sum());
    let mut previous: &[u8] = &[];
    for save in saves {
        // A spawn shifts the columns, and the difference is then noise.
        let unchanged = save.iter().zip(previous).filter(|(new, old)| new == old).count();
        let delta = unchanged > save.iter().filter(|byte| **byte == 0).count();
        body.push(if delta { DELTA } else { WHOLE });
        body.extend((save.len() as u32).to_le_bytes());
        let start = body.len();
        body.extend_from_slice(save);
        if delta {
            xor(&mut body[start..], previous);
        }
        previous = save;
    }
    body
}

/// A frames block as read, with every save made whole in place.
pub(super) struct Frames {
    offset: u64,
    body: Vec<u8>,
    saves: Vec<Range<usize>>,
}

impl Frames {
    /// `block` must be as the file has it, and not shortened by a cut.
    pub(super) fn parse(block: Block, mut body: Vec<u8>) -> Result<Self, ReplayError> {
        let malformed = || block.corrupt("a block of frames is malformed");
        let mut saves = Vec::with_capacity(block.count as usize);
        let mut previous = 0..0;
        for _ in 0..block.count {
            let (done, rest) = body.split_at_mut(previous.end);
            let (&mut [mode, len @ ..], rest) =
                rest.split_first_chunk_mut::<5>().ok_or_else(malformed)?;
            let save = rest.get_mut(..u32::from_le_bytes(len) as usize).ok_or_else(malformed)?;
            match mode {
                WHOLE => {}
                DELTA => xor(save, &done[previous.start..]),
                _ => return Err(malformed()),
            }
            previous = previous.end + 5..previous.end + 5 + save.len();
            saves.push(previous.clone());
        }
        if previous.end != body.len() {
            return Err(malformed());
        }
        Ok(Self { offset: block.offset, body, saves })
    }

    pub(super) fn offset(&self) -> u64 {
        self.offset
    }

    pub(super) fn save(&self, index: usize) -> &[u8] {
        &self.body[self.saves[index].clone()]
    }
}
