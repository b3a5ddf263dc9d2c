//! Recording at an interval, and playing the frames backwards over the host's time.

use std::fmt;
use std::time::Duration;

use retick::__private::blend_worlds;

use retick::prelude::*;

use super::chosen::Chosen;
use super::error::RewindError;
use super::frames::Frames;
use super::request::{Easing, MIN_SPEED, Rewind, Scope};
use crate::history::{History, HistoryError};

/// Where a rewind has got to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Phase {
    /// It began. Reported once.
    Started,
    /// How much of it is left, eased, from 1 down to 0. Reported at every frame of the host.
    Progress(f32),
    /// It reached its end or was stopped. Reported once.
    Ended,
}

/// News of a rewind, for the world or for an entity that takes part.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RewindEvent {
    /// The entity, or `None` for the rewind as a whole.
    pub subject: Option<Entity>,
    /// What happened.
    pub phase: Phase,
}

/// A rewind under way. Times are game times.
struct Run {
    /// The marked entities that hear of it.
    chosen: Chosen,
    scope: Scope,
    easing: Easing,
    speed: f32,
    from: Ticks,
    cursor: Ticks,
    /// The frame on which it ends.
    last: usize,
    /// The frame at or before the cursor, as last shown.
    shown: usize,
    announced: bool,
    /// A spare world for the frame after the cursor.
    newer: World,
    /// The whole world needs none, being its own older side.
    spares: Option<Spares>,
}

/// What a rewind of chosen entities works in, while the world plays on.
struct Spares {
    /// The frame at or before the cursor.
    older: World,
    /// Each chosen part as it was in the oldest frame so far that has it.
    resting: World,
}

/// Records a world at an interval, in a ring of its own, and plays it backwards on request.
///
/// Playback writes into the world, so the host draws it as usual. Between two frames floats blend,
/// angles by the short way, and all else is as in the older frame; a type can bring its own blend
/// with `#[retick(blend = path)]`. A rewind always ends on a recorded frame, exactly.
///
/// Do not step the world while the whole of it is rewinding. While chosen entities are, step it as
/// usual and call [`advance`](Self::advance) after the steps of each frame.
pub struct Rewinder {
    interval: Duration,
    span: Duration,
    budget: Option<usize>,
    frames: Frames,
    /// The tick rate that the ring was sized for; 0 until the first record.
    rate: u32,
    run: Option<Run>,
    events: Vec<RewindEvent>,
}

impl fmt::Debug for Rewinder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rewinder")
            .field("history", &self.history())
            .field("is_rewinding", &self.is_rewinding())
            .finish_non_exhaustive()
    }
}

impl Default for Rewinder {
    fn default() -> Self {
        Self::new()
    }
}

fn checked(speed: f32) -> Result<f32, RewindError> {
    if speed.is_finite() && speed >= MIN_SPEED { Ok(speed) } else { Err(RewindError::Speed(speed)) }
}

/// The nearest whole number of ticks.
fn whole_ticks(time: Duration, rate: u32) -> u64 {
    (time.as_secs_f64() * f64::from(rate)).round() as u64
}

fn game_time(time: Duration, rate: u32) -> Ticks {
    Ticks::from_raw(whole_ticks(time, rate).saturating_mul(Ticks::ONE.raw()))
}

/// How far `at` has come down from `from` to `to`, from 0 to 1.
fn travelled(from: Ticks, at: Ticks, to: Ticks) -> f32 {
    match from.saturating_sub(to).raw() {
        0 => 1.0,
        whole => (from.saturating_sub(at).raw() as f64 / whole as f64) as f32,
    }
}

impl Rewinder {
    /// A rewinder that records every 50 ms and keeps 6 s, both in game time.
    pub fn new() -> Self {
        Self {
            interval: Duration::from_millis(50),
            span: Duration::from_secs(6),
            budget: None,
            frames: Frames::new(1, None),
            rate: 0,
            run: None,
            events: Vec::new(),
        }
    }

    /// Sets the game time between frames. It is rounded to whole ticks, and is at least one.
    /// Frames recorded so far are forgotten.
    #[must_use]
    pub fn with_interval(self, interval: Duration) -> Self {
        Self { interval, span: self.span, budget: self.budget, ..Self::new() }
    }

