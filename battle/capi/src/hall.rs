//! Logins, rooms and searches. No call blocks: each request is answered in a later poll.

use std::ffi::{c_char, c_void};
use std::sync::Mutex;

use retick_battle::Battle;
use retick_net::api::{Join, NewRoom, Party, Properties, RuleParts, Search, Setup};
use retick_net::{Digest, RoomId};

use crate::arguments::{
    Blank, Growing, Out, bytes, given, items, known_bits, null, optional_text, text, unused,
};
use crate::data::{RetickDatum, datum_at};
use crate::described::tree;
use crate::handles::{RetickBattle, enter, in_battle};
use crate::lobby::Lobby;
use crate::status::*;

/// One user's line to a hall. It makes its requests in order, on a thread of its own.
pub struct RetickHall(pub(crate) Mutex<Lobby>);

/// A request has not been answered yet.
pub const RETICK_HALL_BUSY: u32 = 1;
/// Nobody is logged in.
pub const RETICK_HALL_LOGGED_OUT: u32 = 2;
/// The user is in no room and no search.
pub const RETICK_HALL_IDLE: u32 = 3;
/// The user is searching.
pub const RETICK_HALL_SEARCHING: u32 = 4;
/// The user is in a room that has not started.
pub const RETICK_HALL_IN_ROOM: u32 = 5;
/// The room's match has started: call `retick_match_join`.
pub const RETICK_HALL_RUNNING: u32 = 6;

/// A search may also take a free seat in a match that is under way.
pub const RETICK_ROOM_FILL: u32 = 1;
/// The user joins only to watch.
pub const RETICK_ROOM_SPECTATOR: u32 = 2;
/// The user joins the team `team`.
pub const RETICK_ROOM_ON_TEAM: u32 = 4;

/// A key and its value. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickProperty {
    /// The key.
    pub key: *const c_char,
    /// The value.
    pub value: *const c_char,
}

/// The room that a user searches for, makes or joins. Its rules are those of a battle.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickRoomRequest {
    /// `sizeof` this struct.
    pub size: usize,
    /// The game's name, or null for that of the `retick` program.
    pub game: *const c_char,
    /// What the room says of itself, beside its scenario and seed. A search meets only equal ones.
    pub properties: *const RetickProperty,
    /// How many.
    pub property_count: usize,
    /// What makes a new room private, or lets the user into one; or null.
    pub password: *const c_char,
    /// In a search, a code that `party_size` friends share, so as to be seated together; or null.
    pub party: *const c_char,
    /// Bytes of the game's own, with which the player enters.
    pub data: *const c_void,
    /// How many.
    pub data_size: usize,
    /// How many the room seats; 0 is 2.
    pub players: u32,
    /// The fewest that a search settles for when its time is up; 0 is all.
    pub min_players: u32,
    /// Into how many teams the hall sorts them; 0 is none.
    pub teams: u32,
    /// See `RETICK_ROOM_ON_TEAM`.
    pub team: u32,
    /// See `party`.
    pub party_size: u32,
    /// How long to search; 0 is the hall's own time.
    pub timeout_seconds: u32,
    /// `RETICK_ROOM_` bits.
    pub flags: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: it is numbers and raw pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickRoomRequest {}

/// A request with all that it points to.
struct Wish {
    numbers: RetickRoomRequest,
    setup: Setup,
    rule_parts: RuleParts,
    password: Option<String>,
    party: Option<Party>,
    data: Vec<u8>,
}

/// # Safety
/// The array and its texts are null or valid.
unsafe fn read_properties(first: *const RetickProperty, count: usize) -> Outcome<Properties> {
    // SAFETY: the array is null or holds `count`, and each text is null or ends in a NUL.
    unsafe {
        let pair = |it: &RetickProperty| {
            Ok((text(it.key, "key")?.into(), text(it.value, "value")?.into()))
        };
        items(first, count, "properties")?.iter().map(pair).collect()
    }
}

