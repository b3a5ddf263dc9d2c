//! Streaming's part of a tick. It follows from the state and the arrivals alone.

use std::collections::BTreeSet;

use retick::Checksum;
use retick::prelude::*;
use serde::{Deserialize, Serialize};

use crate::anchor::{self, Reach};
use crate::chunk::{self, Label};
use crate::coord::Coord;
use crate::error::{Fault, StreamError};
use crate::install::Installed;
use crate::journal::lock;
use crate::ledger::{ChunkState, Chunks, Slot, enter};
use crate::revision::Revision;
use crate::settings::Streaming;

/// Ticks between searches for entities that have strayed into chunks that are not loaded.
const SWEEP_EVERY: u64 = 32;
/// Ticks until a chunk that the provider could not read, or a save could not hold, is tried again.
const RETRY_AFTER: u64 = 60;
/// For how many ticks' budgets loads may be under way, if chunks enter as they are ready.
const READY_DEPTH: u32 = 16;

/// What a provider had for a chunk.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Delivery {
    Nothing,
    Bytes(Vec<u8>),
    Error(String),
}

/// A chunk's bytes, or the news that it is empty or cannot be read.
///
/// It is an input: make it part of the game's input type, so that rollbacks and replays repeat it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arrival {
    pub(crate) chunk: Coord,
    /// The revision that it was read at.
    pub(crate) revision: Revision,
    pub(crate) delivery: Delivery,
}

impl Arrival {
    /// Which chunk it is.
    pub fn chunk(&self) -> Coord {
        self.chunk
    }
}

impl std::fmt::Debug for Arrival {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Arrival of chunk {} at revision {}", self.chunk, self.revision)
    }
}

/// Admits `arrivals`, asks for the chunks that the anchors need, and unloads those that are due.
///
/// Call it once a tick: just before [`Schedule::step`], or from an exclusive system that is alone in
/// its stage. It does nothing to a world that is not streamed.
///
/// An arrival that is not awaited is ignored, and so is one that was read in another future, as
/// after a rollback that changed an unload. The [`Streamer`](crate::Streamer) then brings the right one.
///
/// A chunk that is more than a save can hold stays in the world, and is tried again later. The
/// streamer reports it as [`StreamError::Unload`].
///
/// # Panics
/// If a function in the settings does.
pub fn advance<'a>(world: &mut World, arrivals: impl IntoIterator<Item = &'a Arrival>) {
    let Ok(installed) = Installed::of(world) else { return };
    if world.resource::<Chunks>().is_none() {
        return;
    }
    arrivals.into_iter().for_each(|arrival| arrive(world, &installed, arrival));

    let settings = &installed.settings;
    let reaches = anchor::survey(world, settings);
    let retries = keep_or_release(world, settings, &reaches);
    let room = request_near(world, settings, &reaches, retries);
    if world.tick().0 >= chunks(world).next_sweep {
        sweep(world, settings, &reaches, room);
    }
    for _ in 0..settings.unloads {
        let unloading = chunks(world).slots.iter().filter(|it| it.state == ChunkState::Unloading);
        match unloading.min_by_key(|slot| slot.due) {
            Some(&slot) if slot.due <= world.tick().0 => unload(world, &installed, slot),
            _ => break,
        }
    }
}

fn chunks(world: &World) -> &Chunks {
    world.resource().expect("`advance` has seen it")
}

