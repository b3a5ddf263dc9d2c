//! From keys and buttons to a hero's commands.

use eframe::egui::{InputState, Key};
use retick::Tick;
use retick_battle::data::{ItemId, Kind, limits};
use retick_battle::math::Vec2;
use retick_battle::{Battle, Clip, Command, Direction, Order, TALK_RANGE, Target, UnitView};

const SKILL_KEYS: [Key; limits::SKILLS] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6];
/// For how many ticks a skill or attack waits for the hero to be free.
const PATIENCE: u64 = 36;

/// What the mouse does over the map.
#[derive(Clone, Copy, Default)]
pub(super) struct Mouse {
    pub(super) at: Option<Vec2>,
    pub(super) attacks: bool,
    pub(super) walks: bool,
}

/// A key that was tapped between two frames counts as held for one.
pub(super) fn is_held(input: &InputState, key: Key) -> bool {
    input.key_down(key) || is_tapped(input, key)
}

/// Whether the key went down in this frame, with no shortcut's modifier, and not by repeating.
pub(super) fn is_tapped(input: &InputState, wanted: Key) -> bool {
    input.events.iter().any(|event| {
        matches!(event, eframe::egui::Event::Key { key, pressed: true, repeat: false, modifiers, .. }
            if *key == wanted && !modifiers.command)
    })
}

/// Where W, A, S and D point together.
pub(super) fn heading(input: &InputState) -> Vec2 {
    if input.modifiers.command {
        return Vec2::ZERO;
    }
    let axis = |less, more| f32::from(is_held(input, more)) - f32::from(is_held(input, less));
    Vec2::new(axis(Key::A, Key::D), axis(Key::W, Key::S))
}

/// The NPC that the hero is near enough to talk to.
pub(super) fn npc_in_reach<'a>(battle: &'a Battle, hero: &UnitView) -> Option<UnitView<'a>> {
    let distance = |npc: &UnitView| npc.position().distance(hero.position());
    let npcs = battle.units().within(hero.position(), TALK_RANGE).of_kind(Kind::Npc);
    npcs.min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

/// The first item in the bag that is used up.
pub(super) fn first_consumable(battle: &Battle, hero: &UnitView) -> Option<ItemId> {
    let mut items = hero.inventory()?.bag().map(|(item, _)| item);
    items.find(|&item| !battle.tables().items[item].effects.is_empty())
}

/// Commands are messages, so only changes are sent.
#[derive(Default)]
pub(super) struct Controls {
    /// The heading last sent, or `None` if the hero may be following another.
    steering: Option<Vec2>,
    /// A skill's slot, or `None` for the attack, with the tick at which it was asked for.
    buffered: Option<(Option<u8>, Tick)>,
    /// The tick at which what is held was last acted on.
    seen: Option<Tick>,
}

impl Controls {
    /// Call it when time has jumped: the hero then does what it was told in that other time.
    pub(super) fn forget(&mut self) {
        *self = Self::default();
    }

    pub(super) fn commands(
        &mut self,
        input: &InputState,
        mouse: Mouse,
        battle: &Battle,
        hero: &UnitView,
    ) -> Vec<Command> {
        let tick = battle.world().tick();
        let is_new_tick = self.seen.replace(tick) != Some(tick);
        let mut commands = Vec::new();

        let heading = heading(input);
        // A knockback or a death cancels a move, and the key is still down.
        let is_stalled =
            is_new_tick && heading != Vec2::ZERO && hero.animation().clip == Clip::Idle;
        if self.steering.replace(heading) != Some(heading) || is_stalled {
            commands.push(match heading {
                Vec2::ZERO => Command::Stop,
                _ => Command::Move(Direction::from_vector(heading)),
            });
        }
        commands.extend(mouse.at.filter(|_| mouse.walks).map(Command::MoveTo));

        let slots = (0..).zip(SKILL_KEYS).take(hero.skills().len());
        if let Some((slot, _)) = slots.into_iter().find(|(_, key)| is_tapped(input, *key)) {
            self.buffered = Some((Some(slot), tick));
        }
        self.buffered.take_if(|(_, asked)| tick.0 > asked.0 + PATIENCE);
        let is_free = is_new_tick && !hero.is_busy();
        let can_attack = hero.attack_cooldown() == 0.0;
        if (mouse.attacks || is_held(input, Key::Space)) && !hero.is_busy() && can_attack {
            self.buffered.get_or_insert((None, tick));
        }
        if let Some((slot, _)) = self.buffered.take_if(|_| is_free) {
            let target = mouse.at.map_or(Target::Ahead, Target::Point);
            commands
                .push(slot.map_or(Command::Attack(target), |slot| Command::Cast { slot, target }));
        }

        if is_tapped(input, Key::E) {
            commands.extend(npc_in_reach(battle, hero).map(|npc| Command::Talk(npc.id())));
        }
        if is_tapped(input, Key::Q) {
            commands.extend(first_consumable(battle, hero).map(Command::Use));
        }
        commands.extend(order(input, mouse, battle, hero));
        commands
    }
}

/// An order to all the player's other units.
fn order(input: &InputState, mouse: Mouse, battle: &Battle, hero: &UnitView) -> Option<Command> {
    let orders = [
        (Key::F, Some(Order::Follow)),
        (Key::G, mouse.at.map(Order::AttackMove)),
        (Key::H, Some(Order::Hold)),
    ];
    let order = orders.into_iter().find(|(key, _)| is_tapped(input, *key))?.1?;
    let owned = battle.units().owned_by(hero.owner()?).map(|unit| unit.id());
    Some(Command::Order { units: owned.filter(|&unit| unit != hero.id()).collect(), order })
}
