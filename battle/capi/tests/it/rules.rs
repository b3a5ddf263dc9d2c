//! Operations, seams and exclusive systems.

use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

use retick_battle::{Loader, Unit, standard_damage};
use retick_capi::*;

use crate::host::*;

type Code = Box<dyn Fn(*mut RetickWorld, &mut RetickSeamCall) -> RetickStatus>;

/// Sets a seam whose code is leaked, so that it outlives the battle.
fn set_seam(
    host: &Host,
    (kind, name): (u32, &CStr),
    code: impl Fn(*mut RetickWorld, &mut RetickSeamCall) -> RetickStatus + 'static,
) {
    unsafe extern "C" fn run(
        world: *mut RetickWorld,
        call: *mut RetickSeamCall,
        code: *mut c_void,
    ) -> RetickStatus {
        c!((*code.cast::<Code>())(world, &mut *call))
    }
    let user = Box::into_raw(Box::<Code>::new(Box::new(code))).cast();
    let seam =
        sized!(RetickSeam, kind, label: c"own".as_ptr(), name: name.as_ptr(), run: Some(run), user);
    ok!(retick_battle_set_seam(host.battle, &seam));
}

#[test]
fn operations_give_the_checksum_that_they_do_in_rust() {
    use retick_battle as kit;
    let (host, mut twin) =
        (Host::dungeon(), Loader::new().load("dungeon").unwrap().start().unwrap());
    let (hero, goblins, world) = (host.hero(), host.all(c"goblin"), host.world);
    let (east, potion) = (vec2(1.0, 0.0), host.row(RETICK_TABLE_ITEMS, c"potion"));
    let [arrow, squire] = [(RETICK_TABLE_EFFECTS, c"arrow"), (RETICK_TABLE_CHARACTERS, c"squire")]
        .map(|(table, name)| host.row(table, name));
    let (mut dealt, mut healed, mut recruit) = (0, 0, 0);
    ok!(retick_world_damage(world, goblins[0], hero, 100, RETICK_HIT_PURE, &mut dealt));
    ok!(retick_world_heal(world, hero, hero, 30, &mut healed));
    ok!(retick_world_kill(world, goblins[1], hero));
    ok!(retick_world_dismiss(world, goblins[2]));
    ok!(retick_world_take(world, hero, potion, 1));
    ok!(retick_world_pay(world, hero, -10));
    ok!(retick_world_drop_item(world, potion, vec2(20.5, 9.5), null_mut()));
    ok!(retick_world_knock_back(world, goblins[0], east, 2.0, 8.0));
    ok!(retick_world_steer(world, hero, RETICK_GOAL_DIRECTION, east, 0.0));
    ok!(retick_world_dash(world, hero, east, 2.0, 9.0));
    ok!(retick_world_fire(world, hero, arrow, east, 0, null_mut()));
    ok!(retick_world_spawn_beside(world, hero, squire, vec2(9.0, 9.0), &mut recruit));
    let guard = RetickOrder { kind: RETICK_ORDER_GUARD, target: hero, ..Default::default() };
    ok!(retick_world_order(world, &recruit, 1, &guard, false));
    ok!(retick_world_enter(world, 1, c"Bo".as_ptr()));
    ok!(retick_world_hand_over(world, recruit, 1));
    ok!(retick_world_set_outcome(world, true));
    assert_eq!((dealt, healed), (100, 30));

    let id = |bits| retick::Entity::from_bits(bits).unwrap();
    let (hero, world, east) = (id(hero), twin.world_mut(), kit::math::Vec2::new(1.0, 0.0));
    let [source, goblin] = [hero, id(goblins[0])].map(|it| kit::Source::of(world, it).unwrap());
    let (mut hit, potion) = (kit::Hit::new(goblin, hero, 100), kit::data::ItemId(potion as u16));
    hit.pure = true;
    kit::damage(world, &hit);
    kit::heal(world, &source, hero, 30, None);
    kit::kill_by(world, id(goblins[1]), hero).unwrap();
    kit::remove(world, id(goblins[2])).unwrap();
    kit::take(world, hero, potion, 1).unwrap();
    kit::pay(world, hero, -10).unwrap();
    kit::drop_item(world, potion, [20.5, 9.5].into(), None).unwrap();
    kit::knock_back(world, goblin.entity(), east, 2.0, 8.0).unwrap();
    kit::steer(world, hero, kit::crowd::Goal::Direction(east)).unwrap();
    kit::dash(world, hero, east, 2.0, 9.0).unwrap();
    let cause = kit::Cause::new(source, [6.5, 9.5].into(), east);
    kit::fire(world, kit::data::EffectId(arrow as u16), &cause, None).unwrap();
    let squire = kit::data::CharacterId(squire as u16);
    let recruit = kit::spawn_beside(world, hero, squire, [9.0, 9.0].into()).unwrap();
    kit::order(world, &[recruit], kit::Order::Guard(hero)).unwrap();
    kit::enter(world, retick_rewind::PlayerId(1), "Bo").unwrap();
    kit::hand_over(world, recruit, retick_rewind::PlayerId(1)).unwrap();
    kit::set_outcome(world, kit::data::Outcome::Win);

    host.step(20);
    (0..20).for_each(|_| twin.step(&[]).unwrap());
    assert_eq!(host.checksum(), twin.world().checksum().to_bits());
    assert_eq!(host.info().state, RETICK_STATE_WON);
}

