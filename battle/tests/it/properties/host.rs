//! Steps a fight with its chunks streamed in, and checks every step.

use retick::Tick;
use retick_battle::invariants::{self, Snapshot, Violations};
use retick_battle::{Battle, Command};
use retick_rewind::{Action, History, Input, PlayerId};
use retick_streaming::{Layered, Memory, Streamer};

/// The most ticks that a rewind goes back.
pub(super) const REWIND: u32 = 12;

pub(super) struct Host {
    pub(super) battle: Battle,
    streamer: Option<Streamer>,
    history: History,
}

impl Host {
    pub(super) fn new(mut battle: Battle) -> Self {
        battle.schedule_mut().set_threads(1).unwrap();
        let land = battle.generator().map(|land| Layered::new(Memory::new(), land));
        let streamer = land.map(|land| Streamer::open(battle.world_mut(), land).unwrap());
        Self { battle, streamer, history: History::new(REWIND as usize + 1) }
    }

    pub(super) fn step(&mut self, mut inputs: Vec<Input<Command>>) -> Result<(), Violations> {
        let chunks =
            self.streamer.iter_mut().flat_map(|it| it.arrivals(self.battle.world()).unwrap());
        let actions = chunks.map(|chunk| Action::Play(Command::Chunk(chunk)));
        inputs.extend(actions.map(|action| Input { player: PlayerId(0), action }));
        let before = Snapshot::of(&self.battle);
        self.battle.step(&inputs).unwrap();
        self.history.record(self.battle.world()).unwrap();
        invariants::check_step(&before, &self.battle)
    }

    /// There must have been [`REWIND`] steps since the start, and since the last rewind.
    pub(super) fn rewind(&mut self, ticks: u32) -> Result<(), Violations> {
        let tick = Tick(self.battle.world().tick().0 - u64::from(ticks));
        self.history.restore(self.battle.world_mut(), tick).unwrap();
        invariants::check(&self.battle)
    }
}
