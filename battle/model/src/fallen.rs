//! What is to become of the dead.

use retick::prelude::*;

use crate::rulebook::Clock;
use crate::spawner::Recruit;

/// The dead, each with the game time of what comes next for it.
#[derive(Resource, Debug, Default)]
#[retick(name = "battle::Fallen")]
pub struct Fallen {
    reviving: Vec<(Entity, Ticks)>,
    /// In the order of their times.
    corpses: Vec<(Entity, Ticks)>,
    replacements: Vec<Recruit>,
}

impl Fallen {
    /// Has a dead unit revive at a game time.
    pub fn revive_at(&mut self, unit: Entity, due: Ticks) {
        self.reviving.push((unit, due));
    }

    /// Has a corpse vanish once a game time has passed.
    pub fn remove_at(&mut self, unit: Entity, due: Ticks) {
        self.corpses.insert(self.corpses.partition_point(|it| it.1 <= due), (unit, due));
    }

    /// Has a corpse that was to vanish revive at a game time instead.
    pub fn spare(&mut self, unit: Entity, due: Ticks) {
        if let Some(index) = self.corpses.iter().position(|&(corpse, _)| corpse == unit) {
            self.corpses.remove(index);
            self.revive_at(unit, due);
        }
    }

    /// Has a newcomer wait to take the place of one who has died for good.
    pub fn replace(&mut self, recruit: Recruit) {
        self.replacements.push(recruit);
    }

    /// Takes the units that are due to revive in this tick.
    pub fn take_revivals(&mut self, clock: Clock) -> impl Iterator<Item = Entity> {
        self.reviving.extract_if(.., move |it| clock.reaches(it.1)).map(|it| it.0)
    }

    /// Takes the corpses that are due to vanish by the end of this tick.
    pub fn take_corpses(&mut self, clock: Clock) -> impl Iterator<Item = Entity> {
        self.corpses.drain(..self.corpses.partition_point(|it| clock.reaches(it.1))).map(|it| it.0)
    }

    /// Takes the newcomers that are waiting.
    pub fn take_replacements(&mut self) -> impl Iterator<Item = Recruit> {
        self.replacements.drain(..)
    }

    pub(crate) fn forget(&mut self, unit: Entity) {
        self.reviving.retain(|it| it.0 != unit);
        self.corpses.retain(|it| it.0 != unit);
    }
}
