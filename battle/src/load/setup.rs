//! A battle's content, however it was come by.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use retick_battle_model::BattleError;
use retick_battle_model::data::{Scenario, Tables};
use retick_battle_model::map::Map;
use retick_battle_model::packed::{self, MAGIC, PackError};

use crate::battle::Battle;

/// All that a battle is built from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Setup {
    /// Who stands where, and how the fight ends.
    pub scenario: Scenario,
    /// The tables that the scenario refers to.
    pub tables: Tables,
    /// The ground.
    pub map: Map,
    /// What in the files deserves a second look.
    #[cfg(feature = "loader")]
    pub warnings: retick_battle_load::Problems,
    /// Where in the files each row, and each value of the scenario, was written.
    #[cfg(feature = "loader")]
    pub origins: retick_battle_load::Origins,
    /// The files and folders on the disk that it was read from, to watch for changes.
    pub files: Vec<PathBuf>,
}

impl Setup {
    /// A setup from parts that were made in code. [`Loader`](crate::Loader) reads one from files.
    pub fn new(scenario: Scenario, tables: Tables, map: Map) -> Self {
        Self {
            scenario,
            tables,
            map,
            #[cfg(feature = "loader")]
            warnings: Default::default(),
            #[cfg(feature = "loader")]
            origins: Default::default(),
            files: Vec::new(),
        }
    }

    /// Builds the battle, ready for its first step.
    ///
    /// # Errors
    ///
    /// If a value of the tables or the scenario is out of range or refers to nothing, a spawn
    /// stands in a wall, or the map has no room for the units; or if the scenario has a frontier,
    /// and the cargo feature `frontier` is off.
    pub fn start(self) -> Result<Battle, BattleError> {
        Battle::new(self.scenario, self.tables, self.map)
    }

    /// The scenario, the tables and the map as one run of bytes, which every later release unpacks.
    ///
    /// # Errors
    /// If that is more than 64 MiB.
    pub fn pack(&self) -> Result<Vec<u8>, PackError> {
        packed::pack(&self.scenario, &self.tables, &self.map)
    }

    /// The setup that was [packed](Self::pack). Its values are checked by [`start`](Self::start).
    ///
    /// # Errors
    /// If the bytes are not packed content, or are damaged, too large or from a newer release.
    pub fn unpack(bytes: &[u8]) -> Result<Self, PackError> {
        let (scenario, tables, mut map) = packed::unpack(bytes)?;
        // `start` reports a kind of terrain that has no row.
        tables.define_terrain(&mut map).ok();
        Ok(Self::new(scenario, tables, map))
    }

    /// Whether this is a file that begins as packed content does.
    pub fn is_packed_file(path: impl AsRef<Path>) -> bool {
        let (path, mut start) = (path.as_ref(), [0; MAGIC.len()]);
        let read = |mut file: File| file.read_exact(&mut start);
        path.is_file() && File::open(path).and_then(read).is_ok() && start == MAGIC
    }
}
