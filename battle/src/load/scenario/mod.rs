//! Reads a scenario from TOML, and finds every mistake in it in one pass.

mod conditions;
mod keys;
mod node;
mod scope;
mod units;
mod values;

use std::cell::RefCell;

use crate::data::{
    Armies, GroundItem, Kind, Kinds, Objective, Portal, Scenario, Tables, Team, TimeScale, limits,
};
use crate::load::bounds::{Bounds, EXTENT};
use crate::map::{MAX_SIDE, Map};
use crate::problem::{Problem, Problems};
use crate::sheet::canonical_name;
#[cfg(test)]
pub(super) use keys::every_key;
use keys::{ITEM, OBJECTIVE, OPEN_MAP, PORTAL, TEAM, TIME_SCALE, TOP};
use node::{Data, Node};
use scope::Scope;
use values::Values;

/// The map that a scenario asks for.
pub(super) enum MapChoice {
    File(String),
    Open {
        width: u32,
        height: u32,
    },
    /// It names none.
    Unnamed,
    /// What it says could not be read, which has been reported.
    Unreadable,
}

/// A parsed scenario file, which knows what it needs before the rest of it can be read.
pub(super) struct Document {
    root: Node,
    values: Values,
    pub(super) map: MapChoice,
    pub(super) collision_layer: Option<String>,
    pub(super) tables: Option<String>,
    /// The size of its generated armies, if it has them.
    pub(super) units: Option<u32>,
}

impl Document {
    pub(super) fn parse(file: &str, text: &str, mut problems: Problems) -> Result<Self, Problems> {
        let Some(root) = Node::parse(file, text, &mut problems) else { return Err(problems) };
        let values = Values(RefCell::new(problems));
        values.table(&root, TOP);
        let map = root.get("map").map_or(Some(MapChoice::Unnamed), |node| match &node.data {
            Data::Text(file) => Some(MapChoice::File(file.clone())),
            Data::Table(_) => {
                values.table(node, OPEN_MAP);
                let side = |key| values.whole(node.get(key), Bounds(1.0, MAX_SIDE.into()));
                side("width")
                    .zip(side("height"))
                    .map(|(width, height)| MapChoice::Open { width, height })
            }
            _ => values.expected(node, "a file's name or `{ width = 64, height = 64 }`"),
        });
        let units = root.get("armies").map(|armies| {
            let units = values.whole(armies.get("units"), Bounds(2.0, limits::UNITS.into()));
            units.unwrap_or(Armies::default().units)
        });
        Ok(Self {
            map: map.unwrap_or(MapChoice::Unreadable),
            collision_layer: values.text(root.get("collision_layer")),
            tables: values.text(root.get("tables")),
            units,
            root,
            values,
        })
    }

    pub(super) fn report(&self, problem: Problem) {
        self.values.report(problem);
    }

    pub(super) fn report_all(&self, problems: Problems) {
        self.values.0.borrow_mut().append(problems);
    }

    /// Reads the rest. Without the tables or the map, all that does not depend on them is checked.
    pub(super) fn bind(self, tables: Option<&Tables>, map: Option<&Map>) -> (Scenario, Problems) {
        let (root, values, default) = (&self.root, &self.values, Scenario::default());
        let (map_spawns, map_portals) = map.map(|map| objects(map, values)).unwrap_or_default();
        let scope = &Scope::new(values, (tables, map), root, (&map_spawns, &map_portals));
        let tick_rate = Bounds(1.0, limits::TICK_RATE.into());
        let scenario = Scenario {
            name: values.text(root.get("name")).unwrap_or_default(),
            seed: values
                .whole(root.get("seed"), Bounds(0.0, u64::MAX as f64))
                .unwrap_or(default.seed),
            tick_rate: values.whole(root.get("tick_rate"), tick_rate).unwrap_or(default.tick_rate),
            time_scale: time_scale(root.get("time_scale"), values).unwrap_or(default.time_scale),
            teams: root.each("team").iter().map(|node| team(node, scope)).collect(),
            groups: scope.groups.all().to_vec(),
            former_groups: Vec::new(),
            separation: separation(root.each("separation"), values),
            spawns: root.each("spawn").iter().chain(&map_spawns).map(|n| scope.spawn(n)).collect(),
            items: root.each("item").iter().map(|node| ground_item(node, scope)).collect(),
            armies: root
                .get("armies")
                .zip(self.units)
                .map(|(node, units)| scope.armies(node, units)),
            waves: root.each("wave").iter().map(|node| scope.wave(node)).collect(),
            portals: root
                .each("portal")
                .iter()
                .chain(&map_portals)
                .map(|n| portal(n, scope))
                .collect(),
            objectives: root.each("objective").iter().map(|node| objective(node, scope)).collect(),
            players: root.get("players").map_or(default.players, |node| scope.players(node)),
            frontier: root.get("frontier").map(|node| scope.frontier(node)),
        };
        (scenario, self.values.0.take())
    }
}

