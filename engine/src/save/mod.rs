//! The save format, which `docs/saves.md` specifies, and all that reads it.
//!
//! A save describes its own types, so it can be read without them. Nothing in a file is trusted:
//! every count is paid for by bytes that are there, before memory is set aside for it.

mod convert;
mod diff;
mod envelope;
mod error;
mod file;
mod info;
mod limits;
mod load;
mod migration;
mod parse;
mod path;
mod regroup;
mod rows;
mod selection;
mod types;
mod walk;
mod write;

pub use self::diff::{Difference, DifferenceKind, diff};
pub use self::error::SaveError;
pub use self::file::{read_save, write_save};
pub use self::info::SaveInfo;
pub(crate) use self::load::Loader;
pub(crate) use self::migration::Migrations;
pub(crate) use self::parse::{Parsed, Preamble};
pub(crate) use self::regroup::Regrouping;
pub use self::regroup::{NewComponents, OldComponent, OldComponents};
pub(crate) use self::rows::Renumbering;
pub use self::rows::{RowName, RowNames};
pub use self::selection::Selection;
pub(crate) use self::write::write;
