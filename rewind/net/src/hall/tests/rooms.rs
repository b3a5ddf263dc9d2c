//! Logins, rooms and matching.

use super::desk::{Desk, kind, party, setup};
use crate::{
    Digest, PlayerId, Reason, RoomId, UserId,
    api::{GuestLogin, Join, Login, Party, Properties, RefusalKind, Room, Search, Setup},
    hall::{FirstCome, Group, Hall, HallConfig, Matcher, Pool, tokens},
    limits,
    relay::{Order, Report},
    secret::Secret,
};
use std::time::Duration;

#[test]
fn a_token_names_its_user_until_it_expires_and_only_at_its_own_hall() {
    let (secret, at) = (Secret::random(), Duration::from_secs);
    let login = Login { user: "ann".into(), name: "Ann".into(), ttl_seconds: Some(60) };
    let ann = tokens::log_in(&secret, at(100), login.clone()).unwrap();
    assert_eq!(tokens::verify(&secret, at(159), &ann.token).unwrap().user, ann.user);
    assert_eq!(kind(tokens::verify(&secret, at(160), &ann.token)), Some(RefusalKind::Expired));
    let elsewhere = tokens::verify(&Secret::random(), at(100), &ann.token);
    assert_eq!(kind(elsewhere), Some(RefusalKind::Unauthorized));
    for index in 0..ann.token.len() {
        let mut forged = ann.token.clone();
        forged.replace_range(index..=index, if &forged[index..=index] == "A" { "B" } else { "A" });
        assert_eq!(
            kind(tokens::verify(&secret, at(100), &forged)),
            Some(RefusalKind::Unauthorized)
        );
    }
    assert_eq!(tokens::log_in(&secret, at(500), login).unwrap().user, ann.user);
    let guest = GuestLogin { name: "Ann".into(), key: Some("ann".into()) };
    assert_ne!(
        tokens::log_in_guest(&secret, at(100), [127, 0, 0, 1].into(), guest).unwrap().user,
        ann.user
    );
}

#[test]
fn members_are_told_who_joins_drops_returns_and_leaves_and_ownership_passes_on() {
    let mut desk = Desk::new();
    let id = desk.create(1, setup(4, 0)).unwrap();
    desk.join(2, id, None).unwrap();
    desk.present = vec![2];
    desk.wait(11.0);
    desk.ask(1, |_, _| Ok(())).unwrap();
    desk.present = vec![2];
    desk.wait(69.0);
    assert_eq!(desk.story(2), ["p1 dropped", "p1 returned", "p1 dropped"]);
    desk.wait(2.0);
    assert_eq!(desk.story(2)[3..], ["p1 left", "Changed"]);
    assert_eq!(desk.story(1)[0], "p2 joined");
    assert_eq!(desk.room(2).unwrap().owner, Some(UserId(2)));
}

#[test]
fn an_empty_room_expires_and_until_then_belongs_to_whoever_comes() {
    let mut desk = Desk::new();
    let id = desk.create(1, setup(2, 0)).unwrap();
    desk.ask(1, |hall, me| hall.leave(me.user, id)).unwrap();
    desk.wait(29.0);
    desk.join(2, id, None).unwrap();
    assert_eq!(desk.room(2).unwrap().owner, Some(UserId(2)));
    desk.ask(2, |hall, me| hall.leave(me.user, id)).unwrap();
    desk.wait(31.0);
    assert_eq!(kind(desk.join(3, id, None)), Some(RefusalKind::NotFound));
}

#[test]
fn patience_without_end_keeps_silent_members_and_empty_rooms() {
    let (silence, empty_room) = (Duration::MAX, Duration::MAX);
    let config = HallConfig { silence, empty_room, ..HallConfig::default() };
    let mut desk = Desk::with(config, FirstCome::default());
    let [_, empty] = [1, 2].map(|user| desk.create(user, setup(2, 0)).unwrap());
    desk.ask(2, |hall, me| hall.leave(me.user, empty)).unwrap();
    desk.present.clear();
    desk.wait(100.0);
    assert!(desk.room(1).unwrap().members[0].present);
    assert_eq!(desk.halls[0].counts().unwrap().rooms, 2);
}