/// The objects of a map that are spawns, and those that are portals.
fn objects(map: &Map, values: &Values) -> (Vec<Node>, Vec<Node>) {
    let (mut spawns, mut portals) = (Vec::new(), Vec::new());
    for (number, object) in (1..).zip(map.objects()) {
        let (list, needs, built_in) = match canonical_name(&object.class).as_str() {
            "spawn" => (&mut spawns, "character", Vec::new()),
            "portal" => {
                let named = !object.name.is_empty();
                let name = if named { object.name.clone() } else { format!("object {number}") };
                let mut built_in = vec![("name", Data::Text(name))];
                if object.size.x > 0.0 {
                    built_in.push(("radius", Data::Real(f64::from(object.size.x) / 2.0)));
                }
                (&mut portals, "to", built_in)
            }
            _ => continue,
        };
        let node = Node::of_object(map.name(), object, built_in);
        if object.properties.is_empty() {
            let message = format!("has no `{needs}` property, so it is only a named place");
            values.report(node.problem(message).into_warning());
        } else {
            list.push(node);
        }
    }
    (spawns, portals)
}

fn time_scale(node: Option<&Node>, values: &Values) -> Option<TimeScale> {
    let scale = |node| values.real(node, Bounds(0.0, limits::TIME_SCALE.into()));
    if !matches!(node?.data, Data::Table(_)) {
        return scale(node).map(TimeScale::Fixed);
    }
    values.table(node?, TIME_SCALE);
    let (idle, acting) = (scale(node?.get("idle")), scale(node?.get("acting")));
    Some(TimeScale::Player { idle: idle?, acting: acting? })
}

fn team(node: &Node, scope: &Scope<'_>) -> Team {
    let values = scope.values;
    values.table(node, TEAM);
    Team {
        name: values.text(node.get("name")).unwrap_or_default(),
        was: Vec::new(),
        allies: node.each("allies").iter().filter_map(|ally| scope.team(Some(ally))).collect(),
        free_for_all: values.flag(node.get("free_for_all")).unwrap_or(false),
    }
}

fn separation(sets: &[Node], values: &Values) -> Vec<Kinds> {
    let mut seen: Vec<Kind> = Vec::new();
    let mut kind = |node: &Node| match values.choice(Some(node))? {
        kind if seen.contains(&kind) => values.reject(node, "names a kind twice".to_owned()),
        kind => {
            seen.push(kind);
            Some(kind)
        }
    };
    // A flat list of kinds is one set. As several sets of one, it would say nothing at all.
    if sets.iter().any(|set| matches!(set.data, Data::Text(_))) {
        return vec![sets.iter().filter_map(kind).collect()];
    }
    sets.iter().map(|set| set.items().iter().filter_map(&mut kind).collect()).collect()
}

fn ground_item(node: &Node, scope: &Scope<'_>) -> GroundItem {
    scope.values.table(node, ITEM);
    GroundItem {
        item: scope.values.reference(node.get("item"), &scope.items).unwrap_or_default(),
        at: scope.open_point(node.get("at")).unwrap_or_default(),
    }
}

fn portal(node: &Node, scope: &Scope<'_>) -> Portal {
    let (values, default) = (scope.values, Portal::default());
    values.table(node, PORTAL);
    Portal {
        name: values.text(node.get("name")).unwrap_or_default(),
        at: scope.open_point(node.get("at")).unwrap_or(default.at),
        radius: values.real(node.get("radius"), EXTENT).unwrap_or(default.radius),
        to: scope.open_point(node.get("to")).unwrap_or(default.to),
        opens: scope.condition(node.get("opens")),
    }
}

fn objective(node: &Node, scope: &Scope<'_>) -> Objective {
    scope.values.table(node, OBJECTIVE);
    Objective {
        name: scope.values.text(node.get("name")).unwrap_or_default(),
        when: scope.condition(node.get("when")),
        outcome: scope.values.choice(node.get("outcome")).unwrap_or_default(),
    }
}
