//! What replays need of a battle: its content, and the state that it takes to draw it.

use retick::Constant;
use retick_battle_model::crowd::Position;
use retick_battle_model::data::{Row, Scenario, Table, Tables};
use retick_battle_model::map::{Footprint, Map};
use retick_battle_model::{
    Animation, BattleEvent, Bullet, Deposit, Facing, Gate, Ground, Health, HealthBar, Loot, Mind,
    Roster, Rulebook, Stats, Statuses, Unit, packed,
};
use retick_rewind::Recording;
use retick_streaming::Chunks;

use super::fight::Battle;

impl Battle {
    /// A state replay of all that it takes to draw a fight. A game adds its own types to it.
    pub fn state_recording() -> Recording {
        Recording::state()
            .component::<Unit>()
            .component::<Position>()
            .component::<Facing>()
            .component::<Health>()
            .component::<Stats>()
            .component::<Statuses>()
            .component::<Mind>()
            .component::<Animation>()
            .component::<HealthBar>()
            .component::<Footprint>()
            .component::<Bullet>()
            .component::<Loot>()
            .component::<Gate>()
            .component::<Ground>()
            .component::<Deposit>()
            .resource::<Chunks>()
            .resource::<Roster>()
            .event::<BattleEvent>()
    }

    /// Takes packed content in place of its own, and keeps its systems, types and state. A game
    /// holds on to the numbers of rows, so content in which one means something else is declined.
    pub(super) fn take_content(&mut self, content: &[u8]) -> bool {
        let Ok((scenario, tables, map)) = packed::unpack(content) else { return false };
        let fits = same_rows(self.tables(), &tables)
            && same_parts(self.scenario(), &scenario)
            && (self.map().width(), self.map().height()) == (map.width(), map.height());
        // Building it checks every value.
        let Some(other) = fits.then(|| Self::new(scenario, tables, map).ok()).flatten() else {
            return false;
        };
        self.share::<Tables>(&other);
        self.share::<Scenario>(&other);
        self.share::<Rulebook>(&other);
        self.share::<Map>(&other);
        self.world_mut().drop_caches();
        self.book = other.book;
        true
    }

    fn share<C: Constant>(&mut self, other: &Self) {
        let constant = other.world().shared_constant::<C>();
        self.world_mut().insert_shared_constant(constant.expect("a new battle has its content"));
    }
}

fn same_rows(a: &Tables, b: &Tables) -> bool {
    fn same<R: Row>(a: &Table<R>, b: &Table<R>) -> bool {
        a.iter().map(|(_, row)| row.key()).eq(b.iter().map(|(_, row)| row.key()))
    }
    same(&a.characters, &b.characters)
        && same(&a.skills, &b.skills)
        && same(&a.effects, &b.effects)
        && same(&a.buffs, &b.buffs)
        && same(&a.items, &b.items)
        && same(&a.loot, &b.loot)
        && same(&a.quests, &b.quests)
}

/// Whether the parts that the state counts in or refers to by number are the same.
fn same_parts(a: &Scenario, b: &Scenario) -> bool {
    let outline = |it: &Scenario| {
        let counts = [it.waves.len(), it.portals.len(), it.objectives.len()];
        (it.tick_rate, counts, it.armies.is_some(), it.frontier.is_some())
    };
    outline(a) == outline(b)
        && a.groups == b.groups
        && a.teams.iter().map(|team| &team.name).eq(b.teams.iter().map(|team| &team.name))
}
