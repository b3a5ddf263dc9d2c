//! `--html`: one page that needs no other file, and runs no script.

#![allow(clippy::disallowed_methods, reason = "nothing that is drawn goes back into a fight")]

mod charts;

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use retick_battle::data::TeamId;

use super::study::Study;
use crate::scene::palette::{Colour, GREY, Teams};
use crate::table::Table;

const STYLE: &str = include_str!("page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub(crate) fn page(study: &Study) -> String {
    Page { study, teams: Teams::of(&study.series.setup.scenario) }.to_string()
}

/// Every name goes through this, and only ever between tags.
fn text(text: &str) -> Cow<'_, str> {
    html_escape::encode_text(text)
}

struct Page<'a> {
    study: &'a Study,
    teams: Teams,
}

impl Page<'_> {
    /// A team's colour, or that of a draw.
    fn colour(&self, team: Option<TeamId>) -> String {
        let Colour([red, green, blue, _]) = team.map_or(GREY, |team| self.teams.colour(team, None));
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    fn dot(&self, team: Option<TeamId>) -> String {
        format!(r#"<span class="dot" style="background:{}"></span>"#, self.colour(team))
    }

    fn legend(&self, f: &mut Formatter<'_>, with_draws: bool) -> fmt::Result {
        let teams = self.study.summary.teams().map(|(team, _)| (Some(team.id), &*team.name));
        write!(f, "<p>")?;
        for (team, name) in teams.chain(with_draws.then_some((None, "a draw"))) {
            let name = retick::printable(name);
            write!(f, r#"<span class="key">{}{}</span> "#, self.dot(team), text(&name))?;
        }
        writeln!(f, "</p>")
    }

    /// `bars` is the heading of a column of bars, if there is to be one.
    fn table(&self, f: &mut Formatter<'_>, table: &Table, bars: Option<&str>) -> fmt::Result {
        let class = |column| if column < table.names { r#" class="name""# } else { "" };
        write!(f, "<table><tr>")?;
        for (column, name) in table.header.iter().enumerate() {
            write!(f, "<th{}>{}</th>", class(column), text(name))?;
        }
        bars.iter().try_for_each(|heading| write!(f, r#"<th class="bar">{heading}</th>"#))?;
        let longest = table.rows.iter().map(|row| row.bar).fold(f64::MIN_POSITIVE, f64::max);
        for row in &table.rows {
            write!(f, "</tr>\n<tr>")?;
            for (column, cell) in row.cells.iter().enumerate() {
                let dot = if column == 0 && row.team.is_some() {
                    self.dot(row.team)
                } else {
                    String::new()
                };
                write!(f, "<td{}>{dot}{}</td>", class(column), text(cell))?;
            }
            if bars.is_some() {
                let (width, colour) = (100.0 * row.bar / longest, self.colour(row.team));
                write!(
                    f,
                    r#"<td class="bar"><div style="width:{width:.1}%;background:{colour}"></div></td>"#
                )?;
            }
        }
        writeln!(f, "</tr></table>")
    }
}

fn section(
    f: &mut Formatter<'_>,
    title: &str,
    body: impl FnOnce(&mut Formatter<'_>) -> fmt::Result,
) -> fmt::Result {
    writeln!(f, "<section><h2>{}</h2>", text(&retick::printable(title)))?;
    body(f)?;
    writeln!(f, "</section>")
}

fn verdict(f: &mut Formatter<'_>, sentence: &str) -> fmt::Result {
    writeln!(f, r#"<p class="verdict">{}</p>"#, text(sentence))
}

impl Display for Page<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (study, summary) = (self.study, &self.study.summary);
        let name = retick::printable(&study.scenario);
        writeln!(f, r#"<!doctype html><html lang="en"><head><meta charset="utf-8">"#)?;
        writeln!(f, r#"<meta http-equiv="Content-Security-Policy" content="{POLICY}">"#)?;
        writeln!(f, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
        writeln!(f, "<title>The balance of {}</title>\n<style>\n{STYLE}</style>", text(&name))?;
        writeln!(f, "</head><body><main><h1>{}</h1><p>{}</p>", text(&name), text(&study.method()))?;
        section(f, "Win rates", |f| {
            verdict(f, &summary.verdict())?;
            self.win_rates(f)?;
            self.table(f, &summary.wins_table(), None)
        })?;
        if let Some(sweep) = &study.sweep {
            section(f, &format!("Win rates by {}", sweep.cell), |f| {
                study.even.iter().try_for_each(|even| verdict(f, &even.verdict(sweep)))?;
                self.sweep(f, sweep)?;
                self.legend(f, false)?;
                self.table(f, &sweep.table(summary), None)
            })?;
        }
        if let Some(comparison) = &study.comparison {
            section(f, &comparison.title(), |f| {
                verdict(f, &comparison.summary.verdict())?;
                self.table(f, &comparison.wins_table(summary), None)?;
                let changed =
                    Some(comparison.characters_table(summary)).filter(|it| !it.rows.is_empty());
                changed.iter().try_for_each(|table| self.table(f, table, None))
            })?;
        }
        section(f, "Fights by their length in seconds, and their winner", |f| {
            self.lengths(f)?;
            self.legend(f, summary.draws > 0)?;
            study
                .remarks()
                .iter()
                .try_for_each(|it| writeln!(f, "<p>{}</p>", text(&it.replace('`', ""))))
        })?;
        for (title, table) in summary.standings.breakdown.tables() {
            let title = format!("{title}, in the mean fight");
            section(f, &title, |f| self.table(f, &table, Some("damage")))?;
        }
        writeln!(f, "</main></body></html>")
    }
}
