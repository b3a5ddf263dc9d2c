//! The session itself: how one is made, and who may change its game.

use std::any::Any;
use std::fmt;
use std::time::Duration;

use retick::dynamic::View;
use retick::{FixedStep, Tick, World};

use super::error::SessionError;
use super::source::{MatchClient, Source};
use super::timeline::Timeline;
use crate::game::Game;
use crate::history::History;
use crate::input::{Action, Input, PlayerId};
use crate::observer::Observer;
use crate::replay::{Player, Recorder, Replay, ReplayKind, Stopped};
use crate::rewinder::Rewinder;

/// A game's main loop. It owns the game, its clock, its history and its recorder, and takes inputs
/// from the local player, a replay or a match.
///
/// In each of the host's frames, [`send`](Self::send) what the player did, call
/// [`advance`](Self::advance), and draw from [`drain_events`](Self::drain_events),
/// [`sync`](Self::sync), [`between`](Self::between) and [`fraction`](Self::fraction). The loop is
/// the same for all three sources. A call that the source does not allow, such as a pause in a
/// match, is refused and changes nothing.
pub struct Session<G: Game> {
    pub(super) source: Source<G>,
    pub(super) timeline: Timeline,
    /// Unused in a match, whose client has the one that follows its rollbacks.
    pub(super) observer: Observer,
    pub(super) clock: FixedStep,
    pub(super) frame_budget: Option<Duration>,
    pub(super) is_paused: bool,
    pub(super) speed: f32,
    /// Whether the rewind that a negative speed asks for has begun. It may have ended since.
    pub(super) is_reversing: bool,
    player: PlayerId,
    /// For the next tick of a local game.
    pub(super) inputs: Vec<Input<G::Input>>,
    pub(super) recorder: Option<Recorder>,
    pub(super) stopped: Option<Stopped>,
}

impl<G: Game + 'static> fmt::Debug for Session<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("tick", &self.tick().0).finish_non_exhaustive()
    }
}

/// Sets up a [`Session`] of a local game that can go back in time.
#[derive(Debug, Default)]
#[must_use]
pub struct SessionBuilder {
    timeline: Timeline,
    player: PlayerId,
    frame_budget: Option<Duration>,
}

impl SessionBuilder {
    /// A builder for player 0, with no history and no rewinder.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whose inputs [`Session::send`] sends.
    pub fn player(self, player: PlayerId) -> Self {
        Self { player, ..self }
    }

    /// Keeps every tick in this history, for [`Session::seek`]. A step that fails is then undone.
    pub fn history(mut self, history: History) -> Self {
        self.timeline.history = Some(history);
        self
    }

    /// Keeps frames in this rewinder, for a negative [speed](Session::set_speed) and for
    /// [`Session::start_rewind`].
    pub fn rewinder(mut self, rewinder: Rewinder) -> Self {
        self.timeline.rewinder = Some(rewinder);
        self
    }

    /// Lets [`Session::advance`] start no further tick once it has run this long, so that a heavy
    /// game slows down and the host's frames do not.
    pub fn frame_budget(self, budget: Duration) -> Self {
        Self { frame_budget: Some(budget), ..self }
    }

    /// Leaves the past to the host. Only [`Session::snapshot`] and [`Session::snapshot_for_rewind`]
    /// keep frames, a step that fails is not undone, and going back drops no waiting input.
    pub fn manual(mut self) -> Self {
        self.timeline.is_manual = true;
        self
    }

    /// Starts the session, and keeps the game's present state as its first frame.
    ///
    /// # Errors
    /// If a ring cannot hold that frame.
    pub fn start<G: Game + 'static>(mut self, game: G) -> Result<Session<G>, SessionError> {
        self.timeline.snapshot(game.world())?;
        Ok(self.with_source(Source::Local(game)))
    }

    fn with_source<G: Game + 'static>(self, source: Source<G>) -> Session<G> {
        Session {
            clock: FixedStep::new(source.game().world().time().rate()),
            source,
            timeline: self.timeline,
            observer: Observer::default(),
            frame_budget: self.frame_budget,
            is_paused: false,
            speed: 1.0,
            is_reversing: false,
            player: self.player,
            inputs: Vec::new(),
            recorder: None,
            stopped: None,
        }
    }
}

