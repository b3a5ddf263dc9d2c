//! The fight that is shown, and what replaces it when a file is saved or another is chosen.

use std::path::PathBuf;
use std::time::Duration;

use retick_battle::{Battle, Command, Loader, Problems, UnitView};
use retick_rewind::{Player, Session};

use super::feedback::Feedback;
use super::source::{Request, Source};
use super::watcher::FileWatcher;
use crate::failure::Failure;
use crate::fight::Store;
use crate::online::Seat;
use crate::scene::View;

/// How to start a fight on this machine, as often as needed.
#[derive(Clone)]
pub(crate) struct Launch {
    pub(crate) scenario: PathBuf,
    pub(crate) loader: Loader,
    pub(crate) threads: usize,
    pub(crate) store: Store,
}

/// What a key or a panel asks for.
pub(super) enum UiAction {
    Source(Request),
    Send(Command),
    Restart,
    /// Starts a built-in scenario.
    Open(&'static str),
}

/// A message that stays until its cause is gone or it is dismissed.
pub(super) struct Alert {
    pub(super) heading: &'static str,
    pub(super) text: String,
}

pub(crate) struct AppState {
    pub(super) source: Source,
    pub(super) feedback: Feedback,
    pub(super) alert: Option<Alert>,
    /// How many sources have come before this one.
    pub(super) restarts: u32,
    files: Option<(Launch, FileWatcher)>,
}

impl AppState {
    fn new(source: Source) -> Self {
        Self { source, feedback: Feedback::default(), alert: None, restarts: 0, files: None }
    }

    pub(crate) fn local(launch: Launch) -> Result<Self, Failure> {
        let setup = launch.loader.load(&launch.scenario)?;
        let watcher = FileWatcher::new(setup.files.clone());
        let mut state = Self::new(Source::local(&setup, launch.threads, &launch.store)?);
        state.files = Some((launch, watcher));
        state.warn(&setup.warnings);
        Ok(state)
    }

    pub(crate) fn replay(player: Player<Battle>) -> Self {
        Self::new(Source::replay(player, None))
    }

    pub(crate) fn online(session: Session<Battle>, seat: Seat) -> Self {
        Self::new(Source::online(session, seat))
    }

    pub(crate) fn battle(&self) -> &Battle {
        self.source.battle()
    }

    pub(crate) fn hero(&self) -> Option<UnitView<'_>> {
        self.source.hero()
    }

    pub(crate) fn close(&mut self) -> Result<(), Failure> {
        self.source.close()
    }

    pub(super) fn can_restart(&self) -> bool {
        self.files.is_some()
    }

    pub(super) fn advance(&mut self, elapsed: Duration, backwards: bool) {
        if self.files.as_mut().is_some_and(|(_, watcher)| watcher.was_saved()) && self.restart() {
            self.feedback.toasts.show("A file was saved, so the fight starts anew");
        }
        let advanced = self.source.advance(elapsed, backwards, &mut self.feedback);
        match advanced.and_then(|()| self.source.sequel()) {
            Ok(None) => {}
            Ok(Some(sequel)) => {
                (self.source, self.feedback) = (sequel, Feedback::default());
                self.restarts += 1;
            }
            Err(failure) => self.show_error("The fight cannot go on", &failure),
        }
    }

    pub(super) fn look_at(&mut self, screen: View) {
        if let Err(failure) = self.source.look_at(screen, &mut self.feedback) {
            self.show_error("The fight cannot go on", &failure);
        }
    }

    pub(super) fn apply(&mut self, action: UiAction) {
        let applied = match action {
            UiAction::Source(request) => self.source.apply(request, &mut self.feedback),
            UiAction::Send(command) => self.source.send(command, &mut self.feedback),
            UiAction::Restart => {
                self.restart();
                Ok(())
            }
            UiAction::Open(name) => {
                let Some((Launch { threads, .. }, _)) = self.files else { return };
                let (scenario, loader) = (name.into(), Loader::new());
                self.replace(Launch { scenario, loader, threads, store: Store::default() });
                Ok(())
            }
        };
        if let Err(failure) = applied {
            self.show_error("That failed", &failure);
        }
    }

    fn restart(&mut self) -> bool {
        let launch = self.files.as_ref().map(|(launch, _)| launch.clone());
        launch.is_some_and(|launch| self.replace(launch))
    }

    /// Starts another fight, or else keeps this one and says why.
    fn replace(&mut self, launch: Launch) -> bool {
        // A world that is kept in a file goes on from where it stands, so it is stored first.
        if launch.store.is_kept()
            && let Err(failure) = self.close()
        {
            self.show_error("The world cannot be stored, so the old fight goes on", &failure);
            return false;
        }
        let failure = match Self::local(launch) {
            Ok(next) => {
                let restarts = self.restarts + 1;
                if let Err(failure) = std::mem::replace(self, Self { restarts, ..next }).close() {
                    self.show_error("The last fight did not end cleanly", &failure);
                }
                return true;
            }
            Err(failure) => failure,
        };
        // The edit may have named new files, and the mistake may be in those.
        if let (Failure::Problems(problems), Some((_, watcher))) = (&failure, &mut self.files) {
            watcher.add(problems.iter().map(|problem| problem.file().into()));
        }
        self.show_error("The files have mistakes, so the old fight goes on", &failure);
        false
    }

    fn warn(&mut self, warnings: &Problems) {
        let heading = "The files deserve a second look";
        self.alert = (!warnings.is_empty()).then(|| Alert { heading, text: warnings.to_string() });
    }

    fn show_error(&mut self, heading: &'static str, failure: &Failure) {
        let text = match failure {
            Failure::Problems(problems) => problems.to_string(),
            Failure::Failed(message) | Failure::WrongCall(message) => message.clone(),
        };
        self.alert = Some(Alert { heading, text });
    }
}
