//! The UDP transport alone, on loopback and on a virtual clock.

use std::{
    collections::BTreeMap,
    io::ErrorKind,
    net::{Ipv4Addr, SocketAddr, UdpSocket},
    thread::sleep,
    time::Duration,
};

use retick_net::{
    RoomId,
    server::Secret,
    transport::{
        Listener, ListenerEvent, Pass, Transport, TransportEvent, UdpListener, UdpTransport,
    },
};
use retick_rewind::PlayerId;

use crate::loopback::{ANY_PORT, epoch, until};

/// A listener that echoes, and a client of it.
struct Echo {
    listener: UdpListener,
    port: u16,
    client: UdpTransport,
    now: Duration,
    connections: usize,
    echoes: usize,
}

impl Echo {
    /// Listens on a free port of `ip`, from which `public` makes the address for clients.
    fn new(ip: Ipv4Addr, public: impl Fn(u16) -> SocketAddr) -> Self {
        // Another test can take the port between the two binds.
        let (listener, port) = until(|| {
            let port = UdpSocket::bind(ANY_PORT).unwrap().local_addr().unwrap().port();
            match UdpListener::bind((ip, port).into(), Some(public(port)), Secret::random()) {
                Err(error) if error.kind() == ErrorKind::AddrInUse => None,
                listener => Some((listener.unwrap(), port)),
            }
        });
        let now = epoch();
        let ticket = listener.ticket_office().issue(now, Pass::new(RoomId(1), PlayerId(0)));
        let mut client = UdpTransport::with_ticket(ticket);
        client.open(now);
        Self { listener, port, client, now, connections: 0, echoes: 0 }
    }

    fn step(&mut self) {
        sleep(Duration::from_millis(1));
        self.now += Duration::from_millis(20);
        while let Some(event) = self.listener.poll(self.now) {
            match event {
                ListenerEvent::Connected(..) => self.connections += 1,
                ListenerEvent::Datagram(from, datagram) => self.listener.send(from, &datagram),
                _ => {}
            }
        }
        while let Some(TransportEvent::Datagram(_)) = self.client.poll(self.now) {
            self.echoes += 1;
        }
        self.client.send(b"echo");
    }
}

fn on_loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

/// Only Linux gives the loopback interface all of 127.0.0.0/8.
#[cfg(target_os = "linux")]
#[test]
fn a_relay_on_a_wildcard_address_answers_from_the_one_that_was_called() {
    let mut echo = Echo::new(Ipv4Addr::UNSPECIFIED, |port| ([127, 0, 0, 2], port).into());
    (0..100).for_each(|_| echo.step());
    assert!(echo.echoes > 20, "{}", echo.echoes);
}

/// Stands between a client and a relay, and keeps all that passes.
struct Tap {
    socket: UdpSocket,
    relay: SocketAddr,
    client: Option<SocketAddr>,
    up: Vec<Vec<u8>>,
    down: Vec<Vec<u8>>,
}

impl Tap {
    fn forward(&mut self) {
        let mut buffer = [0; 1500];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            let (kept, to) = match from == self.relay {
                true => (&mut self.down, self.client.unwrap()),
                false => (&mut self.up, self.relay),
            };
            self.client = self.client.or(Some(from));
            kept.push(buffer[..length].to_vec());
            self.socket.send_to(&buffer[..length], to).unwrap();
            // A request that arrives twice is answered twice.
            if buffer[0] == 0 {
                self.socket.send_to(&buffer[..length], to).unwrap();
            }
        }
    }
}

#[test]
fn no_nonce_is_used_twice_under_one_key_even_when_a_handshake_is_repeated() {
    let socket = UdpSocket::bind(ANY_PORT).unwrap();
    socket.set_nonblocking(true).unwrap();
    let mut echo = Echo::new(Ipv4Addr::LOCALHOST, |_| socket.local_addr().unwrap());
    let relay = on_loopback(echo.port);
    let mut tap = Tap { socket, relay, client: None, up: Vec::new(), down: Vec::new() };
    let run = |echo: &mut Echo, tap: &mut Tap, steps| {
        for _ in 0..steps {
            echo.step();
            tap.forward();
        }
    };
    run(&mut echo, &mut tap, 100);
    assert!(echo.echoes > 20, "{}", echo.echoes);
    echo.client.close();
    run(&mut echo, &mut tap, 10);
    for packet in tap.up.clone().iter().take(10) {
        tap.socket.send_to(packet, relay).unwrap();
        run(&mut echo, &mut tap, 3);
    }
    assert_eq!(echo.connections, 1, "a ticket is good once");

    let mut kinds = BTreeMap::new();
    for packet in &tap.down {
        let nonce = &packet[1..=usize::from(packet[0] >> 4)];
        assert_eq!(kinds.insert(nonce, packet[0] & 0xf), None, "nonce {nonce:?}");
    }
    assert_eq!(kinds.values().filter(|&&kind| kind == 2).count(), 2, "both challenges were seen");
}

#[test]
fn a_ticket_from_before_a_restart_is_refused() {
    let mut echo = Echo::new(Ipv4Addr::LOCALHOST, on_loopback);
    let earlier = echo.now - Duration::from_secs(10);
    let ticket = echo.listener.ticket_office().issue(earlier, Pass::new(RoomId(1), PlayerId(0)));
    let mut late = UdpTransport::with_ticket(ticket);
    late.open(echo.now);
    for _ in 0..50 {
        late.poll(echo.now);
        echo.step();
    }
    assert_eq!(echo.connections, 1);
}
