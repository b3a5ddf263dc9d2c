//! A replay, which can be paused, scrubbed and played backwards.

use std::ops::RangeInclusive;
use std::time::Duration;

use retick::Tick;
use retick_battle::{Battle, Command};
use retick_rewind::{Pace, Player, PlayerId};
use tempfile::TempPath;

use super::{Flow, Request, Source};
use crate::failure::Failure;
use crate::play::traces::Traces;

/// A frame that took longer counts for this long, so that a heavy replay slows down.
const LONGEST_FRAME: Duration = Duration::from_millis(100);

pub(in crate::play) struct Playback {
    player: Player<Battle>,
    paused: bool,
    /// Whether the viewer has been told that it is not exact.
    has_warned: bool,
    /// The file, if it is to be deleted afterwards.
    _file: Option<TempPath>,
}

impl Playback {
    pub(in crate::play) fn new(player: Player<Battle>, file: Option<TempPath>) -> Self {
        Self { player, paused: false, has_warned: false, _file: file }
    }

    fn is_at_end(&self) -> bool {
        self.player.tick() == self.player.replay().end()
    }
}

impl Source for Playback {
    fn battle(&self) -> &Battle {
        self.player.game()
    }

    fn player(&self) -> Option<PlayerId> {
        self.battle().players().next().map(|player| player.id())
    }

    fn advance(
        &mut self,
        elapsed: Duration,
        back: bool,
        traces: &mut Traces,
    ) -> Result<(), Failure> {
        let (before, me) = (self.player.tick(), self.player());
        self.player.set_speed(if back { -1.0 } else { 1.0 })?;
        self.player.set_paused(self.paused && !back);
        let played =
            self.player.advance(elapsed.min(LONGEST_FRAME), |world| traces.tick(world, me));
        if self.player.tick() < before {
            traces.poses.note(self.player.world());
        }
        if !self.has_warned
            && let Some(divergence) = self.player.divergence()
        {
            self.has_warned = true;
            traces.news.tell(divergence.to_string());
        }
        self.paused |= played.is_err();
        Ok(played?)
    }

    fn grant(&mut self, request: Request, traces: &mut Traces) -> Result<(), Failure> {
        let (replay, here) = (self.player.replay(), self.player.tick());
        match request {
            Request::TogglePause if self.is_at_end() => {
                self.paused = false;
                self.player.seek(replay.start())?;
            }
            Request::TogglePause => self.paused = !self.paused,
            Request::Seek(tick) => {
                self.paused = true;
                let tick = Tick(tick).clamp(replay.start(), replay.end());
                self.player.seek(tick)?;
                if tick.0 == here.0 + 1 {
                    traces.tick(self.player.world(), self.player());
                }
            }
            Request::Switch(..) => {
                traces.news.tell("A replay keeps the rules that it was made under")
            }
        }
        Ok(())
    }

    fn send(&mut self, _: Command, traces: &mut Traces) {
        traces.news.tell("This is a replay");
    }

    fn is_playable(&self) -> bool {
        false
    }

    fn flow(&self) -> Flow {
        match self.player.speed() < 0.0 {
            true => Flow::Backwards,
            false if self.paused || self.is_at_end() => Flow::Paused,
            false => Flow::Forwards,
        }
    }

    fn fraction(&self) -> f32 {
        if self.flow() == Flow::Paused { 1.0 } else { self.player.fraction() }
    }

    fn span(&self) -> Option<RangeInclusive<u64>> {
        Some(self.player.replay().start().0..=self.player.replay().end().0)
    }

    fn status(&self) -> Option<String> {
        let status = match (self.player.is_exact(), self.player.pace()) {
            (false, _) => "replay, not exact",
            (true, Pace::GameTime) => "replay at full speed",
            (true, _) => "replay",
        };
        Some(status.to_owned())
    }
}
