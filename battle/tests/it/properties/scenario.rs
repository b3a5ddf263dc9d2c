//! Generates a small map, and a scenario on it.

use std::fmt::Write;

use super::dice::Dice;
use super::tables::{ITEMS, TERRAIN, WIDEST};

/// Long enough that a portal to its far end leaves the first chunks behind.
const FRONTIER_WIDTH: u32 = 320;

struct Land<'a> {
    dice: &'a mut Dice,
    rows: Vec<Vec<u8>>,
}

/// Each file's name and text.
pub(super) fn generate(dice: &mut Dice) -> Vec<(String, String)> {
    let mut land = Land::new(dice);
    let scenario = land.scenario();
    let (width, height) = land.size();
    let rows = String::from_utf8(land.rows.join(&b'\n')).unwrap();
    let map = format!("type octile\nheight {height}\nwidth {width}\nmap\n{rows}\n");
    vec![("fight.toml".into(), scenario), ("fight.map".into(), map)]
}

impl<'a> Land<'a> {
    /// Patches of terrain, and thin walls, straight and diagonal, since those are the easiest to cross.
    fn new(dice: &'a mut Dice) -> Self {
        let (width, height) = (dice.whole(12..=26), dice.whole(12..=20));
        let mut rows = vec![vec![b'.'; width as usize]; height as usize];
        for _ in 0..dice.pick(&[0, 3, 8]) {
            let (x, y) = (dice.whole(0..=width - 1), dice.whole(0..=height - 1));
            let (symbol, side) = (dice.word(TERRAIN).as_bytes()[0], dice.whole(1..=6) as usize);
            for row in rows.iter_mut().skip(y as usize).take(side) {
                row.iter_mut().skip(x as usize).take(side).for_each(|cell| *cell = symbol);
            }
        }
        for _ in 0..dice.whole(0..=14) {
            let (x, y) = (dice.whole(0..=width - 1), dice.whole(0..=height - 1));
            let (across, down) = dice.pick(&[(1, 0), (0, 1), (1, 1)]);
            for step in 0..dice.whole(1..=20) {
                let (x, y) = ((x + across * step) as usize, (y + down * step) as usize);
                if let Some(cell) = rows.get_mut(y).and_then(|row| row.get_mut(x)) {
                    *cell = b'@';
                }
            }
        }
        Self { dice, rows }
    }

    fn size(&self) -> (u32, u32) {
        (self.rows[0].len() as u32, self.rows.len() as u32)
    }

    /// The middle of a cell, with the walls cleared that would keep a body of this radius off it.
    fn clearing(&mut self, radius: f32) -> [f32; 2] {
        let ((width, height), around) = (self.size(), (radius - 0.5).ceil() as u32);
        let [x, y] = [width, height].map(|side| self.dice.whole(around..=side - 1 - around));
        for row in &mut self.rows[(y - around) as usize..=(y + around) as usize] {
            row[(x - around) as usize..=(x + around) as usize].fill(b'.');
        }
        [x as f32 + 0.5, y as f32 + 0.5]
    }

    fn spawn(&mut self, characters: &str, teams: &str) -> String {
        let (character, team) = (self.dice.word(characters), self.dice.word(teams));
        let at = self.clearing(WIDEST);
        let mut keys = format!("character = '{character}', team = '{team}', at = {at:?}");
        if !["fence", "keep"].contains(&character) {
            let (count, spacing) = (self.dice.whole(1..=3), self.dice.real(0.3, 2.0));
            write!(keys, ", count = {count}, spacing = {spacing}").unwrap();
        }
        if ["orc", "troll"].contains(&character) && self.dice.chance(0.5) {
            write!(keys, ", march = {:?}", self.clearing(0.0)).unwrap();
        }
        if self.dice.chance(0.2) {
            let [first, second] = [0; 2].map(|_| {
                let verb = self.dice.word("move attack_move patrol");
                format!("{{ {verb} = {:?} }}", self.clearing(0.0))
            });
            write!(keys, ", orders = [{first}, {second}]").unwrap();
        }
        format!("{{ {keys} }}")
    }

    fn spawns(&mut self, most: u32, characters: &str, teams: &str) -> String {
        let spawns = (0..self.dice.whole(1..=most)).map(|_| self.spawn(characters, teams));
        spawns.collect::<Vec<_>>().join(",\n  ")
    }

