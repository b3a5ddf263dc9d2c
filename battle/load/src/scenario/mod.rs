//! Reads a scenario from TOML, and finds every mistake in it in one pass.
//!
//! Serde fills the scenario's own types from `toml`'s parsed values. The rules that they must keep
//! know nothing of files, so each fault is traced back to its span here.

mod deserializer;
mod document;
mod keys;
mod objects;
mod scope;

use serde::Deserialize;
use toml::de::DeValue;

use crate::names::Names;
use crate::problem::{Problem, Problems};
use deserializer::{Reader, choice};
use document::{Document, Node};
use keys::OPEN_MAP;
#[cfg(test)]
pub(super) use keys::every_key;
use retick_battle_model::data::validation::{Fault, scenario_faults};
use retick_battle_model::data::{Armies, GroupId, Kind, Kinds, Scenario, Tables};
use retick_battle_model::map::Map;
use scope::Scope;

/// The map that a scenario asks for.
pub(super) enum MapChoice {
    File(String),
    /// Open ground, unless its size is wrong, which has been reported.
    Open(Option<Box<Map>>),
    Unnamed,
}

/// A parsed scenario file, which knows what it needs before the rest of it can be read.
pub(super) struct ScenarioFile<'a> {
    document: Document<'a>,
    pub(super) map: MapChoice,
    pub(super) collision_layer: Option<String>,
    pub(super) tables: Option<String>,
    /// Each symbol or layer that stands for terrain, with the id of its row.
    pub(super) terrain: Vec<(String, String)>,
    /// The size of its generated armies, if it has them.
    pub(super) units: Option<u32>,
    /// Whether the caller has replaced its map.
    pub(super) has_other_map: bool,
    /// What to say of a missing row, if there are tables that it does not name.
    pub(super) unread_tables: Option<String>,
}

impl<'a> ScenarioFile<'a> {
    pub(super) fn parse(file: &'a str, text: &'a str) -> Result<Self, Problems> {
        let document = Document::parse(file, text)?;
        let root = document.root();
        let (map, armies) = (root.get("map"), root.get("armies"));
        let map = match map.value() {
            None => MapChoice::Unnamed,
            Some(DeValue::String(file)) => MapChoice::File(file.to_string()),
            Some(_) => MapChoice::Open(open_map(&map).map(Box::new)),
        };
        let units = armies.get("units").whole().unwrap_or(Armies::default().units);
        let units = armies.value().map(|_| units);
        let [collision_layer, tables] = ["collision_layer", "tables"].map(|it| root.get(it).text());
        let terrain = legend(&root.get("terrain"));
        let (has_other_map, unread_tables) = Default::default();
        Ok(Self {
            document,
            map,
            collision_layer,
            tables,
            terrain,
            units,
            has_other_map,
            unread_tables,
        })
    }

    /// Reads the rest. Without the tables or the map, all that does not depend on them is checked.
    pub(super) fn bind(self, tables: Option<&Tables>, map: Option<&Map>) -> (Scenario, Problems) {
        let implied = map.map(objects::implied).unwrap_or_default();
        let mut document = self.document;
        if let Some(map) = map {
            let problems = document.problems.get_mut();
            document.objects = objects::objects((map, &implied), self.has_other_map, problems);
        }
        let root = document.root();
        let mut scope = Scope::new(&root, tables, map);
        if let Some(tables) = tables {
            let ids = Names::new("terrain", tables.terrain.iter().map(|(_, row)| &*row.id));
            let rows = root.get("terrain");
            for (_, id) in rows.entries().filter(|it| it.1.value().is_some_and(DeValue::is_str)) {
                scope::find(&id, &ids, self.unread_tables.as_deref());
            }
        }
        scope.unread_tables = self.unread_tables;
        let read = Scenario::deserialize(Reader::new(root.clone(), &scope));
        let mut scenario =
            read.unwrap_or_else(|error| root.reject(error.to_string()).unwrap_or_default());
        scenario.groups = scope.groups.all().to_vec();
        scenario.former_groups = former_groups(&root.get("renamed_groups"), &scope);
        scenario.separation = separation(&root.get("separation"));
        for fault in scenario_faults(&scenario, tables, map) {
            if document.problems.borrow().is_full() {
                break;
            }
            let node = fault.place.into_iter().fold(root.clone(), |node, step| node.step(step));
            node.fault(fault.problem);
        }
        (scenario, document.finish())
    }

    /// Gives each fault its line, or its object of the map.
    pub(super) fn locate(self, map: &Map, faults: &[Fault]) -> Vec<Problem> {
        let implied = objects::implied(map);
        let mut document = self.document;
        let problems = document.problems.get_mut();
        document.objects = objects::objects((map, &implied), self.has_other_map, problems);
        let locate = |fault: &Fault| {
            let node = fault.place.iter().fold(document.root(), |node, &step| node.step(step));
            node.problem(&*fault.problem)
        };
        faults.iter().map(locate).collect()
    }
}

fn open_map(node: &Node) -> Option<Map> {
    if !node.value()?.is_table() {
        return node.expected("a file's name or `{ width = 64, height = 64 }`");
    }
    node.table(OPEN_MAP);
    let (width, height) = (node.get("width").whole(), node.get("height").whole());
    Map::empty(width?, height?).map_or_else(|error| node.reject(error.cause().to_owned()), Some)
}

fn legend(node: &Node) -> Vec<(String, String)> {
    if node.value().is_some_and(|value| !value.is_table()) {
        node.expected::<()>("a table of symbols or layers, as in `W = \"water\"`");
    }
    node.entries().filter_map(|(mark, id)| Some((mark.to_owned(), id.text()?))).collect()
}

fn former_groups(node: &Node, scope: &Scope) -> Vec<(String, GroupId)> {
    if node.value().is_some_and(|value| !value.is_table()) {
        node.expected::<()>("a table of `old = \"new\"`");
    }
    let renamed = |(old, new): (&str, Node)| {
        Some((old.to_owned(), GroupId(scope::find(&new, &scope.groups, None)? as u16)))
    };
    node.entries().filter_map(renamed).collect()
}

fn separation(sets: &Node) -> Vec<Kinds> {
    let mut seen: Vec<Kind> = Vec::new();
    let mut kind = |node: Node| match choice(&node)? {
        kind if seen.contains(&kind) => node.reject("names a kind twice".to_owned()),
        kind => {
            seen.push(kind);
            Some(kind)
        }
    };
    // A flat list of kinds is one set. As several sets of one, it would say nothing at all.
    if sets.items().any(|set| set.value().is_some_and(DeValue::is_str)) {
        return vec![sets.items().filter_map(kind).collect()];
    }
    sets.items().map(|set| set.items().filter_map(&mut kind).collect()).collect()
}
