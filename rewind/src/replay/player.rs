//! Playing a replay of either kind: seeking, stepping, and following the host's clock.

use std::fmt;
use std::time::Duration;

use retick::prelude::*;
use retick::{Rules, StepError, printable};

use super::divergence::Divergence;
use super::error::{ReplayError, in_range};
use super::header::ReplayKind;
use super::reader::Replay;
use super::simulation::{Mode, Simulation};
use crate::game::{Game, rules_of};
use crate::input::Input;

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
/// An input replay is simulated, and checked against its checksums on the way. Under the rules of
/// its recording, a checksum that differs is an error. Under other rules it plays on, is put back
/// on each keyframe, and is not [exact](Self::is_exact). A state replay is never simulated, and
/// leaves in the world only what it holds.
pub struct Player<G: Game> {
    replay: Replay,
    game: G,
    simulation: Simulation,
    /// How the game's rules depart from those of an input replay.
    differences: Vec<String>,
    /// The game's own content, while it has the replay's.
    own_content: Option<Vec<u8>>,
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
    pub fn view(mut replay: Replay, world: World) -> Result<Self, ReplayError> {
        let mut game = Viewer { world, no_systems: Schedule::new() };
        let simulation = start(&mut replay, &mut game, Mode::Shown)?;
        let has_inputs = replay.kind() == ReplayKind::Inputs;
        let differences = Vec::from_iter(has_inputs.then(|| "a viewer has no rules".to_owned()));
        Ok(Self::at_start(replay, game, simulation, differences))
    }
}

fn start(replay: &mut Replay, game: &mut impl Game, mode: Mode) -> Result<Simulation, ReplayError> {
    let newly_built = if replay.starts_as_built() { game.world().save()? } else { Vec::new() };
    let (mut simulation, start) = (Simulation::new(newly_built, mode), replay.start());
    simulation.show_keyframe(replay, game, start)?;
    let second = Tick(start.0 + 1);
    if mode == Mode::Corrected && second <= replay.end() && replay.checkpoint_from(second).is_none()
    {
        // Nothing could ever show that it is exact.
        simulation.diverge(second);
    }
    Ok(simulation)
}

impl<G: Game> Player<G> {
    /// Puts a newly built game at the start of the replay, playing forwards at speed 1. If the
    /// replay carries other content than the game's, the game is [offered it](Game::set_content).
    ///
    /// Keyframes are saves, so the world must know every type in them, as for [`World::load`].
    ///
    /// # Errors
    /// If the first state is corrupt or cannot be loaded, or under the same rules is not the one
    /// whose checksum was recorded. Other rules are no error: see [`is_exact`](Self::is_exact).
    pub fn new(replay: Replay, mut game: G) -> Result<Self, ReplayError> {
        Ok(Self::prepare(replay, &mut game)?(game))
    }

    /// The part of [`new`](Self::new) that can fail, so that the caller keeps its game if it does.
    pub(crate) fn prepare(
        mut replay: Replay,
        game: &mut G,
    ) -> Result<impl FnOnce(G) -> Self + use<G>, ReplayError> {
        let own_content = replay.header().content().and_then(|carried| {
            game.content().ok().filter(|own| own != carried && game.set_content(carried))
        });
        let (recorded, rules) = (replay.header().rules(), rules_of(game));
        // A header with no layouts cannot show that the rules are the same.
        let is_known = recorded.clone().with_input::<G::Input>() == rules;
        let (mode, differences) = match recorded.differences(&rules) {
            _ if replay.kind() == ReplayKind::State => (Mode::Shown, Vec::new()),
            none if is_known => (Mode::Strict, none),
            some => (Mode::Corrected, some.iter().map(|it| printable(it)).collect()),
        };
        let simulation = start(&mut replay, game, mode).inspect_err(|_| {
            own_content.iter().for_each(|own| _ = game.set_content(own));
        })?;
        Ok(move |game| Self {
            own_content,
            ..Self::at_start(replay, game, simulation, differences)
        })
    }

    fn at_start(replay: Replay, game: G, simulation: Simulation, differences: Vec<String>) -> Self {
        Self {
            replay,
            game,
            simulation,
            differences,
            own_content: None,
            paused: false,
            speed: 1.0,
            pace: Pace::Recorded,
            lead: Ticks::ZERO,
            last_move: Ticks::ZERO,
        }
    }

    /// Checks that the game has the rules of the recording, for a host that accepts no others.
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

    /// Whether all that was played so far is what was recorded. Under other rules that holds until
    /// a checksum differs, and never again after. A baked replay is as exact as its baking was.
    pub fn is_exact(&self) -> bool {
        self.simulation.diverged().is_none() && !self.replay.was_baked_inexactly()
    }

    /// Where and why an input replay has stopped being [exact](Self::is_exact), if it has.
    pub fn divergence(&self) -> Option<Divergence> {
        self.simulation.diverged().map(|tick| Divergence {
            tick,
            is_corrected: self.replay.keyframes().nth(1).is_some(),
            differences: self.differences.clone(),
        })
    }

    /// The names of the types that the states shown so far held, and that the world does not know.
    /// Only a state replay, or a replay from other rules, can be played without some of its types.
    pub fn left_out(&self) -> impl Iterator<Item = &str> {
        self.simulation.left_out()
    }

