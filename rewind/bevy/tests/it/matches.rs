//! A match in which the test says when each tick's inputs arrive.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use bevy_time::{Time, Virtual};
use retick::{FixedStep, Tick};
use retick_bevy::{Mirror, RetickPlugin};
use retick_rewind::{
    Action, Advance, Delivery, Input, MatchClient, Observer, PlayerId, ReplayError, Rollback,
    RollbackError, Session, View, Worlds,
};

use crate::race::*;

struct Wire {
    rollback: Rollback<Race>,
    clock: FixedStep,
}

fn inputs(moves: &[Move]) -> Vec<Input<Move>> {
    moves.iter().map(|it| Input { player: PlayerId(0), action: Action::Play(it.clone()) }).collect()
}

impl MatchClient<Race> for Wire {
    fn game(&self) -> &Race {
        self.rollback.game()
    }

    fn worlds(&self) -> Worlds<'_, Race> {
        self.rollback.worlds()
    }

    fn set_view(&mut self, view: Option<View>) {
        self.rollback.set_view(view);
    }

    fn player(&self) -> Option<PlayerId> {
        Some(PlayerId(0))
    }

    fn send(&mut self, input: Move) -> Result<(), Box<dyn Error + Send + Sync>> {
        Ok(self.rollback.predict(self.rollback.tick(), inputs(&[input]))?)
    }

    fn advance(&mut self, elapsed: Duration) -> Result<Advance, RollbackError> {
        let due = self.clock.advance(elapsed);
        self.rollback.advance(Tick(self.rollback.tick().0 + u64::from(due)), due)
    }

    fn fraction(&self) -> f32 {
        self.clock.fraction()
    }

    fn observer(&self) -> &Observer {
        self.rollback.observer()
    }

    fn observer_mut(&mut self) -> &mut Observer {
        self.rollback.observer_mut()
    }

    fn start_recording(
        &mut self,
        _: &Path,
        _: &str,
        _: Option<Duration>,
    ) -> Result<(), ReplayError> {
        unreachable!("no test records")
    }

    fn is_recording(&self) -> bool {
        false
    }

    fn finish_recording(&mut self) -> Result<(), ReplayError> {
        unreachable!("no test records")
    }
}

fn join(plugin: RetickPlugin<Race>) -> Host {
    let wire = Wire { rollback: Rollback::new(Race::new(), 200), clock: FixedStep::new(60) };
    Host::new(plugin, Session::from_match(wire))
}

/// Gives the final inputs of the first tick that has none, and a frame in which to roll back.
fn confirm(host: &mut Host, moves: &[Move]) {
    host.session().client_mut::<Wire>().unwrap().rollback.confirm(inputs(moves));
    host.frame(Duration::ZERO);
}

/// A car that is seen to stand at 0, four ticks ahead of what is confirmed.
fn parked(plugin: RetickPlugin<Race>) -> Host {
    let mut host = join(plugin.half_life(TICK * 3));
    confirm(&mut host, &[Move::Speed(0.0)]);
    host.frame(TICK * 5);
    host
}

#[test]
fn a_corrected_mirror_stays_where_it_was_seen_and_glides_to_its_place() {
    let mut host = parked(plugin(Delivery::Predicted));
    confirm(&mut host, &[Move::Leap(8.0), Move::Turn(1.0)]);
    for (place, angle) in [(0.0, 0.0), (4.0, 0.5), (6.0, 0.75)] {
        host.assert_car_at(place);
        host.assert_car_faces(angle);
        host.frame(TICK * 3);
    }
    (0..10).for_each(|_| host.frame(TICK * 3));
    assert_eq!(host.transform().translation.x, 8.0);
}

#[test]
fn a_second_correction_makes_no_jump_either() {
    let mut host = parked(plugin(Delivery::Predicted));
    confirm(&mut host, &[Move::Leap(8.0)]);
    host.frame(TICK * 3);
    confirm(&mut host, &[Move::Leap(-4.0)]);
    host.assert_car_at(4.0);
    host.frame(TICK * 3);
    host.assert_car_at(0.0);
}

