//! Near prediction, in a game whose archers stand in a row and shoot their neighbours.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use retick::prelude::*;
use retick::{Checksum, Rules, StepError};
use retick_rewind::{
    Action, Advance, Delivery, Game, Input, MatchClient, Near, Observer, PlayerId, ReplayError,
    Rollback, RollbackError, Session, View,
};

const ARCHERS: u64 = 200;
const WINDOW: u64 = 8;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Place(f32);

/// Its number, and how far it walks in a tick.
#[derive(Component)]
struct Archer(u64, f32);

/// The ticks that it has left to fly.
#[derive(Component)]
struct Arrow(u32);

#[derive(Event, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Loosed {
    archer: Entity,
    arrow: Entity,
}

/// How many archers the last count found.
#[derive(Resource)]
struct Census(u32);

struct Range {
    world: World,
    schedule: Schedule,
    steps: u64,
}

fn shoot(world: &mut World) {
    let tick = world.tick().0;
    let archers = world.query::<(Entity, &Archer, &Place)>();
    let due = archers.iter().filter(|it| (it.1.0 + tick).is_multiple_of(7));
    for (archer, at) in due.map(|it| (it.0, *it.2)).collect::<Vec<_>>() {
        let arrow = world.spawn((Arrow(12), at));
        world.send(Loosed { archer, arrow });
    }
}

fn fly(mut arrows: Query<(Entity, &mut Arrow, &mut Place)>, mut commands: Commands) {
    for (entity, arrow, at) in &mut arrows {
        (arrow.0, at.0) = (arrow.0 - 1, at.0 + 0.125);
        if arrow.0 == 0 {
            commands.despawn(entity);
        }
    }
}

impl Range {
    fn new() -> Self {
        let mut world = World::new();
        world.spawn_batch((0..ARCHERS).map(|it| (Archer(it, 0.031_25), Place(it as f32))));
        world.insert_resource(Census(0));
        let mut schedule = Schedule::new();
        let walk = |mut archers: Query<(&Archer, &mut Place)>| {
            archers.iter_mut().for_each(|(archer, at)| at.0 += archer.1);
        };
        let count = |archers: Query<&Archer>, mut census: ResMut<Census>| {
            census.0 = archers.count() as u32;
        };
        schedule.add("walk", walk).unwrap();
        schedule.add("fly", fly).unwrap();
        schedule.add("count", count.confirmed_only()).unwrap();
        schedule.add_stage("late").unwrap();
        schedule.add("shoot", shoot).unwrap();
        Self { world, schedule, steps: 0 }
    }
}

/// An input turns the archer of that number round.
impl Game for Range {
    type Input = u64;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<u64>]) -> Result<(), StepError> {
        self.steps += 1;
        for archer in self.world.query_mut::<&mut Archer>() {
            if inputs.iter().any(|input| input.action == Action::Play(archer.0)) {
                archer.1 = -archer.1;
            }
        }
        self.schedule.step(&mut self.world)
    }

    fn rules(&self) -> Rules {
        self.schedule.rules(&self.world)
    }

    fn fork(&self) -> Option<Self> {
        Some(Self { world: World::new(), schedule: self.schedule.clone(), steps: 0 })
    }

    fn near(&self, near: &mut Near<'_, u64>) {
        let (low, high) = (near.view().min[0], near.view().max[0]);
        for (entity, at) in self.world.query::<(Entity, &Place)>() {
            if (low..=high).contains(&at.0) {
                near.show(entity);
            } else if (low - 2.0..=high + 2.0).contains(&at.0) {
                near.bring(entity);
            }
        }
    }
}

fn view(left: f32) -> Option<View> {
    Some(View::rect([left + 20.0, 0.0], [left, 0.0]))
}

fn turn(archer: u64) -> Vec<Input<u64>> {
    vec![Input { player: PlayerId(1), action: Action::Play(archer) }]
}

/// Plays a frame in which the confirmed inputs are a whole window behind.
fn frame(rollback: &mut Rollback<Range>, inputs: impl Fn(u64) -> Vec<Input<u64>>) -> Advance {
    let tick = rollback.tick().0;
    if tick >= WINDOW {
        rollback.confirm(inputs(tick - WINDOW));
    }
    rollback.advance(Tick(tick + 1), 1).unwrap()
}

fn places_within<'a>(all: impl Iterator<Item = &'a Place>, left: f32) -> Vec<u32> {
    let within = all.filter(|at| (left..=left + 20.0).contains(&at.0));
    let mut places: Vec<_> = within.map(|at| at.0.to_bits()).collect();
    places.sort_unstable();
    places
}

