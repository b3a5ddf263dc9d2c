//! The names of the indexes and counters that several kinds of work share.

use super::tokens::Origin;
use crate::{UserId, id::ProcessId};

pub(super) const ROOMS: &str = "rooms";
/// Those in rooms and those who search.
pub(super) const PEOPLE: &str = "people";
pub(super) const SEARCHERS: &str = "searchers";

pub(super) fn rooms_of(origin: Origin) -> String {
    format!("rooms-of:{:016x}", u64::from_le_bytes(origin))
}

pub(super) fn guests_of(origin: Origin) -> String {
    format!("guests-of:{:016x}", u64::from_le_bytes(origin))
}

/// The rooms that anyone may join, of one game type or of all.
pub(super) fn public(game: Option<&str>) -> String {
    game.map_or_else(|| "public".to_owned(), |game| format!("public:{game}"))
}

/// The empty rooms that a user created.
pub(super) fn abandoned_by(user: UserId) -> String {
    format!("abandoned-by:{user}")
}

pub(super) fn vacancies(pool: &str) -> String {
    format!("vacancies:{pool}")
}

/// As an index, a relay's rooms with their digests. As a counter, the sum of the digests, which
/// tells the relay in one read whether anything has changed.
pub(super) fn hosted_by(relay: ProcessId) -> String {
    format!("hosted-by:{relay}")
}

pub(super) fn rooms_at(relay: ProcessId) -> String {
    format!("rooms-at:{relay}")
}

pub(super) fn seats_at(relay: ProcessId) -> String {
    format!("seats-at:{relay}")
}

/// The referees of a game type who would take another match.
pub(super) fn free_referees(game: &str) -> String {
    format!("free-referees:{game}")
}

pub(super) fn unrefereed(game: &str) -> String {
    format!("unrefereed:{game}")
}

pub(super) fn refereed_by(referee: ProcessId) -> String {
    format!("refereed-by:{referee}")
}
