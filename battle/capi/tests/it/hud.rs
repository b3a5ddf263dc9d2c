//! All that a window shows, read through the header.

use std::ffi::CStr;
use std::ptr::{null, null_mut};

use retick_capi::*;

use crate::host::*;

fn read(host: &Host, entity: RetickEntity, ty: &CStr, path: &CStr) -> RetickDatum {
    let mut datum = sized!(RetickDatum);
    ok!(retick_world_read(host.world, entity, ty.as_ptr(), path.as_ptr(), &mut datum));
    datum
}

fn cell(host: &Host, table: u32, row: &CStr, path: &CStr) -> RetickDatum {
    let (row, mut datum) = (host.row(table, row), sized!(RetickDatum));
    ok!(retick_world_read_row(host.world, table, row, path.as_ptr(), &mut datum));
    datum
}

#[test]
fn a_fireball_costs_mana_cools_down_and_is_told_from_an_arrow() {
    let host = Host::dungeon();
    let hero = host.hero();
    host.cast_fireball();
    host.step(30);
    let info = unit(host.world, hero);
    assert_eq!((info.max_mana, info.gold, info.health), (120, 60, 900));
    assert!((90..100).contains(&info.mana) && info.flags & RETICK_UNIT_ALIVE != 0, "{info:?}");
    assert_eq!(read(&host, hero, c"Caster", c"mana").integer, i64::from(info.mana));

    let skills = list(|a, b, c| c!(retick_world_skills(host.world, hero, a, b, c)));
    assert_eq!((skills.len(), skills[0].row), (6, host.row(RETICK_TABLE_SKILLS, c"fireball")));
    assert!((4.0..5.0).contains(&skills[0].cooldown) && skills[1].cooldown == 0.0, "{skills:?}");

    let bullet = entities(&batches(host.world, &[term(RETICK_TYPE_BULLET, RETICK_WITH)])[0])[0];
    let mut info = sized!(RetickBulletInfo);
    ok!(retick_world_bullet(host.world, bullet, &mut info));
    let orb = host.row(RETICK_TABLE_EFFECTS, c"fire_orb");
    assert_eq!((info.effect, info.source, info.skill), (orb, hero, skills[0].row));
    assert_eq!(cell(&host, RETICK_TABLE_EFFECTS, c"fire_orb", c"effect.blast").number, 1.5);
    assert_eq!(lent(cell(&host, RETICK_TABLE_EFFECTS, c"arrow", c"effect").text), "Bullet");
    refused!(
        retick_world_bullet(host.world, hero, &mut info),
        RETICK_ERROR_MISSING,
        "not a bullet"
    );
}

#[test]
fn buffs_bags_and_quests_are_listed() {
    let host = Host::dungeon();
    let (hero, item) = (host.hero(), |name| host.row(RETICK_TABLE_ITEMS, name));
    let chilled = host.row(RETICK_TABLE_BUFFS, c"chilled");
    ok!(retick_world_affect(host.world, hero, hero, RETICK_AFFECT_BUFF, chilled));
    ok!(retick_world_give(host.world, hero, item(c"sword"), 1, false));
    ok!(retick_world_teleport(host.world, hero, vec2(13.5, 6.0), null_mut()));
    host.send(sized!(RetickInput, kind: RETICK_INPUT_TALK, entity: host.all(c"elder")[0]));
    host.step(60);

    let buffs = list(|a, b, c| c!(retick_world_buffs(host.world, hero, a, b, c)));
    assert!(matches!(buffs[..], [it] if it.row == chilled && (it.seconds_left - 2.0).abs() < 0.1));
    let items = list(|a, b, c| c!(retick_world_items(host.world, hero, a, b, c)));
    let [sword, potion] = [(c"sword", true), (c"potion", false)]
        .map(|(name, is_worn)| RetickItem { row: item(name), count: 1, is_worn });
    assert_eq!(items, [sword, potion]);
    let quests = list(|a, b, c| c!(retick_world_quests(host.world, 0, a, b, c)));
    let row = host.row(RETICK_TABLE_QUESTS, c"cull");
    assert_eq!(quests, [RetickQuest { row, kills: 0, is_done: false }]);
    assert_eq!(read(&host, 0, c"Roster", c"players.0.hero").entity, hero);
    assert_eq!(cell(&host, RETICK_TABLE_QUESTS, c"cull", c"goal.count").integer, 4);
}

