//! The requests about rooms.

use super::{
    Hall,
    checks::{self, refuse},
    lobby::Lobby,
    tokens::Caller,
};
use crate::{
    Reason, RoomId, UserId,
    api::{HallEvent, Join, NewRoom, Properties, Refusal, RefusalKind, Room, Setup},
    relay::{Match, Order},
    transport::Pass,
};

impl Hall {
    pub(crate) fn list(&self, game: Option<&str>) -> Vec<Room> {
        let rooms = self.lobbies.values().map(|lobby| &lobby.room).filter(|room| !room.private);
        rooms.filter(|room| game.is_none_or(|game| game == room.setup.game)).cloned().collect()
    }

    pub(crate) fn look(&self, user: UserId, id: RoomId) -> Result<Room, Refusal> {
        let lobby = self.lobby(id)?;
        let mut room = lobby.room.clone();
        if room.private && lobby.member(user).is_none() {
            (room.owner, room.members, room.setup.properties) =
                (None, Vec::new(), Properties::new());
        }
        Ok(room)
    }

    pub(crate) fn create(&mut self, caller: Caller, request: NewRoom) -> Result<Room, Refusal> {
        checks::setup(&request.setup)?;
        checks::data(&request.data)?;
        request.password.iter().try_for_each(|password| checks::word("password", password))?;
        self.check_newcomer(caller.user)?;
        // Else one user could take all the rooms, by creating and leaving.
        self.lobbies.retain(|_, l| !l.room.members.is_empty() || l.creator != Some(caller.user));
        let mut lobby = self.new_lobby(request.setup)?;
        lobby.password = request.password.map(|text| self.secret.sign("password", text.as_bytes()));
        lobby.room.private = lobby.password.is_some();
        (lobby.creator, lobby.room.owner) = (Some(caller.user), Some(caller.user));
        lobby.seat(&mut self.visitors, caller, Some(0), request.data);
        Ok(self.lobbies.entry(lobby.room.id).or_insert(lobby).room.clone())
    }

    pub(super) fn new_lobby(&self, setup: Setup) -> Result<Lobby, Refusal> {
        let limit = self.config.max_rooms;
        if self.lobbies.len() >= limit {
            return refuse(
                RefusalKind::Unavailable,
                format!("the server is at its limit of {limit} rooms"),
            );
        }
        let id = RoomId(u64::from_le_bytes(renetcode::generate_random_bytes()));
        Ok(Lobby::new(id, setup, self.now))
    }

    pub(crate) fn join(&mut self, caller: Caller, id: RoomId, join: Join) -> Result<Room, Refusal> {
        checks::data(&join.data)?;
        let (user, lobby) = (caller.user, self.lobby(id)?);
        if lobby.member(user).is_some() {
            return Ok(lobby.room.clone());
        }
        let guess = join.password.unwrap_or_default();
        let rules = lobby.room.setup.rules;
        if lobby.password.is_some_and(|p| !self.secret.verify("password", guess.as_bytes(), &p)) {
            return refuse(RefusalKind::Forbidden, "the password is missing or wrong");
        } else if join.rules != rules {
            let message =
                format!("the room plays under rules {rules}, and you under {}", join.rules);
            return refuse(RefusalKind::Rules, message);
        } else if !lobby.open && !join.spectator {
            return refuse(
                RefusalKind::Forbidden,
                "this match takes no more players, only spectators",
            );
        }
        let team = match join.spectator {
            true => lobby.check_gallery().map(|()| None)?,
            false => Some(lobby.choose_team(join.team)?),
        };
        self.check_newcomer(user)?;
        self.seat(id, caller, team, join.data);
        self.look(user, id)
    }

    pub(super) fn seat(&mut self, id: RoomId, caller: Caller, team: Option<u32>, data: Vec<u8>) {
        let Some(lobby) = self.lobbies.get_mut(&id) else { return };
        let entrant = lobby.seat(&mut self.visitors, caller, team, data);
        lobby.find_owner(&mut self.visitors);
        self.orders.extend(lobby.room.running.then_some(Order::Admit(id, entrant)));
    }

    pub(crate) fn leave(&mut self, user: UserId, id: RoomId) -> Result<(), Refusal> {
        let player = self.seat_of(user, id)?.player;
        if let Some(lobby) = self.lobbies.get_mut(&id) {
            lobby.unseat(&mut self.visitors, player);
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
            lobby.tell(&mut self.visitors, &HallEvent::Changed);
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
        self.orders.push(Order::Open(id, terms, lobby.start(&mut self.visitors)));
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
