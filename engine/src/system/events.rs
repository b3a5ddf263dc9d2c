//! Parameters that send and read events.
//!
//! Queues change only between stages, so none of these claims anything.

use std::marker::PhantomData;
use std::ops::Deref;

use super::access::{Access, Conflict};
use super::param::{Binder, Missing, Run, SystemParam};
use crate::describe::{Component, Description, Event, Tracked};
use crate::entity::Entity;
use crate::error::WorldError;
use crate::executor::{Fork, Lease};
use crate::store::TableId;
use crate::world::World;

/// Sends events. They are queued at the end of the stage, in the systems' declared order.
pub struct EventWriter<'w, E: Event>(Lease<'w, Vec<E>>);

impl<E: Event> EventWriter<'_, E> {
    /// Sends one event.
    #[inline]
    pub fn send(&mut self, event: E) {
        self.0.buffer.push(event);
    }
}

impl<E: Event> Extend<E> for EventWriter<'_, E> {
    fn extend<I: IntoIterator<Item = E>>(&mut self, events: I) {
        self.0.buffer.extend(events);
    }
}

impl<E: Event> Fork for EventWriter<'_, E> {
    fn fork(&mut self) -> Self {
        Self(self.0.fork())
    }

    fn join(&mut self, part: Self) {
        self.0.join(part.0);
    }
}

// SAFETY: `fetch` lends only its own buffer, which no other system can reach.
unsafe impl<E: Event> SystemParam for EventWriter<'_, E> {
    type Kept = (Vec<E>, Vec<Vec<E>>);
    type Item<'w> = EventWriter<'w, E>;

    fn declare(access: &mut Access) -> Result<(), Conflict> {
        access.defers = true;
        access.takes("event", &Description::of::<E>());
        Ok(())
    }
    fn bind(binder: &mut Binder<'_>) -> Result<Self::Kept, WorldError> {
        binder.world.store.event_table::<E>().map(|_| Self::Kept::default())
    }
    #[inline]
    unsafe fn fetch<'w>(kept: &'w mut Self::Kept, _: Run<'w>) -> Result<Self::Item<'w>, Missing> {
        Ok(EventWriter(Lease::new(kept)))
    }
    #[inline]
    fn flush((events, _): &mut Self::Kept, world: Option<&mut World>) {
        match world {
            Some(world) if !events.is_empty() => world.send_all(events.drain(..)),
            _ => events.clear(),
        }
    }
}

/// The events that were queued since the system last ran, as a slice.
///
/// An event is kept through the tick after its own, or long enough for a reader that runs
/// [`every`](crate::IntoSystem::every) few ticks. A system that is switched off for longer misses it.
pub struct EventReader<'w, E>(&'w [E]);

/// The entities that lost their `C` since the system last ran, by removal or by despawning, as a
/// slice. `C` must opt in with `#[retick(track)]`. They are kept as long as events are.
pub struct Removed<'w, C>(&'w [Entity], PhantomData<C>);

macro_rules! reader {
    ($Name:ident<$T:ident: [$($bound:tt)*]> of $Item:ty, $role:literal $describe:ident, |$store:ident| $queue:expr, $wrap:expr) => {
        impl<$T> Deref for $Name<'_, $T> {
            type Target = [$Item];

            #[inline]
            fn deref(&self) -> &[$Item] {
                self.0
            }
        }

        impl<'w, $T> IntoIterator for &$Name<'w, $T> {
            type Item = &'w $Item;
            type IntoIter = std::slice::Iter<'w, $Item>;

            #[inline]
            fn into_iter(self) -> Self::IntoIter {
                self.0.iter()
            }
        }

        // SAFETY: nothing writes a queue while systems run.
        unsafe impl<$T: $($bound)*> SystemParam for $Name<'_, $T> {
            type Kept = TableId;
            type Item<'w> = $Name<'w, $T>;

            fn declare(access: &mut Access) -> Result<(), Conflict> {
                access.takes($role, &Description::$describe::<$T>());
                Ok(())
            }

            fn bind(binder: &mut Binder<'_>) -> Result<TableId, WorldError> {
                let $store = &mut binder.world.store;
                let queue = $queue?;
                binder.needs.queues_read.push(queue);
                binder.looks_back = true;
                Ok(queue)
            }
            #[inline]
            unsafe fn fetch<'w>(queue: &'w mut TableId, run: Run<'w>) -> Result<Self::Item<'w>, Missing> {
                Ok($wrap(run.world.store.events(*queue, run.window.since, run.window.now)))
            }
        }
    };
}

reader!(EventReader<E: [Event]> of E, "event" of, |store| store.event_table::<E>(), EventReader);
reader!(
    Removed<C: [Component<Tracking: Tracked>]> of Entity, "component" component,
    |store| store.registry.register_type::<C>().and_then(|id| store.removal_table(id)),
    |entities| Removed(entities, PhantomData)
);
