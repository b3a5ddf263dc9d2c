//! Playing a replay of either kind: seeking, stepping, and following the host's clock.

use std::fmt;
use std::time::Duration;

use retick::prelude::*;
use retick::{Rules, StepError};

use super::error::{ReplayError, in_range, printable};
use super::header::ReplayKind;
use super::reader::Replay;
use super::simulation::Simulation;
use crate::game::{Game, Input};

/// The most ticks that one call of `advance` plays, so that a long stop of game time, or a speed
/// that the machine cannot keep, does not freeze the host.
const MAX_TICKS_A_CALL: u32 = 1024;

/// Which clock a replay follows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pace {
    /// Every tick takes as long as it did, so slow motion is slow.
    #[default]
    Recorded,
    /// Game time passes evenly, so slow motion plays at full speed: at a time scale of 0.1, ten
    /// ticks pass in the place of one.
    GameTime,
}

/// Stands in for the game in a [`Player`] that only shows states. See [`Player::view`].
#[derive(Debug)]
pub struct Viewer {
    world: World,
    no_systems: Schedule,
}

impl Game for Viewer {
    type Input = ();

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, _inputs: &[Input<()>]) -> Result<(), StepError> {
        self.no_systems.step(&mut self.world)
    }

    fn rules(&self) -> Rules {
        self.no_systems.rules(&self.world)
    }
}

/// Plays a [`Replay`] in a game's world.
///
/// An input replay is simulated, and checked against its checksums on the way. Under other rules
/// it refuses that, and moves from keyframe to keyframe. A state replay is never simulated, and
/// leaves in the world only what it holds.
pub struct Player<G: Game> {
    replay: Replay,
    game: G,
    simulation: Simulation,
    /// Why an input replay may not be simulated; empty if it may.
    differences: Vec<String>,
    paused: bool,
    speed: f32,
    pace: Pace,
    /// How far the tick shown is ahead of the clock, in the direction of play.
    lead: Ticks,
    /// What the move to the tick shown took, on the clock that is followed.
    last_move: Ticks,
}

impl<G: Game> fmt::Debug for Player<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Player")
            .field("replay", &self.replay)
            .field("tick", &self.tick().0)
            .field("speed", &self.speed)
            .field("is_paused", &self.paused)
            .finish_non_exhaustive()
    }
}

impl Player<Viewer> {
    /// Plays a state replay, or the keyframes of an input replay, with no game: `world` needs only
    /// the types registered that are to be shown.
    ///
    /// # Errors
    /// As [`Player::new`].
    pub fn view(replay: Replay, world: World) -> Result<Self, ReplayError> {
        let differences = vec!["a viewer has no rules".to_owned()];
        Self::with_differences(replay, Viewer { world, no_systems: Schedule::new() }, differences)
    }
}

impl<G: Game> Player<G> {
    /// Puts a newly built game at the start of the replay, playing forwards at speed 1.
    ///
    /// Keyframes are saves, so the world must know every type in them, as for [`World::load`].
    ///
    /// # Errors
    /// If the first state is corrupt or cannot be loaded, or is not the one whose checksum was
    /// recorded. Other rules are no error: see [`check_rules`](Self::check_rules).
    pub fn new(replay: Replay, game: G) -> Result<Self, ReplayError> {
        let differences = replay.header().rules().differences(&game.rules());
        Self::with_differences(replay, game, differences.iter().map(|it| printable(it)).collect())
    }

    fn with_differences(
        mut replay: Replay,
        mut game: G,
        mut differences: Vec<String>,
    ) -> Result<Self, ReplayError> {
        if replay.kind() == ReplayKind::State {
            differences.clear();
        }
        let start = replay.start();
        let newly_built = if replay.starts_as_built() { game.world().save()? } else { Vec::new() };
        let only_shows = replay.kind() == ReplayKind::State || !differences.is_empty();
        let mut simulation = Simulation::new(newly_built, only_shows);
        simulation.show_keyframe(&mut replay, &mut game, start)?;
        Ok(Self {
            replay,
            game,
            simulation,
            differences,
            paused: false,
            speed: 1.0,
            pace: Pace::Recorded,
            lead: Ticks::ZERO,
            last_move: Ticks::ZERO,
        })
    }

    /// Checks that every tick can be reached, and not only the keyframes.
    ///
    /// # Errors
    /// If this is an input replay and the game's rules are not those that it was recorded under.
    /// The error names each difference.
    pub fn check_rules(&self) -> Result<(), ReplayError> {
        if self.differences.is_empty() {
            return Ok(());
        }
        Err(ReplayError::RulesDiffer(self.differences.clone()))
    }