#[test]
fn a_view_that_jumps_shows_what_a_whole_prediction_does_for_one_whole_step_a_tick() {
    let [mut near, mut whole] = [(); 2].map(|()| Rollback::new(Range::new(), WINDOW as u32));
    let inputs = |tick| if tick % 5 == 0 { turn(tick * 3 % ARCHERS) } else { Vec::new() };
    for tick in 0..100 {
        let left = (tick / 9 * 37 % 170) as f32;
        near.set_view(view(left));
        frame(&mut near, inputs);
        frame(&mut whole, inputs);
        let shown = places_within(near.worlds().shown::<&Place>().map(|it| it.1), left);
        assert_eq!(shown, places_within(whole.world().query::<&Place>().into_iter(), left));
        assert_eq!(near.worlds().shown::<&Archer>().count(), ARCHERS as usize);
    }
    let (predicted, census) =
        (near.worlds().predicted().world(), |it: &World| it.resource::<Census>().unwrap().0);
    assert_eq!(
        (near.tick(), predicted.tick(), near.world().tick()),
        (Tick(100), Tick(100), Tick(92))
    );
    assert!(predicted.len() < near.world().len() / 6);
    assert_eq!((near.game().steps, census(predicted)), (92, ARCHERS as u32));
}

#[test]
fn views_that_come_and_go_leave_every_settled_state_as_it_is_without_one() {
    let settle = |view_at: fn(u64) -> Option<View>| {
        let (mut rollback, mut settled) = (Rollback::new(Range::new(), 8), Vec::<Checksum>::new());
        for round in 0..120 {
            rollback.set_view(view_at(round));
            // Inputs come in bursts, and some of the guesses are wrong.
            while round % 6 == 5 && rollback.confirmed().0 < round - 2 {
                rollback.confirm(turn(rollback.confirmed().0));
            }
            _ = rollback.predict(rollback.tick(), turn(round / 2 * 2));
            let note = |it: &mut retick_rewind::Settled<'_, u64>| {
                settled.push(it.world().unwrap().checksum());
            };
            rollback.advance_with(Tick(round + 1), 2, note).unwrap();
            assert!(rollback.tick().0 - rollback.settled().0 <= WINDOW);
        }
        settled.truncate(110);
        settled
    };
    let whole = settle(|_| None);
    assert_eq!(whole.len(), 110);
    assert_eq!(settle(|round| view(round as f32)), whole);
    assert_eq!(settle(|round| view(50.0).filter(|_| round % 11 > 4)), whole);
}

#[test]
fn each_event_is_told_once_though_ids_differ_and_the_view_moves_on() {
    let (mut rollback, mut plain) = (Rollback::new(Range::new(), WINDOW as u32), Range::new());
    rollback.watch::<Loosed>(Delivery::Predicted);
    let (mut told, mut early) = (BTreeMap::<_, u32>::new(), 0);
    for tick in 0..80 {
        rollback.set_view(view((tick / 5 * 37 % 170) as f32));
        frame(&mut rollback, |_| Vec::new());
        let settled = rollback.settled();
        for notice in rollback.drain_events::<Loosed>() {
            assert!(!notice.withdrawn, "{notice:?}");
            early += u32::from(notice.tick > settled);
            *told.entry((notice.tick, notice.event.archer)).or_default() += 1;
        }
    }
    let mut expected = BTreeMap::new();
    while plain.world.tick() < rollback.settled() {
        plain.step(&[]).unwrap();
        let events = plain.world.events::<Loosed>().iter();
        expected.extend(events.map(|event| ((plain.world.tick(), event.archer), 1)));
    }
    told.retain(|&(tick, _), _| tick <= rollback.settled());
    assert!(told == expected && early > 200, "{early} were told early");
}

#[test]
fn a_view_that_comes_and_goes_tells_no_event_twice() {
    let mut rollback = Rollback::new(Range::new(), WINDOW as u32);
    rollback.watch::<Loosed>(Delivery::Predicted);
    let mut told = BTreeSet::new();
    for tick in 0..60 {
        rollback.set_view(view(100.0).filter(|_| tick % 20 >= 10));
        frame(&mut rollback, |_| Vec::new());
        for it in rollback.drain_events::<Loosed>() {
            assert!(!it.withdrawn && told.insert((it.tick, it.event.archer)), "{it:?}");
        }
    }
    assert!(told.len() > 1400);
}

#[test]
fn an_event_that_a_late_input_changes_is_withdrawn_and_told_anew() {
    let mut rollback = Rollback::new(Range::new(), WINDOW as u32);
    rollback.watch::<Loosed>(Delivery::Predicted);
    rollback.track::<Place>();
    rollback.set_view(view(0.0));
    (0..WINDOW).for_each(|_| _ = frame(&mut rollback, |_| Vec::new()));
    rollback.drain_events::<Loosed>().count();
    // Archer 3 shoots in the step to tick 5, and then from another place than was predicted.
    frame(&mut rollback, |_| turn(3));
    let notices = rollback.drain_events::<Loosed>().filter(|it| it.tick == Tick(5));
    let notices: Vec<_> = notices.map(|it| (it.event.archer.index(), it.withdrawn)).collect();
    assert_eq!(notices, [(3, true), (3, false)]);
    let corrections = rollback.corrections::<Place>().iter();
    let moved: Vec<_> = corrections.map(|it| (it.entity.index(), it.before, it.after)).collect();
    assert_eq!(moved, [(3, Place(3.25), Place(2.75))]);
}

/// A match whose frames come a window late, and hold nothing.
struct Late(Rollback<Range>);

