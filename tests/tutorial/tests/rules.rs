use coins::{Coins, Outcome, Runner, Steer};
use retick_rewind::{Action, Game, Input, PlayerId, Verifier};

#[test]
fn a_runner_who_sweeps_the_track_scores_and_every_tick_can_be_rolled_back() -> Outcome<()> {
    let (mut game, mut verifier) = (Coins::new()?, Verifier::new(8));
    for tick in 0..600 {
        let action = match tick {
            0 => Some(Action::Enter { name: "Ann".into(), data: Vec::new() }),
            200 => Some(Action::Play(Steer::Left)),
            350 => Some(Action::Play(Steer::Right)),
            _ => None,
        };
        let input = action.map(|action| Input { player: PlayerId(0), action });
        verifier.step(&mut game, input.as_slice())?;
    }
    assert!(game.world().query::<&Runner>().single()?.score >= 5);
    Ok(())
}
