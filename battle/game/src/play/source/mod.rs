//! The session that the window shows, with what the window adds to a local fight, a replay or a match.

mod journal;
mod local;
mod outlook;

use std::time::Duration;

use retick::{Entity, Tick};
use retick_battle::crowd::Position;
use retick_battle::data::TeamId;
use retick_battle::{Battle, BattleEvent, BattleState, Command, Facing, Rulebook, Setup, UnitView};
use retick_net::ClientState;
use retick_rewind::{Delivery, HistoryStats, Pace, Player, PlayerId, Session, SessionError};
use tempfile::TempPath;

pub(super) use self::journal::Journal;
use self::local::Local;
use self::outlook::Outlook;
use super::feedback::Feedback;
use crate::failure::Failure;
use crate::fight::Store;
use crate::online::{self, Seat};
use crate::scene::{Pose, Sight, View};

const SPEEDS: [f32; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
const LOCAL_REWIND_SPEED: f32 = 1.5;
/// A frame of a replay that took longer counts for this long, so that a heavy replay slows down.
const LONGEST_FRAME: Duration = Duration::from_millis(100);
/// A longer move in one tick is a jump, such as through a portal, and is not drawn on its way.
const LONGEST_STRIDE: f32 = 6.0;

/// What the player asks of the fight, other than its hero's commands.
pub(super) enum Request {
    TogglePause,
    /// Pauses at a tick of the span, or plays the one tick after it.
    Seek(u64),
    /// Plays faster or slower, by so many of the [`SPEEDS`].
    Speed(isize),
    /// Switches a system on or off.
    Switch(String, bool),
}

enum Mode {
    Local(Box<Local>),
    Replay {
        /// Whether the viewer has been told that it is not exact.
        has_warned: bool,
        /// The file, if it is to be deleted afterwards.
        _file: Option<TempPath>,
    },
    Match {
        seat: Seat,
        has_ended: bool,
        outlook: Outlook,
    },
}

pub(super) struct Source {
    pub(super) session: Session<Battle>,
    /// How fast it plays forwards.
    pub(super) speed: f32,
    mode: Mode,
}

impl Source {
    fn new(mut session: Session<Battle>, mode: Mode) -> Self {
        session.watch::<BattleEvent>(Delivery::Predicted);
        session.interpolate::<Position>();
        session.interpolate::<Facing>();
        Self { session, speed: 1.0, mode }
    }

    pub(super) fn local(setup: &Setup, threads: usize, store: &Store) -> Result<Self, Failure> {
        let (session, local) = Local::start(setup, threads, store)?;
        Ok(Self::new(session, Mode::Local(Box::new(local))))
    }

    pub(super) fn replay(player: Player<Battle>, file: Option<TempPath>) -> Self {
        Self::new(Session::from_replay(player), Mode::Replay { has_warned: false, _file: file })
    }

    pub(super) fn online(session: Session<Battle>, seat: Seat) -> Self {
        Self::new(session, Mode::Match { seat, has_ended: false, outlook: Outlook::default() })
    }

    /// The whole fight. In a large match it is some ticks behind what is on the screen.
    pub(super) fn battle(&self) -> &Battle {
        self.session.game()
    }

    /// The fight as it is drawn. In a large match it has only what is on the screen or near it, and
    /// in a huge one perhaps only [a part](Self::predicts_part_of) of that.
    pub(super) fn shown(&self) -> &Battle {
        self.session.predicted_game()
    }

    /// Has a large match predict what is on the screen. It does so at once, so that a camera which has
    /// jumped never shows the confirmed fight for a frame.
    pub(super) fn look_at(&mut self, screen: View, feedback: &mut Feedback) -> Result<(), Failure> {
        let Mode::Match { outlook, .. } = &mut self.mode else { return Ok(()) };
        let next = outlook.following(screen, self.session.game());
        if std::mem::replace(outlook, next) == next {
            return Ok(());
        }
        self.session.set_view(next.view());
        self.advance(Duration::ZERO, false, feedback)
    }

    /// Whether some of the screen lies beyond the prediction, and is drawn from the whole fight.
    pub(super) fn predicts_part_of(&self, screen: View) -> bool {
        matches!(self.mode, Mode::Match { outlook, .. } if outlook.leaves_out_part_of(screen))
    }

    /// The player whose hero the view follows.
    pub(super) fn player(&self) -> Option<PlayerId> {
        match self.mode {
            Mode::Replay { .. } => self.battle().players().next().map(|player| player.id()),
            _ => self.session.local_player(),
        }
    }

    pub(super) fn hero(&self) -> Option<UnitView<'_>> {
        self.shown().hero(self.player()?)
    }

    /// The player's team. One who watches a replay or a match has none.
    fn team(&self) -> Option<TeamId> {
        let player = self.player().filter(|_| !matches!(self.mode, Mode::Replay { .. }))?;
        self.battle().scenario().team_of(player)
    }

    /// The player, if it has an army and no hero.
    pub(super) fn commander(&self) -> Option<PlayerId> {
        let battle = self.battle();
        let player = self.team().and(self.player())?;
        (battle.scenario().players.seats.is_empty() && battle.player(player).is_some())
            .then_some(player)
    }

    pub(super) fn sight(&self) -> Sight<'_> {
        Sight::new(self.shown(), self.team())
    }

    /// As [`sight`](Self::sight), of the whole fight.
    pub(super) fn whole_sight(&self) -> Sight<'_> {
        Sight::new(self.battle(), self.team())
    }

    /// How the fight stands for the player. Its outcome is the first player's, so a commander on the
    /// other side wins by its loss.
    pub(super) fn state(&self) -> BattleState {
        let battle = self.battle();
        let teams = self.commander().and(self.team()).zip(battle.scenario().team_of(PlayerId(0)));
        let book = battle.world().constant::<Rulebook>();
        let is_against =
            teams.zip(book).is_some_and(|((a, b), it)| !it.alliances().are_allied(a, b));
        match battle.state() {
            BattleState::Won if is_against => BattleState::Lost,
            BattleState::Lost if is_against => BattleState::Won,
            state => state,
        }
    }

    /// Whether the player's commands count.
    pub(super) fn is_playable(&self) -> bool {
        match self.mode {
            Mode::Local(_) => true,
            Mode::Replay { .. } => false,
            Mode::Match { has_ended, .. } => self.hero().is_some() && !has_ended,
        }
    }

    /// Where to draw what stands at `now` in this tick.
    pub(super) fn pose(&self, entity: Entity, now: Pose, share: f32) -> Pose {
        match (self.session.between::<Position>(entity), self.session.between::<Facing>(entity)) {
            (Some((at, _)), Some((facing, _))) if at.0.distance(now.at) < LONGEST_STRIDE => Pose {
                at: at.0.lerp(now.at, share),
                facing: facing.0.lerp(now.facing, share).normalize_or(now.facing),
            },
            _ => now,
        }
    }

    /// Lets a frame's time pass: backwards, while the player holds the key for it.
    pub(super) fn advance(
        &mut self,
        elapsed: Duration,
        back: bool,
        feedback: &mut Feedback,
    ) -> Result<(), Failure> {
        let rewind_speed = if let Mode::Local(_) = self.mode { LOCAL_REWIND_SPEED } else { 1.0 };
        report_refusal(
            self.session.set_speed(if back { -rewind_speed } else { self.speed }),
            feedback,
        )?;
        let played = match &mut self.mode {
            Mode::Local(local) => self.session.advance_with(elapsed, &mut **local)?,
            Mode::Replay { .. } => self.session.advance(elapsed.min(LONGEST_FRAME))?,
            Mode::Match { .. } => self.session.advance(elapsed)?,
        };
        self.collect(played, feedback)
    }

    /// Tells the player what has happened, in the fight and around it.
    fn collect(&mut self, played: u32, feedback: &mut Feedback) -> Result<(), Failure> {
        let (me, session) = (self.player(), &mut self.session);
        feedback.collect(session, played, me);
        let toasts = &mut feedback.toasts;
        match &mut self.mode {
            Mode::Local(local) => {
                local.warnings(session).into_iter().for_each(|it| toasts.show(it))
            }
            Mode::Replay { has_warned, .. } => {
                if !*has_warned
                    && let Some(divergence) = session.replay().and_then(Player::divergence)
                {
                    *has_warned = true;
                    toasts.show(divergence.to_string());
                }
            }
            Mode::Match { has_ended, .. } => {
                online::messages(session).for_each(|it| toasts.show(it));
                if let ClientState::Closed(reason) = online::client(session).state()
                    && !std::mem::replace(has_ended, true)
                {
                    return Err(Failure::Failed(format!("the match ended: {reason}")));
                }
            }
        }
        Ok(())
    }

    pub(super) fn apply(
        &mut self,
        request: Request,
        feedback: &mut Feedback,
    ) -> Result<(), Failure> {
        let session = &mut self.session;
        if let Mode::Match { .. } = self.mode {
            return report_refusal(session.check_editable(), feedback);
        }
        session.stop_rewind()?;
        match (request, session.replay().map(Player::replay)) {
            (Request::TogglePause, Some(replay)) if session.tick() == replay.end() => {
                session.seek(replay.start())?;
                session.set_paused(false)?;
            }
            (Request::TogglePause, _) => session.set_paused(!session.is_paused())?,
            (Request::Speed(steps), _) => {
                let now = SPEEDS.partition_point(|&speed| speed < self.speed);
                self.speed = SPEEDS[now.saturating_add_signed(steps).min(SPEEDS.len() - 1)];
            }
            (Request::Seek(tick), _) => self.seek(Tick(tick), feedback)?,
            (Request::Switch(..), Some(_)) => {
                feedback.toasts.show("A replay keeps the rules that it was made under");
            }
            (Request::Switch(system, true), _) => {
                session.game_mut()?.schedule_mut().enable(&system)?
            }
            (Request::Switch(system, false), _) => {
                session.game_mut()?.schedule_mut().disable(&system)?
            }
        }
        Ok(())
    }

    fn seek(&mut self, tick: Tick, feedback: &mut Feedback) -> Result<(), Failure> {
        let session = &mut self.session;
        session.set_paused(true)?;
        let is_next = tick.0 == session.tick().0 + 1;
        let is_held = session.span().is_some_and(|span| span.contains(&tick));
        let stepped = match &mut self.mode {
            Mode::Local(local) if is_next && !is_held => session.step_with(&mut **local)?,
            Mode::Replay { .. } if is_next => session.step()?,
            _ if is_held => session.seek(tick).map(|()| false)?,
            _ => false,
        };
        self.collect(stepped.into(), feedback)
    }

    /// What the player has done up to the tick shown, if the fight is played on this machine.
    pub(super) fn journal(&self) -> Option<Journal> {
        let Mode::Local(local) = &self.mode else { return None };
        let mut journal = local.journal.clone();
        journal.note(self.battle(), &[]);
        Some(journal)
    }

    /// Does what was done at this tick of another fight and, if asked to, plays the tick.
    pub(super) fn repeat(
        &mut self,
        journal: &Journal,
        steps: bool,
        feedback: &mut Feedback,
    ) -> Result<(), Failure> {
        journal.repeat(&mut self.session)?;
        if steps { self.seek(Tick(self.session.tick().0 + 1), feedback) } else { Ok(()) }
    }

    /// Sends one of the player's commands.
    pub(super) fn send(
        &mut self,
        command: Command,
        feedback: &mut Feedback,
    ) -> Result<(), Failure> {
        report_refusal(self.session.send(command), feedback)
    }

    /// What sets it apart from a plain fight, in a few words.
    pub(super) fn status(&self) -> Option<String> {
        if let Mode::Match { seat, .. } = &self.mode {
            return Some(format!("room {}: {}", seat.room, connection(&self.session)));
        }
        let scale = self.session.world().time().scale();
        match self.session.replay().map(|player| (player.is_exact(), player.pace())) {
            Some((false, _)) => Some("replay, not exact".to_owned()),
            Some((true, Pace::GameTime)) => Some("replay at full speed".to_owned()),
            Some(_) => Some("replay".to_owned()),
            None => (scale != 1.0).then(|| format!("time ×{scale:.2}")),
        }
    }

    /// Its rings, by name.
    pub(super) fn rings(&self) -> Vec<(&'static str, HistoryStats)> {
        let timeline = self.session.history().map(|it| ("Timeline", it.stats()));
        let rewind = self.session.rewinder().map(|it| ("Rewind", it.history().stats()));
        timeline.into_iter().chain(rewind).collect()
    }

    /// The replay of a win, once that is due to be shown in the fight's place.
    pub(super) fn sequel(&mut self) -> Result<Option<Self>, Failure> {
        let Mode::Local(local) = &mut self.mode else { return Ok(None) };
        let replay = local.replay_of_win(&mut self.session)?;
        Ok(replay.map(|(player, file)| Self::replay(player, Some(file))))
    }

    /// Ends what must not be just dropped.
    pub(super) fn close(&mut self) -> Result<(), Failure> {
        match &mut self.mode {
            Mode::Local(local) => local.close(&mut self.session),
            Mode::Replay { .. } => Ok(()),
            Mode::Match { seat, .. } => seat.leave(&mut self.session),
        }
    }
}

/// What a replay or a match does not allow is no failure, and only gets a toast.
fn report_refusal(
    result: Result<(), SessionError>,
    feedback: &mut Feedback,
) -> Result<(), Failure> {
    feedback.toasts.show(match result {
        Err(refusal @ (SessionError::InMatch | SessionError::Rewinding)) => {
            format!("Refused: {refusal}")
        }
        Err(SessionError::Replaying) => "This is a replay".to_owned(),
        Err(SessionError::NotSent(cause)) => format!("Not sent: {cause}"),
        other => return Ok(other?),
    });
    Ok(())
}

fn connection(session: &Session<Battle>) -> String {
    let client = online::client(session);
    let stats = client.stats();
    match client.state() {
        ClientState::Playing => format!(
            "ping {} ms, input delay {}, rollbacks {}",
            stats.ping.as_millis(),
            stats.input_delay,
            stats.rollback.rollbacks
        ),
        ClientState::Waiting => "waiting for the others".to_owned(),
        ClientState::Loading => "catching up".to_owned(),
        ClientState::Closed(_) => "ended".to_owned(),
        _ => "connecting".to_owned(),
    }
}
