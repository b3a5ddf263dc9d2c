//! The threads around a hall.

use std::{io, net::TcpListener, sync::Arc, thread, time::Duration};

use super::{http, routes, shared::Shared, threads::Threads};

const UPKEEP_INTERVAL: Duration = Duration::from_millis(100);
const WATCH_INTERVAL: Duration = Duration::from_millis(250);

/// Dropping it stops the hall.
pub(super) struct HallThreads {
    pub(super) shared: Arc<Shared>,
    pub(super) threads: Threads,
}

impl HallThreads {
    pub(super) fn start(
        tcp: TcpListener,
        shared: Shared,
        max_connections: usize,
    ) -> io::Result<Self> {
        let shared = Arc::new(shared);
        let mut this = Self { shared: shared.clone(), threads: Threads::default() };
        let router = routes::router(shared.clone());
        this.threads.spawn(
            "hall",
            http::prepare(tcp, router, max_connections, move || shared.is_shut_down())?,
        )?;
        this.repeat("upkeep", UPKEEP_INTERVAL, Shared::tend)?;
        // Apart from the upkeep, which a game's own matcher may hold up.
        this.repeat("watch", WATCH_INTERVAL, |shared| _ = shared.hall.watch(shared.now()))?;
        Ok(this)
    }

    fn repeat(&mut self, name: &str, interval: Duration, work: fn(&Shared)) -> io::Result<()> {
        let shared = self.shared.clone();
        self.threads.spawn(name, move || {
            while !shared.is_shut_down() {
                work(&shared);
                thread::park_timeout(interval);
            }
        })
    }
}

impl Drop for HallThreads {
    fn drop(&mut self) {
        self.shared.shut_down();
    }
}
