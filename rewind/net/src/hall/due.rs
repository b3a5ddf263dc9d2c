//! The index of records by when they next need attention, so that nothing has to be scanned.

use std::{fmt::Display, time::Duration};

use crate::store::{Derived, Record, Store, StoreError};

/// The most records of one kind that one round of upkeep attends to.
const BATCH: usize = 200;

fn stamp(time: Duration) -> String {
    format!("{:016x}", u64::try_from(time.as_millis()).unwrap_or(u64::MAX))
}

pub(super) fn schedule<R: Record>(derived: &mut Derived, id: impl Display, at: Duration) {
    derived.list(format!("due:{}", R::KIND), format!("{}:{id}", stamp(at)));
}

/// The ids of the records whose time has passed.
pub(super) fn find<R: Record>(store: &Store, now: Duration) -> Result<Vec<String>, StoreError> {
    let (entries, now) = (store.range(&format!("due:{}", R::KIND), "", BATCH)?, stamp(now));
    let entries = entries.iter().filter_map(|entry| entry.split_once(':'));
    Ok(entries.take_while(|(at, _)| **at < *now).map(|(_, id)| id.to_owned()).collect())
}

/// Deletes the records whose time has passed, unless `expiry` shows that it was put off meanwhile.
pub(super) fn expire<R: Record>(
    store: &Store,
    now: Duration,
    expiry: impl Fn(&R) -> Option<Duration>,
) -> Result<(), StoreError> {
    let ids = find::<R>(store, now)?;
    store.transact(|tx| {
        for (id, record) in ids.iter().zip(tx.get_all::<R>(&ids)?) {
            if record.as_ref().and_then(&expiry).is_some_and(|at| at <= now) {
                tx.delete::<R>(id)?;
            }
        }
        Ok(())
    })
}
