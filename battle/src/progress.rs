//! How far the fight has come.

use retick::Load;
use retick::prelude::*;

use crate::data::{CharacterId, GroupId, OBJECTIVES, PORTALS, Scenario, Tables, TeamId};
use crate::unit::Unit;

/// Where a fight stands.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::BattleState")]
#[repr(u8)]
#[non_exhaustive]
pub enum BattleState {
    /// It is built and has not been stepped. This is the time to add systems.
    Loading,
    /// It is under way.
    Playing,
    /// A player has paused it: ticks go by, and game time stands still.
    Paused,
    /// Every objective that wins has been met. The world plays on, and the outcome stays.
    Won,
    /// An objective that loses has been met. The world plays on, and the outcome stays.
    Lost,
}

#[derive(State, Clone, Copy)]
#[retick(name = "battle::WaveProgress")]
pub(crate) struct WaveProgress {
    pub(crate) came: u32,
    pub(crate) next: Ticks,
}

/// What the scenario's conditions remember.
#[derive(Resource)]
#[retick(name = "battle::Progress")]
pub(crate) struct Progress {
    pub(crate) state: BattleState,
    /// What the last `Pause` or `Resume` asked for. The state follows at the end of the tick.
    pub(crate) pause_wanted: bool,
    pub(crate) scale_before_pause: f32,
    pub(crate) objectives_met: Vec<bool>,
    pub(crate) portals_used: Vec<bool>,
    pub(crate) groups_seen: Vec<bool>,
    pub(crate) teams_seen: u32,
    pub(crate) waves: Vec<WaveProgress>,
    /// By character.
    pub(crate) deaths: Vec<u32>,
}

impl Progress {
    pub(crate) fn new(scenario: &Scenario, tables: &Tables) -> Self {
        Self {
            state: BattleState::Loading,
            pause_wanted: false,
            scale_before_pause: 1.0,
            objectives_met: vec![false; scenario.objectives.len()],
            portals_used: vec![false; scenario.portals.len()],
            groups_seen: vec![false; scenario.groups.len()],
            teams_seen: 0,
            waves: vec![WaveProgress { came: 0, next: Ticks::ZERO }; scenario.waves.len()],
            deaths: vec![0; tables.characters.len()],
        }
    }

    /// Moves what is kept by the place of a row, a team, a group, a portal or an objective to the
    /// place that it has now. Waves have no names, so they stay.
    pub(crate) fn renumber(&mut self, load: &Load, scenario: &Scenario) {
        let mark = |flags: &mut Vec<bool>, table, len| {
            *flags = moved(flags, load, table, |old, new| old | new);
            flags.resize(flags.len().max(len), false);
        };
        mark(&mut self.objectives_met, OBJECTIVES, scenario.objectives.len());
        mark(&mut self.portals_used, PORTALS, scenario.portals.len());
        mark(&mut self.groups_seen, GroupId::TABLE, scenario.groups.len());
        self.deaths = moved(&self.deaths, load, CharacterId::TABLE, u32::saturating_add);
        let seen = (0..u32::BITS).filter(|team| self.teams_seen >> team & 1 != 0);
        let seen = seen.filter_map(|team| 1_u32.checked_shl(load.row(TeamId::TABLE, team)?));
        self.teams_seen = seen.fold(0, |all, team| all | team);
        self.waves.resize(scenario.waves.len(), WaveProgress { came: 0, next: Ticks::ZERO });
    }

    /// Notes that the unit's team and group have had a member, and makes room to count its death: a
    /// save can be older than its character's row.
    pub(crate) fn count_in(&mut self, unit: &Unit) {
        let character = usize::from(unit.character.0);
        self.deaths.resize(self.deaths.len().max(character + 1), 0);
        self.teams_seen |= 1 << unit.team.0;
        if let Some(group) = unit.group().map(|group| usize::from(group.0)) {
            self.groups_seen.resize(self.groups_seen.len().max(group + 1), false);
            self.groups_seen[group] = true;
        }
    }
}

/// `values`, which are by saved row, by present row. Those of rows that are gone are dropped.
fn moved<T: Copy + Default>(values: &[T], load: &Load, table: &str, join: fn(T, T) -> T) -> Vec<T> {
    let mut moved = Vec::new();
    for (saved, &value) in (0..).zip(values) {
        if let Some(row) = load.row(table, saved).and_then(|row| u16::try_from(row).ok()) {
            let row = usize::from(row);
            moved.resize(moved.len().max(row + 1), T::default());
            moved[row] = join(moved[row], value);
        }
    }
    moved
}
