//! The map: its cells, what each team sees of them, lines and paths.

use std::sync::{MutexGuard, PoisonError};

use retick_battle::data::limits;
use retick_battle::map::{Footprint, MAX_SIDE};
use retick_battle::vision::Vision;

use crate::arguments::{Growing, List, Out, given};
use crate::catalog::{Catalog, RETICK_TABLE_TEAMS};
use crate::components::RetickVec2;
use crate::handles::{Caller, RetickWorld, in_world};
use crate::status::*;
use crate::survey::Survey;

/// 1 where the map stops a walker, by a wall or by its terrain, and beyond its edge.
pub const RETICK_LAYER_WALLS: u32 = 1;
/// The same, and 1 under each building.
pub const RETICK_LAYER_BLOCKED: u32 = 2;
/// 1 more than the cell's row in the terrain table, or 0 for plain ground and walls.
pub const RETICK_LAYER_TERRAIN: u32 = 3;
/// 2 where `team` sees, 1 where it has explored, and otherwise 0. Without fog it is 2 everywhere. A
/// system needs `RETICK_USES_WORLD`.
pub const RETICK_LAYER_VISION: u32 = 4;

/// What stops a walker.
pub const RETICK_LINE_WALK: u32 = 1;
/// What stops a shot.
pub const RETICK_LINE_SHOT: u32 = 2;
/// What stops one unit from seeing another.
pub const RETICK_LINE_SIGHT: u32 = 3;

/// A rectangle of cells, and what to read of them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickCells {
    /// `sizeof` this struct.
    pub size: usize,
    /// A `RETICK_LAYER_`.
    pub layer: u32,
    /// See `RETICK_LAYER_VISION`.
    pub team: u32,
    /// The left column, which may be off the map.
    pub x: i32,
    /// The top row, which may be off the map.
    pub y: i32,
    /// How many columns, up to 4,096.
    pub width: u32,
    /// How many rows, up to 4,096.
    pub height: u32,
}

// SAFETY: it is numbers after its `size`, and ends in no padding.
unsafe impl Growing for RetickCells {}

fn survey<'c>(caller: &Caller<'_, '_>, catalog: &'c Catalog) -> Outcome<MutexGuard<'c, Survey>> {
    let map = caller.book()?.map();
    let mut survey = catalog.survey.lock().unwrap_or_else(PoisonError::into_inner);
    match caller {
        Caller::System(context) => survey.refresh(map, || context.footprints.iter().copied()),
        _ => {
            let footprints = caller.world()?.query::<&Footprint>();
            survey.refresh(map, || footprints.iter().copied());
        }
    }
    Ok(survey)
}

/// Lists a value for each cell of a rectangle, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_cells(
    world: *mut RetickWorld,
    cells: *const RetickCells,
    values: *mut u16,
    capacity: usize,
    count: *mut usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `cells` is as large as
    // its `size` says, `values` has room for `capacity` items, and `count` is writable.
    let (world, cells, list) = unsafe {
        (world.as_ref(), given(cells, "cells"), List::new((values, capacity, count), "values"))
    };
    in_world(world, |caller, catalog| {
        let (RetickCells { layer, team, x, y, width, height, .. }, list) = (cells?, list?);
        if width.max(height) > MAX_SIDE {
            let message = format!("a side is at most {MAX_SIDE} cells, not {}", width.max(height));
            return Err(Failure::argument(message));
        }
        let side =
            |first: i32, count: u32| (0..count).map(move |n| first.saturating_add_unsigned(n));
        let all = side(y, height).flat_map(|y| side(x, width).map(move |x| (x, y)));
        let book = caller.book()?;
        match layer {
            RETICK_LAYER_WALLS => {
                list.fill(all.map(|(x, y)| (!book.map().walls().is_open(x, y)).into()))
            }
            RETICK_LAYER_BLOCKED => {
                let survey = survey(caller, catalog)?;
                list.fill(all.map(|(x, y)| (!survey.terrain.walls().is_open(x, y)).into()));
            }
            RETICK_LAYER_TERRAIN => {
                let row = |x, y| book.tables().terrain.find(&book.map().terrain_at(x, y)?.name);
                list.fill(all.map(|(x, y)| row(x, y).map_or(0, |row| row.0 + 1)));
            }
            RETICK_LAYER_VISION => {
                let team = catalog.row(RETICK_TABLE_TEAMS, team)? as u8;
                let vision = caller.world()?.resource::<Vision>().and_then(|it| it.team(team));
                list.fill(all.map(|(x, y)| match vision {
                    Some(it) if !it.visible().contains(x, y) => it.explored().contains(x, y).into(),
                    _ => 2,
                }));
            }
            _ => return Err(Failure::unknown(layer, "RETICK_LAYER_")),
        }
        Ok(())
    })
}

/// Follows a straight line over the walls, buildings and terrain that a `RETICK_LINE_` names. `clear`
/// gets 1 if nothing is in the way, and otherwise the share of the line that comes before it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_cast_line(
    world: *mut RetickWorld,
    line: u32,
    from: RetickVec2,
    to: RetickVec2,
    clear: *mut f32,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `clear` is
    // writable.
    let (world, clear) = unsafe { (world.as_ref(), Out::new(clear, "clear")) };
    in_world(world, |caller, catalog| {
        let (from, to, clear) = (from.checked("from")?, to.checked("to")?, clear?);
        let terrain = &survey(caller, catalog)?.terrain;
        let stop = match line {
            RETICK_LINE_WALK => terrain.walls().cast(from, to),
            RETICK_LINE_SHOT => terrain.shots().cast(from, to),
            RETICK_LINE_SIGHT => terrain.sight().cast(from, to),
            _ => return Err(Failure::unknown(line, "RETICK_LINE_")),
        };
        clear.set(stop.map_or(1.0, |share| if share < 1.0 { share } else { 1_f32.next_down() }));
        Ok(())
    })
}

/// Lists the corners of a quickest way for a walker of this radius, round walls and buildings, from
/// the cell of one point to that of another. There are none if there is no way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_find_path(
    world: *mut RetickWorld,
    from: RetickVec2,
    to: RetickVec2,
    radius: f32,
    points: *mut RetickVec2,
    capacity: usize,
    count: *mut usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle, `points` has room for
    // `capacity` items, and `count` is writable.
    let (world, list) = unsafe { (world.as_ref(), List::new((points, capacity, count), "points")) };
    in_world(world, |caller, catalog| {
        let (from, to, list) = (from.checked("from")?, to.checked("to")?, list?);
        if !(0.0..=limits::RADIUS).contains(&radius) {
            let most = limits::RADIUS;
            return Err(Failure::argument(format!("`radius` is from 0 to {most}, not {radius}")));
        }
        list.fill(survey(caller, catalog)?.path(from, to, radius).map(RetickVec2::from));
        Ok(())
    })
}
