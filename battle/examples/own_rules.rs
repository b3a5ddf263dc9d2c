//! Replaces the monster AI and adds an effect, through public API alone.
//!
//! Run it with `cargo run -p retick-battle --example own_rules`.

use retick::prelude::*;
use retick_battle::crowd::{Filter, Goal, Motion, Position, SpatialIndex};
use retick_battle::data::{Effect, EffectRow, Tables};
use retick_battle::{
    BattleEvent, Effects, Health, Loader, Mind, Monster, Source, Stats, Statuses, Unit,
};

const DRAIN: &str = "drain";

/// Every monster goes for the enemy in sight that has the least health, not the nearest.
fn bullies(
    mut monsters: Query<(&Unit, &Position, &Statuses, &mut Mind, &mut Motion), With<Monster>>,
    healths: Query<&Health>,
    index: Cache<SpatialIndex>,
    tables: Const<Tables>,
) {
    monsters.par_for_each(|(unit, at, statuses, mind, motion)| {
        if !statuses.is_alive() {
            return;
        }
        let row = &tables.characters[unit.character()];
        let enemies = Filter::new(!(1 << unit.team().0), u32::MAX);
        let (mut weakest, mut least) = (None, i32::MAX);
        index.for_each_within(at.0, 2.0 * row.sight, enemies, |enemy| {
            let health = healths.get(enemy.entity).map_or(i32::MAX, |health| health.current);
            if health < least {
                (weakest, least) = (Some(enemy), health);
            }
        });
        // The battle's own systems do the rest: they walk to the goal, and use skills on the target.
        let within = row.attack.map_or(0.0, |attack| tables.skills[attack].range);
        mind.set_target(weakest.map(|enemy| enemy.entity));
        motion.goal = weakest.map_or(Goal::Stand, |it| Goal::Point { to: it.position, within });
    });
}

/// The new effect: it takes a percentage of the target's health, and heals its source by as much.
fn drain(
    events: EventReader<BattleEvent>,
    units: Query<(&Unit, &Stats, &Health)>,
    tables: Const<Tables>,
    mut effects: ResMut<Effects>,
) {
    for event in &events {
        if let BattleEvent::Custom { effect, source, target, .. } = *event
            && let Effect::Custom { name, amount: percent, .. } = &tables.effects[effect].effect
            && name == DRAIN
            && let Some((unit, stats, _)) = units.get(source)
            && let Some((.., health)) = units.get(target)
        {
            let (drainer, amount) =
                (Source::new(source, unit, stats), health.current * percent / 100);
            effects.damage(drainer, target, amount);
            effects.heal(drainer, source, amount);
        }
    }
}

/// Ten seconds of a small `stress` under these rules. Returns the kills and the health drained.
fn fight() -> Result<(u64, i32), Box<dyn std::error::Error>> {
    let mut setup = Loader::new().units(200).load("stress")?;
    let tables = &mut setup.tables;

    // A designer would write this as a row of effects.csv: `drain,custom,drain,10`.
    let mut row = EffectRow::default();
    (row.id, row.effect) = (DRAIN.into(), Effect::custom(DRAIN, 10));
    let drain_id = tables.effects.push(row);
    let strike = tables.skills.find("strike").ok_or("the tables have no `strike`")?;
    tables.skills[strike].effects = vec![drain_id];

    let mut battle = setup.start()?;
    battle.schedule_mut().replace("monsters", bullies)?;
    battle.schedule_mut().add_before("bullets", "drain", drain)?;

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

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (kills, drained) = fight()?;
    println!("In ten seconds {kills} units fell, and soldiers drained {drained} health.");
    Ok(())
}

#[test]
fn the_bullies_kill_and_drain() {
    let (kills, drained) = fight().unwrap();
    assert!(kills > 0 && drained > 0, "{kills} kills, {drained} drained");
}
