//! All that the window keeps of the ticks gone by. None of it is in the world.

use retick::World;
use retick_battle::BattleEvent;
use retick_rewind::PlayerId;

use super::marks::Marks;
use super::news::News;
use super::poses::Poses;

#[derive(Default)]
pub(super) struct Traces {
    pub(super) poses: Poses,
    pub(super) marks: Marks,
    pub(super) news: News,
}

impl Traces {
    /// Takes in the tick that has just been played, with all its events.
    pub(super) fn tick(&mut self, world: &World, me: Option<PlayerId>) {
        self.poses.note(world);
        self.marks.forget_from(world.tick());
        world.events().iter().for_each(|event| self.event(world, me, event));
    }

    pub(super) fn event(&mut self, world: &World, me: Option<PlayerId>, event: &BattleEvent) {
        self.marks.note(world, event);
        self.news.note(world, me, event);
    }
}
