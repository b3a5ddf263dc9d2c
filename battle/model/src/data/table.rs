//! Tables of rows, and the set of them that a battle runs on.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

use super::{
    BuffId, BuffRow, CharacterId, CharacterRow, EffectId, EffectRow, ItemId, ItemRow, LootId,
    LootRow, QuestId, QuestRow, Reach, RowId, SkillId, SkillRow, TerrainRow, limits,
};

/// The cells of a row under columns that the battle does not know, for users' own systems.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Extra {
    /// Each cell in a form that does not depend on how its file was saved: a fraction is in its
    /// shortest form, with a decimal point.
    values: BTreeMap<String, String>,
    /// The cells that were typed in another form than that.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    typed: BTreeMap<String, String>,
}

impl Extra {
    /// Sets the cell under `column`. Readers give headers in lower case.
    pub fn insert(&mut self, column: impl Into<String>, text: impl Into<String>) {
        let column = column.into();
        self.typed.remove(&column);
        self.values.insert(column, text.into());
    }

    /// Sets a cell that was typed as `text` and stands for `value`, as `7,5%` does for `0.075`.
    pub fn insert_typed(&mut self, column: &str, text: &str, value: String) {
        let differs = text != value;
        self.insert(column, value);
        self.typed.extend(differs.then(|| (column.to_owned(), text.to_owned())));
    }

    /// What the cell under `column` stands for, however it was typed.
    pub fn value(&self, column: &str) -> Option<&str> {
        self.values.get(column).map(String::as_str)
    }

    /// The cell under `column` as it was typed, unless it is blank or there is no such column.
    pub fn text(&self, column: &str) -> Option<&str> {
        self.typed.get(column).map(String::as_str).or_else(|| self.value(column))
    }

    /// The cell under `column`, if it holds a finite number in the notation of its sheet.
    pub fn number(&self, column: &str) -> Option<f32> {
        self.value(column)?.parse().ok().filter(|number: &f32| number.is_finite())
    }

    /// The cell under `column`, if it holds `true` or `false`. A file may have them in any case.
    pub fn flag(&self, column: &str) -> Option<bool> {
        self.value(column)?.parse().ok()
    }

    /// Each column and its cell as it was typed, in the order of the columns' names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.keys().filter_map(|column| Some((column.as_str(), self.text(column)?)))
    }
}

/// A row of a [`Table`].
pub trait Row {
    /// The type of its index.
    type Id: RowId;
    /// The text by which other rows refer to it.
    fn key(&self) -> &str;
    /// The keys that it had before, by which saves may know it.
    fn former_keys(&self) -> &[String] {
        &[]
    }
}

macro_rules! rows {
    ($($row:ty => $id:ty,)*) => {$(
        impl Row for $row {
            type Id = $id;

            fn key(&self) -> &str {
                &self.id
            }

            fn former_keys(&self) -> &[String] {
                &self.was
            }
        }
    )*};
}

rows! {
    CharacterRow => CharacterId,
    SkillRow => SkillId,
    EffectRow => EffectId,
    BuffRow => BuffId,
    ItemRow => ItemId,
    LootRow => LootId,
    QuestRow => QuestId,
}

/// Rows of one type, indexed by their ids. Indexing with an id of other tables may panic.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Table<R>(Vec<R>);

impl<R: Row> Table<R> {
    /// Adds a row and returns its id.
    ///
    /// # Panics
    /// If the table already holds [`limits::ROWS`] rows.
    pub fn push(&mut self, row: R) -> R::Id {
        assert!(self.0.len() < limits::ROWS, "a table holds at most {} rows", limits::ROWS);
        self.0.push(row);
        R::Id::from_index((self.0.len() - 1) as u16)
    }

    /// The row with this id.
    pub fn get(&self, id: R::Id) -> Option<&R> {
        self.0.get(id.index())
    }

