//! The guard on tables.

use std::f32::consts::TAU;

use super::check::{Checked, amount, at, length, rows, seconds, share, within};
use crate::BattleError;
use crate::data::{
    BuffRow, CharacterRow, Effect, EffectRow, ItemRow, LootRow, Modifier, QuestGoal, QuestRow, Row,
    RowId, Shape, SkillRow, Table, Tables, limits,
};

const FACTOR: f32 = 1e10;
/// Speeds must be above zero, or what moves at them would never arrive.
const LEAST_SPEED: f32 = 1e-6;

pub(crate) fn check_tables(tables: &Tables) -> Result<(), BattleError> {
    each("characters", &tables.characters, tables, character)?;
    each("skills", &tables.skills, tables, skill)?;
    each("effects", &tables.effects, tables, effect)?;
    each("buffs", &tables.buffs, tables, buff)?;
    each("items", &tables.items, tables, item)?;
    each("loot", &tables.loot, tables, loot)?;
    each("quests", &tables.quests, tables, quest)?;
    bullets_end(tables)
}

fn each<R: Row>(
    name: &str,
    table: &Table<R>,
    tables: &Tables,
    check: fn(&R, &Tables) -> Checked,
) -> Result<(), BattleError> {
    at(name, within("the number of rows", table.len(), 0..=limits::ROWS))?;
    let mut rows = table.iter();
    rows.try_for_each(|(_, row)| {
        at(format_args!("{name}, row `{}`", row.key()), check(row, tables))
    })
}

fn character(row: &CharacterRow, tables: &Tables) -> Checked {
    within("health", row.health, 1..=i32::MAX)?;
    amount("mana", row.mana)?;
    amount("mana_regen", row.mana_regen)?;
    amount("power", row.power)?;
    amount("armour", row.armour)?;
    share("crit_chance", row.crit_chance)?;
    within("crit_multiplier", row.crit_multiplier, 0.0..=FACTOR)?;
    length("speed", row.speed)?;
    within("radius", row.radius, 0.0..=limits::RADIUS)?;
    length("sight", row.sight)?;
    length("home_radius", row.home_radius)?;
    share("resistance", row.resistance)?;
    seconds("revive", row.revive.unwrap_or(0.0))?;
    within("the number of phases", row.phases.len(), 0..=limits::PHASES)?;
    row.phases.iter().try_for_each(|phase| share("a phase's threshold", phase.below))?;
    for skills in row.phases.iter().map(|phase| &phase.skills).chain([&row.skills]) {
        within("the number of skills", skills.len(), 0..=limits::SKILLS)?;
        rows("skills", &tables.skills, skills)?;
    }
    rows("attack", &tables.skills, &row.attack)?;
    rows("buffs", &tables.buffs, &row.buffs)?;
    rows("loot", &tables.loot, &row.loot)?;
    rows("shop", &tables.items, &row.shop)?;
    rows("quests", &tables.quests, &row.quests)
}

fn skill(row: &SkillRow, tables: &Tables) -> Checked {
    amount("cost", row.cost)?;
    seconds("cooldown", row.cooldown)?;
    seconds("period", row.period)?;
    length("range", row.range)?;
    for (name, time) in [("wind_up", row.wind_up), ("channel", row.channel), ("total", row.total)] {
        within(name, time, 0.0..=limits::ACTION_SECONDS)?;
    }
    match row.shape {
        Shape::Single => {}
        Shape::Circle { radius } => length("radius", radius)?,
        Shape::Cone { radius, angle } => {
            length("radius", radius)?;
            within("angle", angle, 0.0..=TAU.next_up())?;
        }
        Shape::Rectangle { width, length: long } => {
            length("width", width)?;
            length("length", long)?;
        }
        Shape::Polygon(ref corners) => {
            corners.as_flattened().iter().try_for_each(|value| length("a corner", value.abs()))?;
        }
    }
    rows("effects", &tables.effects, &row.effects)?;
    rows("combo", &tables.skills, &row.combo)
}

