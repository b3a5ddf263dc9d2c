use std::f32::consts::PI;
use std::time::Duration;

use retick::Checksum;
use retick::prelude::*;
use retick_rewind::{Easing, Game, Phase, Rewind, RewindError, RewindEvent, Rewindable, Rewinder};

use crate::duel::*;

/// A duel in which both players walk one unit a tick, so that x is the game time.
struct Scene {
    duel: Duel,
    rewinder: Rewinder,
    checksums: Vec<Checksum>,
}

impl Scene {
    fn new() -> Self {
        Self::with(Rewinder::new())
    }

    fn with(rewinder: Rewinder) -> Self {
        let mut duel = Duel::new();
        for player in duel.players {
            duel.world.get_mut::<Velocity>(player).unwrap().x = 1.0;
        }
        Self { duel, rewinder, checksums: Vec::new() }
    }

    fn run(&mut self, ticks: u64) -> &mut Self {
        for _ in 0..ticks {
            self.rewinder.record(&self.duel.world).unwrap();
            self.checksums.truncate(self.duel.world.tick().0 as usize);
            self.checksums.push(self.duel.world.checksum());
            self.duel.step(&[]).unwrap();
        }
        self
    }

    fn start(&mut self, rewind: Rewind) -> &mut Self {
        self.rewinder.start(&self.duel.world, rewind).unwrap();
        self
    }

    fn advance(&mut self, count: f64) -> Vec<RewindEvent> {
        self.rewinder.advance(&mut self.duel.world, ticks(count)).unwrap().to_vec()
    }

    fn stop(&mut self) -> Vec<RewindEvent> {
        self.rewinder.stop(&mut self.duel.world).unwrap().to_vec()
    }

    fn mark(&mut self, entity: Entity, marker: Rewindable) {
        self.duel.world.insert(entity, (marker,)).unwrap();
    }

    fn x(&self) -> f32 {
        self.duel.position(0).x
    }

    #[track_caller]
    fn assert_exactly_at(&self, tick: u64) {
        assert_eq!(self.duel.world.tick(), Tick(tick));
        assert_eq!(self.duel.world.checksum(), self.checksums[tick as usize]);
    }
}

fn linear() -> Rewind {
    Rewind::world().easing(Easing::Linear)
}

#[track_caller]
fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() < 1e-3, "found {found}, expected {expected}");
}

fn phases(events: &[RewindEvent], subject: Option<Entity>) -> Vec<Phase> {
    events.iter().filter(|event| event.subject == subject).map(|event| event.phase).collect()
}

#[test]
fn by_default_it_records_every_50_ms_and_goes_back_6_s_in_6_s() {
    let mut scene = Scene::new();
    scene.run(600).start(Rewind::world());
    assert!(scene.rewinder.history().ticks().all(|tick| tick.0 % 3 == 0));
    assert_eq!(scene.rewinder.available(), Duration::from_secs(6));
    for _ in 0..360 {
        assert!(scene.rewinder.is_rewinding());
        scene.advance(1.0);
    }
    assert!(!scene.rewinder.is_rewinding());
    scene.assert_exactly_at(240);
}

#[test]
fn interval_and_span_are_game_time() {
    let rewinder = Rewinder::new().with_interval(ticks(4.4)).with_span(Duration::from_secs(1));
    let mut scene = Scene::with(rewinder);
    scene.duel.step(&[play(0, Command::Scale(0.25))]).unwrap();
    scene.run(1000).start(linear());
    let recorded: Vec<_> = scene.rewinder.history().ticks().collect();
    assert_eq!(recorded[2].0 - recorded[1].0, 16);
    let x = scene.x();
    scene.advance(10.0);
    assert_near(scene.x(), x - 10.0);
    scene.advance(1000.0);
    assert!((x - 64.0..=x - 60.0).contains(&scene.x()), "{} after {x}", scene.x());
}

#[test]
fn floats_blend_between_frames_by_the_chosen_curve() {
    // A quarter of the way from the frame of tick 30 to that of tick 27.
    for (easing, share) in
        [(Easing::Linear, 0.25), (Easing::InOut, 0.15625), (Easing::Custom(|t| t * t), 0.0625)]
    {
        let mut scene = Scene::new();
        scene.run(30).start(Rewind::world().easing(easing)).advance(0.75);
        assert_near(scene.x(), 30.0 - 3.0 * share);
    }
}

