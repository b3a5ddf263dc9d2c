//! The limits on wrong secrets, tokens and passwords.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use super::throttle::Throttle;
use crate::api::{Refusal, RefusalKind};
use crate::hall::checks::refuse;

/// The one address under which all forwarded requests are counted together.
const EVERYONE: IpAddr = IpAddr::V4(Ipv4Addr::UNSPECIFIED);

/// What is guessed at.
#[derive(Clone, Copy, Debug)]
pub(super) enum Subject {
    Secret,
    Password,
    Token,
}

impl Subject {
    const ALL: [Self; 3] = [Self::Secret, Self::Password, Self::Token];

    /// How many addresses' worth of wrong guesses all forwarded requests may make together. Tokens
    /// have most, since every new player shows one and would be shut out with the guessers.
    fn addresses(self) -> u64 {
        match self {
            Self::Secret => 2,
            Self::Password => 10,
            Self::Token => 100,
        }
    }
}

/// One try at a secret, a token or a password.
#[derive(Clone, Copy, Debug)]
pub(super) struct Guess {
    pub(super) subject: Subject,
    pub(super) address: IpAddr,
    /// Whether a header named the address. Behind a proxy that passes the header on, a caller can
    /// name a new address each time.
    pub(super) is_forwarded: bool,
}

#[derive(Debug)]
pub(super) struct Guesses {
    by_address: Throttle,
    /// By subject, so that wrong passwords shut out no login.
    forwarded: [Throttle; 3],
}

impl Guesses {
    pub(super) fn new(per_minute: u64) -> Self {
        let throttle = |limit| Throttle::new(limit, 60, limit);
        let forwarded = Subject::ALL.map(|it| throttle(per_minute.saturating_mul(it.addresses())));
        Self { by_address: throttle(per_minute), forwarded }
    }

    /// Refuses one who has guessed wrong too often. The refusal must be the same for a right guess
    /// and a wrong one, or the limit would not slow a guesser at all.
    pub(super) fn check(&self, now: Duration, guess: Guess) -> Result<(), Refusal> {
        let shared = &self.forwarded[guess.subject as usize];
        let (limit, whence) = if !self.by_address.allows(now, guess.address) {
            (self.by_address.limit(), "")
        } else if guess.is_forwarded && !shared.allows(now, EVERYONE) {
            (shared.limit(), " through the proxy")
        } else {
            return Ok(());
        };
        let message = format!("over {limit} wrong secrets, tokens or passwords a minute{whence}");
        refuse(RefusalKind::TooFast, message)
    }

    pub(super) fn count_wrong(&mut self, now: Duration, guess: Guess) {
        self.by_address.spend(now, guess.address);
        if guess.is_forwarded {
            self.forwarded[guess.subject as usize].spend(now, EVERYONE);
        }
    }

    pub(super) fn forget_idle(&mut self, now: Duration) {
        self.by_address.forget_idle(now);
    }
}
