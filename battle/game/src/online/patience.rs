//! Outlasting a hall that restarts, or a store that is down for a while.

use std::thread::sleep;
use std::time::{Duration, Instant};

use retick_net::api::{RefusalKind, Search};
use retick_net::{HallClient, HallError, Pending};

const PATIENCE: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_millis(300);

/// Makes a request again for as long as its failure is one that may pass.
pub(super) fn persist<T>(mut request: impl FnMut() -> Pending<T>) -> Result<T, HallError> {
    let began = Instant::now();
    loop {
        match request().wait() {
            Err(error) if error.is_transient() && began.elapsed() < PATIENCE => sleep(PAUSE),
            answer => return answer,
        }
    }
}

/// A hall that died before it answered may have begun the search all the same.
pub(super) fn search(hall: &HallClient, search: &Search) -> Result<(), HallError> {
    let mut tries = 0;
    let answer = persist(|| {
        tries += 1;
        hall.search(search)
    });
    match answer {
        Err(error) if tries > 1 && error.kind() == Some(RefusalKind::Conflict) => Ok(()),
        answer => answer,
    }
}
