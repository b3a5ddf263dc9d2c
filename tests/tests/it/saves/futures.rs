//! A loaded world is the saved one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use retick::prelude::*;
use retick::{SaveError, SaveInfo, Selection, WorldError, read_save, write_save};
use retick_battle::{Loader, ScriptedPlayers, built_in_scenarios};
use retick_rewind::History;

use super::orchard::{Fell, Fruit, Ledger, Orchard, RipeAt, Tree};
use super::{expect_pass, this_test_again};

#[test]
fn a_save_carried_through_a_new_process_at_every_tick_has_the_future_of_a_straight_run() {
    if let Some(path) = std::env::var_os("RETICK_TEST_SAVE") {
        let mut orchard = Orchard::empty();
        orchard.world.load(&read_save(&path).unwrap()).unwrap();
        orchard.run(1);
        return write_save(&path, &orchard.save()).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, mut straight) = (folder.path().join("orchard.save"), Orchard::after(0));
    write_save(&path, &straight.save()).unwrap();
    for tick in 1..=30 {
        expect_pass(this_test_again().env("RETICK_TEST_SAVE", &path));
        straight.run(1);
        assert!(read_save(&path).unwrap() == straight.save(), "at tick {tick}");
    }
    assert!(straight.world.resource::<Ledger>().unwrap().fallen.len() > 5);
}

#[test]
fn a_load_brings_back_handles_birth_keys_and_the_free_list_over_any_other_state() {
    let (mut saved, mut other) = (Orchard::after(17), Orchard::after(40));
    other.world.load(&saved.save()).unwrap();
    assert_eq!(other.world.checksum(), saved.world.checksum());
    let births = |world: &mut World| {
        let entities: Vec<_> = world.query::<Entity>().iter().collect();
        entities.into_iter().map(|entity| (entity, world.birth(entity))).collect::<Vec<_>>()
    };
    assert_eq!(births(&mut other.world), births(&mut saved.world));
    for _ in 0..20 {
        assert_eq!(other.world.spawn(()), saved.world.spawn(()));
    }
}

#[test]
fn each_built_in_fight_in_memory_goes_on_from_a_save_in_a_fresh_battle() {
    // A streamed world is loaded through its streamer, whose own tests cover that.
    for name in built_in_scenarios().filter(|&name| name != "frontier") {
        let start = || {
            let loader = if matches!(name, "stress" | "war") {
                Loader::new().units(300)
            } else {
                Loader::new()
            };
            loader.load(name).unwrap().start().unwrap()
        };
        let mut straight = start();
        let players = ScriptedPlayers::new(&straight);
        for _ in 0..3 {
            (0..300).for_each(|_| straight.step(&players.inputs(&straight)).unwrap());
            let mut loaded = start();
            loaded.world_mut().load(&straight.world().save().unwrap()).unwrap();
            for battle in [&mut straight, &mut loaded] {
                (0..30).for_each(|_| battle.step(&players.inputs(battle)).unwrap());
            }
            assert_eq!(loaded.world().checksum(), straight.world().checksum(), "{name}");
        }
    }
}

#[test]
fn a_history_records_and_restores_across_a_load() {
    let (mut orchard, mut history) = (Orchard::after(5), History::new(8));
    history.record(&orchard.world).unwrap();
    let (before, later) = (orchard.save(), Orchard::after(9).save());
    orchard.world.load(&later).unwrap();
    history.record(&orchard.world).unwrap();
    for (tick, save) in [(5, before), (9, later)] {
        history.restore(&mut orchard.world, Tick(tick)).unwrap();
        assert!(orchard.save() == save);
    }
}

#[test]
fn a_load_calls_no_hook_and_says_which_constants_changed() {
    let (save, mut world) = (Orchard::after(9).save(), Orchard::after(4).world);
    world.on_add::<Fruit>(|_, _, _| panic!("added")).unwrap();
    world.on_remove::<Fruit>(|_, _, _| panic!("removed")).unwrap();
    world.load(&save).unwrap();

    let info = SaveInfo::read(&save).unwrap();
    assert_eq!((info.tick(), info.seed(), info.entities()), (Tick(9), 11, world.len()));
    assert!(info.is_whole() && world.changed_constants(&info).is_empty());
    world.insert_constant(RipeAt(4));
    assert_eq!(world.changed_constants(&info), ["RipeAt"]);
}

