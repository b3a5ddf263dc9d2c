//! Handles and row numbers. A handle may outlive its entity, so one that names nothing is valid.

use retick::prelude::*;
use retick_battle_model::data::{Effect, Row, RowId, Table};
use retick_battle_model::{
    Action, Buffs, Bullet, Effects, Gate, Inventory, Legion, Loot, Mind, Payload, Statuses, Unit,
};

use super::snapshot::carried;
use super::violation::{Findings, Invariant};
use crate::battle::Battle;

struct References<'a, 'b> {
    battle: &'a Battle,
    findings: &'a mut Findings<'b>,
}

pub(super) fn check(battle: &Battle, findings: &mut Findings) {
    let mut references = References { battle, findings };
    references.of_units();
    references.of_buffs();
    references.of_things();
    references.of_players();
    references.of_queued_effects();
}

impl References<'_, '_> {
    fn index(&mut self, holder: Option<Entity>, what: &str, index: usize, count: usize) {
        if index >= count {
            let fight = if holder.is_none() { "the fight " } else { "" };
            let problem = format!("{fight}refers to {what} number {index}, and there are {count}");
            self.findings.report(Invariant::Rows, holder, problem);
        }
    }

    fn row<R: Row>(&mut self, holder: Option<Entity>, what: &str, table: &Table<R>, id: R::Id) {
        self.index(holder, what, id.index(), table.len());
    }

    fn unit(&mut self, holder: Entity, what: &str, handle: Option<Entity>) {
        let world = self.battle.world();
        if let Some(other) =
            handle.filter(|&it| world.contains(it) && world.get::<Unit>(it).is_none())
        {
            let problem = format!("has {other} as its {what}, which is not a unit");
            self.findings.report(Invariant::Handles, holder, problem);
        }
    }

    fn of_units(&mut self) {
        let (world, tables) = (self.battle.world(), self.battle.tables());
        let teams = self.battle.scenario().teams.len();
        for (id, unit) in &world.query::<(Entity, &Unit)>() {
            self.row(Some(id), "character", &tables.characters, unit.character());
            self.index(Some(id), "team", unit.team().0.into(), teams);
            if let Some(row) = tables.characters.get(unit.character())
                && row.kind != unit.kind()
            {
                let (kind, of_row) = (unit.kind(), row.kind);
                let problem =
                    format!("is of the kind {kind:?}, but its row is of the kind {of_row:?}");
                self.findings.report(Invariant::Rows, id, problem);
            }
        }
        for (id, action) in &world.query::<(Entity, &Action)>() {
            action
                .skill()
                .into_iter()
                .for_each(|it| self.row(Some(id), "skill", &tables.skills, it));
        }
        for (id, inventory) in &world.query::<(Entity, &Inventory)>() {
            carried(inventory)
                .for_each(|(item, _)| self.row(Some(id), "item", &tables.items, item));
        }
        for (id, mind) in &world.query::<(Entity, &Mind)>() {
            self.unit(id, "target", mind.target());
            self.unit(id, "grudge", mind.grudge());
        }
        for (id, legion) in &world.query::<(Entity, &Legion)>() {
            self.unit(id, "leader", legion.leader());
        }
    }

    fn of_buffs(&mut self) {
        let (world, tables) = (self.battle.world(), self.battle.tables());
        let Some(buffs) = world.resource::<Buffs>() else { return };
        let mut bearers: Vec<_> = buffs.bearers().collect();
        if !bearers.is_sorted() {
            let problem =
                "the buffs are not in the order of their bearers, so some cannot be found";
            self.findings.report(Invariant::Handles, None, problem);
        }
        bearers.dedup();
        for bearer in bearers.into_iter().filter(|&it| world.contains(it)) {
            if !world.get::<Statuses>(bearer).is_some_and(|it| it.is_alive()) {
                let problem = "bears buffs, and is not a living unit";
                self.findings.report(Invariant::Handles, bearer, problem);
            }
            for active in buffs.on(bearer) {
                self.row(Some(bearer), "buff", &tables.buffs, active.buff());
                self.unit(bearer, "buff's source", Some(active.source()));
            }
        }
    }

    fn of_things(&mut self) {
        let (world, tables) = (self.battle.world(), self.battle.tables());
        for (id, bullet) in &world.query::<(Entity, &Bullet)>() {
            self.row(Some(id), "effect", &tables.effects, bullet.effect());
            self.unit(id, "source", Some(bullet.source()));
            if let Some(row) = tables.effects.get(bullet.effect())
                && !matches!(row.effect, Effect::Bullet(_))
            {
                let problem = format!("is a bullet, but the effect `{}` is none", row.id);
                self.findings.report(Invariant::Rows, id, problem);
            }
        }
        for (id, loot) in &world.query::<(Entity, &Loot)>() {
            self.row(Some(id), "item", &tables.items, loot.item);
        }
        for (id, gate) in &world.query::<(Entity, &Gate)>() {
            self.index(
                Some(id),
                "portal",
                gate.portal.into(),
                self.battle.scenario().portals.len(),
            );
        }
    }

    fn of_players(&mut self) {
        let (world, tables) = (self.battle.world(), self.battle.tables());
        for player in self.battle.players() {
            let hero = player.hero().filter(|&hero| world.contains(hero));
            for taken in player.quests() {
                self.row(hero, "quest", &tables.quests, taken.quest);
            }
            if hero.is_some_and(|it| world.get(it).and_then(Unit::owner) != Some(player.id())) {
                let problem = format!("is the hero of player {}, who does not own it", player.id());
                self.findings.report(Invariant::Handles, hero, problem);
            }
        }
    }

    /// What a game's own system asks for is left out, since a request for a missing row does nothing.
    fn of_queued_effects(&mut self) {
        let (world, tables) = (self.battle.world(), self.battle.tables());
        for queued in world.resource::<Effects>().into_iter().flat_map(Effects::queue) {
            match queued.payload() {
                Payload::Effect(id) => self.row(None, "effect", &tables.effects, id),
                Payload::Aura(id) => self.row(None, "buff", &tables.buffs, id),
                _ => {}
            }
        }
    }
}
