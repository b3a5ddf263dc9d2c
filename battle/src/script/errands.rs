//! What a player who means to win does with no enemy in sight.

use retick_battle_model::crowd::Position;
use retick_battle_model::data::{ItemId, Kind, QuestGoal, QuestId};
use retick_battle_model::{Command, Gate, Loot, TALK_RANGE, UnitView};

use super::View;

/// How far out of its way it goes for a shop or for loot, in cells.
const DETOUR: f32 = 14.0;
const SPARE_POTIONS: u32 = 3;

impl View<'_> {
    pub(super) fn errand(self) -> Option<Command> {
        let hunt = || self.next_enemy().map(|enemy| Command::MoveTo(enemy.position()));
        self.pick_up().or_else(|| self.visit()).or_else(hunt).or_else(|| self.take_portal())
    }

    fn pick_up(self) -> Option<Command> {
        let lying = self.battle.world().query::<(&Position, &Loot)>();
        let places = lying.iter().map(|(position, _)| position.0);
        let near = places.filter(|&at| self.distance(at) < DETOUR && self.can_walk_to(at));
        near.min_by(|a, b| self.distance(*a).total_cmp(&self.distance(*b))).map(Command::MoveTo)
    }

    fn visit(self) -> Option<Command> {
        let npcs = self.battle.units().of_kind(Kind::Npc);
        npcs.filter(|npc| self.can_walk_to(npc.position())).find_map(|npc| {
            let business = self.business_with(npc)?;
            let is_near = self.distance(npc.position()) < TALK_RANGE * 0.9;
            Some(if is_near { business } else { Command::MoveTo(npc.position()) })
        })
    }

    fn business_with(self, npc: UnitView<'_>) -> Option<Command> {
        if npc.row().quests.iter().any(|&quest| self.can_advance(quest)) {
            return Some(Command::Talk(npc.id()));
        }
        // From the dearest down, so that potions do not use up the gold for a sword.
        let wares = npc.row().shop.iter().copied().filter(|&item| self.wants(item));
        let item = wares.max_by_key(|&item| self.battle.tables().items[item].price)?;
        (self.distance(npc.position()) < DETOUR).then_some(Command::Buy { npc: npc.id(), item })
    }

    /// Whether talking would take the quest, or hand it in.
    fn can_advance(self, quest: QuestId) -> bool {
        let log = self.battle.player(self.player).map_or(&[][..], |player| player.quests());
        let entry = |quest| log.iter().find(|entry| entry.quest == quest);
        let row = &self.battle.tables().quests[quest];
        match (entry(quest), row.goal) {
            (None, _) => row.after.is_none_or(|after| entry(after).is_some_and(|entry| entry.done)),
            (Some(entry), _) if entry.done => false,
            (Some(entry), QuestGoal::Kill { count, .. }) => entry.kills >= count,
            (Some(_), QuestGoal::Collect { item, count }) => {
                self.hero.inventory().is_some_and(|inventory| inventory.count(item) >= count)
            }
            _ => false,
        }
    }

    fn wants(self, item: ItemId) -> bool {
        let row = &self.battle.tables().items[item];
        let affordable = self.hero.inventory().filter(|inventory| inventory.gold() >= row.price);
        affordable.is_some_and(|inventory| match row.slot {
            Some(slot) => inventory.worn(slot).is_none(),
            None => self.heals(item) && inventory.count(item) < SPARE_POTIONS,
        })
    }

    fn take_portal(self) -> Option<Command> {
        let gates = self.battle.world().query::<(&Position, &Gate)>();
        let open = gates.iter().find(|(at, gate)| gate.open && self.can_walk_to(at.0));
        open.map(|(at, _)| Command::MoveTo(at.0))
    }
}
