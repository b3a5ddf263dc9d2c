//! The hall's routes. `docs/openapi.json` describes them.

use std::sync::Arc;

use axum::{
    Router,
    http::Method,
    response::Response,
    routing::{MethodFilter, MethodRouter, on},
};
use serde::{Deserialize, Serialize};

use super::{
    call::{Call, answer},
    guesses::Subject,
    metrics,
    shared::Shared,
};
use crate::{
    PROTOCOL_VERSION, RoomId,
    api::{Credentials, Join, Refusal, RefusalKind, Room, Status, Ticket},
    hall::{
        checks::{put_off, refuse},
        tokens,
    },
};

#[derive(Serialize)]
struct Done {}

type Answer<T> = Result<T, Refusal>;
type Route = (Method, &'static str, MethodRouter<Arc<Shared>>);

fn route(
    method: Method,
    path: &'static str,
    work: impl Fn(&Call) -> Response + Copy + Send + Sync + 'static,
) -> Route {
    let filter = MethodFilter::try_from(method.clone()).expect("the method is a usual one");
    (method, path, on(filter, move |call: Call| call.respond(work)))
}

fn json<T: Serialize + 'static>(
    method: Method,
    path: &'static str,
    work: fn(&Call) -> Answer<T>,
) -> Route {
    route(method, path, move |call| answer(&call.shared, work(call)))
}

fn routes() -> Vec<Route> {
    vec![
        json(Method::GET, "/health", health),
        route(Method::GET, "/metrics", metrics),
        json(Method::POST, "/v1/login", login),
        json(Method::POST, "/v1/guest", guest),
        json(Method::GET, "/v1/me", me),
        json(Method::POST, "/v1/search", search),
        json(Method::DELETE, "/v1/search", cancel),
        json(Method::GET, "/v1/rooms", list),
        json(Method::POST, "/v1/rooms", create),
        json(Method::GET, "/v1/rooms/{id}", look),
        json(Method::DELETE, "/v1/rooms/{id}", dismiss),
        json(Method::POST, "/v1/rooms/{id}/join", join),
        json(Method::POST, "/v1/rooms/{id}/leave", leave),
        json(Method::PUT, "/v1/rooms/{id}/properties", set_properties),
        json(Method::POST, "/v1/rooms/{id}/start", start),
        json(Method::POST, "/v1/rooms/{id}/ticket", ticket),
        json(Method::POST, "/v1/referee/matches", assign),
        json(Method::GET, "/v1/referee/matches/{id}", roster),
        json(Method::DELETE, "/v1/referee/matches/{id}", sign_off),
        json(Method::POST, "/v1/referee/matches/{id}/ticket", referee_ticket),
    ]
}

pub(super) fn router(shared: Arc<Shared>) -> Router {
    let add = |router: Router<_>, (_, path, handler): Route| router.route(path, handler);
    let router = routes().into_iter().fold(Router::new(), add);
    router.fallback(unknown).method_not_allowed_fallback(unknown).with_state(shared)
}

async fn unknown(call: Call) -> Response {
    answer::<Done>(
        &call.shared,
        refuse(RefusalKind::NotFound, "the hall has no such route and method"),
    )
}

fn health(call: &Call) -> Answer<serde_json::Value> {
    let Shared { hall, relay, .. } = &*call.shared;
    if hall.is_closed() {
        put_off("the server is shutting down")
    } else if relay.as_ref().is_some_and(|relay| relay.is_stuck()) {
        refuse(RefusalKind::Unavailable, "the relay has stopped")
    } else {
        // A full server is sound, and restarting it would only end its matches.
        let status = if hall.counts()?.is_full { "full" } else { "ok" };
        Ok(serde_json::json!({ "status": status, "protocol": PROTOCOL_VERSION }))
    }
}

fn metrics(call: &Call) -> Response {
    if call.shared.access.is_on_loopback && !call.is_local() && call.check_secret().is_err() {
        let message = "the metrics are for this machine, and for whoever has the server's secret";
        return answer::<Done>(&call.shared, refuse(RefusalKind::Forbidden, message));
    }
    metrics::render(Some(&call.shared), call.shared.relay.as_deref())
}

fn login(call: &Call) -> Answer<Credentials> {
    call.check_secret()?;
    tokens::log_in(&call.shared.hall.secret, call.shared.now(), call.json()?)
}

