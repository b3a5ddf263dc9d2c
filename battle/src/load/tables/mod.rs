//! Turns sheets into [`Tables`], and finds every mistake in them in one pass.

mod buffs;
mod cells;
mod characters;
mod cycles;
mod doubts;
mod folder;
mod items;
mod keys;
mod schema;
mod skills;

use std::path::Path;

use serde::{Serialize, Serializer};

use crate::data::{Effect, LootRow, RowId, Table, Tables};
use crate::load::names::Names;
use crate::problem::{Problems, quoted};
use crate::sheet::Sheet;
use cells::{Cells, Value};
use folder::{Folder, Found};
use keys::Keys;
pub(super) use schema::SCHEMAS;
use schema::{BUFFS, CHARACTERS, EFFECTS, ITEMS, LOOT, QUESTS, SKILLS};

/// Tables that were read from files and found sound.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableFiles {
    /// The tables.
    pub tables: Tables,
    /// What deserves a second look.
    pub warnings: Problems,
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
        let mut problems = Problems::default();
        let folder = Folder::read(path.as_ref(), &mut problems)?;
        Self::bind(&folder, problems)
    }

    /// Reads tables from memory, such as a game's packed assets: each file's name, and its bytes.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn from_bytes<'a>(
        files: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<Self, Problems> {
        let (mut folder, mut problems) = (Folder::default(), Problems::default());
        for (name, bytes) in files {
            folder.add(name, bytes, &mut problems);
        }
        Self::bind(&folder, problems)
    }

    /// The filled cells as they were understood, for showing: a map from each table's name to its
    /// rows, and each row a map from column to value.
    #[doc(hidden)]
    pub fn as_read(&self) -> impl Serialize {
        &self.as_read
    }

    fn bind(folder: &Folder, problems: Problems) -> Result<Self, Problems> {
        let keys = &Keys::new(&folder.0);
        let mut binder = Binder { found: &folder.0, keys, problems, as_read: Vec::new() };
        let (characters, character_rows) =
            binder.table(CHARACTERS, &keys.characters, characters::character);
        let (skills, skill_rows) = binder.table(SKILLS, &keys.skills, skills::skill);
        let (effects, effect_rows) = binder.table(EFFECTS, &keys.effects, skills::effect);
        let (buffs, buff_rows) = binder.table(BUFFS, &keys.buffs, buffs::buff);
        let (items, _) = binder.table(ITEMS, &keys.items, items::item);
        let loot = binder.loot(LOOT);
        let (quests, quest_rows) = binder.table(QUESTS, &keys.quests, items::quest);

        let one = |id: Option<u16>| id.into_iter().map(usize::from).collect();
        binder.refuse_cycles(SKILLS, "combo", &keys.skills, &skill_rows, |at| {
            one(skills[at].combo.map(|id| id.0))
        });
        binder.refuse_cycles(QUESTS, "after", &keys.quests, &quest_rows, |at| {
            one(quests[at].after.map(|id| id.0))
        });
        binder.refuse_cycles(EFFECTS, "effects", &keys.effects, &effect_rows, |at| match &effects
            [at]
            .effect
        {
            Effect::Bullet(bullet) => bullet.effects.iter().map(|id| id.index()).collect(),
            _ => Vec::new(),
        });
        for (buff, &row) in buffs.iter().zip(&buff_rows) {
            let given = buff.aura.map(|aura| &buffs[aura.buff.index()]);
            if let Some(given) = given.filter(|given| given.aura.is_some()) {
                let message = format!("{} has an aura too; auras cannot chain", quoted(&given.id));
                binder.reject(BUFFS, row, "aura", message);
            }
        }

        let tables = Tables {
            characters: characters.into(),
            skills: skills.into(),
            effects: effects.into(),
            buffs: buffs.into(),
            items: items.into(),
            loot,
            quests: quests.into(),
            tags: keys.tags.all().to_vec(),
        };
        // After a mistake, some values are only stand-ins.
        if binder.problems.error_count() == 0 {
            for ((_, character), &row) in tables.characters.iter().zip(&character_rows) {
                binder.doubt(CHARACTERS, row, doubts::character(character, &tables));
            }
            for ((_, skill), &row) in tables.skills.iter().zip(&skill_rows) {
                binder.doubt(SKILLS, row, doubts::skill(skill, &tables));
            }
        }
        let (tables, warnings) = binder.problems.finish(tables)?;
        Ok(Self { tables, warnings, as_read: InOrder(binder.as_read) })
    }
}

