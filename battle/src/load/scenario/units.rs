//! The parts of a scenario that place units: spawns, waves, armies, camps and players' seats.

use super::keys::{ARMIES, ARMY, FRONTIER, HERO, PLAYERS, SEAT, SPAWN, TROOP, WAVE};
use super::node::Node;
use super::scope::Scope;
use super::values::Keys;
use crate::data::{Armies, CharacterId, Frontier, Kind, Players, Seat, Spawn, Troop, Wave, limits};
use crate::load::bounds::{AMOUNT, Bounds, LENGTH, SPAN};
use crate::problem::quoted;

const UNITS: Bounds = Bounds(1.0, limits::UNITS as f64);

impl Scope<'_> {
    /// The character that `node` names under `character`, which must be of `kind` if one is given.
    fn character(&self, node: &Node, kind: Option<(Kind, &str)>) -> CharacterId {
        let id = self.values.reference(node.get("character"), &self.characters);
        let row = id.zip(self.tables).map(|(id, tables)| &tables.characters[id]);
        if let (Some(row), Some((kind, word)), Some(node)) = (row, kind, node.get("character"))
            && row.kind != kind
        {
            self.values
                .report(node.problem(format!("{} is not of the kind {word}", quoted(&row.id))));
        }
        id.unwrap_or_default()
    }

    fn troops(&self, nodes: &[Node], kind: Option<(Kind, &str)>) -> Vec<Troop> {
        let troop = |node: &Node| {
            self.values.table(node, TROOP);
            let count = self.values.whole(node.get("count"), UNITS).unwrap_or(1);
            Troop::new(self.character(node, kind), count)
        };
        nodes.iter().map(troop).collect()
    }

    pub(super) fn spawn(&self, node: &Node) -> Spawn {
        self.placed(node, SPAWN, None)
    }

    fn placed(&self, node: &Node, keys: Keys, kind: Option<(Kind, &str)>) -> Spawn {
        let (values, default) = (self.values, Spawn::default());
        values.table(node, keys);
        let degrees = values.real(node.get("facing"), Bounds(-360.0, 360.0)).unwrap_or(0.0);
        Spawn {
            character: self.character(node, kind),
            team: self.team(node.get("team")).unwrap_or_default(),
            at: self.open_point(node.get("at")).unwrap_or(default.at),
            count: values.whole(node.get("count"), UNITS).unwrap_or(default.count),
            spacing: values.real(node.get("spacing"), LENGTH).unwrap_or(default.spacing),
            facing: degrees / 360.0 * std::f32::consts::TAU,
            group: values.reference(node.get("group"), &self.groups),
            nickname: values.text(node.get("nickname")),
            job: values.text(node.get("job")),
            sex: values.choice(node.get("sex")),
            owner: values.whole(node.get("owner"), AMOUNT),
            march: self.point(node.get("march")),
            legion: self.legion(node),
        }
    }

    fn legion(&self, spawn: &Node) -> Vec<Troop> {
        let troops = self.troops(spawn.each("legion"), Some((Kind::Legion, "legion")));
        let size: u64 = troops.iter().map(|troop| u64::from(troop.count)).sum();
        if let Some(node) = spawn.get("legion").filter(|_| size > limits::LEGION.into()) {
            let most = limits::LEGION;
            self.values.report(node.problem(format!("has {size} units, and the limit is {most}")));
        }
        troops
    }

    pub(super) fn wave(&self, node: &Node) -> Wave {
        let (values, default) = (self.values, Wave::default());
        values.table(node, WAVE);
        Wave {
            when: self.condition(node.get("when")),
            times: values.whole(node.get("times"), AMOUNT).unwrap_or(default.times),
            every: values.real(node.get("every"), SPAN).unwrap_or(default.every),
            spawns: node.each("spawn").iter().map(|node| self.spawn(node)).collect(),
        }
    }

    pub(super) fn armies(&self, node: &Node, units: u32) -> Armies {
        let values = self.values;
        values.table(node, ARMIES);
        let teams = node.get("teams").and_then(|teams| match teams.items() {
            [first, second] => match (self.team(Some(first)), self.team(Some(second))) {
                (Some(first), Some(second)) if first == second => {
                    values.reject(teams, "names one team twice".to_owned())
                }
                (first, second) => Some([first?, second?]),
            },
            _ => values.expected(teams, "a list of two teams"),
        });
        for list in node.get("squads").into_iter().chain(node.each("squads")) {
            if list.items().is_empty() {
                values.report(list.problem("is empty"));
            }
        }
        let squads = node.each("squads").iter().map(|squad| self.troops(squad.items(), None));
        Armies { units, teams: teams.unwrap_or_default(), squads: squads.collect() }
    }

    pub(super) fn frontier(&self, node: &Node) -> Frontier {
        let (values, most) = (self.values, limits::PER_CHUNK);
        values.table(node, FRONTIER);
        let density = |key| values.whole(node.get(key), Bounds(0.0, most.into())).unwrap_or(0);
        let camp = |camp: &Node| {
            let troops = self.troops(camp.items(), None);
            if troops.iter().map(|troop| u64::from(troop.count)).sum::<u64>() > most.into() {
                values.report(camp.problem(format!("is past the limit of {most} units in a camp")));
            }
            troops
        };
        Frontier {
            team: self.team(node.get("team")).unwrap_or_default(),
            trees: density("trees"),
            ore: density("ore"),
            camps: node.each("camps").iter().map(camp).collect(),
        }
    }

    pub(super) fn players(&self, node: &Node) -> Players {
        let (values, default) = (self.values, Players::default());
        values.table(node, PLAYERS);
        let most = f64::from(limits::PLAYERS);
        let max = values.whole(node.get("max"), Bounds(0.0, most)).unwrap_or(default.max);
        let present = values.whole(node.get("present"), Bounds(0.0, max.into())).unwrap_or(0);
        Players {
            seats: node.each("seat").iter().map(|node| self.seat(node)).collect(),
            present,
            max,
        }
    }

    fn seat(&self, node: &Node) -> Seat {
        let values = self.values;
        values.table(node, SEAT);
        let hero = node.get("hero").map(|hero| self.placed(hero, HERO, Some((Kind::Hero, "hero"))));
        let item = |item| values.reference(Some(item), &self.items);
        Seat {
            hero: hero.unwrap_or_default(),
            gold: values.whole(node.get("gold"), AMOUNT).unwrap_or(0),
            items: node.each("items").iter().filter_map(item).collect(),
            army: node.each("army").iter().map(|node| self.placed(node, ARMY, None)).collect(),
        }
    }
}
