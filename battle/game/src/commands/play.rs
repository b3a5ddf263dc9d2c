//! `retick play`

use std::fmt;

use clap::builder::ArgPredicate;
use retick_battle::BattleState;
use retick_rewind::Replay;
use serde::Serialize;

use crate::console::Console;
use crate::failure::Failure;
use crate::fight::{Access, SetupArgs, WorldArgs, replays};
use crate::online::{self, MatchArgs};
use crate::play::{self, AppState, Launch};

/// Open a window, to play a scenario or a match, or to watch a replay
///
/// The keys are shown in the window. Saving the scenario or one of its tables plays the fight again
/// up to the tick shown, and tells how its totals changed. On closing, it reports where the fight stood.
#[derive(clap::Args)]
#[command(after_help = "Example:
  retick play dungeon
  retick play fight.replay
  retick play --hall http://127.0.0.1:7700")]
#[command(mut_arg("scenario", |scenario| scenario
    .help("A built-in scenario (with --hall, brawl unless named), a TOML file or a replay")
    .default_value_if("hall", ArgPredicate::IsPresent, "brawl")))]
#[command(mut_group("MatchArgs", |flags| flags.requires("hall")))]
pub(crate) struct Args {
    #[command(flatten)]
    setup: SetupArgs,
    #[command(flatten)]
    world: WorldArgs,
    /// Play a match with others, through the hall at this address
    #[arg(long, value_name = "URL", conflicts_with = "world")]
    hall: Option<String>,
    #[command(flatten)]
    matching: MatchArgs,
}

fn open(args: Args, console: &Console) -> Result<AppState, Failure> {
    let Args { mut setup, world, hall, matching } = args;
    let store = world.open(&mut setup, Access::ReadWrite)?;
    let scenario = setup.scenario.clone();
    if let Some(url) = hall {
        let (session, seat) = online::join(&url, &matching, &setup, None, console)?;
        Ok(AppState::online(session, seat))
    } else if Replay::is_replay(&scenario) {
        let (overrides, replay) = (setup.try_into()?, replays::read(&scenario, console)?);
        Ok(AppState::replay(replays::open(&scenario, replay, overrides, &[], console)?))
    } else {
        AppState::local(Launch {
            scenario,
            loader: setup.loader(),
            threads: setup.threads(),
            store,
        })
    }
}

pub(crate) fn run(args: Args, console: &Console) -> Result<(), Failure> {
    play::check_display()?;
    let mut state = open(args, console)?;
    let (shown, closed) = (play::show(&mut state), state.close());
    shown.and(closed)?;
    console.report(&Played::of(&state))
}

#[derive(Serialize)]
struct Played {
    scenario: String,
    ticks: u64,
    outcome: Option<&'static str>,
    hits: u64,
    kills: u64,
    hero: Option<Hero>,
    checksum: String,
}

#[derive(Serialize)]
struct Hero {
    x: f32,
    y: f32,
    health: i32,
}

impl Played {
    fn of(state: &AppState) -> Self {
        let (battle, totals) = (state.battle(), state.battle().statistics());
        let hero = state.hero().map(|hero| {
            let [x, y] = hero.position().to_array();
            Hero { x, y, health: hero.health().current }
        });
        Self {
            scenario: battle.scenario().name.clone(),
            ticks: battle.world().tick().0,
            outcome: match battle.state() {
                BattleState::Won => Some("won"),
                BattleState::Lost => Some("lost"),
                _ => None,
            },
            hits: totals.hits,
            kills: totals.kills,
            hero,
            checksum: battle.world().checksum().to_string(),
        }
    }
}

impl fmt::Display for Played {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { ticks, checksum, .. } = self;
        let (name, outcome) = (self.scenario.escape_debug(), self.outcome.unwrap_or("left"));
        write!(f, "{name}: {outcome}, at tick {ticks} with checksum {checksum}")
    }
}