#[test]
fn angles_take_the_short_way_integers_step_and_a_type_can_bring_its_own_blend() {
    #[derive(Component)]
    struct Turret {
        #[retick(angle)]
        facing: f32,
        ammo: u32,
    }
    #[derive(Component)]
    #[retick(blend = blend_score)]
    struct Score(i32);
    fn blend_score(score: &mut Score, toward: &Score, share: f32) {
        score.0 += ((toward.0 - score.0) as f32 * share).round() as i32;
    }
    #[derive(Resource)]
    struct Light(f64);

    let mut scene = Scene::new();
    let turret = scene.duel.world.spawn((Turret { facing: PI - 0.1, ammo: 10 }, Score(0)));
    scene.duel.world.insert_resource(Light(0.0));
    scene.run(3);
    // The move to another archetype must not keep it from blending.
    let later = (Turret { facing: 0.3 - PI, ammo: 20 }, Score(100), Position::default());
    scene.duel.world.insert(turret, later).unwrap();
    scene.duel.world.insert_resource(Light(1.0));
    scene.start(linear()).advance(1.5);
    let world = &scene.duel.world;
    assert_near(world.get::<Turret>(turret).unwrap().facing.rem_euclid(2.0 * PI), PI + 0.1);
    assert_eq!(world.get::<Turret>(turret).unwrap().ammo, 10);
    assert_eq!(world.get::<Score>(turret).unwrap().0, 50);
    assert_near(world.resource::<Light>().unwrap().0 as f32, 0.5);
}

#[test]
fn the_dead_return_the_unborn_are_gone_and_neither_blends_with_the_other() {
    let mut scene = Scene::new();
    let dead = scene.duel.world.spawn((Position { x: -50.0, y: 0.0 },));
    scene.run(2).duel.world.despawn(dead).unwrap();
    let heir = scene.duel.world.spawn((Position { x: 50.0, y: 0.0 },));
    assert_eq!(heir.index(), dead.index());
    scene.run(1).start(linear()).advance(1.5);
    assert_eq!(scene.duel.world.get::<Position>(dead).unwrap().x, -50.0);
    assert!(!scene.duel.world.contains(heir));
    assert_near(scene.x(), 1.5);
}

#[test]
fn stopping_lands_on_a_recorded_state_and_the_older_history_stays_usable() {
    let mut scene = Scene::new();
    scene.run(100).start(Rewind::world()).advance(38.5);
    scene.stop();
    scene.assert_exactly_at(60);
    assert_eq!(scene.rewinder.available(), Duration::from_secs(1));

    scene.duel.world.get_mut::<Velocity>(scene.duel.players[0]).unwrap().x = -1.0;
    scene.run(30).start(linear()).advance(10.0);
    assert_near(scene.x(), 40.0);
    scene.advance(50.0);
    scene.stop();
    scene.assert_exactly_at(30);
    scene.start(linear()).advance(1000.0);
    scene.assert_exactly_at(0);
}

#[test]
fn stopping_before_the_first_frame_changes_nothing() {
    let mut scene = Scene::new();
    let before = scene.run(10).duel.world.checksum();
    assert_eq!(phases(&scene.start(linear()).stop(), None), [Phase::Started, Phase::Ended]);
    assert_eq!(scene.duel.world.checksum(), before);
    assert!(scene.stop().is_empty() && scene.advance(1.0).is_empty());
}

#[test]
fn a_range_is_played_at_a_speed_that_can_change_on_the_way() {
    let mut scene = Scene::new();
    scene.run(300).start(linear().range(ticks(60.0), ticks(120.0)).speed(2.0)).advance(5.0);
    assert_near(scene.x(), 230.0);
    scene.rewinder.set_speed(0.1).unwrap();
    scene.advance(5.0);
    assert_near(scene.x(), 229.5);
    scene.advance(10_000.0);
    scene.assert_exactly_at(180);
}

#[test]
fn start_and_end_are_reported_once_and_eased_progress_at_every_frame() {
    let mut scene = Scene::new();
    let hero = scene.duel.players[0];
    scene.mark(hero, Rewindable::new(["Position"]));
    for rewind in [Rewind::world(), Rewind::marked()] {
        scene.run(60).start(rewind.back(ticks(12.0)));
        let events: Vec<_> = (0..6).flat_map(|_| scene.advance(3.0)).collect();
        let progress = [0.84375, 0.5, 0.15625, 0.0].map(Phase::Progress);
        let expected = [&[Phase::Started][..], &progress, &[Phase::Ended]].concat();
        assert_eq!(phases(&events, None), expected);
        assert_eq!(phases(&events, Some(hero)), expected);
        assert_eq!(events.len(), 2 * expected.len());
    }
}

#[test]
fn a_refused_call_changes_nothing() {
    let mut scene = Scene::new();
    let refusal = |scene: &mut Scene, rewind| {
        let frames = scene.rewinder.history().len();
        let error = scene.rewinder.start(&scene.duel.world, rewind).unwrap_err();
        assert_eq!(scene.rewinder.history().len(), frames);
        error
    };
    assert!(matches!(refusal(&mut scene, linear()), RewindError::NothingRecorded));
    scene.run(10);
    for speed in [0.09, -1.0, f32::NAN, f32::INFINITY] {
        assert!(matches!(refusal(&mut scene, linear().speed(speed)), RewindError::Speed(_)));
        assert!(scene.rewinder.set_speed(speed).is_err());
    }
    let forwards = linear().range(ticks(5.0), ticks(2.0));
    assert!(matches!(refusal(&mut scene, forwards), RewindError::Range { .. }));
    for (part, hint) in [("Positon", "`Position`"), ("Health.curent", "`current`")] {
        scene.mark(scene.duel.players[0], Rewindable::new([part]));
        let error = refusal(&mut scene, Rewind::marked()).to_string();
        assert!(error.contains(part) && error.contains(hint), "{error}");
    }
    scene.start(linear());
    assert!(matches!(refusal(&mut scene, linear()), RewindError::Busy));
}

