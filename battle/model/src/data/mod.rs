//! What designers write: the rows of the tables, and scenarios.
//!
//! These are plain values, with every reference resolved to an index. Lengths are in map cells,
//! times in seconds of game time, angles in radians from +x towards +y, and shares and chances
//! run from 0 to 1. To make a row by hand, start from its `Default` and set fields.
//!
//! Later releases add columns and variants. Packed content stores fields and variants under their
//! names, so none is ever renamed, and a new field has `#[serde(default)]`.

mod bounds;
mod buff;
mod character;
mod ids;
mod item;
pub mod limits;
mod scenario;
mod skill;
mod table;
mod terrain;
pub mod validation;

pub use buff::{Aura, BuffRow, Layer, Modifier, Operation, Stacking, Stat, Status};
pub(crate) use character::building_side;
pub use character::{CharacterRow, Kind, Kinds, Phase, Rank, Sex};
pub use ids::{
    BuffId, CharacterId, EffectId, GroupId, ItemId, LootId, OBJECTIVES, PORTALS, QuestId, RowId,
    SkillId, Tags, TeamId, TerrainId,
};
pub use item::{ItemRow, LootEntry, LootRow, QuestGoal, QuestRow, Slot};
pub use scenario::{
    Armies, Condition, Frontier, GroundItem, Objective, Outcome, Players, Portal, Scenario, Seat,
    Spawn, SpawnOrder, Team, TimeScale, Troop, Wave,
};
pub use skill::{Aim, BulletSpec, Effect, EffectRow, Filter, Reach, Recipient, Shape, SkillRow};
pub use table::{Extra, Row, Table, Tables};
pub use terrain::TerrainRow;
