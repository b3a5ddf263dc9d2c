//! Writing a replay block by block, with no knowledge of the game.

use std::fmt;
use std::mem::take;
use std::path::Path;

use retick::{Checksum, Tick};

use super::block::{Kind, MAX_TICKS};
use super::error::{ReplayError, in_range};
use super::header::{ReplayHeader, ReplayKind};
use super::log::{LogDraft, MAX_CHECKSUMS};
use super::output::Unfinished;
use super::sink::{Job, Sink};
use crate::input::Input;

/// A block is closed when it covers a second, or has grown to this many bytes.
const BLOCK_BYTES: usize = 4 << 20;
/// The most characters of a closing notice that are kept.
const NOTICE_CHARS: usize = 4096;

/// Writes an input replay from encoded inputs, checksums and saves. It serves a relay, which does
/// not run the game; a game that records itself uses a [`Recorder`](crate::Recorder).
///
/// Blocks are compressed and written on a thread of their own, about one a second. Dropping the
/// writer finishes the file, but only [`finish`](Self::finish) reports a failure.
pub struct ReplayWriter {
    sink: Sink,
    unfinished: Unfinished,
    block_ticks: u32,
    start: Tick,
    /// The tick that the world has reached by what was written.
    end: Tick,
    log: LogDraft,
    frames: Vec<Vec<u8>>,
    frame_bytes: usize,
}

impl fmt::Debug for ReplayWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReplayWriter")
            .field("start", &self.start.0)
            .field("end", &self.end.0)
            .finish_non_exhaustive()
    }
}

impl ReplayWriter {
    /// Creates the file, as [`Recorder::create`](crate::Recorder::create) does. `save` holds the
    /// world at `start`; an empty one stands for the game as newly built.
    ///
    /// # Errors
    /// If the file cannot be written, or the header or the save is too large.
    pub fn create(
        path: impl AsRef<Path>,
        header: &ReplayHeader,
        start: Tick,
        save: Vec<u8>,
    ) -> Result<Self, ReplayError> {
        Self::of_kind(ReplayKind::Inputs, path.as_ref(), Unfinished::Kept, (header, start, save))
    }

    /// As [`create`](Self::create), but it returns at once, and the writer's thread compresses the
    /// save and makes the file. If that fails, a later call says so, [`finish`](Self::finish) at
    /// the latest.
    ///
    /// # Errors
    /// If the header or the save is too large, or no thread can be started.
    pub fn create_in_background(
        path: impl AsRef<Path>,
        header: &ReplayHeader,
        start: Tick,
        save: Vec<u8>,
    ) -> Result<Self, ReplayError> {
        let sink = |opening| Sink::create_in_background(path.as_ref(), Unfinished::Kept, opening);
        Self::with_sink(ReplayKind::Inputs, Unfinished::Kept, (header, start, save), sink)
    }

    pub(super) fn of_kind(
        kind: ReplayKind,
        path: &Path,
        unfinished: Unfinished,
        first: (&ReplayHeader, Tick, Vec<u8>),
    ) -> Result<Self, ReplayError> {
        Self::with_sink(kind, unfinished, first, |opening| Sink::create(path, unfinished, opening))
    }

    fn with_sink(
        kind: ReplayKind,
        unfinished: Unfinished,
        (header, start, save): (&ReplayHeader, Tick, Vec<u8>),
        sink: impl FnOnce([Job; 2]) -> Result<Sink, ReplayError>,
    ) -> Result<Self, ReplayError> {
        let body = header.encode(kind)?;
        Kind::Header.admit(body.len())?;
        Kind::Keyframe.admit(save.len())?;
        let opening =
            [Job::single(Kind::Header, start, body), Job::single(Kind::Keyframe, start, save)];
        Ok(Self {
            sink: sink(opening)?,
            unfinished,
            block_ticks: header.tick_rate().clamp(1, MAX_TICKS),
            start,
            end: start,
            log: LogDraft::default(),
            frames: Vec::new(),
            frame_bytes: 0,
        })
    }

    /// Adds the inputs of the step from `tick` to the next. Give every tick in order, also those
    /// with no input. A `Play` holds the postcard bytes of the game's own input.
    ///
    /// # Errors
    /// If `tick` is not [`end`](Self::end), the inputs are past the format's limits, or a write
    /// has failed.
    pub fn inputs(&mut self, tick: Tick, inputs: &[Input<Vec<u8>>]) -> Result<(), ReplayError> {
        in_range(tick, self.end, self.end)?;
        self.push_inputs(inputs, |bytes, out| {
            out.extend_from_slice(bytes);
            Ok(())
        })
    }

