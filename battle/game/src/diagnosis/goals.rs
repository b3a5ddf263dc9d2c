//! Squads that cannot get where they are sent, or cannot fight those whom they meet.

use std::collections::BTreeMap;

use retick_battle::Setup;
use retick_battle::data::validation::Step::{Index, Key};
use retick_battle::data::validation::quoted;
use retick_battle::data::{
    CharacterId, CharacterRow, Kind, Reach, Spawn, SpawnOrder, Stat, TeamId,
};
use retick_battle::math::Vec2;

use super::arms::{is_born_with, kind_name, targets, tends, walks};
use super::finding::{Finding, cells};
use super::forces::{Forces, Squad, are_hostile};
use super::skills::{names, too_wide};
use super::ways::Ways;
use crate::scenario::{Entry, spawns};

/// A kind of unit, and whether it flies.
type Sort = (Kind, bool);

pub(super) fn check(setup: &Setup, forces: &Forces, ways: &Ways) -> Vec<Finding> {
    let Setup { scenario, tables, .. } = setup;
    let mut found = Vec::from_iter(spawns(scenario).filter_map(|it| unreachable(setup, ways, it)));

    // For each team, the sorts of its enemies, each with an example.
    let mut enemies = vec![Vec::<(Sort, CharacterId)>::new(); scenario.teams.len()];
    let mut attackers = BTreeMap::<(TeamId, CharacterId), Vec<&Squad>>::new();
    for squad in &forces.squads {
        let row = &tables.characters[squad.character];
        let sort = (row.kind, row.is_flyer());
        for (team, sorts) in
            (0..=u8::MAX).map(TeamId).zip(&mut enemies).filter(|_| row.kind != Kind::Npc)
        {
            if are_hostile(scenario, team, squad.team) && sorts.iter().all(|it| it.0 != sort) {
                sorts.push((sort, squad.character));
            }
        }
        if forces.arms(squad).is_armed() && row.attack.is_some_and(|it| !tends(&tables.skills[it]))
        {
            attackers.entry((squad.team, squad.character)).or_default().push(squad);
        }
    }
    let enemies_of = |team: TeamId| enemies[usize::from(team.0)].iter().copied();
    let picks_a_fight = |&(team, id): &(TeamId, CharacterId)| {
        enemies_of(team).any(|((kind, _), _)| targets(&tables.characters[id], kind))
    };
    let is_peace =
        !attackers.keys().any(picks_a_fight) && !forces.squads.iter().any(|it| it.has_player);
    let mut lands = vec![false; scenario.teams.len()];
    for squad in &forces.squads {
        let gets_to = forces.arms(squad).gets_to;
        lands[usize::from(squad.team.0)] |=
            enemies_of(squad.team).any(|it| gets_to[usize::from(it.0.1)]);
    }
    for (&(team, id), squads) in &attackers {
        let (row, Some((_, example))) = (&tables.characters[id], enemies_of(team).next()) else {
            continue;
        };
        let is_told_whom = squads.iter().any(|squad| is_told_whom(setup, squad));
        // Units that stay at home and name their `targets` may be meant only to strike back.
        let should_attack = row.targets.is_none() || is_peace || squads.iter().any(|it| it.is_sent);
        if !picks_a_fight(&(team, id)) && should_attack && !is_told_whom {
            found.push(ignores(setup, id, example));
        } else if row.sight < row.radius && !is_told_whom && squads.iter().any(|it| it.is_sent) {
            let (who, sight) = (quoted(&row.id), cells(row.sight));
            let message =
                format!("{who} marches, but never sees an enemy; raise its `sight` from {sight}");
            found.extend(
                (!is_born_with(tables, row, Stat::Sight))
                    .then(|| Finding::of_character(id, "sight", message)),
            );
        } else if !lands[usize::from(team.0)] {
            found.extend(out_of_reach(setup, row, example));
        } else if !names(row, row.kind) && !names(row, Kind::Building) {
            let is_kept_apart = |&(kind, flies): &Sort| match (row.is_flyer(), flies) {
                (false, false) => {
                    kind == Kind::Building
                        || scenario.separation_layer(kind) == scenario.separation_layer(row.kind)
                }
                (one, other) => one && other,
            };
            let mut sorts = enemies_of(team)
                .filter(|it| it.0.0 != Kind::Building || enemies_of(team).count() == 1);
            let sort = sorts.find(|(sort, _)| targets(row, sort.0) && is_kept_apart(sort));
            found.extend(sort.and_then(|((kind, _), _)| too_wide(tables, id, kind)));
        }
    }
    found
}

