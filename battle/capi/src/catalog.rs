//! What the numbers that C passes stand for: types, and rows of tables.

#![allow(missing_docs, reason = "constants that come in a family are named for what they are")]

use std::ffi::CString;
use std::sync::Mutex;

use retick::dynamic::{Instance, Mode, Type};
use retick::{Component, Value, World};
use retick_battle::crowd::{Heading, Motion, Position, Velocity};
use retick_battle::data::{Row, Table};
use retick_battle::math::Vec2;
use retick_battle::{
    Animation, Battle, Bullet, Facing, Gate, Health, HealthBar, Legion, Loot, Mind, Monster, Stats,
    Unit,
};

use crate::components::{RetickType, RetickVec2};
use crate::status::*;
use crate::survey::Survey;

/// A list whose rows have names.
pub const RETICK_TABLE_CHARACTERS: u32 = 1;
pub const RETICK_TABLE_SKILLS: u32 = 2;
pub const RETICK_TABLE_EFFECTS: u32 = 3;
pub const RETICK_TABLE_BUFFS: u32 = 4;
pub const RETICK_TABLE_ITEMS: u32 = 5;
pub const RETICK_TABLE_QUESTS: u32 = 6;
pub const RETICK_TABLE_TEAMS: u32 = 7;
pub const RETICK_TABLE_LOOT: u32 = 8;
pub const RETICK_TABLE_TERRAIN: u32 = 9;

/// The ids below this are kept for the library's own types.
const FIRST_DEFINED: RetickType = 1024;

/// What C may do with a type.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// A component of the game's own.
    Component,
    /// A resource of the game's own.
    Resource,
    /// One of the fight's vectors, and how to make a value of it.
    Vector(fn(Vec2) -> Instance),
    /// Not every bit pattern is a value, or the rules depend on how it changes.
    ReadOnly,
    /// Its layout is not promised, so C gets no address.
    Opaque,
}

pub(crate) struct Entry {
    pub(crate) ty: Type,
    pub(crate) role: Role,
}

impl Entry {
    fn of<C: Component>(role: Role) -> Self {
        Self { ty: Type::of::<C>(), role }
    }

    pub(crate) fn refuse(&self, status: RetickStatus, why: &str) -> Failure {
        Failure::new(status, format!("`{}` {why}", self.ty.description().name()))
    }

    /// The type, if it is a component that may be used so.
    pub(crate) fn component(&self, mode: Mode) -> Outcome<&Type> {
        match (self.role, mode) {
            (Role::Resource, _) => Err(self.refuse(RETICK_ERROR_ARGUMENT, "is a resource")),
            (Role::ReadOnly, Mode::Write) => Err(self.refuse(RETICK_ERROR_ACCESS, "is read-only")),
            _ => Ok(&self.ty),
        }
    }

    /// The type, if it is a component whose memory C may use so.
    pub(crate) fn open_component(&self, mode: Mode) -> Outcome<&Type> {
        match self.role {
            Role::Opaque => Err(self.refuse(RETICK_ERROR_ACCESS, "is opaque")),
            _ => self.component(mode),
        }
    }

    /// A component's value, from its memory.
    pub(crate) fn instance(&self, memory: &[u8]) -> Outcome<Instance> {
        let ty = self.open_component(Mode::Write)?;
        match (self.role, memory.as_chunks()) {
            (Role::Vector(make), (&[x, y], [])) => {
                let vector = RetickVec2 { x: f32::from_ne_bytes(x), y: f32::from_ne_bytes(y) };
                vector.checked(ty.description().name()).map(make)
            }
            (Role::Vector(_), _) => Err(self.refuse(RETICK_ERROR_ARGUMENT, "takes a `RetickVec2`")),
            _ => Ok(ty.instance(memory)?),
        }
    }
}

