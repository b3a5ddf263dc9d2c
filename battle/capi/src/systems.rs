//! Systems whose code is a C callback.

use std::ffi::{c_char, c_void};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use retick::dynamic::{Declaration, Mode, Params, Terms, View};
use retick::prelude::*;
use retick::{ScheduleError, System};
use retick_battle::crowd::SpatialIndex;
use retick_battle::map::Footprint;
use retick_battle::math::Vec2;
use retick_battle::{BattleEvent, Effects, Inputs, Rulebook, Sites};

use crate::arguments::{Growing, given, items, known_bits, null, optional_text, text, unused};
use crate::catalog::Catalog;
use crate::components::{RETICK_TYPE_STATS, RETICK_TYPE_UNIT};
use crate::context::SystemContext;
use crate::direct::{self, Reach};
use crate::handles::{RetickBattle, RetickWorld, in_battle};
use crate::index;
use crate::instance::Instance;
use crate::query::{Plan, RetickBatch, RetickTerm};
use crate::status::*;

/// The system calls `retick_world_find_in_area`. That reads every unit's position.
pub const RETICK_USES_AREA: u32 = 1;
/// The system calls `retick_world_next_event`.
pub const RETICK_USES_EVENTS: u32 = 2;
/// The system calls `retick_world_affect`. That reads every unit's `RetickUnit` and `RetickStats`.
pub const RETICK_USES_EFFECTS: u32 = 4;
/// The system runs alone, and may make any call on its world, as the host may. Its edits and
/// operations are made at once. It has no terms, and is called once a tick with a `count` of 0.
pub const RETICK_USES_WORLD: u32 = 8;
/// The system judges the whole fight, as a rule for winning does. So it is left out of the ticks
/// that are predicted only near a view.
pub const RETICK_USES_WHOLE_FIGHT: u32 = 16;

/// A system's code. It is called once for each batch that matches, in order, on any of the battle's
/// threads. If its terms are only resources and look-ups, it is called once a tick with a `count`
/// of 0. Any status but `RETICK_OK` fails the step. It must not throw or `longjmp`.
pub type RetickCallback = Option<
    unsafe extern "C" fn(
        world: *mut RetickWorld,
        batch: *const RetickBatch,
        user: *mut c_void,
    ) -> RetickStatus,
>;

/// A system, and all that it reads and writes. Of these pointers the library keeps only `run` and
/// `user`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct RetickSystem {
    /// `sizeof` this struct.
    pub size: usize,
    /// Its name.
    pub name: *const c_char,
    /// A system that it is to run just before, in the same stage; or null.
    pub before: *const c_char,
    /// A system that it is to run just after, in the same stage; or null. With neither it runs last.
    pub after: *const c_char,
    /// Its terms.
    pub terms: *const RetickTerm,
    /// How many.
    pub term_count: usize,
    /// Its code.
    pub run: RetickCallback,
    /// Passed to `run`. Nothing that changes and affects the fight may be kept there, since no
    /// restore would bring it back: use a resource.
    pub user: *mut c_void,
    /// `RETICK_USES_` bits.
    pub uses: u32,
    /// It runs on the ticks that are multiples of this; 0 is 1.
    pub every: u32,
    /// The version of its behaviour; 0 is 1. A replay recorded under another is refused.
    pub version: u32,
    /// Must be 0.
    pub reserved: u32,
}

// SAFETY: it is numbers and nullable pointers after its `size`, and ends in no padding.
unsafe impl Growing for RetickSystem {}

struct Callback {
    run: unsafe extern "C" fn(*mut RetickWorld, *const RetickBatch, *mut c_void) -> RetickStatus,
    user: *mut c_void,
    plan: Plan,
    catalog: Arc<RwLock<Catalog>>,
    /// It outlives each run, so that a late call through it is an error and not a wild pointer.
    world: RetickWorld,
    /// Scratch that each run rebuilds, with the map's extent, if the system searches by area.
    index: Option<(Mutex<SpatialIndex>, Vec2)>,
}

// SAFETY: the header tells the host that `run` is called with `user` on any thread.
unsafe impl Send for Callback {}
// SAFETY: through a shared callback, `user` is only passed to `run`, which the header says may be
// called on any of the battle's threads.
unsafe impl Sync for Callback {}

