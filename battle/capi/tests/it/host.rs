//! A small host for the tests to drive.

use std::ffi::{CStr, CString, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use retick_battle::{Battle, Loader};
use retick_capi::*;

/// Makes a call into the library.
macro_rules! c {
    ($call:expr) => {{
        // SAFETY: each test passes null or valid pointers.
        #[allow(clippy::macro_metavars_in_unsafe)]
        let result = unsafe { $call };
        result
    }};
}

/// Makes a call that must succeed.
macro_rules! ok {
    ($call:expr) => {
        assert_eq!($crate::host::c!($call), RETICK_OK, "{}", $crate::host::message())
    };
}

/// Makes a call that must fail with this status, and with these words in its message.
macro_rules! refused {
    ($call:expr, $status:expr, $words:expr) => {{
        let (status, message) = ($crate::host::c!($call), $crate::host::message());
        assert!(status == $status && message.contains($words), "status {status}: {message}");
    }};
}

/// A struct with its `size`, these fields, and zeroes.
macro_rules! sized {
    ($Struct:ident $(, $field:ident $(: $value:expr)?)* $(,)?) => {
        $Struct { size: size_of::<$Struct>(), $($field $(: $value)?,)* ..Default::default() }
    };
}

pub(crate) use {c, ok, refused, sized};

pub(crate) fn message() -> String {
    c!(CStr::from_ptr(retick_last_error())).to_str().unwrap().to_owned()
}

pub(crate) fn c_path(path: &Path) -> CString {
    CString::new(path.to_str().unwrap()).unwrap()
}

pub(crate) fn term(r#type: RetickType, access: u32) -> RetickTerm {
    RetickTerm { r#type, access }
}

pub(crate) fn value<T>(r#type: RetickType, data: &T) -> RetickValue {
    RetickValue { r#type, data: std::ptr::from_ref(data).cast(), data_size: size_of::<T>() }
}

pub(crate) fn column<T>(batch: &RetickBatch, term: usize) -> &'static mut [T] {
    c!(std::slice::from_raw_parts_mut(batch.columns[term].cast(), batch.count))
}

pub(crate) fn entities(batch: &RetickBatch) -> &'static [RetickEntity] {
    c!(std::slice::from_raw_parts(batch.entities, batch.count))
}

pub(crate) fn get<T: Copy>(world: *mut RetickWorld, entity: RetickEntity, ty: RetickType) -> T {
    let mut address = null();
    ok!(retick_world_get(world, entity, ty, &mut address));
    c!(*address.cast())
}

pub(crate) fn batches(world: *mut RetickWorld, terms: &[RetickTerm]) -> Vec<RetickBatch> {
    let mut batch = sized!(RetickBatch);
    let next = || {
        ok!(retick_world_query(world, terms.as_ptr(), terms.len(), &mut batch));
        (batch.count > 0).then_some(batch)
    };
    std::iter::from_fn(next).collect()
}

pub(crate) fn events(world: *mut RetickWorld) -> Vec<RetickEvent> {
    let mut event = sized!(RetickEvent);
    let next = || {
        ok!(retick_world_next_event(world, &mut event));
        (event.kind != RETICK_EVENT_NONE).then_some(event)
    };
    std::iter::from_fn(next).collect()
}

pub(crate) fn near(world: *mut RetickWorld, area: &RetickArea) -> Vec<RetickEntity> {
    let mut count = 0;
    ok!(retick_world_find_in_area(world, area, null_mut(), 0, &mut count));
    let mut found = vec![0; count];
    ok!(retick_world_find_in_area(world, area, found.as_mut_ptr(), count, &mut count));
    found
}

type Code = Box<dyn Fn(*mut RetickWorld, &RetickBatch) -> RetickStatus>;

unsafe extern "C" fn run(
    world: *mut RetickWorld,
    batch: *const RetickBatch,
    code: *mut c_void,
) -> RetickStatus {
    c!((*code.cast::<Code>())(world, &*batch))
}

pub(crate) struct Host {
    pub(crate) battle: *mut RetickBattle,
    pub(crate) world: *mut RetickWorld,
}

impl Host {
    pub(crate) fn new(config: RetickConfig) -> Self {
        let (mut battle, mut world) = (null_mut(), null_mut());
        ok!(retick_battle_create(&config, &mut battle));
        ok!(retick_battle_world(battle, &mut world));
        Self { battle, world }
    }

    pub(crate) fn dungeon() -> Self {
        Self::new(sized!(RetickConfig, scenario: c"dungeon".as_ptr(), threads: 1))
    }

    /// Two small armies, and the same fight in Rust.
    pub(crate) fn armies() -> (Self, Battle) {
        let config =
            sized!(RetickConfig, scenario: c"stress".as_ptr(), units: 200, seed: &7, threads: 2);
        (
            Self::new(config),
            Loader::new().units(200).seed(7).load("stress").unwrap().start().unwrap(),
        )
    }

    pub(crate) fn step(&self, ticks: u32) {
        (0..ticks).for_each(|_| ok!(retick_battle_step(self.battle)));
    }

    pub(crate) fn walk_east(&self) {
        let vector = RetickVec2 { x: 1.0, y: 0.0 };
        ok!(retick_battle_send(self.battle, &sized!(RetickInput, kind: RETICK_INPUT_MOVE, vector)));
    }

    pub(crate) fn checksum(&self) -> u64 {
        let mut checksum = 0;
        ok!(retick_battle_checksum(self.battle, &mut checksum));
        checksum
    }

    pub(crate) fn info(&self) -> RetickBattleInfo {
        let mut info = sized!(RetickBattleInfo);
        ok!(retick_battle_info(self.battle, &mut info));
        info
    }

    pub(crate) fn hero(&self) -> RetickEntity {
        let mut hero = 0;
        ok!(retick_battle_hero(self.battle, 0, &mut hero));
        hero
    }

    pub(crate) fn row(&self, table: u32, name: &CStr) -> u32 {
        let mut row = 0;
        ok!(retick_world_find_row(self.world, table, name.as_ptr(), &mut row));
        row
    }

    pub(crate) fn spawn(&self, values: &[RetickValue]) -> RetickEntity {
        let mut entity = 0;
        ok!(retick_world_spawn(self.world, values.as_ptr(), values.len(), &mut entity));
        entity
    }

    /// Defines a type with one field of four bytes, named `value`.
    pub(crate) fn define(
        &self,
        how: unsafe extern "C" fn(
            *mut RetickBattle,
            *const RetickDefinition,
            *mut RetickType,
        ) -> RetickStatus,
        name: &CStr,
        kind: u32,
    ) -> RetickType {
        let (field, mut ty) =
            (RetickField { name: c"value".as_ptr(), offset: 0, kind, length: 0 }, 0);
        let definition = sized!(RetickDefinition, name: name.as_ptr(), fields: &field, field_count: 1, value_size: 4);
        ok!(how(self.battle, &definition, &mut ty));
        ty
    }

    pub(crate) fn add(&self, system: RetickSystem) {
        ok!(retick_battle_add_system(self.battle, &system));
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        ok!(retick_battle_destroy(self.battle));
    }
}

/// A system that runs `code`. Its terms and its code are leaked, so that they outlive any battle.
pub(crate) fn system(
    name: &'static CStr,
    terms: &[RetickTerm],
    code: impl Fn(*mut RetickWorld, &RetickBatch) -> RetickStatus + 'static,
) -> RetickSystem {
    sized!(
        RetickSystem,
        name: name.as_ptr(),
        terms: terms.to_vec().leak().as_ptr(),
        term_count: terms.len(),
        run: Some(run),
        user: Box::into_raw(Box::<Code>::new(Box::new(code))).cast(),
    )
}

pub(crate) fn vec2(x: f32, y: f32) -> RetickVec2 {
    RetickVec2 { x, y }
}

pub(crate) fn lent(text: *const std::ffi::c_char) -> String {
    c!(CStr::from_ptr(text)).to_str().unwrap().to_owned()
}

/// All that a call which lists gives.
pub(crate) fn list<T: Clone + Default>(
    call: impl Fn(*mut T, usize, *mut usize) -> RetickStatus,
) -> Vec<T> {
    let mut count = 0;
    assert_eq!(call(null_mut(), 0, &mut count), RETICK_OK, "{}", message());
    let mut items = vec![T::default(); count];
    assert_eq!(call(items.as_mut_ptr(), count, &mut count), RETICK_OK);
    items
}

pub(crate) fn unit(world: *mut RetickWorld, entity: RetickEntity) -> RetickUnitInfo {
    let mut info = sized!(RetickUnitInfo);
    ok!(retick_world_unit(world, entity, &mut info));
    info
}

impl Host {
    pub(crate) fn automatic(scenario: &CStr) -> Self {
        let flags = RETICK_CONFIG_AUTOMATIC;
        Self::new(sized!(RetickConfig, scenario: scenario.as_ptr(), threads: 1, flags))
    }

    pub(crate) fn send(&self, input: RetickInput) {
        ok!(retick_battle_send(self.battle, &input));
    }

    /// Lets a tick's time pass.
    pub(crate) fn advance(&self) {
        ok!(retick_battle_advance(self.battle, 1.0 / 60.0, null_mut()));
    }

    /// The units of a character.
    pub(crate) fn all(&self, character: &CStr) -> Vec<RetickEntity> {
        let row = self.row(RETICK_TABLE_CHARACTERS, character);
        let units = batches(self.world, &[term(RETICK_TYPE_UNIT, RETICK_READ)]);
        let units = units.iter().flat_map(entities).copied();
        units.filter(|&it| unit(self.world, it).character == row).collect()
    }

    pub(crate) fn cast_fireball(&self) {
        let (aim, vector) = (RETICK_AIM_DIRECTION, vec2(1.0, 0.0));
        self.send(sized!(RetickInput, kind: RETICK_INPUT_CAST, aim, vector));
    }
}
