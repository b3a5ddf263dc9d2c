//! A client's own replay of its match.

use std::{collections::VecDeque, io, path::PathBuf, time::Duration};

use retick::{Checksum, Tick, World};
use retick_rewind::{Game, Input, ReplayError, ReplayHeader, ReplayWriter, rules_of};

use crate::wire::Entry;

/// How long frames are kept after they are written. A desync is found within this time, and what
/// was written since is then written again without the client's checksums.
const TAIL_SECONDS: u64 = 120;
/// A file that begins with a smaller save is made at once, so that a failure is told at once.
const LARGE_BYTES: usize = 128 << 10;

/// Writes an input replay of the match that a [`Client`](super::Client) plays.
///
/// It holds only confirmed ticks, from the first state that the client has: the match's start, or
/// the snapshot of a late join. It goes on across a reconnect and across a recovery from a desync.
/// If the frames of an outage are not to be had, the rest goes into `NAME-TICK.EXTENSION`.
#[derive(Debug)]
pub struct MatchRecorder {
    path: PathBuf,
    metadata: String,
    keyframes: Option<Duration>,
}

impl MatchRecorder {
    /// A recorder with a keyframe every 10 s. No file is touched until there is a state to record.
    ///
    /// # Errors
    /// No file can be written there.
    pub fn new(path: impl Into<PathBuf>) -> io::Result<Self> {
        let path = path.into();
        retick::check_writable(&path)?;
        Ok(Self { path, metadata: String::new(), keyframes: Some(Duration::from_secs(10)) })
    }

    /// Adds text of the game's own to the header.
    #[must_use]
    pub fn metadata(mut self, metadata: impl Into<String>) -> Self {
        self.metadata = metadata.into();
        self
    }

    /// Sets the time between keyframes. With `None`, the replay is as small as it can be: its only
    /// states are the start and snapshots, and it does not carry the game's content.
    #[must_use]
    pub fn keyframes(mut self, interval: Option<Duration>) -> Self {
        self.keyframes = interval;
        self
    }
}

#[derive(Debug)]
struct OpenFile {
    writer: ReplayWriter,
    start: Tick,
    last_keyframe: Tick,
    /// The last tick of which a keyframe was asked for. It may still be on its way.
    last_claim: Tick,
}

/// A recording under way. Its ticks are the world's.
#[derive(Debug)]
pub(super) struct Recording {
    path: PathBuf,
    header: ReplayHeader,
    keyframe_ticks: Option<u64>,
    file: Option<OpenFile>,
    /// The frames that have arrived with no gap, from tick `first`.
    frames: VecDeque<Vec<Input<Vec<u8>>>>,
    first: u64,
    /// Set from when the client is found wrong until it loads a snapshot.
    diverged: bool,
    /// Set while the save that will begin the file is on its way.
    awaits_start: bool,
}

impl Recording {
    pub(super) fn new(recorder: MatchRecorder, game: &impl Game) -> Result<Self, ReplayError> {
        let MatchRecorder { path, metadata, keyframes } = recorder;
        let rate = game.world().time().rate();
        let content = if keyframes.is_some() { game.content()? } else { Vec::new() };
        let header = ReplayHeader::new(rules_of(game), rate);
        Ok(Self {
            path,
            keyframe_ticks: keyframes.map(|time| (time.as_secs_f64() * f64::from(rate)) as u64),
            header: header.with_metadata(metadata).with_content(content),
            file: None,
            frames: VecDeque::new(),
            first: u64::MAX,
            diverged: false,
            awaits_start: false,
        })
    }

    fn next_frame(&self) -> u64 {
        self.first + self.frames.len() as u64
    }

    /// Takes the frame of `tick`. After a snapshot, some come a second time.
    pub(super) fn frame(&mut self, tick: Tick, entries: &[Entry]) -> Result<(), ReplayError> {
        self.skip_to(tick)?;
        if tick.0 == self.next_frame() {
            self.frames
                .push_back(entries.iter().filter_map(|e| e.clone().into_input(Some)).collect());
        }
        Ok(())
    }

    /// Whether it needs a save of the state at this tick, which is then to be given to
    /// [`settle`](Self::settle).
    pub(super) fn claim_keyframe(&mut self, tick: Tick) -> bool {
        let Some(file) = &mut self.file else { return !(self.diverged || self.awaits_start) };
        let since = tick.0.saturating_sub(file.last_keyframe.max(file.last_claim).0);
        let is_due = !self.diverged && self.keyframe_ticks.is_some_and(|ticks| since >= ticks);
        if is_due {
            file.last_claim = tick;
        }
        is_due
    }

