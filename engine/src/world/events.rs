//! Events, as the host sends and reads them.

use super::{World, or_panic};
use crate::describe::Event;
use crate::error::WorldError;
use crate::store::Moment;

impl World {
    /// Makes an event type known before any is sent, as a load needs.
    ///
    /// # Errors
    /// [`WorldError::NameCollision`].
    pub fn register_event<E: Event>(&mut self) -> Result<(), WorldError> {
        self.store.event_table::<E>()?;
        Ok(())
    }

    /// Queues an event, for the systems that run next.
    ///
    /// # Panics
    /// If another event type has the same stable name.
    #[track_caller]
    pub fn send<E: Event>(&mut self, event: E) {
        self.send_all(std::iter::once(event));
    }

    #[track_caller]
    pub(crate) fn send_all<E: Event>(&mut self, events: impl ExactSizeIterator<Item = E>) {
        let queue = or_panic(self.store.event_table::<E>());
        self.store.push_events(queue, events);
    }

    /// The events of the last step, with those that the host sent just before it.
    /// A host that looks after every step sees each event once.
    pub fn events<E: Event>(&self) -> &[E] {
        let (since, until) = (self.window().since, Moment::opening(self.tick.0));
        self.store.find_events::<E>().map_or(&[], |queue| self.store.events(queue, since, until))
    }
}
