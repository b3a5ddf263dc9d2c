//! The first block of a replay: what was recorded, and under which rules.

use std::fmt;

use retick::Rules;

use super::error::ReplayError;
use super::log::put;

/// What a replay holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplayKind {
    /// A start and the players' inputs. It is small, and is played by simulating them.
    Inputs,
    /// Chosen components and events at every tick. It plays with no simulation.
    State,
}

/// What a replay says of its game.
#[derive(Clone, PartialEq)]
pub struct ReplayHeader {
    tick_rate: u32,
    rules: Rules,
    metadata: String,
    pub(super) content: Vec<u8>,
}

impl fmt::Debug for ReplayHeader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplayHeader")
            .field("tick_rate", &self.tick_rate)
            .field("rules", &self.rules)
            .field("metadata", &self.metadata)
            .field("content_len", &self.content.len())
            .finish()
    }
}

impl ReplayHeader {
    /// A header for a game with these rules, which runs `tick_rate` ticks a second.
    pub fn new(rules: Rules, tick_rate: u32) -> Self {
        Self { tick_rate: tick_rate.max(1), rules, metadata: String::new(), content: Vec::new() }
    }

    /// Adds text of the game's own, such as what it needs to set the same fight up again.
    #[must_use]
    pub fn with_metadata(mut self, metadata: impl Into<String>) -> Self {
        self.metadata = metadata.into();
        self
    }

    /// Adds the game's [content](crate::Game::content).
    #[must_use]
    pub fn with_content(mut self, content: Vec<u8>) -> Self {
        self.content = content;
        self
    }

    /// The game's [content](crate::Game::content), if the replay carries it.
    pub fn content(&self) -> Option<&[u8]> {
        (!self.content.is_empty()).then_some(&self.content)
    }

    /// The rules under which it was recorded.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Ticks a second.
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// The game's own text.
    pub fn metadata(&self) -> &str {
        &self.metadata
    }

    /// The body of a header block.
    pub(super) fn encode(&self, kind: ReplayKind) -> Result<Vec<u8>, ReplayError> {
        let code: u32 = match kind {
            ReplayKind::Inputs => 0,
            ReplayKind::State => 1,
        };
        let mut body = Vec::new();
        put(&(code, self.tick_rate, &self.rules, &self.metadata), &mut body)?;
        body.extend_from_slice(&self.content);
        Ok(body)
    }

    pub(super) fn decode(body: &[u8]) -> Option<(ReplayKind, Self)> {
        let ((code, tick_rate, rules, metadata), content) =
            postcard::take_from_bytes::<(u32, u32, _, _)>(body).ok()?;
        let kind = match code {
            0 => ReplayKind::Inputs,
            1 => ReplayKind::State,
            _ => return None,
        };
        (tick_rate > 0)
            .then_some((kind, Self { tick_rate, rules, metadata, content: content.to_vec() }))
    }
}
