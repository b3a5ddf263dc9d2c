//! Small fights, set up in a few lines.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

pub(super) use retick::prelude::*;
pub(super) use retick_battle::data::*;
pub(super) use retick_battle::math::Vec2;
pub(super) use retick_battle::{BattleEvent as Happened, *};
pub(super) use retick_rewind::{Action, Input, PlayerId};

pub(super) const RED: TeamId = TeamId(0);
pub(super) const BLUE: TeamId = TeamId(1);
pub(super) const GREEN: TeamId = TeamId(2);
pub(super) const ONE: PlayerId = PlayerId(0);
pub(super) const TWO: PlayerId = PlayerId(1);
pub(super) const EAST: Direction = Direction(0);
pub(super) const SOUTH: Direction = Direction(0x4000);
pub(super) const WEST: Direction = Direction(0x8000);

/// What every stage has. A `post` is a hero that does nothing, so monsters go for it.
const COMMON: &str = "
    effects hit: type=damage, scale=1
    skills jab: aim=unit, range=1, wind_up=0.2, total=0.5, effects=hit
    characters post: kind=hero, health=1000
    characters dummy: kind=monster, health=1000
    characters orc: kind=monster, health=100, attack=jab, speed=6
";

/// Tables from lines of `table id: column=cell, column=cell`.
fn tables(rows: &str) -> Tables {
    let mut sheets = BTreeMap::<&str, Vec<BTreeMap<&str, &str>>>::new();
    for line in COMMON.lines().chain(rows.lines()).map(str::trim).filter(|line| !line.is_empty()) {
        let (head, cells) = line.split_once(": ").unwrap();
        let (table, id) = head.split_once(' ').unwrap();
        let cells = cells.split(", ").map(|cell| cell.split_once('=').unwrap());
        sheets.entry(table).or_default().push(cells.chain([("id", id)]).collect());
    }
    let files: Vec<_> = (sheets.iter())
        .map(|(table, rows)| {
            let mut header: Vec<_> = rows.iter().flat_map(|row| row.keys().copied()).collect();
            header.sort_by_key(|&column| (column != "id", column));
            header.dedup();
            let line = |row: &BTreeMap<_, &str>| {
                header.iter().map(|it| *row.get(it).unwrap_or(&"")).collect::<Vec<_>>().join(",")
            };
            let lines: Vec<_> = rows.iter().map(line).collect();
            (format!("{table}.csv"), format!("{}\n{}\n", header.join(","), lines.join("\n")))
        })
        .collect();
    let files = files.iter().map(|(name, text)| (name.as_str(), text.as_bytes()));
    TableFiles::from_bytes(files).unwrap_or_else(|problems| panic!("{problems}")).tables
}

/// A fight being set up on 64 by 64 cells.
pub(super) struct Stage {
    pub(super) scenario: Scenario,
    pub(super) tables: Tables,
    rows: Vec<Vec<u8>>,
}

impl Stage {
    pub(super) fn new(rows: &str) -> Self {
        let mut scenario = Scenario::default();
        scenario.teams = vec![Team::default(); 3];
        scenario.groups = vec!["first".into(), "second".into()];
        Self { scenario, tables: tables(rows), rows: vec![vec![b'.'; 64]; 64] }
    }

    /// A wall one cell thick down column `x`.
    pub(super) fn wall(&mut self, x: usize, rows: std::ops::Range<usize>) {
        self.rows[rows].iter_mut().for_each(|row| row[x] = b'#');
    }

    /// Terrain from top to bottom of some columns. `id` is a row whose id is one letter.
    pub(super) fn band(&mut self, id: u8, columns: std::ops::Range<usize>) {
        self.rows.iter_mut().for_each(|row| row[columns.clone()].fill(id));
    }

    pub(super) fn character(&self, id: &str) -> CharacterId {
        self.tables.characters.find(id).unwrap()
    }

    pub(super) fn spawn(&self, character: &str, team: TeamId, x: f32, y: f32) -> Spawn {
        let mut spawn = Spawn::default();
        (spawn.character, spawn.team, spawn.at) = (self.character(character), team, [x, y]);
        spawn
    }

    pub(super) fn put(&mut self, character: &str, team: TeamId, x: f32, y: f32) -> &mut Spawn {
        self.scenario.spawns.push(self.spawn(character, team, x, y));
        self.scenario.spawns.last_mut().unwrap()
    }

    /// Seats the next player, on the red team and facing east.
    pub(super) fn seat(&mut self, character: &str, x: f32, y: f32) -> &mut Seat {
        let mut seat = Seat::default();
        seat.hero = self.spawn(character, RED, x, y);
        self.scenario.players.present += 1;
        self.scenario.players.seats.push(seat);
        self.scenario.players.seats.last_mut().unwrap()
    }

    pub(super) fn build(&self) -> Result<Battle, BattleError> {
        let rows: Vec<_> = self.rows.iter().map(|row| str::from_utf8(row).unwrap()).collect();
        let legend = map::Legend::new(self.tables.terrain.iter().map(|it| (&*it.1.id, &*it.1.id)));
        let map = map::Map::from_rows_with(&rows, &legend).unwrap();
        Setup::new(self.scenario.clone(), self.tables.clone(), map).start()
    }

    pub(super) fn start(&self) -> Fight {
        Fight::new(self.build().unwrap())
    }
}

/// A battle, with every event so far and the step in which it happened.
pub(super) struct Fight {
    battle: Battle,
    log: Vec<(u64, Happened)>,
}

impl Fight {
    pub(super) fn new(mut battle: Battle) -> Self {
        battle.schedule_mut().set_threads(1).unwrap();
        Self { battle, log: Vec::new() }
    }

