//! Accepting HTTP connections, with bounds on their number and on how long they may say nothing.

use std::{
    collections::BTreeMap,
    io::{self, ErrorKind},
    sync::{Arc, Mutex},
    time::Duration,
};

use axum::Router;
use hyper::{
    Request,
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::TcpListener,
    task::JoinHandle,
    time::{Instant, sleep},
};

use crate::lock;

/// How many connections the system holds until they are accepted.
const BACKLOG: i32 = 4096;
const HEADER_BYTES: usize = 16 << 10;
/// How long a connection may take over a request's headers, or stay idle before them.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// After this a connection closes when next idle, and is cut if that does not come.
const CONNECTION_LIFE: Duration = Duration::from_secs(60);
const PAUSE: Duration = Duration::from_millis(100);
/// How many requests may wait for the store at once, each on a thread and a connection of its own.
const WORKERS: usize = 32;

/// The open connections, by when each was accepted or last began a request.
#[derive(Default)]
struct Connections {
    clock: u64,
    tasks: BTreeMap<u64, JoinHandle<()>>,
}

impl Connections {
    /// Moves a connection to the back of the queue for closing.
    fn touch(&mut self, key: &mut u64) {
        if let Some(task) = self.tasks.remove(key) {
            self.clock += 1;
            *key = self.clock;
            self.tasks.insert(self.clock, task);
        }
    }

    /// Takes out the longest idle connection, if there are more than `limit`.
    fn pop_excess(&mut self, limit: usize) -> Option<JoinHandle<()>> {
        (self.tasks.len() > limit).then(|| self.tasks.pop_first())?.map(|(_, task)| task)
    }
}

/// Does all that can fail, and returns the work of the thread that serves `router`.
pub(super) fn prepare(
    tcp: std::net::TcpListener,
    router: Router,
    max_connections: usize,
    is_over: impl Fn() -> bool + Send + 'static,
) -> io::Result<impl FnOnce() + Send + 'static> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(WORKERS)
        .enable_all()
        .build()?;
    tcp.set_nonblocking(true)?;
    socket2::SockRef::from(&tcp).listen(BACKLOG)?;
    let listener = runtime.block_on(async { TcpListener::from_std(tcp) })?;
    Ok(move || {
        runtime.spawn(accept(listener, router, max_connections.max(1)));
        runtime.block_on(async {
            while !is_over() {
                sleep(PAUSE).await;
            }
        });
    })
}

/// Never makes a newcomer wait for a place, since idle connections could hold them all.
async fn accept(listener: TcpListener, router: Router, max_connections: usize) {
    let open = Arc::new(Mutex::new(Connections::default()));
    // A lower limit, and when it ends, after the process ran out of file descriptors.
    let mut shortage: Option<(usize, Instant)> = None;
    loop {
        shortage.take_if(|(_, until)| Instant::now() >= *until);
        let limit = shortage.map_or(max_connections, |(limit, _)| limit);
        let excess: Vec<_> = std::iter::from_fn(|| lock(&open).pop_excess(limit)).collect();
        for task in excess {
            task.abort();
            // Its socket is closed only when the task has ended.
            let _ = task.await;
        }
        let (stream, from) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) if error.kind() == ErrorKind::ConnectionAborted => continue,
            Err(error) => {
                // Most likely no file descriptor is left. Replays need some too.
                let limit = (lock(&open).tasks.len() * 3 / 4).max(1);
                tracing::warn!(%error, limit, "the hall keeps fewer connections for a minute");
                shortage = Some((limit, Instant::now() + CONNECTION_LIFE));
                sleep(PAUSE).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        let mut connections = lock(&open);
        connections.clock += 1;
        let first_key = connections.clock;
        let place = Arc::new((open.clone(), Mutex::new(first_key)));
        let own_place = place.clone();
        let routes = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request: Request<Incoming>| {
            lock(&own_place.0).touch(&mut lock(&own_place.1));
            request.extensions_mut().insert(from.ip());
            routes.call(request)
        });
        let task = tokio::spawn(async move {
            let mut connection = std::pin::pin!(
                http1::Builder::new()
                    .timer(TokioTimer::new())
                    .header_read_timeout(HEADER_TIMEOUT)
                    .max_buf_size(HEADER_BYTES)
                    .serve_connection(TokioIo::new(stream), service)
            );
            if tokio::time::timeout(CONNECTION_LIFE, connection.as_mut()).await.is_err() {
                connection.as_mut().graceful_shutdown();
                let _ = tokio::time::timeout(HEADER_TIMEOUT, connection).await;
            }
            lock(&place.0).tasks.remove(&lock(&place.1));
        });
        connections.tasks.insert(first_key, task);
    }
}
