//! Every key of a scenario file.

use super::values::Keys;

pub(super) const TOP: Keys = Keys(
    "team name seed tick_rate time_scale map collision_layer tables separation spawn item armies \
     wave portal objective players frontier",
    1,
);
pub(super) const OPEN_MAP: Keys = Keys("width height", 2);
pub(super) const TIME_SCALE: Keys = Keys("idle acting", 2);
pub(super) const TEAM: Keys = Keys("name allies free_for_all", 1);
pub(super) const SPAWN: Keys =
    Keys("character team at count spacing facing group nickname job sex owner march legion", 3);
pub(super) const HERO: Keys = Keys("character team at facing group nickname job sex legion", 3);
pub(super) const ARMY: Keys =
    Keys("character team at count spacing facing group nickname job sex march legion", 3);
pub(super) const TROOP: Keys = Keys("character count", 1);
pub(super) const ITEM: Keys = Keys("item at", 2);
pub(super) const ARMIES: Keys = Keys("teams squads units", 2);
pub(super) const FRONTIER: Keys = Keys("team trees ore camps", 1);
pub(super) const WAVE: Keys = Keys("spawn when times every", 1);
pub(super) const PORTAL: Keys = Keys("name at to radius opens", 3);
pub(super) const OBJECTIVE: Keys = Keys("when name outcome", 1);
pub(super) const PLAYERS: Keys = Keys("seat present max", 0);
pub(super) const SEAT: Keys = Keys("hero gold items army", 1);
/// The conditions that are written as a table. Each is the first key of its entry.
pub(super) const CONDITIONS: [Keys; 11] = [
    Keys("after", 1),
    Keys("group_dead", 1),
    Keys("team_dead", 1),
    Keys("killed count", 1),
    Keys("quest_done", 1),
    Keys("carries", 1),
    Keys("reached radius", 1),
    Keys("portal_used", 1),
    Keys("all", 1),
    Keys("any", 1),
    Keys("not", 1),
];
/// The conditions that are written as one word.
pub(super) const PLAIN_CONDITIONS: [&str; 3] = ["always", "heroes_dead", "waves_done"];

#[cfg(test)]
pub(in crate::load) fn every_key() -> impl Iterator<Item = &'static str> {
    let tables = [
        TOP, OPEN_MAP, TIME_SCALE, TEAM, SPAWN, HERO, ARMY, TROOP, ITEM, ARMIES, WAVE, PORTAL,
        OBJECTIVE, PLAYERS, SEAT, FRONTIER,
    ];
    let keys = tables.into_iter().chain(CONDITIONS).flat_map(|keys| keys.0.split_whitespace());
    keys.chain(PLAIN_CONDITIONS)
}
