//! The map as an image.

use retick_battle::map::{Map, TerrainKind};
use retick_battle::math::Vec2;
use tiny_skia::{IntSize, Pixmap};

use super::palette::{self, Colour, NIGHT, WHITE};

/// The longest side of the image, unless the map has more cells than that.
const SIDE: u32 = 2048;
/// Pixels to a cell, on a small map.
const FINEST: u32 = 24;
const FLOORS: [Colour; 2] = [Colour::hex(0x232a38), Colour::hex(0x252d3c)];
const WALL_TOP: Colour = Colour::hex(0x4a556e);
const WALL_FACE: Colour = Colour::hex(0x333c51);

/// The corners of the whole map.
pub(crate) fn extent(map: &Map) -> (Vec2, Vec2) {
    (Vec2::ZERO, Vec2::new(map.width() as f32, map.height() as f32))
}

/// The cells between two corners, and how many pixels wide each is.
pub(crate) fn image(map: &Map, (min, max): (Vec2, Vec2)) -> (Pixmap, u32) {
    let [width, height] = (max - min).to_array().map(|cells| cells as u32);
    let scale = (SIDE / width.max(height)).clamp(1, FINEST);
    let side = scale as usize;
    let tiles = Tile::ALL.map(|tile| tile.pixels(side));
    let kinds = map.terrain_kinds();
    let terrain: Vec<_> =
        kinds.iter().map(|it| [false, true].map(|odd| patch(it, odd, side))).collect();
    let pixels = |x: i32, y: i32| {
        let kind = map.terrain_at(x, y);
        match kind.and_then(|kind| kinds.iter().position(|it| std::ptr::eq(it, kind))) {
            Some(kind) => &terrain[kind][((x + y) & 1) as usize],
            None => &tiles[Tile::at(map, x, y) as usize],
        }
    };
    let mut bytes = Vec::with_capacity((width * height) as usize * side * side * 4);
    for y in min.y as i32..max.y as i32 {
        let row: Vec<_> = (min.x as i32..max.x as i32).map(|x| pixels(x, y)).collect();
        for line in 0..side {
            for tile in &row {
                bytes.extend_from_slice(&tile[line * side * 4..][..side * 4]);
            }
        }
    }
    let size = IntSize::from_wh(width * scale, height * scale);
    let image = size.and_then(|size| Pixmap::from_vec(bytes, size));
    (image.expect("a map has cells, and each was filled"), scale)
}

/// A cell of terrain: a treetop or a boulder if it hides things, and else a ripple if it hinders.
fn patch(kind: &TerrainKind, is_odd: bool, side: usize) -> Vec<u8> {
    let (colour, shift) = (palette::terrain(kind), if is_odd { 0.08 } else { -0.08 });
    let pixel = |index: usize| {
        let at = Vec2::new((index % side) as f32 + 0.5, (index / side) as f32 + 0.5) / side as f32;
        let Vec2 { x, y } = at - Vec2::splat(0.5 + shift);
        if side < 6 {
            colour
        } else if kind.stops_sight || kind.stops_shots {
            let is_crown = x * x + y * y < 0.16;
            if is_crown {
                colour.toward(WHITE, 0.04 - 0.1 * (x + y))
            } else {
                colour.toward(NIGHT, 0.3)
            }
        } else if (kind.stops_walkers || kind.speed < 1.0)
            && is_odd
            && x.abs() < 0.3
            && y.abs() < 0.07
        {
            colour.toward(WHITE, 0.08)
        } else {
            colour
        }
    };
    (0..side * side).flat_map(|index| pixel(index).0).collect()
}

#[derive(Clone, Copy)]
enum Tile {
    Floor,
    OddFloor,
    /// The floor at the foot of a wall.
    Shaded,
    Wall,
    /// A wall with floor below it, which shows its side.
    Face,
    /// Wall that touches no floor.
    Rock,
}

impl Tile {
    const ALL: [Self; 6] =
        [Self::Floor, Self::OddFloor, Self::Shaded, Self::Wall, Self::Face, Self::Rock];

    fn at(map: &Map, x: i32, y: i32) -> Self {
        let open = |right, down| {
            map.walls().is_open(x + right, y + down)
                || map.terrain_at(x + right, y + down).is_some()
        };
        match open(0, 0) {
            true if !open(0, -1) => Self::Shaded,
            true if (x + y) % 2 == 0 => Self::Floor,
            true => Self::OddFloor,
            false if open(0, 1) => Self::Face,
            false if (-1..=1).any(|right| (-1..=1).any(|down| open(right, down))) => Self::Wall,
            false => Self::Rock,
        }
    }

    fn pixels(self, side: usize) -> Vec<u8> {
        let pixel = |index: usize| {
            let (x, y) = (index % side, index / side);
            let down = (y as f32 + 0.5) / side as f32;
            let colour = match self {
                Self::Floor => FLOORS[0],
                Self::OddFloor => FLOORS[1],
                Self::Shaded => FLOORS[0].toward(NIGHT, (0.55 - down).max(0.0)),
                Self::Face if down > 0.55 => WALL_FACE,
                Self::Wall | Self::Face => WALL_TOP,
                Self::Rock => return NIGHT,
            };
            let is_joint = side >= 12 && (x == 0 || y == 0);
            if is_joint { colour.toward(NIGHT, 0.14) } else { colour }
        };
        (0..side * side).flat_map(|index| pixel(index).0).collect()
    }
}
