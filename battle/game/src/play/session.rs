//! The fight that is shown, and what replaces it when a file is saved or another is chosen.

use std::path::PathBuf;
use std::time::Duration;

use retick_battle::{Battle, Command, Loader, Problems, UnitView};
use retick_rewind::Player;

use super::source::{Live, Match, Playback, Request, Source};
use super::traces::Traces;
use super::watch::Watch;
use crate::failure::Failure;
use crate::fight::Store;
use crate::online::Online;

/// How to start a fight on this machine, as often as needed.
#[derive(Clone)]
pub(crate) struct Recipe {
    pub(crate) scenario: PathBuf,
    pub(crate) loader: Loader,
    pub(crate) threads: usize,
    pub(crate) store: Store,
}

/// What a key or a panel asks for.
pub(super) enum Wish {
    Source(Request),
    Hero(Command),
    Restart,
    /// Starts a built-in scenario.
    Open(&'static str),
}

/// A message that stays until its cause is gone or it is dismissed.
pub(super) struct Trouble {
    pub(super) heading: &'static str,
    pub(super) text: String,
}

pub(crate) struct Session {
    pub(super) source: Box<dyn Source>,
    pub(super) traces: Traces,
    pub(super) trouble: Option<Trouble>,
    /// How many sources have come before this one.
    pub(super) restarts: u32,
    files: Option<(Recipe, Watch)>,
}

impl Session {
    fn new(source: Box<dyn Source>) -> Self {
        Self { source, traces: Traces::default(), trouble: None, restarts: 0, files: None }
    }

    pub(crate) fn live(recipe: Recipe) -> Result<Self, Failure> {
        let setup = recipe.loader.load(&recipe.scenario)?;
        let watch = Watch::new(setup.files.clone());
        let mut session = Self::new(Box::new(Live::new(&setup, recipe.threads, &recipe.store)?));
        session.files = Some((recipe, watch));
        session.warn(&setup.warnings);
        Ok(session)
    }

    pub(crate) fn replay(player: Player<Battle>) -> Self {
        Self::new(Box::new(Playback::new(player, None)))
    }

    pub(crate) fn online(online: Online) -> Self {
        Self::new(Box::new(Match::new(online)))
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
        if self.files.as_mut().is_some_and(|(_, watch)| watch.was_saved()) && self.restart() {
            self.traces.news.tell("A file was saved, so the fight starts anew");
        }
        let advanced = self.source.advance(elapsed, backwards, &mut self.traces);
        match advanced.and_then(|()| self.source.sequel()) {
            Ok(None) => {}
            Ok(Some(sequel)) => {
                (self.source, self.traces) = (sequel, Traces::default());
                self.restarts += 1;
            }
            Err(failure) => self.complain("The fight cannot go on", &failure),
        }
    }

    pub(super) fn grant(&mut self, wish: Wish) {
        match wish {
            Wish::Source(request) => {
                if let Err(failure) = self.source.grant(request, &mut self.traces) {
                    self.complain("That failed", &failure);
                }
            }
            Wish::Hero(command) => {
                let command = command.keyed(self.source.battle().world());
                self.source.send(command, &mut self.traces);
            }
            Wish::Restart => drop(self.restart()),
            Wish::Open(name) => {
                let Some((Recipe { threads, .. }, _)) = self.files else { return };
                let (scenario, loader) = (name.into(), Loader::new());
                self.replace(Recipe { scenario, loader, threads, store: Store::default() });
            }
        }
    }

    fn restart(&mut self) -> bool {
        let recipe = self.files.as_ref().map(|(recipe, _)| recipe.clone());
        recipe.is_some_and(|recipe| self.replace(recipe))
    }

    /// Starts another fight, or else keeps this one and says why.
    fn replace(&mut self, recipe: Recipe) -> bool {
        // A world that is kept in a file goes on from where it stands, so it is stored first.
        if recipe.store.is_kept()
            && let Err(failure) = self.close()
        {
            self.complain("The world cannot be stored, so the old fight goes on", &failure);
            return false;
        }
        let failure = match Self::live(recipe) {
            Ok(next) => {
                let restarts = self.restarts + 1;
                if let Err(failure) = std::mem::replace(self, Self { restarts, ..next }).close() {
                    self.complain("The last fight did not end cleanly", &failure);
                }
                return true;
            }
            Err(failure) => failure,
        };
        // The edit may have named new files, and the mistake may be in those.
        if let (Failure::Problems(problems), Some((_, watch))) = (&failure, &mut self.files) {
            watch.add(problems.iter().map(|problem| problem.file().into()));
        }
        self.complain("The files have mistakes, so the old fight goes on", &failure);
        false
    }

    fn warn(&mut self, warnings: &Problems) {
        let heading = "The files deserve a second look";
        self.trouble =
            (!warnings.is_empty()).then(|| Trouble { heading, text: warnings.to_string() });
    }

    fn complain(&mut self, heading: &'static str, failure: &Failure) {
        let text = match failure {
            Failure::Problems(problems) => problems.to_string(),
            Failure::Failed(message) | Failure::WrongCall(message) => message.clone(),
        };
        self.trouble = Some(Trouble { heading, text });
    }
}
