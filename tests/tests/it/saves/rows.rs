//! References to rows, load hooks and regroupings.

use std::collections::{BTreeMap, BTreeSet};

use retick::prelude::*;
use retick::{RowName, RowNames, SaveError, SaveInfo, Selection};
use serde::{Deserialize, Serialize, Serializer};

#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct Herb(#[retick(refers_to = "herbs")] u8);

impl Serialize for Herb {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        retick::relinked(*self).0.serialize(serializer)
    }
}

#[derive(State, Debug, PartialEq)]
enum Brew {
    Water,
    Tea([Herb; 2]),
}

#[derive(Component, Debug, PartialEq)]
struct Shelf {
    jars: BTreeMap<Herb, u32>,
    brews: Vec<Option<Brew>>,
    #[retick(serde)]
    foreign: BTreeSet<Herb>,
}

#[derive(Component, Debug, PartialEq)]
#[retick(refers_if = Self::is_filled)]
struct Cup(Herb, u8);

impl Cup {
    fn is_filled(&self) -> bool {
        self.1 > 0
    }
}

#[derive(Event, Debug, PartialEq)]
struct Picked(Herb);

#[derive(Resource, Debug, PartialEq)]
struct Favourite(Herb);

fn names(ids: &str) -> RowNames {
    let row = |ids: &str| RowName::new(ids.split('/').next().unwrap()).was(ids.split('/').skip(1));
    RowNames::new().table("herbs", ids.split(' ').map(row))
}

/// A world whose herbs are `ids`, each with its former ids after slashes.
fn garden(ids: &str) -> World {
    let mut world = World::new();
    world.register::<Shelf>().unwrap();
    world.register::<Cup>().unwrap();
    world.register_resource::<Favourite>().unwrap();
    world.name_rows(names(ids));
    world
}

fn shelf(mint: Herb, sage: Herb) -> Shelf {
    let brews = vec![None, Some(Brew::Water), Some(Brew::Tea([sage, mint]))];
    Shelf { jars: [(mint, 1), (sage, 2)].into(), brews, foreign: [sage].into() }
}

#[test]
fn a_reference_follows_its_row_wherever_it_is_kept() {
    let schedule = |world: &mut World| {
        let remember = |picks: EventReader<Picked>,
                        mut last: Local<Herb>,
                        mut favourite: ResMut<Favourite>| {
            favourite.0 = *last;
            *last = picks.last().map_or(*last, |pick| pick.0);
        };
        let mut schedule = Schedule::new();
        schedule.add("remember", remember).unwrap();
        schedule.prepare(world).unwrap();
        schedule
    };
    let (mut old, mut new) = (garden("mint rue sage"), garden("salvia/sage dill fennel mint"));
    let cupboard = old.spawn(shelf(Herb(0), Herb(2)));
    old.insert_resource(Favourite(Herb(0)));
    old.send(Picked(Herb(2)));
    schedule(&mut old).step(&mut old).unwrap();
    old.send(Picked(Herb(0)));

    let (mint, sage, mut schedule) = (Herb(3), Herb(0), schedule(&mut new));
    new.load(&old.save().unwrap()).unwrap();
    assert_eq!(new.get(cupboard), Some(&shelf(mint, sage)));
    assert_eq!(new.resource(), Some(&Favourite(mint)));
    for expected in [sage, mint] {
        schedule.step(&mut new).unwrap();
        assert_eq!(new.resource(), Some(&Favourite(expected)));
    }
}

#[test]
fn a_row_that_is_gone_is_refused_by_name_only_if_it_is_in_use() {
    let (mut old, mut new) = (garden("mint rue sage"), garden("sage"));
    let cups = [Cup(Herb(0), 0), Cup(Herb(2), 1), Cup(Herb(4), 1), Cup(Herb(255), 1)];
    let cups = cups.map(|cup| old.spawn(cup));
    new.load(&old.save().unwrap()).unwrap();
    assert_eq!(cups.map(|cup| new.get::<Cup>(cup).unwrap().0.0), [0, 0, 2, 255]);

    old.spawn(Cup(Herb(1), 1));
    let before = new.checksum();
    let refusal = new.load(&old.save().unwrap()).unwrap_err().to_string();
    assert!(refusal.starts_with("the save uses `rue` (in `Cup`), which `herbs` no"), "{refusal}");
    assert_eq!(new.checksum(), before);
}

