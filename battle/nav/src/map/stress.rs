//! A generated map that puts paths and crowds under stress, at any size.

use twox_hash::XxHash3_64;

use super::layout::open_grid;
use super::{MAX_SIDE, Map, MapError};

/// The side of a plot. Each holds one obstacle and keeps its rim open, so the map is connected.
const PLOT: i32 = 16;
/// The units that one plot is meant for, which gives each 6.4 cells.
const UNITS_PER_PLOT: usize = 40;

/// The obstacles, each as rectangles of `[x, y, width, height]` within 9 cells by 9.
const OBSTACLES: [&[[i32; 4]]; 6] = [
    &[[2, 2, 5, 5]],
    &[[0, 4, 9, 2]],
    &[[4, 0, 2, 9]],
    &[[0, 0, 7, 2], [0, 2, 2, 5]],
    &[[0, 0, 2, 2], [7, 0, 2, 2], [0, 7, 2, 2], [7, 7, 2, 2]],
    &[[1, 1, 7, 1], [7, 2, 1, 5], [1, 7, 7, 1]],
];

impl Map {
    /// A square field of blocks, walls, pillars and pockets, with the same room for each of `units`
    /// units whatever their number. Every open cell can reach every other.
    ///
    /// # Errors
    /// If the map would be over [`MAX_SIDE`](super::MAX_SIDE) cells wide, which takes some 2.6 million units.
    pub fn obstacle_field(name: &str, units: usize) -> Result<Self, MapError> {
        let most = (MAX_SIDE as usize / PLOT as usize).pow(2) * UNITS_PER_PLOT;
        if units > most {
            return Err(MapError::new(name, format!("has room for {most} units, not {units}")));
        }
        let plots = (units.div_ceil(UNITS_PER_PLOT).max(9) - 1).isqrt() as i32 + 1;
        let side = (plots * PLOT) as u64;
        let mut cells = open_grid(name, side, side)?;
        for row in 0..plots {
            for column in 0..plots {
                let dice = XxHash3_64::oneshot(&(row << 16 | column).to_le_bytes());
                let corner = |plot: i32, dice: u64| plot * PLOT + 2 + (dice % 4) as i32;
                let (left, top) = (corner(column, dice >> 32), corner(row, dice >> 48));
                for [x, y, width, height] in OBSTACLES[(dice % OBSTACLES.len() as u64) as usize] {
                    cells.fill(left + x, top + y, *width, *height, true);
                }
            }
        }
        Ok(Self::new(name, cells, Vec::new()))
    }
}
