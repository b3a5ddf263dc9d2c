//! How large a designer's file may be. Each limit is far above real use.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::problem::Problem;

pub(super) const MIB: u64 = 1 << 20;
pub(super) const MAX_FILE_BYTES: u64 = 16 * MIB;
/// All the parts of a workbook once unpacked, and all the text in its cells.
pub(super) const MAX_UNPACKED_BYTES: u64 = 64 * MIB;
pub(super) const MAX_PARTS: usize = 1024;
/// Rows that are not blank, in one sheet.
pub(super) const MAX_ROWS: usize = 60_000;
pub(super) const MAX_COLUMNS: usize = 512;
/// A column's name is copied for each of its cells.
pub(super) const MAX_NAME_CHARS: usize = 64;
/// Cells in one file, with the empty ones that lie left of a full one.
pub(super) const MAX_CELLS: usize = 4_000_000;
/// The most that Excel holds in a cell.
pub(super) const MAX_CELL_CHARS: usize = 32_767;

/// Reads a whole file, unless it is too large or is not a plain file.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, Problem> {
    let problem = |message: String| Problem::new(&path.display().to_string(), message);
    let unreadable = |error: std::io::Error| problem(format!("cannot be read: {error}"));
    // Opening a pipe would wait for ever, so look before opening.
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(problem("is not a file".into()));
    }
    let mut bytes = Vec::new();
    if metadata.len() <= MAX_FILE_BYTES {
        let file = File::open(path).map_err(unreadable)?;
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    }
    match metadata.len().max(bytes.len() as u64) {
        size if size > MAX_FILE_BYTES => {
            Err(problem(format!("has {size} bytes; the limit is {} MiB", MAX_FILE_BYTES / MIB)))
        }
        _ => Ok(bytes),
    }
}

/// What one file has used so far of the limits on cells and text.
#[derive(Default)]
pub(super) struct Budget {
    cells: usize,
    bytes: u64,
}

impl Budget {
    pub(super) fn spend(&mut self, cells: usize, bytes: usize) -> Result<(), String> {
        self.cells += cells;
        self.bytes += bytes as u64;
        if self.cells > MAX_CELLS {
            Err(format!("has more than the limit of {MAX_CELLS} cells"))
        } else if self.bytes > MAX_UNPACKED_BYTES {
            Err(format!("has more than the limit of {} MiB of text", MAX_UNPACKED_BYTES / MIB))
        } else {
            Ok(())
        }
    }
}