impl<G: Game + 'static> Session<G> {
    /// Plays a game on this machine, as player 0. It keeps no past: see [`SessionBuilder`].
    pub fn new(game: G) -> Self {
        SessionBuilder::new().with_source(Source::Local(game))
    }

    /// Plays a replay, from where the player stands and at its speed and pace.
    pub fn from_replay(player: Player<G>) -> Self {
        let (is_paused, speed) = (player.is_paused(), player.speed());
        let source = Source::Replay(Box::new(player));
        Self { is_paused, speed, ..SessionBuilder::new().with_source(source) }
    }

    /// Plays a match.
    pub fn from_match(client: impl MatchClient<G>) -> Self {
        SessionBuilder::new().with_source(Source::Match(Box::new(client)))
    }

    /// The game, as it is to be shown. In a match with a [view](Self::set_view) it is the confirmed
    /// game, and [`game_of`](Self::game_of) gives what to draw.
    pub fn game(&self) -> &G {
        self.source.game()
    }

    /// The game's world.
    pub fn world(&self) -> &World {
        self.game().world()
    }

    /// The tick that is shown.
    pub fn tick(&self) -> Tick {
        self.predicted_game().world().tick()
    }

    /// The player at this machine. A replay has none, and nor has a match until it gives a seat.
    pub fn local_player(&self) -> Option<PlayerId> {
        match &self.source {
            Source::Local(_) => Some(self.player),
            Source::Match(client) => client.player(),
            _ => None,
        }
    }

    /// The player of the replay that is open, which says whether that is exact.
    pub fn replay(&self) -> Option<&Player<G>> {
        if let Source::Replay(player) = &self.source { Some(player) } else { None }
    }

    /// The client of the match, if it is a `C`.
    pub fn client<C: MatchClient<G>>(&self) -> Option<&C> {
        let Source::Match(client) = &self.source else { return None };
        (&**client as &dyn Any).downcast_ref()
    }

    /// As [`client`](Self::client), to take its news or to leave.
    pub fn client_mut<C: MatchClient<G>>(&mut self) -> Option<&mut C> {
        let Source::Match(client) = &mut self.source else { return None };
        (&mut **client as &mut dyn Any).downcast_mut()
    }

    /// Sends an input of the local player. In a local game it waits for the next tick.
    ///
    /// # Errors
    /// In a replay, while the world is rewinding, or if the match does not take it.
    pub fn send(&mut self, input: G::Input) -> Result<(), SessionError> {
        match &mut self.source {
            Source::Match(client) => client.send(input).map_err(SessionError::NotSent),
            _ => self.push_input(Input { player: self.player, action: Action::Play(input) }),
        }
    }

    /// Adds any player's input, or their coming or going, to the next tick of a local game. Like
    /// one that is [sent](Self::send), it goes through [`Game::prepare_input`].
    ///
    /// # Errors
    /// As [`check_editable`](Self::check_editable).
    pub fn push_input(&mut self, input: Input<G::Input>) -> Result<(), SessionError> {
        self.check_editable()?;
        let action = match input.action {
            Action::Play(play) => Action::Play(self.game().prepare_input(play)),
            other => other,
        };
        self.inputs.push(Input { action, ..input });
        Ok(())
    }

    /// Checks that the host may change the game.
    ///
    /// # Errors
    /// In a replay, in a match, and while the whole world is rewinding.
    pub fn check_editable(&self) -> Result<(), SessionError> {
        match self.source {
            Source::Local(_) if self.timeline.is_blending() => Err(SessionError::Rewinding),
            Source::Local(_) => Ok(()),
            Source::Match(_) => Err(SessionError::InMatch),
            _ => Err(SessionError::Replaying),
        }
    }

    /// The game, to be edited. An edit ends a recording. To load a save, use [`reset`](Self::reset).
    ///
    /// # Errors
    /// As [`check_editable`](Self::check_editable).
    pub fn game_mut(&mut self) -> Result<&mut G, SessionError> {
        self.check_editable()?;
        self.timeline.is_edited = true;
        self.source.local()
    }

    /// Lets `edit` replace the game's state, say by loading a save, and starts afresh from it: the
    /// frames and the waiting inputs are forgotten.
    ///
    /// # Errors
    /// As [`check_editable`](Self::check_editable). It passes on the error of `edit`, which must
    /// then have left the game as it was.
    pub fn reset<T, E: From<SessionError>>(
        &mut self,
        edit: impl FnOnce(&mut G) -> Result<T, E>,
    ) -> Result<T, E> {
        let value = edit(self.game_mut()?)?;
        self.forget_past();
        self.timeline.snapshot(self.source.game().world())?;
        Ok(value)
    }

    /// The world for a binding to another language, which reads it also in a replay or a rewind.
    /// Write through it only while [`check_editable`](Self::check_editable) allows that.
    ///
    /// # Errors
    /// In a match.
    pub fn dynamic_view(&mut self) -> Result<View<'_>, SessionError> {
        self.timeline.is_edited = true;
        let game = match &mut self.source {
            Source::Replay(player) => player.game_mut(),
            source => source.local()?,
        };
        Ok(game.world_mut().view())
    }

    /// Plays an input replay in the local game, from its start, until
    /// [`close_replay`](Self::close_replay). The frames and the waiting inputs are forgotten.
    ///
    /// # Errors
    /// As [`check_editable`](Self::check_editable) and [`Player::new`], and while recording. The
    /// game is then as it was.
    pub fn open_replay(&mut self, replay: Replay) -> Result<(), SessionError> {
        self.check_editable()?;
        if self.recorder.is_some() {
            return Err(SessionError::AlreadyRecording);
        }
        if replay.kind() != ReplayKind::Inputs {
            return Err(SessionError::StateReplay);
        }
        let game = self.source.local()?;
        // The player checks its first state only once it has loaded it.
        let before = game.world().clone();
        let into_player =
            Player::prepare(replay, game).inspect_err(|_| *game.world_mut() = before)?;
        self.source.replace_with(|source| match source {
            Source::Local(game) => Source::Replay(Box::new(into_player(game))),
            other => other,
        });
        self.forget_past();
        Ok(())
    }

    /// Goes on as a local game from the tick that the replay shows, with the game's own content. If
    /// the replay was running backwards, the game runs forwards at normal speed.
    ///
    /// # Errors
    /// If no replay is open. If the state shown cannot be loaded with that content, the replay is
    /// closed all the same.
    pub fn close_replay(&mut self) -> Result<(), SessionError> {
        let Source::Replay(player) = &mut self.source else {
            return Err(SessionError::NotReplaying);
        };
        let restored = player.restore_content();
        self.source.replace_with(|source| match source {
            Source::Replay(player) => Source::Local(player.into_game()),
            other => other,
        });
        self.forget_past();
        self.timeline.is_edited = true;
        if self.speed < 0.0 {
            self.speed = 1.0;
        }
        Ok(restored?)
    }

    fn forget_past(&mut self) {
        let world = self.source.game().world();
        self.timeline.clear();
        self.inputs.clear();
        self.observer.jumped(world);
        (self.clock, self.is_reversing) = (FixedStep::new(world.time().rate()), false);
    }
}
