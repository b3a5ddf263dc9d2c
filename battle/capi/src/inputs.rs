//! What players do.

use std::ffi::{c_char, c_void};

use retick_battle::data::ItemId;
use retick_battle::math::Vec2;
use retick_battle::{Battle, Command, Direction, Inputs, Order, ScriptedPlayers, Target};
use retick_rewind::{Action, Game, PlayerId, Session};

use crate::arguments::{
    Blank, Growing, bytes, entity, given, items, known_bits, narrow, optional_text, unused,
};
use crate::components::{RetickEntity, RetickVec2};
use crate::handles::{Caller, RetickBattle, RetickWorld, in_battle, in_world};
use crate::orders::control_group;
use crate::status::*;

/// No input is left.
pub const RETICK_INPUT_NONE: u32 = 0;
/// The player enters at the start, with `name` and `data`.
pub const RETICK_INPUT_ENTER: u32 = 1;
/// The player joins a fight under way, with `name` and `data`.
pub const RETICK_INPUT_JOIN: u32 = 2;
/// The player leaves, with all its units.
pub const RETICK_INPUT_LEAVE: u32 = 3;
/// The hero starts walking along `vector`.
pub const RETICK_INPUT_MOVE: u32 = 4;
/// The hero stops walking.
pub const RETICK_INPUT_STOP: u32 = 5;
/// The hero walks to the point `vector`.
pub const RETICK_INPUT_MOVE_TO: u32 = 6;
/// The hero attacks once, by `aim`.
pub const RETICK_INPUT_ATTACK: u32 = 7;
/// The hero uses the skill in its slot `number`, by `aim`.
pub const RETICK_INPUT_CAST: u32 = 8;
/// The hero uses or puts on the item whose row is `number`.
pub const RETICK_INPUT_USE: u32 = 9;
/// The hero buys the item whose row is `number` from the NPC `entity`.
pub const RETICK_INPUT_BUY: u32 = 10;
/// The hero talks to the NPC `entity`.
pub const RETICK_INPUT_TALK: u32 = 11;
/// `units` go to the point `vector`, fighting nobody.
pub const RETICK_INPUT_ORDER_MOVE: u32 = 12;
/// `units` go to the point `vector`, fighting all that they see.
pub const RETICK_INPUT_ORDER_ATTACK_MOVE: u32 = 13;
/// `units` stay, and fight what comes within reach.
pub const RETICK_INPUT_ORDER_HOLD: u32 = 14;
/// `units` drop their orders.
pub const RETICK_INPUT_ORDER_STOP: u32 = 15;
/// `units` go back to following their hero.
pub const RETICK_INPUT_ORDER_FOLLOW: u32 = 16;
/// Game time stops, if the player is alone.
pub const RETICK_INPUT_PAUSE: u32 = 17;
/// Game time starts again.
pub const RETICK_INPUT_RESUME: u32 = 18;
/// An input of the game's own, of the sort `number` (up to 65,535), with `data`.
pub const RETICK_INPUT_CUSTOM: u32 = 19;
/// `units` go after the enemy `entity`, and no other.
pub const RETICK_INPUT_ORDER_ATTACK: u32 = 20;
/// `units` attack-move to the point `vector` and back, again and again.
pub const RETICK_INPUT_ORDER_PATROL: u32 = 21;
/// `units` stay round the friend `entity`, and defend it.
pub const RETICK_INPUT_ORDER_GUARD: u32 = 22;
/// `units` become the player's control group `number`, from 0 to 15.
pub const RETICK_INPUT_SET_GROUP: u32 = 23;

/// An order comes after those that the units have, and not in their place.
pub const RETICK_SEND_QUEUED: u32 = 1;
/// An order goes to the control group `number`, and not to `units`.
pub const RETICK_SEND_TO_GROUP: u32 = 2;

/// The way that the hero faces.
pub const RETICK_AIM_AHEAD: u32 = 0;
/// Along `vector`.
pub const RETICK_AIM_DIRECTION: u32 = 1;
/// At the point `vector`.
pub const RETICK_AIM_POINT: u32 = 2;
/// At the unit `entity`.
pub const RETICK_AIM_UNIT: u32 = 3;

