//! What the host reads and edits, against the same fight in Rust.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use retick::Entity;
use retick_battle::data::{ItemId, Kind, Sex};
use retick_battle::math::Vec2;
use retick_battle::{BattleEvent, Clip, Command, Direction, Loader, Order, Target};
use retick_capi::*;
use retick_rewind::{Action, Input, PlayerId};

use crate::host::*;

#[test]
fn every_field_of_every_column_is_what_rust_sees() {
    let (host, mut twin) = Host::armies();
    host.step(200);
    (0..200).for_each(|_| twin.step(&[]).unwrap());
    assert_eq!(host.checksum(), twin.world().checksum().to_bits());

    let terms = [
        RETICK_TYPE_UNIT,
        RETICK_TYPE_POSITION,
        RETICK_TYPE_FACING,
        RETICK_TYPE_HEALTH,
        RETICK_TYPE_ANIMATION,
        RETICK_TYPE_HEALTH_BAR,
        RETICK_TYPE_STATS,
    ];
    let (mut hurt, mut casting) = (0, 0);
    for batch in &batches(host.world, &terms.map(|ty| term(ty, RETICK_READ))) {
        assert!(batch.columns[..7].iter().all(|column| column.addr() % 64 == 0));
        for (row, &id) in entities(batch).iter().enumerate() {
            let view = twin.unit(Entity::from_bits(id).unwrap()).unwrap();
            let unit = column::<RetickUnit>(batch, 0)[row];
            assert_eq!((unit.character, unit.team), (view.character().0, view.team().0));
            assert_eq!((unit.kind, unit.sex), (view.kind() as u8, view.sex() as u8));
            assert_eq!(unit.owner, view.owner().map_or(RETICK_NO_OWNER, |owner| owner.0));
            assert_eq!(unit.group, view.group().map_or(RETICK_NO_GROUP, |group| group.0));
            assert_eq!(column::<RetickVec2>(batch, 1)[row], view.position().into());
            assert_eq!(column::<RetickVec2>(batch, 2)[row], view.facing().into());
            let health = column::<RetickHealth>(batch, 3)[row];
            assert_eq!((health.current, health.max), (view.health().current, view.health().max));
            let (ours, theirs) = (column::<RetickAnimation>(batch, 4)[row], view.animation());
            assert_eq!((ours.elapsed, ours.clip), (theirs.elapsed, theirs.clip as u8));
            assert_eq!(ours.uses_skill.then_some(ours.skill), theirs.skill().map(|skill| skill.0));
            casting += u32::from(ours.uses_skill);
            let (ours, theirs) = (column::<RetickHealthBar>(batch, 5)[row], view.health_bar());
            assert_eq!(
                [ours.fill, ours.trail, ours.shield],
                [theirs.fill, theirs.trail, theirs.shield]
            );
            assert_eq!(ours.visible, theirs.visible);
            hurt += u32::from(health.current < health.max);
            let (ours, theirs) = (column::<RetickStats>(batch, 6)[row], view.stats());
            assert_eq!(
                (ours.power, ours.armour, ours.speed),
                (theirs.power, theirs.armour, theirs.speed)
            );
            assert_eq!(
                (ours.crit_chance, ours.resistance),
                (theirs.crit_chance, theirs.resistance)
            );

            let mut birth = 0;
            ok!(retick_world_birth(host.world, id, &mut birth));
            assert_eq!(birth, twin.world().birth(view.id()).unwrap().to_bits());
        }
    }
    assert!(hurt > 0 && casting > 0, "{hurt} hurt, {casting} casting");
    assert_eq!(host.checksum(), twin.world().checksum().to_bits(), "looking changes nothing");
}

#[test]
fn the_constants_are_the_bytes_in_the_columns() {
    use {Clip::*, Kind::*};
    let kinds = [Hero, Legion, Monster, Tower, Building, Npc].map(|kind| kind as u8);
    let (hero, legion, monster) = (RETICK_KIND_HERO, RETICK_KIND_LEGION, RETICK_KIND_MONSTER);
    assert_eq!(
        kinds,
        [hero, legion, monster, RETICK_KIND_TOWER, RETICK_KIND_BUILDING, RETICK_KIND_NPC]
    );
    let sexes = [Sex::None, Sex::Female, Sex::Male].map(|sex| sex as u8);
    assert_eq!(sexes, [RETICK_SEX_NONE, RETICK_SEX_FEMALE, RETICK_SEX_MALE]);
    for (clip, constant) in [
        (Idle, RETICK_CLIP_IDLE),
        (Walk, RETICK_CLIP_WALK),
        (WindUp, RETICK_CLIP_WIND_UP),
        (Channel, RETICK_CLIP_CHANNEL),
        (Recover, RETICK_CLIP_RECOVER),
        (KnockedBack, RETICK_CLIP_KNOCKED_BACK),
        (Dash, RETICK_CLIP_DASH),
        (Stunned, RETICK_CLIP_STUNNED),
        (Dead, RETICK_CLIP_DEAD),
    ] {
        assert_eq!(clip as u8, constant);
    }
}

