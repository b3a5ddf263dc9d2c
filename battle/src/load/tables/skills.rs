//! Rows of the skills and effects tables.

use super::cells::{Cells, entries_in};
use super::keys::Keys;
use crate::data::{BulletSpec, Effect, EffectRow, Shape, SkillRow, limits};
use crate::load::bounds::{
    ACTION_SECONDS, AMOUNT, Bounds, EXTENT, FACTOR, LENGTH, OFFSET, SECONDS, SHARE, SIGNED_AMOUNT,
    SPAN,
};
use crate::load::names::{Mistake, choices};
use crate::problem::quoted;
use crate::sheet::Notation;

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
    let row = SkillRow {
        name: cells.text("name").unwrap_or_else(|| id.clone()),
        id,
        was: Vec::new(),
        cost: cells.whole("cost", AMOUNT).unwrap_or(default.cost),
        cooldown: cells.real("cooldown", SECONDS).unwrap_or(default.cooldown),
        range: cells.real("range", LENGTH).unwrap_or(default.range),
        wind_up: cells.real("wind_up", ACTION_SECONDS).unwrap_or(default.wind_up),
        channel: cells.real("channel", ACTION_SECONDS).unwrap_or(default.channel),
        period: cells.real("period", Bounds(SPAN.0, ACTION_SECONDS.1)).unwrap_or(default.period),
        total: cells.real("total", ACTION_SECONDS).unwrap_or(default.total),
        interruptible: cells.flag("interruptible").unwrap_or(default.interruptible),
        aim: cells.choice("aim").unwrap_or(default.aim),
        shape: shape_type.map_or(default.shape, |shape_type| shape(shape_type, cells)),
        filter: cells.choice("filter").unwrap_or(default.filter),
        cap: cells.whole("cap", AMOUNT).unwrap_or(default.cap),
        effects: cells.references("effects", &keys.effects),
        combo: cells.reference("combo", &keys.skills),
        extra: cells.extra(),
    };
    if shape_type.is_some() {
        cells.warn_of_unused("this shape");
    }
    row
}

fn needed(cells: &mut Cells<'_>, column: &str, bounds: Bounds, why: &str) -> f32 {
    cells.require(column, why);
    cells.real(column, bounds).unwrap_or(1.0)
}

fn shape(shape_type: ShapeType, cells: &mut Cells<'_>) -> Shape {
    let mut size = |column, bounds| needed(cells, column, bounds, "for this shape");
    match shape_type {
        ShapeType::Single => Shape::Single,
        ShapeType::Circle => Shape::Circle { radius: size("radius", EXTENT) },
        ShapeType::Cone => Shape::Cone {
            radius: size("radius", EXTENT),
            angle: size("angle", Bounds(1.0, 360.0)) / 360.0 * std::f32::consts::TAU,
        },
        ShapeType::Rectangle => {
            Shape::Rectangle { width: size("width", EXTENT), length: size("length", EXTENT) }
        }
        ShapeType::Polygon => {
            let mut written = 0;
            let corners = cells.list("points", entries_in, |cells, entry, notation| {
                written += 1;
                cells.accept("points", corner(entry, notation))
            });
            if written < 3 {
                cells
                    .reject("points", "needs three or more corners: `0 0 | 4 -2 | 4 2`".to_owned());
            }
            Shape::Polygon(corners)
        }
    }
}

/// Reads `4 -2`, or `(4, -2)`.
fn corner(entry: &str, notation: Notation) -> Result<[f32; 2], Mistake> {
    let number = |text: &str| Ok::<_, Mistake>(OFFSET.check(notation.real(text)?)? as f32);
    match entry.trim_matches(['(', ')']).split_whitespace().collect::<Vec<_>>()[..] {
        [ahead, right] => Ok([number(ahead.trim_end_matches(','))?, number(right)?]),
        _ => Err(format!("{} is not two numbers with a space between", quoted(entry)).into()),
    }
}

pub(super) fn effect(id: String, cells: &mut Cells<'_>, keys: &Keys) -> EffectRow {
    let default = EffectRow::default();
    let effect_type = cells.choice("type");
    let row = EffectRow {
        id,
        was: Vec::new(),
        effect: effect_type.map_or(default.effect, |chosen| what_it_does(chosen, cells, keys)),
        on: cells.choice("on").unwrap_or(default.on),
        chance: cells.real("chance", SHARE).unwrap_or(default.chance),
        extra: cells.extra(),
    };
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
            Effect::Damage { amount, scale, pure: cells.flag("pure").unwrap_or(false) }
        }
        EffectType::Heal => {
            let (amount, scale) = strength(cells);
            Effect::Heal { amount, scale }
        }
        EffectType::Buff => Effect::Buff(cells.needed("buff", &keys.buffs, WHY)),
        EffectType::Dispel => {
            cells.require("tags", WHY);
            let tags = cells.tags("tags", &keys.tags);
            Effect::Dispel { tags, count: cells.whole("count", AMOUNT).unwrap_or(0) }
        }
        EffectType::Knockback => Effect::Knockback {
            distance: needed(cells, "distance", LENGTH, WHY),
            speed: needed(cells, "speed", EXTENT, WHY),
        },
        EffectType::Dash => Effect::Dash {
            distance: needed(cells, "distance", EXTENT, WHY),
            speed: needed(cells, "speed", EXTENT, WHY),
        },
        EffectType::Summon => Effect::Summon {
            character: cells.needed("character", &keys.characters, WHY),
            count: cells.whole("count", Bounds(1.0, limits::SUMMONS.into())).unwrap_or(1),
            lifetime: cells.real("seconds", SPAN),
        },
        EffectType::Bullet => {
            let default = BulletSpec::default();
            let (radius, pierce) = (limits::RADIUS.into(), limits::PIERCE.into());
            cells.require("effects", WHY);
            Effect::Bullet(BulletSpec {
                speed: cells.real("speed", EXTENT).unwrap_or(default.speed),
                range: cells.real("distance", EXTENT).unwrap_or(default.range),
                radius: cells.real("radius", Bounds(0.0, radius)).unwrap_or(default.radius),
                homing: cells.flag("homing").unwrap_or(default.homing),
                pierce: cells.whole("pierce", Bounds(0.0, pierce)).unwrap_or(default.pierce),
                blast: cells.real("blast", LENGTH).unwrap_or(default.blast),
                filter: cells.choice("filter").unwrap_or(default.filter),
                effects: cells.references("effects", &keys.effects),
            })
        }
        EffectType::Recall => {
            let seconds = Bounds(SPAN.0, limits::RECALL_SECONDS.into());
            Effect::Recall { seconds: needed(cells, "seconds", seconds, WHY) }
        }
        EffectType::Custom => {
            cells.require("custom", WHY);
            Effect::Custom {
                name: cells.text("custom").unwrap_or_default(),
                amount: cells.whole("amount", SIGNED_AMOUNT).unwrap_or(0),
            }
        }
    }
}

fn strength(cells: &mut Cells<'_>) -> (i32, f32) {
    if !cells.is_filled("scale") {
        cells.require("amount", "unless `scale` is given");
    }
    (cells.whole("amount", AMOUNT).unwrap_or(0), cells.real("scale", FACTOR).unwrap_or(0.0))
}