    /// Goes to a tick. In an input replay this simulates at most one keyframe interval. Under other
    /// rules it also looks ahead to the next checksum, to learn whether the tick is exact.
    ///
    /// # Errors
    /// If the tick is outside the replay, or a viewer has no keyframe for it, or a block is
    /// corrupt; the world is then unchanged. If a step fails, or under the same rules a checksum
    /// differs, the world stays at that tick, to be looked at.
    pub fn seek(&mut self, tick: Tick) -> Result<(), ReplayError> {
        in_range(tick, self.replay.start(), self.replay.end())?;
        self.go_to(tick)?;
        if self.simulation.mode() == Mode::Corrected && self.is_exact() {
            let checkpoint = self.replay.checkpoint_from(tick).unwrap_or(tick);
            // A failure on the way is for whoever plays that far.
            _ = (tick.0..checkpoint.0).try_for_each(|_| self.next_tick());
            self.go_to(tick)?;
        }
        self.lead = Ticks::ZERO;
        Ok(())
    }

    /// Goes one tick on, or in a viewer of inputs one keyframe. Returns `false` at the end.
    ///
    /// Under other rules a step may fail, as when a new system needs a resource that the recording
    /// lacks. It then goes on to the next keyframe, if there is one.
    ///
    /// # Errors
    /// As [`seek`](Self::seek).
    pub fn step_forward(&mut self) -> Result<bool, ReplayError> {
        self.lead = Ticks::ZERO;
        self.forward()
    }

    /// Goes one tick back, or in a viewer of inputs one keyframe. Returns `false` at the start.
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
        let forwards = self.speed > 0.0;
        self.advance_each(elapsed, |world| {
            if forwards {
                on_tick(world);
            }
        })
    }

    /// As [`advance`](Self::advance), but `on_move` also sees the ticks that are played backwards.
    pub(crate) fn advance_each(
        &mut self,
        elapsed: Duration,
        mut on_move: impl FnMut(&World),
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
            on_move(self.game.world());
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

    pub(crate) fn game_mut(&mut self) -> &mut G {
        &mut self.game
    }

    /// The file being played.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// Hands the game back as it is, with the replay's content if it took that. From an input
    /// replay, it can be played on from the tick shown.
    pub fn into_game(self) -> G {
        self.game
    }

    /// As [`into_game`](Self::into_game), but the game first gets its own content back.
    ///
    /// # Errors
    /// If the state shown cannot be loaded with that content.
    pub fn close(mut self) -> Result<G, ReplayError> {
        self.restore_content()?;
        Ok(self.game)
    }

    pub(crate) fn restore_content(&mut self) -> Result<(), ReplayError> {
        let Some(own) = self.own_content.take() else { return Ok(()) };
        // Loading lets the game bring its state in line with its content. A broken world has no
        // save, and waits for a load as it is.
        let save = self.game.world().save().ok();
        self.game.set_content(&own);
        Ok(save.map_or(Ok(()), |save| self.game.world_mut().load(&save))?)
    }

    /// The world's place on the clock that is followed, in raw [`Ticks`].
    fn clock(&self) -> u64 {
        match self.pace {
            Pace::Recorded => self.tick().0.wrapping_mul(Ticks::ONE.raw()),
            Pace::GameTime => self.world().time().now().raw(),
        }
    }

    /// Whether it can show only the keyframes.
    fn skips(&self) -> bool {
        self.replay.kind() == ReplayKind::Inputs && self.simulation.mode() == Mode::Shown
    }

    /// Goes exactly one tick on, from one before the end.
    pub(super) fn next_tick(&mut self) -> Result<(), ReplayError> {
        match self.simulation.mode() {
            Mode::Shown => self.go_to(Tick(self.tick().0 + 1)),
            _ => self.simulation.step(&mut self.replay, &mut self.game),
        }
    }

    fn forward(&mut self) -> Result<bool, ReplayError> {
        let here = self.tick();
        if here >= self.replay.end() {
            return Ok(false);
        }
        let keyframe = self.replay.keyframe_from(Tick(here.0 + 1));
        if self.skips() {
            return keyframe.map_or(Ok(false), |tick| self.go_to(tick).map(|()| true));
        }
        match (self.next_tick(), keyframe) {
            (Err(ReplayError::Step(_)), Some(tick)) if !self.differences.is_empty() => {
                self.go_to(tick)?;
            }
            (stepped, _) => stepped?,
        }
        Ok(true)
    }

    fn back(&mut self) -> Result<bool, ReplayError> {
        if self.tick() <= self.replay.start() {
            return Ok(false);
        }
        let previous = Tick(self.tick().0 - 1);
        self.go_to(if self.skips() { self.replay.keyframe_before(previous) } else { previous })?;
        Ok(true)
    }

    fn go_to(&mut self, tick: Tick) -> Result<(), ReplayError> {
        let Self { replay, game, simulation, .. } = self;
        match replay.kind() {
            _ if simulation.mode() != Mode::Shown => simulation.seek(replay, game, tick),
            _ if replay.keyframe_before(tick) == tick => {
                simulation.show_keyframe(replay, game, tick)
            }
            ReplayKind::Inputs => self.check_rules(),
            ReplayKind::State => simulation.load(game, replay.frame(tick)?, tick),
        }
    }
}
