//! Each invariant, broken on purpose as a faulty system would break it.

use retick::Value;
use retick::prelude::*;
use retick_battle::crowd::Position;
use retick_battle::data::{ItemId, Tables};
use retick_battle::invariants::{self, Invariant, Snapshot, Violations};
use retick_battle::map::{Footprint, Map};
use retick_battle::math::Vec2;
use retick_battle::{
    Battle, BattleEvent, Command, Gate, Health, Inventory, Loader, Loot, Mind, Stats,
};
use retick_rewind::{Action, Input, PlayerId};

const SCENARIO: &str = r#"
    map = { width = 24, height = 12 }
    team = [{ name = "party" }]
    item = [{ item = "boots", at = [1.5, 10.5] }]
    portal = [{ name = "gate", at = [20.5, 1.5], to = [20.5, 10.5] }]
    spawn = [
        { character = "palisade", team = "party", at = [4, 3] },
        { character = "palisade", team = "party", at = [8, 3] },
    ]
    players.present = 1
    [[players.seat]]
    hero = { character = "warden", team = "party", at = [11.5, 6.5] }
    gold = 50
    items = ["potion"]
"#;

/// A quiet fight, in which the hero stands just west of a wall that parts the map at x = 12.
struct Fight {
    battle: Battle,
    hero: Entity,
    palisades: Vec<Entity>,
    loot: Entity,
}

impl Fight {
    fn new() -> Self {
        let mut setup = Loader::new().parse("quiet.toml", SCENARIO).unwrap();
        setup.map = Map::from_rows(&["............#..........."; 12]).unwrap();
        let mut battle = setup.start().unwrap();
        battle.schedule_mut().set_threads(1).unwrap();
        battle.step(&[]).unwrap();
        let (world, hero) = (battle.world(), battle.hero(PlayerId(0)).unwrap().id());
        let palisades = world.query_filtered::<Entity, With<Footprint>>().iter().collect();
        let loot = world.query_filtered::<Entity, With<Loot>>().iter().next().unwrap();
        Self { battle, hero, palisades, loot }
    }

    fn paused() -> Self {
        let mut fight = Self::new();
        let pause = Input { player: PlayerId(0), action: Action::Play(Command::Pause) };
        fight.battle.step(&[pause]).unwrap();
        fight
    }

    /// Checks a step at whose end `fault` is done to the world. The step alone must be sound.
    fn step_with(&mut self, fault: impl FnOnce(&mut World)) -> Result<(), Violations> {
        let before = Snapshot::of(&self.battle);
        self.battle.step(&[]).unwrap();
        invariants::check_step(&before, &self.battle).unwrap();
        fault(self.battle.world_mut());
        invariants::check_step(&before, &self.battle)
    }

    #[track_caller]
    fn catches(
        mut self,
        invariant: Invariant,
        entity: impl Into<Option<Entity>>,
        words: &str,
        fault: impl FnOnce(&mut World),
    ) {
        assert_found(self.step_with(fault), invariant, entity.into(), words);
    }

    /// Checks a step that has an event for something that did not happen. It is about the hero,
    /// unless the fight is paused.
    #[track_caller]
    fn catches_event(mut self, invariant: Invariant, words: &str, event: BattleEvent) {
        let before = Snapshot::of(&self.battle);
        self.battle.world_mut().send(event);
        self.battle.step(&[]).unwrap();
        let entity = Some(self.hero).filter(|_| invariant != Invariant::Pause);
        assert_found(invariants::check_step(&before, &self.battle), invariant, entity, words);
    }
}

#[track_caller]
fn assert_found(
    outcome: Result<(), Violations>,
    invariant: Invariant,
    entity: Option<Entity>,
    words: &str,
) {
    let found = outcome.expect_err("it went unseen");
    let mut alike = found.iter().filter(|it| (it.invariant(), it.entity()) == (invariant, entity));
    assert!(alike.any(|it| it.to_string().contains(words)), "{found}");
}

/// `fault` gets the hero, on which the violation must be found.
#[track_caller]
fn catches_on_hero(invariant: Invariant, words: &str, fault: impl FnOnce(&mut World, Entity)) {
    let fight = Fight::new();
    let hero = fight.hero;
    fight.catches(invariant, hero, words, |world| fault(world, hero));
}

#[track_caller]
fn catches_on_palisade(words: &str, fault: impl FnOnce(&mut World, Entity)) {
    let fight = Fight::new();
    let palisade = *fight.palisades.iter().max().unwrap();
    fight.catches(Invariant::Footprint, palisade, words, |world| fault(world, palisade));
}

