//! A client for the hall that never blocks a game's frame.

use std::{
    fmt,
    io::ErrorKind,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
        mpsc::{self, Receiver, SyncSender, TryRecvError},
    },
    time::{Duration, Instant},
};

use serde::{Serialize, de::DeserializeOwned};
use ureq::http::{Method, Request};

use crate::{
    RoomId,
    api::{
        Credentials, GuestLogin, Join, Login, NewRoom, Properties, Refusal, RefusalKind, Room,
        Search, Status, Ticket,
    },
    http_client, limits,
};

const TIMEOUT: Duration = Duration::from_secs(10);
/// How long one hall is waited for, when there is another to ask.
const TIMEOUT_AMONG_SEVERAL: Duration = Duration::from_secs(3);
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
        match self {
            Self::Refused(refusal) => refusal.retry || refusal.error == RefusalKind::TooFast,
            _ => matches!(self, Self::Unreachable(_) | Self::Unreadable(500..)),
        }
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
    /// Set in a referee's client: the query that names the referee.
    referee: Option<String>,
}

impl fmt::Debug for HallClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HallClient").finish_non_exhaustive()
    }
}

impl HallClient {
    /// A client for the hall at `url`, such as `http://127.0.0.1:7700`. Nothing is sent yet. Give
    /// several halls of one cluster with commas between, and it turns to the next when one fails.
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
        Ok(Self { jobs, cursor: Arc::default(), referee: None })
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
        let path = match &self.referee {
            Some(query) => format!("/v1/referee/matches/{room}/ticket{query}"),
            None => format!("/v1/rooms/{room}/ticket"),
        };
        self.request(Method::POST, path, Vec::new())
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

/// The requests that only a referee makes.
#[cfg(feature = "server")]
impl HallClient {
    pub(crate) fn for_referee(
        url: &str,
        secret: &crate::secret::Secret,
        referee: crate::id::ProcessId,
    ) -> Result<Self, HallError> {
        let client = Self { referee: Some(format!("?referee={referee}")), ..Self::new(url)? };
        client.use_token(secret.text());
        Ok(client)
    }

    pub(crate) fn new_matches(&self, call: &crate::api::RefereeCall) -> Pending<Vec<Room>> {
        self.request(Method::POST, self.matches(""), json(call))
    }

    pub(crate) fn roster(&self, room: RoomId) -> Pending<Room> {
        self.request(Method::GET, self.matches(&format!("/{room}")), Vec::new())
    }

    /// Like `roster`, but refused if the match has moved since this epoch.
    pub(crate) fn roster_in(&self, room: RoomId, epoch: u32) -> Pending<Room> {
        let path = format!("{}&epoch={epoch}", self.matches(&format!("/{room}")));
        self.request(Method::GET, path, Vec::new())
    }

    pub(crate) fn sign_off(&self, room: RoomId) -> Pending<()> {
        self.command(Method::DELETE, self.matches(&format!("/{room}")), Vec::new())
    }

    fn matches(&self, rest: &str) -> String {
        format!("/v1/referee/matches{rest}{}", self.referee.as_deref().unwrap_or_default())
    }
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("requests have only string keys")
}

/// The blocking side, which lives on the client's thread.
struct Http {
    /// Each hall's address and its connections. The first is the one to ask.
    halls: Vec<(String, ureq::Agent)>,
    token: Option<String>,
}

/// Whether a request does no more when it is made twice.
fn is_repeatable(method: &Method, path: &str) -> bool {
    matches!(*method, Method::GET | Method::PUT)
        || path.starts_with("/v1/referee/")
        || ["/login", "/guest", "/join", "/ticket"].iter().any(|route| path.ends_with(route))
}

impl Http {
    fn new(urls: &str) -> Result<Self, HallError> {
        let timeout = if urls.contains(',') { TIMEOUT_AMONG_SEVERAL } else { TIMEOUT };
        let hall = |url: &str| {
            let url = url.trim().trim_end_matches('/');
            let base = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
            let config = http_client::configure(&base, timeout)
                .map_err(|why| HallError::Address(format!("the hall's address {url:?} {why}")))?;
            Ok((base, config.build().into()))
        };
        Ok(Self { halls: urls.split(',').map(hall).collect::<Result<_, _>>()?, token: None })
    }

    /// Tries each hall once, as long as that cannot do the same thing twice.
    fn call<T: DeserializeOwned>(
        &mut self,
        method: Method,
        path: &str,
        secret: Option<&str>,
        body: Vec<u8>,
    ) -> Result<T, HallError> {
        let bearer = secret.or(self.token.as_deref()).map(str::to_owned);
        if bearer.as_ref().is_some_and(|it| !it.bytes().all(|byte| byte.is_ascii_graphic())) {
            let message = "a token or a secret is printable ASCII with no space";
            return Err(HallError::Refused(Refusal::new(RefusalKind::Unauthorized, message)));
        }
        let (began, mut untried) = (Instant::now(), self.halls.len());
        loop {
            let (error, was_sent) = match self.send(&method, path, bearer.as_deref(), &body) {
                Ok((200..300, body)) => {
                    return serde_json::from_slice(&body).map_err(|_| HallError::Unreadable(200));
                }
                Ok((status, body)) => {
                    let refusal = serde_json::from_slice(&body);
                    (refusal.map_or(HallError::Unreadable(status), HallError::Refused), true)
                }
                Err(error) => (
                    HallError::Unreachable(format!("{}: {error}", self.halls[0].0)),
                    !matches!(error, ureq::Error::Io(e) if e.kind() == ErrorKind::ConnectionRefused),
                ),
            };
            if !error.is_transient() || error.kind() == Some(RefusalKind::TooFast) {
                return Err(error);
            }
            self.halls.rotate_left(1);
            untried -= 1;
            let is_late = began.elapsed() + TIMEOUT_AMONG_SEVERAL > TIMEOUT;
            if untried == 0 || is_late || was_sent && !is_repeatable(&method, path) {
                return Err(error);
            }
        }
    }

    /// Returns the answer's status and body.
    fn send(
        &self,
        method: &Method,
        path: &str,
        bearer: Option<&str>,
        body: &[u8],
    ) -> Result<(u16, Vec<u8>), ureq::Error> {
        let (base, agent) = &self.halls[0];
        let mut request = Request::builder().method(method).uri(format!("{base}{path}"));
        if let Some(bearer) = bearer {
            request = request.header("authorization", format!("Bearer {bearer}"));
        }
        let mut response = match *method {
            Method::GET | Method::DELETE => agent.run(request.body(())?),
            _ => agent.run(request.header("content-type", "application/json").body(body)?),
        }?;
        Ok((response.status().as_u16(), response.body_mut().read_to_vec()?))
    }
}
