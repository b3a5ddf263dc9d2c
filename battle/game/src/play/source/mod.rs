//! Where the fight in the window comes from: this machine, a replay or a match.

mod live;
mod online;
mod replay;

use std::ops::RangeInclusive;
use std::time::Duration;

use retick_battle::{Battle, Command, UnitView};
use retick_rewind::{HistoryStats, PlayerId};

pub(super) use live::Live;
pub(super) use online::Match;
pub(super) use replay::Playback;

use super::traces::Traces;
use crate::failure::Failure;

/// What time is doing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Forwards,
    Paused,
    Backwards,
}

/// What the player asks of the fight, other than its hero's commands.
pub(super) enum Request {
    TogglePause,
    /// Pauses at a tick of the span, or plays the one tick after it.
    Seek(u64),
    /// Switches a system on or off.
    Switch(String, bool),
}

pub(super) trait Source {
    fn battle(&self) -> &Battle;

    /// The player whose hero the view follows.
    fn player(&self) -> Option<PlayerId>;

    /// Lets a frame's time pass: backwards, while the player holds the key for it.
    fn advance(
        &mut self,
        elapsed: Duration,
        back: bool,
        traces: &mut Traces,
    ) -> Result<(), Failure>;

    fn grant(&mut self, request: Request, traces: &mut Traces) -> Result<(), Failure>;

    /// Sends one of the player's commands.
    fn send(&mut self, command: Command, traces: &mut Traces);

    /// Whether the player's commands count.
    fn is_playable(&self) -> bool;

    fn flow(&self) -> Flow;

    /// Where to draw between the last two ticks.
    fn fraction(&self) -> f32;

    /// The ticks that the timeline can reach, if it can reach any.
    fn span(&self) -> Option<RangeInclusive<u64>>;

    /// What sets it apart from a plain fight, in a few words.
    fn status(&self) -> Option<String>;

    /// Its rings, by name.
    fn rings(&self) -> Vec<(&'static str, HistoryStats)> {
        Vec::new()
    }

    /// What is to be shown in its place, once that is due.
    fn sequel(&mut self) -> Result<Option<Box<dyn Source>>, Failure> {
        Ok(None)
    }

    /// Ends what must not be just dropped.
    fn close(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    fn hero(&self) -> Option<UnitView<'_>> {
        self.battle().hero(self.player()?)
    }
}