#[test]
fn each_event_is_drained_once() {
    let ((host, mut twin), mut hits, mut causes) = (Host::armies(), 0, 0);
    for _ in 0..200 {
        host.step(1);
        twin.step(&[]).unwrap();
        let (drained, tick) = (events(host.world), host.info().tick);
        assert_eq!((drained.len(), events(host.world).len()), (twin.events().len(), 0));
        for (ours, theirs) in drained.iter().zip(twin.events()) {
            if let BattleEvent::Hit { source, target, amount, absorbed, critical, at } = *theirs {
                let (entity, other, kind) = (source.to_bits(), target.to_bits(), RETICK_EVENT_HIT);
                let (critical, at) = (critical.into(), at.into());
                assert_eq!(
                    *ours,
                    sized!(RetickEvent, kind, entity, other, amount, absorbed, critical, at, tick)
                );
                hits += 1;
            }
            if let BattleEvent::HitBy { source, target, amount, skill, effect } = *theirs {
                let (entity, other, kind) =
                    (source.to_bits(), target.to_bits(), RETICK_EVENT_HIT_BY);
                let skill = skill.map_or(RETICK_NO_ROW, |skill| skill.0.into());
                let row = effect.map_or(RETICK_NO_ROW, |effect| effect.0.into());
                assert_eq!(
                    *ours,
                    sized!(RetickEvent, kind, entity, other, amount, skill, row, tick)
                );
                causes += 1;
            }
        }
    }
    assert!(hits > 0 && causes == hits);
}

#[test]
fn each_input_does_what_its_command_does() {
    let (host, mut twin) =
        (Host::dungeon(), Loader::new().load("dungeon").unwrap().start().unwrap());
    let units: Vec<_> = twin.units().of_kind(Kind::Legion).map(|unit| unit.id()).collect();
    let npc = twin.units().of_kind(Kind::Npc).next().unwrap().id();
    let (ids, point): (Vec<_>, _) =
        (units.iter().map(|unit| unit.to_bits()).collect(), Vec2::new(9.0, 5.0));
    let (play, item, along) = (Action::Play, ItemId(1), Direction::from_vector(point));
    let order = |order| play(Command::Order { units: units.clone(), order }.keyed(twin.world()));
    let (name, data) = ("Ada".to_owned(), vec![4]);
    for (kind, aim, player, action) in [
        (RETICK_INPUT_MOVE, 0, 0, play(Command::Move(along))),
        (RETICK_INPUT_STOP, 0, 0, play(Command::Stop)),
        (RETICK_INPUT_MOVE_TO, 0, 0, play(Command::MoveTo(point))),
        (RETICK_INPUT_ATTACK, RETICK_AIM_AHEAD, 0, play(Command::Attack(Target::Ahead))),
        (
            RETICK_INPUT_ATTACK,
            RETICK_AIM_DIRECTION,
            0,
            play(Command::Attack(Target::Direction(along))),
        ),
        (RETICK_INPUT_ATTACK, RETICK_AIM_UNIT, 0, play(Command::Attack(Target::Unit(npc)))),
        (
            RETICK_INPUT_CAST,
            RETICK_AIM_POINT,
            0,
            play(Command::Cast { slot: 1, target: Target::Point(point) }),
        ),
        (RETICK_INPUT_USE, 0, 0, play(Command::Use(item))),
        (RETICK_INPUT_BUY, 0, 0, play(Command::Buy { npc, item })),
        (RETICK_INPUT_TALK, 0, 0, play(Command::Talk(npc))),
        (RETICK_INPUT_ORDER_MOVE, 0, 0, order(Order::Move(point))),
        (RETICK_INPUT_ORDER_ATTACK_MOVE, 0, 0, order(Order::AttackMove(point))),
        (RETICK_INPUT_ORDER_HOLD, 0, 0, order(Order::Hold)),
        (RETICK_INPUT_ORDER_STOP, 0, 0, order(Order::Stop)),
        (RETICK_INPUT_ORDER_FOLLOW, 0, 0, order(Order::Follow)),
        (RETICK_INPUT_PAUSE, 0, 0, play(Command::Pause)),
        (RETICK_INPUT_RESUME, 0, 0, play(Command::Resume)),
        (RETICK_INPUT_ENTER, 0, 1, Action::Enter { name: name.clone(), data: data.clone() }),
        (RETICK_INPUT_JOIN, 0, 2, Action::Join { name, data }),
        (RETICK_INPUT_LEAVE, 0, 1, Action::Leave),
    ] {
        let mut input = sized!(RetickInput, kind, aim, player, number: 1, vector: point.into());
        (input.entity, input.units, input.unit_count) = (npc.to_bits(), ids.as_ptr(), ids.len());
        (input.name, input.data, input.data_size) = (c"Ada".as_ptr(), b"\x04".as_ptr().cast(), 1);
        ok!(retick_battle_send(host.battle, &input));
        let mut inputs = vec![Input { player: PlayerId(player), action }];
        for _ in 0..45 {
            host.step(1);
            twin.step(&std::mem::take(&mut inputs)).unwrap();
            assert_eq!(host.checksum(), twin.world().checksum().to_bits(), "input {kind}");
        }
    }
    ok!(retick_battle_send(host.battle, &sized!(RetickInput, kind: RETICK_INPUT_STOP, player: 9)));
    host.step(1);
    let (kind, reason, tick) = (RETICK_EVENT_IGNORED, RETICK_REFUSAL_NOT_ENTERED, host.info().tick);
    assert!(events(host.world).contains(&sized!(RetickEvent, kind, reason, player: 9, tick)));
}

