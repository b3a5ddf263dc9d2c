//! A client that predicts only its view: the time of its frame, how right it is, and its memory.

use std::time::Duration;

use retick::Tick;
use retick_battle::math::Vec2;
use retick_battle::{Battle, BattleEvent, NearTrial, ScriptedPlayers};
use retick_rewind::{Delivery, History, Rollback, View};

use super::growth::{ask_new_process, resident};
#[cfg(feature = "peers")]
use super::stack::Stack;
use super::stress::{FRAME, Fight, ROLLBACK, Stress, THREADS, UNITS, WARM_UP, in_turns};
use super::war;
use crate::race::{Report, Row, Timing, timed};

const MANY: u32 = 50_000;
const VIEW: Vec2 = Vec2::new(64.0, 36.0);
/// The ticks between two checksums of a match.
const CHECKSUM_EVERY: u64 = 15;

/// What a client does in a frame, but for the network and for drawing.
struct Client {
    rollback: Rollback<Battle>,
    /// The copy that another thread would hash.
    spare: Option<retick::World>,
}

impl Client {
    fn new(battle: Battle) -> Self {
        let mut client = Self { rollback: Rollback::new(battle, ROLLBACK as u32), spare: None };
        client.rollback.watch::<BattleEvent>(Delivery::Predicted);
        (0..ROLLBACK + 2 * CHECKSUM_EVERY).for_each(|_| _ = client.timed_frame());
        client
    }

    /// One more tick is confirmed, and the view, which crosses the middle of the map, is predicted.
    fn timed_frame(&mut self) -> Duration {
        let Self { rollback, spare } = self;
        let (tick, map) = (rollback.tick().0, rollback.game().map());
        let left = (0.25 * tick as f32) % (map.width() as f32 - VIEW.x);
        let top = (map.height() as f32 - VIEW.y) / 2.0;
        if tick - rollback.confirmed().0 == ROLLBACK {
            rollback.confirm(Vec::new());
        }
        timed(|| {
            rollback.set_view(Some(View::rect([left, top], [left + VIEW.x, top + VIEW.y])));
            let advanced = rollback.advance_with(Tick(tick + 1), 1, |settled| {
                if settled.tick().0.is_multiple_of(CHECKSUM_EVERY) {
                    settled.copy_to(spare).expect("the world is whole");
                }
            });
            assert_eq!(advanced.expect("no system fails").stepped, 1);
            rollback.drain_events::<BattleEvent>().count()
        })
    }
}

pub(super) fn run(report: &mut Report) {
    for (name, units, most) in [
        ("near frame: 10,000 units, in plain ticks", UNITS, 2.2),
        ("near frame: 50,000 units, in plain ticks", MANY, 1.5),
    ] {
        if report.wants(name) {
            let mut stress = Stress::new(units, THREADS);
            let mut client = Client::new(stress.battle.clone());
            let [ours, plain] = in_turns(
                (10, 32),
                [
                    ("retick", &mut || client.timed_frame()),
                    ("plain tick", &mut || stress.timed_step()),
                ],
            );
            stress.assert_busy(units);
            report.rows.push(Row::new(name, ours, plain, 1.0 / most));
        }
    }

    #[cfg(feature = "peers")]
    if let name = "near frame: 10,000 units, against a whole rollback frame"
        && report.wants(name)
    {
        let (mut client, mut stack) =
            (Client::new(Stress::new(UNITS, THREADS).battle), Stack::new(UNITS));
        let [ours, peer] = in_turns(
            (20, 8),
            [
                ("retick", &mut || client.timed_frame()),
                ("peer stack", &mut || stack.timed_rollback()),
            ],
        );
        stack.assert_busy(UNITS);
        report.rows.push(Row::new(name, ours, peer, 10.0));
    }

    let name = "near frame: 50,000 units, p99 within a frame";
    if report.wants(name) {
        let mut client = Client::new(Stress::new(MANY, THREADS).battle);
        let [ours] = in_turns((1, 600), [("retick", &mut || client.timed_frame())]);
        let ours = Timing { median: ours.p99, ..ours };
        report.rows.push(Row::new(name, ours, Timing::of("60 Hz", vec![FRAME]), 1.0));
    }

    // A client's thread has until the next checksum for these, or the frame waits for it.
    let name = "checkpoint: a checksum and a save of 50,000 units";
    if report.wants(name) {
        let battle = Stress::new(MANY, THREADS).battle;
        let mut checkpoint = || timed(|| (battle.world().checksum(), battle.world().save()));
        let [ours] = in_turns((1, 20), [("retick", &mut checkpoint)]);
        let between = Timing::of("15 ticks", vec![FRAME * CHECKSUM_EVERY as u32]);
        report.rows.push(Row::new(name, ours, between, 1.0));
    }

    accuracy(report, "stress", || Stress::new(UNITS, THREADS).battle);
    accuracy(report, "war", || war::engaged().battle);

    let name = "near memory: a client of 50,000 units (bytes for ns)";
    if report.wants(name) {
        let client = ask_new_process(&["--memory-of", &MANY.to_string(), "--near"]);
        let mut history = History::new(1).with_budget(usize::MAX);
        history.record(Stress::new(MANY, THREADS).battle.world()).expect("the budget has no limit");
        let world = Timing::amount("one world", history.stats().frame_bytes as f64);
        report.rows.push(Row::new(name, Timing::amount("retick", client), world, 1.0 / 4.0));
    }
}

/// Adds a row for each kind of mistake, in parts per million, against the most that is allowed.
fn accuracy(report: &mut Report, scenario: &str, start: impl FnOnce() -> Battle) {
    let names = ["units off by 0.05 cells", "units with other health", "events withdrawn"]
        .map(|mistake| format!("near accuracy: {scenario}, {mistake} (ppm for ns)"));
    if !names.iter().any(|name| report.wants(name)) {
        return;
    }
    let mut battle = start();
    let players = ScriptedPlayers::new(&battle);
    let mut trial = NearTrial::new(&battle, VIEW, ROLLBACK as u32).expect("it is no frontier");
    for _ in 0..600 {
        let inputs = players.inputs(&battle);
        battle.step(&inputs).expect("no system fails");
        trial.follow(&battle, &inputs).expect("the client agrees with the fight");
    }
    let it = trial.accuracy();
    assert!(it.units >= 100 * it.frames && it.predicted_events >= it.frames, "{it:?}");
    let mistakes = [
        (it.units - it.close, it.units, 0.01),
        (it.units - it.same_health, it.units, 0.01),
        (it.withdrawn_events, it.predicted_events, 0.02),
    ];
    for (name, (wrong, all, allowed)) in names.iter().zip(mistakes) {
        // No mistake at all counts as one part in a million, so that the ratio is a number.
        let ours = Timing::amount("retick", (wrong as f64 / all as f64 * 1e6).clamp(1.0, 1e6));
        report.rows.push(Row::new(name, ours, Timing::amount("allowed", allowed * 1e6), 1.0));
    }
}

/// The resident bytes that a client with a view adds to this process, which must be new. They
/// include its caches, and the copy that it hashes.
pub fn memory_of_client(units: u32) -> usize {
    // A tiny fight brings in the program's code, which would count against the client.
    let (_code, before) = (Client::new(Stress::new(400, THREADS).battle), resident());
    let mut fight = Stress::at_start(Stress::setup(units), THREADS);
    (0..WARM_UP).for_each(|_| fight.step());
    let _client = Client::new(fight.battle);
    resident() - before
}
