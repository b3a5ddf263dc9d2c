//! Getting into a match, for the commands that play one.

mod guest;
mod patience;

use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use clap::value_parser;
use retick::Tick;
use retick_battle::Battle;
use retick_net::api::{HallEvent, Join, RuleParts, Search, Setup, Status};
use retick_net::transport::UdpTransport;
use retick_net::{
    Client, ClientConfig, ClientEvent, ClientState, Digest, HallClient, MatchRefusal, Reason,
    RoomId, limits,
};
use retick_rewind::{Recording, Session};

use crate::console::Console;
use crate::failure::Failure;
use crate::fight::{SetupArgs, metadata, outputs};
use crate::timer::FrameTimer;
use guest::Guest;
use patience::persist;

/// The game type of the fight world's rooms.
pub(crate) const GAME_TYPE: &str = "battle";
/// A token from a game's backend, for a hall that admits no guests.
const TOKEN_VARIABLE: &str = "RETICK_TOKEN";
const POLL_INTERVAL: Duration = Duration::from_millis(150);

#[derive(clap::Args)]
#[command(next_help_heading = "Match")]
pub(crate) struct MatchArgs {
    /// How many players to be matched with, counting this one
    #[arg(long, value_name = "N", default_value_t = 2)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(limits::ROOM_PLAYERS)))]
    players: u32,
    /// Join this room, instead of being matched
    #[arg(long, value_name = "ID", conflicts_with = "players")]
    room: Option<RoomId>,
    /// That room's password, or the invitation that one of its players was given
    #[arg(long, value_name = "WORD", requires = "room")]
    password: Option<String>,
    /// Only watch the room
    #[arg(long, requires = "room")]
    watch: bool,
    /// The name that the others see
    #[arg(long, default_value = "Guest")]
    name: String,
    /// The most ticks to predict, and so to roll back; 0 is plain lockstep
    #[arg(long, value_name = "TICKS", default_value_t = ClientConfig::default().window)]
    #[arg(value_parser = value_parser!(u32).range(..=60))]
    rollback: u32,
    /// The least input delay; it rises by itself on a slow connection
    #[arg(long, value_name = "TICKS", default_value_t = ClientConfig::default().input_delay)]
    #[arg(value_parser = value_parser!(u32).range(..=60))]
    input_delay: u32,
    /// How long to search for a match
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    #[arg(value_parser = value_parser!(u32).range(1..=600))]
    search_timeout: u32,
    /// Write a replay of the match, from the tick at which this player came into it
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

/// A seat in a match, to be given up when its session is over.
pub(crate) struct Seat {
    pub(crate) room: RoomId,
    guest: Option<Guest>,
    record: Option<PathBuf>,
}

/// Logs in and finds a room, blocking until its match has started.
pub(crate) fn join(
    url: &str,
    args: &MatchArgs,
    fight: &SetupArgs,
    last_tick: Option<Tick>,
    console: &Console,
) -> Result<(Session<Battle>, Seat), Failure> {
    let battle = fight.battle(console)?;
    args.record.iter().try_for_each(|path| outputs::check_writable(path))?;
    let scenario = battle.scenario();
    if scenario.frontier.is_some() {
        // The client would refuse it too, but only after others had been matched with this player.
        return Err(Failure::WrongCall(MatchRefusal::Streamed.to_string()));
    }
    if args.room.is_none() && args.players > scenario.players.max {
        let (name, most) = (&scenario.name, scenario.players.max);
        return Err(Failure::WrongCall(format!("--players is at most {most} for {name}")));
    }
    let hall = HallClient::new(url).map_err(|error| Failure::WrongCall(error.to_string()))?;
    let setup = setup(&battle, args.players);
    let is_wanted = |status: &Status| has_wanted_seat(status, args, &setup);
    let guest = match std::env::var(TOKEN_VARIABLE) {
        Ok(token) => hall.use_token(token).wait().map(|()| None)?,
        Err(_) => Some(Guest::log_in(&hall, url, &args.name, is_wanted)?),
    };
    let room = match find_room(&hall, args, &setup, RuleParts::of(&battle), console) {
        Ok(room) => room,
        Err(failure) => {
            guest.into_iter().for_each(Guest::forget);
            return Err(failure);
        }
    };
    let mut config = ClientConfig::default();
    (config.window, config.input_delay) = (args.rollback, args.input_delay);
    config.last_tick = last_tick;
    let client = Client::new(battle, UdpTransport::new(hall, room), config)?;
    let mut session = Session::from_match(client);
    let mut seat = Seat { room, guest, record: args.record.clone() };
    if let Some(path) = &args.record {
        let recording = Recording::inputs().metadata(metadata::write(fight, path));
        if let Err(error) = session.start_recording(path, recording) {
            return seat.leave(&mut session).and(Err(outputs::unwritable(path, error)));
        }
    }
    Ok((session, seat))
}

/// Whether a seat left by a crash is this command's. A spectator must not take a player's.
fn has_wanted_seat(status: &Status, args: &MatchArgs, setup: &Setup) -> bool {
    status.room.as_ref().is_some_and(|room| {
        let is_named = |id| id == room.id && room.setup.rules == setup.rules;
        args.room.map_or(room.setup == *setup, is_named)
            && room.members.iter().any(|m| m.user == status.user && m.spectator == args.watch)
    })
}

fn setup(battle: &Battle, players: u32) -> Setup {
    let mut setup = Setup::new(GAME_TYPE, Digest::of(battle), battle.scenario().tick_rate, players);
    setup.properties = battle.room_properties();
    setup
}

fn find_room(
    hall: &HallClient,
    args: &MatchArgs,
    setup: &Setup,
    rule_parts: RuleParts,
    console: &Console,
) -> Result<RoomId, Failure> {
    let status = persist(|| hall.status())?;
    if status.searching {
        persist(|| hall.cancel())?;
    }
    match (status.room.as_ref().filter(|_| has_wanted_seat(&status, args, setup)), args.room) {
        (Some(room), _) => console.note(format_args!("Returning to room {}", room.id)),
        (None, Some(id)) => {
            let mut join = Join::new(setup.rules);
            (join.spectator, join.password) = (args.watch, args.password.clone());
            join.rule_parts = rule_parts;
            persist(|| hall.join(id, &join))?;
        }
        (None, None) => {
            let mut search = Search::new(setup.clone());
            (search.fill, search.timeout_seconds) = (true, Some(args.search_timeout));
            search.rule_parts = rule_parts;
            patience::search(hall, &search)?;
            console.note(format_args!("Searching for a match of {}", args.players));
        }
    }
    loop {
        let status = persist(|| hall.status())?;
        if let Some(HallEvent::Refused(refusal)) = status.events.last() {
            return Err(Failure::Failed(format!("the search was ended: {refusal}")));
        }
        let cause = match status.room {
            Some(room) if room.running => {
                if let Some(invitation) = &room.invitation {
                    let id = room.id;
                    console.note(format_args!(
                        "To let others in, give them --room {id} --password {invitation}"
                    ));
                }
                console.note(format_args!("Playing in room {}", room.id));
                return Ok(room.id);
            }
            room if room.is_some() || status.searching => {
                sleep(POLL_INTERVAL);
                continue;
            }
            _ if status.events.contains(&HallEvent::TimedOut) => format!(
                "no match of {} was found in {} s; all need the same --players, scenario and tables",
                args.players, args.search_timeout
            ),
            _ => "the search or the room was ended before the match began".to_owned(),
        };
        return Err(Failure::Failed(cause));
    }
}

/// The client of a session that [`join`] gave.
pub(crate) fn client(session: &Session<Battle>) -> &Client<Battle> {
    session.client().expect("the session is a match")
}

fn client_mut(session: &mut Session<Battle>) -> &mut Client<Battle> {
    session.client_mut().expect("the session is a match")
}

/// Takes what the player should be told of the match.
pub(crate) fn messages(session: &mut Session<Battle>) -> impl Iterator<Item = String> {
    client_mut(session).drain_client_events().filter_map(|event| message(&event))
}

fn message(event: &ClientEvent) -> Option<String> {
    Some(match event {
        ClientEvent::Dropped(player) => format!("Player {player} has lost the connection"),
        ClientEvent::Desync { tick, player } => format!("Player {player} diverged by tick {tick}"),
        ClientEvent::LoadFailed(cause) => format!("A snapshot cannot be loaded: {cause}"),
        ClientEvent::SaveFailed(cause) => format!("A snapshot cannot be made: {cause}"),
        ClientEvent::RecordingFailed(cause) => format!("The recording has ended: {cause}"),
        _ => return None,
    })
}

impl Seat {
    /// Gives up the seat, which takes a round trip, or 2 s if the relay does not answer. Then it ends
    /// the recording.
    pub(crate) fn leave(&mut self, session: &mut Session<Battle>) -> Result<(), Failure> {
        client_mut(session).leave();
        let mut timer = FrameTimer::start();
        while !matches!(client(session).state(), ClientState::Closed(_))
            && session.advance(timer.lap()).is_ok()
        {
            sleep(Duration::from_millis(2));
        }
        // The relay holds the seat of one who could not keep up, so the key is still of use.
        let state = client(session).state();
        if !matches!(
            state,
            ClientState::Closed(Reason::Behind | Reason::NoSnapshot | Reason::Unloadable(_))
        ) {
            self.guest.take().into_iter().for_each(Guest::forget);
        }
        let Some(path) = self.record.take() else { return Ok(()) };
        session.finish_recording().map_err(|error| Failure::file(&path, error))
    }
}
