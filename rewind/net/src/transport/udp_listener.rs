//! A relay's end of the encrypted UDP transport, and the tickets that it accepts.

use std::{
    collections::{BTreeSet, VecDeque},
    fmt, io,
    net::{SocketAddr, UdpSocket},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use renetcode::{
    ConnectToken, NETCODE_MAX_PACKET_BYTES, NETCODE_USER_DATA_BYTES, NetcodeServer,
    ServerAuthentication, ServerConfig, ServerResult, generate_random_bytes,
};

use super::{ConnectionId, Listener, ListenerEvent, Pass, netcode};
use crate::{api::Ticket, secret::Secret};

/// The same in every version of the protocol: netcode would refuse another silently, whereas the
/// relay refuses a greeting of another version with a reason.
const NETCODE_PROTOCOL: u64 = u64::from_le_bytes(*b"retick\0\0");
/// renetcode panics when asked for more.
const MAX_CONNECTIONS: usize = 1024;
const TICKET_SECONDS: u64 = 30;
const TIMEOUT_SECONDS: i32 = 5;
const HANDSHAKE_INTERVAL: Duration = Duration::from_millis(100);
/// The most datagrams that one poll discards, so that a flood cannot hold up the ticks.
const DISCARDS_PER_POLL: usize = 256;
const SOCKET_BUFFER_BYTES: usize = 4 << 20;

/// Issues the tickets for one relay. It needs only the secret, so it can live in another process.
#[derive(Clone, Debug)]
pub struct TicketOffice {
    secret: Secret,
    relay: SocketAddr,
}

impl TicketOffice {
    /// An office for the relay that has this secret, and that clients reach at `relay`.
    pub fn new(secret: Secret, relay: SocketAddr) -> Self {
        Self { secret, relay }
    }

    /// A ticket that is good for one connection within 30 s of `now`, the time since the Unix epoch.
    pub fn issue(&self, now: Duration, pass: Pass) -> Ticket {
        let mut user_data = [0; NETCODE_USER_DATA_BYTES];
        postcard::to_slice(&pass, &mut user_data).expect("a pass takes a few bytes");
        // netcode ignores a client whose id is still connected, as a crashed player's would be.
        let connection = u64::from_le_bytes(generate_random_bytes());
        let mut bytes = Vec::new();
        ConnectToken::generate(
            now,
            NETCODE_PROTOCOL,
            TICKET_SECONDS,
            connection,
            TIMEOUT_SECONDS,
            vec![self.relay],
            Some(&user_data),
            &self.secret.relay_key(),
        )
        .expect("a token with one address can be made")
        .write(&mut bytes)
        .expect("a vector takes any write");
        Ticket { relay: self.relay, token: BASE64_STANDARD.encode(bytes) }
    }
}

/// Accepts clients over UDP, by their tickets. Its clock is the time since the Unix epoch.
pub struct UdpListener {
    udp: UdpSocket,
    netcode: Box<NetcodeServer>,
    office: TicketOffice,
    /// Connections that have sent no data yet, and so may have missed the end of the handshake.
    greeting: BTreeSet<u64>,
    greeted_at: Duration,
    timed_out: VecDeque<u64>,
}

// Derived, this would print the keys.
impl fmt::Debug for UdpListener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UdpListener").field("udp", &self.udp).finish_non_exhaustive()
    }
}

