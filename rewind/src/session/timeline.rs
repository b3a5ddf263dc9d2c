//! A local game's past: a history for exact seeks, a rewinder for playback, and what keeps the two
//! in step.

use std::time::Duration;

use retick::__private::Instant;
use retick::{Tick, World};

use super::error::SessionError;
use crate::history::History;
use crate::rewinder::{Rewind, RewindEvent, Rewinder};

#[derive(Debug, Default)]
pub(super) struct Timeline {
    pub(super) history: Option<History>,
    pub(super) rewinder: Option<Rewinder>,
    /// Whether only the host records frames.
    pub(super) is_manual: bool,
    /// Whether the world may differ from the history's frame of its tick.
    pub(super) is_edited: bool,
    /// Whether the rewind under way is of the whole world, which then must not be stepped.
    rewinds_world: bool,
    /// Where the last rewind ended, unless play has gone on. The history still has later ticks.
    rewound_to: Option<Tick>,
    pub(super) events: Vec<RewindEvent>,
    pub(super) snapshot_time: Duration,
}

impl Timeline {
    pub(super) fn history(&mut self) -> Result<&mut History, SessionError> {
        self.history.as_mut().ok_or(SessionError::NoHistory)
    }

    pub(super) fn rewinder(&mut self) -> Result<&mut Rewinder, SessionError> {
        self.rewinder.as_mut().ok_or(SessionError::NoRewinder)
    }

    pub(super) fn is_rewinding(&self) -> bool {
        self.rewinder.as_ref().is_some_and(Rewinder::is_rewinding)
    }

    /// Whether the world is a blend of two frames.
    pub(super) fn is_blending(&self) -> bool {
        self.is_rewinding() && self.rewinds_world
    }

    pub(super) fn oldest(&self) -> Option<Tick> {
        let rings = self.history.iter().chain(self.rewinder.iter().map(Rewinder::history));
        rings.filter_map(History::oldest).min()
    }

    /// Keeps the present tick in both rings, unless that is left to the host.
    pub(super) fn snapshot(&mut self, world: &World) -> Result<(), SessionError> {
        if self.is_manual {
            self.is_edited = false;
            return Ok(());
        }
        let started = Instant::now();
        self.history.iter_mut().try_for_each(|history| history.record(world))?;
        self.rewinder.iter_mut().try_for_each(|rewinder| rewinder.record(world))?;
        (self.snapshot_time, self.is_edited) = (started.elapsed(), false);
        Ok(())
    }

    /// If play goes on from the past or from an edit, both rings drop the future that was.
    pub(super) fn before_step(&mut self, world: &World) -> Result<(), SessionError> {
        self.rewound_to = None;
        let is_past = self.history.as_ref().is_some_and(|it| it.newest() != Some(world.tick()));
        if is_past || self.is_edited { self.snapshot(world) } else { Ok(()) }
    }

    /// Puts a world whose step failed back on the tick before, where the history has it.
    pub(super) fn undo_step(&mut self, world: &mut World, tick: Tick) -> Result<(), SessionError> {
        match &mut self.history {
            Some(history) if !self.is_manual => Ok(history.restore(world, tick)?),
            _ => Ok(()),
        }
    }

    pub(super) fn seek(&mut self, world: &mut World, tick: Tick) -> Result<(), SessionError> {
        let history = self.history.as_mut().ok_or(SessionError::NoHistory)?;
        // Ticks that were rewound away and are now passed again go back into the rewinder.
        if let (Some(from), Some(rewinder)) = (self.rewound_to, &mut self.rewinder)
            && from < tick
            && history.contains(tick)
        {
            let passed: Vec<Tick> =
                history.ticks().filter(|it| from < *it && *it <= tick).collect();
            for passed in passed {
                history.restore(world, passed)?;
                rewinder.record(world)?;
            }
            self.rewound_to = Some(tick);
        }
        history.restore(world, tick)?;
        self.is_edited = false;
        Ok(())
    }

    pub(super) fn start_rewind(
        &mut self,
        world: &World,
        rewind: Rewind,
    ) -> Result<(), SessionError> {
        let rewinds_world = rewind.is_of_world();
        self.rewinder()?.start(world, rewind)?;
        self.rewinds_world = rewinds_world;
        Ok(())
    }

    /// Plays the rewind under way for `elapsed`, or with `None` stops it.
    pub(super) fn play_back(
        &mut self,
        world: &mut World,
        elapsed: Option<Duration>,
    ) -> Result<(), SessionError> {
        let Some(rewinder) = self.rewinder.as_mut().filter(|it| it.is_rewinding()) else {
            return Ok(());
        };
        self.events.extend_from_slice(match elapsed {
            Some(elapsed) => rewinder.advance(world, elapsed)?,
            None => rewinder.stop(world)?,
        });
        self.is_edited = !self.rewinds_world;
        if self.rewinds_world && !rewinder.is_rewinding() && !self.is_manual {
            self.rewound_to = Some(world.tick());
            if self.history.as_ref().is_some_and(|history| !history.contains(world.tick())) {
                self.snapshot(world)?;
            }
        }
        Ok(())
    }

    pub(super) fn clear(&mut self) {
        self.history.iter_mut().for_each(History::clear);
        self.rewinder.iter_mut().for_each(Rewinder::clear);
        self.rewound_to = None;
    }
}
