//! Totals under their names.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use retick_battle::data::{Scenario, Tables, TeamId};
use serde::Serialize;

use super::figures::Figure::{self, *};
use super::figures::Figures;
use super::scorer::{Counts, Key, Totals};
use crate::table::{Table, number};

/// Stands for an item, or for a buff that a unit was born with. No id has a space in it.
const NO_SKILL: &str = "(no skill)";
const ALL: &str = "(all together)";

#[derive(Clone, Serialize)]
pub(crate) struct Breakdown {
    /// In the scenario's order.
    pub(crate) teams: Vec<TeamPart>,
    /// Of all the teams together, most damage first.
    pub(crate) characters: Vec<Part>,
    pub(crate) skills: Vec<Part>,
}

#[derive(Clone, Serialize)]
pub(crate) struct TeamPart {
    #[serde(skip)]
    pub(crate) id: TeamId,
    pub(crate) name: String,
    #[serde(flatten)]
    pub(crate) figures: Figures,
    pub(crate) characters: Vec<Part>,
    pub(crate) skills: Vec<Part>,
}

/// A character or a skill.
#[derive(Clone, Serialize)]
pub(crate) struct Part {
    pub(crate) id: String,
    pub(crate) name: String,
    #[serde(flatten)]
    pub(crate) figures: Figures,
}

impl TeamPart {
    /// Whether any of its units has been in the fight, NPCs aside.
    pub(crate) fn took_part(&self) -> bool {
        !self.characters.is_empty()
    }
}

impl Breakdown {
    /// The means of totals that were counted over so many fights.
    pub(crate) fn new(totals: &Totals, fights: u32, scenario: &Scenario, tables: &Tables) -> Self {
        let mut counted = totals.0.clone();
        counted.retain(|_, counts| counts.iter().any(|&count| count != 0));
        // That a skill was never used is worth seeing.
        for (team, character, _) in Vec::from_iter(counted.keys().copied()) {
            let row = tables.characters.get(character);
            for &skill in row.iter().flat_map(|row| row.attack.iter().chain(&row.skills)) {
                counted.entry((team, character, Some(skill))).or_default();
            }
        }
        let means = |counts: Counts, is_of_skill| Figures {
            means: counts.map(|count| count as f64 / f64::from(fights)),
            is_of_skill,
        };
        let parts = |team: Option<TeamId>| {
            let own = || counted.iter().filter(|(key, _)| team.is_none_or(|team| key.0 == team));
            let characters = sums(own(), |key| key.1).filter_map(|(id, counts)| {
                let row = tables.characters.get(id)?;
                Some(Part::new(&row.id, &row.name, means(counts, false)))
            });
            let skills = sums(own(), |key| key.2).filter_map(|(id, counts)| {
                let figures = means(counts, true);
                match id {
                    Some(id) => {
                        tables.skills.get(id).map(|it| Part::new(&it.id, &it.name, figures))
                    }
                    None => (figures[Hits] > 0.0).then(|| Part::new(NO_SKILL, NO_SKILL, figures)),
                }
            });
            let whole = sums(own(), |_| ()).next().unwrap_or_default().1;
            (means(whole, false), by_damage(characters), by_damage(skills))
        };
        let teams = (0..=u8::MAX).map(TeamId).zip(&scenario.teams).map(|(id, team)| {
            let (figures, characters, skills) = parts(Some(id));
            TeamPart { id, name: team.name.clone(), figures, characters, skills }
        });
        let (_, characters, skills) = parts(None);
        Self { teams: teams.collect(), characters, skills }
    }

    /// The figures by team, by character and by skill, each under its title.
    pub(crate) fn tables(&self) -> [(&'static str, Table); 3] {
        let teams = || self.teams.iter().filter(|team| team.took_part());
        let has_friendly_fire = teams().any(|team| team.figures[FriendlyFire] > 0.0);
        let table = |names: &[&str], figures: &[Figure], rows: Vec<(&TeamPart, Option<&Part>)>| {
            let shown = || figures.iter().filter(|&&it| it != FriendlyFire || has_friendly_fire);
            let mut table = Table::new(names, shown().map(|figure| figure.name()));
            for (team, part) in rows {
                let own = part.map_or(&team.figures, |part| &part.figures);
                let names = [team.name.clone()].into_iter().chain(part.map(|it| it.id.clone()));
                table.push(
                    Some(team.id),
                    own[Damage],
                    names.chain(shown().map(|&it| number(own[it]))),
                );
            }
            table
        };
        let parts = |of: fn(&TeamPart) -> &[Part]| {
            teams().flat_map(|team| of(team).iter().map(move |part| (team, Some(part)))).collect()
        };
        let of_units = &[Units, Survivors, Health, Taken, Damage, FriendlyFire, Healing, Kills];
        let of_skills = &[Casts, Hits, Damage, FriendlyFire, Healing, Kills];
        [
            ("By team", table(&["team"], of_units, teams().map(|team| (team, None)).collect())),
            ("By character", table(&["team", "character"], of_units, parts(|it| &it.characters))),
            ("By skill", table(&["team", "skill"], of_skills, parts(|it| &it.skills))),
        ]
    }

    /// A row for each team and character whose figures differ in a breakdown of the same teams.
    pub(crate) fn changes(&self, after: &Self) -> Table {
        let shown = [Survivors, Health, Damage, Healing, Kills];
        let mut table = Table::new(&["team", "character"], shown.map(Figure::name));
        for (old, new) in self.teams.iter().zip(&after.teams) {
            let ids =
                BTreeSet::from_iter(old.characters.iter().chain(&new.characters).map(|it| &*it.id));
            let whole = (ids.len() > 1).then_some((ALL, [old.figures, new.figures]));
            let of = |id: &str| {
                [old, new].map(|team| {
                    team.characters
                        .iter()
                        .find(|it| it.id == id)
                        .map(|it| it.figures)
                        .unwrap_or_default()
                })
            };
            for (id, figures) in whole.into_iter().chain(ids.iter().map(|&id| (id, of(id)))) {
                let texts = shown.map(|figure| figures.map(|it| number(it[figure])));
                if texts.iter().any(|[old, new]| old != new) {
                    let cells = texts
                        .map(|[old, new]| if old == new { old } else { format!("{old} → {new}") });
                    table.push(
                        Some(old.id),
                        0.0,
                        [old.name.clone(), id.to_owned()].into_iter().chain(cells),
                    );
                }
            }
        }
        table
    }
}

impl Part {
    fn new(id: &str, name: &str, figures: Figures) -> Self {
        Self { id: id.to_owned(), name: name.to_owned(), figures }
    }
}

fn sums<'a, K: Ord>(
    counted: impl Iterator<Item = (&'a Key, &'a Counts)>,
    by: impl Fn(&Key) -> K,
) -> impl Iterator<Item = (K, Counts)> {
    let mut sums = BTreeMap::<K, Counts>::new();
    for (key, counts) in counted {
        let sum = sums.entry(by(key)).or_default();
        sum.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
    }
    sums.into_iter()
}

fn by_damage(parts: impl Iterator<Item = Part>) -> Vec<Part> {
    let mut parts: Vec<Part> = parts.collect();
    parts.sort_by(|a, b| b.figures[Damage].total_cmp(&a.figures[Damage]));
    parts
}

/// The three tables, each followed by a blank line.
impl fmt::Display for Breakdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tables = self.tables();
        let mut filled = tables.iter().filter(|(_, table)| !table.rows.is_empty());
        filled.try_for_each(|(_, table)| writeln!(f, "{table}"))
    }
}
