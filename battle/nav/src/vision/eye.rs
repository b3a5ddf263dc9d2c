//! Something that sees.

use retick::prelude::*;

use crate::math::Vec2;

/// Distances are kept in this many parts of a cell.
const PARTS: u16 = 4;

/// Something that sees for a team, from the middle of the cell that it is in.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[retick(name = "battle::Eye")]
#[repr(C)]
pub struct Eye {
    pub(super) x: u16,
    pub(super) y: u16,
    pub(super) sight: u16,
    pub(super) detection: u16,
    pub(super) team: u8,
    pub(super) aloft: u8,
}

impl Eye {
    /// The eye with its fields in little-endian order, as they are hashed.
    pub(super) fn to_le(self) -> Self {
        let [x, y, sight, detection] = [self.x, self.y, self.sight, self.detection].map(u16::to_le);
        Self { x, y, sight, detection, ..self }
    }

    /// An eye on the ground that sees `sight` cells far, and detects nothing.
    #[inline]
    pub fn new(team: u8, at: Vec2, sight: f32) -> Self {
        Self { x: at.x as u16, y: at.y as u16, sight: parts(sight), detection: 0, team, aloft: 0 }
    }

    /// The same eye, which also reveals the stealthy within this many cells.
    #[must_use]
    #[inline]
    pub fn detecting(self, cells: f32) -> Self {
        Self { detection: parts(cells), ..self }
    }

    /// The same eye, in the air or on the ground. Nothing blocks the sight of one in the air.
    #[must_use]
    #[inline]
    pub fn aloft(self, is_aloft: bool) -> Self {
        Self { aloft: is_aloft.into(), ..self }
    }
}

#[inline]
pub(super) fn parts(cells: f32) -> u16 {
    (cells * f32::from(PARTS) + 0.5) as u16
}

/// The cells whose middles are within some distance of an eye's, or half a cell further.
#[derive(Clone, Debug, Default)]
pub(super) struct Disc {
    /// How far each row reaches to either side, from the eye's own row outward.
    pub(super) halves: Vec<i32>,
    /// Every row from the top, as bits. It is empty if the disc is wider than a word.
    pub(super) masks: Vec<u64>,
}

impl Disc {
    pub(super) fn new(distance: u16) -> Self {
        let (parts, reach) = (i64::from(PARTS), i64::from(distance) + i64::from(PARTS / 2));
        let half = |row: i64| ((reach * reach - (row * parts).pow(2)).isqrt() / parts) as i32;
        let halves: Vec<_> = (0..=reach / parts).map(half).collect();
        let radius = halves[0];
        let mask = |half: &i32| !0 >> (63 - 2 * half) << (radius - half);
        let rows = halves[1..].iter().rev().chain(&halves).filter(|_| radius < 32);
        Self { masks: rows.map(mask).collect(), halves }
    }

    #[inline]
    pub(super) fn radius(&self) -> i32 {
        self.halves[0]
    }
}
