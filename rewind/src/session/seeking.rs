//! Going back: exactly, to a tick, or smoothly, over the host's time.

use std::ops::RangeInclusive;
use std::time::Duration;

use retick::Tick;

use super::error::SessionError;
use super::source::Source;
use super::state::Session;
use crate::game::Game;
use crate::history::History;
use crate::replay::ReplayError;
use crate::rewinder::{Rewind, RewindEvent, Rewinder};

impl<G: Game + 'static> Session<G> {
    /// The ticks that [`seek`](Self::seek) can reach: those of the history, or of the replay.
    pub fn span(&self) -> Option<RangeInclusive<Tick>> {
        match self.replay() {
            Some(player) => Some(player.replay().start()..=player.replay().end()),
            None => Some(self.history()?.oldest()?..=self.history()?.newest()?),
        }
    }

    /// Goes exactly to a tick of the [span](Self::span), and mends a world that was broken. It ends
    /// any rewind, drops the waiting inputs, and brings no events. Later ticks stay within reach
    /// until play goes on from an earlier one.
    ///
    /// # Errors
    /// In a match, if the tick is out of reach, and as [`Player::seek`](crate::Player::seek).
    pub fn seek(&mut self, tick: Tick) -> Result<(), SessionError> {
        if let Source::Replay(player) = &mut self.source {
            let sought = player.seek(tick);
            if !matches!(sought, Err(ReplayError::OutOfRange { .. })) {
                self.observer.jumped(player.world());
            }
            return Ok(sought?);
        }
        self.source.local()?;
        if self.timeline.history()?.contains(tick) {
            self.stop_rewind()?;
        }
        let world = self.source.local()?.world_mut();
        self.timeline.seek(world, tick)?;
        self.observer.jumped(world);
        self.drop_inputs();
        Ok(())
    }

    /// Begins a rewind of a local game, which [`advance`](Self::advance) then plays. Play goes on
    /// once it is over, and while only chosen entities go back.
    ///
    /// # Errors
    /// As [`check_editable`](Self::check_editable) and [`Rewinder::start`], or with no rewinder.
    pub fn start_rewind(&mut self, rewind: Rewind) -> Result<(), SessionError> {
        self.check_editable()?;
        self.timeline.start_rewind(self.source.game().world(), rewind)?;
        if self.timeline.is_blending() {
            self.drop_inputs();
        }
        Ok(())
    }

    /// Ends the rewind under way, if there is one, on the frame that it was moving toward.
    ///
    /// # Errors
    /// If that frame cannot be restored.
    pub fn stop_rewind(&mut self) -> Result<(), SessionError> {
        self.is_reversing = false;
        self.play_back(None)
    }

    /// Whether the rewinder is playing the world, or chosen entities, backwards.
    pub fn is_rewinding(&self) -> bool {
        self.timeline.is_rewinding()
    }

    /// The news of rewinds since the last [`advance`](Self::advance) began.
    pub fn rewind_events(&self) -> &[RewindEvent] {
        &self.timeline.events
    }

    /// The history, if the session was built with one.
    pub fn history(&self) -> Option<&History> {
        self.timeline.history.as_ref()
    }

    /// The rewinder, if the session was built with one.
    pub fn rewinder(&self) -> Option<&Rewinder> {
        self.timeline.rewinder.as_ref()
    }

    /// How long it took to keep the last tick in the history and the rewinder.
    pub fn snapshot_time(&self) -> Duration {
        self.timeline.snapshot_time
    }

    /// Keeps the present tick in the history of a [manual](crate::SessionBuilder::manual) session.
    ///
    /// # Errors
    /// As [`check_editable`](Self::check_editable) and [`History::record`], or with no history.
    pub fn snapshot(&mut self) -> Result<(), SessionError> {
        self.check_editable()?;
        Ok(self.timeline.history()?.record(self.source.game().world())?)
    }

    /// Keeps a frame, if one is due, in the rewinder of a [manual](crate::SessionBuilder::manual)
    /// session.
    ///
    /// # Errors
    /// As [`check_editable`](Self::check_editable) and [`Rewinder::record`], or with no rewinder.
    pub fn snapshot_for_rewind(&mut self) -> Result<(), SessionError> {
        self.check_editable()?;
        Ok(self.timeline.rewinder()?.record(self.source.game().world())?)
    }

    /// Plays the rewind under way for `elapsed`, or with `None` stops it.
    pub(super) fn play_back(&mut self, elapsed: Option<Duration>) -> Result<(), SessionError> {
        if !self.is_rewinding() {
            return Ok(());
        }
        let (world, is_whole) = (self.source.local()?.world_mut(), self.timeline.is_blending());
        let played = self.timeline.play_back(world, elapsed);
        if is_whole {
            self.observer.jumped(world);
        }
        played
    }

    /// Inputs that were meant for one time would surprise the player in another.
    fn drop_inputs(&mut self) {
        if !self.timeline.is_manual {
            self.inputs.clear();
        }
    }
}
