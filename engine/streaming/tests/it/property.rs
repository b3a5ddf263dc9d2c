//! Anything at all, in any order, and every entity exists exactly once.

use std::collections::BTreeMap;
use std::sync::Arc;

use retick::prelude::*;
use retick::{Checksum, Rng};
use retick_rewind::{Action, Game, History, Input};
use retick_streaming::{Anchor, ChunkState, Fault, Layered};

use crate::meadow::{EXTENT, Flaky, Host, Meadow, Move, Pos, SIZE, generator, set, settings};

/// How often each thing happened, so that the test cannot pass by doing none of it.
#[derive(Debug, Default)]
struct Tally {
    unloads: usize,
    failed_loads: usize,
    failed_commits: usize,
    rewinds: usize,
    refused_rewinds: usize,
    rollbacks: usize,
    restarts: usize,
}

struct Trial {
    seed: u64,
    dice: Rng,
    store: Arc<Flaky>,
    host: Host,
    history: History,
    inputs: BTreeMap<Tick, Vec<Input<Move>>>,
    /// The checksum of each moment that a restart may find.
    commits: Vec<Checksum>,
    floor: Tick,
}

fn start(seed: u64, store: &Arc<Flaky>) -> Host {
    let settings = settings().radii(seed as u32 % 2, 1).budgets(1 + seed as u32 % 3, 1);
    let settings = if seed % 4 == 3 { settings.when_ready() } else { settings };
    let mut game = Meadow::new(settings.clone());
    game.world.spawn((Pos { x: -8.0, y: -8.0 }, Anchor::new(0.5)));
    set(&store.fails_reads, false);
    Host::open(game, Layered::new(store.clone(), generator(&settings)))
}

impl Trial {
    fn new(seed: u64) -> Self {
        let (store, dice) = (Flaky::new(), World::new().random().for_key(seed, "trial"));
        let (mut host, mut history) = (start(seed, &store), History::new(24));
        history.record(host.world()).unwrap();
        let (inputs, commits) = (BTreeMap::new(), vec![host.world().checksum()]);
        Self { seed, dice, store, host, history, inputs, commits, floor: Tick(0) }
    }

    fn any_held_tick(&mut self) -> Tick {
        let held: Vec<_> =
            self.history.ticks().filter(|it| *it <= self.host.game.world.tick()).collect();
        held[self.dice.below(held.len() as u32) as usize]
    }

    fn step(&mut self) {
        let mut moves = vec![Move::Stir(self.dice.next_u64())];
        if self.dice.chance(0.15) {
            let to = [(); 2].map(|()| (2.0 * self.dice.unit() - 1.0) * EXTENT as f32 * SIZE);
            moves.push(Move::Walk(self.dice.below(2) as u8, to));
        }
        self.inputs.insert(self.host.game.world.tick(), self.host.step(moves));
        self.history.record(self.host.world()).unwrap();
    }

    /// Goes back, and with `again` simulates up to the present with the recorded arrivals and other
    /// moves, as after a wrong prediction.
    fn go_back(&mut self, again: bool, tally: &mut Tally) {
        let (present, tick) = (self.host.world().tick(), self.any_held_tick());
        let restored = self.history.restore(self.host.world(), tick).is_ok();
        assert_eq!(restored, tick >= self.floor);
        *match (restored, again) {
            (false, _) => &mut tally.refused_rewinds,
            (true, false) => &mut tally.rewinds,
            (true, true) => &mut tally.rollbacks,
        } += 1;
        while again && self.host.world().tick() < present {
            let inputs = self.inputs.get_mut(&self.host.game.world.tick()).unwrap();
            for input in inputs.iter_mut() {
                if let Action::Play(Move::Stir(key)) = &mut input.action {
                    *key += u64::from(self.dice.chance(0.2));
                }
            }
            self.host.game.step(inputs).unwrap();
            self.history.record(self.host.world()).unwrap();
        }
    }

    fn commit(&mut self, tally: &mut Tally) {
        let tick = self.any_held_tick().max(self.floor);
        let Host { game, streamer, .. } = &mut self.host;
        streamer.commit_through(&mut game.world, &mut self.history, tick).unwrap();
        let mut moment = World::new();
        self.history.restore(&mut moment, tick).unwrap();
        self.commits.push(moment.checksum());
        self.floor = tick;
        if self.dice.chance(0.5) {
            match streamer.flush() {
                Ok(()) => self.commits = vec![moment.checksum()],
                Err(_) => tally.failed_commits += 1,
            }
        }
    }

    fn count(&mut self, tally: &mut Tally) {
        tally.unloads += self.host.entered(ChunkState::Unloaded).len();
        tally.failed_loads += self.host.entered(ChunkState::Failed(Fault::Unreadable)).len();
    }

    fn restart(mut self, tally: &mut Tally) -> Self {
        self.count(tally);
        tally.restarts += 1;
        drop(self.host);
        self.host = start(self.seed, &self.store);
        assert!(self.commits.contains(&self.host.world().checksum()), "seed {}", self.seed);
        self.floor = self.host.world().tick();
        self.history.clear();
        self.history.record(self.host.world()).unwrap();
        self
    }

    fn check(&mut self) {
        set(&self.store.fails_reads, false);
        self.host.check_census();
    }
}

#[test]
fn every_entity_exists_exactly_once_through_moves_failures_rewinds_and_restarts() {
    let mut tally = Tally::default();
    for seed in 0..12 {
        println!("seed {seed}");
        let mut trial = Trial::new(seed);
        for _ in 0..600 {
            match trial.dice.below(100) {
                0..2 => trial.go_back(false, &mut tally),
                2..5 => trial.go_back(true, &mut tally),
                5..8 => trial.commit(&mut tally),
                8..10 => set(&trial.store.fails_reads, true),
                10..12 => {
                    set(&trial.store.fails_writes, trial.dice.chance(0.5));
                    set(&trial.store.stores_anyway, trial.dice.chance(0.5));
                }
                12 => trial = trial.restart(&mut tally),
                13..17 => trial.check(),
                _ => trial.step(),
            }
            trial.host.check_friends();
        }
        trial.check();
        trial.count(&mut tally);
    }
    let Tally {
        unloads,
        failed_loads,
        failed_commits,
        rewinds,
        refused_rewinds,
        rollbacks,
        restarts,
    } = tally;
    let rarest = [failed_loads, failed_commits, rewinds, refused_rewinds, rollbacks, restarts];
    assert!(unloads > 300 && rarest.iter().all(|&count| count >= 10), "{tally:?}");
}
