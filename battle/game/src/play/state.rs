//! The fight that is shown, and what replaces it when a file is saved or another is chosen.

use std::path::PathBuf;
use std::time::Duration;

use retick_battle::{Battle, Command, Loader, Problems, Provenance, UnitView, built_in_scenarios};
use retick_rewind::{Player, Session};

use super::feedback::Feedback;
use super::source::{Request, Source};
use super::watcher::FileWatcher;
use super::what_if::{Rerun, WhatIf};
use crate::diagnosis;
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

impl Launch {
    /// What its tab is called, unless it is a built-in scenario as that comes.
    fn own_name(&self) -> Option<String> {
        let name = self.scenario.file_name()?.to_string_lossy();
        if !built_in_scenarios().any(|it| self.scenario.as_os_str() == it) {
            return Some(name.into_owned());
        }
        let choices = Provenance::new(&self.loader, &self.scenario).notes(&self.scenario).count();
        (choices > 1 || self.store.is_kept()).then(|| format!("my {name}"))
    }
}

/// What a key or a panel asks for.
pub(super) enum UiAction {
    Source(Request),
    Send(Command),
    Restart,
    /// Starts a built-in scenario, or else the one that the window was opened with.
    Open(Option<&'static str>),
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
    pub(super) what_if: Option<WhatIf>,
    pub(super) is_end_screen_closed: bool,
    files: Option<(Launch, FileWatcher)>,
    /// The user's own scenario, with the name of its tab.
    own: Option<(String, Launch)>,
    /// What will take this one's place, once it has caught up.
    rerun: Option<(Rerun, Box<AppState>)>,
}

impl AppState {
    fn new(source: Source) -> Self {
        let (feedback, alert, restarts, what_if, is_end_screen_closed, files, own, rerun) =
            Default::default();
        Self { source, feedback, alert, restarts, what_if, is_end_screen_closed, files, own, rerun }
    }

    pub(crate) fn local(launch: Launch) -> Result<Self, Failure> {
        let setup = launch.loader.load(&launch.scenario)?;
        let watcher = FileWatcher::new(setup.files.clone());
        let mut state = Self::new(Source::local(&setup, launch.threads, &launch.store)?);
        let mut warnings = setup.warnings.clone();
        warnings.merge(diagnosis::certain(&setup, &launch.scenario));
        state.warn(&warnings);
        state.own = launch.own_name().map(|name| (name, launch.clone()));
        state.files = Some((launch, watcher));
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

    /// The name of the tab of the user's own scenario, and whether that is the one shown.
    pub(super) fn own_tab(&self) -> Option<(&str, bool)> {
        let ((name, _), (shown, _)) = self.own.as_ref().zip(self.files.as_ref())?;
        Some((name, shown.own_name().is_some()))
    }

    /// How far the fight has been played again under files that were saved, while that goes on.
    pub(super) fn rerun_share(&self) -> Option<f32> {
        self.rerun.as_ref().map(|(rerun, next)| rerun.share_done(&next.source))
    }

    pub(super) fn advance(&mut self, elapsed: Duration, backwards: bool) {
        if self.files.as_mut().is_some_and(|(_, watcher)| watcher.was_saved()) {
            self.reload();
        }
        if self.rerun.is_some() {
            return self.catch_up();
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
            UiAction::Source(_) | UiAction::Send(_) if self.rerun.is_some() => Ok(()),
            UiAction::Source(request) => self.source.apply(request, &mut self.feedback),
            UiAction::Send(command) => self.source.send(command, &mut self.feedback),
            UiAction::Restart => {
                self.restart();
                Ok(())
            }
            UiAction::Open(None) => {
                self.own.clone().into_iter().for_each(|(_, launch)| self.replace(launch));
                Ok(())
            }
            UiAction::Open(Some(name)) => {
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

    fn restart(&mut self) {
        let launch = self.files.as_ref().map(|(launch, _)| launch.clone());
        launch.into_iter().for_each(|launch| self.replace(launch));
    }

    fn replace(&mut self, launch: Launch) {
        if let Some(next) = self.open(launch) {
            self.adopt(next, self.restarts + 1);
        }
    }

    /// Reads the files again, after one of them was saved.
    fn reload(&mut self) {
        let Some((launch, _)) = &self.files else { return };
        let is_kept = launch.store.is_kept();
        let Some(next) = self.open(launch.clone()) else { return };
        match Rerun::new(&self.source, &self.feedback, next.battle()).filter(|_| !is_kept) {
            Some(rerun) => self.rerun = Some((rerun, Box::new(next))),
            None => {
                self.adopt(next, self.restarts + 1);
                self.feedback.toasts.show("A file was saved, so the fight starts anew");
            }
        }
    }

    fn catch_up(&mut self) {
        let Some((rerun, mut next)) = self.rerun.take() else { return };
        match rerun.advance(&mut next.source, &mut next.feedback) {
            Ok(false) => self.rerun = Some((rerun, next)),
            Ok(true) => {
                next.what_if = Some(rerun.finish(&next.source, &next.feedback));
                // It counts as the same fight, so the view and the selection stay.
                self.adopt(*next, self.restarts);
            }
            Err(failure) => {
                self.show_error("The new fight failed, so the old one goes on", &failure)
            }
        }
    }

    fn adopt(&mut self, mut next: Self, restarts: u32) {
        next.source.speed = self.source.speed;
        let own = self.own.take();
        if let Err(failure) = std::mem::replace(self, Self { restarts, own, ..next }).close() {
            self.show_error("The last fight did not end cleanly", &failure);
        }
    }

    /// Starts another fight, or else says why it cannot.
    fn open(&mut self, launch: Launch) -> Option<Self> {
        self.rerun = None;
        // A world that is kept in a file goes on from where it stands, so it is stored first.
        if launch.store.is_kept()
            && let Err(failure) = self.close()
        {
            self.show_error("The world cannot be stored, so the old fight goes on", &failure);
            return None;
        }
        let failure = match Self::local(launch) {
            Ok(next) => return Some(next),
            Err(failure) => failure,
        };
        // The edit may have named new files, and the mistake may be in those.
        if let (Failure::Problems(problems), Some((_, watcher))) = (&failure, &mut self.files) {
            watcher.add(problems.iter().map(|problem| problem.file().into()));
        }
        self.show_error("The files have mistakes, so the old fight goes on", &failure);
        None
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
