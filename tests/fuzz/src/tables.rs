//! One table among the built-in ones. The first byte says which, and the second whether the rest is
//! its file, as text or a workbook, or the parts of a workbook.

use retick_battle::Loader;

use crate::fight::{built_in, fight, files_with};
use crate::{Outcome, choose, chosen, workbooks};

pub fn run(data: &[u8]) -> Outcome {
    let ((name, _), data) = choose(data, &built_in("tables"))?;
    let (is_parts, bytes) = choose(data, &[false, true])?;
    let file = if is_parts { &workbooks::seal(bytes) } else { bytes };
    // A file's content decides its format, whatever its name.
    let loader = Loader::new().files(files_with(&[(name, file)])).tables("tables");
    fight(loader.clone().units(40).load("stress")?, 40)?;
    fight(loader.load("dungeon")?, 2)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for (index, (name, text)) in built_in("tables").into_iter().enumerate() {
        seeds.push(chosen(index, chosen(0, text)));
        if let Some(table) = ["items", "loot"].into_iter().find(|table| name.contains(table)) {
            let parts = workbooks::parts(table, text);
            seeds.push(chosen(index, chosen(0, workbooks::seal(&parts))));
            seeds.push(chosen(index, chosen(1, parts)));
        }
    }
    seeds
}
