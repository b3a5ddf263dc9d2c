//! One thing that validation has found, and its place in the tables.

use crate::data::{Row, RowId, Table, Tables};

/// One of the seven tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TableKind {
    Characters,
    Skills,
    Effects,
    Buffs,
    Items,
    Loot,
    Quests,
}

impl TableKind {
    pub(crate) fn name(self) -> &'static str {
        ["characters", "skills", "effects", "buffs", "items", "loot", "quests"][self as usize]
    }

    /// The id of one of its rows.
    pub(crate) fn id(self, tables: &Tables, row: usize) -> &str {
        fn key<R: Row>(table: &Table<R>, row: usize) -> &str {
            table[R::Id::from_index(row as u16)].key()
        }
        match self {
            Self::Characters => key(&tables.characters, row),
            Self::Skills => key(&tables.skills, row),
            Self::Effects => key(&tables.effects, row),
            Self::Buffs => key(&tables.buffs, row),
            Self::Items => key(&tables.items, row),
            Self::Loot => key(&tables.loot, row),
            Self::Quests => key(&tables.quests, row),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) table: TableKind,
    /// Counted from 0.
    pub(crate) row: usize,
    /// In a loot table, the outcome that it is about.
    pub(crate) entry: Option<usize>,
    pub(crate) column: &'static str,
    pub(crate) message: String,
}

impl Finding {
    pub(super) fn new(table: TableKind, row: usize, column: &'static str, message: String) -> Self {
        Self { table, row, entry: None, column, message }
    }
}

/// Takes the findings one by one, since bad tables can have millions.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(Finding);
