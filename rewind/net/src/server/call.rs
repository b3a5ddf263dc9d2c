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
use serde::{Serialize, de::DeserializeOwned};

use super::{
    guesses::{Guess, Subject},
    origin,
    shared::Shared,
};
use crate::{
    RoomId,
    api::{Refusal, RefusalKind},
    hall::{
        Hall,
        checks::refuse,
        tokens::{self, Caller},
    },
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
        origin::address(self.peer(), &self.head.headers)
    }

    pub(super) fn guess_at(&self, subject: Subject) -> Guess {
        let address = self.address();
        let is_forwarded = address != origin::address(self.peer(), &HeaderMap::new());
        Guess { subject, address, is_forwarded }
    }

    pub(super) fn check_secret(&self) -> Result<(), Refusal> {
        self.shared.check_guesses(self.guess_at(Subject::Secret))?;
        if self.shared.secret.is(self.bearer()) {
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
    fn authenticate(&self, now: Duration) -> Result<Caller, Refusal> {
        let (shared, address) = (&self.shared, self.address());
        let caller = tokens::verify(&shared.secret, now, self.bearer());
        if !caller.as_ref().is_ok_and(|caller| shared.with_hall(|hall| hall.knows(caller.user))) {
            shared.check_guesses(self.guess_at(Subject::Token))?;
        }
        caller.or_else(|refusal| {
            if refusal.error == RefusalKind::Unauthorized && !self.bearer().is_empty() {
                shared.count_wrong_guess(self.guess_at(Subject::Token));
            }
            shared.count_stranger(address).and(Err(refusal))
        })
    }

    pub(super) fn answer<T: Serialize>(
        &self,
        work: impl FnOnce() -> Result<T, Refusal>,
    ) -> Response {
        answer(&self.shared, work())
    }

    /// Answers a request that takes a user's token.
    pub(super) fn for_user<T: Serialize>(
        &self,
        work: impl FnOnce(&mut Hall, Caller) -> Result<T, Refusal>,
    ) -> Response {
        self.answer(|| {
            let now = self.shared.now();
            let caller = self.authenticate(now)?;
            self.shared.with_hall(|hall| {
                hall.receive(now, caller.user)?;
                work(hall, caller)
            })
        })
    }
}

fn answer<T: Serialize>(shared: &Shared, result: Result<T, Refusal>) -> Response {
    let (status, body) = match &result {
        Ok(value) => (StatusCode::OK, serde_json::to_string(value)),
        Err(refusal) => (status(refusal.error), serde_json::to_string(refusal)),
    };
    shared.refusals.fetch_add(u64::from(result.is_err()), Ordering::Relaxed);
    let headers = [(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, "no-store")];
    (status, headers, printable_json(&body.expect("answers have only string keys"))).into_response()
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
