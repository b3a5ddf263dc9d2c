//! Naming what differs between two saves.

mod difference;
mod report;
mod side;

use std::collections::BTreeSet;

pub use self::difference::{Difference, DifferenceKind};
use self::report::{Flow, Report, Subject, pair_up, side_by_side};
use self::side::Side;
use super::error::SaveError;
use super::parse::Parsed;
use super::path::Path;
use super::types::{SavedType, is_alike};
use crate::entity::Entity;
use crate::store::{Moment, TableKind};

type Sides<'a> = [&'a Side<'a>; 2];

/// The first `limit` things in which two saves differ. It needs none of their types.
///
/// The tick, the seed and the constants come first, then entities in the order of their slots,
/// then resources, events and locals, and last the order of rows and of the free list. Floats are
/// compared by their bits. As in the checksum, birth keys are left out.
///
/// ```
/// # use retick::prelude::*;
/// #[derive(Component)]
/// struct Health { points: u32 }
///
/// let mut ours = World::new();
/// let hero = ours.spawn(Health { points: 40 });
/// let mut theirs = ours.clone();
/// theirs.get_mut::<Health>(hero).unwrap().points -= 5;
///
/// let found = retick::diff(&ours.save()?, &theirs.save()?, 10)?;
/// assert_eq!(found[0].to_string(), "entity 0v1, component `Health.points`: 40 against 35");
/// # Ok::<(), retick::SaveError>(())
/// ```
///
/// # Errors
/// If either is no save, or is cut short, corrupt, too large or from a newer format.
pub fn diff(first: &[u8], second: &[u8], limit: usize) -> Result<Vec<Difference>, SaveError> {
    let saves = [Parsed::read(first)?, Parsed::read(second)?];
    let sides = [Side::new(&saves[0], first.len())?, Side::new(&saves[1], second.len())?];
    let mut report = Report { found: Vec::new(), limit };
    let passes = [preambles, entities, singles, row_order, free_lists];
    _ = passes.into_iter().try_for_each(|pass| pass(sides.each_ref(), &mut report));
    Ok(report.found)
}

fn text(value: impl ToString) -> Option<String> {
    Some(value.to_string())
}

fn preambles(sides: Sides<'_>, report: &mut Report) -> Flow {
    let both = sides.map(|side| &side.save.preamble);
    report.texts(
        Subject(DifferenceKind::Tick, None, ""),
        Path::EMPTY,
        both.map(|p| text(p.tick)),
    )?;
    report.texts(
        Subject(DifferenceKind::Seed, None, ""),
        Path::EMPTY,
        both.map(|p| text(p.seed)),
    )?;
    pair_up(both.map(|preamble| &preamble.constants)).into_iter().try_for_each(|(name, digests)| {
        let digests = digests.map(|digest| digest.map(|digest| format!("{digest:016x}")));
        report.texts(Subject(DifferenceKind::Constant, None, name), Path::EMPTY, digests)
    })
}

fn moments(report: &mut Report, subject: Subject<'_>, path: Path<'_>, pair: [u64; 2]) -> Flow {
    if pair[0] == pair[1] {
        return Flow::Continue(());
    }
    report.texts(subject, path, pair.map(|moment| text(Moment(moment))))
}

fn are_alike(types: [Option<&SavedType>; 2]) -> bool {
    matches!(types, [Some(first), Some(second)] if is_alike(&first.shape, &second.shape))
}

