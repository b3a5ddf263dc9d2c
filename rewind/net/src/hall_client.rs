//! A client for the hall that never blocks a game's frame.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, Receiver, SyncSender, TryRecvError},
    },
    time::Duration,
};

use serde::{Serialize, de::DeserializeOwned};
use ureq::http::{Method, Request, Uri};

use crate::{
    RoomId,
    api::{
        Credentials, GuestLogin, Join, Login, NewRoom, Properties, Refusal, RefusalKind, Room,
        Search, Status, Ticket,
    },
    limits,
};

const TIMEOUT: Duration = Duration::from_secs(10);
const QUEUED_REQUESTS: usize = 64;

/// Why a request to the hall failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HallError {
    /// The hall's address cannot be used.
    #[error("{0}")]
    Address(String),
    /// No answer came.
    #[error("no answer from the hall: {0}")]
    Unreachable(String),
    /// The hall said no.
    #[error("the hall refused: {0}")]
    Refused(Refusal),
    /// Something answered, but not as a hall does.
    #[error("the answer, with HTTP status {0}, is not a hall's")]
    Unreadable(u16),
}

impl HallError {
    /// Whether the same request may succeed a little later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unreachable(_) | Self::Unreadable(500..))
            || self.kind() == Some(RefusalKind::TooFast)
    }

    /// The kind of refusal, if it is one.
    pub fn kind(&self) -> Option<RefusalKind> {
        match self {
            Self::Refused(refusal) => Some(refusal.error),
            _ => None,
        }
    }
}

/// An answer on its way. The request is made even if this is dropped.
#[derive(Debug)]
pub struct Pending<T>(Option<Receiver<Result<T, HallError>>>);

impl<T> Pending<T> {
    /// Returns the answer, once, when it has come. It never blocks.
    pub fn poll(&mut self) -> Option<Result<T, HallError>> {
        let answer = match self.0.as_ref()?.try_recv() {
            Ok(answer) => answer,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(not_sent()),
        };
        self.0 = None;
        Some(answer)
    }

    /// Blocks until the answer comes, for tools that have no frame to keep.
    ///
    /// # Errors
    /// The hall refused, or did not answer within 10 s.
    pub fn wait(self) -> Result<T, HallError> {
        self.0.and_then(|answer| answer.recv().ok()).unwrap_or_else(|| Err(not_sent()))
    }
}

fn not_sent() -> HallError {
    HallError::Unreachable(format!("over {QUEUED_REQUESTS} requests are waiting for it"))
}

type Job = Box<dyn FnOnce(&mut Http) + Send>;

/// Makes requests in order, on a thread of its own. Clones share the thread and the login.
#[derive(Clone)]
pub struct HallClient {
    jobs: SyncSender<Job>,
    cursor: Arc<AtomicU64>,
}

impl fmt::Debug for HallClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HallClient").finish_non_exhaustive()
    }
}

impl HallClient {
    /// A client for the hall at `url`, such as `http://127.0.0.1:7700`. Nothing is sent yet.
    ///
    /// # Errors
    /// The address is not an HTTP one, or is `https://` without the `tls` feature.
    pub fn new(url: &str) -> Result<Self, HallError> {
        let mut http = Http::new(url)?;
        let (jobs, queue) = mpsc::sync_channel::<Job>(QUEUED_REQUESTS);
        std::thread::Builder::new()
            .name("hall client".to_owned())
            .spawn(move || queue.into_iter().for_each(|job| job(&mut http)))
            .map_err(|error| HallError::Unreachable(format!("no thread to ask it on: {error}")))?;
        Ok(Self { jobs, cursor: Arc::default() })
    }

    /// Makes later requests with a token that the game's backend got, or renewed.
    pub fn use_token(&self, token: impl Into<String>) -> Pending<()> {
        let token = token.into().trim().to_owned();
        self.queue(|http| {
            http.token = Some(token);
            Ok(())
        })
    }

