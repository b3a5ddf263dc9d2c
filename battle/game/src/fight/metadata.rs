//! What a replay says of how its fight was set up: a JSON object of strings, as a room's
//! properties are, so that a relay's replays read the same way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use retick_battle::{Provenance, built_in_scenarios};

use super::setup::SetupArgs;

pub(crate) fn write(setup: &SetupArgs, replay: &Path) -> String {
    let provenance = Provenance::new(&setup.loader(), &setup.scenario);
    serde_json::Value::from_iter(provenance.notes(replay)).to_string()
}

/// `scenario` takes the place of the one that is named.
pub(super) fn read(
    text: &str,
    replay: &Path,
    scenario: Option<PathBuf>,
) -> Result<SetupArgs, String> {
    let entries: BTreeMap<String, String> = serde_json::from_str(text).unwrap_or_default();
    let folder = Provenance::folder_of(replay);
    let beside = |path: PathBuf| folder.join(path);
    let named = value::<PathBuf>(&entries, "scenario")?.map(|named| {
        let is_built_in = built_in_scenarios().any(|name| named.as_os_str() == name);
        if is_built_in { named } else { beside(named) }
    });
    Ok(SetupArgs {
        scenario: scenario
            .or(named)
            .ok_or("does not name its scenario; give it with --scenario")?,
        units: value(&entries, "units")?,
        seed: value(&entries, "seed")?,
        threads: None,
        map: value(&entries, "map")?.map(beside),
        collision_layer: value(&entries, "collision_layer")?,
        tables: value(&entries, "tables")?.map(beside),
    })
}

fn value<T: FromStr>(entries: &BTreeMap<String, String>, key: &str) -> Result<Option<T>, String> {
    // Messages quote these, and a control character could do more on a terminal than print.
    let parse = |text: &String| match text.parse() {
        Ok(value) if !text.contains(char::is_control) => Ok(value),
        _ => Err(format!("has {text:?} for `{key}`, which is not valid")),
    };
    entries.get(key).map(parse).transpose()
}
