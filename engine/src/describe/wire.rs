//! Writing and reading canonical bytes: fields in declared order, little-endian, with no padding.

use crate::entity::Entity;

/// Something that a value refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    /// An entity.
    Entity(Entity),
    /// A row of one of the game's tables.
    Row {
        /// The table's name.
        table: &'static str,
        /// The row's place in it.
        number: u32,
        /// The largest number that the field can hold.
        most: u32,
    },
}

impl Link {
    /// What `map` makes of it, if it is an entity.
    pub(crate) fn map_entity(self, map: impl FnOnce(Entity) -> Entity) -> Self {
        if let Self::Entity(entity) = self { Self::Entity(map(entity)) } else { self }
    }
}

/// Where canonical bytes go.
pub trait Sink {
    /// Whether it must be told of each link, so that no value may be written as a whole.
    const SEES_LINKS: bool = false;

    /// Appends `bytes`.
    fn put(&mut self, bytes: &[u8]);

    /// The link to write in place of `link`, which is of the same sort.
    #[inline]
    fn link(&mut self, link: Link) -> Link {
        link
    }

    /// Starts or ends a value whose row numbers are only placeholders.
    #[inline]
    fn rows_unused(&mut self, _starts: bool) {}
}

impl Sink for Vec<u8> {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

/// Writes which of `count` variants follows: one byte, or two for more than 256 variants.
#[inline]
pub fn put_tag(sink: &mut impl Sink, tag: usize, count: usize) {
    if count <= 256 {
        sink.put(&[tag as u8]);
    } else {
        sink.put(&(tag as u16).to_le_bytes());
    }
}

/// Writes the length of a collection, in four bytes.
#[inline]
pub(crate) fn put_len(sink: &mut impl Sink, len: usize) {
    let len = u32::try_from(len).expect("a collection in the state has fewer than 2^32 items");
    sink.put(&len.to_le_bytes());
}

/// Why bytes are not a value of the type that they were read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end too soon.
    #[error("the data ends in the middle of a value")]
    Truncated,
    /// The bytes cannot be the thing named.
    #[error("the data holds an invalid {0}")]
    Invalid(&'static str),
}

/// A cursor over canonical bytes.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
    /// How many more collection items may be read. Items can take no bytes, so without this a few
    /// bytes of nested lengths could ask for unbounded work.
    items_left: usize,
}

impl<'a> Reader<'a> {
    /// Starts at the first of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, items_left: bytes.len().saturating_add(1 << 16) }
    }

    /// For bytes that were just written from a value in memory.
    pub(crate) fn trusted(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, items_left: usize::MAX }
    }

    /// What has not been read.
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub(crate) fn bytes(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        self.rest.split_off(..count).ok_or(DecodeError::Truncated)
    }

    #[inline]
    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (array, rest) = self.rest.split_first_chunk().ok_or(DecodeError::Truncated)?;
        self.rest = rest;
        Ok(*array)
    }

    /// Reads what [`put_tag`] wrote.
    ///
    /// # Errors
    /// If the bytes end, or the tag is not below `count`.
    #[inline]
    pub fn tag(&mut self, count: usize) -> Result<usize, DecodeError> {
        let tag = if count <= 256 {
            usize::from(self.array::<1>()?[0])
        } else {
            usize::from(u16::from_le_bytes(self.array()?))
        };
        if tag < count { Ok(tag) } else { Err(DecodeError::Invalid("variant")) }
    }

    /// Counts `count` items against the allowance.
    pub(crate) fn charge(&mut self, count: usize) -> Result<usize, DecodeError> {
        self.items_left = self.items_left.checked_sub(count).ok_or(DecodeError::Truncated)?;
        Ok(count)
    }

    /// Reads the length of a collection.
    pub(crate) fn count(&mut self) -> Result<usize, DecodeError> {
        let count = u32::from_le_bytes(self.array()?);
        self.charge(count as usize)
    }

    /// Reads a length and that many bytes.
    pub(crate) fn blob(&mut self) -> Result<&'a [u8], DecodeError> {
        let len = u32::from_le_bytes(self.array()?);
        self.bytes(len as usize)
    }
}
