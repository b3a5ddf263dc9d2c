//! Indices into tables and scenarios.

use retick::State;
use serde::{Deserialize, Serialize};

/// The index of a row in its [`Table`](super::Table).
pub trait RowId: Copy {
    /// The id of the row at `index`, counted from 0.
    fn from_index(index: u16) -> Self;
    /// The row's place in its table, counted from 0.
    fn index(self) -> usize;
}

macro_rules! row_ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(State, Serialize, Deserialize)]
        #[repr(C)]
        pub struct $name(pub u16);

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
    CharacterId,
    /// A row of the skills table.
    SkillId,
    /// A row of the effects table.
    EffectId,
    /// A row of the buffs table.
    BuffId,
    /// A row of the items table.
    ItemId,
    /// A loot table.
    LootId,
    /// A row of the quests table.
    QuestId,
    /// An index into [`Scenario::groups`](super::Scenario::groups).
    GroupId,
}

/// An index into [`Scenario::teams`](super::Scenario::teams).
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, State, Serialize, Deserialize,
)]
#[repr(C)]
pub struct TeamId(pub u8);

/// A set of tags: bit `i` stands for [`Tables::tags`](super::Tables::tags)`[i]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tags(pub u64);

impl Tags {
    /// Whether the two sets share a tag.
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