    pub(super) fn now(&self) -> u64 {
        self.world().tick().0
    }

    pub(super) fn act(&mut self, inputs: &[(PlayerId, Action<Command>)]) {
        let inputs = inputs.iter().cloned().map(|(player, action)| Input { player, action });
        self.battle.step(&inputs.collect::<Vec<_>>()).unwrap();
        let now = self.now();
        self.log.extend(self.battle.events().iter().map(|&event| (now, event)));
    }

    /// One step with a command of the first player. Returns why it was ignored, if it was.
    pub(super) fn send(&mut self, command: Command) -> Option<Refusal> {
        self.send_as(ONE, command)
    }

    pub(super) fn send_as(&mut self, player: PlayerId, command: Command) -> Option<Refusal> {
        self.act(&[(player, Action::Play(command))]);
        self.refusal()
    }

    pub(super) fn refusal(&self) -> Option<Refusal> {
        self.events().iter().find_map(|event| match event {
            Happened::Ignored { reason, .. } => Some(*reason),
            _ => None,
        })
    }

    pub(super) fn cast(&mut self, slot: u8, target: Target) -> Option<Refusal> {
        self.send(Command::Cast { slot, target })
    }

    pub(super) fn run(&mut self, steps: u64) {
        (0..steps).for_each(|_| self.act(&[]));
    }

    pub(super) fn run_to(&mut self, step: u64) {
        self.run(step - self.now());
    }

    /// Steps until `done`, which must be within `steps`.
    #[track_caller]
    pub(super) fn until(&mut self, steps: u64, done: impl Fn(&Self) -> bool) {
        for _ in 0..steps {
            self.run(1);
            if done(self) {
                return;
            }
        }
        panic!("it did not happen within {steps} steps");
    }

    /// The living units of a character, in the order of their birth.
    pub(super) fn all(&self, character: &str) -> Vec<Entity> {
        let character = self.tables().characters.find(character).unwrap();
        let mut units: Vec<_> = self.units().of_character(character).map(|it| it.id()).collect();
        units.sort_by_key(|unit| unit.index());
        units
    }

    pub(super) fn the(&self, character: &str) -> Entity {
        self.all(character)[0]
    }

    pub(super) fn view(&self, unit: Entity) -> UnitView<'_> {
        self.unit(unit).unwrap()
    }

    pub(super) fn health(&self, unit: Entity) -> i32 {
        self.view(unit).health().current
    }

    pub(super) fn healths(&self, character: &str) -> Vec<i32> {
        self.all(character).into_iter().map(|unit| self.health(unit)).collect()
    }

    pub(super) fn at(&self, unit: Entity) -> Vec2 {
        self.view(unit).position()
    }

    pub(super) fn teleport(&mut self, unit: Entity, x: f32, y: f32) {
        self.world_mut().get_mut::<crowd::Position>(unit).unwrap().0 = Vec2::new(x, y);
    }

    fn effects(&mut self, source: Entity) -> (&mut Effects, Source) {
        let world = self.world_mut();
        let source = Source::new(source, world.get(source).unwrap(), world.get(source).unwrap());
        (world.resource_mut().unwrap(), source)
    }

    /// This and the next two happen at the start of the next step.
    pub(super) fn hurt(&mut self, source: Entity, target: Entity, amount: i32) {
        let (effects, source) = self.effects(source);
        effects.damage(source, target, amount);
    }

    pub(super) fn apply(&mut self, source: Entity, target: Entity, effect: &str) {
        let effect = self.tables().effects.find(effect).unwrap();
        let (effects, source) = self.effects(source);
        effects.apply(source, target, effect);
    }

    pub(super) fn buff(&mut self, source: Entity, target: Entity, buff: &str) {
        let buff = self.tables().buffs.find(buff).unwrap();
        let (effects, source) = self.effects(source);
        effects.buff(source, target, buff);
    }

    /// Each buff on a unit, with its stacks.
    pub(super) fn buffs(&self, unit: Entity) -> Vec<(&str, u16)> {
        let name = |buff| self.tables().buffs[buff].id.as_str();
        self.view(unit).buffs().map(|it| (name(it.buff()), it.stacks())).collect()
    }

    /// The step of each event so far that passes a test.
    pub(super) fn steps(&self, test: impl Fn(Happened) -> bool) -> Vec<u64> {
        self.log.iter().filter(|(_, event)| test(*event)).map(|(step, _)| *step).collect()
    }

    /// The step and the damage of each hit on a unit so far.
    pub(super) fn hits(&self, unit: Entity) -> Vec<(u64, i32)> {
        let hit = |&(step, event): &(u64, Happened)| match event {
            Happened::Hit { target, amount, .. } if target == unit => Some((step, amount)),
            _ => None,
        };
        self.log.iter().filter_map(hit).collect()
    }

    /// The name of each skill that a unit has started so far.
    pub(super) fn casts(&self, unit: Entity) -> Vec<&str> {
        let cast = |(_, event): &(u64, Happened)| match *event {
            Happened::Cast { caster, skill } if caster == unit => Some(skill),
            _ => None,
        };
        self.log.iter().filter_map(cast).map(|it| self.tables().skills[it].id.as_str()).collect()
    }
}

impl Deref for Fight {
    type Target = Battle;

    fn deref(&self) -> &Battle {
        &self.battle
    }
}

impl DerefMut for Fight {
    fn deref_mut(&mut self) -> &mut Battle {
        &mut self.battle
    }
}

#[track_caller]
pub(super) fn assert_near(found: Vec2, x: f32, y: f32) {
    assert!(found.distance(Vec2::new(x, y)) < 0.01, "{found:?} is not ({x}, {y})");
}
