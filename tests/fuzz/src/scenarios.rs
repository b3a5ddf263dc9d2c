//! A scenario beside the built-in maps and tables.

use retick_battle::Loader;

use crate::Outcome;
use crate::fight::{built_in, fight, files_with};

const PATH: &str = "scenarios/fuzzed.toml";

pub fn run(data: &[u8]) -> Outcome {
    fight(Loader::new().files(files_with(&[(PATH, data)])).units(40).load(PATH)?, 10)
}

pub fn seeds() -> Vec<Vec<u8>> {
    built_in("scenarios").into_iter().map(|(_, text)| text.into()).collect()
}
