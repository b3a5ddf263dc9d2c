//! Reads what designers write, tables, scenarios and maps, into the rows of the fight world.
//!
//! Most games use it through `retick_battle::Loader`.
//!
//! ```
//! use retick_battle_load::TableFiles;
//!
//! let sheet = "id,kind,health\ngoblin,monster,40\n";
//! let tables = TableFiles::from_bytes([("characters.csv", sheet.as_bytes())])?.tables;
//! let goblin = tables.characters.find("goblin").expect("it has a row");
//! assert_eq!(tables.characters[goblin].health, 40);
//! # Ok::<(), retick_battle_load::Problems>(())
//! ```

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

mod appearance;
mod built_in;
mod gather;
mod names;
mod origins;
mod problem;
mod resize;
mod scenario;
mod sheet;
mod tables;
#[cfg(test)]
mod tests;

pub use appearance::{Appearance, BodyShape};
#[cfg(feature = "csv")]
pub use built_in::built_in_tables;
pub use built_in::{built_in_files, built_in_scenarios};
pub use gather::{Content, Options};
pub use origins::Origins;
pub use problem::{Problem, Problems};
pub use sheet::SheetText;
pub use tables::{CellEdit, TableFiles};
