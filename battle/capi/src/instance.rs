//! All that stands behind the handle of a battle.

use std::collections::VecDeque;
use std::ffi::CString;
use std::sync::{Arc, RwLock};
use std::time::Duration;

use retick_battle::{Battle, BattleEvent, Command, LandServer, Provenance, ScriptedPlayers};
use retick_net::ClientEvent;
use retick_rewind::{
    Action, Delivery, Hooks, Input, MatchClient, NextTick, Notice, PlayerId, Session, SessionError,
};
use retick_streaming::{Layered, Memory, Provider, Streamer};

use crate::catalog::Catalog;
use crate::index::HostIndex;
use crate::status::{Failure, Outcome, RETICK_ERROR_BROKEN, RETICK_ERROR_STATE};
use crate::threads::Threads;

/// What the host has yet to hear of a match.
#[derive(Default)]
pub(crate) struct News {
    pub(crate) events: VecDeque<ClientEvent>,
    /// Between peers a desync lasts, and is told once.
    pub(crate) has_told_desync: bool,
}

pub(crate) struct Instance {
    pub(crate) session: Session<Battle>,
    /// See `RETICK_CONFIG_AUTOMATIC`.
    pub(crate) is_automatic: bool,
    pub(crate) land: Option<LandServer>,
    /// What the battle was made from, for `retick replay`.
    pub(crate) provenance: Provenance,
    /// Systems share it. It is written only between steps.
    pub(crate) catalog: Arc<RwLock<Catalog>>,
    /// The events of the last step or advance, once the session collects them. A host that only
    /// steps reads the world's own, and pays for no copy.
    pub(crate) notices: Option<Vec<Notice<BattleEvent>>>,
    /// How many of those events the host has taken.
    pub(crate) events_taken: usize,
    /// Whether the session keeps the poses of the tick before, which it does for a mirror.
    pub(crate) is_interpolating: bool,
    pub(crate) news: News,
    pub(crate) script: Option<ScriptedPlayers>,
    pub(crate) index: HostIndex,
    /// The last bytes that were handed out.
    pub(crate) save: Vec<u8>,
    pub(crate) packet: Vec<u8>,
    pub(crate) warnings: CString,
    /// The last warnings of a load that were handed out.
    pub(crate) load_warnings: CString,
    /// Last, so that all that keeps the threads alive is dropped before they are waited for.
    pub(crate) threads: Threads,
}

/// Adds a frontier's chunks to each tick.
struct Land<'a>(Option<&'a mut LandServer>);

impl Hooks<Battle> for Land<'_> {
    type Error = Failure;

    fn before_step(&mut self, next: NextTick<'_, Battle>) -> Outcome {
        if let Some(land) = &mut self.0 {
            next.inputs.extend(land.inputs(next.game, next.horizon)?);
        }
        Ok(())
    }
}

impl Instance {
    /// The battle, to be changed.
    pub(crate) fn edit(&mut self) -> Outcome<&mut Battle> {
        let battle = self.session.game_mut()?;
        self.index.outdate();
        Ok(battle)
    }

    pub(crate) fn is_in_match(&self) -> bool {
        matches!(self.session.check_editable(), Err(SessionError::InMatch))
    }

    /// Notes that the world has jumped to another tick, whose events are not news.
    pub(crate) fn jumped(&mut self) {
        self.events_taken = usize::MAX;
        self.index.reset();
    }

    pub(crate) fn send(&mut self, player: PlayerId, action: Action<Command>) -> Outcome {
        Ok(match action {
            Action::Play(command) if self.is_in_match() => self.session.send(command),
            action => self.session.push_input(Input { player, action }),
        }?)
    }

