//! The game's own inputs. They can come from another machine, so each is checked.

use retick::prelude::*;
use retick_battle::data::{CharacterId, Spawn};
use retick_battle::math::Vec2;
use retick_battle::{
    BattleEvent, Command, Health, Inputs, Refusal, Rulebook, Selection, UnitKey, UnitView, spawn,
};
use retick_rewind::PlayerId;
use serde::{Deserialize, Serialize};

use crate::production::Production;
use crate::treasury::{Recipe, set_balance};
use crate::workers::{Ore, Site, assign};

const KIND: u16 = 1;
const LONGEST_QUEUE: usize = 5;

/// Units are named by their keys, so that a predicted input never lands on another unit.
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Sends workers to a mine, or to a site of the player's.
    Work { workers: Selection, at: UnitKey },
    /// Pays for a building, places its site and sends workers to it.
    Build { workers: Selection, building: CharacterId, at: Vec2 },
    /// Pays for a unit, and adds it to a building's queue.
    Train { building: UnitKey, unit: CharacterId },
    /// Sets where a building sends its units.
    Rally { building: UnitKey, to: Vec2 },
}

impl From<Request> for Command {
    fn from(request: Request) -> Self {
        Self::custom(KIND, &request)
    }
}

pub(crate) fn requests(world: &mut World) {
    let requests: Vec<_> = world.cache_mut::<Inputs>().custom(KIND).collect();
    for (player, request) in requests {
        if let Err(reason) = carry_out(world, player, request) {
            world.send(BattleEvent::Ignored { player, reason });
        }
    }
}

fn carry_out(world: &mut World, player: PlayerId, request: Request) -> Result<(), Refusal> {
    match request {
        Request::Work { workers, at } => {
            let mine = at.find(world).filter(|&it| world.get::<Ore>(it).is_some());
            let at = mine.map_or_else(|| owned::<Site>(world, player, at).map(|it| it.id()), Ok)?;
            assign(world, &crew(world, player, &workers)?, at);
        }
        Request::Build { workers, building, at } => {
            let workers = crew(world, player, &workers)?;
            let foreman = UnitView::new(world, workers[0]).ok_or(Refusal::BadTarget)?;
            let recipe = Recipe::of(world, building, &foreman).ok_or(Refusal::BadTarget)?;
            let change = recipe.change(world, player)?;
            let mut plan = Spawn::new(building, foreman.team(), at);
            plan.owner = Some(player.0);
            let site = spawn(world, &plan).map_err(|_| Refusal::Full)?[0];
            set_balance(world, player, change);
            world.insert(site, Site { seconds: recipe.seconds, worked: 0.0 }).expect("it is new");
            world.get_mut::<Health>(site).expect("it is a unit").current = 1;
            assign(world, &workers, site);
        }
        Request::Train { building, unit } => {
            let building = owned::<Production>(world, player, building)?;
            let recipe = Recipe::of(world, unit, &building).ok_or(Refusal::BadTarget)?;
            let (building, change) = (building.id(), recipe.change(world, player)?);
            let queue = &mut world.get_mut::<Production>(building).expect("it has one").queue;
            if queue.len() == LONGEST_QUEUE {
                return Err(Refusal::Busy);
            }
            queue.push((unit, recipe.seconds));
            set_balance(world, player, change);
        }
        Request::Rally { building, to } => {
            let building = owned::<Production>(world, player, building)?.id();
            let to = world.constant::<Rulebook>().expect("it is a battle").on_map(to)?;
            world.get_mut::<Production>(building).expect("it has one").rally = Some(to);
        }
    }
    Ok(())
}

/// A living unit of the player's that has a `C`.
fn owned<C: Component>(
    world: &World,
    player: PlayerId,
    key: UnitKey,
) -> Result<UnitView<'_>, Refusal> {
    let unit = key.find(world).filter(|&unit| world.get::<C>(unit).is_some());
    let unit = unit.and_then(|unit| UnitView::new(world, unit)).filter(UnitView::is_alive);
    let unit = unit.ok_or(Refusal::BadTarget)?;
    if unit.owner() == Some(player) { Ok(unit) } else { Err(Refusal::NotOwned) }
}

/// The player's living workers among the selected units. There must be one.
fn crew(world: &World, player: PlayerId, selection: &Selection) -> Result<Vec<Entity>, Refusal> {
    let is_worker = |unit: UnitView| unit.is_alive() && unit.row().id == "worker";
    let mut units = selection.units(world, player);
    units.retain(|&unit| UnitView::new(world, unit).is_some_and(is_worker));
    if units.is_empty() { Err(Refusal::NotOwned) } else { Ok(units) }
}
