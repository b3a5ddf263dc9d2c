//! Telling presentation of each event once, however often its tick is simulated.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};

use retick::__private::Identifier;
use retick::prelude::*;

use crate::near::{Members, Standing};

/// When presentation hears of an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delivery {
    /// As soon as it is simulated, and again, withdrawn, if a rollback undoes it. This suits what
    /// must be prompt and is cheap to take back, such as a swing's sound. Under near prediction, what
    /// happens outside the view comes with its confirmed tick.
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
        self.0.iter_mut().for_each(|watch| watch.stepped(world, None));
    }

    /// Notes the events of a step of a partial world.
    pub(crate) fn predicted(&mut self, world: &World, part: Part<'_>) {
        self.0.iter_mut().for_each(|watch| watch.stepped(world, Some(part)));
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

/// How a partial world stands to the confirmed one.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub(crate) whole: &'a World,
    pub(crate) members: &'a Members,
}

impl Part<'_> {
    fn shows(self, entity: Entity) -> bool {
        self.whole.contains(entity) && self.members.get(entity) == Standing::Shown
    }
}

trait AnyWatch: Any + Send + Sync {
    fn stepped(&mut self, world: &World, part: Option<Part<'_>>);
    fn settled(&mut self, tick: Tick);
    fn abandon(&mut self);
}

struct Watch<E> {
    delivery: Delivery,
    identifier: Identifier<E>,
    /// The events of each tick that is not final.
    unsettled: BTreeMap<Tick, Vec<(Identity, E)>>,
    notices: Vec<Notice<E>>,
}

/// What tells an event from the others of its tick, and whom it names.
#[derive(Clone, Copy, Default)]
struct Identity {
    by_id: u64,
    by_birth: u64,
    /// Whether it names an entity that only a partial world had, and that another run may give
    /// another id.
    names_predicted: bool,
    names_confirmed: bool,
    /// An entity in view that it names.
    witness: Option<Entity>,
    /// The number of the view that it was predicted for.
    view: Option<u64>,
}

impl<E: Event + Clone> Watch<E> {
    fn identify(&mut self, event: &E, world: &World, part: Option<Part<'_>>) -> Identity {
        let mut it = Identity { view: part.map(|it| it.members.views), ..Identity::default() };
        (it.by_id, it.by_birth) = self.identifier.identify(event, |entity| {
            let Some(Part { whole, members }) = part else { return world.birth(entity) };
            let standing = whole.contains(entity).then(|| members.get(entity));
            it.names_predicted |= standing.is_none();
            it.names_confirmed |= standing.is_some();
            it.witness = it.witness.or((standing == Some(Standing::Shown)).then_some(entity));
            if standing == Some(Standing::LeftOut) { whole } else { world }.birth(entity)
        });
        it
    }

    /// Announces how a tick's events differ from those heard before, and returns what has been heard
    /// by then. Equal events are counted, so that two like hits in one tick stay two.
    fn reconcile(
        &mut self,
        heard: Vec<(Identity, E)>,
        world: &World,
        part: Option<Part<'_>>,
    ) -> Vec<(Identity, E)> {
        let (tick, events) = (world.tick(), world.events::<E>());
        let identities: Vec<_> = events.iter().map(|it| self.identify(it, world, part)).collect();
        let (mut is_upheld, mut is_heard) = (vec![false; heard.len()], vec![false; events.len()]);
        let keys: [fn(&Identity) -> u64; 2] = [|it| it.by_id, |it| it.by_birth];
        for (pass, key) in keys.into_iter().enumerate() {
            let is_open = |&place: &usize| {
                !is_upheld[place] && (pass == 0 || part.is_some() || heard[place].0.names_predicted)
            };
            let open = (0..heard.len()).filter(is_open);
            let mut open: BTreeSet<_> = open.map(|place| (key(&heard[place].0), place)).collect();
            for (identity, is_heard) in identities.iter().zip(&mut is_heard).filter(|it| !*it.1) {
                let key = key(identity);
                if let Some(&found) = open.range((key, 0)..=(key, usize::MAX)).next() {
                    open.remove(&found);
                    (is_upheld[found.1], *is_heard) = (true, true);
                }
            }
        }
        let mut kept = Vec::with_capacity(events.len());
        for ((identity, event), is_upheld) in heard.into_iter().zip(is_upheld) {
            // A part says nothing of what has left the view. The confirmed tick will judge that.
            let is_seen = |part: Part| match identity.witness {
                Some(witness) => part.shows(witness),
                None => identity.view == Some(part.members.views),
            };
            if is_upheld || !part.is_none_or(is_seen) {
                kept.push((identity, event));
            } else {
                self.notices.push(Notice { tick, event, withdrawn: true });
            }
        }
        for ((identity, event), is_heard) in identities.into_iter().zip(events).zip(is_heard) {
            if !is_heard && (identity.witness.is_some() || !identity.names_confirmed) {
                kept.push((identity, event.clone()));
                self.notices.push(Notice { tick, event: event.clone(), withdrawn: false });
            }
        }
        kept
    }
}

impl<E: Event + Clone> AnyWatch for Watch<E> {
    fn stepped(&mut self, world: &World, part: Option<Part<'_>>) {
        let tick = world.tick();
        let earlier = self.unsettled.remove(&tick).unwrap_or_default();
        let events = match self.delivery {
            Delivery::Predicted => self.reconcile(earlier, world, part),
            Delivery::Confirmed if part.is_some() => return,
            // Only the last run counts, so nothing needs telling apart.
            Delivery::Confirmed => {
                world.events::<E>().iter().map(|it| (Identity::default(), it.clone())).collect()
            }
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
