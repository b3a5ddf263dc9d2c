//! Plays `dungeon` for a million ticks with random rollbacks, beside a twin that never rolls back.
//! It fails at the first checksum that differs, or if memory keeps growing. It needs Linux.
//!
//! `cargo run --release -p retick-battle --example soak [TICKS]`

use std::collections::VecDeque;
use std::error::Error;

use retick::{Checksum, Tick};
use retick_battle::{Battle, BattleState, Command, Loader, Script, ScriptedPlayers};
use retick_rewind::{History, Input};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// The deepest rollback, in ticks.
const DEPTH: usize = 30;
/// A round that is neither won nor lost by this tick is given up.
const LONGEST_ROUND: u64 = 36_000;
const REPORTS: u64 = 10;
/// How much the resident memory may grow after the second report.
const SLACK_KB: u64 = 512;

struct Soak {
    straight: Battle,
    rolled: Battle,
    history: History,
    players: ScriptedPlayers,
    /// Players whose inputs make a wrong future.
    strays: ScriptedPlayers,
    /// The last ticks' inputs, and the checksum that each led to.
    recent: VecDeque<(Vec<Input<Command>>, Checksum)>,
    opening: Vec<u8>,
    rounds: u64,
    rollbacks: u64,
}

impl Soak {
    fn new() -> Outcome<Self> {
        let start = || -> Outcome<Battle> { Ok(Loader::new().load("dungeon")?.start()?) };
        let (straight, rolled) = (start()?, start()?);
        let players = ScriptedPlayers::new(&straight);
        let mut soak = Self {
            opening: straight.world().save()?,
            strays: players.clone().with_script(Script::Brawl),
            history: History::new(2 * DEPTH + 1),
            recent: VecDeque::new(),
            straight,
            rolled,
            players,
            rounds: 0,
            rollbacks: 0,
        };
        soak.start_round().map(|()| soak)
    }

    /// Starts the dungeon again with a new seed, in the same worlds, with their caches and history.
    fn start_round(&mut self) -> Outcome {
        self.rounds += 1;
        for battle in [&mut self.straight, &mut self.rolled] {
            battle.world_mut().load(&self.opening)?;
            battle.world_mut().set_seed(self.rounds);
        }
        self.recent.clear();
        Ok(self.history.record(self.rolled.world())?)
    }

    fn tick(&mut self) -> Outcome {
        let now = self.straight.world().tick();
        let mut dice = self.straight.world().random().for_key(0, "soak");
        let inputs = self.players.inputs(&self.straight);
        self.straight.step(&inputs)?;
        if self.recent.len() > DEPTH {
            self.recent.pop_front();
        }
        self.recent.push_back((inputs, self.straight.world().checksum()));

        let mut depth = 0;
        if dice.chance(1.0 / 32.0) {
            for _ in 0..dice.below(DEPTH as u32 / 2) {
                self.rolled.step(&self.strays.inputs(&self.rolled))?;
                self.history.record(self.rolled.world())?;
            }
            depth = dice.below(self.recent.len() as u32) as usize;
            self.history.restore(self.rolled.world_mut(), Tick(now.0 - depth as u64))?;
            if dice.chance(0.1) {
                self.rolled.world_mut().drop_caches();
            }
            self.rollbacks += 1;
        }
        for (inputs, checksum) in self.recent.iter().rev().take(depth + 1).rev() {
            self.rolled.step(inputs)?;
            self.history.record(self.rolled.world())?;
            if self.rolled.world().checksum() != *checksum {
                let (round, tick) = (self.rounds, self.rolled.world().tick());
                return Err(format!("tick {tick} of round {round} came out differently").into());
            }
        }

        let is_over = matches!(self.straight.state(), BattleState::Won | BattleState::Lost);
        if is_over || now.0 == LONGEST_ROUND { self.start_round() } else { Ok(()) }
    }
}

fn resident_kb() -> Outcome<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:"));
    Ok(line.ok_or("the system reports no memory")?.trim_end_matches("kB").trim().parse()?)
}

fn main() -> Outcome {
    let ticks: u64 = std::env::args().nth(1).map_or(Ok(1_000_000), |ticks| ticks.parse())?;
    let (mut soak, mut memory, part) = (Soak::new()?, Vec::new(), ticks.div_ceil(REPORTS));
    for report in 1..=REPORTS {
        (0..part).try_for_each(|_| soak.tick())?;
        let (Soak { rounds, rollbacks, .. }, kb) = (&soak, resident_kb()?);
        println!(
            "{:>9} ticks {rounds:>5} rounds {rollbacks:>7} rollbacks {kb:>7} kB",
            report * part
        );
        memory.push(kb);
    }
    let growth = memory[1..].iter().map(|kb| kb.saturating_sub(memory[1])).max().unwrap_or(0);
    if growth > SLACK_KB {
        return Err(format!("memory grew by {growth} kB after the first fifth").into());
    }
    println!("no mismatch, and memory grew by {growth} kB after the first fifth");
    Ok(())
}
