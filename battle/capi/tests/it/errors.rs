//! Wrong calls: each gets a status and a message, and changes nothing.

use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::SeqCst};

use retick_capi::*;

use crate::host::*;

/// Calls a function once for each argument in brackets, with null in its place.
macro_rules! each_null {
    ($($function:ident($($argument:tt),*);)*) => {$(each_null!(@ $function [] $($argument)*);)*};
    (@ $function:ident [$($done:expr,)*]) => {};
    (@ $function:ident [$($done:expr,)*] [$pointer:expr] $($rest:tt)*) => {
        refused!($function($($done,)* null_mut(), $(each_null!(= $rest)),*), RETICK_ERROR_NULL, "is null");
        each_null!(@ $function [$($done,)* $pointer,] $($rest)*);
    };
    (@ $function:ident [$($done:expr,)*] $other:tt $($rest:tt)*) => {
        each_null!(@ $function [$($done,)* $other,] $($rest)*);
    };
    (= [$pointer:expr]) => { $pointer };
    (= $other:expr) => { $other };
}

#[test]
fn a_null_in_any_place_is_an_error() {
    let host = Host::dungeon();
    let (battle, world, hero, before) = (host.battle, host.world, host.hero(), host.checksum());
    let (name, at, position) =
        (c"goblin".as_ptr(), RetickVec2 { x: 9.5, y: 9.5 }, RETICK_TYPE_POSITION);
    let (idle, tag) = (system(c"idle", &[], |_, _| RETICK_OK), sized!(RetickDefinition, name));
    let (data, read, hold) =
        ((&raw const at).cast(), term(position, RETICK_READ), RETICK_GOAL_HOLD);
    each_null! {
        retick_battle_create([&sized!(RetickConfig, scenario: c"brawl".as_ptr())], [&mut null_mut()]);
        retick_battle_world([battle], [&mut null_mut()]);
        retick_battle_step([battle]);
        retick_battle_checksum([battle], [&mut 0]);
        retick_battle_hero([battle], 0, [&mut 0]);
        retick_battle_info([battle], [&mut sized!(RetickBattleInfo)]);
        retick_battle_send([battle], [&sized!(RetickInput, kind: RETICK_INPUT_STOP)]);
        retick_battle_define_component([battle], [&tag], [&mut 0]);
        retick_battle_define_resource([battle], [&tag], [&mut 0]);
        retick_battle_add_system([battle], [&idle]);
        retick_battle_replace_system([battle], [&idle]);
        retick_battle_enable_system([battle], [name], true);
        retick_battle_save([battle], [&mut null()], [&mut 0]);
        retick_battle_load([battle], [data], 8);
        retick_battle_save_file([battle], [name]);
        retick_battle_load_file([battle], [name]);
        retick_battle_assume_saved_with([battle], [name]);
        retick_battle_load_warnings([battle], [&mut null()]);
        retick_history_record([battle]);
        retick_history_restore([battle], 0);
        retick_rewind_record([battle]);
        retick_rewind_start([battle], [&sized!(RetickRewind)]);
        retick_rewind_advance([battle], 0.0, { null_mut() });
        retick_rewind_stop([battle]);
        retick_replay_record([battle], [name]);
        retick_replay_finish([battle]);
        retick_replay_open([battle], [name]);
        retick_replay_seek([battle], 0);
        retick_replay_check([battle]);
        retick_replay_close([battle]);
        retick_world_time([world], [&mut sized!(RetickTime)]);
        retick_world_random([world], 0, [name], [&mut 0]);
        retick_world_birth([world], hero, [&mut 0]);
        retick_world_get([world], hero, position, [&mut null()]);
        retick_world_get_mut([world], hero, position, [&mut null_mut()]);
        retick_world_query([world], [&read], 1, [&mut sized!(RetickBatch)]);
        retick_world_find_in_area([world], [&sized!(RetickArea)], [&mut 0], 1, [&mut 0]);
        retick_world_find_row([world], RETICK_TABLE_CHARACTERS, [name], [&mut 0]);
        retick_world_row_name([world], RETICK_TABLE_CHARACTERS, 0, [&mut null()]);
        retick_world_next_event([world], [&mut sized!(RetickEvent)]);
        retick_world_next_custom_input([world], [&mut sized!(RetickInput)]);
        retick_world_spawn([world], [&value(position, &at)], 1, { null_mut() });
        retick_world_spawn_unit([world], [&sized!(RetickUnitSpawn, at)], { null_mut() });
        retick_world_despawn([world], hero);
        retick_world_insert([world], hero, position, [data], 8);
        retick_world_remove([world], hero, position);
        retick_world_set_goal([world], hero, hold, at, 0.0);
        retick_world_set_target([world], hero, 0);
        retick_world_affect([world], hero, hero, RETICK_AFFECT_HEAL, 1);
    }
    const NULL: RetickStatus = RETICK_ERROR_NULL;
    refused!(retick_battle_create(&sized!(RetickConfig), &mut null_mut()), NULL, "`scenario`");
    refused!(retick_battle_add_system(battle, &RetickSystem { run: None, ..idle }), NULL, "`run`");
    refused!(
        retick_battle_add_system(battle, &RetickSystem { name: null(), ..idle }),
        NULL,
        "`name`"
    );
    let fields = RetickDefinition { field_count: 1, ..tag };
    refused!(retick_battle_define_component(battle, &fields, &mut 0), NULL, "`fields`");
    let order = sized!(RetickInput, kind: RETICK_INPUT_ORDER_HOLD, unit_count: 1);
    refused!(retick_battle_send(battle, &order), NULL, "`units`");
    ok!(retick_battle_destroy(null_mut()));
    assert_eq!(host.checksum(), before);
}

