//! What a series came to.

use retick_battle::Setup;
use retick_battle::data::TeamId;
use serde::{Serialize, Serializer};

use super::intervals::Interval;
use super::series::{Played, Series};
use crate::outcome::Ending;
use crate::totals::{Breakdown, Part, TeamPart, Totals};

#[derive(Serialize)]
pub(super) struct Summary {
    pub(super) fights: u32,
    pub(super) draws: u32,
    /// Of all the fights together.
    pub(super) ticks: u64,
    pub(super) seconds: Lengths,
    /// Whether every second fight had its sides exchanged.
    pub(super) swapped: bool,
    pub(super) home: Lead,
    /// Whether the home side has one side against it, so that a half is its fair share.
    #[serde(skip)]
    pub(super) is_duel: bool,
    #[serde(flatten)]
    pub(super) standings: Standings,
    #[serde(skip)]
    pub(super) results: Vec<FightResult>,
}

/// How long the fights took, in game time.
#[derive(Serialize)]
pub(super) struct Lengths {
    pub(super) mean: f64,
    pub(super) min: f64,
    pub(super) p5: f64,
    pub(super) p50: f64,
    pub(super) p95: f64,
    pub(super) max: f64,
}

/// How the team that the objectives are written for did, in the fights that somebody won.
#[derive(Serialize)]
pub(super) struct Lead {
    pub(super) team: String,
    pub(super) decided: u32,
    pub(super) share: Option<f64>,
    #[serde(flatten)]
    pub(super) interval: Interval,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct Wins {
    pub(super) wins: u32,
    pub(super) win_rate: f64,
    #[serde(flatten)]
    pub(super) interval: Interval,
    /// How many of them were in fights with the sides exchanged.
    pub(super) swapped_wins: u32,
}

pub(super) struct Standings {
    /// Of each team.
    pub(super) wins: Vec<Wins>,
    pub(super) breakdown: Breakdown,
}

#[derive(Serialize)]
pub(super) struct FightResult {
    /// Counted from 1.
    pub(super) fight: u32,
    seed: u64,
    pub(super) swapped: bool,
    pub(super) winners: Vec<String>,
    pub(super) ending: Ending,
    pub(super) seconds: f64,
    ticks: u64,
    checksum: String,
}

impl Summary {
    /// There must be a fight.
    pub(super) fn new(series: &Series, played: Vec<Played>, totals: &Totals) -> Self {
        let (Setup { scenario, tables, .. }, fights) = (&series.setup, played.len() as u32);
        let name = |team: TeamId| scenario.teams[usize::from(team.0)].name.clone();
        let is_swapped = |played: &Played| series.variation.is_swapped(played.fight);
        let wins_of = |team| {
            let won = || played.iter().filter(move |it| it.verdict.winners.contains(team));
            let (wins, swapped_wins) =
                (won().count() as u32, won().filter(|it| is_swapped(it)).count());
            let (win_rate, interval) =
                (f64::from(wins) / f64::from(fights), Interval::of_rate(wins, fights));
            Wins { wins, win_rate, interval, swapped_wins: swapped_wins as u32 }
        };
        let breakdown = Breakdown::new(totals, fights, scenario, tables);
        let wins = breakdown.teams.iter().map(|team| wins_of(team.id)).collect();
        let draws = played.iter().filter(|it| it.verdict.winners.is_empty()).count() as u32;
        let (id, decided) = (series.sides.home_team, fights - draws);
        let won = wins_of(id).wins;
        let share = (decided > 0).then(|| f64::from(won) / f64::from(decided));
        let home =
            Lead { team: name(id), decided, share, interval: Interval::of_rate(won, decided) };
        let results = played.into_iter().map(|played| FightResult {
            fight: played.fight + 1,
            seed: scenario.seed.wrapping_add(played.fight.into()),
            swapped: is_swapped(&played),
            winners: played.verdict.winners.iter().map(name).collect(),
            ending: played.verdict.ending,
            seconds: (f64::from(played.verdict.seconds) * 1e3).round() / 1e3,
            ticks: played.ticks,
            checksum: played.checksum,
        });
        let results: Vec<FightResult> = results.collect();
        Self {
            fights,
            draws,
            ticks: results.iter().map(|result| result.ticks).sum(),
            seconds: Lengths::of(results.iter().map(|result| result.seconds).collect()),
            swapped: series.variation.why_not_swapped().is_none(),
            home,
            is_duel: series.sides.are_two(),
            standings: Standings { wins, breakdown },
            results,
        }
    }

    /// The teams that had units, each with its wins.
    pub(super) fn teams(&self) -> impl Iterator<Item = (&TeamPart, Wins)> {
        let Standings { wins, breakdown } = &self.standings;
        breakdown.teams.iter().zip(wins.iter().copied()).filter(|(team, _)| team.took_part())
    }

    pub(super) fn wins(&self, team: TeamId) -> Wins {
        self.standings.wins[usize::from(team.0)]
    }

    /// Whether the fights leave it open which side is the stronger.
    pub(super) fn is_even(&self) -> bool {
        self.home.decided > 0 && self.home.interval.contains(0.5)
    }
}

impl Lengths {
    fn of(mut seconds: Vec<f64>) -> Self {
        seconds.sort_by(f64::total_cmp);
        let at =
            |percent: usize| seconds[(seconds.len() * percent).div_ceil(100).saturating_sub(1)];
        let mean = seconds.iter().sum::<f64>() / seconds.len() as f64;
        Self { mean, min: at(0), p5: at(5), p50: at(50), p95: at(95), max: at(100) }
    }
}

/// As a breakdown, with each team's wins among its figures.
impl Serialize for Standings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Team<'a> {
            #[serde(flatten)]
            wins: &'a Wins,
            #[serde(flatten)]
            part: &'a TeamPart,
        }
        #[derive(Serialize)]
        struct All<'a> {
            teams: Vec<Team<'a>>,
            characters: &'a [Part],
            skills: &'a [Part],
        }
        let Breakdown { teams, characters, skills } = &self.breakdown;
        let teams = self.wins.iter().zip(teams).map(|(wins, part)| Team { wins, part }).collect();
        All { teams, characters, skills }.serialize(serializer)
    }
}
