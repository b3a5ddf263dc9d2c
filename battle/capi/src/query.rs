//! Terms, and the batches of columns that they yield.

use std::ffi::c_void;
use std::ptr::null_mut;

use retick::dynamic::{Batch, Declaration, Mode, Terms, Type, View};

use crate::arguments::{Blank, Growing, items};
use crate::catalog::{Catalog, Role};
use crate::components::{RetickEntity, RetickType};
use crate::handles::{RetickWorld, in_world};
use crate::status::*;

/// The most terms in a query or a system.
pub const RETICK_MAX_TERMS: usize = 32;

/// Matches the entities that have the component, and yields its column. For a resource, yields it.
pub const RETICK_READ: u32 = 1;
/// The same, for writing.
pub const RETICK_WRITE: u32 = 2;
/// Yields the component's column where there is one, and otherwise null.
pub const RETICK_MAYBE_READ: u32 = 3;
/// The same, for writing.
pub const RETICK_MAYBE_WRITE: u32 = 4;
/// Matches the entities that have the component.
pub const RETICK_WITH: u32 = 5;
/// Matches the entities that lack the component.
pub const RETICK_WITHOUT: u32 = 6;
/// Matches and yields nothing, but lets a system look up and query the component on any entity.
pub const RETICK_LOOK_UP_READ: u32 = 7;
/// The same, for writing.
pub const RETICK_LOOK_UP_WRITE: u32 = 8;

/// One type that a query or a system names. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickTerm {
    /// A component or a resource.
    pub r#type: RetickType,
    /// `RETICK_READ` or one of the constants after it.
    pub access: u32,
}

impl RetickTerm {
    fn mode(&self) -> Mode {
        match self.access {
            RETICK_WRITE | RETICK_MAYBE_WRITE | RETICK_LOOK_UP_WRITE => Mode::Write,
            _ => Mode::Read,
        }
    }
}

/// Entities that have the same components, and the store's own columns for them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickBatch {
    /// `sizeof` this struct.
    pub size: usize,
    /// How many batches `retick_world_query` has given. It starts at 0.
    pub cursor: usize,
    /// How many entities there are.
    pub count: usize,
    /// Their ids.
    pub entities: *const RetickEntity,
    /// For each term, `count` values aligned to 64 bytes, or a resource's one value. It is null for a
    /// term that yields nothing, and for an opaque component.
    pub columns: [*mut c_void; RETICK_MAX_TERMS],
}

// SAFETY: it is numbers and raw pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickBatch {}

/// Where a term's pointer comes from, and what a system must declare for it beside its query.
enum Source {
    Nothing,
    /// The engine's term with this number.
    Column(usize),
    Resource(Type, Mode),
    LookUp(Type, Mode),
}

/// C's terms, sorted out.
pub(crate) struct Plan {
    /// `None` if no term is about which entities to visit.
    pub(crate) query: Option<Terms>,
    sources: Vec<Source>,
    /// Whether any term writes.
    mode: Mode,
}

