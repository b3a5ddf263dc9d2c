//! The fights whose checksums are kept in `checksums.txt`.

use std::fmt::Write;

use retick_battle::crowd::{SpatialIndex, VectorWidth};
use retick_battle::math::Vec2;
use retick_battle::{
    Battle, Command, ControlGroups, Loader, Order, ScriptedPlayers, built_in_scenarios,
};
use retick_rewind::{Action, Input, PlayerId};
use retick_streaming::{Layered, Memory, Streamer};

/// Enough units that all the work is shared between threads. The spatial index needs 4,096.
const STRESS_UNITS: u32 = 4_500;
const WAR_UNITS: u32 = 400;

/// The lines of every built-in scenario's fight.
pub(crate) fn checksums(threads: usize, width: VectorWidth) -> String {
    let set_up = |battle: &mut Battle| {
        battle.schedule_mut().set_threads(threads).unwrap();
        battle.world_mut().cache_mut::<SpatialIndex>().set_vector_width(width);
    };
    built_in_scenarios().map(|name| lines(name, set_up)).collect()
}

/// A line for each quarter of a scenario's fight: its name, the tick and the checksum.
pub(crate) fn lines(name: &str, set_up: impl FnOnce(&mut Battle)) -> String {
    let mut lines = String::new();
    let (loader, quarter) = match name {
        "stress" => (Loader::new().units(STRESS_UNITS), 75),
        "war" => (Loader::new().units(WAR_UNITS), 300),
        _ => (Loader::new(), 450),
    };
    let mut battle = loader.load(name).unwrap().start().unwrap();
    set_up(&mut battle);
    let players = ScriptedPlayers::new(&battle);
    let land = battle.generator().map(|land| Layered::new(Memory::new(), land));
    let mut streamer = land.map(|land| Streamer::open(battle.world_mut(), land).unwrap());
    for _ in 0..4 {
        for _ in 0..quarter {
            let mut inputs = players.inputs(&battle);
            let chunks = streamer.iter_mut().flat_map(|it| it.arrivals(battle.world()).unwrap());
            let orders = if name == "war" { war_orders(&battle) } else { Vec::new() };
            let actions = chunks.map(Command::Chunk).chain(orders).map(Action::Play);
            inputs.extend(actions.map(|action| Input { player: PlayerId(0), action }));
            battle.step(&inputs).unwrap();
        }
        let world = battle.world();
        assert_eq!(world.find_nan(), None, "{name}");
        writeln!(lines, "{name} {} {}", world.tick(), world.checksum()).unwrap();
    }
    assert!(battle.statistics().hits > 0, "nobody fought in {name}");
    lines
}

/// The kinds of order that a scripted general does not give, for some of the first player's divisions.
fn war_orders(battle: &Battle) -> Vec<Command> {
    let (world, player) = (battle.world(), PlayerId(0));
    let order = |group, order| Command::order_group(world, group, order);
    match world.tick().0 {
        151 => vec![
            order(0, Order::Patrol(Vec2::new(20.0, 104.0))),
            order(0, Order::Patrol(Vec2::new(8.0, 112.0))).queued(),
            order(1, Order::Guard(ControlGroups::units(world, player, 2).unwrap()[0])),
        ],
        781 => {
            let team = battle.scenario().team_of(player).unwrap();
            let enemy = battle.units().owned_by(PlayerId(1)).find(|unit| unit.is_seen_by(team));
            vec![
                order(3, Order::Attack(enemy.expect("the armies have met").id())),
                order(3, Order::Move(Vec2::new(110.0, 130.0))).queued(),
            ]
        }
        _ => Vec::new(),
    }
}
