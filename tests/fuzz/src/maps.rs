//! Moving AI maps and problem lists, and Tiled maps. The first byte says which.

use std::io::Write;

use retick_battle::Loader;
use retick_battle::map::{Map, PathProblem};
use tempfile::NamedTempFile;

use crate::fight::{built_in, fight, files_with};
use crate::{Outcome, choose, chosen};

const FINITE: &str = include_str!("../seeds/finite.tmx");
const INFINITE: &str = include_str!("../seeds/infinite.tmx");
const PATHS: &str = "version 1\n0\tarena.map\t48\t36\t2\t2\t9\t5\t8.24264069\n";

#[derive(Clone, Copy)]
enum Format {
    MovingAi,
    Problems,
    /// With the name of its collision layer.
    Tiled(&'static str),
}

const FORMATS: [Format; 4] =
    [Format::MovingAi, Format::Problems, Format::Tiled("collision"), Format::Tiled("shapes")];

pub fn run(data: &[u8]) -> Outcome {
    let (format, bytes) = choose(data, &FORMATS)?;
    let (path, loader) = match format {
        Format::MovingAi => ("fuzzed.map", Loader::new()),
        Format::Tiled(layer) => ("fuzzed.tmx", Loader::new().collision_layer(layer)),
        Format::Problems => {
            let mut file = NamedTempFile::new().unwrap();
            file.write_all(bytes).unwrap();
            return Ok(PathProblem::load(file.path(), &Map::empty(48, 36)?).map(drop)?);
        }
    };
    let loader = loader.files(files_with(&[(path, bytes)])).map(path).units(4);
    fight(loader.load("stress")?, 2)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let moving_ai = built_in("maps").into_iter().map(|(_, text)| chosen(0, text));
    moving_ai.chain([chosen(1, PATHS), chosen(2, FINITE), chosen(2, INFINITE)]).collect()
}