impl Wish {
    /// # Safety
    /// The request and its pointers are null or valid.
    unsafe fn read(request: *const RetickRoomRequest, battle: &Battle) -> Outcome<Self> {
        // SAFETY: the request is as large as it says, and its pointers are null or valid.
        let (it, game, properties, password, party, data) = unsafe {
            let it = given(request, "request")?;
            (
                it,
                optional_text(it.game, "game")?.unwrap_or("battle"),
                read_properties(it.properties, it.property_count)?,
                optional_text(it.password, "password")?.map(str::to_owned),
                optional_text(it.party, "party")?.map(|code| Party::new(code, it.party_size)),
                bytes(it.data, it.data_size, "data")?.to_vec(),
            )
        };
        known_bits(
            it.flags,
            RETICK_ROOM_FILL | RETICK_ROOM_SPECTATOR | RETICK_ROOM_ON_TEAM,
            "RETICK_ROOM_",
        )?;
        unused(it.reserved, "reserved")?;
        let players = if it.players == 0 { 2 } else { it.players };
        let mut setup = Setup::new(game, Digest::of(battle), battle.scenario().tick_rate, players);
        (setup.teams, setup.properties) = (it.teams, battle.room_properties());
        setup.properties.extend(properties);
        Ok(Self { numbers: it, setup, rule_parts: RuleParts::of(battle), password, party, data })
    }
}

/// Refuses a room with more seats than the scenario has for players.
pub(crate) fn check_seats(battle: &Battle, players: u32) -> Outcome {
    let (name, most) = (&battle.scenario().name, battle.scenario().players.max);
    if players > most {
        let message = format!("`players` is at most {most} for {name}, not {players}");
        return Err(Failure::argument(message));
    }
    Ok(())
}

/// # Safety
/// `hall` is null or a live handle.
unsafe fn in_hall(hall: *mut RetickHall, body: impl FnOnce(&mut Lobby) -> Outcome) -> RetickStatus {
    // SAFETY: the caller promises that `hall` is null or a live handle.
    let hall = unsafe { hall.as_ref() };
    guard(|| body(&mut *enter(&hall.ok_or_else(|| null("hall"))?.0)?))
}

/// # Safety
/// The handles are null or live, and the request and its pointers are null or valid.
unsafe fn ask(
    (hall, battle, request): (*mut RetickHall, *mut RetickBattle, *const RetickRoomRequest),
    body: impl FnOnce(&mut Lobby, &Battle, Wish) -> Outcome,
) -> RetickStatus {
    // SAFETY: the handles are null or live.
    let (hall, battle) = unsafe { (hall.as_ref(), battle.as_ref()) };
    in_battle(battle, |instance| {
        instance.check_playable_in_match()?;
        // SAFETY: the request and its pointers are null or valid.
        let wish = unsafe { Wish::read(request, instance.session.game()) }?;
        body(&mut *enter(&hall.ok_or_else(|| null("hall"))?.0)?, instance.session.game(), wish)
    })
}

/// Makes a line to the hall at an address such as `http://127.0.0.1:7700`. Nothing is sent yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_create(
    url: *const c_char,
    hall: *mut *mut RetickHall,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `url` ends in a NUL and `hall` is writable.
    let (url, out) = unsafe { (text(url, "url"), Out::new(hall, "hall")) };
    guard(|| {
        out?.set(Box::into_raw(Box::new(RetickHall(Mutex::new(Lobby::new(url?)?)))));
        Ok(())
    })
}

/// Frees a hall. Null is allowed. A match that was joined through it plays on, and its thread ends
/// when that is over and the requests under way have been made.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_destroy(hall: *mut RetickHall) -> RetickStatus {
    // SAFETY: it is null or came from `Box::into_raw`, and the lock shows that no call is using it.
    guard(|| unsafe {
        if let Some(handle) = hall.as_ref() {
            drop(enter(&handle.0)?);
            drop(Box::from_raw(hall));
        }
        Ok(())
    })
}

