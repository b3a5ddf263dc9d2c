//! Colours.

use retick_battle::data::{BuffRow, Effect, Modifier, Operation, Scenario, Tables, TeamId};
use retick_battle::map::TerrainKind;
use retick_rewind::PlayerId;

/// Red, green, blue and opacity, not premultiplied.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Colour(pub(crate) [u8; 4]);

impl Colour {
    pub(crate) const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8, 255])
    }

    /// Keeps this share of its opacity.
    pub(crate) fn faded(self, share: f32) -> Self {
        let [red, green, blue, opacity] = self.0;
        Self([red, green, blue, (f32::from(opacity) * share) as u8])
    }

    /// Goes this share of the way to another.
    pub(crate) fn toward(self, other: Self, share: f32) -> Self {
        let mix = |from: u8, to: u8| f32::from(from) + (f32::from(to) - f32::from(from)) * share;
        Self([0, 1, 2, 3].map(|part| mix(self.0[part], other.0[part]).round() as u8))
    }
}

pub(crate) const NIGHT: Colour = Colour::hex(0x0d1017);
pub(crate) const WHITE: Colour = Colour::hex(0xf4f6fb);
pub(crate) const GREY: Colour = Colour::hex(0x8992a6);
pub(crate) const BLUE: Colour = Colour::hex(0x4cb3ff);
pub(crate) const RED: Colour = Colour::hex(0xff6459);
pub(crate) const GREEN: Colour = Colour::hex(0x63d98a);
pub(crate) const GOLD: Colour = Colour::hex(0xffcf5c);
pub(crate) const VIOLET: Colour = Colour::hex(0xb88cff);
pub(crate) const ORANGE: Colour = Colour::hex(0xff9a47);
const PINK: Colour = Colour::hex(0xff86c8);
const TEAL: Colour = Colour::hex(0x45dcd0);

const NAMED: [(&str, Colour); 8] = [
    ("blue", BLUE),
    ("red", RED),
    ("yellow", GOLD),
    ("purple", VIOLET),
    ("orange", ORANGE),
    ("pink", PINK),
    ("teal", TEAL),
    ("green", GREEN),
];

/// Each team's colour, or `None` for a team in which every player has its own.
pub(crate) struct Teams(Vec<Option<Colour>>);

impl Teams {
    /// A team that is named after a colour has it. The first seat's team is blue, its allies are
    /// green, and the rest take the other colours in turn.
    pub(crate) fn of(scenario: &Scenario) -> Self {
        let ours = scenario.players.seats.first().map_or(TeamId(0), |seat| seat.hero.team);
        let allies = scenario.teams.get(usize::from(ours.0)).map_or(&[][..], |team| &team.allies);
        let mut spare = NAMED[1..7].iter().map(|(_, colour)| *colour).cycle();
        let teams = (0..).map(TeamId).zip(&scenario.teams).map(|(id, team)| {
            match NAMED.iter().find(|(name, _)| team.name.eq_ignore_ascii_case(name)) {
                _ if team.free_for_all => None,
                Some((_, colour)) => Some(*colour),
                None if id == ours => Some(BLUE),
                None if allies.contains(&id) || team.allies.contains(&ours) => Some(GREEN),
                None => spare.next(),
            }
        });
        Self(teams.collect())
    }

    pub(crate) fn colour(&self, team: TeamId, owner: Option<PlayerId>) -> Colour {
        let own = || owner.map(|player| NAMED[player.0 as usize % NAMED.len()].1);
        self.0.get(usize::from(team.0)).copied().flatten().or_else(own).unwrap_or(GREY)
    }
}

/// Violet for a buff that hinders, orange for one that hurts, green for one that heals, white for
/// a shield, and gold for the rest.
pub(crate) fn of_buff(buff: &BuffRow, tables: &Tables) -> Colour {
    let pulse = buff.pulse.first().map(|&effect| &tables.effects[effect].effect);
    let weakens =
        |it: &Modifier| it.value < 0.0 || (it.operation == Operation::Override && it.value == 0.0);
    match pulse {
        Some(Effect::Damage { .. }) => ORANGE,
        Some(Effect::Heal { .. }) => GREEN,
        _ if buff.shield > 0 || buff.immune.0 != 0 => WHITE,
        _ if buff.slow > 0.0 || !buff.statuses.is_empty() => VIOLET,
        _ if buff.modifiers.iter().any(weakens) => VIOLET,
        _ => GOLD,
    }
}

/// A colour for what a kind of terrain does: brown for rock, deep blue for water, green for cover,
/// pale blue for slow ground, and sand for the rest.
pub(crate) fn terrain(kind: &TerrainKind) -> Colour {
    Colour::hex(match (kind.stops_walkers, kind.stops_sight || kind.stops_shots) {
        (true, true) => 0x544a44,
        (true, false) => 0x173a63,
        (false, true) => 0x1d4530,
        (false, false) if kind.speed < 1.0 => 0x35586b,
        (false, false) => 0x47443c,
    })
}
