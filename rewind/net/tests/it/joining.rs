//! Late joins, reconnects and spectators.

use std::time::Duration;

use retick::Tick;
use retick_net::{
    Client, ClientEvent, ClientState, Reason, SendError,
    relay::{Entrant, Order, RelayConfig, Report},
    transport::Conditions,
};
use retick_rewind::PlayerId;

use crate::{
    game::{Deed, Ledger, Move},
    table::{ROOM, Table, bad_network, pass},
};

#[test]
fn a_large_snapshot_reaches_a_late_joiner_and_delays_nobodys_frames() {
    let mut table = Table::new(2, bad_network(), 900);
    table.units = 40_000;
    table.connect(0..2);
    table.run(5.0);
    let stalls = table.clients[&0].stats().rollback.stalls;
    table.admit(2);
    table.run(7.0);
    table.finish(&[0, 1, 2]);
    let (donor, joiner) = (table.clients[&0].stats(), table.clients[&2].stats());
    assert!(donor.bytes_sent > 300_000 && joiner.snapshots == 1, "{donor:?} {joiner:?}");
    assert!(donor.rollback.stalls - stalls < 20, "{donor:?}");
    assert!(table.lateness(0, 0)[10..].iter().all(|&ticks| ticks < 5));
    assert_eq!(table.deeds(0, 2)[0].1, Deed::Joined);
    table.lateness(0, 2);
}

#[test]
fn the_game_is_given_the_name_and_the_data_of_each_who_enters_or_joins() {
    let mut table = Table::new(2, bad_network(), 300);
    table.connect([1, 0]);
    table.run(2.0);
    table.admit(2);
    table.finish(&[0, 1, 2]);
    let expected = [("ann", &[0][..]), ("ann", &[1]), ("bob", b"late")];
    let expected = expected.map(|(name, data)| (name.to_owned(), data.to_vec()));
    assert_eq!(table.clients[&2].game().guests(), expected);
}

#[test]
fn a_spectator_sees_the_match_and_is_no_part_of_it() {
    let mut table = Table::new(1, bad_network(), 600);
    table.connect([0]);
    table.run(5.0);
    table.order(Order::Admit(ROOM, Entrant::spectator(PlayerId(9))));
    table.connect([9]);
    table.run(3.0);
    let input = Move { number: 0, padding: Vec::new() };
    assert_eq!(table.client(9).send(&input), Err(SendError::Spectator));
    table.finish(&[0, 9]);
    assert_eq!(table.deeds(0, 9), []);
    table.client(0).leave();
    table.run(2.0);
    assert_eq!(table.clients[&9].state(), ClientState::Closed(Reason::Deserted));
}

#[test]
fn no_input_is_lost_or_doubled_by_an_outage_of_any_length() {
    let outages = [(1, 0), (4, 1), (7, 1), (50, 1)];
    for (players, (seconds, reconnects)) in outages.into_iter().flat_map(|o| [(2, o), (3, o)]) {
        // In a duel, the one who returns simulates what was missed, at four ticks for each.
        let catching_up = if players == 2 { seconds / 4 } else { 0 };
        let mut table = Table::new(players, bad_network(), (seconds + 10 + catching_up) * 60);
        table.connect(0..players);
        table.run(2.0);
        table.network.set_cut(pass(1), true);
        table.run(seconds as f64);
        table.network.set_cut(pass(1), false);
        table.run(5.0);
        table.finish(&[0, 1]);
        table.lateness(0, 1);
        assert!(table.lateness(1, 0)[10..].iter().all(|&ticks| ticks < 5), "nobody waits");
        assert_eq!(table.clients[&1].stats().reconnects, reconnects, "{seconds} s");
        let told = table.events.contains(&(0, ClientEvent::Dropped(PlayerId(1))));
        assert_eq!(told, reconnects > 0);
        assert!(table.deeds(0, 1)[1..].iter().all(|(_, deed)| matches!(deed, Deed::Played(_))));
    }
}

#[test]
fn a_seat_is_held_for_a_minute_and_then_given_up() {
    let mut table = Table::new(2, Conditions::default(), 10_000);
    table.busy = 0;
    table.connect(0..2);
    table.run(1.0);
    table.clients.remove(&1);
    table.run(64.0);
    assert_eq!(table.deeds(0, 1).len(), 1);
    table.run(2.0);
    assert_eq!(table.deeds(0, 1)[1].1, Deed::Left);
    assert!(table.reports.contains(&Report::Left(ROOM, PlayerId(1), Reason::Silent)));
    table.connect([1]);
    table.run(1.0);
    assert_eq!(table.clients[&1].state(), ClientState::Closed(Reason::NoSeat));
}

#[test]
fn a_relay_with_endless_patience_waits_for_a_player_however_late() {
    let mut config = RelayConfig::default();
    (config.start_timeout, config.seat_hold) = (Duration::MAX, Duration::MAX);
    (config.history, config.max_lag) = (Duration::MAX, Duration::MAX);
    let mut table = Table::with(2, Conditions::default(), 60, config);
    table.busy = 0;
    table.connect([0]);
    table.run(1.0);
    table.clients.remove(&0);
    table.run(10.0);
    table.connect([0]);
    table.run(70.0);
    table.connect([1]);
    table.finish(&[0, 1]);
    assert_eq!(table.deeds(0, 1), [(0, Deed::Entered)]);
}

