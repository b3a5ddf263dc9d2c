//! The conditions of waves, portals and objectives.

use super::keys::{CONDITIONS, PLAIN_CONDITIONS};
use super::node::{Data, Node};
use super::scope::Scope;
use crate::data::{Condition, limits};
use crate::load::bounds::{COUNT, EXTENT, SECONDS};
use crate::problem::{nearest, quoted};
use crate::sheet::canonical_name;

impl Scope<'_> {
    /// The condition at `node`. With no node, it is always true.
    pub(super) fn condition(&self, node: Option<&Node>) -> Condition {
        node.and_then(|node| self.nested(node, 1)).unwrap_or(Condition::Always)
    }

    fn nested(&self, node: &Node, depth: usize) -> Option<Condition> {
        let values = self.values;
        if depth > limits::CONDITION_DEPTH {
            let limit = limits::CONDITION_DEPTH;
            return values.reject(node, format!("is nested past the limit of {limit} levels"));
        }
        let word = match &node.data {
            Data::Text(word) => word,
            Data::Table(entries) if !entries.is_empty() => return self.tabled(node, depth),
            _ => return values.expected(node, "a condition, such as `{ after = 30 }`"),
        };
        match canonical_name(word).as_str() {
            "always" => Some(Condition::Always),
            "heroes_dead" => Some(Condition::HeroesDead),
            "waves_done" => Some(Condition::WavesDone),
            _ => {
                let problem = node.problem(format!("{} is not a condition", quoted(word)));
                values.report(problem.suggesting(nearest(word, PLAIN_CONDITIONS)));
                None
            }
        }
    }

    fn tabled(&self, node: &Node, depth: usize) -> Option<Condition> {
        let values = self.values;
        let names = CONDITIONS.map(|keys| keys.0.split(' ').next().unwrap_or_default());
        let mut given = names.iter().zip(CONDITIONS).filter(|(name, _)| node.get(name).is_some());
        let Some((&name, keys)) = given.next() else {
            let is_detail = |entry: &&Node| matches!(&*entry.key, "count" | "radius");
            let entry = node.entries().iter().min_by_key(is_detail)?;
            values
                .report(entry.problem("is not a condition").suggesting(nearest(&entry.key, names)));
            return None;
        };
        if let Some((other, _)) = given.next() {
            let message = format!("has both `{name}` and `{other}`; join them with `all` or `any`");
            return values.reject(node, message);
        }
        values.table(node, keys);
        let value = node.get(name);
        let parts = || -> Option<Vec<Condition>> {
            let parts = node.each(name).iter().filter_map(|part| self.nested(part, depth + 1));
            if node.each(name).is_empty() {
                return values.reject(value?, "is empty".to_owned());
            }
            Some(parts.collect())
        };
        Some(match name {
            "after" => Condition::After(values.real(value, SECONDS)?),
            "group_dead" => Condition::GroupDead(values.reference(value, &self.groups)?),
            "team_dead" => Condition::TeamDead(self.team(value)?),
            "killed" => {
                let count = values.whole(node.get("count"), COUNT).unwrap_or(1);
                Condition::Killed { character: values.reference(value, &self.characters)?, count }
            }
            "quest_done" => Condition::QuestDone(values.reference(value, &self.quests)?),
            "carries" => Condition::Carries(values.reference(value, &self.items)?),
            "reached" => {
                let radius = values.real(node.get("radius"), EXTENT).unwrap_or(1.0);
                Condition::Reached { at: self.point(value)?, radius }
            }
            "portal_used" => Condition::PortalUsed(values.number_of(value, &self.portals)? as u16),
            "all" => Condition::All(parts()?),
            "any" => Condition::Any(parts()?),
            _ => Condition::Not(Box::new(self.nested(value?, depth + 1)?)),
        })
    }
}
