//! Packed content as a file that stands for a scenario.

use std::borrow::Cow;
use std::path::Path;

use retick_battle_load::{Options, Problem, Problems, built_in_scenarios};
use retick_battle_model::packed::{MAGIC, MAX_MIB};
use retick_rewind::Replay;

use super::{Loader, Setup};

impl Loader {
    /// `None` unless the file is packed content or a replay.
    pub(super) fn load_packed(&self, path: &Path) -> Option<Result<Setup, Problems>> {
        let files = &self.options.files;
        if built_in_scenarios().any(|name| path.as_os_str() == name) || !files.is_file(path) {
            return None;
        }
        let content = match files.is_disk() {
            true if Replay::is_replay(path) => content_of_replay(path).map(Cow::Owned),
            true if !Setup::is_packed_file(path) => return None,
            _ => match files.read(path, MAX_MIB) {
                Ok(bytes) if !bytes.starts_with(&MAGIC) => return None,
                read => read.map_err(|error| error.to_string()),
            },
        };
        let setup = content.and_then(|content| self.unpack(path, &content));
        Some(setup.map_err(|cause| Problem::in_file(path, cause).into()))
    }

    fn unpack(&self, path: &Path, content: &[u8]) -> Result<Setup, String> {
        let Options { files, tables, cells, map, collision_layer, .. } = &self.options;
        if tables.is_some() || !cells.is_empty() || map.is_some() || collision_layer.is_some() {
            return Err("is packed with its tables and its map, which cannot be replaced".into());
        }
        let mut setup = Setup::unpack(content).map_err(|error| error.to_string())?;
        if let Some(warning) = self.options.adjust(&mut setup.scenario, path) {
            setup.warnings = warning.into();
        }
        setup.files.extend(files.is_disk().then(|| path.to_owned()));
        Ok(setup)
    }
}

fn content_of_replay(path: &Path) -> Result<Vec<u8>, String> {
    let replay = Replay::open(path).map_err(|error| error.to_string())?;
    let content = replay.header().content().ok_or("is a replay that carries no content")?;
    Ok(content.to_vec())
}
