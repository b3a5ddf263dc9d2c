use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use retick::prelude::*;
use retick_rewind::{Game, Mismatch, Verifier, VerifyError};

use crate::duel::*;

fn verify(duel: &mut Duel, mut verifier: Verifier<Command>) -> Result<(), VerifyError> {
    (0..100).try_for_each(|tick| verifier.step(duel, &script(tick)).map(drop))
}

fn mismatch(duel: &mut Duel, verifier: Verifier<Command>) -> Mismatch {
    match verify(duel, verifier) {
        Err(VerifyError::Mismatch(mismatch)) => *mismatch,
        other => panic!("expected a mismatch, and got {other:?}"),
    }
}

#[test]
fn an_honest_game_ends_as_a_straight_run_and_shows_each_event_once() {
    let (checksums, hits) = straight_run(100);
    let (mut duel, mut heard) = (Duel::new(), Vec::new());
    let mut verifier = Verifier::new(8).with_cache_drops(1);
    for tick in 0..100 {
        let steps = duel.steps;
        let time = verifier.step(&mut duel, &script(tick)).unwrap();
        assert_eq!(duel.steps - steps, tick.min(8) + 1);
        assert_eq!(time.is_full(), tick >= 8);
        heard.extend(duel.world.events::<Hit>().iter().map(|hit| (Tick(tick + 1), *hit)));
    }
    assert_eq!(duel.world.checksum(), checksums[100]);
    assert_eq!(heard, hits);
}

#[test]
fn a_system_that_counts_outside_the_world_is_named() {
    let (mut duel, calls) = (Duel::new(), AtomicU32::new(0));
    let cheat = move |mut health: Query<&mut Health>, tick: Tick| {
        if tick >= Tick(20) {
            health.iter_mut().for_each(|health| health.scars = calls.fetch_add(1, Relaxed));
        }
    };
    duel.schedule.add_after("walk", "cheat", cheat).unwrap();
    let found = mismatch(&mut duel, Verifier::new(8));
    assert_eq!((found.tick(), found.system()), (Tick(21), Some("cheat")));
    assert!(found.to_string().contains("tick 21") && found.to_string().contains("`cheat`"));
    let field = &found.differences()[0];
    assert_eq!(
        (field.entity, &*field.name, &*field.path),
        (Some(duel.players[0]), "Health", "scars")
    );
    assert_eq!((field.first.as_deref(), field.second.as_deref()), (Some("0"), Some("2")));
}

#[test]
fn a_system_that_cheats_only_once_is_named_and_the_world_is_left_as_it_was() {
    let cheating = || {
        let (mut duel, done) = (Duel::new(), AtomicBool::new(false));
        let cheat = move |mut health: Query<&mut Health>, tick: Tick| {
            if tick == Tick(30) && !done.swap(true, Relaxed) {
                health.iter_mut().for_each(|health| health.current += 7);
            }
        };
        duel.schedule.add_after("walk", "once", cheat).unwrap();
        duel
    };
    let (mut duel, mut straight) = (cheating(), cheating());
    let found = mismatch(&mut duel, Verifier::new(3));
    assert_eq!((found.tick(), found.system()), (Tick(31), Some("once")));
    (0..31).for_each(|tick| straight.step(&script(tick)).unwrap());
    assert_eq!(duel.world.checksum(), straight.world.checksum());
}

#[test]
fn a_system_that_cheats_through_commands_is_named() {
    let (mut duel, calls) = (Duel::new(), AtomicU32::new(0));
    let cheat = move |mut commands: Commands| {
        commands.spawn((Health { current: 1, scars: calls.fetch_add(1, Relaxed) },));
    };
    duel.schedule.add_before("walk", "spawner", cheat).unwrap();
    let report = mismatch(&mut duel, Verifier::new(2)).to_string();
    assert!(report.contains("`spawner`"), "{report}");
}

#[test]
fn a_cache_that_remembers_is_caught_only_when_caches_are_dropped() {
    #[derive(Default)]
    struct FirstSeen(Option<Tick>);
    let remembering = || {
        let mut duel = Duel::new();
        let cheat = |mut first: CacheMut<FirstSeen>, mut health: Query<&mut Health>, tick: Tick| {
            let first = first.0.get_or_insert(tick).0 as u32;
            health.iter_mut().for_each(|health| health.scars = first);
        };
        duel.schedule.add("remember", cheat).unwrap();
        duel
    };
    verify(&mut remembering(), Verifier::new(4)).unwrap();
    let found = mismatch(&mut remembering(), Verifier::new(4).with_cache_drops(5));
    assert_eq!(found.system(), Some("remember"));
}

#[test]
fn a_nan_is_reported_with_its_tick_and_field() {
    let mut duel = Duel::new();
    let poison = |mut bodies: Query<&mut Position>, tick: Tick| {
        if tick == Tick(9) {
            bodies.iter_mut().for_each(|position| position.y = f32::NAN);
        }
    };
    duel.schedule.add("poison", poison).unwrap();
    let error = verify(&mut duel, Verifier::new(8)).unwrap_err();
    assert!(matches!(error, VerifyError::Nan { tick: Tick(10), .. }), "{error}");
    assert!(error.to_string().contains("Position.y"), "{error}");
}

#[test]
fn an_edit_between_steps_is_kept_and_raises_no_alarm() {
    let (mut duel, mut verifier) = (Duel::new(), Verifier::new(4));
    let mut added = Vec::new();
    for tick in 0..30 {
        verifier.step(&mut duel, &script(tick)).unwrap();
        if tick % 7 == 0 {
            added.push(duel.world.spawn((Position::default(),)));
        }
    }
    assert!(added.iter().all(|entity| duel.world.get::<Position>(*entity).is_some()));
}

#[test]
fn an_edit_of_the_rules_between_steps_raises_no_alarm() {
    let (mut duel, mut verifier) = (Duel::new(), Verifier::new(4));
    for tick in 0..12 {
        if tick == 6 {
            duel.schedule.disable("walk").unwrap();
        }
        verifier.step(&mut duel, &[play(0, Command::Walk(1, 0))]).unwrap();
    }
    assert_eq!(duel.position(0).x, 6.0);
}

#[test]
fn a_hash_map_that_a_foreign_type_hides_is_found_by_its_field() {
    type Scores = std::collections::HashMap<u32, u32>;

    #[derive(retick::Resource)]
    struct Board {
        #[retick(serde)]
        played: std::time::Duration,
        #[retick(serde)]
        scores: Scores,
    }

    let (mut duel, mut verifier) = (Duel::new(), Verifier::new(2));
    let board = Board { played: std::time::Duration::from_secs(3), scores: Scores::new() };
    duel.world_mut().insert_resource(board);
    verifier.step(&mut duel, &[]).unwrap();

    duel.world_mut().resource_mut::<Board>().unwrap().scores.extend((0..8).zip(0..));
    let error = verifier.step(&mut duel, &[]).unwrap_err();
    assert!(
        matches!(&error, VerifyError::Unstable { field, .. } if field == "`Board.scores`"),
        "{error}"
    );
}
