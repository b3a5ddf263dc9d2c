//! Why a call with run-time types was refused.

use crate::error::WorldError;

/// Why a call with run-time types was refused. Nothing was changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are explained by their variants' messages")]
pub enum DynamicError {
    /// A name, a field or the size of a definition is not allowed.
    #[error("cannot define `{}`: {cause}", name.escape_debug())]
    Definition { name: String, cause: String },
    /// The bytes of a value are too few or too many.
    #[error("a `{name}` takes {expected} bytes, not {found}")]
    Size { name: String, expected: usize, found: usize },
    /// A value of a Rust type cannot be made from bytes.
    #[error("`{name}` is a Rust type, so it cannot be made from bytes")]
    RustType { name: String },
    /// A system reaches for more than it declared.
    #[error("the system did not declare that it {} `{name}` here", if *writes { "writes" } else { "reads" })]
    Undeclared { name: String, writes: bool },
    /// The world has no value for a resource.
    #[error("the world lacks the resource `{name}`")]
    MissingResource { name: String },
    /// The world refused.
    #[error(transparent)]
    World(#[from] WorldError),
}
