//! Accepting HTTP connections, with bounds on their number and on how long they may say nothing.

use std::{io, sync::Arc, time::Duration};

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
use tokio::{net::TcpListener, sync::Semaphore, time::sleep};

use super::{routes, shared::Shared};

const MAX_CONNECTIONS: usize = 4096;
const HEADER_BYTES: usize = 16 << 10;
/// How long a connection may take over a request's headers, or stay idle before them.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// After this a connection closes when next idle, and is cut if that does not come.
const CONNECTION_LIFE: Duration = Duration::from_secs(60);
const TEND_INTERVAL: Duration = Duration::from_millis(100);

/// Does all that can fail, and returns the work of the hall's thread.
pub(super) fn prepare(
    tcp: std::net::TcpListener,
    shared: Arc<Shared>,
) -> io::Result<impl FnOnce() + Send + 'static> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    tcp.set_nonblocking(true)?;
    let listener = runtime.block_on(async { TcpListener::from_std(tcp) })?;
    Ok(move || {
        runtime.spawn(accept(listener, routes::router(shared.clone())));
        runtime.block_on(async {
            while !shared.is_shut_down() {
                shared.tend();
                sleep(TEND_INTERVAL).await;
            }
        });
    })
}

async fn accept(listener: TcpListener, router: Router) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = places.clone().acquire_owned().await {
        let (stream, from) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                // Most likely no file descriptor is left, until a connection ends.
                tracing::warn!(%error, "the hall cannot accept a connection");
                sleep(TEND_INTERVAL).await;
                continue;
            }
        };
        let _ = stream.set_nodelay(true);
        let routes = TowerToHyperService::new(router.clone());
        let service = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(from.ip());
            routes.call(request)
        });
        tokio::spawn(async move {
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
            drop(place);
        });
    }
}
