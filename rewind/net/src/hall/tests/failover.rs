//! Matches that outlive their relays.

use std::time::Duration;

use super::{cluster::Cluster, game::Deed};
use crate::{ClientState, UserId, transport::Conditions};

const PROMISE: Duration = Duration::from_secs(10);

fn network(loss: f64, round_trip_ms: u64) -> Conditions {
    let round_trip = Duration::from_millis(round_trip_ms);
    Conditions { loss, duplication: loss / 2.0, round_trip, jitter: round_trip / 8 }
}

fn snapshots(cluster: &Cluster) -> Vec<u64> {
    cluster.clients.iter().map(|client| client.stats().snapshots).collect()
}

/// Kills the match's relay, and starts another.
fn kill(cluster: &mut Cluster) {
    let host = cluster.host();
    cluster.relays[host].is_halted = true;
    cluster.add_relay();
}

#[test]
fn a_duel_goes_on_after_each_kill_with_every_confirmed_input_and_no_snapshot() {
    let mut cluster = Cluster::new(1, 2, network(0.1, 200));
    let mut confirmed = Vec::new();
    for _ in 0..3 {
        kill(&mut cluster);
        confirmed.extend(cluster.confirmed());
        assert!(cluster.recover(0..2) < PROMISE / 2 + Duration::from_secs(1));
        cluster.run(1.3);
    }
    cluster.finish(&confirmed);
    assert_eq!(snapshots(&cluster), [0, 0]);
}

#[test]
fn one_who_is_lost_with_the_relay_does_not_hold_the_others_past_ten_seconds() {
    let mut cluster = Cluster::new(2, 3, network(0.05, 100));
    cluster.cut_from_relay(2, cluster.host());
    cluster.cut_from_halls(2);
    cluster.run(0.5);
    kill(&mut cluster);
    let confirmed = cluster.confirmed();
    assert!(cluster.recover(0..2) < PROMISE);
    cluster.heal();
    cluster.recover(0..3);
    cluster.finish(&confirmed);
}

#[test]
fn players_who_had_all_dropped_are_waited_for_so_the_first_to_come_cannot_rewind_the_match() {
    let mut cluster = Cluster::new(8, 2, network(0.0, 50));
    let host = cluster.host();
    cluster.cut_from_relay(0, host);
    cluster.run(1.0);
    cluster.cut_from_relay(1, host);
    cluster.run(7.0);
    let confirmed = cluster.confirmed();
    cluster.cut_from_halls(1);
    cluster.relays[host].agent.drain();
    cluster.run(3.0);
    cluster.heal();
    cluster.recover(0..2);
    cluster.finish(&confirmed);
    assert_eq!(snapshots(&cluster), [0, 0]);
}

#[test]
fn a_relay_that_is_asked_to_stop_hands_its_match_on_at_once() {
    let mut cluster = Cluster::new(3, 3, network(0.0, 50));
    let (host, confirmed) = (cluster.host(), cluster.confirmed());
    cluster.relays[host].agent.drain();
    cluster.run(2.0);
    assert!(cluster.relays[host].station.relay.is_idle() && cluster.host() != host);
    assert!(cluster.clients.iter().all(|client| client.state() == ClientState::Playing));
    cluster.finish(&confirmed);
}

#[test]
fn a_match_plays_on_while_the_store_is_down_and_stays_where_it_is_afterwards() {
    let mut cluster = Cluster::new(4, 2, network(0.0, 50));
    let host = cluster.host();
    cluster.store_cable.set_cut(true);
    cluster.run(20.0);
    cluster.heal();
    cluster.run(10.0);
    cluster.finish(&[]);
    assert_eq!((cluster.host(), cluster.clients[0].stats().reconnects), (host, 0));
}

#[test]
fn a_relay_that_is_cut_off_from_the_store_and_half_its_players_loses_them_all_to_one_successor() {
    let mut cluster = Cluster::new(5, 4, network(0.05, 100));
    let host = cluster.host();
    cluster.relays[host].cable.set_cut(true);
    (0..2).for_each(|seat| cluster.cut_from_relay(seat, host));
    cluster.run(2.9);
    let confirmed = cluster.confirmed();
    cluster.run(5.0);
    cluster.heal();
    cluster.recover(0..4);
    cluster.finish(&confirmed);
    assert!(cluster.relays[host].station.relay.is_idle());
}

