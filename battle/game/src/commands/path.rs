//! `retick path`

use std::fmt;
use std::path::PathBuf;

use retick_battle::data::limits::RADIUS;
use retick_battle::map::{MapFile, PathProblem};
use retick_battle::nav::PathFinder;
use serde::Serialize;

use crate::console::Console;
use crate::failure::Failure;

/// Print the length of the shortest path for each row of a Moving AI scenario, or `none`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  retick path Berlin_0_256.map Berlin_0_256.map.scen")]
pub(crate) struct Args {
    /// A Moving AI .map file or a Tiled .tmx file
    map: PathBuf,
    /// A Moving AI .scen file, with a start and a goal in each row
    scen: PathBuf,
    /// The layer of a Tiled map that holds its walls [default: collision]
    #[arg(long, value_name = "NAME")]
    collision_layer: Option<String>,
    /// The radius of the unit, in cells. Over 0.5, a start or a goal is the unit's top left cell
    #[arg(long, value_name = "CELLS", default_value_t = 0.5, value_parser = radius)]
    radius: f32,
}

fn radius(text: &str) -> Result<f32, String> {
    let valid = text.parse().ok().filter(|radius| (0.0..=RADIUS).contains(radius));
    valid.ok_or_else(|| format!("expected a number from 0 to {RADIUS}"))
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let MapFile { map, warnings, .. } = MapFile::load(&args.map, args.collision_layer.as_deref())?;
    warnings.iter().for_each(|warning| console.note(format_args!("warning: {warning}")));
    let problems = PathProblem::load(&args.scen, &map)?;
    let mut finder = PathFinder::new(map.walls(), args.radius);
    let lengths = problems.iter().map(|row| finder.search(row.start, row.goal)).collect();
    console.report(&Lengths { lengths })
}

#[derive(Serialize)]
struct Lengths {
    lengths: Vec<Option<f64>>,
}

impl fmt::Display for Lengths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (row, length) in self.lengths.iter().enumerate() {
            let separator = if row == 0 { "" } else { "\n" };
            match length {
                Some(length) => write!(f, "{separator}{length:.6}")?,
                None => write!(f, "{separator}none")?,
            }
        }
        Ok(())
    }
}
