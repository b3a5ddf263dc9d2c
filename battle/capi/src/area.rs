//! Finding the living units in an area.

use retick_battle::crowd::{Filter, SpatialIndex};

use crate::arguments::{Growing, Out, finite, given, null, unused};
use crate::catalog::Catalog;
use crate::components::{RetickEntity, RetickVec2};
use crate::context::undeclared;
use crate::handles::{Caller, RetickWorld, in_world};
use crate::status::*;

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

fn index_for<'a>(caller: &'a mut Caller<'_, '_>, catalog: &Catalog) -> Outcome<&'a SpatialIndex> {
    match caller {
        Caller::System(context) => context.index.ok_or_else(|| undeclared("RETICK_USES_AREA")),
        Caller::Host(instance) => instance.index.of(instance.session.world(), catalog),
        Caller::Direct(context) => context.index.of(context.reach.world()?, catalog),
    }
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
    // SAFETY: the host promises that, unless null, `world` is a live handle, `area` is as large as
    // its `size` says, and `count` is writable.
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
