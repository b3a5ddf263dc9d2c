//! The requests about rooms.

use super::{
    Request,
    checks::{self, refuse},
    lobby::{Lobby, Refereeing},
    names,
    records::rooms_in,
    tokens::Caller,
};
use crate::{
    PlayerId, RoomId, UserId,
    api::{HallEvent, Join, NewRoom, Properties, Refusal, RefusalKind, Room},
    id, limits,
    store::StoreError,
};

impl Request<'_, '_> {
    /// One page of the public rooms, in the order of their ids.
    pub(crate) fn list(
        &self,
        game: Option<&str>,
        after: Option<RoomId>,
    ) -> Result<Vec<Room>, Refusal> {
        let (store, mut rooms) = (self.tx.store, Vec::new());
        let mut after = after.map(|id| id.to_string()).unwrap_or_default();
        // A short page means the end, so rooms that have just gone are made up for.
        while let wanted @ 1.. = limits::ROOMS_PER_PAGE - rooms.len()
            && let ids = store.range(&names::public(game), &after, wanted)?
            && let Some(last) = ids.last()
        {
            after.clone_from(last);
            let lobbies = store.peek::<Lobby>(&ids)?.into_iter().flatten();
            rooms.extend(lobbies.map(|lobby| lobby.room).filter(|room| !room.private));
        }
        Ok(rooms)
    }

    pub(crate) fn look(&mut self, user: UserId, id: RoomId) -> Result<Room, Refusal> {
        Ok(self.lobby(id)?.view(user))
    }

    pub(crate) fn create(&mut self, caller: Caller, request: NewRoom) -> Result<Room, Refusal> {
        checks::setup(&request.setup)?;
        checks::data(&request.data)?;
        request.password.iter().try_for_each(|password| checks::word("password", password))?;
        self.check_newcomer(&caller)?;
        // Else one user could take all the rooms, by creating and leaving.
        let abandoned = rooms_in(self.tx.store, &names::abandoned_by(caller.user), usize::MAX)?;
        for lobby in self.tx.get_all::<Lobby>(abandoned)?.into_iter().flatten() {
            if lobby.room.members.is_empty() {
                lobby.end(self.tx, self.now, &HallEvent::Ended)?;
            }
        }
        self.check_room_quota(caller.origin)?;
        let mut lobby = Lobby::new(RoomId(id::random()), request.setup, self.now);
        (lobby.origin, lobby.rule_parts) = (caller.origin, request.rule_parts);
        let sign = |text: String| self.hall.secret.sign("password", text.as_bytes());
        lobby.password = request.password.map(sign);
        lobby.room.private = lobby.password.is_some();
        (lobby.creator, lobby.room.owner) = (Some(caller.user), Some(caller.user));
        lobby.seat(caller, Some(0), request.data);
        self.save(&mut lobby)?;
        Ok(lobby.room)
    }

    pub(crate) fn join(&mut self, caller: Caller, id: RoomId, join: Join) -> Result<Room, Refusal> {
        checks::data(&join.data)?;
        let (user, mut lobby) = (caller.user, self.lobby(id)?);
        if lobby.member(user).is_some() {
            return Ok(lobby.view(user));
        }
        let guess = join.password.unwrap_or_default();
        let rules = lobby.room.setup.rules;
        if lobby
            .password
            .is_some_and(|p| !self.hall.secret.verify("password", guess.as_bytes(), &p))
        {
            let message = match lobby.invitation {
                Some(_) => {
                    "this match is private: give one of its players' invitation as the password"
                }
                None => "the password is missing or wrong",
            };
            return refuse(RefusalKind::Forbidden, message);
        } else if join.rules != rules {
            let mut message =
                format!("the room plays under rules {rules}, and you under {}", join.rules);
            if let Some(ours) = lobby.rule_parts.rules(rules)
                && let Some(theirs) = join.rule_parts.rules(join.rules)
            {
                message += &format!(": in yours, {}", ours.differences(&theirs).join("; "));
            }
            return refuse(RefusalKind::Rules, message);
        } else if !lobby.open && !join.spectator {
            return refuse(
                RefusalKind::Forbidden,
                "this match takes no more players, only spectators",
            );
        }
        let team = match join.spectator {
            true => lobby.check_spectators().map(|()| None)?,
            false => Some(lobby.choose_team(join.team)?),
        };
        self.check_newcomer(&caller)?;
        lobby.seat(caller, team, join.data);
        self.save(&mut lobby)?;
        Ok(lobby.view(user))
    }

    pub(crate) fn leave(&mut self, user: UserId, id: RoomId) -> Result<(), Refusal> {
        let mut lobby = self.lobby(id)?;
        lobby.unseat(seat_of(&lobby, user)?);
        lobby.occupied_at = self.now;
        // A relay would end a deserted match, but this one has none.
        if lobby.room.running && lobby.host.is_none() && lobby.players().next().is_none() {
            return Ok(lobby.end(self.tx, self.now, &HallEvent::Ended)?);
        }
        Ok(self.save(&mut lobby)?)
    }

    pub(crate) fn set_properties(
        &mut self,
        user: UserId,
        id: RoomId,
        properties: Properties,
    ) -> Result<Room, Refusal> {
        checks::properties("properties", &properties)?;
        let mut lobby = self.unstarted(user, id)?;
        lobby.room.setup.properties = properties;
        lobby.tell(&HallEvent::Changed);
        self.save(&mut lobby)?;
        Ok(lobby.view(user))
    }

    pub(crate) fn start(&mut self, user: UserId, id: RoomId) -> Result<Room, Refusal> {
        let mut lobby = self.unstarted(user, id)?;
        self.start_match(&mut lobby)?;
        Ok(lobby.view(user))
    }

    /// The match is given to a relay when its first ticket is asked for.
    pub(super) fn start_match(&mut self, lobby: &mut Lobby) -> Result<(), StoreError> {
        let referees = self.tx.store.range(&names::free_referees(&lobby.room.setup.game), "", 1)?;
        lobby.refereeing = Refereeing::Open { expected: !referees.is_empty() };
        lobby.check_at = None;
        lobby.start();
        self.save(lobby)
    }

    pub(crate) fn dismiss(&mut self, user: UserId, id: RoomId) -> Result<(), Refusal> {
        Ok(self.owned(user, id)?.end(self.tx, self.now, &HallEvent::Dismissed)?)
    }

    pub(super) fn lobby(&mut self, id: RoomId) -> Result<Lobby, Refusal> {
        let missing = || refuse(RefusalKind::NotFound, format!("there is no room {id}"));
        self.tx.get(id)?.map_or_else(missing, Ok)
    }

    fn owned(&mut self, user: UserId, id: RoomId) -> Result<Lobby, Refusal> {
        match self.lobby(id)? {
            lobby if lobby.room.owner == Some(user) => Ok(lobby),
            _ => refuse(RefusalKind::Forbidden, "only the room's owner may do that"),
        }
    }

    fn unstarted(&mut self, user: UserId, id: RoomId) -> Result<Lobby, Refusal> {
        match self.owned(user, id)? {
            lobby if !lobby.room.running => Ok(lobby),
            _ => refuse(RefusalKind::Conflict, "the match has already started"),
        }
    }
}

pub(super) fn seat_of(lobby: &Lobby, user: UserId) -> Result<PlayerId, Refusal> {
    match lobby.member(user) {
        Some(member) => Ok(member.player),
        None => {
            refuse(RefusalKind::Forbidden, format!("you have no seat in room {}", lobby.room.id))
        }
    }
}
