//! Replays that a release wrote. Every later build must play them, so they are never written
//! again, and the game below never changes.

use std::path::PathBuf;

use retick::prelude::*;
use retick::{Rules, StepError};
use retick_rewind::{Action, Game, Input, Player, PlayerId, Replay, ReplayKind};

const TICKS: u64 = 45;

#[derive(Component, Debug, PartialEq)]
struct Balloon {
    owner: String,
    height: f32,
}

#[derive(Event, Debug, PartialEq)]
struct Popped(Entity);

/// Each player lets balloons go, which rise and pop.
struct Fair {
    world: World,
    schedule: Schedule,
}

fn rise(mut all: Query<(Entity, &mut Balloon)>, mut pops: EventWriter<Popped>, mut end: Commands) {
    for (entity, balloon) in &mut all {
        balloon.height += 0.75;
        if balloon.height > 12.0 {
            pops.send(Popped(entity));
            end.despawn(entity);
        }
    }
}

impl Fair {
    fn new() -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.insert_resource(Time::new(10));
        schedule.add("rise", rise).unwrap();
        schedule.prepare(&mut world).unwrap();
        Self { world, schedule }
    }
}

impl Game for Fair {
    type Input = u8;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<u8>]) -> Result<(), StepError> {
        for Input { player, action } in inputs {
            let (owner, height) = match action {
                Action::Enter { name, data } => (format!("{name} {data:?}"), 0.0),
                Action::Join { name, data } => (format!("{name} {data:?}"), 1.0),
                Action::Leave => (format!("{player}, leaving"), 2.0),
                Action::Play(height) => (player.to_string(), f32::from(*height)),
                _ => unreachable!("the released files hold no other action"),
            };
            self.world.spawn(Balloon { owner, height });
        }
        self.schedule.step(&mut self.world)
    }

    fn rules(&self) -> Rules {
        self.schedule.rules(&self.world)
    }
}

/// The inputs of the branch that won. Both files also hold one that was cut, from tick 14 to 26.
fn script(tick: u64) -> Vec<Input<u8>> {
    let (player, action) = match tick {
        0 => (0, Action::Enter { name: "Zoë".into(), data: vec![1, 2] }),
        17 => (300, Action::Join { name: "Bo".into(), data: Vec::new() }),
        41 => (300, Action::Leave),
        _ if tick.is_multiple_of(3) => (0, Action::Play(tick as u8 % 7)),
        _ => return Vec::new(),
    };
    vec![Input { player: PlayerId(player), action }]
}

fn open(name: &str, kind: ReplayKind) -> Player<Fair> {
    let path: PathBuf = [env!("CARGO_MANIFEST_DIR"), "formats", name].iter().collect();
    let mut replay = Replay::open(path).unwrap();
    replay.check().unwrap();
    assert_eq!((replay.kind(), replay.start(), replay.end()), (kind, Tick(0), Tick(TICKS)));
    assert_eq!((replay.header().tick_rate(), replay.header().metadata()), (10, "a fair"));
    assert!(replay.warnings().is_empty());
    Player::new(replay, Fair::new()).unwrap()
}

#[test]
fn an_input_replay_of_format_1_plays_every_tick_and_loads_every_keyframe() {
    let (mut player, mut fair) = (open("inputs-1.replay", ReplayKind::Inputs), Fair::new());
    let mut checksums = vec![fair.world.checksum()];
    for tick in 0..TICKS {
        fair.step(&script(tick)).unwrap();
        checksums.push(fair.world.checksum());
        assert!(player.step_forward().unwrap());
        assert_eq!(player.world().checksum(), fair.world.checksum());
    }
    assert!(player.replay().keyframes().eq([0, 20, 40].map(Tick)));
    for tick in [40, 20, 0] {
        let mut player = open("inputs-1.replay", ReplayKind::Inputs);
        player.seek(Tick(tick)).unwrap();
        assert_eq!(player.world().checksum(), checksums[tick as usize]);
    }
}

#[test]
fn a_state_replay_of_format_1_shows_every_entity_and_event() {
    fn balloons(world: &World) -> Vec<(Entity, &Balloon)> {
        world.query::<(Entity, &Balloon)>().into_iter().collect()
    }
    let (mut player, mut fair) = (open("state-1.replay", ReplayKind::State), Fair::new());
    let mut pops = 0;
    for tick in 0..TICKS {
        fair.step(&script(tick)).unwrap();
        assert!(player.step_forward().unwrap());
        assert_eq!(balloons(player.world()), balloons(&fair.world));
        assert_eq!(player.world().events::<Popped>(), fair.world.events());
        assert_eq!(player.world().time(), fair.world.time());
        pops += player.world().events::<Popped>().len();
    }
    assert!(pops > 5 && player.left_out().next().is_none());
}