fn effect(row: &EffectRow, tables: &Tables) -> Checked {
    share("chance", row.chance)?;
    match row.effect {
        Effect::Damage { scale, .. } | Effect::Heal { scale, .. } => {
            within("scale", scale, -FACTOR..=FACTOR)
        }
        Effect::Buff(buff) => rows("buff", &tables.buffs, [&buff]),
        Effect::Knockback { distance, speed } | Effect::Dash { distance, speed } => {
            length("distance", distance)?;
            within("speed", speed, if distance > 0.0 { LEAST_SPEED } else { 0.0 }..=limits::LENGTH)
        }
        Effect::Summon { character, count, lifetime } => {
            within("count", count, 0..=limits::SUMMONS)?;
            seconds("lifetime", lifetime.unwrap_or(0.0))?;
            rows("character", &tables.characters, [&character])
        }
        Effect::Bullet(ref bullet) => {
            within("speed", bullet.speed, LEAST_SPEED..=limits::LENGTH)?;
            length("range", bullet.range)?;
            length("radius", bullet.radius)?;
            length("blast", bullet.blast)?;
            within("pierce", bullet.pierce, 0..=limits::PIERCE)?;
            rows("effects", &tables.effects, &bullet.effects)
        }
        Effect::Recall { seconds } => within("seconds", seconds, 0.0..=limits::RECALL_SECONDS),
        Effect::Dispel { .. } | Effect::Custom { .. } => Ok(()),
    }
}

fn modifiers(modifiers: &[Modifier]) -> Checked {
    modifiers.iter().try_for_each(|modifier| within("a modifier", modifier.value, -FACTOR..=FACTOR))
}

fn buff(row: &BuffRow, tables: &Tables) -> Checked {
    seconds("duration", row.duration.unwrap_or(0.0))?;
    seconds("period", row.period)?;
    share("slow", row.slow)?;
    amount("shield", row.shield)?;
    within("max_stacks", row.max_stacks, 1..=u16::MAX)?;
    modifiers(&row.modifiers)?;
    if let Some(aura) = &row.aura {
        length("the aura's radius", aura.radius)?;
        rows("aura", &tables.buffs, [&aura.buff])?;
        if tables.buffs[aura.buff].aura.is_some() {
            return Err("its aura gives a buff that is an aura itself".into());
        }
    }
    let effects = [&row.pulse, &row.on_hit, &row.on_hurt, &row.on_death];
    rows("an effect", &tables.effects, effects.into_iter().flatten())
}

fn item(row: &ItemRow, tables: &Tables) -> Checked {
    amount("price", row.price)?;
    modifiers(&row.modifiers)?;
    rows("effects", &tables.effects, &row.effects)
}

fn loot(row: &LootRow, tables: &Tables) -> Checked {
    within("rolls", row.rolls, 0..=limits::ROLLS)?;
    let total: u64 = row.entries.iter().map(|entry| u64::from(entry.weight)).sum();
    within("the sum of the weights", total, 0..=u64::from(u32::MAX))?;
    rows("item", &tables.items, row.entries.iter().flat_map(|entry| &entry.item))
}

fn quest(row: &QuestRow, tables: &Tables) -> Checked {
    match &row.goal {
        QuestGoal::Kill { character, .. } => rows("character", &tables.characters, [character])?,
        QuestGoal::Collect { item, .. } => rows("item", &tables.items, [item])?,
    }
    rows("after", &tables.quests, &row.after)?;
    rows("items", &tables.items, &row.items)
}

/// Refuses a bullet that leads back to itself, which would multiply without end.
fn bullets_end(tables: &Tables) -> Result<(), BattleError> {
    let fired = |row: &EffectRow| match &row.effect {
        Effect::Bullet(bullet) => bullet.effects.clone(),
        _ => Vec::new(),
    };
    let mut users = vec![0_usize; tables.effects.len()];
    tables.effects.iter().flat_map(|(_, row)| fired(row)).for_each(|id| users[id.index()] += 1);
    let ids = tables.effects.iter().map(|(id, _)| id);
    let mut unused: Vec<_> = ids.filter(|id| users[id.index()] == 0).collect();
    while let Some(id) = unused.pop() {
        for next in fired(&tables.effects[id]) {
            users[next.index()] -= 1;
            unused.extend((users[next.index()] == 0).then_some(next));
        }
    }
    let mut left = tables.effects.iter().filter(|(id, _)| users[id.index()] > 0);
    left.find(|(_, row)| !fired(row).is_empty()).map_or(Ok(()), |(_, row)| {
        let problem = "is fired by a chain of bullets that never ends";
        at(format_args!("effects, row `{}`", row.id), Err(problem.into()))
    })
}