#[test]
fn a_refused_operation_says_why_and_changes_nothing() {
    let host = Host::dungeon();
    let (world, hero, before) = (host.world, host.hero(), host.checksum());
    refused!(retick_world_pay(world, hero, -61), RETICK_ERROR_REFUSED, "too little gold");
    assert_eq!(retick_last_refusal(), RETICK_REFUSAL_NO_GOLD);
    refused!(retick_world_revive(world, hero), RETICK_ERROR_REFUSED, "");
    refused!(retick_world_take(world, hero, 0, 2), RETICK_ERROR_REFUSED, "");
    refused!(retick_world_give(world, hero, 999, 1, false), RETICK_ERROR_ARGUMENT, "no item 999");
    assert_eq!(retick_last_refusal(), 0);
    refused!(retick_world_give(world, hero, 0, 1 << 16, true), RETICK_ERROR_ARGUMENT, "count");
    refused!(retick_world_kill(world, 0, 0), RETICK_ERROR_STALE, "");
    refused!(
        retick_world_teleport(world, hero, vec2(f32::NAN, 0.0), null_mut()),
        RETICK_ERROR_ARGUMENT,
        "finite"
    );
    refused!(
        retick_world_damage(world, hero, hero, 1, 64, null_mut()),
        RETICK_ERROR_ARGUMENT,
        "RETICK_HIT_"
    );
    refused!(
        retick_world_fire(world, hero, 0, vec2(1.0, 0.0), 0, null_mut()),
        RETICK_ERROR_REFUSED,
        ""
    );
    refused!(retick_world_order(world, &hero, 1, null(), false), RETICK_ERROR_NULL, "order");
    refused!(retick_world_kill(null_mut(), hero, 0), RETICK_ERROR_NULL, "world");
    assert_eq!(host.checksum(), before);
}

#[test]
fn seams_on_two_threads_give_the_checksum_that_they_do_in_rust() {
    let ((host, mut twin), (plain, _)) = (Host::armies(), Host::armies());
    set_seam(&host, (RETICK_SEAM_DAMAGE, c""), |world, call| {
        call.result *= 1 + unit(world, call.target).team as i32;
        refused!(retick_world_kill(world, call.target, 0), RETICK_ERROR_ACCESS, "only read");
        RETICK_OK
    });
    set_seam(&host, (RETICK_SEAM_TARGETING, c""), |world, call| {
        let target = get::<RetickUnit>(world, call.target, RETICK_TYPE_UNIT);
        call.result = (!target.character.is_multiple_of(3)).into();
        refused!(
            retick_world_unit(world, call.target, &mut sized!(RetickUnitInfo)),
            RETICK_ERROR_ACCESS,
            "targeting"
        );
        RETICK_OK
    });
    twin.set_damage("own", |world, hit| {
        standard_damage(world, hit)
            * (1 + i32::from(world.get::<Unit>(hit.target).unwrap().team().0))
    });
    twin.set_targeting("own", |lookup, it| {
        !lookup.get::<Unit>(it.target).unwrap().character().0.is_multiple_of(3)
    });
    host.step(80);
    plain.step(80);
    (0..80).for_each(|_| twin.step(&[]).unwrap());
    assert!(twin.statistics().hits > 0 && host.checksum() != plain.checksum());
    assert_eq!(host.checksum(), twin.world().checksum().to_bits());
}

