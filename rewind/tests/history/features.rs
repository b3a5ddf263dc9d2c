//! A farm that uses every feature of the engine at once, to hold them all to the laws.

use std::collections::BTreeMap;

use retick::Checksum;
use retick::prelude::*;
use retick_rewind::History;

#[derive(Component, Clone, Copy)]
#[retick(track)]
struct Food(u32);

#[derive(Component)]
struct Weight(f32);

#[derive(Component)]
struct Fenced<T: State>(T);

#[derive(Component)]
struct Prefab(Vec<String>);

#[derive(Component)]
struct Wet;

#[derive(Bundle)]
struct Sheep(Food, Weight);

#[derive(Event)]
struct Starved(Entity);

/// How often each thing happened, with a hash of the order in which it did.
#[derive(Resource, Default)]
struct Diary(BTreeMap<String, (u32, u64)>);

impl Diary {
    fn note(&mut self, what: &str, detail: u64) {
        let (count, hash) = self.0.entry(what.to_owned()).or_default();
        (*count, *hash) = (*count + 1, hash.wrapping_mul(31).wrapping_add(detail));
    }
}

#[derive(SystemParam)]
struct News<'w> {
    born: Query<'w, Entity, Added<Food>>,
    fed: Query<'w, Entity, Changed<Food>>,
    gone: Removed<'w, Food>,
}

/// Enough work for the loops to be shared out.
fn chew(seed: f32) -> f32 {
    (0..40).fold(seed, |value, _| (value * value + 1.0).sqrt() * 0.9)
}

fn graze(
    mut sheep: Query<(Entity, &mut Food)>,
    random: Random,
    mut commands: Commands,
    mut starved: EventWriter<Starved>,
) {
    sheep.par_for_each_with(
        (&mut commands, &mut starved),
        |(entity, mut food), (commands, starved)| {
            let mut rng = random.for_entity(entity, "graze");
            match rng.below(40) {
                0 => {
                    let lamb = commands.spawn(Sheep(Food(2), Weight(chew(rng.unit()))));
                    commands.set_parent(lamb, entity);
                }
                1 => commands.insert(entity, Fenced(rng.next_u32())),
                2 => commands.insert(entity, Disabled),
                3..8 if food.0 == 0 => starved.send(Starved(entity)),
                3..8 => food.0 -= 1,
                _ => _ = std::hint::black_box(chew(1.0)),
            }
        },
    );
}

#[allow(clippy::type_complexity)]
fn weigh(
    mut set: ParamSet<(Query<&Weight>, Query<(&mut Weight, Has<Wet>)>)>,
    mut herd: Local<f32>,
) {
    *herd += set.p0().par_reduce(|| 0.0, |sum, weight| sum + chew(weight.0), |a, b| a + b);
    set.p1().par_for_each(|(weight, wet)| weight.0 = chew(*herd / 1e4) + f32::from(wet));
}

fn bury(starved: EventReader<Starved>, mut commands: Commands) {
    starved.iter().for_each(|Starved(sheep)| commands.despawn(*sheep));
}

fn write_up(news: News, mut diary: ResMut<Diary>) {
    news.born.iter().for_each(|sheep| diary.note("added", sheep.to_bits()));
    news.fed.iter().for_each(|sheep| diary.note("changed", sheep.to_bits()));
    news.gone.iter().for_each(|sheep| diary.note("removed", sheep.to_bits()));
}

fn tend(world: &mut World) -> Result<(), retick::WorldError> {
    let prefab = world.query_filtered::<Entity, (With<Prefab>, With<Disabled>)>().single()?;
    let scarecrow = world.clone_entity(prefab)?;
    world.set_field(
        scarecrow,
        "Prefab",
        "0.0",
        &retick::Value::String(world.tick().to_string()),
    )?;
    world.remove_where::<With<Food>, Wet>()?;
    world.insert_where::<Or<(With<Fenced<u32>>, With<Parent>)>, _>(Wet)?;
    world.remove_where::<(With<Food>, With<Disabled>), Disabled>()?;
    world.despawn_where::<(With<Wet>, With<Children>, With<Fenced<u32>>)>();
    let scale = if world.time().scale() == 1.0 { 0.3 } else { 1.0 };
    world.resource_mut::<Time>().map_or(Ok(()), |time| time.set_scale(scale))
}

fn farm(threads: usize) -> (World, Schedule) {
    let mut world = World::new();
    world.insert_resource(Diary::default());
    let hook = |what: &'static str| {
        move |_: &World, entity: Entity, commands: &mut Commands| {
            commands.run(move |world| {
                world.resource_mut::<Diary>().unwrap().note(what, entity.to_bits())
            });
        }
    };
    world.on_add::<Fenced<u32>>(hook("fenced")).unwrap();
    world.on_remove::<Fenced<u32>>(hook("freed")).unwrap();
    let (prefab, hat) =
        (world.spawn((Prefab(vec![String::new()]), Disabled)), world.spawn(Disabled));
    world.set_parent(hat, prefab).unwrap();
    world.spawn_batch((0..700).map(|i| Sheep(Food(i % 4), Weight(i as f32))));

    let mut schedule = Schedule::new();
    schedule.set_threads(threads).unwrap();
    schedule.add("bury", bury.every(2)).unwrap();
    schedule.add("graze", graze).unwrap();
    schedule.add("weigh", weigh).unwrap();
    schedule.add_stage("evening").unwrap();
    schedule
        .add("tend", tend.run_if(|random: Random| random.for_key(0, "tend").chance(0.4)))
        .unwrap();
    schedule.add("write up", write_up.every(3)).unwrap();
    (world, schedule)
}

