//! Random edits, records and restores, against a plain model.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retick::Checksum;
use retick::prelude::*;
use retick_rewind::{History, HistoryError};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Packed(u32);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(track)]
struct Padded(Option<u8>, u64);

#[derive(Component, Clone, Debug, PartialEq)]
struct Text(String);

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Tag;

/// What the model knows of an entity.
#[derive(Clone, Debug, Default, PartialEq)]
struct Row {
    packed: Option<u32>,
    padded: Option<u64>,
    text: Option<String>,
    tag: bool,
}

type Model = BTreeMap<Entity, Row>;

/// An edit names its entity by a number, which picks among the living.
#[derive(Clone, Debug)]
enum Edit {
    Spawn(u8, u32),
    SpawnMany(u8),
    Despawn(usize),
    Insert(usize, u8, u32),
    Remove(usize, u8),
    Write(usize, u32),
    TagAllPacked,
    UntagAll,
    DespawnTagged,
    Step,
}

#[derive(Clone, Debug)]
enum Action {
    Edit(Edit),
    Record(usize),
    Restore(usize, usize),
}

fn actions() -> impl Strategy<Value = Vec<Action>> {
    let (which, kind, value) = (0..1000_usize, 0..4_u8, 0..1000_u32);
    let edit = prop_oneof![
        4 => (kind.clone(), value.clone()).prop_map(|(kind, value)| Edit::Spawn(kind, value)),
        1 => any::<u8>().prop_map(Edit::SpawnMany),
        3 => which.clone().prop_map(Edit::Despawn),
        4 => (which.clone(), kind.clone(), value.clone()).prop_map(|(e, k, v)| Edit::Insert(e, k, v)),
        3 => (which.clone(), kind).prop_map(|(which, kind)| Edit::Remove(which, kind)),
        3 => (which.clone(), value).prop_map(|(which, value)| Edit::Write(which, value)),
        1 => Just(Edit::TagAllPacked),
        1 => Just(Edit::UntagAll),
        1 => Just(Edit::DespawnTagged),
        8 => Just(Edit::Step),
    ];
    let action = prop_oneof![
        7 => edit.prop_map(Action::Edit),
        3 => (0..2_usize).prop_map(Action::Record),
        1 => (0..2_usize, which).prop_map(|(history, which)| Action::Restore(history, which)),
    ];
    prop::collection::vec(action, 0..120)
}

fn rules() -> Schedule {
    let grow = |mut all: Query<&mut Packed, Without<Tag>>| all.iter_mut().for_each(|p| p.0 += 1);
    let mut schedule = Schedule::new();
    schedule.add("grow", grow).unwrap();
    schedule
}

fn apply(edit: &Edit, world: &mut World, model: &mut Model, schedule: &mut Schedule) {
    let pick = |which: usize| model.keys().nth(which % model.len().max(1)).copied();
    match *edit {
        Edit::Spawn(kind, value) => {
            let (packed, text) = (Some(value), Some(value.to_string()));
            let (entity, row) = match kind {
                0 => (world.spawn(()), Row::default()),
                1 => (world.spawn(Packed(value)), Row { packed, ..Row::default() }),
                _ => (
                    world.spawn((Text(value.to_string()), Packed(value))),
                    Row { packed, text, ..Row::default() },
                ),
            };
            assert_eq!(model.insert(entity, row), None);
        }
        Edit::SpawnMany(count) => {
            let entities = world.spawn_batch((0..count).map(|i| (Padded(Some(i), i.into()), Tag)));
            let row = |i| Row { padded: Some(i), tag: true, ..Row::default() };
            model.extend(entities.into_iter().zip((0..).map(row)));
        }
        Edit::Despawn(which) => {
            let Some(entity) = pick(which) else { return };
            world.despawn(entity).unwrap();
            model.remove(&entity);
        }
        Edit::Insert(which, kind, value) => {
            let Some((entity, row)) = pick(which).and_then(|e| Some((e, model.get_mut(&e)?)))
            else {
                return;
            };
            let (inserted, ()) = match kind {
                0 => (world.insert(entity, Packed(value)), row.packed = Some(value)),
                1 => (
                    world.insert(entity, Padded(None, value.into())),
                    row.padded = Some(value.into()),
                ),
                2 => (
                    world.insert(entity, Text(value.to_string())),
                    row.text = Some(value.to_string()),
                ),
                _ => (world.insert(entity, Tag), row.tag = true),
            };
            inserted.unwrap();
        }
        Edit::Remove(which, kind) => {
            let Some((entity, row)) = pick(which).and_then(|e| Some((e, model.get_mut(&e)?)))
            else {
                return;
            };
            match kind {
                0 => {
                    assert_eq!(world.remove::<Packed>(entity).ok().map(|p| p.0), row.packed.take())
                }
                1 => {
                    assert_eq!(world.remove::<Padded>(entity).ok().map(|p| p.1), row.padded.take())
                }
                2 => assert_eq!(world.remove::<Text>(entity).ok().map(|t| t.0), row.text.take()),
                _ => assert_eq!(world.remove::<Tag>(entity).is_ok(), std::mem::take(&mut row.tag)),
            }
        }
        Edit::Write(which, value) => {
            let Some((entity, row)) = pick(which).and_then(|e| Some((e, model.get_mut(&e)?)))
            else {
                return;
            };
            if let Some(text) = &mut row.text {
                text.push('+');
                world.get_mut::<Text>(entity).unwrap().0.push('+');
            } else if let Some(padded) = &mut row.padded {
                *padded = value.into();
                world.query_mut::<&mut Padded>().get_mut(entity).unwrap().1 = value.into();
            }
        }
        Edit::TagAllPacked => {
            world.insert_where::<With<Packed>, _>(Tag).unwrap();
            model.values_mut().for_each(|row| row.tag |= row.packed.is_some());
        }
        Edit::UntagAll => {
            world.remove_where::<(), Tag>().unwrap();
            model.values_mut().for_each(|row| row.tag = false);
        }
        Edit::DespawnTagged => {
            world.despawn_where::<With<Tag>>();
            model.retain(|_, row| !row.tag);
        }
        Edit::Step => {
            schedule.step(world).unwrap();
            let growing = model.values_mut().filter(|row| !row.tag);
            growing.filter_map(|row| row.packed.as_mut()).for_each(|packed| *packed += 1);
        }
    }
}

