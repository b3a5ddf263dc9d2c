//! The range of each number in a row, the length of its lists, and the rows that it refers to.

use super::finding::{Finding, Sink, TableKind};
use crate::data::bounds::{
    ACTION_SECONDS, AMOUNT, Bounds, COUNT, EXTENT, FACTOR, LENGTH, OFFSET, SECONDS, SHARE,
    SIGNED_AMOUNT, SPAN,
};
use crate::data::{
    BuffRow, CharacterRow, Effect, EffectRow, ItemRow, LootRow, Modifier, Operation, QuestGoal,
    QuestRow, Row, RowId, Shape, SkillRow, Stat, Table, Tables, TerrainRow, limits,
};
use crate::map::TerrainKind;

pub(super) fn check(tables: &Tables, found: Sink<'_>) {
    let mut cells = Cells { table: TableKind::Characters, row: 0, entry: None, found };
    cells.each(TableKind::Characters, &tables.characters, tables, character);
    cells.each(TableKind::Skills, &tables.skills, tables, skill);
    cells.each(TableKind::Effects, &tables.effects, tables, effect);
    cells.each(TableKind::Buffs, &tables.buffs, tables, buff);
    cells.each(TableKind::Items, &tables.items, tables, item);
    cells.each(TableKind::Loot, &tables.loot, tables, loot);
    cells.each(TableKind::Quests, &tables.quests, tables, quest);
    cells.each(TableKind::Terrain, &tables.terrain, tables, terrain);
}

/// The row that is being checked.
struct Cells<'a> {
    table: TableKind,
    row: usize,
    entry: Option<usize>,
    found: Sink<'a>,
}

impl Cells<'_> {
    fn each<R: Row>(
        &mut self,
        kind: TableKind,
        table: &Table<R>,
        tables: &Tables,
        check: fn(&R, &Tables, &mut Self),
    ) {
        (self.table, self.row, self.entry) = (kind, 0, None);
        self.at_most("id", table.len(), limits::ROWS, "rows");
        for (id, row) in table.iter() {
            (self.row, self.entry) = (id.index(), None);
            check(row, tables, self);
        }
    }

    fn reject(&mut self, column: &'static str, message: String) {
        let Self { table, row, entry, .. } = *self;
        (self.found)(Finding { table, row, entry, column, message });
    }

    fn whole(&mut self, column: &'static str, number: impl Into<f64>, bounds: Bounds) {
        bounds.admit(number.into()).unwrap_or_else(|message| self.reject(column, message));
    }

    fn real(&mut self, column: &'static str, number: impl Into<Option<f32>>, bounds: Bounds) {
        if let Some(Err(message)) = number.into().map(|number| bounds.admit_f32(number)) {
            self.reject(column, message);
        }
    }

    fn at_most(&mut self, column: &'static str, count: usize, limit: usize, things: &str) {
        if count > limit {
            self.reject(column, format!("has {count} {things}; the limit is {limit}"));
        }
    }

    fn refers<'a, R: Row<Id: 'a>>(
        &mut self,
        column: &'static str,
        table: &Table<R>,
        ids: impl IntoIterator<Item = &'a R::Id>,
    ) {
        if let Some(id) = ids.into_iter().find(|id| id.index() >= table.len()) {
            self.reject(column, format!("refers to number {} of {}", id.index(), table.len()));
        }
    }
}

