//! A relay's UDP socket. It reads and writes many datagrams in one call where the system can, and
//! answers each client from the address that the client called.

use std::{
    io::{self, IoSliceMut},
    net::{IpAddr, SocketAddr, UdpSocket},
    ops::Range,
};

use quinn_udp::{BATCH_SIZE, RecvMeta, UdpSocketState};

const BUFFER_BYTES: usize = 4 << 20;
/// The system may hand over several datagrams of one sender as one message, up to this in all.
const MESSAGE_BYTES: usize = 64 << 10;
/// The most datagrams that wait to be sent together.
const QUEUE: usize = 64;
/// What Wine answers to one of the socket options that `quinn-udp` needs.
const WSAEOPNOTSUPP: i32 = 10045;

/// The two ends of a datagram's way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Route {
    pub(super) remote: SocketAddr,
    /// On a machine with several addresses, a client drops what comes from any other than this.
    local: Option<IpAddr>,
}

pub(super) struct Socket {
    udp: UdpSocket,
    /// `None` where the system cannot tell which address was called, and so picks the one that answers.
    state: Option<UdpSocketState>,
    is_wildcard: bool,
    messages: Box<[u8]>,
    metas: [RecvMeta; BATCH_SIZE],
    /// The messages that have not been read to their ends, and how far the first has been.
    unread: Range<usize>,
    offset: usize,
    outgoing: Vec<u8>,
    queue: Vec<(Route, Range<usize>)>,
}

impl Socket {
    pub(super) fn bind(address: SocketAddr) -> io::Result<Self> {
        let udp = UdpSocket::bind(address)?;
        let state = match UdpSocketState::new((&udp).into()) {
            Err(error) if cfg!(windows) && error.raw_os_error() == Some(WSAEOPNOTSUPP) => None,
            state => Some(state?),
        };
        udp.set_nonblocking(true)?;
        // The usual buffers hold a few milliseconds of a full relay's traffic. Less than was asked
        // for only means more loss.
        let _ = socket2::SockRef::from(&udp).set_recv_buffer_size(BUFFER_BYTES);
        let _ = socket2::SockRef::from(&udp).set_send_buffer_size(BUFFER_BYTES);
        Ok(Self {
            udp,
            state,
            is_wildcard: address.ip().is_unspecified(),
            messages: vec![0; BATCH_SIZE * MESSAGE_BYTES].into(),
            metas: [RecvMeta::default(); BATCH_SIZE],
            unread: 0..0,
            offset: 0,
            outgoing: Vec::new(),
            queue: Vec::new(),
        })
    }

    pub(super) fn local_addr(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }

    /// Copies the next datagram into `buffer`, cut to its length, and returns how much it holds.
    pub(super) fn receive(&mut self, buffer: &mut [u8]) -> io::Result<(usize, Route)> {
        let Some(state) = &self.state else {
            let (length, remote) = self.udp.recv_from(buffer)?;
            return Ok((length, Route { remote, local: None }));
        };
        if self.unread.is_empty() {
            // A batch that was not full emptied the socket, so asking again at once is a waste.
            if (1..BATCH_SIZE).contains(&std::mem::take(&mut self.unread).end) {
                return Err(io::ErrorKind::WouldBlock.into());
            }
            let mut chunks = self.messages.chunks_mut(MESSAGE_BYTES);
            let mut batch: [_; BATCH_SIZE] =
                std::array::from_fn(|_| IoSliceMut::new(chunks.next().unwrap_or_default()));
            self.unread = 0..state.recv((&self.udp).into(), &mut batch, &mut self.metas)?;
        }
        let (meta, start) = (self.metas[self.unread.start], self.unread.start * MESSAGE_BYTES);
        let rest = &self.messages[start + self.offset..start + meta.len.min(MESSAGE_BYTES)];
        let stride = rest.len().min(meta.stride.max(1));
        let length = buffer.len().min(stride);
        buffer[..length].copy_from_slice(&rest[..length]);
        self.offset += stride;
        if stride == rest.len() {
            (self.unread.start, self.offset) = (self.unread.start + 1, 0);
        }
        Ok((length, Route { remote: meta.addr, local: meta.dst_ip.filter(|_| self.is_wildcard) }))
    }

    /// Queues the datagram that `write` appends.
    pub(super) fn send(&mut self, route: Route, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.outgoing.len();
        write(&mut self.outgoing);
        self.queue.push((route, start..self.outgoing.len()));
        if self.queue.len() == QUEUE {
            self.flush();
        }
    }

    /// A datagram that cannot be sent is one more lost datagram.
    pub(super) fn flush(&mut self) {
        for mut rest in self.queue.chunk_by(|a, b| a.0.local == b.0.local) {
            while !rest.is_empty() {
                rest = &rest[self.transmit(rest).max(1)..];
            }
        }
        self.queue.clear();
        self.outgoing.clear();
    }

    /// Sends the first of some datagrams from one address, and returns how many it sent.
    #[cfg(target_os = "linux")]
    fn transmit(&self, datagrams: &[(Route, Range<usize>)]) -> usize {
        use std::{io::IoSlice, os::fd::AsRawFd};

        use nix::{
            cmsg_space,
            libc::{in_addr, in_pktinfo, in6_addr, in6_pktinfo},
            sys::socket::{ControlMessage, MsgFlags, MultiHeaders, SockaddrStorage, sendmmsg},
        };

        let (v4, v6);
        let (source, space) = match datagrams[0].0.local {
            None => (None, None),
            Some(IpAddr::V4(ip)) => {
                let ipi_spec_dst = in_addr { s_addr: u32::from_ne_bytes(ip.octets()) };
                v4 = in_pktinfo { ipi_ifindex: 0, ipi_spec_dst, ipi_addr: in_addr { s_addr: 0 } };
                (Some(ControlMessage::Ipv4PacketInfo(&v4)), Some(cmsg_space!(in_pktinfo)))
            }
            Some(IpAddr::V6(ip)) => {
                v6 = in6_pktinfo { ipi6_ifindex: 0, ipi6_addr: in6_addr { s6_addr: ip.octets() } };
                (Some(ControlMessage::Ipv6PacketInfo(&v6)), Some(cmsg_space!(in6_pktinfo)))
            }
        };
        let (slices, to): (Vec<_>, Vec<Option<SockaddrStorage>>) = (datagrams.iter())
            .map(|(route, at)| {
                ([IoSlice::new(&self.outgoing[at.clone()])], Some(route.remote.into()))
            })
            .unzip();
        let (socket, mut headers) =
            (self.udp.as_raw_fd(), MultiHeaders::preallocate(to.len(), space));
        sendmmsg(socket, &mut headers, &slices, &to, source.as_slice(), MsgFlags::empty())
            .map_or(0, Iterator::count)
    }

    #[cfg(not(target_os = "linux"))]
    fn transmit(&self, datagrams: &[(Route, Range<usize>)]) -> usize {
        let (Route { remote: destination, local: src_ip }, at) = datagrams[0].clone();
        let contents = &self.outgoing[at];
        let transmit =
            quinn_udp::Transmit { destination, ecn: None, contents, segment_size: None, src_ip };
        usize::from(match &self.state {
            Some(state) => state.try_send((&self.udp).into(), &transmit).is_ok(),
            None => self.udp.send_to(contents, destination).is_ok(),
        })
    }
}
