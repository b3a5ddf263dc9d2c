//! A match with other players, in which time cannot be touched.

use std::ops::RangeInclusive;
use std::time::Duration;

use retick_battle::{Battle, BattleEvent, Command};
use retick_net::{ClientState, MatchRefusal};
use retick_rewind::{Delivery, PlayerId};

use super::{Flow, Request, Source};
use crate::failure::Failure;
use crate::online::{Online, news};
use crate::play::traces::Traces;

pub(in crate::play) struct Match(Online);

impl Match {
    pub(in crate::play) fn new(mut online: Online) -> Self {
        online.client.watch::<BattleEvent>(Delivery::Predicted);
        Self(online)
    }

    fn has_ended(&self) -> bool {
        matches!(self.0.client.state(), ClientState::Closed(_))
    }
}

fn refuse(traces: &mut Traces) {
    traces.news.tell(format!("Refused: {}", MatchRefusal::Edit));
}

impl Source for Match {
    fn battle(&self) -> &Battle {
        self.0.client.game()
    }

    fn player(&self) -> Option<PlayerId> {
        self.0.client.player()
    }

    fn advance(&mut self, _: Duration, back: bool, traces: &mut Traces) -> Result<(), Failure> {
        if back {
            refuse(traces);
        }
        let before = self.battle().world().tick();
        let was_open = !self.has_ended();
        self.0.update()?;
        let client = &mut self.0.client;
        let notices: Vec<_> = client.drain_events::<BattleEvent>().collect();
        let world = client.game().world();
        if world.tick() != before {
            traces.poses.note(world);
        }
        if world.tick() < before {
            traces.marks.forget_from(world.tick());
        }
        for notice in notices.iter().filter(|notice| !notice.withdrawn) {
            traces.event(world, client.player(), &notice.event);
        }
        for text in client.drain_client_events().filter_map(|event| news(&event)) {
            traces.news.tell(text);
        }
        match client.state() {
            ClientState::Closed(reason) if was_open => {
                Err(Failure::Failed(format!("the match ended: {reason}")))
            }
            _ => Ok(()),
        }
    }

    fn grant(&mut self, _: Request, traces: &mut Traces) -> Result<(), Failure> {
        refuse(traces);
        Ok(())
    }

    fn send(&mut self, command: Command, traces: &mut Traces) {
        if let Err(error) = self.0.client.send(&command) {
            traces.news.tell(format!("Not sent: {error}"));
        }
    }

    fn is_playable(&self) -> bool {
        self.hero().is_some() && !self.has_ended()
    }

    fn flow(&self) -> Flow {
        Flow::Forwards
    }

    fn fraction(&self) -> f32 {
        self.0.client.fraction()
    }

    fn span(&self) -> Option<RangeInclusive<u64>> {
        None
    }

    fn status(&self) -> Option<String> {
        let stats = self.0.client.stats();
        let state = match self.0.client.state() {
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
        };
        Some(format!("room {}: {state}", self.0.room))
    }

    fn close(&mut self) -> Result<(), Failure> {
        self.0.leave();
        Ok(())
    }
}
