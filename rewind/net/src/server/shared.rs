//! What a hall's threads share. The limits on strangers and guesses are kept by each hall alone.

use std::{
    net::IpAddr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use super::{
    guesses::{Guess, Guesses},
    relay_threads::RelayState,
    threads::Clock,
    throttle::Throttle,
};
use crate::{
    api::{Refusal, RefusalKind},
    hall::{Hall, checks::refuse},
    lock,
};

/// Who may log in, and read the metrics, without the secret.
#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) guests: bool,
    /// Whether guests may come from anywhere, and not only from this machine.
    pub(super) remote_guests: bool,
    pub(super) is_on_loopback: bool,
}

pub(super) struct Shared {
    pub(super) hall: Hall,
    pub(super) access: Access,
    /// The relay in the same process, if there is one.
    pub(super) relay: Option<Arc<RelayState>>,
    pub(super) requests: AtomicU64,
    pub(super) refusals: AtomicU64,
    clock: Clock,
    strangers: Mutex<Throttle>,
    guesses: Mutex<Guesses>,
    shut_down: AtomicBool,
}

impl Shared {
    pub(super) fn new(hall: Hall, access: Access, relay: Option<Arc<RelayState>>) -> Self {
        let (strangers, guesses) =
            (hall.config.strangers_per_second, hall.config.guesses_per_minute);
        Self {
            hall,
            access,
            clock: relay.as_ref().map_or_else(Clock::start, |relay| relay.clock),
            relay,
            requests: AtomicU64::new(0),
            refusals: AtomicU64::new(0),
            strangers: Mutex::new(Throttle::new(strangers, 1, strangers.saturating_mul(2))),
            guesses: Mutex::new(Guesses::new(guesses)),
            shut_down: AtomicBool::new(false),
        }
    }

    pub(super) fn now(&self) -> Duration {
        self.clock.now()
    }

    pub(super) fn tend(&self) {
        let now = self.now();
        // The store logs its own failures, and the next round does what this one left.
        let _ = self.hall.update(now);
        lock(&self.strangers).forget_idle(now);
        lock(&self.guesses).forget_idle(now);
    }

    /// Counts a request from someone who has proved nothing.
    pub(super) fn count_stranger(&self, address: IpAddr) -> Result<(), Refusal> {
        let mut strangers = lock(&self.strangers);
        if strangers.spend(self.now(), address) {
            return Ok(());
        }
        let rate = strangers.limit();
        refuse(RefusalKind::TooFast, format!("over {rate} requests a second with no valid token"))
    }

    pub(super) fn check_guesses(&self, guess: Guess) -> Result<(), Refusal> {
        lock(&self.guesses).check(self.now(), guess)
    }

    pub(super) fn count_wrong_guess(&self, guess: Guess) {
        lock(&self.guesses).count_wrong(self.now(), guess);
    }

    pub(super) fn shut_down(&self) {
        self.hall.close();
        self.shut_down.store(true, Ordering::Release);
    }

    pub(super) fn is_shut_down(&self) -> bool {
        self.shut_down.load(Ordering::Acquire)
    }
}
