//! What a scenario can refer to: rows of the tables, its own names, and places on its map.

use toml::de::DeValue;

use super::document::{Node, canonical};
use crate::names::{Mistake, Names};
use crate::problem::quoted;
use retick_battle_model::data::{Row, Table, Tables};
use retick_battle_model::map::Map;
use retick_battle_model::math::Vec2;

pub(super) struct Scope {
    characters: Names,
    items: Names,
    quests: Names,
    teams: Names,
    pub(super) groups: Names,
    portals: Names,
    places: Names,
    /// The point of each of `places`, or `None` if several objects have that name.
    points: Vec<Option<Vec2>>,
    /// Why a row may be missing, if there is a likelier cause than a slip in its id.
    pub(super) unread_tables: Option<String>,
}

fn ids<R: Row>(noun: &'static str, table: Option<&Table<R>>) -> Names {
    let mut names = Names::new(noun, table.into_iter().flat_map(Table::iter).map(|(_, r)| r.key()));
    names.complete = table.is_some();
    names
}

/// The `name` of each table in a top-level list, which must all differ.
fn declared(root: &Node, noun: &'static str) -> Names {
    let mut names = Names::new(noun, []);
    for node in root.get(noun).items().map(|item| item.get("name")) {
        match node.name() {
            Some(name) if names.get(&name).is_some() => {
                node.reject::<()>(format!("there is already a {noun} {}", quoted(&name)));
            }
            Some(name) => _ = names.add(&name),
            None => {}
        }
    }
    names
}

/// Adds the groups named anywhere under `node`. Released saves number them in this order.
fn add_groups(node: &Node, groups: &mut Names) {
    if let Some(name) = node.get("group").name() {
        groups.add(&name);
    }
    match node.value() {
        Some(DeValue::Array(own)) => {
            node.items().take(own.len()).for_each(|item| add_groups(&item, groups));
        }
        _ => (node.entries().filter(|(key, _)| canonical(key) != "renamed_groups"))
            .for_each(|(_, entry)| add_groups(&entry, groups)),
    }
}

impl Scope {
    /// The tables and the map are `None` if they could not be read.
    pub(super) fn new(root: &Node, tables: Option<&Tables>, map: Option<&Map>) -> Self {
        let mut groups = Names::new("spawn with the group", []);
        add_groups(root, &mut groups);
        root.get("spawn").items().for_each(|spawn| add_groups(&spawn, &mut groups));
        let mut portals = declared(root, "portal");
        let (mut places, mut points) = (Names::new("object on the map named", []), Vec::new());
        for object in map.into_iter().flat_map(Map::objects).filter(|o| !o.name.is_empty()) {
            match points.get_mut(places.add(&object.name)) {
                Some(twin) => *twin = None,
                None => points.push(Some(object.position)),
            }
        }
        // A map that could not be read may have had spawns, portals and places of its own.
        for names in [&mut groups, &mut portals, &mut places] {
            names.complete = map.is_some();
        }
        Self {
            characters: ids("character", tables.map(|tables| &tables.characters)),
            items: ids("item", tables.map(|tables| &tables.items)),
            quests: ids("quest", tables.map(|tables| &tables.quests)),
            teams: declared(root, "team"),
            groups,
            portals,
            places,
            points,
            unread_tables: None,
        }
    }

    /// The id that a name stands for. Its key tells what it is the name of.
    pub(super) fn id<T: TryFrom<usize>>(&self, node: &Node) -> Option<T> {
        let (names, cause) = match node.key() {
            "character" | "killed" => (&self.characters, self.unread_tables.as_deref()),
            "item" | "items" | "carries" => (&self.items, self.unread_tables.as_deref()),
            "quest_done" => (&self.quests, self.unread_tables.as_deref()),
            "group" | "group_dead" | "guard" | "attack" => (&self.groups, None),
            "portal_used" => (&self.portals, None),
            _ => (&self.teams, None),
        };
        find(node, names, cause)?.try_into().ok()
    }

    /// `[x, y]` or the name of a map object.
    pub(super) fn point(&self, node: &Node) -> Option<[f32; 2]> {
        let point = if node.len() == 2 {
            let pair: Vec<_> = node.items().map(|number| number.real()).collect();
            pair[0].zip(pair[1]).map(<[f32; 2]>::from)
        } else if let Some(name) = node.name() {
            let several = || node.reject(format!("several objects are named {}", quoted(&name)));
            self.points[find(node, &self.places, None)?].or_else(several).map(Vec2::to_array)
        } else {
            node.expected("`[x, y]` or the name of an object on the map")
        };
        if point.is_none() {
            node.fail();
        }
        point
    }
}

/// The number of the name at `node`. A likely `cause` of its absence replaces the suggestion.
pub(super) fn find(node: &Node, names: &Names, cause: Option<&str>) -> Option<usize> {
    let suggest = cause.is_none() && !node.document.problems.borrow().is_full();
    match (names.find(&node.text()?, suggest), cause) {
        (Ok(None), _) => {
            node.fail();
            None
        }
        (Ok(found), _) => found,
        (Err(Mistake { message, .. }), Some(cause)) => node.reject(format!("{message}: {cause}")),
        (Err(mistake), None) => node.reject(mistake),
    }
}
