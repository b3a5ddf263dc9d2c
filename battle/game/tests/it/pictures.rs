//! `--png`

use serde_json::Value;
use tiny_skia::Pixmap;

use crate::duel::duel;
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

#[test]
fn a_characters_colour_and_shape_are_drawn_and_change_no_fight() {
    let header = ("characters", "id,kind", "shape,colour,label,id,kind");
    let dressed = |knight| {
        let others =
            [("characters", "\norc,", "\n,,,orc,"), ("characters", "\npost,", "\n,,,post,")];
        duel(&[header, ("characters", "\nknight,", knight), others[0], others[1]])
    };
    let green_pixels = |program: &Program| {
        let checksum = program.json("run duel.toml --ticks 5 --png it.png")["checksum"].clone();
        let picture = tiny_skia::Pixmap::load_png(program.path("it.png")).unwrap();
        let is_green = |it: &&tiny_skia::PremultipliedColorU8| {
            [it.red(), it.green(), it.blue()] == [0, 0x99, 0x11]
        };
        (picture.pixels().iter().filter(is_green).count(), checksum)
    };
    let (star, square) = (dressed("\nstar,#009911,K,knight,"), dressed("\nSquare,009911,,knight,"));
    assert_eq!(star.json("check duel.toml")["warnings"], serde_json::json!([]));
    let [plain, star, square] = [&duel(&[]), &star, &square].map(green_pixels);
    assert!(plain.0 == 0 && 0 < star.0 && star.0 < square.0, "{plain:?} {star:?} {square:?}");
    assert_eq!([&star.1, &square.1], [&plain.1; 2]);

    let said = dressed("\nblob,mauve,,knight,").run("check duel.toml").errors;
    assert!(
        said.contains("row 2, column `colour`") && said.contains("not one of circle"),
        "{said}"
    );
}