#[test]
fn a_host_can_list_every_field_without_knowing_any() {
    fn leaves(host: &Host, (entity, ty): (RetickEntity, &CStr), path: &str) -> Vec<String> {
        let datum = read(host, entity, ty, &std::ffi::CString::new(path).unwrap());
        let below = |part| format!("{path}.{part}").trim_start_matches('.').to_owned();
        match datum.count {
            0 => vec![lent(datum.name)],
            count => (0..count).flat_map(|it| leaves(host, (entity, ty), &below(it))).collect(),
        }
    }
    let host = Host::dungeon();
    let (hero, mut datum, mut found) = (host.hero(), sized!(RetickDatum), Vec::new());
    ok!(retick_world_read(host.world, hero, null(), c"".as_ptr(), &mut datum));
    for index in 0..datum.count {
        let path = std::ffi::CString::new(index.to_string()).unwrap();
        ok!(retick_world_read(host.world, hero, null(), path.as_ptr(), &mut datum));
        let name = std::ffi::CString::new(lent(datum.text)).unwrap();
        found.extend(leaves(&host, (hero, &name), ""));
    }
    assert!(["max_mana", "gold", "x"].iter().all(|it| found.contains(&(*it).into())), "{found:?}");
    assert_eq!(read(&host, hero, c"Position", c"x").number, 6.5);

    let mut read = |ty: &CStr, path: &CStr| {
        c!(retick_world_read(host.world, hero, ty.as_ptr(), path.as_ptr(), &mut datum))
    };
    assert!(read(c"Caster", c"manna") == RETICK_ERROR_NAME && message().contains("max_mana"));
    assert_eq!(read(c"Caster", c"ready.99"), RETICK_ERROR_MISSING);
    assert_eq!(read(c"Castor", c""), RETICK_ERROR_NAME);
    assert_eq!(read(c"Bullet", c""), RETICK_ERROR_MISSING);

    let (mut heroes, mut position) = (0, 0);
    ok!(retick_battle_find_type(host.battle, c"Avatar".as_ptr(), &mut heroes));
    ok!(retick_battle_find_type(host.battle, c"Position".as_ptr(), &mut position));
    assert_eq!(entities(&batches(host.world, &[term(heroes, RETICK_WITH)])[0]), [hero]);
    assert_eq!(position, RETICK_TYPE_POSITION);
}

/// A yard from memory, with a wall down its middle that has a gap at the bottom.
fn yard() -> Host {
    let scenario = "map = '../yard.map'\ntables = '../tables'\nfog = true\nteam = [{ name = 'red' }]\n\
        spawn = [{ character = 'scout', team = 'red', at = [0.5, 0.5] }]";
    let characters = "id,kind,health,sight,x_icon,x_Weight,x_rare\nscout,monster,10,9,scout.png,2.50,TRUE\nmule,monster,5,1,,,";
    let files = [
        (c"fights/yard.toml", scenario),
        (c"yard.map", "height 3\nwidth 5\nmap\n..@..\n..@..\n....."),
        (c"tables/characters.csv", characters),
    ];
    let files = files.map(|(path, text)| RetickFile {
        path: path.as_ptr(),
        data: text.as_ptr().cast(),
        data_size: text.len(),
    });
    let scenario = c"fights/yard.toml".as_ptr();
    Host::new(sized!(RetickConfig, scenario, files: files.as_ptr(), file_count: 3, threads: 1))
}

#[test]
fn content_comes_from_memory_with_the_games_own_columns() {
    let host = yard();
    let of = |row, column| cell(&host, RETICK_TABLE_CHARACTERS, row, column);
    assert_eq!(lent(of(c"scout", c"x_icon").text), "scout.png");
    let weight = of(c"scout", c"x_Weight");
    assert_eq!((weight.number, lent(weight.text)), (2.5, "2.50".into()));
    assert_eq!(
        (of(c"scout", c"x_rare").kind, of(c"scout", c"x_rare").integer),
        (RETICK_DATUM_BOOL, 1)
    );
    assert_eq!(of(c"mule", c"x_icon").kind, RETICK_DATUM_NONE);
    assert_eq!((of(c"scout", c"extra").count, of(c"mule", c"flies").integer), (3, 0));
    let mut fog = sized!(RetickDatum);
    ok!(retick_world_read_scenario(host.world, c"fog".as_ptr(), &mut fog));
    assert_eq!(fog.integer, 1);
}

