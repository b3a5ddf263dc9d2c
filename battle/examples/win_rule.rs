//! King of the hill: a rule of a game's own that ends the fight.
//!
//! Run it with `cargo run -p retick-battle --example win_rule`.

use std::error::Error;

use retick::prelude::*;
use retick_battle::crowd::Position;
use retick_battle::data::Outcome;
use retick_battle::math::Vec2;
use retick_battle::{Avatar, Battle, BattleCommands, BattleState, Command, Loader, Statuses};
use retick_rewind::{Action, Input, PlayerId};

#[cfg(test)]
mod common;

const HILL: Vec2 = Vec2::new(12.5, 4.5);

// The rule begins here. The players win once their heroes have held the hill for two seconds on end.
type Heroes<'w> = Query<'w, (&'static Position, &'static Statuses), With<Avatar>>;

fn hold_the_hill(heroes: Heroes, time: Res<Time>, mut held: Local<f32>, mut commands: Commands) {
    let is_held = heroes.iter().any(|(at, hero)| hero.is_alive() && at.0.distance(HILL) < 2.0);
    *held = if is_held { *held + time.delta_seconds() } else { 0.0 };
    if *held >= 2.0 {
        commands.set_outcome(Outcome::Win);
    }
}

fn install(battle: &mut Battle) -> Result<(), retick::ScheduleError> {
    battle.schedule_mut().add_after("objectives", "hold_the_hill", hold_the_hill.confirmed_only())
}
// The rule ends here.

const FIELD: &str = r#"
map = { width = 16, height = 9 }
team = [{ name = "party" }]
players = { present = 1, seat = [{ hero = { character = "warden", team = "party", at = [5.5, 4.5] } }] }
"#;

fn start() -> Result<Battle, Box<dyn Error>> {
    let mut battle = Loader::new().parse("hill.toml", FIELD)?.start()?;
    install(&mut battle)?;
    Ok(battle)
}

/// Four seconds of inputs, in which the hero walks to each point from its tick on.
fn walk(legs: &[(usize, Vec2)]) -> Vec<Vec<Input<Command>>> {
    let mut inputs = vec![vec![]; 240];
    for &(tick, to) in legs {
        inputs[tick].push(Input { player: PlayerId(0), action: Action::Play(Command::MoveTo(to)) });
    }
    inputs
}

/// The tick in which the fight is won, if it is.
fn play(inputs: &[Vec<Input<Command>>]) -> Result<Option<u64>, Box<dyn Error>> {
    let mut battle = start()?;
    for inputs in inputs {
        battle.step(inputs)?;
        if battle.state() == BattleState::Won {
            return Ok(Some(battle.world().tick().0));
        }
    }
    Ok(None)
}

fn main() -> Result<(), Box<dyn Error>> {
    let tick = play(&walk(&[(0, HILL)]))?.ok_or("the hill was not held")?;
    println!("The fight was won in tick {tick}.");
    Ok(())
}

#[test]
fn a_hero_wins_by_holding_the_hill_and_not_by_visiting_it() {
    // The hill's edge is a second's walk away.
    let stay = walk(&[(0, HILL)]);
    let tick = play(&stay).unwrap().unwrap();
    assert!((178..=186).contains(&tick), "won in tick {tick}");
    assert_eq!(play(&walk(&[(0, HILL), (120, Vec2::new(5.5, 4.5))])).unwrap(), None);
    common::assert_rewinds(start, &stay);
}
