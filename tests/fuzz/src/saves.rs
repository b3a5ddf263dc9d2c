//! The body of a save, through the diff and both ways to load. The first byte says which.

use std::sync::LazyLock;

use retick::{World, diff, digest};
use retick_battle::ScriptedPlayers;

use crate::fight::brawl;
use crate::{Outcome, choose, chosen};

/// The signature and the version. The length of the whole save follows them.
const START: usize = 12;

static NEW_BRAWL: LazyLock<Vec<u8>> = LazyLock::new(|| brawl().world().save().unwrap());

/// A save without its signature, version, length and hash.
pub(crate) fn body(save: &[u8]) -> &[u8] {
    &save[START + 8..save.len() - 8]
}

/// The save that has this [`body`].
pub(crate) fn seal(body: &[u8]) -> Vec<u8> {
    let (empty, len) = (World::new().save().unwrap(), (START + 16 + body.len()) as u64);
    let mut save = [&empty[..START], &len.to_le_bytes(), body].concat();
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
