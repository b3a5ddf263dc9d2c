use retick_battle::map::{Footprint, Map};
use retick_battle::math::Vec2;

use super::yard::{Dice, at, drawn};

#[test]
fn a_cast_stops_at_the_first_wall_however_long_it_is() {
    let map = Map::from_rows(&["....#..#........"]).unwrap();
    assert_eq!(map.walls().cast(at(2.0, 0.5), at(10.0, 0.5)), Some(0.25));
    assert_eq!(map.walls().cast(at(12.0, 0.5), at(4.0, 0.5)), Some(0.5));
    assert_eq!(map.walls().cast(at(12.0, 0.5), at(20.0, 0.5)), Some(0.5));
    assert_eq!(map.walls().cast(at(0.5, 0.5), at(3.9, 0.1)), None);
    assert!(map.walls().cast(at(0.5, 0.5), at(f32::MAX, -f32::MAX)).is_some());
}

#[test]
fn walls_that_touch_at_a_corner_block_sight_both_ways() {
    let map = Map::from_rows(&[".#", "#."]).unwrap();
    assert!(!map.walls().line_of_sight(at(0.5, 0.5), at(1.5, 1.5)));
    assert!(!map.walls().line_of_sight(at(1.5, 1.5), at(0.5, 0.5)));
}

#[test]
fn a_sweep_is_clear_when_the_body_fits_all_along_it() {
    let mut dice = Dice(1);
    let map = drawn(80, 80, |_, _| dice.below(60) == 0);
    let (walls, mut clear) = (map.walls(), 0);
    for _ in 0..2000 {
        let (from, radius) = (dice.point(0.0, 80.0), dice.between(0.1, 1.2));
        let to = from + dice.point(-12.0, 12.0);
        let fits = |radius| (0..=500).all(|n| walls.fits(from.lerp(to, n as f32 / 500.0), radius));
        if walls.sweep_is_clear(from, to, radius) {
            assert!(fits(radius - 0.004) && walls.line_of_sight(from, to));
            clear += 1;
        } else {
            assert!(!fits(radius + 0.04), "{from:?} to {to:?} with {radius}");
        }
    }
    assert!(clear > 500);
}

#[test]
fn no_slide_leaves_a_closed_room_or_ends_in_a_wall() {
    let mut dice = Dice(2);
    let map = drawn(64, 64, |x, y| (x - 32).abs() + (y - 32).abs() == 20 || x % 9 + y % 7 == 0);
    for radius in [0.0, 0.1, 0.4, 0.5, 1.0, 2.3] {
        let mut place = map.walls().nearest_fit(at(32.0, 32.0), radius).unwrap();
        for _ in 0..3000 {
            let length = [0.1, 1.0, 30.0, 1e30][dice.below(4) as usize];
            place = map.walls().slide(place, dice.point(-1.0, 1.0) * length, radius);
            assert!(map.walls().fits(place, radius));
            assert!((place.x - 32.5).abs() + (place.y - 32.5).abs() < 20.0);
        }
        assert_eq!(map.walls().slide(place, Vec2::splat(f32::NAN), radius), place);
    }
}

#[test]
fn a_slide_keeps_the_part_of_the_step_that_is_along_the_wall() {
    let map = drawn(8, 8, |x, _| x == 4);
    let end = map.walls().slide(at(3.0, 1.0), at(3.0, 3.0), 0.5);
    assert!(end.distance(at(3.5 + 1.0 / 64.0, 4.0)) < 1e-5);
}

#[test]
fn the_nearest_fit_is_just_outside_the_nearest_face() {
    let map = drawn(20, 20, |x, y| (5..12).contains(&x) && (5..12).contains(&y));
    assert_eq!(map.walls().nearest_fit(at(6.0, 8.25), 1.0), Some(at(4.0 + 1.0 / 64.0, 8.25)));
    assert_eq!(map.walls().nearest_fit(at(2.0, 2.0), 1.0), Some(at(2.0, 2.0)));
    assert_eq!(Map::empty(3, 3).unwrap().walls().nearest_fit(at(1.0, 1.0), 2.0), None);
}

#[test]
fn the_largest_region_leaves_out_what_it_cannot_reach() {
    let map = Map::from_rows(&["..#.#.", "..#.#.", "###...", ".#####"]).unwrap();
    let kept = Map::from_rows(&["###.#.", "###.#.", "###...", "######"]).unwrap();
    assert_eq!(&map.walls().largest_region(), kept.walls());
}

#[test]
fn the_stress_map_is_connected_and_keeps_its_density_as_it_grows() {
    for units in [10_000, 100_000, 1_000_000] {
        let map = Map::obstacle_field("field", units).unwrap();
        let (cells, open) = ((map.width() * map.height()) as f64, map.walls().open_cells());
        assert!((6.4..6.6).contains(&(cells / units as f64)));
        assert!((0.91..0.93).contains(&(open as f64 / cells)));
        assert_eq!(map.walls().largest_region().open_cells(), open);
    }
    assert!(
        Map::obstacle_field("field", 3_000_000)
            .unwrap_err()
            .to_string()
            .contains("room for 2621440 units")
    );
}

#[test]
fn a_footprint_blocks_the_segments_that_cross_it() {
    let footprint = Footprint::around(at(5.2, 4.4), 2, 3);
    assert_eq!(footprint, Footprint { x: 4, y: 3, width: 2, height: 3 });
    assert!(footprint.blocks(at(0.0, 0.0), at(9.0, 9.0)));
    assert!(!footprint.blocks(at(0.0, 6.0), at(6.0, 0.0)));
    assert!(footprint.contains(at(4.0, 5.9)) && !footprint.contains(at(6.0, 4.0)));
}
