//! Rows that multiply until the fight runs into its caps.

#![expect(clippy::disallowed_methods, reason = "a warning is no part of the state")]

use super::causes::{Causes, ENDLESS, Event};
use super::finding::{Finding, Sink};
use crate::data::{Effect, EffectId, Kind, Rank, Shape, Tables};

/// More bullets and units than this from one effect deserve a warning.
const MAX_BURST: f64 = 1000.0;
/// The cells of an area that can hold an army: a circle with a radius of about 40.
const MAX_AREA: f32 = 5000.0;
/// A hero or a boss may strike such an area if it waits this many seconds in between.
const RARELY: f32 = 5.0;
/// How often the sums over a tangle of rows are refined.
const SWEEPS: usize = 16;

pub(super) fn check(tables: &Tables, found: Sink<'_>) {
    let growth = Growth { tables, causes: Causes::new(tables) };
    let components = growth.causes.graph.components();
    growth.cycles(&components, found);
    growth.bursts(&components, found);
    growth.wide_areas(found);
}

struct Growth<'a> {
    tables: &'a Tables,
    causes: Causes<'a>,
}

impl Growth<'_> {
    fn warn(&self, node: usize, column: &'static str, message: String, found: Sink<'_>) {
        let (table, row) = self.causes.events[node].row();
        found(Finding::new(table, row, column, message));
    }

    fn name(&self, node: usize) -> String {
        let (table, row) = self.causes.events[node].row();
        let noun = table.name().trim_end_matches('s');
        format!("{noun} `{}`", table.id(self.tables, row))
    }

    /// If the node is an effect that adds to the world, the column that says what it adds.
    fn spawns(&self, node: usize) -> Option<&'static str> {
        let Event::Effect(id) = self.causes.events[node] else { return None };
        match self.tables.effects[id].effect {
            Effect::Summon { .. } => Some("character"),
            Effect::Bullet(_) => Some("effects"),
            _ => None,
        }
    }

    /// Warns of each cycle through a summon or a bullet in which a row leads to more than one of
    /// itself. A phoenix that leaves one egg does not, and a buff that renews itself spawns nothing.
    fn cycles(&self, components: &[Vec<usize>], found: Sink<'_>) {
        let graph = &self.causes.graph;
        // How often each node of the component at hand leads to its root. It is 0 for all others.
        let mut returns = vec![0.0; graph.0.len()];
        for component in components.iter().filter(|it| graph.is_cyclic(it)) {
            let root = component[component.len() - 1];
            for &node in std::iter::repeat_n(component, SWEEPS).flatten() {
                let via = |(next, times)| times * if next == root { 1.0 } else { returns[next] };
                returns[node] = self.causes.next(node).map(via).sum::<f64>().min(ENDLESS * ENDLESS);
            }
            let spawner =
                component.iter().filter_map(|&node| Some((self.spawns(node)?, node))).min();
            // Chances are `f32`, so a tenth of ten is a little more than one.
            if let Some((column, node)) = spawner.filter(|_| returns[root] > 1.0001) {
                let cycle = graph.cycle(node, component, |node| self.name(node));
                self.warn(node, column, format!("multiplies without bound: {cycle}"), found);
            }
            component.iter().for_each(|&node| returns[node] = 0.0);
        }
    }

    /// Warns of the effects that end in very many bullets and units, by bullets that fire bullets
    /// and by units that split as they die. Of a chain, only its first effect is named.
    fn bursts(&self, components: &[Vec<usize>], found: Sink<'_>) {
        let Causes { graph, events, .. } = &self.causes;
        let mut sizes = vec![0.0; events.len()];
        // What a unit casts, or a buff does while it lasts, is spread over time.
        let at_once = |node: usize| {
            self.causes.next(node).filter(move |&(next, times)| {
                times < ENDLESS && !matches!(events[next], Event::Cast(_) | Event::Buff(_))
            })
        };
        let mut follows = vec![false; events.len()];
        for &node in components.iter().filter(|it| !graph.is_cyclic(it)).flatten() {
            let own = match events[node] {
                Event::Birth(_) => 1.0,
                Event::Cast(_) | Event::Buff(_) => continue,
                _ => f64::from(self.spawns(node) == Some("effects")),
            };
            let later: f64 = at_once(node).map(|(next, times)| times * sizes[next]).sum();
            sizes[node] = (own + later).min(ENDLESS * ENDLESS);
        }
        for &node in components.iter().rev().flatten() {
            let column = self.spawns(node).filter(|_| sizes[node] > MAX_BURST);
            if column.is_some() || follows[node] {
                at_once(node).for_each(|(next, _)| follows[next] = true);
            }
            let Some(column) = column.filter(|_| !follows[node]) else { continue };
            let largest = |node: &usize| {
                let next = at_once(*node).map(|(next, _)| next).filter(|&next| sizes[next] > 0.0);
                next.max_by(|&a, &b| sizes[a].total_cmp(&sizes[b]))
            };
            let mut chain = std::iter::successors(Some(node), largest);
            let mut steps: Vec<String> = chain.by_ref().take(6).map(|it| self.name(it)).collect();
            steps.extend(chain.next().map(|_| "…".to_owned()));
            let (size, chain) = (sizes[node], steps.join(" → "));
            let message = format!("multiplies into {size:.0} or more bullets and units: {chain}");
            self.warn(node, column, message, found);
        }
    }

    /// Warns of the areas in which every unit of one army can touch every unit of the other.
    fn wide_areas(&self, found: Sink<'_>) {
        let Causes { graph, events, .. } = &self.causes;
        let mut is_common = vec![false; events.len()];
        for (id, row) in self.tables.characters.iter() {
            if row.kind != Kind::Hero && row.rank != Rank::Boss {
                graph.walk(self.causes.node(Event::Birth(id)), &mut is_common, &mut Vec::new());
            }
        }
        let disc = |radius| area(&Shape::Circle { radius });
        let each = |effects: &[EffectId]| {
            effects.iter().filter(|&&id| !self.tables.effects[id].happens_once()).count().max(1)
        };
        for (node, &event) in events.iter().enumerate() {
            let (column, cells, effects, remedy) = match event {
                Event::Cast(id) => {
                    let row = &self.tables.skills[id];
                    let most = f64::from(row.cap) * each(&row.effects) as f64;
                    let is_capped = (1.0..=MAX_BURST).contains(&most);
                    if is_capped || !is_common[node] && row.cooldown >= RARELY {
                        continue;
                    }
                    (
                        "shape",
                        area(&row.shape),
                        each(&row.effects),
                        "make it smaller, or give it a `cap`",
                    )
                }
                Event::Effect(id) if is_common[node] => match &self.tables.effects[id].effect {
                    Effect::Bullet(bullet) => {
                        ("blast", disc(bullet.blast), each(&bullet.effects), "make it smaller")
                    }
                    _ => continue,
                },
                Event::Buff(id) if is_common[node] => match self.tables.buffs[id].aura {
                    Some(aura) => ("aura_radius", disc(aura.radius), 1, "make it smaller"),
                    None => continue,
                },
                _ => continue,
            };
            if cells > MAX_AREA {
                let message = format!(
                    "{} can touch a whole army at once, so its effects multiply with the square \
                     of the number of units; {remedy}",
                    self.name(node)
                );
                self.warn(node, column, message, found);
            } else if cells * effects as f32 > MAX_AREA {
                let message = format!(
                    "{} has {effects} effects on each unit in about {cells:.0} cells, so they \
                     multiply in a crowd; list fewer, or {remedy}",
                    self.name(node)
                );
                self.warn(node, "effects", message, found);
            }
        }
    }
}

/// About how many cells a shape covers on a large map. A long, thin beam covers few.
fn area(shape: &Shape) -> f32 {
    let clipped = |length: f32| length.min(256.0);
    match *shape {
        Shape::Single => 0.0,
        Shape::Circle { radius } => std::f32::consts::PI * radius * radius,
        Shape::Cone { radius, angle } => 0.5 * angle * clipped(radius) * clipped(radius),
        Shape::Rectangle { width, length } => clipped(width) * clipped(length),
        Shape::Polygon(ref corners) => {
            let side = |axis: usize| {
                let all = corners.iter().map(|corner| corner[axis]);
                clipped(all.clone().fold(f32::MIN, f32::max) - all.fold(f32::MAX, f32::min))
            };
            side(0) * side(1)
        }
    }
}
