//! Making a battle, stepping it and asking about it.

use std::ffi::{c_char, c_void};
use std::mem::offset_of;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex, RwLock};

use retick_battle::map::Files;
use retick_battle::{BattleState, Loader, Provenance, Setup};
use retick_rewind::{History, Player, PlayerId, Rewinder, SessionBuilder};

use crate::arguments::{
    Blank, Growing, Out, bits_of, bytes, duration, given, items, known_bits, null, optional_text,
    text, unused,
};
use crate::catalog::Catalog;
use crate::components::{RETICK_NO_OWNER, RetickEntity};
use crate::handles::{RetickBattle, RetickWorld, in_battle};
use crate::instance::Instance;
use crate::status::*;

/// It has not been stepped.
pub const RETICK_STATE_LOADING: u32 = 1;
/// It is under way.
pub const RETICK_STATE_PLAYING: u32 = 2;
/// Ticks go by, and game time stands still.
pub const RETICK_STATE_PAUSED: u32 = 3;
/// It was won. The world plays on.
pub const RETICK_STATE_WON: u32 = 4;
/// It was lost. The world plays on.
pub const RETICK_STATE_LOST: u32 = 5;

/// A rewind is under way.
pub const RETICK_FLAG_REWINDING: u32 = 1;
/// A replay is open.
pub const RETICK_FLAG_REPLAYING: u32 = 2;
/// A replay is being recorded.
pub const RETICK_FLAG_RECORDING: u32 = 4;
/// A step failed. The battle will not step until a restore or a load mends it.
pub const RETICK_FLAG_BROKEN: u32 = 8;
/// `retick_battle_set_paused` has stopped the clock, or a failure in an advance has.
pub const RETICK_FLAG_PAUSED: u32 = 16;
/// The battle is in a match.
pub const RETICK_FLAG_IN_MATCH: u32 = 32;

/// The battle keeps its own past: every tick goes into the history and the rewinder, and a step that
/// fails is undone. A frontier with no stream open gets its land from memory.
pub const RETICK_CONFIG_AUTOMATIC: u32 = 1;

const DEFAULT_HISTORY_FRAMES: usize = 120;

/// A file in memory. This struct never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RetickFile {
    /// The path by which the configuration and the other files name it, such as `maps/cave.tmx`.
    pub path: *const c_char,
    /// Its bytes, which are copied at once.
    pub data: *const c_void,
    /// How many.
    pub data_size: usize,
}

/// What a battle is made from.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickConfig {
    /// `sizeof` this struct.
    pub size: usize,
    /// The name of a built-in scenario, or the path of a TOML file, a packed file or a replay.
    pub scenario: *const c_char,
    /// A folder or workbook of tables, or null for the scenario's own.
    pub tables: *const c_char,
    /// A Moving AI or Tiled map, or null for the scenario's own.
    pub map: *const c_char,
    /// The layer that holds a Tiled map's walls, or null for the usual one.
    pub collision_layer: *const c_char,
    /// The seed, or null for the scenario's own.
    pub seed: *const u64,
    /// The most bytes that the history may take, and as many the rewinder; 0 is 1 GiB.
    pub budget: usize,
    /// The size of the scenario's generated armies; 0 is its own.
    pub units: u32,
    /// How many threads a step may use, counting the caller's; 0 is one for each core.
    pub threads: u32,
    /// How many frames the history holds; 0 is 120.
    pub history_frames: u32,
    /// How much game time the rewinder holds; 0 is 6 seconds.
    pub rewind_seconds: f32,
    /// If there are any, all paths lead to these, and the disk is not touched.
    pub files: *const RetickFile,
    /// How many.
    pub file_count: usize,
    /// `RETICK_CONFIG_` bits.
    pub flags: u32,
    /// Must be 0.
    pub reserved: u32,
}

/// Where a battle stands.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickBattleInfo {
    /// `sizeof` this struct.
    pub size: usize,
    /// How many steps the world has taken.
    pub tick: u64,
    /// The earliest tick that the history holds, if it holds any.
    pub history_oldest: u64,
    /// The latest.
    pub history_newest: u64,
    /// The first tick of the open replay.
    pub replay_start: u64,
    /// Its last.
    pub replay_end: u64,
    /// What in the scenario's files deserves a second look, or "". It lasts as long as the battle.
    pub warnings: *const c_char,
    /// How many frames the history holds.
    pub history_frames: u32,
    /// How much game time a rewind could go back by.
    pub rewind_seconds: f32,
    /// A `RETICK_STATE_`.
    pub state: u32,
    /// `RETICK_FLAG_` bits.
    pub flags: u32,
    /// The map's width in cells.
    pub map_width: u32,
    /// Its height.
    pub map_height: u32,
    /// How far the clock has come from the tick before to this one, from 0 to 1.
    pub fraction: f32,
    /// What `retick_battle_set_speed` has set.
    pub speed: f32,
    /// The player at this machine, or `RETICK_NO_OWNER` in a replay and until a match gives a seat.
    pub player: u32,
    /// The library's own.
    pub reserved: u32,
}

