//! Caches: data that is derived from the state, and so stays out of snapshots.

use std::any::{Any, TypeId};
use std::cell::UnsafeCell;

use super::type_map::TypeMap;

type Value = dyn Any + Send + Sync;

struct Slot {
    value: Box<UnsafeCell<Value>>,
    reset: fn(&mut Value),
}

// SAFETY: the value is `Sync`, and writing it through a shared slot is unsafe.
unsafe impl Sync for Slot {}

/// One value of each cache type. They are only ever added, so an index stays valid.
#[derive(Default)]
pub(crate) struct Caches {
    slots: Vec<Slot>,
    by_type: TypeMap<usize>,
}

impl Caches {
    /// The index of the cache `C`, which is made if it is new.
    pub(crate) fn index<C: Default + Send + Sync + 'static>(&mut self) -> usize {
        self.by_type.get(TypeId::of::<C>()).unwrap_or_else(|| {
            self.by_type.insert(TypeId::of::<C>(), self.slots.len());
            let reset =
                |value: &mut Value| *value.downcast_mut().expect("its own type") = C::default();
            self.slots.push(Slot { value: Box::new(UnsafeCell::new(C::default())), reset });
            self.slots.len() - 1
        })
    }

    /// The address of a cache, for a system whose access to it is settled.
    #[inline]
    pub(crate) fn address<C>(&self, index: usize) -> *mut C {
        self.slots[index].value.get().cast()
    }

    pub(crate) fn get<C: 'static>(&self) -> Option<&C> {
        // SAFETY: the index is that of `C`, and nothing writes caches that safe code shares.
        Some(unsafe { &*self.address(self.by_type.get(TypeId::of::<C>())?) })
    }

    pub(crate) fn get_mut<C: Default + Send + Sync + 'static>(&mut self) -> &mut C {
        let index = self.index::<C>();
        self.slots[index].value.get_mut().downcast_mut().expect("the index is that of `C`")
    }

    pub(crate) fn reset(&mut self) {
        self.slots.iter_mut().for_each(|slot| (slot.reset)(slot.value.get_mut()));
    }
}
