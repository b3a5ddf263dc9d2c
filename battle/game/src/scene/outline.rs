//! The corners of the ground that a skill covers.

use std::f32::consts::TAU;

use retick_battle::data::Shape;
use retick_battle::math::Vec2;

use super::Pose;

const CIRCLE_CORNERS: f32 = 40.0;

/// The shape at a pose, grown to `share` of its reach. A skill for one unit has none.
pub(crate) fn of_shape(shape: &Shape, pose: Pose, share: f32) -> Option<Vec<Vec2>> {
    let corners: Vec<Vec2> = match *shape {
        Shape::Circle { radius } => return Some(circle(pose.at, radius * share)),
        Shape::Cone { radius, angle } => arc(radius * share, angle).chain([Vec2::ZERO]).collect(),
        Shape::Rectangle { width, length } => {
            let (far, side) = (length * share, 0.5 * width);
            [[0.0, -side], [far, -side], [far, side], [0.0, side]].map(Vec2::from).to_vec()
        }
        Shape::Polygon(ref corners) => corners.iter().map(|&it| Vec2::from(it) * share).collect(),
        _ => return None,
    };
    Some(corners.into_iter().map(|corner| pose.at + corner.rotate(pose.facing)).collect())
}

pub(crate) fn circle(centre: Vec2, radius: f32) -> Vec<Vec2> {
    arc(radius, TAU).skip(1).map(|corner| centre + corner).collect()
}

/// From one end to the other of an arc that +x halves.
fn arc(radius: f32, angle: f32) -> impl Iterator<Item = Vec2> {
    let steps = (angle / TAU * CIRCLE_CORNERS).ceil().max(1.0);
    (0..=steps as u32)
        .map(move |step| Vec2::from_angle(angle * (step as f32 / steps - 0.5)) * radius)
}
