//! Opening a replay: one pass over its blocks that finds the branch which won.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use retick::{Tick, printable};
use serde::de::DeserializeOwned;

use super::block::{Block, HEAD_LEN, Kind, MAGIC, SIGNATURE_LEN, VERSION};
use super::error::ReplayError;
use super::frames::Frames;
use super::header::{ReplayHeader, ReplayKind};
use super::log::Log;
use crate::input::Input;

/// After a power cut a file can end in zeros. This many of them are taken for the end.
const ZERO_TAIL: u64 = 64 << 10;

/// The closing notice of a state replay that was baked from a playing which was not exact.
pub(super) const NOT_EXACT: &str = "the replay is not exact: it was baked under other rules";

/// An open replay file. A [`Player`](crate::Player) plays it.
///
/// It holds an index of the file and one block, so its memory does not grow with the states that
/// the file holds.
pub struct Replay {
    file: File,
    kind: ReplayKind,
    header: ReplayHeader,
    start: Tick,
    end: Tick,
    /// The log or frames blocks of the last branch. Each counts up to the tick of the next.
    runs: Vec<Block>,
    keyframes: BTreeMap<Tick, Block>,
    checksums: BTreeMap<Tick, u64>,
    warnings: Vec<String>,
    log: Option<Log>,
    frames: Option<Frames>,
}

