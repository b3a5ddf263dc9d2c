//! What a viewer is shown of a fight under fog.

use retick::Entity;
use retick_battle::Battle;
use retick_battle::data::TeamId;
use retick_battle::math::Vec2;
use retick_battle::vision::TeamVision;
#[cfg(feature = "window")]
use retick_rewind::Worlds;

#[derive(Clone, Copy)]
pub(crate) struct Sight<'a> {
    battle: &'a Battle,
    team: Option<TeamId>,
    /// `None` with no fog.
    vision: Option<&'a TeamVision>,
}

impl<'a> Sight<'a> {
    /// That of a team. With none, everything is shown.
    pub(crate) fn new(battle: &'a Battle, team: Option<TeamId>) -> Self {
        let vision = team.and_then(|team| battle.vision()?.team(team.0));
        Self { battle, team, vision }
    }

    /// The same viewer's sight of another state of the fight.
    #[cfg(feature = "window")]
    pub(crate) fn of(self, battle: &Battle) -> Sight<'_> {
        Sight::new(battle, self.team)
    }

    pub(crate) fn shows(self, unit: Entity) -> bool {
        self.team.is_none_or(|team| self.battle.unit(unit).is_some_and(|it| it.is_seen_by(team)))
    }

    /// Whether anything can be hidden from the viewer.
    #[cfg(feature = "window")]
    pub(crate) fn has_fog(self) -> bool {
        self.vision.is_some()
    }

    /// Whether the viewer may know all about a team: its totals, and what its units mean to do.
    #[cfg(feature = "window")]
    pub(crate) fn is_open(self, team: TeamId) -> bool {
        let own = self.team.filter(|_| self.vision.is_some());
        own.is_none_or(|own| crate::scenario::are_allied(self.battle.scenario(), own, team))
    }

    pub(crate) fn shows_point(self, point: Vec2) -> bool {
        self.vision.is_none_or(|vision| vision.visible().contains_point(point))
    }

    /// The unit that is drawn at a point: a predicted one, or else one that the prediction left out.
    #[cfg(feature = "window")]
    pub(crate) fn unit_at(
        self,
        worlds: Worlds<'_, Battle>,
        point: Vec2,
        slack: f32,
    ) -> Option<Entity> {
        self.of(worlds.predicted()).nearest(point, slack).or_else(|| {
            self.of(worlds.whole()).nearest(point, slack).filter(|&unit| worlds.is_left_out(unit))
        })
    }

    /// The living unit in sight that is nearest to a point, if its edge is within `slack` cells.
    #[cfg(feature = "window")]
    fn nearest(self, point: Vec2, slack: f32) -> Option<Entity> {
        let units = self.battle.units();
        let gaps = units.map(|unit| (unit.position().distance(point) - unit.radius(), unit.id()));
        let near = gaps.filter(|&(gap, unit)| gap <= slack && self.shows(unit));
        near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, unit)| unit)
    }

    /// A number that changes whenever [`fog`](Self::fog) may have, or `None` if there is no fog.
    #[cfg(feature = "window")]
    pub(crate) fn fog_digest(self) -> Option<u64> {
        self.vision.and(self.battle.vision()).map(|vision| vision.digest())
    }

    /// The map's size, and the fog's opacity over each of its cells, row by row.
    #[cfg(feature = "window")]
    pub(crate) fn fog(self) -> Option<([usize; 2], Vec<u8>)> {
        /// The fog's opacity over ground that has been seen before, and over ground that never has.
        const EXPLORED: u8 = 100;
        const UNEXPLORED: u8 = 165;

        let (vision, map) = (self.vision?, self.battle.map());
        let (width, height) = (map.width() as i32, map.height() as i32);
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let opacities = cells.map(|(x, y)| match vision.visible().contains(x, y) {
            true => 0,
            false if vision.explored().contains(x, y) => EXPLORED,
            false => UNEXPLORED,
        });
        Some(([width as usize, height as usize], opacities.collect()))
    }
}
