//! What a fight tells its renderer and users' systems.

use retick::prelude::*;
use retick_rewind::PlayerId;

use crate::data::{BuffId, CharacterId, EffectId, ItemId, QuestId, SkillId};
use crate::math::Vec2;
pub use crate::refusal::Refusal;
use crate::unit::Order;

/// Something that happened in a tick. An entity that it names may be gone by the time it is read.
///
/// A system that replaces a rule sends that rule's events. So the variants keep their fields, and
/// later releases only add variants.
#[derive(Event, Clone, Copy, Debug, PartialEq)]
#[retick(name = "battle::BattleEvent")]
#[non_exhaustive]
pub enum BattleEvent {
    /// A unit took damage.
    Hit {
        /// Who dealt it.
        source: Entity,
        /// Who took it.
        target: Entity,
        /// The damage after armour and shields, which may be more than the health that was left.
        amount: i32,
        /// The damage that shields took.
        absorbed: i32,
        /// Whether it was critical.
        critical: bool,
        /// Where the target stood.
        at: Vec2,
    },
    /// A unit regained health.
    Healed {
        /// Who healed it.
        source: Entity,
        /// Who was healed.
        target: Entity,
        /// The health regained.
        amount: i32,
    },
    /// A unit started a skill or its attack.
    Cast {
        /// Who.
        caster: Entity,
        /// Which.
        skill: SkillId,
    },
    /// A skill struck, whether or not it touched anyone.
    Struck {
        /// Whose.
        caster: Entity,
        /// Which.
        skill: SkillId,
        /// The origin of its shape.
        at: Vec2,
        /// The direction of its shape.
        facing: Vec2,
    },
    /// A knockback, stun or silence cancelled a skill.
    Interrupted {
        /// Whose.
        caster: Entity,
        /// Which.
        skill: SkillId,
    },
    /// A bullet was fired.
    Shot {
        /// By whom.
        source: Entity,
        /// The bullet's row.
        effect: EffectId,
        /// From where.
        at: Vec2,
    },
    /// A bullet exploded.
    Exploded {
        /// Where.
        at: Vec2,
        /// How far the blast reached.
        radius: f32,
    },
    /// A buff took hold, gained a stack or was renewed.
    BuffGained {
        /// On whom.
        unit: Entity,
        /// Which.
        buff: BuffId,
    },
    /// A buff ran out, was used up or was removed.
    BuffEnded {
        /// On whom.
        unit: Entity,
        /// Which.
        buff: BuffId,
    },
    /// A unit died.
    Died {
        /// Who.
        unit: Entity,
        /// Who dealt the last damage.
        killer: Entity,
        /// What it was.
        character: CharacterId,
        /// Where it fell.
        at: Vec2,
    },
    /// A dead unit came back.
    Revived {
        /// Who.
        unit: Entity,
    },
    /// A unit's health fell past a threshold, and its skills changed.
    PhaseChanged {
        /// Whose.
        unit: Entity,
        /// The number of thresholds that it has passed.
        phase: u8,
    },
    /// A hero went back to where it had been.
    Recalled {
        /// Who.
        unit: Entity,
        /// Where it left.
        from: Vec2,
        /// Where it is now.
        to: Vec2,
    },
    /// An item fell to the ground.
    Dropped {
        /// Which.
        item: ItemId,
        /// Where.
        at: Vec2,
    },
    /// A hero took an item from the ground.
    PickedUp {
        /// Who.
        hero: Entity,
        /// Which.
        item: ItemId,
    },
    /// A hero used or put on an item from its bag.
    Used {
        /// Who.
        hero: Entity,
        /// Which.
        item: ItemId,
    },
    /// A hero bought an item.
    Bought {
        /// Who.
        hero: Entity,
        /// Which.
        item: ItemId,
    },
    /// A hero talked to an NPC.
    Talked {
        /// Who.
        hero: Entity,
        /// To whom.
        npc: Entity,
    },
    /// A player took a quest.
    QuestTaken {
        /// Who.
        player: PlayerId,
        /// Which.
        quest: QuestId,
    },
    /// A player handed a quest in.
    QuestDone {
        /// Who.
        player: PlayerId,
        /// Which.
        quest: QuestId,
    },
    /// A portal opened.
    PortalOpened {
        /// Its index in the scenario.
        #[retick(refers_to = "battle::portals")]
        portal: u16,
    },
    /// A hero and its legion went through a portal.
    Teleported {
        /// Who.
        hero: Entity,
        /// The portal's index in the scenario.
        #[retick(refers_to = "battle::portals")]
        portal: u16,
    },
    /// A wave came.
    WaveCame {
        /// Its index in the scenario.
        wave: u16,
    },
    /// An objective was met.
    ObjectiveMet {
        /// Its index in the scenario.
        #[retick(refers_to = "battle::objectives")]
        objective: u16,
    },
    /// The fight was won.
    Won,
    /// The fight was lost.
    Lost,
    /// A player entered the fight.
    Entered {
        /// Who.
        player: PlayerId,
    },
    /// A player left the fight.
    Left {
        /// Who.
        player: PlayerId,
    },
    /// A player's input was ignored.
    Ignored {
        /// Whose.
        player: PlayerId,
        /// Why.
        reason: Refusal,
    },
    /// A custom effect reached a unit. What follows is for a user's system to say.
    Custom {
        /// The effect's row.
        effect: EffectId,
        /// Whose it is.
        source: Entity,
        /// Whom it reached.
        target: Entity,
        /// Where that unit stood.
        at: Vec2,
    },
    /// The fight reached one of its caps in this tick, and what was over it did not happen.
    Capped {
        /// Which.
        cap: Cap,
    },
    /// A unit did not enter the fight, because it had no room.
    NoRoom {
        /// What it would have been.
        character: CharacterId,
        /// Where it was wanted.
        at: Vec2,
    },
    /// What made the [`Hit`](Self::Hit) just before it.
    HitBy {
        /// Who dealt it.
        source: Entity,
        /// Who took it.
        target: Entity,
        /// The damage after armour and shields.
        amount: i32,
        /// The skill that led to it, through any bullet or buff.
        skill: Option<SkillId>,
        /// The row, unless a system asked for it by amount.
        effect: Option<EffectId>,
    },
    /// What made the [`Healed`](Self::Healed) just before it.
    HealedBy {
        /// Who healed.
        source: Entity,
        /// Who was healed.
        target: Entity,
        /// The health regained.
        amount: i32,
        /// The skill that led to it, through any bullet or buff.
        skill: Option<SkillId>,
        /// The row, unless a system asked for it by amount.
        effect: Option<EffectId>,
    },
    /// Which bullet the [`Shot`](Self::Shot) just before it is.
    Fired {
        /// The bullet.
        bullet: Entity,
        /// Who fired it.
        source: Entity,
        /// The skill that led to it, through any bullet or buff.
        skill: Option<SkillId>,
        /// The bullet's row.
        effect: EffectId,
    },
    /// A unit entered the fight. Those of the start come with the first step.
    Spawned {
        /// Who.
        unit: Entity,
        /// What it is.
        character: CharacterId,
        /// Where it stands.
        at: Vec2,
    },
    /// A unit was put somewhere else, by a portal or by [`teleport`](crate::teleport).
    Placed {
        /// Who.
        unit: Entity,
        /// Where it left.
        from: Vec2,
        /// Where it is now.
        to: Vec2,
    },
    /// A unit was [given](crate::give) items.
    Given {
        /// Who.
        unit: Entity,
        /// Which.
        item: ItemId,
        /// How many.
        count: u16,
    },
    /// A unit had items [taken](crate::take).
    Taken {
        /// Who.
        unit: Entity,
        /// Which.
        item: ItemId,
        /// How many.
        count: u16,
    },
    /// A unit was [paid](crate::pay).
    Paid {
        /// Who.
        unit: Entity,
        /// How much. It is negative if gold was taken.
        gold: i32,
    },
    /// A unit took up an order, from a player or from a system.
    Ordered {
        /// Who.
        unit: Entity,
        /// The order, as the unit took it.
        order: Order,
    },
}

/// What a fight has a cap on. [`limits`](crate::data::limits) has the numbers.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Cap")]
#[repr(u8)]
#[non_exhaustive]
pub enum Cap {
    /// Units that summons and waves add.
    Units,
    /// Bullets in flight.
    Bullets,
    /// Buffs, on one unit or on all.
    Buffs,
    /// Effects in one tick.
    Effects,
}
