//! That work really is shared. Each test meets another thread, and so cannot pass on one.

use std::collections::HashSet;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use retick::prelude::*;

use crate::parts::*;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Default)]
struct Meeting {
    arrived: Mutex<HashSet<ThreadId>>,
    bell: Condvar,
}

impl Meeting {
    fn wait_for(&self, threads: usize) {
        let mut arrived = self.arrived.lock().unwrap();
        arrived.insert(thread::current().id());
        self.bell.notify_all();
        let wait = self.bell.wait_timeout_while(arrived, PATIENCE, |all| all.len() < threads);
        assert!(!wait.unwrap().1.timed_out(), "no other thread came");
    }
}

fn on_threads(threads: usize) -> Schedule {
    let mut schedule = Schedule::new();
    schedule.set_threads(threads).unwrap();
    schedule
}

#[test]
fn two_heavy_systems_overlap_in_every_tick() {
    let (mut world, mut schedule) = (World::new(), on_threads(2));
    let meetings = Arc::new([(); 3].map(|()| Meeting::default()));
    let heavy = move |tick: Tick| {
        thread::sleep(Duration::from_millis(2));
        meetings[tick.0 as usize].wait_for(2);
    };
    let also_heavy = heavy.clone();
    schedule.add("a", move |_: Query<&mut A>, tick: Tick| heavy(tick)).unwrap();
    schedule.add("b", move |_: Query<&mut B>, tick: Tick| also_heavy(tick)).unwrap();
    (0..3).for_each(|_| schedule.step(&mut world).unwrap());
    assert_eq!(world.tick(), Tick(3));
}

/// A loop that is slow from its first rows, and that waits for `threads` in its later ones.
fn meeting_loop(threads: usize, then: fn()) -> impl Fn(Query<&mut A>) {
    let meeting = Meeting::default();
    move |mut all| {
        all.par_for_each(|a| {
            if a.0 < 16 {
                thread::sleep(Duration::from_micros(200))
            } else {
                meeting.wait_for(threads)
            }
            then();
            a.0 += 1;
        });
    }
}

#[test]
fn a_parallel_loop_uses_every_thread() {
    let (mut world, mut schedule) = (World::new(), on_threads(4));
    world.spawn_batch((0..1000).map(A));
    schedule.add("loop", meeting_loop(4, || {})).unwrap();
    schedule.step(&mut world).unwrap();
    assert_eq!(values_of_a(&world), (1..=1000).collect::<Vec<_>>());
}

#[test]
fn helpers_run_on_the_game_s_own_pool() {
    static NAMES: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).thread_name(|_| "game".into());
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.set_pool(Arc::new(pool.build().unwrap()));
    world.spawn_batch((0..1000).map(A));
    let note = || NAMES.lock().unwrap().extend(thread::current().name().map(String::from));
    schedule.add("loop", meeting_loop(2, note)).unwrap();
    schedule.step(&mut world).unwrap();
    assert!(NAMES.lock().unwrap().iter().any(|name| name == "game"));
}

#[test]
fn a_system_that_panics_while_others_wait_for_it_is_named() {
    let (mut world, mut schedule) = (Log::world(), on_threads(3));
    let meeting = Arc::new(Meeting::default());
    let same_meeting = Arc::clone(&meeting);
    schedule.add("bystander", move |_: Query<&mut B>| same_meeting.wait_for(2)).unwrap();
    let culprit = move |_: Query<&mut A>| {
        meeting.wait_for(2);
        panic!("oh no");
    };
    schedule.add("culprit", culprit).unwrap();
    schedule.add("waiter", |_: Query<&A>, mut log: ResMut<Log>| log.note("ran")).unwrap();
    assert_eq!(schedule.step(&mut world).unwrap_err().to_string(), "`culprit` panicked: oh no");
    assert!(world.is_broken() && Log::take(&mut world).is_empty());
}

#[test]
fn a_shared_loop_s_outputs_and_sums_are_those_of_a_serial_one() {
    #[derive(Resource)]
    struct Sum(f32);

    let outcome = |threads: usize| {
        let (mut world, mut schedule) = (World::new(), on_threads(threads));
        world.spawn_batch((0..3000).map(A));
        world.spawn_batch((3000..5000).map(|i| (A(i), Tag)));
        world.insert_resource(Sum(0.0));
        let meetings = [(); 2].map(|()| Meeting::default());
        let meet = move |meeting: usize, row: u32| match row {
            0 => thread::sleep(Duration::from_millis(1)),
            1..256 => {}
            _ => meetings[meeting].wait_for(threads.min(2)),
        };
        let system = move |mut all: Query<(Entity, &A)>,
                           mut commands: Commands,
                           mut pings: EventWriter<Ping>,
                           mut sum: ResMut<Sum>| {
            all.par_for_each_with((&mut commands, &mut pings), |(entity, a), (commands, pings)| {
                meet(0, a.0);
                if a.0 % 3 == 0 {
                    let child = commands.spawn(B(a.0));
                    commands.set_parent(child, entity);
                    pings.send(Ping(a.0));
                }
            });
            let add = |sum: f32, (_, a): (Entity, &A)| {
                meet(1, a.0);
                sum + 1.0 / (1.0 + a.0 as f32)
            };
            sum.0 = all.par_reduce(|| 0.0, add, |a, b| a + b);
        };
        schedule.add("loop", system).unwrap();
        schedule.step(&mut world).unwrap();

        assert!(world.events::<Ping>().iter().map(|ping| ping.0).eq((0..5000).step_by(3)));
        for (b, parent) in world.query::<(&B, &Parent)>() {
            assert_eq!(world.get(parent.get()), Some(&A(b.0)));
        }
        assert!((world.resource::<Sum>().unwrap().0 - 9.0945).abs() < 1e-3);
        world.checksum()
    };
    assert_eq!([2, 3, 8].map(outcome), [outcome(1); 3]);
}

#[test]
fn parallel_slices_cover_each_row_once_and_say_where_they_start() {
    let mut world = World::new();
    world.spawn_batch((0..700).map(A));
    world.spawn_batch((700..1000).map(|i| (A(i), Tag)));
    let starts = Mutex::new(Vec::new());
    world.query_mut::<&mut A>().par_slices(|first, rows| {
        starts.lock().unwrap().push(first);
        rows.iter_mut().zip(first as u32..).for_each(|(a, row)| a.0 += row);
    });
    let mut starts = starts.into_inner().unwrap();
    starts.sort_unstable();
    assert_eq!(starts, [0, 256, 512, 700, 768]);
    assert_eq!(values_of_a(&world), (0..1000).map(|i| 2 * i).collect::<Vec<_>>());
}