#[test]
fn a_seat_tells_the_team_and_is_never_given_twice_in_a_match() {
    let mut desk = Desk::new();
    let id = desk.create(1, setup(4, 2)).unwrap();
    assert_eq!(desk.join(2, id, Some(0)), Ok(PlayerId(2)));
    assert_eq!(kind(desk.join(3, id, Some(0))), Some(RefusalKind::Full));
    assert_eq!(kind(desk.join(3, id, Some(2))), Some(RefusalKind::Invalid));
    assert_eq!(desk.join(3, id, None), Ok(PlayerId(1)));
    desk.ask(1, |hall, me| hall.start(me.user, id)).unwrap();
    desk.halls[0].ticket(desk.now, UserId(1), id).unwrap();
    desk.agent.update(desk.now).unwrap();
    desk.agent.hear(1, Report::Left(id, PlayerId(2), Reason::Left));
    desk.agent.update(desk.now).unwrap();
    assert_eq!(desk.join(4, id, Some(0)), Ok(PlayerId(4)));
    desk.agent.update(desk.now).unwrap();
    assert!(matches!(
        desk.agent.take_orders()[..],
        [Order::Open(..), Order::Remove(..), Order::Admit(..)]
    ));
}

#[test]
fn the_limits_on_rooms_players_and_requests_are_kept() {
    let config = HallConfig { max_rooms: 1, max_players: 2, ..HallConfig::default() };
    let mut desk = Desk::with(config, FirstCome::default());
    let id = desk.create(1, setup(4, 0)).unwrap();
    assert!(desk.create(2, setup(4, 0)).unwrap_err().message.contains("limit of 1 rooms"));
    desk.join(2, id, None).unwrap();
    assert!(desk.join(3, id, None).unwrap_err().message.contains("limit of 2 players"));
    let served = (0..100).filter(|_| desk.ask(9, |_, _| Ok(())).is_ok()).count();
    assert_eq!(served, 40);
    assert!(desk.ask(1, |_, _| Ok(())).is_ok());
}

#[test]
fn a_value_at_its_limit_is_taken_and_one_past_it_is_refused_by_name() {
    type Change = fn(&mut Search, usize);
    fn text(bytes: usize) -> Properties {
        [("k".to_owned(), "v".repeat(bytes - 1))].into()
    }
    fn entries(count: usize) -> Properties {
        (0..count).map(|key| (key.to_string(), String::new())).collect()
    }
    let changes: [(&str, usize, Change); 11] = [
        ("`properties`", limits::PROPERTIES, |search, n| search.setup.properties = entries(n)),
        ("`attributes`", limits::PROPERTIES, |search, n| search.attributes = entries(n)),
        ("`game`", limits::NAME_BYTES, |search, n| search.setup.game = "g".repeat(n)),
        ("`tick_rate`", limits::TICK_RATE as usize, |search, n| search.setup.tick_rate = n as u32),
        ("`max_players`", limits::ROOM_PLAYERS as usize, |s, n| s.setup.max_players = n as u32),
        ("`properties`", limits::PROPERTY_BYTES, |search, n| search.setup.properties = text(n)),
        ("`attributes`", limits::PROPERTY_BYTES, |search, n| search.attributes = text(n)),
        ("`data`", limits::PLAYER_DATA_BYTES, |search, n| search.data = vec![0; n]),
        ("`min_players`", 4, |search, n| search.min_players = Some(n as u32)),
        ("`timeout_seconds`", 600, |search, n| search.timeout_seconds = Some(n as u32)),
        ("`code`", limits::NAME_BYTES, |s, n| s.party = Some(Party::new("c".repeat(n), 2))),
    ];
    for (field, limit, change) in changes {
        let mut desk = Desk::new();
        let mut search_with = |value| {
            let mut search = Search::new(setup(4, 0));
            change(&mut search, value);
            desk.search(1, search)
        };
        let refusal = search_with(limit + 1).unwrap_err();
        assert!(refusal.message.contains(field), "{refusal}");
        assert_eq!((refusal.error, search_with(limit)), (RefusalKind::Invalid, Ok(())));
    }
    assert!(Desk::new().create(1, setup(4, 3)).unwrap_err().message.contains("equal teams"));
}

#[test]
fn a_full_room_takes_spectators_up_to_their_limit() {
    let mut desk = Desk::new();
    let id = desk.create(0, setup(1, 0)).unwrap();
    let mut watch = |user: u32| {
        let join = Join { spectator: true, ..Join::new(Digest(1)) };
        kind(desk.ask(user.into(), |hall, me| hall.join(me, id, join.clone())))
    };
    (1..=limits::ROOM_SPECTATORS).for_each(|user| assert_eq!(watch(user), None));
    assert_eq!(watch(99), Some(RefusalKind::Full));
}

#[test]
fn a_closing_hall_refuses_every_request() {
    let mut desk = Desk::new();
    desk.halls.iter().for_each(Hall::close);
    assert_eq!(kind(desk.ask(1, |_, _| Ok(()))), Some(RefusalKind::Unavailable));
}

#[test]
fn a_full_room_starts_at_once_and_a_smaller_one_after_a_wait() {
    let mut desk = Desk::new();
    let search = Search { min_players: Some(2), ..Search::new(setup(3, 0)) };
    (1..=5).for_each(|user| desk.search(user, search.clone()).unwrap());
    desk.wait(0.1);
    assert_eq!((desk.teams(1), desk.room(4)), (vec![vec![1, 2, 3]], None));
    desk.wait(3.0);
    assert_eq!(desk.teams(4), [[4, 5]]);
    assert!(desk.room(4).unwrap().running);
}

