//! Matches: through a hall and its relay on loopback, and between peers.

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use retick_capi::*;
use retick_net::server::{Server, ServerConfig};

use crate::host::*;
use crate::sessions::Nodes;

const LAST: u64 = 90;

fn link(host: &Host) -> RetickMatchInfo {
    let mut info = sized!(RetickMatchInfo);
    ok!(retick_match_info(host.battle, &mut info));
    info
}

fn packet(host: &Host) -> Vec<u8> {
    let (mut data, mut size) = (null(), 0);
    ok!(retick_peer_packet(host.battle, &mut data, &mut size));
    c!(std::slice::from_raw_parts(data.cast(), size)).to_vec()
}

#[test]
fn peers_agree_when_packets_come_late_and_backwards() {
    let hosts = [0, 1].map(|player| {
        let (host, flags) = (Host::dungeon(), RETICK_MATCH_PREDICTED_EVENTS);
        let config = sized!(RetickMatchConfig, player, players: 2, last_tick: LAST, flags, name: c"Al".as_ptr());
        ok!(retick_peer_start(host.battle, &config));
        host
    });
    let (mut bullets, mut flying, mut shots) = (Nodes::of(RETICK_TYPE_BULLET), Vec::new(), 0);
    for frame in 0..200 {
        if frame == 20 {
            hosts[1].cast_fireball();
        }
        for (from, host) in hosts.iter().enumerate() {
            host.advance();
            flying.push((1 - from, packet(host)));
        }
        bullets.sync(&hosts[0]);
        let fired = events(hosts[0].world).into_iter().filter(|it| it.kind == RETICK_EVENT_SHOT);
        shots += fired.map(|event| 1 - 2 * event.withdrawn as i32).sum::<i32>();
        if frame % 6 == 0 {
            for (to, packet) in flying.drain(..).rev() {
                ok!(retick_peer_receive(hosts[to].battle, packet.as_ptr().cast(), packet.len()));
            }
        }
    }
    let [first, second] = &hosts;
    assert!(link(first).rollbacks > 0 && link(first).settled == LAST, "{:?}", link(first));
    assert_eq!((first.checksum(), shots, bullets.made), (second.checksum(), 1, 1));
    let mut name = null();
    ok!(retick_world_nickname(second.world, second.hero(), &mut name));
    assert_eq!((lent(name), second.info().player), ("Al".into(), 1));

    let (battle, world, hero) = (first.battle, first.world, first.hero());
    refused!(retick_peer_receive(battle, c"junk".as_ptr().cast(), 4), RETICK_ERROR_DATA, "damaged");
    refused!(retick_battle_step(battle), RETICK_ERROR_STATE, "match");
    refused!(retick_battle_set_speed(battle, -1.0), RETICK_ERROR_STATE, "match");
    refused!(retick_world_kill(world, hero, 0), RETICK_ERROR_STATE, "match");
    refused!(
        retick_world_get_mut(world, hero, RETICK_TYPE_POSITION, &mut null_mut()),
        RETICK_ERROR_STATE,
        "match"
    );
    refused!(retick_peer_drop(battle, 2), RETICK_ERROR_ARGUMENT, "no player 2");
    assert_eq!(first.checksum(), second.checksum());
}

#[test]
fn a_match_that_is_refused_leaves_the_battle_local() {
    let host = Host::dungeon();
    let start = |config| c!(retick_peer_start(host.battle, &config));
    assert_eq!(start(sized!(RetickMatchConfig, player: 2, players: 2)), RETICK_ERROR_ARGUMENT);
    assert_eq!(start(sized!(RetickMatchConfig, players: 5)), RETICK_ERROR_ARGUMENT);
    assert_eq!(start(sized!(RetickMatchConfig, players: 2, window: 61)), RETICK_ERROR_ARGUMENT);
    refused!(retick_match_leave(host.battle), RETICK_ERROR_STATE, "not in a match");
    host.step(1);
    let (frontier, config) = (Host::automatic(c"frontier"), sized!(RetickMatchConfig, players: 1));
    refused!(retick_peer_start(frontier.battle, &config), RETICK_ERROR_STATE, "streamed");
    refused!(
        retick_hall_create(c"ftp://127.0.0.1".as_ptr(), &mut null_mut()),
        RETICK_ERROR_ARGUMENT,
        ""
    );
}

/// Does `frame` until it says that it is done.
fn until(mut frame: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !frame() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(4));
    }
}

struct Hall(*mut RetickHall);

impl Hall {
    fn log_in(server: &Server, name: &CStr) -> Self {
        let (url, mut hall) =
            (CString::new(format!("http://{}", server.hall_address())), null_mut());
        ok!(retick_hall_create(url.as_ref().unwrap().as_ptr(), &mut hall));
        ok!(retick_hall_log_in_as_guest(hall, name.as_ptr(), null()));
        Self(hall)
    }

    fn await_state(&self, wanted: u32) {
        until(|| {
            let mut state = 0;
            ok!(retick_hall_poll(self.0, &mut state));
            state == wanted
        });
    }

