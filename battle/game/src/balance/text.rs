//! A study in sentences and tables, for the terminal and the HTML page.

use std::cmp::Reverse;
use std::fmt;

use retick::printable;

use super::intervals::Interval;
use super::study::{Comparison, Even, LEAST_DECIDED, Study, Sweep};
use super::summary::{FightResult, Lengths, Summary};
use crate::console::count;
use crate::outcome::Ending;
use crate::table::{Table, percent};

pub(super) fn span(Interval { low, high }: Interval) -> String {
    format!("{} to {}", percent(low), percent(high))
}

impl Summary {
    /// Which side is the stronger.
    pub(super) fn verdict(&self) -> String {
        let (team, span) = (printable(&self.home.team), span(self.home.interval));
        let Some(share) = self.home.share else { return "Nobody won a fight.".to_owned() };
        let leader =
            self.teams().min_by_key(|(_, wins)| Reverse(wins.wins)).filter(|_| !self.is_duel);
        if let Some((team, wins)) = leader {
            let (team, rate, span) =
                (printable(&team.name), percent(wins.win_rate), self::span(wins.interval));
            return format!("No side won more often than {team}: {rate} of the fights ({span}).");
        }
        let judgement = match self.is_even() {
            true => "Neither side is shown to be the stronger".to_owned(),
            false if share > 0.5 => format!("The stronger side is {team}"),
            false => format!("The weaker side is {team}"),
        };
        let which = if self.draws == 0 { "the fights" } else { "the fights that were decided" };
        format!("{judgement}: {team} won {} of {which} ({span}).", percent(share))
    }

    pub(super) fn wins_table(&self) -> Table {
        let swapped = self.fights / 2;
        let shows_halves = self.swapped && swapped > 0;
        let halves = ["as written", "swapped"].into_iter().filter(|_| shows_halves);
        let mut table =
            Table::new(&["team"], ["wins", "win rate", "95% interval"].into_iter().chain(halves));
        for (team, wins) in self.teams() {
            let halves = [
                (wins.wins - wins.swapped_wins, self.fights - swapped),
                (wins.swapped_wins, swapped),
            ];
            let halves = halves.into_iter().filter(|_| shows_halves);
            let halves = halves.map(|(wins, fights)| percent(f64::from(wins) / f64::from(fights)));
            let cells = [
                team.name.clone(),
                wins.wins.to_string(),
                percent(wins.win_rate),
                span(wins.interval),
            ];
            table.push(Some(team.id), wins.win_rate, cells.into_iter().chain(halves));
        }
        table
    }
}

impl Study {
    /// What was played.
    pub(super) fn method(&self) -> String {
        let (fights, seed) =
            (count(self.summary.fights as usize, "fight"), self.series.setup.scenario.seed);
        let set = self.set.iter().map(|(cell, value)| format!(", with {cell} = {value}"));
        let sides = match self.series.variation.why_not_swapped() {
            None => "The sides are swapped in every second fight.".to_owned(),
            Some(cause) => format!("The sides are not swapped, since {cause}."),
        };
        printable(&format!("{fights} from seed {seed}{}. {sides}", String::from_iter(set)))
    }

    /// The lengths, the draws, and the fights that are worth watching.
    pub(super) fn remarks(&self) -> Vec<String> {
        let Lengths { p5, p50, p95, .. } = self.summary.seconds;
        let mut remarks = vec![format!(
            "A fight lasts {p50:.1} s at the median, and nine in ten from {p5:.1} to {p95:.1} s."
        )];
        let draws = [
            (Ending::Tied, "both sides fell or won at once".to_owned()),
            (
                Ending::Contested,
                "the objectives ended it while other sides still fought".to_owned(),
            ),
            (Ending::Stalled, "those who were left stood still, short of any objective".to_owned()),
            (
                Ending::TimedOut,
                format!("the limit of {} ticks was reached", self.series.most_ticks()),
            ),
        ];
        for (ending, cause) in draws {
            let drawn = || self.results.iter().filter(|result| result.ending == ending);
            if let Some(first) = drawn().next() {
                let draws = count(drawn().count(), "draw");
                remarks.push(format!("In {draws}, as in fight {}, {cause}.", first.fight));
            }
        }
        if self.series.is_endless() {
            remarks
                .push("Nothing ends this scenario, so only its damage and kills tell.".to_owned());
        } else if self.summary.home.decided == 0 {
            remarks.push("A side is not beaten while it has `survivors`, even a building. `retick check` finds fights that cannot work.".to_owned());
        }
        let by_length = |a: &&FightResult, b: &&FightResult| a.seconds.total_cmp(&b.seconds);
        let quickest = self.summary.teams().filter_map(|(team, _)| {
            let won = self.results.iter().filter(|result| result.winners.contains(&team.name));
            Some(format!("fight {} for {}", won.min_by(by_length)?.fight, printable(&team.name)))
        });
        let quickest = Vec::from_iter(quickest).join(", and ");
        if !quickest.is_empty() {
            remarks.push(format!(
                "The quickest win is {quickest}. `--fight N --record FILE` keeps one."
            ));
        }
        remarks
    }
}

