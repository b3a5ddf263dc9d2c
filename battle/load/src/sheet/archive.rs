//! Bounds the work that a workbook's ZIP archive can ask for.

use std::collections::HashMap;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use zip::ZipArchive;

use super::limits::{Budget, MAX_PARTS, MAX_UNPACKED_BYTES, MIB};

/// A sheet's part is read once for its cells and once for its merged areas. The rest is slack.
const MAX_OPENINGS: u8 = 4;
/// Elements in the styles. Excel allows about 65,000 formats.
const MAX_STYLE_TAGS: usize = 1_000_000;

/// A workbook's bytes, from which no part can be unpacked over and over.
pub(super) struct Archive<'a> {
    bytes: Cursor<&'a [u8]>,
    /// How often each part has been read, by where its data starts.
    openings: HashMap<u64, u8>,
}

impl<'a> Archive<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: Cursor::new(bytes), openings: HashMap::new() }
    }

    /// Why the archive is too large to open, if it is.
    pub(super) fn past_limits(&mut self, budget: &mut Budget) -> io::Result<Option<String>> {
        let mut zip = ZipArchive::new(self.bytes.clone())?;
        if zip.len() > MAX_PARTS {
            return Ok(Some(format!("has more than the limit of {MAX_PARTS} parts")));
        }
        let (limit, mut content) = (MAX_UNPACKED_BYTES / MIB, Vec::new());
        for index in 0..zip.len() {
            let (part, left) = (zip.by_index(index)?, MAX_UNPACKED_BYTES - budget.unpacked);
            let is_styles = part.name()?.to_ascii_lowercase().ends_with("styles.xml");
            self.openings.extend(part.data_start().map(|start| (start, 0)));
            // The declared size may be a lie, so a part that claims to fit is unpacked and counted.
            let declared = part.size();
            content.clear();
            part.take(if declared > left { 0 } else { left + 1 }).read_to_end(&mut content)?;
            budget.unpacked += content.len() as u64;
            if declared.max(content.len() as u64) > left {
                return Ok(Some(format!("unpacks to more than the limit of {limit} MiB")));
            }
            if is_styles && has_too_many_styles(&content) {
                return Ok(Some("has more cell formats than can be read; clear some".into()));
            }
        }
        Ok(None)
    }
}

/// Each format (`xf`) gets its own copy of a font's name and of a number's pattern.
fn has_too_many_styles(xml: &[u8]) -> bool {
    let tags = xml.iter().filter(|&&byte| byte == b'<').count();
    let formats = xml.windows(3).filter(|bytes| matches!(*bytes, b"<xf" | b":xf")).count();
    let longest = xml.split(|&byte| byte == b'"').map(<[u8]>::len).max().unwrap_or(0);
    tags > MAX_STYLE_TAGS || formats as u64 * longest as u64 > MAX_UNPACKED_BYTES
}

impl Read for Archive<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.openings.get_mut(&self.bytes.position()) {
            Some(&mut MAX_OPENINGS) => {
                return Err(io::Error::other("several sheets share one part"));
            }
            Some(openings) => *openings += 1,
            None => {}
        }
        self.bytes.read(buffer)
    }
}

impl Seek for Archive<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}
