//! The spatial indices behind searches by area.
//!
//! The fight's own index is true only in the middle of a tick, and before that is left over from
//! whatever ran last. So the host and each system that searches have one of their own.

use retick::World;
use retick::dynamic::{Mode, Terms, View};
use retick_battle::BattleError;
use retick_battle::crowd::{Body, Position, SpatialIndex};
use retick_battle::map::Map;
use retick_battle::math::Vec2;

use crate::catalog::Catalog;
use crate::components::RETICK_TYPE_POSITION;
use crate::status::Outcome;

/// The columns from which an index is built.
pub(crate) fn bodies(catalog: &Catalog) -> Outcome<Terms> {
    let position = &catalog.entry(RETICK_TYPE_POSITION)?.ty;
    Ok(Terms::new().column(position, Mode::Read).column(&catalog.body, Mode::Read))
}

pub(crate) fn extent(map: &Map) -> Vec2 {
    Vec2::new(map.width() as f32, map.height() as f32)
}

pub(crate) fn rebuild(
    index: &mut SpatialIndex,
    extent: Vec2,
    view: View<'_>,
    catalog: &Catalog,
) -> Outcome {
    let rows = view.batches(&bodies(catalog)?)?.filter_map(|batch| {
        let (entities, positions, bodies) = (batch.entities(), batch.column(0)?, batch.column(1)?);
        // SAFETY: these are columns of those types, and no C code runs while they are borrowed.
        unsafe {
            let positions =
                std::slice::from_raw_parts(positions.cast::<Position>().as_ptr(), entities.len());
            let bodies = std::slice::from_raw_parts(bodies.cast::<Body>().as_ptr(), entities.len());
            Some((entities, positions, bodies))
        }
    });
    let rows: Vec<_> = rows.collect();
    index.rebuild(extent, || rows.iter().copied());
    Ok(())
}

#[derive(Default, PartialEq)]
enum Freshness {
    #[default]
    Outdated,
    Fresh,
    /// The host may hold an address through which it can move a unit at any time.
    Exposed,
}

/// The index of the host, a seam or an exclusive system, which is built when it is needed.
#[derive(Default)]
pub(crate) struct HostIndex(SpatialIndex, Freshness);

impl HostIndex {
    /// Notes a change that may leave the host's addresses valid.
    pub(crate) fn outdate(&mut self) {
        if self.1 == Freshness::Fresh {
            self.1 = Freshness::Outdated;
        }
    }

    /// Notes a change after which the host has no valid address.
    pub(crate) fn reset(&mut self) {
        self.1 = Freshness::Outdated;
    }

    pub(crate) fn expose(&mut self) {
        self.1 = Freshness::Exposed;
    }

    /// The index as the battle now stands.
    pub(crate) fn of(&mut self, world: &World, catalog: &Catalog) -> Outcome<&SpatialIndex> {
        let Self(index, freshness) = self;
        if *freshness != Freshness::Fresh {
            let map = world.constant().ok_or(BattleError::NotABattle)?;
            rebuild(index, extent(map), world.lookup().view(), catalog)?;
        }
        if *freshness == Freshness::Outdated {
            *freshness = Freshness::Fresh;
        }
        Ok(index)
    }
}
