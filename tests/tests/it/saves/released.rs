//! Saves that released formats wrote. They are never regenerated.

use retick::prelude::*;

use super::orchard::{Ledger, Netted, Orchard, Tree};

#[test]
fn a_save_in_format_1_opens_whole_and_has_the_future_that_it_had() {
    let (save, mut orchard) = (include_bytes!("../../../formats/orchard-1.save"), Orchard::empty());
    let world = &mut orchard.world;
    world.load(save).unwrap();
    assert_eq!((world.tick(), world.seed(), world.len()), (Tick(14), 11, 11));
    assert_eq!(world.checksum().to_string(), "d3bf5b6c2f11bc52");
    assert!(world.save().unwrap() == save, "nothing in the file was passed over");

    let netted = world.query_filtered::<Entity, With<Netted>>().single().unwrap();
    let (name, soil) = ("Schöner von Boskoop".to_owned(), (-1, -300, -70_000, i64::MIN, 0.1));
    let tree = Tree { name, at: [1.5, -0.0], lean: 0.25, mark: '√', soil, notes: vec![7, 300] };
    assert_eq!(world.get(netted), Some(&tree));
    assert_eq!(world.birth(netted).unwrap().to_bits(), 1_661_868_736);
    let ledger = world.resource::<Ledger>().unwrap();
    assert_eq!((ledger.grown, &ledger.fallen), (13, &[(4, 1), (5, 1), (9, 1)].into()));

    orchard.run(30);
    assert_eq!(orchard.world.checksum().to_string(), "f293d7ad8d885183");
}
