//! What the checks need to know of one state. Apart from the check of references, they read the
//! fight only through this.

use std::collections::{BTreeMap, BTreeSet};

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::data::{CharacterId, ItemId, Kind, Slot};
use retick_battle_model::map::Footprint;
use retick_battle_model::math::{Vec2, floor};
use retick_battle_model::{
    ActiveBuff, BattleState, Bullet, CHUNK_CELLS, Deposit, Effects, Ground, Health, Inventory,
    Lifetime, Loot, Mind, Payload, Player, Stats, Statuses, Unit, UnitView,
};
use retick_rewind::PlayerId;

use crate::battle::Battle;

const SLOTS: [Slot; 5] = [Slot::Weapon, Slot::Armour, Slot::Ring, Slot::Gem, Slot::Boots];

/// A fight as it was before a step, for [`check_step`](super::check_step).
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(super) tick: Tick,
    pub(super) now: Ticks,
    pub(super) state: BattleState,
    /// The living and the dead.
    pub(super) units: BTreeMap<Entity, UnitState>,
    /// The units that have revived, and are yet to be given their full health and mana.
    pub(super) refills: BTreeSet<Entity>,
    pub(super) footprints: BTreeMap<Entity, Footprint>,
    pub(super) bullets: BTreeMap<Entity, Vec2>,
    pub(super) loot: BTreeMap<Entity, LootState>,
    pub(super) deposits: BTreeMap<Entity, Deposit>,
    pub(super) players: BTreeMap<PlayerId, Player>,
    /// The chunks that are loaded, if the fight has a frontier.
    chunks: Option<BTreeSet<[i32; 2]>>,
}

#[derive(Clone, Debug)]
pub(super) struct UnitState {
    pub(super) character: CharacterId,
    pub(super) kind: Kind,
    pub(super) owner: Option<PlayerId>,
    pub(super) is_going_home: bool,
    pub(super) position: Vec2,
    pub(super) facing: Vec2,
    pub(super) radius: f32,
    pub(super) flies: bool,
    pub(super) health: Health,
    pub(super) mana: i32,
    pub(super) max_mana: i32,
    pub(super) stats: Stats,
    pub(super) statuses: Statuses,
    pub(super) buffs: Vec<ActiveBuff>,
    pub(super) inventory: Option<Box<Inventory>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LootState {
    pub(super) item: ItemId,
    pub(super) position: Vec2,
    pub(super) vanishes: Option<Ticks>,
}

impl Snapshot {
    /// Copies what the checks need, and changes nothing.
    pub fn of(battle: &Battle) -> Self {
        let world = battle.world();
        let units = world.query::<(Entity, &Unit, &Mind)>();
        let units = units.iter().filter_map(|(id, unit, mind)| {
            battle.tables().characters.get(unit.character())?;
            Some((id, UnitState::of(battle.unit(id)?, mind)))
        });
        let queued = world.resource::<Effects>().into_iter().flat_map(Effects::queue);
        let refills =
            queued.filter(|it| matches!(it.payload(), Payload::Reset)).map(|it| it.target());
        let bullets = world.query_filtered::<(Entity, &Position), With<Bullet>>();
        let loot = world.query::<(Entity, &Loot, &Position, Option<&Lifetime>)>();
        let loot = loot.iter().map(|(id, loot, at, lifetime)| {
            (id, LootState { item: loot.item, position: at.0, vanishes: lifetime.map(|it| it.0) })
        });
        let ground = world.query_filtered::<&Position, With<Ground>>();
        let chunks = ground.iter().map(|corner| chunk_at(corner.0));
        Self {
            tick: world.tick(),
            now: world.time().now(),
            state: battle.state(),
            units: units.collect(),
            refills: refills.collect(),
            footprints: all(world),
            bullets: bullets.iter().map(|(id, at)| (id, at.0)).collect(),
            loot: loot.collect(),
            deposits: all(world),
            players: battle.players().map(|player| (player.id(), player.clone())).collect(),
            chunks: battle.scenario().frontier.is_some().then(|| chunks.collect()),
        }
    }

    pub(super) fn hero(&self, player: PlayerId) -> Option<Entity> {
        self.players.get(&player)?.hero()
    }
}

fn all<C: Component + Copy>(world: &World) -> BTreeMap<Entity, C> {
    let entities = world.query_filtered::<Entity, With<C>>();
    entities.iter().filter_map(|id| Some((id, *world.get::<C>(id)?))).collect()
}

fn chunk_at(point: Vec2) -> [i32; 2] {
    point.to_array().map(|cells| floor(cells).div_euclid(CHUNK_CELLS.into()))
}

impl UnitState {
    fn of(unit: UnitView, mind: &Mind) -> Self {
        Self {
            character: unit.character(),
            kind: unit.kind(),
            owner: unit.owner(),
            is_going_home: mind.is_returning(),
            position: unit.position(),
            facing: unit.facing(),
            radius: unit.radius(),
            health: unit.health(),
            mana: unit.mana(),
            flies: unit.row().is_flyer(),
            max_mana: unit.max_mana(),
            stats: *unit.stats(),
            statuses: unit.statuses(),
            buffs: unit.buffs().copied().collect(),
            inventory: unit.inventory().copied().map(Box::new),
        }
    }

    pub(super) fn is_alive(&self) -> bool {
        self.statuses.is_alive()
    }
}

/// Each item that is worn or in the bag, with its count. One that is both comes twice.
pub(super) fn carried(inventory: &Inventory) -> impl Iterator<Item = (ItemId, u32)> {
    let worn = SLOTS.into_iter().filter_map(|slot| inventory.worn(slot));
    worn.map(|item| (item, 1)).chain(inventory.bag())
}

/// One step: the battle that has taken it, with its events, and the states on both sides.
pub(super) struct Step<'a> {
    pub(super) battle: &'a Battle,
    pub(super) before: &'a Snapshot,
    pub(super) after: &'a Snapshot,
}

impl<'a> Step<'a> {
    /// Each unit that was there before and after, in those two states.
    pub(super) fn units(&self) -> impl Iterator<Item = (Entity, &'a UnitState, &'a UnitState)> {
        let before = &self.before.units;
        self.after.units.iter().filter_map(|(&id, after)| Some((id, before.get(&id)?, after)))
    }

    /// The same for the inventories.
    pub(super) fn inventories(
        &self,
    ) -> impl Iterator<Item = (Entity, &'a Inventory, &'a Inventory)> {
        self.units().filter_map(|(id, before, after)| {
            Some((id, before.inventory.as_deref()?, after.inventory.as_deref()?))
        })
    }

    /// Whether streaming may have brought or taken what is at this point.
    pub(super) fn may_stream(&self, point: Vec2) -> bool {
        let mut chunks = [self.before, self.after].into_iter().flat_map(|it| &it.chunks);
        chunks.any(|loaded| !loaded.contains(&chunk_at(point)))
    }
}
