//! How far the fight has come.

use retick::Load;
use retick::prelude::*;

use crate::data::{
    CharacterId, GroupId, OBJECTIVES, Outcome, PORTALS, RowId, Scenario, Tables, TeamId,
};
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

/// How far a wave has come.
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[retick(name = "battle::WaveProgress")]
#[non_exhaustive]
pub struct WaveProgress {
    /// How many times it has come.
    pub came: u32,
    /// The game time at which it may come again.
    pub next: Ticks,
}

/// Where the fight stands, and what the scenario's conditions remember.
#[derive(Resource, Debug)]
#[retick(name = "battle::Progress")]
pub struct Progress {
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

/// The run condition of every rule that stands still in a pause.
pub fn unpaused(progress: Res<Progress>) -> bool {
    !progress.is_paused()
}

impl Progress {
    /// Where the fight stands.
    pub fn state(&self) -> BattleState {
        self.state
    }

    /// Whether it is paused.
    pub fn is_paused(&self) -> bool {
        self.state == BattleState::Paused
    }

    /// Its outcome, once [`set_outcome`](crate::set_outcome) has given it one.
    pub fn outcome(&self) -> Option<Outcome> {
        match self.state {
            BattleState::Won => Some(Outcome::Win),
            BattleState::Lost => Some(Outcome::Lose),
            _ => None,
        }
    }

    /// Asks for a pause to begin, or to end, with the next tick.
    pub fn ask_pause(&mut self, is_wanted: bool) {
        self.pause_wanted = is_wanted;
    }

    /// Begins or ends a pause as was asked. The state and the time scale change together, so that no
    /// tick both advances game time and skips the rules.
    pub fn end_tick(&mut self, time: &mut Time) {
        let scale;
        (self.state, scale) = match (self.state, self.pause_wanted) {
            (BattleState::Loading | BattleState::Playing, true) => {
                self.scale_before_pause = time.scale();
                (BattleState::Paused, 0.0)
            }
            (BattleState::Paused, false) => (BattleState::Playing, self.scale_before_pause),
            (BattleState::Loading, false) => (BattleState::Playing, time.scale()),
            _ => return,
        };
        time.set_scale(scale).expect("it is 0, or was the scale before");
    }

    /// How many times units of a character have died.
    pub fn deaths(&self, character: CharacterId) -> u32 {
        self.deaths.get(character.index()).copied().unwrap_or(0)
    }

    /// The number of groups, with those of generated armies and camps.
    pub fn groups(&self) -> usize {
        self.groups_seen.len()
    }

    /// Whether the objective with this index in the scenario has been met.
    pub fn is_met(&self, objective: u16) -> bool {
        self.objectives_met.get(usize::from(objective)) == Some(&true)
    }

    /// Marks it as met, for good.
    pub fn meet(&mut self, objective: u16) {
        self.objectives_met.get_mut(usize::from(objective)).into_iter().for_each(|it| *it = true);
    }

    /// Notes that a hero has gone through the portal with this index.
    pub fn use_portal(&mut self, portal: u16) {
        self.portals_used.get_mut(usize::from(portal)).into_iter().for_each(|it| *it = true);
    }

    /// How far the wave with this index has come.
    pub fn wave(&self, wave: u16) -> WaveProgress {
        self.waves.get(usize::from(wave)).copied().unwrap_or_default()
    }

    /// Notes that it has come once more, and when it may come again.
    pub fn count_wave(&mut self, wave: u16, next: Ticks) {
        if let Some(progress) = self.waves.get_mut(usize::from(wave)) {
            *progress = WaveProgress { came: progress.came.saturating_add(1), next };
        }
    }

    pub(crate) fn count_death(&mut self, character: CharacterId) {
        self.deaths.resize(self.deaths.len().max(character.index() + 1), 0);
        self.deaths[character.index()] = self.deaths(character).saturating_add(1);
    }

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

    /// Notes that the unit's team and group have had a member.
    pub(crate) fn count_in(&mut self, unit: &Unit) {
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
