//! A client's end of the encrypted UDP transport.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, UdpSocket},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use renetcode::{
    ClientAuthentication, ConnectToken, DisconnectReason, NETCODE_MAX_PACKET_BYTES, NetcodeClient,
};

use super::{Transport, TransportEvent, netcode};
use crate::{
    Reason, RoomId,
    api::Ticket,
    hall_client::{HallClient, Pending},
};

/// The most datagrams that one poll discards, so that a flood cannot hold up the game's frame.
const DISCARDS_PER_POLL: usize = 256;

/// Reaches a relay over UDP, encrypted and authenticated by netcode.
#[derive(Debug)]
pub struct UdpTransport {
    tickets: Tickets,
    state: State,
    /// The epoch of the last ticket that was used.
    epoch: u32,
    /// A request for a ticket that is made only to learn where the match is.
    inquiry: Option<Pending<Ticket>>,
    /// A ticket to the relay that the match has moved to.
    onward: Option<Ticket>,
}

#[derive(Debug)]
enum Tickets {
    Hall(HallClient, RoomId),
    Single(Option<Ticket>),
}

#[derive(Debug)]
enum State {
    Closed,
    Asking(Pending<Ticket>),
    Open(Box<Socket>),
    Failed(TransportEvent),
}

impl UdpTransport {
    /// Connects to the relay of `room`, asking the hall for a ticket each time.
    pub fn new(hall: HallClient, room: RoomId) -> Self {
        Self::with(Tickets::Hall(hall, room))
    }

    /// Connects with a ticket got in some other way. A ticket is good once, so this cannot reconnect.
    pub fn with_ticket(ticket: Ticket) -> Self {
        Self::with(Tickets::Single(Some(ticket)))
    }

    fn with(tickets: Tickets) -> Self {
        Self { tickets, state: State::Closed, epoch: 0, inquiry: None, onward: None }
    }

    fn connect(&mut self, ticket: &Ticket, now: Duration) -> State {
        self.epoch = ticket.epoch;
        let Some(netcode) = read_token(&ticket.token, now) else {
            return State::Failed(TransportEvent::Refused("the ticket is unreadable".to_owned()));
        };
        match Socket::bind(netcode, now) {
            Ok(socket) => State::Open(Box::new(socket)),
            Err(error) => State::Failed(TransportEvent::Lost(format!("no UDP socket: {error}"))),
        }
    }
}

fn read_token(text: &str, now: Duration) -> Option<NetcodeClient> {
    let connect_token = ConnectToken::read(&mut &BASE64_STANDARD.decode(text).ok()?[..]).ok()?;
    // renetcode panics on a token that breaks either of these.
    connect_token.server_addresses[0]?;
    connect_token.expire_timestamp.checked_sub(connect_token.create_timestamp)?;
    NetcodeClient::new(now, ClientAuthentication::Secure { connect_token }).ok()
}

impl Transport for UdpTransport {
    fn open(&mut self, now: Duration) {
        self.close();
        self.state = match &mut self.tickets {
            Tickets::Hall(hall, room) => match self.onward.take() {
                Some(ticket) => self.connect(&ticket, now),
                None => State::Asking(self.inquiry.take().unwrap_or_else(|| hall.ticket(*room))),
            },
            Tickets::Single(ticket) => match ticket.take() {
                Some(ticket) => self.connect(&ticket, now),
                None => State::Failed(TransportEvent::Refused("the ticket is spent".to_owned())),
            },
        };
    }

    fn poll(&mut self, now: Duration) -> Option<TransportEvent> {
        if let State::Asking(pending) = &mut self.state {
            self.state = match pending.poll()? {
                Ok(ticket) => self.connect(&ticket, now),
                Err(error) if error.is_transient() => {
                    State::Failed(TransportEvent::Lost(error.to_string()))
                }
                Err(error) => State::Failed(TransportEvent::Refused(error.to_string())),
            };
        }
        if let Some(answer) = self.inquiry.as_mut().and_then(Pending::poll) {
            self.inquiry = None;
            self.onward = answer.ok().filter(|ticket| ticket.epoch > self.epoch);
            if self.onward.is_some() {
                self.close();
                self.state = State::Failed(TransportEvent::Lost(Reason::Moved.to_string()));
            }
        }
        match &mut self.state {
            State::Closed | State::Asking(_) => None,
            State::Failed(event) => Some(event.clone()),
            State::Open(socket) => match socket.poll(now)? {
                TransportEvent::Lost(cause) if matches!(self.tickets, Tickets::Single(_)) => {
                    Some(TransportEvent::Refused(cause))
                }
                event => Some(event),
            },
        }
    }

    fn send(&mut self, datagram: &[u8]) {
        if let State::Open(socket) = &mut self.state
            && let Ok((_, packet)) = socket.netcode.generate_payload_packet(datagram)
        {
            send(&socket.udp, packet);
        }
    }

    fn close(&mut self) {
        if let State::Open(mut socket) = std::mem::replace(&mut self.state, State::Closed)
            && socket.netcode.is_connected()
            && let Ok((_, packet)) = socket.netcode.disconnect()
        {
            send(&socket.udp, packet);
        }
    }

    fn suspect_move(&mut self) {
        if let (Tickets::Hall(hall, room), State::Open(_)) = (&self.tickets, &self.state) {
            self.inquiry.get_or_insert_with(|| hall.ticket(*room));
        }
    }
}

impl Drop for UdpTransport {
    fn drop(&mut self) {
        self.close();
    }
}

struct Socket {
    udp: UdpSocket,
    netcode: NetcodeClient,
    now: Duration,
}

// Derived, this would print the connection's keys.
impl std::fmt::Debug for Socket {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.udp.fmt(f)
    }
}

impl Socket {
    /// Each connection gets a new port, since netcode ignores an address that is still connected.
    fn bind(netcode: NetcodeClient, now: Duration) -> io::Result<Self> {
        let relay = netcode.server_addr();
        let local: IpAddr = match relay.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let udp = UdpSocket::bind((local, 0))?;
        udp.connect(relay)?;
        udp.set_nonblocking(true)?;
        Ok(Self { udp, netcode, now })
    }

    fn poll(&mut self, now: Duration) -> Option<TransportEvent> {
        let mut buffer = [0; NETCODE_MAX_PACKET_BYTES];
        for _ in 0..DISCARDS_PER_POLL {
            // An error here is an ICMP notice at worst, which anyone could have forged.
            let Ok(length) = self.udp.recv(&mut buffer) else { break };
            if netcode::is_safe(&buffer[..length])
                && let Some(payload) = self.netcode.process_packet(&mut buffer[..length])
            {
                return Some(TransportEvent::Datagram(payload.to_vec()));
            }
        }
        if let Some((packet, _)) = self.netcode.update(now.saturating_sub(self.now)) {
            send(&self.udp, packet);
        }
        self.now = self.now.max(now);
        Some(TransportEvent::Lost(match self.netcode.disconnect_reason()? {
            // netcode answers a bad token with silence, so that it cannot be used to amplify.
            DisconnectReason::ConnectionRequestTimedOut => format!(
                "no answer from {}: it is down or blocked, or the ticket is forged or expired",
                self.netcode.server_addr()
            ),
            DisconnectReason::ConnectionDenied => "it is full".to_owned(),
            cause => cause.to_string(),
        }))
    }
}

/// A datagram that cannot be sent is one more lost datagram.
fn send(udp: &UdpSocket, packet: &[u8]) {
    let _ = udp.send(packet);
}
