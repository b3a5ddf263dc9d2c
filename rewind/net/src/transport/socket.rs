//! A relay's UDP socket, which answers each client from the address that the client called.

use std::{
    io::{self, IoSliceMut},
    net::{IpAddr, SocketAddr, UdpSocket},
    ops::Range,
};

use quinn_udp::{RecvMeta, Transmit, UdpSocketState};

const RECEIVE_BUFFER_BYTES: usize = 4 << 20;
/// The system may hand over several datagrams of one sender at once, up to this in all.
const BATCH_BYTES: usize = 64 << 10;

/// The two ends of a datagram's way.
#[derive(Clone, Copy, Debug)]
pub(super) struct Route {
    pub(super) remote: SocketAddr,
    /// On a machine with several addresses, a client drops what comes from any other than this.
    local: Option<IpAddr>,
}

pub(super) struct Socket {
    udp: UdpSocket,
    state: UdpSocketState,
    batch: Box<[u8]>,
    meta: RecvMeta,
    unread: Range<usize>,
}

impl Socket {
    pub(super) fn bind(address: SocketAddr) -> io::Result<Self> {
        let udp = UdpSocket::bind(address)?;
        let state = UdpSocketState::new((&udp).into())?;
        udp.set_nonblocking(true)?;
        // The usual buffer holds a few milliseconds of a full relay's traffic. Less than was asked
        // for only means more loss.
        let _ = socket2::SockRef::from(&udp).set_recv_buffer_size(RECEIVE_BUFFER_BYTES);
        let batch = vec![0; BATCH_BYTES].into();
        Ok(Self { udp, state, batch, meta: RecvMeta::default(), unread: 0..0 })
    }

    pub(super) fn local_addr(&self) -> io::Result<SocketAddr> {
        self.udp.local_addr()
    }

    /// Copies the next datagram into `buffer`, cut to its length, and returns how much it holds.
    pub(super) fn receive(&mut self, buffer: &mut [u8]) -> io::Result<(usize, Route)> {
        if self.unread.is_empty() {
            let batch = &mut [IoSliceMut::new(&mut self.batch)];
            self.state.recv((&self.udp).into(), batch, std::slice::from_mut(&mut self.meta))?;
            self.unread = 0..self.meta.len.min(BATCH_BYTES);
        }
        let start = self.unread.start;
        self.unread.start = self.unread.end.min(start + self.meta.stride.max(1));
        let length = buffer.len().min(self.unread.start - start);
        buffer[..length].copy_from_slice(&self.batch[start..start + length]);
        Ok((length, Route { remote: self.meta.addr, local: self.meta.dst_ip }))
    }

    /// A datagram that cannot be sent is one more lost datagram.
    pub(super) fn send(&self, route: Route, contents: &[u8]) {
        let (destination, src_ip) = (route.remote, route.local);
        let transmit = Transmit { destination, ecn: None, contents, segment_size: None, src_ip };
        let _ = self.state.try_send((&self.udp).into(), &transmit);
    }
}
