//! What a fight is made of: rows, components, resources and events, and checked operations on them.
//!
//! It has no systems and reads no files. `retick-battle` re-exports all of it, and its built-in
//! systems use only what is public here.
//!
//! - [`data`] has the rows of the tables and of scenarios, and [`Rulebook`] what follows from them.
//! - A unit is a [`Unit`] with [`Health`], [`Stats`], [`Mind`], an [`Order`] and more.
//! - Operations such as [`spawn`], [`kill`], [`give`], [`order`] and [`set_outcome`] do a whole job on
//!   a world, or refuse. [`BattleCommands`] and [`Effects`] ask for them from any system.
//! - [`Seams`] holds a game's own damage formula, targeting, custom effects and rewards.
//!
//! ```
//! use retick_battle_model::data::{CharacterRow, Scenario, Spawn, Tables, Team, TeamId};
//! use retick_battle_model::{Census, kill, map::Map, new_world, spawn};
//!
//! let (mut row, mut team) = (CharacterRow::default(), Team::default());
//! (row.id, team.name) = ("goblin".into(), "horde".into());
//! let (mut tables, mut scenario) = (Tables::default(), Scenario::default());
//! let goblin = tables.characters.push(row);
//! scenario.teams.push(team);
//!
//! let mut world = new_world(scenario, tables, Map::from_rows(&["...", "..."])?)?;
//! let units = spawn(&mut world, &Spawn::new(goblin, TeamId(0), [1.5, 0.5]))?;
//! assert_eq!(Census::of(&world).alive, 1);
//! assert!(kill(&mut world, units[0]).is_ok());
//! assert_eq!(Census::of(&world).alive, 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod battlefield;
mod cbor;
mod command;
mod conditions;
mod control_groups;
pub mod data;
mod effects;
mod error;
mod events;
mod fallen;
mod fog;
mod formation;
mod inputs;
mod keys;
mod land;
mod migrations;
mod near;
mod ops;
mod order_queues;
pub mod packed;
mod progress;
pub mod reach;
mod refusal;
mod roster;
mod rulebook;
mod saves;
mod seams;
mod setup;
mod spawner;
mod statistics;
mod things;
mod unit;
mod view;

pub use battlefield::{Battlefield, Field};
pub use command::{Command, Deed, TALK_RANGE};
pub use conditions::Conditions;
pub use control_groups::ControlGroups;
pub use effects::{
    ActiveBuff, Aftermath, Allowance, BuffChanges, Buffs, Bullet, Cause, Death, Dice, Effects,
    Payload, QueueLimit, QueuedEffect, Source, Summons, send_away, welcome_back,
};
pub use error::{BattleError, LoadError};
pub use events::{BattleEvent, Cap, Refusal};
pub use fallen::Fallen;
pub use fog::{EyeColumns, eye_of, refresh_vision};
pub use inputs::Inputs;
pub use keys::{Selection, UnitKey};
pub use land::{CHUNK_CELLS, Camp, Deposit, Ground, Material, Soil};
pub use near::{choose_near, trim_to_near};
pub use ops::*;
pub use order_queues::{OrderQueue, OrderQueues};
pub use progress::{BattleState, Progress, WaveProgress, unpaused};
pub use retick_nav::{crowd, map, math, vision};
pub use roster::{Player, QuestProgress, Roster};
pub use rulebook::{Alliances, Clock, Profile, Rulebook, Side, SkillPlan};
pub use saves::{assume_saved_with, check_save, load_save};
pub use seams::{Candidate, CustomEffect, Hit, Seams};
pub use setup::new_world;
pub use spawner::{Arrivals, Recruit, Sites, Spawner, spawn, spawn_beside};
pub use statistics::{Census, Statistics, Tally};
pub use things::{Gate, Loot};
pub use unit::{
    Action, ActiveOrder, Animation, Avatar, CastRequest, Caster, Clip, Direction, Facing, Health,
    HealthBar, Hero, Home, Inventory, Legion, Lifetime, March, Mind, Monster, Names, Order, Origin,
    Past, Remainders, SecondaryStats, Stats, Statuses, Step, Summoned, Target, Task, Unit, Weapon,
};
pub use view::{UnitView, Units};

/// Finding the way, and the systems that move bodies. It is all `retick-nav`'s.
pub mod nav {
    pub use retick_nav::nav::*;
    pub use retick_nav::systems::*;
    pub use retick_nav::{add_systems, body, install};
}
