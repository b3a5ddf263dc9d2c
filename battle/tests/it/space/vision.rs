use retick_battle::map::{Legend, Map};
use retick_battle::math::Vec2;
use retick_battle::vision::{CellSet, Eye, Vision, VisionCaster};

fn middle(x: i32, y: i32) -> Vec2 {
    Vec2::new(x as f32 + 0.5, y as f32 + 0.5)
}

fn map(width: i32, height: i32, is_wall: impl Fn(i32, i32) -> bool) -> Map {
    let row = |y| (0..width).map(|x| if is_wall(x, y) { '#' } else { '.' }).collect();
    let rows: Vec<String> = (0..height).map(row).collect();
    Map::from_rows(&rows.iter().map(String::as_str).collect::<Vec<_>>()).unwrap()
}

fn cells(map: &Map) -> impl Iterator<Item = (i32, i32)> {
    (0..map.height() as i32).flat_map(|y| (0..map.width() as i32).map(move |x| (x, y)))
}

fn seen(map: &Map, eye: Eye) -> CellSet {
    let mut vision = Vision::new(map, 1, |_, _| false);
    VisionCaster::default().look_now(&mut vision, map, [eye]);
    vision.team(0).unwrap().visible().clone()
}

#[test]
fn an_eye_in_the_open_or_in_the_air_sees_a_disc() {
    let (open, rubble) = (map(150, 70, |_, _| false), map(150, 70, |x, y| (x + y) % 3 == 0));
    for (x, y) in [(0, 0), (63, 35), (64, 9), (120, 34), (149, 69)] {
        for sight in [0.0, 1.0, 6.25, 31.0, 32.0, 200.0] {
            let eye = Eye::new(0, middle(x, y), sight);
            let disc = seen(&open, eye);
            for (column, row) in cells(&open) {
                let is_near = middle(column, row).distance(middle(x, y)) <= sight + 0.5;
                assert_eq!(disc.contains(column, row), is_near, "{eye:?}, {column} {row}");
            }
            assert_eq!(seen(&rubble, eye.aloft(true)), disc);
            assert!(!disc.contains(-1, y) && !disc.contains(150, y) && !disc.contains(x, -1));
        }
    }
}

#[test]
fn a_cell_is_seen_exactly_if_a_line_from_the_eye_gets_into_it() {
    for (seed, rarity) in [(1, 4), (2, 9), (3, 30), (4, 12)] {
        let is_wall =
            |x: i32, y: i32| retick::digest(&[x as u8, y as u8, seed]).is_multiple_of(rarity);
        let (x, y) = (58 + 3 * i32::from(seed), 5 * i32::from(seed) - 4);
        let map = map(80, 22, |column, row| (column, row) != (x, y) && is_wall(column, row));
        let (eye, lit) = (middle(x, y), seen(&map, Eye::new(0, middle(x, y), 9.0)));
        let mut entered = vec![[false; 80]; 22];
        for ray in 0..4000 {
            let angle = (ray as f32 + 0.37) * std::f32::consts::TAU / 4000.0;
            let way = Vec2::from_angle(angle);
            let length = 11.0 * map.walls().cast(eye, eye + way * 11.0).unwrap_or(1.0);
            let steps = (0..(length * 8.0) as u32).map(|step| step as f32 / 8.0);
            for at in steps.chain([length + 0.0005]).map(|length| eye + way * length) {
                if (0.0..80.0).contains(&at.x) && (0.0..22.0).contains(&at.y) {
                    entered[at.y as usize][at.x as usize] = true;
                }
            }
        }
        for (column, row) in cells(&map) {
            let is_near = middle(column, row).distance(eye) <= 9.5;
            let expected = is_near && entered[row as usize][column as usize];
            assert_eq!(lit.contains(column, row), expected, "seed {seed}, cell {column} {row}");
        }
    }
}

#[test]
fn nothing_is_seen_through_walls_that_touch_at_a_corner() {
    let map = map(30, 30, |x, y| x + y == 29);
    for (x, y) in [(14, 14), (10, 10), (3, 20), (27, 1)] {
        let lit = seen(&map, Eye::new(0, middle(x, y), 40.0));
        assert!(cells(&map).all(|(x, y)| lit.contains(x, y) == (x + y <= 29) || x + y == 29));
    }
}

#[test]
fn water_hides_nothing_and_forest_all_that_is_over_three_cells_off() {
    let legend = Legend::new([("~", "water"), ("T", "forest")]);
    let mut map = Map::from_rows_with(&["..~~~~..TTTTTTTTTT#T"; 9], &legend).unwrap();
    map.define_terrain(|kind| {
        (kind.stops_walkers, kind.stops_sight) = (kind.name == "water", kind.name == "forest");
    });
    for (from, expected) in [(0, 0..=8), (7, 0..=10), (12, 9..=15), (17, 14..=18)] {
        let lit = seen(&map, Eye::new(0, middle(from, 4), 30.0));
        let row: Vec<_> = (0..20).filter(|&x| lit.contains(x, 4)).collect();
        assert_eq!(row, expected.collect::<Vec<_>>(), "from {from}");
    }
}

#[test]
fn work_done_ahead_is_dropped_when_the_terrain_is_defined_anew() {
    let mut map = Map::from_rows_with(&["....T...."], &Legend::new([("T", "hedge")])).unwrap();
    let (mut vision, mut caster) = (Vision::new(&map, 1, |_, _| false), VisionCaster::default());
    caster.look_now(&mut vision, &map, [Eye::new(0, middle(0, 0), 9.0)]);
    assert!(vision.team(0).unwrap().visible().contains(8, 0));
    map.define_terrain(|kind| kind.stops_sight = true);
    caster.finish_round(&mut vision, &map, []);
    assert!(!vision.team(0).unwrap().visible().contains(8, 0));
}