fn layer(host: &Host, layer: u32, [x, y, width, height]: [u32; 4]) -> Vec<u16> {
    let cells = sized!(RetickCells, layer, x: x as i32, y: y as i32, width, height);
    list(|a, b, c| c!(retick_world_cells(host.world, &cells, a, b, c)))
}

#[test]
fn a_wall_stops_sight_and_a_path_goes_round_it() {
    let host = yard();
    assert_eq!(
        layer(&host, RETICK_LAYER_WALLS, [0, 1, 6, 2]),
        [0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1]
    );
    assert_eq!(layer(&host, RETICK_LAYER_VISION, [0, 0, 5, 1]), [2, 2, 2, 0, 0]);
    let (from, to, mut clear) = (vec2(0.5, 0.5), vec2(4.5, 0.5), 0.0);
    ok!(retick_world_cast_line(host.world, RETICK_LINE_SIGHT, from, to, &mut clear));
    assert!((clear - 0.375).abs() < 0.01, "{clear}");
    ok!(retick_world_cast_line(host.world, RETICK_LINE_WALK, from, vec2(1.5, 2.5), &mut clear));
    assert_eq!(clear, 1.0);
    let path = |to| list(|a, b, c| c!(retick_world_find_path(host.world, from, to, 0.4, a, b, c)));
    let way = path(to);
    assert!(
        (way[0], way[way.len() - 1]) == (from, to) && way.iter().any(|it| it.y == 2.5),
        "{way:?}"
    );
    assert_eq!((path(vec2(2.5, 0.5)), path(vec2(1e30, 0.5))), (vec![], vec![]));
    let far = vec2(f32::MAX, f32::MIN);
    ok!(retick_world_cast_line(host.world, RETICK_LINE_SHOT, from, far, &mut clear));
    assert!(clear < 1.0);
}

#[test]
fn a_war_shows_its_terrain_its_keeps_and_its_queued_orders() {
    let host = Host::new(sized!(RetickConfig, scenario: c"war".as_ptr(), units: 200, threads: 1));
    let all = [0, 0, host.info().map_width, host.info().map_height];
    let ford = host.row(RETICK_TABLE_TERRAIN, c"ford") as u16 + 1;
    assert!(layer(&host, RETICK_LAYER_TERRAIN, all).contains(&ford));
    let keep = unit(host.world, host.all(c"keep")[0]).position;
    let keep = [keep.x as u32, keep.y as u32, 1, 1];
    assert_eq!(
        [RETICK_LAYER_WALLS, RETICK_LAYER_BLOCKED].map(|it| layer(&host, it, keep)[0]),
        [0, 1]
    );

    let soldiers = host.all(c"soldier");
    let of = |team| *soldiers.iter().find(|&&it| unit(host.world, it).team == team).unwrap();
    let (blue, red, mut are_enemies) = (of(0), of(1), false);
    assert_eq!(unit(host.world, red).seen_by, 0b10);
    ok!(retick_world_are_enemies(host.world, blue, red, &mut are_enemies));
    assert!(are_enemies);

    host.send(
        sized!(RetickInput, kind: RETICK_INPUT_SET_GROUP, number: 3, units: &blue, unit_count: 1),
    );
    let (flags, vector) = (RETICK_SEND_TO_GROUP, vec2(keep[0] as f32, keep[1] as f32 + 6.0));
    host.send(sized!(RetickInput, kind: RETICK_INPUT_ORDER_MOVE, number: 3, flags, vector));
    let hold = sized!(RetickInput, kind: RETICK_INPUT_ORDER_HOLD, units: &blue, unit_count: 1);
    host.send(RetickInput { flags: RETICK_SEND_QUEUED, ..hold });
    host.step(1);
    let orders = list(|a, b, c| c!(retick_world_orders(host.world, blue, a, b, c)));
    let kinds: Vec<_> = orders.iter().map(|order| order.kind).collect();
    assert_eq!((kinds, orders[0].point), (vec![RETICK_ORDER_MOVE, RETICK_ORDER_HOLD], vector));
    assert_eq!(list(|a, b, c| c!(retick_world_control_group(host.world, 0, 3, a, b, c))), [blue]);
    let wrong = RetickInput { flags, number: 16, ..hold };
    refused!(retick_battle_send(host.battle, &wrong), RETICK_ERROR_ARGUMENT, "0 to 15");
}
