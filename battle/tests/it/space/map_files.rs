use std::path::PathBuf;

use retick_battle::map::{Files, Map, MapError, MapFile, PathProblem};
use tempfile::TempDir;

use super::yard::at;

const MAP: &str = "type octile\nheight 2\nwidth 3\nmap\n.@T\nGSW\n";

fn write(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

fn load(name: &str, bytes: impl AsRef<[u8]>, layer: Option<&str>) -> Result<Map, MapError> {
    Map::load(write(&TempDir::new().unwrap(), name, bytes), layer)
}

fn tmx(layers: &str) -> String {
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<map orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="8">
<tileset firstgid="1" source="not-here.tsx"/>
{layers}
</map>"#
    )
}

fn tiles(data: &str) -> String {
    tmx(&format!(r#"<layer name="Collision" width="3" height="2">{data}</layer>"#))
}

#[track_caller]
fn assert_walls(map: &Map, rows: &[&str]) {
    assert_eq!(map.walls(), Map::from_rows(rows).unwrap().walls());
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, MapError>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_moving_ai_map_reads_alike_however_it_was_saved() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let clean = load("a.map", MAP, None).unwrap();
    assert_walls(&clean, &[".##", "..#"]);
    for bytes in [
        format!("\u{feff}{}", MAP.replace('\n', "\r\n")).into_bytes(),
        MAP.replace('\n', "\r").into_bytes(),
        MAP.replace('\n', " \n\n").trim_end().into(),
        MAP.replace("height 2\nwidth 3", "Width\t3\nHeight  2").into_bytes(),
        utf16(&format!("\u{feff}{MAP}")),
    ] {
        assert_eq!(load("b.map", bytes, None).unwrap().digest(), clean.digest());
    }
    assert_ne!(load("a.map", MAP.replace('G', "@"), None).unwrap().digest(), clean.digest());
}

#[test]
fn a_malformed_moving_ai_map_names_its_file_line_and_fault() {
    for (from, to, expected) in [
        (".@T", ".@", "a.map, line 5: the row has 2 cells, but the map is 3 wide"),
        ("GSW", "G?W", "a.map, line 6: '?' in column 2"),
        ("GSW\n", "", "a.map: the file ends after 1 rows, but its height is 2"),
        ("GSW", "GSW\n...", "a.map, line 7: there are more rows"),
        ("width 3", "width three", "a.map, line 3: width \"three\" is no whole number"),
        ("width 3", "width 5000000000", "a side must be 1 to 4096"),
        ("width 3\n", "", "line 3: `width` and `height` must come before `map`"),
        (MAP, "type octile", "the file ends before the `map` line"),
        (MAP, "", "a.map: the file is empty"),
    ] {
        assert_refused(load("a.map", MAP.replace(from, to), None), expected);
    }
    assert_refused(Map::load("no/such.map", None), "no/such.map: cannot be read");
}

#[test]
fn a_scenario_is_read_with_tabs_or_spaces_and_checked_against_its_map() {
    let (folder, map) = (TempDir::new().unwrap(), Map::empty(3, 2).unwrap());
    let read = |text: &str| PathProblem::load(write(&folder, "a.scen", text), &map);
    let rows = read("version 1.0\r\n0\tmy maps/a.map\t3\t2\t0\t0\t2\t1\t2.41\r\n1 b 3 2 1 1 1 1 0");
    let rows: Vec<_> = rows.unwrap().iter().map(|row| (row.start, row.goal, row.optimal)).collect();
    assert_eq!(rows, [([0, 0], [2, 1], 2.41), ([1, 1], [1, 1], 0.0)]);
    assert_refused(read("version 1\n0 a 3 2 0 0 3 1 1"), "line 2: the goal (3, 1) is outside");
    assert_refused(read("version 1\n0 a 9 9 0 0 1 1 1"), "the row is for a map of 9 by 9");
    assert_refused(read("version 1\n0 a 3 2 0 0 1 1"), "expected 9 fields");
    assert_refused(read("version 2"), "only version 1");
}

#[test]
fn every_encoding_of_a_tile_layer_gives_the_same_walls() {
    for data in [
        "<data encoding='csv'>\n0,7,2147483649,\n0,2147483648,1\n</data>",
        "<data><tile/><tile gid='7'/><tile gid='1'/><tile/><tile gid='0'/><tile gid='1'/></data>",
        "<data encoding='base64'>\n AAAAAAcAAAABAACAAAAAAAAAAAABAAAA\n</data>",
        "<data encoding='base64' compression='zlib'>eJxjYGBgYAdiRgaGBgYoALIZAAc4AIo=</data>",
        "<data encoding='base64' compression='gzip'>H4sIAAAAAAACA2NgYGBgB2JGBoYGBigAshkAUL879BgAAAA=</data>",
        "<data encoding='base64' compression='zstd'>KLUv/SAYwQAAAAAAAAcAAAABAACAAAAAAAAAAAABAAAA</data>",
    ] {
        let text = format!("\u{feff}{}", tiles(data).replace('\n', "\r\n"));
        assert_walls(&load("a.tmx", text, None).unwrap(), &[".##", "..#"]);
    }
}

#[test]
fn an_infinite_map_begins_at_its_first_chunk_and_its_objects_move_with_it() {
    let layers = r#"<layer name="collision" width="3" height="2"><data encoding="csv">
        <chunk x="-2" y="-1" width="2" height="1">1,0</chunk>
        <chunk x="0" y="0" width="2" height="1">0,1</chunk></data></layer>
        <objectgroup name="places"><object name="start" x="8" y="4"><point/></object></objectgroup>"#;
    let map = load("a.tmx", tmx(layers), None).unwrap();
    assert_walls(&map, &["#...", "...#"]);
    assert_eq!(map.objects()[0].position, at(2.5, 1.5));
}

#[test]
fn objects_give_their_centre_size_class_and_properties_in_cells() {
    let folder = TempDir::new().unwrap();
    let template = r#"<template><object name="door" type="portal" gid="1" width="16" height="8">
        <properties><property name="to" value="a"/><property name="key" value="gold"/></properties>
        </object></template>"#;
    write(&folder, "door.tx", template);
    let layers = r#"<objectgroup name="collision"/><group offsetx="16"><objectgroup name="places">
        <object name="camp" class="spawn" x="0" y="0" width="32" height="8"/>
        <object template="door.tx" x="0" y="16"><properties><property name="to" value="b"/></properties></object>
        </objectgroup></group>"#;
    let map = Map::load(write(&folder, "a.tmx", tmx(layers)), None).unwrap();
    let [camp, door] = map.objects() else { panic!("{:?}", map.objects()) };
    assert_eq!((&*camp.class, camp.position, camp.size), ("spawn", at(2.0, 0.5), at(2.0, 1.0)));
    assert_eq!((&*door.name, &*door.class, door.position), ("door", "portal", at(1.5, 1.5)));
    assert_eq!(door.properties, [("key".into(), "gold".into()), ("to".into(), "b".into())]);
}

#[test]
fn shapes_on_the_collision_layer_are_walls_even_when_thinner_than_a_cell() {
    let walls = |object: &str| {
        let layers = format!(r#"<objectgroup name="solid">{object}</objectgroup>"#);
        load("a.tmx", tmx(&layers), Some("solid")).unwrap()
    };
    assert_walls(&walls(r#"<object x="16" y="0" width="16" height="8"/>"#), &[".#.", "..."]);
    assert_walls(&walls(r#"<object x="33" y="0" width="2" height="16"/>"#), &["..#", "..#"]);
    let line = r#"<object x="4" y="12"><polyline points="0,0 20,0"/></object>"#;
    assert_walls(&walls(line), &["...", "##."]);
}

#[test]
fn a_malformed_tiled_map_names_its_fault() {
    let good = tiles("<data encoding='csv'>0,0,0,0,0,0</data>");
    for (from, to, expected) in [
        ("0,0,0,0,0,0", "0,0,0", "a.tmx, line 4: 3 by 2 takes 6 tiles, but there are 3"),
        ("0,0,0,0,0,0", "0,0,0,0,0,x", "line 4: \"x\" is no tile id"),
        ("Collision", "Ground", "no layer is called \"collision\"; name one of [\"Ground\"]"),
        ("orthogonal", "isometric", "line 2: the map is isometric"),
        ("width=\"3\"", "width=\"70000\"", "a side must be 1 to 4096"),
        ("tilewidth=\"16\"", "tilewidth=\"0\"", "\"0\" is no valid `tilewidth`"),
        ("</layer>", "", "the XML is malformed"),
        ("'csv'>0,0,0,0,0,0", "'base64' compression='zlib'>AAAA", "the packed tiles are damaged"),
        ("</map>", &"<group>".repeat(100_000), "nest more than 100 deep"),
        ("</map>", &"<group><!-- </ -->".repeat(100_000), "nest more than 100 deep"),
        ("<data", &format!("<data{}", " a=''".repeat(65)), "more than 64 attributes"),
    ] {
        assert_refused(load("a.tmx", good.replace(from, to), None), expected);
    }
}

/// Reads `maps/a.tmx`, of 8 by 8 tiles of 16 pixels, from among other files in memory.
fn in_memory(content: &str, others: &[(&str, &str)]) -> Result<MapFile, MapError> {
    let map = format!(
        r#"<map width="8" height="8" tilewidth="16" tileheight="16">
        <objectgroup name="collision"/>{content}</map>"#
    );
    let files = Files::in_memory(others.iter().copied().chain([("maps/a.tmx", &*map)]));
    MapFile::load_from(&files, "maps/a.tmx", None)
}

#[test]
fn a_tile_object_lies_where_its_tileset_puts_it_whether_embedded_or_external() {
    let centres = |attributes: &str, inner: &str, object: &str| {
        let set = format!(r#"tilewidth="16" tileheight="16" {attributes}>{inner}</tileset>"#);
        let layer = format!(r#"<objectgroup><object x="64" y="64" {object}/></objectgroup>"#);
        let first = r#"<tileset firstgid="1" source="unused.tsx"/>"#;
        let external = r#"<tileset firstgid="5" source="..\art\t.tsx"/>"#;
        [format!(r#"<tileset firstgid="5" {set}"#), external.to_owned()].map(|tileset| {
            let others = [("art/t.tsx", &*format!("\u{feff}<tileset {set}"))];
            let read = in_memory(&format!("{first}{tileset}{layer}"), &others).unwrap();
            assert_eq!(read.warnings, []);
            read.map.objects()[0].position
        })
    };
    let large = r#"gid="5" width="32" height="32""#;
    for (alignment, x, y) in [
        ("unspecified", 5.0, 3.0),
        ("topleft", 5.0, 5.0),
        ("top", 4.0, 5.0),
        ("topright", 3.0, 5.0),
        ("left", 5.0, 4.0),
        ("center", 4.0, 4.0),
        ("right", 3.0, 4.0),
        ("bottomleft", 5.0, 3.0),
        ("bottom", 4.0, 3.0),
        ("bottomright", 3.0, 3.0),
    ] {
        assert_eq!(centres(&format!("objectalignment='{alignment}'"), "", large), [at(x, y); 2]);
    }
    // The offset grows with the object, a flip moves nothing, and no size means the tile's own.
    assert_eq!(centres("", "<tileoffset x='8' y='-4'/>", large), [at(6.0, 2.5); 2]);
    assert_eq!(centres("", "", "gid='2147483653'"), [at(4.5, 3.5); 2]);
    let image = "<tile id='1'><image width='64' height='32'/></tile>";
    assert_eq!(centres("", image, "gid='6'"), [at(6.0, 3.0); 2]);
}

#[test]
fn an_object_inherits_from_its_template_and_then_from_the_templates_tile() {
    let tileset = r#"<tileset tilewidth="16" tileheight="16" objectalignment="topleft">
        <tile id="1" class="spawn"><properties><property name="a" value="tile"/>
        <property name="b" value="tile"/><property name="c" value="tile"/></properties></tile></tileset>"#;
    let template = r#"<template><tileset firstgid="1" source="../art/t.tsx"/>
        <object name="orc" gid="2" width="16" height="16"><properties>
        <property name="b" value="template"/><property name="c" value="template"/>
        </properties></object></template>"#;
    let layer = r#"<tileset firstgid="1" name="another"/><objectgroup>
        <object template="kit/orc.tx" name="" type="" x="16" y="16">
        <properties><property name="c" value="own"/></properties></object>
        <object template="kit/orc.tx" type="decoy"/></objectgroup>"#;
    let read = in_memory(layer, &[("maps/art/t.tsx", tileset), ("maps/kit/orc.tx", template)]);
    let MapFile { map, linked, .. } = read.unwrap();
    let [orc, decoy] = map.objects() else { panic!("{:?}", map.objects()) };
    assert_eq!((&*orc.name, &*orc.class, &*decoy.class), ("orc", "spawn", "decoy"));
    assert_eq!(orc.position, at(1.5, 1.5));
    let values: Vec<_> = orc.properties.iter().map(|(_, value)| value).collect();
    assert_eq!(values, ["tile", "template", "own"]);
    assert_eq!(linked.len(), 2, "{linked:?}");
}

#[test]
fn a_tileset_that_cannot_be_read_is_one_warning() {
    let layer = r#"<tileset firstgid="1" source="t.tsx"/><objectgroup>
        <object gid="1" x="16" y="32" width="16" height="16"/><object gid="2"/></objectgroup>"#;
    for (others, cause) in [(&[][..], "cannot be read"), (&[("maps/t.tsx", "{}")], "this is JSON")]
    {
        let MapFile { map, warnings, .. } = in_memory(layer, others).unwrap();
        assert!(warnings.len() == 1 && warnings[0].cause().starts_with(cause), "{warnings:?}");
        assert_eq!(map.objects()[0].position, at(1.5, 1.5));
    }
}

#[test]
fn walls_move_with_the_offsets_of_their_layer_and_its_groups() {
    let moved = |group: &str, layer: &str| {
        let layers = format!(
            r#"<group {group}><layer name="collision" width="3" height="2" {layer}>
            <data encoding="csv">1,0,1,0,0,0</data></layer></group>"#
        );
        MapFile::load_from(&Files::in_memory([("a.tmx", tmx(&layers))]), "a.tmx", None).unwrap()
    };
    let (still, shifted) = (moved("", "").map, moved("offsetx='16'", "offsety='8'"));
    assert_walls(&shifted.map, &["...", ".#."]);
    assert_eq!(shifted.warnings, []);
    assert_eq!((still.former_digest(), shifted.map.former_digest()), (None, Some(still.digest())));
    for (offset, rows) in [("-14", [".#.", "..."]), ("3", ["#.#", "..."])] {
        let between = moved("", &format!("offsetx='{offset}'"));
        assert_walls(&between.map, &rows);
        assert!(between.warnings[0].cause().contains("nearest cell"));
    }
}

#[test]
fn a_capsule_has_round_ends_and_straight_sides() {
    let text = r#"<map width="12" height="8" tilewidth="1" tileheight="1"><objectgroup name="collision">
        <object width="12" height="8"><capsule/></object></objectgroup></map>"#;
    let (end, middle) = (".##########.", "############");
    let rows = [end, middle, middle, middle, middle, middle, middle, end];
    assert_walls(&load("a.tmx", text, None).unwrap(), &rows);
}

#[test]
fn a_long_coast_costs_its_length_and_not_its_area() {
    let zigzag: String = (0..1000).map(|n| format!("{},{} ", n * 4, n * 4 + n % 2)).collect();
    let text = format!(
        r#"<map width="4096" height="4096" tilewidth="1" tileheight="1"><objectgroup name="collision">
        <object><polygon points="{zigzag} 0,4000"/></object></objectgroup></map>"#
    );
    let map = load("a.tmx", text, None).unwrap();
    let is_open = |x, y| map.walls().is_open_at(at(x, y));
    assert!(is_open(2010.5, 2000.5) && !is_open(1990.5, 2000.5) && is_open(9.5, 4010.5));
}

#[test]
fn a_small_file_that_asks_for_too_much_is_refused() {
    let uses =
        |count| format!("<objectgroup>{}</objectgroup>", "<object template='t.tx'/>".repeat(count));
    let template = format!(
        "<template><object><properties><property name='lore' value='{}'/></properties></object></template>",
        "x".repeat(100_000)
    );
    let others = [("maps/t.tx", &*template)];
    assert_eq!(in_memory(&uses(100), &others).unwrap().map.objects().len(), 100);
    assert_refused(in_memory(&uses(5000), &others), "past the limit of 64 MiB");

    let tile = |n| {
        format!(
            "<tileset firstgid='{n}' source='{n}'/><objectgroup><object gid='{n}'/></objectgroup>"
        )
    };
    assert_refused(in_memory(&(1..17_000).map(tile).collect::<String>(), &[]), "steps of work");
}
