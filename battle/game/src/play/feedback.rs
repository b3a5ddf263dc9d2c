//! All that the window keeps of the ticks gone by. None of it is in the world.

use retick::Tick;
use retick_battle::{Battle, BattleEvent};
use retick_rewind::{PlayerId, Session};

use super::marks::Marks;
use super::toasts::Toasts;

#[derive(Default)]
pub(super) struct Feedback {
    pub(super) marks: Marks,
    pub(super) toasts: Toasts,
}

impl Feedback {
    /// Takes in the events of the ticks that have just been played, of which there were `played`.
    pub(super) fn collect(
        &mut self,
        session: &mut Session<Battle>,
        played: u32,
        me: Option<PlayerId>,
    ) {
        if played > 0 {
            self.marks.forget_from(Tick((session.tick().0 + 1).saturating_sub(played.into())));
        }
        let notices: Vec<_> = session.drain_events::<BattleEvent>().collect();
        let world = session.predicted_game().world();
        for notice in &notices {
            if notice.withdrawn {
                self.marks.withdraw(notice);
            } else {
                self.marks.note(world, notice);
                self.toasts.note(world, me, notice);
            }
        }
    }
}
