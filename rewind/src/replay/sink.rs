//! The thread that compresses and writes blocks, so that the tick does neither.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::JoinHandle;

use retick::Tick;

use super::block::{Block, Kind, MAGIC, SIGNATURE_LEN, VERSION};
use super::error::ReplayError;
use super::frames;
use super::output::{Output, Unfinished};

/// How many blocks may wait. Past that the game waits for the disk, and memory stays bounded.
const BACKLOG: usize = 16;

/// A block to be written.
pub(super) enum Job {
    Plain { kind: Kind, tick: Tick, count: u32, body: Vec<u8> },
    Frames { tick: Tick, saves: Vec<Vec<u8>> },
}

impl Job {
    /// A block that covers no run of ticks.
    pub(super) fn single(kind: Kind, tick: Tick, body: Vec<u8>) -> Self {
        Self::Plain { kind, tick, count: 0, body }
    }

    /// Each block goes to the system in one write, unbuffered, so a killed process loses none
    /// that was finished.
    fn write(self, file: &mut File, offset: u64) -> Result<u64, ReplayError> {
        match self {
            Self::Plain { kind, tick, count, body } => {
                Block::write(file, offset, (kind, tick, count), &body)
            }
            Self::Frames { tick, saves } => {
                let head = (Kind::Frames, tick, saves.len() as u32);
                Block::write(file, offset, head, &frames::join(&saves))
            }
        }
    }
}

/// Makes a file that plays, and gives the offset of its next block.
fn open_file(
    path: &Path,
    unfinished: Unfinished,
    opening: [Job; 2],
) -> Result<(Output, u64), ReplayError> {
    let mut offset = SIGNATURE_LEN;
    let output = Output::create(path, unfinished, |file| {
        file.write_all(&MAGIC)?;
        file.write_all(&VERSION.to_le_bytes())?;
        for job in opening {
            offset = job.write(file, offset)?;
        }
        Ok(())
    })?;
    Ok((output, offset))
}

type Thread = JoinHandle<Result<(), ReplayError>>;

/// The queue and the thread behind it, until the file is closed.
pub(super) struct Sink(Option<(SyncSender<Job>, Thread)>);

impl Sink {
    /// Writes the header and the first state before it returns, so that the file plays from then.
    pub(super) fn create(
        path: &Path,
        unfinished: Unfinished,
        opening: [Job; 2],
    ) -> Result<Self, ReplayError> {
        let opened = open_file(path, unfinished, opening)?;
        Self::start(move || Ok(opened))
    }

    /// As [`create`](Self::create), but the thread does that too.
    pub(super) fn create_in_background(
        path: &Path,
        unfinished: Unfinished,
        opening: [Job; 2],
    ) -> Result<Self, ReplayError> {
        let path = path.to_owned();
        Self::start(move || open_file(&path, unfinished, opening))
    }

    fn start(
        open: impl FnOnce() -> Result<(Output, u64), ReplayError> + Send + 'static,
    ) -> Result<Self, ReplayError> {
        let (jobs, queue) = sync_channel::<Job>(BACKLOG);
        let thread = std::thread::Builder::new().name("retick-replay".into()).spawn(move || {
            let (mut output, mut offset) = open()?;
            for job in queue {
                let is_last = matches!(job, Job::Plain { kind: Kind::End, .. });
                offset = job.write(&mut output.file, offset).map_err(|it| output.explain(it))?;
                if is_last {
                    return Ok(output.finish()?);
                }
            }
            Ok(())
        })?;
        Ok(Self(Some((jobs, thread))))
    }

    /// Queues a block. The error may be that of an earlier one.
    pub(super) fn send(&mut self, job: Job) -> Result<(), ReplayError> {
        if self.0.as_ref().is_some_and(|(jobs, _)| jobs.send(job).is_ok()) {
            return Ok(());
        }
        self.close()?;
        Err(io::Error::other("the replay was closed by an earlier error").into())
    }

    pub(super) fn is_open(&self) -> bool {
        self.0.is_some()
    }

    /// Waits until all that was queued is on disk.
    pub(super) fn close(&mut self) -> Result<(), ReplayError> {
        let Some((jobs, thread)) = self.0.take() else { return Ok(()) };
        drop(jobs);
        thread.join().map_err(|_| io::Error::other("the thread that writes the replay panicked"))?
    }
}
