//! Matches in which nobody misbehaves.

use std::time::Duration;

use retick::Tick;
use retick_net::{
    Client, ClientState, MatchRefusal, Reason, SendError, limits,
    relay::{Order, RelayConfig, Report},
    transport::Conditions,
};
use retick_rewind::Game;

use crate::{
    game::{Deed, Ledger, Move},
    table::{ROOM, Table, bad_network, pass},
};

#[test]
fn through_a_bad_network_every_input_is_applied_once_and_nearly_all_on_time() {
    let mut table = Table::new(4, bad_network(), 1300);
    table.connect(0..4);
    table.run(2.0);
    let before_the_start = table.sent[&0].len();
    table.run(18.0);
    table.finish(&[0, 1, 2, 3]);
    for seat in 0..4 {
        let lateness = &table.lateness(0, seat)[before_the_start..];
        let late = lateness.iter().filter(|&&ticks| ticks > 0).count();
        assert!(
            late * 10 < lateness.len() && lateness.iter().all(|&ticks| ticks < 5),
            "{lateness:?}"
        );
        assert_eq!(table.deeds(0, seat)[0], (0, Deed::Entered));
        let stats = table.clients[&seat].stats();
        assert!(stats.rollback.rollbacks > 100 && stats.rollback.deepest <= 8, "{stats:?}");
        assert!(stats.rollback.stalls < 60, "the delay and the window cover the trip: {stats:?}");
        assert!((180..240).contains(&stats.ping.as_millis()), "{stats:?}");
        assert!((5..13).contains(&stats.input_delay), "{stats:?}");
    }
    assert_eq!(table.relay.stats().desyncs, 0);
}

#[test]
fn lockstep_and_rollback_clients_share_a_match_and_lockstep_never_rolls_back() {
    let mut table = Table::new(2, bad_network(), 400);
    table.connect([0]);
    table.config.window = 0;
    table.connect([1]);
    table.run(5.0);
    table.finish(&[0, 1]);
    let (rollback, lockstep) = (table.clients[&0].stats(), table.clients[&1].stats());
    assert!(rollback.rollback.rollbacks > 0 && lockstep.rollback.rollbacks == 0);
    assert!(lockstep.input_delay >= 13 && rollback.input_delay < 13, "{lockstep:?}");
}

#[test]
fn the_input_delay_rises_with_the_round_trip_and_falls_back_to_its_setting() {
    let mut table = Table::new(1, Conditions::default(), 10_000);
    table.config.input_delay = 3;
    table.connect([0]);
    let mut delay_at = |round_trip| {
        let mut conditions = Conditions::default();
        conditions.round_trip = Duration::from_millis(round_trip);
        table.network.set_conditions(conditions);
        table.run(8.0);
        table.clients[&0].stats().input_delay
    };
    assert_eq!(delay_at(20), 3);
    assert!((18..22).contains(&delay_at(400)));
    assert_eq!(delay_at(20), 3);
}

#[test]
fn a_local_input_shows_at_its_tick_before_any_frame_has_it() {
    let mut table = Table::new(1, bad_network(), 10_000);
    table.busy = 0;
    table.connect([0]);
    table.run(3.0);
    table.send(0, 0);
    let tick = table.sent[&0][0];
    while table.clients[&0].game().world().tick().0 <= tick {
        table.run(0.005);
    }
    assert_eq!(table.deeds(0, 0)[1], (tick, Deed::Played(0)));
    assert_eq!(table.clients[&0].stats().waiting_inputs, 1);
}

#[test]
fn the_largest_inputs_cross_a_bad_network_among_small_ones() {
    let mut table = Table::new(3, bad_network(), 500);
    table.connect(0..3);
    table.run(2.0);
    (0..3).for_each(|seat| table.send(seat, limits::INPUT_BYTES - 8));
    table.run(3.0);
    table.finish(&[0, 1, 2]);
    (0..3).for_each(|seat| assert!(table.lateness(0, seat).iter().all(|&ticks| ticks < 40)));
}

#[test]
fn a_client_refuses_what_the_relay_would_drop_it_for() {
    let mut table = Table::new(1, Conditions::default(), 10_000);
    table.busy = 0;
    table.connect([0]);
    let input = |padding| Move { number: 0, padding: vec![0; padding] };
    assert_eq!(table.client(0).send(&input(0)), Err(SendError::NotSeated));
    table.run(1.0);
    let huge = table.client(0).send(&input(limits::INPUT_BYTES));
    assert!(matches!(huge, Err(SendError::TooLarge(_))));
    (0..16).for_each(|_| _ = table.client(0).send(&input(0)).unwrap());
    assert_eq!(table.client(0).send(&input(0)), Err(SendError::TooMany));
    let mut refusals = Vec::new();
    for _ in 0..60 {
        table.run(0.02);
        refusals.extend(table.client(0).send(&input(30_000)).err());
    }
    assert!(refusals.len() > 50 && refusals.iter().all(|error| *error == SendError::Backlog));
    assert_eq!(table.clients[&0].state(), ClientState::Playing);
}