fn character(row: &CharacterRow, tables: &Tables, cells: &mut Cells<'_>) {
    cells.whole("health", row.health, COUNT);
    cells.whole("mana", row.mana, AMOUNT);
    cells.whole("mana_regen", row.mana_regen, AMOUNT);
    cells.whole("power", row.power, AMOUNT);
    cells.whole("armour", row.armour, AMOUNT);
    cells.real("crit_chance", row.crit_chance, SHARE);
    cells.real("crit_multiplier", row.crit_multiplier, Bounds(1.0, 100.0));
    cells.real("speed", row.speed, LENGTH);
    cells.real("radius", row.radius, Bounds(EXTENT.0, limits::RADIUS.into()));
    cells.real("sight", row.sight, LENGTH);
    cells.real("detection", row.detection, LENGTH);
    cells.real("home_radius", row.home_radius, LENGTH);
    cells.real("resistance", row.resistance, SHARE);
    cells.real("revive", row.revive, SECONDS);
    cells.whole("bounty", row.bounty, AMOUNT);

    cells.at_most("phases", row.phases.len(), limits::PHASES, "phases");
    row.phases.iter().for_each(|phase| cells.real("phases", phase.below, SHARE));
    if let Some([a, b]) = row.phases.windows(2).find(|pair| pair[0].below <= pair[1].below) {
        let message = match a.below == b.below {
            true => format!("has two phases that start at {}", a.below),
            false => "must go from the highest share of health to the lowest".to_owned(),
        };
        cells.reject("phases", message);
    }
    let phases = row.phases.iter().map(|phase| ("phases", &phase.skills));
    for (column, skills) in phases.chain([("skills", &row.skills)]) {
        cells.at_most(column, skills.len(), limits::SKILLS, "skills");
        cells.refers(column, &tables.skills, skills);
    }
    cells.refers("attack", &tables.skills, &row.attack);
    cells.refers("buffs", &tables.buffs, &row.buffs);
    cells.refers("loot", &tables.loot, &row.loot);
    cells.refers("shop", &tables.items, &row.shop);
    cells.refers("quests", &tables.quests, &row.quests);
}

fn skill(row: &SkillRow, tables: &Tables, cells: &mut Cells<'_>) {
    cells.whole("cost", row.cost, AMOUNT);
    cells.real("cooldown", row.cooldown, SECONDS);
    cells.real("range", row.range, LENGTH);
    cells.real("wind_up", row.wind_up, ACTION_SECONDS);
    cells.real("channel", row.channel, ACTION_SECONDS);
    cells.real("period", row.period, Bounds(SPAN.0, ACTION_SECONDS.1));
    cells.real("total", row.total, ACTION_SECONDS);
    match row.shape {
        Shape::Single => {}
        Shape::Circle { radius } => cells.real("radius", radius, EXTENT),
        Shape::Cone { radius, angle } => {
            cells.real("radius", radius, EXTENT);
            // Radians do not come back as exactly the degrees that they were made from.
            cells.real("angle", (angle.to_degrees() * 1e3).round() / 1e3, Bounds(1.0, 360.0));
        }
        Shape::Rectangle { width, length } => {
            cells.real("width", width, EXTENT);
            cells.real("length", length, EXTENT);
        }
        Shape::Polygon(ref corners) => {
            if corners.len() < 3 {
                cells.reject("points", "needs three or more corners".to_owned());
            }
            corners.as_flattened().iter().for_each(|&value| cells.real("points", value, OFFSET));
        }
    }
    cells.whole("cap", row.cap, AMOUNT);
    cells.refers("effects", &tables.effects, &row.effects);
    cells.refers("combo", &tables.skills, &row.combo);
}

fn effect(row: &EffectRow, tables: &Tables, cells: &mut Cells<'_>) {
    cells.real("chance", row.chance, SHARE);
    match row.effect {
        Effect::Damage { amount, scale, .. } | Effect::Heal { amount, scale } => {
            cells.whole("amount", amount, AMOUNT);
            cells.real("scale", scale, FACTOR);
        }
        Effect::Buff(buff) => cells.refers("buff", &tables.buffs, [&buff]),
        Effect::Dispel { count, .. } => cells.whole("count", count, AMOUNT),
        Effect::Knockback { distance, speed } => {
            cells.real("distance", distance, LENGTH);
            cells.real("speed", speed, if distance == 0.0 { LENGTH } else { EXTENT });
        }
        Effect::Dash { distance, speed } => {
            cells.real("distance", distance, EXTENT);
            cells.real("speed", speed, EXTENT);
        }
        Effect::Summon { character, count, lifetime } => {
            cells.refers("character", &tables.characters, [&character]);
            cells.whole("count", count, Bounds(1.0, limits::SUMMONS.into()));
            cells.real("seconds", lifetime, SPAN);
        }
        Effect::Bullet(ref bullet) => {
            cells.real("speed", bullet.speed, EXTENT);
            cells.real("distance", bullet.range, EXTENT);
            cells.real("radius", bullet.radius, Bounds(0.0, limits::RADIUS.into()));
            cells.whole("pierce", bullet.pierce, Bounds(0.0, limits::PIERCE.into()));
            cells.real("blast", bullet.blast, LENGTH);
            cells.refers("effects", &tables.effects, &bullet.effects);
        }
        Effect::Recall { seconds } => {
            cells.real("seconds", seconds, Bounds(SPAN.0, limits::RECALL_SECONDS.into()));
        }
        Effect::Custom { amount, .. } => cells.whole("amount", amount, SIGNED_AMOUNT),
    }
}

