//! Finding room for a new unit, and clearing a site for a building.

use std::collections::BTreeMap;

use retick::prelude::*;

use super::birth::Spawner;
use super::plots::plot_of;
use crate::crowd::{Body, Position};
use crate::data::{CharacterId, limits};
use crate::map::{BuildGrid, Footprint, Walls};
use crate::math::Vec2;
use crate::unit::Unit;

/// For this many buildings, looking at every body is quicker than sorting them by place.
const FEW_BUILDINGS: u32 = 8;

impl Spawner<'_> {
    /// Looks at the buildings and counts the units, unless it has already.
    pub(super) fn survey(&mut self) {
        if std::mem::replace(&mut self.siting.is_surveyed, true) {
            return;
        }
        let mut ground = std::mem::take(self.world.cache_mut::<BuildGrid>());
        ground.refresh(&self.book.map, self.world.query::<&Footprint>().iter().copied());
        *self.world.cache_mut() = ground;
        self.siting.room = (limits::UNITS as usize).saturating_sub(self.units());
    }

    pub(super) fn units(&self) -> usize {
        self.world.query::<&Unit>().count()
    }

    /// The walls as they stand, with every building.
    pub fn walls(&mut self) -> &Walls {
        self.ground().walls()
    }

    /// What stops a unit of a character: those walls, or for a flyer only the map's edge.
    pub fn walls_for(&mut self, character: CharacterId) -> &Walls {
        if self.book.profile(character).flies {
            self.book.map.walls_for(true)
        } else {
            self.walls()
        }
    }

    /// The nearest place to `at` where a unit of a character can be.
    pub fn place_for(&mut self, character: CharacterId, at: Vec2) -> Option<Vec2> {
        let profile = *self.book.profile(character);
        match profile.flies {
            true => self.book.map.walls_for(true).nearest_fit(at, profile.radius),
            false => self.free_place(at, profile.radius),
        }
    }

    pub(super) fn ground(&mut self) -> &BuildGrid {
        self.survey();
        self.world.cache_mut::<BuildGrid>()
    }

    /// The nearest place to `at` that is clear of walls and buildings.
    pub fn free_place(&mut self, at: Vec2, radius: f32) -> Option<Vec2> {
        self.survey();
        self.world.cache_mut::<BuildGrid>().way_out(&self.book.map, at, radius)
    }

    /// Takes a site for a building, and moves those who stand on it to where they could have
    /// walked. `None`, with nothing changed, if it is taken or somebody has no way off it.
    pub(super) fn clear_site(&mut self, site: Footprint) -> Option<()> {
        self.survey();
        let mut standing = self.bodies_on(site);
        let bodies = standing.iter_mut().map(|(_, at, radius)| (at, *radius));
        self.world.cache_mut::<BuildGrid>().build(&self.book.map, site, bodies)?;
        for (body, at, _) in standing {
            self.world.get_mut::<Position>(body)?.0 = at;
            self.siting.note(body, at);
        }
        Some(())
    }

    fn bodies_on(&mut self, site: Footprint) -> Vec<(Entity, Vec2, f32)> {
        let bodies = self.world.query::<(Entity, &Position, &Body, Has<Footprint>)>();
        let on_site = |(entity, at, body, is_building): (Entity, &Position, &Body, bool)| {
            let is_on =
                !is_building && body.present && !body.flies() && site.touches(at.0, body.radius);
            is_on.then_some((entity, at.0, body.radius))
        };
        self.siting.buildings += 1;
        if self.siting.buildings > FEW_BUILDINGS && self.siting.plots.is_none() {
            self.siting.plots = Some(BTreeMap::new());
            bodies.iter().for_each(|(entity, at, ..)| self.siting.note(entity, at.0));
        }
        let Some(plots) = &self.siting.plots else {
            return bodies.iter().filter_map(on_site).collect();
        };
        let reach = Vec2::splat(f32::from(site.width.max(site.height)) / 2.0 + limits::RADIUS);
        let [(left, top), (right, bottom)] =
            [site.centre() - reach, site.centre() + reach].map(plot_of);
        let near = (left..=right).flat_map(|x| plots.range((x, top)..=(x, bottom)));
        near.flat_map(|(_, plot)| plot).filter_map(|&it| on_site(bodies.get(it)?)).collect()
    }
}
