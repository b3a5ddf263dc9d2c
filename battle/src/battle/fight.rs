//! The handle to one fight.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::{fmt, io};

use retick::Rules;
use retick::StepError;
use retick::prelude::*;
use retick_battle_model::data::{Objective, Scenario, Tables};
use retick_battle_model::map::{Footprint, Map};
use retick_battle_model::math::Vec2;
use retick_battle_model::vision::Vision;
use retick_battle_model::{
    BattleError, BattleEvent, BattleState, Census, Command, Inputs, Player, Progress, Roster,
    Rulebook, Statistics, Unit, UnitView, Units, choose_near, new_world, packed, trim_to_near,
};
use retick_rewind::{Game, Input, Near, PlayerId};

use super::pipeline;
use super::surveys::Surveys;

/// One fight: a world and the schedule that steps it. Any number can run in one process.
///
/// [`Setup::start`](crate::Setup::start) makes one. All that changes is in the world, so restoring
/// the world rewinds the battle.
pub struct Battle {
    world: World,
    schedule: Schedule,
    pub(super) book: Arc<Rulebook>,
    surveys: Surveys,
}

impl Battle {
    /// The fight at tick 0.
    pub(crate) fn new(scenario: Scenario, tables: Tables, map: Map) -> Result<Self, BattleError> {
        let mut world = new_world(scenario, tables, map)?;
        let mut schedule = pipeline::pipeline().expect("the pipeline's names are distinct");
        if world.constant::<Scenario>().is_some_and(|scenario| scenario.frontier.is_some()) {
            #[cfg(not(feature = "frontier"))]
            return Err(BattleError::FrontierLeftOut);
            #[cfg(feature = "frontier")]
            crate::frontier::install(&mut world, &mut schedule).expect("it suits the pipeline");
        }
        schedule.prepare(&mut world).expect("the pipeline's systems suit its world");
        let book = world.shared_constant().ok_or(BattleError::NotABattle)?;
        Ok(Self { surveys: Surveys::new(&schedule), world, schedule, book })
    }

    /// The same rules around another world.
    pub(super) fn with_world(&self, world: World) -> Self {
        let Self { schedule, book, surveys, .. } = self;
        Self { world, schedule: schedule.clone(), book: book.clone(), surveys: surveys.clone() }
    }

    /// Runs one tick, with these inputs in this order. A senseless input is ignored with an event.
    ///
    /// # Errors
    /// If a system fails or panics, or the world is marked by an earlier failure.
    pub fn step(&mut self, inputs: &[Input<Command>]) -> Result<(), StepError> {
        self.with_inputs(inputs, |schedule, world| schedule.step(world))
    }

    fn with_inputs(
        &mut self,
        inputs: &[Input<Command>],
        step: impl FnOnce(&mut Schedule, &mut World) -> Result<(), StepError>,
    ) -> Result<(), StepError> {
        self.surveys.arrange(&self.schedule, &mut self.world, self.book.map());
        self.world.cache_mut::<Inputs>().set(inputs);
        let outcome = step(&mut self.schedule, &mut self.world);
        self.world.cache_mut::<Inputs>().set(&[]);
        outcome
    }

    /// The world, to draw, inspect, record or save.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to restore or extend. No replay or peer knows of any other edit.
    pub fn world_mut(&mut self) -> &mut World {
        // A load needs the types of any system that was added. The next step reports a failure.
        _ = self.prepare();
        &mut self.world
    }

    /// Makes the world know every type that the systems take.
    pub(super) fn prepare(&mut self) -> Result<(), retick::WorldError> {
        self.schedule.prepare(&mut self.world)
    }

    /// The pipeline.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// The pipeline, to set its threads, or to add, replace or switch off systems by name.
    pub fn schedule_mut(&mut self) -> &mut Schedule {
        self.surveys.forget();
        &mut self.schedule
    }

    /// The systems, tables, scenario and map, on which a replay or a peer must agree.
    pub fn rules(&self) -> Rules {
        self.schedule.rules(&self.world)
    }

    /// The tables. Systems read them as `Const<Tables>`.
    pub fn tables(&self) -> &Tables {
        self.book.tables()
    }

    /// The scenario. Systems read it as `Const<Scenario>`.
    pub fn scenario(&self) -> &Scenario {
        self.book.scenario()
    }

    /// The map. Systems read it as `Const<Map>`.
    pub fn map(&self) -> &Map {
        self.book.map()
    }

    /// What makes the chunks, if the scenario has a frontier. Layer a store over it, open a
    /// [`Streamer`](retick_streaming::Streamer), and pass its arrivals to each step as
    /// [`Command::Chunk`].
    ///
    /// The land follows from the scenario's seed, so continue a stored world with the seed that it
    /// began with.
    #[cfg(feature = "frontier")]
    pub fn generator(&self) -> Option<retick_streaming::Generator> {
        crate::frontier::generator(self.scenario(), self.map())
    }