impl UdpListener {
    /// Listens at `address`. `public` is where clients reach it, if that differs.
    ///
    /// # Errors
    /// The address cannot be bound, or the one for clients is a wildcard such as `0.0.0.0`.
    pub fn bind(
        address: SocketAddr,
        public: Option<SocketAddr>,
        secret: Secret,
    ) -> io::Result<Self> {
        if public.unwrap_or(address).ip().is_unspecified() {
            let message = "a relay on a wildcard address needs a public address to give to clients";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let udp = UdpSocket::bind(address)?;
        udp.set_nonblocking(true)?;
        // The usual buffer holds a few milliseconds of a full relay's traffic. Less than was asked
        // for only means more loss.
        let _ = socket2::SockRef::from(&udp).set_recv_buffer_size(SOCKET_BUFFER_BYTES);
        let public = public.unwrap_or(udp.local_addr()?);
        let netcode = Box::new(NetcodeServer::new(ServerConfig {
            current_time: Duration::ZERO,
            max_clients: MAX_CONNECTIONS,
            protocol_id: NETCODE_PROTOCOL,
            public_addresses: vec![public],
            authentication: ServerAuthentication::Secure { private_key: secret.relay_key() },
        }));
        Ok(Self {
            udp,
            netcode,
            office: TicketOffice::new(secret, public),
            greeting: BTreeSet::new(),
            greeted_at: Duration::ZERO,
            timed_out: VecDeque::new(),
        })
    }

    /// Where clients reach this listener.
    pub fn public_address(&self) -> SocketAddr {
        self.office.relay
    }

    /// Issues the tickets that this listener accepts.
    pub fn ticket_office(&self) -> TicketOffice {
        self.office.clone()
    }

    /// Only these connections need netcode's upkeep, which costs a search of all connections each.
    /// The relay sends to the others at every tick, and times them out itself.
    fn repeat_handshakes(&mut self) {
        for &id in &self.greeting {
            match self.netcode.update_client(id) {
                ServerResult::PacketToSend { addr, payload } => send(&self.udp, addr, payload),
                ServerResult::ClientDisconnected { .. } => self.timed_out.push_back(id),
                _ => {}
            }
        }
    }

    fn process(&mut self, from: SocketAddr, datagram: &mut [u8]) -> Option<ListenerEvent> {
        match self.netcode.process_packet(from, datagram) {
            ServerResult::None => None,
            ServerResult::PacketToSend { addr, payload } => {
                send(&self.udp, addr, payload);
                None
            }
            ServerResult::Payload { client_id, payload } => {
                self.greeting.remove(&client_id);
                Some(ListenerEvent::Datagram(ConnectionId(client_id), payload.to_vec()))
            }
            ServerResult::ClientConnected { client_id, addr, user_data, payload } => {
                send(&self.udp, addr, payload);
                self.greeting.insert(client_id);
                let pass = postcard::from_bytes(&user_data[..]).ok()?;
                Some(ListenerEvent::Connected(ConnectionId(client_id), pass))
            }
            ServerResult::ClientDisconnected { client_id, .. } => {
                self.greeting.remove(&client_id);
                Some(ListenerEvent::Disconnected(ConnectionId(client_id)))
            }
        }
    }
}

impl Listener for UdpListener {
    fn poll(&mut self, now: Duration) -> Option<ListenerEvent> {
        if now > self.netcode.current_time() {
            self.netcode.update(now - self.netcode.current_time());
        }
        if now >= self.greeted_at + HANDSHAKE_INTERVAL {
            self.greeted_at = now;
            self.repeat_handshakes();
        }
        if let Some(id) = self.timed_out.pop_front() {
            self.greeting.remove(&id);
            return Some(ListenerEvent::Disconnected(ConnectionId(id)));
        }
        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        for _ in 0..DISCARDS_PER_POLL {
            match self.udp.recv_from(&mut buffer) {
                Ok((length, from)) if netcode::is_safe(&buffer[..length]) => {
                    if let Some(event) = self.process(from, &mut buffer[..length]) {
                        return Some(event);
                    }
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Windows reports here that an earlier datagram found no listener, or that this
                // one was too long.
                Ok(_) | Err(_) => {}
            }
        }
        None
    }

    fn send(&mut self, connection: ConnectionId, datagram: &[u8]) {
        if let Ok((to, packet)) = self.netcode.generate_payload_packet(connection.0, datagram) {
            send(&self.udp, to, packet);
        }
    }

    fn close(&mut self, connection: ConnectionId) {
        self.greeting.remove(&connection.0);
        if let ServerResult::ClientDisconnected { addr, payload: Some(payload), .. } =
            self.netcode.disconnect(connection.0)
        {
            send(&self.udp, addr, payload);
        }
    }
}

/// A datagram that cannot be sent is one more lost datagram.
fn send(udp: &UdpSocket, to: SocketAddr, packet: &[u8]) {
    let _ = udp.send_to(packet, to);
}
