#![allow(clippy::type_complexity, reason = "the types are what is tested")]

use retick::ScheduleError;
use retick::prelude::*;

use crate::parts::*;

fn add<M>(system: impl IntoSystem<M>) -> Result<(), ScheduleError> {
    Schedule::new().add("culprit", system)
}

#[track_caller]
fn assert_refused<M>(subject: &str, system: impl IntoSystem<M>) {
    let error = add(system).unwrap_err().to_string();
    assert!(error.contains("`culprit`") && error.contains(subject), "{error}");
}

#[test]
fn a_query_that_writes_and_reads_one_component_is_refused_however_it_is_made() {
    #[derive(SystemParam)]
    struct Wrapped<'w> {
        _query: Query<'w, (&'static mut A, &'static A)>,
    }
    let mut world = World::new();
    world.spawn((A(1), B(1)));
    let messages = [
        panic_of(|| world.query_mut::<(&mut A, &A)>().count()),
        panic_of(|| world.query_mut::<(&A, (&B, Option<&mut A>))>().count()),
        panic_of(|| world.query_filtered_mut::<(&mut A, &mut A), With<B>>().count()),
        panic_of(|| CachedQuery::<(&mut A, &A)>::new().query_mut(&mut world).count()),
    ];
    assert!(messages.iter().all(|message| message.contains("`A`")), "{messages:?}");

    assert_refused("`A`", |_: Query<(&mut A, &A)>| {});
    assert_refused("`A`", |_: Wrapped| {});
    assert_refused("`A`", |_: ParamSet<(Query<(&mut A, &A)>, Query<&B>)>| {});
    assert_refused("`A`", (|| {}).run_if(|_: Query<(&mut A, &A)>| true));
}

#[test]
fn only_a_filter_that_always_holds_keeps_two_queries_apart() {
    assert_refused("`B`", |_: Query<(Option<&A>, &mut B)>, _: Query<&mut B, Without<A>>| {});
    assert_refused("`B`", |_: Query<(Has<A>, &mut B)>, _: Query<&B, Without<A>>| {});
    assert_refused(
        "`B`",
        |_: Query<&mut B, Or<(With<A>, With<Tag>)>>, _: Query<&B, Without<A>>| {},
    );
    assert_refused(
        "`B`",
        |_: Query<&mut B, Or<(Without<A>, With<Tag>)>>, _: Query<&B, With<A>>| {},
    );
    assert_refused("`B`", |_: Query<(&mut B, Has<Disabled>)>, _: Query<&B>| {});
    assert_refused("`Heat`", |_: Query<&mut Heat>, _: Query<Entity, Changed<Heat>>| {});

    assert_eq!(add(|_: Query<(&A, &mut B)>, _: Query<&mut B, Without<A>>| {}), Ok(()));
    assert_eq!(add(|_: Query<&mut B, With<Disabled>>, _: Query<&mut B>| {}), Ok(()));
    assert_eq!(add(|_: Query<&mut Heat, Changed<Heat>>| {}), Ok(()));
}

#[test]
fn a_resource_or_a_cache_cannot_be_written_and_borrowed_again() {
    assert_refused("`Log`", |_: ResMut<Log>, _: Option<Res<Log>>| {});
    assert_refused("u8", |_: Cache<u8>, _: CacheMut<u8>| {});
    assert_refused("`A`", |_: ParamSet<(Query<&mut A>, Query<&B>)>, _: Query<&A>| {});
    assert_refused("may only read", (|| {}).run_if(|_: ResMut<Log>| true));
    assert_refused("may only read", (|| {}).run_if(|_: Commands| true));
}

#[test]
fn conflicting_queries_can_be_taken_in_turn() {
    let mut world = World::new();
    world.spawn_batch([A(1), A(2)]);
    world.spawn((A(4), Tag));
    run(&mut world, |mut set: ParamSet<(Query<&A>, Query<&mut A, With<Tag>>)>| {
        let sum = set.p0().iter().map(|a| a.0).sum();
        set.p1().single_mut().unwrap().0 = sum;
    });
    assert_eq!(values_of_a(&world), [1, 2, 7]);
}

#[test]
fn two_locals_of_one_type_are_two_values() {
    let mut world = Log::world();
    run(&mut world, |mut a: Local<u32>, mut b: Local<u32>, mut log: ResMut<Log>| {
        (*a, *b) = (1, 2);
        log.note(*a * 10 + *b);
    });
    assert_eq!(Log::take(&mut world), ["12"]);
}
