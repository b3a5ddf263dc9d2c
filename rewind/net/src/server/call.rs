//! One HTTP request, read within its limits, and its answer.

use std::{
    net::{IpAddr, Ipv4Addr},
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use axum::{
    body::{Bytes, to_bytes},
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::{HeaderMap, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    guesses::{Guess, Subject},
    origin,
    shared::Shared,
};
use crate::{
    RoomId,
    api::{Refusal, RefusalKind},
    hall::{
        self,
        checks::refuse,
        tokens::{self, Caller},
    },
    id::ProcessId,
    limits,
    text::printable_json,
};

const BODY_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Call {
    pub(super) shared: Arc<Shared>,
    head: Parts,
    room: Option<String>,
    body: Bytes,
}

impl FromRequest<Arc<Shared>> for Call {
    type Rejection = Response;

    async fn from_request(request: Request, shared: &Arc<Shared>) -> Result<Self, Response> {
        shared.requests.fetch_add(1, Ordering::Relaxed);
        let (mut head, body) = request.into_parts();
        let room = Path::from_request_parts(&mut head, shared).await.ok().map(|Path(room)| room);
        let limit = limits::REQUEST_BYTES;
        let refusal = match tokio::time::timeout(BODY_TIMEOUT, to_bytes(body, limit)).await {
            Ok(Ok(body)) => return Ok(Self { shared: shared.clone(), head, room, body }),
            Ok(Err(_)) => {
                refuse(RefusalKind::TooLarge, format!("a body takes at most {limit} bytes"))
            }
            Err(_) => refuse(RefusalKind::Invalid, "the body did not arrive in time"),
        };
        Err(answer::<()>(shared, refusal))
    }
}

impl Call {
    pub(super) fn json<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        let (body, encoding, is_malformed) = encoding_rs::UTF_8.decode(&self.body);
        if is_malformed {
            return refuse(RefusalKind::Invalid, format!("the body is not {}", encoding.name()));
        }
        serde_json::from_str(&body)
            .or_else(|error| refuse(RefusalKind::Invalid, format!("the body is wrong: {error}")))
    }

    pub(super) fn query<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        match Query::try_from_uri(&self.head.uri) {
            Ok(Query(query)) => Ok(query),
            Err(error) => refuse(RefusalKind::Invalid, error.body_text()),
        }
    }

    pub(super) fn room(&self) -> Result<RoomId, Refusal> {
        let id = self.room.as_deref().unwrap_or_default().parse();
        id.or_else(|_| refuse(RefusalKind::NotFound, "a room's id is 16 hexadecimal digits"))
    }

    pub(super) fn bearer(&self) -> &str {
        let value = self.head.headers.get(header::AUTHORIZATION).and_then(|v| v.to_str().ok());
        let parts = value.and_then(|value| value.split_once(' '));
        parts.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |p| p.1.trim())
    }

    pub(super) fn is_local(&self) -> bool {
        origin::is_local(&self.head.headers)
    }

    fn peer(&self) -> IpAddr {
        self.head.extensions.get::<IpAddr>().copied().unwrap_or(Ipv4Addr::UNSPECIFIED.into())
    }

    pub(super) fn address(&self) -> IpAddr {
        origin::address(self.peer(), &self.head.headers, self.shared.hall.config.behind_proxy)
    }

    pub(super) fn guess_at(&self, subject: Subject) -> Guess {
        let address = self.address();
        let is_forwarded = address != origin::address(self.peer(), &HeaderMap::new(), false);
        Guess { subject, address, is_forwarded }
    }

    pub(super) fn check_secret(&self) -> Result<(), Refusal> {
        self.shared.check_guesses(self.guess_at(Subject::Secret))?;
        if self.shared.hall.secret.is(self.bearer()) {
            return Ok(());
        }
        if !self.bearer().is_empty() {
            self.shared.count_wrong_guess(self.guess_at(Subject::Secret));
        }
        self.shared.count_stranger(self.address())?;
        refuse(RefusalKind::Unauthorized, "the server's secret is missing or wrong")
    }

    /// Reads the token. Forging one is a way to guess the secret, so an address that has guessed
    /// too often is served only for the users that the hall already knows.
    pub(super) fn authenticate(&self) -> Result<Caller, Refusal> {
        let (shared, address) = (&self.shared, self.address());
        let caller = tokens::verify(&shared.hall.secret, shared.now(), self.bearer());
        if let Err(refusal) = shared.check_guesses(self.guess_at(Subject::Token))
            && !caller.as_ref().is_ok_and(|caller| shared.hall.knows(caller.user).unwrap_or(false))
        {
            return Err(refusal);
        }
        caller.or_else(|refusal| {
            if refusal.error == RefusalKind::Unauthorized && !self.bearer().is_empty() {
                shared.count_wrong_guess(self.guess_at(Subject::Token));
            }
            shared.count_stranger(address).and(Err(refusal))
        })
    }

    /// Checks the secret, and tells which referee is calling.
    pub(super) fn referee(&self) -> Result<ProcessId, Refusal> {
        #[derive(Deserialize)]
        struct Name {
            referee: ProcessId,
        }
        self.check_secret()?;
        Ok(self.query::<Name>()?.referee)
    }

    /// Carries out a request that takes a user's token. `work` may run more than once.
    pub(super) fn for_user<T>(
        &self,
        work: impl Fn(&mut hall::Request, Caller) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let (caller, now) = (self.authenticate()?, self.shared.now());
        self.shared.hall.serve(now, caller.user, |request| work(request, caller.clone()))
    }

    /// Answers from another thread, since `work` may wait for the store.
    pub(super) async fn respond(
        self,
        work: impl FnOnce(&Self) -> Response + Send + 'static,
    ) -> Response {
        let response = tokio::task::spawn_blocking(move || work(&self)).await;
        response.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
    }
}

pub(super) fn answer<T: Serialize>(shared: &Shared, result: Result<T, Refusal>) -> Response {
    let (status, body) = match &result {
        Ok(value) => (StatusCode::OK, serde_json::to_string(value)),
        Err(refusal) => (status(refusal.error), serde_json::to_string(refusal)),
    };
    shared.refusals.fetch_add(u64::from(result.is_err()), Ordering::Relaxed);
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
    let retry = result.is_err_and(|refusal| refusal.retry).then_some([(header::RETRY_AFTER, "1")]);
    let body = printable_json(&body.expect("answers have only string keys"));
    (status, headers, retry, body).into_response()
}

fn status(kind: RefusalKind) -> StatusCode {
    match kind {
        RefusalKind::Invalid | RefusalKind::Other => StatusCode::BAD_REQUEST,
        RefusalKind::Unauthorized | RefusalKind::Expired => StatusCode::UNAUTHORIZED,
        RefusalKind::Forbidden => StatusCode::FORBIDDEN,
        RefusalKind::NotFound => StatusCode::NOT_FOUND,
        RefusalKind::Conflict | RefusalKind::Rules | RefusalKind::Full => StatusCode::CONFLICT,
        RefusalKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        RefusalKind::TooFast => StatusCode::TOO_MANY_REQUESTS,
        RefusalKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}