/// Takes the answers that have come, and gives a `RETICK_HALL_`. Call it in each frame of a menu.
/// A request that failed, or a search that ended with no match, gives `RETICK_ERROR_NETWORK` once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_poll(hall: *mut RetickHall, state: *mut u32) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `hall` is a live handle and `state` is writable.
    unsafe {
        in_hall(hall, |lobby| {
            let out = Out::new(state, "state")?;
            lobby.poll()?;
            out.set(match &lobby.known.room {
                _ if lobby.is_busy() => RETICK_HALL_BUSY,
                _ if !lobby.known.is_logged_in => RETICK_HALL_LOGGED_OUT,
                Some(room) if room.running => RETICK_HALL_RUNNING,
                Some(_) => RETICK_HALL_IN_ROOM,
                None if lobby.known.searching => RETICK_HALL_SEARCHING,
                None => RETICK_HALL_IDLE,
            });
            Ok(())
        })
    }
}

/// Reads what the hall has said, as `retick_world_read` does: `user`, `searching`, `room`, the
/// `events` of the last poll, and the `rooms` of the last listing. Such a path is
/// `room.members.0.name`. The fields are those of the hall's JSON.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_read(
    hall: *mut RetickHall,
    path: *const c_char,
    datum: *mut RetickDatum,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `hall` is a live handle, `path` ends in a NUL,
    // and `datum` is writable for its `size`.
    unsafe {
        in_hall(hall, |lobby| {
            Blank::new(datum, "datum")?.fill(datum_at(&tree(&lobby.known)?, text(path, "path")?)?);
            Ok(())
        })
    }
}

/// Logs in as a guest. The same `key` is the same user again, who can take a seat back after a
/// crash, so make it long and random. It may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_log_in_as_guest(
    hall: *mut RetickHall,
    name: *const c_char,
    key: *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `hall` is a live handle, and `name` and `key`
    // each end in a NUL.
    unsafe {
        in_hall(hall, |lobby| {
            let answer = lobby.client.guest(text(name, "name")?, optional_text(key, "key")?);
            lobby.expect(answer, |known, _| known.is_logged_in = true);
            Ok(())
        })
    }
}

/// Logs in with a token that the game's backend got from the hall, or renewed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_use_token(
    hall: *mut RetickHall,
    token: *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `hall` is a live handle and `token` ends in a
    // NUL.
    unsafe {
        in_hall(hall, |lobby| {
            let answer = lobby.client.use_token(text(token, "token")?);
            lobby.expect(answer, |known, ()| known.is_logged_in = true);
            Ok(())
        })
    }
}

/// Searches for others who want the same room. The battle must already have all its types, systems
/// and seams, since only players with the same rules meet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_search(
    hall: *mut RetickHall,
    battle: *mut RetickBattle,
    request: *const RetickRoomRequest,
) -> RetickStatus {
    let search = |lobby: &mut Lobby, battle: &Battle, wish: Wish| {
        check_seats(battle, wish.setup.max_players)?;
        let (mut search, given) =
            (Search::new(wish.setup), |number| (number != 0).then_some(number));
        (search.party, search.data, search.rule_parts) = (wish.party, wish.data, wish.rule_parts);
        search.fill = wish.numbers.flags & RETICK_ROOM_FILL != 0;
        search.min_players = given(wish.numbers.min_players);
        search.timeout_seconds = given(wish.numbers.timeout_seconds);
        lobby.expect(lobby.client.search(&search), |_, ()| {});
        Ok(())
    };
    // SAFETY: the host promises that, unless null, both handles are live, `request` is as large as
    // its `size` says, and what it points to is readable.
    unsafe { ask((hall, battle, request), search) }
}

/// Makes a room, which the user owns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_create_room(
    hall: *mut RetickHall,
    battle: *mut RetickBattle,
    request: *const RetickRoomRequest,
) -> RetickStatus {
    let create = |lobby: &mut Lobby, battle: &Battle, wish: Wish| {
        check_seats(battle, wish.setup.max_players)?;
        let mut room = NewRoom::new(wish.setup);
        (room.password, room.data, room.rule_parts) = (wish.password, wish.data, wish.rule_parts);
        lobby.expect(lobby.client.create(&room), |_, _| {});
        Ok(())
    };
    // SAFETY: the host promises that, unless null, both handles are live, `request` is as large as
    // its `size` says, and what it points to is readable.
    unsafe { ask((hall, battle, request), create) }
}

