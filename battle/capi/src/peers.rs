//! Rollback between peers, over a transport of the game's own.

use std::ffi::c_void;

use retick_battle::Battle;
use retick_rewind::{Peer, PeerConfig, PlayerId};

use crate::arguments::{Out, bytes, given, optional_text};
use crate::hall::check_seats;
use crate::handles::{RetickBattle, in_battle};
use crate::instance::Instance;
use crate::matches::RetickMatchConfig;
use crate::status::*;

fn peer(instance: &mut Instance) -> Outcome<&mut Peer<Battle>> {
    let outside = || Failure::new(RETICK_ERROR_STATE, "the battle is not in a match of peers");
    instance.session.client_mut().ok_or_else(outside)
}

/// Takes a battle into a match with no relay. It must be in the same state on every peer. In each
/// frame, pass on what has arrived, advance, and send the packet to every other peer. The match
/// starts once all have been heard, and each player enters in its first tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_peer_start(
    battle: *mut RetickBattle,
    config: *const RetickMatchConfig,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `config` is as
    // large as its `size` says.
    let (battle, given) = unsafe { (battle.as_ref(), given(config, "config")) };
    in_battle(battle, |instance| {
        let given = given?;
        let (shared, delivery) = given.checked()?;
        let mut config = PeerConfig::new(PlayerId(given.player), given.players);
        (config.window, config.input_delay) = (shared.window, shared.input_delay);
        config.last_tick = shared.last_tick;
        // SAFETY: the name is null or ends in a NUL, and the data is null or as long as it says.
        unsafe {
            config.name = optional_text(given.name, "name")?.unwrap_or("").to_owned();
            config.data = bytes(given.data, given.data_size, "data")?.to_vec();
        }
        config.check()?;
        check_seats(instance.session.game(), config.players)?;
        instance.enter_match(delivery, |battle| Peer::new(battle, config).expect("it was checked"))
    })
}

/// Gives what to send to every other peer. It stands in for all the packets before it, so any may be
/// lost, doubled or overtaken. The bytes last until the next call of this function on the battle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_peer_packet(
    battle: *mut RetickBattle,
    data: *mut *const c_void,
    data_size: *mut usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle, `data` is writable,
    // and `data_size` is writable.
    let (battle, data, size) =
        unsafe { (battle.as_ref(), Out::new(data, "data"), Out::new(data_size, "data_size")) };
    in_battle(battle, |instance| {
        let (data, size) = (data?, size?);
        instance.packet = peer(instance)?.packet();
        data.set(instance.packet.as_ptr().cast());
        size.set(instance.packet.len());
        Ok(())
    })
}

/// Takes another peer's packet. One that is damaged, or from a peer with other rules or another
/// start, gives `RETICK_ERROR_DATA`. It is not authenticated: that is the transport's job.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_peer_receive(
    battle: *mut RetickBattle,
    data: *const c_void,
    data_size: usize,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `data` holds
    // `data_size` bytes.
    let (battle, packet) = unsafe { (battle.as_ref(), bytes(data, data_size, "data")) };
    in_battle(battle, |instance| Ok(peer(instance)?.receive(packet?)?))
}

/// Goes on without a player whose connection is lost. Until then the match waits for it. The other
/// peers follow, and all have it leave in the same tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_peer_drop(battle: *mut RetickBattle, player: u32) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        Ok(peer(instance)?.drop_player(PlayerId(player))?)
    })
}
