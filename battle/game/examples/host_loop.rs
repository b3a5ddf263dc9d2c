//! The whole loop of a game that hosts a battle: inputs, time, events, sprites and a rewind key.
//!
//! It prints where a game would draw, and a script stands in for the keyboard.

use std::error::Error;
use std::time::Duration;

use retick::prelude::*;
use retick_battle::crowd::Position;
use retick_battle::math::Vec2;
use retick_battle::{Battle, BattleEvent, Command, Direction, Loader, Target, Unit};
use retick_rewind::{Delivery, PlayerId, Rewinder, Session, SessionBuilder};

const ME: PlayerId = PlayerId(0);
/// The display has its own rate, which is not the 60 ticks a second of the fight.
const FRAME: Duration = Duration::from_millis(7);

/// What the renderer keeps for a unit. It is not state, so it stays out of the world.
struct Sprite {
    name: String,
}

/// The commands that the keys give in a frame, and whether the rewind key is down.
fn keyboard(frame: u32) -> (Option<Command>, bool) {
    let command = match frame {
        0 => Some(Command::Move(Direction::from_vector(Vec2::X))),
        750 => Some(Command::Stop),
        751..1500 if frame.is_multiple_of(40) => Some(Command::Attack(Target::Ahead)),
        _ => None,
    };
    (command, (1500..2200).contains(&frame))
}

/// Makes a sprite for each new unit, and frees those of units that died or were rewound away.
fn sync(sprites: &mut SideTable<Sprite>, session: &Session<Battle>) -> Result<(), Box<dyn Error>> {
    let (battle, changes) = (session.game(), session.sync::<With<Unit>, _>(sprites));
    for sprite in changes.vanished.into_iter().filter_map(|(_, sprite)| sprite) {
        println!("  free the sprite of {}", sprite.name);
    }
    for unit in changes.appeared.into_iter().filter_map(|entity| battle.unit(entity)) {
        println!("  make a sprite for {}", unit.nickname());
        let sprite = Sprite { name: unit.nickname().to_owned() };
        sprites.insert(battle.world(), unit.id(), sprite)?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let battle = Loader::new().load("dungeon")?.start()?;
    let mut session = SessionBuilder::new().player(ME).rewinder(Rewinder::new()).start(battle)?;
    session.watch::<BattleEvent>(Delivery::Predicted);
    session.interpolate::<Position>();
    let mut sprites = SideTable::new();

    for frame in 0..2400 {
        // An input waits for the next tick, since a frame may have none.
        let (command, is_held) = keyboard(frame);
        if let Some(command) = command {
            session.send(command)?;
        }
        session.set_speed(if is_held { -1.0 } else { 1.0 })?;
        session.advance(FRAME)?;

        // Each event comes once, however many ticks the frame had.
        let notices: Vec<_> = session.drain_events::<BattleEvent>().collect();
        for notice in notices.into_iter().filter(|notice| !notice.withdrawn) {
            if let BattleEvent::Died { character, at, .. } = notice.event {
                let name = &session.game().tables().characters[character].name;
                println!("  play the death of {name} at {:.1}, {:.1}", at.x, at.y);
            }
        }

        // Drawing only reads: each sprite goes between its last two places.
        sync(&mut sprites, &session)?;
        let hero = session.game().hero(ME).ok_or("the hero is gone")?.id();
        if frame % 200 == 0
            && let Some(sprite) = sprites.get(hero)
            && let Some((before, now)) = session.between::<Position>(hero)
        {
            let at = before.0.lerp(now.0, session.fraction());
            let (tick, kills) = (session.tick(), session.game().statistics().kills);
            println!("tick {tick}: draw {} at {:.1}, {:.1}; {kills} dead", sprite.name, at.x, at.y);
        }
    }
    Ok(())
}
