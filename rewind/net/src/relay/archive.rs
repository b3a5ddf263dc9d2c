//! Writing to disk what a relay reports: replays, and both sides' saves after a desync.

use std::{
    collections::BTreeMap,
    fmt, fs, io,
    path::{Path, PathBuf},
};

use retick::Checksum;
use retick_rewind::{ReplayError, ReplayHeader, ReplayWriter};
use serde::{Deserialize, Serialize};

use super::{Match, budget::Folder};
use crate::{
    RoomId,
    snapshot::Snapshot,
    wire::{Down, Entry},
};

/// More than a replay takes for its header, or for a block, beyond the bytes that they are made of.
const OVERHEAD_BYTES: usize = 256;

/// A part of a replay, or the evidence of a desync. Only an [`Archive`] can read it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Footage(pub(super) Part);

impl fmt::Debug for Footage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Footage(..)")
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Part {
    Start {
        terms: Match,
        snapshot: Vec<u8>,
    },
    /// The next frames, and the agreed checksum after them.
    Frames {
        frames: Vec<Vec<u8>>,
        checksum: Option<u64>,
    },
    End,
    Desync {
        tick: u64,
        player: u32,
        agreed: Vec<u8>,
        wrong: Vec<u8>,
    },
    /// One side's state in a void match.
    Dispute {
        tick: u64,
        player: u32,
        snapshot: Vec<u8>,
    },
}

/// Why footage was not kept.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ArchiveError {
    /// A folder or a save cannot be written.
    #[error("{} cannot be written: {}", .0.display(), .1)]
    Io(PathBuf, io::Error),
    /// A replay cannot be written. It ends there.
    #[error(transparent)]
    Replay(#[from] ReplayError),
    /// A client sent something other than a snapshot.
    #[error("a client's snapshot is unreadable")]
    Snapshot,
    /// A folder has no room left within its budget of this many bytes. A replay ends there.
    #[error("{} has reached its budget of {} MiB; move files out of it", .0.display(), .1 >> 20)]
    Full(PathBuf, u64),
}

/// Turns [`Footage`] into files. It blocks on the disk, so keep it off the relay's thread.
///
/// A replay is `ROOM.replay`, with the room's properties as its metadata, in JSON. A desync leaves
/// `ROOM-TICK-agreed.save` and `ROOM-TICK-playerN.save`, and a void match one of the latter for each
/// side. Each folder is filled only up to its budget, and nothing is deleted.
pub struct Archive {
    replays: Option<Folder>,
    desyncs: Option<Folder>,
    writers: BTreeMap<RoomId, ReplayWriter>,
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Archive(replays {:?}, desyncs {:?})", self.replays, self.desyncs)
    }
}

impl Archive {
    /// The default budget of the folder for replays, in bytes.
    pub const REPLAY_BUDGET: u64 = 10 << 30;
    /// The default budget of the folder for desyncs, which anyone in a room can cause.
    pub const DESYNC_BUDGET: u64 = 1 << 30;

    /// An archive with a folder for each kind that it is to keep. The one for desyncs is made when
    /// the first happens.
    ///
    /// # Errors
    /// A folder cannot be made, or cannot be written to.
    pub fn new(replays: Option<PathBuf>, desyncs: Option<PathBuf>) -> Result<Self, ArchiveError> {
        replays.as_deref().map(make_folder).transpose()?;
        for folder in replays.iter().chain(&desyncs) {
            let existing = folder.ancestors().find(|path| path.symlink_metadata().is_ok());
            retick::check_writable(existing.unwrap_or(Path::new(".")).join("retick-probe"))
                .map_err(|error| ArchiveError::Io(folder.clone(), error))?;
        }
        Ok(Self {
            replays: replays.map(|path| Folder::new(path, Self::REPLAY_BUDGET)),
            desyncs: desyncs.map(|path| Folder::new(path, Self::DESYNC_BUDGET)),
            writers: BTreeMap::new(),
        })
    }

    /// Sets how many bytes the two folders are filled to, counting the files already there.
    #[must_use]
    pub fn with_budgets(mut self, replays: u64, desyncs: u64) -> Self {
        self.replays.iter_mut().for_each(|folder| folder.budget = replays);
        self.desyncs.iter_mut().for_each(|folder| folder.budget = desyncs);
        self
    }

