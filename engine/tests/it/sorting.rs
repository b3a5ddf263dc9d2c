//! Sorting rows.

use retick::prelude::*;

use crate::parts::*;

#[test]
fn rows_are_sorted_within_each_archetype_and_handles_follow_them() {
    let mut world = World::new();
    let named = world.spawn_batch([7, 3, 6, 2].map(|n| (A(n), Name(n.to_string()), Tag)));
    world.spawn_batch([5, 1].map(A));
    world.spawn_batch([9, 8].map(B));
    // 7 and 6 have one key, and so have 3 and 2.
    world.sort_rows::<&A>(|a| a.0 / 2);

    let rows: Vec<_> = world.query::<&A>().slices().map(<[A]>::to_vec).collect();
    assert_eq!(rows, [vec![A(1), A(5)], vec![A(3), A(2), A(7), A(6)]]);
    assert_eq!(world.query::<&B>().iter().collect::<Vec<_>>(), [&B(9), &B(8)]);
    for (entity, n) in named.into_iter().zip([7, 3, 6, 2]) {
        assert_eq!(world.get::<Name>(entity), Some(&Name(n.to_string())));
        world.despawn(entity).unwrap();
    }
    assert_eq!(world.len(), 4);
}

#[test]
fn a_sort_takes_each_row_s_changes_along_and_adds_none() {
    let (mut world, mut schedule) = (Log::world(), Schedule::new());
    let hottest = world.spawn_batch([3, 2, 1].map(Heat))[0];
    let note = |changed: Query<&Heat, Changed<Heat>>, mut log: ResMut<Log>| {
        changed.iter().for_each(|heat| log.note(heat.0));
    };
    schedule.add("note", note).unwrap();
    schedule.step(&mut world).unwrap();
    assert_eq!(Log::take(&mut world), ["3", "2", "1"]);

    world.get_mut::<Heat>(hottest).unwrap().0 = 4;
    world.sort_rows::<&Heat>(|heat| heat.0);
    schedule.step(&mut world).unwrap();
    assert_eq!(Log::take(&mut world), ["4"]);
}

#[test]
fn a_key_that_panics_moves_no_row() {
    let mut world = World::new();
    world.spawn_batch([2, 1].map(A));
    world.spawn((A(0), Tag));
    let before = world.checksum();
    let key = |a: &A| if a.0 == 0 { panic!("no key") } else { a.0 };
    assert_eq!(panic_of(|| world.sort_rows::<&A>(key)), "no key");
    assert_eq!(world.checksum(), before);
}
