//! How a character is drawn. No rule reads it.

use retick_battle_model::data::CharacterRow;

use crate::names::{Choice, Mistake, choices};
use crate::problem::quoted;

/// The columns of the characters table. A game may be using these names for columns of its own, so
/// their cells are kept as the game's are, and nowhere else.
pub(crate) const COLOUR: &str = "colour";
pub(crate) const SHAPE: &str = "shape";
pub(crate) const LABEL: &str = "label";

/// What a character's `colour`, `shape` and `label` cells say, where they can be read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Appearance<'a> {
    /// Red, green and blue.
    pub colour: Option<[u8; 3]>,
    /// The outline of its body.
    pub shape: Option<BodyShape>,
    /// A short text to write on it.
    pub label: Option<&'a str>,
}

/// The outline of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyShape {
    /// A disc.
    Circle,
    /// An arrowhead that points ahead.
    Triangle,
    /// A square with a side to the front.
    Square,
    /// A square with a corner to the front.
    Diamond,
    /// Five sides.
    Pentagon,
    /// Six sides.
    Hexagon,
    /// A star with four points.
    Star,
    /// A toothed disc.
    Gear,
}

choices! {
    BodyShape {
        "circle" => Circle, "triangle" => Triangle, "square" => Square, "diamond" => Diamond,
        "pentagon" => Pentagon, "hexagon" => Hexagon, "star" => Star, "gear" => Gear,
    }
}

#[derive(Clone, Copy)]
struct Rgb(u32);

impl Choice for Rgb {
    const NAMES: &[(&str, Self)] = &[
        ("red", Self(0xff6459)),
        ("orange", Self(0xff9a47)),
        ("yellow", Self(0xffcf5c)),
        ("green", Self(0x63d98a)),
        ("teal", Self(0x45dcd0)),
        ("blue", Self(0x4cb3ff)),
        ("purple", Self(0xb88cff)),
        ("pink", Self(0xff86c8)),
        ("brown", Self(0xa9784f)),
        ("white", Self(0xf4f6fb)),
        ("grey", Self(0x8992a6)),
        ("black", Self(0x20242e)),
    ];
}

impl<'a> Appearance<'a> {
    /// That of a character.
    pub fn of(row: &'a CharacterRow) -> Self {
        let cell = |column| row.extra.text(column).filter(|text| !crate::tables::is_blank(text));
        Self {
            colour: cell(COLOUR).and_then(|text| colour_in(text).ok()),
            shape: cell(SHAPE).and_then(|text| BodyShape::choose(text).ok()),
            label: cell(LABEL),
        }
    }
}

/// Reads `#4cb3ff`, with or without its `#`, or a colour's name.
pub(crate) fn colour_in(text: &str) -> Result<[u8; 3], Mistake> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let Rgb(rgb) = match u32::from_str_radix(digits, 16) {
        Ok(rgb) if is_hex => Rgb(rgb),
        _ => Rgb::choose(text).map_err(|_| {
            let names = Vec::from_iter(Rgb::NAMES.iter().map(|(name, _)| *name)).join(", ");
            format!("{} is neither like `#4cb3ff` nor one of {names}", quoted(text))
        })?,
    };
    let [_, red, green, blue] = rgb.to_be_bytes();
    Ok([red, green, blue])
}
