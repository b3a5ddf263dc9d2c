//! A real server on loopback: HTTP, UDP and encryption.

use std::{
    io::{Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream, UdpSocket},
    thread::sleep,
    time::{Duration, Instant, SystemTime},
};

use retick::Tick;
use retick_net::{
    Client, ClientConfig, ClientState, Digest, HallClient, HallError, Reason, RoomId,
    api::{HallEvent, Join, NewRoom, RefusalKind, Search, Setup},
    relay::{Entrant, Match, Order, Relay, RelayConfig},
    server::{Secret, Server, ServerConfig},
    transport::{Pass, TicketOffice, UdpListener, UdpTransport},
};
use retick_rewind::{Game, PlayerId};

use crate::game::{Ledger, Move};

pub(crate) const SECRET: &str = "only-for-these-tests";
pub(crate) const ANY_PORT: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 0);

pub(crate) fn serve(change: impl FnOnce(&mut ServerConfig)) -> Server {
    let mut config = ServerConfig::default();
    (config.hall_address, config.relay_address) = (ANY_PORT, ANY_PORT);
    config.secret = Secret::new(&format!("\u{feff}{SECRET}\r\n")).unwrap();
    change(&mut config);
    assert!(!format!("{config:?}").contains(SECRET));
    Server::start(config).unwrap()
}

pub(crate) fn visitor(server: &Server) -> HallClient {
    HallClient::new(&format!("http://{}/", server.hall_address())).unwrap()
}

pub(crate) fn guest(server: &Server, name: &str) -> HallClient {
    let hall = visitor(server);
    hall.guest(name, None).wait().unwrap();
    hall
}

pub(crate) fn setup() -> Setup {
    Setup::new("ledger & co", Digest::of(&Ledger::new(1)), 60, 2)
}

pub(crate) fn kind<T>(answer: retick_net::Pending<T>) -> Option<RefusalKind> {
    answer.wait().err().and_then(|error| error.kind())
}

/// Sends one request as any HTTP client would, and returns the whole answer.
pub(crate) fn http(server: &Server, line: &str, header: &str, body: &str) -> String {
    let mut stream = TcpStream::connect(server.hall_address()).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    let host = if header.contains("host:") { "" } else { "host: localhost\r\n" };
    let head = format!("{line} HTTP/1.1\r\n{host}connection: close\r\n{header}");
    let request = format!("{head}content-length: {}\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes()).unwrap();
    let mut answer = Vec::new();
    // A server that has refused a long body may reset the connection after its answer.
    let _ = stream.read_to_end(&mut answer);
    String::from_utf8(answer).unwrap()
}

/// Tries until it works. The limit only guards against a hang.
#[track_caller]
pub(crate) fn until<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "it never happened");
        sleep(Duration::from_millis(4));
    }
}

pub(crate) fn epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap()
}

#[test]
fn two_guests_are_matched_play_over_udp_and_are_told_of_the_shutdown() {
    let server = serve(|_| {});
    let halls = [guest(&server, "Ann"), guest(&server, "Bob")];
    halls.iter().for_each(|hall| hall.search(&Search::new(setup())).wait().unwrap());
    let mut config = ClientConfig::default();
    config.last_tick = Some(Tick(90));
    let mut clients = halls.map(|hall| {
        let room = until(|| {
            sleep(Duration::from_millis(100));
            hall.status().wait().unwrap().room
        });
        Client::new(Ledger::new(4), UdpTransport::new(hall, room.id), config.clone()).unwrap()
    });
    // The match waits for Ann, so Bob's first input is in time for it however slow the machine is.
    let (start, play) = (Instant::now(), Move { number: 1, padding: Vec::new() });
    until(|| {
        clients[1].update(start.elapsed()).unwrap();
        clients[1].send(&play).ok()
    });
    until(|| {
        for client in &mut clients {
            let _ = client.send(&play);
            client.update(start.elapsed()).unwrap();
        }
        clients.iter().all(|client| client.settled() == Tick(90)).then_some(())
    });
    assert_eq!(clients[0].game().world().checksum(), clients[1].game().world().checksum());
    assert!(clients[0].game().deeds(1).len() > 1);
    let metrics = http(&server, "GET /metrics", "", "");
    assert!(metrics.contains("\nretick_relay_connections 2\n"), "{metrics}");
    assert!(metrics.contains("retick_relay_tick_lateness_seconds_bucket{le=\"0.001\"}"));

    let closing = std::thread::spawn(|| drop(server));
    until(|| {
        clients.iter_mut().for_each(|client| _ = client.update(start.elapsed()).unwrap());
        clients.iter().all(|c| c.state() == ClientState::Closed(Reason::Shutdown)).then_some(())
    });
    closing.join().unwrap();
}