/// One thing that a player does. Its `kind` says which of the other fields count.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickInput {
    /// `sizeof` this struct.
    pub size: usize,
    /// A `RETICK_INPUT_`.
    pub kind: u32,
    /// Whose it is. In a match it is always the local player's.
    pub player: u32,
    /// A `RETICK_AIM_`.
    pub aim: u32,
    /// A slot, a row, a control group or a sort.
    pub number: u32,
    /// A point or a direction.
    pub vector: RetickVec2,
    /// A unit or an NPC.
    pub entity: RetickEntity,
    /// The units that are ordered.
    pub units: *const RetickEntity,
    /// How many.
    pub unit_count: usize,
    /// The player's name, or null.
    pub name: *const c_char,
    /// Bytes of the game's own.
    pub data: *const c_void,
    /// How many.
    pub data_size: usize,
    /// `RETICK_SEND_` bits.
    pub flags: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: it is numbers and raw pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickInput {
    const FIRST_SIZE: usize = std::mem::offset_of!(Self, flags);
}

impl RetickInput {
    fn point(&self) -> Outcome<Vec2> {
        self.vector.checked("vector")
    }

    fn direction(&self) -> Outcome<Direction> {
        match self.point()? {
            Vec2::ZERO => Err(Failure::argument("a direction cannot be (0, 0)")),
            vector => Ok(Direction::from_vector(vector)),
        }
    }

    fn target(&self) -> Outcome<Target> {
        Ok(match self.aim {
            RETICK_AIM_AHEAD => Target::Ahead,
            RETICK_AIM_DIRECTION => Target::Direction(self.direction()?),
            RETICK_AIM_POINT => Target::Point(self.point()?),
            RETICK_AIM_UNIT => Target::Unit(entity(self.entity)?),
            aim => return Err(Failure::unknown(aim, "RETICK_AIM_")),
        })
    }

    /// # Safety
    /// The pointers that its kind uses are null or valid.
    unsafe fn action(&self, session: &Session<Battle>) -> Outcome<Action<Command>> {
        known_bits(self.flags, RETICK_SEND_QUEUED | RETICK_SEND_TO_GROUP, "RETICK_SEND_")?;
        unused(self.reserved, "reserved")?;
        // SAFETY: the closures run only for a kind that uses their pointer. The caller promises
        // that it is then null, or a text that ends in a NUL, or an array as long as its count.
        let (name, data, units) = unsafe {
            (
                || optional_text(self.name, "name").map(|name| name.unwrap_or("").to_owned()),
                || bytes(self.data, self.data_size, "data").map(<[u8]>::to_vec),
                || items(self.units, self.unit_count, "units"),
            )
        };
        let item = || narrow(self.number, "number").map(ItemId);
        let units = || units()?.iter().map(|&unit| entity(unit)).collect::<Outcome<Vec<_>>>();
        let order = |order: Order| -> Outcome<Command> {
            // Only the prediction has a unit that has just been born.
            let world = order.target().map_or(session.world(), |target| session.world_of(target));
            let command = match self.flags & RETICK_SEND_TO_GROUP {
                0 => Command::Order { units: units()?, order },
                _ => Command::order_group(world, control_group(self.number)?, order),
            };
            let is_queued = self.flags & RETICK_SEND_QUEUED != 0;
            let keyed = |command| match session.is_near() {
                true => session.game().prepare_near_input(session.predicted_game(), command),
                false => session.game().prepare_input(command),
            };
            Ok(if is_queued { keyed(command).queued() } else { command })
        };
        Ok(Action::Play(match self.kind {
            RETICK_INPUT_ENTER => return Ok(Action::Enter { name: name()?, data: data()? }),
            RETICK_INPUT_JOIN => return Ok(Action::Join { name: name()?, data: data()? }),
            RETICK_INPUT_LEAVE => return Ok(Action::Leave),
            RETICK_INPUT_MOVE => Command::Move(self.direction()?),
            RETICK_INPUT_STOP => Command::Stop,
            RETICK_INPUT_MOVE_TO => Command::MoveTo(self.point()?),
            RETICK_INPUT_ATTACK => Command::Attack(self.target()?),
            RETICK_INPUT_CAST => {
                Command::Cast { slot: narrow(self.number, "number")?, target: self.target()? }
            }
            RETICK_INPUT_USE => Command::Use(item()?),
            RETICK_INPUT_BUY => Command::Buy { npc: entity(self.entity)?, item: item()? },
            RETICK_INPUT_TALK => Command::Talk(entity(self.entity)?),
            RETICK_INPUT_ORDER_MOVE => order(Order::Move(self.point()?))?,
            RETICK_INPUT_ORDER_ATTACK_MOVE => order(Order::AttackMove(self.point()?))?,
            RETICK_INPUT_ORDER_HOLD => order(Order::Hold)?,
            RETICK_INPUT_ORDER_STOP => order(Order::Stop)?,
            RETICK_INPUT_ORDER_FOLLOW => order(Order::Follow)?,
            RETICK_INPUT_ORDER_ATTACK => order(Order::Attack(entity(self.entity)?))?,
            RETICK_INPUT_ORDER_PATROL => order(Order::Patrol(self.point()?))?,
            RETICK_INPUT_ORDER_GUARD => order(Order::Guard(entity(self.entity)?))?,
            RETICK_INPUT_SET_GROUP => {
                Command::set_group(session.world(), control_group(self.number)?, units()?)
            }
            RETICK_INPUT_PAUSE => Command::Pause,
            RETICK_INPUT_RESUME => Command::Resume,
            RETICK_INPUT_CUSTOM => {
                Command::Custom { kind: narrow(self.number, "number")?, data: data()? }
            }
            kind => return Err(Failure::unknown(kind, "RETICK_INPUT_")),
        }))
    }
}

