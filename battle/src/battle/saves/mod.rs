//! Loading a save: telling one that belongs to another fight, and fitting one to this fight's rules.

mod checks;
mod names;
mod refit;

use retick::{Constant, Load, SaveError, SaveInfo, World};

use super::Battle;
use crate::LoadError;
use crate::data::{GroupId, Scenario, Tables, TeamId};
use crate::map::Map;

/// A hash of the parts of a scenario that the state counts in. A save records it as it does every
/// constant's digest. The rest, such as the seed, may change under a save.
struct Outline(u64);

impl Outline {
    /// That of `scenario`, if it had these teams and groups.
    fn with(scenario: &Scenario, teams: Vec<&str>, groups: Vec<&str>) -> Self {
        let Scenario { tick_rate, waves, portals, objectives, .. } = scenario;
        let counts = [waves.len(), portals.len(), objectives.len()];
        let generated = [scenario.armies.is_some(), scenario.frontier.is_some()];
        let bytes = postcard::to_stdvec(&(tick_rate, teams, groups, counts, generated));
        Self(retick::digest(&bytes.expect("postcard encodes text and numbers")))
    }

    fn of(scenario: &Scenario) -> Self {
        let teams = scenario.teams.iter().map(|team| &*team.name).collect();
        Self::with(scenario, teams, scenario.groups.iter().map(String::as_str).collect())
    }
}

impl Constant for Outline {
    fn name() -> String {
        "battle::ScenarioOutline".into()
    }

    fn digest(&self) -> u64 {
        self.0
    }
}

/// Has a battle's world name its rows in every save, and fit every save that it loads.
pub(super) fn install(world: &mut World, scenario: &Scenario, tables: &Tables) {
    world.insert_constant(Outline::of(scenario));
    world.name_rows(names::of_tables(tables));
    world.name_rows(names::of_scenario(scenario));
    world.on_load("battle", |world, load| Ok(refit::refit(world, load)?));
}

/// Compares the tables that the user has named for a save with the digest that it holds.
fn check_assumed(world: &World, load: &mut Load, assumed: u64) -> Result<(), LoadError> {
    let saved = load.save().digest_of::<Tables>().filter(|_| load.save().row_names().is_none());
    if saved.is_none_or(|saved| saved == assumed) {
        return Ok(());
    }
    if saved == world.constant::<Tables>().map(Tables::digest) {
        let problem = "it was made with the present tables, not with those that were named for it";
        return Err(LoadError::Unfit { problem: problem.to_owned() });
    }
    load.warn(
        "the tables that were named for the save are not exactly those that it was made with; \
         it is right if their rows are in the same order",
    );
    Ok(())
}

impl Battle {
    /// Replaces the state with that of a [`World::save`], if it passes
    /// [`check_save`](Self::check_save). Rows, teams and groups are matched by id, and every unit
    /// gets the numbers of the present tables. [`World::load_warnings`] has what to tell the user.
    ///
    /// # Errors
    /// If the save is another fight's, uses a row that is gone, or is refused by the world. The
    /// battle is then unchanged.
    pub fn load(&mut self, save: &[u8]) -> Result<(), LoadError> {
        self.check_save(&SaveInfo::read(save)?)?;
        self.prepare().map_err(SaveError::World)?;
        self.world_mut().load(save).map_err(|error| match error {
            SaveError::Refused { cause } => match cause.downcast() {
                Ok(ours) => *ours,
                Err(cause) => SaveError::Refused { cause }.into(),
            },
            other => other.into(),
        })
    }

    /// Names the tables that saves of Retick 0.1 were made with. Those hold no ids, so otherwise
    /// their rows are taken by position. Only the ids in `tables` and their order matter.
    ///
    /// It holds for every later load, keyframes and chunks included. A save that has ids ignores it.
    pub fn assume_saved_with(&mut self, tables: &Tables) {
        let (world, digest) = (self.world_mut(), tables.digest());
        world.assume_rows(names::of_tables(tables));
        world
            .on_load("battle::assumed", move |world, load| Ok(check_assumed(world, load, digest)?));
    }

    /// Checks that a save is of this fight. Call it before anything else loads one, as a
    /// [`Streamer`](retick_streaming::Streamer) does. Whether its rows fit shows only in the load.
    ///
    /// The seed, the spawns and the tables may differ, so that a save outlives a change of balance.
    ///
    /// # Errors
    /// If it was made on another map, or in a scenario with another tick rate or another number of
    /// waves, portals or objectives; if only one of the two has armies or a frontier; or if it holds
    /// no ids, and the teams or groups differ.
    pub fn check_save(&self, save: &SaveInfo) -> Result<(), LoadError> {
        let map = save.digest_of::<Map>();
        if map != Some(self.map().digest()) {
            // A map that Retick 0.1 misread may have gained groups and portals, too.
            let was_misread = map.is_some() && map == self.map().former_digest();
            return if was_misread { Ok(()) } else { Err(LoadError::OtherMap) };
        }
        let outline = match save.row_names() {
            Some(saved) => {
                let (teams, groups) = (saved.ids(TeamId::TABLE), saved.ids(GroupId::TABLE));
                Outline::with(self.scenario(), teams.collect(), groups.collect())
            }
            None => Outline::of(self.scenario()),
        };
        let is_ours = |outline: Outline| save.digest_of::<Outline>() == Some(outline.0);
        // A partial save names only the teams and groups that it uses.
        match is_ours(outline) || is_ours(Outline::of(self.scenario())) {
            true => Ok(()),
            false => Err(LoadError::OtherScenario),
        }
    }
}
