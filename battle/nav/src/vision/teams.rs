//! The state of vision.

use retick::prelude::*;
use twox_hash::XxHash3_64;

use super::cells::CellSet;
use super::eye::Eye;
use crate::map::Map;
use crate::math::Vec2;

/// What some eyes see.
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::VisionLayers")]
pub(super) struct Layers {
    pub(super) ground: CellSet,
    /// With `ground`, the cells that are within range of sight, whatever stands between.
    pub(super) air: CellSet,
    pub(super) detected: CellSet,
}

impl Layers {
    pub(super) fn reset(&mut self, width: u32, height: u32) {
        for cells in [&mut self.ground, &mut self.air, &mut self.detected] {
            if (cells.width(), cells.height()) == (width, height) {
                cells.clear();
            } else {
                *cells = CellSet::new(width, height);
            }
        }
    }
}

/// What one team and its allies see, and have explored.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[retick(name = "battle::TeamVision")]
pub struct TeamVision {
    /// A bit for each team whose eyes count.
    allies: u32,
    layers: Layers,
    explored: CellSet,
}

impl TeamVision {
    /// The cells whose ground it sees. A wall that it faces is among them.
    #[inline]
    pub fn visible(&self) -> &CellSet {
        &self.layers.ground
    }

    /// The cells whose ground it has ever seen.
    #[inline]
    pub fn explored(&self) -> &CellSet {
        &self.explored
    }

    /// The cells in which stealth hides nothing from it.
    #[inline]
    pub fn detected(&self) -> &CellSet {
        &self.layers.detected
    }

    /// Whether it sees a body of some team at a point. It always sees its own and its allies'.
    /// `is_stealthy` is called only if the answer depends on it.
    #[inline]
    pub fn sees(
        &self,
        team: u8,
        at: Vec2,
        is_aloft: bool,
        is_stealthy: impl FnOnce() -> bool,
    ) -> bool {
        let Layers { ground, air, detected } = &self.layers;
        self.shares_with(team.into())
            || (ground.contains_point(at) || is_aloft && air.contains_point(at))
                && (detected.contains_point(at) || !is_stealthy())
    }

    #[inline]
    fn shares_with(&self, team: usize) -> bool {
        team < 32 && self.allies >> team & 1 == 1
    }
}

/// What each team sees and has explored. A [`VisionCaster`](super::VisionCaster) keeps it up to date.
#[derive(Resource, Clone, Debug, PartialEq, Eq)]
#[retick(name = "battle::Vision")]
pub struct Vision {
    pub(super) teams: Vec<TeamVision>,
    /// The eyes as they were when this round began.
    pub(super) eyes: Vec<Eye>,
    digest: u64,
}

impl Vision {
    /// The vision of up to 32 teams that have seen nothing. `shares(a, b)` tells whether team `a`
    /// sees what the eyes of team `b` do.
    pub fn new(map: &Map, teams: u8, shares: impl Fn(u8, u8) -> bool) -> Self {
        let teams = 0..teams.min(32);
        let team = |team: u8| {
            let allies = teams.clone().filter(|&other| other == team || shares(team, other));
            let mut layers = Layers::default();
            layers.reset(map.width(), map.height());
            let allies = allies.fold(0, |bits, other| bits | 1 << other);
            TeamVision { allies, explored: layers.ground.clone(), layers }
        };
        Self { teams: teams.clone().map(team).collect(), eyes: Vec::new(), digest: 0 }
    }

    /// What a team and its allies see.
    #[inline]
    pub fn team(&self, team: u8) -> Option<&TeamVision> {
        self.teams.get(usize::from(team))
    }

    /// A hash of the eyes of every round so far. The grids change only when it does, or by
    /// [`explore`](Self::explore).
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// Has a team explore these cells too, if they are of a map of the same size.
    pub fn explore(&mut self, team: u8, cells: &CellSet) {
        let size = |cells: &CellSet| (cells.width(), cells.height());
        let explored = self.teams.get_mut(usize::from(team)).map(|team| &mut team.explored);
        explored.into_iter().filter(|it| size(it) == size(cells)).for_each(|it| it.add(cells));
    }

    pub(super) fn start_round(&mut self, eyes: impl IntoIterator<Item = Eye>) {
        self.eyes.clear();
        eyes.into_iter().for_each(|eye| self.eyes.push(eye));
        let hash = |eyes: &[Eye]| XxHash3_64::oneshot(bytemuck::cast_slice(eyes));
        let eyes = match cfg!(target_endian = "little") {
            true => hash(&self.eyes),
            false => hash(&self.eyes.iter().map(|eye| eye.to_le()).collect::<Vec<_>>()),
        };
        let parts = [self.digest, eyes, self.teams.len() as u64].map(u64::to_le_bytes);
        self.digest = XxHash3_64::oneshot(parts.as_flattened());
    }

    /// `own` is what each team's own eyes see.
    pub(super) fn show(&mut self, own: &[Layers]) {
        for team in &mut self.teams {
            team.layers.reset(team.explored.width(), team.explored.height());
            for (ally, layers) in own.iter().enumerate() {
                if team.shares_with(ally) {
                    team.layers.ground.add(&layers.ground);
                    team.layers.air.add(&layers.air);
                    team.layers.detected.add(&layers.detected);
                }
            }
            team.explored.add(&team.layers.ground);
        }
    }
}
