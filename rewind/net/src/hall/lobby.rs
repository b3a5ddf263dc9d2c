//! One room as the hall keeps it: who has which seat.

use std::{net::SocketAddr, time::Duration};

use serde::{Deserialize, Serialize};

use super::{
    checks::refuse,
    sessions::{Notice, Place},
    tokens::{Caller, Origin},
};
use crate::{
    PlayerId, RoomId, UserId,
    api::{HallEvent, Member, Refusal, RefusalKind, Room, RuleParts, Setup},
    id::ProcessId,
    limits,
    relay::Entrant,
};

/// How many of the players who have left a match its referee is told of.
const DEPARTED_KEPT: usize = 256;
/// Spectators' seats are numbered from here, out of the players' way.
const FIRST_SPECTATOR: u32 = 1 << 31;

/// The relay that has a match.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Host {
    pub(crate) id: ProcessId,
    pub(crate) address: SocketAddr,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Refereeing {
    /// No referee has the match. The relay keeps a seat for one only if one is expected.
    Open {
        expected: bool,
    },
    By(ProcessId),
    /// Its referee has finished with it, or cannot build its game.
    Done,
}

#[derive(Debug, Serialize, Deserialize)]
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
    /// When silent members, an empty room or a match with no relay must next be looked at.
    pub(super) check_at: Option<Duration>,
    /// The pool of the searches that it was made from.
    pub(super) pool: Option<String>,
    pub(super) host: Option<Host>,
    /// Goes up with each new host. Only the host of this epoch is believed.
    pub(super) epoch: u32,
    /// Whether some host has made frames that would be missed.
    pub(super) began: bool,
    /// Until this time one hall is asking Agones for a host, and the others leave it to that one.
    pub(super) allocating_until: Duration,
    pub(super) refereeing: Refereeing,
    pub(super) departed: Vec<Member>,
    /// What the members have yet to be told.
    #[serde(skip)]
    pub(super) notices: Vec<(UserId, Notice)>,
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
            check_at: None,
            pool: None,
            host: None,
            epoch: 0,
            began: false,
            allocating_until: Duration::ZERO,
            refereeing: Refereeing::Open { expected: false },
            departed: Vec::new(),
            notices: Vec::new(),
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

    /// Where each member who is a guest logged in from.
    pub(super) fn origins(&self) -> impl Iterator<Item = Origin> {
        self.data.iter().filter_map(|(_, origin)| *origin)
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
        // Counting on would reach the referee's seat.
        if self.room.members.len() - self.players().count() < limits::ROOM_SPECTATORS as usize
            && self.next_spectator < Entrant::REFEREE.0
        {
            return Ok(());
        }
        refuse(RefusalKind::Full, format!("the room has {} spectators", limits::ROOM_SPECTATORS))
    }

    /// Seats someone on a team that has room, or with none as a spectator.
    pub(super) fn seat(&mut self, caller: Caller, team: Option<u32>, data: Vec<u8>) {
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
        self.tell(&HallEvent::Joined(member.clone()));
        self.notices.push((member.user, Notice::Place(Place::Room(self.room.id))));
        self.room.members.push(member);
        self.data.push((data, caller.origin));
        if self.room.running {
            self.spend_seats();
        }
        self.find_owner();
    }

    pub(super) fn unseat(&mut self, player: PlayerId) {
        let Some(index) = self.room.members.iter().position(|m| m.player == player) else { return };
        let member = self.room.members[index].clone();
        self.tell(&HallEvent::Left(member.clone()));
        self.room.members.remove(index);
        self.data.remove(index);
        self.notices.push((member.user, Notice::Place(Place::Nowhere)));
        if self.room.owner == Some(member.user) {
            self.room.owner = None;
            self.find_owner();
        }
        if self.room.running && !member.spectator && self.departed.len() < DEPARTED_KEPT {
            self.departed.push(Member { present: false, ..member });
        }
    }

    /// Hands a room that has lost its owner to the player who has been in it longest.
    fn find_owner(&mut self) {
        let heir = self.players().next().map(|member| member.user);
        if self.room.owner.is_none() && self.creator.is_some() && heir.is_some() {
            self.room.owner = heir;
            self.tell(&HallEvent::Changed);
        }
    }

    pub(super) fn set_present(&mut self, player: PlayerId, present: bool) {
        let changed = |member: &&mut Member| member.player == player && member.present != present;
        if let Some(member) = self.room.members.iter_mut().find(changed) {
            member.present = present;
            let event = if present { HallEvent::Returned } else { HallEvent::Dropped };
            let event = event(member.clone());
            self.tell(&event);
        }
    }

    pub(super) fn start(&mut self) {
        self.room.running = true;
        self.spend_seats();
        self.tell(&HallEvent::Started);
    }

    fn spend_seats(&mut self) {
        let teams = self.unused.len() as u32;
        for member in self.room.members.iter().filter(|member| !member.spectator) {
            let unused = &mut self.unused[(member.player.0 % teams) as usize];
            *unused = (member.player.0 + teams).max(*unused);
        }
    }

    /// Those whom the relay is to expect.
    pub(super) fn entrants(&self) -> Vec<Entrant> {
        let members = self.room.members.iter().zip(&self.data).map(|(member, (data, _))| {
            let Member { player, spectator, ref name, .. } = *member;
            Entrant { player, spectator, name: name.clone(), data: data.clone() }
        });
        members.chain(self.has_referee_seat().then(Entrant::referee)).collect()
    }

    pub(super) fn has_referee_seat(&self) -> bool {
        matches!(self.refereeing, Refereeing::Open { expected: true } | Refereeing::By(_))
    }

    pub(super) fn tell(&mut self, event: &HallEvent) {
        let users = self.room.members.iter().map(|member| member.user);
        self.notices.extend(users.map(|user| (user, Notice::Event(event.clone()))));
    }
}
