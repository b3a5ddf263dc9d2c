//! Turns sheets into [`Tables`], and finds every mistake in them in one pass.

/// A row with these fields set, in this order. Rows can gain columns, so no other crate has their literal.
macro_rules! filled {
    (@ $field:ident) => { $field };
    (@ $field:ident $value:expr) => { $value };
    ($Row:ty { $($field:ident $(: $value:expr)?),* $(,)? }) => {{
        let mut row = <$Row>::default();
        $(row.$field = filled!(@ $field $($value)?);)*
        row
    }};
}

mod binder;
mod buffs;
mod cells;
mod characters;
mod columns;
mod edits;
mod folder;
mod items;
mod keys;
mod loot;
mod schema;
mod skills;
mod terrain;

use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use crate::origins::Origins;
use crate::problem::Problems;
use binder::Binder;
use cells::Value;
pub(crate) use cells::is_blank;
pub use edits::CellEdit;
use folder::Folder;
use keys::Keys;
use retick_battle_model::data::Tables;
use retick_battle_model::data::validation::TableKind;
use retick_battle_model::map::Files;
#[cfg(test)]
pub(super) use schema::SCHEMAS;

/// Tables that were read from files and found sound.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableFiles {
    /// The tables.
    pub tables: Tables,
    /// What deserves a second look.
    pub warnings: Problems,
    /// The files that were read, unless they were given as bytes.
    pub files: Vec<PathBuf>,
    /// Where each row was written.
    pub origins: Origins,
    as_read: InOrder<&'static str, Vec<InOrder<String, Value>>>,
}

/// Pairs that are serialised as a map, in their order.
#[derive(Clone, Debug)]
struct InOrder<K, V>(Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for InOrder<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl TableFiles {
    /// Reads the tables in a folder, or in its subfolder `tables`, or in one workbook. A table
    /// is a CSV file or a workbook with its name, or a sheet with its name in any workbook.
    ///
    /// # Errors
    ///
    /// Every mistake in every table, each with its file, row and column.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::load_from(&Files::default(), path)
    }

    /// As [`load`](Self::load), with the folder or workbook looked for among these files.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn load_from(files: &Files, path: impl AsRef<Path>) -> Result<Self, Problems> {
        Self::load_edited(files, path.as_ref(), &[])
    }

    pub(crate) fn load_edited(
        files: &Files,
        path: &Path,
        edits: &[CellEdit],
    ) -> Result<Self, Problems> {
        let mut problems = Problems::default();
        let folder = Folder::read(files, path, &mut problems)?;
        Self::bind(folder, edits, problems)
    }

    /// Reads tables from memory, such as a game's packed assets: each file's name, and its bytes.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn from_bytes<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<Self, Problems> {
        Self::from_bytes_edited(&Vec::from_iter(files), &[])
    }

    pub(crate) fn from_bytes_edited(
        files: &[(&str, &[u8])],
        edits: &[CellEdit],
    ) -> Result<Self, Problems> {
        let (mut folder, mut problems) = (Folder::default(), Problems::default());
        folder.add(files, &mut problems)?;
        Self::bind(folder, edits, problems)
    }

    /// The filled cells as they were understood, for showing: a map from each table's name to its
    /// rows, and each row a map from column to value.
    pub fn as_read(&self) -> impl Serialize {
        &self.as_read
    }

    fn bind(
        mut folder: Folder,
        edits: &[CellEdit],
        mut problems: Problems,
    ) -> Result<Self, Problems> {
        for edit in edits {
            edit.apply(&mut folder.found).unwrap_or_else(|problem| problems.push(problem));
        }
        let keys = &Keys::new(&folder.found);
        let mut binder = Binder::new(&folder.found, keys, problems);
        let mut tables = filled!(Tables {
            characters: binder.table(
                TableKind::Characters,
                &keys.characters,
                characters::character,
            ),
            skills: binder.table(TableKind::Skills, &keys.skills, skills::skill),
            effects: binder.table(TableKind::Effects, &keys.effects, skills::effect),
            buffs: binder.table(TableKind::Buffs, &keys.buffs, buffs::buff),
            items: binder.table(TableKind::Items, &keys.items, items::item),
            loot: binder.loot(),
            quests: binder.table(TableKind::Quests, &keys.quests, items::quest),
            terrain: binder.table(TableKind::Terrain, &keys.terrain, terrain::terrain),
            tags: keys.tags.all().to_vec(),
        });
        binder.validate(&mut tables);
        let origins = Origins { rows: binder.row_numbers().into(), scenario: None };
        let as_read = binder.as_read.into_iter();
        let as_read = as_read.map(|(name, rows)| (name, rows.into_iter().map(InOrder).collect()));
        let (tables, warnings) = binder.problems.finish(tables)?;
        Ok(Self {
            tables,
            warnings,
            files: folder.files.clone(),
            origins,
            as_read: InOrder(as_read.collect()),
        })
    }
}
