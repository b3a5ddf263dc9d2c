//! `--csv`: a row for each team, character and skill of each series.

use super::study::Study;
use super::summary::Summary;
use crate::failure::Failure;
use crate::totals::{Figure, Figures};

/// Without this mark, Excel reads a file in the machine's own code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";
const NAMES: [&str; 6] = ["case", "value", "level", "team", "id", "name"];
const OF_TEAMS: [&str; 7] = ["fights", "wins", "win_rate", "low", "high", "draws", "seconds"];

pub(crate) fn csv(study: &Study) -> Result<Vec<u8>, Failure> {
    let mut out = csv::Writer::from_writer(Vec::from(BYTE_ORDER_MARK));
    out.write_record(NAMES.into_iter().chain(OF_TEAMS).chain(Figure::ALL.map(Figure::name)))?;
    write(&mut out, ["base".to_owned(), String::new()], &study.summary)?;
    if let Some(comparison) = &study.comparison {
        let tables = as_text(&comparison.tables.to_string_lossy());
        write(&mut out, ["tables".to_owned(), tables], &comparison.summary)?;
    }
    for (sweep, point) in study.sweep.iter().flat_map(|it| it.points.iter().map(move |at| (it, at)))
    {
        let value = point.value.map_or_else(|| as_text(&point.text), |value| value.to_string());
        write(&mut out, [as_text(&sweep.cell), value], &point.summary)?;
    }
    Ok(out.into_inner().map_err(csv::IntoInnerError::into_error)?)
}

fn write(out: &mut csv::Writer<Vec<u8>>, case: [String; 2], summary: &Summary) -> csv::Result<()> {
    let mut row = |names: [&str; 4], of_team: Option<[f64; 7]>, figures: &Figures| {
        let of_team = (0..OF_TEAMS.len()).map(|column| Some(of_team?[column]));
        let numbers = of_team.chain(Figure::ALL.map(|figure| figures.get(figure)));
        let numbers =
            numbers.map(|it| it.map_or(String::new(), |it| ((it * 1e4).round() / 1e4).to_string()));
        out.write_record(case.iter().cloned().chain(names.map(as_text)).chain(numbers))
    };
    for (team, wins) in summary.teams() {
        let [fights, won, draws] = [summary.fights, wins.wins, summary.draws].map(f64::from);
        let (interval, seconds) = (wins.interval, summary.seconds.mean);
        let of_team = [fights, won, wins.win_rate, interval.low, interval.high, draws, seconds];
        row(["team", &team.name, &team.name, &team.name], Some(of_team), &team.figures)?;
        for (level, parts) in [("character", &team.characters), ("skill", &team.skills)] {
            for part in parts {
                row([level, &team.name, &part.id, &part.name], None, &part.figures)?;
            }
        }
    }
    Ok(())
}

/// A spreadsheet runs a cell that starts as a formula does, unless an apostrophe comes first.
fn as_text(name: &str) -> String {
    let name = retick::printable(name);
    let is_formula = name.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { format!("'{name}") } else { name }
}
