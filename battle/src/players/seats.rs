//! Entering and leaving the fight.

use retick::prelude::*;
use retick_rewind::PlayerId;

use crate::data::{Seat, Spawn};
use crate::effects::{Effects, Work};
use crate::events::{BattleEvent, Refusal};
use crate::life::Nursery;
use crate::progress::Progress;
use crate::roster::{Player, Roster};
use crate::unit::{Inventory, Unit};

const NAME_CHARACTERS: usize = 64;

/// Seats a player, or only names it if it is already there.
pub(crate) fn enter(nursery: &mut Nursery, id: PlayerId, name: &str) -> Result<(), Refusal> {
    let book = nursery.book.clone();
    let (players, name) = (&book.scenario.players, name.chars().take(NAME_CHARACTERS).collect());
    let roster = nursery.world.resource_mut::<Roster>().ok_or(Refusal::Full)?;
    if let Some(player) = roster.get_mut(id) {
        player.name = name;
        return Ok(());
    }
    if roster.players.len() >= players.max as usize || id.0 == Unit::NO_OWNER {
        return Err(Refusal::Full);
    }
    let seat = (id.0 as usize).checked_rem(players.seats.len()).map(|seat| &players.seats[seat]);
    let hero = seat.map(|seat| take_seat(nursery, id, seat).ok_or(Refusal::Full)).transpose()?;
    let roster = nursery.world.resource_mut::<Roster>().ok_or(Refusal::Full)?;
    roster.players.push(Player { id, name, hero, quests: Vec::new() });
    end_pause(nursery.world);
    Ok(())
}

fn take_seat(nursery: &mut Nursery, id: PlayerId, seat: &Seat) -> Option<Entity> {
    let owned = |spawn: &Spawn, count| {
        let mut spawn = spawn.clone();
        (spawn.count, spawn.owner) = (count, Some(id.0));
        spawn
    };
    let hero = *nursery.place(&owned(&seat.hero, 1), true).first()?;
    for spawn in &seat.army {
        nursery.place(&owned(spawn, spawn.count), false);
    }
    let inventory = nursery.world.get_mut::<Inventory>(hero)?;
    inventory.earn(seat.gold);
    for &item in &seat.items {
        inventory.gain(item, &nursery.book.tables);
    }
    nursery.world.resource_mut::<Effects>()?.upkeep(Work::Refresh, hero);
    Some(hero)
}

/// Removes a player with all its units.
pub(super) fn leave(world: &mut World, player: PlayerId) -> Result<(), Refusal> {
    let roster = world.resource_mut::<Roster>().ok_or(Refusal::NotEntered)?;
    let place = roster.players.iter().position(|it| it.id == player).ok_or(Refusal::NotEntered)?;
    roster.players.remove(place);
    let units = world.query::<(Entity, &Unit)>();
    let owned = units.iter().filter(|(_, unit)| unit.owner() == Some(player));
    for unit in owned.map(|(unit, _)| unit).collect::<Vec<_>>() {
        // One may have gone already, as the child of another.
        world.despawn(unit).ok();
    }
    end_pause(world);
    world.send(BattleEvent::Left { player });
    Ok(())
}

fn end_pause(world: &mut World) {
    if let Some(progress) = world.resource_mut::<Progress>() {
        progress.pause_wanted = false;
    }
}
