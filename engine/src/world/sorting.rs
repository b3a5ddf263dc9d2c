//! Choosing the order of rows.

#![allow(unsafe_code, reason = "it vouches for the order that it hands to the store")]

use std::cell::Cell;

use smallvec::SmallVec;

use super::World;
use crate::executor::Workers;
use crate::query::{Plan, ReadOnlyData};

impl World {
    /// Sorts by `key` the rows of each archetype that matches `D`. Rows with equal keys keep
    /// their order. For a float that is not negative, the key is its `to_bits()`.
    ///
    /// Entities that are used together, such as neighbours on a map, are quicker to reach if their
    /// rows are near each other. The order of rows is state, so sort from a system. Handles stay
    /// valid, no hook is called, and nothing counts as `Changed`. The next snapshot copies every
    /// column of an archetype whose order changed, so sort once in many ticks.
    ///
    /// ```
    /// # use retick::prelude::*;
    /// # #[derive(Component)] struct Depth(u32);
    /// let mut world = World::new();
    /// world.spawn_batch([30, 10, 20].map(|depth| (Depth(depth),)));
    /// world.sort_rows::<&Depth>(|depth| depth.0);
    /// let depths: Vec<_> = world.query::<&Depth>().iter().map(|depth| depth.0).collect();
    /// assert_eq!(depths, [10, 20, 30]);
    /// ```
    pub fn sort_rows<D: ReadOnlyData>(&mut self, mut key: impl FnMut(D::Item<'_>) -> u32) {
        type Scratch = (Vec<u64>, Vec<u32>);
        thread_local!(static SCRATCH: Cell<Scratch> = const { Cell::new((Vec::new(), Vec::new())) });
        let (mut keys, mut order) = SCRATCH.try_with(Cell::take).unwrap_or_default();

        // All of the caller's code runs before any row moves.
        keys.clear();
        self.query::<D>().into_iter().for_each(|item| keys.push(u64::from(key(item)) << 32));
        let plan = Plan::<D, ()>::new(&self.store, self.window());
        let tables: SmallVec<[_; 16]> =
            plan.tables().map(|(id, table)| (id, table.len())).collect();
        let mut rest = &mut keys[..];
        for (table, len) in tables {
            let keys = rest.split_off_mut(..len).expect("each row has a key");
            if !keys.is_sorted() {
                keys.iter_mut().zip(0..).for_each(|(key, row)| *key |= row);
                keys.sort_unstable();
                order.clear();
                order.extend(keys.iter().map(|&key| key as u32));
                self.with_helpers(|world, helpers| {
                    let workers = helpers.unwrap_or(Workers::serial());
                    // SAFETY: the low halves were the numbers of the rows, and have only been
                    // sorted. `for_each` visits each item once.
                    unsafe {
                        world.store.permute(table, &order, |columns, work| {
                            workers.for_each(columns, work)
                        });
                    }
                });
            }
        }
        _ = SCRATCH.try_with(|kept| kept.set((keys, order)));
    }
}