#[test]
fn a_restarted_client_replaces_its_old_connection_at_once_and_catches_up() {
    // In a duel it simulates from the start, since nobody can vouch for the rival's state.
    for (seats, snapshots) in [(&[0, 1][..], 0), (&[0, 1, 2], 1)] {
        let mut table = Table::new(seats.len() as u32, bad_network(), 700);
        table.connect(seats.iter().copied());
        table.run(5.0);
        table.busy = 0;
        table.run(1.0);
        let mut old = table.clients.remove(&1).unwrap();
        table.connect([1]);
        table.run(0.3);
        old.update(table.now).unwrap();
        assert_eq!(old.state(), ClientState::Closed(Reason::Replaced));
        table.busy = 10;
        table.run(3.0);
        table.finish(seats);
        table.lateness(0, 1);
        assert_eq!(table.clients[&1].stats().snapshots, snapshots);
    }
}

/// A duel, and its second player, who comes 40 s after the start and has all of that to simulate.
/// That client takes one step in an update, stops at `last_tick`, and is not run by the table.
fn forty_seconds_behind(last_tick: u64) -> (Table, Client<Ledger>) {
    let mut table = Table::new(2, Conditions::default(), 7500);
    table.connect([0]);
    table.run(50.0);
    let usual = table.config.clone();
    (table.config.max_steps, table.config.last_tick) = (1, Some(Tick(last_tick)));
    table.connect([1]);
    table.config = usual;
    let late = table.clients.remove(&1).unwrap();
    (table, late)
}

/// Runs the table, and updates `late` so many times in each second, up to 240.
fn run_beside(table: &mut Table, late: &mut Client<Ledger>, rate: u32, seconds: u32) {
    for step in 0..240 * seconds {
        // This is one step of the table.
        table.run(0.005);
        if step * rate % 240 < rate {
            late.update(table.now).unwrap();
        }
    }
}

#[test]
fn a_joiner_who_is_far_behind_stays_for_as_long_as_it_gains() {
    let (mut table, mut late) = forty_seconds_behind(7500);
    run_beside(&mut table, &mut late, 65, 60);
    assert_eq!(late.state(), ClientState::Playing);
    let behind = late.stats().ticks_behind;
    assert!((2050..2150).contains(&behind), "it gains 5 ticks a second, and is {behind} behind");
    run_beside(&mut table, &mut late, 240, 15);
    assert_eq!(late.stats().reconnects, 0);
    table.clients.insert(1, late);
    table.finish(&[0, 1]);
}

#[test]
fn a_joiner_who_is_far_behind_is_dropped_thirty_seconds_after_its_last_gain() {
    // The first loses ground from the start. The second gains for 10 s, and then stands still.
    for (rate, last_tick, gains_for) in [(55, 7500, 0), (66, 660, 10)] {
        let (mut table, mut late) = forty_seconds_behind(last_tick);
        run_beside(&mut table, &mut late, rate, gains_for + 28);
        assert_eq!(late.state(), ClientState::Playing, "at {rate} ticks a second");
        run_beside(&mut table, &mut late, rate, 5);
        assert_eq!(late.state(), ClientState::Closed(Reason::Behind), "at {rate} ticks a second");
    }
}

#[test]
fn a_lone_player_who_restarts_is_brought_back_from_the_frames() {
    let mut table = Table::new(1, Conditions::default(), 900);
    table.connect([0]);
    table.run(8.0);
    table.busy = 0;
    table.run(0.5);
    table.connect([0]);
    table.finish(&[0]);
    table.lateness(0, 0);
}

#[test]
fn when_the_donor_vanishes_midway_another_player_is_asked() {
    let mut table = Table::new(2, bad_network(), 1200);
    table.units = 20_000;
    table.connect(0..2);
    table.run(5.0);
    table.admit(2);
    while table.clients[&0].stats().bytes_sent < 60_000 {
        table.run(0.01);
    }
    table.clients.remove(&0);
    table.finish(&[1, 2]);
}

#[test]
fn outages_faults_and_joins_that_overlap_at_random_end_in_agreement() {
    // A fault is mended only by a majority, so with faults two more players never fail or drop.
    for (seed, steady) in [(0u64, 2), (1, 2), (2, 2), (0, 0)] {
        println!("seed {seed}, {steady} steady players");
        let mut state = seed;
        let mut below = |bound: u64| {
            state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
            (state >> 33) % bound
        };
        let mut table = Table::new(3 + steady, bad_network(), 2400 + seed);
        (table.units, table.busy) = (300, 40);
        for seat in 0..3 {
            let fault = below(2400);
            table.connect_faulty(seat, fault..fault + u64::from(steady > 0 && fault < 1400));
        }
        table.connect(3..3 + steady);
        table.run(1.0);
        let mut seats = vec![0, 1, 2];
        for _ in 0..12 {
            let seat = seats[below(seats.len() as u64) as usize];
            match below(6) {
                0 => {
                    seats.push(seats.len() as u32 + steady);
                    table.admit(seats[seats.len() - 1]);
                }
                roll => table.network.set_cut(pass(seat), roll < 3),
            }
            table.run(below(400) as f64 / 200.0 + 0.2);
        }
        seats.iter().for_each(|&seat| table.network.set_cut(pass(seat), false));
        table.run(6.0);
        table.finish(&seats);
        seats.iter().for_each(|&seat| _ = table.lateness(0, seat));
    }
}
