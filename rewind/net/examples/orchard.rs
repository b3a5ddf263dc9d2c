//! A whole small game, in which baskets catch falling apples. It is rewound, recorded and replayed,
//! and then played by two clients through a hall and a relay on loopback.
//!
//! `cargo run -p retick-net --features server --example orchard`

use std::error::Error;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use retick::prelude::*;
use retick::{Checksum, Rules, StepError};
use retick_net::api::{Join, NewRoom, Setup};
use retick_net::server::{Server, ServerConfig};
use retick_net::transport::UdpTransport;
use retick_net::{Client, ClientConfig, ClientState, Digest, HallClient};
use retick_rewind::{
    Action, Delivery, Game, Input, Player, PlayerId, Recorder, Recording, Replay, Rewind, Rewinder,
};
use serde::{Deserialize, Serialize};

type Outcome<T> = Result<T, Box<dyn Error>>;

const WIDTH: f32 = 20.0;
const FRAME: Duration = Duration::from_millis(16);
const END: Tick = Tick(180);

#[derive(Component)]
struct Basket {
    owner: PlayerId,
    x: f32,
    speed: f32,
}

#[derive(Component)]
struct Apple {
    x: f32,
    y: f32,
}

#[derive(Event, Clone)]
struct Caught(PlayerId);

/// What a player sends: a change of direction, and not a held key.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Steer {
    Left,
    Right,
}

fn grow(random: Random, mut commands: Commands) {
    commands.spawn(Apple { x: WIDTH * random.for_key(0, "apple").unit(), y: 10.0 });
}

fn slide(mut baskets: Query<&mut Basket>) {
    for basket in &mut baskets {
        basket.x = (basket.x + basket.speed).clamp(0.0, WIDTH);
    }
}

fn fall(
    mut apples: Query<(Entity, &mut Apple)>,
    baskets: Query<&Basket>,
    mut caught: EventWriter<Caught>,
    mut commands: Commands,
) {
    for (entity, apple) in &mut apples {
        apple.y -= 0.5;
        if apple.y <= 0.0 {
            commands.despawn(entity);
            let under = baskets.iter().find(|basket| (basket.x - apple.x).abs() < 3.0);
            caught.extend(under.map(|basket| Caught(basket.owner)));
        }
    }
}

struct Orchard {
    world: World,
    schedule: Schedule,
}

impl Orchard {
    fn new() -> Outcome<Self> {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        schedule.add("grow", grow.every(3))?;
        schedule.add("slide", slide)?;
        schedule.add("fall", fall)?;
        // Keyframes and snapshots are loaded into a new game, which must know every type.
        schedule.prepare(&mut world)?;
        Ok(Self { world, schedule })
    }
}

impl Game for Orchard {
    type Input = Steer;

    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, inputs: &[Input<Steer>]) -> Result<(), StepError> {
        for &Input { player, ref action } in inputs {
            match action {
                Action::Enter { .. } | Action::Join { .. } => {
                    self.world.spawn(Basket { owner: player, x: WIDTH / 2.0, speed: 0.0 });
                }
                Action::Play(steer) => {
                    let mut baskets = self.world.query_mut::<&mut Basket>();
                    if let Some(basket) = baskets.iter_mut().find(|basket| basket.owner == player) {
                        basket.speed = if *steer == Steer::Left { -0.3 } else { 0.3 };
                    }
                }
                _ => {}
            }
        }
        self.schedule.step(&mut self.world)
    }

    fn rules(&self) -> Rules {
        self.schedule.rules(&self.world)
    }
}

/// Stands in for a keyboard: it turns round once in `period` frames.
fn keys(frame: u64, period: u64) -> Option<Steer> {
    let steer = if (frame / period).is_multiple_of(2) { Steer::Left } else { Steer::Right };
    frame.is_multiple_of(period).then_some(steer)
}

