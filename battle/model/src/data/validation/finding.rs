//! One thing that validation has found, and its place in the tables.

use retick::Escaped;

use crate::data::{Row, RowId, Table, Tables};

/// One of the eight tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TableKind {
    /// `characters.csv`.
    Characters,
    /// `skills.csv`.
    Skills,
    /// `effects.csv`.
    Effects,
    /// `buffs.csv`.
    Buffs,
    /// `items.csv`.
    Items,
    /// `loot.csv`.
    Loot,
    /// `quests.csv`.
    Quests,
    /// `terrain.csv`.
    Terrain,
}

impl TableKind {
    /// The name of its file or sheet.
    pub fn name(self) -> &'static str {
        ["characters", "skills", "effects", "buffs", "items", "loot", "quests", "terrain"]
            [self as usize]
    }

    /// The id of one of its rows.
    pub fn id(self, tables: &Tables, row: usize) -> &str {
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
            Self::Terrain => key(&tables.terrain, row),
        }
    }
}

/// What is wrong or doubtful in one cell.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finding {
    /// The table.
    pub table: TableKind,
    /// The row, counted from 0.
    pub row: usize,
    /// In a loot table, the outcome that it is about.
    pub entry: Option<usize>,
    /// The column, as designers name it.
    pub column: &'static str,
    /// What is the matter.
    pub message: String,
}

impl Finding {
    pub(super) fn new(table: TableKind, row: usize, column: &'static str, message: String) -> Self {
        Self { table, row, entry: None, column, message }
    }
}

/// Takes the findings one by one, since bad tables can have millions.
pub type Sink<'a> = &'a mut dyn FnMut(Finding);

/// A user's text as a message shows it: in backticks, and cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((cut, _)) => format!("`{}…`", Escaped(&text[..cut])),
        None => format!("`{}`", Escaped(text)),
    }
}
