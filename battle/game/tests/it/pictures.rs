//! `--png`

use serde_json::Value;
use tiny_skia::Pixmap;

use crate::program::Program;

#[test]
fn a_picture_shows_each_unit_in_its_place_and_in_its_teams_colour() {
    let program = Program::new();
    let plain = program.json("run stress --units 100 --ticks 2");
    let drawn = program.json("run stress --units 100 --ticks 2 --png end.png --dump end.jsonl");
    assert_eq!(plain["checksum"], drawn["checksum"]);

    let picture = Pixmap::load_png(program.path("end.png")).unwrap();
    let map = retick_battle::Loader::new().units(100).load("stress").unwrap().map;
    let scale = f64::from(picture.width()) / f64::from(map.width());
    let dump = std::fs::read_to_string(program.path("end.jsonl")).unwrap();
    assert_eq!(dump.lines().count(), 100);
    for unit in dump.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let [x, y] = ["x", "y"].map(|axis| (unit[axis].as_f64().unwrap() * scale) as u32);
        let pixel = picture.pixel(x, y).unwrap();
        let (red, blue) = (u32::from(pixel.red()), u32::from(pixel.blue()));
        let (own, other) = if unit["team"] == 0 { (red, blue) } else { (blue, red) };
        assert!(own > 70 && 2 * own > 3 * other, "{unit} is drawn as {pixel:?}");
    }
}

#[test]
fn a_picture_that_cannot_be_written_is_refused_before_the_fight() {
    let refusal = Program::new().refusal(1, "run --ticks 4000000000 --png nowhere/end.png");
    assert!(refusal.contains("nowhere/end.png: cannot be written"), "{refusal}");
}
