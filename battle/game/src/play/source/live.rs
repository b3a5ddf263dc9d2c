//! A fight on this machine, which can be paused, scrubbed, rewound and edited.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use retick::prelude::*;
use retick_battle::data::TimeScale;
use retick_battle::{Battle, BattleState, Command, ScriptedPlayers, Setup};
use retick_rewind::{
    Action, Easing, History, HistoryStats, Input, Pace, Player, PlayerId, Recorder, Recording,
    Replay, Rewind, RewindError, Rewinder,
};
use tempfile::TempPath;

use super::{Flow, Playback, Request, Source};
use crate::failure::Failure;
use crate::fight::{Store, Stream};
use crate::play::traces::Traces;

const ME: PlayerId = PlayerId(0);
/// How far back the timeline and the rewind key reach, unless their rings are full sooner.
const SPAN: Duration = Duration::from_secs(30);
const RING_BUDGET: usize = 384 << 20;
const REWIND_SPEED: f32 = 1.5;
/// A frame starts no tick after this long, so that a heavy fight slows down and the window does not.
const FRAME_BUDGET: Duration = Duration::from_millis(25);

pub(in crate::play) struct Live {
    battle: Battle,
    /// They play every seat but the first.
    others: ScriptedPlayers,
    clock: FixedStep,
    commands: Vec<Command>,
    flow: Flow,
    /// Whether to stay paused after a rewind.
    paused: bool,
    /// Every tick, for scrubbing.
    timeline: History,
    /// Fewer ticks, evenly spaced in game time, to blend between.
    rewinder: Rewinder,
    /// Where the last rewind ended, unless play has gone on. The timeline still has later ticks.
    rewound_to: Option<Tick>,
    tape: Option<Tape>,
    stream: Option<Stream>,
}

/// The recording of a fight in which time follows the player, to replay its win.
struct Tape {
    recorder: Recorder,
    file: TempPath,
    setup: Setup,
    won_at: Option<Tick>,
}

impl Live {
    pub(in crate::play) fn new(
        setup: &Setup,
        threads: usize,
        store: &Store,
    ) -> Result<Self, Failure> {
        let mut battle = setup.clone().start()?;
        battle.schedule_mut().set_threads(threads)?;
        let stream = store.serve(&mut battle)?;
        let rate = battle.scenario().tick_rate;
        let is_taped = matches!(battle.scenario().time_scale, TimeScale::Player { .. });
        let frames = SPAN.as_secs() as usize * rate as usize + 1;
        let mut live = Self {
            others: ScriptedPlayers::new(&battle),
            clock: FixedStep::new(rate),
            commands: Vec::new(),
            flow: Flow::Forwards,
            paused: false,
            timeline: History::new(frames).with_budget(RING_BUDGET),
            rewinder: Rewinder::new().with_span(SPAN).with_budget(RING_BUDGET),
            rewound_to: None,
            tape: is_taped.then(|| Tape::new(setup, &battle)).transpose()?,
            stream,
            battle,
        };
        live.record()?;
        Ok(live)
    }

    fn record(&mut self) -> Result<(), Failure> {
        self.timeline.record(self.battle.world())?;
        Ok(self.rewinder.record(self.battle.world())?)
    }

    fn step(&mut self, traces: &mut Traces) -> Result<(), Failure> {
        let tick = self.battle.world().tick();
        self.rewound_to = None;
        if self.timeline.newest() != Some(tick) {
            // Play goes on from the past, so both rings drop the future that was.
            self.record()?;
        }
        let mut inputs = self.others.inputs(&self.battle);
        inputs.retain(|input| input.player != ME || !matches!(input.action, Action::Play(_)));
        let mine = self.commands.drain(..).map(Action::Play);
        inputs.extend(mine.map(|action| Input { player: ME, action }));
        if let Some(stream) = &mut self.stream {
            let oldest = [self.timeline.oldest(), self.rewinder.history().oldest()];
            let horizon = oldest.into_iter().flatten().min().unwrap_or(tick);
            inputs.extend(stream.inputs(&mut self.battle, horizon)?);
            stream.problems().into_iter().for_each(|problem| traces.news.tell(problem));
        }
        let stepped = match &mut self.tape {
            Some(tape) => tape.recorder.step(&mut self.battle, &inputs),
            None => self.battle.step(&inputs).map(|()| None),
        };
        match stepped {
            Ok(None) => {}
            Ok(Some(stopped)) => {
                traces.news.tell(format!("A win will not be replayed: {stopped}"));
                self.tape = None;
            }
            Err(error) => {
                self.pause(true);
                self.timeline.restore(self.battle.world_mut(), tick)?;
                return Err(error.into());
            }
        }
        traces.tick(self.battle.world(), Some(ME));
        self.record().inspect_err(|_| self.pause(true))
    }

    fn pause(&mut self, paused: bool) {
        (self.paused, self.flow) = (paused, if paused { Flow::Paused } else { Flow::Forwards });
    }

    /// Ticks that were rewound away and are now passed again go back into the rewinder.
    fn seek(&mut self, tick: Tick) -> Result<(), Failure> {
        self.commands.clear();
        if let Some(from) = self.rewound_to.filter(|from| *from < tick) {
            for passed in from.0 + 1..=tick.0 {
                self.timeline.restore(self.battle.world_mut(), Tick(passed))?;
                self.rewinder.record(self.battle.world())?;
            }
            self.rewound_to = Some(tick);
        }
        Ok(self.timeline.restore(self.battle.world_mut(), tick)?)
    }

