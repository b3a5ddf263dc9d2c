//! The store of a cluster: one Valkey or Redis server.
//!
//! Every record is encrypted and authenticated under the secret and its own key, so whoever reaches
//! the server can neither read one nor make one. Its nonce is also its version.

use std::{
    fmt,
    str::FromStr,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use orion::hazardous::aead::xchacha20poly1305::{self, SecretKey};
use redis::{Connection, ConnectionInfo, IntoConnectionInfo, RedisResult, Script};

use super::{Backend, Commit, Store, StoreError, Stored, Version};
use crate::{lock, secret::Secret};

const TIMEOUT: Duration = Duration::from_secs(2);
/// After a failure, calls fail at once for this long, so that they do not pile up.
const PAUSE: Duration = Duration::from_millis(200);

const MAC_BYTES: usize = 16;

/// Each key has two arguments: what to do, and with what. The conditions come first.
const COMMIT: &str = r"
for i, key in ipairs(KEYS) do
  local action, value = ARGV[2 * i - 1], ARGV[2 * i]
  if action == 'version' then
    if redis.call('GETRANGE', key, 0, 23) ~= value then return 0 end
  elseif action == 'ceiling' then
    if tonumber(redis.call('GET', key) or 0) > tonumber(value) then return 0 end
  elseif action == 'set' then redis.call('SET', key, value)
  elseif action == 'delete' then redis.call('DEL', key)
  elseif action == 'list' then redis.call('ZADD', key, 0, value)
  elseif action == 'unlist' then redis.call('ZREM', key, value)
  elseif redis.call('INCRBY', key, value) == 0 then redis.call('DEL', key)
  end
end
return 1
";

/// Where Valkey or Redis is, such as `redis://:password@10.0.0.5:6379/0`. It shows no password.
#[derive(Clone)]
pub struct StoreUrl(ConnectionInfo);

/// An address that cannot be a store's. It is not quoted, since it may hold a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the store's address is not like redis://HOST:6379 or redis://:PASSWORD@HOST:6379/0")]
#[non_exhaustive]
pub struct BadStoreUrl;

impl FromStr for StoreUrl {
    type Err = BadStoreUrl;

    fn from_str(text: &str) -> Result<Self, BadStoreUrl> {
        text.trim().into_connection_info().map(Self).map_err(|_| BadStoreUrl)
    }
}

impl StoreUrl {
    /// The same address, with a password that was kept apart from it.
    #[must_use]
    pub fn with_password(self, password: &str) -> Self {
        let settings = self.0.redis_settings().clone().set_password(password);
        Self(self.0.set_redis_settings(settings))
    }
}

impl fmt::Display for StoreUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.addr().fmt(f)
    }
}

impl fmt::Debug for StoreUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StoreUrl({self})")
    }
}

impl Store {
    /// Connects when it is first used, and again after each failure.
    pub(crate) fn valkey(url: &StoreUrl, secret: &Secret) -> Self {
        let prefix = format!("retick:{}:", &secret.pseudonym("cluster", &[])[..8]);
        tracing::info!(store = %url, prefix, "only those with the same secret share this prefix");
        Self(Arc::new(Valkey {
            url: url.clone(),
            prefix,
            key: secret.sign("store key", &[]).into(),
            script: Script::new(COMMIT),
            pool: Mutex::default(),
        }))
    }
}

struct Valkey {
    url: StoreUrl,
    prefix: String,
    key: SecretKey,
    script: Script,
    pool: Mutex<Pool>,
}

#[derive(Default)]
struct Pool {
    idle: Vec<Connection>,
    /// The last call's error, if it failed, and when.
    failure: Option<(StoreError, Instant)>,
}

impl Valkey {
    fn name(&self, family: &str, name: &str) -> String {
        format!("{}{family}:{name}", self.prefix)
    }

    fn connect(&self) -> RedisResult<Connection> {
        let tcp = redis::io::tcp::TcpSettings::default().set_nodelay(true);
        let client = redis::Client::open(self.url.0.clone().set_tcp_settings(tcp))?;
        let connection = client.get_connection_with_timeout(TIMEOUT)?;
        connection.set_read_timeout(Some(TIMEOUT))?;
        connection.set_write_timeout(Some(TIMEOUT))?;
        Ok(connection)
    }

