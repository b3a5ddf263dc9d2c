//! The outermost layer: a greeting, a farewell, or data.

use serde::{Deserialize, Serialize};

use super::{PROTOCOL_VERSION, Reason, Tag, decode, encode};
use crate::limits;

const HELLO: u8 = 0;
const CLOSE: u8 = 1;
pub(super) const SEGMENT: u8 = 2;
pub(super) const PIECES: u8 = 3;

/// Repeated by a client until the relay answers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hello {
    pub(crate) rules: u64,
    /// The first frame that the client lacks, if its state is of any use.
    pub(crate) next_frame: Option<u64>,
    /// The tick and the tag of the last sealed frame before that one.
    pub(crate) seal: Option<(u64, Tag)>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Datagram<'a> {
    Hello(Hello),
    Close(Reason),
    /// The whole of a datagram that is for the link.
    Data(&'a [u8]),
}

impl<'a> Datagram<'a> {
    pub(crate) fn hello(hello: Hello) -> Vec<u8> {
        let [low, high] = PROTOCOL_VERSION.to_le_bytes();
        encode(&hello, vec![HELLO, low, high])
    }

    pub(crate) fn close(reason: &Reason) -> Vec<u8> {
        encode(reason, vec![CLOSE])
    }

    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, Reason> {
        if bytes.len() > limits::DATAGRAM_BYTES {
            return Err(Reason::Limit(format!("a datagram over {} bytes", limits::DATAGRAM_BYTES)));
        }
        match bytes {
            [HELLO, low, high, rest @ ..] => match u16::from_le_bytes([*low, *high]) {
                PROTOCOL_VERSION => decode(rest, "an unreadable greeting").map(Self::Hello),
                client => Err(Reason::Version { relay: PROTOCOL_VERSION, client }),
            },
            [CLOSE, rest @ ..] => decode(rest, "an unreadable farewell").map(Self::Close),
            [SEGMENT | PIECES, ..] => Ok(Self::Data(bytes)),
            _ => Err(Reason::malformed("a datagram of an unknown kind")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_greeting_and_the_version_refusal_keep_their_bytes() {
        let hello = Hello { rules: 5, next_frame: Some(300), seal: None };
        assert_eq!(Datagram::hello(hello), [0, 2, 0, 5, 1, 0xac, 2, 0]);
        let refusal = Datagram::parse(&[0, 9, 0, 0xff]).unwrap_err();
        assert_eq!(Datagram::close(&refusal), [1, 0, 2, 9]);
    }
}
