//! What a relay refuses of whoever runs it.

use retick_net::{
    ClientState, Reason, RoomId, limits,
    relay::{Entrant, Order, OrderError, RelayConfig},
    transport::Conditions,
};
use retick_rewind::PlayerId;

use crate::{
    game::Deed,
    table::{ROOM, Table, terms},
};

fn player(seat: u32) -> Entrant {
    Entrant::player(PlayerId(seat), "ann", [])
}

#[test]
fn a_wrong_order_is_refused_with_its_cause_and_the_match_goes_on() {
    let mut config = RelayConfig::default();
    config.max_rooms = 2;
    let mut table = Table::with(1, Conditions::default(), 120, config);
    table.connect([0]);
    table.run(1.0);

    let (other, seat) = (RoomId(8), PlayerId(1));
    let at_rate = |tick_rate| {
        let mut terms = terms();
        terms.tick_rate = tick_rate;
        Order::Open(other, terms, vec![player(0)])
    };
    let crowd = (0..=limits::ROOM_PLAYERS).map(player).collect();
    let gallery = (0..=limits::ROOM_SPECTATORS).map(PlayerId).map(Entrant::spectator).collect();
    let long_name = Entrant::player(seat, "n".repeat(limits::NAME_BYTES + 1), []);
    let long_data = Entrant::player(seat, "ann", [0; limits::PLAYER_DATA_BYTES + 1]);
    for (order, error) in [
        (Order::Open(ROOM, terms(), Vec::new()), OrderError::RoomExists(ROOM)),
        (at_rate(0), OrderError::BadRate),
        (at_rate(limits::TICK_RATE + 1), OrderError::BadRate),
        (Order::Open(other, terms(), crowd), OrderError::RoomFull),
        (Order::Open(other, terms(), gallery), OrderError::RoomFull),
        (Order::Admit(other, player(1)), OrderError::NoRoom(other)),
        (Order::Admit(ROOM, player(0)), OrderError::SeatTaken(PlayerId(0))),
        (Order::Admit(ROOM, long_name), OrderError::TooLong),
        (Order::Admit(ROOM, long_data), OrderError::TooLong),
        (Order::Remove(ROOM, seat), OrderError::NoSeat(seat)),
    ] {
        assert_eq!(table.relay.order(table.now, order), Err(error));
    }
    table.order(at_rate(limits::TICK_RATE));
    let third = Order::Open(RoomId(9), terms(), vec![player(0)]);
    assert_eq!(table.relay.order(table.now, third), Err(OrderError::TooManyRooms));
    table.finish(&[0]);
}

#[test]
fn a_player_who_is_removed_is_told_and_leaves_the_game() {
    let mut table = Table::new(2, Conditions::default(), 120);
    table.connect(0..2);
    table.run(1.0);
    table.order(Order::Remove(ROOM, PlayerId(1)));
    table.finish(&[0]);
    assert_eq!(table.deeds(0, 1).last().unwrap().1, Deed::Left);
    assert_eq!(table.clients[&1].state(), ClientState::Closed(Reason::Left));
}

#[test]
fn orders_and_reports_survive_being_sent_to_another_process() {
    let mut config = RelayConfig::default();
    config.record = true;
    let mut table = Table::with(1, Conditions::default(), 120, config);
    table.connect([0]);
    table.run(1.0);
    let orders =
        [Order::Open(RoomId(8), terms(), vec![player(0)]), Order::Close(ROOM, Reason::Dismissed)];
    let both = (orders, table.reports);
    assert!(both.1.len() > 2, "{both:?}");
    assert_eq!(both, serde_json::from_slice(&serde_json::to_vec(&both).unwrap()).unwrap());
}