#[test]
fn a_room_goes_through_every_route() {
    let server = serve(|_| {});
    let [ann, bob, eve] = ["Ann", "Bob", "Eve"].map(|name| guest(&server, name));
    let open = eve.create(&NewRoom::new(setup())).wait().unwrap().id;
    let mut request = NewRoom::new(setup());
    request.password = Some("swordfish".into());
    let id = ann.create(&request).wait().unwrap().id;
    let listed = |game| bob.rooms(game).wait().unwrap().iter().map(|r| r.id).collect::<Vec<_>>();
    assert_eq!([listed(None), listed(Some("ledger & co")), listed(Some("x"))].concat(), [open; 2]);
    assert_eq!(bob.room(id).wait().unwrap().members, []);

    let mut join = Join::new(Digest(0));
    assert_eq!(kind(bob.join(id, &join)), Some(RefusalKind::Forbidden));
    join.password = request.password;
    assert_eq!(kind(bob.join(id, &join)), Some(RefusalKind::Rules));
    join.rules = setup().rules;
    assert_eq!(bob.join(id, &join).wait().unwrap().members.len(), 2);
    eve.leave(open).wait().unwrap();
    assert_eq!(kind(eve.join(id, &join)), Some(RefusalKind::Full));
    assert_eq!(kind(eve.ticket(id)), Some(RefusalKind::Forbidden));
    assert_eq!(kind(bob.ticket(id)), Some(RefusalKind::Conflict));
    assert_eq!(kind(bob.start(id)), Some(RefusalKind::Forbidden));
    assert_eq!(kind(bob.dismiss(id)), Some(RefusalKind::Forbidden));

    let properties = [("map".to_owned(), "<b>\"池\"".to_owned())].into();
    ann.set_properties(id, &properties).wait().unwrap();
    assert!(ann.start(id).wait().unwrap().running);
    let status = bob.status().wait().unwrap();
    assert_eq!(status.events, [HallEvent::Changed, HallEvent::Started]);
    assert_eq!(status.room.unwrap().setup.properties, properties);
    assert_eq!(bob.ticket(id).wait().unwrap().relay, server.relay_address());
    join.spectator = true;
    eve.join(id, &join).wait().unwrap();
    ann.dismiss(id).wait().unwrap();
    let status = bob.status().wait().unwrap();
    assert!(matches!(status.events[..], [HallEvent::Joined(_), HallEvent::Dismissed]));
    bob.search(&Search::new(setup())).wait().unwrap();
    bob.cancel().wait().unwrap();
    assert_eq!(bob.status().wait().unwrap().events, [HallEvent::Cancelled]);
}

#[test]
fn with_guests_off_only_the_backends_tokens_are_taken() {
    let server = serve(|config| config.guests = Some(false));
    let (backend, player, hour) = (visitor(&server), visitor(&server), Duration::from_secs(3600));
    assert_eq!(kind(player.guest("Ann", None)), Some(RefusalKind::Forbidden));
    assert_eq!(kind(player.status()), Some(RefusalKind::Unauthorized));
    assert_eq!(
        kind(backend.login("a-wrong-secret", "7", "Ann", hour)),
        Some(RefusalKind::Unauthorized)
    );
    let ann = backend.login(SECRET, "7", "Ann", hour).wait().unwrap();
    player.use_token("two\nlines");
    assert_eq!(kind(player.status()), Some(RefusalKind::Unauthorized));
    player.use_token(format!("{}\r\n", ann.token));
    assert_eq!(player.status().wait().unwrap().user, ann.user);
    player
        .use_token(backend.login(SECRET, "7", "Ann", Duration::from_secs(1)).wait().unwrap().token);
    let refusal = until(|| {
        sleep(Duration::from_millis(100));
        kind(player.status())
    });
    assert_eq!(refusal, RefusalKind::Expired);
}

