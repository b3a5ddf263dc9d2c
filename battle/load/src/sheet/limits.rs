//! How large a designer's file may be. Each limit is far above real use.

pub(super) const MIB: u64 = 1 << 20;
pub(crate) const MAX_FILE_MIB: u64 = 16;
/// All the files of a folder together, with workbooks unpacked.
pub(crate) const MAX_FOLDER_MIB: u64 = 256;
/// The bytes that an encoding is guessed from, counted from the first that is not ASCII.
pub(super) const MAX_GUESSED_BYTES: usize = 1 << 18;
/// All the parts of a workbook once unpacked, and all the text in its cells.
pub(super) const MAX_UNPACKED_BYTES: u64 = 64 * MIB;
pub(super) const MAX_PARTS: usize = 1024;
pub(super) const MAX_SHEETS: usize = 64;
/// Merged areas in one workbook.
pub(super) const MAX_MERGES: usize = 250_000;
/// Rows that are not blank, in one sheet.
pub(super) const MAX_ROWS: usize = 60_000;
pub(super) const MAX_COLUMNS: usize = 512;
/// A column's name is copied for each of its cells.
pub(super) const MAX_NAME_CHARS: usize = 64;
/// Cells in one file, with the empty ones that lie left of a full one.
pub(crate) const MAX_CELLS: usize = 4_000_000;
/// The most that Excel holds in a cell.
pub(super) const MAX_CELL_CHARS: usize = 32_767;

/// What has been used so far of the limits on cells and text.
#[derive(Default)]
pub(crate) struct Budget {
    cells: usize,
    bytes: u64,
    /// The size of a workbook's parts.
    pub(super) unpacked: u64,
}

impl Budget {
    /// How many bytes had to be gone through, beside those of the file itself.
    pub(crate) fn work(&self) -> u64 {
        self.unpacked.max(self.bytes)
    }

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
