//! Writing to disk what a relay reports: replays, and both sides' saves after a desync.

use std::{
    collections::BTreeMap,
    fmt, fs, io,
    path::{Path, PathBuf},
};

use retick::Checksum;
use retick_rewind::{ReplayError, ReplayHeader, ReplayWriter};
use serde::{Deserialize, Serialize};

use super::Match;
use crate::{
    RoomId,
    snapshot::Snapshot,
    wire::{Down, Entry},
};

/// Anyone in a room can cause a desync, so the saves that one archive writes are bounded.
const EVIDENCE_BYTES: usize = 1 << 30;

/// A part of a replay, or the evidence of a desync. Only an [`Archive`] can read it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Footage(pub(super) Scene);

impl fmt::Debug for Footage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Footage(..)")
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Scene {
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
    /// The archive has written all the saves that it may.
    #[error("the saves of desyncs have reached their limit of 1 GiB")]
    Full,
}

/// Turns [`Footage`] into files. It blocks on the disk, so keep it off the relay's thread.
///
/// A replay is `ROOM.replay`, with the room's properties as its metadata, in JSON. A desync leaves
/// `ROOM-TICK-agreed.save` and `ROOM-TICK-playerN.save`.
pub struct Archive {
    replays: Option<PathBuf>,
    desyncs: Option<PathBuf>,
    writers: BTreeMap<RoomId, ReplayWriter>,
    evidence_bytes: usize,
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Archive(replays {:?}, desyncs {:?})", self.replays, self.desyncs)
    }
}

impl Archive {
    /// An archive with a folder for each kind that it is to keep. The one for desyncs is made when
    /// the first happens.
    ///
    /// # Errors
    /// The folder for replays cannot be made.
    pub fn new(replays: Option<PathBuf>, desyncs: Option<PathBuf>) -> Result<Self, ArchiveError> {
        replays.as_deref().map(make_folder).transpose()?;
        Ok(Self { replays, desyncs, writers: BTreeMap::new(), evidence_bytes: 0 })
    }

    /// Keeps one report's footage. Give it a room's in the order in which they were reported.
    ///
    /// # Errors
    /// A file cannot be written, or a client sent a snapshot that is none.
    pub fn keep(&mut self, room: RoomId, footage: Footage) -> Result<(), ArchiveError> {
        match footage.0 {
            Scene::Start { terms, snapshot } => self.start(room, &terms, &snapshot),
            Scene::Frames { frames, checksum } => {
                let Some(mut writer) = self.writers.remove(&room) else { return Ok(()) };
                write_frames(&mut writer, &frames, checksum)?;
                self.writers.insert(room, writer);
                Ok(())
            }
            Scene::End => Ok(self.writers.remove(&room).map_or(Ok(()), ReplayWriter::finish)?),
            Scene::Desync { tick, player, agreed, wrong } => {
                self.keep_save(&format!("{room}-{tick}-agreed.save"), &agreed)?;
                self.keep_save(&format!("{room}-{tick}-player{player}.save"), &wrong)
            }
        }
    }

    fn start(&mut self, room: RoomId, terms: &Match, snapshot: &[u8]) -> Result<(), ArchiveError> {
        let Some(folder) = &self.replays else { return Ok(()) };
        let Snapshot { tick, rules, save } = Snapshot::unpack(snapshot)
            .filter(|snapshot| {
                snapshot.rules.digest() == terms.rules.0 && snapshot.tick.0 < 1 << 62
            })
            .ok_or(ArchiveError::Snapshot)?;
        let metadata = serde_json::to_string(&terms.properties).expect("properties are strings");
        let header = ReplayHeader::new(rules, terms.tick_rate).with_metadata(metadata);
        let path = folder.join(format!("{room}.replay"));
        self.writers.insert(room, ReplayWriter::create(path, &header, tick, save)?);
        Ok(())
    }

    fn keep_save(&mut self, name: &str, snapshot: &[u8]) -> Result<(), ArchiveError> {
        let Some(folder) = &self.desyncs else { return Ok(()) };
        let save = Snapshot::unpack(snapshot).ok_or(ArchiveError::Snapshot)?.save;
        if self.evidence_bytes + save.len() > EVIDENCE_BYTES {
            return Err(ArchiveError::Full);
        }
        self.evidence_bytes += save.len();
        make_folder(folder)?;
        let path = folder.join(name);
        fs::write(&path, save).map_err(|error| ArchiveError::Io(path.clone(), error))?;
        tracing::warn!(path = %path.display(), "kept a save of a desync");
        Ok(())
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
        let Ok(Down::Frame(entries)) = Down::decode(frame) else { continue };
        let keep_encoded = |entry: Entry| entry.into_input(Some);
        let inputs: Vec<_> = entries.into_iter().filter_map(keep_encoded).collect();
        writer.inputs(writer.end(), &inputs)?;
    }
    checksum.map_or(Ok(()), |bits| writer.checksum(writer.end(), Checksum::from_bits(bits)))
}
