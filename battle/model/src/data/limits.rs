//! The most that tables and scenarios may ask for. A battle refuses anything past these.
//!
//! A later release may raise any of them.

/// Rows in one table, and groups in a scenario.
pub const ROWS: usize = 65_535;
/// Skills of one character, or of one of its phases, beside its attack.
pub const SKILLS: usize = 6;
/// Phases of one character.
pub const PHASES: usize = 16;
/// Distinct tags in a set of tables.
pub const TAGS: usize = 64;
/// Teams in a scenario.
pub const TEAMS: usize = 32;
/// Players in a fight at once.
pub const PLAYERS: u32 = 1_024;
/// Units in a fight at once. Summons and waves stop adding to a fight that holds this many.
pub const UNITS: u32 = 2_000_000;
/// Units for each open cell of the map, past which summons and waves add no more.
pub const UNITS_PER_CELL: u32 = 4;
/// Summoned units at once, with one more for each unit that was not summoned.
pub const SUMMONED: u32 = 65_536;
/// Bullets in flight, with one more for each unit.
pub const BULLETS: u32 = 65_536;
/// Buffs on one unit. Stacks of a buff count as one.
pub const BUFFS_ON_UNIT: u32 = 16_384;
/// Buffs on all units together, with [`PER_UNIT`] more for each unit.
pub const BUFFS: u32 = 262_144;
/// Effects in one tick from each of strikes, bullets, auras, pulses and triggers, with [`PER_UNIT`]
/// more for each unit. A strike, a bullet or an aura counts only if it lists over [`PER_UNIT`]
/// effects, or if its effects times the units around it are over 256.
pub const EFFECTS: u32 = 262_144;
/// What each unit adds to the caps on [`BUFFS`] and [`EFFECTS`].
pub const PER_UNIT: u32 = 16;
/// Units that follow one leader of a spawn. Those with no room in the formation start on one spot.
pub const LEGION: u32 = 4_096;
/// Units that one effect summons.
pub const SUMMONS: u32 = 256;
/// Outcomes of one loot table.
pub const LOOT_ENTRIES: usize = 1_000;
/// Rolls of one loot table.
pub const ROLLS: u32 = 256;
/// Health, damage, gold and any other whole amount. A sum of two fits in an `i32`.
pub const AMOUNT: i32 = 1_000_000_000;
/// Ticks a second.
pub const TICK_RATE: u32 = 240;
/// Seconds in a skill's wind-up, channel or total time.
pub const ACTION_SECONDS: f32 = 120.0;
/// Seconds in any other duration.
pub const SECONDS: f32 = 1_000_000.0;
/// Seconds that a recall goes back.
pub const RECALL_SECONDS: f32 = 5.0;
/// Cells along either side of a map.
pub const MAP_SIDE: u32 = crate::map::MAX_SIDE;
/// Cells in a unit's radius.
pub const RADIUS: f32 = crate::map::MAX_RADIUS;
/// Cells in any other length, and cells a second in any speed.
pub const LENGTH: f32 = 16_384.0;
/// Further units that one bullet passes through.
pub const PIERCE: u32 = 7;
/// How many times as fast, or as slow, modifiers make the plain attack.
pub const ATTACK_SPEED: f32 = 10.0;
/// The cells of the map times the teams, in a scenario with fog.
pub const FOG_CELLS: u64 = 1 << 26;
/// Orders in one queue, the points of a patrol included.
pub const QUEUED_ORDERS: usize = 64;
/// Control groups of one player.
pub const CONTROL_GROUPS: u8 = 16;
/// The time scale.
pub const TIME_SCALE: f32 = 16.0;
/// Levels of conditions within conditions.
pub const CONDITION_DEPTH: usize = 32;
/// Trees, veins of ore, or monsters of a camp, in one chunk of a frontier.
pub const PER_CHUNK: u32 = 256;
