//! The page's charts, as inline SVG.

use std::fmt::{self, Formatter};

use super::{Page, text};
use crate::balance::study::Sweep;
use crate::balance::summary::{FightResult, Lengths, Wins};
use crate::table::number;

const WIDTH: f64 = 880.0;
/// The room for the labels of the axes.
const LEFT: f64 = 48.0;
const RIGHT: f64 = 28.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 26.0;
const QUARTERS: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
const BINS: usize = 30;
/// The least share of an axis between two of its labels.
const LABEL_ROOM: f64 = 0.07;

/// The inside of a chart, on which a place is given as shares of its width and its height.
#[derive(Clone, Copy)]
struct Plot {
    height: f64,
}

impl Plot {
    fn open(f: &mut Formatter<'_>, height: f64, label: &str) -> Result<Self, fmt::Error> {
        let whole = TOP + height + BOTTOM;
        writeln!(f, r#"<svg viewBox="0 0 {WIDTH} {whole}" role="img" aria-label="{label}">"#)?;
        Ok(Self { height })
    }

    fn x(self, share: f64) -> f64 {
        LEFT + share * (WIDTH - LEFT - RIGHT)
    }

    fn y(self, share: f64) -> f64 {
        TOP + (1.0 - share) * self.height
    }

    fn line(self, f: &mut Formatter<'_>, from: [f64; 2], to: [f64; 2], style: &str) -> fmt::Result {
        let [x1, y1, x2, y2] = [self.x(from[0]), self.y(from[1]), self.x(to[0]), self.y(to[1])];
        writeln!(f, r#"<line x1="{x1:.1}" y1="{y1:.1}" x2="{x2:.1}" y2="{y2:.1}" {style}/>"#)
    }

    fn block(self, f: &mut Formatter<'_>, from: [f64; 2], to: [f64; 2], fill: &str) -> fmt::Result {
        let [x, y] = [self.x(from[0]), self.y(to[1])];
        let [width, height] = [self.x(to[0]) - x, self.y(from[1]) - y];
        let size = format_args!(r#"width="{width:.1}" height="{height:.1}""#);
        writeln!(f, r#"<rect x="{x:.1}" y="{y:.1}" {size} fill="{fill}"/>"#)
    }

    fn label_below(self, f: &mut Formatter<'_>, share: f64, label: &str) -> fmt::Result {
        let (x, y) = (self.x(share), self.y(0.0) + 19.0);
        writeln!(f, r#"<text x="{x:.1}" y="{y:.1}" text-anchor="middle">{}</text>"#, text(label))
    }

    fn level(self, f: &mut Formatter<'_>, share: f64, label: &str, style: &str) -> fmt::Result {
        self.line(f, [0.0, share], [1.0, share], style)?;
        let (x, y) = (LEFT - 8.0, self.y(share) + 4.0);
        writeln!(f, r#"<text x="{x:.1}" y="{y:.1}" text-anchor="end">{label}</text>"#)
    }
}

/// The line at an even fight stands out.
fn rule(share: f64) -> &'static str {
    if share == 0.5 { r#"class="half""# } else { r#"class="grid""# }
}

impl Page<'_> {
    /// A bar for each team, with a whisker for its interval.
    pub(super) fn win_rates(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let teams = Vec::from_iter(self.study.summary.teams());
        let band = 1.0 / teams.len() as f64;
        let plot = Plot::open(f, 38.0 * teams.len() as f64, "The win rate of each team")?;
        for share in QUARTERS {
            plot.line(f, [share, 0.0], [share, 1.0], rule(share))?;
            plot.label_below(f, share, &format!("{}%", 100.0 * share))?;
        }
        for (row, (team, Wins { win_rate, interval, .. })) in teams.into_iter().enumerate() {
            let at = |offset: f64| 1.0 - (row as f64 + 0.5 - offset) * band;
            plot.block(f, [0.0, at(-0.3)], [win_rate, at(0.3)], &self.colour(Some(team.id)))?;
            let whisker = r##"stroke="#f4f6fb" stroke-width="2""##;
            plot.line(f, [interval.low, at(0.0)], [interval.high, at(0.0)], whisker)?;
            for end in [interval.low, interval.high] {
                plot.line(f, [end, at(-0.15)], [end, at(0.15)], whisker)?;
            }
        }
        writeln!(f, "</svg>")
    }

    /// A line for each team, in the band of its interval.
    pub(super) fn sweep(&self, f: &mut Formatter<'_>, Sweep { points, .. }: &Sweep) -> fmt::Result {
        let plot = Plot::open(f, 240.0, "The win rate of each team at each value")?;
        for share in QUARTERS {
            plot.level(f, share, &format!("{}%", 100.0 * share), rule(share))?;
        }
        // Names, and numbers in no order, stand evenly apart.
        let values = points.iter().map(|point| point.value).collect::<Option<Vec<f64>>>();
        let values = values.filter(|values| values.is_sorted_by(|a, b| a < b));
        let values = values.unwrap_or_else(|| (0..points.len()).map(|at| at as f64).collect());
        let (first, last) = (values[0], values[values.len() - 1]);
        let along = || values.iter().map(|value| (value - first) / (last - first)).zip(points);
        let mut free_from = 0.0;
        for (share, point) in along() {
            if share >= free_from {
                plot.label_below(
                    f,
                    share,
                    &String::from_iter(retick::printable(&point.text).chars().take(10)),
                )?;
                free_from = share + LABEL_ROOM;
            }
        }
        for (team, _) in self.study.summary.teams() {
            let colour = self.colour(Some(team.id));
            let places = |of: fn(Wins) -> f64| {
                along()
                    .map(move |(share, it)| [plot.x(share), plot.y(of(it.summary.wins(team.id)))])
            };
            let pair = |[x, y]: [f64; 2]| format!("{x:.1},{y:.1} ");
            let band = places(|it| it.interval.low).chain(places(|it| it.interval.high).rev());
            let [band, line]: [String; 2] =
                [band.map(pair).collect(), places(|it| it.win_rate).map(pair).collect()];
            writeln!(f, r#"<polygon points="{band}" fill="{colour}" opacity="0.18"/>"#)?;
            writeln!(
                f,
                r#"<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>"#
            )?;
            for [x, y] in places(|it| it.win_rate) {
                writeln!(f, r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" fill="{colour}"/>"#)?;
            }
        }
        writeln!(f, "</svg>")
    }

    /// A histogram, stacked by winner.
    pub(super) fn lengths(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (summary, plot) = (&self.study.summary, Plot::open(f, 160.0, "The fights by length")?);
        let Lengths { min, max, .. } = summary.seconds;
        let (first, span) = (min.floor(), (max.ceil() - min.floor()).max(1.0));
        let teams = Vec::from_iter(summary.teams().map(|(team, _)| team));
        let mut bins = vec![vec![0.0; teams.len() + 1]; BINS];
        for FightResult { seconds, winners, .. } in &self.study.results {
            let bin = (((seconds - first) / span * BINS as f64) as usize).min(BINS - 1);
            let winner = teams.iter().position(|team| winners.contains(&team.name));
            bins[bin][winner.unwrap_or(teams.len())] += 1.0;
        }
        let tallest = bins.iter().map(|bin| bin.iter().sum::<f64>()).fold(1.0, f64::max);
        plot.level(f, 0.0, "0", rule(0.0))?;
        plot.level(f, 1.0, &number(tallest), rule(1.0))?;
        for (bin, counts) in bins.iter().enumerate() {
            let [left, right] = [0.05, 0.95].map(|edge| (bin as f64 + edge) / BINS as f64);
            let mut below = 0.0;
            for (winner, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
                let colour = self.colour(teams.get(winner).map(|team| team.id));
                plot.block(f, [left, below], [right, below + count / tallest], &colour)?;
                below += count / tallest;
            }
        }
        for share in (0..=5).map(|fifth| f64::from(fifth) / 5.0) {
            plot.label_below(f, share, &number(first + share * span))?;
        }
        writeln!(f, "</svg>")
    }
}
