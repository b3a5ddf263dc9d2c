//! What a replay notes of how its fight was set up.

use std::path::{Component, Path, PathBuf, absolute};

use retick_battle_load::built_in_scenarios;

use super::Loader;

/// A loader's choices, with its files found from the working folder of the moment.
///
/// The program and the C library both record through it, so that `retick replay` plays either's.
#[derive(Clone, Debug)]
pub struct Provenance {
    values: Vec<(&'static str, String)>,
    files: Vec<(&'static str, PathBuf)>,
}

impl Provenance {
    /// That of `loader.load(scenario)`.
    pub fn new(loader: &Loader, scenario: &Path) -> Self {
        let built_in = built_in_scenarios().find(|name| scenario.as_os_str() == *name);
        let values = [
            ("scenario", built_in.map(str::to_owned)),
            ("units", loader.options.units.map(|units| units.to_string())),
            ("seed", loader.options.seed.map(|seed| seed.to_string())),
            ("collision_layer", loader.options.collision_layer.clone()),
        ];
        let files = [
            ("scenario", built_in.is_none().then_some(scenario)),
            ("map", loader.options.map.as_deref()),
            ("tables", loader.options.tables.as_deref()),
        ];
        Self {
            values: values.into_iter().filter_map(|(key, it)| Some((key, it?))).collect(),
            files: files.into_iter().filter_map(|(key, it)| Some((key, locate(it?)))).collect(),
        }
    }

    /// The notes for a replay at this path. They name files from its folder, so that it still plays
    /// when they all move together.
    pub fn notes(&self, replay: &Path) -> impl Iterator<Item = (&'static str, String)> {
        let folder = Self::folder_of(replay);
        let files = self.files.iter().map(move |(key, file)| (*key, way(&folder, file)));
        self.values.iter().cloned().chain(files)
    }

    /// The folder from which a replay's files are named: the one that really holds it, or for a
    /// pipe or a device the working folder.
    pub fn folder_of(replay: &Path) -> PathBuf {
        let file = match retick::is_stream(replay) {
            true => locate("replay".as_ref()),
            false => replay.canonicalize().unwrap_or_else(|_| locate(replay)),
        };
        file.parent().unwrap_or(&file).to_owned()
    }
}

/// A path from the root, through no linked folder, since `..` does not lead back out of one. The
/// last part stays as it is: a scenario's own files are looked for beside the name that it was given.
fn locate(path: &Path) -> PathBuf {
    let whole = absolute(path).unwrap_or_else(|_| path.to_owned());
    let found = match whole.parent().zip(whole.file_name()) {
        Some((folder, name)) => folder.canonicalize().map(|folder| folder.join(name)),
        None => whole.canonicalize(),
    };
    found.unwrap_or(whole)
}

/// The way from a folder to a file, with `/` on every platform. To another drive there is none.
fn way(folder: &Path, file: &Path) -> String {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return file.display().to_string();
    }
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts = up.chain(file.components().skip(shared));
    let way = parts.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/");
    let needs_dot = way.is_empty() || built_in_scenarios().any(|name| name == way);
    if needs_dot { format!("./{way}") } else { way }
}

#[cfg(test)]
mod tests {
    use super::way;

    #[test]
    fn the_way_to_a_file_is_never_empty_or_the_name_of_a_built_in_scenario() {
        let from_game = |file: &str| way("/home/game".as_ref(), file.as_ref());
        assert_eq!(from_game("/home/game/maps/a.map"), "maps/a.map");
        assert_eq!(from_game("/home/tables"), "../tables");
        assert_eq!(from_game("/home/game"), "./");
        assert_eq!(from_game("/home/game/dungeon"), "./dungeon");
    }
}
