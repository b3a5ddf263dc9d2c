//! Short messages for the player, which fade by themselves.

use std::time::{Duration, Instant};

use retick::World;
use retick_battle::data::{Outcome, Scenario, Tables};
use retick_battle::{BattleEvent, Refusal, Roster};
use retick_rewind::{Notice, PlayerId};

const SHOWN_FOR: Duration = Duration::from_secs(4);
const MOST_LINES: usize = 4;

#[derive(Default)]
pub(super) struct Toasts(Vec<(String, Instant)>);

impl Toasts {
    pub(super) fn show(&mut self, text: impl Into<String>) {
        let text = text.into();
        self.0.retain(|(old, since)| *old != text && since.elapsed() < SHOWN_FOR);
        self.0.drain(..self.0.len().saturating_sub(MOST_LINES - 1));
        self.0.push((text, Instant::now()));
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, since)| since.elapsed() < SHOWN_FOR).map(|(text, _)| &**text)
    }

    /// Tells of an event, if it is news to `me`.
    pub(super) fn note(
        &mut self,
        world: &World,
        me: Option<PlayerId>,
        notice: &Notice<BattleEvent>,
    ) {
        if let Some(text) = wording(world, me, notice) {
            self.show(text);
        }
    }
}

fn wording(world: &World, me: Option<PlayerId>, notice: &Notice<BattleEvent>) -> Option<String> {
    let quest_name = |quest| Some(&world.constant::<Tables>()?.quests.get(quest)?.name);
    Some(match notice.event {
        BattleEvent::QuestTaken { player, quest } if Some(player) == me => {
            format!("New quest: {}", quest_name(quest)?)
        }
        BattleEvent::QuestDone { player, quest } if Some(player) == me => {
            format!("Quest done: {}", quest_name(quest)?)
        }
        BattleEvent::PortalOpened { portal } => {
            let portal = world.constant::<Scenario>()?.portals.get(usize::from(portal))?;
            format!("A portal opens: {}", portal.name)
        }
        BattleEvent::ObjectiveMet { objective } => {
            let objective = world.constant::<Scenario>()?.objectives.get(usize::from(objective))?;
            let is_news = objective.outcome == Outcome::Win && !objective.name.is_empty();
            is_news.then(|| format!("Done: {}", objective.name))?
        }
        BattleEvent::WaveCame { .. } => "More enemies are coming".to_owned(),
        BattleEvent::Entered { player } if Some(player) != me && notice.tick.0 > 1 => {
            format!("{} joins", world.resource::<Roster>()?.get(player)?.name())
        }
        BattleEvent::Left { .. } => "A player leaves".to_owned(),
        BattleEvent::Ignored { player, reason } if Some(player) == me => match reason {
            Refusal::Silenced => "You are silenced",
            Refusal::CoolingDown => "That is not ready yet",
            Refusal::NoMana => "Not enough mana",
            Refusal::OutOfRange => "Too far away",
            Refusal::NoGold => "Not enough gold",
            Refusal::BagFull => "Your bag is full",
            Refusal::Full => "There is no room for more",
            Refusal::BadTarget => "That cannot be done",
            _ => return None,
        }
        .to_owned(),
        _ => return None,
    })
}
