//! What each fuzz target does with its input, and the inputs that it starts from.
//!
//! Each module has `run`, which takes one input, and `seeds`. Where a format has lengths and
//! hashes, the input leaves them out and `run` adds the right ones, so that damage gets past them.

pub mod chunks;
mod fight;
pub mod maps;
pub mod packed;
pub mod replays;
pub mod saves;
pub mod scenarios;
pub mod tables;
pub mod wire;
mod workbooks;

use std::error::Error;

/// The message with which an input was refused. A refusal is no finding, but writing its message
/// is part of what is tested.
#[derive(Debug)]
pub struct Refusal(pub String);

impl<E: Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

/// Whether an input was accepted.
pub type Outcome = Result<(), Refusal>;

/// The choice that the input's first byte makes, and the rest of the input.
fn choose<'a, T: Copy>(data: &'a [u8], choices: &[T]) -> Result<(T, &'a [u8]), Refusal> {
    let (&first, rest) = data.split_first().ok_or(Refusal("the input is empty".into()))?;
    Ok((choices[usize::from(first) % choices.len()], rest))
}

/// The input from which [`choose`] takes the choice at this index, and these bytes.
fn chosen(index: usize, bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [&[index as u8], bytes.as_ref()].concat()
}
