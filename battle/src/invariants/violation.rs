//! What the checks report.

use std::fmt;

use retick::{Entity, Tick};
use retick_battle_model::Unit;

use crate::battle::Battle;

/// How many violations a message lists.
const LISTED: usize = 10;

/// Something that holds in every sound fight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Invariant {
    /// A living building stands at the centre of a footprint of its own size, which covers no wall
    /// and no other building. A dead one has none.
    Footprint,
    /// No living unit is in a wall or a building.
    Walls,
    /// A unit ends a step where it could have walked, unless an event says that it was sent there.
    Crossing,
    /// Health lies between 0 and full health, is 0 exactly for the dead, and changes as the events
    /// say, or when a monster gets home.
    Health,
    /// Mana lies between 0 and full mana, and changes by the cost of skills and by regeneration.
    Mana,
    /// A handle names the sort of entity that it should, or one that is gone.
    Handles,
    /// A row number names a row of its table or of the scenario.
    Rows,
    /// Items come and go only as the events say, or by lying too long on the ground.
    Items,
    /// Gold changes only by prices, rewards, bounties and harvests.
    Gold,
    /// While the fight is paused, nothing changes but orders, and who is in the fight.
    Pause,
}

/// One broken invariant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    tick: Tick,
    invariant: Invariant,
    entity: Option<Entity>,
    /// The id of the entity's character, if it is a unit.
    character: Option<String>,
    problem: String,
}

impl Violation {
    /// The tick of the state in which it was found.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// What does not hold.
    pub fn invariant(&self) -> Invariant {
        self.invariant
    }

    /// The unit, bullet, item or portal at fault, unless it is the fight as a whole.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "tick {}: ", self.tick.0)?;
        match (self.entity, &self.character) {
            (Some(unit), Some(character)) => write!(f, "unit {unit} (`{character}`) ")?,
            (Some(entity), None) => write!(f, "entity {entity} ")?,
            (None, _) => {}
        }
        f.write_str(&self.problem)
    }
}

impl std::error::Error for Violation {}

/// All that one check found, which is at least one violation.
///
/// A game whose own rules differ on purpose, such as one that pays wages in gold, passes over the
/// violations of that [`Invariant`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violations(Vec<Violation>);

impl Violations {
    /// Each violation.
    pub fn iter(&self) -> impl Iterator<Item = &Violation> {
        self.0.iter()
    }
}

impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the fight broke its invariants")?;
        self.iter().take(LISTED).try_for_each(|violation| write!(f, "\n  {violation}"))?;
        match self.0.len().saturating_sub(LISTED) {
            0 => Ok(()),
            more => write!(f, "\n  and {more} more"),
        }
    }
}

impl std::error::Error for Violations {}

/// The violations found so far.
pub(super) struct Findings<'a> {
    battle: &'a Battle,
    found: Vec<Violation>,
}

impl<'a> Findings<'a> {
    pub(super) fn new(battle: &'a Battle) -> Self {
        Self { battle, found: Vec::new() }
    }

    /// With an entity, `problem` reads on from its name.
    pub(super) fn report(
        &mut self,
        invariant: Invariant,
        entity: impl Into<Option<Entity>>,
        problem: impl Into<String>,
    ) {
        let (world, entity, problem) = (self.battle.world(), entity.into(), problem.into());
        let unit = entity.and_then(|entity| world.get::<Unit>(entity));
        let row = unit.and_then(|unit| self.battle.tables().characters.get(unit.character()));
        let character = row.map(|row| row.id.clone());
        self.found.push(Violation { tick: world.tick(), invariant, entity, character, problem });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.found.is_empty()
    }

    pub(super) fn finish(self) -> Result<(), Violations> {
        if self.is_empty() { Ok(()) } else { Err(Violations(self.found)) }
    }
}
