//! A relay's dealings with the store. It turns the rooms that halls have given the relay into
//! orders, and the relay's reports into changes to those rooms.
//!
//! It compares what is with what should be, so it misses nothing in an outage of the store.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    time::Duration,
};

pub(crate) use super::directory::Announcement;
use super::{lobby::Lobby, names, records, records::Ending};
use crate::{
    PlayerId, Reason, RoomId,
    api::HallEvent,
    relay::{Entrant, Handover, Match, Order, Report},
    store::{Store, StoreError, Transaction},
};

const HEARTBEAT: Duration = Duration::from_millis(500);
/// While the store is down, news of who is connected is dropped beyond this many reports.
const REPORTS_KEPT: usize = 50_000;
/// The most reports that one round passes on, so that the heartbeat is not held up.
const REPORTS_PER_ROUND: usize = 256;

/// A room as the relay was last told to have it.
struct Known {
    epoch: u32,
    digest: u32,
    seats: BTreeSet<u32>,
}

pub(crate) struct Agent {
    store: Store,
    announcement: Announcement,
    next_heartbeat: Duration,
    /// The sum of the rooms' digests, when all of them were last read.
    digests: Option<usize>,
    rooms: BTreeMap<RoomId, Known>,
    /// Each with the epoch of the room that made it.
    reports: VecDeque<(u32, Report)>,
    orders: Vec<Order>,
}

impl Agent {
    pub(crate) fn new(store: Store, announcement: Announcement) -> Self {
        Self {
            store,
            announcement,
            next_heartbeat: Duration::ZERO,
            digests: None,
            rooms: BTreeMap::new(),
            reports: VecDeque::new(),
            orders: Vec::new(),
        }
    }

    pub(crate) fn hear(&mut self, epoch: u32, report: Report) {
        match report {
            Report::Footage(..) | Report::Moved(_) => {}
            Report::Connected(..) | Report::Dropped(..) if self.reports.len() >= REPORTS_KEPT => {}
            _ => self.reports.push_back((epoch, report)),
        }
    }

    pub(crate) fn take_orders(&mut self) -> Vec<Order> {
        std::mem::take(&mut self.orders)
    }

    /// From now on the relay takes no rooms, and gives up those that it has.
    pub(crate) fn drain(&mut self) {
        if !std::mem::replace(&mut self.announcement.is_draining, true) {
            self.next_heartbeat = Duration::ZERO;
        }
    }

    /// Call it at least ten times a second. It blocks on the store.
    pub(crate) fn update(&mut self, now: Duration) -> Result<(), StoreError> {
        let relay = self.announcement.host.id;
        if now >= self.next_heartbeat {
            self.announcement.heartbeat = now;
            self.announcement.players = self.rooms.values().map(|room| room.seats.len()).sum();
            self.store.transact(|tx| tx.put(relay, &self.announcement))?;
            self.next_heartbeat = now + HEARTBEAT;
        }
        self.pass_on_reports(now)?;
        let digests = self.store.count(&names::hosted_by(relay))?;
        if self.announcement.is_draining && digests > 0 {
            self.release_rooms(now)?;
        } else if self.digests == Some(digests) {
            return Ok(());
        }
        self.digests = None;
        self.digests = Some(self.compare()?);
        Ok(())
    }

    /// Takes the relay off the list. Any room that is still its own moves at the next ticket.
    pub(crate) fn withdraw(&self) -> Result<(), StoreError> {
        self.store.transact(|tx| tx.delete::<Announcement>(self.announcement.host.id))
    }

    /// The room, if it is this relay's. All that a relay changes goes through here, so one that has
    /// lost a room can do nothing to it.
    fn own(&self, tx: &mut Transaction, id: RoomId) -> Result<Option<Lobby>, StoreError> {
        Ok(tx.get(id)?.filter(|lobby: &Lobby| lobby.host == Some(self.announcement.host)))
    }