#[test]
fn a_marked_entity_goes_back_in_its_listed_parts_while_the_world_plays_on() {
    let mut scene = Scene::new();
    let hero = scene.duel.players[0];
    scene.mark(hero, Rewindable::new(["Position", "Health.current"]));
    scene.run(40).duel.step(&[play(1, Command::Shoot)]).unwrap();
    scene.run(19).start(Rewind::marked().easing(Easing::Linear));
    for frame in 1..=31 {
        scene.run(1).advance(1.0);
        assert_near(scene.x(), 60.0 - frame as f32);
    }
    scene.stop();
    assert_eq!((scene.x(), scene.duel.position(1).x), (27.0, 91.0));
    assert_eq!(scene.duel.world.get(hero), Some(&Health { current: 100_000, scars: 1 }));
    assert_eq!(scene.duel.world.tick(), Tick(91));

    scene.run(6).start(Rewind::marked()).advance(1000.0);
    assert_eq!((scene.x(), scene.duel.position(1).x), (0.0, 97.0));
}

#[test]
fn only_enabled_entities_of_the_group_go_back() {
    let mut scene = Scene::new();
    let mut runner = |group| {
        let marker = Rewindable::new(["Position.x"]).in_group(group);
        scene.duel.world.spawn((Position::default(), Velocity { x: 1.0, y: 1.0 }, marker))
    };
    let runners = [runner(1), runner(2), runner(1)];
    scene.run(30).duel.world.insert(runners[2], (Disabled,)).unwrap();
    let events = scene.start(Rewind::group(1)).advance(1000.0);
    let at = |entity| scene.duel.world.get::<Position>(entity).map(|at| (at.x, at.y)).unwrap();
    assert_eq!(runners.map(at), [(0.0, 30.0), (30.0, 30.0), (30.0, 30.0)]);
    assert!(events.iter().all(|event| event.subject.is_none_or(|one| one == runners[0])));
}

#[test]
fn a_young_entity_rests_in_its_first_frame_and_one_that_drops_out_is_let_go() {
    let mut scene = Scene::new();
    let elder = scene.duel.world.spawn((Position { x: -99.0, y: 0.0 },));
    scene.run(10).duel.world.despawn(elder).unwrap();
    let marker = Rewindable::new(["Position"]);
    let mut runner = || {
        scene.duel.world.spawn((Position::default(), Velocity { x: 1.0, y: 0.0 }, marker.clone()))
    };
    let [young, doomed, dropped] = [runner(), runner(), runner()];
    assert_eq!(young.index(), elder.index());
    scene.run(20).start(Rewind::marked()).advance(1.0);

    scene.duel.world.despawn(doomed).unwrap();
    scene.duel.world.insert(dropped, (Disabled,)).unwrap();
    let events = scene.advance(1.0);
    assert_eq!(phases(&events, Some(doomed)), [Phase::Ended]);
    assert_eq!(phases(&events, Some(dropped)), [Phase::Ended]);
    assert!(phases(&scene.advance(1000.0), Some(doomed)).is_empty());
    let x = |entity| scene.duel.world.get::<Position>(entity).unwrap().x;
    assert_eq!((x(young), x(dropped)), (2.0, 17.0));
}

#[test]
fn frames_of_a_future_that_was_abandoned_by_other_means_are_not_played() {
    let mut scene = Scene::new();
    let earlier = scene.run(30).duel.world.clone();
    scene.run(30).duel.world = earlier;
    scene.duel.world.get_mut::<Velocity>(scene.duel.players[0]).unwrap().x = -1.0;
    scene.run(30).start(linear()).advance(15.0);
    assert_near(scene.x(), 15.0);
}

#[test]
fn a_young_entity_stays_in_its_first_frame_while_the_world_plays_on() {
    let mut scene = Scene::new();
    let runner = (Position::default(), Velocity { x: 1.0, y: 0.0 }, Rewindable::new(["Position"]));
    let young = scene.run(30).duel.world.spawn(runner);
    scene.run(6).start(Rewind::marked());
    while scene.rewinder.is_rewinding() {
        scene.duel.step(&[]).unwrap();
        scene.advance(1.0);
    }
    assert_eq!(scene.duel.world.get::<Position>(young), Some(&Position::default()));
}

#[test]
fn when_game_time_starts_again_recording_goes_on_from_there() {
    let mut scene = Scene::new();
    scene.run(60).duel.world.insert_resource(Time::new(RATE as u32));
    scene.run(12).start(linear()).advance(6.0);
    assert_near(scene.x(), 66.0);
    scene.advance(100.0);
    assert_eq!(scene.duel.world.checksum(), scene.checksums[60]);
}
