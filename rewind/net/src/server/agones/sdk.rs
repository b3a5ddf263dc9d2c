//! Telling Agones how a relay is, through the SDK server in its pod.

use std::{
    collections::BTreeMap,
    net::{SocketAddr, ToSocketAddrs},
    thread,
    time::{Duration, Instant},
};

use serde::Deserialize;
use serde_json::json;
use ureq::http::{Method, Request};

use super::COUNTER;
use crate::{http_client, limits, lock, server::relay_threads::RelayState};

const TIMEOUT: Duration = Duration::from_secs(2);
/// The SDK server may start after the relay, and learns the pod's address later still.
const STARTUP: Duration = Duration::from_secs(30);
const INTERVAL: Duration = Duration::from_secs(1);
/// A relay that has been empty for this long is Ready again, so that the Fleet may remove it.
const IDLE: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct GameServer {
    object_meta: Meta,
    status: Status,
}

#[derive(Deserialize)]
struct Meta {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    state: String,
    address: String,
    ports: Vec<Port>,
    counters: BTreeMap<String, Counter>,
}

#[derive(Deserialize)]
struct Port {
    port: u16,
}

/// Agones writes 64-bit numbers as strings.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
struct Counter {
    count: String,
    capacity: String,
}

pub(in crate::server) struct Sdk {
    agent: ureq::Agent,
    base: String,
    name: String,
}

impl Sdk {
    pub(in crate::server) fn connect(port: u16) -> Result<Self, String> {
        let base = format!("http://localhost:{port}");
        let agent = http_client::configure(&base, TIMEOUT)?.build().into();
        let sdk = Self { agent, base, name: String::new() };
        let GameServer { object_meta, status } = sdk.wait_for(|_| true)?;
        if !status.counters.contains_key(COUNTER) {
            return Err(format!("the game server has no Counter named `{COUNTER}`"));
        }
        Ok(Self { name: object_meta.name, ..sdk })
    }

    pub(in crate::server) fn name(&self) -> String {
        self.name.clone()
    }

    /// The node's address, with the first of the game server's ports.
    pub(in crate::server) fn address(&self) -> Result<SocketAddr, String> {
        let Status { address, ports, .. } =
            self.wait_for(|status| !status.address.is_empty() && !status.ports.is_empty())?.status;
        let found = (&*address, ports[0].port).to_socket_addrs().ok();
        (found.and_then(|all| all.min_by_key(SocketAddr::is_ipv6)))
            .ok_or_else(|| format!("the game server's address {address:?} cannot be resolved"))
    }

    fn wait_for(&self, is_ready: impl Fn(&Status) -> bool) -> Result<GameServer, String> {
        let began = Instant::now();
        loop {
            let cause = match self.game_server() {
                Ok(server) if is_ready(&server.status) => return Ok(server),
                Ok(_) => "Agones has given the game server no address or no port".to_owned(),
                Err(cause) => cause,
            };
            if began.elapsed() > STARTUP {
                return Err(cause);
            }
            thread::sleep(INTERVAL / 4);
        }
    }

    /// Reports on the relay until it has stopped, and then tells Agones so.
    pub(in crate::server) fn report(
        &self,
        relay: &RelayState,
        max_rooms: usize,
        max_players: usize,
    ) {
        let (mut reporter, mut failure) = (Reporter::default(), None);
        loop {
            let is_closed = relay.is_closed();
            let latest = reporter.report(self, relay, max_rooms, max_players).err();
            if let Some(error) = latest.as_ref().filter(|_| latest != failure) {
                tracing::warn!("{error}");
            }
            failure = latest;
            if is_closed {
                break;
            }
            let stage = || (relay.is_stopping(), relay.is_closed());
            let (began, before) = (Instant::now(), (relay.is_stopping(), false));
            while began.elapsed() < INTERVAL && stage() == before {
                thread::sleep(INTERVAL / 20);
            }
        }
        if let Err(error) = self.post("/shutdown") {
            tracing::warn!("{error}");
        }
    }

    fn game_server(&self) -> Result<GameServer, String> {
        let body = self.call(Method::GET, "/gameserver", None)?;
        serde_json::from_slice(&body)
            .map_err(|error| format!("Agones's game server is unreadable: {error}"))
    }

    fn post(&self, path: &str) -> Result<(), String> {
        self.call(Method::POST, path, Some(json!({}))).map(drop)
    }

    fn call(
        &self,
        method: Method,
        path: &str,
        body: Option<serde_json::Value>,
    ) -> Result<Vec<u8>, String> {
        let url = format!("{}{path}", self.base);
        let send = || {
            let request = Request::builder().method(method).uri(&url);
            let mut response = match body {
                Some(body) => self.agent.run(
                    request.header("content-type", "application/json").body(body.to_string())?,
                ),
                None => self.agent.run(request.body(())?),
            }?;
            match response.status().as_u16() {
                200 => response.body_mut().read_to_vec(),
                status => Err(ureq::Error::StatusCode(status)),
            }
        };
        send().map_err(|error| format!("Agones's SDK server fails at {url}: {error}"))
    }
}

#[derive(Default)]
struct Reporter {
    is_ready: bool,
    /// When the relay last had a room, or was last made Ready.
    busy_at: Option<Instant>,
    /// What Agones's Counter held in the last round.
    counter: Counter,
}

impl Reporter {
    fn report(
        &mut self,
        sdk: &Sdk,
        relay: &RelayState,
        max_rooms: usize,
        max_players: usize,
    ) -> Result<(), String> {
        if !relay.is_stuck() {
            sdk.post("/health")?;
        }
        let (stats, mut status) = (relay.stats(), sdk.game_server()?.status);
        let is_full =
            stats.connections + (limits::ROOM_PLAYERS as usize).min(max_players / 2) > max_players;
        let count = stats.rooms.min(max_rooms);
        let capacity = if is_full || relay.is_stopping() { count } else { max_rooms };
        let own = Counter { count: count.to_string(), capacity: capacity.to_string() };
        let theirs = status.counters.remove(COUNTER).unwrap_or_default();
        // A count that has just risen is an allocation whose room is on its way.
        let is_settled = std::mem::replace(&mut self.counter, theirs.clone()) == theirs;
        if theirs.capacity != own.capacity || theirs != own && is_settled {
            let body = json!({ "count": own.count, "capacity": own.capacity });
            sdk.call(Method::PATCH, &format!("/v1beta1/counters/{COUNTER}"), Some(body))?;
            self.counter = own;
        }
        if relay.is_stopping() {
            return Ok(());
        }
        let is_idle = self.busy_at.is_some_and(|at| at.elapsed() > IDLE) && theirs.count == "0";
        if count > 0 && self.is_ready {
            self.busy_at = Some(Instant::now());
            // A hall gave it a room without the allocator.
            if status.state == "Ready" {
                sdk.post("/allocate")?;
            }
        } else if !self.is_ready && lock(&relay.confirmed_at).is_some()
            || is_idle && status.state == "Allocated"
        {
            sdk.post("/ready")?;
            (self.is_ready, self.busy_at) = (true, Some(Instant::now()));
        }
        Ok(())
    }
}
