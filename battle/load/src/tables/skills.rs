//! Rows of the skills and effects tables.

use super::cells::{Cells, entries_in};
use super::keys::Keys;
use super::schema::REACHES;
use crate::names::{Choice, Mistake, choices};
use crate::problem::quoted;
use crate::sheet::Notation;
use retick_battle_model::data::{BulletSpec, Effect, EffectRow, Reach, Shape, SkillRow};

#[derive(Clone, Copy)]
enum ShapeType {
    Single,
    Circle,
    Cone,
    Rectangle,
    Polygon,
}

#[derive(Clone, Copy)]
enum EffectType {
    Damage,
    Heal,
    Buff,
    Dispel,
    Knockback,
    Dash,
    Summon,
    Bullet,
    Recall,
    Custom,
}

choices! {
    Reach { "both" => Both, "ground" => Ground, "air" => Air }
    ShapeType {
        "single" => Single, "circle" => Circle, "cone" => Cone,
        "rectangle" => Rectangle, "polygon" => Polygon,
    }
    EffectType {
        "damage" => Damage, "heal" => Heal, "buff" => Buff, "dispel" => Dispel,
        "knockback" => Knockback, "dash" => Dash, "summon" => Summon, "bullet" => Bullet,
        "recall" => Recall, "custom" => Custom,
    }
}

pub(super) fn skill(id: String, cells: &mut Cells<'_>, keys: &Keys) -> SkillRow {
    let default = SkillRow::default();
    let shape_type = match cells.is_filled("shape") {
        true => cells.choice("shape"),
        false => Some(ShapeType::Single),
    };
    let row = filled!(SkillRow {
        name: cells.text("name").unwrap_or_else(|| id.clone()),
        id,
        was: cells.former_ids(),
        cost: cells.whole("cost").unwrap_or(default.cost),
        cooldown: cells.real("cooldown").unwrap_or(default.cooldown),
        range: cells.real("range").unwrap_or(default.range),
        wind_up: cells.real("wind_up").unwrap_or(default.wind_up),
        channel: cells.real("channel").unwrap_or(default.channel),
        period: cells.real("period").unwrap_or(default.period),
        total: cells.real("total").unwrap_or(default.total),
        interruptible: cells.flag("interruptible").unwrap_or(default.interruptible),
        aim: cells.choice("aim").unwrap_or(default.aim),
        shape: shape_type.map_or(default.shape, |shape_type| shape(shape_type, cells)),
        filter: cells.choice("filter").unwrap_or(default.filter),
        reaches: cells.shared(REACHES, |text, _| Reach::choose(text)).unwrap_or(default.reaches),
        cap: cells.whole("cap").unwrap_or(default.cap),
        effects: cells.references("effects", &keys.effects),
        combo: cells.reference("combo", &keys.skills),
        extra: cells.extra(),
    });
    if shape_type.is_some() {
        cells.warn_of_unused("this shape");
    }
    row
}

fn needed(cells: &mut Cells<'_>, column: &str, why: &str) -> f32 {
    cells.require(column, why);
    cells.real(column).unwrap_or(1.0)
}

fn shape(shape_type: ShapeType, cells: &mut Cells<'_>) -> Shape {
    let mut size = |column| needed(cells, column, "for this shape");
    match shape_type {
        ShapeType::Single => Shape::Single,
        ShapeType::Circle => Shape::Circle { radius: size("radius") },
        ShapeType::Cone => Shape::Cone {
            radius: size("radius"),
            angle: size("angle") / 360.0 * std::f32::consts::TAU,
        },
        ShapeType::Rectangle => Shape::Rectangle { width: size("width"), length: size("length") },
        ShapeType::Polygon => {
            cells.require("points", "for this shape, as in `0 0 | 4 -2 | 4 2`");
            Shape::Polygon(cells.list("points", entries_in, |cells, entry, notation| {
                cells.accept("points", corner(entry, notation))
            }))
        }
    }
}

/// Reads `4 -2`, or `(4, -2)`.
fn corner(entry: &str, notation: Notation) -> Result<[f32; 2], Mistake> {
    let number = |text: &str| notation.real(text).map(|number| number as f32);
    match entry.trim_matches(['(', ')']).split_whitespace().collect::<Vec<_>>()[..] {
        [ahead, right] => Ok([number(ahead.trim_end_matches(','))?, number(right)?]),
        _ => Err(format!("{} is not two numbers with a space between", quoted(entry)).into()),
    }
}

pub(super) fn effect(id: String, cells: &mut Cells<'_>, keys: &Keys) -> EffectRow {
    let default = EffectRow::default();
    let effect_type = cells.choice("type");
    let row = filled!(EffectRow {
        id,
        was: cells.former_ids(),
        effect: effect_type.map_or(default.effect, |chosen| what_it_does(chosen, cells, keys)),
        on: cells.choice("on").unwrap_or(default.on),
        chance: cells.real("chance").unwrap_or(default.chance),
        extra: cells.extra(),
    });
    if effect_type.is_some() {
        cells.warn_of_unused("this type of effect");
    }
    row
}

fn what_it_does(effect_type: EffectType, cells: &mut Cells<'_>, keys: &Keys) -> Effect {
    const WHY: &str = "for this type of effect";
    match effect_type {
        EffectType::Damage => {
            let (amount, scale) = strength(cells);
            Effect::damage(amount, scale, cells.flag("pure").unwrap_or(false))
        }
        EffectType::Heal => {
            let (amount, scale) = strength(cells);
            Effect::heal(amount, scale)
        }
        EffectType::Buff => Effect::Buff(cells.needed("buff", &keys.buffs, WHY)),
        EffectType::Dispel => {
            cells.require("tags", WHY);
            let tags = cells.tags("tags", &keys.tags);
            Effect::dispel(tags, cells.whole("count").unwrap_or(0))
        }
        EffectType::Knockback => {
            Effect::knockback(needed(cells, "distance", WHY), needed(cells, "speed", WHY))
        }
        EffectType::Dash => {
            Effect::dash(needed(cells, "distance", WHY), needed(cells, "speed", WHY))
        }
        EffectType::Summon => Effect::summon(
            cells.needed("character", &keys.characters, WHY),
            cells.whole("count").unwrap_or(1),
            cells.real("seconds"),
        ),
        EffectType::Bullet => {
            let default = BulletSpec::default();
            cells.require("effects", WHY);
            Effect::Bullet(filled!(BulletSpec {
                speed: cells.real("speed").unwrap_or(default.speed),
                range: cells.real("distance").unwrap_or(default.range),
                radius: cells.real("radius").unwrap_or(default.radius),
                homing: cells.flag("homing").unwrap_or(default.homing),
                pierce: cells.whole("pierce").unwrap_or(default.pierce),
                blast: cells.real("blast").unwrap_or(default.blast),
                filter: cells.choice("filter").unwrap_or(default.filter),
                effects: cells.references("effects", &keys.effects),
            }))
        }
        EffectType::Recall => Effect::recall(needed(cells, "seconds", WHY)),
        EffectType::Custom => {
            cells.require("custom", WHY);
            Effect::custom(
                cells.text("custom").unwrap_or_default(),
                cells.whole("amount").unwrap_or(0),
            )
        }
    }
}

fn strength(cells: &mut Cells<'_>) -> (i32, f32) {
    if !cells.is_filled("scale") {
        cells.require("amount", "unless `scale` is given");
    }
    (cells.whole("amount").unwrap_or(0), cells.real("scale").unwrap_or(0.0))
}
