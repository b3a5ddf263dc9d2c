//! What a history holds, and in how much memory.

use retick::Checksum;
use retick::prelude::*;
use retick_rewind::{History, HistoryError};

#[derive(Component)]
struct Hot([u32; 16]);

#[derive(Component)]
struct Cold(#[allow(dead_code)] [u32; 48]);

/// The bytes of an entity: its two components, its handle and its slot.
const ROW: usize = 64 + 192 + 8 + 16;

struct Run {
    world: World,
    schedule: Schedule,
    /// By tick.
    checksums: Vec<Checksum>,
}

impl Run {
    fn new(entities: usize) -> Self {
        let mut schedule = Schedule::new();
        schedule
            .add("heat", |mut all: Query<&mut Hot>| all.iter_mut().for_each(|hot| hot.0[0] += 1))
            .unwrap();
        // So that large frames are copied by both threads on any machine.
        schedule.set_threads(2).unwrap();
        let mut run = Self { world: World::new(), schedule, checksums: Vec::new() };
        run.resize(entities);
        run
    }

    fn resize(&mut self, entities: usize) {
        let extra: Vec<_> = self.world.query::<Entity>().iter().skip(entities).collect();
        extra.into_iter().for_each(|entity| self.world.despawn(entity).unwrap());
        let new = self.world.len() as u32..entities as u32;
        self.world.spawn_batch(new.map(|i| (Hot([i; 16]), Cold([i; 48]))));
    }

    fn record(&mut self, history: &mut History) {
        history.record(&self.world).unwrap();
        self.checksums.truncate(self.world.tick().0 as usize);
        self.checksums.push(self.world.checksum());
    }

    fn play(&mut self, history: &mut History, ticks: u32) {
        for _ in 0..ticks {
            self.record(history);
            self.schedule.step(&mut self.world).unwrap();
        }
    }

    /// Restores each frame into a world of its own.
    fn assert_holds_the_truth(&self, history: &mut History) {
        for tick in history.ticks().collect::<Vec<_>>() {
            let mut world = World::new();
            history.restore(&mut world, tick).unwrap();
            assert_eq!(world.checksum(), self.checksums[tick.0 as usize], "tick {tick}");
        }
    }
}

fn held(history: &History) -> Vec<u64> {
    history.ticks().map(|tick| tick.0).collect()
}

#[test]
fn a_tick_that_is_not_held_is_refused_with_what_is() {
    let (mut run, mut history) = (Run::new(10), History::new(4));
    let error = history.restore(&mut run.world, Tick(0)).unwrap_err();
    assert_eq!(error.to_string(), "tick 0 is not held; the history is empty");

    run.play(&mut history, 10);
    let before = run.world.checksum();
    let error = history.restore(&mut run.world, Tick(5)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "tick 5 is not held; the history holds 4 frames, from tick 6 to tick 9"
    );
    assert_eq!(run.world.checksum(), before);
}

#[test]
fn a_column_that_is_not_written_is_stored_once_and_outlives_its_frame() {
    let (mut run, mut history) = (Run::new(1000), History::new(10));
    run.play(&mut history, 95);
    let stats = history.stats();
    assert!((64_000..65_000).contains(&stats.copied_bytes), "{stats:?}");
    assert!(
        stats.frame_bytes >= 1000 * ROW && stats.held_bytes < 1000 * (ROW + 10 * 64),
        "{stats:?}"
    );
    run.assert_holds_the_truth(&mut history);
}

#[test]
fn a_timeline_is_scrubbed_both_ways_until_the_next_record() {
    let (mut run, mut history) = (Run::new(10), History::new(10));
    run.play(&mut history, 8);
    for tick in [2, 7, 0, 4] {
        history.restore(&mut run.world, Tick(tick)).unwrap();
        assert_eq!(run.world.checksum(), run.checksums[tick as usize]);
    }
    assert_eq!(history.len(), 8);
    (0..2).for_each(|_| run.schedule.step(&mut run.world).unwrap());
    history.record(&run.world).unwrap();
    assert_eq!(held(&history), [0, 1, 2, 3, 4, 6]);
}

#[test]
fn a_second_history_drops_the_future_that_the_first_abandoned() {
    let (mut run, mut often, mut seldom) = (Run::new(100), History::new(20), History::new(20));
    let mut play = |run: &mut Run, often: &mut History, ticks: u32| {
        for _ in 0..ticks {
            if run.world.tick().0.is_multiple_of(4) {
                seldom.record(&run.world).unwrap();
            }
            run.play(often, 1);
        }
    };
    play(&mut run, &mut often, 14);
    often.restore(&mut run.world, Tick(6)).unwrap();
    run.resize(50);
    run.play(&mut often, 4);
    play(&mut run, &mut often, 3);

    assert_eq!(held(&seldom), [0, 4, 12]);
    run.assert_holds_the_truth(&mut often);
    run.assert_holds_the_truth(&mut seldom);
}

#[test]
fn the_arena_follows_a_world_that_grows_and_shrinks() {
    let (mut run, mut history) = (Run::new(10), History::new(6));
    for entities in [10, 200, 3000, 20_000] {
        run.resize(entities);
        run.play(&mut history, 4);
        run.assert_holds_the_truth(&mut history);
    }
    assert_eq!(history.len(), 6);
    let largest = history.stats().arena_bytes;

    run.resize(10);
    for _ in 0..4 {
        run.play(&mut history, 4);
        run.assert_holds_the_truth(&mut history);
    }
    assert!(history.stats().arena_bytes < largest / 4, "{largest}, then {:?}", history.stats());
}

#[test]
fn past_its_budget_a_history_holds_fewer_frames() {
    const BUDGET: usize = 1000 * (ROW + 4 * 64) + 10_000;
    let (mut run, mut history) = (Run::new(1000), History::new(100).with_budget(BUDGET));
    for _ in 0..50 {
        run.play(&mut history, 1);
        assert!(history.stats().arena_bytes <= BUDGET);
    }
    assert_eq!((held(&history), history.stats().frames), (vec![45, 46, 47, 48, 49], 5));

    run.resize(2000);
    let error = history.record(&run.world).unwrap_err();
    assert!(
        matches!(error, HistoryError::OverBudget { needed, budget: BUDGET } if needed >= 2000 * ROW)
    );
    assert_eq!(history.len(), 5);
    run.assert_holds_the_truth(&mut history);
}

#[test]
fn a_frame_restores_into_a_world_that_numbers_its_types_differently() {
    #[derive(Component)]
    struct Label(String);
    #[derive(Component)]
    #[retick(name = "Hot")]
    struct Impostor(String);

    let (mut run, mut history) = (Run::new(10), History::new(4));
    run.play(&mut history, 2);
    let mut other = World::new();
    other.spawn((Label("gone".into()), Cold([0; 48])));
    history.restore(&mut other, Tick(1)).unwrap();
    run.schedule.step(&mut other).unwrap();
    assert_eq!(other.checksum(), run.world.checksum());

    let mut confused = World::new();
    let impostor = confused.spawn(Impostor("text".into()));
    assert!(history.restore(&mut confused, Tick(1)).unwrap_err().to_string().contains("`Hot`"));
    assert_eq!(confused.get::<Impostor>(impostor).unwrap().0, "text");
}

#[test]
fn a_removed_system_s_local_is_dropped_from_any_world_that_a_frame_brings_it_to() {
    let (mut world, mut history, mut schedule) = (World::new(), History::new(1), Schedule::new());
    schedule.add("count", |mut count: Local<u32>| *count += 1).unwrap();
    schedule.step(&mut world).unwrap();
    history.record(&world).unwrap();
    schedule.remove("count").unwrap();
    schedule.step(&mut world).unwrap();

    let mut other = World::new();
    schedule.step(&mut other).unwrap();
    history.restore(&mut other, Tick(1)).unwrap();
    schedule.step(&mut other).unwrap();
    assert_eq!(other.checksum(), world.checksum());
}

#[test]
fn two_threads_restore_a_large_world_across_growth_and_a_sort() {
    // Enough rows for huge pages, and then for larger ones.
    let (mut run, mut history) = (Run::new(66_000), History::new(4));
    run.play(&mut history, 1);
    run.resize(70_000);
    run.play(&mut history, 1);
    run.world.sort_rows::<&Hot>(|hot| !hot.0[1]);
    run.play(&mut history, 2);
    let first = run.world.query::<Entity>().iter().next().unwrap();
    for (tick, row) in [(1, 69_999), (3, 0), (2, 0), (1, 69_999)] {
        history.restore(&mut run.world, Tick(tick)).unwrap();
        assert_eq!(run.world.checksum(), run.checksums[tick as usize], "tick {tick}");
        assert_eq!(run.world.query::<Entity>().iter().nth(row), Some(first));
        assert_eq!(run.world.get::<Hot>(first).unwrap().0[1], 69_999);
    }
    history.restore(&mut run.world, Tick(0)).unwrap();
    assert_eq!((run.world.checksum(), run.world.contains(first)), (run.checksums[0], false));
}
