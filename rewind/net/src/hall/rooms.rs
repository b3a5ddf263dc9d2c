//! The requests about rooms.

use super::{
    Hall,
    checks::{self, refuse},
    lobby::Lobby,
    tokens::{Caller, Origin},
};
use crate::{
    Reason, RoomId, UserId,
    api::{HallEvent, Join, NewRoom, Properties, Refusal, RefusalKind, Room, Setup},
    limits,
    relay::{Match, Order},
    transport::Pass,
};

impl Hall {
    /// One page of the public rooms, in the order of their ids.
    pub(crate) fn list(&self, game: Option<&str>, after: Option<RoomId>) -> Vec<Room> {
        (self.lobbies.values().map(|lobby| &lobby.room))
            .filter(|room| !room.private && Some(room.id) > after)
            .filter(|room| game.is_none_or(|game| game == room.setup.game))
            .take(limits::ROOMS_PER_PAGE)
            .cloned()
            .collect()
    }

    pub(crate) fn look(&self, user: UserId, id: RoomId) -> Result<Room, Refusal> {
        Ok(self.lobby(id)?.view(user))
    }

    pub(crate) fn create(&mut self, caller: Caller, request: NewRoom) -> Result<Room, Refusal> {
        checks::setup(&request.setup)?;
        checks::data(&request.data)?;
        request.password.iter().try_for_each(|password| checks::word("password", password))?;
        self.check_newcomer(&caller)?;
        // Else one user could take all the rooms, by creating and leaving.
        self.lobbies.retain(|_, l| !l.room.members.is_empty() || l.creator != Some(caller.user));
        self.check_room_quota(caller.origin)?;
        let mut lobby = self.new_lobby(request.setup, caller.origin);
        lobby.rule_parts = request.rule_parts;
        lobby.password = request.password.map(|text| self.secret.sign("password", text.as_bytes()));
        lobby.room.private = lobby.password.is_some();
        (lobby.creator, lobby.room.owner) = (Some(caller.user), Some(caller.user));
        lobby.seat(&mut self.sessions, caller, Some(0), request.data);
        Ok(self.lobbies.entry(lobby.room.id).or_insert(lobby).room.clone())
    }

    pub(super) fn new_lobby(&self, setup: Setup, origin: Option<Origin>) -> Lobby {
        let id = RoomId(u64::from_le_bytes(renetcode::generate_random_bytes()));
        let mut lobby = Lobby::new(id, setup, self.now);
        lobby.origin = origin;
        lobby
    }

    pub(crate) fn join(&mut self, caller: Caller, id: RoomId, join: Join) -> Result<Room, Refusal> {
        checks::data(&join.data)?;
        let (user, lobby) = (caller.user, self.lobby(id)?);
        if lobby.member(user).is_some() {
            return Ok(lobby.view(user));
        }
        let guess = join.password.unwrap_or_default();
        let rules = lobby.room.setup.rules;
        if lobby.password.is_some_and(|p| !self.secret.verify("password", guess.as_bytes(), &p)) {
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
        self.seat(id, caller, team, join.data);
        self.look(user, id)
    }

    pub(super) fn seat(&mut self, id: RoomId, caller: Caller, team: Option<u32>, data: Vec<u8>) {
        let Some(lobby) = self.lobbies.get_mut(&id) else { return };
        let entrant = lobby.seat(&mut self.sessions, caller, team, data);
        lobby.find_owner(&mut self.sessions);
        self.orders.extend(lobby.room.running.then_some(Order::Admit(id, entrant)));
    }

    pub(crate) fn leave(&mut self, user: UserId, id: RoomId) -> Result<(), Refusal> {
        let player = self.seat_of(user, id)?.player;
        if let Some(lobby) = self.lobbies.get_mut(&id) {
            lobby.unseat(&mut self.sessions, player);
            lobby.occupied_at = self.now;
            self.orders.extend(lobby.room.running.then_some(Order::Remove(id, player)));
        }
        Ok(())
    }

    pub(crate) fn set_properties(
        &mut self,
        user: UserId,
        id: RoomId,
        properties: Properties,
    ) -> Result<Room, Refusal> {
        checks::properties("properties", &properties)?;
        self.check_unstarted(user, id)?;
        if let Some(lobby) = self.lobbies.get_mut(&id) {
            lobby.room.setup.properties = properties;
            lobby.tell(&mut self.sessions, &HallEvent::Changed);
        }
        self.look(user, id)
    }

    pub(crate) fn start(&mut self, user: UserId, id: RoomId) -> Result<Room, Refusal> {
        self.check_unstarted(user, id)?;
        self.start_match(id);
        self.look(user, id)
    }

    pub(super) fn start_match(&mut self, id: RoomId) {
        let Some(lobby) = self.lobbies.get_mut(&id) else { return };
        let mut terms = Match::new(lobby.room.setup.rules, lobby.room.setup.tick_rate);
        terms.properties = lobby.room.setup.properties.clone();
        self.orders.push(Order::Open(id, terms, lobby.start(&mut self.sessions)));
    }

    pub(crate) fn dismiss(&mut self, user: UserId, id: RoomId) -> Result<(), Refusal> {
        let running = self.owned(user, id)?.running;
        self.orders.extend(running.then_some(Order::Close(id, Reason::Dismissed)));
        self.end_room(id, &HallEvent::Dismissed);
        Ok(())
    }

    /// What a ticket for this user is to say.
    pub(crate) fn pass(&self, user: UserId, id: RoomId) -> Result<Pass, Refusal> {
        let pass = self.seat_of(user, id)?;
        match self.lobby(id)?.room.running {
            true => Ok(pass),
            false => refuse(RefusalKind::Conflict, "the match has not started"),
        }
    }

    fn lobby(&self, id: RoomId) -> Result<&Lobby, Refusal> {
        let missing = || refuse(RefusalKind::NotFound, format!("there is no room {id}"));
        self.lobbies.get(&id).map_or_else(missing, Ok)
    }

    fn seat_of(&self, user: UserId, id: RoomId) -> Result<Pass, Refusal> {
        match self.lobby(id)?.member(user) {
            Some(member) => Ok(Pass::new(id, member.player)),
            None => refuse(RefusalKind::Forbidden, format!("you have no seat in room {id}")),
        }
    }

    fn owned(&self, user: UserId, id: RoomId) -> Result<&Room, Refusal> {
        match &self.lobby(id)?.room {
            room if room.owner == Some(user) => Ok(room),
            _ => refuse(RefusalKind::Forbidden, "only the room's owner may do that"),
        }
    }

    fn check_unstarted(&self, user: UserId, id: RoomId) -> Result<(), Refusal> {
        match self.owned(user, id)?.running {
            true => refuse(RefusalKind::Conflict, "the match has already started"),
            false => Ok(()),
        }
    }
}