#[test]
fn nobody_is_put_in_a_room_below_their_own_minimum() {
    let mut desk = Desk::new();
    for (user, min_players) in [(1, 4), (2, 2), (3, 2)] {
        let search = Search { min_players: Some(min_players), ..Search::new(setup(4, 0)) };
        desk.search(user, search).unwrap();
    }
    desk.wait(4.0);
    assert_eq!((desk.room(1), desk.teams(2)), (None, vec![vec![2, 3]]));
}

#[test]
fn searches_that_differ_in_size_game_or_rules_never_meet_and_time_out() {
    let mut desk = Desk::new();
    let other_game = Setup { game: "race".into(), ..setup(2, 0) };
    let other_rules = Setup { rules: Digest(2), ..setup(2, 0) };
    for (user, setup) in (1..).zip([setup(2, 0), setup(3, 0), other_game, other_rules]) {
        let search =
            Search { min_players: Some(2), timeout_seconds: Some(5), ..Search::new(setup) };
        desk.search(user, search).unwrap();
    }
    desk.wait(5.1);
    (1..=4).for_each(|user| assert_eq!(desk.story(user), ["TimedOut"]));
}

#[test]
fn a_party_stays_on_one_team_even_when_it_comes_after_those_who_play_alone() {
    let mut desk = Desk::new();
    (1..=3).for_each(|user| desk.search(user, Search::new(setup(4, 2))).unwrap());
    desk.ask(3, |hall, me| hall.cancel(me.user)).unwrap();
    desk.search(4, party("us", 2, setup(4, 2))).unwrap();
    desk.wait(5.0);
    assert_eq!(desk.room(4), None, "half a party is not matched");
    assert_eq!(kind(desk.search(5, party("us", 2, setup(6, 2)))), Some(RefusalKind::Conflict));
    desk.search(5, party("us", 2, setup(4, 2))).unwrap();
    desk.wait(0.1);
    assert_eq!(desk.teams(1), [[4, 5], [1, 2]]);
    assert_eq!(kind(desk.search(6, party("big", 3, setup(4, 2)))), Some(RefusalKind::Invalid));
}

#[test]
fn one_who_fits_nowhere_does_not_hold_up_those_behind() {
    let mut desk = Desk::new();
    desk.search(1, Search::new(setup(4, 0))).unwrap();
    for (user, code) in [(2, "a"), (3, "a"), (4, "b"), (5, "b")] {
        desk.search(user, party(code, 2, setup(4, 0))).unwrap();
    }
    desk.wait(0.1);
    assert_eq!(desk.teams(2), [[2, 3, 4, 5]]);
}

#[test]
fn a_cancel_or_a_silence_ends_the_search_of_the_whole_party() {
    let mut desk = Desk::new();
    for (user, code) in [(1, "a"), (2, "a"), (3, "b"), (4, "b")] {
        desk.search(user, party(code, 2, setup(8, 0))).unwrap();
    }
    desk.ask(1, |hall, me| hall.cancel(me.user)).unwrap();
    desk.present = vec![4];
    desk.wait(11.0);
    (1..=4).for_each(|user| assert_eq!(desk.story(user), ["Cancelled"]));
}

#[test]
fn a_running_room_is_filled_only_when_both_sides_asked_for_that() {
    let search = |fill| Search { min_players: Some(1), fill, ..Search::new(setup(3, 0)) };
    for (first, second) in [(true, true), (true, false), (false, true)] {
        let mut desk = Desk::new();
        for (user, fill) in [(1, first), (2, second)] {
            desk.search(user, search(fill)).unwrap();
            desk.wait(3.1);
        }
        assert_eq!(desk.teams(2), [if first && second { vec![1, 2] } else { vec![2] }]);
        assert_eq!(desk.story(2).last().unwrap(), "Started");
    }
}

#[test]
fn a_games_own_matcher_decides_and_its_impossible_groups_are_ignored() {
    #[derive(Clone)]
    struct ByLeague;
    impl Matcher for ByLeague {
        fn group(&mut self, pool: &Pool) -> Vec<Group> {
            let is_gold = |&i: &usize| pool.candidates[i].attributes[0]["league"] == "gold";
            let all = 0..pool.candidates.len();
            vec![
                Group::new_room([(0, 0), (0, 0)]),
                Group::new_room([(0, 0), (99, 0)]),
                Group::new_room([(0, 0), (1, 7)]),
                Group::new_room([(0, 0)]),
                Group::fill(RoomId(5), [(0, 0)]),
                Group::new_room(all.clone().map(|index| (index, 0))),
                Group::new_room(all.filter(is_gold).map(|index| (index, 0))),
            ]
        }
    }
    let mut desk = Desk::with(HallConfig::default(), ByLeague);
    for (user, league) in [(1, "gold"), (2, "tin"), (3, "gold")] {
        let attributes = [("league".into(), league.into())].into();
        desk.search(user, Search { attributes, ..Search::new(setup(2, 0)) }).unwrap();
    }
    desk.wait(1.0);
    assert_eq!((desk.teams(1), desk.room(2)), (vec![vec![1, 3]], None));
}

