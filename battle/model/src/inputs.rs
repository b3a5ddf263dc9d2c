//! The inputs of one tick.

use retick_rewind::{Action, Input, PlayerId};
use serde::de::DeserializeOwned;

use crate::command::Command;

/// The inputs of the step that is running, which a system reads as `Cache<Inputs>`. They are not
/// state: it is empty between steps.
#[derive(Debug, Default)]
pub struct Inputs(Vec<Input<Command>>);

impl Inputs {
    /// Replaces them. Whatever steps the world does this before the step, and empties them after it.
    pub fn set(&mut self, inputs: &[Input<Command>]) {
        inputs.clone_into(&mut self.0);
    }

    /// Every input, in the order given.
    pub fn all(&self) -> &[Input<Command>] {
        &self.0
    }

    /// Each [`Command::custom`] of this kind, with its sender. One that is not a `T` is passed over.
    pub fn custom<T: DeserializeOwned>(&self, kind: u16) -> impl Iterator<Item = (PlayerId, T)> {
        self.0.iter().filter_map(move |input| match &input.action {
            Action::Play(Command::Custom { kind: sent, data }) if *sent == kind => {
                Some((input.player, postcard::from_bytes(data).ok()?))
            }
            _ => None,
        })
    }
}
