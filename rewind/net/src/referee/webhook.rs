//! Keeping results, and posting them until the operator's backend has taken them.
//!
//! A result lies in `ROOM.unsent` until then, so that it outlasts the process, and afterwards in
//! `ROOM.json`. The headers are those of Standard Webhooks.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    sync::{
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant, SystemTime},
};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{MatchResult, RefereeConfig, RefereeError};
use crate::{RoomId, http_client, secret::Secret, text::printable_json};

const TIMEOUT: Duration = Duration::from_secs(10);
/// The pause after a failure doubles from the first to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
const UNSENT: &str = "unsent";
const SENT: &str = "json";

fn path(folder: &Path, room: RoomId, extension: &str) -> PathBuf {
    folder.join(format!("{room}.{extension}"))
}

/// A result's room. Its body is read from its file, unless that could not be written.
type Unsent = (RoomId, Option<String>);

pub(super) struct Results {
    folder: PathBuf,
    courier: Option<Sender<Unsent>>,
}

impl Results {
    /// With a webhook it also gives the courier, which begins with what an earlier run left unsent.
    pub(super) fn open(config: &RefereeConfig) -> Result<(Self, Option<Courier>), RefereeError> {
        let folder = config.folder.clone();
        let url = config.webhook.as_deref().map(str::trim);
        let http = url.map(|url| http_client::configure(url, TIMEOUT));
        let http = http.transpose().map_err(RefereeError::Webhook)?;
        let unsent = find_unsent(&folder).map_err(|e| RefereeError::Folder(folder.clone(), e))?;
        let (Some(url), Some(http)) = (url, http) else {
            return Ok((Self { folder, courier: None }, None));
        };
        let (sender, queue) = mpsc::channel();
        unsent.into_iter().for_each(|result| _ = sender.send(result));
        let (agent, url, secret) = (http.build().into(), url.to_owned(), config.secret.clone());
        let courier = Courier { agent, url, secret, folder: folder.clone(), queue };
        Ok((Self { folder, courier: Some(sender) }, Some(courier)))
    }

    pub(super) fn keep(&self, result: &MatchResult) {
        let json = serde_json::to_string(result).expect("a result has only string keys");
        let (room, body) = (result.room, printable_json(&json));
        tracing::info!(%room, ending = ?result.ending, result.tick, result.checksum, "a match has its result");
        let path = path(&self.folder, room, if self.courier.is_some() { UNSENT } else { SENT });
        let written = retick::write_file(&path, body.as_bytes());
        if let Err(error) = &written {
            tracing::error!(path = %path.display(), %error, "a result was not written");
        }
        self.courier.as_ref().map(|courier| courier.send((room, written.is_err().then_some(body))));
    }
}

fn find_unsent(folder: &Path) -> io::Result<Vec<Unsent>> {
    fs::create_dir_all(folder)?;
    retick::check_writable(folder.join("retick-probe"))?;
    let mut unsent = Vec::new();
    for file in fs::read_dir(folder)? {
        let path = file?.path();
        if path.extension() == Some(UNSENT.as_ref())
            && let Some(Ok(room)) = path.file_stem().map(|stem| stem.to_string_lossy().parse())
        {
            unsent.push((room, None));
        }
    }
    Ok(unsent)
}

pub(super) struct Courier {
    agent: ureq::Agent,
    url: String,
    secret: Secret,
    folder: PathBuf,
    queue: Receiver<Unsent>,
}

impl Courier {
    /// Runs until the [`Results`] are dropped. Once `stopping` is set, files wait for the next run.
    pub(super) fn run(self, stopping: &AtomicBool) {
        // By when each is next tried, with the pause after that.
        let mut waiting = BTreeMap::<(Instant, RoomId), (Option<String>, Duration)>::new();
        loop {
            let next =
                waiting.keys().next().map(|(due, _)| due.saturating_duration_since(Instant::now()));
            let (room, body, pause) = match self.queue.recv_timeout(next.unwrap_or(LONGEST_PAUSE)) {
                Ok((room, body)) => (room, body, FIRST_PAUSE),
                Err(RecvTimeoutError::Timeout) => match waiting.pop_first() {
                    Some(((_, room), (body, pause))) => (room, body, pause),
                    None => continue,
                },
                Err(RecvTimeoutError::Disconnected) => return,
            };
            if body.is_none() && stopping.load(Ordering::Acquire) {
                continue;
            }
            let file = || fs::read_to_string(path(&self.folder, room, UNSENT));
            let Ok(text) = body.clone().map_or_else(file, Ok).inspect_err(|error| {
                tracing::error!(%room, %error, "a result cannot be read");
            }) else {
                continue;
            };
            if let Err(error) = self.post(room, &text) {
                tracing::warn!(%room, %error, ?pause, "the webhook did not take a result");
                waiting
                    .insert((Instant::now() + pause, room), (body, LONGEST_PAUSE.min(2 * pause)));
            } else if let Err(error) =
                fs::rename(path(&self.folder, room, UNSENT), path(&self.folder, room, SENT))
            {
                tracing::warn!(%room, %error, "a result was not marked as sent");
            }
        }
    }

    fn post(&self, room: RoomId, body: &str) -> Result<(), ureq::Error> {
        let timestamp = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let signature = self.secret.sign_text(&format!("{room}.{timestamp}.{body}"));
        let response = (self.agent.post(&self.url).content_type("application/json"))
            .header("webhook-id", room.to_string())
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(signature)))
            .send(body)?;
        match response.status().as_u16() {
            200..300 => Ok(()),
            status => Err(ureq::Error::StatusCode(status)),
        }
    }
}