impl Sweep {
    pub(super) fn table(&self, base: &Summary) -> Table {
        let teams = || base.teams().map(|(team, _)| team);
        let rates = teams().flat_map(|team| [&*team.name, "95% interval"]);
        let mut table = Table::new(&[&self.cell], rates.chain(["draws", "median s"]));
        for point in &self.points {
            let (summary, text) = (&point.summary, point.text.clone());
            let wins = teams().map(|team| summary.wins(team.id));
            let rates = wins.flat_map(|wins| [percent(wins.win_rate), span(wins.interval)]);
            let rest = [summary.draws.to_string(), format!("{:.1}", summary.seconds.p50)];
            table.push(None, 0.0, [text].into_iter().chain(rates).chain(rest));
        }
        table
    }
}

impl Even {
    pub(super) fn verdict(&self, sweep: &Sweep) -> String {
        let (Self { cell, text, .. }, home) = (self, &sweep.points[self.point].summary.home);
        let Some(share) = home.share else { return "Nobody won a fight at either end.".to_owned() };
        let result = format!("{} wins {} ({})", home.team, percent(share), span(home.interval));
        printable(&match (self.is_even, self.is_in_range) {
            _ if home.decided < LEAST_DECIDED => format!(
                "Too few fights were decided to call any value even, so raise --seeds. With {cell} = {text}, {result}."
            ),
            (true, _) => format!("The fight is even with {cell} = {text}: {result}."),
            (false, true) => format!(
                "The advantage changes sides in one step, so no value is even. The nearest is \
                 {cell} = {text}: {result}. Set that, and vary a finer cell."
            ),
            (false, false) => format!(
                "The same side is the stronger at both ends, so widen the range. With {cell} = {text}, {result}."
            ),
        })
    }
}

impl Comparison {
    pub(super) fn title(&self) -> String {
        let set = if self.has_set_cells { ", and the same cells set" } else { "" };
        printable(&format!("The same fights with the tables in {}{set}", self.tables.display()))
    }

    pub(super) fn wins_table(&self, base: &Summary) -> Table {
        let mut table =
            Table::new(&["team"], ["before", "after", "change in points", "95% interval"]);
        for (team, before) in base.teams() {
            let (after, change) =
                (self.summary.wins(team.id), &self.changes[usize::from(team.id.0)]);
            let points = |share: f64| format!("{:+.1}", 100.0 * share);
            let span =
                format!("{} to {}", points(change.interval.low), points(change.interval.high));
            let rates = [before, after].map(|wins| percent(wins.win_rate));
            let cells =
                [team.name.clone()].into_iter().chain(rates).chain([points(change.change), span]);
            table.push(Some(team.id), 0.0, cells);
        }
        table
    }

    pub(super) fn characters_table(&self, base: &Summary) -> Table {
        base.standings.breakdown.changes(&self.summary.standings.breakdown)
    }
}

impl fmt::Display for Study {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let summary = &self.summary;
        writeln!(
            f,
            "{}: {}\n\n{}",
            printable(&self.scenario),
            self.method(),
            summary.wins_table()
        )?;
        write!(f, "In the mean fight:\n\n{}", summary.standings.breakdown)?;
        write!(f, "{}\n{}", self.remarks().join("\n"), summary.verdict())?;
        if let Some(it) = &self.comparison {
            write!(f, "\n\n{}:\n\n{}\n", it.title(), it.wins_table(summary))?;
            match it.characters_table(summary) {
                table if table.rows.is_empty() => writeln!(f, "No character's figures changed.")?,
                table => writeln!(f, "{table}")?,
            }
            write!(f, "{}", it.summary.verdict())?;
        }
        if let Some(sweep) = &self.sweep {
            write!(f, "\n\n{}", sweep.table(summary).to_string().trim_end())?;
            self.even.iter().try_for_each(|even| write!(f, "\n\n{}", even.verdict(sweep)))?;
        }
        Ok(())
    }
}
