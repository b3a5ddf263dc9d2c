//! Units that come out of another, as from a barracks.

use retick::prelude::*;

use super::birth::{Recruit, Spawner};
use crate::data::CharacterId;
use crate::events::Refusal;
use crate::math::Vec2;
use crate::view::UnitView;

/// Adds one unit beside `producer`, with that unit's team and owner. It comes out on the side that
/// faces `toward`, or at the nearest free place if that side is blocked.
///
/// # Errors
/// [`Refusal::BadTarget`] if the producer is not a living unit or the character is no row,
/// [`Refusal::NotFinite`], or [`Refusal::Full`] if there is no room.
pub fn spawn_beside(
    world: &mut World,
    producer: Entity,
    character: CharacterId,
    toward: Vec2,
) -> Result<Entity, Refusal> {
    let mut spawner = Spawner::new(world).ok_or(Refusal::BadTarget)?;
    let book = spawner.book();
    book.tables.characters.get(character).ok_or(Refusal::BadTarget)?;
    let producer = UnitView::new(spawner.world(), producer).filter(UnitView::is_alive);
    let producer = producer.ok_or(Refusal::BadTarget)?;
    let door = producer.place_beside(book.on_map(toward)?, book.profile(character).radius);
    // The free place nearest to a point in a wall can be on the wall's far side.
    let centre = producer.position();
    let at = if book.map.walls().line_of_sight(centre, door) { door } else { centre };
    let mut recruit = Recruit::new(&book, character, producer.team(), at);
    if let Some(owner) = producer.owner() {
        recruit.unit.owner = owner.0;
    }
    spawner.create(recruit).ok_or(Refusal::Full)
}
