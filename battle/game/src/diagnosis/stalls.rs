//! Why the units of a trial fight came to stand still.

use retick_battle::data::validation::quoted;
use retick_battle::data::{Outcome, SkillId, Spawn};
use retick_battle::{Battle, Setup, UnitView};

use super::arms::{Arms, targets, tends, walks};
use super::finding::{Finding, cells};
use super::goals::{ignores, out_of_reach};
use super::objectives::never_met;
use crate::scenario::spawns;

/// A fight with no objective may end as it likes, once it has begun.
pub(super) fn explain(setup: &Setup, battle: &Battle, has_begun: bool) -> Option<Finding> {
    let Setup { scenario, tables, .. } = setup;
    if has_begun && scenario.objectives.is_empty() {
        return None;
    }
    let is_armed = |unit: &UnitView| {
        unit.row().attack.is_some_and(|it| !tends(&tables.skills[it]))
            && Arms::of(tables, unit.row()).is_armed()
    };
    let all = Vec::from_iter(battle.units());
    let pairs = all.iter().filter(|unit| is_armed(unit)).flat_map(|unit| {
        all.iter()
            .filter(|it| battle.are_enemies(unit.id(), it.id()))
            .map(move |enemy| (unit, enemy))
    });
    let apart = |(unit, enemy): &(&UnitView, &UnitView)| unit.position().distance(enemy.position());
    let is_fixed = |unit: &UnitView| !walks(unit.row()) || unit.row().speed == 0.0;
    let nearest =
        pairs.min_by(|a, b| is_fixed(a.0).cmp(&is_fixed(b.0)).then(apart(a).total_cmp(&apart(b))));
    let Some(pair @ (unit, enemy)) = nearest else {
        let unmet =
            battle.objectives().position(|(it, is_met)| it.outcome == Outcome::Win && !is_met)?;
        let cause = "no unit that is left has both an `attack` and an enemy; change the condition, or add units that fight";
        return Some(never_met(scenario, unmet, "was not met in any trial fight", cause));
    };

    let (row, distance) = (unit.row(), apart(&pair));
    let (who, whom, away) = (quoted(&row.id), quoted(&enemy.row().id), distance.round());
    let own = |(_, it): &(_, &Spawn)| {
        it.team == unit.team()
            && (it.character == unit.character()
                || it.legion.iter().any(|it| it.character == unit.character()))
    };
    let (spawn, [x, y]) = (spawns(scenario).find(own), enemy.position().to_array().map(f32::round));
    let mut finding = if !targets(row, enemy.kind()) {
        ignores(setup, unit.character(), enemy.character())
    } else if let Some(finding) = out_of_reach(setup, row, enemy.character()) {
        finding
    } else if walks(row) && row.speed == 0.0 {
        let message = format!(
            "{who} never moves, and its nearest enemy {whom} is {away} cells away; raise its `speed` from 0"
        );
        Finding::of_character(unit.character(), "speed", message)
    } else if !enemy.is_seen_by(unit.team()) && enemy.is_stealthy() {
        let message = format!(
            "{who} never sees {whom}, which has stealth; give that side a unit with `detection`"
        );
        Finding::of_character(unit.character(), "detection", message)
    } else if row.sight < unit.radius() + enemy.radius() {
        let message = format!(
            "{who} does not see an enemy even when they touch; raise its `sight` from {}",
            cells(row.sight)
        );
        Finding::of_character(unit.character(), "sight", message)
    } else {
        let is_in_range =
            |&attack: &SkillId| enemy.gap(unit.position()) <= tables.skills[attack].range;
        if let Some(attack) = row.attack.filter(is_in_range).filter(|_| unit.target().is_some()) {
            let message = format!(
                "in a trial fight, {who} has {whom} in range, and {} does it no damage; see to the skill's \
                 `cost`, `cooldown` and `effects`, and to what that enemy is `immune` to",
                quoted(&tables.skills[attack].id)
            );
            return Some(Finding::of_skill(attack, "effects", message));
        }
        let cause = match unit.target() {
            _ if !walks(row) => format!(
                "{who} cannot move, and {whom} stays {away} cells away; place them nearer, or send a unit that walks"
            ),
            Some(_) => format!(
                "{who} sees {whom} at [{x}, {y}] and stays out of range; open a way to it, or take out any `hold` order"
            ),
            None if distance <= row.sight => format!(
                "walls hide {whom} at [{x}, {y}] from {who}; give it a `march` or `orders` that lead there"
            ),
            None => format!(
                "{who} sees {} cells, and its nearest enemy {whom} is {away} cells away at [{x}, {y}]; give it a \
                 `march` or `orders` that lead there, or raise its `sight`",
                cells(row.sight)
            ),
        };
        Finding::in_scenario(spawn.map(|(entry, _)| entry.place()).unwrap_or_default(), cause)
    };
    let outcome =
        if has_begun { "no trial fight came to an end" } else { "nobody was hit in a trial fight" };
    finding.message = format!("{outcome}: {}", finding.message);
    Some(finding)
}