fn refuse_stale(world: *mut RetickWorld, stale: RetickEntity, hero: RetickEntity, words: &str) {
    const STALE: RetickStatus = RETICK_ERROR_STALE;
    let (position, at) = (RETICK_TYPE_POSITION, RetickVec2::default());
    refused!(retick_world_get(world, stale, position, &mut null()), STALE, words);
    refused!(retick_world_get_mut(world, stale, position, &mut null_mut()), STALE, words);
    refused!(retick_world_birth(world, stale, &mut 0), STALE, words);
    refused!(retick_world_despawn(world, stale), STALE, words);
    refused!(retick_world_insert(world, stale, position, (&raw const at).cast(), 8), STALE, words);
    refused!(retick_world_remove(world, stale, position), STALE, words);
    refused!(retick_world_set_goal(world, stale, RETICK_GOAL_HOLD, at, 0.0), STALE, words);
    refused!(retick_world_affect(world, stale, hero, RETICK_AFFECT_DAMAGE, 1), STALE, words);
    refused!(retick_world_affect(world, hero, stale, RETICK_AFFECT_DAMAGE, 1), STALE, words);
}

#[test]
fn a_stale_entity_is_an_error_even_when_its_slot_is_reused() {
    let host = Host::dungeon();
    let (hero, stale) = (host.hero(), host.spawn(&[]));
    ok!(retick_world_despawn(host.world, stale));
    assert_eq!(host.spawn(&[value(RETICK_TYPE_POSITION, &[3.5_f32; 2])]) as u32, stale as u32);
    let before = host.checksum();
    refuse_stale(host.world, stale, hero, "is not alive");
    refuse_stale(host.world, u64::MAX, hero, "is not alive");
    refuse_stale(host.world, 0, hero, "0 is not an entity");
    assert_eq!(host.checksum(), before);

    let terms = [RETICK_TYPE_POSITION, RETICK_TYPE_MOTION].map(|ty| term(ty, RETICK_LOOK_UP_WRITE));
    let inside = system(c"inside", &terms, move |world, _| {
        refuse_stale(world, stale, hero, "is not alive");
        c!(retick_world_set_target(world, hero, stale))
    });
    host.add(RetickSystem { uses: RETICK_USES_EFFECTS, ..inside });
    refused!(retick_battle_step(host.battle), RETICK_ERROR_SYSTEM, "is not alive");
}

