use std::io::{Write, stdin, stdout};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::{Duration, Instant};

use retick::prelude::*;
use retick_rewind::{Rewind, Session};

use crate::{Coin, Coins, Outcome, Position, Runner, Steer, TRACK};

/// One line of text, such as `|..o..A....| tick 90 A:2`.
pub fn draw(world: &World) -> String {
    let mut track = ['.'; TRACK as usize];
    for position in world.query_filtered::<&Position, With<Coin>>() {
        track[position.0 as usize] = 'o';
    }
    let mut scores = String::new();
    for (position, runner) in world.query::<(&Position, &Runner)>() {
        let letter = char::from(b'A' + (runner.owner.0 % 26) as u8);
        track[position.0 as usize] = letter;
        scores += &format!(" {letter}:{}", runner.score);
    }
    format!("|{}| tick {}{scores}", String::from_iter(track), world.tick())
}

pub struct Terminal {
    lines: Receiver<String>,
    last_frame: Instant,
}

impl Terminal {
    pub fn open() -> Self {
        // Reading a line waits for Enter, so it needs a thread of its own.
        let (sender, lines) = channel();
        thread::spawn(move || {
            stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { lines, last_frame: Instant::now() }
    }

    /// Plays one frame, and returns false if the player has quit.
    pub fn frame(&mut self, session: &mut Session<Coins>) -> Outcome<bool> {
        for line in self.lines.try_iter() {
            let answer = match line.trim() {
                "a" => session.send(Steer::Left),
                "d" => session.send(Steer::Right),
                "r" => session.start_rewind(Rewind::world().back(Duration::from_secs(2))),
                "q" => return Ok(false),
                _ => Ok(()),
            };
            if let Err(refusal) = answer {
                println!("{refusal}");
            }
        }

        let now = Instant::now();
        session.advance(now - self.last_frame)?;
        self.last_frame = now;

        print!("\r{}   ", draw(session.world()));
        stdout().flush()?;
        thread::sleep(Duration::from_millis(16));
        Ok(true)
    }
}
