//! The work that no request asks for: matching, and ending what has waited too long.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Hall, Request, due, lobby::Lobby, placement::Relays, records, sessions};
use crate::{
    api::{HallEvent, Refusal},
    limits, lock,
    store::{Record, StoreError},
};

/// Somewhat under the 100 ms at which each hall asks for a turn.
const TURN: Duration = Duration::from_millis(90);
/// A turn that is further off than this was set by a wrong clock.
const LONGEST_TURN: Duration = Duration::from_secs(2);

/// One hall at a time does the upkeep. That only saves work: each change guards itself.
#[derive(Serialize, Deserialize)]
struct Turn {
    until: Duration,
}

impl Record for Turn {
    const KIND: &str = "turn";
}

impl Hall {
    /// Call it ten times a second.
    pub(crate) fn update(&self, now: Duration) -> Result<(), Refusal> {
        let has_turn = self.transact(now, |request| {
            let is_taken = |turn: Turn| now < turn.until && turn.until < now + LONGEST_TURN;
            if request.tx.get("upkeep")?.is_some_and(is_taken) {
                return Ok(false);
            }
            request.tx.put("upkeep", &Turn { until: now + TURN })?;
            Ok(true)
        })?;
        if !has_turn {
            return Ok(());
        }
        // Nobody could be heard while the store was down, so all are given time to speak again.
        let patience = self.config.silence.min(limits::SEAT_HOLD);
        let directory = lock(&self.directory);
        // A hall that has just joined a cluster cannot know that there was no outage.
        let has_watched =
            matches!(self.relays, Relays::Own(_)) || directory.watched_for(now) > patience;
        let is_steady = has_watched && directory.steady_for(now) > patience;
        drop(directory);
        self.match_searchers(now, is_steady)?;
        if !is_steady {
            return Ok(());
        }
        for id in due::find::<Lobby>(&self.store, now)? {
            self.transact(now, |request| Ok(request.check_room(&id)?))?;
        }
        self.release_referees(now)?;
        self.bury_relays(now)?;
        sessions::forget_idle(&self.store, now)?;
        Ok(records::forget_endings(&self.store, now)?)
    }
}

impl Request<'_, '_> {
    fn check_room(&mut self, id: &str) -> Result<(), StoreError> {
        let (now, config) = (self.now, &self.hall.config);
        let is_due = |lobby: &Lobby| lobby.check_at.is_some_and(|at| at <= now);
        let Some(mut lobby) = self.tx.get(id)?.filter(is_due) else { return Ok(()) };
        if lobby.room.running {
            return lobby.end(self.tx, now, &HallEvent::Ended);
        }
        let members = lobby.room.members.clone();
        let silences = sessions::silences(self.tx.store, now, members.iter().map(|m| m.user))?;
        let (dropped, lost) = (config.silence, config.silence.saturating_add(limits::SEAT_HOLD));
        let mut wait = Duration::MAX;
        for (member, silence) in members.iter().zip(silences) {
            lobby.occupied_at = now;
            if silence > lost {
                lobby.unseat(member.player);
            } else if silence > dropped {
                lobby.set_present(member.player, false);
                wait = wait.min(lost - silence);
            } else {
                wait = wait.min(dropped - silence);
            }
        }
        if lobby.room.members.is_empty() {
            wait = config.empty_room.saturating_sub(now.saturating_sub(lobby.occupied_at));
            if wait.is_zero() {
                return lobby.end(self.tx, now, &HallEvent::Ended);
            }
        }
        lobby.check_at = Some(now.saturating_add(wait));
        lobby.save(self.tx, now)
    }
}