    /// The id of the row whose `id` cell is `key`. This scans the table, so keep the result.
    pub fn find(&self, key: &str) -> Option<R::Id> {
        self.iter().find(|(_, row)| row.key() == key).map(|(id, _)| id)
    }

    /// Each row with its id, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (R::Id, &R)> {
        self.0.iter().enumerate().map(|(index, row)| (R::Id::from_index(index as u16), row))
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<R> From<Vec<R>> for Table<R> {
    fn from(rows: Vec<R>) -> Self {
        Self(rows)
    }
}

impl<R: Row> Index<R::Id> for Table<R> {
    type Output = R;

    fn index(&self, id: R::Id) -> &R {
        &self.0[id.index()]
    }
}

impl<R: Row> IndexMut<R::Id> for Table<R> {
    fn index_mut(&mut self, id: R::Id) -> &mut R {
        &mut self.0[id.index()]
    }
}

/// Every table of a game.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tables {
    /// What units are.
    pub characters: Table<CharacterRow>,
    /// Attacks and other skills.
    pub skills: Table<SkillRow>,
    /// What skills, bullets, buffs and items do.
    pub effects: Table<EffectRow>,
    /// Lasting changes to a unit.
    pub buffs: Table<BuffRow>,
    /// What heroes carry.
    pub items: Table<ItemRow>,
    /// What the dead drop.
    pub loot: Table<LootRow>,
    /// What NPCs ask for.
    pub quests: Table<QuestRow>,
    /// The name of each bit of a [`Tags`](super::Tags).
    pub tags: Vec<String>,
    /// What the ground does.
    #[serde(default, skip_serializing_if = "Table::is_empty")]
    pub terrain: Table<TerrainRow>,
}

impl Tables {
    /// A hash of every value, users' own columns included. It is the same on every platform, and
    /// however a number was spelt.
    pub fn digest(&self) -> u64 {
        let mut plain = self.clone();
        macro_rules! strip {
            ($($table:ident)*) => {$(
                for row in &mut plain.$table.0 {
                    row.extra.typed.clear();
                    // The column that these come from is among the row's own, and counts there.
                    row.was.clear();
                }
            )*};
        }
        strip!(characters skills effects buffs items loot quests);
        plain.terrain.0.iter_mut().for_each(|row| row.extra.typed.clear());
        let has_later_fields = !self.terrain.is_empty()
            || self.characters.0.iter().any(|row| row.flies || row.stealth || row.detection != 0.0)
            || self.skills.0.iter().any(|row| row.reaches != Reach::Both);
        digest(&plain, has_later_fields)
    }

    /// A hash of how users' own cells were typed, which [`Extra::text`] shows and
    /// [`digest`](Self::digest) does not. It is 0 if each was typed in its shortest form.
    pub(crate) fn spelling_digest(&self) -> u64 {
        let mut typed = Vec::new();
        macro_rules! gather {
            ($($table:ident)*) => {$(typed.extend(self.$table.0.iter().map(|row| &row.extra.typed));)*};
        }
        gather!(characters skills effects buffs items loot quests terrain);
        if typed.iter().all(|cells| cells.is_empty()) { 0 } else { digest(&typed, false) }
    }
}

/// Replays hold these digests. So a new variant goes at the end of its enum, and a new field is
/// skipped while it has its default.
///
/// Postcard does not say which fields it wrote, so one that is not skipped could pass for the start of
/// the next. A value that `has_later_fields` is therefore hashed with the names of its fields.
pub(super) fn digest(value: &impl Serialize, has_later_fields: bool) -> u64 {
    let bytes = match has_later_fields {
        true => cbor4ii::serde::to_vec(Vec::new(), value).expect("CBOR encodes every row"),
        false => postcard::to_stdvec(value).expect("postcard encodes every row"),
    };
    twox_hash::XxHash3_64::oneshot(&bytes)
}

impl retick::Constant for Tables {
    fn name() -> String {
        "battle::Tables".into()
    }

    fn digest(&self) -> u64 {
        Tables::digest(self)
    }
}