    /// Keeps one report's footage. Give it a room's in the order in which they were reported.
    ///
    /// # Errors
    /// A file cannot be written, a folder is full, or a client sent a snapshot that is none.
    pub fn keep(&mut self, room: RoomId, footage: Footage) -> Result<(), ArchiveError> {
        let result = self.write(room, footage.0);
        let replays = self.replays.iter_mut().filter(|_| !self.writers.contains_key(&room));
        replays.chain(&mut self.desyncs).for_each(|folder| folder.finish(room));
        result
    }

    fn write(&mut self, room: RoomId, part: Part) -> Result<(), ArchiveError> {
        match part {
            Part::Start { terms, snapshot } => self.start(room, &terms, &snapshot),
            Part::Frames { frames, checksum } => {
                let Some(mut writer) = self.writers.remove(&room) else { return Ok(()) };
                let bytes = frames.iter().map(|frame| frame.len() + 1).sum();
                if let Some(Err(full)) = self.replays.as_mut().map(|f| reserve(f, room, bytes)) {
                    writer.finish()?;
                    return Err(full);
                }
                write_frames(&mut writer, &frames, checksum)?;
                self.writers.insert(room, writer);
                Ok(())
            }
            Part::End => Ok(self.writers.remove(&room).map_or(Ok(()), ReplayWriter::finish)?),
            Part::Desync { tick, player, agreed, wrong } => {
                self.keep_save(room, &format!("{tick}-agreed"), &agreed)?;
                self.keep_save(room, &format!("{tick}-player{player}"), &wrong)
            }
            Part::Dispute { tick, player, snapshot } => {
                self.keep_save(room, &format!("{tick}-player{player}"), &snapshot)
            }
        }
    }

    fn start(&mut self, room: RoomId, terms: &Match, snapshot: &[u8]) -> Result<(), ArchiveError> {
        let Some(folder) = &mut self.replays else { return Ok(()) };
        let Snapshot { tick, rules, save } = Snapshot::unpack(snapshot)
            .filter(|snapshot| {
                snapshot.rules.digest() == terms.rules.0 && snapshot.tick.0 < 1 << 62
            })
            .ok_or(ArchiveError::Snapshot)?;
        let metadata = serde_json::to_string(&terms.properties).expect("properties are strings");
        reserve(folder, room, save.len() + metadata.len())?;
        let header = ReplayHeader::new(rules, terms.tick_rate).with_metadata(metadata);
        let path = folder.path.join(format!("{room}.replay"));
        self.writers.insert(room, ReplayWriter::create(path, &header, tick, save)?);
        Ok(())
    }

    fn keep_save(&mut self, room: RoomId, name: &str, snapshot: &[u8]) -> Result<(), ArchiveError> {
        let Some(folder) = &mut self.desyncs else { return Ok(()) };
        let save = Snapshot::unpack(snapshot).ok_or(ArchiveError::Snapshot)?.save;
        reserve(folder, room, save.len())?;
        make_folder(&folder.path)?;
        let path = folder.path.join(format!("{room}-{name}.save"));
        retick::write_file(&path, &save).map_err(|error| ArchiveError::Io(path.clone(), error))?;
        tracing::warn!(path = %path.display(), "kept a save of a desync");
        Ok(())
    }
}

fn reserve(folder: &mut Folder, room: RoomId, bytes: usize) -> Result<(), ArchiveError> {
    match folder.reserve(room, bytes + OVERHEAD_BYTES) {
        true => Ok(()),
        false => Err(ArchiveError::Full(folder.path.clone(), folder.budget)),
    }
}

fn make_folder(folder: &Path) -> Result<(), ArchiveError> {
    fs::create_dir_all(folder).map_err(|error| ArchiveError::Io(folder.to_owned(), error))
}

fn write_frames(
    writer: &mut ReplayWriter,
    frames: &[Vec<u8>],
    checksum: Option<u64>,
) -> Result<(), ReplayError> {
    for frame in frames {
        let Ok(Down::Frame(entries) | Down::Sealed { entries, .. }) = Down::decode(frame) else {
            continue;
        };
        let keep_encoded = |entry: Entry| entry.into_input(Some);
        let inputs: Vec<_> = entries.into_iter().filter_map(keep_encoded).collect();
        writer.inputs(writer.end(), &inputs)?;
    }
    checksum.map_or(Ok(()), |bits| writer.checksum(writer.end(), Checksum::from_bits(bits)))
}
