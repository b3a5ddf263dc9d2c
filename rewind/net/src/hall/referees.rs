//! Sharing the running matches among the referees. Only a caller with the secret gets here.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    Hall, Request,
    checks::{self, refuse},
    due,
    lobby::{Lobby, Refereeing},
    names,
    records::{Ending, rooms_in},
};
use crate::{
    PlayerId, RoomId,
    api::{RefereeCall, Refusal, RefusalKind, Room, Ticket},
    id::ProcessId,
    limits,
    relay::Entrant,
    store::{Derived, Record},
};

/// A referee that has not called for this long loses its matches to the others.
const LEASE: Duration = Duration::from_secs(6);

#[derive(Serialize, Deserialize)]
struct Lease {
    referee: ProcessId,
    game: String,
    is_free: bool,
    until: Duration,
}

impl Record for Lease {
    const KIND: &str = "referee";

    fn derive(&self, into: &mut Derived) {
        due::schedule::<Self>(into, self.referee, self.until);
        if self.is_free {
            into.list(names::free_referees(&self.game), self.referee);
        }
    }
}

impl Hall {
    /// Renews a referee's lease, gives it more matches, and lists those that it does not follow yet.
    pub(crate) fn assign(
        &self,
        now: Duration,
        referee: ProcessId,
        call: RefereeCall,
    ) -> Result<Vec<Room>, Refusal> {
        checks::label("game", &call.game)?;
        checks::range("max_matches", call.max_matches.into(), 0, limits::REFEREE_MATCHES.into())?;
        let mut rooms = rooms_in(&self.store, &names::refereed_by(referee), usize::MAX)?;
        let unknown = rooms.iter().filter(|id| !call.rooms.contains(id)).count();
        let free = (call.max_matches as usize).saturating_sub(call.rooms.len() + unknown);
        let open = rooms_in(&self.store, &names::unrefereed(&call.game), free)?;
        let lease =
            Lease { referee, game: call.game, is_free: open.len() < free, until: now + LEASE };
        self.transact(now, |request| Ok(request.tx.put(referee, &lease)?))?;
        for id in open {
            let is_open = |state| matches!(state, Refereeing::Open { .. });
            self.transact(now, |request| request.pass_on(id, is_open, Refereeing::By(referee)))?;
            rooms.push(id);
        }
        rooms.retain(|id| !call.rooms.contains(id));
        let lobbies = self.store.peek::<Lobby>(rooms)?.into_iter().flatten();
        Ok(lobbies.filter(|lobby| seat(lobby, referee).is_ok()).map(roster).collect())
    }

    /// Refuses a referee who has lost the match, or who followed it in an `epoch` that is past,
    /// even if the room has ended since. The result is then not that referee's to give.
    pub(crate) fn look_as_referee(
        &self,
        now: Duration,
        referee: ProcessId,
        id: RoomId,
        epoch: Option<u32>,
    ) -> Result<Room, Refusal> {
        let check_epoch = |latest| match epoch.is_none_or(|epoch| epoch == latest) {
            true => Ok(()),
            false => refuse(RefusalKind::Forbidden, "the match has moved since that epoch"),
        };
        self.transact(now, |request| match request.lobby(id) {
            Ok(lobby) => {
                seat(&lobby, referee).and(check_epoch(lobby.epoch)).map(|()| roster(lobby))
            }
            Err(missing) => match request.tx.get::<Ending>(id)? {
                Some(Ending { refereeing: Refereeing::Open { .. }, epoch, .. }) => {
                    check_epoch(epoch)
                }
                Some(ending) if ending.refereeing == Refereeing::By(referee) => {
                    check_epoch(ending.epoch)
                }
                Some(_) => refuse(RefusalKind::Forbidden, "the match was not this referee's"),
                None => Ok(()),
            }
            .and(Err(missing)),
        })
    }

    pub(crate) fn referee_ticket(
        &self,
        now: Duration,
        referee: ProcessId,
        id: RoomId,
    ) -> Result<Ticket, Refusal> {
        let seat = |lobby: &Lobby| seat(lobby, referee);
        match self.transact(now, |request| request.ticket(id, &seat))? {
            Some(ticket) => Ok(ticket),
            None => self.place(now, id, &seat),
        }
    }

    /// Notes that a match needs no referee any more.
    pub(crate) fn sign_off(
        &self,
        now: Duration,
        referee: ProcessId,
        id: RoomId,
    ) -> Result<(), Refusal> {
        let is_own = |state| state == Refereeing::By(referee);
        self.transact(now, |request| request.pass_on(id, is_own, Refereeing::Done))
    }

    pub(super) fn release_referees(&self, now: Duration) -> Result<(), Refusal> {
        for id in due::find::<Lease>(&self.store, now)? {
            let Ok(referee) = id.parse() else { continue };
            let is_own = |state| state == Refereeing::By(referee);
            for id in rooms_in(&self.store, &names::refereed_by(referee), usize::MAX)? {
                let open = Refereeing::Open { expected: true };
                self.transact(now, |request| request.pass_on(id, is_own, open))?;
            }
        }
        Ok(due::expire(&self.store, now, |lease: &Lease| Some(lease.until))?)
    }
}

impl Request<'_, '_> {
    /// Changes who referees a match, if it is still there and `from` holds.
    fn pass_on(
        &mut self,
        id: RoomId,
        from: impl Fn(Refereeing) -> bool,
        to: Refereeing,
    ) -> Result<(), Refusal> {
        if let Some(mut lobby) = self.tx.get::<Lobby>(id)?.filter(|lobby| from(lobby.refereeing)) {
            lobby.refereeing = to;
            self.save(&mut lobby)?;
        }
        Ok(())
    }
}

fn seat(lobby: &Lobby, referee: ProcessId) -> Result<PlayerId, Refusal> {
    match lobby.refereeing == Refereeing::By(referee) {
        true => Ok(Entrant::REFEREE),
        false => refuse(RefusalKind::Forbidden, "the match is not this referee's"),
    }
}

/// The room with all who have played in it, even those who have left.
fn roster(lobby: Lobby) -> Room {
    let mut room = lobby.room;
    room.members.retain(|member| !member.spectator);
    room.members.extend(lobby.departed);
    room.members.sort_by_key(|member| member.player.0);
    room
}
