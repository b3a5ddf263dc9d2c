//! Our side: the built-in `stress` scenario with a history, as `retick run` has it.

use std::time::Duration;

use retick::Tick;
use retick_battle::{Battle, Command, Loader, Setup};
use retick_rewind::{History, Input};

use crate::race::{Timing, timed};

/// The units of the headline workload.
pub(super) const UNITS: u32 = 10_000;
/// The threads of every side, unless a row says otherwise.
pub(super) const THREADS: usize = 2;
/// The ticks that a rollback goes back.
pub(super) const ROLLBACK: u64 = 8;
/// One frame at 60 Hz.
pub(super) const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// The ticks before any is timed. By then the armies have met, and the first dead are replaced.
pub(super) const WARM_UP: u32 = 300;

/// A fight that can be rolled back.
pub(super) trait Fight {
    fn step(&mut self);
    fn record(&mut self);
    /// Goes back by [`ROLLBACK`] ticks.
    fn restore(&mut self);

    /// The time of a step, which is then recorded.
    fn timed_step(&mut self) -> Duration {
        let took = timed(|| self.step());
        self.record();
        took
    }

    /// The time of a step and its record.
    fn timed_tick(&mut self) -> Duration {
        timed(|| {
            self.step();
            self.record();
        })
    }

    /// The time of one restore, and of the steps and records that lead one tick past where it was.
    fn timed_rollback(&mut self) -> Duration {
        timed(|| self.restore()) + (0..=ROLLBACK).map(|_| self.timed_tick()).sum::<Duration>()
    }
}

/// One side of [`in_turns`].
pub(super) type Runner<'a> = (&'static str, &'a mut dyn FnMut() -> Duration);

/// Gives each side `turns` turns of `length` timed runs, after an untimed one that warms its caches.
///
/// A fight's runs differ, and its rare costly ticks must be among those timed, so a turn is long.
pub(super) fn in_turns<const N: usize>(
    (turns, length): (usize, usize),
    mut sides: [Runner<'_>; N],
) -> [Timing; N] {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..turns {
        for ((_, run), samples) in sides.iter_mut().zip(&mut samples) {
            run();
            samples.extend((0..length).map(|_| run()));
        }
    }
    std::array::from_fn(|side| Timing::of(sides[side].0, std::mem::take(&mut samples[side])))
}

/// The `stress` scenario and its last few frames.
pub struct Stress {
    pub(super) battle: Battle,
    /// What the next step is given.
    pub(super) inputs: Vec<Input<Command>>,
    pub(super) history: History,
}

impl Stress {
    /// The fight with so many units, well under way.
    ///
    /// # Panics
    /// If the fight has become thinner than the scenario promises.
    pub fn new(units: u32, threads: usize) -> Self {
        let mut stress = Self::at_start(Self::setup(units), threads);
        stress.warm_up();
        stress.assert_busy(units);
        stress
    }

    /// Runs one step and records it.
    pub fn tick(&mut self) {
        self.timed_tick();
    }

    /// Rolls back 8 ticks, and runs and records 9.
    pub fn rollback_frame(&mut self) {
        self.timed_rollback();
    }

    pub(super) fn setup(units: u32) -> Setup {
        Loader::new().units(units).load("stress").expect("the scenario is built in")
    }

    pub(super) fn at_start(setup: Setup, threads: usize) -> Self {
        let mut battle = setup.start().expect("it is valid");
        battle.schedule_mut().set_threads(threads).expect("the threads start");
        let history = History::new(ROLLBACK as usize + 1).with_budget(usize::MAX);
        Self { battle, inputs: Vec::new(), history }
    }

    pub(super) fn warm_up(&mut self) {
        (ROLLBACK as u32 + 1..WARM_UP).for_each(|_| self.step());
        (0..=ROLLBACK).for_each(|_| self.tick());
    }

    /// Checks that nine in ten are alive, and that a third have fought in the last second.
    pub(super) fn assert_busy(&self, units: u32) {
        let census = self.battle.census();
        assert!(census.alive >= units / 10 * 9 && census.engaged >= units / 3, "{census:?}");
    }
}

impl Fight for Stress {
    fn step(&mut self) {
        self.battle.step(&self.inputs).expect("no system fails");
        self.inputs.clear();
    }

    fn record(&mut self) {
        self.history.record(self.battle.world()).expect("the budget has no limit");
    }

    fn restore(&mut self) {
        let tick = Tick(self.battle.world().tick().0 - ROLLBACK);
        self.history.restore(self.battle.world_mut(), tick).expect("every tick is recorded");
    }
}
