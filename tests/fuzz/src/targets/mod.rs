//! One target for each parser. Where a format has hashes, they are made to pass.

mod chunks;
mod content;
mod replays;
mod saves;
mod wire;

use std::path::PathBuf;

use retick::Rng;

/// What a target has to work with.
pub(crate) struct Bench {
    /// An empty folder.
    pub(crate) folder: PathBuf,
    /// More files to start from, for maps, tables and scenarios.
    pub(crate) seeds: Vec<PathBuf>,
}

/// Runs one case, and says whether the damaged input was accepted.
type Case = Box<dyn FnMut(&mut Rng) -> bool>;

type Prepare = fn(Bench) -> Case;

pub(crate) const TARGETS: [(&str, Prepare); 7] = [
    ("maps", content::maps),
    ("tables", content::tables),
    ("scenarios", content::scenarios),
    ("saves", saves::saves),
    ("replays", replays::replays),
    ("chunks", chunks::chunks),
    ("wire", wire::wire),
];
