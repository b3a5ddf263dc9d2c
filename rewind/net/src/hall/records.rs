//! A room in the store: what lists it, and how it is saved and ended.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{
    due,
    lobby::{Lobby, Refereeing},
    names,
    sessions::{self, Notice, Place},
};
use crate::{
    RoomId,
    api::HallEvent,
    store::{Derived, Record, Store, StoreError, Transaction},
};

/// A match that has had no relay for this long is ended. Its clients gave up in half the time.
pub(super) const UNHOSTED_TIME: Duration = Duration::from_secs(120);
const ENDING_KEPT: Duration = Duration::from_secs(600);

impl Record for Lobby {
    const KIND: &str = "room";

    fn derive(&self, into: &mut Derived) {
        let (id, game, members) = (self.room.id, &self.room.setup.game, &self.room.members);
        into.count(names::ROOMS, 1);
        into.count(names::PEOPLE, members.len());
        self.origin.inspect(|&origin| into.count(names::rooms_of(origin), 1));
        self.origins().for_each(|origin| into.count(names::guests_of(origin), 1));
        self.check_at.inspect(|&at| due::schedule::<Self>(into, id, at));
        if !self.room.private {
            into.list(names::public(None), id);
            into.list(names::public(Some(game)), id);
        }
        if let Some(creator) = self.creator.filter(|_| members.is_empty()) {
            into.list(names::abandoned_by(creator), id);
        }
        if let Some(pool) = self.pool.as_ref().filter(|_| self.is_vacancy()) {
            into.list(names::vacancies(pool), id);
        }
        if let Some(host) = self.host {
            let digest = self.digest();
            into.list(names::hosted_by(host.id), format!("{id}:{digest}"));
            into.count(names::hosted_by(host.id), digest as usize);
            into.count(names::rooms_at(host.id), 1);
            into.count(names::seats_at(host.id), members.len());
        }
        match self.refereeing {
            Refereeing::Open { .. } if self.room.running => into.list(names::unrefereed(game), id),
            Refereeing::By(referee) => into.list(names::refereed_by(referee), id),
            _ => {}
        }
    }
}

impl Lobby {
    /// A room whose players have all dropped has nobody to get a snapshot from.
    pub(super) fn is_vacancy(&self) -> bool {
        self.open
            && self.players().any(|member| member.present)
            && self.free_seats().iter().any(|&seats| seats > 0)
    }

    /// Changes with all that the relay must act on.
    pub(super) fn digest(&self) -> u32 {
        let seats: Vec<_> = self.room.members.iter().map(|member| member.player.0).collect();
        let facts = (self.room.id.0, self.epoch, seats, self.has_referee_seat());
        retick::digest(&postcard::to_stdvec(&facts).expect("numbers can be encoded")) as u32
    }

    /// Writes the room, and tells its members what has happened.
    pub(super) fn save(&mut self, tx: &mut Transaction, now: Duration) -> Result<(), StoreError> {
        if self.room.running {
            let unhosted = self.check_at.unwrap_or(now + UNHOSTED_TIME);
            self.check_at = self.host.is_none().then_some(unhosted);
        }
        sessions::deliver(tx, now, std::mem::take(&mut self.notices))?;
        tx.put(self.room.id, self)
    }

    pub(super) fn end(
        mut self,
        tx: &mut Transaction,
        now: Duration,
        event: &HallEvent,
    ) -> Result<(), StoreError> {
        self.tell(event);
        let (room, users) = (self.room.id, self.room.members.iter().map(|member| member.user));
        self.notices.extend(users.map(|user| (user, Notice::Place(Place::Nowhere))));
        sessions::deliver(tx, now, self.notices)?;
        if self.epoch > 0 {
            let is_dismissal = *event == HallEvent::Dismissed;
            let Self { epoch, refereeing, .. } = self;
            let forget_at = now + ENDING_KEPT;
            tx.put(room, &Ending { room, is_dismissal, epoch, refereeing, forget_at })?;
        }
        tx.delete::<Self>(room)
    }
}

/// Tells a relay that a room was ended, and not just lost by a store that restarted empty.
#[derive(Serialize, Deserialize)]
pub(super) struct Ending {
    room: RoomId,
    pub(super) is_dismissal: bool,
    pub(super) epoch: u32,
    pub(super) refereeing: Refereeing,
    forget_at: Duration,
}

impl Record for Ending {
    const KIND: &str = "ending";

    fn derive(&self, into: &mut Derived) {
        due::schedule::<Self>(into, self.room, self.forget_at);
    }
}

pub(super) fn forget_endings(store: &Store, now: Duration) -> Result<(), StoreError> {
    due::expire(store, now, |ending: &Ending| Some(ending.forget_at))
}

/// The rooms in an index whose entries begin with their ids.
pub(super) fn rooms_in(
    store: &Store,
    index: &str,
    limit: usize,
) -> Result<Vec<RoomId>, StoreError> {
    let entries = store.range(index, "", limit)?;
    Ok(entries.iter().filter_map(|entry| entry.split(':').next()?.parse().ok()).collect())
}
