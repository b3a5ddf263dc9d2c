//! A player who follows a build order. It only looks at the battle and sends inputs.

use retick::prelude::*;
use retick_battle::data::CharacterId;
use retick_battle::math::Vec2;
use retick_battle::{Battle, Command, Selection, UnitKey};
use retick_rewind::{Action, Input, PlayerId};

use crate::production::Production;
use crate::requests::Request;
use crate::treasury::balance;
use crate::workers::Job;

pub(crate) const PLAYER: PlayerId = PlayerId(0);
pub(crate) const PLOT: Vec2 = Vec2::new(11.5, 13.5);
pub(crate) const RALLY: Vec2 = Vec2::new(24.5, 18.5);

pub(crate) fn character(battle: &Battle, id: &str) -> CharacterId {
    battle.tables().characters.find(id).expect("the tables have it")
}

/// The living units of a character.
pub(crate) fn all(battle: &Battle, id: &str) -> Vec<Entity> {
    battle.units().of_character(character(battle, id)).map(|unit| unit.id()).collect()
}

pub(crate) fn input(player: PlayerId, command: impl Into<Command>) -> Input<Command> {
    Input { player, action: Action::Play(command.into()) }
}

/// Builds a barracks, spends all other ore on soldiers, and keeps idle workers at the mine.
pub(crate) fn decide(battle: &Battle) -> Option<Request> {
    let (world, workers) = (battle.world(), all(battle, "worker"));
    let first = |id| UnitKey::of(world, *all(battle, id).first()?);
    let (ore, barracks) = (balance(world, PLAYER), first("barracks"));
    let production = barracks.and_then(|it| world.get::<Production>(it.find(world)?));
    match (barracks, production) {
        (None, _) if ore >= 60 => {
            let workers = Selection::of(world, workers.into_iter().take(2));
            Some(Request::Build { workers, building: character(battle, "barracks"), at: PLOT })
        }
        (Some(building), Some(Production { rally: None, .. })) => {
            Some(Request::Rally { building, to: RALLY })
        }
        (Some(building), Some(_)) if ore >= 30 => {
            Some(Request::Train { building, unit: character(battle, "soldier") })
        }
        _ => {
            let idle = workers.into_iter().find(|&it| world.get::<Job>(it).is_none())?;
            Some(Request::Work { workers: Selection::of(world, [idle]), at: first("mine")? })
        }
    }
}
