//! What is inside a snapshot. The relay passes it on unopened.

use retick::{Rules, Tick};

use crate::limits;

/// The most that a snapshot may unpack to.
const UNPACKED_BYTES: usize = 256 << 20;

/// A save, with what a replay that starts from it must know.
pub(crate) struct Snapshot {
    pub(crate) tick: Tick,
    pub(crate) rules: Rules,
    pub(crate) save: Vec<u8>,
}

impl Snapshot {
    /// `None` if it is past the limits.
    pub(crate) fn pack(&self) -> Option<Vec<u8>> {
        (self.save.len() <= UNPACKED_BYTES).then_some(())?;
        let mut bytes = postcard::to_stdvec(&(self.tick.0, &self.rules, self.save.len())).ok()?;
        bytes.extend(lz4_flex::block::compress(&self.save));
        (bytes.len() <= limits::SNAPSHOT_BYTES).then_some(bytes)
    }

    pub(crate) fn unpack(bytes: &[u8]) -> Option<Self> {
        let ((tick, rules, length), block) =
            postcard::take_from_bytes::<(u64, Rules, usize)>(bytes).ok()?;
        // LZ4 cannot shrink anything more than 255 times.
        (length <= UNPACKED_BYTES.min(block.len().saturating_mul(255))).then_some(())?;
        let save = lz4_flex::block::decompress(block, length).ok()?;
        Some(Self { tick: Tick(tick), rules, save })
    }
}
