//! The series that answer one call: the scenario as it is, and any sweep, search or comparison.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use retick_battle::{Problems, Setup};
use serde::Serialize;

use super::intervals::Interval;
use super::series::{Plan, Series};
use super::summary::{FightResult, Summary};
use super::vary::{Steps, Values, Vary};
use crate::console::Console;
use crate::diagnosis;
use crate::failure::Failure;
use crate::fight::{SetupArgs, outputs};

/// With fewer decided fights than this, an interval holds 50% whoever is the stronger.
pub(super) const LEAST_DECIDED: u32 = 20;

/// What a call asks.
pub(crate) struct Question<'a> {
    pub(crate) setup: &'a SetupArgs,
    pub(crate) plan: Plan,
    pub(crate) vary: &'a [Vary],
    /// Whether to search the varied range for an even fight, and not to sweep it.
    pub(crate) even: bool,
    pub(crate) compare: Option<&'a Path>,
    /// The files that will be written.
    pub(crate) outputs: &'a [&'a Path],
}

#[derive(Serialize)]
pub(crate) struct Study {
    pub(super) scenario: String,
    /// The cells that have one value throughout.
    pub(super) set: BTreeMap<String, String>,
    #[serde(flatten)]
    pub(super) summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sweep: Option<Sweep>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) even: Option<Even>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) comparison: Option<Comparison>,
    pub(super) results: Vec<FightResult>,
    warnings: Vec<retick_battle::Problem>,
    /// The fights that `summary` and `results` are of.
    #[serde(skip)]
    pub(crate) series: Series,
}

#[derive(Serialize)]
pub(super) struct Sweep {
    pub(super) cell: String,
    pub(super) points: Vec<Point>,
}

#[derive(Serialize)]
pub(super) struct Point {
    /// As it would be typed in the cell.
    pub(super) text: String,
    /// That as a number, if it is one.
    pub(super) value: Option<f64>,
    #[serde(flatten)]
    pub(super) summary: Summary,
}

/// Of the values that were tried, the one that came nearest to an even fight.
#[derive(Serialize)]
pub(super) struct Even {
    pub(super) cell: String,
    pub(super) text: String,
    value: Option<f64>,
    /// Whether its fights leave it open which side is the stronger.
    pub(super) is_even: bool,
    /// Whether the advantage passes from one side to the other within the range.
    pub(super) is_in_range: bool,
    #[serde(skip)]
    pub(super) point: usize,
}

#[derive(Serialize)]
pub(super) struct Comparison {
    pub(super) tables: PathBuf,
    #[serde(skip)]
    pub(super) has_set_cells: bool,
    /// Of each team's win rate, from the scenario's tables to these.
    pub(super) changes: Vec<Change>,
    #[serde(flatten)]
    pub(super) summary: Summary,
}

#[derive(Serialize)]
pub(super) struct Change {
    name: String,
    pub(super) change: f64,
    #[serde(flatten)]
    pub(super) interval: Interval,
}

/// The values of the one cell that has several.
enum Candidates {
    All(Vec<String>),
    Searched(Steps),
}

