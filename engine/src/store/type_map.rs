//! Look-up by Rust type.

use std::any::TypeId;
use std::hash::{Hash, Hasher};

/// A table has at least this many places for each entry, so that few entries share a home.
const SPARSENESS: usize = 4;

/// A hash table with linear probing, whose entries are only ever added.
///
/// Every `World::get` starts here. The hash of a type is a constant, so a look-up that finds its
/// entry at home is one mask and one comparison, where the standard map takes some twenty
/// instructions.
#[derive(Clone)]
pub(crate) struct TypeMap<V> {
    /// Its length is a power of two, and at least one place is vacant.
    places: Box<[(TypeId, V)]>,
    len: usize,
}

/// The key of a vacant place. It is private, so nobody looks it up.
struct Vacant;

impl<V: Copy + Default> Default for TypeMap<V> {
    fn default() -> Self {
        Self::with_places(1)
    }
}

impl<V: Copy + Default> TypeMap<V> {
    fn with_places(count: usize) -> Self {
        Self { places: vec![(TypeId::of::<Vacant>(), V::default()); count].into(), len: 0 }
    }

    #[inline(always)]
    fn home(&self, key: TypeId) -> usize {
        let mut hasher = Unhashed(0);
        key.hash(&mut hasher);
        hasher.0 as usize & (self.places.len() - 1)
    }

    #[inline(always)]
    pub(crate) fn get(&self, key: TypeId) -> Option<V> {
        // SAFETY: `home` is masked by the length, which is a power of two.
        let (found, value) = unsafe { self.places.get_unchecked(self.home(key)) };
        if *found == key { Some(*value) } else { self.get_displaced(key) }
    }

    #[inline(never)]
    fn get_displaced(&self, key: TypeId) -> Option<V> {
        let (found, value) = self.places[self.place_for(key)];
        (found == key).then_some(value)
    }

    /// The place that holds `key`, or else the vacant one that would.
    #[inline]
    fn place_for(&self, key: TypeId) -> usize {
        let mut place = self.home(key);
        while ![key, TypeId::of::<Vacant>()].contains(&self.places[place].0) {
            place = (place + 1) & (self.places.len() - 1);
        }
        place
    }

    pub(crate) fn insert(&mut self, key: TypeId, value: V) {
        let wanted = SPARSENESS * (self.len + 1);
        if wanted > self.places.len() {
            let old = std::mem::replace(self, Self::with_places(wanted.next_power_of_two()));
            let entries = old.places.iter().filter(|entry| entry.0 != TypeId::of::<Vacant>());
            entries.for_each(|&(key, value)| self.insert(key, value));
        }
        let place = &mut self.places[self.place_for(key)];
        self.len += usize::from(place.0 != key);
        *place = (key, value);
    }
}

/// A `TypeId` is a hash already.
struct Unhashed(u64);

impl Hasher for Unhashed {
    #[inline]
    fn write_u64(&mut self, value: u64) {
        self.0 ^= value;
    }
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_finds_its_own_value_also_where_several_share_a_home() {
        macro_rules! ids {
            ($($n:literal)*) => { [$(
                TypeId::of::<[u8; $n]>(), TypeId::of::<[u16; $n]>(), TypeId::of::<[u32; $n]>(),
                TypeId::of::<[i8; $n]>(), TypeId::of::<[i16; $n]>(), TypeId::of::<[i32; $n]>(),
            )*] };
        }
        let ids = ids!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27);
        let mut map = TypeMap::default();
        for (count, &id) in ids.iter().enumerate() {
            assert_eq!(map.get(id), None);
            map.insert(id, usize::MAX);
            map.insert(id, count);
            assert!((0..=count).all(|earlier| map.get(ids[earlier]) == Some(earlier)));
        }
        assert_eq!(map.len, ids.len());
        assert!(ids.iter().any(|&id| map.place_for(id) != map.home(id)));
    }
}