impl MatchClient<Range> for Late {
    fn game(&self) -> &Range {
        self.0.game()
    }
    fn worlds(&self) -> retick_rewind::Worlds<'_, Range> {
        self.0.worlds()
    }
    fn set_view(&mut self, view: Option<View>) {
        self.0.set_view(view);
    }
    fn player(&self) -> Option<PlayerId> {
        None
    }
    fn send(&mut self, _: u64) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        Err("it only watches".into())
    }
    fn advance(&mut self, _: Duration) -> Result<Advance, RollbackError> {
        let tick = self.0.tick().0;
        if tick >= self.0.window().into() {
            self.0.confirm(Vec::new());
        }
        self.0.advance(Tick(tick + 1), 1)
    }
    fn fraction(&self) -> f32 {
        1.0
    }
    fn observer(&self) -> &Observer {
        self.0.observer()
    }
    fn observer_mut(&mut self) -> &mut Observer {
        self.0.observer_mut()
    }
    fn start_recording(
        &mut self,
        _: &std::path::Path,
        _: &str,
        _: Option<Duration>,
    ) -> Result<(), ReplayError> {
        Err(std::io::Error::other("it only watches").into())
    }
    fn is_recording(&self) -> bool {
        false
    }
    fn finish_recording(&mut self) -> Result<(), ReplayError> {
        Ok(())
    }
}

#[test]
fn a_mirrored_arrow_keeps_its_node_from_its_prediction_to_its_end() {
    let mut session = Session::from_match(Late(Rollback::new(Range::new(), WINDOW as u32)));
    // The node of an arrow is the tick at which it will be gone, and whether it began in view.
    let (mut nodes, mut renames) = (SideTable::<(u64, bool)>::new(), 0);
    for _ in 0..60 {
        session.set_view(Some(View::rect([-10.0, 0.0], [40.0, 0.0])));
        session.advance(Duration::ZERO).unwrap();
        let changes = session.sync::<With<Arrow>, _>(&mut nodes);
        let tick = session.tick().0;
        let is_early = |(end, is_seen): (u64, bool)| is_seen && end > tick;
        assert!(!changes.vanished.iter().any(|it| is_early(it.1.unwrap())), "{changes:?}");
        renames += changes.renamed.len();
        for arrow in changes.appeared {
            let world = session.world_of(arrow);
            let left = world.get::<Arrow>(arrow).unwrap().0;
            let is_seen = world.get::<Place>(arrow).unwrap().0 < 38.0;
            assert!(left == 12 || !is_seen, "an arrow appeared in mid-air");
            nodes.insert(world, arrow, (world.tick().0 + u64::from(left), is_seen)).unwrap();
        }
        for (arrow, left) in session.shown::<&Arrow>() {
            let end = session.world_of(arrow).tick().0 + u64::from(left.0);
            assert_eq!(nodes.get(arrow).map(|node| node.0), Some(end));
        }
    }
    assert!(renames > 100, "{renames}");
}

#[test]
fn no_arrow_in_view_blinks_when_a_view_is_first_set_or_is_dropped() {
    let mut session = Session::from_match(Late(Rollback::new(Range::new(), WINDOW as u32)));
    // The node of an arrow is the tick at which it will be gone, and whether it began in view.
    let mut nodes = SideTable::<(u64, bool)>::new();
    for frame in 0..80 {
        session.set_view(view(100.0).filter(|_| frame % 40 >= 20));
        session.advance(Duration::ZERO).unwrap();
        let changes = session.sync::<With<Arrow>, _>(&mut nodes);
        for (end, is_seen) in changes.vanished.iter().filter_map(|it| it.1) {
            assert!(!is_seen || end <= session.tick().0, "one went early in frame {frame}");
        }
        assert!(frame % 40 != 20 || !changes.renamed.is_empty());
        for arrow in changes.appeared {
            let world = session.world_of(arrow);
            let left = world.get::<Arrow>(arrow).unwrap().0;
            let is_seen = (103.0..115.0).contains(&world.get::<Place>(arrow).unwrap().0);
            assert!(left == 12 || !is_seen, "one appeared in mid-air in frame {frame}");
            nodes.insert(world, arrow, (world.tick().0 + u64::from(left), is_seen)).unwrap();
        }
    }
}

#[test]
fn what_is_in_view_is_drawn_between_two_ticks_at_any_depth_and_just_after_a_jump() {
    for window in [0, 1, 2, 8] {
        let mut session = Session::from_match(Late(Rollback::new(Range::new(), window)));
        session.interpolate::<Place>();
        for tick in 0..20 {
            let left = (tick * 37 % 170) as f32;
            session.set_view(view(left));
            session.advance(Duration::ZERO).unwrap();
            let archers = session.shown::<(&Archer, &Place)>();
            let seen = archers.filter(|it| (left..left + 20.0).contains(&it.1.1.0));
            let strides: Vec<_> = (seen.map(|it| session.between::<Place>(it.0).unwrap()))
                .map(|(before, now)| now.0 - before.0)
                .collect();
            assert_eq!(strides, [0.031_25; 20], "window {window}, tick {tick}");
        }
    }
}