    /// The names of the types that the states shown so far held, and that the world does not know.
    /// Only a state replay, or keyframes under other rules, can be shown without some of theirs.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.simulation.left_out()
    }

    /// Goes to a tick. In an input replay this simulates at most one keyframe interval.
    ///
    /// # Errors
    /// If the tick is outside the replay, or needs a simulation that the rules forbid, or a block
    /// is corrupt; the world is then unchanged. If a step fails or a checksum differs, the world
    /// stays at that tick, to be looked at.
    pub fn seek(&mut self, tick: Tick) -> Result<(), ReplayError> {
        in_range(tick, self.replay.start(), self.replay.end())?;
        self.go_to(tick)?;
        self.lead = Ticks::ZERO;
        Ok(())
    }

    /// Goes one tick on, or under other rules one keyframe. Returns `false` at the end.
    ///
    /// # Errors
    /// As [`seek`](Self::seek).
    pub fn step_forward(&mut self) -> Result<bool, ReplayError> {
        self.lead = Ticks::ZERO;
        self.forward()
    }

    /// Goes one tick back, or under other rules one keyframe. Returns `false` at the start.
    ///
    /// # Errors
    /// As [`seek`](Self::seek).
    pub fn step_back(&mut self) -> Result<bool, ReplayError> {
        self.lead = Ticks::ZERO;
        self.back()
    }

    /// Plays for `elapsed` of the host's time. Call it once a frame, and then draw the world.
    ///
    /// `on_tick` sees the world after each tick that is played forwards. Read events there, and
    /// none is lost when several ticks pass in one frame. One call plays at most 1,024 ticks.
    ///
    /// # Errors
    /// As [`seek`](Self::seek).
    pub fn advance(
        &mut self,
        elapsed: Duration,
        mut on_tick: impl FnMut(&World),
    ) -> Result<(), ReplayError> {
        if self.paused {
            return Ok(());
        }
        let ticks = elapsed.as_secs_f64() * f64::from(self.replay.header().tick_rate());
        let raw = ticks * f64::from(self.speed.abs()) * Ticks::ONE.raw() as f64;
        let passed = Ticks::from_raw(raw.round() as u64);
        let mut owed = passed.saturating_sub(self.lead);
        self.lead = self.lead.saturating_sub(passed);
        let forwards = self.speed > 0.0;
        for _ in 0..MAX_TICKS_A_CALL {
            let before = self.clock();
            if owed == Ticks::ZERO || !(if forwards { self.forward() } else { self.back() })? {
                break;
            }
            if forwards {
                on_tick(self.game.world());
            }
            self.last_move = Ticks::from_raw(self.clock().abs_diff(before));
            self.lead = self.last_move.saturating_sub(owed);
            owed = owed.saturating_sub(self.last_move);
        }
        Ok(())
    }

    /// How far the clock has come from the tick shown before to the one shown now, from 0 to 1,
    /// for drawing between the two.
    pub fn fraction(&self) -> f32 {
        if self.lead == Ticks::ZERO {
            return 1.0;
        }
        1.0 - self.lead.as_f32() / self.last_move.as_f32()
    }

    /// Stops or resumes [`advance`](Self::advance). Seeking and stepping work while paused.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Sets the speed factor. A negative one plays backwards.
    ///
    /// # Errors
    /// If it is not finite.
    pub fn set_speed(&mut self, speed: f32) -> Result<(), ReplayError> {
        if !speed.is_finite() {
            return Err(ReplayError::Speed(speed));
        }
        if (speed > 0.0) != (self.speed > 0.0) {
            self.lead = Ticks::ZERO;
        }
        self.speed = speed;
        Ok(())
    }

    /// The speed factor.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Chooses the clock to follow.
    pub fn set_pace(&mut self, pace: Pace) {
        if pace != self.pace {
            (self.pace, self.lead) = (pace, Ticks::ZERO);
        }
    }

    /// The clock that it follows.
    pub fn pace(&self) -> Pace {
        self.pace
    }

    /// The tick shown.
    pub fn tick(&self) -> Tick {
        self.game.world().tick()
    }

    /// The world at the tick shown.
    pub fn world(&self) -> &World {
        self.game.world()
    }

    /// The game at the tick shown.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The file being played.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// Hands the game back. From an input replay, it can be played on from the tick shown.
    pub fn into_game(self) -> G {
        self.game
    }

    /// The world's place on the clock that is followed, in raw [`Ticks`].
    fn clock(&self) -> u64 {
        match self.pace {
            Pace::Recorded => self.tick().0.wrapping_mul(Ticks::ONE.raw()),
            Pace::GameTime => self.world().time().now().raw(),
        }
    }

    fn forward(&mut self) -> Result<bool, ReplayError> {
        let here = self.tick();
        if here >= self.replay.end() {
            return Ok(false);
        }
        if self.replay.kind() == ReplayKind::State {
            self.go_to(Tick(here.0 + 1))?;
        } else if self.differences.is_empty() {
            self.simulation.step(&mut self.replay, &mut self.game)?;
        } else {
            let Some(next) = self.replay.keyframes().find(|tick| *tick > here) else {
                return Ok(false);
            };
            self.go_to(next)?;
        }
        Ok(true)
    }

    fn back(&mut self) -> Result<bool, ReplayError> {
        if self.tick() <= self.replay.start() {
            return Ok(false);
        }
        let previous = Tick(self.tick().0 - 1);
        let any_tick = self.differences.is_empty();
        self.go_to(if any_tick { previous } else { self.replay.keyframe_before(previous) })?;
        Ok(true)
    }

    fn go_to(&mut self, tick: Tick) -> Result<(), ReplayError> {
        let Self { replay, game, simulation, differences, .. } = self;
        match replay.kind() {
            ReplayKind::Inputs if differences.is_empty() => simulation.seek(replay, game, tick),
            _ if replay.keyframe_before(tick) == tick => {
                simulation.show_keyframe(replay, game, tick)
            }
            ReplayKind::Inputs => self.check_rules(),
            ReplayKind::State => simulation.load(game, replay.frame(tick)?, tick),
        }
    }
}
