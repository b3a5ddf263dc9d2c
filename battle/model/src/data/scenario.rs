//! Scenarios: who stands where, what comes later, and how the fight ends.

use retick::State;
use retick_rewind::PlayerId;
use serde::{Deserialize, Serialize};

use super::{CharacterId, GroupId, ItemId, Kind, Kinds, QuestId, Sex, TeamId};

/// A side in the fight. Teams that are not allied are enemies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Team {
    /// Its name.
    pub name: String,
    /// The names that it had before, by which saves may know it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub was: Vec<String>,
    /// Its allies. An alliance holds both ways, whichever team lists it.
    pub allies: Vec<TeamId>,
    /// Whether its units are enemies of each other when different players own them.
    pub free_for_all: bool,
}

/// A number of units of one character.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Troop {
    /// What they are.
    pub character: CharacterId,
    /// How many.
    #[serde(default = "one")]
    pub count: u32,
}

fn one<T: From<u8>>() -> T {
    T::from(1)
}

impl Troop {
    /// `count` units of `character`.
    pub fn new(character: CharacterId, count: u32) -> Self {
        Self { character, count }
    }
}

/// An [`Order`](crate::Order) as a scenario gives it.
#[derive(State, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[retick(name = "battle::SpawnOrder")]
#[non_exhaustive]
pub enum SpawnOrder {
    /// Stay there.
    Hold,
    /// Go to a point, fighting nobody.
    Move([f32; 2]),
    /// Go to a point, fighting on the way.
    AttackMove([f32; 2]),
    /// Patrol to a point and back.
    Patrol([f32; 2]),
    /// Guard the nearest unit of a group.
    Guard(GroupId),
    /// Attack the nearest unit of a group.
    Attack(GroupId),
}

/// A unit, or a squad of them, to place on the map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Spawn {
    /// What they are.
    pub character: CharacterId,
    /// Their team.
    pub team: TeamId,
    /// Where the first stands, `[x, y]`; it must be open ground. The rest fill the ground around.
    pub at: [f32; 2],
    /// How many.
    pub count: u32,
    /// Cells between them. With 0 they all start on one point.
    pub spacing: f32,
    /// Where they face.
    pub facing: f32,
    /// Their group. Mates of a group help each other.
    pub group: Option<GroupId>,
    /// Their nickname, if not the character's name.
    pub nickname: Option<String>,
    /// Their job, if not the character's.
    pub job: Option<String>,
    /// Their sex, if not the character's.
    pub sex: Option<Sex>,
    /// The number of the player who may order them.
    pub owner: Option<u32>,
    /// A point that they march on, fighting what they meet, and then make their home.
    pub march: Option<[f32; 2]>,
    /// The legion that follows each of them.
    pub legion: Vec<Troop>,
    /// What they do, one order after another, once any march is over.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub orders: Vec<SpawnOrder>,
}

impl Default for Spawn {
    fn default() -> Self {
        Self {
            character: CharacterId(0),
            team: TeamId(0),
            at: [0.5, 0.5],
            count: 1,
            spacing: 1.0,
            facing: 0.0,
            group: None,
            nickname: None,
            job: None,
            sex: None,
            owner: None,
            march: None,
            legion: Vec::new(),
            orders: Vec::new(),
        }
    }
}

/// An item that lies on the ground at the start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GroundItem {
    /// Which.
    pub item: ItemId,
    /// Where.
    pub at: [f32; 2],
}

/// Something that is true or false of a fight at a tick.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Condition {
    /// True from the start.
    #[default]
    Always,
    /// This many seconds of game time have passed.
    After(f32),
    /// The group has had a unit, and none of its units is alive.
    GroupDead(GroupId),
    /// The team has had a unit, and none of its units is alive, NPCs aside.
    TeamDead(TeamId),
    /// A player has a hero, and no player's hero is alive.
    HeroesDead,
    /// Units of this character have died this many times.
    Killed {
        /// The character.
        character: CharacterId,
        /// The number of deaths.
        #[serde(default = "one")]
        count: u32,
    },
    /// A player has handed this quest in.
    QuestDone(QuestId),
    /// A player's hero carries or wears this item.
    Carries(ItemId),
    /// A player's living hero is within `radius` of `at`.
    Reached {
        /// The point.
        at: [f32; 2],
        /// How near.
        #[serde(default = "one")]
        radius: f32,
    },
    /// A hero has gone through the portal at this index of [`Scenario::portals`].
    PortalUsed(u16),
    /// Every wave has come as many times as it will.
    WavesDone,
    /// All of these hold.
    All(Vec<Condition>),
    /// One or more of these hold.
    Any(Vec<Condition>),
    /// This does not hold.
    Not(Box<Condition>),
}