impl Question<'_> {
    /// Everything is read before the first fight, so that a mistake costs no time.
    pub(crate) fn answer(&self, console: &Console) -> Result<Study, Failure> {
        let setup = self.load(None, None)?;
        let mut warnings = setup.warnings.clone();
        warnings.merge(diagnosis::certain(&setup, &self.setup.scenario));
        let varied = self.varied()?;
        let candidates = varied.map(|vary| self.candidates(vary, &mut warnings)).transpose()?;
        let other = self.compare.map(|tables| self.load(None, Some(tables))).transpose()?;
        other.iter().for_each(|other| warnings.merge(other.warnings.clone()));
        console.warn(&warnings);

        let points = candidates.as_ref().map_or(0, |candidates| match candidates {
            Candidates::All(values) => values.len() as u64,
            Candidates::Searched(steps) => 2 + u64::from(steps.last().next_power_of_two().ilog2()),
        });
        let fights = (1 + points + u64::from(other.is_some())) * u64::from(self.plan.fights);
        // The bar draws nothing unless standard error is a terminal.
        let layout = ProgressStyle::with_template(
            "{wide_bar} fight {human_pos} of {human_len}, {eta} left",
        )?;
        let bar =
            &ProgressBar::new(fights).with_style(layout).with_finish(ProgressFinish::AndClear);
        bar.tick();

        let series = Series::new(setup, self.plan);
        if self.even && !series.sides.are_two() {
            return Err(Failure::WrongCall("--even needs a fight of exactly two sides".to_owned()));
        }
        let mut summary = summarise(&series, bar)?;
        let (sweep, even) = match varied.zip(candidates) {
            Some((vary, Candidates::All(values))) => {
                let points = values.into_iter().map(|text| self.point(vary, text, bar));
                (Some(Sweep { cell: vary.name(), points: points.collect::<Result<_, _>>()? }), None)
            }
            Some((vary, Candidates::Searched(steps))) => {
                let (sweep, even) = self.search(vary, steps, bar)?;
                (Some(sweep), Some(even))
            }
            None => (None, None),
        };
        let compared =
            other.map(|other| summarise(&Series::new(other, self.plan), bar)).transpose()?;
        let has_set_cells = self.vary.iter().any(|vary| vary.fixed().is_some());
        let comparison = self
            .compare
            .zip(compared)
            .map(|(tables, other)| Comparison::new(&summary, tables, other, has_set_cells));
        let set = self.vary.iter().filter_map(|it| Some((it.name(), it.fixed()?.to_owned())));
        Ok(Study {
            scenario: series.setup.scenario.name.clone(),
            set: set.collect(),
            results: std::mem::take(&mut summary.results),
            warnings: warnings.iter().cloned().collect(),
            summary,
            sweep,
            even,
            comparison,
            series,
        })
    }

    fn varied(&self) -> Result<Option<&Vary>, Failure> {
        let wrong = |cause: &str| Err(Failure::WrongCall(cause.to_owned()));
        if BTreeSet::from_iter(self.vary.iter().map(Vary::name)).len() < self.vary.len() {
            return wrong("--vary names one cell twice");
        }
        match Vec::from_iter(self.vary.iter().filter(|vary| vary.fixed().is_none()))[..] {
            [_, _, ..] => {
                wrong("only one --vary can have several values; give each of the others one")
            }
            [vary] if !self.even || matches!(vary.values, Values::Range(_)) => Ok(Some(vary)),
            _ if self.even => {
                wrong("--even searches a range, as in --vary characters.orc.health=100..200")
            }
            _ => Ok(None),
        }
    }

    fn candidates(&self, vary: &Vary, warnings: &mut Problems) -> Result<Candidates, Failure> {
        let candidates = match vary.values {
            Values::List(ref values) => Candidates::All(values.clone()),
            Values::Range(range) => {
                let is_whole = self.load(Some((vary, &range.fraction())), None).is_err();
                match self.even {
                    true => Candidates::Searched(range.fine(is_whole)),
                    false => Candidates::All(range.coarse(is_whole).all()?),
                }
            }
        };
        let samples = match &candidates {
            Candidates::All(values) => values.clone(),
            Candidates::Searched(steps) => [0, 1, steps.last()].map(|it| steps.value(it)).into(),
        };
        for value in samples {
            warnings.merge(self.load(Some((vary, &value)), None)?.warnings);
        }
        Ok(candidates)
    }

    fn load(&self, varied: Option<(&Vary, &str)>, tables: Option<&Path>) -> Result<Setup, Failure> {
        let cells = || self.vary.iter().filter_map(|it| Some((it, it.fixed()?))).chain(varied);
        let loader = tables.into_iter().fold(self.setup.loader(), |loader, it| loader.tables(it));
        let loader = cells().fold(loader, |loader, (vary, value)| vary.before_load(loader, value));
        let mut setup = loader.load(&self.setup.scenario)?;
        cells().try_for_each(|(vary, value)| vary.after_load(&mut setup, value))?;
        outputs::check_unread(self.outputs, &setup.files)?;
        if setup.scenario.frontier.is_some() {
            let cause = "a frontier is roamed, and has no fight to balance";
            return Err(Failure::file(&self.setup.scenario, cause));
        }
        // Only placing the units shows whether the map has room for them.
        setup.clone().start()?;
        Ok(setup)
    }

    fn point(&self, vary: &Vary, text: String, bar: &ProgressBar) -> Result<Point, Failure> {
        let series = Series::new(self.load(Some((vary, &text)), None)?, self.plan);
        let (digits, scale) = text.strip_suffix('%').map_or((&*text, 1.0), |it| (it, 100.0));
        let value = digits.parse().ok().map(|it: f64| it / scale).filter(|it| it.is_finite());
        let summary = Summary { results: Vec::new(), ..summarise(&series, bar)? };
        Ok(Point { text, value, summary })
    }

    /// Halves the range, while the advantage is on one side at one end and on the other at the other.
    fn search(
        &self,
        vary: &Vary,
        steps: Steps,
        bar: &ProgressBar,
    ) -> Result<(Sweep, Even), Failure> {
        let mut tried = BTreeMap::new();
        let lead = |point: &Point| point.summary.home.share.map(|share| share - 0.5);
        let mut is_ahead = |number| {
            let point = self.point(vary, steps.value(number), bar)?;
            Ok::<_, Failure>(lead(tried.entry(number).or_insert(point)).is_some_and(|it| it > 0.0))
        };
        let (mut low, mut high) = (0, steps.last());
        let at_low = is_ahead(low)?;
        let is_in_range = is_ahead(high)? != at_low;
        while is_in_range && high - low > 1 {
            let middle = low.midpoint(high);
            *(if is_ahead(middle)? == at_low { &mut low } else { &mut high }) = middle;
        }
        let points: Vec<Point> = tried.into_values().collect();
        let off = |at: &usize| lead(&points[*at]).map_or(f64::MAX, f64::abs);
        let point = (0..points.len()).min_by(|a, b| off(a).total_cmp(&off(b))).unwrap_or(0);
        let Point { text, value, summary } = &points[point];
        let is_even = summary.is_even() && summary.home.decided >= LEAST_DECIDED;
        let (text, value) = (text.clone(), *value);
        let even = Even { cell: vary.name(), text, value, is_even, is_in_range, point };
        Ok((Sweep { cell: vary.name(), points }, even))
    }
}

fn summarise(series: &Series, bar: &ProgressBar) -> Result<Summary, Failure> {
    let (played, totals) = series.play(bar)?;
    Ok(Summary::new(series, played, &totals))
}

impl Comparison {
    /// Fights of one number have the same seed and places, so they are compared in pairs.
    fn new(first: &Summary, tables: &Path, second: Summary, has_set_cells: bool) -> Self {
        let changes = first.standings.breakdown.teams.iter().map(|team| {
            let won = |result: &FightResult| result.winners.contains(&team.name);
            let pairs = || first.results.iter().map(won).zip(second.results.iter().map(won));
            let count = |pair| pairs().filter(|it| *it == pair).count() as u32;
            let (gained, lost) = (count((false, true)), count((true, false)));
            Change {
                name: team.name.clone(),
                change: (f64::from(gained) - f64::from(lost)) / f64::from(first.fights),
                interval: Interval::of_change(gained, lost, first.fights),
            }
        });
        Self {
            tables: tables.to_owned(),
            has_set_cells,
            changes: changes.collect(),
            summary: second,
        }
    }
}
