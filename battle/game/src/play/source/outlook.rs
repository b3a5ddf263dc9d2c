//! The part of a large match that the window has its client predict.

use retick_battle::Battle;
use retick_battle::math::Vec2;

use crate::scene::View;

/// A match of fewer entities is predicted whole, which is exact and costs little.
const LARGE: usize = 2000;
/// Near prediction runs in every tick, and a whole one only after a late input. So a view of more
/// than this share of the map is predicted whole, unless the match is [`HUGE`].
const MOST_OF_MAP: f32 = 0.25;
/// With this many entities a whole rollback takes most of a frame, so there never is one.
const HUGE: usize = 8000;
/// The most cells of the screen that such a match predicts. They are those in the middle.
const MOST_CELLS: f32 = 5000.0;
/// The cells that are predicted beyond the screen, so that it can scroll a while before that changes.
const SLACK: f32 = 4.0;

/// The corners of what is predicted, unless that is everything.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Outlook(Option<[Vec2; 2]>);

impl Outlook {
    /// The outlook for a screen. It stays as it is for as long as it holds the screen, or in a huge
    /// match the middle of it, and little more.
    pub(super) fn following(self, screen: View, battle: &Battle) -> Self {
        let (size, map) = (screen.max - screen.min, battle.map());
        // Bullets come and go, so a match that is near the line does not cross it in every tick.
        let (large, huge) =
            if self.0.is_some() { (LARGE / 2, HUGE * 3 / 4) } else { (LARGE, HUGE) };
        let (entities, cells) = (battle.world().len(), size.x * size.y);
        let share = MOST_OF_MAP * map.width() as f32 * map.height() as f32;
        if entities < large || (entities < huge && cells > share) {
            return Self(None);
        }
        let most = if entities < huge { share } else { share.min(MOST_CELLS) };
        let kept = if cells > most { (most / cells).sqrt() } else { 1.0 };
        let border = size * (0.5 * (1.0 - kept));
        let (min, max) = (screen.min + border, screen.max - border);
        let fits = |&[low, high]: &[Vec2; 2]| {
            let (before, after) = (min - low, high - max);
            [before.x, before.y, after.x, after.y].iter().all(|it| (1.0..2.0 * SLACK).contains(it))
        };
        let slack = Vec2::splat(SLACK);
        Self(self.0.filter(fits).or(Some([min - slack, max + slack])))
    }

    pub(super) fn leaves_out_part_of(self, screen: View) -> bool {
        self.0.is_some_and(|[low, high]| {
            let (before, after) = (screen.min - low, high - screen.max);
            [before.x, before.y, after.x, after.y].iter().any(|&it| it < 0.0)
        })
    }

    pub(super) fn view(self) -> Option<retick_rewind::View> {
        self.0.map(|[low, high]| retick_rewind::View::rect([low.x, low.y], [high.x, high.y]))
    }
}

#[cfg(test)]
mod tests {
    use retick_battle::Loader;

    use super::*;

    #[test]
    fn a_large_match_is_predicted_around_the_screen_wherever_that_goes() {
        let start = |units| Loader::new().units(units).load("stress").unwrap().start().unwrap();
        let screen = |left: f32, width: f32| View {
            min: Vec2::new(left, 0.0),
            max: Vec2::new(left + width, width / 2.0),
            zoom: 20.0,
        };
        let (large, none) = (start(3000), Outlook::default());
        let first = none.following(screen(10.0, 40.0), &large);
        assert_eq!(first.view().map(|it| [it.min[0], it.max[0]]), Some([6.0, 54.0]));
        assert!(first.following(screen(12.0, 40.0), &large) == first);
        let jumped = first.following(screen(70.0, 40.0), &large);
        assert_eq!(jumped.view().map(|it| [it.min[0], it.max[0]]), Some([66.0, 114.0]));
        assert!(first.following(screen(0.0, 400.0), &large) == none);
        assert!(none.following(screen(10.0, 8.0), &start(400)) == none);
    }

    #[test]
    fn a_huge_match_predicts_only_the_middle_of_a_wide_screen() {
        let huge = Loader::new().units(12_000).load("stress").unwrap().start().unwrap();
        let screen = |x: f32, y: f32| View { min: Vec2::ZERO, max: Vec2::new(x, y), zoom: 2.0 };
        let corners = |outlook: Outlook| outlook.0.map(|corners| corners.map(Vec2::to_array));
        let (close, wide) = (screen(64.0, 36.0), screen(800.0, 400.0));

        let first = Outlook::default().following(close, &huge);
        assert_eq!(corners(first), Some([[-4.0, -4.0], [68.0, 40.0]]));
        assert!(!first.leaves_out_part_of(close));
        for before in [first, Outlook::default()] {
            // That is 100 by 50 cells, and the slack.
            let middle = before.following(wide, &huge);
            assert_eq!(corners(middle), Some([[346.0, 171.0], [454.0, 229.0]]));
            assert!(middle.leaves_out_part_of(wide) && middle.following(wide, &huge) == middle);
        }
    }
}