fn arrive(world: &mut World, installed: &Installed, arrival: &Arrival) {
    let (settings, chunk) = (&installed.settings, arrival.chunk);
    let awaited = chunks(world).slot(chunk).filter(|slot| slot.state == ChunkState::Loading);
    let Some(slot) = awaited.filter(|_| arrival.revision == chunks(world).revision) else { return };
    let outcome = match &arrival.delivery {
        Delivery::Nothing => Ok(()),
        Delivery::Error(cause) => Err(StreamError::chunk(chunk, Fault::Unreadable, cause)),
        Delivery::Bytes(bytes) => {
            chunk::decode(world, settings, chunk, bytes).and_then(|contents| {
                chunk::admit(world, settings, chunk, contents)
                    .map_err(|cause| StreamError::chunk(chunk, Fault::Incompatible, cause))
            })
        }
    };
    let Err(error) = outcome else {
        let is_stored = arrival.delivery != Delivery::Nothing;
        return enter(world, Slot { state: ChunkState::Loaded, is_stored, ..slot });
    };
    if let StreamError::Chunk { fault, .. } = error {
        let due = world.tick().0 + RETRY_AFTER;
        enter(world, Slot { state: ChunkState::Failed(fault), due, ..slot });
    }
    if let Some(journal) = installed.journal() {
        lock(&journal).report(chunk, world.tick(), error);
    }
}

/// For each slot, whether an anchor keeps it.
fn kept(chunks: &Chunks, reaches: &[Reach]) -> Vec<bool> {
    let mut kept = vec![false; chunks.slots.len()];
    for square in reaches.iter().map(|reach| reach.kept) {
        square.columns().for_each(|x| kept[chunks.span(x, square.rows())].fill(true));
    }
    kept
}

fn may_retry(slot: Slot, now: Tick) -> bool {
    slot.state == ChunkState::Failed(Fault::Unreadable) && slot.due <= now.0
}

/// Starts and stops the delays before unloading. Returns the kept chunks that are due for a retry.
fn keep_or_release(world: &mut World, settings: &Streaming, reaches: &[Reach]) -> Vec<Coord> {
    let delay = settings.unload_delay.map_or(3 * u64::from(world.time().rate()), u64::from);
    let (now, mut retries) = (world.tick(), Vec::new());
    for (index, is_kept) in kept(chunks(world), reaches).into_iter().enumerate() {
        let slot = chunks(world).slots[index];
        match (slot.state, is_kept) {
            (ChunkState::Loaded, false) => {
                let due = now.0 + if slot.for_strays { 0 } else { delay };
                enter(world, Slot { state: ChunkState::Unloading, due, ..slot });
            }
            (state, true)
                if state == ChunkState::Unloading || state.is_resident() && slot.for_strays =>
            {
                enter(world, Slot { state: ChunkState::Loaded, for_strays: false, ..slot });
            }
            (_, true) if may_retry(slot, now) => retries.push(slot.chunk),
            _ => {}
        }
    }
    retries
}

fn request(world: &mut World, settings: &Streaming, chunk: Coord, for_strays: bool) {
    let due = world.tick().0 + u64::from(settings.latency.unwrap_or(1));
    enter(world, Slot { chunk, state: ChunkState::Loading, due, is_stored: false, for_strays });
}

/// How many chunks may be loading at once.
fn depth(settings: &Streaming) -> usize {
    (settings.loads * settings.latency.unwrap_or(READY_DEPTH)) as usize
}

/// Asks for the missing chunks that are nearest to their anchors, and then for `retries`. Returns
/// what is left of the tick's budget.
fn request_near(
    world: &mut World,
    settings: &Streaming,
    reaches: &[Reach],
    retries: Vec<Coord>,
) -> usize {
    let chunks = chunks(world);
    let mut wanted: Vec<_> = retries.into_iter().map(|chunk| (u64::MAX, chunk)).collect();
    for (reach, square) in reaches.iter().flat_map(|it| it.loaded.map(|square| (it, square))) {
        let height = square.rows().count();
        for x in square.columns().filter(|&x| chunks.span(x, square.rows()).len() < height) {
            let missing = square.rows().map(|y| Coord::new(x, y));
            let missing = missing.filter(|&chunk| chunks.slot(chunk).is_none());
            wanted.extend(missing.map(|chunk| (reach.remoteness(chunk, settings.size), chunk)));
        }
    }
    wanted.sort_unstable();
    let loading = chunks.slots.iter().filter(|slot| slot.state == ChunkState::Loading).count();
    let mut room = depth(settings).saturating_sub(loading).min(settings.loads as usize);
    for (_, chunk) in wanted {
        if room == 0 {
            break;
        }
        if self::chunks(world).state(chunk) != ChunkState::Loading {
            request(world, settings, chunk, false);
            room -= 1;
        }
    }
    room
}