impl Callback {
    fn run_alone(&self, world: &mut World) -> Outcome {
        let batch = RetickBatch { size: size_of::<RetickBatch>(), ..RetickBatch::zeroed() };
        direct::lend(Reach::Write(world), &self.catalog, || {
            // SAFETY: the host vouches for its callback, and both pointers outlive the call.
            unsafe { (self.run)(RetickWorld::direct(), &batch, self.user) }
        })
    }

    fn run_once<'w>(&self, view: View<'w>, mut params: Params<'w>) -> Outcome {
        let catalog = &*self.catalog.read().unwrap_or_else(PoisonError::into_inner);
        let mut index = None;
        if let Some((scratch, extent)) = &self.index {
            let index = index.insert(scratch.lock().unwrap_or_else(PoisonError::into_inner));
            index::rebuild(index, *extent, view, catalog)?;
        }
        let mut gather = || {
            Some(SystemContext {
                view,
                catalog,
                commands: params.take::<Commands>()?,
                tick: params.take::<Tick>()?,
                time: params.take::<Res<Time>>()?,
                random: params.take::<Random>()?,
                sites: params.take::<Sites>()?,
                book: params.take::<Const<Rulebook>>()?,
                footprints: params.take::<Query<&Footprint>>()?,
                inputs: (params.take::<Cache<Inputs>>()?, 0),
                events: params.take::<EventReader<BattleEvent>>().map(|events| (events, 0)),
                effects: params.take::<ResMut<Effects>>(),
                index: index.as_deref(),
            })
        };
        let mut context =
            gather().ok_or_else(|| Failure::new(RETICK_ERROR_MISSING, "the world has no time"))?;
        self.world.during(&mut context, |world| {
            let call = |batch: RetickBatch| {
                // SAFETY: the host vouches for its callback, and both pointers outlive the call.
                call_back(|| unsafe { (self.run)(world, &batch, self.user) })
            };
            let Some(query) = &self.plan.query else { return call(self.plan.show(view, None)?) };
            view.batches(query)?.try_for_each(|batch| call(self.plan.show(view, Some(&batch))?))
        })
    }
}

fn declare(plan: &Plan, uses: u32, catalog: &Catalog) -> Outcome<Declaration> {
    let mut declaration = (plan.declare().param::<Commands>().param::<Tick>())
        .param::<Res<Time>>()
        .param::<Random>()
        .param::<Sites>()
        .param::<Const<Rulebook>>()
        .param::<Query<&Footprint>>()
        .param::<Cache<Inputs>>();
    if uses & RETICK_USES_AREA != 0 {
        declaration = declaration.query(index::bodies(catalog)?);
    }
    if uses & RETICK_USES_EVENTS != 0 {
        declaration = declaration.param::<EventReader<BattleEvent>>();
    }
    if uses & RETICK_USES_EFFECTS != 0 {
        let (unit, stats) = (catalog.entry(RETICK_TYPE_UNIT)?, catalog.entry(RETICK_TYPE_STATS)?);
        let sources = Terms::new().column(&unit.ty, Mode::Read).column(&stats.ty, Mode::Read);
        declaration = declaration.query(sources).param::<ResMut<Effects>>();
    }
    Ok(declaration)
}

fn build(given: &RetickSystem, terms: &[RetickTerm], instance: &Instance) -> Outcome<System> {
    unused(given.reserved, "reserved")?;
    let known = RETICK_USES_AREA | RETICK_USES_EVENTS | RETICK_USES_EFFECTS | RETICK_USES_WORLD;
    known_bits(given.uses, known | RETICK_USES_WHOLE_FIGHT, "RETICK_USES_")?;
    let is_exclusive = given.uses & RETICK_USES_WORLD != 0;
    if is_exclusive && !terms.is_empty() {
        return Err(Failure::argument(
            "a system with `RETICK_USES_WORLD` takes no terms; it queries its world",
        ));
    }
    let catalog = instance.catalog.read().unwrap_or_else(PoisonError::into_inner);
    let plan = Plan::new(terms, &catalog)?;
    let declaration = declare(&plan, given.uses, &catalog)?;
    let extent = index::extent(instance.session.game().map());
    let callback = Callback {
        run: given.run.ok_or_else(|| null("run"))?,
        user: given.user,
        plan,
        catalog: Arc::clone(&instance.catalog),
        world: RetickWorld::of_system(),
        index: (given.uses & RETICK_USES_AREA != 0).then(|| (Mutex::default(), extent)),
    };
    let system = match is_exclusive {
        true => (move |world: &mut World| callback.run_alone(world)).into_system(),
        false => declaration.into_system(move |view, params| Ok(callback.run_once(view, params)?)),
    };
    let is_whole = given.uses & RETICK_USES_WHOLE_FIGHT != 0;
    let system = if is_whole { system.confirmed_only() } else { system };
    Ok(system.every(given.every.max(1)).version(given.version.max(1)))
}

