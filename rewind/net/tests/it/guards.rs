//! What a real hall refuses, and that it goes on serving the others.

use std::{io::Read, net::TcpStream, time::Duration};

use retick_net::{
    Digest,
    api::{Join, NewRoom, RefusalKind, RuleParts, Search},
    limits,
};

use crate::{
    game::Ledger,
    loopback::{SECRET, guest, http, kind, serve, setup, visitor},
};

const HOUR: Duration = Duration::from_secs(3600);

#[test]
fn a_page_of_another_site_gets_no_guest_login_and_no_metrics_from_a_loopback_hall() {
    let server = serve(|_| {});
    for (header, status) in [
        ("host: evil.example:7700\r\n", "403"),
        ("host: 127.0.0.1.evil.example\r\n", "403"),
        ("origin: https://evil.example\r\n", "403"),
        ("origin: null\r\n", "403"),
        ("x-forwarded-for: 192.0.2.1\r\n", "403"),
        ("host: [::1]:7700\r\norigin: http://LocalHost:3000\r\n", "200"),
    ] {
        let login = http(&server, "POST /v1/guest", header, r#"{"name":"Ann"}"#);
        let metrics = http(&server, "GET /metrics", header, "");
        assert_eq!([&login[9..12], &metrics[9..12]], [status; 2], "{header}");
    }
    let header = format!("host: hall.example\r\nauthorization: Bearer {SECRET}\r\n");
    assert!(http(&server, "GET /metrics", &header, "").contains("retick_hall_rooms"));
}

#[test]
fn an_address_that_has_guessed_too_often_learns_nothing_from_a_right_guess() {
    let server = serve(|config| config.hall.guesses_per_minute = 2);
    let (backend, guesser) = (visitor(&server), visitor(&server));
    let token = backend.login(SECRET, "7", "Ann", HOUR).wait().unwrap().token;
    let [owner, player] = ["Bob", "Eve"].map(|name| guest(&server, name));
    let (mut room, mut join) = (NewRoom::new(setup()), Join::new(setup().rules));
    (room.password, join.password) = (Some("right".into()), Some("wrong".into()));
    let id = owner.create(&room).wait().unwrap().id;

    assert_eq!(kind(player.join(id, &join)), Some(RefusalKind::Forbidden));
    assert_eq!(kind(guesser.login("wrong", "7", "Ann", HOUR)), Some(RefusalKind::Unauthorized));
    let refusals =
        ["wrong", SECRET].map(|s| guesser.login(s, "7", "Ann", HOUR).wait().unwrap_err());
    assert_eq!((refusals[0].kind(), &refusals[0]), (Some(RefusalKind::TooFast), &refusals[1]));
    guesser.use_token(token);
    assert_eq!(guesser.status().wait().unwrap_err(), refusals[0]);
    join.password = room.password;
    assert_eq!(player.join(id, &join).wait().unwrap_err(), refusals[0]);

    owner.status().wait().expect("those who are already here play on");
    let elsewhere = format!("x-forwarded-for: 192.0.2.1\r\nauthorization: Bearer {SECRET}\r\n");
    let login = http(&server, "POST /v1/login", &elsewhere, r#"{"user":"7","name":"Ann"}"#);
    assert!(login.contains("\"token\""), "{login}");
}

#[test]
fn naming_a_new_address_for_each_guess_gains_little_and_shuts_out_no_local_backend() {
    let server = serve(|config| config.hall.guesses_per_minute = 1);
    let ask = |route: &str, number: u32, bearer: &str| {
        let headers =
            format!("x-forwarded-for: 192.0.2.{number}\r\nauthorization: Bearer {bearer}\r\n");
        http(&server, route, &headers, r#"{"user":"7","name":"Ann"}"#)
    };
    let is_limited = |answer: String| answer.contains("through the proxy");
    let limited = [1, 2, 3].map(|number| is_limited(ask("POST /v1/login", number, "wrong")));
    assert_eq!(limited, [false, false, true]);
    assert!(is_limited(ask("POST /v1/login", 4, SECRET)));
    visitor(&server).login(SECRET, "7", "Ann", HOUR).wait().expect("it came through no proxy");
    assert!(!is_limited(ask("POST /v1/rooms", 5, "forged")));
    assert!((6..250).any(|number| is_limited(ask("POST /v1/rooms", number, "forged"))));
}

#[test]
fn a_quota_binds_guests_only_and_a_full_server_says_so_everywhere() {
    let server = serve(|config| (config.hall.max_rooms, config.hall.rooms_per_address) = (2, 1));
    let [ann, bob] = ["Ann", "Bob"].map(|name| guest(&server, name));
    ann.create(&NewRoom::new(setup())).wait().unwrap();
    let refusal = bob.create(&NewRoom::new(setup())).wait().unwrap_err().to_string();
    assert!(refusal.contains("one address may have at most 1 rooms"), "{refusal}");
    let user = visitor(&server);
    user.use_token(user.login(SECRET, "7", "Eve", HOUR).wait().unwrap().token);
    user.create(&NewRoom::new(setup())).wait().unwrap();

    let refusal = bob.search(&Search::new(setup())).wait().unwrap_err().to_string();
    assert!(refusal.contains("the server is full"), "{refusal}");
    assert!(http(&server, "GET /health", "", "").contains(r#""status":"full""#));
    let metrics = http(&server, "GET /metrics", "", "");
    for name in ["full", "full_refusals_total", "quota_refusals_total"] {
        assert!(metrics.contains(&format!("\nretick_hall_{name} 1\n")), "{metrics}");
    }
}

#[test]
fn the_rooms_are_listed_in_pages_and_a_client_reads_them_all() {
    let server = serve(|_| {});
    let (hall, mut ids, mut token) = (visitor(&server), Vec::new(), String::new());
    let mut room = NewRoom::new(setup());
    room.setup.properties.insert("map".into(), "\u{9b}".into());
    for user in 0..limits::ROOMS_PER_PAGE + 3 {
        token = hall.login(SECRET, &user.to_string(), "Ann", HOUR).wait().unwrap().token;
        hall.use_token(&token);
        ids.push(hall.create(&room).wait().unwrap().id);
    }
    ids.sort();
    assert_eq!(Vec::from_iter(hall.rooms(None).wait().unwrap().iter().map(|r| r.id)), ids);
    let page = http(&server, "GET /v1/rooms", &format!("authorization: Bearer {token}\r\n"), "");
    assert_eq!(page.matches(r#""map":"\u009b""#).count(), limits::ROOMS_PER_PAGE);
}

#[test]
fn idle_connections_are_closed_to_make_way_for_a_request() {
    let server = serve(|config| config.hall.max_connections = 8);
    let idle: Vec<_> =
        (0..20).map(|_| TcpStream::connect(server.hall_address()).unwrap()).collect();
    assert!(http(&server, "GET /health", "", "").contains(r#""status":"ok""#));
    // Had the request waited for idle connections to time out, its elder would be gone too.
    let is_open = |mut stream: &TcpStream| {
        stream.set_read_timeout(Some(Duration::from_millis(200))).unwrap();
        stream
            .read(&mut [0])
            .is_err_and(|error| error.kind() != std::io::ErrorKind::ConnectionReset)
    };
    assert_eq!([0, 13, 19].map(|index| is_open(&idle[index])), [false, true, true]);
}

#[test]
fn a_joiner_with_other_rules_is_told_which_parts_differ() {
    let server = serve(|_| {});
    let mut room = NewRoom::new(setup());
    room.rule_parts = RuleParts::of(&Ledger::new(1));
    let id = guest(&server, "Ann").create(&room).wait().unwrap().id;
    let other = Ledger::new(1).with_rule("fancy");
    let mut join = Join::new(Digest::of(&other));
    join.rule_parts = RuleParts::of(&other);
    let refusal = guest(&server, "Bob").join(id, &join).wait().unwrap_err().to_string();
    assert!(refusal.ends_with("in yours, plain is missing; fancy is new"), "{refusal}");
}
