//! What a scenario can refer to: rows of the tables, its own names, and places on its map.

use super::node::{Data, Node};
use super::values::Values;
use crate::data::{Row, Table, Tables, TeamId, limits};
use crate::load::bounds::OFFSET;
use crate::load::names::Names;
use crate::map::Map;
use crate::math::Vec2;
use crate::problem::quoted;

pub(super) struct Scope<'a> {
    pub(super) values: &'a Values,
    /// The tables and the map are `None` if they could not be read.
    pub(super) tables: Option<&'a Tables>,
    map: Option<&'a Map>,
    pub(super) characters: Names,
    pub(super) items: Names,
    pub(super) quests: Names,
    pub(super) teams: Names,
    pub(super) groups: Names,
    pub(super) portals: Names,
    places: Names,
    /// The point of each of `places`, or `None` if several objects have that name.
    points: Vec<Option<Vec2>>,
}

fn ids<R: Row>(noun: &'static str, table: Option<&Table<R>>) -> Names {
    let mut names = Names::new(noun, table.into_iter().flat_map(Table::iter).map(|(_, r)| r.key()));
    names.complete = table.is_some();
    names
}

/// The `name` of each table in a list, which must all differ.
fn declared<'n>(
    values: &Values,
    noun: &'static str,
    nodes: impl Iterator<Item = &'n Node>,
    limit: usize,
) -> Names {
    let mut names = Names::new(noun, []);
    for (node, name) in
        nodes.filter_map(|node| Some((node.get("name")?, node.get("name")?.name()?)))
    {
        if names.get(&name).is_some() {
            values.report(node.problem(format!("there is already a {noun} {}", quoted(&name))));
        } else if names.add(&name) == limit {
            values.report(node.problem(format!("is past the limit of {limit} {noun}s")));
        }
    }
    names
}

impl<'a> Scope<'a> {
    pub(super) fn new(
        values: &'a Values,
        (tables, map): (Option<&'a Tables>, Option<&'a Map>),
        root: &Node,
        (map_spawns, map_portals): (&[Node], &[Node]),
    ) -> Self {
        let mut groups = Names::new("spawn with the group", []);
        for node in [root].into_iter().chain(map_spawns) {
            node.walk(&mut |node| {
                let name = node.get("group").and_then(Node::name);
                if name.is_some_and(|name| groups.add(&name) == limits::ROWS) {
                    values.report(
                        node.problem(format!("is past the limit of {} groups", limits::ROWS)),
                    );
                }
            });
        }
        let portals = root.each("portal").iter().chain(map_portals);
        let mut portals = declared(values, "portal", portals, limits::ROWS);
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
            teams: declared(values, "team", root.each("team").iter(), limits::TEAMS),
            values,
            tables,
            map,
            groups,
            portals,
            places,
            points,
        }
    }

    pub(super) fn team(&self, node: Option<&Node>) -> Option<TeamId> {
        self.values.number_of(node, &self.teams).map(|index| TeamId(index as u8))
    }

    /// `[x, y]` or the name of a map object, anywhere on the map.
    pub(super) fn point(&self, node: Option<&Node>) -> Option<[f32; 2]> {
        let (values, node) = (self.values, node?);
        let [x, y] = match &node.data {
            Data::List(pair) if pair.len() == 2 => {
                let (x, y) = (values.real(pair.first(), OFFSET), values.real(pair.last(), OFFSET));
                [x?, y?]
            }
            Data::Text(name) => self.points[values.number_of(Some(node), &self.places)?]
                .or_else(|| {
                    values.reject(node, format!("several objects are named {}", quoted(name)))
                })?
                .to_array(),
            _ => return values.expected(node, "`[x, y]` or the name of an object on the map"),
        };
        let (name, width, height) = (self.map?.name(), self.map?.width(), self.map?.height());
        if (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y) {
            return Some([x, y]);
        }
        values.reject(
            node,
            format!("[{x}, {y}] is outside {name}, which is {width} by {height} cells"),
        )
    }

    /// A point at which something can stand.
    pub(super) fn open_point(&self, node: Option<&Node>) -> Option<[f32; 2]> {
        let ([x, y], map) = (self.point(node)?, self.map?);
        if map.walls().is_open_at(Vec2::new(x, y)) {
            return Some([x, y]);
        }
        let open = map.walls().nearest_fit(Vec2::new(x, y), 0.4).map(|near| {
            let centre = |n: f32| n as i32 as f32 + 0.5;
            format!("; the nearest open cell is [{}, {}]", centre(near.x), centre(near.y))
        });
        let message =
            format!("[{x}, {y}] is in a wall of {}{}", map.name(), open.unwrap_or_default());
        self.values.reject(node?, message)
    }
}