/// Plays alone, takes a second back, and plays it another way. The replay keeps the second try.
fn play_alone(replay: &Path) -> Outcome<Checksum> {
    let (mut game, mut rewinder) = (Orchard::new()?, Rewinder::new());
    let mut recorder = Recorder::create(replay, &game, Recording::inputs())?;
    for (period, rewinds) in [(20, true), (7, false)] {
        for tick in game.world.tick().0..END.0 {
            let action = match tick {
                0 => Some(Action::Enter { name: "Ann".into(), data: Vec::new() }),
                _ => keys(tick, period).map(Action::Play),
            };
            let input = action.map(|action| Input { player: PlayerId(0), action });
            rewinder.record(&game.world)?;
            if let Some(stopped) = recorder.step(&mut game, input.as_slice())? {
                return Err(stopped.into());
            }
        }
        if rewinds {
            rewinder.start(&game.world, Rewind::world().back(Duration::from_secs(1)))?;
            while rewinder.is_rewinding() {
                rewinder.advance(&mut game.world, FRAME)?; // and draw
            }
        }
    }
    recorder.finish(&game)?;
    Ok(game.world.checksum())
}

fn watch(replay: &Path) -> Outcome<Checksum> {
    let mut player = Player::new(Replay::open(replay)?, Orchard::new()?)?;
    player.seek(END)?;
    Ok(player.world().checksum())
}

/// Ann makes a room, Bo joins it, and Ann starts the match.
fn meet(hall: &str) -> Outcome<Vec<Client<Orchard>>> {
    let (ann, bo, game) = (HallClient::new(hall)?, HallClient::new(hall)?, Orchard::new()?);
    let (rules, tick_rate) = (Digest::of(&game), game.world.time().rate());
    ann.guest("Ann", None).wait()?;
    bo.guest("Bo", None).wait()?;
    let room = ann.create(&NewRoom::new(Setup::new("orchard", rules, tick_rate, 2))).wait()?.id;
    bo.join(room, &Join::new(rules)).wait()?;
    ann.start(room).wait()?;

    let mut config = ClientConfig::default();
    config.last_tick = Some(END);
    let connect = |hall| -> Outcome<_> {
        let mut client =
            Client::new(Orchard::new()?, UdpTransport::new(hall, room), config.clone())?;
        client.watch::<Caught>(Delivery::Confirmed);
        Ok(client)
    };
    [ann, bo].into_iter().map(connect).collect()
}

/// Plays a match to its end, and returns each client's checksum and the score that it saw.
fn play_together(hall: &str) -> Outcome<Vec<(Checksum, [u32; 2])>> {
    let (mut clients, mut scores) = (meet(hall)?, [[0; 2]; 2]);
    let (began, mut frame) = (Instant::now(), 0);
    // A world is a prediction until its tick has settled.
    while clients.iter().any(|client| client.settled() < END) {
        for ((client, score), period) in clients.iter_mut().zip(&mut scores).zip([20, 13]) {
            match (client.state(), keys(frame, period)) {
                (ClientState::Closed(reason), _) => return Err(reason.into()),
                (ClientState::Playing, Some(steer)) => _ = client.send(&steer)?,
                _ => {}
            }
            client.update(began.elapsed())?; // and draw `client.world()`
            for notice in client.drain_events::<Caught>() {
                let Caught(PlayerId(seat)) = notice.event;
                score[seat as usize] += 1;
            }
        }
        if began.elapsed() > Duration::from_secs(60) {
            return Err("the match did not end".into());
        }
        frame += 1;
        sleep(FRAME);
    }
    Ok(clients.iter().map(|client| client.world().checksum()).zip(scores).collect())
}

fn main() -> Outcome<()> {
    let folder = tempfile::tempdir()?;
    let replay = folder.path().join("alone.replay");
    let ending = play_alone(&replay)?;
    assert_eq!(watch(&replay)?, ending);
    println!("alone, and in the replay: {ending}");

    let mut config = ServerConfig::default();
    config.hall_address.set_port(0);
    config.relay_address.set_port(0);
    let server = Server::start(config)?;
    let endings = play_together(&format!("http://{}", server.hall_address()))?;
    assert_eq!(endings[0], endings[1]);
    println!("together, on both clients: {}, with the score {:?}", endings[0].0, endings[0].1);
    Ok(())
}

#[test]
fn the_replay_and_both_clients_end_as_the_game_did() -> Outcome<()> {
    main()
}
