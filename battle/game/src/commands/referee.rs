//! `retick referee`

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt;
use std::path::PathBuf;

use clap::value_parser;
use retick_battle::{Battle, BattleState, Loader, built_in_scenarios};
use retick_net::api::Setup;
use retick_net::referee::{Judge, Referee, RefereeConfig};
use retick_net::{limits, relay::Archive};
use serde::Serialize;
use serde_json::json;

use crate::console::Console;
use crate::failure::Failure;
use crate::online::GAME_TYPE;
use crate::service::{Signals, require_secret};

/// Follow a server's fights, settle their desyncs and report their results, until Ctrl-C or SIGTERM
///
/// It simulates each match of a built-in scenario, or of one given with --scenario, and keeps its
/// replay and its result. It needs the server's secret, from --secret-file or RETICK_SECRET.
#[derive(clap::Args)]
#[command(after_help = "Example:
  retick referee --hall http://127.0.0.1:7700 --secret-file secret.txt \\
    --webhook http://127.0.0.1:8000/results")]
pub(crate) struct Args {
    /// The hall's address, or several with commas between
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:7700")]
    hall: String,
    /// A file that holds the server's secret
    #[arg(long, value_name = "FILE")]
    secret_file: Option<PathBuf>,
    /// Post each result here, signed with the secret, until it is taken
    #[arg(long, value_name = "URL")]
    webhook: Option<String>,
    /// The folder for each match's replay and result
    #[arg(long, value_name = "DIR", default_value = "replays")]
    record: PathBuf,
    /// Begin no replay while the files in that folder take this much. Nothing is deleted
    #[arg(long, value_name = "MIB", default_value_t = (Archive::REPLAY_BUDGET >> 20) as u32)]
    record_budget: u32,
    /// A scenario of your own, as a TOML file or a packed file. Give it once for each
    #[arg(long, value_name = "FILE")]
    scenario: Vec<PathBuf>,
    /// A folder of tables, or a workbook, to use instead of each scenario's
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// The most matches at once
    #[arg(long, value_name = "N", default_value_t = 64)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(limits::REFEREE_MATCHES)))]
    max_matches: u32,
    /// Leave out a match whose players ask for more units than this
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    max_units: u32,
}

#[derive(Serialize)]
struct Refereeing {
    hall: String,
    scenarios: Vec<String>,
}

struct Fights {
    loader: Loader,
    /// What to load for each name. A room only chooses among these, so it can name no file.
    scenarios: BTreeMap<String, PathBuf>,
    max_units: u32,
}

impl Judge for Fights {
    type Game = Battle;

    fn build(&self, setup: &Setup) -> Result<Battle, Box<dyn Error>> {
        let property = |name| setup.properties.get(name);
        let name = property("scenario").ok_or("it names no scenario")?;
        let scenario =
            self.scenarios.get(name).ok_or_else(|| format!("no --scenario is named {name:?}"))?;
        let mut loader = self.loader.clone();
        if let Some(seed) = property("seed") {
            loader = loader.seed(seed.parse()?);
        }
        match property("units").map(|units| units.parse()).transpose()? {
            Some(units) if units > self.max_units => return Err("it is past --max-units".into()),
            Some(units) => loader = loader.units(units),
            None => {}
        }
        Ok(loader.load(scenario)?.start()?)
    }

    fn is_decided(&self, battle: &Battle) -> bool {
        matches!(battle.state(), BattleState::Won | BattleState::Lost)
    }

    fn outcome(&self, battle: &Battle) -> serde_json::Value {
        let state = match battle.state() {
            BattleState::Won => "won",
            BattleState::Lost => "lost",
            _ => "undecided",
        };
        let teams = battle.scenario().teams.iter().enumerate().map(|(index, team)| {
            let alive = battle.units().filter(|u| u.is_alive() && usize::from(u.team().0) == index);
            json!({ "name": team.name, "alive": alive.count() })
        });
        let objectives =
            battle.objectives().map(|(it, met)| json!({ "name": it.name, "met": met }));
        json!({
            "state": state,
            "teams": Vec::from_iter(teams),
            "objectives": Vec::from_iter(objectives),
            "kills": battle.statistics().kills,
        })
    }
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let secret = require_secret(args.secret_file.as_deref())?;
    let loader = args.tables.into_iter().fold(Loader::new(), Loader::tables);
    let mut scenarios: BTreeMap<_, _> =
        built_in_scenarios().map(|name| (name.to_owned(), PathBuf::from(name))).collect();
    for path in args.scenario {
        let setup = loader.load(&path)?;
        console.warn(&setup.warnings);
        scenarios.insert(setup.scenario.name, path);
    }
    let report = Refereeing { hall: args.hall, scenarios: scenarios.keys().cloned().collect() };
    let mut config = RefereeConfig::new(&report.hall, secret, GAME_TYPE, args.record);
    (config.webhook, config.max_matches) = (args.webhook, args.max_matches);
    config.replay_budget = u64::from(args.record_budget) << 20;
    let signals = Signals::catch()?;
    let referee = Referee::start(config, Fights { loader, scenarios, max_units: args.max_units })?;
    console.report(&report)?;
    signals.wait(|| referee.is_running())
}

impl fmt::Display for Refereeing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Refereeing at {}: {}.", self.hall, self.scenarios.join(", "))
    }
}
