//! What keeps chunks in memory, and what never leaves it.

use std::ops::RangeInclusive;

use retick::prelude::*;

use crate::coord::Coord;
use crate::settings::{MAX_RADIUS, Streaming};

/// Keeps the chunks around its entity loaded. The entity never unloads, nor does its family, and a
/// child counts as standing where its topmost ancestor does.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[retick(name = "retick::Anchor")]
pub struct Anchor {
    /// Scales both radii, which are then rounded down.
    pub weight: f32,
    /// Where it stood a tick ago.
    last: Option<[f64; 2]>,
}

impl Anchor {
    /// An anchor of this weight.
    pub const fn new(weight: f32) -> Self {
        Self { weight, last: None }
    }
}

/// An anchor of weight 1.
impl Default for Anchor {
    fn default() -> Self {
        Self::new(1.0)
    }
}

/// Keeps its entity and that entity's family in memory wherever they stand. It loads no chunk.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "retick::Resident")]
pub struct Resident;

/// A square of chunks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Square {
    centre: Coord,
    radius: i32,
}

impl Square {
    pub(crate) fn columns(self) -> RangeInclusive<i32> {
        self.centre.x.saturating_sub(self.radius)..=self.centre.x.saturating_add(self.radius)
    }

    pub(crate) fn rows(self) -> RangeInclusive<i32> {
        self.centre.y.saturating_sub(self.radius)..=self.centre.y.saturating_add(self.radius)
    }
}

/// What one anchor asks for in this tick.
pub(crate) struct Reach {
    at: [f64; 2],
    /// Around it, and around where it is heading. Both lie inside `kept`.
    pub(crate) loaded: [Square; 2],
    pub(crate) kept: Square,
}

impl Reach {
    fn new(settings: &Streaming, anchor: Anchor, at: [f64; 2]) -> Option<Self> {
        let scaled =
            |radius: u32| ((radius as f32 * anchor.weight) as i32).clamp(0, MAX_RADIUS as i32);
        let load = scaled(settings.load_radius);
        let keep = scaled(settings.unload_radius).max(load + 1);
        let centre = Coord::of(at, settings.size)?;

        let (last, ticks) = (anchor.last.unwrap_or(at), f64::from(settings.prefetch));
        let soon = [0, 1].map(|axis| at[axis] + (at[axis] - last[axis]) * ticks);
        let soon = Coord::of(soon, settings.size).unwrap_or(centre);
        // A chunk's margin remains, so that pacing over a border drops nothing that was fetched.
        let lead = keep - load - 1;
        let near =
            |to: i32, from: i32| to.clamp(from.saturating_sub(lead), from.saturating_add(lead));
        let ahead = Coord::new(near(soon.x, centre.x), near(soon.y, centre.y));
        Some(Self {
            at,
            loaded: [centre, ahead].map(|centre| Square { centre, radius: load }),
            kept: Square { centre, radius: keep },
        })
    }

    /// Rises with the distance from the anchor to the middle of `chunk`.
    pub(crate) fn remoteness(&self, chunk: Coord, size: u32) -> u64 {
        let origin = chunk.origin(size);
        let [x, y] = [0, 1].map(|axis| origin[axis] + f64::from(size) / 2.0 - self.at[axis]);
        // The bits of floats that are not negative are in the order of their values.
        (x * x + y * y).to_bits()
    }
}

fn root_of(world: &World, entity: Entity) -> Entity {
    let line = std::iter::successors(Some(entity), |&child| world.get(child).map(Parent::get));
    // The bound ends a cycle, which only a forged file can hold.
    line.take(world.len()).last().unwrap_or(entity)
}

/// What every anchor asks for. Each notes where it stands, to know its motion in the next tick.
pub(crate) fn survey(world: &mut World, settings: &Streaming) -> Vec<Reach> {
    let anchors: Vec<_> =
        world.query::<(Entity, &Anchor)>().iter().map(|(entity, it)| (entity, *it)).collect();
    let reach = |(entity, anchor): (Entity, Anchor)| {
        let at = settings.placement.get(world, root_of(world, entity));
        if anchor.last != at {
            world.get_mut::<Anchor>(entity)?.last = at;
        }
        Reach::new(settings, anchor, at?)
    };
    anchors.into_iter().filter_map(reach).collect()
}

/// Visits each entity that can unload and has no parent, with the chunk where it stands.
pub(crate) fn for_each_streamed(
    world: &World,
    settings: &Streaming,
    mut visit: impl FnMut(Entity, Coord),
) {
    let pinned =
        world.query_filtered::<(Entity, Has<Disabled>), Or<(With<Anchor>, With<Resident>)>>();
    let mut pinned: Vec<_> = pinned.iter().map(|(entity, _)| root_of(world, entity)).collect();
    pinned.sort_unstable();
    settings.placement.for_each_root(world, &mut |entity, at| {
        if let (Some(chunk), Err(_)) = (Coord::of(at, settings.size), pinned.binary_search(&entity))
        {
            visit(entity, chunk);
        }
    });
}