#[test]
fn an_area_holds_the_units_that_a_scan_finds() {
    let (host, mut twin) = Host::armies();
    for _ in 0..4 {
        host.step(50);
        (0..50).for_each(|_| twin.step(&[]).unwrap());
        let centre = twin.units().of_kind(Kind::Hero).next().unwrap().position();
        let (skip_teams, skip_kinds) = (1 << 1, 1 << RETICK_KIND_HERO);
        let area = sized!(RetickArea, centre: centre.into(), radius: 9.0, skip_teams, skip_kinds);
        let scanned = twin.units().within(centre, 9.0);
        let scanned = scanned.filter(|unit| unit.team().0 != 1 && unit.kind() != Kind::Hero);
        let mut lists =
            [near(host.world, &area), scanned.map(|unit| unit.id().to_bits()).collect()];
        lists.iter_mut().for_each(|list| list.sort_unstable());
        assert!(lists[0] == lists[1] && !lists[0].is_empty(), "{lists:?}");
    }
}

#[test]
fn an_area_follows_a_write_through_an_address_that_the_host_kept() {
    let (host, mut address) = (Host::dungeon(), null_mut());
    let area = sized!(RetickArea, centre: RetickVec2 { x: 22.0, y: 9.0 }, radius: 0.5);
    ok!(retick_world_get_mut(host.world, host.hero(), RETICK_TYPE_POSITION, &mut address));
    assert!(near(host.world, &area).is_empty());
    c!(address.cast::<RetickVec2>().write(area.centre));
    assert_eq!(near(host.world, &area), [host.hero()]);
}

#[test]
fn an_area_follows_a_write_through_a_column_that_the_host_kept() {
    let host = Host::dungeon();
    let area = sized!(RetickArea, centre: RetickVec2 { x: 22.0, y: 9.0 }, radius: 0.5);
    let all = batches(host.world, &[term(RETICK_TYPE_POSITION, RETICK_WRITE)]);
    assert!(near(host.world, &area).is_empty());
    for batch in &all {
        if let Some(row) = entities(batch).iter().position(|&it| it == host.hero()) {
            column::<RetickVec2>(batch, 0)[row] = area.centre;
        }
    }
    assert_eq!(near(host.world, &area), [host.hero()]);
}

#[test]
fn the_host_spawns_inserts_removes_and_despawns() {
    let host = Host::dungeon();
    let mark = host.define(retick_battle_define_component, c"Mark", RETICK_FIELD_I32);
    let (character, team) =
        (host.row(RETICK_TABLE_CHARACTERS, c"goblin"), host.row(RETICK_TABLE_TEAMS, c"horde"));
    let (mut name, mut goblin, at) = (null(), 0, RetickVec2 { x: 22.5, y: 9.5 });
    ok!(retick_world_row_name(host.world, RETICK_TABLE_CHARACTERS, character, &mut name));
    assert_eq!(c!(CStr::from_ptr(name)), c"goblin");

    let (values, flags) = ([value(mark, &5)], RETICK_SPAWN_OWNED);
    let spawn = sized!(RetickUnitSpawn, character, team, at, flags, owner: 3, values: values.as_ptr(), value_count: 1);
    ok!(retick_world_spawn_unit(host.world, &spawn, &mut goblin));
    let unit: RetickUnit = get(host.world, goblin, RETICK_TYPE_UNIT);
    assert_eq!((unit.character.into(), unit.team.into(), unit.owner), (character, team, 3));

    let stone = host.spawn(&[value(RETICK_TYPE_POSITION, &at)]);
    ok!(retick_world_insert(host.world, stone, mark, std::ptr::from_ref(&6).cast(), 4));
    let marks = || {
        let terms = [term(mark, RETICK_READ), term(RETICK_TYPE_HEALTH, RETICK_MAYBE_READ)];
        let each = |batch: &RetickBatch| (column::<i32>(batch, 0)[0], batch.columns[1].is_null());
        let mut marks: Vec<_> = batches(host.world, &terms).iter().map(each).collect();
        marks.sort_unstable();
        marks
    };
    assert_eq!(marks(), [(5, false), (6, true)]);
    ok!(retick_world_remove(host.world, stone, mark));
    assert_eq!(marks(), [(5, false)]);
    host.step(5);
    ok!(retick_world_despawn(host.world, goblin));
    host.step(40);
    assert_eq!(marks(), []);
    assert_eq!(get::<RetickVec2>(host.world, stone, RETICK_TYPE_POSITION), at);
}