/// A system's name, and those of the systems that it is to come before and after.
type Names<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

/// # Safety
/// As for any function of the library.
unsafe fn install(
    battle: *mut RetickBattle,
    system: *const RetickSystem,
    place: impl FnOnce(&mut Schedule, Names<'_>, System) -> Outcome,
) -> RetickStatus {
    // SAFETY: the caller promises that `battle` is null or a live handle.
    in_battle(unsafe { battle.as_ref() }, |instance| {
        // SAFETY: the caller promises that, unless null, `system` is as large as its `size` says,
        // its texts end in a NUL, and `terms` holds `term_count` terms.
        let (given, names, terms) = unsafe {
            let it = given(system, "system")?;
            let (before, after) =
                (optional_text(it.before, "before")?, optional_text(it.after, "after")?);
            (it, (text(it.name, "name")?, before, after), items(it.terms, it.term_count, "terms")?)
        };
        let system = build(&given, terms, instance)?;
        let battle = instance.edit()?;
        place(battle.schedule_mut(), names, system)?;
        // A save may hold the system's place in the events, so a load must know of it at once.
        let mut schedule = std::mem::take(battle.schedule_mut());
        let prepared = schedule.prepare(battle.world_mut());
        *battle.schedule_mut() = schedule;
        Ok(prepared?)
    })
}

/// Adds a system. It runs beside any others whose access allows, to the same result as in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_add_system(
    battle: *mut RetickBattle,
    system: *const RetickSystem,
) -> RetickStatus {
    let add = |schedule: &mut Schedule, names: Names<'_>, system: System| match names {
        (name, None, None) => Ok(schedule.add(name, system)?),
        (name, Some(anchor), None) => Ok(schedule.add_before(anchor, name, system)?),
        (name, None, Some(anchor)) => Ok(schedule.add_after(anchor, name, system)?),
        _ => Err(Failure::argument("a system takes `before` or `after`, not both")),
    };
    // SAFETY: the host promises that, unless null, `battle` is a live handle, `system` is as large
    // as its `size` says, and its texts and terms are readable.
    unsafe { install(battle, system, add) }
}

/// Puts a system in the place of the one with its name. `before` and `after` must be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_replace_system(
    battle: *mut RetickBattle,
    system: *const RetickSystem,
) -> RetickStatus {
    let replace = |schedule: &mut Schedule, names: Names<'_>, system: System| match names {
        (name, None, None) => Ok(schedule.replace(name, system)?),
        _ => Err(Failure::argument(
            "a replacement keeps its place, so it takes no `before` or `after`",
        )),
    };
    // SAFETY: the host promises that, unless null, `battle` is a live handle, `system` is as large
    // as its `size` says, and its texts and terms are readable.
    unsafe { install(battle, system, replace) }
}

/// Switches a system on or off, whether it is the game's or the fight's own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn retick_battle_enable_system(
    battle: *mut RetickBattle,
    name: *const c_char,
    enabled: bool,
) -> RetickStatus {
    // SAFETY: the host promises that, unless null, `battle` is a live handle and `name` ends in a
    // NUL.
    let (battle, name) = unsafe { (battle.as_ref(), text(name, "name")) };
    in_battle(battle, |instance| {
        let switch: fn(&mut Schedule, &str) -> Result<(), ScheduleError> =
            if enabled { Schedule::enable } else { Schedule::disable };
        Ok(switch(instance.edit()?.schedule_mut(), name?)?)
    })
}