    fn call<T>(
        &self,
        call: impl FnOnce(&mut Connection) -> RedisResult<T>,
    ) -> Result<T, StoreError> {
        let idle = match &mut *lock(&self.pool) {
            Pool { failure: Some((error, at)), .. } if at.elapsed() < PAUSE => {
                return Err(error.clone());
            }
            Pool { idle, failure } => {
                // One call finds out whether the store is back, and the others fail meanwhile.
                failure.iter_mut().for_each(|(_, at)| *at = Instant::now());
                idle.pop()
            }
        };
        let result = (idle.map_or_else(|| self.connect(), Ok))
            .and_then(|mut connection| Ok((call(&mut connection)?, connection)));
        let mut pool = lock(&self.pool);
        match result {
            Ok((value, connection)) => {
                if pool.failure.take().is_some() {
                    tracing::info!(store = %self.url, "the store is back");
                }
                pool.idle.push(connection);
                Ok(value)
            }
            Err(error) => {
                if pool.failure.is_none() {
                    tracing::error!(store = %self.url, %error, "the store is unavailable");
                }
                let error = StoreError(error.to_string());
                *pool = Pool { idle: Vec::new(), failure: Some((error.clone(), Instant::now())) };
                Err(error)
            }
        }
    }

    fn seal(&self, key: &str, bytes: &[u8]) -> Vec<u8> {
        let nonce: Version = renetcode::generate_random_bytes();
        let mut value = [&nonce, bytes, &[0; MAC_BYTES]].concat();
        let (name, sealed) = (Some(key.as_bytes()), &mut value[nonce.len()..]);
        xchacha20poly1305::seal(&self.key, &nonce.into(), bytes, name, sealed)
            .expect("there is room for the MAC");
        value
    }

    fn open(&self, key: &str, value: &[u8]) -> Result<Stored, StoreError> {
        let stored = value.split_first_chunk().and_then(|(&version, sealed): (&Version, _)| {
            let (name, mut bytes) =
                (Some(key.as_bytes()), vec![0; sealed.len().checked_sub(MAC_BYTES)?]);
            xchacha20poly1305::open(&self.key, &version.into(), sealed, name, &mut bytes).ok()?;
            Some(Stored { version, bytes })
        });
        stored.ok_or_else(|| {
            let key = self.name("record", key);
            tracing::error!(key, "a record was not written with this secret");
            StoreError(format!("{key} was not written with this secret"))
        })
    }
}

impl Backend for Valkey {
    fn get(&self, keys: &[String]) -> Result<Vec<Option<Stored>>, StoreError> {
        let names: Vec<_> = keys.iter().map(|key| self.name("record", key)).collect();
        let values: Vec<Option<Vec<u8>>> =
            self.call(|to| redis::cmd("MGET").arg(names).query(to))?;
        let open = |(key, value): (&String, Option<Vec<u8>>)| value.map(|v| self.open(key, &v));
        keys.iter().zip(values).map(open).map(Option::transpose).collect()
    }

    fn count(&self, counter: &str) -> Result<i64, StoreError> {
        let name = self.name("counter", counter);
        Ok(self.call(|to| redis::cmd("GET").arg(name).query::<Option<i64>>(to))?.unwrap_or(0))
    }

    fn range(&self, index: &str, after: &str, limit: usize) -> Result<Vec<String>, StoreError> {
        let bounds = (format!("({after}"), "+", "LIMIT", 0, limit.min(i32::MAX as usize));
        self.call(|to| {
            redis::cmd("ZRANGEBYLEX").arg(self.name("index", index)).arg(bounds).query(to)
        })
    }

    fn commit(&self, commit: Commit) -> Result<bool, StoreError> {
        let mut script = self.script.prepare_invoke();
        let mut add = |family, name: &str, action: &str, value: &[u8]| {
            script.key(self.name(family, name)).arg(action).arg(value);
        };
        for (key, version) in &commit.versions {
            add("record", key, "version", version.as_ref().map_or(&[], |version| version));
        }
        for (counter, ceiling) in &commit.ceilings {
            add("counter", counter, "ceiling", ceiling.to_string().as_bytes());
        }
        for (key, bytes) in &commit.writes {
            match bytes {
                Some(bytes) => add("record", key, "set", &self.seal(key, bytes)),
                None => add("record", key, "delete", &[]),
            }
        }
        for (action, entries) in [("unlist", &commit.unlisted), ("list", &commit.listed)] {
            entries.iter().for_each(|(index, entry)| add("index", index, action, entry.as_bytes()));
        }
        for (counter, amount) in &commit.counts {
            add("counter", counter, "add", amount.to_string().as_bytes());
        }
        self.call(|to| script.invoke(to))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_never_shows_its_password() {
        let url: StoreUrl = "valkey://ann:hunter2@127.0.0.1:1/3".parse().unwrap();
        assert_eq!(format!("{url} {url:?}"), "127.0.0.1:1 StoreUrl(127.0.0.1:1)");
        assert_eq!("http://:hunter2@127.0.0.1:1".parse::<StoreUrl>().unwrap_err(), BadStoreUrl);
    }
}
