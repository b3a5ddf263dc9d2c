//! Playing in a match through a relay, and what is the same for one between peers.

use std::ffi::{c_char, c_void};

use retick::Tick;
use retick_battle::Battle;
use retick_net::transport::UdpTransport;
use retick_net::{Client, ClientConfig, ClientEvent, ClientState};
use retick_rewind::{Delivery, Peer, RollbackStats, Session};

use crate::arguments::{Blank, Growing, given, known_bits, null, unused};
use crate::hall::RetickHall;
use crate::handles::{RetickBattle, enter, in_battle};
use crate::instance::Instance;
use crate::status::*;

/// Nothing is predicted, so nothing is rolled back.
pub const RETICK_MATCH_LOCKSTEP: u32 = 1;
/// An input may be seen in the very next tick.
pub const RETICK_MATCH_NO_INPUT_DELAY: u32 = 2;
/// Events come as soon as they are predicted, and again as `withdrawn` if a rollback undoes them.
/// Otherwise each comes once its tick is final.
pub const RETICK_MATCH_PREDICTED_EVENTS: u32 = 4;

/// The client is making its first connection.
pub const RETICK_LINK_CONNECTING: u32 = 1;
/// The match waits for other players.
pub const RETICK_LINK_WAITING: u32 = 2;
/// The client waits for a snapshot.
pub const RETICK_LINK_LOADING: u32 = 3;
/// The match runs.
pub const RETICK_LINK_PLAYING: u32 = 4;
/// The connection was lost, and another is being made. Inputs are kept meanwhile.
pub const RETICK_LINK_RECONNECTING: u32 = 5;
/// The player is out of the match for good.
pub const RETICK_LINK_CLOSED: u32 = 6;

/// No news is left.
pub const RETICK_NEWS_NONE: u32 = 0;
/// `player` connected, for the first time or again.
pub const RETICK_NEWS_CONNECTED: u32 = 1;
/// `player` lost the connection. Its seat is held.
pub const RETICK_NEWS_DROPPED: u32 = 2;
/// The state of `player` differed by `tick`. A relay mends that with a snapshot; peers cannot.
pub const RETICK_NEWS_DESYNC: u32 = 3;
/// The world was replaced by a snapshot of `tick`.
pub const RETICK_NEWS_LOADED: u32 = 4;
/// A snapshot or the recording failed, as `text` says. The match goes on.
pub const RETICK_NEWS_TROUBLE: u32 = 5;

const MOST_TICKS: u32 = 60;

/// How to play a match.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickMatchConfig {
    /// `sizeof` this struct.
    pub size: usize,
    /// A tick at which the simulation stops, so that all the worlds can be compared; 0 is none.
    pub last_tick: u64,
    /// Between peers, the local player's name, or null.
    pub name: *const c_char,
    /// Between peers, bytes of the game's own with which it enters.
    pub data: *const c_void,
    /// How many.
    pub data_size: usize,
    /// Between peers, the local player, from 0.
    pub player: u32,
    /// Between peers, how many play, up to 32.
    pub players: u32,
    /// The most ticks to predict, up to 60; 0 is 8.
    pub window: u32,
    /// The fewest ticks between sending an input and seeing it, up to 60; 0 is 1.
    pub input_delay: u32,
    /// `RETICK_MATCH_` bits.
    pub flags: u32,
    /// Must be 0.
    pub reserved: u32,
}

/// Where a match stands. Between peers, the measures of the connection are 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickMatchInfo {
    /// `sizeof` this struct.
    pub size: usize,
    /// The latest tick that no late input can change.
    pub settled: u64,
    /// How often the world was rolled back.
    pub rollbacks: u64,
    /// How many ticks were simulated again.
    pub resimulated: u64,
    /// How often the window kept the game from its tick.
    pub stalls: u64,
    /// Why the link is closed, or "". It is lent.
    pub reason: *const c_char,
    /// A `RETICK_LINK_`.
    pub link: u32,
    /// The present input delay, in ticks.
    pub input_delay: u32,
    /// The round trip to the relay.
    pub ping_seconds: f32,
    /// The share of recent packets that were lost, from 0 to 1.
    pub packet_loss: f32,
}

