//! The streamed scenario.

use std::collections::BTreeSet;

use retick::prelude::*;
use retick_battle::crowd::Position;
use retick_battle::data::Kind;
use retick_battle::map::Footprint;
use retick_battle::math::Vec2;
use retick_battle::{
    Battle, BattleEvent, CHUNK_CELLS, Command, Deposit, Direction, Effects, Loader, Material,
    Source, Stats, Target, Unit, UnitView,
};
use retick_rewind::{Action, Input, PlayerId};
use retick_streaming::{Layered, Memory, Streamer};

const ME: PlayerId = PlayerId(0);
const HOME: Vec2 = Vec2::new(48.5, 48.5);
const FAR: Vec2 = Vec2::new(300.5, 48.5);
const SHAMANS: &str = r#"camps = [[{ character = "shaman" }, { character = "spider" }]]"#;

struct Outing {
    battle: Battle,
    streamer: Streamer,
}

impl Outing {
    fn new(frontier: &str) -> Self {
        let text = format!(
            r#"map = {{ width = 320, height = 96 }}
            tick_rate = 20
            team = [{{ name = "party" }}, {{ name = "horde" }}]
            frontier = {{ team = "horde", trees = 40, ore = 6, {frontier} }}
            players.present = 1
            players.seat = [{{ hero = {{ character = "warden", team = "party", at = [48.5, 48.5] }} }}]"#
        );
        let mut battle = Loader::new().parse("outing.toml", &text).unwrap().start().unwrap();
        let provider = Layered::new(Memory::new(), battle.generator().unwrap());
        let streamer = Streamer::open(battle.world_mut(), provider).unwrap();
        let mut outing = Self { battle, streamer };
        outing.idle(25);
        outing
    }

    fn step(&mut self, command: Option<Command>) {
        let arrivals = self.streamer.arrivals(self.battle.world()).unwrap();
        let commands = arrivals.into_iter().map(Command::Chunk).chain(command);
        let inputs = commands.map(|it| Input { player: ME, action: Action::Play(it) });
        self.battle.step(&inputs.collect::<Vec<_>>()).unwrap();
    }

    fn idle(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.step(None));
    }

    fn hero(&self) -> UnitView<'_> {
        self.battle.hero(ME).unwrap()
    }

    fn put_hero(&mut self, at: Vec2) {
        let hero = self.hero().id();
        self.battle.world_mut().get_mut::<Position>(hero).unwrap().0 = at;
    }

    fn leave_and_return(&mut self) {
        self.put_hero(FAR);
        self.idle(100);
        let mut things = self.battle.world().query::<&Position>().into_iter();
        assert!(things.all(|at| at.0.x >= 160.0), "all that was near home has unloaded");
        self.put_hero(HOME);
        self.idle(25);
    }

    fn walls(&self) -> Vec<Footprint> {
        self.battle.world().query::<&Footprint>().iter().copied().collect()
    }

    /// Those near home, by their cells.
    fn deposits(&self) -> BTreeSet<([u16; 2], u8, bool)> {
        let all = self.battle.world().query::<(&Footprint, &Deposit)>();
        let near = all.iter().filter(|(cell, _)| cell.x < 128);
        near.map(|(cell, it)| ([cell.x, cell.y], it.left, it.material == Material::Ore)).collect()
    }

    fn hurt(&mut self, unit: Entity, amount: i32) {
        let (hero, world) = (self.hero().id(), self.battle.world_mut());
        let source =
            Source::new(hero, world.get::<Unit>(hero).unwrap(), world.get::<Stats>(hero).unwrap());
        world.resource_mut::<Effects>().unwrap().damage(source, unit, amount);
    }
}

#[test]
fn a_path_leads_across_chunk_borders_and_round_every_tree_and_lake() {
    let mut outing = Outing::new("camps = []");
    let goal = Vec2::new(111.5, 21.5);
    let walls = outing.walls();
    assert!(walls.iter().filter(|wall| wall.blocks(HOME, goal)).count() >= 2);
    assert!(walls.iter().all(|wall| !wall.contains(goal)));
    outing.step(Some(Command::MoveTo(goal)));
    for _ in 0..500 {
        outing.step(None);
        let at = outing.hero().position();
        assert!(walls.iter().all(|wall| !wall.contains(at)), "{at:?} is in a wall");
    }
    assert!(outing.hero().position().distance(goal) < 0.2, "{:?}", outing.hero().position());
}

#[test]
fn a_tree_just_over_a_border_stops_a_hero() {
    let mut outing = Outing::new("camps = []");
    let walls = outing.walls();
    let west_of = |[x, y]: [u16; 2]| Vec2::new(f32::from(x) - 0.9, f32::from(y) + 0.5);
    let is_on_border = |&cell: &[u16; 2]| {
        cell[0] > 0
            && cell[0] % CHUNK_CELLS == 0
            && !walls.iter().any(|it| it.contains(west_of(cell)))
    };
    let cell = outing.deposits().into_iter().map(|it| it.0).find(is_on_border).unwrap();
    outing.put_hero(west_of(cell));
    outing.step(Some(Command::Move(Direction::from_angle(0.0))));
    outing.idle(20);
    let gap = f32::from(cell[0]) - outing.hero().position().x;
    assert!((0.4..0.5).contains(&gap), "{gap}");
}

