//! The check that every example's test ends with. It suits any game.

use std::error::Error;

use retick_rewind::{Game, History, Input, Verifier};

/// Plays a game with one list of inputs for each tick, under a [`Verifier`]. Then it plays the
/// second half again, from a save in a new game and from a rollback, and expects the same end.
pub(crate) fn assert_rewinds<G: Game>(
    start: impl Fn() -> Result<G, Box<dyn Error>>,
    inputs: &[Vec<Input<G::Input>>],
) {
    let (mut game, mut verifier) = (start().unwrap(), Verifier::new(2).with_cache_drops(1));
    let mut verify = |game: &mut G, inputs: &[Vec<_>]| {
        inputs.iter().for_each(|inputs| _ = verifier.step(game, inputs).unwrap());
    };
    let (first_half, second_half) = inputs.split_at(inputs.len() / 2);
    verify(&mut game, first_half);
    let (middle, save) = (game.world().tick(), game.world().save().unwrap());
    let mut history = History::new(1);
    history.record(game.world()).unwrap();
    verify(&mut game, second_half);
    let end = game.world().checksum();

    let mut loaded = start().unwrap();
    loaded.world_mut().load(&save).unwrap();
    history.restore(game.world_mut(), middle).unwrap();
    for (mut game, origin) in [(loaded, "a save"), (game, "a rollback")] {
        second_half.iter().for_each(|inputs| game.step(inputs).unwrap());
        assert_eq!(game.world().checksum(), end, "the game ends differently after {origin}");
    }
}
