//! The hall's routes.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    http::header,
    response::{IntoResponse, Response},
    routing::{get, post, put},
};
use serde::{Deserialize, Serialize};

use super::{call::Call, guesses::Subject, metrics, shared::Shared};
use crate::{
    PROTOCOL_VERSION, RoomId,
    api::{Join, RefusalKind},
    hall::{checks::refuse, tokens},
};

/// A relay that has not reported for this long is stuck.
const RELAY_PULSE: Duration = Duration::from_secs(5);

#[derive(Serialize)]
struct Done {}

pub(super) fn router(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/health", get(health))
        .route("/metrics", get(metrics))
        .route("/v1/login", post(login))
        .route("/v1/guest", post(guest))
        .route("/v1/me", get(me))
        .route("/v1/search", post(search).delete(cancel))
        .route("/v1/rooms", get(list).post(create))
        .route("/v1/rooms/{id}", get(look).delete(dismiss))
        .route("/v1/rooms/{id}/join", post(join))
        .route("/v1/rooms/{id}/leave", post(leave))
        .route("/v1/rooms/{id}/properties", put(set_properties))
        .route("/v1/rooms/{id}/start", post(start))
        .route("/v1/rooms/{id}/ticket", post(ticket))
        .fallback(unknown)
        .method_not_allowed_fallback(unknown)
        .with_state(shared)
}

async fn unknown(call: Call) -> Response {
    call.answer(|| refuse::<Done>(RefusalKind::NotFound, "the hall has no such route and method"))
}

async fn health(call: Call) -> Response {
    call.answer(|| {
        if call.shared.is_shutting_down() {
            refuse(RefusalKind::Unavailable, "the server is shutting down")
        } else if call.shared.now() > call.shared.relay_stats().0 + RELAY_PULSE {
            refuse(RefusalKind::Unavailable, "the relay has stopped")
        } else {
            // A full server is sound, and restarting it would only end its matches.
            let status = if call.shared.with_hall(|hall| hall.is_full()) { "full" } else { "ok" };
            Ok(serde_json::json!({ "status": status, "protocol": PROTOCOL_VERSION }))
        }
    })
}

async fn metrics(call: Call) -> Response {
    if call.shared.is_on_loopback && !call.is_local() && call.check_secret().is_err() {
        let message = "the metrics are for this machine, and for whoever has the server's secret";
        return call.answer(|| refuse::<Done>(RefusalKind::Forbidden, message));
    }
    let kind = [(header::CONTENT_TYPE, "text/plain; version=0.0.4")];
    (kind, metrics::render(&call.shared)).into_response()
}

async fn login(call: Call) -> Response {
    call.answer(|| {
        call.check_secret()?;
        tokens::log_in(&call.shared.secret, call.shared.now(), call.json()?)
    })
}

async fn guest(call: Call) -> Response {
    call.answer(|| {
        call.shared.count_stranger(call.address())?;
        if !call.shared.guests {
            return refuse(RefusalKind::Forbidden, "guest login is off; get a token from the game");
        } else if !call.shared.remote_guests && !call.is_local() {
            let message = "guest login is off for proxies, and for any Host or Origin but loopback";
            return refuse(RefusalKind::Forbidden, message);
        }
        tokens::log_in_guest(&call.shared.secret, call.shared.now(), call.address(), call.json()?)
    })
}

async fn me(call: Call) -> Response {
    #[derive(Deserialize)]
    struct Cursor {
        after: Option<u64>,
    }
    call.for_user(|hall, me| Ok(hall.status(me.user, call.query::<Cursor>()?.after.unwrap_or(0))))
}

async fn search(call: Call) -> Response {
    call.for_user(|hall, me| hall.search(me, call.json()?).map(|()| Done {}))
}

async fn cancel(call: Call) -> Response {
    call.for_user(|hall, me| hall.cancel(me.user).map(|()| Done {}))
}

async fn list(call: Call) -> Response {
    #[derive(Deserialize)]
    struct Filter {
        game: Option<String>,
        after: Option<RoomId>,
    }
    call.for_user(|hall, _| {
        let Filter { game, after } = call.query()?;
        Ok(hall.list(game.as_deref(), after))
    })
}

async fn create(call: Call) -> Response {
    call.for_user(|hall, me| hall.create(me, call.json()?))
}

async fn look(call: Call) -> Response {
    call.for_user(|hall, me| hall.look(me.user, call.room()?))
}

async fn dismiss(call: Call) -> Response {
    call.for_user(|hall, me| hall.dismiss(me.user, call.room()?).map(|()| Done {}))
}

async fn join(call: Call) -> Response {
    call.for_user(|hall, me| {
        let (room, join) = (call.room()?, call.json::<Join>()?);
        if join.password.is_none() {
            return hall.join(me, room, join);
        }
        call.shared.check_guesses(call.guess_at(Subject::Password))?;
        hall.join(me, room, join).inspect_err(|refusal| {
            if refusal.error == RefusalKind::Forbidden {
                call.shared.count_wrong_guess(call.guess_at(Subject::Password));
            }
        })
    })
}

async fn leave(call: Call) -> Response {
    call.for_user(|hall, me| hall.leave(me.user, call.room()?).map(|()| Done {}))
}

async fn set_properties(call: Call) -> Response {
    call.for_user(|hall, me| hall.set_properties(me.user, call.room()?, call.json()?))
}

async fn start(call: Call) -> Response {
    call.for_user(|hall, me| hall.start(me.user, call.room()?))
}

async fn ticket(call: Call) -> Response {
    let Shared { office, .. } = &*call.shared;
    call.for_user(|hall, me| Ok(office.issue(call.shared.now(), hall.pass(me.user, call.room()?)?)))
}
