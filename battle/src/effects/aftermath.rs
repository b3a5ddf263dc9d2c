//! What effects leave for the systems at the end of the tick.

use retick::prelude::*;

use super::Source;
use crate::data::CharacterId;
use crate::math::Vec2;

#[derive(State, Clone, Copy)]
#[retick(name = "battle::Death")]
pub(crate) struct Death {
    pub(crate) unit: Entity,
    /// The player whose unit dealt the last damage, if the two were enemies.
    pub(crate) credit: Option<u32>,
}

#[derive(State, Clone, Copy)]
#[retick(name = "battle::Summons")]
pub(crate) struct Summons {
    pub(crate) source: Source,
    pub(crate) character: CharacterId,
    pub(crate) count: u32,
    pub(crate) at: Vec2,
    pub(crate) facing: Vec2,
    pub(crate) until: Option<Ticks>,
}

#[derive(Resource, Default)]
#[retick(name = "battle::Aftermath")]
pub(crate) struct Aftermath {
    pub(crate) deaths: Vec<Death>,
    pub(crate) summons: Vec<Summons>,
}