#[test]
fn a_bad_name_is_an_error() {
    const NAME: RetickStatus = RETICK_ERROR_NAME;
    let (host, idle) = (Host::dungeon(), system(c"idle", &[], |_, _| RETICK_OK));
    let (battle, world) = (host.battle, host.world);
    let config = sized!(RetickConfig, scenario: c"dungon".as_ptr());
    refused!(retick_battle_create(&config, &mut null_mut()), RETICK_ERROR_DATA, "dungeon");
    refused!(retick_battle_enable_system(battle, c"monstres".as_ptr(), false), NAME, "`monsters`");
    refused!(retick_battle_enable_system(battle, c"\xff".as_ptr(), false), NAME, "not UTF-8");
    refused!(retick_battle_replace_system(battle, &idle), NAME, "no system is named `idle`");
    let misplaced = RetickSystem { after: c"nothing".as_ptr(), ..idle };
    refused!(retick_battle_add_system(battle, &misplaced), NAME, "`nothing`");
    for (name, words) in [(c"clock", "taken"), (c"", "empty")] {
        let named = RetickSystem { name: name.as_ptr(), ..idle };
        refused!(retick_battle_add_system(battle, &named), NAME, words);
    }
    refused!(
        retick_world_find_row(world, RETICK_TABLE_BUFFS, c"a\nb".as_ptr(), &mut 0),
        NAME,
        "`a\\nb`"
    );

    host.define(retick_battle_define_component, c"Mine", RETICK_FIELD_U32);
    for (name, words) in
        [(c"Mine", "taken"), (c"battle::Unit", "kept"), (c"a#b", "`#`"), (c"", "1 to 128")]
    {
        let tag = sized!(RetickDefinition, name: name.as_ptr());
        refused!(retick_battle_define_resource(battle, &tag, &mut 0), NAME, words);
    }
}

#[test]
fn a_step_from_inside_a_callback_is_an_error_and_the_outer_step_goes_on() {
    static KEPT: AtomicPtr<RetickWorld> = AtomicPtr::new(null_mut());
    let host = Host::dungeon();
    let (battle, outer, hero) = (host.battle, host.world, host.hero());
    host.add(system(c"meddle", &[], move |world, _| {
        const BUSY: RetickStatus = RETICK_ERROR_BUSY;
        refused!(retick_battle_step(battle), BUSY, "a callback may use only");
        refused!(retick_history_restore(battle, 0), BUSY, "under way");
        refused!(retick_battle_destroy(battle), BUSY, "under way");
        refused!(retick_world_despawn(outer, hero), BUSY, "under way");
        let address = battle.expose_provenance();
        let step = move || c!(retick_battle_step(std::ptr::with_exposed_provenance_mut(address)));
        assert_eq!(std::thread::spawn(step).join().unwrap(), BUSY);
        KEPT.store(world, SeqCst);
        RETICK_OK
    }));
    host.step(1);
    assert_eq!((host.info().tick, host.hero()), (1, hero));
    refused!(
        retick_world_despawn(KEPT.load(SeqCst), hero),
        RETICK_ERROR_STATE,
        "after it returned"
    );
}

#[test]
fn a_failed_callback_breaks_the_battle_until_a_restore() {
    static FAILS: AtomicBool = AtomicBool::new(true);
    let host = Host::dungeon();
    let hero = host.hero();
    host.add(system(c"fickle", &[], move |world, _| match FAILS.load(SeqCst) {
        true => c!(retick_world_despawn(world, hero)) - 42,
        false => RETICK_OK,
    }));
    ok!(retick_history_record(host.battle));
    refused!(
        retick_battle_step(host.battle),
        RETICK_ERROR_SYSTEM,
        "`fickle` failed: its callback returned -42"
    );
    assert_eq!(host.info().flags, RETICK_FLAG_BROKEN);
    refused!(retick_battle_step(host.battle), RETICK_ERROR_BROKEN, "restore or load");
    refused!(retick_battle_save(host.battle, &mut null(), &mut 0), RETICK_ERROR_BROKEN, "`fickle`");

    FAILS.store(false, SeqCst);
    ok!(retick_history_restore(host.battle, 0));
    let sound = Host::dungeon();
    [&host, &sound].iter().for_each(|host| host.step(3));
    assert_eq!(host.checksum(), sound.checksum());
}

#[test]
fn a_field_list_must_account_for_the_whole_struct() {
    let host = Host::dungeon();
    let field =
        |name: &CStr, offset, kind| RetickField { name: name.as_ptr(), offset, kind, length: 0 };
    let first = field(c"a", 0, RETICK_FIELD_U32);
    for (second, value_size, words) in [
        (
            field(c"c", 8, RETICK_FIELD_U32),
            12,
            "the offset of `c` is 8, but the fields listed make it 4",
        ),
        (field(c"b", 4, RETICK_FIELD_U32), 12, "the size is 12, but the fields listed make it 8"),
        (field(c"b", 4, 99), 8, "99 is not a `RETICK_FIELD_`"),
        (RetickField { length: u32::MAX, ..field(c"b", 4, RETICK_FIELD_U8) }, 8, "65536 bytes"),
    ] {
        let (name, fields) = (c"Mine".as_ptr(), [first, second]);
        let definition =
            sized!(RetickDefinition, name, fields: fields.as_ptr(), field_count: 2, value_size);
        refused!(
            retick_battle_define_component(host.battle, &definition, &mut 0),
            RETICK_ERROR_ARGUMENT,
            words
        );
    }
}

