//! Tickets, and with them the choice of a relay.
//!
//! A match gets a relay when a ticket is asked for and it has none that lives. Each choice raises
//! the room's epoch in the same commit, so two halls cannot both move it.

use std::time::Duration;

use super::{
    Hall, Host, Request,
    checks::{put_off, refuse},
    directory::Announcement,
    lobby::Lobby,
    names,
    rooms::seat_of,
};
use crate::{
    PlayerId, RoomId, UserId,
    api::{Refusal, RefusalKind, Ticket},
    lock,
    store::StoreError,
    transport::{Pass, TicketOffice},
};

/// How long the other halls leave a room to the one that is asking the allocator.
const ALLOCATION_TIME: Duration = Duration::from_secs(2);

/// Asks for a game server with room for one more match, and returns its name.
pub(crate) type Allocate = Box<dyn Fn() -> Result<String, String> + Send + Sync>;

/// Where a hall gets its relays.
#[cfg_attr(not(feature = "cluster"), allow(dead_code))]
pub(crate) enum Relays {
    /// The one in its own process, which lives as long as it does.
    Own(Host),
    /// Those that announce themselves in the store.
    Announced,
    /// Those among them that an allocator chooses.
    Allocated(Allocate),
}

/// Finds out whose ticket it is to be, or refuses it.
pub(super) type Seat<'a> = &'a dyn Fn(&Lobby) -> Result<PlayerId, Refusal>;

impl Hall {
    pub(crate) fn ticket(
        &self,
        now: Duration,
        user: UserId,
        id: RoomId,
    ) -> Result<Ticket, Refusal> {
        let seat = |lobby: &Lobby| seat_of(lobby, user);
        // The second step is apart so that a request that is put off still counts.
        match self.serve(now, user, |request| request.ticket(id, &seat))? {
            Some(ticket) => Ok(ticket),
            None => self.place(now, id, &seat),
        }
    }

    /// Gives a room a relay, unless another hall just has.
    pub(super) fn place(&self, now: Duration, id: RoomId, seat: Seat) -> Result<Ticket, Refusal> {
        let mut allocation = None;
        if let Relays::Allocated(allocate) = &self.relays {
            if let Some(ticket) = self.transact(now, |request| request.claim(id, seat))? {
                return Ok(ticket);
            }
            let answer = allocate();
            allocation = Some(
                answer.inspect_err(|error| tracing::warn!(error, "no relay was allocated")).ok(),
            );
        }
        let (ticket, placed) = self.transact(now, |request| {
            if let Some(ticket) = request.ticket(id, seat)? {
                return Ok((ticket, None));
            }
            let mut lobby = request.lobby(id)?;
            let Some(host) = request.choose(&lobby, allocation.as_ref())? else {
                return put_off("no relay has room for the match");
            };
            (lobby.host, lobby.epoch) = (Some(host), lobby.epoch + 1);
            lobby.allocating_until = Duration::ZERO;
            request.save(&mut lobby)?;
            Ok((request.issue(&lobby, host, seat(&lobby)?), Some((host, lobby.room.members.len()))))
        })?;
        if let Some((host, players)) = placed {
            lock(&self.directory).note_placement(host.id, players);
            if ticket.epoch > 1 {
                tracing::info!(room = %id, relay = %host.address, epoch = ticket.epoch, "moved a match");
            }
        }
        Ok(ticket)
    }
}

impl Request<'_, '_> {
    /// `None` if the room needs a relay first.
    pub(super) fn ticket(&mut self, id: RoomId, seat: Seat) -> Result<Option<Ticket>, Refusal> {
        let lobby = self.lobby(id)?;
        let player = seat(&lobby)?;
        if !lobby.room.running {
            return refuse(RefusalKind::Conflict, "the match has not started");
        }
        let Some(host) = lobby.host else { return Ok(None) };
        let is_lost = match self.hall.relays {
            Relays::Own(_) => Some(false),
            _ => lock(&self.hall.directory).is_lost(self.now, host.id),
        };
        let is_lost = match is_lost {
            Some(is_lost) => is_lost,
            None => self.tx.store.peek_one::<Announcement>(host.id)?.is_none(),
        };
        Ok((!is_lost).then(|| self.issue(&lobby, host, player)))
    }

    fn issue(&self, lobby: &Lobby, host: Host, player: PlayerId) -> Ticket {
        let pass = Pass { room: lobby.room.id, player, epoch: lobby.epoch };
        TicketOffice::new(self.hall.secret.clone(), host.address).issue(self.now, pass)
    }

    /// Takes the turn to ask the allocator, unless the room has a relay by now.
    fn claim(&mut self, id: RoomId, seat: Seat) -> Result<Option<Ticket>, Refusal> {
        let (ticket, mut lobby) = (self.ticket(id, seat)?, self.lobby(id)?);
        if ticket.is_none() {
            if self.now < lobby.allocating_until {
                return put_off("a relay is being found for the match");
            }
            lobby.allocating_until = self.now + ALLOCATION_TIME;
            self.save(&mut lobby)?;
        }
        Ok(ticket)
    }

    /// `allocation` is the allocator's answer, if one was asked.
    fn choose(
        &mut self,
        lobby: &Lobby,
        allocation: Option<&Option<String>>,
    ) -> Result<Option<Host>, StoreError> {
        let mut candidates = match (&self.hall.relays, allocation) {
            (Relays::Own(host), _) => return Ok(Some(*host)),
            // A match that is under way does not wait for the allocator to recover.
            (_, Some(None)) if lobby.epoch == 0 => return Ok(None),
            _ => lock(&self.hall.directory).candidates(),
        };
        // The allocator may name a relay that it does not yet know to be dead. Then another will do.
        if let Some(name @ Some(_)) = allocation {
            candidates.sort_by_key(|relay| relay.name != *name);
        }
        let players = lobby.room.members.len();
        for Announcement { host, max_rooms, max_players, .. } in candidates {
            let latest = self.tx.store.peek_one::<Announcement>(host.id)?;
            if latest.is_some_and(|latest| !latest.is_draining)
                && self.tx.has_room(&names::rooms_at(host.id), 1, max_rooms)?
                && self.tx.has_room(&names::seats_at(host.id), players, max_players)?
            {
                return Ok(Some(host));
            }
        }
        Ok(None)
    }
}