// SAFETY: it is numbers and raw pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickConfig {
    const FIRST_SIZE: usize = offset_of!(Self, files);
}
// SAFETY: it is numbers and a raw pointer after its `size`, and ends in no padding.
unsafe impl Growing for RetickBattleInfo {
    const FIRST_SIZE: usize = offset_of!(Self, fraction);
}

/// Loads what `config` asks for, and notes that for replays.
///
/// # Safety
/// Its pointers are null or valid.
unsafe fn load(config: &RetickConfig) -> Outcome<(Setup, Provenance)> {
    // SAFETY: the caller promises that, unless null, each text ends in a NUL and `seed` is
    // readable.
    let (scenario, tables, map, layer, seed) = unsafe {
        (
            text(config.scenario, "scenario")?,
            optional_text(config.tables, "tables")?,
            optional_text(config.map, "map")?,
            optional_text(config.collision_layer, "collision_layer")?,
            config.seed.as_ref().copied(),
        )
    };
    known_bits(config.flags, RETICK_CONFIG_AUTOMATIC, "RETICK_CONFIG_")?;
    unused(config.reserved, "reserved")?;
    // SAFETY: the array and the pointers in it are null or valid for their counts.
    let files = unsafe {
        let read =
            |it: &RetickFile| Ok((text(it.path, "path")?, bytes(it.data, it.data_size, "data")?));
        items(config.files, config.file_count, "files")?
            .iter()
            .map(read)
            .collect::<Outcome<Vec<_>>>()?
    };
    let files = if files.is_empty() { Files::default() } else { Files::in_memory(files) };
    let units = (config.units != 0).then_some(config.units);
    let mut loader = tables.into_iter().fold(Loader::new().files(files), Loader::tables);
    loader = map.into_iter().fold(loader, Loader::map);
    loader = layer.into_iter().fold(loader, Loader::collision_layer);
    loader = seed.into_iter().fold(loader, Loader::seed);
    loader = units.into_iter().fold(loader, Loader::units);
    Ok((loader.load(scenario)?, Provenance::new(&loader, scenario.as_ref())))
}

fn open(config: &RetickConfig, (setup, provenance): (Setup, Provenance)) -> Outcome<Instance> {
    let budget = if config.budget == 0 { History::DEFAULT_BUDGET } else { config.budget };
    let frames = match config.history_frames {
        0 => DEFAULT_HISTORY_FRAMES,
        frames => frames as usize,
    };
    let mut rewinder = Rewinder::new().with_budget(budget);
    if config.rewind_seconds != 0.0 {
        rewinder = rewinder.with_span(duration(config.rewind_seconds, "rewind_seconds")?);
    }
    let warnings = c_string(&setup.warnings.to_string());
    let mut battle = setup.start().map_err(|error| Failure::new(RETICK_ERROR_DATA, error))?;
    let catalog = Catalog::new(&battle);
    for ty in catalog.built_in.iter().map(|entry| &entry.ty).chain([&catalog.body]) {
        battle.world_mut().register_dynamic(ty)?;
    }
    let history = History::new(frames).with_budget(budget);
    let is_automatic = config.flags & RETICK_CONFIG_AUTOMATIC != 0;
    let builder = SessionBuilder::new().history(history).rewinder(rewinder);
    let mut instance = Instance {
        session: (if is_automatic { builder } else { builder.manual() }).start(battle)?,
        is_automatic,
        land: None,
        notices: None,
        is_interpolating: false,
        news: Default::default(),
        script: None,
        provenance,
        catalog: Arc::new(RwLock::new(catalog)),
        events_taken: usize::MAX,
        index: Default::default(),
        save: Vec::new(),
        packet: Vec::new(),
        warnings,
        load_warnings: Default::default(),
        threads: Default::default(),
    };
    instance.threads.start(instance.session.game_mut()?.schedule_mut(), config.threads)?;
    Ok(instance)
}

/// Makes a battle at tick 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_create(
    config: *const RetickConfig,
    battle: *mut *mut RetickBattle,
) -> RetickStatus {
    guard(|| {
        // SAFETY: the host promises that, unless null, `config` is as large as its `size` says and
        // `battle` is writable.
        let (config, out) = unsafe { (given(config, "config")?, Out::new(battle, "battle")?) };
        // SAFETY: the host promises that the config's texts, seed and files are null or readable
        // during this call.
        let instance = Mutex::new(open(&config, unsafe { load(&config)? })?);
        let place = NonNull::from(Box::leak(Box::<RetickBattle>::new_uninit())).cast();
        // SAFETY: the place is a new allocation of this type.
        unsafe { place.write(RetickBattle { instance, world: RetickWorld::of_host(place) }) };
        out.set(place.as_ptr());
        Ok(())
    })
}