#[test]
fn one_who_played_on_at_a_relay_that_had_lost_the_match_loads_a_snapshot_and_loses_no_input() {
    let mut cluster = Cluster::new(6, 3, network(0.05, 100));
    let host = cluster.host();
    cluster.relays[host].cable.set_cut(true);
    cluster.cut_from_halls(2);
    (0..2).for_each(|seat| cluster.cut_from_relay(seat, host));
    cluster.run(14.0);
    assert!(cluster.clients[2].settled() > cluster.clients[0].settled(), "its log is the longest");
    let confirmed = cluster.confirmed()[..6].to_vec();
    // The successor dies too, so the two logs are offered side by side.
    kill(&mut cluster);
    cluster.heal();
    cluster.run(12.0);
    cluster.finish(&confirmed);
    assert_eq!(snapshots(&cluster), [0, 0, 1]);
}

#[test]
fn one_who_gives_up_a_seat_while_the_match_has_no_relay_leaves_the_game_once() {
    let mut cluster = Cluster::new(7, 3, network(0.0, 50));
    kill(&mut cluster);
    cluster.clients.pop();
    cluster.ask(2, |hall| hall.leave(UserId(2), cluster.room));
    cluster.recover(0..2);
    cluster.finish(&[]);
    let deeds = cluster.clients[0].game().deeds(2);
    assert_eq!(deeds.iter().position(|(_, deed)| *deed == Deed::Left), Some(deeds.len() - 1));
}

/// `RETICK_TEST_SEEDS` sets how many.
#[test]
fn matches_survive_any_run_of_kills_freezes_stops_and_partitions() {
    let seeds = std::env::var("RETICK_TEST_SEEDS").map_or(8, |text| text.parse().unwrap());
    for seed in 0..seeds {
        let mut rolls = (0u64..).map(|n| retick::digest(&(seed << 32 | n).to_le_bytes()));
        let mut roll = |sides: u64| rolls.next().unwrap() % sides;
        let conditions = network(roll(16) as f64 / 100.0, roll(250));
        let mut cluster = Cluster::new(seed, 2 + roll(3) as u32, conditions);
        let mut confirmed = Vec::new();
        for _ in 0..4 {
            cluster.run(roll(40) as f64 / 40.0);
            let (host, players) = (cluster.host(), cluster.clients.len());
            confirmed.extend(cluster.confirmed());
            match roll(7) {
                0 => kill(&mut cluster),
                1 => {
                    // Its successor is dead as well, or dies while it takes over.
                    kill(&mut cluster);
                    cluster.run(roll(180) as f64 / 40.0);
                    kill(&mut cluster);
                }
                2 => {
                    cluster.relays[host].is_halted = true;
                    cluster.run(1.0 + roll(6) as f64);
                    cluster.relays[host].is_halted = false;
                }
                3 => {
                    cluster.relays[host].agent.drain();
                    cluster.add_relay();
                    cluster.run(2.0);
                }
                4 => {
                    cluster.relays[host].cable.set_cut(true);
                    let lost = (0..players as u32).filter(|_| roll(2) == 0);
                    lost.for_each(|seat| cluster.cut_from_relay(seat, host));
                    cluster.run(2.5);
                    confirmed.extend(cluster.confirmed());
                    cluster.run(roll(8) as f64);
                }
                5 => {
                    cluster.store_cable.set_cut(true);
                    cluster.relays[host].is_halted = true;
                    cluster.add_relay();
                    cluster.run(roll(8) as f64);
                }
                _ => {
                    cluster.add_player();
                    cluster.run(roll(60) as f64 / 40.0);
                    kill(&mut cluster);
                }
            }
            cluster.heal();
            cluster.recover(0..cluster.clients.len());
        }
        cluster.finish(&confirmed);
    }
}