/// Copies an input for the next step. One that the rules then cannot carry out, such as a cast at a
/// unit that is gone, gives `RETICK_EVENT_IGNORED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_send(
    battle: *mut RetickBattle,
    input: *const RetickInput,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `input` is as
    // large as its `size` says.
    let (battle, input) = unsafe { (battle.as_ref(), given(input, "input")) };
    in_battle(battle, |instance| {
        let input = input?;
        // SAFETY: the host promises that the name, data and units that the input's kind uses are
        // null or readable during this call.
        let action = unsafe { input.action(&instance.session)? };
        instance.send(PlayerId(input.player), action)
    })
}

/// Sends what a scripted player would do now, as `retick run` and `retick bot` do. The player must
/// have entered. Call it once for each tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_send_scripted(
    battle: *mut RetickBattle,
    player: u32,
) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        let (battle, player) = (instance.session.game(), PlayerId(player));
        let script = instance.script.get_or_insert_with(|| ScriptedPlayers::new(battle));
        let command = script.command(battle, player);
        command.map_or(Ok(()), |command| instance.send(player, Action::Play(command)))
    })
}

/// In a callback, fills `input` with this tick's next `RETICK_INPUT_CUSTOM`, or with
/// `RETICK_INPUT_NONE` after the last. Its `data` is not aligned, and lasts until the callback returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_world_next_custom_input(
    world: *mut RetickWorld,
    input: *mut RetickInput,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `world` is a live handle and `input` is writable
    // for its `size`.
    let (world, out) = unsafe { (world.as_ref(), Blank::new(input, "input")) };
    in_world(world, |caller, _| {
        let out = out?;
        let (inputs, seen) = match caller {
            Caller::System(context) => (context.inputs.0.all(), &mut context.inputs.1),
            Caller::Direct(context) => {
                let inputs = context.reach.world()?.cache::<Inputs>();
                (inputs.map_or(&[][..], Inputs::all), &mut context.inputs_seen)
            }
            Caller::Host(_) => {
                return Err(Failure::new(RETICK_ERROR_STATE, "only a callback can read inputs"));
            }
        };
        let next = inputs[*seen..].iter().inspect(|_| *seen += 1).find_map(|input| {
            let Action::Play(Command::Custom { kind, data }) = &input.action else { return None };
            Some(RetickInput {
                kind: RETICK_INPUT_CUSTOM,
                player: input.player.0,
                number: (*kind).into(),
                data: data.as_ptr().cast(),
                data_size: data.len(),
                ..RetickInput::default()
            })
        });
        out.fill(next.unwrap_or_default());
        Ok(())
    })
}
