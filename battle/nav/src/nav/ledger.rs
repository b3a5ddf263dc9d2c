//! The state of the work that bodies share or wait for.

use retick::prelude::*;

use super::budget::{Account, Budget};
use super::costs::{Costs, Toll, TollGrid};
use super::fields::{FieldName, Fields};
use super::flood::Field;
use super::layer::Layers;
use super::paths::Question;
use crate::map::Terrain;

/// A field that no body has consulted for this many ticks is struck off.
const UNUSED_TICKS: u64 = 100;
/// The nodes that all fields together may cover, at a byte each: so many, and more for each body.
const BASE_AREA: u64 = 16 << 20;
const AREA_PER_BODY: u64 = 256;

/// A field that some body has asked for.
#[derive(State, Clone, Copy, Debug, PartialEq)]
struct Entry {
    name: FieldName,
    /// The walls that it is, or is being, made for.
    stamp: u64,
    /// The tick since which it has waited, until it is ready.
    waiting_since: Option<u64>,
    last_used: u64,
    account: Account,
    /// Whether it is ready for the former tolls, and waits to be made for the present ones.
    #[retick(default)]
    is_stale: bool,
}

/// A search that has outlasted a tick's budget.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub(super) struct Pending {
    pub(super) asker: Entity,
    pub(super) question: Question,
    pub(super) account: Account,
}

/// The flow fields in use and the search under way. It is part of the world's state.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
#[retick(name = "battle::NavLedger")]
pub struct NavLedger {
    /// Sorted by name.
    entries: Vec<Entry>,
    /// The nodes that the entries cover.
    area: u64,
    pub(super) pending: Option<Pending>,
    pub(super) paths_found: u64,
    fields_built: u64,
    #[retick(default)]
    tolls: Vec<Toll>,
    /// Those of the stale entries.
    #[retick(default)]
    former_tolls: Vec<Toll>,
}

/// Where the cache holds each entry's field, for one tick.
#[derive(Debug, Default)]
pub(super) struct Bindings {
    slots: Vec<Option<u32>>,
    waiting: Vec<(u64, u32)>,
    /// The present tolls, and the former ones.
    tolls: [TollGrid; 2],
}

impl Bindings {
    pub(super) fn costs<'a>(&'a self, terrain: &'a Terrain) -> Costs<'a> {
        self.tolls[0].costs(terrain)
    }
}

/// The ledger's fields, as bodies consult them.
#[derive(Clone, Copy)]
pub(super) struct Library<'a> {
    entries: &'a [Entry],
    slots: &'a [Option<u32>],
    fields: &'a Fields,
}

impl<'a> Library<'a> {
    /// The number of a field's entry, if it has one, with the field if it is ready.
    #[inline]
    pub(super) fn find(self, name: FieldName) -> Option<(u32, Option<&'a Field>)> {
        let number = self.entries.binary_search_by_key(&name, |entry| entry.name).ok()?;
        Some((number as u32, self.slots[number].map(|slot| self.fields.get(slot))))
    }
}

impl NavLedger {
    /// How many paths have been delivered to single bodies.
    pub fn paths_found(&self) -> u64 {
        self.paths_found
    }

    /// How many flow fields have been made ready, or ready again after the walls or the tolls changed.
    pub fn fields_built(&self) -> u64 {
        self.fields_built
    }

    /// Replaces the tolls, unless a field has yet to catch up with the last ones. Bodies go on
    /// following each field while it is made again.
    pub(super) fn set_tolls(&mut self, next: impl FnOnce(&[Toll]) -> Vec<Toll>) {
        if self.entries.iter().any(|entry| entry.is_stale || entry.waiting_since.is_some()) {
            return;
        }
        let tolls = next(&self.tolls);
        self.former_tolls = std::mem::replace(&mut self.tolls, tolls);
        let has_changed = self.tolls != self.former_tolls;
        self.entries.iter_mut().for_each(|entry| entry.is_stale = has_changed);
    }

    /// Strikes off unused fields, works on those that wait, oldest first, and finds all that are
    /// ready in the cache, making them again if it has lost them.
    pub(super) fn upkeep(
        &mut self,
        (terrain, layers, fields): (&Terrain, &mut Layers, &mut Fields),
        bindings: &mut Bindings,
        now: u64,
        mut budget: Budget,
    ) {
        fields.age();
        self.entries.retain(|entry| entry.last_used + UNUSED_TICKS >= now);
        self.area = 0;
        bindings.slots.clear();
        bindings.waiting.clear();
        bindings.tolls[0].refresh(terrain, &self.tolls);
        bindings.tolls[1].refresh(terrain, &self.former_tolls);
        let costs = bindings.tolls.each_ref().map(|tolls| tolls.costs(terrain));
        for (number, entry) in (0..).zip(&mut self.entries) {
            self.area += entry.name.window(terrain).area() as u64;
            let stamp = entry.name.stamp(terrain);
            if std::mem::replace(&mut entry.stamp, stamp) != stamp {
                entry.account.restart();
                entry.waiting_since.get_or_insert(now);
                entry.is_stale = false;
            }
            // Bodies that have no field at all come first.
            let since = entry.waiting_since.or(entry.is_stale.then_some(u64::MAX));
            bindings.waiting.extend(since.map(|since| (since, number)));
            let ground = (terrain, &costs[usize::from(entry.is_stale)]);
            bindings.slots.push(match entry.waiting_since {
                None => fields.make(ground, layers, (entry.name, stamp), u32::MAX),
                Some(_) => None,
            });
        }
        bindings.waiting.sort_unstable();
        for &(_, number) in &bindings.waiting {
            let entry = &mut self.entries[number as usize];
            let slot = entry.account.pay(&mut budget, |limit| {
                let slot =
                    fields.make((terrain, &costs[0]), layers, (entry.name, entry.stamp), limit)?;
                Some((slot, fields.get(slot).cost))
            });
            if slot.is_none() {
                break;
            }
            (bindings.slots[number as usize], entry.waiting_since) = (slot, None);
            entry.is_stale = false;
            self.fields_built += 1;
        }
    }

    pub(super) fn library<'a>(&'a self, bindings: &'a Bindings, fields: &'a Fields) -> Library<'a> {
        Library { entries: &self.entries, slots: &bindings.slots, fields }
    }

    pub(super) fn touch(&mut self, number: u32, now: u64) {
        self.entries[number as usize].last_used = now;
    }

    /// The level of an entry for this goal and size that reaches at least as far as `name`, which
    /// is added if need be. There is none if the fields already take all the room they may.
    pub(super) fn enter(
        &mut self,
        terrain: &Terrain,
        name: FieldName,
        now: u64,
        bodies: usize,
    ) -> Option<u8> {
        let place = self.entries.partition_point(|entry| entry.name < name);
        if let Some(entry) = self.entries.get_mut(place)
            && (entry.name.goal, entry.name.size) == (name.goal, name.size)
        {
            entry.last_used = now;
            return Some(entry.name.level);
        }
        let area = self.area + name.window(terrain).area() as u64;
        if area > BASE_AREA + AREA_PER_BODY * bodies as u64 {
            return None;
        }
        self.area = area;
        let (stamp, account) = (name.stamp(terrain), Account::default());
        self.entries.insert(
            place,
            Entry {
                name,
                stamp,
                waiting_since: Some(now),
                last_used: now,
                account,
                is_stale: false,
            },
        );
        Some(name.level)
    }
}
