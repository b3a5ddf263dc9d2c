//! Finds an object's template and tile, and opens each file that holds one once.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use roxmltree::Node;

use super::budget::Budget;
use super::objects::{Object, Reading};
use super::tiles::ID;
use super::tileset::{Tile, Tileset};
use super::xml::{Source, child, children};
use crate::map::text::{decode, unreadable};
use crate::map::{Files, MapError};

const MAX_LINKED_MIB: u64 = 16;
/// With these, the budget allows 32 MiB of templates and tilesets, or 16,384 of them.
const STEPS_FOR_A_BYTE: usize = 4;
const STEPS_TO_OPEN: usize = 8192;

/// The tilesets of a map or a template, by their first tile's id. Each is read at its first use.
pub(super) struct Tilesets<'a, 'x>(BTreeMap<u32, (Node<'a, 'x>, Option<Rc<Tileset>>)>);

impl<'a, 'x> Tilesets<'a, 'x> {
    pub(super) fn of(file: &'a Source<'x>) -> Self {
        let listed = |node: Node<'a, 'x>| {
            Some((node.attribute("firstgid")?.trim().parse().ok()?, (node, None)))
        };
        Self(children(file.root(), "tileset").filter_map(listed).collect())
    }
}

/// What there is to tell of a map besides the map.
#[derive(Default)]
pub(in crate::map) struct Notes {
    pub(in crate::map) warnings: Vec<MapError>,
    pub(in crate::map) paths: Vec<PathBuf>,
}

pub(super) struct Links<'a> {
    files: &'a Files,
    pub(super) reading: Reading,
    templates: HashMap<PathBuf, Rc<Object>>,
    tilesets: HashMap<PathBuf, Rc<Tileset>>,
    pub(super) budget: Budget,
    pub(super) notes: Notes,
}

impl<'a> Links<'a> {
    pub(super) fn new(files: &'a Files, reading: Reading) -> Self {
        let (templates, tilesets, budget, notes) = Default::default();
        Self { files, reading, templates, tilesets, budget, notes }
    }

    /// An object of the map, whose `tilesets` these are.
    pub(super) fn object(
        &mut self,
        file: &Source,
        node: Node,
        tilesets: &mut Tilesets,
    ) -> Result<Object, MapError> {
        let template = node.attribute("template").filter(|name| !name.is_empty());
        let template = template.map(|name| self.template(Files::beside(file.path(), name)));
        let template = (template.transpose())
            .map_err(|error| file.error(node, format!("in its template: {error}")))?;
        let tile = self.tile(file, node, tilesets)?;
        Object::read(file, node, template, tile, self.reading)
    }

    fn template(&mut self, path: PathBuf) -> Result<Rc<Object>, MapError> {
        if let Some(known) = self.templates.get(&path) {
            return Ok(known.clone());
        }
        let object = Rc::new(self.open(&path, "template", |links, file| {
            let missing = || file.error(file.root(), "<template> has no <object>");
            let node = child(file.root(), "object").ok_or_else(missing)?;
            let tile = links.tile(file, node, &mut Tilesets::of(file))?;
            Object::read(file, node, None, tile, links.reading)
        })?);
        self.templates.insert(path, object.clone());
        Ok(object)
    }

    /// The tile that an object names, if it names one.
    fn tile(
        &mut self,
        file: &Source,
        object: Node,
        tilesets: &mut Tilesets,
    ) -> Result<Option<Rc<Tile>>, MapError> {
        // Old versions of Tiled wrote a flipped tile's id as a negative number.
        let id = file.optional::<i64>(object, "gid")?.map_or(0, |id| id as u32 & ID);
        if id == 0 {
            return Ok(None);
        }
        let found = tilesets.0.range_mut(..=id).next_back();
        let Some((first, (node, read))) = found.filter(|_| self.reading == Reading::Whole) else {
            return Ok(Some(Rc::default()));
        };
        let tileset = match (read.take(), node.attribute("source")) {
            (Some(tileset), _) => tileset,
            (None, Some(name)) => self.external(Files::beside(file.path(), name)),
            (None, None) => Rc::new(Tileset::read(file, *node)?),
        };
        Ok(Some(read.insert(tileset).tile(id - first)))
    }

    /// A map is often passed on without its tilesets, and its walls need none.
    fn external(&mut self, path: PathBuf) -> Rc<Tileset> {
        if let Some(known) = self.tilesets.get(&path) {
            return known.clone();
        }
        let read = self.open(&path, "tileset", |_, file| Tileset::read(file, file.root()));
        let tileset = Rc::new(read.unwrap_or_else(|error| {
            self.notes.warnings.push(error.adding(
                "; objects take no class or properties from this tileset, and hang from their \
                 bottom left corner",
            ));
            Tileset::default()
        }));
        self.tilesets.insert(path, tileset.clone());
        tileset
    }

    fn open<T>(
        &mut self,
        path: &Path,
        root: &str,
        read: impl FnOnce(&mut Self, &Source) -> Result<T, MapError>,
    ) -> Result<T, MapError> {
        self.notes.paths.push(path.to_owned());
        let bytes = self.files.read(path, MAX_LINKED_MIB);
        let steps = STEPS_TO_OPEN + bytes.as_ref().map_or(0, |it| it.len() * STEPS_FOR_A_BYTE);
        let past_limit = |cause| MapError::new(&path.display().to_string(), cause);
        self.budget.work(steps).map_err(past_limit)?;
        let bytes = bytes.map_err(unreadable(path))?;
        read(self, &Source::parse(path, &decode(&bytes), root)?)
    }
}