/// Finds the entities by iteration, and their components by look-up.
fn contents(world: &World) -> Model {
    let row = |entity| Row {
        packed: world.get::<Packed>(entity).map(|packed| packed.0),
        padded: world.get::<Padded>(entity).map(|padded| padded.1),
        text: world.get::<Text>(entity).map(|text| text.0.clone()),
        tag: world.get::<Tag>(entity).is_some(),
    };
    world.query::<Entity>().iter().map(|entity| (entity, row(entity))).collect()
}

/// A moment of the run: the model, and the edits that lead straight to it.
#[derive(Clone, Default)]
struct Moment {
    model: Model,
    edits: Vec<Edit>,
}

fn check(actions: Vec<Action>) {
    let (mut world, mut schedule, mut now) = (World::new(), rules(), Moment::default());
    // The second is tight enough to evict for room, and to refuse some frames.
    let mut histories = [History::new(5), History::new(9).with_budget(24_000)];
    let mut recorded: [BTreeMap<Tick, (Moment, Checksum)>; 2] = Default::default();

    for action in actions {
        match action {
            Action::Edit(edit) => {
                apply(&edit, &mut world, &mut now.model, &mut schedule);
                now.edits.push(edit);
            }
            Action::Record(which) => match histories[which].record(&world) {
                Ok(()) => {
                    drop(recorded[which].insert(world.tick(), (now.clone(), world.checksum())))
                }
                Err(error) => {
                    assert!(which == 1 && matches!(error, HistoryError::OverBudget { .. }))
                }
            },
            Action::Restore(which, frame) => {
                let history = &mut histories[which];
                let Some(tick) = history.ticks().nth(frame % history.len().max(1)) else {
                    continue;
                };
                history.restore(&mut world, tick).unwrap();
                assert_eq!(world.checksum(), recorded[which][&tick].1);
                now = recorded[which][&tick].0.clone();
            }
        }
        assert_eq!(contents(&world), now.model);
        assert!(histories[1].stats().arena_bytes <= 24_000);
    }

    // A world that never saw the abandoned futures has the same ids, order and future.
    let (mut straight, mut model) = (World::new(), Model::new());
    now.edits.iter().for_each(|edit| apply(edit, &mut straight, &mut model, &mut schedule));
    for edit in [Edit::Spawn(1, 0), Edit::SpawnMany(20), Edit::Despawn(3), Edit::Step] {
        apply(&edit, &mut straight, &mut model, &mut schedule);
        apply(&edit, &mut world, &mut now.model, &mut schedule);
    }
    assert!(world.query::<Entity>().iter().eq(straight.query::<Entity>()));
    assert_eq!((world.checksum(), contents(&world)), (straight.checksum(), model));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(20_260_101),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_world_under_random_edits_and_restores_matches_a_plain_model(actions in actions()) {
        check(actions);
    }
}