#[test]
fn ore_runs_out_and_a_felled_tree_stays_felled() {
    let mut outing = Outing::new("camps = []");
    let (before, walls) = (outing.deposits(), outing.walls());
    let centre = |cell: [u16; 2]| Vec2::new(cell[0].into(), cell[1].into()) + Vec2::splat(0.5);
    let mut gold = 0;
    for material in [Material::Wood, Material::Ore] {
        let stands_alone = |&&(cell, _, is_ore): &&([u16; 2], u8, bool)| {
            let near = walls.iter().filter(|wall| wall.centre().distance(centre(cell)) < 4.0);
            is_ore == (material == Material::Ore) && cell[0] > 2 && near.count() == 1
        };
        let at = centre(before.iter().find(stands_alone).unwrap().0);
        outing.put_hero(at - Vec2::X);
        (0..120).for_each(|_| outing.step(Some(Command::Attack(Target::Point(at)))));
        gold += material.worth() * i32::from(material.blows());
        assert_eq!(outing.hero().inventory().unwrap().gold(), gold);
        assert!(outing.battle.line_of_sight(at - Vec2::X, at + Vec2::X));
    }
    let after = outing.deposits();
    assert_eq!((before.difference(&after).count(), after.is_subset(&before)), (2, true));
    outing.leave_and_return();
    assert_eq!(outing.deposits(), after);
}

#[test]
fn a_camp_keeps_its_dead_dead_its_wounded_wounded_and_its_own_buffs() {
    let mut outing = Outing::new(SHAMANS);
    let monsters = |outing: &Outing| {
        let near =
            outing.battle.units().of_kind(Kind::Monster).filter(|it| it.position().x < 128.0);
        let own = |it: &UnitView| it.buffs().filter(|b| it.row().buffs.contains(&b.buff())).count();
        let mut list: Vec<_> =
            near.map(|it| (it.group(), it.character(), it.health().current, own(&it))).collect();
        list.sort_unstable();
        list
    };
    let fresh = monsters(&outing);
    assert!(fresh.len() >= 4 && fresh.iter().all(|it| it.3 == 1), "{fresh:?}");
    let victims: Vec<_> = outing.battle.units().of_kind(Kind::Monster).map(|it| it.id()).collect();
    let world = outing.battle.world_mut();
    world.get_mut::<retick_battle::Health>(victims[0]).unwrap().current = 7;
    let last = *victims.last().unwrap();
    let group = outing.battle.unit(last).unwrap().group().unwrap();
    let camp: Vec<_> = outing.battle.units().in_group(group).map(|it| it.id()).collect();
    camp.iter().for_each(|&unit| outing.hurt(unit, 100_000));
    outing.idle(2);
    let after = monsters(&outing);
    assert_eq!(after.len(), fresh.len() - 2);
    assert!(after.iter().any(|it| it.2 == 7));
    outing.leave_and_return();
    assert_eq!(monsters(&outing), after);
}

#[test]
fn a_monster_comes_back_with_the_timed_buffs_that_have_not_run_out() {
    let mut outing = Outing::new(r#"camps = [[{ character = "goblin" }]]"#);
    let far = outing.battle.units().of_kind(Kind::Monster).find(|it| it.position().x < 128.0);
    let (goblin, group) = far.map(|it| (it.id(), it.group().unwrap())).unwrap();
    let [poisoned, chilled] =
        ["poisoned", "chilled"].map(|id| outing.battle.tables().buffs.find(id));
    let (hero, world) = (outing.hero().id(), outing.battle.world_mut());
    let source = Source::new(hero, world.get(hero).unwrap(), world.get(hero).unwrap());
    for buff in [poisoned, poisoned, chilled] {
        world.resource_mut::<Effects>().unwrap().buff(source, goblin, buff.unwrap());
    }
    outing.idle(1);
    let buffs = |outing: &Outing| {
        let goblin = outing.battle.units().in_group(group).next().unwrap();
        let buffs = goblin.buffs().map(|it| (it.buff(), it.stacks(), it.ends(), it.source()));
        (buffs.collect::<Vec<_>>(), goblin.stats().speed == goblin.row().speed)
    };
    let (before, is_at_full_speed) = buffs(&outing);
    assert_eq!((before.len(), before[0].1, is_at_full_speed), (2, 2, false));
    // It is away for over six seconds. The poison lasts nine, and the chill three.
    outing.leave_and_return();
    assert_eq!(buffs(&outing), (before[..1].to_vec(), true));
}

#[test]
fn a_fallen_hero_comes_back_at_its_start() {
    let mut outing = Outing::new("camps = []");
    outing.put_hero(FAR);
    outing.hurt(outing.hero().id(), 100_000);
    let revived = (0..120).any(|_| {
        outing.step(None);
        outing.battle.events().iter().any(|event| matches!(event, BattleEvent::Revived { .. }))
    });
    assert!(revived && outing.hero().position().distance(HOME) < 1.0);
}

#[test]
fn only_a_frontier_has_the_rules_that_frame_sync_refuses() {
    let is_streamed = |name: &str| {
        let rules = Loader::new().load(name).unwrap().start().unwrap().rules();
        retick::Rules::default().differences(&rules).contains(&"streaming is new".to_owned())
    };
    assert_eq!((is_streamed("frontier"), is_streamed("dungeon")), (true, false));
}