impl Plan {
    pub(crate) fn new(terms: &[RetickTerm], catalog: &Catalog) -> Outcome<Self> {
        if terms.len() > RETICK_MAX_TERMS {
            let count = terms.len();
            return Err(Failure::argument(format!(
                "{count} terms are more than {RETICK_MAX_TERMS}"
            )));
        }
        let (mut plan, mut number) =
            (Self { query: None, sources: Vec::new(), mode: Mode::Read }, 0);
        for term in terms {
            let (entry, access, mode) = (catalog.entry(term.r#type)?, term.access, term.mode());
            plan.mode = plan.mode.max(mode);
            if let (Role::Resource, RETICK_READ | RETICK_WRITE) = (entry.role, access) {
                plan.sources.push(Source::Resource(entry.ty.clone(), mode));
                continue;
            }
            let ty = entry.component(mode)?;
            if let RETICK_LOOK_UP_READ | RETICK_LOOK_UP_WRITE = access {
                plan.sources.push(Source::LookUp(ty.clone(), mode));
                continue;
            }
            let query = plan.query.take().unwrap_or_default();
            plan.query = Some(match access {
                RETICK_READ | RETICK_WRITE => query.column(ty, mode),
                RETICK_MAYBE_READ | RETICK_MAYBE_WRITE => query.optional(ty, mode),
                RETICK_WITH => query.with(ty),
                RETICK_WITHOUT => query.without(ty),
                _ => {
                    return Err(Failure::argument(format!("a term's `access` cannot be {access}")));
                }
            });
            let is_opaque = matches!(entry.role, Role::Opaque);
            plan.sources.push(if is_opaque { Source::Nothing } else { Source::Column(number) });
            number += 1;
        }
        Ok(plan)
    }

    /// The access of a system with these terms.
    pub(crate) fn declare(&self) -> Declaration {
        let queried = self.query.iter().cloned().fold(Declaration::new(), Declaration::query);
        self.sources.iter().fold(queried, |declaration, source| match source {
            Source::Resource(ty, mode) => declaration.resource(ty, *mode),
            Source::LookUp(ty, mode) => declaration.query(Terms::new().column(ty, *mode)),
            Source::Nothing | Source::Column(_) => declaration,
        })
    }

    /// A batch as C sees it. With none, it has no entities and only the resources.
    pub(crate) fn show(&self, view: View<'_>, batch: Option<&Batch<'_>>) -> Outcome<RetickBatch> {
        let mut shown = RetickBatch { size: size_of::<RetickBatch>(), ..RetickBatch::zeroed() };
        if let Some(entities) = batch.map(Batch::entities) {
            // An entity's memory is its bits on a little-endian machine, and a column is aligned.
            (shown.count, shown.entities) = (entities.len(), entities.as_ptr().cast());
        }
        for (column, source) in shown.columns.iter_mut().zip(&self.sources) {
            let address = match source {
                Source::Column(number) => batch.and_then(|batch| batch.column(*number)),
                Source::Resource(ty, mode) => Some(view.resource(ty, *mode)?),
                Source::Nothing | Source::LookUp(..) => None,
            };
            *column = address.map_or(null_mut(), |address| address.as_ptr().cast());
        }
        Ok(shown)
    }
}

/// Fills `batch` with the next entities that match, or with a `count` of 0 after the last. Start with
/// a batch that is zero but for its `size`, and pass the same terms each time.
///
/// In a callback the pointers last until it returns. For the host they last until the next spawn,
/// despawn, insertion or removal, or the next call that is passed the `RetickBattle`, other than
/// `retick_battle_info`, `_checksum`, `_hero`, `_send` and `_world`. An operation counts as a spawn.
/// In a seam or with `RETICK_USES_WORLD`, they also end at the callback's own edits and operations.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_query(
    world: *mut RetickWorld,
    terms: *const RetickTerm,
    term_count: usize,
    batch: *mut RetickBatch,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `terms` holds
    // `term_count` terms, and `batch` is writable for its `size`. A batch whose size was accepted
    // has a cursor.
    let (world, terms, out) = unsafe {
        let out = Blank::new(batch, "batch").map(|out| (out, (*batch).cursor));
        (world.as_ref(), items(terms, term_count, "terms"), out)
    };
    in_world(world, |caller, catalog| {
        let terms = terms?;
        let (mut plan, (out, cursor)) = (Plan::new(terms, catalog)?, out?);
        terms.iter().for_each(|term| caller.lend(term.r#type, term.mode()));
        let view = caller.view(plan.mode)?;
        let next = view.batches(&plan.query.take().unwrap_or_default())?.nth(cursor);
        let cursor = cursor + usize::from(next.is_some());
        out.fill(RetickBatch { cursor, ..plan.show(view, next.as_ref())? });
        Ok(())
    })
}
