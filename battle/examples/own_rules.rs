//! Replaces the monster AI and adds an effect, through public API alone.
//!
//! Run it with `cargo run -p retick-battle --example own_rules`.

use std::error::Error;

use retick::prelude::*;
use retick_battle::crowd::{Goal, Motion, Position};
use retick_battle::data::{Effect, EffectRow, Filter};
use retick_battle::{
    Battle, BattleEvent, Battlefield, CustomEffect, Health, Hit, Loader, Mind, Monster, Side,
    Statuses, Unit, damage, heal,
};

#[cfg(test)]
mod common;

const DRAIN: &str = "drain";

type Columns<'a> = (Entity, &'a Unit, &'a Position, &'a Statuses, &'a mut Mind, &'a mut Motion);

/// Every monster goes for the enemy within twice its sight that has the least health, not the nearest.
fn bullies(
    mut monsters: Query<Columns, With<Monster>>,
    healths: Query<&Health>,
    battlefield: Battlefield,
) {
    let field = battlefield.view();
    let tables = field.book.tables();
    monsters.par_for_each(|(monster, unit, at, statuses, mind, motion)| {
        if !statuses.is_alive() {
            return;
        }
        let (row, side) = (&tables.characters[unit.character()], Side::of(monster, unit));
        let (mut weakest, mut least) = (None, i32::MAX);
        field.index.for_each_within(
            at.0,
            2.0 * row.sight,
            field.mask(side, Filter::Enemies),
            |enemy| {
                let health = healths.get(enemy.entity).map_or(i32::MAX, |health| health.current);
                if health < least && field.may_aim(side, Filter::Enemies, row.attack, &enemy) {
                    (weakest, least) = (Some(enemy), health);
                }
            },
        );
        // The battle's own systems do the rest: they walk to the goal, and use skills on the target.
        let within = row.attack.map_or(0.0, |attack| tables.skills[attack].range);
        mind.set_target(weakest.map(|enemy| enemy.entity));
        motion.goal = weakest.map_or(Goal::Stand, |it| Goal::Point { to: it.position, within });
    });
}

/// The new effect: it strikes for a percentage of the target's health, and heals its source by the
/// damage that gets through.
fn drain(world: &mut World, it: &CustomEffect) {
    let health = world.get::<Health>(it.target).map_or(0, |health| health.current);
    if let Some(taken) = damage(world, &Hit::new(it.source, it.target, health * it.amount / 100)) {
        heal(world, &it.source, it.source.entity(), taken, Some(it.effect));
    }
}

/// A small `stress` under these rules.
fn start() -> Result<Battle, Box<dyn Error>> {
    let mut setup = Loader::new().units(100).load("stress")?;
    let tables = &mut setup.tables;

    // A designer would write this as a row of effects.csv: `drain,custom,drain,10`.
    let mut row = EffectRow::default();
    (row.id, row.effect) = (DRAIN.into(), Effect::custom(DRAIN, 10));
    let drain_id = tables.effects.push(row);
    let strike = tables.skills.find("strike").ok_or("the tables have no `strike`")?;
    tables.skills[strike].effects = vec![drain_id];

    let mut battle = setup.start()?;
    battle.schedule_mut().replace("monsters", bullies)?;
    battle.set_effect(DRAIN, "drain 1", drain);
    Ok(battle)
}

/// Fights for ten seconds, and returns the kills and the health that soldiers drained.
fn fight() -> Result<(u64, i32), Box<dyn Error>> {
    let mut battle = start()?;
    let mut drained = 0;
    for _ in 0..600 {
        battle.step(&[])?;
        for event in battle.events() {
            if let BattleEvent::Healed { source, target, amount } = *event
                && battle.unit(source).is_some_and(|unit| unit.row().id == "soldier")
                && source == target
            {
                drained += amount;
            }
        }
    }
    Ok((battle.statistics().kills, drained))
}

fn main() -> Result<(), Box<dyn Error>> {
    let (kills, drained) = fight()?;
    println!("In ten seconds {kills} units fell, and soldiers drained {drained} health.");
    Ok(())
}

#[test]
fn the_bullies_kill_and_drain() {
    let (kills, drained) = fight().unwrap();
    assert!(kills > 0 && drained > 0, "{kills} kills, {drained} drained");
    common::assert_rewinds(start, &vec![vec![]; 240]);
}
