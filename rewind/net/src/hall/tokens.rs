//! Who is who. A token carries its own proof, so the hall stores none and survives a restart.

use std::{net::IpAddr, time::Duration};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};

use super::checks::{self, refuse};
use crate::{
    UserId,
    api::{Credentials, GuestLogin, Login, Refusal, RefusalKind},
    secret::Secret,
};

const DEFAULT_TTL_SECONDS: u64 = 12 * 3600;
const MAX_TTL_SECONDS: u64 = 30 * 24 * 3600;
const USER_BYTES: u64 = 256;

/// Whom a valid token names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Caller {
    pub(crate) user: UserId,
    pub(crate) name: String,
    /// Where a guest logged in from. A backend answers for its own users, who have none.
    pub(crate) origin: Option<Origin>,
}

/// A keyed hash of a network address, so that a token does not tell the address itself.
pub(crate) type Origin = [u8; 8];

pub(crate) fn log_in(secret: &Secret, now: Duration, login: Login) -> Result<Credentials, Refusal> {
    checks::range("the length of user", login.user.len() as u64, 1, USER_BYTES)?;
    let ttl = login.ttl_seconds.unwrap_or(DEFAULT_TTL_SECONDS);
    checks::range("ttl_seconds", ttl, 1, MAX_TTL_SECONDS)?;
    let user = user_id(secret, "user", login.user.as_bytes());
    issue(secret, &Caller { user, name: login.name, origin: None }, now.as_secs() + ttl)
}

pub(crate) fn log_in_guest(
    secret: &Secret,
    now: Duration,
    address: IpAddr,
    login: GuestLogin,
) -> Result<Credentials, Refusal> {
    let user = match &login.key {
        Some(key) => checks::word("key", key).map(|()| user_id(secret, "guest", key.as_bytes()))?,
        None => UserId(crate::id::random()),
    };
    let origin = Some(hash(secret, "origin", address.to_string().as_bytes()));
    issue(secret, &Caller { user, name: login.name, origin }, now.as_secs() + DEFAULT_TTL_SECONDS)
}

fn user_id(secret: &Secret, kind: &str, key: &[u8]) -> UserId {
    UserId(u64::from_le_bytes(hash(secret, kind, key)))
}

fn hash(secret: &Secret, kind: &str, key: &[u8]) -> [u8; 8] {
    let signature = secret.sign(kind, key);
    std::array::from_fn(|index| signature[index])
}

fn issue(secret: &Secret, caller: &Caller, expires_at: u64) -> Result<Credentials, Refusal> {
    let Caller { user, ref name, origin } = *caller;
    checks::label("name", name)?;
    let mut claims =
        postcard::to_stdvec(&(user.0, name, expires_at)).expect("claims can be encoded");
    claims.extend(origin.into_iter().flatten());
    let token =
        BASE64_URL_SAFE_NO_PAD.encode([&secret.sign("token", &claims)[..], &claims].concat());
    Ok(Credentials { user, token, expires_at })
}

pub(crate) fn verify(secret: &Secret, now: Duration, token: &str) -> Result<Caller, Refusal> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(token).unwrap_or_default();
    let claims = (bytes.split_at_checked(32))
        .filter(|(signature, claims)| secret.verify("token", claims, signature))
        .and_then(|(_, claims)| postcard::take_from_bytes::<(u64, String, u64)>(claims).ok());
    match claims {
        None => refuse(RefusalKind::Unauthorized, "the token is missing, or not from this hall"),
        Some(((.., expires_at), _)) if now.as_secs() >= expires_at => {
            refuse(RefusalKind::Expired, "the token has expired; log in again")
        }
        Some(((user, name, _), rest)) => {
            Ok(Caller { user: UserId(user), name, origin: rest.try_into().ok() })
        }
    }
}
