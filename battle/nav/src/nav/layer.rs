//! The map as a body of one size sees it.
//!
//! A body of *size* `n` needs an open square of `n` by `n` cells. A *node* is the top left cell of
//! such a square, and the body stands at the square's centre.

use crate::map::{Bits, MAX_RADIUS, Regions, Terrain, Walls};
use crate::math::{Vec2, clamp};

/// A column and a row.
pub(super) type Node = [u16; 2];

/// The steps to the eight neighbours, clockwise from the right. The odd ones are diagonal.
pub(super) const STEPS: [[i32; 2]; 8] =
    [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// The node whose centre is nearest to `point`. It is open wherever the body fits.
#[inline]
pub(super) fn node_at(point: Vec2, size: u8, walls: &Walls) -> Node {
    let corner = point - Vec2::splat(f32::from(size - 1) / 2.0);
    let within = |value: f32, side: u32| clamp(value, 0.0, (side - 1) as f32) as u16;
    [within(corner.x, walls.width()), within(corner.y, walls.height())]
}

/// Where a body stands on a node.
#[inline]
pub(super) fn centre([x, y]: Node, size: u8) -> Vec2 {
    Vec2::new(x.into(), y.into()) + Vec2::splat(f32::from(size) / 2.0)
}

/// The greater of the distances along x and along y.
#[inline]
pub(super) fn steps_between(a: Node, b: Node) -> u16 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1]))
}

/// The node that is `steps` from `from`, along each axis on which `to` differs from it.
pub(super) fn toward(from: Node, to: Node, steps: u16) -> Node {
    [0, 1]
        .map(|axis| from[axis].wrapping_add_signed(steps as i16 * to[axis].cmp(&from[axis]) as i16))
}

/// The open nodes for one size.
#[derive(Debug, Default)]
pub(super) struct Layer {
    /// The stamp of the walls that it was built from.
    stamp: Option<u64>,
    pub(super) rows: Bits,
    /// `rows` transposed, so that a column too can be read a word at a time.
    pub(super) columns: Bits,
    pub(super) regions: Regions,
}

impl Layer {
    pub(super) fn build(&mut self, walls: &Walls, size: u8) {
        self.rows.erode(walls.bits(), size.into(), 0);
        self.columns.transpose(&self.rows);
        self.regions.label(&self.rows);
    }

    pub(super) fn region(&self, [x, y]: Node) -> Option<u32> {
        self.regions.at(x.into(), y.into())
    }
}

/// A layer for each size, built when it is first needed after the walls change.
#[derive(Debug, Default)]
pub(super) struct Layers([Layer; 2 * MAX_RADIUS as usize]);

impl Layers {
    pub(super) fn get(&mut self, terrain: &Terrain, size: u8) -> &Layer {
        let layer = &mut self.0[usize::from(size) - 1];
        if layer.stamp.replace(terrain.stamp()) != Some(terrain.stamp()) {
            layer.build(terrain.walls(), size);
        }
        layer
    }
}
