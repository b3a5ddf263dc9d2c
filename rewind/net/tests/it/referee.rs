//! A referee: in virtual time at a relay, and whole on loopback.

use std::{
    error::Error,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    path::Path,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use retick::Tick;
use retick_net::{
    Client, ClientConfig, ClientState,
    api::{RefusalKind, Search, Setup},
    referee::{Ending, Judge, MatchResult, Referee, RefereeConfig, RefereeError},
    relay::{Entrant, Order},
    server::{Secret, Server},
    transport::{Conditions, UdpTransport},
};
use retick_rewind::{Game, Player, PlayerId, Replay};

use crate::{
    game::{Ledger, Move},
    loopback::{ANY_PORT, SECRET, guest, serve, setup, until},
    table::{ROOM, Table, bad_network},
};

const REFEREE: u32 = Entrant::REFEREE.0;

fn refereed(players: u32, conditions: Conditions, last_tick: u64) -> Table {
    let mut table = Table::new(players, conditions, last_tick);
    table.order(Order::Admit(ROOM, Entrant::referee()));
    table
}

#[test]
fn the_referee_decides_a_duel_and_overrules_a_majority() {
    for (players, wrong) in [(2, vec![0]), (3, vec![0, 1])] {
        let mut table = refereed(players, bad_network(), 500);
        wrong.iter().for_each(|&seat| table.connect_faulty(seat, 100..101));
        table.connect([players - 1, REFEREE]);
        table.run(6.0);
        table.finish(&[REFEREE, 0, 1]);
        let mut named = table.desyncs(REFEREE);
        named.sort_unstable();
        assert_eq!((named, table.clients[&REFEREE].stats().snapshots), (wrong, 0));
        assert_eq!(table.deeds(0, REFEREE), []);
    }
}

#[test]
fn a_referee_who_comes_late_simulates_from_the_start_and_takes_no_players_word() {
    let mut table = refereed(2, Conditions::default(), 900);
    (0..2).for_each(|seat| table.connect_faulty(seat, 10..11));
    table.run(16.0);
    table.connect([REFEREE]);
    table.finish(&[REFEREE, 0, 1]);
    assert_eq!(table.clients[&REFEREE].stats().snapshots, 0);
    assert_eq!(table.desyncs(REFEREE).len(), 2);
}

#[test]
fn a_late_joiner_gets_the_referees_snapshot_and_no_player_uploads_one() {
    let mut table = refereed(2, Conditions::default(), 600);
    table.units = 10_000;
    table.connect([0, 1, REFEREE]);
    table.run(5.0);
    table.admit(2);
    table.finish(&[REFEREE, 0, 1, 2]);
    let has_uploaded = [0, 1, REFEREE].map(|seat| table.clients[&seat].stats().bytes_sent > 80_000);
    assert_eq!((table.clients[&2].stats().snapshots, has_uploaded), (1, [false, false, true]));
}

struct Counter;

impl Judge for Counter {
    type Game = Ledger;

    fn build(&self, _: &Setup) -> Result<Ledger, Box<dyn Error>> {
        Ok(Ledger::new(4))
    }

    fn is_decided(&self, game: &Ledger) -> bool {
        game.world().tick() == Tick(120)
    }

    fn outcome(&self, game: &Ledger) -> serde_json::Value {
        game.guests().len().into()
    }
}

fn config(server: &Server, secret: &str, folder: &Path) -> RefereeConfig {
    RefereeConfig::new(
        server.hall_address().to_string(),
        Secret::new(secret).unwrap(),
        setup().game,
        folder,
    )
}

/// Takes one post, checks it as a backend would, and answers with `status`.
fn receive(webhook: &TcpListener, status: u16) -> MatchResult {
    let stream = until(|| webhook.accept().ok()).0;
    stream.set_nonblocking(false).unwrap();
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).unwrap().trim();
    let mut body = vec![0; header("content-length:").parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    let mac = Hmac::<sha2::Sha256>::new_from_slice(SECRET.as_bytes()).unwrap();
    let mac =
        mac.chain_update(format!("{}.{}.", header("webhook-id:"), header("webhook-timestamp:")));
    let signature = BASE64_STANDARD.decode(header("webhook-signature: v1,")).unwrap();
    mac.chain_update(&body).verify_slice(&signature).unwrap();
    write!(
        reader.get_mut(),
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: 0\r\n\r\n"
    )
    .unwrap();
    let result: MatchResult = serde_json::from_slice(&body).unwrap();
    assert_eq!(header("webhook-id:"), result.room.to_string());
    result
}

#[test]
fn a_result_is_signed_and_is_posted_until_it_is_taken_even_by_a_later_referee() {
    // However slow the players are, the match begins with both and keeps both.
    let server = serve(|config| {
        let (relay, patience) = (&mut config.relay, Duration::from_secs(600));
        (relay.start_timeout, relay.silence, relay.max_lag) = (patience, patience, patience);
    });
    let folder = tempfile::tempdir().unwrap();
    let webhook = TcpListener::bind(ANY_PORT).unwrap();
    webhook.set_nonblocking(true).unwrap();
    let mut config = config(&server, SECRET, folder.path());
    config.webhook = Some(format!("http://{}/results", webhook.local_addr().unwrap()));
    let referee = Referee::start(config.clone(), Counter).unwrap();

    let halls = [guest(&server, "Ann"), guest(&server, "Bob")];
    halls.iter().for_each(|hall| hall.search(&Search::new(setup())).wait().unwrap());
    let mut client_config = ClientConfig::default();
    client_config.last_tick = Some(Tick(120));
    let mut clients = halls.map(|hall| {
        let room = until(|| hall.status().wait().ok()?.room);
        Client::new(Ledger::new(4), UdpTransport::new(hall, room.id), client_config.clone())
            .unwrap()
    });
    let start = Instant::now();
    until(|| {
        for client in &mut clients {
            let _ = client.send(&Move { number: 1, padding: Vec::new() });
            client.update(start.elapsed()).unwrap();
        }
        let is_playing = clients[0].state() == ClientState::Playing;
        (is_playing && clients.iter().all(|client| client.settled() == Tick(120))).then_some(())
    });

    let result = receive(&webhook, 500);
    assert_eq!(receive(&webhook, 302), result);
    drop(referee);
    let _referee = Referee::start(config, Counter).unwrap();
    assert_eq!(receive(&webhook, 204), result);
    until(|| folder.path().join(format!("{}.json", result.room)).exists().then_some(()));

    assert_eq!((result.ending, result.tick, result.witnessed), (Ending::Decided, 120, true));
    assert_eq!(result.checksum, clients[0].world().checksum().to_string());
    let players: Vec<_> = result.players.iter().map(|it| (it.player, &*it.name)).collect();
    assert_eq!(
        (players, &result.outcome),
        (vec![(PlayerId(0), "Ann"), (PlayerId(1), "Bob")], &2.into())
    );
    let replay = Replay::open(folder.path().join(result.replay.unwrap())).unwrap();
    let mut player = Player::new(replay, Ledger::new(4)).unwrap();
    while player.step_forward().unwrap() {}
    assert_eq!(player.world().checksum().to_string(), result.checksum);
}

#[test]
fn a_referee_with_another_secret_does_not_start() {
    let (server, folder) = (serve(|_| {}), tempfile::tempdir().unwrap());
    let error = Referee::start(config(&server, "not-the-servers-secret", folder.path()), Counter)
        .unwrap_err();
    assert!(
        matches!(error, RefereeError::Hall(error) if error.kind() == Some(RefusalKind::Unauthorized))
    );
}