/// Something that happened to the match, outside the fight.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickNews {
    /// `sizeof` this struct.
    pub size: usize,
    /// A `RETICK_NEWS_`. Pass over one that you do not know.
    pub kind: u32,
    /// A player.
    pub player: u32,
    /// A tick.
    pub tick: u64,
    /// A cause, or "". It is lent.
    pub text: *const c_char,
}

// SAFETY: it is numbers and raw pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickMatchConfig {}
// SAFETY: it is numbers and a raw pointer after its `size`, and ends in no padding.
unsafe impl Growing for RetickMatchInfo {}
// SAFETY: it is numbers and a raw pointer after its `size`, and ends in no padding.
unsafe impl Growing for RetickNews {}

impl RetickMatchConfig {
    pub(crate) fn checked(&self) -> Outcome<(ClientConfig, Delivery)> {
        let known =
            RETICK_MATCH_LOCKSTEP | RETICK_MATCH_NO_INPUT_DELAY | RETICK_MATCH_PREDICTED_EVENTS;
        known_bits(self.flags, known, "RETICK_MATCH_")?;
        unused(self.reserved, "reserved")?;
        let ticks = |name, given, default, zero| match given {
            _ if self.flags & zero != 0 => unused(given, name).map(|()| 0),
            0 => Ok(default),
            1..=MOST_TICKS => Ok(given),
            _ => Err(Failure::argument(format!("`{name}` is at most {MOST_TICKS}, not {given}"))),
        };
        let mut config = ClientConfig::default();
        config.window = ticks("window", self.window, config.window, RETICK_MATCH_LOCKSTEP)?;
        config.input_delay = ticks(
            "input_delay",
            self.input_delay,
            config.input_delay,
            RETICK_MATCH_NO_INPUT_DELAY,
        )?;
        config.last_tick = (self.last_tick != 0).then_some(Tick(self.last_tick));
        let is_prompt = self.flags & RETICK_MATCH_PREDICTED_EVENTS != 0;
        Ok((config, if is_prompt { Delivery::Predicted } else { Delivery::Confirmed }))
    }
}

fn not_in_match() -> Failure {
    Failure::new(RETICK_ERROR_STATE, "the battle is not in a match")
}

/// Takes a battle into the match of the room that the hall's last poll found running. The battle
/// must be as it was made, with its types, systems and seams. From now on only the match changes it:
/// send inputs, call `retick_battle_advance`, and read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_match_join(
    battle: *mut RetickBattle,
    hall: *mut RetickHall,
    config: *const RetickMatchConfig,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle, `hall` is a live
    // handle, and `config` is as large as its `size` says.
    let (battle, hall, config) =
        unsafe { (battle.as_ref(), hall.as_ref(), given(config, "config")) };
    in_battle(battle, |instance| {
        let ((config, delivery), lobby) =
            (config?.checked()?, enter(&hall.ok_or_else(|| null("hall"))?.0)?);
        instance.session.check_editable()?;
        // Each client takes its world for the match's start, so a later one would begin out of sync.
        if instance.session.tick() != Tick(0) {
            let message = "the battle has been stepped; make a new one for the match";
            return Err(Failure::new(RETICK_ERROR_STATE, message));
        }
        let room = lobby.room()?;
        if !room.running {
            return Err(Failure::new(RETICK_ERROR_STATE, "the room's match has not started"));
        }
        let transport = UdpTransport::new(lobby.client.clone(), room.id);
        instance.enter_match(delivery, |battle| {
            Client::new(battle, transport, config).expect("only a frontier is streamed")
        })
    })
}

