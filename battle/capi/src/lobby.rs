//! What stands behind the handle of a hall: the requests under way, and what their answers said.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use retick_net::api::{HallEvent, Room, Status};
use retick_net::{HallClient, HallError, Pending, UserId};
use serde::Serialize;

use crate::status::*;

const REFRESH_INTERVAL: Duration = Duration::from_millis(150);

/// What `retick_hall_read` reads.
#[derive(Default, Serialize)]
pub(crate) struct Known {
    pub(crate) user: Option<UserId>,
    pub(crate) room: Option<Room>,
    pub(crate) searching: bool,
    /// Those that came in the last poll.
    events: Vec<HallEvent>,
    pub(crate) rooms: Vec<Room>,
    #[serde(skip)]
    pub(crate) is_logged_in: bool,
}

/// Gives `None` until the answer has come.
type Poll = dyn FnMut(&mut Known) -> Option<Outcome> + Send;

struct Request {
    poll: Box<Poll>,
    /// Whether it is only the refresh that a clock asked for.
    is_routine: bool,
}

pub(crate) struct Lobby {
    pub(crate) client: HallClient,
    pub(crate) known: Known,
    /// The client answers them in order.
    requests: VecDeque<Request>,
    /// Whether a request has been made since the status was last asked for.
    is_stale: bool,
    refreshed_at: Instant,
}

impl Lobby {
    pub(crate) fn new(url: &str) -> Result<Self, HallError> {
        let (known, requests, is_stale) = Default::default();
        let client = HallClient::new(url)?;
        Ok(Self { client, known, requests, is_stale, refreshed_at: Instant::now() })
    }

    /// Waits for an answer, and has `note` take it.
    pub(crate) fn expect<T: Send + 'static>(
        &mut self,
        answer: Pending<T>,
        note: fn(&mut Known, T),
    ) {
        self.is_stale = true;
        self.push(answer, false, move |known, answer| {
            note(known, answer);
            Ok(())
        });
    }

    fn push<T: Send + 'static>(
        &mut self,
        mut answer: Pending<T>,
        is_routine: bool,
        note: impl Fn(&mut Known, T) -> Outcome + Send + 'static,
    ) {
        let poll = Box::new(move |known: &mut Known| {
            Some(answer.poll()?.map_err(Failure::from).and_then(|it| note(known, it)))
        });
        self.requests.push_back(Request { poll, is_routine });
    }

    /// Takes the answers that have come, up to the first failure.
    pub(crate) fn poll(&mut self) -> Outcome {
        self.known.events.clear();
        while let Some(outcome) =
            self.requests.front_mut().and_then(|it| (it.poll)(&mut self.known))
        {
            self.requests.pop_front();
            outcome?;
        }
        let can_change = self.known.searching || self.known.room.is_some();
        let is_due = can_change && self.refreshed_at.elapsed() >= REFRESH_INTERVAL;
        if self.known.is_logged_in && self.requests.is_empty() && (self.is_stale || is_due) {
            let is_routine = !std::mem::take(&mut self.is_stale);
            self.refreshed_at = Instant::now();
            self.push(self.client.status(), is_routine, note_status);
        }
        Ok(())
    }

    /// Whether what is known may not yet show a request that was made.
    pub(crate) fn is_busy(&self) -> bool {
        self.is_stale && self.known.is_logged_in || self.requests.iter().any(|it| !it.is_routine)
    }

    pub(crate) fn room(&self) -> Outcome<&Room> {
        let outside =
            || Failure::new(RETICK_ERROR_STATE, "the last poll found the user in no room");
        self.known.room.as_ref().ok_or_else(outside)
    }
}

fn note_status(known: &mut Known, status: Status) -> Outcome {
    (known.user, known.room, known.searching) = (Some(status.user), status.room, status.searching);
    known.events.extend(status.events);
    let cause = match known.events.last().filter(|_| known.room.is_none() && !known.searching) {
        Some(HallEvent::Refused(refusal)) => format!("the search was ended: {refusal}"),
        Some(HallEvent::TimedOut) => {
            "no match was found in time; all need the same players, content and rules".to_owned()
        }
        _ => return Ok(()),
    };
    Err(Failure::new(RETICK_ERROR_NETWORK, cause))
}
