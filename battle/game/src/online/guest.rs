//! A guest's identity, which outlives a crash.
//!
//! A guest's key lies in a temporary file, which its process keeps locked and removes on leaving.
//! So an unlocked file is that of a player who crashed, and the same command run again takes the
//! seat back, however many other players run on this machine.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use retick_net::api::Status;
use retick_net::{HallClient, HallError};

use super::patience::persist;

const KEY_BYTES: usize = 32;

pub(super) struct Guest(Option<(PathBuf, File)>);

impl Guest {
    /// Logs in as a crashed guest whose seat is a wanted one, or else as a new one.
    pub(super) fn log_in(
        hall: &HallClient,
        url: &str,
        name: &str,
        is_wanted: impl Fn(&Status) -> bool,
    ) -> Result<Self, HallError> {
        // A key goes only to the hall that it was made for.
        let prefix = format!("retick-guest-{:016x}-", retick::digest(url.as_bytes()));
        let entries = fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten();
        let files = entries.filter(|entry| {
            entry.file_name().to_string_lossy().starts_with(&prefix)
                && entry.file_type().is_ok_and(|kind| kind.is_file())
        });
        for path in files.map(|entry| entry.path()) {
            let Some((file, key)) = claim(&path) else { continue };
            let guest = Self(Some((path, file)));
            log_in(hall, name, &key)?;
            let status = persist(|| hall.status())?;
            match status.room {
                Some(_) if is_wanted(&status) => return Ok(guest),
                Some(_) => {}
                None if status.searching => return Ok(guest),
                None => guest.forget(),
            }
        }
        // The standard library seeds its hashers from the system's randomness.
        let key: String =
            [0, 1].map(|n| format!("{:016x}", RandomState::new().hash_one(n))).concat();
        log_in(hall, name, &key)?;
        // With nowhere to keep the key one can still play, only not come back.
        Ok(Self(keep(&prefix, &key).ok()))
    }

    pub(super) fn forget(self) {
        if let Some((path, _locked)) = self.0 {
            let _ = fs::remove_file(path);
        }
    }
}

/// A hall that cannot be reached at all is more likely a wrong address than an outage.
fn log_in(hall: &HallClient, name: &str, key: &str) -> Result<(), HallError> {
    match hall.guest(name, Some(key)).wait() {
        Err(error @ HallError::Refused(_)) if error.is_transient() => {
            persist(|| hall.guest(name, Some(key))).map(drop)
        }
        answer => answer.map(drop),
    }
}

fn claim(path: &Path) -> Option<(File, String)> {
    let (mut file, mut key) = (File::open(path).ok()?, [0; KEY_BYTES]);
    // An empty file is about to be locked by its maker, who must find it free.
    (file.metadata().ok()?.len() == KEY_BYTES as u64).then_some(())?;
    file.try_lock().ok()?;
    file.read_exact(&mut key).ok()?;
    key.iter()
        .all(u8::is_ascii_hexdigit)
        .then(|| (file, String::from_utf8_lossy(&key).into_owned()))
}

fn keep(prefix: &str, key: &str) -> io::Result<(PathBuf, File)> {
    let (mut file, path) = tempfile::Builder::new().prefix(prefix).tempfile()?.keep()?;
    file.lock()?;
    file.write_all(key.as_bytes())?;
    Ok((path, file))
}
