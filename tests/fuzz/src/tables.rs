//! One table among the built-in ones. The first byte says which.

use retick_battle::Loader;

use crate::fight::{built_in, fight, files_with};
use crate::{Outcome, choose, chosen};

pub fn run(data: &[u8]) -> Outcome {
    let ((name, _), bytes) = choose(data, &built_in("tables"))?;
    let loader = Loader::new().files(files_with(&[(name, bytes)])).tables("tables");
    fight(loader.clone().units(40).load("stress")?, 40)?;
    fight(loader.load("dungeon")?, 2)
}

pub fn seeds() -> Vec<Vec<u8>> {
    built_in("tables").iter().enumerate().map(|(index, (_, text))| chosen(index, text)).collect()
}
