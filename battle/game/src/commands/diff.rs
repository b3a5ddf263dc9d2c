//! `retick diff`

use std::fmt;
use std::path::{Path, PathBuf};

use retick::{Difference, SaveError};
use serde::{Serialize, Serializer};

use crate::console::{Console, count};
use crate::failure::Failure;

/// Name the entities, components and fields in which two saves differ; the status is 1 if they do
#[derive(clap::Args)]
#[command(after_help = "Example:\n  retick run brawl --ticks 100 --save a.save\n  \
                        retick run brawl --ticks 101 --save b.save\n  retick diff a.save b.save")]
pub(crate) struct Args {
    /// A save of any game on the Retick engine
    #[arg(value_name = "A")]
    first: PathBuf,
    /// The save to compare it with
    #[arg(value_name = "B")]
    second: PathBuf,
    /// The most differences to list
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    limit: u32,
}

#[derive(Serialize)]
struct Compared {
    same: bool,
    #[serde(serialize_with = "as_rows")]
    differences: Vec<Difference>,
    /// Whether there are more than were listed.
    more: bool,
}

fn as_rows<S: Serializer>(differences: &[Difference], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(differences.iter().map(|difference| {
        serde_json::json!({
            "kind": difference.kind.to_string(),
            "entity": difference.entity.map(|entity| entity.to_string()),
            "id": difference.entity.map(|entity| entity.to_bits()),
            "name": difference.name,
            "path": difference.path,
            "a": difference.first,
            "b": difference.second,
        })
    }))
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    retick::read_save(path).map_err(|error| match error {
        SaveError::File { .. } => error.into(),
        _ => Failure::file(path, error),
    })
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let (first, second, limit) = (read(&args.first)?, read(&args.second)?, args.limit as usize);
    let mut differences = retick::diff(&first, &second, limit + 1).map_err(|error| {
        let first_is_bad = retick::diff(&first, &first, 0).is_err();
        Failure::file(if first_is_bad { &args.first } else { &args.second }, error)
    })?;
    let (same, more) = (differences.is_empty(), differences.len() > limit);
    differences.truncate(limit);
    let found = count(differences.len(), "place");
    console.report(&Compared { same, differences, more })?;
    match (same, more) {
        (true, _) => Ok(()),
        (false, false) => Err(Failure::Failed(format!("the saves differ in {found}"))),
        (false, true) => Err(Failure::Failed(format!(
            "the saves differ in more than {found}; --limit lists more"
        ))),
    }
}

impl fmt::Display for Compared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.differences.iter().map(Difference::to_string).collect();
        f.write_str(&if self.same {
            "the saves hold the same state".into()
        } else {
            lines.join("\n")
        })
    }
}
