//! Checking what a request says against the limits.

use unicode_width::UnicodeWidthChar;

use crate::{
    api::{Properties, Refusal, RefusalKind, Setup},
    limits,
};

pub(crate) fn refuse<T>(error: RefusalKind, message: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::new(error, message))
}

/// Refuses for a cause that will pass.
pub(crate) fn put_off<T>(message: &str) -> Result<T, Refusal> {
    Err(Refusal { retry: true, ..Refusal::new(RefusalKind::Unavailable, message) })
}

pub(super) fn word(field: &str, text: &str) -> Result<(), Refusal> {
    if (1..=limits::NAME_BYTES).contains(&text.len()) && !text.contains(char::is_control) {
        return Ok(());
    }
    let limit = limits::NAME_BYTES;
    let message = format!("`{field}` takes 1 to {limit} bytes, with no control character");
    refuse(RefusalKind::Invalid, message)
}

/// A word that other people are shown.
pub(super) fn label(field: &str, text: &str) -> Result<(), Refusal> {
    word(field, text)?;
    // Right-to-left names need these marks, which override nothing.
    let is_mark = |character| matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}');
    let fault = match text.chars().find(|&c| retick::is_unprintable(c) && !is_mark(c)) {
        Some(character) => {
            format!("holds U+{:04X}, which breaks or reverses text", u32::from(character))
        }
        None if text.chars().all(is_blank) => "has no character that can be seen".to_owned(),
        None => return Ok(()),
    };
    refuse(RefusalKind::Invalid, format!("`{field}` {fault}"))
}

/// White space, what takes no room, as a combining mark does, and what takes room but is empty: the
/// Hangul filler, the empty Braille cell, and the marks of annotations and of a missing object.
fn is_blank(character: char) -> bool {
    character.is_whitespace()
        || character.width() == Some(0)
        || matches!(u32::from(character), 0x115f | 0x2800 | 0xfff0..=0xfffc)
}

pub(super) fn range(field: &str, value: u64, least: u64, most: u64) -> Result<(), Refusal> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    refuse(RefusalKind::Invalid, format!("`{field}` must be from {least} to {most}, not {value}"))
}

fn size(field: &str, bytes: usize, limit: usize) -> Result<(), Refusal> {
    if bytes <= limit {
        return Ok(());
    }
    refuse(RefusalKind::Invalid, format!("`{field}` takes at most {limit} bytes, not {bytes}"))
}

pub(super) fn data(data: &[u8]) -> Result<(), Refusal> {
    size("data", data.len(), limits::PLAYER_DATA_BYTES)
}

pub(super) fn properties(field: &str, properties: &Properties) -> Result<(), Refusal> {
    let (count, limit) = (properties.len(), limits::PROPERTIES);
    if count > limit {
        let message = format!("`{field}` takes at most {limit} entries, not {count}");
        return refuse(RefusalKind::Invalid, message);
    }
    let bytes = properties.iter().map(|(key, value)| key.len() + value.len()).sum();
    size(field, bytes, limits::PROPERTY_BYTES)
}

pub(super) fn setup(setup: &Setup) -> Result<(), Refusal> {
    label("game", &setup.game)?;
    range("tick_rate", setup.tick_rate.into(), 1, limits::TICK_RATE.into())?;
    range("max_players", setup.max_players.into(), 1, limits::ROOM_PLAYERS.into())?;
    if !setup.max_players.is_multiple_of(setup.teams.max(1)) {
        let message =
            format!("{} players do not make {} equal teams", setup.max_players, setup.teams);
        return refuse(RefusalKind::Invalid, message);
    }
    properties("properties", &setup.properties)
}