#[test]
fn an_effect_can_deal_damage_through_the_damage_seam_and_rewards_can_be_withheld() {
    let host = Host::dungeon();
    let (hero, goblin) = (host.hero(), host.all(c"goblin")[0]);
    set_seam(&host, (RETICK_SEAM_DAMAGE, c""), |_, call| {
        call.result = 1000;
        RETICK_OK
    });
    set_seam(&host, (RETICK_SEAM_EFFECT, c"fanfare"), |world, call| {
        ok!(retick_world_damage(world, call.source, call.target, 1, 0, null_mut()));
        c!(retick_world_pay(world, call.source, call.amount))
    });
    set_seam(&host, (RETICK_SEAM_REWARDS, c""), |world, call| {
        call.result = 0;
        c!(retick_world_pay(world, call.source, 100 + call.player as i32))
    });
    let fanfare = host.row(RETICK_TABLE_EFFECTS, c"fanfare");
    ok!(retick_world_affect(host.world, hero, goblin, RETICK_AFFECT_EFFECT, fanfare));
    host.step(2);
    assert_eq!((unit(host.world, goblin).health, unit(host.world, hero).gold), (0, 161));
}

#[test]
fn a_seam_that_fails_fails_the_operation_or_the_step() {
    let host = Host::automatic(c"dungeon");
    let (hero, before) = (host.hero(), host.checksum());
    set_seam(&host, (RETICK_SEAM_DAMAGE, c""), |world, _| c!(retick_world_revive(world, 0)));
    refused!(
        retick_world_damage(host.world, hero, hero, 5, 0, null_mut()),
        RETICK_ERROR_SYSTEM,
        "seam `own`"
    );
    assert_eq!(host.checksum(), before);
    ok!(retick_world_affect(host.world, hero, hero, RETICK_AFFECT_DAMAGE, 5));
    let before = host.checksum();
    refused!(retick_battle_step(host.battle), RETICK_ERROR_SYSTEM, "0 is not an entity");
    assert_eq!((host.checksum(), host.info().flags), (before, 0));
    refused!(retick_battle_advance(host.battle, 0.1, null_mut()), RETICK_ERROR_SYSTEM, "seam");
    assert_eq!((host.checksum(), host.info().flags), (before, RETICK_FLAG_PAUSED));
}

#[test]
fn an_exclusive_system_acts_at_once_and_another_at_the_end_of_its_stage() {
    static KEPT: std::sync::atomic::AtomicPtr<RetickWorld> =
        std::sync::atomic::AtomicPtr::new(null_mut());
    let host = Host::dungeon();
    let hero = host.hero();
    let alone = system(c"alone", &[], move |world, _| {
        KEPT.store(world, std::sync::atomic::Ordering::Relaxed);
        let gold = unit(world, hero).gold;
        let paid = events(world).iter().filter(|it| it.kind == RETICK_EVENT_PAID).count() as i32;
        ok!(retick_world_pay(world, hero, 5 + 100 * paid));
        assert_eq!(unit(world, hero).gold, gold + 5 + 100 * paid);
        RETICK_OK
    });
    host.add(RetickSystem { uses: RETICK_USES_WORLD, ..alone });
    host.add(system(c"beside", &[], move |world, _| {
        refused!(
            retick_world_unit(world, hero, &mut sized!(RetickUnitInfo)),
            RETICK_ERROR_ACCESS,
            "RETICK_USES_WORLD"
        );
        ok!(retick_world_cast_line(
            world,
            RETICK_LINE_WALK,
            vec2(6.0, 9.0),
            vec2(7.0, 9.0),
            &mut 0.0
        ));
        ok!(retick_world_pay(world, hero, -1000));
        c!(retick_world_pay(world, hero, 1))
    }));
    host.step(1);
    assert_eq!(unit(host.world, hero).gold, 66);
    host.step(1);
    assert_eq!(unit(host.world, hero).gold, 272);
    let late = KEPT.load(std::sync::atomic::Ordering::Relaxed);
    refused!(retick_world_pay(late, hero, 1), RETICK_ERROR_STATE, "after it returned");
}