    fn condition(&mut self) -> &'static str {
        self.dice.pick(&[
            "'heroes_dead'",
            "{ after = 2 }",
            "{ killed = 'orc' }",
            "{ team_dead = 'horde' }",
            "{ quest_done = 'fetch' }",
            "{ any = [{ carries = 'ring' }, { after = 4 }] }",
        ])
    }

    fn seat(&mut self, at: [f32; 2]) -> String {
        let (hero, team) = (self.dice.word("knight witch"), self.dice.word("red red blue"));
        let legion = format!("[{{ character = 'squire', count = {} }}]", self.dice.whole(1..=3));
        let items: Vec<_> = (0..self.dice.whole(0..=8)).map(|_| self.dice.word(ITEMS)).collect();
        format!(
            "\n[[players.seat]]\ngold = {}\nitems = {items:?}\narmy = [{}]\n\
             hero = {{ character = '{hero}', team = '{team}', at = {at:?}, legion = {legion} }}\n",
            self.dice.word("0 30 500"),
            self.spawn("orc troll turret squire", team),
        )
    }

    fn scenario(&mut self) -> String {
        let is_frontier = self.dice.chance(0.1);
        let mut text = match is_frontier {
            false => "map = 'fight.map'\nterrain = { a = 'a', b = 'b', c = 'c' }\n".to_owned(),
            true => format!(
                "map = {{ width = {FRONTIER_WIDTH}, height = 32 }}\n\
                 frontier = {{ team = 'horde', trees = 30, ore = 5, \
                 camps = [[{{ character = 'orc', count = 2 }}]] }}\n"
            ),
        };
        let home = self.clearing(WIDEST);
        // One map in four has a closed room below it, with somebody inside who leaves no room.
        let (width, height) = self.size();
        let has_room = !is_frontier && width % 4 == 0;
        let inside = |character: &str| match has_room {
            true => format!(
                ", {{ character = '{character}', team = 'horde', at = [1.5, {}.5] }}",
                height + 2
            ),
            false => String::new(),
        };
        let (seed, fog) = (self.dice.whole(0..=9999), self.dice.chance(0.4));
        let mut lines = vec![
            "tables = 'tables'".to_owned(),
            format!("seed = {seed}"),
            format!("fog = {fog}"),
            format!("tick_rate = {}", self.dice.word("7 15 20 30 60")),
            format!(
                "time_scale = {}",
                self.dice.pick(&["1", "1", "1", "0.5", "4", "{ idle = 0, acting = 1.5 }"])
            ),
            format!(
                "team = [{{ name = 'red', free_for_all = {} }}, {{ name = 'blue' }}, \
                 {{ name = 'horde' }}]",
                self.dice.chance(0.3) && !fog
            ),
            format!(
                "spawn = [\n  {{ character = 'elder', team = 'red', at = {home:?} }},\n  {},\n  {}{}]",
                self.spawns(4, "orc orc troll turret witch", "horde"),
                self.spawns(2, "fence keep turret", "red blue horde"),
                inside("troll"),
            ),
            format!(
                "item = [{{ item = '{}', at = {:?} }}]",
                self.dice.word(ITEMS),
                self.clearing(0.0)
            ),
            format!(
                "wave = [{{ when = {}, times = 3, every = 2, spawn = [{}{}] }}]",
                self.condition(),
                self.spawns(2, "orc troll fence", "horde"),
                inside("keep"),
            ),
        ];
        let (at, mut to) = (self.clearing(0.0), self.clearing(0.0));
        if is_frontier {
            to[0] += (FRONTIER_WIDTH - 32) as f32;
        }
        lines.push(format!(
            "portal = [{{ name = 'out', at = {at:?}, to = {to:?}, radius = 2, opens = {} }}, \
             {{ name = 'back', at = {to:?}, to = {at:?} }}]",
            if self.dice.chance(0.7) { "'always'" } else { self.condition() },
        ));
        if self.dice.chance(0.5) {
            lines.push("separation = [['hero', 'legion', 'monster', 'tower', 'npc']]".into());
        }
        if self.dice.chance(0.3) {
            let (when, outcome) = (self.condition(), self.dice.word("win lose"));
            lines.push(format!("objective = [{{ when = {when}, outcome = '{outcome}' }}]"));
        }
        if !is_frontier && self.dice.chance(0.15) {
            let squad = "{ character = 'knight' }, { character = 'squire' }, { character = 'orc' }";
            lines.push(format!(
                "armies = {{ teams = ['blue', 'horde'], units = 12, squads = [[{squad}]] }}"
            ));
        }
        lines.push(format!("\n[players]\nmax = 3\npresent = {}", self.dice.word("1 1 2")));
        lines.push(format!("allies_inherit = {}", self.dice.chance(0.5)));
        let elsewhere = self.clearing(WIDEST);
        lines.extend([self.seat(home), self.seat(elsewhere)]);
        if has_room {
            let row = |open: usize| [vec![b'.'; open], vec![b'@'; width as usize - open]].concat();
            self.rows.extend([0, 3, 3, 3].map(row));
        }
        text += &lines.join("\n");
        text
    }
}