    /// At the oldest frame the rewind ends by itself, and the world waits there for the key.
    fn rewind(&mut self, elapsed: Duration) -> Result<(), RewindError> {
        if std::mem::replace(&mut self.flow, Flow::Backwards) != Flow::Backwards {
            self.commands.clear();
            let rewind = Rewind::world().speed(REWIND_SPEED).easing(Easing::Linear);
            match self.rewinder.start(self.battle.world(), rewind) {
                Err(RewindError::NothingRecorded) => return Ok(()),
                started => started?,
            }
        }
        self.rewinder.advance(self.battle.world_mut(), elapsed).map(drop)
    }

    /// Leaves the world on a tick that was really played, and not on a blend of two.
    fn end_rewind(&mut self) -> Result<(), Failure> {
        if self.flow == Flow::Backwards {
            self.pause(self.paused);
            self.rewinder.stop(self.battle.world_mut())?;
            self.rewound_to = Some(self.battle.world().tick());
            if !self.timeline.contains(self.battle.world().tick()) {
                self.record()?;
            }
        }
        Ok(())
    }
}

impl Source for Live {
    fn battle(&self) -> &Battle {
        &self.battle
    }

    fn player(&self) -> Option<PlayerId> {
        Some(ME)
    }

    fn advance(
        &mut self,
        elapsed: Duration,
        back: bool,
        traces: &mut Traces,
    ) -> Result<(), Failure> {
        if back {
            return Ok(self.rewind(elapsed)?);
        }
        self.end_rewind()?;
        let began = Instant::now();
        for _ in 0..if self.paused { 0 } else { self.clock.advance(elapsed) } {
            self.step(traces)?;
            if began.elapsed() > FRAME_BUDGET {
                break;
            }
        }
        Ok(())
    }

    fn grant(&mut self, request: Request, traces: &mut Traces) -> Result<(), Failure> {
        self.end_rewind()?;
        match request {
            Request::TogglePause => self.pause(!self.paused),
            Request::Seek(tick) => {
                self.pause(true);
                if self.timeline.contains(Tick(tick)) {
                    self.seek(Tick(tick))?;
                } else if tick == self.battle.world().tick().0 + 1 {
                    self.step(traces)?;
                }
            }
            Request::Switch(system, true) => self.battle.schedule_mut().enable(&system)?,
            Request::Switch(system, false) => self.battle.schedule_mut().disable(&system)?,
        }
        Ok(())
    }

    fn send(&mut self, command: Command, _: &mut Traces) {
        self.commands.push(command);
    }

    fn is_playable(&self) -> bool {
        true
    }

    fn flow(&self) -> Flow {
        self.flow
    }

    fn fraction(&self) -> f32 {
        if self.flow == Flow::Forwards { self.clock.fraction() } else { 1.0 }
    }

    fn span(&self) -> Option<RangeInclusive<u64>> {
        Some(self.timeline.oldest()?.0..=self.timeline.newest()?.0)
    }

    fn status(&self) -> Option<String> {
        let scale = self.battle.world().time().scale();
        (scale != 1.0).then(|| format!("time ×{scale:.2}"))
    }

    fn rings(&self) -> Vec<(&'static str, HistoryStats)> {
        vec![("Timeline", self.timeline.stats()), ("Rewind", self.rewinder.history().stats())]
    }

    /// A second after the win, its replay.
    fn sequel(&mut self) -> Result<Option<Box<dyn Source>>, Failure> {
        let (tick, rate) = (self.battle.world().tick(), self.battle.scenario().tick_rate);
        let has_won = self.battle.state() == BattleState::Won && self.flow == Flow::Forwards;
        let is_due = |tape: &mut Tape| {
            tape.won_at = has_won.then(|| tape.won_at.unwrap_or(tick));
            tape.won_at.is_some_and(|won| tick.0 >= won.0 + u64::from(rate))
        };
        self.tape.take_if(is_due).map(|tape| tape.play(&self.battle)).transpose()
    }

    fn close(&mut self) -> Result<(), Failure> {
        self.end_rewind()?;
        let Some(stream) = &mut self.stream else { return Ok(()) };
        // The fight may yet go on, but no longer back before this commit.
        self.timeline.clear();
        self.rewinder.clear();
        self.rewound_to = None;
        stream.commit(&mut self.battle)
    }
}

impl Tape {
    fn new(setup: &Setup, battle: &Battle) -> Result<Self, Failure> {
        let file = tempfile::Builder::new().prefix("retick-").tempfile()?.into_temp_path();
        let recorder = Recorder::create(&file, battle, Recording::inputs())?;
        Ok(Self { recorder, file, setup: setup.clone(), won_at: None })
    }

    fn play(self, battle: &Battle) -> Result<Box<dyn Source>, Failure> {
        self.recorder.finish(battle)?;
        let mut player = Player::new(Replay::open(&self.file)?, self.setup.start()?)?;
        player.set_pace(Pace::GameTime);
        Ok(Box::new(Playback::new(player, Some(self.file))))
    }
}
