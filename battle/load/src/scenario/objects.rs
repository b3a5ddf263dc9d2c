//! The spawns and portals of a map, as tables of the scenario.

use std::collections::{BTreeMap, HashSet};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::document::{Object, canonical};
use super::keys::{PORTAL, SPAWN};
use crate::problem::{Problem, Problems, misspelling_of, quoted};
use retick_battle_model::map::{Map, MapObject};

/// The keys whose values stay the text that was typed, even if it looks like a number.
const TEXT_KEYS: [&str; 6] = ["character", "team", "group", "nickname", "job", "name"];
/// All the properties that are read as TOML, which takes up to 100 bytes for each of theirs.
const MAX_MIB: usize = 4;

fn unplaced<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}

/// A property as a TOML value, or else as text.
fn value<'a>(key: &str, text: &'a str) -> DeValue<'a> {
    let parsed = DeValue::parse(text).ok().map(Spanned::into_inner);
    let parsed = parsed.filter(|value| value.is_str() || !TEXT_KEYS.contains(&key));
    parsed.unwrap_or(DeValue::String(text.into()))
}

/// The properties that an object has without being given them, as they would be written.
pub(super) fn implied(map: &Map) -> Vec<[(&'static str, String); 3]> {
    let implied = |(number, object): (u32, &MapObject)| {
        let MapObject { name, position, size, .. } = object;
        let [x, y, width] = [position.x, position.y, size.x].map(f64::from);
        let name = if name.is_empty() { format!("object {number}") } else { name.clone() };
        let radius = if width > 0.0 { format!("{:?}", width / 2.0) } else { String::new() };
        [("at", format!("[{x:?}, {y:?}]")), ("name", name), ("radius", radius)]
    };
    (1..).zip(map.objects()).map(implied).collect()
}

/// Why an object of the class `spawn` or `portal` is taken for another game's, if it is. On a map
/// that the scenario does not name itself, it must show more clearly that it is meant for this one.
fn foreign(
    object: &MapObject,
    class: &str,
    places: Option<&HashSet<&str>>,
) -> Option<&'static str> {
    let keys = || object.properties.iter().map(|(key, text)| (canonical(key), text));
    let get = |wanted: &str| keys().find(|(key, _)| key == wanted).map(|(_, text)| text);
    if class == "portal" {
        let Some(to) = get("to") else { return Some("has no `to` property") };
        let leads_away =
            places.is_some_and(|all| !all.contains(&**to) && !to.starts_with(['[', '"']));
        return leads_away.then_some("has a `to` that is no place on this map");
    }
    let is_misspelt = || keys().any(|(key, _)| misspelling_of(&key, ["character"]).is_some());
    match (get("character"), get("team")) {
        (None, Some(_)) if is_misspelt() => None,
        (None, _) => Some("has no `character` property"),
        (Some(_), None) if places.is_some() => Some("has no `team` property"),
        _ => None,
    }
}

/// The objects of each class. `is_borrowed` says that the map replaces the scenario's own.
pub(super) fn objects<'a>(
    (map, implied): (&'a Map, &'a [[(&'static str, String); 3]]),
    is_borrowed: bool,
    problems: &mut Problems,
) -> BTreeMap<&'static str, Vec<Object<'a>>> {
    let (file, mut all) = (map.name(), BTreeMap::<_, Vec<_>>::new());
    let places = is_borrowed.then(|| map.objects().iter().map(|it| &*it.name).collect());
    let (mut unread, mut bytes) = (HashSet::new(), 0);
    for (object, implied) in map.objects().iter().zip(implied) {
        let (class, keys) = match &*canonical(&object.class) {
            "spawn" => ("spawn", SPAWN),
            "portal" => ("portal", PORTAL),
            _ => continue,
        };
        let (name, [x, y]) = (&object.name, object.position.to_array());
        let label = format!("{class} {:?} at [{x}, {y}]", format!("{name:.64}"));
        let warning = |message| Problem::new(file, message).in_column(&label).into_warning();
        if let Some(why) = foreign(object, class, places.as_ref()) {
            problems.push(warning(format!("{why}, so it is only a named place")));
            continue;
        }
        let (mut table, mut given) = (DeTable::new(), HashSet::new());
        for (written, text) in &object.properties {
            let key = canonical(written);
            // A tile's properties serve other ends too, so only a likely slip is a mistake.
            if misspelling_of(&key, keys.names()).is_none() {
                if unread.insert(written) {
                    let key = quoted(written);
                    problems
                        .push(warning(format!("no rule reads the property {key} of a {class}")));
                }
            } else if !text.is_empty() || TEXT_KEYS.contains(&&*key) {
                bytes += text.len();
                if bytes > MAX_MIB << 20 {
                    let limit =
                        format!("its spawns and portals are past the limit of {MAX_MIB} MiB");
                    problems.push(Problem::new(file, limit));
                    return all;
                }
                table.insert(unplaced(written.into()), unplaced(value(&key, text)));
                given.insert(key);
            }
        }
        for (key, text) in implied {
            if keys.names().any(|it| it == *key) && !given.contains(*key) && !text.is_empty() {
                let plain = (*key == "name").then(|| DeValue::String(text.into()));
                let value = plain.unwrap_or_else(|| value(key, text));
                table.insert(unplaced((*key).into()), unplaced(value));
            }
        }
        let table = unplaced(DeValue::Table(table));
        all.entry(class).or_default().push(Object { file, label, table });
    }
    all
}
