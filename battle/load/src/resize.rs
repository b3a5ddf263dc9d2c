//! Giving a scenario another number of units.

use retick_battle_model::data::{Scenario, Spawn};

/// Sets the size of the generated armies. With none, it scales the squads that players own, so that
/// each player keeps its share of `units` and each squad its share of that. A spawn of one unit, such
/// as a keep, is no squad. Tells whether there was anything to resize.
pub(crate) fn resize(scenario: &mut Scenario, units: u32) -> bool {
    if let Some(armies) = &mut scenario.armies {
        armies.units = units;
        return true;
    }
    let is_squad = |spawn: &&mut Spawn| spawn.owner.is_some() && spawn.count > 1;
    let mut squads: Vec<_> = scenario.spawns.iter_mut().filter(is_squad).collect();
    let total: u128 = squads.iter().map(|squad| u128::from(squad.count)).sum();
    squads.sort_by_key(|squad| squad.owner);
    // Rounding the running sum loses no unit, and gives equal armies equal squads.
    let (mut before, mut given) = (0, 0);
    for squad in squads {
        before += u128::from(squad.count);
        let due = (before * u128::from(units) / total) as u32;
        if squad.count != due - given {
            scenario.resized_to = Some(units);
        }
        (squad.count, given) = (due - given, due);
    }
    scenario.spawns.retain(|spawn| spawn.count > 0);
    total > 0
}