/// Joins the room with this id, which may be running. Of the request, only the password, the data,
/// the team and the flags count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_join_room(
    hall: *mut RetickHall,
    battle: *mut RetickBattle,
    room: *const c_char,
    request: *const RetickRoomRequest,
) -> RetickStatus {
    // SAFETY: the host promises that `room` is null or ends in a NUL.
    let room = unsafe { text(room, "room") };
    let join = |lobby: &mut Lobby, _: &Battle, wish: Wish| {
        let room: RoomId = (room?.parse())
            .map_err(|_| Failure::new(RETICK_ERROR_NAME, "a room's id is 16 hexadecimal digits"))?;
        let (mut join, RetickRoomRequest { flags, team, .. }) =
            (Join::new(wish.setup.rules), wish.numbers);
        (join.password, join.data, join.rule_parts) = (wish.password, wish.data, wish.rule_parts);
        join.spectator = flags & RETICK_ROOM_SPECTATOR != 0;
        join.team = (flags & RETICK_ROOM_ON_TEAM != 0).then_some(team);
        lobby.expect(lobby.client.join(room, &join), |_, _| {});
        Ok(())
    };
    // SAFETY: the host promises that, unless null, both handles are live, `request` is as large as
    // its `size` says, and what it points to is readable.
    unsafe { ask((hall, battle, request), join) }
}

/// Lists the public rooms of a game, or with null of all, for `retick_hall_read`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_list_rooms(
    hall: *mut RetickHall,
    game: *const c_char,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `hall` is a live handle and `game` ends in a
    // NUL.
    unsafe {
        in_hall(hall, |lobby| {
            let answer = lobby.client.rooms(optional_text(game, "game")?);
            lobby.expect(answer, |known, rooms| known.rooms = rooms);
            Ok(())
        })
    }
}

/// Sets these properties of the user's own room, before its start. The others stay.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_set_properties(
    hall: *mut RetickHall,
    properties: *const RetickProperty,
    property_count: usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `hall` is a live handle, `properties` holds
    // `property_count` pairs, and each of their texts ends in a NUL.
    unsafe {
        in_hall(hall, |lobby| {
            let room = lobby.room()?;
            let mut all = room.setup.properties.clone();
            all.extend(read_properties(properties, property_count)?);
            lobby.expect(lobby.client.set_properties(room.id, &all), |_, _| {});
            Ok(())
        })
    }
}

/// Starts the match of the user's own room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_start(hall: *mut RetickHall) -> RetickStatus {
    let start = |lobby: &mut Lobby| {
        lobby.expect(lobby.client.start(lobby.room()?.id), |_, _| {});
        Ok(())
    };
    // SAFETY: `hall` is null or a live handle.
    unsafe { in_hall(hall, start) }
}

/// Closes the user's own room, for everyone in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_dismiss(hall: *mut RetickHall) -> RetickStatus {
    let dismiss = |lobby: &mut Lobby| {
        lobby.expect(lobby.client.dismiss(lobby.room()?.id), |_, ()| {});
        Ok(())
    };
    // SAFETY: `hall` is null or a live handle.
    unsafe { in_hall(hall, dismiss) }
}

/// Leaves the room that the last poll found, or else ends the search.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_hall_leave(hall: *mut RetickHall) -> RetickStatus {
    let leave = |lobby: &mut Lobby| {
        let answer = match &lobby.known.room {
            Some(room) => lobby.client.leave(room.id),
            None => lobby.client.cancel(),
        };
        lobby.expect(answer, |_, ()| {});
        Ok(())
    };
    // SAFETY: `hall` is null or a live handle.
    unsafe { in_hall(hall, leave) }
}