    /// Logs in as a guest. The same `key` is the same user again, as after a crash, so it should be
    /// as hard to guess as a password. Without one, each login is a new user.
    pub fn guest(&self, name: &str, key: Option<&str>) -> Pending<Credentials> {
        let body = json(&GuestLogin { name: name.to_owned(), key: key.map(str::to_owned) });
        self.queue(move |http| {
            let credentials: Credentials = http.call(Method::POST, "/v1/guest", None, body)?;
            http.token = Some(credentials.token.clone());
            Ok(credentials)
        })
    }

    /// For a backend: gets a token for its `user`, to hand to that user's game. The client's own
    /// login stays as it was.
    pub fn login(
        &self,
        secret: &str,
        user: &str,
        name: &str,
        ttl: Duration,
    ) -> Pending<Credentials> {
        let ttl_seconds = Some(ttl.as_secs());
        let body = json(&Login { user: user.to_owned(), name: name.to_owned(), ttl_seconds });
        let secret = secret.trim().to_owned();
        self.queue(move |http| http.call(Method::POST, "/v1/login", Some(&secret), body))
    }

    /// Asks for the room, the search, and the events since the last call. Call it a few times a
    /// second until the match starts, since it is also how the hall knows that the player is there.
    pub fn status(&self) -> Pending<Status> {
        let cursor = self.cursor.clone();
        self.queue(move |http| {
            let path = format!("/v1/me?after={}", cursor.load(Ordering::Relaxed));
            let status: Status = http.call(Method::GET, &path, None, Vec::new())?;
            cursor.store(status.cursor, Ordering::Relaxed);
            Ok(status)
        })
    }

    /// Lists the public rooms, of one game type or of all. It asks for page after page.
    pub fn rooms(&self, game: Option<&str>) -> Pending<Vec<Room>> {
        let escape = |game: &str| game.bytes().map(|b| format!("%{b:02X}")).collect::<String>();
        let query = game.map(|game| format!("game={}&", escape(game))).unwrap_or_default();
        self.queue(move |http| {
            let mut rooms = Vec::<Room>::new();
            loop {
                let last = rooms.last().map(|room| room.id);
                let after = last.map(|id| format!("after={id}")).unwrap_or_default();
                let path = format!("/v1/rooms?{query}{after}");
                let mut page: Vec<Room> = http.call(Method::GET, &path, None, Vec::new())?;
                page.retain(|room| Some(room.id) > last);
                let is_last = page.len() < limits::ROOMS_PER_PAGE;
                rooms.append(&mut page);
                if is_last {
                    return Ok(rooms);
                }
            }
        })
    }

    /// Looks at one room. A private room shows its members and properties only to its members.
    pub fn room(&self, room: RoomId) -> Pending<Room> {
        self.request(Method::GET, format!("/v1/rooms/{room}"), Vec::new())
    }

    /// Creates a room, and joins it as its owner.
    pub fn create(&self, room: &NewRoom) -> Pending<Room> {
        self.request(Method::POST, "/v1/rooms".to_owned(), json(room))
    }

    /// Joins a room. For a member it changes nothing.
    pub fn join(&self, room: RoomId, join: &Join) -> Pending<Room> {
        self.request(Method::POST, format!("/v1/rooms/{room}/join"), json(join))
    }

    /// Gives up the seat in a room.
    pub fn leave(&self, room: RoomId) -> Pending<()> {
        self.command(Method::POST, format!("/v1/rooms/{room}/leave"), Vec::new())
    }

    /// For the owner: replaces the properties of a room that has not started.
    pub fn set_properties(&self, room: RoomId, properties: &Properties) -> Pending<Room> {
        self.request(Method::PUT, format!("/v1/rooms/{room}/properties"), json(properties))
    }

    /// For the owner: starts the match.
    pub fn start(&self, room: RoomId) -> Pending<Room> {
        self.request(Method::POST, format!("/v1/rooms/{room}/start"), Vec::new())
    }

    /// For the owner: ends the room for everyone.
    pub fn dismiss(&self, room: RoomId) -> Pending<()> {
        self.command(Method::DELETE, format!("/v1/rooms/{room}"), Vec::new())
    }

    /// Gets a ticket to the relay of a running room. [`UdpTransport`](crate::transport::UdpTransport)
    /// does this by itself.
    pub fn ticket(&self, room: RoomId) -> Pending<Ticket> {
        self.request(Method::POST, format!("/v1/rooms/{room}/ticket"), Vec::new())
    }