/// Whether a player steers it, or an order names its enemy.
fn is_told_whom(Setup { scenario, .. }: &Setup, squad: &Squad) -> bool {
    let spawn = match squad.entry {
        Some(Entry::Hero(_)) => return true,
        Some(Entry::Start(at)) => &scenario.spawns[at],
        Some(Entry::Wave(wave, at)) => &scenario.waves[wave].spawns[at],
        Some(Entry::Army(seat, at)) => &scenario.players.seats[seat].army[at],
        None => return false,
    };
    spawn.orders.iter().any(|order| matches!(order, SpawnOrder::Attack(_)))
}

pub(super) fn ignores(
    Setup { tables, .. }: &Setup,
    id: CharacterId,
    enemy: CharacterId,
) -> Finding {
    let (row, enemy) = (&tables.characters[id], &tables.characters[enemy]);
    let (who, whom, kind) = (quoted(&row.id), quoted(&enemy.id), kind_name(enemy.kind));
    let cause = match row.targets {
        None => {
            format!("with no `targets`, a {} attacks only heroes and legions", kind_name(row.kind))
        }
        Some(_) => "its `targets` leave that kind out".to_owned(),
    };
    let message = format!(
        "{who} never attacks its enemy {whom}, a {kind}, on sight: {cause}; add `{kind}` to its `targets`"
    );
    Finding::of_character(id, "targets", message)
}

pub(super) fn out_of_reach(
    Setup { tables, .. }: &Setup,
    row: &CharacterRow,
    enemy: CharacterId,
) -> Option<Finding> {
    let (id, enemy) = (row.attack?, &tables.characters[enemy]);
    let skill =
        Some(&tables.skills[id]).filter(|skill| !skill.reaches.gets_to(enemy.is_flyer()))?;
    let (place, does) =
        if skill.reaches == Reach::Air { ("air", "does not fly") } else { ("ground", "flies") };
    let (who, what, whom) = (quoted(&row.id), quoted(&skill.id), quoted(&enemy.id));
    let message = format!(
        "{who} can never hit its enemy {whom}, which {does}, since {what} reaches only the {place}; set \
         `reaches` to `both`, or give that side a unit that can"
    );
    Some(Finding::of_skill(id, "reaches", message))
}

/// The first place of a spawn's march and orders that it cannot get to.
fn unreachable(setup: &Setup, ways: &Ways, (entry, spawn): (Entry, &Spawn)) -> Option<Finding> {
    let (row, from) = (&setup.tables.characters[spawn.character], Vec2::from(spawn.at));
    let orders = spawn.orders.iter().enumerate().filter_map(|(at, order)| match *order {
        SpawnOrder::Move(to) | SpawnOrder::AttackMove(to) | SpawnOrder::Patrol(to) => {
            Some((vec![Key("orders"), Index(at)], to))
        }
        _ => None,
    });
    let goals = spawn.march.map(|to| (vec![Key("march")], to)).into_iter().chain(orders);
    let takes_portals = row.kind == Kind::Hero && !setup.scenario.portals.is_empty();
    let ground = ways.ground_at(from);
    goals.filter(|(_, to)| from.distance((*to).into()) > 1.0).find_map(|(key, [x, y])| {
        let (to, [from_x, from_y]) = (Vec2::new(x, y), spawn.at);
        let cause = if !walks(row) {
            format!("a {} never moves; make its `kind` `monster`, or send it nowhere", kind_name(row.kind))
        } else if row.is_flyer() || takes_portals || ground.is_empty() {
            return None;
        } else if !ways.leads_to(&ground, to) {
            format!("walls or terrain cut that off from [{from_x}, {from_y}]; open a way on the map, or choose a point on this side")
        } else if !ways.is_wide_enough(row.radius, from, to) {
            let (radius, across) = (cells(row.radius), (2.0 * row.radius).ceil());
            format!("with its radius of {radius} it needs a way that is {across} cells wide; widen the way, or lower its `radius`")
        } else {
            return None;
        };
        let message = format!("{} can never reach [{x}, {y}]: {cause}", quoted(&row.id));
        Some(Finding::in_scenario([entry.place(), key].concat(), message))
    })
}