fn entities(sides: Sides<'_>, report: &mut Report) -> Flow {
    let types = pair_up(sides.map(|side| side.save.components.iter().map(|ty| (&*ty.name, ty))));
    let alike: BTreeSet<&str> =
        types.into_iter().filter_map(|(name, types)| are_alike(types).then_some(name)).collect();
    for slot in 0..sides[0].slot_count().max(sides[1].slot_count()) {
        let occupants = sides.map(|side| side.occupant(slot));
        let entity = match occupants.map(|occupant| occupant.map(|(entity, _)| entity)) {
            [first, second] if first == second => first,
            _ => {
                for (which, occupant) in occupants.into_iter().enumerate() {
                    let Some((entity, table)) = occupant else { continue };
                    let mut values = [None, None];
                    values[which] = Some(sides[which].signature(table));
                    let subject = Subject(DifferenceKind::Entity, Some(entity), "");
                    report.texts(subject, Path::EMPTY, values)?;
                }
                None
            }
        };
        if entity.is_none() {
            continue;
        }
        for (name, cells) in pair_up(sides.map(|side| side.cells(slot))) {
            let values = cells.map(|cell| Some(cell?.value));
            let subject = Subject(DifferenceKind::Component, entity, name);
            report.values(subject, Path::EMPTY, values, alike.contains(name))?;
            if let [Some(first), Some(second)] = cells.map(|cell| cell?.stamps) {
                let subject = Subject(DifferenceKind::Stamp, entity, name);
                moments(report, subject, Path::EMPTY.join(&"added"), [first[0], second[0]])?;
                moments(report, subject, Path::EMPTY.join(&"changed"), [first[1], second[1]])?;
            }
        }
    }
    Flow::Continue(())
}

fn singles(sides: Sides<'_>, report: &mut Report) -> Flow {
    let named = sides.map(|side| {
        let tables = side.save.singles.iter().zip(&side.singles);
        tables.map(|(single, values)| ((single.kind, single.name), (single, values)))
    });
    for ((kind, name), tables) in pair_up(named) {
        let rows = tables.map(|table| table.into_iter().flat_map(|(_, values)| values.clone()));
        let subject = match kind {
            TableKind::Events => Subject(DifferenceKind::Event, None, name),
            TableKind::Local => Subject(DifferenceKind::Local, None, name),
            _ => Subject(DifferenceKind::Resource, None, name),
        };
        let alike = are_alike(tables.map(|table| Some(&table?.0.ty)));
        for (row, values) in side_by_side(rows).enumerate() {
            let path = if kind == TableKind::Events { Path::EMPTY.join(&row) } else { Path::EMPTY };
            report.values(subject, path, values, alike)?;
            if let [Some(&first), Some(&second)] = tables.map(|table| table?.0.moments.get(row)) {
                moments(report, subject, path.join(&"#sent"), [first, second])?;
            }
        }
    }
    Flow::Continue(())
}

/// Compares the order of the entities that share an archetype in both saves.
fn row_order([ours, theirs]: Sides<'_>, report: &mut Report) -> Flow {
    for (index, table) in ours.save.archetypes.iter().enumerate() {
        let their_table = |entity: &&Entity| {
            let (occupant, table) = theirs.occupant(entity.index as usize)?;
            (occupant == **entity).then_some(table)
        };
        let signature = ours.signature(index);
        let mut candidates = table.entities.iter().filter_map(|entity| their_table(&entity));
        let mut last_tried = None;
        let Some(twin) = candidates.find(|&other| {
            last_tried.replace(other) != Some(other) && theirs.signature(other) == signature
        }) else {
            continue;
        };
        let first = table.entities.iter().filter(|entity| their_table(entity) == Some(twin));
        let second = (theirs.save.archetypes[twin].entities.iter())
            .filter(|&&entity| ours.occupant(entity.index as usize) == Some((entity, index)));
        if let Some((place, (a, b))) = first.zip(second).enumerate().find(|(_, (a, b))| a != b) {
            let subject = Subject(DifferenceKind::RowOrder, None, &signature);
            report.texts(subject, Path::EMPTY.join(&place), [text(a), text(b)])?;
        }
    }
    Flow::Continue(())
}

fn free_lists(sides: Sides<'_>, report: &mut Report) -> Flow {
    let handles = side_by_side(sides.map(|side| side.save.free.iter().rev()));
    if let Some((place, pair)) = handles.enumerate().find(|(_, [a, b])| a != b) {
        let subject = Subject(DifferenceKind::FreeList, None, "");
        report.texts(subject, Path::EMPTY.join(&place), pair.map(|handle| text(handle?)))?;
    }
    let counts = sides.map(|side| text(side.slot_count()));
    report.texts(Subject(DifferenceKind::Slots, None, ""), Path::EMPTY, counts)
}
