//! Reading a save's structure, which needs none of its types. Values stay as bytes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::envelope;
use super::error::SaveError;
use super::limits;
use super::rows::RowNames;
use super::types::{SavedType, TypeCodec, read_count, read_name};
use crate::describe::{Reader, State};
use crate::entity::Entity;
use crate::store::{Moment, TableKind};
use crate::tick::Tick;

/// What a save holds besides the store.
#[derive(Clone, Debug)]
pub(crate) struct Preamble {
    pub(crate) is_whole: bool,
    pub(crate) tick: Tick,
    pub(crate) seed: u64,
    /// Their digests, by name.
    pub(crate) constants: BTreeMap<String, u64>,
    pub(crate) rows: Option<Arc<RowNames>>,
}

/// A save in which every slot is accounted for exactly once.
pub(crate) struct Parsed<'a> {
    pub(crate) preamble: Preamble,
    /// In the order of their names.
    pub(super) components: Vec<SavedType>,
    pub(super) free: Vec<Entity>,
    /// The slots whose generations are spent.
    pub(super) retired: Vec<u32>,
    pub(super) archetypes: Vec<Archetype<'a>>,
    /// In the order of their kinds and names.
    pub(super) singles: Vec<Single<'a>>,
}

pub(super) struct Archetype<'a> {
    pub(super) entities: Vec<Entity>,
    pub(super) births: Vec<u32>,
    /// In the order of their components.
    pub(super) columns: Vec<Column<'a>>,
}

pub(super) struct Column<'a> {
    /// Its index among the save's components.
    pub(super) component: usize,
    pub(super) values: &'a [u8],
    /// When each row was added and changed, if the component is tracked.
    pub(super) changes: Option<&'a [u8]>,
}

/// A resource, a queue of events or a system's local.
pub(super) struct Single<'a> {
    pub(super) kind: TableKind,
    pub(super) name: &'a str,
    pub(super) ty: SavedType,
    /// When each event was sent. Empty for the other kinds.
    pub(super) moments: Vec<u64>,
    pub(super) values: &'a [u8],
}

impl Single<'_> {
    pub(super) fn rows(&self) -> usize {
        if self.kind == TableKind::Events { self.moments.len() } else { 1 }
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), SaveError> {
    if holds { Ok(()) } else { Err(SaveError::corrupt(otherwise)) }
}

/// Reads `count` things, setting memory aside only for those that are there.
fn repeat<T, E>(count: usize, mut read: impl FnMut() -> Result<T, E>) -> Result<Vec<T>, E> {
    (0..count).map(|_| read()).collect()
}

impl<'a> Parsed<'a> {
    pub(crate) fn read(save: &'a [u8]) -> Result<Self, SaveError> {
        let (reader, mut types) = (&mut Reader::new(envelope::open(save)?), TypeCodec::default());
        let preamble = read_preamble(reader, envelope::names_rows(save))?;
        let components = repeat(read_count(reader, limits::COMPONENTS)?, || types.read(reader))?;
        require(components.is_sorted_by(|a, b| a.name < b.name), "components are out of order")?;
        let (free, retired) = (Vec::decode(reader)?, Vec::decode(reader)?);
        let archetypes = repeat(read_count(reader, limits::ARCHETYPES)?, || {
            read_archetype(reader, components.len())
        })?;
        let singles =
            repeat(read_count(reader, limits::SINGLES)?, || read_single(reader, &mut types))?;
        let in_order = singles.is_sorted_by(|a, b| (a.kind, a.name) < (b.kind, b.name));
        require(in_order, "resources, queues or locals are out of order")?;
        require(reader.rest().is_empty(), "there are bytes after its last table")?;

        let parsed = Self { preamble, components, free, retired, archetypes, singles };
        parsed.check_slots().map(|()| parsed)
    }

    pub(super) fn slot_count(&self) -> usize {
        let living: usize = self.archetypes.iter().map(|table| table.entities.len()).sum();
        living + self.free.len() + self.retired.len()
    }

    fn check_slots(&self) -> Result<(), SaveError> {
        let mut seen = vec![false; self.slot_count()];
        let handles = self.archetypes.iter().flat_map(|table| &table.entities).chain(&self.free);
        for index in handles.map(|entity| entity.index).chain(self.retired.iter().copied()) {
            match seen.get_mut(index as usize) {
                Some(seen @ false) => *seen = true,
                Some(true) => {
                    return Err(SaveError::corrupt(format!("slot {index} is used twice")));
                }
                None => return Err(SaveError::corrupt(format!("slot {index} does not exist"))),
            }
        }
        Ok(())
    }
}

fn read_preamble(reader: &mut Reader<'_>, names_rows: bool) -> Result<Preamble, SaveError> {
    let (is_whole, tick, seed) = State::decode(reader)?;
    require(tick <= Moment::LAST_TICK, "no world reaches its tick")?;
    let mut constants = BTreeMap::new();
    for _ in 0..read_count(reader, limits::CONSTANTS)? {
        constants.insert(read_name(reader)?.to_owned(), u64::decode(reader)?);
    }
    let rows = names_rows.then(|| RowNames::read(reader).map(Arc::new)).transpose()?;
    Ok(Preamble { is_whole, tick: Tick(tick), seed, constants, rows })
}

fn read_archetype<'a>(reader: &mut Reader<'a>, known: usize) -> Result<Archetype<'a>, SaveError> {
    let entities = Vec::<Entity>::decode(reader)?;
    require(!entities.is_empty(), "an archetype has no rows")?;
    let births = repeat(entities.len(), || u32::decode(reader))?;
    let columns = repeat(read_count(reader, limits::COMPONENTS)?, || {
        let (component, values) = (u32::decode(reader)? as usize, reader.blob()?);
        require(component < known, "a column has no type")?;
        let stamps = entities.len().saturating_mul(16);
        let changes = bool::decode(reader)?.then(|| reader.bytes(stamps)).transpose()?;
        Ok::<_, SaveError>(Column { component, values, changes })
    })?;
    require(columns.is_sorted_by(|a, b| a.component < b.component), "columns are out of order")?;
    Ok(Archetype { entities, births, columns })
}

fn read_single<'a>(
    reader: &mut Reader<'a>,
    types: &mut TypeCodec,
) -> Result<Single<'a>, SaveError> {
    let code = u8::decode(reader)?;
    let kinds = [TableKind::Resource, TableKind::Events, TableKind::Local];
    let kind = (kinds.into_iter().find(|&kind| kind as u8 == code))
        .ok_or_else(|| SaveError::corrupt(format!("no table is of kind {code}")))?;
    let (name, ty) = (read_name(reader)?, types.read(reader)?);
    let mut moments = Vec::new();
    if kind == TableKind::Events {
        moments = Vec::<u64>::decode(reader)?;
        require(!moments.is_empty() && moments.is_sorted(), "a queue is empty or out of order")?;
    }
    Ok(Single { kind, name, ty, moments, values: reader.blob()? })
}