fn guest(call: &Call) -> Answer<Credentials> {
    let Shared { hall, access, .. } = &*call.shared;
    call.shared.count_stranger(call.address())?;
    if !access.guests {
        return refuse(RefusalKind::Forbidden, "guest login is off; get a token from the game");
    } else if !access.remote_guests && !call.is_local() {
        let message = "guest login is off for proxies, and for any Host or Origin but loopback";
        return refuse(RefusalKind::Forbidden, message);
    }
    tokens::log_in_guest(&hall.secret, call.shared.now(), call.address(), call.json()?)
}

fn me(call: &Call) -> Answer<Status> {
    #[derive(Deserialize)]
    struct Cursor {
        after: Option<u64>,
    }
    call.for_user(|hall, me| hall.status(me.user, call.query::<Cursor>()?.after.unwrap_or(0)))
}

fn search(call: &Call) -> Answer<Done> {
    call.for_user(|hall, me| hall.search(me, call.json()?).map(|()| Done {}))
}

fn cancel(call: &Call) -> Answer<Done> {
    call.for_user(|hall, me| hall.cancel(me.user).map(|()| Done {}))
}

fn list(call: &Call) -> Answer<Vec<Room>> {
    #[derive(Deserialize)]
    struct Filter {
        game: Option<String>,
        after: Option<RoomId>,
    }
    call.for_user(|hall, _| {
        let Filter { game, after } = call.query()?;
        hall.list(game.as_deref(), after)
    })
}

fn create(call: &Call) -> Answer<Room> {
    call.for_user(|hall, me| hall.create(me, call.json()?))
}

fn look(call: &Call) -> Answer<Room> {
    call.for_user(|hall, me| hall.look(me.user, call.room()?))
}

fn dismiss(call: &Call) -> Answer<Done> {
    call.for_user(|hall, me| hall.dismiss(me.user, call.room()?).map(|()| Done {}))
}

fn join(call: &Call) -> Answer<Room> {
    let guess = call.guess_at(Subject::Password);
    let is_wrong = std::cell::Cell::new(false);
    let answer = call.for_user(|hall, me| {
        let (room, join) = (call.room()?, call.json::<Join>()?);
        if join.password.is_none() {
            return hall.join(me, room, join);
        }
        call.shared.check_guesses(guess)?;
        hall.join(me, room, join).inspect_err(|it| is_wrong.set(it.error == RefusalKind::Forbidden))
    });
    if is_wrong.get() {
        call.shared.count_wrong_guess(guess);
    }
    answer
}

fn leave(call: &Call) -> Answer<Done> {
    call.for_user(|hall, me| hall.leave(me.user, call.room()?).map(|()| Done {}))
}

fn set_properties(call: &Call) -> Answer<Room> {
    call.for_user(|hall, me| hall.set_properties(me.user, call.room()?, call.json()?))
}

fn start(call: &Call) -> Answer<Room> {
    call.for_user(|hall, me| hall.start(me.user, call.room()?))
}

fn ticket(call: &Call) -> Answer<Ticket> {
    call.shared.hall.ticket(call.shared.now(), call.authenticate()?.user, call.room()?)
}

fn assign(call: &Call) -> Answer<Vec<Room>> {
    call.shared.hall.assign(call.shared.now(), call.referee()?, call.json()?)
}

fn roster(call: &Call) -> Answer<Room> {
    #[derive(Deserialize)]
    struct Seen {
        epoch: Option<u32>,
    }
    let (referee, Seen { epoch }) = (call.referee()?, call.query()?);
    call.shared.hall.look_as_referee(call.shared.now(), referee, call.room()?, epoch)
}

fn sign_off(call: &Call) -> Answer<Done> {
    call.shared.hall.sign_off(call.shared.now(), call.referee()?, call.room()?).map(|()| Done {})
}

fn referee_ticket(call: &Call) -> Answer<Ticket> {
    call.shared.hall.referee_ticket(call.shared.now(), call.referee()?, call.room()?)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn the_openapi_file_has_exactly_these_routes() {
        let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/openapi.json");
        let api: serde_json::Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        let described = api["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
            methods
                .as_object()
                .unwrap()
                .keys()
                .map(move |it| format!("{} {path}", it.to_uppercase()))
        });
        let served =
            super::routes().into_iter().map(|(method, path, _)| format!("{method} {path}"));
        assert_eq!(described.collect::<BTreeSet<_>>(), served.collect());
    }
}
