//! Why a save could not be written or read.

use std::io;
use std::path::PathBuf;

use crate::describe::DecodeError;
use crate::error::WorldError;
use crate::nearest::hint;
use crate::text::Escaped;

/// Why a save could not be written or read. The world, and any file, is as it was before the call.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained by their variants' messages")]
pub enum SaveError {
    /// The world is broken, or in the middle of a step.
    #[error(transparent)]
    World(#[from] WorldError),
    /// A file could not be read or written.
    #[error("{}: {cause}", Escaped(&path.to_string_lossy()))]
    File { path: PathBuf, cause: io::Error },
    /// The bytes do not start as a save does.
    #[error("this is not a Retick save")]
    NotASave,
    /// A later release of Retick wrote it.
    #[error("the save is in format {found}, and this release of Retick reads up to format {known}")]
    NewerFormat { found: u32, known: u32 },
    /// Its end is missing.
    #[error("the save is cut short: it has {found} bytes, and needs {expected}")]
    Truncated { found: u64, expected: u64 },
    /// Its hash is wrong, or it contradicts itself.
    #[error("the save is corrupt: {}", Escaped(cause))]
    Corrupt { cause: String },
    /// It is past one of the format's limits.
    #[error("the save is too large: the limit is {limit} {what}")]
    TooLarge { what: &'static str, limit: u64 },
    /// It holds a component, resource or event that the world does not know.
    #[error(
        "the save holds the {role} `{}`, which this world does not know{}. Register it, or declare \
         a former name, a migration or a discard",
        Escaped(name),
        hint(nearest)
    )]
    UnknownType { role: &'static str, name: String, nearest: Option<String> },
    /// It holds state of a system that the world does not know, or that no longer keeps it.
    #[error(
        "the save holds `{}` for the system `{}`, which this world does not know. Add that \
         system before loading (and call `Schedule::prepare`, if the schedule is your own), or \
         discard its state",
        Escaped(local),
        Escaped(system)
    )]
    UnknownLocal { system: String, local: String },
    /// A later release of the game wrote it.
    #[error(
        "the save holds version {found} of `{}`, which is newer than version {known}",
        Escaped(name)
    )]
    NewerType { name: String, found: u32, known: u32 },
    /// A type's version was raised, and no migration leads from the saved one.
    #[error(
        "the save holds version {found} of `{}`, and no migration leads from it to version {known}",
        Escaped(name)
    )]
    NoMigration { name: String, found: u32, known: u32 },
    /// The migrations from a type lead round in a circle.
    #[error("the migrations from `{}` go round in a circle", Escaped(name))]
    MigrationCycle { name: String },
    /// It holds a field or a variant that the type no longer has.
    #[error(
        "the save holds `{}`, which its type no longer has. Declare a former name with \
         `#[retick(was = \"...\")]`, or register a migration",
        Escaped(field)
    )]
    UnknownField { field: String },
    /// It lacks a field that has no default.
    #[error(
        "the save has no `{}`. Mark the field `#[retick(default)]`, or register a migration",
        Escaped(field)
    )]
    MissingField { field: String },
    /// A saved value does not fit the type that its field has now.
    #[error(
        "the save's `{}` is {}, which does not fit {expected}. Register a migration",
        Escaped(field),
        Escaped(found)
    )]
    Mismatch { field: String, found: String, expected: String },
    /// Renames or migrations turn two saved values into one, so that one would be lost.
    #[error("two values in the save would both become `{}`", Escaped(name))]
    Clash { name: String },
    /// It refers to a row that its table no longer has.
    #[error(
        "the save uses `{}` (in `{holder}`), which `{table}` no longer has. Put that row back, or \
         declare its former id if it was renamed",
        Escaped(id)
    )]
    MissingRow { table: &'static str, id: String, holder: String },
    /// A hook of [`World::on_load`](crate::World::on_load) refused it.
    #[error("{cause}")]
    Refused { cause: Box<dyn std::error::Error + Send + Sync> },
}

impl SaveError {
    pub(crate) fn corrupt(cause: impl Into<String>) -> Self {
        Self::Corrupt { cause: cause.into() }
    }
}

#[doc(hidden)]
impl From<DecodeError> for SaveError {
    fn from(error: DecodeError) -> Self {
        Self::corrupt(error.to_string())
    }
}
