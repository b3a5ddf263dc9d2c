//! Terrain in maps' files, and bodies that cross it.

use retick_battle::crowd::Goal;
use retick_battle::map::{Files, Legend, Map, MapFile};
use retick_battle::{Loader, Setup};

use super::yard::{Yard, at};

/// Ground of 40 by 24 cells, with a bog of this speed that leaves only the rows from `rows` on dry.
fn boggy(speed: f32, rows: usize) -> Map {
    let row = |y| format!("{0}{1}{0}", ".".repeat(12), if y < rows { "b" } else { "." }.repeat(16));
    let rows: Vec<_> = (0..24).map(row).collect();
    let mut map = Map::from_rows_with(&rows, &Legend::new([("b", "bog")])).unwrap();
    map.define_terrain(|kind| kind.speed = speed);
    map
}

fn goals() -> [Goal; 2] {
    let (to, within) = (at(34.5, 5.5), 0.0);
    [Goal::Point { to, within }, Goal::Crowd { to, within }]
}

fn ticks_across(map: Map, goal: Goal) -> u32 {
    let mut yard = Yard::new(map);
    let walker = yard.add(at(5.5, 5.5), 0.4, goal);
    yard.ticks_to_arrive(&[walker], 2000)
}

#[test]
fn a_walker_is_slowed_by_terrain_and_goes_round_it_only_if_that_is_quicker() {
    for goal in goals() {
        // At 8 ticks a cell: 13 dry cells, and 16 at half speed.
        for dry_from in [24, 23] {
            let ticks = ticks_across(boggy(0.5, dry_from), goal);
            assert!((358..368).contains(&ticks), "{ticks} through, for {goal:?}");
        }
        // Round the corners at (12, 10) and (28, 10), it is 32 cells.
        let ticks = ticks_across(boggy(0.25, 10), goal);
        assert!((250..285).contains(&ticks), "{ticks} round, for {goal:?}");
    }
}

fn picture(map: &Map) -> Vec<String> {
    let cell = |x, y| match map.terrain_at(x, y) {
        Some(kind) => kind.name.chars().next().unwrap(),
        None if map.walls().is_open(x, y) => '.',
        None => '#',
    };
    (0..map.height() as i32)
        .map(|y| (0..map.width() as i32).map(|x| cell(x, y)).collect())
        .collect()
}

fn load(map: &str, rest: &str) -> Result<Setup, String> {
    let scenario = format!("map = 'field'\nteam = [{{ name = 'red' }}]\n{rest}");
    let files =
        Files::in_memory([("field", map.as_bytes().to_vec()), ("a.toml", scenario.into_bytes())]);
    Loader::new().files(files).load("a.toml").map_err(|problems| problems.to_string())
}

const TILED: &str = r#"<map orientation="orthogonal" width="4" height="2" tilewidth="8" tileheight="8">
<layer name="River" width="4" height="2"><data encoding="csv">0,1,1,0,0,1,1,0</data></layer>
<objectgroup name="crossing"><object id="1" x="8" y="8" width="16" height="8"/></objectgroup>
<layer name="collision" width="4" height="2"><data encoding="csv">1,0,1,0,0,0,0,0</data></layer>
</map>"#;

#[test]
fn a_grid_a_moving_ai_map_and_tiled_layers_give_the_same_terrain_which_is_packed() {
    let symbols = "terrain = { W = 'water', '=' = 'ford' }";
    let maps = [
        load("\u{feff}#W#.\r\n.==.\r\n\r\n", symbols),
        load("type octile\nheight 2\nwidth 4\nmap\nTW@S\n.==G\n", symbols),
        load(TILED, "terrain = { river = 'water', crossing = 'ford' }"),
    ];
    for setup in maps.map(Result::unwrap) {
        let unpacked = Setup::unpack(&setup.pack().unwrap()).unwrap().start().unwrap();
        assert_eq!(unpacked.map().digest(), setup.map.digest());
        for map in [&setup.map, unpacked.map()] {
            assert_eq!(picture(map), ["#w#.", ".ff."]);
            assert!(!map.walls().is_open(1, 0) && map.shots().cells().is_open(1, 0));
            assert_eq!(map.terrain_at(1, 1).unwrap().speed, 0.5);
        }
    }
}

#[test]
fn a_map_whose_scenario_names_no_terrain_has_plain_walls() {
    let map = load("type octile\nheight 1\nwidth 4\nmap\nTWS.\n", "").unwrap().map;
    assert_eq!(map.digest(), Map::from_rows(&["##.."]).unwrap().digest());
    let files = Files::in_memory([("a.tmx", TILED.as_bytes().to_vec())]);
    assert_eq!(picture(&MapFile::load_from(&files, "a.tmx", None).unwrap().map), ["#.#.", "...."]);
}

#[test]
fn mistakes_in_terrain_name_their_cause() {
    let spawn = "spawn = [{ character = 'soldier', team = 'red', at = [1.5, 0.5] }]";
    for (map, rest, cause) in [
        (".~", "", "'~' in column 2 is no kind of cell"),
        ("..\n.", "", "the row has 1 cells"),
        (".W", "terrain = { W = 'watre' }", "there is no terrain `watre`"),
        (".W", "terrain = { river = 'water' }", "this map is text and has no layers"),
        (".W", "terrain = 'water'", "a table of symbols or layers"),
        (TILED, "terrain = { lake = 'water' }", "no layer is called \"lake\""),
        (".W", &format!("terrain = {{ W = 'water' }}\n{spawn}"), "is in the `water` of"),
    ] {
        let problems = load(map, rest).err().unwrap();
        assert!(problems.contains(cause), "{problems}");
    }
}