/// Units that come later.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Wave {
    /// When it first comes.
    pub when: Condition,
    /// How many times it comes. 0 is without end.
    pub times: u32,
    /// Seconds from one time to the next.
    pub every: f32,
    /// What comes.
    pub spawns: Vec<Spawn>,
}

impl Default for Wave {
    fn default() -> Self {
        Self { when: Condition::Always, times: 1, every: 10.0, spawns: Vec::new() }
    }
}

/// A place that moves a hero and its legion to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Portal {
    /// Its name.
    pub name: String,
    /// Where it is.
    pub at: [f32; 2],
    /// How near a hero must step.
    pub radius: f32,
    /// Where it leads; it must be open ground.
    pub to: [f32; 2],
    /// When it opens. It then stays open.
    pub opens: Condition,
}

impl Default for Portal {
    fn default() -> Self {
        let (name, opens) = (String::new(), Condition::Always);
        Self { name, at: [0.5, 0.5], radius: 1.0, to: [0.5, 0.5], opens }
    }
}

/// What meeting an objective leads to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Outcome {
    /// The fight is won once every such objective has been met.
    #[default]
    Win,
    /// The fight is lost at once, even if it would be won in the same tick.
    Lose,
}

/// A way to win or lose. Once met, it stays met.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Objective {
    /// The text shown.
    pub name: String,
    /// When it is met.
    pub when: Condition,
    /// What that leads to.
    pub outcome: Outcome,
}

/// What a player gets on entering the fight.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Seat {
    /// The hero, with its team, place and legion. Its `count` and `owner` are not read.
    pub hero: Spawn,
    /// Gold to start with.
    pub gold: i32,
    /// Items to start with.
    pub items: Vec<ItemId>,
    /// Further units for the player to order. Their `owner` is not read.
    pub army: Vec<Spawn>,
}

/// Who can play.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Players {
    /// Player `n` takes seat `n` modulo their number. With none, players enter without a hero.
    pub seats: Vec<Seat>,
    /// Players 0 up to this number are in the fight from the start. Entering only names them.
    pub present: u32,
    /// The most players in the fight at once.
    pub max: u32,
    /// Whether an ally takes over the units of a player who leaves.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allies_inherit: bool,
}

impl Default for Players {
    fn default() -> Self {
        Self { seats: Vec::new(), present: 0, max: 64, allies_inherit: false }
    }
}

/// How fast game time runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum TimeScale {
    /// It starts at this scale, and the battle never changes it.
    Fixed(f32),
    /// It follows the players' heroes.
    Player {
        /// The scale while none of them moves or acts, such as 0.1.
        idle: f32,
        /// The scale while one does, such as 1.
        acting: f32,
    },
}

/// Two armies in many pairs of facing squads, laid out to fit any map and kept up to strength.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Armies {
    /// Units in both armies together.
    pub units: u32,
    /// The two teams.
    pub teams: [TeamId; 2],
    /// The make-up of each sort of squad, front rank first; the sorts are used in turn. Legions
    /// follow their squad's hero. The dead who do not revive are replaced.
    pub squads: Vec<Vec<Troop>>,
}

impl Default for Armies {
    fn default() -> Self {
        Self { units: 10_000, teams: [TeamId(0), TeamId(1)], squads: Vec::new() }
    }
}

/// Land that is generated around the players' heroes, and streamed in chunks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Frontier {
    /// The team of the camps.
    pub team: TeamId,
    /// About how many trees a chunk has.
    pub trees: u32,
    /// About how many veins of ore a chunk has.
    pub ore: u32,
    /// The make-up of each sort of camp.
    pub camps: Vec<Vec<Troop>>,
}

