use coins::terminal::Terminal;
use coins::{Coins, Outcome};
use retick_rewind::{PlayState, Player, Replay, Session};

fn main() -> Outcome<()> {
    let player = Player::new(Replay::open("coins.replay")?, Coins::new()?)?;
    let mut session = Session::from_replay(player);
    session.set_speed(2.0)?;

    // A replay pauses at its end.
    let mut terminal = Terminal::open();
    while terminal.frame(&mut session)? && session.play_state() != PlayState::Paused {}

    println!("\nchecksum {}", session.world().checksum());
    Ok(())
}