#[test]
fn a_correction_shows_at_once_past_the_snap_distance_or_with_no_half_life() {
    let mut host = parked(plugin(Delivery::Predicted).snap_distance(5.0));
    confirm(&mut host, &[Move::Leap(8.0)]);
    host.assert_car_at(8.0);

    let mut host = join(plugin(Delivery::Predicted).half_life(Duration::ZERO));
    host.frame(TICK * 5);
    confirm(&mut host, &[Move::Speed(0.0)]);
    host.assert_car_at(0.0);
}

#[test]
fn a_mirror_outlives_a_rollback_unless_its_id_went_to_something_else() {
    let mut host = join(plugin(Delivery::Predicted));
    host.frame(TICK);
    host.send(Move::Cone(50.0));
    host.frame(TICK * 3);
    let seen = host.mirrors();
    confirm(&mut host, &[Move::Honk(1)]);
    assert_eq!(host.mirrors(), seen);

    confirm(&mut host, &[Move::Cone(70.0)]);
    let [car, cone] = host.mirrors()[..] else { panic!("there are not two mirrors") };
    assert_eq!((car, cone.1), (seen[0], 70.0));
    assert_ne!(cone.0, seen[1].0);
}

#[test]
fn under_near_prediction_the_far_are_mirrored_too_and_a_mirror_follows_a_new_id() {
    let mut host = join(plugin(Delivery::Predicted));
    host.session().set_view(Some(View::rect([-100.0, 0.0], [100.0, 0.0])));
    host.frame(TICK);
    host.send(Move::Cone(50.0));
    host.frame(TICK * 3);
    let cone = host.mirrors()[1].0;
    let id = |host: &Host| host.0.world().get::<Mirror>(cone).unwrap().entity();
    let predicted = id(&host);

    confirm(&mut host, &[Move::Cone(500.0)]);
    host.frame(TICK);
    assert!(host.session().is_near());
    let [_, near, far] = host.mirrors()[..] else { panic!("there are not three mirrors") };
    assert_eq!((near, far.1), ((cone, 50.0), 500.0));
    assert_ne!(id(&host), predicted);
}

/// Predicts horns 1 and 2, rolls back over them, and then confirms 1 and 3. It returns what had been
/// heard before those two were confirmed.
fn honk(host: &mut Host) -> Vec<u32> {
    host.frame(TICK);
    for pitch in [1, 2] {
        host.send(Move::Honk(pitch));
        host.frame(TICK);
    }
    confirm(host, &[Move::Speed(2.0)]);
    let early = host.heard().horns.clone();
    confirm(host, &[Move::Honk(1)]);
    confirm(host, &[Move::Honk(3)]);
    early
}

#[test]
fn a_predicted_event_is_read_once_and_withdrawn_if_it_did_not_happen() {
    let mut host = join(plugin(Delivery::Predicted));
    assert_eq!(honk(&mut host), [1, 2]);
    assert_eq!(host.heard().horns, [1, 2, 3]);
    assert_eq!(host.heard().withdrawn, [2]);
}

#[test]
fn a_confirmed_event_waits_for_its_tick_to_be_final() {
    let mut host = join(plugin(Delivery::Confirmed));
    assert!(honk(&mut host).is_empty());
    assert_eq!(host.heard().horns, [1, 3]);
    assert!(host.heard().withdrawn.is_empty());
}

#[test]
fn a_match_goes_on_while_bevys_virtual_time_is_paused() {
    let mut host = join(plugin(Delivery::Predicted));
    host.0.world_mut().resource_mut::<Time<Virtual>>().pause();
    host.frame(TICK * 3);
    assert_eq!(host.session().tick(), Tick(3));
}
