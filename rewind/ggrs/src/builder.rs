//! The settings of a session.

use std::fmt;
use std::time::Duration;

use ggrs::{
    Config, DesyncDetection, GgrsError, NonBlockingSocket, PlayerHandle, PlayerType,
    SpectatorSession, SyncTestSession,
};

use crate::config::SavedFrame;
use crate::session::{P2PSession, Settings};
use crate::socket::{SharedTraffic, Tap};

/// The timeout that GGRS is given. The session keeps the real one, and so chooses its moment.
const NEVER: Duration = Duration::from_secs(365 * 24 * 3600);

/// [`ggrs::SessionBuilder`], whose peer-to-peer session is this crate's [`P2PSession`].
///
/// One default differs: desync detection is on, once in 30 frames.
#[must_use]
pub struct SessionBuilder<T: Config> {
    inner: ggrs::SessionBuilder<T>,
    settings: Settings<T::Address>,
}

impl<T: Config> fmt::Debug for SessionBuilder<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SessionBuilder").field("settings", &self.settings).finish_non_exhaustive()
    }
}

impl<T: Config> Default for SessionBuilder<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// Passes settings on to GGRS, and keeps those that name a field.
macro_rules! settings {
    ($($method:ident($value:ty) $(=> $field:ident)?;)*) => {$(
        #[doc = concat!("As [`ggrs::SessionBuilder::", stringify!($method), "`].")]
        pub fn $method(mut self, value: $value) -> Self {
            $(self.settings.$field = value;)?
            self.inner = self.inner.$method(value);
            self
        }
    )*};
}

macro_rules! checked_settings {
    ($($method:ident)*) => {$(
        #[doc = concat!("As [`ggrs::SessionBuilder::", stringify!($method), "`].")]
        ///
        /// # Errors
        /// If GGRS refuses the value.
        pub fn $method(self, value: usize) -> Result<Self, GgrsError> {
            Ok(Self { inner: self.inner.$method(value)?, settings: self.settings })
        }
    )*};
}

impl<T: Config> SessionBuilder<T> {
    /// The default settings.
    pub fn new() -> Self {
        let settings = Settings {
            players: Vec::new(),
            window: 8,
            detection: DesyncDetection::On { interval: 30 },
            timeout: Duration::from_secs(2),
            notify_delay: Duration::from_millis(500),
        };
        Self { inner: ggrs::SessionBuilder::new(), settings }
    }

    /// As [`ggrs::SessionBuilder::add_player`].
    ///
    /// # Errors
    /// If the handle is taken, or does not suit that type of player.
    pub fn add_player(
        mut self,
        player: PlayerType<T::Address>,
        handle: PlayerHandle,
    ) -> Result<Self, GgrsError> {
        self.inner = self.inner.add_player(player.clone(), handle)?;
        self.settings.players.push((handle, player));
        Ok(self)
    }

    settings! {
        with_max_prediction_window(usize) => window;
        with_desync_detection_mode(DesyncDetection) => detection;
        with_disconnect_timeout(Duration) => timeout;
        with_disconnect_notify_delay(Duration) => notify_delay;
        with_input_delay(usize);
        with_sparse_saving_mode(bool);
        with_check_distance(usize);
    }

    checked_settings!(with_num_players with_fps with_max_frames_behind with_catchup_speed);

    /// Starts a session with the players that were added.
    ///
    /// # Errors
    /// If too few were added, or the interval of desync detection is 0.
    pub fn start_p2p_session(
        self,
        socket: impl NonBlockingSocket<T::Address> + 'static,
    ) -> Result<P2PSession<T>, GgrsError>
    where
        T: Config<State = SavedFrame, Address: Send + Sync>,
    {
        let Self { inner, settings } = self;
        // A window of 1 never lets GGRS guess, so it is lockstep, in which a drop needs no rollback.
        let window = if settings.window == 1 { 0 } else { settings.window };
        let traffic = SharedTraffic::new(settings.addresses().cloned(), window == 0);
        let inner = inner
            .with_max_prediction_window(window)
            .with_desync_detection_mode(settings.detection)
            .with_disconnect_timeout(NEVER)
            .with_disconnect_notify_delay(settings.notify_delay.min(settings.timeout))
            .start_p2p_session(Tap { socket, traffic: traffic.clone() })?;
        Ok(P2PSession::new(inner, settings, traffic))
    }

    /// As [`ggrs::SessionBuilder::start_spectator_session`].
    pub fn start_spectator_session(
        self,
        host: T::Address,
        socket: impl NonBlockingSocket<T::Address> + 'static,
    ) -> SpectatorSession<T> {
        self.inner.start_spectator_session(host, socket)
    }

    /// As [`ggrs::SessionBuilder::start_synctest_session`].
    ///
    /// # Errors
    /// If the check distance is not below the window.
    pub fn start_synctest_session(self) -> Result<SyncTestSession<T>, GgrsError> {
        self.inner.start_synctest_session()
    }
}
