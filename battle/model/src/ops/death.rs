//! Death, and what it pays.

use retick::Rng;
use retick::prelude::*;

use super::items::drop_item;
use super::living;
use crate::crowd::{Body, Goal, Motion, Position};
use crate::data::{ItemId, LootRow, QuestGoal};
use crate::effects::{Aftermath, Death, Effects, trigger};
use crate::events::{BattleEvent, Refusal};
use crate::progress::Progress;
use crate::roster::Roster;
use crate::rulebook::{Rulebook, Side};
use crate::seams::Seams;
use crate::unit::{Action, Health, Inventory, Mind, Statuses, Unit};

/// Seconds for which an item that the dead drop lies.
const DROP_SECONDS: f32 = 120.0;

/// Kills a unit, whatever shields it. Its `on_death` fires, `Died` names it as its own killer, and
/// the next `clean_up` drops its loot and sees to its corpse or its revival.
///
/// # Errors
/// [`Refusal::BadTarget`], if it is not a living unit.
pub fn kill(world: &mut World, unit: Entity) -> Result<(), Refusal> {
    kill_by(world, unit, unit)
}

/// As [`kill`], with the credit going to `killer`.
///
/// # Errors
/// [`Refusal::BadTarget`], if it is not a living unit.
pub fn kill_by(world: &mut World, unit: Entity, killer: Entity) -> Result<(), Refusal> {
    living(world, unit)?;
    let side = world.get::<Unit>(killer).map(|it| Side::of(killer, it));
    let book = Rulebook::of(world).ok_or(Refusal::BadTarget)?;
    lay_down(world, &book, unit, side).ok_or(Refusal::BadTarget)
}

pub(super) fn lay_down(
    world: &mut World,
    book: &Rulebook,
    entity: Entity,
    killer: Option<Side>,
) -> Option<()> {
    let (unit, at) = (*world.get::<Unit>(entity)?, world.get::<Position>(entity)?.0);
    let enemy = killer.filter(|&side| book.alliances.is_enemy(side, &unit));
    let killer = killer.map_or(entity, |side| side.entity);
    trigger(world, book, (entity, killer), |row| &row.on_death);

    type Parts<'a> = (
        &'a mut Health,
        &'a mut Statuses,
        &'a mut Body,
        &'a mut Action,
        &'a mut Motion,
        &'a mut Mind,
    );
    let (health, statuses, body, action, motion, mind) =
        world.query_mut::<Parts>().into_item(entity)?;
    (health.current, body.present, motion.goal, mind.returning) = (0, false, Goal::Stand, false);
    statuses.flags |= Statuses::DEAD;
    action.end();
    motion.cancel_shove();
    mind.forget();

    world.send(BattleEvent::Died { unit: entity, killer, character: unit.character, at });
    // The killer may have changed hands since it fired the shot or gave the buff.
    let owner = |side: Side| world.get::<Unit>(side.entity).map_or(side.owner, |it| it.owner);
    let credit = enemy.map(owner).filter(|&owner| owner != Unit::NO_OWNER);
    let death = Death { unit: entity, killer: (killer != entity).then_some(killer), credit };
    world.resource_mut::<Aftermath>()?.deaths.push(death);
    world.resource_mut::<Progress>()?.count_death(unit.character);
    world.resource_mut::<Effects>()?.refresh(entity);
    Some(())
}

/// Takes a unit out of the fight with no death, as when its summons runs out.
///
/// # Errors
/// [`Refusal::BadTarget`], if it is not a unit.
pub fn remove(world: &mut World, unit: Entity) -> Result<(), Refusal> {
    world.get::<Unit>(unit).ok_or(Refusal::BadTarget)?;
    world.despawn(unit).map_err(|_| Refusal::BadTarget)?;
    world.resource_mut::<Effects>().into_iter().for_each(|effects| effects.refresh(unit));
    Ok(())
}

/// Makes good what has been written to [`Health`]: the living who have none left die, the dead have
/// none, and nobody has more than all of it. The `effects` system begins with this.
pub fn settle_health(world: &mut World) {
    let is_wrong = |(health, statuses): (&Health, &Statuses)| {
        ((health.current > 0) != statuses.is_alive()) | (health.current as u32 > health.max as u32)
    };
    let mut wrong = Vec::new();
    for (units, healths, statuses) in world.query::<(Entity, &Health, &Statuses)>().slices() {
        let rows = || healths.iter().zip(statuses).map(is_wrong);
        // With no early exit, this pass is vectorised.
        if rows().fold(false, |any, row| any | row) {
            wrong.extend(units.iter().zip(rows()).filter(|it| it.1).map(|it| *it.0));
        }
    }
    for unit in wrong {
        let is_alive = living(world, unit).is_ok();
        let Some(health) = world.get_mut::<Health>(unit) else { continue };
        health.max = health.max.max(1);
        health.current = if is_alive { health.current.clamp(0, health.max) } else { 0 };
        if health.current == 0 {
            _ = kill(world, unit);
        }
    }
}

/// Pays for a death, by the game's own rewards if it has set any. A corpse that has been removed
/// since pays nothing.
pub fn reward(world: &mut World, death: &Death) {
    if world.get::<Unit>(death.unit).is_none() {
        return;
    }
    match world.constant::<Seams>().and_then(|seams| seams.rewards.clone()) {
        Some(rewards) => rewards(world, death),
        None => standard_rewards(world, death),
    }
}

/// The built-in rewards: the dead drop their loot, and the player who killed them gets the bounty and
/// a kill towards its quests.
pub fn standard_rewards(world: &mut World, death: &Death) {
    pay_out(world, death);
}

fn pay_out(world: &mut World, death: &Death) -> Option<()> {
    let (book, character) = (Rulebook::of(world)?, world.get::<Unit>(death.unit)?.character);
    let (row, at) = (&book.tables.characters[character], world.get::<Position>(death.unit)?.0);
    if let Some(table) = row.loot {
        let until = book.clock(world.time()).end + book.ticks(DROP_SECONDS);
        // A flyer may fall where no walker can pick anything up.
        let landing = row.is_flyer().then(|| book.map.walls().nearest_fit(at, 0.5)).flatten();
        let at = landing.unwrap_or(at);
        let mut dice = world.random().for_entity(death.unit, "loot");
        for item in roll(&book.tables.loot[table], &mut dice) {
            _ = drop_item(world, item, at, Some(until));
        }
    }
    let player = death.player()?;
    let player = world.resource_mut::<Roster>()?.get_mut(player)?;
    for taken in player.quests.iter_mut().filter(|taken| !taken.done) {
        if let QuestGoal::Kill { character: wanted, count } = book.tables.quests[taken.quest].goal {
            taken.kills += u32::from(wanted == character && taken.kills < count);
        }
    }
    let hero = player.hero?;
    world.get_mut::<Inventory>(hero)?.earn(row.bounty);
    Some(())
}

fn roll<'a>(table: &'a LootRow, dice: &'a mut Rng) -> impl Iterator<Item = ItemId> + 'a {
    let total: u32 = table.entries.iter().map(|entry| entry.weight).sum();
    (0..table.rolls).filter(move |_| total > 0).filter_map(move |_| {
        let (drawn, mut sum) = (dice.below(total), 0);
        let entry = table.entries.iter().find(|entry| {
            sum += entry.weight;
            drawn < sum
        });
        entry?.item
    })
}
