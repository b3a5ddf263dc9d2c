//! A tiny game with every kind of state and every shape of field.
//!
//! `tests/formats/orchard-1.save` was written by it, so its types and rules must stay as they are.

use std::collections::BTreeMap;

use retick::prelude::*;

#[derive(Component, Debug, PartialEq)]
pub(super) struct Tree {
    pub(super) name: String,
    pub(super) at: [f32; 2],
    #[retick(angle)]
    pub(super) lean: f32,
    pub(super) mark: char,
    pub(super) soil: (i8, i16, i32, i64, f64),
    #[retick(serde)]
    pub(super) notes: Vec<usize>,
}

#[derive(Component, Debug, PartialEq)]
#[retick(track, version = 3)]
pub(super) struct Fruit {
    pub(super) ripeness: u16,
    pub(super) state: Health,
}

#[derive(State, Debug, PartialEq)]
pub(super) enum Health {
    Sound,
    Wormy { worms: u8, from: Option<Entity> },
}

#[derive(Component)]
pub(super) struct Netted;

#[derive(Event, Debug, PartialEq)]
pub(super) struct Fell(pub(super) Entity, pub(super) bool);

#[derive(Resource, Debug, Default, PartialEq)]
pub(super) struct Ledger {
    pub(super) grown: u64,
    pub(super) touched: u32,
    pub(super) lost: Vec<Entity>,
    pub(super) fallen: BTreeMap<u32, u32>,
}

#[derive(Constant)]
pub(super) struct RipeAt(pub(super) u16);

fn bud(
    mut commands: Commands,
    trees: Query<Entity, With<Tree>>,
    random: Random,
    mut last: Local<Option<Entity>>,
) {
    for tree in trees.iter().filter(|&tree| random.for_entity(tree, "bud").chance(0.4)) {
        let state = match last.replace(tree) {
            Some(other) if other != tree => Health::Sound,
            from => Health::Wormy { worms: 2, from },
        };
        let fruit = commands.spawn(Fruit { ripeness: 0, state });
        commands.set_parent(fruit, tree);
    }
}

fn ripen(
    mut commands: Commands,
    mut fruits: Query<(Entity, &mut Fruit)>,
    ripe_at: Const<RipeAt>,
    random: Random,
    mut fell: EventWriter<Fell>,
) {
    for (entity, mut fruit) in fruits.iter_mut() {
        if fruit.ripeness == ripe_at.0 {
            fell.send(Fell(entity, fruit.state == Health::Sound));
            commands.despawn(entity);
        } else if random.for_entity(entity, "sun").chance(0.6) {
            fruit.ripeness += 1;
        }
    }
}

fn count(
    mut ledger: ResMut<Ledger>,
    new: Query<Entity, Added<Fruit>>,
    touched: Query<Entity, Changed<Fruit>>,
    lost: Removed<Fruit>,
    fell: EventReader<Fell>,
) {
    ledger.grown += new.iter().count() as u64;
    ledger.touched += touched.iter().count() as u32;
    ledger.lost = lost.to_vec();
    fell.iter().for_each(|fell| *ledger.fallen.entry(fell.0.index()).or_default() += 1);
}

pub(super) struct Orchard {
    pub(super) world: World,
    pub(super) schedule: Schedule,
}

impl Orchard {
    /// The rules and the types, with no state.
    pub(super) fn empty() -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.insert_constant(RipeAt(3));
        world.register::<Netted>().unwrap();
        schedule.add("count", count.every(3)).unwrap();
        schedule.add("bud", bud).unwrap();
        schedule.add("ripen", ripen).unwrap();
        schedule.prepare(&mut world).unwrap();
        Self { world, schedule }
    }

    pub(super) fn after(ticks: u32) -> Self {
        let mut orchard = Self::empty();
        let world = &mut orchard.world;
        world.set_seed(11);
        world.insert_resource(Ledger::default());
        let trees = ["Renette", "Schöner von Boskoop", "富士", "Dormant"].map(|name| {
            let (at, soil) = ([1.5, -0.0], (-1, -300, -70_000, i64::MIN, 0.1));
            world.spawn(Tree {
                name: name.into(),
                at,
                lean: 0.25,
                mark: '√',
                soil,
                notes: vec![7, 300],
            })
        });
        world.insert(trees[1], Netted).unwrap();
        world.insert(trees[3], Disabled).unwrap();
        orchard.run(ticks);
        orchard
    }

    pub(super) fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.schedule.step(&mut self.world).unwrap());
    }

    pub(super) fn save(&self) -> Vec<u8> {
        self.world.save().unwrap()
    }
}
