//! A relay's end of the encrypted UDP transport, and the tickets that it accepts.

use std::{
    collections::{BTreeMap, HashMap, hash_map::Entry},
    fmt, io,
    net::SocketAddr,
    time::{Duration, SystemTime},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use renetcode::{
    ConnectToken, NETCODE_MAX_PACKET_BYTES, NETCODE_USER_DATA_BYTES, NetcodeServer,
    ServerAuthentication, ServerConfig, ServerResult,
};

use super::{
    ConnectionId, Listener, ListenerEvent, Pass,
    cipher::{Cipher, DISCONNECT, KEEP_ALIVE, PAYLOAD, PROTOCOL},
    handshakes::{Handshakes, Request, TICKET_SECONDS},
    netcode,
    socket::{Route, Socket},
};
use crate::{api::Ticket, secret::Secret};

const MAX_CONNECTIONS: usize = 16_384;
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
        // The id of a crashed player's connection may still be in use.
        let connection = crate::id::random();
        let mut bytes = Vec::new();
        ConnectToken::generate(
            now,
            PROTOCOL,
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
        Ticket { relay: self.relay, token: BASE64_STANDARD.encode(bytes), epoch: pass.epoch }
    }
}

/// The way to one client.
struct Connection {
    route: Route,
    cipher: Cipher,
}

impl Connection {
    fn send(&mut self, socket: &mut Socket, kind: u8, payload: &[u8]) {
        socket.send(self.route, |out| self.cipher.seal(kind, payload, out));
    }

    /// Ends the handshake. It carries a client's index and their limit, which mean nothing here.
    fn confirm(&mut self, socket: &mut Socket) {
        self.send(socket, KEEP_ALIVE, &[0, 0, 0, 0, 1, 0, 0, 0]);
    }
}

/// Accepts clients over UDP, by their tickets. Its clock is the time since the Unix epoch.
pub struct UdpListener {
    socket: Socket,
    handshakes: Handshakes,
    connections: HashMap<u64, Connection>,
    ids: HashMap<SocketAddr, u64>,
    /// It only does the handshakes.
    netcode: Box<NetcodeServer>,
    office: TicketOffice,
    /// Connections that have sent no data yet, and so may have missed the end of the handshake,
    /// with when each is given up.
    greeting: BTreeMap<u64, Duration>,
    greeted_at: Duration,
    timed_out: Vec<u64>,
    buffer: Box<[u8; NETCODE_MAX_PACKET_BYTES]>,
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
            max_clients: 1,
            protocol_id: PROTOCOL,
            public_addresses: vec![public],
            authentication: ServerAuthentication::Secure { private_key: secret.relay_key() },
        }));
        Ok(Self {
            socket,
            handshakes: Handshakes::new(now.as_secs()),
            connections: HashMap::new(),
            ids: HashMap::new(),
            netcode,
            office: TicketOffice::new(secret, public),
            greeting: BTreeMap::new(),
            greeted_at: Duration::ZERO,
            timed_out: Vec::new(),
            buffer: Box::new([0; NETCODE_MAX_PACKET_BYTES]),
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

    /// The relay sends to all other connections at every tick, and times them out itself.
    fn repeat_handshakes(&mut self, now: Duration) {
        for (id, &deadline) in &self.greeting {
            match self.connections.get_mut(id) {
                Some(connection) if now < deadline => connection.confirm(&mut self.socket),
                _ => self.timed_out.push(*id),
            }
        }
    }

    fn process(&mut self, now: Duration, route: Route, length: usize) -> Option<ListenerEvent> {
        let Some(&id) = self.ids.get(&route.remote) else {
            return self.shake_hands(now, route, length);
        };
        match self.connections.get_mut(&id)?.cipher.open(&self.buffer[..length])? {
            (PAYLOAD, payload) => {
                self.greeting.remove(&id);
                Some(ListenerEvent::Datagram(ConnectionId(id), payload))
            }
            (DISCONNECT, _) => {
                self.forget(id).map(|_| ListenerEvent::Disconnected(ConnectionId(id)))
            }
            _ => None,
        }
    }

    fn shake_hands(&mut self, now: Duration, route: Route, length: usize) -> Option<ListenerEvent> {
        let datagram = &mut self.buffer[..length];
        let request = Request::read(datagram);
        if !netcode::is_safe(datagram)
            || self.connections.len() >= MAX_CONNECTIONS
            || request.is_some_and(|request| !self.handshakes.admits(route.remote, request))
        {
            return None;
        }
        match self.netcode.process_packet(route.remote, datagram) {
            ServerResult::PacketToSend { payload, .. } => {
                if let Some(request) = request {
                    let key = self.office.secret.relay_key();
                    let cipher = Cipher::from_request(key, &self.buffer[..length])?;
                    self.handshakes.begin(route.remote, request, cipher);
                }
                self.handshakes.answer(route.remote, payload);
                self.socket.send(route, |out| out.extend_from_slice(payload));
                None
            }
            ServerResult::ClientConnected { client_id: id, user_data, .. } => {
                self.netcode.disconnect(id);
                let pass = postcard::from_bytes(&user_data[..]).ok()?;
                let cipher = self.handshakes.finish(route.remote)?;
                let Entry::Vacant(place) = self.connections.entry(id) else { return None };
                place.insert(Connection { route, cipher }).confirm(&mut self.socket);
                self.ids.insert(route.remote, id);
                self.greeting.insert(id, now + Duration::from_secs(TIMEOUT_SECONDS as u64));
                Some(ListenerEvent::Connected(ConnectionId(id), pass))
            }
            _ => None,
        }
    }

    fn forget(&mut self, id: u64) -> Option<Connection> {
        self.greeting.remove(&id);
        self.connections
            .remove(&id)
            .inspect(|connection| _ = self.ids.remove(&connection.route.remote))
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
            self.repeat_handshakes(now);
        }
        if let Some(id) = self.timed_out.pop() {
            self.forget(id);
            return Some(ListenerEvent::Disconnected(ConnectionId(id)));
        }
        for _ in 0..DISCARDS_PER_POLL {
            match self.socket.receive(&mut self.buffer[..]) {
                Ok((length, route)) => {
                    if let Some(event) = self.process(now, route, length) {
                        return Some(event);
                    }
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                // Windows reports here that an earlier datagram found no listener, or that this
                // one was too long.
                Err(_) => {}
            }
        }
        self.flush();
        None
    }

    fn send(&mut self, connection: ConnectionId, datagram: &[u8]) {
        if let Some(connection) = self.connections.get_mut(&connection.0) {
            connection.send(&mut self.socket, PAYLOAD, datagram);
        }
    }

    fn close(&mut self, connection: ConnectionId) {
        if let Some(mut closed) = self.forget(connection.0) {
            closed.send(&mut self.socket, DISCONNECT, &[]);
        }
    }

    fn flush(&mut self) {
        self.socket.flush();
    }
}
