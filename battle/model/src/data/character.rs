//! The characters table.

use retick::State;
use serde::{Deserialize, Serialize};

use super::{BuffId, Extra, ItemId, LootId, QuestId, SkillId, Tags};

/// What a unit is, which sets who decides for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, State, Serialize, Deserialize)]
#[repr(u8)]
#[non_exhaustive]
pub enum Kind {
    /// Obeys its player and carries items. Without a player it fights as a monster does.
    Hero,
    /// Follows a hero in formation and fights for it, or obeys its owner's orders.
    Legion,
    /// Guards its home, or marches on a goal.
    #[default]
    Monster,
    /// A monster that never moves.
    Tower,
    /// Blocks the cells under it until it is destroyed.
    Building,
    /// Gives quests and trades. It neither fights nor can be hit.
    Npc,
}

impl Kind {
    /// Every kind.
    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::Hero, Self::Legion, Self::Monster, Self::Tower, Self::Building, Self::Npc];
}

/// A set of [`Kind`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kinds(u8);

impl Kinds {
    /// The set of these kinds.
    pub fn of(kinds: &[Kind]) -> Self {
        kinds.iter().copied().collect()
    }

    /// Whether `kind` is in the set.
    pub fn contains(self, kind: Kind) -> bool {
        self.0 & (1 << kind as u8) != 0
    }
}

impl FromIterator<Kind> for Kinds {
    fn from_iter<I: IntoIterator<Item = Kind>>(kinds: I) -> Self {
        Self(kinds.into_iter().fold(0, |bits, kind| bits | 1 << kind as u8))
    }
}

/// The sort of monster, for renderers and users' rules. How it fights comes from its skills.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Rank {
    /// Fights hand to hand.
    #[default]
    Melee,
    /// Shoots.
    Ranged,
    /// Stronger than its camp.
    Elite,
    /// Its health bar always shows.
    Boss,
}

/// A unit's sex, for renderers and users' rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, State, Serialize, Deserialize)]
#[repr(u8)]
#[non_exhaustive]
pub enum Sex {
    /// Not given.
    #[default]
    None,
    /// Female.
    Female,
    /// Male.
    Male,
}

/// Other skills for a character whose health has fallen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Phase {
    /// The share of full health at or below which the phase starts.
    pub below: f32,
    /// The skills that replace those before, in order of preference.
    pub skills: Vec<SkillId>,
}

/// A row of the characters table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CharacterRow {
    /// The text by which other rows and scenarios refer to it.
    pub id: String,
    /// The ids that it had before, by which saves may know it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    /// The name shown for a unit that has no nickname.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// The sort of monster.
    pub rank: Rank,
    /// Its job, such as "smith". No rule reads it.
    pub job: String,
    /// Its sex, unless a spawn gives another.
    pub sex: Sex,
    /// Full health, 1 or more.
    pub health: i32,
    /// Full mana, which pays for skills.
    pub mana: i32,
    /// Mana regained each second.
    pub mana_regen: i32,
    /// Attack power, which damage and healing scale with.
    pub power: i32,
    /// Armour: damage is multiplied by `100 / (100 + armour)`.
    pub armour: i32,
    /// The chance that damage it deals is critical.
    pub crit_chance: f32,
    /// What critical damage is multiplied by.
    pub crit_multiplier: f32,
    /// Cells a second. Towers, buildings and NPCs never move.
    pub speed: f32,
    /// The radius of its body. A building blocks a square of whole cells whose side is the nearest to
    /// twice this.
    pub radius: f32,
    /// How far it sees enemies, centre to centre.
    pub sight: f32,
    /// Whether, under fog, enemies see it only where they detect.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stealth: bool,
    /// How far it reveals the stealthy.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub detection: f32,
    /// How far it strays from its home, or a legion from its hero, before it turns back. With 0
    /// it never does.
    pub home_radius: f32,
    /// The chance that a hit neither cancels what it does nor knocks it back.
    pub resistance: f32,
    /// The kinds that it attacks on sight. `None` is heroes and legions for a monster or a tower,
    /// and every kind for the rest.
    pub targets: Option<Kinds>,
    /// Whether it crosses walls, buildings and all terrain. A building never does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flies: bool,
    /// Its plain attack. With none, a monster or tower does nothing.
    pub attack: Option<SkillId>,
    /// Its other skills, in order of preference, at most [`SKILLS`](super::limits::SKILLS).
    pub skills: Vec<SkillId>,
    /// Its phases, from the highest threshold to the lowest.
    pub phases: Vec<Phase>,
    /// Buffs that it is born and revived with.
    pub buffs: Vec<BuffId>,
    /// Buffs with any of these tags do not take hold on it.
    pub immune: Tags,
    /// Seconds from its death to its revival. With `None` it stays dead.
    pub revive: Option<f32>,
    /// Gold for the player whose unit kills it.
    pub bounty: i32,
    /// What it drops.
    pub loot: Option<LootId>,
    /// What it sells, as an NPC.
    pub shop: Vec<ItemId>,
    /// The quests that it gives, as an NPC, in order.
    pub quests: Vec<QuestId>,
    /// Users' own columns.
    pub extra: Extra,
}

fn is_zero(number: &f32) -> bool {
    *number == 0.0
}

impl Default for CharacterRow {
    fn default() -> Self {
        Self {
            id: String::new(),
            was: Vec::new(),
            name: String::new(),
            kind: Kind::Monster,
            rank: Rank::Melee,
            job: String::new(),
            sex: Sex::None,
            health: 100,
            mana: 0,
            mana_regen: 0,
            power: 10,
            armour: 0,
            crit_chance: 0.0,
            crit_multiplier: 2.0,
            speed: 3.0,
            radius: 0.4,
            sight: 6.0,
            stealth: false,
            detection: 0.0,
            home_radius: 0.0,
            resistance: 0.0,
            targets: None,
            flies: false,
            attack: None,
            skills: Vec::new(),
            phases: Vec::new(),
            buffs: Vec::new(),
            immune: Tags(0),
            revive: None,
            bounty: 0,
            loot: None,
            shop: Vec::new(),
            quests: Vec::new(),
            extra: Extra::default(),
        }
    }
}

impl CharacterRow {
    /// Whether its units are in the air.
    pub fn is_flyer(&self) -> bool {
        self.flies && self.kind != Kind::Building
    }

    /// The radius of its body, or half the side of a building.
    pub fn body_radius(&self) -> f32 {
        match self.kind {
            Kind::Building => f32::from(building_side(self.radius)) / 2.0,
            _ => self.radius,
        }
    }
}

/// The cells along each side of a building of this radius.
pub(crate) fn building_side(radius: f32) -> u16 {
    ((2.0 * radius + 0.5) as u16).max(1)
}