    /// Sets how much game time is kept. Frames recorded so far are forgotten.
    #[must_use]
    pub fn with_span(self, span: Duration) -> Self {
        Self { interval: self.interval, span, budget: self.budget, ..Self::new() }
    }

    /// Sets the ring's [budget](History::with_budget), past which it keeps a shorter span. Frames
    /// recorded so far are forgotten.
    #[must_use]
    pub fn with_budget(self, bytes: usize) -> Self {
        Self { interval: self.interval, span: self.span, budget: Some(bytes), ..Self::new() }
    }

    /// Keeps a frame if one is due. Call it before the first step and after every step. During a
    /// rewind it keeps none, since that would push out the frames being played.
    ///
    /// # Errors
    /// If the ring cannot hold the frame.
    pub fn record(&mut self, world: &World) -> Result<(), RewindError> {
        if self.run.is_some() {
            return Ok(());
        }
        let rate = world.time().rate().max(1);
        let interval = whole_ticks(self.interval, rate).max(1);
        if rate != self.rate {
            // One frame closes the span, and one more is the present, which `start` adds.
            let frames = whole_ticks(self.span, rate).div_ceil(interval).saturating_add(2);
            self.frames = Frames::new(usize::try_from(frames).unwrap_or(usize::MAX), self.budget);
            self.rate = rate;
        }
        let due = self.frames.newest().is_none_or(|(tick, time)| {
            let now = world.time().now();
            tick > world.tick() || time > now || (now - time).raw() / Ticks::ONE.raw() >= interval
        });
        if due {
            self.frames.record(world)?;
        }
        Ok(())
    }

    /// Begins a rewind from the world's present. The world changes at the next
    /// [`advance`](Self::advance).
    ///
    /// # Errors
    /// If a rewind is under way, nothing older than the present is recorded, the speed or range is
    /// not valid, or a marker lists an unknown component or field.
    pub fn start(&mut self, world: &World, rewind: Rewind) -> Result<(), RewindError> {
        let Rewind { scope, speed, from_ago, to_ago, easing } = rewind;
        if self.run.is_some() {
            return Err(RewindError::Busy);
        }
        let speed = checked(speed)?;
        if from_ago > to_ago {
            return Err(RewindError::Range { from_ago, to_ago });
        }
        if self.frames.len() == 0 || self.history().oldest() >= Some(world.tick()) {
            return Err(RewindError::NothingRecorded);
        }
        let chosen = Chosen::find(world, scope)?;
        self.frames.record(world)?;

        let ago = |time: Duration| world.time().now().saturating_sub(game_time(time, self.rate));
        let last = self.frames.at(ago(to_ago.min(self.span)));
        let from = ago(from_ago).max(self.frames.time(last));
        self.run = Some(Run {
            chosen,
            scope,
            easing,
            speed,
            from,
            cursor: from,
            last,
            shown: self.frames.len() - 1,
            announced: false,
            newer: world.clone(),
            spares: (scope != Scope::World)
                .then(|| Spares { older: world.clone(), resting: world.clone() }),
        });
        Ok(())
    }

    /// Plays back for `elapsed` of the host's time, and writes the result into the world. Call it
    /// once a frame. It returns this frame's news, which is none if no rewind is under way.
    ///
    /// # Errors
    /// If a frame cannot be restored. The rewind is then over.
    pub fn advance(
        &mut self,
        world: &mut World,
        elapsed: Duration,
    ) -> Result<&[RewindEvent], RewindError> {
        self.events.clear();
        let Some(mut run) = self.run.take() else { return Ok(&[]) };
        let ticks = elapsed.as_secs_f64() * f64::from(self.rate) * f64::from(run.speed);
        let back = Ticks::from_raw((ticks * Ticks::ONE.raw() as f64).round() as u64);
        let to = self.frames.time(run.last);
        run.cursor = run.cursor.saturating_sub(back).max(to);
        self.show(&mut run, world)?;
        let left = 1.0 - run.easing.apply(travelled(run.from, run.cursor, to));
        if run.cursor == to {
            self.report(&run, Phase::Progress(0.0));
            self.end(&run, world);
        } else {
            self.report(&run, Phase::Progress(left));
            self.run = Some(run);
        }
        Ok(&self.events)
    }

