//! One room as the hall keeps it: who has which seat.

use std::time::Duration;

use super::{
    checks::refuse,
    sessions::Sessions,
    tokens::{Caller, Origin},
};
use crate::{
    PlayerId, RoomId, UserId,
    api::{HallEvent, Member, Refusal, RefusalKind, Room, RuleParts, Setup},
    limits,
    relay::Entrant,
};

/// Spectators' seats are numbered from here, out of the players' way.
const FIRST_SPECTATOR: u32 = 1 << 31;

#[derive(Debug)]
pub(super) struct Lobby {
    pub(super) room: Room,
    /// Each member's data and origin, in the order of `room.members`.
    data: Vec<(Vec<u8>, Option<Origin>)>,
    /// The signature of the password.
    pub(super) password: Option<[u8; 32]>,
    /// The password itself, if the hall made it up.
    pub(super) invitation: Option<String>,
    pub(super) rule_parts: RuleParts,
    /// The address whose quota the room counts against.
    pub(super) origin: Option<Origin>,
    /// Whether more players may come in.
    pub(super) open: bool,
    /// Nobody, if it was made by matching, which may then fill it.
    pub(super) creator: Option<UserId>,
    pub(super) occupied_at: Duration,
    /// The lowest seat that the match has never seen on each team, since the game may remember one.
    unused: Vec<u32>,
    next_spectator: u32,
}

impl Lobby {
    pub(super) fn new(id: RoomId, setup: Setup, now: Duration) -> Self {
        Self {
            unused: (0..setup.teams.max(1)).collect(),
            room: Room {
                id,
                setup,
                owner: None,
                private: false,
                invitation: None,
                running: false,
                members: vec![],
            },
            data: Vec::new(),
            password: None,
            invitation: None,
            rule_parts: RuleParts::default(),
            origin: None,
            open: true,
            creator: None,
            occupied_at: now,
            next_spectator: FIRST_SPECTATOR,
        }
    }

    pub(super) fn member(&self, user: UserId) -> Option<&Member> {
        self.room.members.iter().find(|member| member.user == user)
    }

    /// The room as this user may see it.
    pub(super) fn view(&self, user: UserId) -> Room {
        let mut room = self.room.clone();
        match self.member(user) {
            Some(member) if !member.spectator => room.invitation = self.invitation.clone(),
            None if room.private => {
                room.owner = None;
                room.members.clear();
                room.setup.properties.clear();
            }
            _ => {}
        }
        room
    }

    pub(super) fn members_from(&self, origin: Origin) -> usize {
        self.data.iter().filter(|(_, from)| *from == Some(origin)).count()
    }

    pub(super) fn players(&self) -> impl Iterator<Item = &Member> {
        self.room.members.iter().filter(|member| !member.spectator)
    }

    /// The free seats on each team. A free-for-all counts as one team.
    pub(super) fn free_seats(&self) -> Vec<u32> {
        let mut free =
            vec![self.room.setup.max_players / self.unused.len() as u32; self.unused.len()];
        self.players().for_each(|member| free[member.team.unwrap_or(0) as usize] -= 1);
        free
    }

    pub(super) fn choose_team(&self, wanted: Option<u32>) -> Result<u32, Refusal> {
        let free = self.free_seats();
        let smallest = (0..free.len() as u32).rev().max_by_key(|&team| free[team as usize]);
        let team = wanted.or(smallest).unwrap_or(0);
        match free.get(team as usize) {
            None => refuse(RefusalKind::Invalid, format!("the room has no team {team}")),
            Some(0) if free.iter().any(|&seats| seats > 0) => {
                refuse(RefusalKind::Full, format!("team {team} is full"))
            }
            Some(0) => refuse(RefusalKind::Full, "the room is full"),
            Some(_) => Ok(team),
        }
    }

    pub(super) fn check_spectators(&self) -> Result<(), Refusal> {
        if self.room.members.len() - self.players().count() < limits::ROOM_SPECTATORS as usize {
            return Ok(());
        }
        refuse(RefusalKind::Full, format!("the room has {} spectators", limits::ROOM_SPECTATORS))
    }

    /// Seats someone on a team that has room, or with none as a spectator.
    pub(super) fn seat(
        &mut self,
        sessions: &mut Sessions,
        caller: Caller,
        team: Option<u32>,
        data: Vec<u8>,
    ) -> Entrant {
        let mut seat = team.map_or(self.next_spectator, |team| self.unused[team as usize]);
        while self.players().any(|member| member.player.0 == seat) {
            seat += self.unused.len() as u32;
        }
        self.next_spectator += u32::from(team.is_none());
        let member = Member {
            user: caller.user,
            name: caller.name,
            player: PlayerId(seat),
            team: team.filter(|_| self.room.setup.teams > 0),
            spectator: team.is_none(),
            present: true,
        };
        self.tell(sessions, &HallEvent::Joined(member.clone()));
        sessions.set_room(member.user, Some(self.room.id));
        self.room.members.push(member);
        self.data.push((data, caller.origin));
        if self.room.running {
            self.spend_seats();
        }
        self.entrant(self.data.len() - 1)
    }

    pub(super) fn unseat(&mut self, sessions: &mut Sessions, player: PlayerId) {
        let Some(index) = self.room.members.iter().position(|m| m.player == player) else { return };
        let member = self.room.members[index].clone();
        self.tell(sessions, &HallEvent::Left(member.clone()));
        self.room.members.remove(index);
        self.data.remove(index);
        sessions.set_room(member.user, None);
        if self.room.owner == Some(member.user) {
            self.room.owner = None;
            self.find_owner(sessions);
        }
    }

    /// Hands a room that has lost its owner to the player who has been in it longest.
    pub(super) fn find_owner(&mut self, sessions: &mut Sessions) {
        let heir = self.players().next().map(|member| member.user);
        if self.room.owner.is_none() && self.creator.is_some() && heir.is_some() {
            self.room.owner = heir;
            self.tell(sessions, &HallEvent::Changed);
        }
    }

    pub(super) fn set_present(&mut self, sessions: &mut Sessions, player: PlayerId, present: bool) {
        let changed = |member: &&mut Member| member.player == player && member.present != present;
        if let Some(member) = self.room.members.iter_mut().find(changed) {
            member.present = present;
            let event = if present { HallEvent::Returned } else { HallEvent::Dropped };
            let event = event(member.clone());
            self.tell(sessions, &event);
        }
    }

    /// Marks the room as running, and lists those whom the relay is to expect.
    pub(super) fn start(&mut self, sessions: &mut Sessions) -> Vec<Entrant> {
        self.room.running = true;
        self.spend_seats();
        self.tell(sessions, &HallEvent::Started);
        (0..self.data.len()).map(|index| self.entrant(index)).collect()
    }

    fn spend_seats(&mut self) {
        let teams = self.unused.len() as u32;
        for member in self.room.members.iter().filter(|member| !member.spectator) {
            let unused = &mut self.unused[(member.player.0 % teams) as usize];
            *unused = (member.player.0 + teams).max(*unused);
        }
    }

    fn entrant(&self, index: usize) -> Entrant {
        let Member { player, spectator, ref name, .. } = self.room.members[index];
        Entrant { player, spectator, name: name.clone(), data: self.data[index].0.clone() }
    }

    pub(super) fn tell(&self, sessions: &mut Sessions, event: &HallEvent) {
        self.room.members.iter().for_each(|member| sessions.tell(member.user, event));
    }
}
