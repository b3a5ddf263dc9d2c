//! Writes each target's seeds to its corpus, and fails if a target refuses one of its own.

use std::fs;
use std::path::Path;

use retick_fuzz::{Outcome, Refusal};

fn write(target: &str, seeds: Vec<Vec<u8>>, run: fn(&[u8]) -> Outcome) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in seeds.iter().enumerate() {
        if let Err(Refusal(message)) = run(seed) {
            panic!("`{target}` refuses its seed {number}: {message}");
        }
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
    println!("{target}: {} seeds", seeds.len());
}

fn main() {
    macro_rules! targets {
        ($($name:ident)*) => {
            $(write(stringify!($name), retick_fuzz::$name::seeds(), retick_fuzz::$name::run);)*
        };
    }
    targets!(chunks maps packed replays saves scenarios tables wire);
}