#[test]
fn a_matched_room_is_only_for_those_whom_the_matcher_or_its_players_let_in() {
    let mut desk = Desk::new();
    desk.search(1, Search { min_players: Some(1), fill: true, ..Search::new(setup(2, 0)) })
        .unwrap();
    desk.wait(3.1);
    let Room { id, invitation, .. } = desk.room(1).unwrap();
    assert_eq!(desk.ask(2, |hall, _| hall.list(None, None)).unwrap(), []);
    let seen = desk.ask(2, |hall, me| hall.look(me.user, id)).unwrap();
    assert_eq!((seen.members, seen.invitation), (vec![], None));
    let mut join = |user, spectator, password| {
        let join = Join { spectator, password, ..Join::new(Digest(1)) };
        desk.ask(user, |hall, me| hall.join(me, id, join.clone()))
    };
    for (spectator, password) in [(true, None), (false, None), (true, Some("guess".to_owned()))] {
        assert_eq!(kind(join(2, spectator, password)), Some(RefusalKind::Forbidden));
    }
    assert_eq!(join(2, true, invitation.clone()).unwrap().invitation, None, "a spectator has none");
    assert_eq!(join(3, false, invitation.clone()).unwrap().invitation, invitation);
}

#[test]
fn one_address_gets_only_its_share_of_the_rooms_by_creating_or_by_searching() {
    for creates in [true, false] {
        let mut desk = Desk::new();
        desk.origin = Some([1; 8]);
        for user in 0..100 {
            let _ = match creates {
                true => desk.create(user, setup(1, 0)).map(drop),
                false => desk.search(user, Search::new(setup(1, 0))),
            };
        }
        desk.wait(0.1);
        let counts = desk.halls[0].counts().unwrap();
        assert_eq!((counts.rooms, counts.searchers, desk.refusals()[1]), (32, 0, 68));
        assert!(creates || desk.story(99)[0].contains("one address may have at most 32 rooms"));
        desk.origin = Some([2; 8]);
        desk.create(100, setup(1, 0)).unwrap();
    }
}

#[test]
fn one_address_gets_only_its_share_of_the_places() {
    let mut desk = Desk::new();
    desk.origin = Some([1; 8]);
    let mut search = |user| desk.search(user, party(&format!("{user}"), 2, setup(2, 0)));
    (0..128).for_each(|user| search(user).unwrap());
    assert!(search(128).unwrap_err().message.contains("at most 128 guests"));
}

#[test]
fn those_who_search_on_a_full_server_are_told_that_it_is_full() {
    let config = HallConfig { max_rooms: 1, ..HallConfig::default() };
    let mut desk = Desk::with(config, FirstCome::default());
    (1..=4).for_each(|user| desk.search(user, Search::new(setup(2, 0))).unwrap());
    desk.wait(0.1);
    let full = "the server is full, at its limit of 1 rooms";
    assert_eq!(desk.story(4), [full]);
    assert_eq!(desk.search(5, Search::new(setup(2, 0))).unwrap_err().message, full);
    assert!(desk.halls[0].counts().unwrap().is_full && desk.refusals()[0] == 2);
}

#[test]
fn a_name_must_be_visible_and_leave_the_text_around_it_alone() {
    let secret = Secret::random();
    let log_in = |name: &str| {
        let login = Login { user: "u".into(), name: name.into(), ttl_seconds: None };
        kind(tokens::log_in(&secret, Duration::ZERO, login))
    };
    for name in [
        " ",
        "\u{202e}",
        "a\u{2066}b",
        "a\u{2028}",
        "a\u{9b}",
        "\u{200b}\u{a0}",
        "\u{3164}",
        "\u{301}",
        "\u{fffc}",
        "\u{ad}\u{115f}\u{1160}\u{ffa0}\u{e0041}",
    ] {
        assert_eq!(log_in(name), Some(RefusalKind::Invalid), "{name:?}");
    }
    for name in ["Ann Lee", "e\u{301}", "池", "می\u{200c}نا", "👩\u{200d}🚀", "❤\u{fe0f}"]
    {
        assert_eq!(log_in(name), None, "{name:?}");
    }
}
