//! Loading a save: telling one that belongs to another fight, and fitting one to this fight's rules.

mod checks;
mod names;
mod refit;

use retick::{Constant, Load, SaveError, SaveInfo, World};

use crate::data::{GroupId, Scenario, Tables, TeamId};
use crate::error::LoadError;
use crate::map::Map;
use crate::rulebook::Rulebook;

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
pub(crate) fn install(world: &mut World, scenario: &Scenario, tables: &Tables) {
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

/// Loads a save into a battle's world, if it passes [`check_save`].
///
/// # Errors
/// If the save is another fight's, uses a row that is gone, or is refused by the world. The world is
/// then unchanged.
pub fn load_save(world: &mut World, save: &[u8]) -> Result<(), LoadError> {
    check_save(world, &SaveInfo::read(save)?)?;
    world.load(save).map_err(|error| match error {
        SaveError::Refused { cause } => match cause.downcast() {
            Ok(ours) => *ours,
            Err(cause) => SaveError::Refused { cause }.into(),
        },
        other => other.into(),
    })
}

/// Names the tables that a world's saves of Retick 0.1, which hold no ids, were made with.
pub fn assume_saved_with(world: &mut World, tables: &Tables) {
    let digest = tables.digest();
    world.assume_rows(names::of_tables(tables));
    world.on_load("battle::assumed", move |world, load| Ok(check_assumed(world, load, digest)?));
}

/// Checks that a save is of the fight in this world.
///
/// # Errors
/// If it was made on another map, or in a scenario whose state means something else.
pub fn check_save(world: &World, save: &SaveInfo) -> Result<(), LoadError> {
    let book = world.constant::<Rulebook>().ok_or(LoadError::OtherScenario)?;
    let map = save.digest_of::<Map>();
    if map != Some(book.map().digest()) {
        // A map that Retick 0.1 misread may have gained groups and portals, too.
        let was_misread = map.is_some() && map == book.map().former_digest();
        return if was_misread { Ok(()) } else { Err(LoadError::OtherMap) };
    }
    let outline = match save.row_names() {
        Some(saved) => {
            let (teams, groups) = (saved.ids(TeamId::TABLE), saved.ids(GroupId::TABLE));
            Outline::with(book.scenario(), teams.collect(), groups.collect())
        }
        None => Outline::of(book.scenario()),
    };
    let is_ours = |outline: Outline| save.digest_of::<Outline>() == Some(outline.0);
    // A partial save names only the teams and groups that it uses.
    match is_ours(outline) || is_ours(Outline::of(book.scenario())) {
        true => Ok(()),
        false => Err(LoadError::OtherScenario),
    }
}
