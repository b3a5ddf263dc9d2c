//! The ids of the rows that the state refers to by number, and matching those of a save to a world's.

use std::collections::{BTreeMap, BTreeSet};

use retick_derive::State;

use crate::describe::{DecodeError, Reader, State};

/// The numbers that the state holds, by table.
pub(crate) type RowsInUse = BTreeMap<&'static str, BTreeSet<u32>>;

/// What a save knows one row of a table by.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[retick(name = "retick::RowName")]
#[must_use]
pub struct RowName {
    id: String,
    note: String,
    former_ids: Vec<String>,
    keeps_place: bool,
}

impl RowName {
    /// A row with this id, which no other row of its table has.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// Adds ids that the row had before.
    pub fn was(mut self, ids: impl IntoIterator<Item: Into<String>>) -> Self {
        self.former_ids.extend(ids.into_iter().map(Into::into));
        self
    }

    /// Sets a text that is saved with the id, for a load hook that must know more of the row as it
    /// was. See [`Load::note`](crate::Load::note).
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Lets the row stand for the saved row of its number, if neither has a match by id. It suits
    /// a row whose only id is a title that may be reworded.
    pub fn or_by_place(self) -> Self {
        Self { keeps_place: true, ..self }
    }
}

#[derive(State, Clone, Debug, PartialEq, Eq)]
#[retick(name = "retick::NamedTable")]
struct NamedTable {
    len: u32,
    /// By number. A chunk or a partial save has only those that it uses.
    rows: BTreeMap<u32, RowName>,
}

/// The ids of the rows of some tables, for [`World::name_rows`](crate::World::name_rows).
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[retick(name = "retick::RowNames")]
#[must_use]
pub struct RowNames {
    tables: BTreeMap<String, NamedTable>,
}

/// As a save holds them: each table's length, and the id and the note of each row.
type Stored = BTreeMap<String, (u32, BTreeMap<u32, (String, String)>)>;

impl RowNames {
    /// No tables.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the table that fields name with `#[retick(refers_to = "...")]`, with its rows in order.
    pub fn table(mut self, name: &str, rows: impl IntoIterator<Item = RowName>) -> Self {
        let rows: BTreeMap<_, _> = (0..).zip(rows).collect();
        self.tables.insert(name.to_owned(), NamedTable { len: rows.len() as u32, rows });
        self
    }

    /// The ids of a table's rows, in order.
    pub fn ids(&self, table: &str) -> impl Iterator<Item = &str> + use<'_> {
        let rows = self.tables.get(table).into_iter().flat_map(|table| table.rows.values());
        rows.map(|row| &*row.id)
    }

    /// Takes in the tables of `other`, in place of any of the same names.
    pub(crate) fn merge(&mut self, mut other: Self) {
        self.tables.append(&mut other.tables);
    }

    /// With only the rows that are in use.
    pub(crate) fn only(&self, used: &RowsInUse) -> Self {
        let tables = self.tables.iter().map(|(name, table)| {
            let numbers = used.get(&**name).into_iter().flatten();
            let rows = numbers.filter_map(|&it| Some((it, table.rows.get(&it)?.clone())));
            (name.clone(), NamedTable { len: table.len, rows: rows.collect() })
        });
        Self { tables: tables.collect() }
    }

    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let tables = self.tables.iter().map(|(name, table)| {
            let rows = table.rows.iter().map(|(&it, row)| (it, (row.id.clone(), row.note.clone())));
            (name.clone(), (table.len, rows.collect()))
        });
        Stored::encode(&tables.collect(), out);
    }

    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let tables = Stored::decode(reader)?.into_iter().map(|(name, (len, rows))| {
            let rows = rows.into_iter().map(|(it, (id, note))| (it, RowName::new(id).note(note)));
            (name, NamedTable { len, rows: rows.collect() })
        });
        Ok(Self { tables: tables.collect() })
    }
}

/// Where the saved rows of one table are now.
#[derive(Debug)]
struct Moves {
    saved_len: u32,
    len: u32,
    /// By saved number: the present one, or the id of a row that is gone.
    rows: BTreeMap<u32, Result<u32, String>>,
    /// The saved notes, by present number.
    notes: BTreeMap<u32, String>,
}

impl Moves {
    fn new(saved: &NamedTable, present: &NamedTable) -> Self {
        let rows = || present.rows.iter().map(|(&number, row)| (number, row));
        let former = rows().flat_map(|(it, row)| row.former_ids.iter().map(move |id| (&**id, it)));
        // Of two entries for one id the later stays, so a present id comes before a former one.
        let by_id: BTreeMap<&str, u32> =
            former.chain(rows().rev().map(|(number, row)| (&*row.id, number))).collect();
        let by_name = |number: u32, row: &RowName| match present.rows.get(&number) {
            Some(there) if there.id == row.id => Some(number),
            _ => by_id.get(&*row.id).copied(),
        };
        let taken: BTreeSet<_> =
            saved.rows.iter().filter_map(|(&number, row)| by_name(number, row)).collect();
        let by_place = |number: u32| {
            let is_open = present.rows.get(&number)?.keeps_place && !taken.contains(&number);
            is_open.then_some(number)
        };

        let (mut rows, mut notes) = (BTreeMap::new(), BTreeMap::new());
        for (&number, row) in &saved.rows {
            let found = by_name(number, row).or_else(|| by_place(number));
            notes.extend(found.filter(|_| !row.note.is_empty()).map(|it| (it, row.note.clone())));
            rows.insert(number, found.ok_or_else(|| row.id.clone()));
        }
        Self { saved_len: saved.len, len: present.len, rows, notes }
    }

    fn is_idle(&self) -> bool {
        self.saved_len == self.len && self.rows.iter().all(|(&old, new)| *new == Ok(old))
    }
}

/// What becomes of each row number in a save. Those of a table that either side lacks stay.
#[derive(Debug, Default)]
pub(crate) struct Renumbering(BTreeMap<String, Moves>);

impl Renumbering {
    pub(crate) fn new(saved: &RowNames, present: &RowNames) -> Self {
        let tables = saved.tables.iter().filter_map(|(name, saved)| {
            Some((name.clone(), Moves::new(saved, present.tables.get(name)?)))
        });
        Self(tables.collect())
    }

    /// Whether every number stays as it is.
    pub(crate) fn is_idle(&self) -> bool {
        self.0.values().all(Moves::is_idle)
    }

    /// The present number, for a field that holds up to `most`, or else the saved row's id.
    ///
    /// A number past the end of its table is no row. Games use `most` for none, and count on from
    /// the end for what they generate, so the one stays and the others keep their distance.
    pub(crate) fn row(&self, table: &str, number: u32, most: u32) -> Result<u32, String> {
        let Some(moves) = self.0.get(table) else { return Ok(number) };
        match number.checked_sub(moves.saved_len) {
            Some(_) if number == most => Ok(most),
            Some(past) => Ok(moves.len.saturating_add(past).min(most)),
            None => match moves.rows.get(&number) {
                Some(Ok(new)) if *new <= most => Ok(*new),
                Some(Err(id)) => Err(id.clone()),
                _ => Err(format!("row {number}")),
            },
        }
    }

    pub(crate) fn note(&self, table: &str, number: u32) -> Option<&str> {
        self.0.get(table)?.notes.get(&number).map(String::as_str)
    }
}
