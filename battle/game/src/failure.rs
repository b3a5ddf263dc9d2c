//! Why a command failed, and the exit status that says so.

use std::error::Error;
use std::fmt::Display;
use std::path::Path;

use retick_battle::Problems;

/// Any error converts to this with `?`, as a failed check or a bad file.
#[derive(Debug)]
pub(crate) enum Failure {
    /// A check failed, or a file is bad.
    Failed(String),
    /// A designer's files have mistakes.
    Problems(Problems),
    /// The arguments make no sense together.
    WrongCall(String),
}

impl Failure {
    /// An error that does not name its file by itself.
    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::Failed(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn status(&self) -> u8 {
        match self {
            Self::Failed(_) | Self::Problems(_) => 1,
            Self::WrongCall(_) => 2,
        }
    }
}

impl<E: Error + 'static> From<E> for Failure {
    fn from(error: E) -> Self {
        match (&error as &dyn Error).downcast_ref::<Problems>() {
            Some(problems) => Self::Problems(problems.clone()),
            None => Self::Failed(error.to_string()),
        }
    }
}
