//! Systems in C, against their twins in Rust.

use std::ptr::{null, null_mut};

use retick::prelude::*;
use retick_battle::crowd::{Filter, Goal, Motion, Position, SpatialIndex};
use retick_battle::data::BuffId;
use retick_battle::{BattleEvent, Effects, Health, Mind, Monster, Source, Stats, Unit};
use retick_capi::*;

use crate::host::*;

#[derive(Component)]
struct Scar {
    value: i32,
}

#[derive(Resource)]
struct Luck {
    value: u32,
}

#[test]
fn a_replaced_ai_fights_as_its_twin() {
    let (host, mut twin) = Host::armies();
    let terms = [
        term(RETICK_TYPE_UNIT, RETICK_READ),
        term(RETICK_TYPE_POSITION, RETICK_LOOK_UP_READ),
        term(RETICK_TYPE_MONSTER, RETICK_WITH),
        term(RETICK_TYPE_MOTION, RETICK_WRITE),
        term(RETICK_TYPE_MIND, RETICK_WRITE),
    ];
    let charge = system(c"monsters", &terms, |world, batch| {
        assert!(batch.columns[1..].iter().all(|column| column.is_null()));
        for (&id, unit) in entities(batch).iter().zip(column::<RetickUnit>(batch, 0)) {
            let centre = get(world, id, RETICK_TYPE_POSITION);
            let area = sized!(RetickArea, centre, radius: 15.0, skip_teams: 1 << unit.team);
            if let Some(&enemy) = near(world, &area).first() {
                let to = get(world, enemy, RETICK_TYPE_POSITION);
                ok!(retick_world_set_target(world, id, enemy));
                ok!(retick_world_set_goal(world, id, RETICK_GOAL_POINT, to, 1.0));
            }
        }
        RETICK_OK
    });
    ok!(retick_battle_replace_system(
        host.battle,
        &RetickSystem { uses: RETICK_USES_AREA, ..charge }
    ));

    type Monsters<'w, 'a> =
        Query<'w, (&'a Unit, &'a Position, &'a mut Motion, &'a mut Mind), With<Monster>>;
    let charge = |monsters: Monsters, index: Cache<SpatialIndex>| {
        for (unit, at, motion, mind) in monsters {
            let (mut first, enemies) = (None, Filter::new(!(1 << unit.team().0), u32::MAX));
            index.for_each_within(at.0, 15.0, enemies, |enemy| _ = first.get_or_insert(enemy));
            if let Some(enemy) = first {
                mind.set_target(Some(enemy.entity));
                motion.goal = Goal::Point { to: enemy.position, within: 1.0 };
            }
        }
    };
    twin.schedule_mut().replace("monsters", charge).unwrap();

    host.step(200);
    (0..200).for_each(|_| twin.step(&[]).unwrap());
    assert!(twin.statistics().hits > 0);
    assert_eq!(host.checksum(), twin.world().checksum().to_bits());
}

#[test]
fn events_edits_effects_and_randomness_in_a_system_match_its_twin() {
    let (host, mut twin) = Host::armies();
    let scar = host.define(retick_battle_define_component, c"Scar", RETICK_FIELD_I32);
    let luck = host.define(retick_battle_define_resource, c"Luck", RETICK_FIELD_U32);
    let chilled = host.row(RETICK_TABLE_BUFFS, c"chilled");
    let scarring = system(c"scar", &[term(luck, RETICK_WRITE)], move |world, batch| {
        for hit in events(world).iter().filter(|event| event.kind == RETICK_EVENT_HIT) {
            let mut roll = 0;
            ok!(retick_world_random(world, hit.other, c"scar".as_ptr(), &mut roll));
            c!(*batch.columns[0].cast::<u32>() ^= roll as u32);
            let status = c!(match roll % 4 {
                0 => retick_world_insert(world, hit.other, scar, (&raw const hit.amount).cast(), 4),
                1 => retick_world_remove(world, hit.other, scar),
                2 => retick_world_affect(world, hit.other, hit.other, RETICK_AFFECT_HEAL, 3),
                _ => retick_world_affect(world, hit.other, hit.other, RETICK_AFFECT_BUFF, chilled),
            });
            assert!(matches!(status, RETICK_OK | RETICK_ERROR_STALE), "{}", message());
        }
        RETICK_OK
    });
    host.add(RetickSystem { uses: RETICK_USES_EVENTS | RETICK_USES_EFFECTS, every: 3, ..scarring });

    let scarring = move |(events, random): (EventReader<BattleEvent>, Random),
                         (mut luck, mut effects): (ResMut<Luck>, ResMut<Effects>),
                         units: Query<(&Unit, &Stats)>,
                         mut commands: Commands| {
        for event in &events {
            let BattleEvent::Hit { target, amount, .. } = *event else { continue };
            let roll = random.for_entity(target, "scar").next_u64();
            luck.value ^= roll as u32;
            let Some((unit, stats)) = units.get(target) else { continue };
            match (roll % 4, Source::new(target, unit, stats)) {
                (0, _) => commands.insert(target, Scar { value: amount }),
                (1, _) => commands.remove::<Scar>(target),
                (2, source) => effects.heal(source, target, 3),
                (_, source) => effects.buff(source, target, BuffId(chilled as u16)),
            }
        }
    };
    twin.world_mut().insert_resource(Luck { value: 0 });
    twin.schedule_mut().add("scar", scarring.every(3)).unwrap();

    host.step(240);
    (0..240).for_each(|_| twin.step(&[]).unwrap());
    assert!(twin.world().query::<(&Scar, &Health)>().count() > 0);
    assert_eq!(host.checksum(), twin.world().checksum().to_bits());
}

