//! A relay's end of the encrypted UDP transport, and the tickets that it accepts.

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    fmt, io,
    net::SocketAddr,
    time::{Duration, SystemTime},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use renetcode::{
    ConnectToken, NETCODE_MAX_PACKET_BYTES, NETCODE_USER_DATA_BYTES, NetcodeServer,
    ServerAuthentication, ServerConfig, ServerResult, generate_random_bytes,
};

use super::{
    ConnectionId, Listener, ListenerEvent, Pass,
    handshakes::{Handshakes, Request, TICKET_SECONDS},
    netcode,
    socket::{Route, Socket},
};
use crate::{api::Ticket, secret::Secret};

/// The same in every version of the protocol: netcode would refuse another silently, whereas the
/// relay refuses a greeting of another version with a reason.
const NETCODE_PROTOCOL: u64 = u64::from_le_bytes(*b"retick\0\0");
/// renetcode panics when asked for more.
const MAX_CONNECTIONS: usize = 1024;
const TIMEOUT_SECONDS: i32 = 5;
const HANDSHAKE_INTERVAL: Duration = Duration::from_millis(100);
/// The most datagrams that one poll discards, so that a flood cannot hold up the ticks.
const DISCARDS_PER_POLL: usize = 256;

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

/// The way to one client.
struct Connection {
    route: Route,
    /// The sequence numbers that the handshake has already used under this connection's key.
    spent: Vec<u64>,
}

impl Connection {
    fn send(&self, socket: &Socket, packet: &[u8]) {
        if netcode::sequence(packet).is_some_and(|sequence| !self.spent.contains(&sequence)) {
            socket.send(self.route, packet);
        }
    }
}

/// Accepts clients over UDP, by their tickets. Its clock is the time since the Unix epoch.
pub struct UdpListener {
    socket: Socket,
    handshakes: Handshakes,
    connections: HashMap<u64, Connection>,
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
        f.debug_struct("UdpListener").field("address", &self.office.relay).finish_non_exhaustive()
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
        let socket = Socket::bind(address)?;
        let public = public.unwrap_or(socket.local_addr()?);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let netcode = Box::new(NetcodeServer::new(ServerConfig {
            current_time: Duration::ZERO,
            max_clients: MAX_CONNECTIONS,
            protocol_id: NETCODE_PROTOCOL,
            public_addresses: vec![public],
            authentication: ServerAuthentication::Secure { private_key: secret.relay_key() },
        }));
        Ok(Self {
            socket,
            handshakes: Handshakes::new(now.as_secs()),
            connections: HashMap::new(),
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
                ServerResult::PacketToSend { payload, .. } => {
                    self.connections[&id].send(&self.socket, payload);
                }
                ServerResult::ClientDisconnected { .. } => self.timed_out.push_back(id),
                _ => {}
            }
        }
    }

    fn process(&mut self, route: Route, datagram: &mut [u8]) -> Option<ListenerEvent> {
        let request = Request::read(datagram);
        if request.is_some_and(|request| !self.handshakes.admits(route.remote, request)) {
            return None;
        }
        match self.netcode.process_packet(route.remote, datagram) {
            ServerResult::None => None,
            ServerResult::PacketToSend { addr, payload } => {
                self.handshakes.answer(addr, request, payload);
                self.socket.send(route, payload);
                None
            }
            ServerResult::Payload { client_id, payload } => {
                self.greeting.remove(&client_id);
                Some(ListenerEvent::Datagram(ConnectionId(client_id), payload.to_vec()))
            }
            ServerResult::ClientConnected { client_id, addr, user_data, payload } => {
                let connection = Connection { route, spent: self.handshakes.finish(addr) };
                connection.send(&self.socket, payload);
                self.connections.insert(client_id, connection);
                self.greeting.insert(client_id);
                let pass = postcard::from_bytes(&user_data[..]).ok()?;
                Some(ListenerEvent::Connected(ConnectionId(client_id), pass))
            }
            ServerResult::ClientDisconnected { client_id, .. } => {
                self.greeting.remove(&client_id);
                self.connections.remove(&client_id);
                Some(ListenerEvent::Disconnected(ConnectionId(client_id)))
            }
        }
    }
}

impl Listener for UdpListener {
    fn poll(&mut self, now: Duration) -> Option<ListenerEvent> {
        if now > self.netcode.current_time() {
            self.netcode.update(now - self.netcode.current_time());
            self.handshakes.expire(now.as_secs());
        }
        if now >= self.greeted_at + HANDSHAKE_INTERVAL {
            self.greeted_at = now;
            self.repeat_handshakes();
        }
        if let Some(id) = self.timed_out.pop_front() {
            self.greeting.remove(&id);
            self.connections.remove(&id);
            return Some(ListenerEvent::Disconnected(ConnectionId(id)));
        }
        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        for _ in 0..DISCARDS_PER_POLL {
            match self.socket.receive(&mut buffer) {
                Ok((length, route)) if netcode::is_safe(&buffer[..length]) => {
                    if let Some(event) = self.process(route, &mut buffer[..length]) {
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
        if let Ok((_, packet)) = self.netcode.generate_payload_packet(connection.0, datagram) {
            self.connections[&connection.0].send(&self.socket, packet);
        }
    }

    fn close(&mut self, connection: ConnectionId) {
        self.greeting.remove(&connection.0);
        if let Some(closed) = self.connections.remove(&connection.0)
            && let ServerResult::ClientDisconnected { payload: Some(payload), .. } =
                self.netcode.disconnect(connection.0)
        {
            closed.send(&self.socket, payload);
        }
    }
}
