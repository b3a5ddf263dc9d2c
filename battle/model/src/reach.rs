//! How far and whether one unit can reach another. A building is a square of walls, so it is
//! measured to and seen by its edge.

use crate::crowd::Found;
use crate::data::Kind;
use crate::math::{Vec2, clamp};

/// Whether a body is a building.
#[inline]
pub fn is_building(found: &Found) -> bool {
    found.kind == Kind::Building as u8
}

/// A unit's centre, or the point of a building that is nearest to `from`.
#[inline]
pub fn nearest_point(from: Vec2, found: &Found) -> Vec2 {
    if !is_building(found) {
        return found.position;
    }
    let within = |value, centre: f32| clamp(value, centre - found.radius, centre + found.radius);
    Vec2::new(within(from.x, found.position.x), within(from.y, found.position.y))
}

/// The point to aim at. For a building it is just inside, so that a shot along a side cannot graze past.
#[inline]
pub fn aim_point(from: Vec2, found: &Found) -> Vec2 {
    nearest_point(from, found)
        .lerp(found.position, if is_building(found) { 1.0 / 64.0 } else { 0.0 })
}

/// The distance from a point to the edge of a unit.
#[inline]
pub fn gap(from: Vec2, found: &Found) -> f32 {
    let distance = from.distance(nearest_point(from, found));
    if is_building(found) { distance } else { distance - found.radius }
}