    /// Takes a state that no late input can change.
    pub(super) fn settle(
        &mut self,
        tick: Tick,
        checksum: Checksum,
        save: Option<Vec<u8>>,
    ) -> Result<(), ReplayError> {
        if self.diverged || !(self.first..=self.next_frame()).contains(&tick.0) {
            return Ok(());
        }
        self.write_state(tick, checksum, save)
    }

    /// Notes that the match begins at this tick, whose save is to be given to [`settle`](Self::settle).
    pub(super) fn claim_start(&mut self, tick: Tick) -> Result<(), ReplayError> {
        self.awaits_start = true;
        self.skip_to(tick)
    }

    /// Takes a state that the client was given.
    pub(super) fn restart(
        &mut self,
        tick: Tick,
        checksum: Checksum,
        save: Vec<u8>,
    ) -> Result<(), ReplayError> {
        self.diverged = false;
        self.skip_to(tick)?;
        self.write_state(tick, checksum, Some(save))
    }

    /// Strikes out the states from `tick` on, which were not the room's. The inputs stay.
    pub(super) fn diverge(&mut self, tick: Tick) -> Result<(), ReplayError> {
        self.diverged = true;
        let Some(file) = &mut self.file else { return Ok(()) };
        if tick <= file.start {
            // Even its start was wrong, so the snapshot will begin it anew.
            self.file = None;
        } else if tick <= file.writer.end() && tick.0 > self.first {
            file.writer.cut(Tick(tick.0 - 1))?;
            file.last_keyframe = file.last_keyframe.min(file.writer.end());
        }
        Ok(())
    }

    /// Strikes out the frames from `tick` on, which came from a relay that had lost the match.
    pub(super) fn fork(&mut self, tick: Tick) -> Result<(), ReplayError> {
        self.diverge(Tick(tick.0.saturating_add(1)))?;
        self.frames.truncate(tick.0.saturating_sub(self.first) as usize);
        Ok(())
    }

    /// Ends the file at the settled tick. `world` is the game's, which may be ahead of that.
    pub(super) fn finish(mut self, settled: Tick, world: &World) -> Result<(), ReplayError> {
        if self.file.is_some() && world.tick() == settled && !self.diverged {
            let save = self.keyframe_ticks.map(|_| world.save()).transpose()?;
            self.write_state(settled, world.checksum(), save)?;
        }
        self.write_frames(settled)?;
        self.file.map_or(Ok(()), |file| file.writer.finish())
    }

    /// Ends the file if frames are missing between those that have arrived and `tick`.
    fn skip_to(&mut self, tick: Tick) -> Result<(), ReplayError> {
        if (self.first..=self.next_frame()).contains(&tick.0) {
            return Ok(());
        }
        self.write_frames(Tick(self.next_frame()))?;
        (self.first, self.frames) = (tick.0, VecDeque::new());
        let Some(file) = self.file.take() else { return Ok(()) };
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{}.", tick.0));
        name.push(self.path.extension().unwrap_or("replay".as_ref()));
        self.path.set_file_name(name);
        file.writer.finish()
    }

    fn write_state(
        &mut self,
        tick: Tick,
        checksum: Checksum,
        mut save: Option<Vec<u8>>,
    ) -> Result<(), ReplayError> {
        self.awaits_start = false;
        self.write_frames(tick)?;
        let file = match &mut self.file {
            Some(file) => file,
            None => {
                let Some(save) = save.take() else { return Ok(()) };
                let writer = if save.len() < LARGE_BYTES {
                    ReplayWriter::create(&self.path, &self.header, tick, save)?
                } else {
                    ReplayWriter::create_in_background(&self.path, &self.header, tick, save)?
                };
                let (start, last_keyframe, last_claim) = (tick, tick, tick);
                self.file.insert(OpenFile { writer, start, last_keyframe, last_claim })
            }
        };
        if tick < file.start || tick > file.writer.end() {
            return Ok(());
        }
        file.writer.checksum(tick, checksum)?;
        if let Some(save) = save.filter(|_| tick > file.last_keyframe) {
            file.last_keyframe = tick;
            file.writer.keyframe(tick, save)?;
        }
        let oldest = tick.0.saturating_sub(TAIL_SECONDS * u64::from(self.header.tick_rate()));
        while self.first < oldest && self.frames.pop_front().is_some() {
            self.first += 1;
        }
        Ok(())
    }

    fn write_frames(&mut self, until: Tick) -> Result<(), ReplayError> {
        let Some(OpenFile { writer, .. }) = &mut self.file else { return Ok(()) };
        while writer.end() < until
            && let Some(frame) = self.frames.get((writer.end().0 - self.first) as usize)
        {
            writer.inputs(writer.end(), frame)?;
        }
        Ok(())
    }
}
