//! All that the window keeps of the ticks gone by. None of it is in the world.

use retick::Tick;
use retick_battle::{Battle, BattleEvent};
use retick_rewind::{PlayerId, Session};

use super::marks::Marks;
use super::scoreboard::Scoreboard;
use super::toasts::Toasts;

#[derive(Default)]
pub(super) struct Feedback {
    pub(super) marks: Marks,
    pub(super) scoreboard: Scoreboard,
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
        let (tick, first) = (session.tick(), (session.tick().0 + 1).saturating_sub(played.into()));
        if played > 0 {
            self.marks.forget_from(Tick(first));
        }
        let notices: Vec<_> = session.drain_events::<BattleEvent>().collect();
        let is_match = session.span().is_none();
        if is_match {
            self.scoreboard.follow_match(&notices);
        } else if played > 0 {
            self.scoreboard.replace(first..=tick.0);
        }
        self.scoreboard.note([session.predicted_game(), session.game()], &notices);
        self.scoreboard.show(if is_match { Tick(u64::MAX) } else { tick });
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
