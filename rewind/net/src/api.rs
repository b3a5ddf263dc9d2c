//! The hall's requests and answers, as they are written in JSON. `docs/hosting.md` lists the routes.

use std::{collections::BTreeMap, fmt, net::SocketAddr};

use retick::{Rules, printable};
use retick_rewind::Game;
use serde::{Deserialize, Serialize};

use crate::{Digest, PlayerId, RoomId, UserId, limits};

/// Named values that mean something to the game alone, such as the map.
pub type Properties = BTreeMap<String, String>;

/// A backend's request for a token for one of its users.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Login {
    pub(crate) user: String,
    pub(crate) name: String,
    pub(crate) ttl_seconds: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GuestLogin {
    pub(crate) name: String,
    pub(crate) key: Option<String>,
}

/// Proof of who someone is, until it expires.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Credentials {
    /// Who it is.
    pub user: UserId,
    /// Goes in the `Authorization` header, after `Bearer `.
    pub token: String,
    /// When the token expires, in seconds since the Unix epoch.
    pub expires_at: u64,
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credentials").field("user", &self.user).finish_non_exhaustive()
    }
}

/// The right to one connection to a relay.
#[derive(Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ticket {
    /// The relay's address.
    pub relay: SocketAddr,
    /// A netcode connect token, in Base64. It holds the connection's keys.
    pub token: String,
    /// Goes up each time that the match moves to another relay.
    #[serde(default)]
    pub epoch: u32,
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ticket").field("relay", &self.relay).finish_non_exhaustive()
    }
}

/// What is played in a room. Searches meet only if theirs are equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Setup {
    /// The game type, in the game's own words.
    pub game: String,
    /// The digest of the rules.
    pub rules: Digest,
    /// Ticks a second.
    pub tick_rate: u32,
    /// The most players.
    pub max_players: u32,
    /// The number of teams, all of one size, or 0 for free-for-all.
    #[serde(default)]
    pub teams: u32,
    /// All else that a client needs in order to build the game.
    #[serde(default)]
    pub properties: Properties,
}

impl Setup {
    /// A free-for-all with no properties.
    pub fn new(game: impl Into<String>, rules: Digest, tick_rate: u32, max_players: u32) -> Self {
        let properties = Properties::new();
        Self { game: game.into(), rules, tick_rate, max_players, teams: 0, properties }
    }
}

/// A setup in an answer. A request with an unknown field has a typing mistake, whereas an answer
/// with one is from a newer hall.
#[derive(Deserialize)]
#[serde(remote = "Setup")]
struct ShownSetup {
    game: String,
    rules: Digest,
    tick_rate: u32,
    max_players: u32,
    teams: u32,
    properties: Properties,
}

/// The parts of a game's rules, by name. Where the room and the joiner have both given theirs, a
/// refusal for other rules names the parts that differ. In JSON it is opaque Base64.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RuleParts(#[serde(with = "base64_text")] Vec<u8>);

impl RuleParts {
    /// The parts of a game's rules. They are left out if they would take up much of a request.
    pub fn of(game: &impl Game) -> Self {
        let bytes = postcard::to_stdvec(&retick_rewind::rules_of(game)).unwrap_or_default();
        Self(if bytes.len() <= limits::REQUEST_BYTES / 2 { bytes } else { Vec::new() })
    }

    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The rules, if they have this digest.
    #[cfg_attr(not(feature = "server"), allow(dead_code))]
    pub(crate) fn rules(&self, digest: Digest) -> Option<Rules> {
        postcard::from_bytes(&self.0).ok().filter(|rules: &Rules| rules.digest() == digest.0)
    }
}

/// A request to create a room and be its owner.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NewRoom {
    /// What is played.
    pub setup: Setup,
    /// Makes the room private: it is not listed, and joining takes this password.
    pub password: Option<String>,
    /// The game's own data about the owner. In JSON it is Base64.
    #[serde(default, with = "base64_text")]
    pub data: Vec<u8>,
    /// The parts of the setup's rules.
    #[serde(default, skip_serializing_if = "RuleParts::is_empty")]
    pub rule_parts: RuleParts,
}

