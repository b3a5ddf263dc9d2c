//! Which chunks load and unload, and when.

use std::io;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use retick::prelude::*;
use retick_rewind::Game;
use retick_streaming::ChunkState::{Loaded, Loading, Unloaded, Unloading};
use retick_streaming::{
    Anchor, Chunks, Coord, Key, Memory, Provider, Resident, StreamError, Streaming,
};

use crate::meadow::{Host, Meadow, Move, Pos, SIZE, Tag, settings};

fn resident(host: &mut Host) -> Vec<Coord> {
    let chunks = host.world().resource::<Chunks>().unwrap().iter();
    chunks.filter(|it| it.1.is_resident()).map(|it| it.0).collect()
}

fn set_weight(host: &mut Host, weight: f32) {
    host.world().query_mut::<&mut Anchor>().iter_mut().for_each(|anchor| anchor.weight = weight);
}

#[test]
fn by_default_25_chunks_load_two_a_tick_nearest_first_each_six_ticks_after_it_is_asked_for() {
    let mut host = Host::bare(Streaming::new::<Pos>());
    host.step([Move::Walk(0, [256.0, 256.0])]);
    host.idle(30);
    let (asked, loaded) = (host.entered(Loading), host.entered(Loaded));
    assert_eq!((asked.len(), asked[0].1), (25, Coord::new(0, 0)));
    assert!(asked.iter().map(|it| it.1.x.pow(2) + it.1.y.pow(2)).is_sorted());
    assert!(asked.iter().zip(0..).all(|(it, index)| it.0 == index / 2));
    assert!(asked.iter().all(|&(tick, chunk)| loaded.contains(&(tick + 6, chunk))));
}

#[test]
fn by_default_chunks_past_four_unload_after_three_seconds_one_a_tick() {
    let mut host = Host::bare(Streaming::new::<Pos>().prefetch(0));
    host.idle(30);
    host.step([Move::Walk(0, [3.5 * 512.0, 0.0])]);
    host.idle(300);
    let column = |first: u64, stride: u64| {
        (0..5).map(move |n| (first + stride * n, Coord::new(-2, n as i32 - 2))).collect::<Vec<_>>()
    };
    assert_eq!(host.entered(Unloading), column(30, 0));
    assert_eq!(host.entered(Unloaded), column(210, 1));
}

#[test]
fn each_change_of_a_chunk_is_an_event_and_an_anchor_that_returns_keeps_it() {
    let mut host = Host::bare(settings().unload_delay(12));
    for x in [0, 5, 0, 5, 5] {
        host.visit(x, 0);
    }
    let home = host.log.iter().filter(|it| it.1.chunk == Coord::new(0, 0));
    let changes: Vec<_> = home.map(|it| (it.1.from, it.1.to)).collect();
    let states = [Unloaded, Loading, Loaded, Unloading, Loaded, Unloading, Unloaded];
    assert_eq!(changes, states.windows(2).map(|it| (it[0], it[1])).collect::<Vec<_>>());
}

#[test]
fn weight_scales_both_radii_and_several_anchors_add_up() {
    let mut host = Host::bare(settings().radii(1, 2).budgets(64, 64).prefetch(0));
    set_weight(&mut host, 2.0);
    host.world().spawn((Pos { x: -1000.0, y: -1000.0 }, Anchor::new(0.5)));
    host.idle(5);
    assert_eq!(resident(&mut host).len(), 25 + 1);
    assert_eq!(host.state(-63, -63), Loaded);
    host.visit(3, 0);
    assert_eq!((host.state(-2, 0), host.state(-1, 0)), (Unloaded, Loaded));
}

#[test]
fn a_heavy_anchor_whose_load_radius_exceeds_the_unload_radius_makes_no_chunk_come_and_go() {
    for (load, unload, weight) in [(2, 4, 3.0), (5, 3, 1.0), (2, 1, 2.5), (2, 2, f32::NAN)] {
        let mut host = Host::bare(settings().radii(load, unload).budgets(16, 16));
        set_weight(&mut host, weight);
        for tick in 0..200 {
            // It paces over a border, which also swings the prefetch from side to side.
            host.step([Move::Walk(0, [SIZE + if tick % 20 < 10 { 0.5 } else { -0.5 }, 8.0])]);
        }
        assert!(!host.entered(Loaded).is_empty());
        assert_eq!(host.entered(Unloading), [], "radii {load} and {unload}, weight {weight}");
    }
}

#[test]
fn chunks_ahead_of_a_moving_anchor_are_fetched_early() {
    let mut host = Host::bare(settings().radii(1, 3).budgets(8, 1));
    for tick in 0..10 {
        host.step([Move::Walk(0, [1.0 + tick as f32 / 2.0, 8.0])]);
    }
    assert_eq!(
        (host.state(2, 0), host.state(-2, 0), host.state(3, 0)),
        (Loaded, Unloaded, Unloaded)
    );
}

#[test]
fn chunks_work_to_the_edges_of_the_grid() {
    #[derive(Component, Clone, Copy, Debug, PartialEq)]
    struct Far([f64; 2]);

    let mut host = Host::bare(Streaming::new::<Far>().radii(1, 2).budgets(9, 9).unload_delay(0));
    let corner = Far([f64::from(i32::MAX) * 512.0 + 0.25, f64::from(i32::MIN) * 512.0 + 0.5]);
    let shepherd = host.world().spawn((corner, Anchor::default()));
    host.world().spawn((corner, Tag(1)));
    host.idle(10);
    assert_eq!(resident(&mut host).len(), 4);
    for (at, is_here) in [(Far([0.0; 2]), false), (corner, true)] {
        host.world().insert(shepherd, at).unwrap();
        host.idle(10);
        assert_eq!(host.find(1).is_some(), is_here);
    }
    assert_eq!(host.game.world.get(host.find(1).unwrap()), Some(&corner));
}

