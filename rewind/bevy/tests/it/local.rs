//! A game on this machine.

use std::f32::consts::PI;

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{Time, Virtual};
use bevy_transform::components::Transform;
use retick::Tick;
use retick_bevy::{Mirror, SendInputs};
use retick_rewind::{
    Action, Delivery, Game, History, Hooks, Input, NextTick, PlayerId, Rewinder, Session,
    SessionBuilder, SessionError,
};

use crate::race::*;

fn host() -> Host {
    let builder = SessionBuilder::new().history(History::new(60)).rewinder(Rewinder::new());
    Host::new(plugin(Delivery::Predicted), builder.start(Race::new()).unwrap())
}

#[test]
fn the_game_is_the_same_at_any_frame_rate() {
    let mut alone = Race::new();
    (0..12).for_each(|_| alone.step(&[]).unwrap());
    for frames in [2, 12, 48] {
        let mut host = host();
        (0..frames).for_each(|_| host.frame(TICK * 12 / frames));
        assert_eq!(host.session().world().checksum(), alone.world().checksum());
    }
}

#[test]
fn a_mirror_moves_evenly_between_ticks() {
    let mut host = host();
    host.frame(TICK);
    for quarter in 1..=12 {
        host.frame(TICK / 4);
        host.assert_car_at(quarter as f32 / 4.0);
    }
}

#[test]
fn a_mirror_turns_the_shorter_way() {
    let mut host = host();
    host.send(Move::Turn(PI - 0.2));
    host.frame(TICK);
    host.send(Move::Turn(0.2 - PI));
    host.frame(TICK * 3 / 2);
    host.assert_car_faces(PI);
}

#[test]
fn scale_follows_its_component_or_is_left_to_the_app() {
    let mut plain = host();
    let mirror = plain.car().unwrap();
    plain.0.world_mut().get_mut::<Transform>(mirror).unwrap().scale = Vec3::splat(7.0);
    plain.frame(TICK * 3);
    assert_eq!(plain.transform().scale, Vec3::splat(7.0));

    let growing = plugin(Delivery::Predicted).scale(|place: &Place| Vec3::splat(place.0));
    let mut host = Host::new(growing, Session::new(Race::new()));
    host.frame(TICK * 5 / 2);
    assert!(host.transform().scale.abs_diff_eq(Vec3::splat(1.5), 1e-3));
}

#[test]
fn a_move_past_the_snap_distance_is_a_jump() {
    let snapping = plugin(Delivery::Predicted).snap_distance(5.0);
    let mut host = Host::new(snapping, Session::new(Race::new()));
    host.send(Move::Leap(99.0));
    host.frame(TICK * 3 / 2);
    host.assert_car_at(100.0);
    host.frame(TICK);
    host.assert_car_at(100.5);
}

#[test]
fn a_mirror_at_rest_is_not_marked_as_changed() {
    let mut host = host();
    host.send(Move::Speed(0.0));
    host.send(Move::Turn(0.7));
    host.send(Move::Leap(0.1));
    host.frame(TICK * 2);
    let mirror = host.car().unwrap();
    let changed =
        |host: &Host| host.0.world().entity(mirror).get_ref::<Transform>().unwrap().last_changed();
    let before = changed(&host);
    (0..9).for_each(|_| host.frame(TICK / 3));
    assert_eq!(changed(&host), before);
}

#[test]
fn mirrors_come_and_go_with_their_entities_in_both_directions_of_time() {
    let mut host = host();
    host.send(Move::Cone(50.0));
    host.frame(TICK);
    let car = host.car().unwrap();
    assert_eq!(host.mirrors().iter().map(|it| it.1.round()).collect::<Vec<_>>(), [0.0, 50.0]);

    let wheel = host.0.world_mut().spawn(ChildOf(car)).id();
    host.send(Move::Retire);
    host.frame(TICK);
    assert_eq!((host.car(), host.mirrors().len()), (None, 1));
    assert!(host.0.world().get_entity(wheel).is_err());

    host.session().seek(Tick(0)).unwrap();
    host.frame(TICK / 2);
    assert_eq!(host.mirrors(), [(host.car().unwrap(), 0.0)]);
}

#[test]
fn a_rewind_draws_the_mirror_going_back() {
    let mut host = host();
    (0..40).for_each(|_| host.frame(TICK));
    host.session().set_speed(-1.0).unwrap();
    let mut last = f32::INFINITY;
    for _ in 0..20 {
        host.frame(TICK);
        let drawn = host.transform().translation.x;
        assert!(drawn < last);
        last = drawn;
    }
    assert!((19.0..=21.0).contains(&last), "{last}");
}