fn modifiers(modifiers: &[Modifier], cells: &mut Cells<'_>) {
    for modifier in modifiers {
        let is_chance = matches!(modifier.stat, Stat::CritChance | Stat::Resistance);
        let bounds = match (modifier.operation, is_chance) {
            (Operation::Override, true) => SHARE,
            (Operation::Override, false) => AMOUNT,
            (Operation::Flat, true) => Bounds(-1.0, 1.0),
            (Operation::Flat, false) => SIGNED_AMOUNT,
            (Operation::Percent, _) => Bounds(-1.0, FACTOR.1),
        };
        cells.real("modifiers", modifier.value, bounds);
    }
}

fn buff(row: &BuffRow, tables: &Tables, cells: &mut Cells<'_>) {
    cells.real("duration", row.duration, SPAN);
    modifiers(&row.modifiers, cells);
    cells.real("slow", row.slow, SHARE);
    cells.whole("shield", row.shield, AMOUNT);
    cells.real("period", row.period, if row.pulse.is_empty() { SECONDS } else { SPAN });
    cells.whole("max_stacks", row.max_stacks, Bounds(1.0, 10_000.0));
    if let Some(aura) = &row.aura {
        cells.real("aura_radius", aura.radius, EXTENT);
        cells.refers("aura", &tables.buffs, [&aura.buff]);
    }
    cells.refers("pulse", &tables.effects, &row.pulse);
    cells.refers("on_hit", &tables.effects, &row.on_hit);
    cells.refers("on_hurt", &tables.effects, &row.on_hurt);
    cells.refers("on_death", &tables.effects, &row.on_death);
}

fn item(row: &ItemRow, tables: &Tables, cells: &mut Cells<'_>) {
    cells.whole("price", row.price, AMOUNT);
    modifiers(&row.modifiers, cells);
    cells.refers("effects", &tables.effects, &row.effects);
}

fn loot(row: &LootRow, tables: &Tables, cells: &mut Cells<'_>) {
    cells.whole("rolls", row.rolls, Bounds(1.0, limits::ROLLS.into()));
    for (at, entry) in row.entries.iter().enumerate() {
        cells.entry = Some(at);
        cells.whole("weight", entry.weight, Bounds(0.0, 1_000_000.0));
        cells.refers("item", &tables.items, &entry.item);
    }
    cells.at_most("id", row.entries.len(), limits::LOOT_ENTRIES, "rows");
    if row.entries.iter().map(|entry| entry.weight).max() == Some(0) {
        cells.reject("weight", "is 0 in every row of this loot table".to_owned());
    }
}

fn quest(row: &QuestRow, tables: &Tables, cells: &mut Cells<'_>) {
    let (QuestGoal::Kill { count, .. } | QuestGoal::Collect { count, .. }) = row.goal;
    match &row.goal {
        QuestGoal::Kill { character, .. } => cells.refers("kill", &tables.characters, [character]),
        QuestGoal::Collect { item, .. } => cells.refers("collect", &tables.items, [item]),
    }
    cells.whole("count", count, COUNT);
    cells.refers("after", &tables.quests, &row.after);
    cells.whole("gold", row.gold, AMOUNT);
    cells.refers("items", &tables.items, &row.items);
}

fn terrain(row: &TerrainRow, _: &Tables, cells: &mut Cells<'_>) {
    let (least, most) = (TerrainKind::SLOWEST, TerrainKind::FASTEST);
    // No walker is ever on terrain that stops it, so a designer may well write 0 there.
    if !((least..=most).contains(&row.speed) || row.stops_walkers && row.speed == 0.0) {
        let remedy = "to keep walkers out, put `walkers` under `stops`";
        cells.reject("speed", format!("{} is not from {least} to {most}; {remedy}", row.speed));
    }
}
