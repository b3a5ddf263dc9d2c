//! The way from designers' files to a battle.

use std::path::{Path, PathBuf};

use retick_battle_load::{CellEdit, Content, Options, Problems};
use retick_battle_model::map::Files;

use super::Setup;

impl Setup {
    fn from_content(content: Content) -> Self {
        let Content { scenario, tables, map, warnings, origins, files, .. } = content;
        Self { scenario, tables, map, warnings, origins, files }
    }
}

/// Reads a scenario with its tables and its map, and lets the caller replace parts of it.
///
/// ```
/// let setup = retick_battle::Loader::new().units(500).seed(7).load("stress")?;
/// assert!(setup.tables.characters.find("archer").is_some());
/// # Ok::<(), retick_battle::Problems>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Loader {
    pub(super) options: Options,
}

impl Loader {
    /// A loader that replaces nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes every file from these, and none from the disk, as from a game's packed assets.
    ///
    /// ```
    /// use retick_battle::{Loader, map::Files};
    ///
    /// let files = Files::in_memory([
    ///     ("fights/yard.toml", "map = '../maps/yard.map'\nteam.name = 'red'"),
    ///     ("maps/yard.map", "height 1\nwidth 3\nmap\n..@"),
    /// ]);
    /// assert_eq!(Loader::new().files(files).load("fights/yard.toml")?.map.width(), 3);
    /// # Ok::<(), retick_battle::Problems>(())
    /// ```
    pub fn files(mut self, files: Files) -> Self {
        self.options.files = files;
        self
    }

    /// Uses the tables in this folder or workbook, whichever the scenario names.
    pub fn tables(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.tables = Some(path.into());
        self
    }

    /// Reads one cell of the tables as if `text` were typed in it. The column need not be in the
    /// file, and a number has a decimal point whatever the sheet's own mark is.
    ///
    /// ```
    /// let loader = retick_battle::Loader::new().cell("characters", "goblin", "health", "120");
    /// let characters = loader.load("dungeon")?.tables.characters;
    /// assert_eq!(characters.find("goblin").map(|goblin| characters[goblin].health), Some(120));
    /// # Ok::<(), retick_battle::Problems>(())
    /// ```
    pub fn cell(mut self, table: &str, id: &str, column: &str, text: &str) -> Self {
        self.options.cells.push(CellEdit::new(table, id, column, text));
        self
    }

    /// Uses this Moving AI or Tiled map, whichever the scenario names.
    pub fn map(mut self, path: impl Into<PathBuf>) -> Self {
        self.options.map = Some(path.into());
        self
    }

    /// Takes the walls of a Tiled map from the layer with this name.
    pub fn collision_layer(mut self, name: impl Into<String>) -> Self {
        self.options.collision_layer = Some(name.into());
        self
    }

    /// Sets the size of the scenario's generated armies, or else scales the squads that its players
    /// own to so many units in all. A scenario with neither gives a warning.
    pub fn units(mut self, units: u32) -> Self {
        self.options.units = Some(units);
        self
    }

    /// Sets the seed of every random roll.
    pub fn seed(mut self, seed: u64) -> Self {
        self.options.seed = Some(seed);
        self
    }

    /// Reads the built-in scenario with this name, or else the file at this path: a TOML
    /// scenario, [packed content](Setup::pack), or a replay on the disk that carries its content.
    ///
    /// # Errors
    ///
    /// Every mistake in the scenario, its tables and its map.
    pub fn load(&self, scenario: impl AsRef<Path>) -> Result<Setup, Problems> {
        let path = scenario.as_ref();
        self.load_packed(path).unwrap_or_else(|| self.options.load(path).map(Setup::from_content))
    }

    /// Reads a scenario from TOML text. The files that it names are looked for beside `path`,
    /// which also stands for the text in messages.
    ///
    /// # Errors
    ///
    /// As for [`load`](Self::load).
    pub fn parse(&self, path: impl AsRef<Path>, text: &str) -> Result<Setup, Problems> {
        self.options.parse(path.as_ref(), text).map(Setup::from_content)
    }
}
