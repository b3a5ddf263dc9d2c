use coins::terminal::Terminal;
use coins::{Coins, Outcome};
use retick_rewind::{Action, Game, Input, PlayerId, Recording, Rewinder, SessionBuilder};

fn main() -> Outcome<()> {
    // The player enters before the session begins, so that no rewind can undo that.
    let mut game = Coins::new()?;
    let action = Action::Enter { name: "Ann".into(), data: Vec::new() };
    game.step(&[Input { player: PlayerId(0), action }])?;

    let mut session = SessionBuilder::new().rewinder(Rewinder::new()).start(game)?;
    session.start_recording("coins.replay", Recording::inputs())?;

    let mut terminal = Terminal::open();
    while terminal.frame(&mut session)? {}

    if session.is_rewinding() {
        session.stop_rewind()?;
    }
    session.finish_recording()?;
    println!("\nchecksum {}", session.world().checksum());
    Ok(())
}
