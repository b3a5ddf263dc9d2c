//! Measuring near prediction against a fight whose future is known.

use std::collections::VecDeque;
use std::time::{Duration, Instant};
use std::{error, fmt};

use retick::{Checksum, Tick};
use retick_battle_model::math::{Vec2, clamp, min};
use retick_battle_model::{BattleEvent, Command, UnitView};
use retick_rewind::{Delivery, Input, PlayerId, Rollback, RollbackError, View};

use crate::battle::Battle;

/// The cells within which a predicted unit counts as close.
const CLOSE: f32 = 0.05;
/// The ticks for which the camera makes for one unit, and the cells that it moves in each.
const LEG: u64 = 120;
const PAN: f32 = 0.25;

/// A client that predicts a moving view of a fight, some ticks ahead of its confirmed inputs.
///
/// It guesses every input rightly, so a whole prediction would be the fight itself. Whatever differs
/// comes from predicting only a part.
#[derive(Debug)]
pub struct NearTrial {
    client: Rollback<Battle>,
    /// The inputs that are not yet confirmed, and the checksum that each tick's step led to.
    pending: VecDeque<(Vec<Input<Command>>, Checksum)>,
    size: Vec2,
    /// The middle of the view, and where it is going.
    camera: Option<(Vec2, Vec2)>,
    accuracy: Accuracy,
}

/// Counts over all the frames of a [`NearTrial`] that predicted its full depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Accuracy {
    /// The frames.
    pub frames: u64,
    /// The living units in view.
    pub units: u64,
    /// Those of them that were drawn within 0.05 cells of their place.
    pub close: u64,
    /// Those that were drawn with their health.
    pub same_health: u64,
    /// The events that were told before their tick was confirmed.
    pub predicted_events: u64,
    /// Those that were withdrawn.
    pub withdrawn_events: u64,
}

/// Why a [`NearTrial`] failed.
#[derive(Debug)]
#[non_exhaustive]
pub enum NearTrialError {
    /// The fight is a frontier, which no match can hold.
    Streamed,
    /// The client could not advance.
    Rollback(RollbackError),
    /// The client's confirmed world had another checksum than the fight at this tick.
    Diverged(Tick),
}

impl fmt::Display for NearTrialError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Streamed => {
                f.write_str("a frontier cannot be played in a match, so no view of it is predicted")
            }
            Self::Rollback(error) => error.fmt(f),
            Self::Diverged(tick) => {
                write!(f, "the confirmed world of a client with a view differed at tick {}", tick.0)
            }
        }
    }
}

impl error::Error for NearTrialError {}

impl NearTrial {
    /// A client of this fight, with a view of so many cells, that predicts `depth` ticks.
    ///
    /// # Errors
    /// [`NearTrialError::Streamed`].
    pub fn new(battle: &Battle, size: Vec2, depth: u32) -> Result<Self, NearTrialError> {
        if battle.scenario().frontier.is_some() {
            return Err(NearTrialError::Streamed);
        }
        let mut client = Rollback::new(battle.clone(), depth);
        client.watch::<BattleEvent>(Delivery::Predicted);
        let (pending, accuracy) = Default::default();
        Ok(Self { client, pending, size, camera: None, accuracy })
    }

    /// Follows the step that `battle` has just taken with these inputs, and compares the two. It
    /// gives the time of the client's frame, unless the client is not yet its full depth ahead.
    ///
    /// # Errors
    /// If a step of the client fails, or its confirmed world differs from the fight.
    pub fn follow(
        &mut self,
        battle: &Battle,
        inputs: &[Input<Command>],
    ) -> Result<Option<Duration>, NearTrialError> {
        let view = self.pan(battle);
        let client = &mut self.client;
        client.predict(client.tick(), inputs.to_vec()).map_err(NearTrialError::Rollback)?;
        self.pending.push_back((inputs.to_vec(), battle.world().checksum()));
        let is_full = self.pending.len() > client.window() as usize;
        let expected =
            self.pending.drain(..usize::from(is_full)).next().map(|(inputs, checksum)| {
                client.confirm(inputs);
                checksum
            });

        let started = Instant::now();
        client.set_view(Some(view.clone()));
        client.advance(battle.world().tick(), 1).map_err(NearTrialError::Rollback)?;
        let took = started.elapsed();

        if expected.is_some_and(|checksum| checksum != client.world().checksum()) {
            return Err(NearTrialError::Diverged(client.settled()));
        }
        let settled = client.settled();
        for notice in client.drain_events::<BattleEvent>() {
            self.accuracy.withdrawn_events += u64::from(notice.withdrawn);
            self.accuracy.predicted_events += u64::from(!notice.withdrawn && notice.tick > settled);
        }
        if is_full {
            self.compare(battle, &view);
        }
        Ok(is_full.then_some(took))
    }

    /// The counts so far.
    pub fn accuracy(&self) -> Accuracy {
        self.accuracy
    }

    /// Moves the view toward a unit that is fighting, which is likeliest where most are.
    fn pan(&mut self, battle: &Battle) -> View {
        let pick = || {
            let fighting: Vec<_> = battle.units().filter(|it| it.target().is_some()).collect();
            let units = if fighting.is_empty() { battle.units().collect() } else { fighting };
            let place =
                battle.world().random().for_key(0, "camera").below(units.len().max(1) as u32);
            units.get(place as usize).map_or(Vec2::ZERO, UnitView::position)
        };
        let (at, goal) = self.camera.get_or_insert_with(|| [pick(); 2].into());
        if battle.world().tick().0.is_multiple_of(LEG) {
            *goal = pick();
        }
        *at += (*goal - *at).clamp_length(PAN);
        let span = |middle: f32, size: f32, side: u32| {
            let size = min(size, side as f32);
            let low = clamp(middle - size / 2.0, 0.0, side as f32 - size);
            [low, low + size]
        };
        let [left, right] = span(at.x, self.size.x, battle.map().width());
        let [top, bottom] = span(at.y, self.size.y, battle.map().height());
        let mut view = View::rect([left, top], [right, bottom]);
        view.player = Some(PlayerId(0));
        view
    }

    fn compare(&mut self, battle: &Battle, View { min, max, .. }: &View) {
        let (worlds, counts) = (self.client.worlds(), &mut self.accuracy);
        let sees =
            |at: Vec2| (min[0]..=max[0]).contains(&at.x) && (min[1]..=max[1]).contains(&at.y);
        counts.frames += 1;
        for unit in battle.units().filter(|unit| sees(unit.position())) {
            counts.units += 1;
            let Some(drawn) = worlds.game_of(unit.id()).unit(unit.id()) else { continue };
            counts.close += u64::from(drawn.position().distance(unit.position()) <= CLOSE);
            counts.same_health += u64::from(drawn.health() == unit.health());
        }
    }
}