/// One fight, but for its map and tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scenario {
    /// Its name.
    pub name: String,
    /// The seed of every random roll.
    pub seed: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    /// How fast game time runs.
    pub time_scale: TimeScale,
    /// Whether each team knows only of what its units and its allies' see.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fog: bool,
    /// The sides.
    pub teams: Vec<Team>,
    /// The name of each group.
    pub groups: Vec<String>,
    /// The names that groups had before, by which saves may know them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_groups: Vec<(String, GroupId)>,
    /// Units of kinds in one set keep apart from each other. A kind in no set keeps apart from
    /// its own kind only, so by default every kind does.
    pub separation: Vec<Kinds>,
    /// Who is there at the start.
    pub spawns: Vec<Spawn>,
    /// What lies on the ground at the start.
    pub items: Vec<GroundItem>,
    /// Generated armies.
    pub armies: Option<Armies>,
    /// The number of units to which a loader has scaled the players' squads, if it changed any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resized_to: Option<u32>,
    /// Who comes later.
    pub waves: Vec<Wave>,
    /// The portals.
    pub portals: Vec<Portal>,
    /// The ways to win and lose. With none, the fight never ends.
    pub objectives: Vec<Objective>,
    /// Who can play.
    pub players: Players,
    /// Generated land.
    pub frontier: Option<Frontier>,
}

impl Default for Scenario {
    fn default() -> Self {
        Self {
            name: String::new(),
            seed: 0,
            tick_rate: 60,
            time_scale: TimeScale::Fixed(1.0),
            fog: false,
            teams: Vec::new(),
            groups: Vec::new(),
            former_groups: Vec::new(),
            separation: Vec::new(),
            spawns: Vec::new(),
            items: Vec::new(),
            armies: None,
            resized_to: None,
            waves: Vec::new(),
            portals: Vec::new(),
            objectives: Vec::new(),
            players: Players::default(),
            frontier: None,
        }
    }
}

impl Scenario {
    /// A hash of every value. It is the same on every platform.
    pub fn digest(&self) -> u64 {
        let seated = self.players.seats.iter().flat_map(|it| it.army.iter().chain([&it.hero]));
        let waves = self.waves.iter().flat_map(|wave| &wave.spawns);
        let has_later_fields = self.fog
            || self.players.allies_inherit
            || self.resized_to.is_some()
            || !self.former_groups.is_empty()
            || self.teams.iter().any(|team| !team.was.is_empty())
            || self.spawns.iter().chain(waves).chain(seated).any(|spawn| !spawn.orders.is_empty());
        super::table::digest(self, has_later_fields)
    }

    /// A player's team: that of its seat, or else of the first spawn that it owns, in a wave or not.
    pub fn team_of(&self, player: PlayerId) -> Option<TeamId> {
        let seats = &self.players.seats;
        let hero = (player.0 as usize).checked_rem(seats.len()).map(|seat| &seats[seat].hero);
        let mut spawns = self.spawns.iter().chain(self.waves.iter().flat_map(|wave| &wave.spawns));
        let owned = || spawns.find(|spawn| spawn.owner == Some(player.0));
        hero.or_else(owned).map(|spawn| spawn.team)
    }

    /// The number shared by the kinds that `kind` keeps apart from: that of the first of them.
    pub fn separation_layer(&self, kind: Kind) -> u8 {
        let set = self.separation.iter().find(|set| set.contains(kind));
        let first = set.and_then(|set| Kind::ALL.into_iter().find(|&kind| set.contains(kind)));
        first.unwrap_or(kind) as u8
    }
}

impl retick::Constant for Scenario {
    fn name() -> String {
        "battle::Scenario".into()
    }

    fn digest(&self) -> u64 {
        Scenario::digest(self)
    }
}

impl Spawn {
    /// One unit of a character, on a team and at a point. Set any other field afterwards.
    pub fn new(character: CharacterId, team: TeamId, at: impl Into<[f32; 2]>) -> Self {
        Self { character, team, at: at.into(), ..Self::default() }
    }
}