    /// What a hall's room says of this fight. It lets a replay of the match be played, and keeps
    /// players of other seeds and sizes apart.
    pub fn room_properties(&self) -> BTreeMap<String, String> {
        let Scenario { name, seed, armies, resized_to, .. } = self.scenario();
        let units = armies.as_ref().map(|armies| armies.units).or(*resized_to);
        let units = units.map(|units| ("units", units.to_string()));
        let all = [("scenario", name.clone()), ("seed", seed.to_string())].into_iter().chain(units);
        all.map(|(key, value)| (key.to_owned(), value)).collect()
    }

    /// Where the fight stands.
    pub fn state(&self) -> BattleState {
        self.world.resource::<Progress>().map_or(BattleState::Loading, Progress::state)
    }

    /// Each objective, and whether it has been met.
    pub fn objectives(&self) -> impl Iterator<Item = (&Objective, bool)> {
        let is_met = |index| self.world.resource::<Progress>().is_some_and(|it| it.is_met(index));
        self.scenario().objectives.iter().zip((0..=u16::MAX).map(is_met))
    }

    /// What happened in the last step, in order.
    pub fn events(&self) -> &[BattleEvent] {
        self.world.events()
    }

    /// The totals since tick 0.
    pub fn statistics(&self) -> Statistics {
        Statistics::of(&self.world)
    }

    /// Counts the living and the engaged, by a pass over the units.
    pub fn census(&self) -> Census {
        Census::of(&self.world)
    }

    /// A unit, living or dead.
    pub fn unit(&self, id: Entity) -> Option<UnitView<'_>> {
        UnitView::new(&self.world, id)
    }

    /// The living units, as an iterator that can be narrowed.
    pub fn units(&self) -> Units<'_> {
        Units::new(&self.world)
    }

    /// The players, in the order in which they entered.
    pub fn players(&self) -> impl Iterator<Item = &Player> {
        self.world.resource::<Roster>().into_iter().flat_map(Roster::players)
    }

    /// A player that is in the fight.
    pub fn player(&self, id: PlayerId) -> Option<&Player> {
        self.world.resource::<Roster>()?.get(id)
    }

    /// A player's hero, living or dead.
    pub fn hero(&self, player: PlayerId) -> Option<UnitView<'_>> {
        self.unit(self.player(player)?.hero()?)
    }

    /// Whether both are units, and one would fight the other.
    pub fn are_enemies(&self, a: Entity, b: Entity) -> bool {
        let units = self.world.get::<Unit>(a).zip(self.world.get::<Unit>(b));
        units.is_some_and(|(a, b)| self.book.alliances().are_enemies(a, b))
    }

    /// What each team sees and has explored, if the scenario has fog.
    pub fn vision(&self) -> Option<&Vision> {
        self.world.resource()
    }

    /// Whether no wall, no building and no terrain that stops sight stands between two points.
    pub fn line_of_sight(&self, from: Vec2, to: Vec2) -> bool {
        self.map().sight().is_clear(from, to)
            && !self.world.query::<&Footprint>().iter().any(|building| building.blocks(from, to))
    }
}

/// A fight with the same state and the same future, which shares the systems and their threads.
impl Clone for Battle {
    fn clone(&self) -> Self {
        self.with_world(self.world.clone())
    }
}

impl fmt::Debug for Battle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Battle").field("scenario", &self.scenario().name))
            .field("state", &self.state())
            .field("world", &self.world)
            .finish_non_exhaustive()
    }
}

impl Game for Battle {
    type Input = Command;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        Battle::world_mut(self)
    }

    fn step(&mut self, inputs: &[Input<Command>]) -> Result<(), StepError> {
        Battle::step(self, inputs)
    }

    fn step_traced(
        &mut self,
        inputs: &[Input<Command>],
        after_system: &mut dyn FnMut(&str, &World),
    ) -> Result<(), StepError> {
        self.with_inputs(inputs, |schedule, world| {
            let mut stepper = schedule.stepper(world)?.with_flushes();
            while let Some(name) = stepper.next_system()? {
                after_system(&name, stepper.world());
            }
            Ok(())
        })
    }

    fn rules(&self) -> Rules {
        Battle::rules(self)
    }

    fn prepare_input(&self, command: Command) -> Command {
        command.keyed(&self.world)
    }

    fn fork(&self) -> Option<Self> {
        self.fork_for_near()
    }

    fn near(&self, near: &mut Near<'_, Command>) {
        choose_near(&self.world, near);
    }

    fn trim(&mut self, whole: &Self) {
        trim_to_near(&mut self.world, &whole.world);
    }

    fn prepare_near_input(&self, predicted: &Self, command: Command) -> Command {
        self.key_near(predicted, command)
    }

    fn content(&self) -> io::Result<Vec<u8>> {
        packed::pack(self.scenario(), self.tables(), self.map()).map_err(io::Error::other)
    }

    fn set_content(&mut self, content: &[u8]) -> bool {
        self.take_content(content)
    }
}
