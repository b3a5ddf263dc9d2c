//! Putting the dead back into the fight.

use retick::prelude::*;

use super::birth::{Spawner, site_at};
use crate::crowd::{Body, Position};
use crate::effects::Effects;
use crate::events::{BattleEvent, Refusal};
use crate::map::Footprint;
use crate::math::Vec2;
use crate::order_queues::OrderQueues;
use crate::unit::{
    ActiveOrder, Facing, Health, Home, Legion, Mind, Order, Origin, Past, SpawnOrders, Statuses,
    Unit,
};

impl Spawner<'_> {
    /// Revives a unit at full health, with the march and the orders that it began with: a legion
    /// beside its hero, if that is alive, a building on its own site, and any other unit where it
    /// entered the fight.
    ///
    /// # Errors
    /// [`Refusal::BadTarget`] if it is not a dead unit, or [`Refusal::Full`] if it has no room.
    pub fn revive(&mut self, entity: Entity) -> Result<(), Refusal> {
        self.stand_up(entity)?;
        self.world.resource_mut::<Effects>().into_iter().for_each(|effects| effects.reset(entity));
        Ok(())
    }

    /// All of a revival but the reset of the unit's buffs and numbers.
    pub(crate) fn stand_up(&mut self, entity: Entity) -> Result<(), Refusal> {
        let corpses = self.world.query::<(&Unit, &Statuses, &Origin, &Body, Option<&Legion>)>();
        let corpse = corpses.get(entity).filter(|it| !it.1.is_alive());
        let (&unit, _, &origin, &Body { radius, .. }, legion) = corpse.ok_or(Refusal::BadTarget)?;
        let legion = legion.copied();
        let place = if unit.is_building() {
            self.rebuild(entity, site_at(origin.at, radius))
        } else {
            let wanted = legion.and_then(|it| self.beside_leader(it)).unwrap_or(origin.at);
            self.place_for(unit.character, wanted)
        };
        let place = place.ok_or(Refusal::Full)?;

        type Parts<'a> = (
            (&'a mut Position, &'a mut Body, &'a mut Health, &'a mut Statuses, &'a mut Mind),
            (&'a mut Home, &'a mut Order, &'a mut ActiveOrder, Option<&'a mut Past>),
        );
        let ((at, body, health, statuses, mind), (home, order, active, past)) =
            self.world.query_mut::<Parts>().into_item(entity).ok_or(Refusal::BadTarget)?;
        (at.0, home.0, body.present, mind.finished) = (place, place, true, false);
        (health.current, *statuses) = (health.max, Statuses::default());
        *active = ActiveOrder::first(origin.march, legion.is_some_and(|it| it.leader.is_some()));
        *order = active.order();
        past.into_iter().for_each(|past| past.0.clear());
        if let Some(SpawnOrders(orders)) = self.world.get(entity).cloned() {
            OrderQueues::edit(self.world).brief(vec![entity], orders);
        }
        self.siting.note(entity, place);
        self.world.send(BattleEvent::Revived { unit: entity });
        Ok(())
    }

    fn rebuild(&mut self, building: Entity, site: Footprint) -> Option<Vec2> {
        // One that fell in this very tick still holds its site.
        if self.world.get::<Footprint>(building).is_none() {
            self.clear_site(site)?;
            self.world.insert(building, site).ok()?;
        }
        Some(site.centre())
    }

    fn beside_leader(&mut self, legion: Legion) -> Option<Vec2> {
        let leader = legion.leader?;
        self.world.get::<Statuses>(leader).filter(|statuses| statuses.is_alive())?;
        let at = self.world.get::<Position>(leader)?.0;
        let place = legion.place(at, self.world.get::<Facing>(leader)?.0);
        Some(if self.walls().line_of_sight(at, place) { place } else { at })
    }
}