/// Reads one table after another. A table is named by its place in [`SCHEMAS`].
struct Binder<'a> {
    found: &'a [Found; 7],
    keys: &'a Keys,
    problems: Problems,
    as_read: Vec<(&'static str, Vec<InOrder<String, Value>>)>,
}

impl Binder<'_> {
    fn each_row(&mut self, table: usize, mut read: impl FnMut(String, &mut Cells<'_>)) {
        let (schema, mut as_read) = (&SCHEMAS[table], Vec::new());
        let known = schema.columns();
        if let Some(sheet @ Sheet { rows, columns, .. }) = self.found[table].sheet() {
            for row in rows {
                let mut cells = Cells::new(sheet, row, &known, &mut self.problems);
                for column in schema.required().filter(|name| columns.iter().any(|c| c == name)) {
                    cells.require(column, "in every row");
                }
                read(cells.id(), &mut cells);
                as_read.push(InOrder(cells.values));
            }
        }
        self.as_read.push((schema.name, as_read));
    }

    /// The rows of a table with one row for each id, and where each stands in its sheet.
    fn table<R>(
        &mut self,
        table: usize,
        ids: &Names,
        read: fn(String, &mut Cells<'_>, &Keys) -> R,
    ) -> (Vec<R>, Vec<u32>) {
        let (keys, mut rows, mut numbers) = (self.keys, Vec::new(), Vec::new());
        self.each_row(table, |id, cells| {
            let index = ids.get(&id);
            if let Some(first) = index.and_then(|index| numbers.get(index)) {
                cells.reject("id", format!("{} is already the id of row {first}", quoted(&id)));
            }
            // A row with no id of its own is left out, but its other mistakes are still found.
            let row = read(id, cells, keys);
            if index == Some(rows.len()) {
                rows.push(row);
                numbers.push(cells.number());
            }
        });
        (rows, numbers)
    }

    fn loot(&mut self, table: usize) -> Table<LootRow> {
        let keys = self.keys;
        let mut all: Vec<_> = keys.loot.all().iter().map(|id| (items::Loot::new(id), 0)).collect();
        self.each_row(table, |id, cells| match keys.loot.get(&id) {
            Some(index) => {
                all[index].0.add(cells, keys);
                all[index].1 = cells.number();
            }
            None => items::Loot::new("").add(cells, keys),
        });
        for (loot, row) in &all {
            if loot.table.entries.iter().all(|entry| entry.weight == 0) {
                self.reject(table, *row, "weight", "is 0 in every row of this loot table".into());
            }
        }
        all.into_iter().map(|(loot, _)| loot.table).collect::<Vec<_>>().into()
    }

    fn reject(&mut self, table: usize, row: u32, column: &str, message: String) {
        if let Some(sheet) = self.found[table].sheet() {
            self.problems.push(sheet.source.problem(message).in_row(row).in_column(column));
        }
    }

    fn doubt(&mut self, table: usize, row: u32, all: impl IntoIterator<Item = doubts::Doubt>) {
        let Some(sheet) = self.found[table].sheet() else { return };
        for (column, message) in all {
            let problem = sheet.source.problem(message).in_row(row).in_column(column);
            self.problems.push(problem.into_warning());
        }
    }

    fn refuse_cycles(
        &mut self,
        table: usize,
        column: &str,
        ids: &Names,
        rows: &[u32],
        next: impl Fn(usize) -> Vec<usize>,
    ) {
        const SHOWN: usize = 8;
        for cycle in cycles::cycles(rows.len(), next) {
            let mut steps: Vec<&str> =
                cycle.iter().take(SHOWN).map(|&at| &*ids.all()[at]).collect();
            steps.extend((cycle.len() > SHOWN).then_some("…"));
            steps.push(steps[0]);
            self.reject(
                table,
                rows[cycle[0]],
                column,
                format!("is a cycle: {}", steps.join(" → ")),
            );
        }
    }
}
