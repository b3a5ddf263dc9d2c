use retick_rewind::History;

use super::stage::*;

fn stress(units: u32, map: Option<map::Map>) -> Result<Battle, BattleError> {
    let setup = Loader::new().units(units).load("stress").unwrap();
    Setup::new(setup.scenario, setup.tables, map.unwrap_or(setup.map)).start()
}

/// Rooms of 11 by 11 cells with narrow doors, beside a closed cellar.
fn rooms() -> map::Map {
    let is_wall = |x: usize, y: usize| {
        x == 84
            || (x.is_multiple_of(12) && !(5..8).contains(&(y % 12)))
            || (y.is_multiple_of(12) && x % 12 != 6)
    };
    let row = |y| (0..96).map(|x| if is_wall(x, y) { '#' } else { '.' }).collect::<String>();
    let rows: Vec<_> = (0..84).map(row).collect();
    map::Map::from_rows(&rows.iter().map(String::as_str).collect::<Vec<_>>()).unwrap()
}

#[test]
fn stress_keeps_its_numbers_up_a_third_of_them_fighting_and_every_system_busy() {
    for map in [None, Some(rooms())] {
        let mut battle = stress(1000, map).unwrap();
        assert_eq!((battle.units().of_team(RED).count(), battle.census().alive), (500, 1000));
        for step in 1..=1500 {
            battle.step(&[]).unwrap();
            let Census { alive, engaged, .. } = battle.census();
            assert!((900..=1000).contains(&alive), "{alive} alive in step {step}");
            assert!(step <= 180 || engaged * 3 >= 1000, "{engaged} engaged in step {step}");
        }
        let Statistics { hits, kills, casts, buffs, bullets, paths, revivals, .. } =
            battle.statistics();
        let counts = [hits, kills, casts, buffs, bullets, paths, revivals];
        assert!(counts.iter().all(|&count| count >= 25), "{counts:?}");
        assert!(battle.units().all(|it| battle.map().walls().fits(it.position(), it.radius())));
        assert!(battle.world().find_nan().is_none());
        take_the_spoils(Fight::new(battle));
    }
}

/// No captain walks to an item, so one takes it only if the fight happens to bring it there. This
/// keeps a captain on something that a guard has dropped.
fn take_the_spoils(mut fight: Fight) {
    let spoil = |fight: &Fight| {
        let mut items = fight.world().query::<(Entity, &Loot, &crowd::Position)>().into_iter();
        items.next().map(|(entity, loot, at)| (entity, loot.item, at.0))
    };
    fight.until(1500, |fight| spoil(fight).is_some());
    let (entity, item, at) = spoil(&fight).unwrap();
    let captain = fight.all("captain").into_iter().max_by_key(|&it| fight.health(it)).unwrap();
    for _ in 0..16 {
        teleport(fight.world_mut(), captain, at).unwrap();
        fight.run(1);
    }
    let takings =
        fight.steps(|it| matches!(it, Happened::PickedUp { item: taken, .. } if taken == item));
    assert!(!takings.is_empty() && !fight.world().contains(entity));
}

#[test]
fn stress_has_exactly_the_units_asked_for_until_the_map_is_full() {
    for units in [1, 2, 77, 399, 400] {
        let battle = stress(units, Some(map::Map::empty(20, 20).unwrap())).unwrap();
        assert_eq!(battle.census().alive, units);
    }
    let error = stress(401, Some(map::Map::empty(20, 20).unwrap())).err().unwrap();
    assert_eq!(
        error.to_string(),
        "open: has room for 400 units, one to a connected open cell, not for 401"
    );
}

#[test]
fn battles_in_one_process_agree_at_any_thread_count_through_rollbacks_and_dropped_caches() {
    let [mut straight, mut rolled] = [1, 3].map(|threads| {
        let mut battle = stress(600, None).unwrap();
        battle.schedule_mut().set_threads(threads).unwrap();
        battle
    });
    let mut history = History::new(9);
    for step in 1..=600 {
        straight.step(&[]).unwrap();
        history.record(rolled.world()).unwrap();
        rolled.step(&[]).unwrap();
        if step % 11 == 0 {
            history.restore(rolled.world_mut(), Tick(step - 8)).unwrap();
            rolled.world_mut().drop_caches();
            for _ in 0..8 {
                history.record(rolled.world()).unwrap();
                rolled.step(&[]).unwrap();
            }
            assert_eq!(rolled.world().checksum(), straight.world().checksum(), "step {step}");
            assert_eq!(rolled.events(), straight.events());
        }
    }
    assert!(straight.statistics().kills > 0);
}

#[test]
fn a_tick_allocates_only_when_a_list_outgrows_all_earlier_ticks() {
    let mut battle = stress(400, None).unwrap();
    battle.schedule_mut().set_threads(1).unwrap();
    let mut start = History::new(1);
    start.record(battle.world()).unwrap();
    let [first, second] = [(); 2].map(|()| {
        start.restore(battle.world_mut(), Tick(0)).unwrap();
        (0..300).for_each(|_| battle.step(&[]).unwrap());
        let fight = || (0..1200).for_each(|_| battle.step(&[]).unwrap());
        allocation_counter::measure(fight).count_total
    });
    assert!(first > 0, "the counter must see the lists grow");
    assert_eq!(second, 0);
}