impl NewRoom {
    /// A public room.
    pub fn new(setup: Setup) -> Self {
        Self { setup, password: None, data: Vec::new(), rule_parts: RuleParts::default() }
    }
}

impl fmt::Debug for NewRoom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewRoom").field("setup", &self.setup).finish_non_exhaustive()
    }
}

/// A request to join a room, before or during its match.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Join {
    /// The digest of the joiner's rules.
    pub rules: Digest,
    /// The password of a private room, or the invitation to one made by matching.
    pub password: Option<String>,
    /// The team wanted, from 0. Without one it is the smallest.
    pub team: Option<u32>,
    /// Whether only to watch.
    #[serde(default)]
    pub spectator: bool,
    /// The game's own data about the player. In JSON it is Base64.
    #[serde(default, with = "base64_text")]
    pub data: Vec<u8>,
    /// The parts of the joiner's rules.
    #[serde(default, skip_serializing_if = "RuleParts::is_empty")]
    pub rule_parts: RuleParts,
}

impl Join {
    /// To play, on any team.
    pub fn new(rules: Digest) -> Self {
        Self {
            rules,
            password: None,
            team: None,
            spectator: false,
            data: Vec::new(),
            rule_parts: RuleParts::default(),
        }
    }
}

impl fmt::Debug for Join {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Join").field("rules", &self.rules).finish_non_exhaustive()
    }
}

/// A request to be matched with others.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Search {
    /// What is played.
    pub setup: Setup,
    /// The fewest players to start with. Without it, the most.
    pub min_players: Option<u32>,
    /// Whether a running room will do, and whether a new one may be filled later.
    #[serde(default)]
    pub fill: bool,
    /// How long to search, up to 600 s. Without it, 60 s.
    pub timeout_seconds: Option<u32>,
    /// The friends to stay with.
    pub party: Option<Party>,
    /// What a game's own matcher goes by, such as a rating.
    #[serde(default)]
    pub attributes: Properties,
    /// The game's own data about the player. In JSON it is Base64.
    #[serde(default, with = "base64_text")]
    pub data: Vec<u8>,
    /// The parts of the setup's rules.
    #[serde(default, skip_serializing_if = "RuleParts::is_empty")]
    pub rule_parts: RuleParts,
}

impl Search {
    /// A search, alone, for a full new room.
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            min_players: None,
            fill: false,
            timeout_seconds: None,
            party: None,
            attributes: Properties::new(),
            data: Vec::new(),
            rule_parts: RuleParts::default(),
        }
    }
}

/// Friends who get one room and one team. Each of them searches, with the same code and size.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Party {
    /// A word that only the friends know.
    pub code: String,
    /// How many they are.
    pub size: u32,
}

impl Party {
    /// The party of `size` players who all give `code`.
    pub fn new(code: impl Into<String>, size: u32) -> Self {
        Self { code: code.into(), size }
    }
}

/// A referee's report that it is there, and its request for matches.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg(feature = "server")]
pub(crate) struct RefereeCall {
    pub(crate) game: String,
    /// The most matches that it follows at once.
    pub(crate) max_matches: u32,
    /// Those that it follows now.
    pub(crate) rooms: Vec<RoomId>,
}

/// A room as the hall shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Room {
    /// Its id.
    pub id: RoomId,
    /// What is played.
    #[serde(deserialize_with = "ShownSetup::deserialize")]
    pub setup: Setup,
    /// Who may start, change and dismiss it. A room made by matching has no owner.
    pub owner: Option<UserId>,
    /// Whether joining takes a password. A room made by matching is private.
    pub private: bool,
    /// The password of a room made by matching. Only its players are shown it, to pass on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invitation: Option<String>,
    /// Whether its match has started.
    pub running: bool,
    /// Who is in it, in the order of joining.
    pub members: Vec<Member>,
}

