//! Checking what a request says against the limits.

use crate::{
    api::{Properties, Refusal, RefusalKind, Setup},
    limits,
};

pub(crate) fn refuse<T>(error: RefusalKind, message: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal { error, message: message.into() })
}

pub(super) fn word(field: &str, text: &str) -> Result<(), Refusal> {
    if (1..=limits::NAME_BYTES).contains(&text.len()) && !text.contains(char::is_control) {
        return Ok(());
    }
    let limit = limits::NAME_BYTES;
    let message = format!("`{field}` takes 1 to {limit} bytes, with no control character");
    refuse(RefusalKind::Invalid, message)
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
    let bytes = properties.iter().map(|(key, value)| key.len() + value.len()).sum();
    size(field, bytes, limits::PROPERTY_BYTES)
}

pub(super) fn setup(setup: &Setup) -> Result<(), Refusal> {
    word("game", &setup.game)?;
    range("tick_rate", setup.tick_rate.into(), 1, limits::TICK_RATE.into())?;
    range("max_players", setup.max_players.into(), 1, limits::ROOM_PLAYERS.into())?;
    if !setup.max_players.is_multiple_of(setup.teams.max(1)) {
        let message =
            format!("{} players do not make {} equal teams", setup.max_players, setup.teams);
        return refuse(RefusalKind::Invalid, message);
    }
    properties("properties", &setup.properties)
}
