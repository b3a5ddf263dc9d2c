//! The body of packed content.

use retick::digest;
use retick_battle::{Loader, Setup};

use crate::Outcome;
use crate::fight::fight;

/// The signature and the version. The body's hash follows them.
const START: &[u8] = b"RETICKPK\x01\0\0\0";

pub fn run(body: &[u8]) -> Outcome {
    let setup = Setup::unpack(&[START, &digest(body).to_le_bytes(), body].concat())?;
    let packed = setup.pack()?;
    let again = Setup::unpack(&packed).expect("what was packed must unpack");
    assert!(again.pack()? == packed, "content did not survive being packed");
    fight(setup, 10)
}

pub fn seeds() -> Vec<Vec<u8>> {
    let pack = |name| Loader::new().units(40).load(name).unwrap().pack().unwrap();
    ["stress", "dungeon", "standstill"].map(|name| pack(name).split_off(START.len() + 8)).into()
}
