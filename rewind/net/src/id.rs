//! Identifiers. In JSON they are hexadecimal strings, since JavaScript cannot hold 64-bit numbers.

use std::{fmt, num::ParseIntError, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

macro_rules! hex_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u64);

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
    RoomId
}
hex_id! {
    /// A person, the same in every room. Within a match the game sees a `PlayerId` instead.
    UserId
}
hex_id! {
    /// The digest of a game's rules. Players meet only if theirs are equal.
    Digest
}

impl Digest {
    /// The digest of a game's rules as they are now.
    pub fn of(game: &impl retick_rewind::Game) -> Self {
        Self(retick_rewind::rules_of(game).digest())
    }
}
