//! What must hold because several halls share one store.

use std::{
    sync::{Arc, Barrier},
    thread,
    time::Duration,
};

use super::desk::{Desk, caller, kind, party, setup};
use crate::{
    Digest, Reason, UserId,
    api::{Join, NewRoom, RefereeCall, Refusal, RefusalKind, Search},
    hall::{FirstCome, HallConfig, Request, tokens::Caller},
    id::ProcessId,
    relay::{Order, Report},
    store::{Memory, Store},
};

/// Makes one request for each user, all at once and at both halls, and counts those that succeed.
fn race(
    desk: &Desk,
    users: &[u64],
    work: impl Fn(&mut Request, Caller, usize) -> Result<(), Refusal> + Sync,
) -> usize {
    let (halls, now, start) = (&desk.halls, desk.now, Barrier::new(users.len()));
    let ask = |index: usize| {
        let (user, is_first_try) = (users[index], std::cell::Cell::new(true));
        let answer = halls[index % 2].serve(now, UserId(user), |request| {
            let answer = work(request, caller(user, None), index);
            // All have read the store before any writes to it.
            is_first_try.replace(false).then(|| start.wait());
            answer
        });
        answer.inspect_err(|refusal| assert!(!refusal.retry, "{refusal}")).is_ok()
    };
    thread::scope(|scope| {
        let threads: Vec<_> =
            (0..users.len()).map(|index| scope.spawn(move || ask(index))).collect();
        threads.into_iter().map(|thread| usize::from(thread.join().unwrap())).sum()
    })
}

#[test]
fn two_halls_never_overfill_a_room() {
    let mut desk = Desk::new();
    let id = desk.create(0, setup(4, 2)).unwrap();
    let users: Vec<_> = (1..=12).collect();
    assert_eq!(
        race(&desk, &users, |hall, me, _| hall.join(me, id, Join::new(Digest(1))).map(drop)),
        3
    );
    let mut seats: Vec<_> = desk.room(0).unwrap().members.iter().map(|m| m.player.0).collect();
    seats.sort_unstable();
    assert_eq!(seats, [0, 1, 2, 3]);
    assert_eq!(users.iter().filter(|&&user| desk.room(user).is_some()).count(), 3);
}

#[test]
fn two_halls_never_seat_one_player_twice() {
    let mut desk = Desk::new();
    let rooms = [1, 2, 3, 4].map(|user| desk.create(user, setup(2, 0)).unwrap());
    let seated = race(&desk, &[9; 6], |hall, me, index| match rooms.get(index) {
        Some(&id) => hall.join(me, id, Join::new(Digest(1))).map(drop),
        None if index == 4 => hall.create(me, NewRoom::new(setup(2, 0))).map(drop),
        None => hall.search(me, Search::new(setup(2, 0))),
    });
    let counts = desk.halls[0].counts().unwrap();
    assert_eq!((seated, counts.members + counts.searchers), (1, 5));
}

#[test]
fn two_halls_together_keep_the_limit_on_rooms() {
    let desk =
        Desk::with(HallConfig { max_rooms: 3, ..HallConfig::default() }, FirstCome::default());
    let users: Vec<_> = (0..10).collect();
    assert_eq!(
        race(&desk, &users, |hall, me, _| hall.create(me, NewRoom::new(setup(2, 0))).map(drop)),
        3
    );
}

#[test]
fn two_halls_that_match_at_once_seat_each_searcher_once() {
    let mut desk = Desk::new();
    (0..40).for_each(|user| desk.search(user, Search::new(setup(4, 0))).unwrap());
    let (halls, now) = (&desk.halls, desk.now);
    thread::scope(|scope| {
        for hall in halls {
            scope.spawn(move || hall.match_searchers(now, true).unwrap());
        }
    });
    let counts = desk.halls[0].counts().unwrap();
    assert_eq!((counts.rooms, counts.members, counts.searchers), (10, 40, 0));
    assert!((0..40).all(|user| desk.teams(user)[0].contains(&user)));
}

#[test]
fn an_outage_of_the_store_is_told_as_one_and_costs_nobody_a_search_or_a_seat() {
    let mut desk = Desk::new();
    desk.create(1, setup(2, 0)).unwrap();
    desk.search(2, Search { timeout_seconds: Some(600), ..Search::new(setup(2, 0)) }).unwrap();
    desk.cable.set_cut(true);
    let refusal = desk.create(3, setup(2, 0)).unwrap_err();
    assert_eq!((refusal.error, refusal.retry), (RefusalKind::Unavailable, true));
    desk.wait(80.0);
    desk.cable.set_cut(false);
    desk.wait(15.0);
    assert!(desk.room(1).unwrap().members[0].present);
    assert_eq!((desk.story(1), desk.story(2)), (vec![], vec![]));
    assert_eq!(desk.halls[0].counts().unwrap().searchers, 1);
}

