//! Indices into tables and scenarios. A load gives each the place that its row has by then.

use retick::State;
use serde::{Deserialize, Serialize, Serializer};

/// The index of a row in its [`Table`](super::Table).
pub trait RowId: Copy {
    /// The id of the row at `index`, counted from 0.
    fn from_index(index: u16) -> Self;
    /// The row's place in its table, counted from 0.
    fn index(self) -> usize;
}

/// What a save calls the portals of a scenario.
pub const PORTALS: &str = "battle::portals";
/// What a save calls the objectives of a scenario.
pub const OBJECTIVES: &str = "battle::objectives";

macro_rules! named {
    ($name:ident in $table:literal) => {
        impl $name {
            /// What a save calls its table, for [`Load::row`](retick::Load::row).
            pub const TABLE: &'static str = $table;
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_newtype_struct(stringify!($name), &retick::relinked(*self).0)
            }
        }
    };
}

macro_rules! row_ids {
    ($($(#[$doc:meta])* $name:ident in $table:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(State, Deserialize)]
        #[repr(C)]
        pub struct $name(#[retick(refers_to = $table)] pub u16);

        named!($name in $table);

        impl RowId for $name {
            fn from_index(index: u16) -> Self {
                Self(index)
            }

            fn index(self) -> usize {
                usize::from(self.0)
            }
        }
    )*};
}

row_ids! {
    /// A row of the characters table.
    CharacterId in "battle::characters",
    /// A row of the skills table.
    SkillId in "battle::skills",
    /// A row of the effects table.
    EffectId in "battle::effects",
    /// A row of the buffs table.
    BuffId in "battle::buffs",
    /// A row of the items table.
    ItemId in "battle::items",
    /// A loot table.
    LootId in "battle::loot",
    /// A row of the quests table.
    QuestId in "battle::quests",
    /// A row of the terrain table.
    TerrainId in "battle::terrain",
    /// An index into [`Scenario::groups`](super::Scenario::groups).
    GroupId in "battle::groups",
}

/// An index into [`Scenario::teams`](super::Scenario::teams).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, State, Deserialize)]
#[repr(C)]
pub struct TeamId(#[retick(refers_to = "battle::teams")] pub u8);

named!(TeamId in "battle::teams");

/// A set of tags: bit `i` stands for [`Tables::tags`](super::Tables::tags)`[i]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tags(pub u64);

impl Tags {
    /// Whether the two sets share a tag.
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