/// Someone in a room.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Member {
    /// Who it is.
    pub user: UserId,
    /// The name given at login.
    pub name: String,
    /// The seat, by which the game knows this member. With teams, `player % teams` is the team.
    pub player: PlayerId,
    /// The team, if the room has teams and this member plays.
    pub team: Option<u32>,
    /// Whether this member only watches.
    pub spectator: bool,
    /// False from dropping until returning.
    pub present: bool,
}

/// Where someone stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Status {
    /// Who asked.
    pub user: UserId,
    /// The room that they are in.
    pub room: Option<Room>,
    /// Whether they are searching.
    pub searching: bool,
    /// What happened after the cursor that was asked with, up to the last 64 events.
    pub events: Vec<HallEvent>,
    /// The cursor to ask with next.
    pub cursor: u64,
}

/// Something that a member is told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum HallEvent {
    /// Someone came into the room.
    Joined(Member),
    /// Someone left it, or their seat ran out.
    Left(Member),
    /// Someone is not heard from. The seat is held.
    Dropped(Member),
    /// Someone who had dropped is back.
    Returned(Member),
    /// The room has new properties or a new owner.
    Changed,
    /// The match has started: connect to the relay.
    Started,
    /// The owner dismissed the room.
    Dismissed,
    /// The match is over, and the room is gone.
    Ended,
    /// A search found nobody in time.
    TimedOut,
    /// A search was cancelled, perhaps by another of the party.
    Cancelled,
    /// A search was ended because no room could be made for it, as when the server is full.
    Refused(Refusal),
    /// The match is void, since the players' states differed with no majority. `Ended` follows.
    Void,
    /// An event that a newer hall has.
    #[serde(other)]
    Other,
}

/// Why the hall said no.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{}", printable(.message))]
#[non_exhaustive]
pub struct Refusal {
    /// The kind, for a program.
    pub error: RefusalKind,
    /// The cause, for a person.
    pub message: String,
    /// Whether the cause is likely to pass in moments, so that the request should be made again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retry: bool,
}

impl Refusal {
    pub(crate) fn new(error: RefusalKind, message: impl Into<String>) -> Self {
        Self { error, message: message.into(), retry: false }
    }
}

/// The kinds of [`Refusal`], each with its HTTP status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RefusalKind {
    /// 400: the request cannot be read, or a value is out of range.
    Invalid,
    /// 401: the token or the secret is missing or wrong.
    Unauthorized,
    /// 401: the token has expired.
    Expired,
    /// 403: it takes the owner, a member, the password, or guest login.
    Forbidden,
    /// 404: there is no such room or route.
    NotFound,
    /// 409: it does not fit the state of the room or of the asker.
    Conflict,
    /// 409: the rules differ from the room's.
    Rules,
    /// 409: the room or the team has no seat left.
    Full,
    /// 413: the body is too large.
    TooLarge,
    /// 429: too many requests.
    TooFast,
    /// 503: the server is full or is shutting down, its store or its relays cannot be reached, or
    /// the caller's address has all that it may.
    Unavailable,
    /// A kind that a newer hall has.
    #[serde(other)]
    Other,
}

mod base64_text {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub(super) fn serialize<S: Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
        let text = String::deserialize(from)?;
        BASE64_STANDARD
            .decode(text)
            .map_err(|_| D::Error::custom("`data` or `rule_parts` is not Base64"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_may_have_new_events_and_fields_and_a_request_may_not() {
        let setup = r#"{"game":"g","rules":"1","tick_rate":60,"max_players":2,"teams":0,
            "properties":{},"region":"north"}"#;
        let status = format!(
            r#"{{"user":"1","searching":false,"cursor":2,
            "events":[{{"event":"kicked","by":"2"}},{{"event":"started"}}],
            "room":{{"id":"1","setup":{setup},"private":false,"running":true,"members":[]}}}}"#
        );
        let status: Status = serde_json::from_str(&status).unwrap();
        assert_eq!(status.events, [HallEvent::Other, HallEvent::Started]);
        assert_eq!(status.room.unwrap().setup, Setup::new("g", Digest(1), 60, 2));
        assert!(serde_json::from_str::<Setup>(setup).is_err());
    }
}
