//! Fights that cannot work, though their files have no mistake.
//!
//! What the tables and the map make certain is reasoned out, and a short trial finds the rest. In
//! doubt nothing is said. A game's own systems may make any of it work, so all of it is warnings.

#![allow(clippy::disallowed_methods, reason = "no finding goes back into a fight")]

mod arms;
mod finding;
mod forces;
mod goals;
mod objectives;
mod prospects;
mod skills;
mod stalls;
mod trial;
mod ways;

use std::error::Error;
use std::path::Path;

use retick_battle::{Problems, Setup, TableFiles};

use finding::{Finding, locate};
use forces::Forces;
use ways::Ways;

/// The rows that cannot work in any scenario. `path` is where the tables were read from.
pub(crate) fn of_tables(files: &TableFiles, path: &Path) -> Problems {
    locate(skills::check(&files.tables), &files.tables, &files.origins, None, path)
}

/// What needs no trial. `path` is the scenario's.
pub(crate) fn certain(setup: &Setup, path: &Path) -> Problems {
    locate(reason(setup), &setup.tables, &setup.origins, Some(&setup.map), path)
}

/// All that can be found. A trial of a fight that is known to be broken would only tell of that again.
pub(crate) fn with_trial(setup: &Setup, path: &Path) -> Result<Problems, Box<dyn Error>> {
    let certain = reason(setup);
    let findings = if certain.is_empty() { trial::check(setup)? } else { certain };
    Ok(locate(findings, &setup.tables, &setup.origins, Some(&setup.map), path))
}

fn reason(setup: &Setup) -> Vec<Finding> {
    let (forces, ways) = (&Forces::of(setup), &Ways::new(&setup.map));
    let mut of_rows = skills::check(&setup.tables);
    forces.keep_used(&setup.tables, &mut of_rows);
    [of_rows, goals::check(setup, forces, ways), objectives::check(setup, forces, ways)].concat()
}