#[test]
fn a_relay_is_believed_only_in_the_rooms_present_epoch_and_is_told_of_a_dismissal() {
    let mut desk = Desk::new();
    let id = desk.create(1, setup(2, 0)).unwrap();
    desk.ask(1, |hall, me| hall.start(me.user, id)).unwrap();
    assert_eq!(desk.halls[1].ticket(desk.now, UserId(1), id).unwrap().epoch, 1);
    desk.agent.hear(0, Report::Ended(id));
    desk.agent.update(desk.now).unwrap();
    desk.ask(1, |hall, me| hall.dismiss(me.user, id)).unwrap();
    desk.agent.update(desk.now).unwrap();
    assert!(matches!(
        desk.agent.take_orders()[..],
        [Order::Open(..), Order::Close(_, Reason::Dismissed)]
    ));
}

#[test]
fn a_match_has_one_referee_at_a_time_and_passes_on_when_that_one_falls_silent() {
    let mut desk = Desk::new();
    let id = desk.create(1, setup(2, 0)).unwrap();
    desk.ask(1, |hall, me| hall.start(me.user, id)).unwrap();
    let assign = |desk: &Desk, referee, game: &str| {
        let call = RefereeCall { game: game.to_owned(), max_matches: 1, rooms: Vec::new() };
        desk.halls[0].assign(desk.now, ProcessId(referee), call).unwrap().len()
    };
    assert_eq!(
        [(1, "race"), (2, "duel"), (3, "duel")].map(|(n, game)| assign(&desk, n, game)),
        [0, 1, 0]
    );
    desk.wait(7.0);
    assert_eq!(assign(&desk, 3, "duel"), 1);
    let ticket = |referee| kind(desk.halls[1].referee_ticket(desk.now, ProcessId(referee), id));
    assert_eq!([2, 3].map(ticket), [Some(RefusalKind::Forbidden), None]);
    desk.halls[0].sign_off(desk.now, ProcessId(3), id).unwrap();
    assert_eq!(assign(&desk, 3, "duel"), 0);
}

#[test]
fn only_the_last_referee_in_the_last_epoch_may_give_a_result_even_after_the_end() {
    let mut desk = Desk::new();
    let id = desk.create(1, setup(2, 0)).unwrap();
    desk.ask(1, |hall, me| hall.start(me.user, id)).unwrap();
    let call = RefereeCall { game: "duel".to_owned(), max_matches: 1, rooms: Vec::new() };
    desk.halls[0].assign(desk.now, ProcessId(2), call).unwrap();
    desk.halls[0].ticket(desk.now, UserId(1), id).unwrap();
    let answers = |desk: &Desk| {
        [(2, 1), (2, 0), (3, 1)].map(|(referee, epoch)| {
            kind(desk.halls[1].look_as_referee(desk.now, ProcessId(referee), id, Some(epoch)))
        })
    };
    let forbidden = Some(RefusalKind::Forbidden);
    assert_eq!(answers(&desk), [None, forbidden, forbidden]);
    desk.ask(1, |hall, me| hall.dismiss(me.user, id)).unwrap();
    assert_eq!(answers(&desk), [Some(RefusalKind::NotFound), forbidden, forbidden]);
}

#[test]
fn nothing_of_those_who_have_gone_stays_in_the_store() {
    let memory = Arc::new(Memory::default());
    let mut desk = Desk::on(&Store(memory.clone()), HallConfig::default(), FirstCome::default());
    desk.origin = Some([1; 8]);
    desk.create(1, setup(2, 0)).unwrap();
    desk.search(2, party("our-word", 2, setup(2, 0))).unwrap();
    [3, 4].into_iter().for_each(|user| desk.search(user, Search::new(setup(2, 0))).unwrap());
    let id = desk.create(5, setup(2, 0)).unwrap();
    desk.ask(5, |hall, me| hall.start(me.user, id)).unwrap();
    desk.halls[0].ticket(desk.now, UserId(5), id).unwrap();
    desk.ask(5, |hall, me| hall.dismiss(me.user, id)).unwrap();
    assert!(!memory.names().concat().contains("our-word"));
    desk.present.clear();
    for _ in 0..15 {
        desk.wait(0.2);
        desk.now += Duration::from_secs(50);
    }
    assert_eq!(memory.names(), ["turn:upkeep"]);
}
