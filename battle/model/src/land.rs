//! What the land is made of.

use retick::prelude::*;

use crate::math::Vec2;

/// The side of a chunk, in cells.
pub const CHUNK_CELLS: u16 = 32;

/// What covers a tile.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Soil")]
#[repr(u8)]
#[non_exhaustive]
pub enum Soil {
    /// Open land, where monsters camp.
    Grass,
    /// Where trees grow thick.
    Moss,
    /// Where ore lies.
    Scree,
    /// A wall.
    Water,
}

/// The ground of one chunk. Its entity's `Position` is the chunk's top left corner.
#[derive(Component, Clone, Debug, PartialEq)]
#[retick(name = "battle::Ground")]
pub struct Ground {
    /// Its tiles, row by row.
    pub rows: [[Soil; Ground::TILES as usize]; Ground::TILES as usize],
}

impl Ground {
    /// The side of a tile, in cells.
    pub const TILE_CELLS: u16 = 2;
    /// Tiles along a chunk's side.
    pub const TILES: u16 = CHUNK_CELLS / Self::TILE_CELLS;

    /// Each run of like tiles in a row: its soil, and its corner in the chunk and its size, in cells.
    pub fn strips(&self) -> impl Iterator<Item = (Soil, Vec2, Vec2)> {
        let cells =
            |x: usize, y: usize| Vec2::new(x as f32, y as f32) * f32::from(Self::TILE_CELLS);
        self.rows.iter().enumerate().flat_map(move |(y, row)| {
            row.chunk_by(Soil::eq).scan(0, move |x, run| {
                let left = std::mem::replace(x, *x + run.len());
                Some((run[0], cells(left, y), cells(run.len(), 1)))
            })
        })
    }
}

/// What a deposit is of.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Material")]
#[repr(u8)]
#[non_exhaustive]
pub enum Material {
    /// A tree.
    Wood,
    /// A vein of ore.
    Ore,
}

impl Material {
    /// How many blows a new deposit takes.
    pub fn blows(self) -> u8 {
        match self {
            Self::Wood => 3,
            Self::Ore => 8,
        }
    }

    /// The gold for each blow.
    pub fn worth(self) -> i32 {
        match self {
            Self::Wood => 1,
            Self::Ore => 5,
        }
    }
}

/// A tree or a vein of ore. It has a `Position`, and blocks one cell until it is used up.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Deposit")]
#[repr(C)]
#[non_exhaustive]
pub struct Deposit {
    /// What it is of.
    pub material: Material,
    /// How many more blows it takes.
    pub left: u8,
}

impl Deposit {
    /// One that nobody has struck.
    pub fn new(material: Material) -> Self {
        Self { material, left: material.blows() }
    }

    /// How far from its centre a hero can be and strike it.
    pub const REACH: f32 = 2.0;
}

/// Marks where a camp is to be, in a chunk that was just generated. Its monsters take its place.
#[derive(Component, Clone, Copy, Debug)]
#[retick(name = "battle::Camp")]
pub struct Camp {
    /// Its place in the scenario's list.
    pub sort: u16,
}
