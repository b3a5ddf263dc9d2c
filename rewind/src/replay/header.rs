//! The first block of a replay: what was recorded, and under which rules.

use retick::Rules;

use super::error::ReplayError;
use super::log::put;

/// What a replay holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReplayKind {
    /// A start and the players' inputs. It is small, and needs the same rules to be played.
    Inputs,
    /// Chosen components and events at every tick. It plays with no simulation.
    State,
}

/// What a replay says of its game.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplayHeader {
    tick_rate: u32,
    rules: Rules,
    metadata: String,
}

impl ReplayHeader {
    /// A header for a game with these rules, which runs `tick_rate` ticks a second.
    pub fn new(rules: Rules, tick_rate: u32) -> Self {
        Self { tick_rate: tick_rate.max(1), rules, metadata: String::new() }
    }

    /// Adds text of the game's own, such as what it needs to set the same fight up again.
    #[must_use]
    pub fn with_metadata(mut self, metadata: impl Into<String>) -> Self {
        self.metadata = metadata.into();
        self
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
        put(&(code, self.tick_rate, &self.rules, &self.metadata), &mut body).map(|()| body)
    }

    pub(super) fn decode(body: &[u8]) -> Option<(ReplayKind, Self)> {
        let (code, tick_rate, rules, metadata): (u32, u32, _, _) =
            postcard::from_bytes(body).ok()?;
        let kind = match code {
            0 => ReplayKind::Inputs,
            1 => ReplayKind::State,
            _ => return None,
        };
        (tick_rate > 0).then_some((kind, Self { tick_rate, rules, metadata }))
    }
}
