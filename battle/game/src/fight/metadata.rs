//! What a replay says of how its fight was set up: a JSON object of strings, as a room's
//! properties are, so that a relay's replays read the same way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use retick_battle::built_in_scenarios;

use super::setup::SetupArgs;

/// A path that is found from any folder.
fn anchored(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).display().to_string()
}

pub(super) fn write(setup: &SetupArgs) -> String {
    let built_in = built_in_scenarios().find(|name| setup.scenario.as_os_str() == *name);
    let entries = [
        ("scenario", Some(built_in.map_or_else(|| anchored(&setup.scenario), str::to_owned))),
        ("units", setup.units.map(|units| units.to_string())),
        ("seed", setup.seed.map(|seed| seed.to_string())),
        ("map", setup.map.as_deref().map(anchored)),
        ("collision_layer", setup.collision_layer.clone()),
        ("tables", setup.tables.as_deref().map(anchored)),
    ];
    let given = entries.into_iter().filter_map(|(key, value)| Some((key, value?)));
    serde_json::Value::from_iter(given).to_string()
}

/// `scenario` takes the place of the one that is named.
pub(super) fn read(text: &str, scenario: Option<PathBuf>) -> Result<SetupArgs, String> {
    let entries: BTreeMap<String, String> = serde_json::from_str(text).unwrap_or_default();
    let scenario = scenario.or(value(&entries, "scenario")?);
    Ok(SetupArgs {
        scenario: scenario.ok_or("does not name its scenario; give it with --scenario")?,
        units: value(&entries, "units")?,
        seed: value(&entries, "seed")?,
        threads: None,
        map: value(&entries, "map")?,
        collision_layer: value(&entries, "collision_layer")?,
        tables: value(&entries, "tables")?,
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
