//! Generates what players send: every kind of input, mostly sensible and sometimes not.

use retick::Entity;
use retick_battle::crowd::Position;
use retick_battle::data::{ItemId, Kind, limits};
use retick_battle::math::Vec2;
use retick_battle::{Battle, BattleState, Command, Direction, Order, Target};
use retick_rewind::{Action, Input, PlayerId};

use super::dice::Dice;

/// One more than a generated scenario seats.
const PLAYERS: u32 = 4;

struct Sender<'a> {
    dice: &'a mut Dice,
    battle: &'a Battle,
    player: PlayerId,
}

pub(super) fn generate(dice: &mut Dice, battle: &Battle) -> Vec<Input<Command>> {
    let mut inputs = Vec::new();
    for player in (0..PLAYERS).map(PlayerId) {
        let eagerness = if battle.player(player).is_some() { 0.3 } else { 0.02 };
        while dice.chance(eagerness) {
            inputs.push(Input { player, action: Sender { dice, battle, player }.action() });
        }
    }
    inputs
}

impl Sender<'_> {
    fn action(&mut self) -> Action<Command> {
        let (name, data) = (String::from("ann"), Vec::new());
        // The first player stays longest, so that it is often alone and may pause.
        let (comes, goes) = if self.player.0 == 0 { (0.3, 0.003) } else { (0.03, 0.04) };
        match self.dice.chance(0.5) {
            true if self.dice.chance(comes) && self.is_out() => Action::Enter { name, data },
            false if self.dice.chance(comes / 3.0) => Action::Join { name, data },
            _ if self.dice.chance(goes) => Action::Leave,
            _ if self.dice.chance(0.3) => Action::Play(self.command().keyed(self.battle.world())),
            _ => Action::Play(self.command()),
        }
    }

    fn is_out(&self) -> bool {
        self.battle.player(self.player).is_none()
    }

    fn command(&mut self) -> Command {
        if self.battle.state() == BattleState::Paused && self.dice.chance(0.2) {
            return Command::Resume;
        }
        match self.dice.whole(0..=39) {
            0..=2 => Command::Move(self.direction()),
            3 => Command::Stop,
            4..=7 => Command::MoveTo(self.point()),
            8..=11 => Command::Attack(self.target()),
            12..=22 => Command::Cast { slot: self.dice.whole(0..=6) as u8, target: self.target() },
            23..=26 => Command::Use(self.item()),
            27..=29 => Command::Buy { npc: self.npc(), item: self.item() },
            30..=32 => Command::Talk(self.npc()),
            33..=36 => self.order(),
            37 => Command::Pause,
            38 => Command::Resume,
            _ => Command::custom(1, &7),
        }
    }

    fn order(&mut self) -> Command {
        let own: Vec<_> = self.battle.units().owned_by(self.player).map(|it| it.id()).collect();
        let mut units = self.dice.several(&own, 0..=9);
        if self.dice.chance(0.1) {
            units.extend(self.thing().map(|(entity, _)| entity));
        }
        let (to, other) = (self.point(), self.entity());
        let orders = [
            Order::Move(to),
            Order::AttackMove(to),
            Order::Patrol(to),
            Order::Attack(other),
            Order::Guard(other),
            Order::Hold,
            Order::Stop,
            Order::Follow,
        ];
        let (world, order) = (self.battle.world(), self.dice.pick(&orders));
        let group = self.dice.pick(&[0, 0, 1, limits::CONTROL_GROUPS]);
        match self.dice.whole(0..=7) {
            0 | 1 => Command::Order { units, order },
            2 | 3 => Command::order(world, units, order).queued(),
            4 | 5 => Command::set_group(world, group, units),
            6 => Command::order_group(world, group, order),
            _ => Command::order_group(world, group, order).queued(),
        }
    }

    /// Any unit, corpse, bullet, item or portal.
    fn thing(&mut self) -> Option<(Entity, Vec2)> {
        let things = self.battle.world().query::<(Entity, &Position)>();
        let things: Vec<_> = things.iter().map(|(entity, at)| (entity, at.0)).collect();
        self.dice.several(&things, 1..=1).pop()
    }

    /// A generated scenario always has a portal, so there is always something.
    fn entity(&mut self) -> Entity {
        self.thing().unwrap().0
    }

    fn npc(&mut self) -> Entity {
        let npc = self.battle.units().of_kind(Kind::Npc).next().filter(|_| self.dice.chance(0.9));
        npc.map_or_else(|| self.entity(), |npc| npc.id())
    }

    /// A row of the items, or the number just past the last.
    fn item(&mut self) -> ItemId {
        ItemId(self.dice.whole(0..=self.battle.tables().items.len() as u32) as u16)
    }

    fn direction(&mut self) -> Direction {
        let any = self.dice.whole(0..=u16::MAX.into()) as u16;
        // Half go along an axis or a diagonal, straight into walls and corners.
        Direction(if self.dice.chance(0.5) { any & 0xe000 } else { any })
    }

    fn point(&mut self) -> Vec2 {
        let hero = self.battle.hero(self.player).map_or(Vec2::ZERO, |hero| hero.position());
        match self.dice.whole(0..=19) {
            0 => Vec2::new(self.dice.pick(&[f32::NAN, f32::INFINITY, f32::MAX, -1e9]), 3.0),
            1..=3 => hero,
            4..=11 => self.thing().unwrap().1,
            _ => hero + Vec2::new(self.dice.real(-12.0, 12.0), self.dice.real(-12.0, 12.0)),
        }
    }

    fn target(&mut self) -> Target {
        match self.dice.whole(0..=3) {
            0 => Target::Ahead,
            1 => Target::Direction(self.direction()),
            2 => Target::Point(self.point()),
            _ => Target::Unit(self.entity()),
        }
    }
}
