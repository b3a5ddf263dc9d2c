//! The players in the fight.

use retick::prelude::*;
use retick_rewind::PlayerId;

use crate::data::QuestId;

/// A quest that a player has taken.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::QuestProgress")]
#[non_exhaustive]
pub struct QuestProgress {
    /// Which.
    pub quest: QuestId,
    /// The kills made for it.
    pub kills: u32,
    /// Whether it has been handed in.
    pub done: bool,
}

/// A player in the fight.
#[derive(State, Clone, Debug, PartialEq)]
#[retick(name = "battle::Player")]
pub struct Player {
    pub(crate) id: PlayerId,
    pub(crate) name: String,
    pub(crate) hero: Option<Entity>,
    pub(crate) quests: Vec<QuestProgress>,
}

impl Player {
    /// Its id.
    pub fn id(&self) -> PlayerId {
        self.id
    }

    /// The name that it entered with, cut to 64 characters.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its hero, which may be dead or gone.
    pub fn hero(&self) -> Option<Entity> {
        self.hero
    }

    /// The quests that it has taken, in order.
    pub fn quests(&self) -> &[QuestProgress] {
        &self.quests
    }

    pub(crate) fn has_done(&self, quest: QuestId) -> bool {
        self.quests.iter().any(|taken| taken.quest == quest && taken.done)
    }
}

/// The players in the fight, in the order in which they entered.
#[derive(Resource, Debug, Default)]
#[retick(name = "battle::Roster")]
pub struct Roster {
    pub(crate) players: Vec<Player>,
}

impl Roster {
    /// Every player.
    pub fn players(&self) -> &[Player] {
        &self.players
    }

    /// A player by its id.
    pub fn get(&self, id: PlayerId) -> Option<&Player> {
        self.players.iter().find(|player| player.id == id)
    }

    pub(crate) fn get_mut(&mut self, id: PlayerId) -> Option<&mut Player> {
        self.players.iter_mut().find(|player| player.id == id)
    }
}
