//! What follows a death: rewards, and the corpse.

use retick::prelude::*;
use retick_battle_model::map::Footprint;
use retick_battle_model::{
    Aftermath, Arrivals, Clock, Fallen, Lifetime, Recruit, Rulebook, Statuses, Unit, remove, reward,
};

/// The least seconds for which a corpse lies, for a renderer to show the death.
const CORPSE_SECONDS: f32 = 0.4;

/// Pays for this tick's deaths, and removes what has had its time.
///
/// Corpses go and reinforcements come together, once a round. In the ticks between, no row is added
/// to or taken from the units' columns, so a snapshot shares the ones that seldom change.
pub fn clean_up(world: &mut World) {
    let Some(book) = Rulebook::of(world) else { return };
    let clock = book.clock(world.time());
    let mut next = 0;
    // A game's own rewards may kill, and so lengthen the list.
    while let Some(&death) = world.resource::<Aftermath>().and_then(|it| it.deaths().get(next)) {
        reward(world, &death);
        bury(world, &book, death.unit(), clock);
        next += 1;
    }
    world.resource_mut::<Aftermath>().into_iter().for_each(Aftermath::clear_deaths);

    let mut gone = std::mem::take(&mut world.cache_mut::<Gone>().0);
    let passing = world.query::<(Entity, &Lifetime)>();
    gone.extend(passing.iter().filter(|it| clock.reaches(it.1.0)).map(|it| it.0));
    for entity in gone.drain(..) {
        if remove(world, entity).is_err() {
            _ = world.despawn(entity);
        }
    }
    if clock.starts_round() {
        gone.extend(
            world.resource_mut::<Fallen>().into_iter().flat_map(|it| it.take_corpses(clock)),
        );
        gone.drain(..).for_each(|corpse| _ = world.despawn(corpse));
        send_for_replacements(world);
    }
    world.cache_mut::<Gone>().0 = gone;
}

/// Working memory.
#[derive(Default)]
struct Gone(Vec<Entity>);

fn bury(world: &mut World, book: &Rulebook, entity: Entity, clock: Clock) -> Option<()> {
    world.get::<Statuses>(entity).filter(|statuses| !statuses.is_alive())?;
    let unit = *world.get::<Unit>(entity)?;
    if unit.is_building() {
        _ = world.remove::<Footprint>(entity);
    }
    if let Some(seconds) = book.tables().characters[unit.character()].revive {
        world.resource_mut::<Fallen>()?.revive_at(entity, clock.end + book.ticks(seconds));
        return Some(());
    }
    let replacement = Recruit::in_place_of(world, entity).filter(|_| unit.is_replaced());
    let fallen = world.resource_mut::<Fallen>()?;
    fallen.remove_at(entity, clock.end + book.ticks(CORPSE_SECONDS));
    replacement.map(|recruit| fallen.replace(recruit))
}

fn send_for_replacements(world: &mut World) -> Option<()> {
    let mut fallen = std::mem::take(world.resource_mut::<Fallen>()?);
    if let Some(arrivals) = world.resource_mut::<Arrivals>() {
        fallen.take_replacements().for_each(|recruit| arrivals.reinforce(recruit));
    }
    world.insert_resource(fallen).map(drop)
}
