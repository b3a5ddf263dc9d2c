//! Why a map could not be made.

use std::fmt;

/// What is wrong with a map or a list of path problems. It names the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MapError {
    file: String,
    line: Option<usize>,
    cause: String,
}

impl MapError {
    pub(super) fn new(file: &str, cause: impl fmt::Display) -> Self {
        Self { file: file.to_owned(), line: None, cause: cause.to_string() }
    }

    pub(super) fn at(file: &str, line: usize, cause: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::new(file, cause) }
    }

    #[cfg(feature = "tiled")]
    pub(super) fn adding(self, consequence: &str) -> Self {
        Self { cause: self.cause + consequence, ..self }
    }

    /// The file, or the name of a map that came from no file.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line at fault, counted from 1, if one line is.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// What is wrong, without the file and the line.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.file, self.cause),
            None => write!(f, "{}: {}", self.file, self.cause),
        }
    }
}

impl std::error::Error for MapError {}