#[test]
fn a_senseless_argument_is_an_error() {
    const BAD: RetickStatus = RETICK_ERROR_ARGUMENT;
    let host = Host::dungeon();
    let (battle, world, hero, before) = (host.battle, host.world, host.hero(), host.checksum());
    let (position, nan) = (RETICK_TYPE_POSITION, RetickVec2 { x: f32::NAN, y: 0.0 });
    let crowd = sized!(RetickConfig, scenario: c"brawl".as_ptr(), threads: 5000);
    refused!(retick_battle_create(&crowd, &mut null_mut()), BAD, "at most 1024");
    refused!(retick_world_get(world, hero, 1024, &mut null()), BAD, "no type 1024");
    refused!(
        retick_world_get(world, hero, RETICK_TYPE_LOOT, &mut null()),
        RETICK_ERROR_MISSING,
        "has no"
    );
    refused!(
        retick_world_get(world, hero, RETICK_TYPE_MIND, &mut null()),
        RETICK_ERROR_ACCESS,
        "opaque"
    );
    refused!(
        retick_world_remove(world, hero, RETICK_TYPE_HEALTH),
        RETICK_ERROR_ACCESS,
        "read-only"
    );
    refused!(retick_world_insert(world, hero, position, (&raw const nan).cast(), 8), BAD, "finite");
    refused!(
        retick_world_insert(world, hero, position, (&raw const nan).cast(), 4),
        BAD,
        "RetickVec2"
    );
    let twice = [value(position, &[1.0_f32; 2]); 2];
    refused!(retick_world_spawn(world, twice.as_ptr(), 2, null_mut()), BAD, "twice");
    refused!(
        retick_world_spawn_unit(world, &sized!(RetickUnitSpawn, team: 3), null_mut()),
        BAD,
        "no team 3"
    );
    refused!(
        retick_world_affect(world, hero, hero, RETICK_AFFECT_BUFF, 70_000),
        BAD,
        "no buff 70000"
    );
    let (terms, mut batch) = ([term(position, 0); 33], sized!(RetickBatch));
    refused!(retick_world_query(world, terms.as_ptr(), 1, &mut batch), BAD, "`access`");
    refused!(retick_world_query(world, terms.as_ptr(), 33, &mut batch), BAD, "33 terms");
    refused!(retick_battle_send(battle, &sized!(RetickInput, kind: 99)), BAD, "RETICK_INPUT_");
    refused!(
        retick_battle_send(battle, &sized!(RetickInput, kind: RETICK_INPUT_MOVE)),
        BAD,
        "(0, 0)"
    );
    refused!(retick_rewind_advance(battle, -1.0, null_mut()), BAD, "-1 seconds");
    refused!(retick_battle_hero(battle, 3, &mut 0), RETICK_ERROR_MISSING, "player 3");
    assert_eq!(host.checksum(), before);
}

#[test]
fn a_struct_from_a_later_header_works_until_it_sets_a_new_field() {
    #[repr(C)]
    struct Later<T>(T, u64);
    let (host, size) = (Host::dungeon(), size_of::<Later<RetickInput>>());
    let mut input = Later(RetickInput { size, kind: RETICK_INPUT_STOP, ..Default::default() }, 0);
    ok!(retick_battle_send(host.battle, (&raw const input).cast()));
    input.1 = 1;
    refused!(
        retick_battle_send(host.battle, (&raw const input).cast()),
        RETICK_ERROR_ARGUMENT,
        "newer"
    );
    refused!(
        retick_battle_send(host.battle, &RetickInput::default()),
        RETICK_ERROR_ARGUMENT,
        "`input->size` is 0"
    );

    let size = size_of::<Later<RetickTime>>();
    let mut time = Later(RetickTime { size, ..Default::default() }, u64::MAX);
    ok!(retick_world_time(host.world, (&raw mut time).cast()));
    assert_eq!((time.0.size, time.0.tick_rate, time.1), (size, 60, 0));
}
