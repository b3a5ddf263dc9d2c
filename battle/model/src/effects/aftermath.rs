//! What effects leave for the systems at the end of the tick.

use retick::prelude::*;
use retick_rewind::PlayerId;

use super::queue::Source;
use crate::data::CharacterId;
use crate::math::Vec2;

/// A death that is yet to be paid for. The corpse still has all its components.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Death")]
pub struct Death {
    pub(crate) unit: Entity,
    #[retick(default)]
    pub(crate) killer: Option<Entity>,
    pub(crate) credit: Option<u32>,
}

impl Death {
    /// Who died.
    pub fn unit(&self) -> Entity {
        self.unit
    }

    /// The other unit that killed it, which may be gone.
    pub fn killer(&self) -> Option<Entity> {
        self.killer
    }

    /// The player whose unit killed it, if the two were enemies.
    pub fn player(&self) -> Option<PlayerId> {
        self.credit.map(PlayerId)
    }
}

/// Units that an effect has called for. They share their summoner's team, owner and group.
#[derive(State, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::Summons")]
pub struct Summons {
    pub(crate) source: Source,
    pub(crate) character: CharacterId,
    pub(crate) count: u32,
    pub(crate) at: Vec2,
    pub(crate) facing: Vec2,
    /// The game time at which they vanish, if they do.
    pub until: Option<Ticks>,
}

impl Summons {
    /// Some units of a character around a point, to stay for good.
    pub fn new(source: Source, character: CharacterId, count: u32, at: Vec2, facing: Vec2) -> Self {
        Self { source, character, count, at, facing, until: None }
    }
}

/// The deaths that wait for `clean_up`, and the summons that wait for `spawns`.
#[derive(Resource, Debug, Default)]
#[retick(name = "battle::Aftermath")]
pub struct Aftermath {
    pub(crate) deaths: Vec<Death>,
    summons: Vec<Summons>,
}

impl Aftermath {
    /// The deaths, in order.
    pub fn deaths(&self) -> &[Death] {
        &self.deaths
    }

    /// Forgets the deaths, once they are seen to.
    pub fn clear_deaths(&mut self) {
        self.deaths.clear();
    }

    /// Calls for units.
    pub fn summon(&mut self, summons: Summons) {
        self.summons.push(summons);
    }

    /// The summons, in order.
    pub fn summons(&self) -> &[Summons] {
        &self.summons
    }

    /// Forgets the summons, once they are seen to.
    pub fn clear_summons(&mut self) {
        self.summons.clear();
    }
}
