//! `cargo demo`: the fight of `retick run`, without the program's window, server and options.

#![forbid(unsafe_code)]

use std::error::Error;

use retick_battle::{Battle, Loader};
use retick_rewind::History;

const TICKS: u64 = 600;
const REWOUND: usize = 60;

fn main() -> Result<(), Box<dyn Error>> {
    let mut battle = Loader::new().load("stress")?.start()?;
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    battle.schedule_mut().set_threads(threads)?;
    let mut history = History::new(REWOUND);

    println!("Two armies fight for {TICKS} ticks, and the last {REWOUND} are kept.");
    println!("{:>6}{:>8}{:>10}{:>9}{:>8}  checksum", "tick", "alive", "fighting", "hits", "kills");
    print_row(&battle);
    fight(&mut battle, &mut history)?;
    let first = battle.world().checksum();

    println!("\nTime goes back {REWOUND} ticks, and they fight those again.");
    let oldest = history.oldest().ok_or("no tick was kept")?;
    history.restore(battle.world_mut(), oldest)?;
    print_row(&battle);
    fight(&mut battle, &mut history)?;
    if battle.world().checksum() != first {
        return Err("the fight ended differently after the rewind".into());
    }
    println!("\nBoth times the fight ended with the checksum {first}");
    Ok(())
}

fn fight(battle: &mut Battle, history: &mut History) -> Result<(), Box<dyn Error>> {
    while battle.world().tick().0 < TICKS {
        history.record(battle.world())?;
        battle.step(&[])?;
        if battle.world().tick().0.is_multiple_of(REWOUND as u64) {
            print_row(battle);
        }
    }
    Ok(())
}

fn print_row(battle: &Battle) {
    let (world, census, totals) = (battle.world(), battle.census(), battle.statistics());
    println!(
        "{:>6}{:>8}{:>10}{:>9}{:>8}  {}",
        world.tick().0,
        census.alive,
        census.engaged,
        totals.hits,
        totals.kills,
        world.checksum()
    );
}