    fn pass_on_reports(&mut self, now: Duration) -> Result<(), StoreError> {
        for _ in 0..REPORTS_PER_ROUND {
            let Some((epoch, report)) = self.reports.front() else { break };
            self.store.transact(|tx| {
                let lobby = self.own(tx, report.room())?.filter(|lobby| lobby.epoch == *epoch);
                let Some(mut lobby) = lobby else { return Ok(()) };
                match *report {
                    Report::Connected(_, player) => lobby.set_present(player, true),
                    Report::Dropped(_, player, _) => lobby.set_present(player, false),
                    Report::Left(_, player, _) => lobby.unseat(player),
                    Report::Void(..) => lobby.tell(&HallEvent::Void),
                    Report::Began(_) => lobby.began = true,
                    Report::Ended(_) => return lobby.end(tx, now, &HallEvent::Ended),
                    Report::Footage(..) | Report::Moved(_) => {}
                }
                lobby.save(tx, now)
            })?;
            if let Some((epoch, Report::Ended(id))) = self.reports.pop_front()
                && self.rooms.get(&id).is_some_and(|known| known.epoch == epoch)
            {
                self.rooms.remove(&id);
            }
        }
        Ok(())
    }

    fn release_rooms(&self, now: Duration) -> Result<(), StoreError> {
        let index = names::hosted_by(self.announcement.host.id);
        records::rooms_in(&self.store, &index, usize::MAX)?.into_iter().try_for_each(|id| {
            self.store.transact(|tx| {
                let Some(mut lobby) = self.own(tx, id)? else { return Ok(()) };
                lobby.host = None;
                lobby.save(tx, now)
            })
        })
    }

    /// Reads the rooms that have changed, and returns the sum of the digests that it went by.
    fn compare(&mut self) -> Result<usize, StoreError> {
        let entries =
            self.store.range(&names::hosted_by(self.announcement.host.id), "", usize::MAX)?;
        let parse = |entry: &String| {
            let (id, digest) = entry.split_once(':')?;
            Some((id.parse().ok()?, digest.parse().ok()?))
        };
        let listed: BTreeMap<RoomId, u32> = entries.iter().filter_map(parse).collect();
        let differs = |id: &&RoomId| listed.get(id) != self.rooms.get(id).map(|room| &room.digest);
        let changed: BTreeSet<_> =
            listed.keys().chain(self.rooms.keys()).filter(differs).copied().collect();
        for (&id, lobby) in changed.iter().zip(self.store.peek::<Lobby>(&changed)?) {
            let reason = match lobby {
                Some(lobby) if lobby.host == Some(self.announcement.host) => {
                    self.follow(&lobby);
                    continue;
                }
                Some(_) => Reason::Moved,
                None => match self.store.peek_one::<Ending>(id)? {
                    Some(ending) if ending.is_dismissal => Reason::Dismissed,
                    Some(_) => Reason::Moved,
                    // The store has lost the room. Its match can still be played to the end here.
                    None => continue,
                },
            };
            self.orders.extend(self.rooms.remove(&id).map(|_| Order::Close(id, reason)));
        }
        let digest = |(id, &listed): (_, &u32)| self.rooms.get(id).map_or(listed, |it| it.digest);
        Ok(listed.iter().map(|entry| digest(entry) as usize).sum())
    }

    fn follow(&mut self, lobby: &Lobby) {
        let (id, epoch, entrants) = (lobby.room.id, lobby.epoch, lobby.entrants());
        let seats: BTreeSet<_> = entrants.iter().map(|entrant| entrant.player.0).collect();
        match self.rooms.get(&id).filter(|known| known.epoch == epoch) {
            Some(known) => {
                let gone = known.seats.difference(&seats);
                self.orders.extend(gone.map(|&seat| Order::Remove(id, PlayerId(seat))));
                let new = entrants.into_iter().filter(|it| !known.seats.contains(&it.player.0));
                self.orders.extend(new.map(|entrant| Order::Admit(id, entrant)));
            }
            None => self.orders.push(Order::Open(id, terms(lobby), entrants)),
        }
        self.rooms.insert(id, Known { epoch, digest: lobby.digest(), seats });
    }
}

fn terms(lobby: &Lobby) -> Match {
    let setup = &lobby.room.setup;
    let mut terms = Match::new(setup.rules, setup.tick_rate);
    (terms.properties, terms.epoch) = (setup.properties.clone(), lobby.epoch);
    terms.handover = (lobby.epoch > 1).then(|| {
        // Even a player who had dropped may hold the latest frames, as when all lost the relay at once.
        let members = lobby.room.members.iter().filter(|it| it.present || !it.spectator);
        let referee = lobby.has_referee_seat().then_some(Entrant::REFEREE);
        Handover {
            began: lobby.began,
            awaited: members.map(|it| it.player).chain(referee).collect(),
        }
    });
    terms
}