#[test]
fn an_input_that_would_come_late_is_refused_and_the_rest_are_on_time() {
    let mut table = Table::new(1, bad_network(), 2000);
    table.busy = 0;
    table.connect([0]);
    table.run(2.0);
    for _ in 0..150 {
        table.send(0, 4000);
        table.run(0.2);
    }
    table.finish(&[0]);
    let lateness = table.lateness(0, 0);
    // The burst, and 8 KiB a second after it.
    assert!((70..80).contains(&lateness.len()), "{}", lateness.len());
    assert!(lateness.iter().all(|&ticks| ticks < 15), "{lateness:?}");
}

#[test]
fn a_match_starts_without_a_player_who_does_not_come_and_lets_them_join_later() {
    let mut table = Table::new(2, Conditions::default(), 500);
    table.busy = 0;
    table.connect([0]);
    table.run(9.0);
    assert_eq!(
        (table.clients[&0].state(), table.relay.tick(ROOM)),
        (ClientState::Waiting, Some(0))
    );
    table.run(6.0);
    table.connect([1]);
    table.finish(&[0, 1]);
    assert!(matches!(table.deeds(0, 1)[..], [(300.., Deed::Joined)]));
}

#[test]
fn the_last_inputs_of_one_who_leaves_come_before_the_leaving() {
    let mut table = Table::new(2, bad_network(), 300);
    table.connect(0..2);
    table.run(2.0);
    table.send(1, 5000);
    table.client(1).leave();
    table.finish(&[0]);
    table.lateness(0, 1);
    assert_eq!(table.deeds(0, 1).last().unwrap().1, Deed::Left);
    assert_eq!(table.clients[&1].state(), ClientState::Closed(Reason::Left));
    table.client(0).leave();
    table.run(2.0);
    assert!(table.relay.is_idle() && table.relay.stats().connections == 0);
    assert_eq!(table.reports.last(), Some(&Report::Ended(ROOM)));
}

#[test]
fn a_closed_room_delivers_its_last_frame_and_its_reason_to_everyone() {
    let mut table = Table::new(3, bad_network(), 10_000);
    table.connect(0..3);
    table.run(3.0);
    let last = Tick(table.relay.tick(ROOM).unwrap());
    table.order(Order::Close(ROOM, Reason::Dismissed));
    table.run(2.0);
    for client in table.clients.values() {
        assert_eq!(
            (client.state(), client.settled()),
            (ClientState::Closed(Reason::Dismissed), last)
        );
    }
}

#[test]
fn the_game_cannot_be_taken_out_to_edit_until_the_match_is_left() {
    let mut table = Table::new(1, Conditions::default(), 10_000);
    table.connect([0]);
    table.run(1.0);
    let Err((refusal, client)) = table.clients.remove(&0).unwrap().into_game() else { panic!() };
    assert_eq!(refusal, MatchRefusal::Edit);
    table.clients.insert(0, *client);
    table.client(0).leave();
    table.run(1.0);
    assert!(table.clients.remove(&0).unwrap().into_game().is_ok());
}

#[test]
fn a_streamed_world_is_refused() {
    let table = Table::new(1, Conditions::default(), 1);
    let streamed = Ledger::new(1).with_rule("streaming");
    let refusal = Client::new(streamed, table.network.transport(pass(0)), table.config).err();
    assert_eq!(refusal, Some(MatchRefusal::Streamed));
}

#[test]
fn the_frame_history_stays_within_its_bounds() {
    let mut config = RelayConfig::default();
    config.history = Duration::from_secs(5);
    let mut table = Table::with(1, Conditions::default(), 10_000, config.clone());
    table.connect([0]);
    table.run(6.0);
    let full = table.relay.stats().history_bytes;
    table.run(12.0);
    assert!(full > 0 && table.relay.stats().history_bytes < full * 5 / 4);

    config.history_bytes = full / 2;
    let mut table = Table::with(1, Conditions::default(), 10_000, config);
    table.connect([0]);
    table.run(6.0);
    assert!(table.relay.stats().history_bytes <= full / 2);
}

#[test]
fn the_bytes_of_a_match_do_not_depend_on_its_units() {
    let bytes = |units| {
        let mut table = Table::new(2, bad_network(), 10_000);
        table.units = units;
        table.connect(0..2);
        table.run(4.0);
        let stats = table.relay.stats();
        (stats.bytes_in, stats.bytes_out)
    };
    assert_eq!(bytes(1), bytes(2000));
}
