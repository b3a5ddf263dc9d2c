//! A matcher can be tried on pools that are made by hand.

use retick_net::api::Setup;
use retick_net::server::{Candidate, FirstCome, Group, Matcher, Pool, Vacancy};
use retick_net::{Digest, RoomId};

fn pool(max_players: u32, candidates: usize) -> Pool {
    let mut pool = Pool::new(Setup::new("duel", Digest(1), 60, max_players));
    pool.candidates = vec![Candidate::new(1, 2); candidates];
    pool
}

#[test]
fn the_default_matcher_fills_a_running_room_and_then_starts_one() {
    let mut pool = pool(2, 4);
    pool.candidates[1].fill = true;
    pool.vacancies.push(Vacancy::new(RoomId(7), [1]));
    let groups = FirstCome::default().group(&pool);
    assert_eq!(groups, [Group::fill(RoomId(7), [(1, 0)]), Group::new_room([(0, 0), (2, 0)])]);
    assert_eq!((groups[0].room(), groups[0].places()), (Some(RoomId(7)), &[(1, 0)][..]));
}

#[test]
fn a_pool_with_no_seats_matches_nobody() {
    let mut pool = pool(0, 2);
    pool.candidates[0].fill = true;
    pool.vacancies.push(Vacancy::new(RoomId(7), [1]));
    assert_eq!(FirstCome::default().group(&pool), []);
}
