//! Plays the game through, and sends it inputs that it must refuse.

use retick_battle::math::Vec2;
use retick_battle::{Battle, BattleEvent, Command, Order, Refusal, Selection, UnitKey, invariants};
use retick_rewind::{Input, PlayerId};

use crate::player::{PLAYER, PLOT, RALLY, all, character, decide, input};
use crate::requests::Request;
use crate::treasury::{balance, set_balance};
use crate::workers::Site;
use crate::{TICKS, common, start};

/// Steps under the invariants, and gives the reason if an input was ignored.
fn step(battle: &mut Battle, inputs: &[Input<Command>]) -> Option<Refusal> {
    let before = invariants::Snapshot::of(battle);
    battle.step(inputs).unwrap();
    invariants::check_step(&before, battle).unwrap();
    battle.events().iter().find_map(|event| match *event {
        BattleEvent::Ignored { reason, .. } => Some(reason),
        _ => None,
    })
}

fn key(battle: &Battle, id: &str) -> UnitKey {
    UnitKey::of(battle.world(), all(battle, id)[0]).unwrap()
}

fn crew(battle: &Battle) -> Selection {
    Selection::of(battle.world(), all(battle, "worker"))
}

#[test]
fn the_mine_pays_for_a_barracks_and_three_soldiers_who_go_to_the_rally_point() {
    let (mut battle, mut log, mut ticks_as_a_site) = (start().unwrap(), Vec::new(), 0);
    for _ in 0..TICKS {
        let inputs = Vec::from_iter(decide(&battle).map(|request| input(PLAYER, request)));
        assert_eq!(step(&mut battle, &inputs), None);
        log.push(inputs);
        ticks_as_a_site += battle.world().query::<&Site>().count();
    }
    assert!(
        ticks_as_a_site >= 40,
        "two workers need two seconds, and took {ticks_as_a_site} ticks"
    );
    let barracks = battle.unit(all(&battle, "barracks")[0]).unwrap();
    assert_eq!((barracks.position(), barracks.health().current), (PLOT, 400));
    // The mine's 150 ore is 60 for the barracks and 30 for each soldier.
    assert_eq!((all(&battle, "mine").len(), balance(battle.world(), PLAYER)), (0, 0));
    let rallied = battle.units().owned_by(PLAYER).within(RALLY, 2.0).map(|it| it.row().id.as_str());
    assert_eq!(rallied.collect::<Vec<_>>(), ["soldier"; 3]);
    common::assert_rewinds(start, &log);
}

#[test]
fn a_request_that_cannot_be_met_is_refused_and_costs_nothing() {
    let mut battle = start().unwrap();
    set_balance(battle.world_mut(), PLAYER, 150);
    let build =
        |id, at| Request::Build { workers: crew(&battle), building: character(&battle, id), at };
    let hall = key(&battle, "hall");
    let train = |id| Request::Train { building: hall, unit: character(&battle, id) };
    let cases = [
        (PLAYER, build("hall", PLOT), Refusal::NoGold),
        (PLAYER, build("mine", PLOT), Refusal::BadTarget),
        (PLAYER, build("barracks", Vec2::new(7.5, 7.5)), Refusal::Full),
        (PLAYER, train("soldier"), Refusal::BadTarget),
        (PLAYER, Request::Rally { building: hall, to: Vec2::splat(f32::NAN) }, Refusal::NotFinite),
        (PlayerId(1), build("barracks", PLOT), Refusal::NotOwned),
        (PlayerId(1), train("worker"), Refusal::NotOwned),
    ];
    for (player, request, reason) in cases {
        assert_eq!(step(&mut battle, &[input(player, request)]), Some(reason));
        assert_eq!((balance(battle.world(), PLAYER), battle.units().count()), (150, 5));
    }
}

#[test]
fn a_players_order_calls_workers_off_their_job() {
    let mut battle = start().unwrap();
    let work = Request::Work { workers: crew(&battle), at: key(&battle, "mine") };
    step(&mut battle, &[input(PLAYER, work)]);
    let away = Command::order(battle.world(), all(&battle, "worker"), Order::Move(RALLY));
    step(&mut battle, &[input(PLAYER, away)]);
    (0..150).for_each(|_| _ = step(&mut battle, &[]));
    assert_eq!(
        (battle.units().within(RALLY, 2.0).count(), balance(battle.world(), PLAYER)),
        (3, 0)
    );
}
