//! Reading a map's file, whatever its format.

use std::path::{Path, PathBuf};

use super::files::read_capped;
use super::text::{MAX_FILE_MIB, unreadable};
use super::{Files, Legend, Map, MapError};

/// A map that was read from a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapFile {
    /// The map.
    pub map: Map,
    /// Where the map may differ from what its editor shows, as when a tileset is missing.
    pub warnings: Vec<MapError>,
    /// The templates and tilesets that it needed, to watch for changes.
    pub linked: Vec<PathBuf>,
}

impl MapFile {
    /// Reads a map as [`Map::load`] does, and keeps the warnings.
    ///
    /// # Errors
    /// As for [`Map::load`].
    pub fn load(path: impl AsRef<Path>, collision_layer: Option<&str>) -> Result<Self, MapError> {
        let path = path.as_ref();
        let bytes = read_capped(path, MAX_FILE_MIB).map_err(unreadable(path))?;
        Self::parse(&Files::default(), path, &bytes, collision_layer, &Legend::default())
    }

    /// Reads a map, with its templates and tilesets, from these files.
    ///
    /// # Errors
    /// As for [`Map::load`].
    pub fn load_from(
        files: &Files,
        path: impl AsRef<Path>,
        collision_layer: Option<&str>,
    ) -> Result<Self, MapError> {
        Self::load_with(files, path, collision_layer, &Legend::default())
    }

    /// As [`load_from`](Self::load_from), with the symbols or layers that stand for terrain.
    ///
    /// # Errors
    /// As for [`Map::load`], or if the legend has a mark that this map cannot have.
    pub fn load_with(
        files: &Files,
        path: impl AsRef<Path>,
        collision_layer: Option<&str>,
        legend: &Legend,
    ) -> Result<Self, MapError> {
        let path = path.as_ref();
        let bytes = files.read(path, MAX_FILE_MIB).map_err(unreadable(path))?;
        Self::parse(files, path, &bytes, collision_layer, legend)
    }

    #[cfg(any(feature = "moving-ai", feature = "tiled"))]
    #[cfg_attr(not(feature = "tiled"), expect(unused_variables))]
    fn parse(
        files: &Files,
        path: &Path,
        bytes: &[u8],
        collision_layer: Option<&str>,
        legend: &Legend,
    ) -> Result<Self, MapError> {
        let (name, text) = (path.display().to_string(), super::text::decode(bytes));
        match text.trim_start().chars().next() {
            None => Err(MapError::new(&name, "the file is empty")),
            #[cfg(feature = "tiled")]
            Some('<' | '{') => super::tiled::read(files, path, &text, collision_layer, legend)
                .map(|(map, links)| Self { map, warnings: links.warnings, linked: links.paths }),
            #[cfg(not(feature = "tiled"))]
            Some('<' | '{') => {
                Err(MapError::new(&name, "a Tiled map needs the cargo feature `tiled`"))
            }
            #[cfg(feature = "moving-ai")]
            _ => Map::from_text(&name, &text, legend).map(Self::from),
            #[cfg(not(feature = "moving-ai"))]
            _ => Err(MapError::new(&name, "a Moving AI map needs the cargo feature `moving-ai`")),
        }
    }

    #[cfg(not(any(feature = "moving-ai", feature = "tiled")))]
    fn parse(
        _: &Files,
        path: &Path,
        _: &[u8],
        _: Option<&str>,
        _: &Legend,
    ) -> Result<Self, MapError> {
        let cause = "a map's file needs the cargo feature of its format, `moving-ai` or `tiled`";
        Err(MapError::new(&path.display().to_string(), cause))
    }
}

impl From<Map> for MapFile {
    fn from(map: Map) -> Self {
        Self { map, warnings: Vec::new(), linked: Vec::new() }
    }
}

impl Map {
    /// Reads a grid of symbols, a Moving AI `.map` or a Tiled `.tmx` file, telling them apart by their contents.
    /// [`MapFile`] does the same, and also gives the warnings.
    ///
    /// The tiles or shapes of a Tiled map's `collision_layer` are its walls. With `None`, that is
    /// the layer called `collision`. A Moving AI map has no layers.
    ///
    /// # Errors
    /// If the file cannot be read, is malformed or past a limit, or has no such layer; or if the
    /// cargo feature of its format, `moving-ai` or `tiled`, is off.
    pub fn load(path: impl AsRef<Path>, collision_layer: Option<&str>) -> Result<Self, MapError> {
        MapFile::load(path, collision_layer).map(|file| file.map)
    }
}
