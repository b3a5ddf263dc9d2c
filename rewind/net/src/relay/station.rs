//! A relay that takes its orders from the store, where a report counts only in its own epoch.

use std::{collections::BTreeMap, time::Duration};

use super::{Order, Relay, Report};
use crate::{RoomId, transport::Listener};

pub(crate) struct Station<L> {
    pub(crate) relay: Relay<L>,
    epochs: BTreeMap<RoomId, u32>,
}

impl<L: Listener> Station<L> {
    pub(crate) fn new(relay: Relay<L>) -> Self {
        Self { relay, epochs: BTreeMap::new() }
    }

    /// Carries out the orders, updates the relay, and gives each report with its room's epoch.
    pub(crate) fn update(
        &mut self,
        now: Duration,
        orders: impl IntoIterator<Item = Order>,
        mut report: impl FnMut(u32, Report),
    ) {
        for order in orders {
            let opened = match &order {
                Order::Open(room, terms, _) => Some((*room, terms.epoch)),
                _ => None,
            };
            let result = self.relay.order(now, order);
            self.pass_on(&mut report);
            match (result, opened) {
                (Ok(()), opened) => self.epochs.extend(opened),
                (Err(error), Some((room, epoch))) => {
                    tracing::warn!(%error, "the relay refused a room");
                    report(epoch, Report::Ended(room));
                }
                // Any other refused order has only crossed with a report that is on its way.
                (Err(_), None) => {}
            }
        }
        self.relay.update(now);
        self.pass_on(&mut report);
    }

    fn pass_on(&mut self, to: &mut impl FnMut(u32, Report)) {
        for report in self.relay.take_reports() {
            let epoch = match report {
                Report::Ended(room) | Report::Moved(room) => self.epochs.remove(&room),
                _ => self.epochs.get(&report.room()).copied(),
            };
            to(epoch.unwrap_or(0), report);
        }
    }
}
