//! A rate limit for each network address.

use std::{collections::BTreeMap, net::IpAddr, time::Duration};

use crate::token_bucket::TokenBucket;

const MAX_ADDRESSES: usize = 100_000;

/// Lets each address do something `limit` times in a period.
#[derive(Debug)]
pub(super) struct Throttle {
    limit: u64,
    burst: u64,
    /// The period. It is also what one time costs, of a bucket that gains `limit` in a second.
    seconds: usize,
    buckets: BTreeMap<IpAddr, TokenBucket>,
}

impl Throttle {
    pub(super) fn new(limit: u64, seconds: usize, burst: u64) -> Self {
        Self { limit, burst, seconds, buckets: BTreeMap::new() }
    }

    pub(super) fn limit(&self) -> u64 {
        self.limit
    }

    pub(super) fn allows(&self, now: Duration, address: IpAddr) -> bool {
        match self.buckets.get(&address) {
            Some(bucket) => bucket.affords(now, self.seconds),
            None => self.buckets.len() < MAX_ADDRESSES,
        }
    }

    /// Counts one time, if it is allowed.
    pub(super) fn spend(&mut self, now: Duration, address: IpAddr) -> bool {
        let bucket = TokenBucket::new(self.limit, self.burst.saturating_mul(self.seconds as u64));
        self.allows(now, address)
            && self.buckets.entry(address).or_insert(bucket).spend(now, self.seconds)
    }

    pub(super) fn forget_idle(&mut self, now: Duration) {
        self.buckets.retain(|_, bucket| !bucket.is_full(now));
    }
}
