//! All that a player can see of a fight, as text that does not depend on how the state is laid out.

use std::fmt::Write;

use retick::prelude::*;
use retick_battle::crowd::Position;
use retick_battle::data::{Slot, Tables};
use retick_battle::{Battle, Bullet, Deposit, Gate, Loot, Unit, UnitView};
use retick_streaming::{Anchor, Database, Layered, Streamer};

pub(super) fn of(battle: &Battle) -> String {
    let (world, tables) = (battle.world(), battle.tables());
    let units = world.query_filtered::<Entity, With<Unit>>();
    let mut lines: Vec<_> = units.iter().map(|it| unit(battle, battle.unit(it).unwrap())).collect();
    for (bullet, at) in &world.query::<(&Bullet, &Position)>() {
        lines.push(format!("bullet {} at {}", tables.effects[bullet.effect()].id, place(at)));
    }
    for (loot, at) in &world.query::<(&Loot, &Position)>() {
        lines.push(format!("loot {} at {}", tables.items[loot.item].id, place(at)));
    }
    for (gate, at) in &world.query::<(&Gate, &Position)>() {
        lines.push(format!("gate {} open {} at {}", gate.portal, gate.open, place(at)));
    }
    for (deposit, at) in &world.query::<(&Deposit, &Position)>() {
        lines.push(format!("deposit {:?} {} at {}", deposit.material, deposit.left, place(at)));
    }
    for player in battle.players() {
        let quests = player.quests().iter();
        let quests: Vec<_> =
            quests.map(|it| (&tables.quests[it.quest].id, it.kills, it.done)).collect();
        lines.push(format!("player {} {:?} quests {quests:?}", player.id().0, player.name()));
    }
    let (met, totals) =
        (battle.objectives().map(|it| it.1).collect::<Vec<_>>(), battle.statistics());
    let (state, hits, kills) = (battle.state(), totals.hits, totals.kills);
    lines.push(format!("state {state:?} objectives {met:?} hits {hits} kills {kills}"));
    lines.sort();
    lines.join("\n") + "\n"
}

/// Opens a stored frontier that is one strip of land, and brings in every chunk with no rule running.
pub(super) fn of_world(mut battle: Battle, file: Database) -> String {
    let provider = Layered::new(file, battle.generator().unwrap());
    let mut streamer = Streamer::open(battle.world_mut(), provider).unwrap();
    for x in (0..battle.map().width()).step_by(32) {
        battle.world_mut().spawn((Position([x as f32, 16.0].into()), Anchor::default()));
    }
    let (world, mut schedule) = (battle.world_mut(), Schedule::new());
    for _ in 0..200 {
        let arrivals = streamer.arrivals(world).unwrap();
        retick_streaming::advance(world, &arrivals);
        schedule.step(world).unwrap();
    }
    assert!(streamer.take_problems().is_empty());
    of(&battle)
}

fn place(Position(at): &Position) -> String {
    format!("{},{}", at.x, at.y)
}

fn unit(battle: &Battle, unit: UnitView) -> String {
    let (tables, scenario, health) = (battle.tables(), battle.scenario(), unit.health());
    let mut line = format!(
        "unit {} {:?} of {} at {} health {}/{} mana {}/{} power {} armour {} task {:?}",
        unit.row().id,
        unit.nickname(),
        scenario.teams[usize::from(unit.team().0)].name,
        place(&Position(unit.position())),
        health.current,
        health.max,
        unit.mana(),
        unit.max_mana(),
        unit.stats().power,
        unit.stats().armour,
        unit.task(),
    );
    if let Some(group) = unit.group().and_then(|it| scenario.groups.get(usize::from(it.0))) {
        write!(line, " group {group}").unwrap();
    }
    if let Some(target) = unit.target().and_then(|it| battle.unit(it)) {
        write!(line, " target {}", target.row().id).unwrap();
    }
    for buff in unit.buffs() {
        write!(line, " buff {}x{}", tables.buffs[buff.buff()].id, buff.stacks()).unwrap();
    }
    line + &belongings(tables, unit)
}

fn belongings(tables: &Tables, unit: UnitView) -> String {
    let Some(inventory) = unit.inventory() else { return String::new() };
    let slots = [Slot::Weapon, Slot::Armour, Slot::Ring, Slot::Gem, Slot::Boots];
    let worn = slots.map(|slot| inventory.worn(slot).map(|item| &tables.items[item].id));
    let bag: Vec<_> =
        inventory.bag().map(|(item, count)| (&tables.items[item].id, count)).collect();
    format!(" gold {} worn {worn:?} bag {bag:?}", inventory.gold())
}