fn read_up_to(file: &mut File, offset: u64, len: u64) -> Result<Vec<u8>, ReplayError> {
    let mut bytes = Vec::with_capacity(len as usize);
    file.seek(SeekFrom::Start(offset))?;
    file.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn check_signature(file: &mut File) -> Result<(), ReplayError> {
    let signature = read_up_to(file, 0, SIGNATURE_LEN)?;
    let version = signature.strip_prefix(&MAGIC).ok_or(ReplayError::NotAReplay)?;
    match u32::from_le_bytes(version.try_into().map_err(|_| ReplayError::Truncated)?) {
        VERSION => Ok(()),
        found => Err(ReplayError::Version { found, supported: VERSION }),
    }
}

fn only_zeros_from(file: &mut File, offset: u64) -> Result<bool, ReplayError> {
    // No block starts with a zero, so two bytes settle it for all but the last.
    for len in [2, ZERO_TAIL] {
        if read_up_to(file, offset, len)?.iter().any(|byte| *byte != 0) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The block at `offset`, or `None` if the file ends, or turns to zeros, before all of it is there.
/// A disk loses pages and not blocks, so the zeros can begin at any byte.
fn whole_block(file: &mut File, offset: u64, len: u64) -> Result<Option<Block>, ReplayError> {
    let Ok(head) = <[u8; HEAD_LEN]>::try_from(read_up_to(file, offset, HEAD_LEN as u64)?) else {
        return Ok(None);
    };
    let block = match Block::parse(&head, offset) {
        Ok(block) if block.next_offset() > len => return Ok(None),
        Ok(block) => block,
        // An intact head may end in a zero by chance, and has lost nothing.
        Err(error) if Block::is_intact(&head, offset) => return Err(error),
        Err(error) => {
            // A lone zero that ends the file may as well be a flipped bit.
            let last = (offset + HEAD_LEN as u64 - 1).min(len.saturating_sub(2));
            return if only_zeros_from(file, last)? { Ok(None) } else { Err(error) };
        }
    };
    if !block.is_empty() && only_zeros_from(file, block.next_offset() - 1)? {
        return match block.stored(file) {
            Err(ReplayError::Corrupt { .. }) => Ok(None),
            stored => stored.map(|_| Some(block)),
        };
    }
    Ok(Some(block))
}

impl Replay {
    /// Opens a replay, and checks every block's head and all inputs. States are checked when they
    /// are played, or by [`check`](Self::check).
    ///
    /// A file that a crash cut short opens up to its last whole block, with a
    /// [warning](Self::warnings).
    ///
    /// # Errors
    /// If the file cannot be read, is no replay, is of another format version, is corrupt, is past
    /// the format's limits, or ends before its first state.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReplayError> {
        let mut file = File::open(path)?;
        let len = file.metadata()?.len();
        check_signature(&mut file)?;
        let first = whole_block(&mut file, SIGNATURE_LEN, len)?.ok_or(ReplayError::Truncated)?;
        let state =
            whole_block(&mut file, first.next_offset(), len)?.ok_or(ReplayError::Truncated)?;
        if (first.kind, state.kind) != (Kind::Header, Kind::Keyframe) || state.tick != first.tick {
            return Err(first.corrupt("the file does not begin with a header and a state"));
        }
        let (kind, header) = ReplayHeader::decode(&first.body(&mut file)?)
            .ok_or(first.corrupt("the header is malformed"))?;
        let mut replay = Self {
            file,
            kind,
            header,
            start: state.tick,
            end: state.tick,
            runs: Vec::new(),
            keyframes: BTreeMap::from([(state.tick, state)]),
            checksums: BTreeMap::new(),
            warnings: Vec::new(),
            log: None,
            frames: None,
        };
        replay.scan(state.next_offset(), len)?;
        Ok(replay)
    }

    /// Whether a file can be read and begins as a replay does, of any version.
    pub fn is_replay(path: impl AsRef<Path>) -> bool {
        let mut magic = [0; MAGIC.len()];
        File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == MAGIC
    }

    /// Reads every block of the file, also those of abandoned branches, and checks its hash.
    ///
    /// # Errors
    /// If a block is corrupt or cannot be read.
    pub fn check(&mut self) -> Result<(), ReplayError> {
        let len = self.file.metadata()?.len();
        let mut offset = SIGNATURE_LEN;
        while let Some(block) = whole_block(&mut self.file, offset, len)? {
            block.stored(&mut self.file)?;
            offset = block.next_offset();
        }
        Ok(())
    }

    /// Whether it holds inputs or state.
    pub fn kind(&self) -> ReplayKind {
        self.kind
    }

    /// Its rules, tick rate and metadata.
    pub fn header(&self) -> &ReplayHeader {
        &self.header
    }

    /// The first tick.
    pub fn start(&self) -> Tick {
        self.start
    }

    /// The last tick.
    pub fn end(&self) -> Tick {
        self.end
    }

    /// The ticks of its keyframes, in order. The start is the first.
    pub fn keyframes(&self) -> impl DoubleEndedIterator<Item = Tick> + '_ {
        self.keyframes.keys().copied()
    }

    /// Drops the content that it carries, so that it is played with the game's own.
    #[must_use]
    pub fn without_content(mut self) -> Self {
        self.header.content = Vec::new();
        self
    }

    /// Why the recording ends early, if it does, or that it was baked and is not exact.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn scan(&mut self, mut offset: u64, len: u64) -> Result<(), ReplayError> {
        while let Some(block) = whole_block(&mut self.file, offset, len)? {
            offset = block.next_offset();
            let reached = (self.start..=self.end).contains(&block.tick);
            let next = block.tick == self.end;
            match (block.kind, self.kind) {
                (Kind::Log, ReplayKind::Inputs) if next => {
                    let log = Log::parse(block, block.body(&mut self.file)?)?;
                    self.checksums.extend(log.checksums);
                    self.extend(block);
                }
                (Kind::Frames, ReplayKind::State) if next => self.extend(block),
                (Kind::Keyframe, ReplayKind::Inputs) if reached => {
                    self.keyframes.insert(block.tick, block);
                }
                (Kind::Cut, _) if reached => self.cut(block.tick),
                (Kind::End, _) if next => return self.close(block, len),
                _ => return Err(block.corrupt("a block is out of place")),
            }
        }
        self.warnings.push(format!(
            "the recording was not finished; it plays up to its last whole block, at tick {}",
            self.end.0
        ));
        Ok(())
    }

    fn extend(&mut self, block: Block) {
        if block.count > 0 {
            self.end = block.until();
            self.runs.push(block);
        }
    }

    fn cut(&mut self, tick: Tick) {
        self.end = tick;
        self.runs.truncate(self.runs.partition_point(|run| run.tick < tick));
        self.keyframes.split_off(&Tick(tick.0 + 1));
        self.checksums.split_off(&Tick(tick.0 + 1));
    }

    fn close(&mut self, block: Block, len: u64) -> Result<(), ReplayError> {
        if block.next_offset() != len {
            let offset = block.next_offset();
            return Err(ReplayError::Corrupt { offset, cause: "the file goes on after its end" });
        }
        let notice = block.body(&mut self.file)?;
        if !notice.is_empty() {
            self.warnings.push(printable(&String::from_utf8_lossy(&notice)));
        }
        Ok(())
    }

    /// The block that holds the step from `tick`, which must be in `start..end`.
    fn run(&self, tick: Tick) -> Block {
        self.runs[self.runs.partition_point(|run| run.tick <= tick) - 1]
    }

    /// The inputs of a tick in `start..end`.
    pub(super) fn inputs<I: DeserializeOwned>(
        &mut self,
        tick: Tick,
    ) -> Result<Vec<Input<I>>, ReplayError> {
        let block = self.run(tick);
        let log = match self.log.take().filter(|log| log.offset() == block.offset) {
            Some(log) => log,
            None => Log::parse(block, block.body(&mut self.file)?)?,
        };
        self.log.insert(log).inputs(tick)
    }

    /// The save that a state replay has for a tick after its start.
    pub(super) fn frame(&mut self, tick: Tick) -> Result<&[u8], ReplayError> {
        let step = Tick(tick.0 - 1);
        let block = self.run(step);
        let frames = match self.frames.take().filter(|frames| frames.offset() == block.offset) {
            Some(frames) => frames,
            None => Frames::parse(block, block.body(&mut self.file)?)?,
        };
        Ok(self.frames.insert(frames).save((step.0 - block.tick.0) as usize))
    }

    /// The newest keyframe at or before `tick`, which must not be before the start.
    pub(super) fn keyframe_before(&self, tick: Tick) -> Tick {
        self.keyframes.range(..=tick).next_back().map_or(self.start, |(tick, _)| *tick)
    }

    /// The save of a keyframe.
    pub(super) fn keyframe(&mut self, tick: Tick) -> Result<Vec<u8>, ReplayError> {
        self.keyframes[&tick].body(&mut self.file)
    }

    /// Whether the first keyframe is empty, which stands for the game as newly built.
    pub(super) fn starts_as_built(&self) -> bool {
        self.keyframes[&self.start].is_empty()
    }

    pub(super) fn checksum(&self, tick: Tick) -> Option<u64> {
        self.checksums.get(&tick).copied()
    }

    /// The first tick from `tick` on for which it has a checksum or a keyframe to compare with.
    pub(super) fn checkpoint_from(&self, tick: Tick) -> Option<Tick> {
        let checksum = self.checksums.range(tick..).next().map(|(tick, _)| *tick);
        let first = checksum.into_iter().chain(self.keyframe_from(tick)).min();
        first.filter(|first| *first <= self.end)
    }

    /// The oldest keyframe at or after `tick`.
    pub(super) fn keyframe_from(&self, tick: Tick) -> Option<Tick> {
        self.keyframes.range(tick..).next().map(|(tick, _)| *tick)
    }

    pub(super) fn was_baked_inexactly(&self) -> bool {
        self.warnings.iter().any(|warning| warning == NOT_EXACT)
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Replay of {:?} from tick {} to tick {}", self.kind, self.start, self.end)
    }
}
