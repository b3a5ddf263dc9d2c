//! Identifiers. In JSON they are hexadecimal strings, since JavaScript cannot hold 64-bit numbers.

use std::{fmt, num::ParseIntError, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

macro_rules! hex_id {
    ($(#[$doc:meta])* $vis:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name($vis u64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:016x}", self.0)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({self})", stringify!($name))
            }
        }

        impl FromStr for $name {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<Self, ParseIntError> {
                u64::from_str_radix(text.trim(), 16).map(Self)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                text.parse().map_err(|_| D::Error::custom("expected up to 16 hexadecimal digits"))
            }
        }
    };
}

hex_id! {
    /// A room, in the hall and on its relay.
    pub RoomId
}
hex_id! {
    /// A person, the same in every room. Within a match the game sees a `PlayerId` instead.
    pub UserId
}
#[cfg(feature = "server")]
hex_id! {
    /// One run of a relay or of a referee. A restarted process is a new one.
    pub(crate) ProcessId
}
hex_id! {
    /// The digest of a game's rules. Players meet only if theirs are equal.
    pub Digest
}

/// An id that nobody can guess.
#[cfg(feature = "server")]
pub(crate) fn random() -> u64 {
    u64::from_le_bytes(renetcode::generate_random_bytes())
}

impl Digest {
    /// The digest of a game's rules as they are now.
    pub fn of(game: &impl retick_rewind::Game) -> Self {
        Self(retick_rewind::rules_of(game).digest())
    }
}