fn put(world: &mut World, entity: Entity, x: f32, y: f32) {
    world.get_mut::<Position>(entity).unwrap().0 = Vec2::new(x, y);
}

fn build(world: &mut World, building: Entity, x: f32, y: f32) {
    put(world, building, x, y);
    *world.get_mut::<Footprint>(building).unwrap() = Footprint::around(Vec2::new(x, y), 2, 2);
}

fn health(world: &mut World, unit: Entity) -> &mut Health {
    world.get_mut::<Health>(unit).unwrap()
}

fn set(world: &mut World, entity: Entity, component: &str, path: &str, value: i128) {
    world.set_field(entity, component, path, &Value::Int(value)).unwrap();
}

fn item(world: &World, id: &str) -> ItemId {
    world.constant::<Tables>().unwrap().items.find(id).unwrap()
}

#[test]
fn a_violation_names_the_tick_the_unit_and_what_is_wrong() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let found = fight.step_with(|world| health(world, hero).current -= 1).unwrap_err();
    let expected = format!(
        "the fight broke its invariants\n  tick 2: unit {hero} (`warden`) went from 900/900 \
         health to 899/900, which no event explains"
    );
    assert_eq!(found.to_string(), expected);
    assert_eq!(found.iter().map(|it| it.tick().0).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_building_must_stand_on_a_footprint_of_its_own() {
    catches_on_palisade("the centre of its footprint", |world, it| put(world, it, 8.0, 5.0));
    catches_on_palisade("no footprint", |world, it| _ = world.remove::<Footprint>(it).unwrap());
    catches_on_palisade("3 by 2", |world, it| world.get_mut::<Footprint>(it).unwrap().width = 3);
    catches_on_palisade("on the wall at (12, 2)", |world, it| build(world, it, 12.0, 3.0));
    catches_on_palisade("on the building", |world, it| build(world, it, 5.0, 3.0));
}

#[test]
fn nobody_may_be_in_a_wall_or_a_building() {
    let catches = |words, x, y| {
        catches_on_hero(Invariant::Walls, words, |world, hero| put(world, hero, x, y));
    };
    catches("in the wall at (12, 6)", 11.7, 6.5);
    catches("in the wall at (11, -1)", 11.5, 0.1);
    catches("in the footprint at (8, 3)", 8.5, 3.5);
    catches("nowhere", f32::NAN, 6.5);
}

#[test]
fn nobody_may_cross_a_wall_or_a_building() {
    catches_on_hero(Invariant::Crossing, "to (13.5, 6.5)", |world, it| put(world, it, 13.5, 6.5));

    let mut fight = Fight::new();
    let hero = fight.hero;
    put(fight.battle.world_mut(), hero, 9.5, 2.5);
    fight.catches(Invariant::Crossing, hero, "crossed", |world| put(world, hero, 6.5, 2.5));
}

#[test]
fn a_displaced_unit_may_not_come_out_beyond_a_wall() {
    let mut fight = Fight::new();
    let (hero, palisade) = (fight.hero, fight.palisades[0]);
    build(fight.battle.world_mut(), palisade, 11.0, 7.0);
    fight.catches(Invariant::Crossing, hero, "crossed", |world| put(world, hero, 13.5, 6.5));
}

#[test]
fn health_must_be_in_range_and_change_as_the_events_say() {
    let catches = |words, current, max| {
        catches_on_hero(Invariant::Health, words, |world, hero| {
            (health(world, hero).current, health(world, hero).max) = (current, max);
        });
    };
    catches("901 health out of 900", 901, 900);
    catches("-1 health out of 900", -1, 900);
    catches("alive with 0 health", 0, 900);
    catches("900/900 health to 900/1000", 900, 1000);
    let fight = Fight::new();
    let (source, target, at) = (fight.hero, fight.hero, Vec2::ZERO);
    let hit = BattleEvent::Hit { source, target, amount: 5, absorbed: 0, critical: false, at };
    fight.catches_event(Invariant::Health, "to 900/900", hit);
}

#[test]
fn mana_must_be_in_range_and_change_only_by_skills_and_time() {
    for (words, mana) in [("121 mana out of 120", 121), ("-1 mana", -1), ("mana to 119/120", 119)] {
        catches_on_hero(Invariant::Mana, words, |world, hero| {
            set(world, hero, "battle::Caster", "mana", mana);
        });
    }
    let fight = Fight::new();
    let (caster, skill) = (fight.hero, fight.battle.tables().skills.find("fireball").unwrap());
    fight.catches_event(Invariant::Mana, "mana to 120/120", BattleEvent::Cast { caster, skill });
}

#[test]
fn a_handle_must_name_the_right_sort_of_entity() {
    let fight = Fight::new();
    let (hero, loot) = (fight.hero, fight.loot);
    fight.catches(Invariant::Handles, hero, "as its target, which is not a unit", |world| {
        world.get_mut::<Mind>(hero).unwrap().set_target(Some(loot));
    });
    catches_on_hero(Invariant::Handles, "who does not own it", |world, hero| {
        set(world, hero, "battle::Unit", "owner", 3);
    });
}

#[test]
fn a_row_number_must_name_a_row() {
    catches_on_hero(Invariant::Rows, "character number 999", |world, hero| {
        set(world, hero, "battle::Unit", "character.0", 999);
    });
    catches_on_hero(Invariant::Rows, "team number 1, and there are 1", |world, hero| {
        set(world, hero, "battle::Unit", "team.0", 1);
    });
    catches_on_hero(Invariant::Rows, "its row is of the kind Legion", |world, hero| {
        let squire = world.constant::<Tables>().unwrap().characters.find("squire").unwrap();
        set(world, hero, "battle::Unit", "character.0", squire.0.into());
    });
    let fight = Fight::new();
    let loot = fight.loot;
    fight.catches(Invariant::Rows, loot, "item number 999", |world| {
        world.get_mut::<Loot>(loot).unwrap().item = ItemId(999);
    });
    let fight = Fight::new();
    let gate = fight.battle.world().query_filtered::<Entity, With<Gate>>().iter().next().unwrap();
    fight.catches(Invariant::Rows, gate, "portal number 1", |world| {
        world.get_mut::<Gate>(gate).unwrap().portal = 1;
    });
}

#[test]
fn items_may_not_vanish_appear_or_be_copied() {
    catches_on_hero(Invariant::Items, "from 1 of `potion` to 0", |world, hero| {
        *world.get_mut::<Inventory>(hero).unwrap() = Inventory::default();
    });
    let fight = Fight::new();
    let used = BattleEvent::Used { hero: fight.hero, item: item(fight.battle.world(), "potion") };
    fight.catches_event(Invariant::Items, "to 1, and the events leave it 0", used);
    let fight = Fight::new();
    let loot = fight.loot;
    fight.catches(Invariant::Items, None, "the ground went from 1 of `boots` to 0", |world| {
        world.despawn(loot).unwrap();
    });
    Fight::new().catches(Invariant::Items, None, "from 0 of `gem` to 1", |world| {
        world.spawn((Loot { item: item(world, "gem") }, Position(Vec2::new(2.5, 9.5))));
    });
}

#[test]
fn gold_may_not_vanish_or_appear() {
    for (words, amount) in [("from 50 gold to 51", 1), ("from 50 gold to 49", -1)] {
        catches_on_hero(Invariant::Gold, words, |world, hero| {
            world.get_mut::<Inventory>(hero).unwrap().earn(amount);
        });
    }
    let fight = Fight::new();
    let (hero, item) = (fight.hero, item(fight.battle.world(), "potion"));
    fight.catches_event(Invariant::Gold, "leave it 30", BattleEvent::Bought { hero, item });
}

#[test]
fn nothing_may_change_while_paused() {
    let catches = |words, fault: fn(&mut World, Entity)| {
        let fight = Fight::paused();
        let hero = fight.hero;
        fight.catches(Invariant::Pause, hero, words, |world| fault(world, hero));
    };
    catches("its position", |world, hero| put(world, hero, 11.4, 6.5));
    catches("its health", |world, hero| health(world, hero).current -= 1);
    catches("its stats", |world, hero| world.get_mut::<Stats>(hero).unwrap().power += 1);
    catches("its inventory", |world, hero| world.get_mut::<Inventory>(hero).unwrap().earn(1));
    catches("vanished", |world, hero| world.despawn(hero).unwrap());
    Fight::paused().catches_event(Invariant::Pause, "Won happened while paused", BattleEvent::Won);
}

#[test]
fn one_state_can_be_checked_alone() {
    let mut fight = Fight::new();
    invariants::check(&fight.battle).unwrap();
    put(fight.battle.world_mut(), fight.hero, 12.5, 6.5);
    let found = invariants::check(&fight.battle).unwrap_err();
    assert_eq!(found.iter().map(|it| it.invariant()).collect::<Vec<_>>(), [Invariant::Walls]);
}

#[test]
#[should_panic(expected = "a snapshot of tick 1 cannot check the step to tick 1")]
fn a_snapshot_checks_only_the_step_that_follows_it() {
    let fight = Fight::new();
    _ = invariants::check_step(&Snapshot::of(&fight.battle), &fight.battle);
}
