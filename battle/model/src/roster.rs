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

    /// A quest that it has taken.
    pub fn quest(&self, quest: QuestId) -> Option<QuestProgress> {
        self.quests.iter().copied().find(|taken| taken.quest == quest)
    }

    /// Takes a quest, unless it has already.
    pub fn take_quest(&mut self, quest: QuestId) {
        if self.quest(quest).is_none() {
            self.quests.push(QuestProgress { quest, kills: 0, done: false });
        }
    }

    /// Marks a quest that it has taken as handed in. The caller pays the reward.
    pub fn finish_quest(&mut self, quest: QuestId) {
        self.quests.iter_mut().filter(|taken| taken.quest == quest).for_each(|it| it.done = true);
    }

    /// Whether it has handed a quest in.
    pub fn has_done(&self, quest: QuestId) -> bool {
        self.quests.iter().any(|taken| taken.quest == quest && taken.done)
    }
}

/// The players in the fight, in the order in which they entered.
#[derive(Resource, Debug, Default)]
#[retick(name = "battle::Roster")]
pub struct Roster {
    pub(crate) players: Vec<Player>,
    /// Those who have left an army to an ally. Their seats give them no other.
    #[retick(default)]
    pub(crate) bequeathed: Vec<PlayerId>,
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

    /// A player by its id, to change its quests.
    pub fn get_mut(&mut self, id: PlayerId) -> Option<&mut Player> {
        self.players.iter_mut().find(|player| player.id == id)
    }
}