    /// Starts searching for a match. [`HallClient::status`] tells how it ends.
    pub fn search(&self, search: &Search) -> Pending<()> {
        self.command(Method::POST, "/v1/search".to_owned(), json(search))
    }

    /// Stops searching, for the whole party.
    pub fn cancel(&self) -> Pending<()> {
        self.command(Method::DELETE, "/v1/search".to_owned(), Vec::new())
    }

    fn request<T>(&self, method: Method, path: String, body: Vec<u8>) -> Pending<T>
    where
        T: DeserializeOwned + Send + 'static,
    {
        self.queue(move |http| http.call(method, &path, None, body))
    }

    /// A request whose answer is an empty object.
    fn command(&self, method: Method, path: String, body: Vec<u8>) -> Pending<()> {
        self.queue(move |http| http.call(method, &path, None, body).map(|serde::de::IgnoredAny| ()))
    }

    fn queue<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Http) -> Result<T, HallError> + Send + 'static,
    ) -> Pending<T> {
        let (answer, pending) = mpsc::sync_channel(1);
        // A job that finds the queue full is dropped with its sender, which `Pending` reports.
        let _ = self.jobs.try_send(Box::new(move |http| _ = answer.send(job(http))));
        Pending(Some(pending))
    }
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("requests have only string keys")
}

/// The blocking side, which lives on the client's thread.
struct Http {
    agent: ureq::Agent,
    base: String,
    token: Option<String>,
}

impl Http {
    fn new(url: &str) -> Result<Self, HallError> {
        let url = url.trim().trim_end_matches('/');
        let base = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        let bad = |why: &str| HallError::Address(format!("the hall's address {url:?} {why}"));
        let uri: Uri = base.parse().map_err(|_| bad("is not like http://127.0.0.1:7700"))?;
        match uri.scheme_str() {
            Some("http") => {}
            Some("https") if cfg!(feature = "tls") => {}
            Some("https") => return Err(bad("needs a build with the `tls` feature")),
            _ => return Err(bad("must start with http:// or https://")),
        }
        let mut config = ureq::Agent::config_builder()
            .timeout_global(Some(TIMEOUT))
            .http_status_as_error(false)
            .max_redirects(0)
            // Shorter than the time after which the hall closes an idle connection.
            .max_idle_age(Duration::from_secs(5))
            .input_buffer_size(16 << 10)
            .output_buffer_size(16 << 10);
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost" || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback()) {
            config = config.proxy(None);
        }
        Ok(Self { agent: config.build().into(), base, token: None })
    }

    fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        secret: Option<&str>,
        body: Vec<u8>,
    ) -> Result<T, HallError> {
        let unreachable =
            |e: &dyn fmt::Display| HallError::Unreachable(format!("{}: {e}", self.base));
        let mut request = Request::builder().method(&method).uri(format!("{}{path}", self.base));
        if let Some(bearer) = secret.or(self.token.as_deref()) {
            if !bearer.bytes().all(|byte| byte.is_ascii_graphic()) {
                let message = "a token or a secret is printable ASCII with no space".to_owned();
                let error = RefusalKind::Unauthorized;
                return Err(HallError::Refused(Refusal { error, message }));
            }
            request = request.header("authorization", format!("Bearer {bearer}"));
        }
        let response = if method == Method::GET || method == Method::DELETE {
            self.agent.run(request.body(()).map_err(|error| unreachable(&error))?)
        } else {
            let request = request.header("content-type", "application/json").body(body);
            self.agent.run(request.map_err(|error| unreachable(&error))?)
        };
        let mut response = response.map_err(|error| unreachable(&error))?;
        let status = response.status();
        let body = response.body_mut().read_to_vec().map_err(|error| unreachable(&error))?;
        let unreadable = |_| HallError::Unreadable(status.as_u16());
        if status.is_success() {
            serde_json::from_slice(&body).map_err(unreadable)
        } else {
            Err(serde_json::from_slice(&body).map_or_else(unreadable, HallError::Refused))
        }
    }
}