fn describe(session: &Session<Battle>) -> Option<RetickMatchInfo> {
    let of = |link, Tick(settled), stats: RollbackStats, reason: &str| RetickMatchInfo {
        link,
        settled,
        rollbacks: stats.rollbacks,
        resimulated: stats.resimulated,
        stalls: stats.stalls,
        reason: lend_text(reason),
        ..RetickMatchInfo::default()
    };
    if let Some(peer) = session.client::<Peer<Battle>>() {
        let (link, reason) = match (peer.is_out(), peer.has_started()) {
            (true, _) => (RETICK_LINK_CLOSED, "the player left, or was dropped by a peer"),
            (_, true) => (RETICK_LINK_PLAYING, ""),
            (_, false) => (RETICK_LINK_WAITING, ""),
        };
        let info = of(link, peer.rollback().settled(), peer.rollback().stats(), reason);
        return Some(RetickMatchInfo { input_delay: peer.config().input_delay, ..info });
    }
    let client = session.client::<Client<Battle>>()?;
    let (link, reason) = match client.state() {
        ClientState::Waiting => (RETICK_LINK_WAITING, None),
        ClientState::Loading => (RETICK_LINK_LOADING, None),
        ClientState::Playing => (RETICK_LINK_PLAYING, None),
        ClientState::Reconnecting => (RETICK_LINK_RECONNECTING, None),
        ClientState::Closed(reason) => (RETICK_LINK_CLOSED, Some(reason.to_string())),
        _ => (RETICK_LINK_CONNECTING, None),
    };
    let stats = client.stats();
    Some(RetickMatchInfo {
        input_delay: stats.input_delay,
        ping_seconds: stats.ping.as_secs_f32(),
        packet_loss: stats.packet_loss as f32,
        ..of(link, client.settled(), stats.rollback, &reason.unwrap_or_default())
    })
}

/// Fills `info`, whose `size` must be set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_match_info(
    battle: *mut RetickBattle,
    info: *mut RetickMatchInfo,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `info` is writable
    // for its `size`.
    let (battle, info) = unsafe { (battle.as_ref(), Blank::new(info, "info")) };
    in_battle(battle, |instance| {
        info?.fill(describe(&instance.session).ok_or_else(not_in_match)?);
        Ok(())
    })
}

fn flatten(event: ClientEvent) -> Option<RetickNews> {
    let (kind, player, tick, text) = match event {
        ClientEvent::Connected(player) => (RETICK_NEWS_CONNECTED, player.0, 0, String::new()),
        ClientEvent::Dropped(player) => (RETICK_NEWS_DROPPED, player.0, 0, String::new()),
        ClientEvent::Desync { tick, player } => {
            (RETICK_NEWS_DESYNC, player.0, tick.0, String::new())
        }
        ClientEvent::Loaded(tick) => (RETICK_NEWS_LOADED, 0, tick.0, String::new()),
        ClientEvent::LoadFailed(cause)
        | ClientEvent::SaveFailed(cause)
        | ClientEvent::RecordingFailed(cause) => (RETICK_NEWS_TROUBLE, 0, 0, cause),
        _ => return None,
    };
    Some(RetickNews { size: 0, kind, player, tick, text: lend_text(&text) })
}

fn next_news(Instance { session, news, .. }: &mut Instance) -> Outcome<RetickNews> {
    if let Some(client) = session.client_mut::<Client<Battle>>() {
        news.events.extend(client.drain_client_events());
    } else if let Some((tick, player)) =
        session.client::<Peer<Battle>>().ok_or_else(not_in_match)?.desync()
        && !std::mem::replace(&mut news.has_told_desync, true)
    {
        news.events.push_back(ClientEvent::Desync { tick, player });
    }
    let next = std::iter::from_fn(|| news.events.pop_front()).find_map(flatten);
    Ok(next.unwrap_or(RetickNews { text: c"".as_ptr(), ..RetickNews::default() }))
}

/// Takes the next news of the match, or fills `news` with `RETICK_NEWS_NONE` after the last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_match_next_news(
    battle: *mut RetickBattle,
    news: *mut RetickNews,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `news` is writable
    // for its `size`.
    let (battle, news) = unsafe { (battle.as_ref(), Blank::new(news, "news")) };
    in_battle(battle, |instance| {
        news?.fill(next_news(instance)?);
        Ok(())
    })
}

/// Gives up the seat. With a relay, go on advancing until the link is closed, 2 seconds at most; a
/// battle that is just destroyed has its seat held, as after a crash. Between peers, send a few more
/// packets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_match_leave(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |Instance { session, .. }| {
        if let Some(peer) = session.client_mut::<Peer<Battle>>() {
            return Ok(peer.drop_player(peer.config().player)?);
        }
        session.client_mut::<Client<Battle>>().map(Client::leave).ok_or_else(not_in_match)
    })
}