#[test]
fn a_partial_save_names_only_its_own_rows_and_a_viewer_shows_it_whatever_is_gone() {
    let (mut old, mut viewer) = (garden("mint rue sage"), garden("dill"));
    let cup = old.spawn((Cup(Herb(1), 1), shelf(Herb(0), Herb(2))));
    let frame = old.save_only(&Selection::new().component::<Cup>()).unwrap();
    let info = SaveInfo::read(&frame).unwrap();
    assert_eq!(info.row_names().unwrap().ids("herbs").collect::<Vec<_>>(), ["rue"]);
    viewer.load_known(&frame).unwrap();
    assert_eq!(viewer.get(cup), Some(&Cup(Herb(1), 1)));
    assert!(viewer.load_warnings()[0].contains("`rue`"));
}

#[test]
fn a_save_without_ids_goes_by_position_unless_its_rows_are_assumed() {
    let (mut old, mut new) = (World::new(), garden("sage mint"));
    let cup = old.spawn(Cup(Herb(0), 1));
    new.load(&old.save().unwrap()).unwrap();
    assert_eq!(new.get(cup), Some(&Cup(Herb(0), 1)));
    new.assume_rows(names("mint sage"));
    new.load(&old.save().unwrap()).unwrap();
    assert_eq!(new.get(cup), Some(&Cup(Herb(1), 1)));
}

#[test]
fn a_hook_supplies_what_a_save_lacks_and_its_refusal_changes_nothing() {
    #[derive(Component)]
    struct Saucer;

    let (mut old, mut new) = (garden("mint"), garden("mint"));
    new.on_load("saucers", |world, load| {
        let cups: Vec<_> = world.query_filtered::<Entity, With<Cup>>().iter().collect();
        cups.iter().try_for_each(|&cup| world.insert(cup, Saucer))?;
        load.warn("saucers were laid");
        if cups.len() > 1 { Err("too many cups".into()) } else { Ok(()) }
    });
    let mut saucers = CachedQuery::<&Saucer>::new();
    assert_eq!(saucers.query(&new).iter().count(), 0);
    old.spawn(Cup(Herb(0), 1));
    new.load(&old.save().unwrap()).unwrap();
    assert_eq!(saucers.query(&new).iter().count(), 1);

    old.spawn(Cup(Herb(0), 2));
    let before = new.checksum();
    let refusal = new.load(&old.save().unwrap()).unwrap_err();
    assert!(
        matches!(&refusal, SaveError::Refused { cause } if cause.to_string() == "too many cups")
    );
    assert_eq!(new.checksum(), before);
    assert_eq!(new.load_warnings(), ["saucers were laid"]);
}

#[test]
fn a_regrouping_moves_fields_between_components_and_leaves_a_new_save_alone() {
    #[derive(Component)]
    #[retick(name = "Pot")]
    struct FirstPot(Herb, u8);
    #[derive(Component)]
    struct Lid(u8);
    #[derive(Component, Debug, PartialEq)]
    #[retick(version = 2)]
    struct Pot(u8);

    let (mut old, mut new) = (garden("mint sage"), garden("sage mint"));
    let pots = [old.spawn((FirstPot(Herb(0), 5), Lid(2))), old.spawn(FirstPot(Herb(1), 6))];
    new.register::<Pot>().unwrap();
    new.register_regrouping(|(pot, lid): (FirstPot, Option<Lid>)| {
        (Cup(pot.0, 1), Pot(pot.1 + lid.map_or(0, |lid| lid.0)))
    });
    let mut save = old.save().unwrap();
    for _ in 0..2 {
        new.load(&save).unwrap();
        let found =
            pots.map(|pot| (new.get::<Cup>(pot).unwrap().0, new.get::<Pot>(pot).unwrap().0));
        assert_eq!(found, [(Herb(1), 7), (Herb(0), 6)]);
        save = new.save().unwrap();
    }
}

#[test]
fn a_prefabs_handle_in_a_foreign_field_goes_to_the_copy() {
    #[derive(Component)]
    struct Spout(#[retick(serde)] Vec<Entity>);

    let mut world = World::new();
    let (kettle, lid) = (world.spawn(Cup(Herb(0), 0)), world.spawn(Cup(Herb(0), 0)));
    world.set_parent(lid, kettle).unwrap();
    world.insert(kettle, Spout(vec![lid])).unwrap();
    let copy = world.clone_entity(kettle).unwrap();
    assert_eq!(world.get::<Spout>(copy).unwrap().0, world.get::<Children>(copy).unwrap()[..]);
}
