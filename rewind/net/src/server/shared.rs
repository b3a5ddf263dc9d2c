//! What the server's threads share. The relay's thread never takes the hall's lock, so that no
//! request can delay a tick.

use std::{
    net::IpAddr,
    sync::{
        Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering},
        mpsc::{Receiver, Sender},
    },
    time::{Duration, Instant, SystemTime},
};

use super::{
    ServerConfig,
    guesses::{Guess, Guesses},
    throttle::Throttle,
};
use crate::{
    api::{Refusal, RefusalKind},
    hall::{Hall, Matcher, checks::refuse},
    relay::{Order, RelayStats, Report},
    secret::Secret,
    transport::TicketOffice,
};

pub(super) struct Shared {
    pub(super) secret: Secret,
    pub(super) office: TicketOffice,
    pub(super) guests: bool,
    /// Whether guests may come from anywhere, and not only from this machine.
    pub(super) remote_guests: bool,
    pub(super) is_on_loopback: bool,
    pub(super) lost_footage: AtomicU64,
    pub(super) requests: AtomicU64,
    pub(super) refusals: AtomicU64,
    started: (Instant, Duration),
    hall: Mutex<(Hall, Receiver<Report>)>,
    orders: Sender<Order>,
    strangers: Mutex<Throttle>,
    guesses: Mutex<Guesses>,
    relay: Mutex<(Duration, RelayStats)>,
    shutting_down: AtomicBool,
    shut_down: AtomicBool,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared {
    pub(super) fn new(
        config: &ServerConfig,
        matcher: Box<dyn Matcher>,
        office: TicketOffice,
        orders: Sender<Order>,
        reports: Receiver<Report>,
    ) -> Self {
        let hall = Hall::new(config.hall.clone(), config.secret.clone(), matcher);
        let epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let (strangers, guesses) =
            (config.hall.strangers_per_second, config.hall.guesses_per_minute);
        Self {
            secret: config.secret.clone(),
            office,
            guests: config.admits_guests(),
            remote_guests: config.guests == Some(true),
            is_on_loopback: config.hall_address.ip().is_loopback(),
            lost_footage: AtomicU64::new(0),
            requests: AtomicU64::new(0),
            refusals: AtomicU64::new(0),
            started: (Instant::now(), epoch),
            hall: Mutex::new((hall, reports)),
            orders,
            strangers: Mutex::new(Throttle::new(strangers, 1, strangers.saturating_mul(2))),
            guesses: Mutex::new(Guesses::new(guesses)),
            relay: Mutex::new((epoch, RelayStats::default())),
            shutting_down: AtomicBool::new(false),
            shut_down: AtomicBool::new(false),
        }
    }

    /// The time since the Unix epoch, by a clock that never jumps.
    pub(super) fn now(&self) -> Duration {
        self.started.1 + self.started.0.elapsed()
    }

    /// Works on the hall once it has heard the relay's reports, and passes its orders on.
    pub(super) fn with_hall<T>(&self, work: impl FnOnce(&mut Hall) -> T) -> T {
        let (hall, reports) = &mut *lock(&self.hall);
        reports.try_iter().for_each(|report| hall.hear(&report));
        let result = work(hall);
        hall.take_orders().into_iter().for_each(|order| _ = self.orders.send(order));
        result
    }

    pub(super) fn tend(&self) {
        let now = self.now();
        self.with_hall(|hall| hall.update(now));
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

    pub(super) fn publish(&self, now: Duration, stats: RelayStats) {
        *lock(&self.relay) = (now, stats);
    }

    /// When the relay last reported, and what.
    pub(super) fn relay_stats(&self) -> (Duration, RelayStats) {
        lock(&self.relay).clone()
    }

    pub(super) fn begin_shutdown(&self) {
        self.with_hall(Hall::close);
        self.shutting_down.store(true, Ordering::Release);
    }

    pub(super) fn is_shutting_down(&self) -> bool {
        self.shutting_down.load(Ordering::Acquire)
    }

    pub(super) fn end_shutdown(&self) {
        self.shut_down.store(true, Ordering::Release);
    }

    pub(super) fn is_shut_down(&self) -> bool {
        self.shut_down.load(Ordering::Acquire)
    }
}
