//! A deterministic fight world for the Retick engine.
//!
//! A [`Loader`] reads a [`Setup`], which starts a [`Battle`]. Players send it [`Command`]s, and a
//! renderer reads its [`Units`] and [`BattleEvent`]s. [`data`] has the tables and scenarios;
//! [`map`], [`nav`] and [`crowd`] move the units, and also serve a game that is not a battle.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod ai;
mod battle;
mod effects;
mod events;
mod frontier;
pub mod invariants;
mod life;
mod load;
mod looks;
mod players;
mod progress;
mod roster;
mod rulebook;
mod script;
mod skills;
mod story;
mod unit;

#[doc(hidden)]
pub use battle::Census;
pub use battle::{Battle, Statistics, UnitView, Units};
pub use effects::{ActiveBuff, Buffs, Bullet, Effects, Source};
pub use events::{BattleEvent, Cap, Refusal};
pub use frontier::{CHUNK_CELLS, Deposit, Ground, Material, Soil};
pub use life::{Loot, Sites, spawn};
#[doc(hidden)]
pub use load::Provenance;
pub use load::{Loader, Setup};
pub use looks::{Animation, Clip, HealthBar};
pub use players::{Command, Deed, Inputs, Order, Selection, TALK_RANGE, UnitKey};
pub use progress::BattleState;
pub use retick_battle_load::{
    Problem, Problems, SheetText, TableFiles, built_in_files, built_in_scenarios, built_in_tables,
};
pub use retick_battle_model::packed::PackError;
pub use retick_battle_model::{BattleError, LoadError, crowd, data, map, math, nav};
pub use roster::{Player, QuestProgress, Roster};
pub use script::{Script, ScriptedPlayers};
pub use story::Gate;
pub use unit::{
    Direction, Facing, Health, Inventory, Legion, Mind, Monster, Stats, Statuses, Target, Task,
    Unit,
};
