//! The slowest ticks, when a player orders 2,000 units at once and buildings rise.

use std::f32::consts::TAU;

use retick_battle::data::{Seat, Spawn};
use retick_battle::math::Vec2;
use retick_battle::{Command, Order};
use retick_rewind::{Action, Input, PlayerId};

use super::stress::{Fight, Stress, THREADS, UNITS, in_turns};
use crate::race::{Report, Row, Timing, timed};

const ARMY: u32 = 2000;
/// The ticks between two orders, and between two buildings. Over one tick in a hundred has each.
const PERIOD: u32 = 60;
/// The 99th percentile may be this many times the median.
const TOLERATED: f64 = 3.0;

pub(super) fn run(report: &mut Report) {
    let name = "p99 tick: orders to 2,000 more units, and new buildings";
    if !report.wants(name) {
        return;
    }
    let mut setup = Stress::setup(UNITS);
    let side = setup.map.width() as f32;
    // The rim of each plot of 16 cells is open.
    let spawn = |character: &str, count: u32, at: Vec2| {
        let mut spawn = Spawn::default();
        spawn.character = setup.tables.characters.find(character).expect("it is built in");
        (spawn.count, spawn.at) = (count, [at.x, at.y].map(|n| (n / 16.0).floor() * 16.0 + 1.0));
        spawn
    };
    let on_ring = |turn: u32| Vec2::splat(side / 2.0) + Vec2::from_angle(turn as f32) * side * 0.4;
    // They are spread evenly round the ring, so that no two fall on one plot.
    let site = |turn: u32| {
        Vec2::splat(side / 2.0) + Vec2::from_angle(turn as f32 * TAU / 20.0) * side * 0.4
    };
    let buildings: Vec<_> = (0..20).map(|turn| spawn("palisade", 1, site(turn))).collect();
    let mut seat = Seat::default();
    seat.hero = spawn("captain", 1, Vec2::splat(side / 2.0));
    seat.army = vec![spawn("soldier", ARMY, Vec2::splat(side / 2.0))];
    setup.scenario.players.seats = vec![seat];
    setup.scenario.players.present = 1;

    let (mut stress, player, mut tick) = (Stress::at_start(setup, THREADS), PlayerId(0), 0);
    let units: Vec<_> = stress.battle.units().owned_by(player).map(|unit| unit.id()).collect();
    assert!(units.len() > ARMY as usize);
    stress.warm_up();
    let mut disturbed = || {
        let (turn, phase) = (tick / PERIOD, tick % PERIOD);
        tick += 1;
        if phase == 1 {
            let order = [Order::Move, Order::AttackMove][turn as usize % 2](on_ring(turn));
            let action = Action::Play(Command::Order { units: units.clone(), order });
            stress.inputs.push(Input { player, action });
        }
        let building = buildings.get(turn as usize).filter(|_| phase == PERIOD / 2);
        let built = timed(|| {
            building.map(|it| {
                retick_battle::spawn(stress.battle.world_mut(), it).expect("there is room")
            })
        });
        built + stress.timed_tick()
    };
    let [all] = in_turns((1, buildings.len() * PERIOD as usize), [("its median", &mut disturbed)]);
    report.rows.push(Row::new(name, Timing { median: all.p99, ..all }, all, 1.0 / TOLERATED));
}