    pub(super) fn push_inputs<I>(
        &mut self,
        inputs: &[Input<I>],
        encode: impl Fn(&I, &mut Vec<u8>) -> Result<(), ReplayError>,
    ) -> Result<(), ReplayError> {
        // A full block is closed only now, so that it takes along the checksum of its last tick.
        if self.log.ticks >= self.block_ticks || self.log.len() >= BLOCK_BYTES {
            self.flush()?;
        }
        self.log.push(inputs, encode)?;
        self.end.0 += 1;
        Ok(())
    }

    /// Adds the state after the next step, to a state replay.
    pub(super) fn push_frame(&mut self, save: Vec<u8>) -> Result<(), ReplayError> {
        Kind::Frames.admit(self.frame_bytes + save.len())?;
        self.frame_bytes += save.len() + 5;
        self.frames.push(save);
        self.end.0 += 1;
        if self.frames.len() >= self.block_ticks as usize || self.frame_bytes >= BLOCK_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    /// Adds the world's checksum at a tick that has been reached. It may come late.
    ///
    /// # Errors
    /// If the tick is outside the recording, or a write has failed.
    pub fn checksum(&mut self, tick: Tick, checksum: Checksum) -> Result<(), ReplayError> {
        in_range(tick, self.start, self.end)?;
        if self.log.checksums.len() == MAX_CHECKSUMS {
            self.flush()?;
        }
        self.log.checksums.push((tick.0, checksum.to_bits().to_le_bytes()));
        Ok(())
    }

    /// Adds a save of the world at a tick that has been reached, for players to seek from. It may
    /// come late.
    ///
    /// # Errors
    /// If the tick is outside the recording, the save is too large, or a write has failed.
    pub fn keyframe(&mut self, tick: Tick, save: Vec<u8>) -> Result<(), ReplayError> {
        in_range(tick, self.start, self.end)?;
        Kind::Keyframe.admit(save.len())?;
        self.flush()?;
        self.sink.send(Job::single(Kind::Keyframe, tick, save))
    }

    /// Abandons all after `tick`; the recording goes on from there.
    ///
    /// # Errors
    /// If the tick is outside the recording, or a write has failed.
    pub fn cut(&mut self, tick: Tick) -> Result<(), ReplayError> {
        in_range(tick, self.start, self.end)?;
        self.flush()?;
        self.end = tick;
        self.sink.send(Job::single(Kind::Cut, tick, Vec::new()))
    }

    /// The tick that the recording has reached.
    pub fn end(&self) -> Tick {
        self.end
    }

    /// Ends the file, and waits until it is on disk.
    ///
    /// # Errors
    /// If a write has failed.
    pub fn finish(mut self) -> Result<(), ReplayError> {
        self.close("")
    }

    /// Ends the file, with the reason if it ends early.
    pub(super) fn close(&mut self, notice: &str) -> Result<(), ReplayError> {
        self.flush()?;
        let notice: String = notice.chars().take(NOTICE_CHARS).collect();
        self.sink.send(Job::single(Kind::End, self.end, notice.into_bytes()))?;
        self.sink.close()
    }

    fn flush(&mut self) -> Result<(), ReplayError> {
        if self.log.ticks > 0 || !self.log.checksums.is_empty() {
            let log = take(&mut self.log);
            let (tick, count) = (Tick(self.end.0 - u64::from(log.ticks)), log.ticks);
            self.sink.send(Job::Plain { kind: Kind::Log, tick, count, body: log.into_body()? })?;
        }
        if !self.frames.is_empty() {
            let saves = take(&mut self.frames);
            self.frame_bytes = 0;
            self.sink.send(Job::Frames { tick: Tick(self.end.0 - saves.len() as u64), saves })?;
        }
        Ok(())
    }
}

impl Drop for ReplayWriter {
    fn drop(&mut self) {
        if self.unfinished == Unfinished::Discarded {
            // Waiting for the thread makes sure that its draft is gone.
            let _ = self.sink.close();
        } else if self.sink.is_open() {
            // There is nobody to tell of a failure; the file plays up to its last whole block.
            let _ = self.close("");
        }
    }
}