#[test]
fn a_broken_world_is_not_saved_and_a_load_mends_it() {
    let mut orchard = Orchard::after(3);
    let save = orchard.save();
    let meddle = move |world: &mut World| {
        assert!(matches!(world.save(), Err(SaveError::World(WorldError::MidStep))));
        assert!(matches!(world.load(&[]), Err(SaveError::World(WorldError::MidStep))));
        panic!("both were refused");
    };
    orchard.schedule.add("meddle", meddle).unwrap();
    let error = orchard.schedule.step(&mut orchard.world).unwrap_err();
    assert!(error.to_string().contains("both were refused"), "{error}");
    assert!(matches!(orchard.world.save(), Err(SaveError::World(WorldError::Broken { .. }))));
    assert!(orchard.world.load(&save[1..]).is_err() && orchard.world.is_broken());

    orchard.world.load(&save).unwrap();
    assert!(orchard.save() == save);
}

#[test]
fn a_drop_that_panics_during_a_load_leaves_a_marked_world_that_the_next_load_mends() {
    #[derive(Component)]
    struct Bomb(Box<u8>);
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("the bomb {} went off", self.0);
        }
    }

    let (save, mut world) = (Orchard::after(6).save(), Orchard::after(2).world);
    let bomb = world.spawn(Bomb(Box::new(1)));
    assert!(catch_unwind(AssertUnwindSafe(|| world.load(&save))).is_err());
    assert!(world.is_broken() && world.is_empty() && !world.contains(bomb));
    world.load(&save).unwrap();
    assert!(world.save().unwrap() == save);
}

#[test]
fn a_partial_save_holds_every_entity_and_only_the_chosen_types() {
    let orchard =
        (10..).map(Orchard::after).find(|o| !o.world.events::<Fell>().is_empty()).unwrap();
    let save =
        orchard.world.save_only(&Selection::new().component::<Tree>().event::<Fell>()).unwrap();
    assert!(!SaveInfo::read(&save).unwrap().is_whole());

    let mut viewer = World::new();
    viewer.register::<Tree>().and(viewer.register_event::<Fell>()).unwrap();
    viewer.load(&save).unwrap();
    assert_eq!((viewer.len(), viewer.time()), (orchard.world.len(), orchard.world.time()));
    assert_eq!(viewer.events::<Fell>(), orchard.world.events::<Fell>());
    assert_eq!(viewer.query::<&Tree>().iter().count(), 3, "the fourth is disabled");
    for (entity, tree) in orchard.world.query::<(Entity, &Tree)>().iter() {
        assert_eq!(viewer.get(entity), Some(tree));
    }
}

#[test]
fn a_viewer_loads_what_it_knows_and_is_told_the_rest() {
    let (save, mut viewer) = (Orchard::after(4).save(), World::new());
    viewer.register::<Tree>().unwrap();
    let left_out = viewer.load_known(&save).unwrap();
    let expected =
        ["Fruit", "Ledger", "Netted", "bud#Option<retick::Entity>#0", "count#last run#0"];
    assert_eq!(left_out, expected);
    assert_eq!(viewer.query::<&Tree>().iter().count(), 3);
}

#[test]
fn a_value_far_larger_than_its_bytes_and_values_with_no_bytes_come_back() {
    #[derive(Component, Debug, PartialEq)]
    #[repr(align(256))]
    struct Roomy(Option<[u64; 40]>, Vec<()>);

    let mut world = World::new();
    let last = (0..100).map(|n| world.spawn(Roomy(None, vec![(); n]))).max().unwrap();
    let save = world.save().unwrap();
    world.load(&save).unwrap();
    assert_eq!(world.get(last), Some(&Roomy(None, vec![(); 99])));
    assert!(world.save().unwrap() == save);
}