/// An entity can be stored only with all the rest of its chunk. So a chunk that one has strayed into
/// is loaded, and unloaded again at once. Failed chunks that nobody needs are forgotten.
fn sweep(world: &mut World, settings: &Streaming, reaches: &[Reach], room: usize) {
    let (chunks, now) = (chunks(world), world.tick());
    let (mut occupied, mut last) = (BTreeSet::new(), None);
    anchor::for_each_streamed(world, settings, |_, chunk| {
        if last.replace(chunk) != Some(chunk) && !chunks.state(chunk).is_resident() {
            occupied.insert(chunk);
        }
    });
    let failed = chunks.slots.iter().zip(kept(chunks, reaches)).filter(|(slot, is_kept)| {
        matches!(slot.state, ChunkState::Failed(_)) && !is_kept && !occupied.contains(&slot.chunk)
    });
    let forgotten: Vec<_> = failed.map(|(slot, _)| *slot).collect();

    // Loads can outrun unloads, so only so many chunks are held for strays at a time.
    let held = chunks.slots.iter().filter(|slot| slot.for_strays);
    let held = held.filter(|slot| !matches!(slot.state, ChunkState::Failed(_))).count();
    let room = room.min(depth(settings).saturating_sub(held));
    occupied.retain(|&chunk| chunks.slot(chunk).is_none_or(|slot| may_retry(slot, now)));

    let pause = if occupied.len() > room { 1 } else { SWEEP_EVERY };
    occupied.into_iter().take(room).for_each(|chunk| request(world, settings, chunk, true));
    for slot in forgotten {
        enter(world, Slot { state: ChunkState::Unloaded, ..slot });
    }
    if let Some(chunks) = world.resource_mut::<Chunks>() {
        chunks.next_sweep = now.0 + pause;
    }
}

fn unload(world: &mut World, installed: &Installed, slot: Slot) {
    let chunk = slot.chunk;
    // It is saved even where no journal wants the bytes, so that a replay meets the same refusal.
    let save = |contents: World| match slot.is_stored || !contents.is_empty() {
        true => contents.save().map(|save| Some((contents.checksum(), save))),
        false => Ok(None),
    };
    match chunk::extract(world, &installed.settings, chunk, save) {
        Ok(saved) => {
            if let Some((checksum, save)) = saved {
                file(world, installed, chunk, (checksum, &save));
            }
            enter(world, Slot { state: ChunkState::Unloaded, ..slot });
        }
        Err(cause) => {
            enter(world, Slot { due: world.tick().0 + RETRY_AFTER, ..slot });
            if let Some(journal) = installed.journal() {
                let error = StreamError::Unload { chunk, cause: cause.to_string() };
                lock(&journal).report(chunk, world.tick(), error);
            }
        }
    }
}

/// Makes the small world with this checksum and save what is stored of `chunk`, as of the world's
/// next revision.
pub(crate) fn file(
    world: &mut World,
    installed: &Installed,
    chunk: Coord,
    (checksum, save): (Checksum, &[u8]),
) {
    let Some(chunks) = world.resource_mut::<Chunks>() else { return };
    // The checksum, since compressed bytes may differ between platforms.
    let (before, after) = (chunks.revision, chunks.revision.then(chunk, checksum.to_bits()));
    if let Some(journal) = installed.journal().filter(|journal| !lock(journal).contains(after)) {
        let bytes = chunk::encode(Label::new(&installed.settings, chunk), save);
        lock(&journal).add([before, after], chunk, bytes);
    }
    chunks.revision = after;
}