#[test]
fn an_entity_that_crosses_a_border_in_the_tick_in_which_either_chunk_unloads_exists_once() {
    let (mut crossings, mut with_an_unload) = (0, 0);
    for (from, to) in [(15.9, 16.1), (16.1, 15.9)] {
        for delay in 0..5 {
            let mut host = Host::over(Memory::new());
            host.visit(0, 0);
            host.visit(1, 0);
            let sheep = host.find(211).unwrap();
            host.world().insert(sheep, Pos { x: from, y: 3.0 }).unwrap();
            host.step([Move::Walk(0, [-40.0, 8.0])]);
            host.idle(delay);
            if host.world().insert(sheep, Pos { x: to, y: 3.0 }).is_err() {
                continue;
            }
            host.log.clear();
            host.idle(1);
            crossings += 1;
            with_an_unload += host.entered(Unloaded).len();
            host.idle(50);
            assert_eq!(host.find(211), None);
            host.check_census();
            host.visit(0, 0);
            host.visit(1, 0);
            host.check_census();
            assert_eq!(host.game.world.get(host.find(211).unwrap()), Some(&Pos { x: to, y: 3.0 }));
        }
    }
    assert_eq!((crossings, with_an_unload), (5, 3));
}

#[test]
fn an_entity_that_strays_far_joins_what_is_stored_there() {
    let mut host = Host::over(Memory::new());
    host.visit(0, 0);
    let sheep = host.find(211).unwrap();
    host.world().insert(sheep, Pos { x: -40.0, y: -40.0 }).unwrap();
    host.idle(40);
    assert_eq!((host.find(211), host.state(-3, -3)), (None, Unloaded));
    assert_eq!(host.export(-3, -3)["entities"].as_array().unwrap().len(), 4 + 1);
    host.check_census();
}

#[test]
fn residents_anchors_their_families_and_the_unplaceable_never_leave() {
    let mut host = Host::bare(settings());
    let (world, at) = (host.world(), Pos { x: 100.0, y: 100.0 });
    world.spawn((at, Tag(1), Resident));
    world.spawn((Pos { x: f32::INFINITY, y: 0.0 }, Tag(2)));
    world.spawn(Tag(3));
    let (cart, rider) = (world.spawn((at, Tag(4))), world.spawn((Anchor::default(), Tag(5))));
    world.set_parent(rider, cart).unwrap();
    world.spawn((Pos { x: -100.0, y: 0.0 }, Tag(6)));
    host.idle(40);
    assert_eq!(host.state(6, 6), Loaded);
    host.world().remove::<Anchor>(rider).unwrap();
    host.world().insert(rider, Resident).unwrap();
    host.idle(40);
    assert_eq!(host.state(6, 6), Unloaded);
    assert_eq!((1..=6).filter(|&tag| host.find(tag).is_none()).collect::<Vec<_>>(), [6]);
}

/// Answers a read of a chunk each time that it is let.
struct Gate(Mutex<Receiver<()>>);

impl Provider for Gate {
    fn read(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        if key != Key::Resident {
            self.0.lock().unwrap().recv().map_err(io::Error::other)?;
        }
        Ok(None)
    }

    fn write(&self, _: &[(Key, &[u8])]) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn in_deterministic_mode_the_host_waits_for_a_late_chunk() {
    let (open, gate) = channel();
    let mut host = Host::open(Meadow::new(settings()), Gate(Mutex::new(gate)));
    let late = std::thread::spawn(move || {
        std::thread::sleep(Duration::from_millis(50));
        open.send(()).unwrap();
    });
    host.idle(3);
    assert_eq!(host.entered(Loaded), [(2, Coord::new(0, 0))]);
    late.join().unwrap();
}

#[test]
fn otherwise_the_world_goes_on_until_the_chunk_is_ready() {
    let (open, gate) = channel();
    let mut host = Host::open(Meadow::new(settings().when_ready()), Gate(Mutex::new(gate)));
    host.idle(100);
    let before = host.state(0, 0);
    open.send(()).unwrap();
    assert_eq!(before, Loading);
    let arrived = (0..100_000).any(|_| {
        std::thread::sleep(Duration::from_millis(1));
        host.idle(1);
        host.state(0, 0) == Loaded
    });
    assert!(arrived);
}

#[test]
fn the_settings_are_the_part_of_the_rules_named_streaming() {
    let rules = |settings| Meadow::new(settings).rules();
    assert_eq!(
        rules(settings()).differences(&rules(settings().prefetch(1))),
        ["streaming differs"]
    );
    let added = Schedule::new().rules(&World::new()).differences(&rules(settings()));
    let (layouts, others): (Vec<_>, Vec<_>) =
        added.iter().map(String::as_str).partition(|it| it.starts_with("the layout of"));
    assert_eq!(others, ["streaming is new"]);
    assert!(layouts.contains(&"the layout of the resource `retick::Chunks` is new"));
}

#[test]
fn a_setting_out_of_range_is_refused_by_name() {
    let mut world = World::new();
    let refused = settings().chunk_size(0).install(&mut world).unwrap_err();
    assert_eq!(refused.to_string(), "the chunk size must be from 1 to 1048576, and is 0");
    for wrong in [settings().radii(65, 2), settings().budgets(1, 0), settings().deterministic(0)] {
        assert!(matches!(wrong.install(&mut world), Err(StreamError::Setting { .. })));
    }
    assert_eq!(world.checksum(), World::new().checksum());
}
