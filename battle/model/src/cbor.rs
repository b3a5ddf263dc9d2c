//! Reading CBOR in memory that is in proportion to its length.

use std::convert::Infallible;

use cbor4ii::core::dec::{Read, Reference};
use cbor4ii::core::utils::SliceReader;
use cbor4ii::core::{major, marker, types};
use cbor4ii::serde::{DecodeError, Deserializer};
use serde::de::DeserializeOwned;

const MAX_DEPTH: usize = 256;

/// The value that these bytes hold, or what is wrong with them.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    let mut deserializer = Deserializer::new(Guard { bytes, is_array: Vec::new(), refusal: None });
    T::deserialize(&mut deserializer).map_err(|error| {
        match (deserializer.into_inner().refusal, error) {
            (Some(cause), _) => cause,
            (None, DecodeError::Custom(cause)) => cause.into(),
            (None, other) => other.to_string(),
        }
    })
}

/// Refuses an empty map in an array. Since a scenario's fields have defaults, that one byte would
/// become a struct of nearly 200. A map that names any field takes at least six.
struct Guard<'a> {
    bytes: &'a [u8],
    /// One for each value that is being read, the outermost first.
    is_array: Vec<bool>,
    refusal: Option<String>,
}

impl<'a> Read<'a> for Guard<'a> {
    type Error = Infallible;

    fn fill<'b>(&'b mut self, want: usize) -> Result<Reference<'a, 'b>, Infallible> {
        Ok(Reference::Long(self.bytes.get(..want).unwrap_or(self.bytes)))
    }

    fn advance(&mut self, count: usize) {
        self.bytes = self.bytes.get(count..).unwrap_or_default();
    }

    fn step_in(&mut self) -> bool {
        if self.is_array.len() == MAX_DEPTH {
            self.refusal = Some(format!("it is nested more than {MAX_DEPTH} levels deep"));
        } else if self.is_array.last() == Some(&true) && begins_with_empty_map(self.bytes) {
            self.refusal = Some("an entry of a list has no fields".into());
        } else {
            self.is_array.push(self.bytes.first().is_some_and(|head| head >> 5 == major::ARRAY));
        }
        self.refusal.is_none()
    }

    fn step_out(&mut self) {
        self.is_array.pop();
    }
}

fn begins_with_empty_map(bytes: &[u8]) -> bool {
    types::Map::len(&mut SliceReader::new(bytes))
        .is_ok_and(|len| len.map_or(bytes.get(1) == Some(&marker::BREAK), |len| len == 0))
}
