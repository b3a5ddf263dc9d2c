//! Finding the living units in an area.
//!
//! The fight's own index is true only in the middle of a tick, and before that is left over from
//! whatever ran last. So the host and each system that searches have one of their own.

use retick::dynamic::{Mode, Terms, View};
use retick_battle::crowd::{Body, Filter, Position, SpatialIndex};
use retick_battle::map::Map;
use retick_battle::math::Vec2;

use crate::arguments::{Growing, Out, finite, given, null, unused};
use crate::catalog::Catalog;
use crate::components::{RETICK_TYPE_POSITION, RetickEntity, RetickVec2};
use crate::status::*;
use crate::systems::undeclared;
use crate::world::{Caller, RetickWorld, in_world};

/// A circle, and whom to look for in it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickArea {
    /// `sizeof` this struct.
    pub size: usize,
    /// Its centre.
    pub centre: RetickVec2,
    /// Its radius.
    pub radius: f32,
    /// The teams to leave out: bit `n` stands for team `n`.
    pub skip_teams: u32,
    /// The kinds to leave out: bit `n` stands for the `RETICK_KIND_` that is `n`.
    pub skip_kinds: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: it is numbers after its `size`, and ends in no padding.
unsafe impl Growing for RetickArea {}

/// The columns from which an index is built.
pub(crate) fn bodies(catalog: &Catalog) -> Outcome<Terms> {
    let position = &catalog.entry(RETICK_TYPE_POSITION)?.ty;
    Ok(Terms::new().column(position, Mode::Read).column(&catalog.body, Mode::Read))
}

pub(crate) fn extent(map: &Map) -> Vec2 {
    Vec2::new(map.width() as f32, map.height() as f32)
}

pub(crate) fn rebuild(
    index: &mut SpatialIndex,
    extent: Vec2,
    view: View<'_>,
    catalog: &Catalog,
) -> Outcome {
    let rows = view.batches(&bodies(catalog)?)?.filter_map(|batch| {
        let (entities, positions, bodies) = (batch.entities(), batch.column(0)?, batch.column(1)?);
        // SAFETY: these are columns of those types, and no C code runs while they are borrowed.
        unsafe {
            let positions =
                std::slice::from_raw_parts(positions.cast::<Position>().as_ptr(), entities.len());
            let bodies = std::slice::from_raw_parts(bodies.cast::<Body>().as_ptr(), entities.len());
            Some((entities, positions, bodies))
        }
    });
    let rows: Vec<_> = rows.collect();
    index.rebuild(extent, || rows.iter().copied());
    Ok(())
}

#[derive(Default, PartialEq)]
enum Freshness {
    #[default]
    Outdated,
    Fresh,
    /// The host may hold an address through which it can move a unit at any time.
    Exposed,
}

/// The host's index, which is built when it is needed.
#[derive(Default)]
pub(crate) struct HostIndex(SpatialIndex, Freshness);

impl HostIndex {
    /// Notes a change that may leave the host's addresses valid.
    pub(crate) fn outdate(&mut self) {
        if self.1 == Freshness::Fresh {
            self.1 = Freshness::Outdated;
        }
    }

    /// Notes a change after which the host has no valid address.
    pub(crate) fn reset(&mut self) {
        self.1 = Freshness::Outdated;
    }

    pub(crate) fn expose(&mut self) {
        self.1 = Freshness::Exposed;
    }
}

fn index_for<'a>(caller: &'a mut Caller<'_, '_>, catalog: &Catalog) -> Outcome<&'a SpatialIndex> {
    let session = match caller {
        Caller::System(turn) => return turn.index.ok_or_else(|| undeclared("RETICK_USES_AREA")),
        Caller::Host(session) => session,
    };
    let (HostIndex(index, freshness), battle) = (&mut session.index, session.stage.battle_mut());
    if *freshness != Freshness::Fresh {
        rebuild(index, extent(battle.map()), battle.world_mut().view(), catalog)?;
    }
    if *freshness == Freshness::Outdated {
        *freshness = Freshness::Fresh;
    }
    Ok(index)
}

/// Finds the living units whose centres are in an area, in a repeatable order. `count` gets how
/// many there are, and `entities` the first `capacity` of them; with 0 it may be null.
///
/// A system needs `RETICK_USES_AREA`, and finds the units where they stood when it started.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_find_in_area(
    world: *mut RetickWorld,
    area: *const RetickArea,
    entities: *mut RetickEntity,
    capacity: usize,
    count: *mut usize,
) -> RetickStatus {
    // SAFETY: the caller's promise.
    let (world, area, count) =
        unsafe { (world.as_ref(), given(area, "area"), Out::new(count, "count")) };
    in_world(world, |caller, catalog| {
        let (area, count, mut found) = (area?, count?, 0);
        if entities.is_null() && capacity > 0 {
            return Err(null("entities"));
        }
        unused(area.reserved, "reserved")?;
        let (centre, radius) = (area.centre.checked("centre")?, finite(area.radius, "radius")?);
        if radius < 0.0 {
            return Err(Failure::argument(format!("`radius` cannot be {radius}")));
        }
        let filter = Filter::new(!area.skip_teams, !area.skip_kinds);
        index_for(caller, catalog)?.for_each_within(centre, radius, filter, |body| {
            if found < capacity {
                // SAFETY: the caller promised room for `capacity` entities.
                unsafe { entities.add(found).write(body.entity.to_bits()) };
            }
            found += 1;
        });
        count.set(found);
        Ok(())
    })
}