#[test]
fn only_the_entities_that_pass_the_filter_are_mirrored() {
    let cars = plugin(Delivery::Predicted).only::<retick::With<Speed>>();
    let mut host = Host::new(cars, Session::new(Race::new()));
    host.send(Move::Cone(50.0));
    host.frame(TICK);
    assert_eq!(host.mirrors().iter().map(|it| it.0).collect::<Vec<_>>(), [host.car().unwrap()]);
}

#[test]
fn the_app_may_despawn_a_mirror() {
    let mut host = host();
    let mirror = host.car().unwrap();
    host.0.world_mut().despawn(mirror);
    host.frame(TICK);
    assert_eq!(host.mirrors(), []);
    host.send(Move::Retire);
    host.frame(TICK);
    assert_eq!(host.car(), None);
}

#[test]
fn an_observer_of_new_mirrors_can_read_the_session() {
    #[derive(Component)]
    struct Label(f32);

    let mut host = host();
    host.0.add_observer(
        |added: On<Add, Mirror>,
         mirrors: Query<&Mirror>,
         session: NonSend<Session<Race>>,
         mut commands: Commands| {
            let entity = mirrors.get(added.entity).unwrap().entity();
            let place = session.world().get::<Place>(entity).unwrap();
            commands.entity(added.entity).insert(Label(place.0));
        },
    );
    host.send(Move::Cone(50.0));
    host.frame(TICK);
    let cone = host.mirrors()[1].0;
    assert_eq!(host.0.world().get::<Label>(cone).unwrap().0, 50.0);
}

#[test]
fn an_input_enters_the_frame_in_which_it_is_sent() {
    let mut host = host();
    host.0.add_systems(SendInputs, |mut session: NonSendMut<Session<Race>>| {
        session.send(Move::Honk(1)).unwrap();
    });
    host.frame(TICK);
    assert_eq!(host.heard().horns, [1]);
}

/// Honks the number of each tick.
struct Honker;

impl Hooks<Race> for Honker {
    type Error = SessionError;

    fn before_step(&mut self, next: NextTick<'_, Race>) -> Result<(), SessionError> {
        let action = Action::Play(Move::Honk(next.game.world().tick().0 as u32));
        next.inputs.push(Input { player: PlayerId(1), action });
        Ok(())
    }
}

#[test]
fn each_ticks_event_is_read_once_in_long_frames_and_in_short_ones() {
    let hooked = plugin(Delivery::Predicted).hooks::<Honker>();
    let mut host = Host::new(hooked, Session::new(Race::new()));
    host.frame(TICK);
    host.0.insert_non_send(Honker);
    host.frame(TICK * 4);
    (0..8).for_each(|_| host.frame(TICK / 4));
    assert_eq!(host.heard().horns, [1, 2, 3, 4, 5, 6]);
}

#[test]
fn the_game_follows_bevys_virtual_time() {
    let mut host = host();
    host.0.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(2.0);
    host.frame(TICK * 2);
    host.0.world_mut().resource_mut::<Time<Virtual>>().pause();
    host.frame(TICK * 2);
    assert_eq!(host.session().tick(), Tick(4));
}

#[test]
fn a_session_can_be_removed_and_another_put_in() {
    let mut host = host();
    host.0.add_systems(SendInputs, |mut session: NonSendMut<Session<Race>>| {
        session.send(Move::Honk(7)).unwrap();
    });
    host.0.world_mut().remove_non_send::<Session<Race>>();
    host.frame(TICK);
    assert_eq!(host.mirrors(), []);

    host.0.insert_non_send(Session::new(Race::new()));
    host.frame(TICK * 3 / 2);
    host.assert_car_at(0.5);
    assert_eq!(host.heard().horns, [7]);
}

#[test]
fn a_step_that_fails_is_told_once_and_pauses_the_game() {
    let mut race = Race::new();
    race.schedule.add("crash", || Err::<(), _>(std::io::Error::other("a flat tyre"))).unwrap();
    let mut host = Host::new(plugin(Delivery::Predicted), Session::new(race));
    (0..3).for_each(|_| host.frame(TICK));
    assert!(host.session().is_paused());
    assert!(matches!(&host.heard().failures[..], [only] if only.contains("crash")));
}
