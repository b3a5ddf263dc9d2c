//! Chunks made from a seed.

use std::{fmt, io};

use retick::{RowNames, Time, World, digest};

use super::{Key, Provider};
use crate::chunk::{self, Label};
use crate::coord::Coord;
use crate::settings::Streaming;

type Fill = dyn Fn(&mut World, Coord) + Send + Sync;

/// Makes each chunk from a seed. It stores nothing, so put it under a [`Layered`](super::Layered).
pub struct Generator {
    settings: Streaming,
    seed: u64,
    fill: Box<Fill>,
}

impl Generator {
    /// `fill` spawns a chunk's entities in an empty world, at positions local to the chunk.
    ///
    /// That world's seed is a hash of `seed` and the coordinate, so its
    /// [`random`](World::random) numbers are the chunk's own. `fill` runs off the tick, and must
    /// make the same chunk every time.
    pub fn new(
        settings: &Streaming,
        seed: u64,
        fill: impl Fn(&mut World, Coord) + Send + Sync + 'static,
    ) -> Self {
        Self { settings: settings.clone(), seed, fill: Box::new(fill) }
    }
}

impl Provider for Generator {
    fn read(&self, key: Key) -> io::Result<Option<Vec<u8>>> {
        let Key::Chunk(coord) = key else { return Ok(None) };
        let mut contents = World::new();
        // Its row numbers are those of the present tables, and not those of an old stored chunk.
        contents.name_rows(RowNames::new());
        let words = [self.seed, coord.x as u64, coord.y as u64].map(u64::to_le_bytes);
        contents.set_seed(digest(words.as_flattened()));
        (self.fill)(&mut contents, coord);
        if contents.is_empty() {
            return Ok(None);
        }
        contents.remove_resource::<Time>();
        let label = Label::new(&self.settings, coord);
        Ok(Some(chunk::encode(label, &contents.save().map_err(io::Error::other)?)))
    }

    fn write(&self, _: &[(Key, &[u8])]) -> io::Result<()> {
        let advice = "a generator stores nothing; layer another provider over it";
        Err(io::Error::new(io::ErrorKind::Unsupported, advice))
    }
}

impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generator").field("seed", &self.seed).finish_non_exhaustive()
    }
}
