//! Tests of points and segments against shapes.

use super::Vec2;

/// Whether `point` is inside the polygon, by the even-odd rule. The corners can wind either way.
pub fn in_polygon(point: Vec2, corners: &[Vec2]) -> bool {
    let Some(&(mut previous)) = corners.last() else { return false };
    let mut inside = false;
    for &corner in corners {
        if (corner.y > point.y) != (previous.y > point.y) {
            let side = (corner - previous).cross(point - previous);
            inside ^= if corner.y > previous.y { side > 0.0 } else { side < 0.0 };
        }
        previous = corner;
    }
    inside
}

/// The fraction of the way from `from` to `to` at which the segment first touches the circle.
/// It is 0 if the segment starts inside.
#[inline]
pub fn segment_hits_circle(from: Vec2, to: Vec2, centre: Vec2, radius: f32) -> Option<f32> {
    let (step, offset) = (to - from, centre - from);
    if offset.length_squared() <= radius * radius {
        return Some(0.0);
    }
    let (along, aside, squared) = (step.dot(offset), step.cross(offset), step.length_squared());
    let depth = radius * radius * squared - aside * aside;
    if along <= 0.0 || depth < 0.0 {
        return None;
    }
    let fraction = (along - depth.sqrt()) / squared;
    (fraction <= 1.0).then_some(super::max(fraction, 0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notch_of_a_concave_polygon_is_outside() {
        let mut corners = [[0., 0.], [4., 0.], [4., 4.], [2., 1.], [0., 4.]].map(Vec2::from);
        for _ in 0..2 {
            assert!(in_polygon(Vec2::new(0.5, 2.0), &corners));
            assert!(!in_polygon(Vec2::new(2.0, 2.0), &corners));
            corners.reverse();
        }
    }

    #[test]
    fn a_long_segment_hits_a_small_circle_where_it_enters() {
        let hit = |x, y| segment_hits_circle(Vec2::ZERO, Vec2::X * 8.0, Vec2::new(x, y), 0.5);
        assert_eq!(hit(4.5, 0.0), Some(0.5));
        assert_eq!(hit(0.25, 0.0), Some(0.0));
        assert_eq!([hit(4.0, 0.6), hit(-1.0, 0.0), hit(8.6, 0.0)], [None; 3]);
    }
}
