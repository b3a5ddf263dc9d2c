//! The body of a save, through the diff and both ways to load. The first byte says which.

use std::sync::LazyLock;

use retick::{diff, digest};
use retick_battle::ScriptedPlayers;

use crate::fight::brawl;
use crate::{Outcome, choose, chosen};

const MAGIC: &[u8] = b"RETICKSV";
/// The magic, the format and the length.
const HEAD: usize = 20;

static NEW_BRAWL: LazyLock<Vec<u8>> = LazyLock::new(|| brawl().world().save().unwrap());

/// A save's format as one byte, and then all that lies between its length and its hash.
pub(crate) fn body(save: &[u8]) -> Vec<u8> {
    chosen(save[MAGIC.len()].into(), &save[HEAD..save.len() - 8])
}

/// The save that has this [`body`].
pub(crate) fn seal(body: &[u8]) -> Vec<u8> {
    let (&format, rest) = body.split_first().unwrap_or((&1, body));
    let len = (HEAD + rest.len() + 8) as u64;
    let mut save = [MAGIC, &u32::from(format).to_le_bytes(), &len.to_le_bytes(), rest].concat();
    save.extend(digest(&save).to_le_bytes());
    save
}

pub fn run(data: &[u8]) -> Outcome {
    let (only_known, body) = choose(data, &[false, true])?;
    let (save, mut battle) = (seal(body), brawl());
    diff(&NEW_BRAWL, &save, 20).iter().flatten().for_each(|found| drop(found.to_string()));

    let (before, world) = (battle.world().checksum(), battle.world_mut());
    let loaded = if only_known { world.load_known(&save).map(drop) } else { world.load(&save) };
    if let Err(error) = loaded {
        assert_eq!(world.checksum(), before, "a refused load changed the world");
        return Err(error.into());
    }
    let (again, checksum) = (world.save().unwrap(), world.checksum());
    world.load(&again).unwrap();
    assert_eq!(world.checksum(), checksum, "a loaded world did not survive a save");
    Ok(())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut battle = brawl();
    let players = ScriptedPlayers::new(&battle);
    let seeds = [(0, 1), (0, 200), (1, 100)].map(|(way, ticks)| {
        (0..ticks).for_each(|_| battle.step(&players.inputs(&battle)).unwrap());
        chosen(way, body(&battle.world().save().unwrap()))
    });
    seeds.into()
}
