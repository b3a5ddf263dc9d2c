//! The `snapshot` group: recording, restoring and hashing, against memcpy, bevy_ggrs and XXH3.

#[cfg(feature = "peers")]
mod ggrs;
mod memcpy;
mod ours;
mod parts;

use std::hint::black_box;

use self::ours::Ours;
use crate::race::{Report, Side, timed};

/// How many frames each ring holds.
const FRAMES: usize = 16;
/// How far a load goes back.
const ROLLBACK: u32 = 4;

/// A world of entities that have 8 components of 20 bytes, and what a tick does to it.
#[derive(Clone, Copy, Debug)]
pub struct Scene {
    /// How many entities it has.
    pub entities: usize,
    archetypes: usize,
    /// Whether a tick writes every column, and replaces 1% of the entities. If not, it writes one.
    is_busy: bool,
}

/// What is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Recording a frame.
    Save,
    /// Going back to a frame.
    Load,
}

impl Scene {
    /// Every scene.
    pub fn all() -> impl Iterator<Item = Self> {
        let sizes = [10_000, 100_000].into_iter().flat_map(|count| [(count, 1), (count, 50)]);
        sizes.flat_map(|(entities, archetypes)| {
            [true, false].map(|is_busy| Self { entities, archetypes, is_busy })
        })
    }

    /// The name of a row of the report.
    pub fn name(self, operation: Operation) -> String {
        let verb = if operation == Operation::Save { "save" } else { "load" };
        let written =
            if self.is_busy { "all written, 1% replaced" } else { "1 column of 8 written" };
        format!("{verb} {}, {written}", self.size())
    }

    fn size(self) -> String {
        format!(
            "{} in {} archetype{}",
            self.entities,
            self.archetypes,
            if self.archetypes == 1 { "" } else { "s" }
        )
    }

    /// The numbers of the entities that `tick` replaces.
    fn replaced(self, tick: u32) -> impl Iterator<Item = usize> {
        let count = if self.is_busy { self.entities / 100 } else { 0 };
        // The stride is prime to the number of archetypes, so that all of them take part.
        (0..count).map(move |index| (tick as usize + index * 97) % self.entities)
    }
}

/// A world with a ring of snapshots. Every written value equals the tick.
trait Ring {
    /// Moves on to `tick`.
    fn advance(&mut self, tick: u32);
    fn save(&mut self);
    fn load(&mut self, tick: u32);
    /// The sum of one written value of each entity.
    fn summary(&mut self) -> u64;
}

/// Each run saves a few ticks, goes back, and moves on by one, as a game with rollback does.
fn side(name: &'static str, mut ring: impl Ring + 'static, operation: Operation) -> Side<'static> {
    let mut tick = 0;
    let mut run = move || {
        if operation == Operation::Save {
            tick += 1;
            ring.advance(tick);
            return (timed(|| ring.save()), ring.summary());
        }
        for ahead in 1..=ROLLBACK + 1 {
            ring.advance(tick + ahead);
            ring.save();
        }
        tick += 1;
        (timed(|| ring.load(tick)), ring.summary())
    };
    // Once round the ring, so that no side is timed on memory that it has not touched.
    (0..FRAMES).for_each(|_| _ = run());
    Side::new(name, run)
}

/// Retick's side of a row, on one thread as memcpy is.
pub fn ours(scene: Scene, operation: Operation) -> Side<'static> {
    side("retick", Ours::new(scene, 1), operation)
}

/// Runs the group.
pub fn run(report: &mut Report) {
    for scene in Scene::all() {
        let rounds = if scene.entities > 10_000 { 25 } else { 100 };
        for (operation, against_ggrs) in [(Operation::Save, 10.0), (Operation::Load, 25.0)] {
            let (name, against_memcpy) =
                (scene.name(operation), if scene.is_busy { 0.8 } else { 3.0 });
            report.race((&name, rounds), &[(&["memcpy"], against_memcpy)], || {
                let copy = memcpy::Memcpy::new(scene, Ours::new(scene, 1).frame_bytes());
                vec![ours(scene, operation), side("memcpy", copy, operation)]
            });
            #[cfg(feature = "peers")]
            if scene.is_busy {
                report.race((&name, rounds / 5), &[(&["bevy_ggrs"], against_ggrs)], || {
                    vec![
                        // Each side has two threads.
                        side("retick", Ours::new(scene, 2), operation),
                        side("bevy_ggrs", ggrs::Ggrs::new(scene), operation),
                    ]
                });
            }
            #[cfg(not(feature = "peers"))]
            let _ = against_ggrs;
        }
        if scene.is_busy {
            race_checksum(report, scene, rounds);
        }
    }
}

/// The two hashes differ, so there is no result to compare.
fn race_checksum(report: &mut Report, scene: Scene, rounds: usize) {
    report.race((&format!("checksum {}", scene.size()), rounds), &[(&["XXH3"], 1.0 / 1.5)], || {
        // The components, and each entity's handle.
        let (ours, bytes) = (Ours::new(scene, 1), vec![1_u8; scene.entities * (160 + 8)]);
        vec![
            Side::new("retick", move || (timed(|| ours.world.checksum()), 0)),
            Side::new("XXH3", move || {
                (timed(|| twox_hash::XxHash3_64::oneshot(black_box(&bytes))), 0)
            }),
        ]
    });
}
