//! What the window adds to a fight on this machine: the other players, a frontier's chunks, and the
//! replay of a win.

use std::time::Duration;

use retick::Tick;
use retick_battle::data::TimeScale;
use retick_battle::{Battle, BattleState, ScriptedPlayers, Setup};
use retick_rewind::{
    Action, History, Hooks, NextTick, Pace, PlayState, Player, PlayerId, Recording, Replay,
    Rewinder, Session, SessionBuilder,
};
use tempfile::TempPath;

use super::journal::Journal;
use crate::failure::Failure;
use crate::fight::{Store, Stream};

const ME: PlayerId = PlayerId(0);
/// How far back the timeline and the rewind key reach, unless their rings are full sooner.
const SPAN: Duration = Duration::from_secs(30);
const RING_BUDGET: usize = 384 << 20;
const FRAME_BUDGET: Duration = Duration::from_millis(25);

pub(super) struct Local {
    /// They play every seat but the first.
    others: ScriptedPlayers,
    stream: Option<Stream>,
    recording: Option<WinRecording>,
    pub(super) journal: Journal,
}

/// The recording of a fight in which time follows the player, to replay its win.
struct WinRecording {
    file: TempPath,
    setup: Setup,
    won_at: Option<Tick>,
}

impl Hooks<Battle> for Local {
    type Error = Failure;

    fn before_step(&mut self, next: NextTick<'_, Battle>) -> Result<(), Failure> {
        self.journal.note(next.game, next.inputs);
        let mut scripted = self.others.inputs(next.game);
        scripted.retain(|input| input.player != ME || !matches!(input.action, Action::Play(_)));
        next.inputs.splice(..0, scripted);
        if let Some(stream) = &mut self.stream {
            next.inputs.extend(stream.inputs(next.game, next.horizon)?);
        }
        Ok(())
    }
}

impl Local {
    pub(super) fn start(
        setup: &Setup,
        threads: usize,
        store: &Store,
    ) -> Result<(Session<Battle>, Self), Failure> {
        let mut battle = setup.clone().start()?;
        battle.schedule_mut().set_threads(threads)?;
        let stream = store.serve(&mut battle)?;
        let (others, journal) = (ScriptedPlayers::new(&battle), Journal::new(&battle));
        let mut local = Self { others, stream, recording: None, journal };
        let frames = SPAN.as_secs() as usize * battle.scenario().tick_rate as usize + 1;
        let mut session = SessionBuilder::new()
            .player(ME)
            .history(History::new(frames).with_budget(RING_BUDGET))
            .rewinder(Rewinder::new().with_span(SPAN).with_budget(RING_BUDGET))
            .frame_budget(FRAME_BUDGET)
            .start(battle)?;
        if matches!(session.game().scenario().time_scale, TimeScale::Player { .. }) {
            let file = tempfile::Builder::new().prefix("retick-").tempfile()?.into_temp_path();
            session.start_recording(&file, Recording::inputs())?;
            local.recording = Some(WinRecording { file, setup: setup.clone(), won_at: None });
        }
        Ok((session, local))
    }

    /// What has gone wrong since the last call. None of it stops the fight.
    pub(super) fn warnings(&mut self, session: &Session<Battle>) -> Vec<String> {
        let mut warnings = self.stream.as_mut().map(Stream::problems).unwrap_or_default();
        if let Some(stopped) = session.recording_stopped()
            && self.recording.take().is_some()
        {
            warnings.push(format!("A win will not be replayed: {stopped}"));
        }
        warnings
    }

    /// A second after the win, its replay and that replay's file.
    pub(super) fn replay_of_win(
        &mut self,
        session: &mut Session<Battle>,
    ) -> Result<Option<(Player<Battle>, TempPath)>, Failure> {
        let (battle, tick) = (session.game(), session.tick());
        let has_won =
            battle.state() == BattleState::Won && session.play_state() == PlayState::Playing;
        let is_due = |recording: &mut WinRecording| {
            recording.won_at = has_won.then(|| recording.won_at.unwrap_or(tick));
            recording
                .won_at
                .is_some_and(|won| tick.0 - won.0.min(tick.0) >= battle.scenario().tick_rate.into())
        };
        let Some(WinRecording { file, setup, .. }) = self.recording.take_if(is_due) else {
            return Ok(None);
        };
        session.finish_recording()?;
        self.close(session)?;
        let mut player = Player::new(Replay::open(&file)?, setup.start()?)?;
        player.set_pace(Pace::GameTime);
        Ok(Some((player, file)))
    }

    /// Leaves the world on a tick that was really played, and stores it if it is kept.
    pub(super) fn close(&mut self, session: &mut Session<Battle>) -> Result<(), Failure> {
        session.stop_rewind()?;
        let Some(stream) = &mut self.stream else { return Ok(()) };
        // The fight may yet go on, but not back before this commit, even one that failed midway.
        session.reset(|battle| Ok::<_, Failure>(stream.commit(battle)))?
    }
}