/// Frees a battle, ends its recording, commits its stream and waits for its threads. As with `free`,
/// null is allowed. To hear of a failure to write, finish the recording and commit the stream first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_destroy(battle: *mut RetickBattle) -> RetickStatus {
    guard(|| {
        // SAFETY: the host promises that `battle` is null or a live handle, which
        // `retick_battle_create` allocated as a `Box`. The lock shows that no call is using it.
        unsafe {
            if let Some(handle) = battle.as_ref() {
                handle.instance()?.close();
                drop(Box::from_raw(battle));
            }
        }
        Ok(())
    })
}

/// Gives the handle through which the host reads and edits the world. It lasts as long as the battle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_world(
    battle: *mut RetickBattle,
    world: *mut *mut RetickWorld,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `world` is
    // writable.
    let (battle, world) = unsafe { (battle.as_ref(), Out::new(world, "world")) };
    guard(|| {
        let battle = battle.ok_or_else(|| null("battle"))?;
        world.map(|world| world.set(std::ptr::from_ref(&battle.world).cast_mut()))
    })
}

/// Runs one tick with the inputs sent since the last. With a replay open, plays its next tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_step(battle: *mut RetickBattle) -> RetickStatus {
    // SAFETY: the host promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, Instance::step)
}

/// Gives a hash of the whole state, the same as in Rust and on every platform.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_checksum(
    battle: *mut RetickBattle,
    checksum: *mut u64,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `checksum` is
    // writable.
    let (battle, checksum) = unsafe { (battle.as_ref(), Out::new(checksum, "checksum")) };
    in_battle(battle, |instance| {
        checksum.map(|out| out.set(instance.session.world().checksum().to_bits()))
    })
}

/// Gives a player's hero, living or dead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_hero(
    battle: *mut RetickBattle,
    player: u32,
    hero: *mut RetickEntity,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `hero` is
    // writable.
    let (battle, hero) = unsafe { (battle.as_ref(), Out::new(hero, "hero")) };
    in_battle(battle, |instance| {
        let (hero, found) = (hero?, instance.session.game().hero(PlayerId(player)));
        (found.map(|unit| hero.set(unit.id().to_bits()))).ok_or_else(|| {
            let is_in = instance.session.game().player(PlayerId(player)).is_some();
            let why = if is_in { "" } else { ", as it has not entered; send `RETICK_INPUT_ENTER`" };
            Failure::new(RETICK_ERROR_MISSING, format!("player {player} has no hero{why}"))
        })
    })
}

/// Fills `info`, whose `size` must be set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_info(
    battle: *mut RetickBattle,
    info: *mut RetickBattleInfo,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `info` is writable
    // for its `size`.
    let (battle, info) = unsafe { (battle.as_ref(), Blank::new(info, "info")) };
    in_battle(battle, |instance| info.map(|info| info.fill(describe(instance))))
}

fn describe(instance: &Instance) -> RetickBattleInfo {
    let Instance { session, warnings, .. } = instance;
    let (battle, history) = (session.game(), session.history());
    let replay = session.replay().map(Player::replay);
    let flags = [
        (RETICK_FLAG_REWINDING, session.is_rewinding()),
        (RETICK_FLAG_REPLAYING, replay.is_some()),
        (RETICK_FLAG_RECORDING, session.is_recording()),
        (RETICK_FLAG_BROKEN, battle.world().is_broken()),
        (RETICK_FLAG_PAUSED, session.is_paused()),
        (RETICK_FLAG_IN_MATCH, instance.is_in_match()),
    ];
    RetickBattleInfo {
        size: 0,
        tick: session.tick().0,
        history_oldest: history.and_then(History::oldest).map_or(0, |tick| tick.0),
        history_newest: history.and_then(History::newest).map_or(0, |tick| tick.0),
        replay_start: replay.map_or(0, |replay| replay.start().0),
        replay_end: replay.map_or(0, |replay| replay.end().0),
        warnings: warnings.as_ptr(),
        history_frames: history.map_or(0, History::len) as u32,
        rewind_seconds: session.rewinder().map_or(0.0, |it| it.available().as_secs_f32()),
        state: match battle.state() {
            BattleState::Loading => RETICK_STATE_LOADING,
            BattleState::Paused => RETICK_STATE_PAUSED,
            BattleState::Won => RETICK_STATE_WON,
            BattleState::Lost => RETICK_STATE_LOST,
            _ => RETICK_STATE_PLAYING,
        },
        flags: bits_of(flags),
        map_width: battle.map().width(),
        map_height: battle.map().height(),
        fraction: session.fraction(),
        speed: session.speed(),
        player: session.local_player().map_or(RETICK_NO_OWNER, |player| player.0),
        reserved: 0,
    }
}