#[test]
fn a_callback_gets_whole_columns() {
    let (host, _) = Host::armies();
    let calls = host.define(retick_battle_define_resource, c"Calls", RETICK_FIELD_U32);
    let terms = [term(RETICK_TYPE_HEALTH, RETICK_READ), term(calls, RETICK_WRITE)];
    host.add(system(c"count", &terms, |_, batch| {
        c!(*batch.columns[1].cast::<u32>() += 1);
        RETICK_OK
    }));
    host.step(1);
    let all = batches(host.world, &terms);
    assert_eq!(get::<u32>(host.world, 0, calls) as usize, all.len());
    assert!(all.len() < 10 && all.iter().map(|batch| batch.count).sum::<usize>() == 200);

    ok!(retick_battle_enable_system(host.battle, c"count".as_ptr(), false));
    host.step(1);
    assert_eq!(get::<u32>(host.world, 0, calls) as usize, all.len());
}

#[test]
fn a_custom_input_makes_a_system_spawn_a_unit_at_the_end_of_its_stage() {
    let host = Host::dungeon();
    let pet = host.define(retick_battle_define_component, c"Pet", RETICK_FIELD_U32);
    let character = host.row(RETICK_TABLE_CHARACTERS, c"spider");
    host.add(system(c"summon", &[], move |world, _| {
        let (mut input, mut unit) = (sized!(RetickInput), 1);
        ok!(retick_world_next_custom_input(world, &mut input));
        if input.kind == RETICK_INPUT_CUSTOM {
            let (at, tag) = (c!(input.data.cast::<RetickVec2>().read_unaligned()), input.number);
            let values = [value(pet, &tag)];
            let spawn =
                sized!(RetickUnitSpawn, character, at, values: values.as_ptr(), value_count: 1);
            ok!(retick_world_spawn_unit(world, &spawn, &mut unit));
            ok!(retick_world_next_custom_input(world, &mut input));
            assert_eq!((unit, input.kind), (0, RETICK_INPUT_NONE));
        }
        RETICK_OK
    }));
    let summon = |at: RetickVec2| {
        let (kind, data) = (RETICK_INPUT_CUSTOM, (&raw const at).cast());
        host.walk_east();
        ok!(retick_battle_send(
            host.battle,
            &sized!(RetickInput, kind, number: 77, data, data_size: 8)
        ));
    };
    summon(RetickVec2 { x: 20.5, y: 9.5 });
    host.step(2);
    let pets = batches(host.world, &[term(pet, RETICK_READ), term(RETICK_TYPE_UNIT, RETICK_WITH)]);
    assert_eq!(column::<u32>(&pets[0], 0), [77]);
}

#[test]
fn a_system_is_refused_what_it_did_not_declare() {
    let host = Host::dungeon();
    let (hero, gold) =
        (host.hero(), host.define(retick_battle_define_resource, c"Gold", RETICK_FIELD_U32));
    let terms = [term(RETICK_TYPE_POSITION, RETICK_READ), term(RETICK_TYPE_LEGION, RETICK_WITH)];
    host.add(system(c"pry", &terms, move |world, batch| {
        const DENIED: RetickStatus = RETICK_ERROR_ACCESS;
        let (own, position, nowhere) =
            (entities(batch)[0], RETICK_TYPE_POSITION, RetickVec2::default());
        ok!(retick_world_get(world, own, position, &mut null()));
        refused!(
            retick_world_get(world, hero, position, &mut null()),
            DENIED,
            "reads `battle::Position`"
        );
        refused!(retick_world_get_mut(world, own, position, &mut null_mut()), DENIED, "writes");
        refused!(retick_world_get(world, 0, gold, &mut null()), DENIED, "`Gold`");
        let all = term(position, RETICK_READ);
        refused!(retick_world_query(world, &all, 1, &mut sized!(RetickBatch)), DENIED, "Position");
        refused!(
            retick_world_set_goal(world, own, RETICK_GOAL_HOLD, nowhere, 0.0),
            DENIED,
            "Motion"
        );
        refused!(retick_world_set_target(world, own, hero), DENIED, "Mind");
        refused!(
            retick_world_next_event(world, &mut sized!(RetickEvent)),
            DENIED,
            "RETICK_USES_EVENTS"
        );
        let area = sized!(RetickArea);
        refused!(
            retick_world_find_in_area(world, &area, null_mut(), 0, &mut 0),
            DENIED,
            "RETICK_USES_AREA"
        );
        c!(retick_world_affect(world, own, hero, RETICK_AFFECT_DAMAGE, 1))
    }));
    let cause =
        "`pry` failed: its callback returned 6: the system did not declare `RETICK_USES_EFFECTS`";
    refused!(retick_battle_step(host.battle), RETICK_ERROR_SYSTEM, cause);
}

#[test]
fn a_unit_that_a_system_spawns_in_a_wall_is_refused_and_the_fight_goes_on() {
    let (host, untouched) = (Host::dungeon(), Host::dungeon());
    let terms = [term(RETICK_TYPE_POSITION, RETICK_LOOK_UP_READ)];
    let mason = system(c"mason", &terms, |world, _| {
        let spawn = sized!(RetickUnitSpawn, at: RetickVec2 { x: 0.5, y: 0.5 });
        // SAFETY: `world` is the callback's own, and `spawn` outlives the call.
        let status = unsafe { retick_world_spawn_unit(world, &spawn, std::ptr::null_mut()) };
        assert_eq!(status, RETICK_ERROR_ARGUMENT);
        RETICK_OK
    });
    ok!(retick_battle_add_system(host.battle, &mason));
    host.step(3);
    untouched.step(3);
    assert_eq!(host.checksum(), untouched.checksum());
}