#[test]
fn bad_requests_get_a_status_and_a_cause() {
    let server = serve(|config| config.hall.strangers_per_second = 5);
    let guest = |header: &str, body: &str| http(&server, "POST /v1/guest", header, body);
    let long_name = format!(r#"{{"name":"{}"}}"#, "n".repeat(65));
    for (answer, status, cause) in [
        (guest("", "\u{feff}{\"name\": \"Ann\"}\r\n"), "200", "\"token\""),
        (guest("", "{"), "400", "the body is wrong"),
        (guest("", r#"{"nmae":"Ann"}"#), "400", "unknown field `nmae`"),
        (guest("", &long_name), "400", "`name` takes 1 to 64 bytes"),
        (guest("", &" ".repeat(17_000)), "413", "at most 16384 bytes"),
        (guest("x-forwarded-for: 192.0.2.1\r\n", r#"{"name":"Ann"}"#), "403", "guest login is off"),
        (guest(&format!("cookie: {}\r\n", "c".repeat(17_000)), ""), "431", "Too Large"),
        (http(&server, "GET /v2/rooms", "", ""), "404", "no such route"),
        (http(&server, "GET /health", "", ""), "200", r#""protocol":2"#),
    ] {
        assert!(answer[9..].starts_with(status) && answer.contains(cause), "{answer}");
    }
    assert!((0..200).any(|_| guest("", "{").contains("over 5 requests a second")));
}

#[test]
fn a_hall_that_never_answers_does_not_block_its_client() {
    let silent = TcpListener::bind(ANY_PORT).unwrap();
    let hall = HallClient::new(&silent.local_addr().unwrap().to_string()).unwrap();
    let mut pending = hall.guest("Ann", None);
    let connection = silent.accept().unwrap();
    assert!(pending.poll().is_none());
    drop((connection, silent));
    assert!(matches!(until(|| pending.poll()), Err(HallError::Unreachable(_))));
    assert!(matches!(HallClient::new("ftp://127.0.0.1"), Err(HallError::Address(_))));
}

/// The relay and its clients run on one virtual clock here, over real sockets.
#[test]
fn forged_and_expired_tickets_and_stray_datagrams_are_refused_while_a_player_plays_on() {
    let listener = UdpListener::bind(ANY_PORT, None, Secret::random()).unwrap();
    let (address, office) = (listener.public_address(), listener.ticket_office());
    let (mut relay, room, mut now) =
        (Relay::new(RelayConfig::default(), listener), RoomId(1), epoch());
    let players = vec![Entrant::player(PlayerId(0), "Ann", [])];
    relay.order(now, Order::Open(room, Match::new(setup().rules, 20), players)).unwrap();
    let pass = Pass::new(room, PlayerId(0));
    let tickets = [
        office.issue(now, pass),
        office.issue(now - Duration::from_secs(31), pass),
        TicketOffice::new(Secret::random(), address).issue(now, pass),
    ];
    let mut clients = tickets.map(|ticket| {
        let transport = UdpTransport::with_ticket(ticket);
        Client::new(Ledger::new(4), transport, ClientConfig::default()).unwrap()
    });
    let stray = UdpSocket::bind(ANY_PORT).unwrap();
    for step in 0..=255u8 {
        stray.send_to(&vec![step; usize::from(step) * 5], address).unwrap();
        now += Duration::from_millis(25);
        relay.update(now);
        clients.iter_mut().for_each(|client| _ = client.update(now).unwrap());
        sleep(Duration::from_millis(1));
    }
    assert!(clients[0].state() == ClientState::Playing && clients[0].settled() > Tick(100));
    for refused in &clients[1..] {
        let ClientState::Closed(reason) = refused.state() else { panic!("{refused:?}") };
        assert!(reason.to_string().contains("forged or expired"), "{reason}");
    }
}