    /// Ends the rewind on the recorded frame that it was moving toward. Play can go on from there,
    /// and the older frames stay. It does nothing if no rewind is under way.
    ///
    /// # Errors
    /// If the frame cannot be restored.
    pub fn stop(&mut self, world: &mut World) -> Result<&[RewindEvent], RewindError> {
        self.events.clear();
        let Some(mut run) = self.run.take() else { return Ok(&[]) };
        run.cursor = self.frames.time(run.shown);
        self.show(&mut run, world)?;
        self.end(&run, world);
        Ok(&self.events)
    }

    /// Changes the speed of the rewind under way, if there is one.
    ///
    /// # Errors
    /// If it is below 0.1 or is not finite.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), RewindError> {
        let speed = checked(speed)?;
        if let Some(run) = &mut self.run {
            run.speed = speed;
        }
        Ok(())
    }

    /// Whether a rewind is under way.
    pub fn is_rewinding(&self) -> bool {
        self.run.is_some()
    }

    /// How much game time is left to go back through: from the newest frame, or from where the
    /// rewind under way has got to.
    pub fn available(&self) -> Duration {
        let Some((_, newest)) = self.frames.newest() else { return Duration::ZERO };
        let here = self.run.as_ref().map_or(newest, |run| run.cursor);
        let ticks = here.saturating_sub(self.frames.time(0)).raw() as f64 / Ticks::ONE.raw() as f64;
        Duration::from_secs_f64(ticks / f64::from(self.rate)).min(self.span)
    }

    /// The ring, for its statistics.
    pub fn history(&self) -> &History {
        self.frames.history()
    }

    /// Forgets every frame and any rewind under way. Call it when the world is loaded or replaced.
    pub fn clear(&mut self) {
        self.run = None;
        self.frames.clear();
    }

    /// Writes the state at the cursor into the world.
    fn show(&mut self, run: &mut Run, world: &mut World) -> Result<(), HistoryError> {
        if !std::mem::replace(&mut run.announced, true) {
            self.report(run, Phase::Started);
        }
        let index = self.frames.at(run.cursor);
        let before = std::mem::replace(&mut run.shown, index);
        let Some(Spares { older, resting }) = &mut run.spares else {
            self.frames.restore(world, index)?;
            return blend(&mut self.frames, world, &mut run.newer, run.cursor, run.easing);
        };
        // An entity that is younger than the cursor rests in its first frame, so none is skipped.
        for passed in (index + 1..=before).rev() {
            self.frames.restore(older, passed)?;
            run.chosen.copy(older, resting);
        }
        // The steps since the last call have moved it on.
        run.chosen.copy(resting, world);
        self.frames.restore(older, index)?;
        run.chosen.release(older, world, |entity| {
            self.events.push(RewindEvent { subject: Some(entity), phase: Phase::Ended });
        });
        blend(&mut self.frames, older, &mut run.newer, run.cursor, run.easing)?;
        run.chosen.copy(older, world);
        Ok(())
    }

    fn end(&mut self, run: &Run, world: &World) {
        if run.scope == Scope::World {
            self.frames.abandon_after(world.tick());
        }
        self.report(run, Phase::Ended);
    }

    fn report(&mut self, run: &Run, phase: Phase) {
        let subjects = std::iter::once(None).chain(run.chosen.entities().map(Some));
        self.events.extend(subjects.map(|subject| RewindEvent { subject, phase }));
    }
}

/// Moves `older`, which holds the frame at or before the cursor, toward the frame after it.
fn blend(
    frames: &mut Frames,
    older: &mut World,
    newer: &mut World,
    cursor: Ticks,
    easing: Easing,
) -> Result<(), HistoryError> {
    let index = frames.at(cursor);
    if cursor > frames.time(index) {
        frames.restore(newer, index + 1)?;
        let share = easing.apply(travelled(frames.time(index + 1), cursor, frames.time(index)));
        blend_worlds(older, newer, 1.0 - share);
    }
    Ok(())
}
