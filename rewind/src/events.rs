//! Telling presentation of each event once, however often its tick is simulated.

use std::any::Any;
use std::collections::BTreeMap;

use retick::__private::Identifier;
use retick::prelude::*;

/// When presentation hears of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delivery {
    /// As soon as it is simulated, and again, withdrawn, if a rollback undoes it. This suits what
    /// must be prompt and is cheap to take back, such as a swing's sound.
    Predicted,
    /// Once its tick is final. This suits what cannot be taken back, such as a victory screen.
    Confirmed,
}

/// An event, or the news that one which was predicted did not happen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Notice<E> {
    /// The world's tick after the step that sent the event.
    pub tick: Tick,
    /// The event, with its entities as they were in the run that delivered it.
    pub event: E,
    /// Whether this takes back an earlier notice of the same tick and event.
    pub withdrawn: bool,
}

/// The watched event types.
#[derive(Default)]
pub struct Watches(Vec<Box<dyn AnyWatch>>);

impl std::fmt::Debug for Watches {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Watches").finish_non_exhaustive()
    }
}

impl Watches {
    /// Starts to watch a type, unless it is watched already.
    pub fn add<E: Event + Clone>(&mut self, delivery: Delivery) {
        if self.find::<E>().is_none() {
            self.0.push(Box::new(Watch::<E> {
                delivery,
                identifier: Identifier::default(),
                unsettled: BTreeMap::new(),
                notices: Vec::new(),
            }));
        }
    }

    /// Takes the notices of a type.
    pub fn drain<E: Event + Clone>(&mut self) -> impl Iterator<Item = Notice<E>> + '_ {
        self.find::<E>().into_iter().flat_map(|watch| watch.notices.drain(..))
    }

    /// Notes the events of a step, which may be of a tick that was simulated before.
    pub fn stepped(&mut self, world: &World) {
        self.0.iter_mut().for_each(|watch| watch.stepped(world));
    }

    /// Notes that a tick will not be simulated again.
    pub fn settled(&mut self, tick: Tick) {
        self.0.iter_mut().for_each(|watch| watch.settled(tick));
    }

    pub(crate) fn abandon(&mut self) {
        self.0.iter_mut().for_each(|watch| watch.abandon());
    }

    fn find<E: Event + Clone>(&mut self) -> Option<&mut Watch<E>> {
        self.0.iter_mut().find_map(|watch| (&mut **watch as &mut dyn Any).downcast_mut())
    }
}

trait AnyWatch: Any + Send + Sync {
    fn stepped(&mut self, world: &World);
    fn settled(&mut self, tick: Tick);
    fn abandon(&mut self);
}

struct Watch<E> {
    delivery: Delivery,
    identifier: Identifier<E>,
    /// The events of each tick that is not final, each with its identity.
    unsettled: BTreeMap<Tick, Vec<(u64, E)>>,
    notices: Vec<Notice<E>>,
}

impl<E: Event + Clone> Watch<E> {
    /// Announces how a tick's events differ from those heard before, and returns what has now been
    /// heard. Equal events are counted, so that two like hits in one tick stay two.
    fn reconcile(&mut self, tick: Tick, heard: Vec<(u64, E)>, world: &World) -> Vec<(u64, E)> {
        let events = world.events::<E>();
        let identities: Vec<u64> =
            events.iter().map(|event| self.identifier.identify(event, world)).collect();
        let mut unheard = BTreeMap::<u64, u32>::new();
        for &identity in &identities {
            *unheard.entry(identity).or_default() += 1;
        }
        let mut claim = |identity: u64| match unheard.get_mut(&identity) {
            Some(count @ 1..) => {
                *count -= 1;
                true
            }
            _ => false,
        };
        let mut kept = Vec::with_capacity(events.len());
        for (identity, event) in heard {
            if claim(identity) {
                kept.push((identity, event));
            } else {
                self.notices.push(Notice { tick, event, withdrawn: true });
            }
        }
        for (identity, event) in identities.into_iter().zip(events) {
            if claim(identity) {
                kept.push((identity, event.clone()));
                self.notices.push(Notice { tick, event: event.clone(), withdrawn: false });
            }
        }
        kept
    }
}

impl<E: Event + Clone> AnyWatch for Watch<E> {
    fn stepped(&mut self, world: &World) {
        let tick = world.tick();
        let earlier = self.unsettled.remove(&tick).unwrap_or_default();
        let events = match self.delivery {
            Delivery::Predicted => self.reconcile(tick, earlier, world),
            // Only the last run counts, so nothing needs telling apart.
            Delivery::Confirmed => world.events::<E>().iter().map(|e| (0, e.clone())).collect(),
        };
        if !events.is_empty() {
            self.unsettled.insert(tick, events);
        }
    }

    fn settled(&mut self, tick: Tick) {
        let events = self.unsettled.remove(&tick).unwrap_or_default();
        if self.delivery == Delivery::Confirmed {
            let notice = |(_, event)| Notice { tick, event, withdrawn: false };
            self.notices.extend(events.into_iter().map(notice));
        }
    }

    fn abandon(&mut self) {
        for (tick, events) in std::mem::take(&mut self.unsettled) {
            if self.delivery == Delivery::Predicted {
                let notice = |(_, event)| Notice { tick, event, withdrawn: true };
                self.notices.extend(events.into_iter().map(notice));
            }
        }
    }
}