pub(crate) struct Catalog {
    /// In the order of the `RETICK_TYPE_` constants.
    pub(crate) built_in: [Entry; 16],
    pub(crate) defined: Vec<Entry>,
    /// In the order of the `RETICK_TABLE_` constants: what a row is called, and each row's name.
    tables: [(&'static str, Vec<CString>); 9],
    /// What searches by area read, beside the positions.
    pub(crate) body: Type,
    pub(crate) survey: Mutex<Survey>,
    /// The scenario as a tree, with the digest of the content that it is from.
    pub(crate) scenario: Mutex<Option<(u64, Value)>>,
}

impl Catalog {
    pub(crate) fn new(battle: &Battle) -> Self {
        fn names<R: Row>(table: &Table<R>) -> Vec<CString> {
            table.iter().map(|(_, row)| c_string(row.key())).collect()
        }
        let (tables, teams) = (battle.tables(), &battle.scenario().teams);
        Self {
            built_in: [
                Entry::of::<Position>(Role::Vector(|it| Instance::of(&Position(it)))),
                Entry::of::<Facing>(Role::Vector(|it| Instance::of(&Facing(it)))),
                Entry::of::<Velocity>(Role::Vector(|it| Instance::of(&Velocity(it)))),
                Entry::of::<Heading>(Role::Vector(|it| Instance::of(&Heading(it)))),
                Entry::of::<Unit>(Role::ReadOnly),
                Entry::of::<Health>(Role::ReadOnly),
                Entry::of::<Animation>(Role::ReadOnly),
                Entry::of::<HealthBar>(Role::ReadOnly),
                Entry::of::<Stats>(Role::ReadOnly),
                Entry::of::<Loot>(Role::ReadOnly),
                Entry::of::<Bullet>(Role::Opaque),
                Entry::of::<Gate>(Role::Opaque),
                Entry::of::<Monster>(Role::Opaque),
                Entry::of::<Legion>(Role::Opaque),
                Entry::of::<Motion>(Role::Opaque),
                Entry::of::<Mind>(Role::Opaque),
            ],
            defined: Vec::new(),
            tables: [
                ("character", names(&tables.characters)),
                ("skill", names(&tables.skills)),
                ("effect", names(&tables.effects)),
                ("buff", names(&tables.buffs)),
                ("item", names(&tables.items)),
                ("quest", names(&tables.quests)),
                ("team", teams.iter().map(|team| c_string(&team.name)).collect()),
                ("loot table", names(&tables.loot)),
                ("terrain", names(&tables.terrain)),
            ],
            body: Type::of::<retick_battle::crowd::Body>(),
            survey: Mutex::default(),
            scenario: Mutex::default(),
        }
    }

    pub(crate) fn add(&mut self, entry: Entry) -> RetickType {
        self.defined.push(entry);
        FIRST_DEFINED + (self.defined.len() - 1) as u32
    }

    /// The id of the type with this stable name, if C has one for it.
    pub(crate) fn find(&self, name: &str) -> Option<RetickType> {
        let mut all = (1..).zip(&self.built_in).chain((FIRST_DEFINED..).zip(&self.defined));
        all.find(|(_, entry)| entry.ty.description().name() == name).map(|(id, _)| id)
    }

    pub(crate) fn entry(&self, id: RetickType) -> Outcome<&Entry> {
        let entry = match id.checked_sub(FIRST_DEFINED) {
            Some(index) => self.defined.get(index as usize),
            None => self.built_in.get(id.wrapping_sub(1) as usize),
        };
        entry.ok_or_else(|| Failure::argument(format!("this battle has no type {id}")))
    }

    pub(crate) fn table(&self, table: u32) -> Outcome<&(&'static str, Vec<CString>)> {
        let found = self.tables.get(table.wrapping_sub(1) as usize);
        found.ok_or_else(|| Failure::unknown(table, "RETICK_TABLE_"))
    }

    pub(crate) fn name(&self, table: u32, row: u32) -> Outcome<&CString> {
        let (what, names) = self.table(table)?;
        names.get(row as usize).ok_or_else(|| {
            Failure::argument(format!("there is no {what} {row}: the battle has {}", names.len()))
        })
    }

    /// `row`, if the table has it.
    pub(crate) fn row(&self, table: u32, row: u32) -> Outcome<u16> {
        self.name(table, row).map(|_| row as u16)
    }
}

/// A component by its name, which for one of the fight's may lack its `battle::`.
pub(crate) fn component_named(world: &World, name: &str) -> Outcome<Type> {
    let of_fight = |unknown| world.type_named(&format!("battle::{name}")).or(Err(unknown));
    Ok(world.type_named(name).or_else(of_fight)?)
}