    fn text(&self, path: &CStr) -> CString {
        let mut datum = sized!(RetickDatum);
        ok!(retick_hall_read(self.0, path.as_ptr(), &mut datum));
        c!(CStr::from_ptr(datum.text)).to_owned()
    }
}

impl Drop for Hall {
    fn drop(&mut self) {
        ok!(retick_hall_destroy(self.0));
    }
}

#[test]
fn two_hosts_meet_in_a_room_and_play_through_the_relay() {
    let mut config = ServerConfig::default();
    [config.hall_address, config.relay_address] = ["127.0.0.1:0".parse().unwrap(); 2];
    config.guests = Some(true);
    let server = Server::start(config).unwrap();
    let (hosts, halls) =
        ([Host::dungeon(), Host::dungeon()], [c"Al", c"Bo"].map(|it| Hall::log_in(&server, it)));
    let (request, config) = (sized!(RetickRoomRequest), sized!(RetickMatchConfig, last_tick: LAST));

    ok!(retick_hall_join_room(halls[1].0, hosts[1].battle, c"1".as_ptr(), &request));
    until(|| c!(retick_hall_poll(halls[1].0, &mut 0)) == RETICK_ERROR_NETWORK);
    ok!(retick_hall_create_room(halls[0].0, hosts[0].battle, &request));
    halls[0].await_state(RETICK_HALL_IN_ROOM);
    refused!(
        retick_match_join(hosts[0].battle, halls[0].0, &config),
        RETICK_ERROR_STATE,
        "not started"
    );
    ok!(retick_hall_list_rooms(halls[1].0, null()));
    halls[1].await_state(RETICK_HALL_IDLE);
    assert_eq!(halls[1].text(c"rooms.0.setup.properties.scenario").as_c_str(), c"dungeon");
    let room = halls[1].text(c"rooms.0.id");
    ok!(retick_hall_join_room(halls[1].0, hosts[1].battle, room.as_ptr(), &request));
    halls[1].await_state(RETICK_HALL_IN_ROOM);
    assert_eq!(halls[1].text(c"room.members.0.name").as_c_str(), c"Al");
    ok!(retick_hall_start(halls[0].0));
    for (host, hall) in hosts.iter().zip(&halls) {
        hall.await_state(RETICK_HALL_RUNNING);
        let stepped = Host::dungeon();
        stepped.step(1);
        refused!(retick_match_join(stepped.battle, hall.0, &config), RETICK_ERROR_STATE, "stepped");
        ok!(retick_match_join(host.battle, hall.0, &config));
    }

    // The match waits for the first host, so the cast is in time for it however slow the machine is.
    until(|| {
        ok!(retick_battle_advance(hosts[1].battle, 0.004, null_mut()));
        link(&hosts[1]).link == RETICK_LINK_WAITING
    });
    hosts[1].cast_fireball();
    let (mut clock, mut shots) = (Instant::now(), 0);
    let mut frame = || {
        let seconds = std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f32();
        hosts.iter().for_each(|host| ok!(retick_battle_advance(host.battle, seconds, null_mut())));
        shots += events(hosts[0].world).iter().filter(|it| it.kind == RETICK_EVENT_SHOT).count();
    };
    until(|| {
        frame();
        hosts.iter().all(|host| link(host).settled == LAST)
    });
    assert_eq!(hosts[0].checksum(), hosts[1].checksum());
    ok!(retick_match_leave(hosts[1].battle));
    until(|| {
        frame();
        link(&hosts[1]).link == RETICK_LINK_CLOSED
    });
    assert_eq!(shots, 1);
}

#[test]
fn with_a_view_a_bullet_keeps_its_node_and_the_peers_still_agree() {
    let hosts = [0, 1].map(|player| {
        let host = Host::dungeon();
        ok!(retick_peer_start(
            host.battle,
            &sized!(RetickMatchConfig, player, players: 2, last_tick: LAST)
        ));
        host
    });
    let (mut bullets, mut flying) = (Nodes::of(RETICK_TYPE_BULLET), Vec::new());
    let mut was_only_predicted = false;
    ok!(retick_battle_set_view(hosts[0].battle, vec2(0.0, 0.0), vec2(18.0, 16.0)));
    for frame in 0..200 {
        if frame == 20 {
            hosts[0].cast_fireball();
        }
        for (from, host) in hosts.iter().enumerate() {
            host.advance();
            flying.push((1 - from, packet(host)));
        }
        bullets.sync(&hosts[0]);
        for pose in bullets.shown.values() {
            ok!(retick_world_bullet(hosts[0].world, pose.entity, &mut sized!(RetickBulletInfo)));
            let confirmed = batches(hosts[0].world, &[term(RETICK_TYPE_BULLET, RETICK_WITH)]);
            was_only_predicted |= confirmed.is_empty();
        }
        for (to, packet) in flying.drain(..flying.len().saturating_sub(8)) {
            ok!(retick_peer_receive(hosts[to].battle, packet.as_ptr().cast(), packet.len()));
        }
    }
    assert_eq!((was_only_predicted, bullets.made), (true, 1));
    assert_eq!((link(&hosts[0]).settled, hosts[0].checksum()), (LAST, hosts[1].checksum()));
}
