//! Who fights whom, and whose win a scenario's "win" is.

use retick_battle::data::{Condition, Kind, Outcome, Scenario, Tables, TeamId};
use retick_rewind::PlayerId;

use crate::scenario::{are_allied, spawns};

/// A set of teams.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Teams(u32);

impl Teams {
    pub(crate) fn contains(self, team: TeamId) -> bool {
        self.0 >> team.0 & 1 != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = TeamId> {
        (0..u32::BITS as u8).map(TeamId).filter(move |&team| self.contains(team))
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl FromIterator<TeamId> for Teams {
    fn from_iter<I: IntoIterator<Item = TeamId>>(teams: I) -> Self {
        Self(teams.into_iter().fold(0, |bits, team| bits | 1 << team.0))
    }
}

pub(crate) struct Sides {
    /// The team that the objectives are written for.
    pub(crate) home_team: TeamId,
    /// That team and its allies.
    pub(crate) home: Teams,
    /// The other teams that have units.
    pub(crate) away: Teams,
    /// Whether the scenario also calls the end of the home side a win, only to end the fight.
    pub(crate) is_won_either_way: bool,
    /// Each team with its allies. A team whose players fight each other has none.
    friends: Vec<Teams>,
}

impl Sides {
    pub(crate) fn new(scenario: &Scenario, tables: &Tables) -> Self {
        let all = || (0..scenario.teams.len() as u8).map(TeamId);
        let allies = |a| Teams::from_iter(all().filter(|&b| are_allied(scenario, a, b)));
        let fighters =
            spawns(scenario).filter(|it| tables.characters[it.1.character].kind != Kind::Npc);
        let fielded: Teams = (fighters.map(|(_, spawn)| spawn.team))
            .chain(scenario.armies.iter().flat_map(|armies| armies.teams))
            .collect();
        let [beaten, doomed] = [Outcome::Win, Outcome::Lose].map(|outcome| {
            let objectives = scenario.objectives.iter().filter(|it| it.outcome == outcome);
            Teams::from_iter(objectives.flat_map(|it| victims(scenario, &it.when).iter()))
        });
        let mut candidates =
            scenario.team_of(PlayerId(0)).into_iter().chain(doomed.iter()).chain(fielded.iter());
        let home_team = candidates.find(|&team| !allies(team).meets(beaten));
        let home_team = home_team.or(fielded.iter().next()).unwrap_or_default();
        let home = allies(home_team);
        let friends = all().zip(&scenario.teams);
        let friends = friends.map(|(id, it)| if it.free_for_all { Teams(0) } else { allies(id) });
        let (away, is_won_either_way) = (fielded.without(home), home.meets(beaten));
        Self { home_team, home, away, is_won_either_way, friends: friends.collect() }
    }

    /// Whether none of these teams would fight another.
    pub(crate) fn are_at_peace(&self, teams: Teams) -> bool {
        teams.iter().all(|team| teams.without(self.friends[usize::from(team.0)]).is_empty())
    }

    /// These teams, with those that are allies of them all.
    pub(crate) fn with_allies(&self, teams: Teams) -> Teams {
        let shared = teams.iter().map(|team| self.friends[usize::from(team.0)].0);
        Teams(teams.0 | shared.reduce(|a, b| a & b).unwrap_or(0))
    }

    pub(crate) fn are_two(&self) -> bool {
        !self.away.is_empty() && self.are_at_peace(self.away)
    }
}

/// The teams whose losses a condition waits for.
fn victims(scenario: &Scenario, condition: &Condition) -> Teams {
    let all = || spawns(scenario).map(|(_, spawn)| spawn);
    let if_one = |teams: Teams| if teams.0.count_ones() == 1 { teams } else { Teams(0) };
    match *condition {
        Condition::TeamDead(team) => Teams::from_iter([team]),
        Condition::GroupDead(group) => {
            if_one(all().filter(|it| it.group == Some(group)).map(|it| it.team).collect())
        }
        Condition::Killed { character, .. } => {
            if_one(all().filter(|it| it.character == character).map(|it| it.team).collect())
        }
        Condition::All(ref parts) | Condition::Any(ref parts) => {
            parts.iter().flat_map(|part| victims(scenario, part).iter()).collect()
        }
        _ => Teams(0),
    }
}
