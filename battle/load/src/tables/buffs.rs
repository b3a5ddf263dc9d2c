//! Rows of the buffs table, and the modifiers that items have too.

use super::cells::{Cells, entries_in};
use super::keys::Keys;
use crate::names::{Choice, Mistake};
use crate::problem::quoted;
use crate::sheet::{Notation, canonical_name, to_ascii};
use retick_battle_model::data::{Aura, BuffRow, Filter, Layer, Modifier, Operation, Stat};

pub(super) fn buff(id: String, cells: &mut Cells<'_>, keys: &Keys) -> BuffRow {
    let default = BuffRow::default();
    let is_permanent = cells.says("duration", "permanent");
    if cells.is_filled("pulse") {
        cells.require("period", "for a buff with a `pulse`");
    }
    let row = filled!(BuffRow {
        name: cells.text("name").unwrap_or_else(|| id.clone()),
        id,
        was: cells.former_ids(),
        duration: if is_permanent { None } else { cells.real("duration") },
        modifiers: modifiers(cells),
        statuses: cells.choices("statuses"),
        slow: cells.real("slow").unwrap_or(default.slow),
        shield: cells.whole("shield").unwrap_or(default.shield),
        period: cells.real("period").unwrap_or(default.period),
        pulse: cells.references("pulse", &keys.effects),
        stacking: cells.choice("stacking").unwrap_or(default.stacking),
        max_stacks: cells.whole("max_stacks").unwrap_or(default.max_stacks),
        refresh_duration: cells.flag("refresh_duration").unwrap_or(default.refresh_duration),
        refresh_period: cells.flag("refresh_period").unwrap_or(default.refresh_period),
        tags: cells.tags("tags", &keys.tags),
        immune: cells.tags("immune", &keys.tags),
        aura: aura(cells, keys),
        on_hit: cells.references("on_hit", &keys.effects),
        on_hurt: cells.references("on_hurt", &keys.effects),
        on_death: cells.references("on_death", &keys.effects),
        extra: cells.extra(),
    });
    cells.warn_of_unused("a buff with no `aura`");
    row
}

fn aura(cells: &mut Cells<'_>, keys: &Keys) -> Option<Aura> {
    if !cells.is_filled("aura") || cells.says("aura", "none") {
        return None;
    }
    cells.require("aura_radius", "for a buff with an `aura`");
    let radius = cells.real("aura_radius").unwrap_or(1.0);
    let filter = cells.choice("aura_filter").unwrap_or(Filter::Allies);
    Some(filled!(Aura { radius, filter, buff: cells.reference("aura", &keys.buffs)? }))
}

pub(super) fn modifiers(cells: &mut Cells<'_>) -> Vec<Modifier> {
    cells.list("modifiers", entries_in, |cells, entry, notation| {
        cells.accept("modifiers", modifier(entry, notation))
    })
}

/// Reads `power +5`, `speed -20%`, `armour = 0` or `base health +50`.
fn modifier(entry: &str, notation: Notation) -> Result<Modifier, Mistake> {
    let entry: String = entry.chars().map(to_ascii).collect();
    let Some(at) = entry.find(['+', '-', '=']) else {
        let forms = "`power +5`, `speed -20%`, `armour = 0` or `base health +50`";
        return Err(format!("{} is not like {forms}", quoted(&entry)).into());
    };
    let (name, sign, digits) =
        (canonical_name(&entry[..at]), &entry[at..=at], entry[at + 1..].trim());
    let (layer, name) =
        name.strip_prefix("base_").map_or((Layer::Current, &*name), |name| (Layer::Base, name));
    let stat = Stat::choose(name)?;
    let is_chance = matches!(stat, Stat::CritChance | Stat::Resistance);
    // For these, `2,500` may mean thousands whatever the sheet's decimal mark.
    let is_whole = matches!(stat, Stat::Health | Stat::Mana | Stat::Power | Stat::Armour);
    let notation = if is_whole && !digits.ends_with('%') { Notation::Mixed } else { notation };
    let value = notation.real(&format!("{}{digits}", sign.trim_matches('=')))?;
    let operation = match (sign, digits.ends_with('%')) {
        ("=", true) if !is_chance => {
            return Err(format!("`{name}` cannot be set to a percentage").into());
        }
        ("=", _) => Operation::Override,
        // Whoever writes `crit_chance +5%` means five points, not a twentieth more.
        (_, true) if !is_chance => Operation::Percent,
        _ => Operation::Flat,
    };
    Ok(filled!(Modifier { stat, operation, layer, value: value as f32 }))
}
