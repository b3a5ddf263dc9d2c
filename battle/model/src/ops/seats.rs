//! Players entering and leaving the fight.

use retick::prelude::*;
use retick_rewind::PlayerId;

use super::death::remove;
use super::items::edit_inventory;
use crate::control_groups::ControlGroups;
use crate::data::{Seat, Spawn};
use crate::events::{BattleEvent, Refusal};
use crate::progress::Progress;
use crate::roster::{Player, Roster};
use crate::rulebook::Rulebook;
use crate::spawner::Spawner;
use crate::unit::{Avatar, Unit};

const NAME_CHARACTERS: usize = 64;

/// Seats a player, with its hero, legion and army, ends any pause and sends `Entered`. One who is
/// already there is only named.
///
/// # Errors
/// [`Refusal::Full`], if the fight has all its players or the hero has no room.
pub fn enter(world: &mut World, player: PlayerId, name: &str) -> Result<(), Refusal> {
    seat_player(world, player, name)?;
    world.send(BattleEvent::Entered { player });
    Ok(())
}

/// As [`enter`], with no event, for those who are there from the start.
pub(crate) fn seat_player(world: &mut World, id: PlayerId, name: &str) -> Result<(), Refusal> {
    let mut spawner = Spawner::new(world).ok_or(Refusal::Full)?;
    let book = spawner.book.clone();
    let (players, name) = (&book.scenario.players, name.chars().take(NAME_CHARACTERS).collect());
    let roster = spawner.world.resource_mut::<Roster>().ok_or(Refusal::Full)?;
    if let Some(player) = roster.get_mut(id) {
        player.name = name;
        return Ok(());
    }
    if roster.players.len() >= players.max as usize || id.0 == Unit::NO_OWNER {
        return Err(Refusal::Full);
    }
    let seat = (id.0 as usize).checked_rem(players.seats.len()).map(|seat| &players.seats[seat]);
    let hero =
        seat.map(|seat| take_seat(&mut spawner, id, seat).ok_or(Refusal::Full)).transpose()?;
    let roster = world.resource_mut::<Roster>().ok_or(Refusal::Full)?;
    roster.players.push(Player { id, name, hero, quests: Vec::new() });
    end_pause(world);
    Ok(())
}

fn take_seat(spawner: &mut Spawner, id: PlayerId, seat: &Seat) -> Option<Entity> {
    let owner = Some(id.0);
    let hero = *spawner.place(&Spawn { count: 1, owner, ..seat.hero.clone() }, true).first()?;
    let has_had_army = spawner.world.resource::<Roster>()?.bequeathed.contains(&id);
    for spawn in seat.army.iter().filter(|_| !has_had_army) {
        spawner.place(&Spawn { owner, ..spawn.clone() }, false);
    }
    let equipped = edit_inventory(spawner.world, hero, |bag| {
        seat.items.iter().for_each(|&item| _ = bag.add(item));
        bag.pay(seat.gold)
    });
    equipped.ok().map(|()| hero)
}

/// Removes a player, ends any pause and sends `Left`. Its units go with it, unless the scenario has
/// `allies_inherit` and an ally is there: the one who entered first then gets all but the hero.
///
/// # Errors
/// [`Refusal::NotEntered`].
pub fn leave(world: &mut World, player: PlayerId) -> Result<(), Refusal> {
    let roster = world.resource_mut::<Roster>().ok_or(Refusal::NotEntered)?;
    let place = roster.players.iter().position(|it| it.id == player).ok_or(Refusal::NotEntered)?;
    let hero = roster.players.remove(place).hero;
    ControlGroups::forget(world, player);
    let heir = heir_of(world, player);
    if let Some(roster) = world.resource_mut::<Roster>().filter(|_| heir.is_some())
        && !roster.bequeathed.contains(&player)
    {
        roster.bequeathed.push(player);
    }
    let units = world.query::<(Entity, &Unit)>();
    let owned = units.iter().filter(|(_, unit)| unit.owner() == Some(player));
    for unit in owned.map(|(unit, _)| unit).collect::<Vec<_>>() {
        // One may have gone already, as the child of another.
        _ = match heir.filter(|_| Some(unit) != hero) {
            Some(heir) => hand_over(world, unit, heir),
            None => remove(world, unit),
        };
    }
    end_pause(world);
    world.send(BattleEvent::Left { player });
    Ok(())
}

fn heir_of(world: &World, player: PlayerId) -> Option<PlayerId> {
    let book = world.constant::<Rulebook>().filter(|it| it.scenario.players.allies_inherit)?;
    let team = book.scenario.team_of(player)?;
    let is_ally = |other| match other == team {
        true => !book.scenario.teams[usize::from(team.0)].free_for_all,
        false => book.alliances.are_allied(team, other),
    };
    let mut others = world.resource::<Roster>()?.players.iter().map(Player::id);
    others.find(|&other| book.scenario.team_of(other).is_some_and(is_ally))
}

/// Gives a unit to a player to order. It keeps its team and its orders.
///
/// # Errors
/// [`Refusal::NotEntered`], or [`Refusal::BadTarget`] if it is no unit or is a player's own hero.
pub fn hand_over(world: &mut World, unit: Entity, to: PlayerId) -> Result<(), Refusal> {
    world.resource::<Roster>().and_then(|roster| roster.get(to)).ok_or(Refusal::NotEntered)?;
    if world.get::<Avatar>(unit).is_some() {
        return Err(Refusal::BadTarget);
    }
    world.get_mut::<Unit>(unit).ok_or(Refusal::BadTarget)?.owner = to.0;
    Ok(())
}

fn end_pause(world: &mut World) {
    world.resource_mut::<Progress>().into_iter().for_each(|progress| progress.ask_pause(false));
}