    pub(crate) fn step(&mut self) -> Outcome {
        match self.session.replay() {
            Some(player) if player.tick() >= player.replay().end() => {
                return Err(Failure::new(RETICK_ERROR_STATE, "the replay is at its end"));
            }
            Some(_) => {}
            None => self.session.check_editable()?,
        }
        // A failure stops the session's clock, which a host that steps does not use.
        let was_paused = self.session.is_paused();
        let stepped = self.play(|session, land| session.step_with(land).map(drop));
        self.session.set_paused(was_paused)?;
        stepped
    }

    /// Gives how many new ticks were played.
    pub(crate) fn advance(&mut self, elapsed: Duration) -> Outcome<u32> {
        self.watch(Delivery::Confirmed);
        self.play(|session, land| session.advance_with(elapsed, land))
    }

    fn watch(&mut self, delivery: Delivery) {
        self.session.watch::<BattleEvent>(delivery);
        self.notices.get_or_insert_default();
    }

    fn play<T>(
        &mut self,
        play: impl FnOnce(&mut Session<Battle>, &mut Land<'_>) -> Outcome<T>,
    ) -> Outcome<T> {
        let lacks_land = self.land.is_none() && self.session.game().scenario().frontier.is_some();
        if self.is_automatic && lacks_land && self.session.check_editable().is_ok() {
            self.serve(Memory::new(), false)?;
        }
        self.jumped();
        let played = play(&mut self.session, &mut Land(self.land.as_mut()));
        if let Some(notices) = &mut self.notices {
            notices.clear();
            notices.extend(self.session.drain_events());
        }
        // A failed step's own events are half of a tick's, but those of the ticks before it stand.
        if played.is_ok() || self.notices.is_some() {
            self.events_taken = 0;
        }
        played
    }

    /// Serves a frontier from `store`. If that holds a world, the battle becomes that world.
    pub(crate) fn serve(&mut self, store: impl Provider, is_kept: bool) -> Outcome {
        let generator = self.session.game().generator();
        let land = Layered::new(store, generator.ok_or_else(no_frontier)?);
        let open = |battle: &mut Battle| Outcome::Ok(Streamer::open(battle.world_mut(), land)?);
        // Only a world that is kept can replace the present one, and with it the past.
        let streamer = match is_kept {
            true => self.session.reset(open)?,
            false => open(self.session.game_mut()?)?,
        };
        self.land = Some(LandServer::new(streamer, is_kept));
        self.jumped();
        Ok(())
    }

    /// Stores a kept world as it stands. Nothing can go back before that, so the past is forgotten.
    pub(crate) fn commit(&mut self) -> Outcome {
        let Some(land) = self.land.as_mut().filter(|land| land.is_kept()) else { return Ok(()) };
        self.session.reset(|battle| Ok(land.commit(battle)?))
    }

    /// Does what must be done before the battle is dropped. Nobody is left to hear of a failure.
    pub(crate) fn close(&mut self) {
        if self.land.is_some() {
            _ = self.session.stop_rewind();
            _ = self.commit();
        }
    }

    pub(crate) fn enter_match<C: MatchClient<Battle>>(
        &mut self,
        delivery: Delivery,
        connect: impl FnOnce(Battle) -> C,
    ) -> Outcome {
        self.check_playable_in_match()?;
        self.session.enter_match(connect)?;
        self.is_interpolating = false;
        self.watch(delivery);
        self.jumped();
        Ok(())
    }

    pub(crate) fn check_playable_in_match(&self) -> Outcome {
        self.session.check_editable()?;
        let (battle, refusal) = (self.session.game(), retick_net::MatchRefusal::Streamed);
        if battle.world().is_broken() {
            let message = "a step failed; restore or load the battle before a match";
            return Err(Failure::new(RETICK_ERROR_BROKEN, message));
        }
        if battle.scenario().frontier.is_some() {
            return Err(Failure::new(RETICK_ERROR_STATE, refusal));
        }
        Ok(())
    }
}

pub(crate) fn no_frontier() -> Failure {
    Failure::new(RETICK_ERROR_STATE, "the scenario has no `[frontier]`, so it needs no stream")
}