const TICKS: usize = 24;

/// The checksum before each tick and after the last, on one thread and with no restore.
fn straight_run() -> Vec<Checksum> {
    let (mut world, mut schedule) = farm(1);
    let mut checksums = vec![world.checksum()];
    for _ in 0..TICKS {
        schedule.step(&mut world).unwrap();
        checksums.push(world.checksum());
    }
    let diary = &world.resource::<Diary>().unwrap().0;
    assert_eq!(
        diary.keys().collect::<Vec<_>>(),
        ["added", "changed", "fenced", "freed", "removed"]
    );
    assert!(world.query::<&Prefab>().count() > 2);
    checksums
}

#[test]
fn every_feature_has_one_future_at_any_thread_count_and_across_any_rollback() {
    let expected = straight_run();
    for threads in [1, 2, 3, 8] {
        let ((mut world, mut schedule), mut history) = (farm(threads), History::new(8));
        for tick in 0..TICKS {
            history.record(&world).unwrap();
            // A future that never was, with archetypes and ids of its own.
            world.spawn((Fenced(tick as u8), Food(0), Wet));
            world
                .send(Starved(world.query_filtered::<Entity, With<Food>>().iter().next().unwrap()));
            schedule.step(&mut world).unwrap();

            let from = tick.saturating_sub(tick % 4);
            history.restore(&mut world, Tick(from as u64)).unwrap();
            for (again, expected) in expected.iter().enumerate().take(tick + 1).skip(from) {
                assert_eq!(world.checksum(), *expected, "{threads} threads, before tick {again}");
                schedule.step(&mut world).unwrap();
                history.record(&world).unwrap();
            }
        }
        assert_eq!(world.checksum(), expected[TICKS]);
    }
}

#[test]
fn a_copy_or_a_frame_has_the_same_future_under_a_new_schedule() {
    let expected = straight_run();
    let ((mut world, mut schedule), mut history) = (farm(2), History::new(1));
    for after in &expected[1..] {
        history.record(&world).unwrap();
        let (mut restored, mut fresh) = farm(1);
        history.restore(&mut restored, world.tick()).unwrap();
        for mut other in [world.clone(), restored] {
            fresh.step(&mut other).unwrap();
            assert_eq!(other.checksum(), *after);
        }
        schedule.step(&mut world).unwrap();
    }
}

#[test]
fn looking_changes_nothing() {
    let ((mut world, mut schedule), mut history) = (farm(2), History::new(4));
    let (mut table, mut cached) =
        (SideTable::<()>::new(), CachedQuery::<&Food, Changed<Food>>::new());
    for _ in 0..TICKS {
        let first = world.query::<Entity>().iter().next().unwrap();
        let names: Vec<_> = world.components(first).unwrap().map(|c| c.name()).collect();
        names.iter().for_each(|name| drop(world.field(first, name, "").unwrap()));
        _ = (cached.query(&world).count(), world.query::<&Fenced<i64>>().count(), world.find_nan());
        _ = (
            table.sync::<()>(&world),
            world.events::<Starved>(),
            schedule.graph(),
            world.checksum(),
        );
        history.record(&world).unwrap();
        schedule.step(&mut world).unwrap();
    }
    assert_eq!(world.checksum(), straight_run()[TICKS]);
}

#[test]
fn a_handle_works_again_after_its_slot_was_reused_and_rewound() {
    let (mut world, mut history) = (World::new(), History::new(1));
    let target = world.spawn((Food(7), Prefab(vec!["name".into()])));
    history.record(&world).unwrap();
    world.despawn(target).unwrap();
    let usurper = world.spawn(Wet);
    assert_eq!(usurper.index(), target.index());

    history.restore(&mut world, Tick(0)).unwrap();
    assert!(!world.contains(usurper));
    assert_eq!(world.get::<Food>(target).unwrap().0, 7);
    assert_eq!(world.get::<Prefab>(target).unwrap().0, ["name"]);
}

#[test]
fn a_side_table_notices_when_a_rollback_hands_an_id_to_something_else() {
    let (mut world, mut history) = (World::new(), History::new(1));
    let mut sprites = SideTable::new();
    history.record(&world).unwrap();
    let [kept, lamb] = [1, 2].map(|food| world.spawn(Food(food)));
    for entity in sprites.sync::<With<Food>>(&world).appeared {
        // An `Rc` is not `Send`.
        sprites.insert(&world, entity, std::rc::Rc::new(entity.index())).unwrap();
    }

    history.restore(&mut world, Tick(0)).unwrap();
    assert_eq!([1, 9].map(|food| world.spawn(Food(food))), [kept, lamb]);
    let changes = sprites.sync::<With<Food>>(&world);
    assert_eq!((changes.vanished, changes.appeared), (vec![(lamb, Some(1.into()))], vec![lamb]));
    assert_eq!((sprites.get(kept), sprites.get(lamb)), (Some(&0.into()), None));
}
