//! The whole loop of a game that hosts a battle: clock, inputs, step, side table, events, rewind.
//!
//! It prints where a game would draw, and a script stands in for the keyboard.

use std::error::Error;
use std::time::Duration;

use retick::prelude::*;
use retick_battle::crowd::Position;
use retick_battle::math::Vec2;
use retick_battle::{Battle, BattleEvent, Command, Direction, Loader, Target, Unit};
use retick_rewind::{Action, Easing, Input, PlayerId, Rewind, Rewinder};

const ME: PlayerId = PlayerId(0);
/// The display has its own rate, which is not the 60 ticks a second of the fight.
const FRAME: Duration = Duration::from_millis(7);

/// What the renderer keeps for a unit. It is not state, so it stays out of the world.
struct Sprite {
    name: String,
    /// Where the unit was a tick ago.
    before: Vec2,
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
fn sync(sprites: &mut SideTable<Sprite>, battle: &Battle) -> Result<(), Box<dyn Error>> {
    let changes = sprites.sync::<With<Unit>>(battle.world());
    for sprite in changes.vanished.into_iter().filter_map(|(_, sprite)| sprite) {
        println!("  free the sprite of {}", sprite.name);
    }
    for unit in changes.appeared.into_iter().filter_map(|entity| battle.unit(entity)) {
        println!("  make a sprite for {}", unit.nickname());
        let sprite = Sprite { name: unit.nickname().to_owned(), before: unit.position() };
        sprites.insert(battle.world(), unit.id(), sprite)?;
    }
    Ok(())
}

fn remember_places(sprites: &mut SideTable<Sprite>, world: &World) {
    for (entity, sprite) in sprites.iter_mut() {
        sprite.before = world.get::<Position>(entity).map_or(sprite.before, |now| now.0);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut battle = Loader::new().load("dungeon")?.start()?;
    let mut clock = FixedStep::new(battle.scenario().tick_rate);
    let (mut sprites, mut inputs) = (SideTable::new(), Vec::new());
    let (mut rewinder, mut was_held) = (Rewinder::new(), false);
    rewinder.record(battle.world())?;

    for frame in 0..2400 {
        // Inputs wait for the next tick, since a frame may have none.
        let (command, is_held) = keyboard(frame);
        inputs.extend(command.map(|command| Input { player: ME, action: Action::Play(command) }));

        if is_held {
            // Playback writes into the world, so it is drawn as always.
            if !was_held {
                rewinder.start(battle.world(), Rewind::world().easing(Easing::Linear))?;
            }
            rewinder.advance(battle.world_mut(), FRAME)?;
            remember_places(&mut sprites, battle.world());
        } else {
            rewinder.stop(battle.world_mut())?;
            for _ in 0..clock.advance(FRAME) {
                remember_places(&mut sprites, battle.world());
                battle.step(&std::mem::take(&mut inputs))?;
                rewinder.record(battle.world())?;
                // Events last for one tick, so they are read after each.
                for event in battle.events() {
                    if let BattleEvent::Died { character, at, .. } = *event {
                        let name = &battle.tables().characters[character].name;
                        println!("  play the death of {name} at {:.1}, {:.1}", at.x, at.y);
                    }
                }
            }
        }
        was_held = is_held;

        // Drawing only reads: each sprite goes between its last two places.
        sync(&mut sprites, &battle)?;
        let hero = battle.hero(ME).ok_or("the hero is gone")?;
        if let Some(sprite) = sprites.get(hero.id()).filter(|_| frame % 200 == 0) {
            let at = sprite.before.lerp(hero.position(), clock.fraction());
            let (tick, kills) = (battle.world().tick(), battle.statistics().kills);
            println!("tick {tick}: draw {} at {:.1}, {:.1}; {kills} dead", sprite.name, at.x, at.y);
        }
    }
    Ok(())
}
