//! Every key of a scenario file.

/// The keys of one kind of TOML table, split by spaces, and how many of the first are required.
/// `key:field` fills a field of another name, and `key:` is read apart from the fields.
#[derive(Clone, Copy)]
pub(super) struct Keys(&'static str, pub(super) usize);

impl Keys {
    /// Each key, with the field that it fills.
    pub(super) fn fields(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.0.split_whitespace().map(|key| key.split_once(':').unwrap_or((key, key)))
    }

    pub(super) fn names(self) -> impl Iterator<Item = &'static str> {
        self.fields().map(|(key, _)| key)
    }

    /// The keys of the table that is read as the type `name`, where it is the value of `key`.
    pub(super) fn of(name: &str, key: &str) -> Option<Self> {
        let found = |wanted: &str| TYPES.iter().find(|(name, _)| *name == wanted);
        let within = found(key).filter(|_| name == "Spawn");
        within.or(found(name)).map(|&(_, keys)| keys)
    }
}

pub(super) const OPEN_MAP: Keys = Keys("width height", 2);
pub(super) const TIME_SCALE: Keys = Keys("idle acting", 2);
pub(super) const SPAWN: Keys = Keys(
    "character team at count spacing facing group nickname job sex owner march legion orders",
    3,
);
pub(super) const PORTAL: Keys = Keys("name at to radius opens", 3);
const TOP: Keys = Keys(
    "team:teams name seed tick_rate time_scale fog map: collision_layer: tables: separation: \
     terrain: renamed_groups: spawn:spawns item:items armies wave:waves portal:portals \
     objective:objectives players frontier",
    1,
);
/// The keys of each type, and of the spawns that have fewer.
const TYPES: [(&str, Keys); 14] = [
    ("Scenario", TOP),
    ("Team", Keys("name was allies free_for_all", 1)),
    ("Spawn", SPAWN),
    ("hero", Keys("character team at facing group nickname job sex legion", 3)),
    (
        "army",
        Keys(
            "character team at count spacing facing group nickname job sex march legion orders",
            3,
        ),
    ),
    ("Troop", Keys("character count", 1)),
    ("GroundItem", Keys("item at", 2)),
    ("Armies", Keys("teams squads units", 2)),
    ("Frontier", Keys("team trees ore camps", 1)),
    ("Wave", Keys("spawn:spawns when times every", 1)),
    ("Portal", PORTAL),
    ("Objective", Keys("when name outcome", 1)),
    ("Players", Keys("seat:seats present max allies_inherit", 0)),
    ("Seat", Keys("hero gold items army", 1)),
];
/// The conditions that are written as a table, by their variants. The first key tells them apart.
pub(super) const CONDITIONS: [(&str, Keys); 11] = [
    ("After", Keys("after", 1)),
    ("GroupDead", Keys("group_dead", 1)),
    ("TeamDead", Keys("team_dead", 1)),
    ("Killed", Keys("killed:character count", 1)),
    ("QuestDone", Keys("quest_done", 1)),
    ("Carries", Keys("carries", 1)),
    ("Reached", Keys("reached:at radius", 1)),
    ("PortalUsed", Keys("portal_used", 1)),
    ("All", Keys("all", 1)),
    ("Any", Keys("any", 1)),
    ("Not", Keys("not", 1)),
];
/// The conditions that are written as one word.
pub(super) const PLAIN_CONDITIONS: [(&str, &str); 3] =
    [("Always", "always"), ("HeroesDead", "heroes_dead"), ("WavesDone", "waves_done")];
/// The orders that are written as a table of one key, by their variants.
pub(super) const ORDERS: [(&str, Keys); 5] = [
    ("Move", Keys("move", 1)),
    ("AttackMove", Keys("attack_move", 1)),
    ("Patrol", Keys("patrol", 1)),
    ("Guard", Keys("guard", 1)),
    ("Attack", Keys("attack", 1)),
];

#[cfg(test)]
pub(crate) fn every_key() -> impl Iterator<Item = &'static str> {
    let tables = TYPES.into_iter().chain(CONDITIONS).chain(ORDERS).map(|(_, keys)| keys);
    let keys = tables.chain([OPEN_MAP, TIME_SCALE]).flat_map(Keys::names);
    keys.chain(PLAIN_CONDITIONS.map(|(_, word)| word))
}
