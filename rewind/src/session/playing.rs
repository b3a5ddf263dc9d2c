//! Letting time pass: by the host's clock, or a tick at a time.

use std::time::Duration;

use retick::__private::Instant;

use super::error::SessionError;
use super::hooks::{Hooks, NextTick};
use super::source::Source;
use super::state::Session;
use crate::game::Game;
use crate::rewinder::{Easing, Rewind, RewindError};

/// What time is doing in a [`Session`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlayState {
    /// It runs forwards.
    Playing,
    /// It stands still, because the session is paused or a replay is at its end.
    Paused,
    /// It runs backwards, or waits at the oldest frame for the speed to turn positive.
    Rewinding,
}

impl<G: Game + 'static> Session<G> {
    /// Lets `elapsed` of the host's time pass, and returns how many new ticks were played forwards.
    /// Call it once a frame. A local game catches up at most 8 ticks in one call.
    ///
    /// # Errors
    /// If a step fails, a frame cannot be kept or restored, or a replay goes out of sync. A local
    /// game or a replay is then paused.
    pub fn advance(&mut self, elapsed: Duration) -> Result<u32, SessionError> {
        self.advance_with(elapsed, &mut ())
    }

    /// As [`advance`](Self::advance), with the host's hooks in each tick of a local game.
    ///
    /// # Errors
    /// As [`advance`](Self::advance), and those of the hooks.
    pub fn advance_with<H: Hooks<G>>(
        &mut self,
        elapsed: Duration,
        hooks: &mut H,
    ) -> Result<u32, H::Error> {
        self.timeline.events.clear();
        let played = match &mut self.source {
            Source::Match(client) => {
                return Ok(client.advance(elapsed).map_err(SessionError::Rollback)?.stepped);
            }
            Source::Local(_) => self.advance_local(elapsed, hooks),
            _ => self.advance_replay(elapsed).map_err(H::Error::from),
        };
        self.is_paused |= played.is_err();
        played
    }

    /// Plays exactly one tick, whatever the clock says, and also while paused. At the end of a replay
    /// it returns `false`.
    ///
    /// # Errors
    /// In a match, while the whole world is rewinding, and as [`advance`](Self::advance).
    pub fn step(&mut self) -> Result<bool, SessionError> {
        self.step_with(&mut ())
    }

    /// As [`step`](Self::step), with the host's hooks.
    ///
    /// # Errors
    /// As [`step`](Self::step), and those of the hooks.
    pub fn step_with<H: Hooks<G>>(&mut self, hooks: &mut H) -> Result<bool, H::Error> {
        let stepped = if let Source::Replay(player) = &mut self.source {
            let moved = player.step_forward().map_err(SessionError::Replay);
            match moved {
                Ok(true) => self.observer.played(player.world()),
                Ok(false) => {}
                Err(_) => self.observer.jumped(player.world()),
            }
            moved.map_err(H::Error::from)
        } else {
            self.check_editable()?;
            self.step_local(hooks).map(|()| true)
        };
        self.is_paused |= stepped.is_err();
        stepped
    }

    /// Stops or resumes forward play. Seeking, stepping and rewinding work while paused.
    ///
    /// # Errors
    /// A match cannot be paused.
    pub fn set_paused(&mut self, paused: bool) -> Result<(), SessionError> {
        if paused && matches!(self.source, Source::Match(_)) {
            return Err(SessionError::InMatch);
        }
        self.is_paused = paused;
        Ok(())
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Sets how fast ticks pass. While it is negative the world plays backwards, and then waits at
    /// its oldest frame. So a rewind key is `set_speed(if held { -1.0 } else { 1.0 })` in each frame.
    ///
    /// # Errors
    /// If it is not finite, or in a match is not 1. A local game needs a rewinder to go backwards,
    /// at 0.1 or faster.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), SessionError> {
        match self.source {
            _ if !speed.is_finite() => return Err(SessionError::Speed(speed)),
            Source::Match(_) if speed != 1.0 => return Err(SessionError::InMatch),
            Source::Local(_) if speed < 0.0 => self.timeline.rewinder()?.set_speed(-speed)?,
            _ if self.is_reversing => self.stop_rewind()?,
            _ => {}
        }
        self.speed = speed;
        Ok(())
    }

    /// How fast ticks pass.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// What time is doing.
    pub fn play_state(&self) -> PlayState {
        let is_over = self.replay().is_some_and(|player| player.tick() >= player.replay().end());
        if self.speed < 0.0 || self.timeline.is_blending() {
            PlayState::Rewinding
        } else if self.is_paused || self.speed == 0.0 || is_over {
            PlayState::Paused
        } else {
            PlayState::Playing
        }
    }

    fn advance_replay(&mut self, elapsed: Duration) -> Result<u32, SessionError> {
        let Source::Replay(player) = &mut self.source else { return Ok(0) };
        let (forwards, mut played) = (self.speed > 0.0, 0);
        player.set_speed(self.speed)?;
        player.set_paused(self.is_paused && forwards);
        let advanced = player.advance_each(elapsed, |world| {
            played += u32::from(forwards);
            if forwards { self.observer.played(world) } else { self.observer.moved(world) }
        });
        advanced.inspect_err(|_| self.observer.jumped(player.world()))?;
        Ok(played)
    }

    fn advance_local<H: Hooks<G>>(
        &mut self,
        elapsed: Duration,
        hooks: &mut H,
    ) -> Result<u32, H::Error> {
        if self.speed < 0.0 && !self.is_reversing {
            self.reverse()?;
        }
        let mut played = 0;
        if self.play_state() == PlayState::Playing {
            let scaled = elapsed.as_secs_f64() * f64::from(self.speed);
            let due =
                self.clock.advance(Duration::try_from_secs_f64(scaled).unwrap_or(Duration::MAX));
            let budget = self.frame_budget.map(|budget| (Instant::now(), budget));
            while played < due {
                self.step_local(hooks)?;
                played += 1;
                if budget.is_some_and(|(began, budget)| began.elapsed() > budget) {
                    break;
                }
            }
        }
        self.play_back(Some(elapsed))?;
        Ok(played)
    }

    /// Begins the rewind that a negative speed asks for, in place of any other.
    fn reverse(&mut self) -> Result<(), SessionError> {
        self.stop_rewind()?;
        let rewind = Rewind::world().speed(-self.speed).easing(Easing::Linear);
        match self.start_rewind(rewind) {
            // It already stands on the oldest frame.
            Ok(()) | Err(SessionError::Rewind(RewindError::NothingRecorded)) => {}
            Err(error) => return Err(error),
        }
        self.is_reversing = true;
        Ok(())
    }

    fn step_local<H: Hooks<G>>(&mut self, hooks: &mut H) -> Result<(), H::Error> {
        let game = self.source.local()?;
        if game.world().is_broken() {
            // The game refuses the step, and must not pass with the recorder for an edited one.
            return hooks.step(game, &self.inputs);
        }
        self.is_reversing = false;
        let tick = game.world().tick();
        if self.timeline.is_edited {
            self.observer.edited(game.world());
        }
        self.timeline.before_step(game.world())?;
        let (mut inputs, horizon) = (self.inputs.clone(), self.timeline.oldest().unwrap_or(tick));
        hooks.before_step(NextTick { game, inputs: &mut inputs, horizon })?;
        self.inputs.clear();

        if let Some(stopped) = self.recorder.as_mut().and_then(|it| it.before_step(game)) {
            self.stopped = Some(stopped);
        }
        if let Err(error) = hooks.step(game, &inputs) {
            self.timeline.undo_step(game.world_mut(), tick)?;
            return Err(error);
        }
        let kept = self.timeline.snapshot(game.world());
        if let Some(stopped) = self.recorder.as_mut().and_then(|it| it.after_step(game, &inputs)) {
            self.stopped = Some(stopped);
        }
        self.observer.played(game.world());
        Ok(kept?)
    }
}
