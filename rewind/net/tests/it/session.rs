//! A match behind a `Session`.

use std::time::Duration;

use retick::prelude::*;
use retick::{Rules, StepError};
use retick_net::{Client, ClientState};
use retick_rewind::{
    Action, Delivery, Game, Input, Player, PlayerId, Recording, Replay, Session, SessionError,
};

use crate::{
    game::{Ledger, Move},
    table::{Table, bad_network, pass},
};

/// The tick, and how many moves have been made up to it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Tally {
    tick: u64,
    moves: u64,
}

#[derive(Event, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Moved {
    player: u32,
    number: u32,
}

/// A game with something to draw. It passes for a [`Ledger`] with the table's relay.
struct Counter {
    world: World,
    schedule: Schedule,
    tally: Entity,
}

#[derive(Resource)]
struct Pending(Vec<(u32, u32)>);

fn count(pending: Res<Pending>, mut tallies: Query<&mut Tally>, mut moved: EventWriter<Moved>) {
    for tally in &mut tallies {
        *tally = Tally { tick: tally.tick + 1, moves: tally.moves + pending.0.len() as u64 };
    }
    pending.0.iter().for_each(|&(player, number)| moved.send(Moved { player, number }));
}

impl Counter {
    fn new() -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        let tally = world.spawn((Tally { tick: 0, moves: 0 },));
        world.insert_resource(Pending(Vec::new()));
        schedule.set_threads(1).unwrap();
        schedule.add("count", count).unwrap();
        schedule.prepare(&mut world).unwrap();
        Self { world, schedule, tally }
    }
}

impl Game for Counter {
    type Input = Move;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<Move>]) -> Result<(), StepError> {
        let moves = inputs.iter().filter_map(|input| match &input.action {
            Action::Play(play) => Some((input.player.0, play.number)),
            _ => None,
        });
        self.world.resource_mut::<Pending>().unwrap().0 = moves.collect();
        self.schedule.step(&mut self.world)
    }

    fn rules(&self) -> Rules {
        Ledger::new(1).rules()
    }

    /// The greatest number stands for the tick that the player sees.
    fn prepare_input(&self, mut input: Move) -> Move {
        if input.number == u32::MAX {
            input.number = self.world.tick().0 as u32;
        }
        input
    }
}

fn join(table: &Table, seat: u32) -> Session<Counter> {
    let transport = table.network.transport(pass(seat));
    Session::from_match(Client::new(Counter::new(), transport, table.config.clone()).unwrap())
}

/// Lets about a tick pass.
fn frame(table: &mut Table, sessions: &mut [Session<Counter>]) {
    let before = table.now;
    table.run(0.017);
    sessions.iter_mut().for_each(|session| _ = session.advance(table.now - before).unwrap());
}

#[test]
fn across_rollbacks_a_view_hears_each_event_once_and_draws_between_corrected_ticks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.replay");
    let mut table = Table::new(2, bad_network(), 400);
    let mut sessions = [0, 1].map(|seat| join(&table, seat));
    sessions[0].watch::<Moved>(Delivery::Predicted);
    sessions[1].watch::<Moved>(Delivery::Confirmed);
    sessions[0].interpolate::<Tally>();
    sessions[0].start_recording(&path, Recording::inputs()).unwrap();

    let (mut sent, mut heard) = (Vec::new(), [Vec::new(), Vec::new()]);
    for number in 0..600 {
        frame(&mut table, &mut sessions);
        for (player, (session, heard)) in (0..).zip(sessions.iter_mut().zip(&mut heard)) {
            let is_due = number < 300 && number % 3 == 0;
            if is_due && session.send(Move { number, padding: Vec::new() }).is_ok() {
                sent.push(Moved { player, number });
            }
            for notice in session.drain_events::<Moved>() {
                match notice.withdrawn {
                    true => {
                        _ = heard.remove(heard.iter().position(|it| *it == notice.event).unwrap())
                    }
                    false => heard.push(notice.event),
                }
            }
        }
        let session = &sessions[0];
        if session.tick() > Tick(1) {
            let (before, now) = session.between::<Tally>(session.game().tally).unwrap();
            let moves = session.world().events::<Moved>().len() as u64;
            assert_eq!(*now, Tally { tick: before.tick + 1, moves: before.moves + moves });
        }
    }
    sent.sort();
    heard.iter_mut().for_each(|heard| heard.sort());
    assert!(sent.len() > 100 && heard == [sent.clone(), sent]);
    let client = sessions[0].client::<Client<Counter>>().unwrap();
    assert!(client.stats().rollback.rollbacks > 20 && client.settled() == Tick(400));

    assert!(sessions[0].is_recording());
    sessions[0].finish_recording().unwrap();
    let player = Player::new(Replay::open(&path).unwrap(), Counter::new()).unwrap();
    let mut replay = Session::from_replay(player);
    while replay.step().unwrap() {}
    assert_eq!(replay.world().checksum(), sessions[1].world().checksum());
}

#[test]
fn an_input_is_prepared_by_the_game_with_the_world_that_the_player_sees() {
    let mut table = Table::new(1, Default::default(), 400);
    let mut sessions = [join(&table, 0), Session::new(Counter::new())];
    sessions.iter_mut().for_each(|session| session.watch::<Moved>(Delivery::Confirmed));
    (0..60).for_each(|_| frame(&mut table, &mut sessions));
    let seen = sessions.each_mut().map(|session| {
        session.send(Move { number: u32::MAX, padding: Vec::new() }).unwrap();
        session.tick().0 as u32
    });
    (0..30).for_each(|_| frame(&mut table, &mut sessions));
    for (session, seen) in sessions.iter_mut().zip(seen) {
        let heard: Vec<_> = session.drain_events::<Moved>().map(|it| it.event.number).collect();
        assert_eq!(heard, [seen]);
    }
}

#[test]
fn a_match_cannot_be_paused_sought_rewound_or_edited() {
    let mut table = Table::new(1, bad_network(), 400);
    // A session can be built on one thread and played on another.
    let client =
        Client::new(Counter::new(), table.network.transport(pass(0)), table.config.clone());
    let built = std::thread::spawn(|| Session::from_match(client.unwrap()));
    let mut sessions = [built.join().unwrap()];
    let early = sessions[0].send(Move { number: 0, padding: Vec::new() });
    assert!(matches!(early, Err(SessionError::NotSent(_))));
    (0..120).for_each(|_| frame(&mut table, &mut sessions));

    let session = &mut sessions[0];
    assert_eq!(session.local_player(), Some(PlayerId(0)));
    let refusals = [
        session.set_paused(true),
        session.set_speed(-1.0),
        session.seek(Tick(0)),
        session.step().map(drop),
        session.game_mut().map(drop),
    ];
    assert!(refusals.iter().all(|it| matches!(it, Err(SessionError::InMatch))), "{refusals:?}");
    let tick = session.tick();
    (0..30).for_each(|_| frame(&mut table, &mut sessions));
    assert!(sessions[0].tick().0 > tick.0 + 20);

    sessions[0].client_mut::<Client<Counter>>().unwrap().leave();
    sessions[0].advance(Duration::from_secs(3)).unwrap();
    let state = sessions[0].client::<Client<Counter>>().unwrap().state();
    assert!(matches!(state, ClientState::Closed(_)));
}
