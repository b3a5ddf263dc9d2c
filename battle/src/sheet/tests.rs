use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Notation, SheetText};

const CLEAN: &str = "id,name,crit\ngrunt,步兵,0.075\nogre,\"食人魔, 大\",1.5\n";

fn read(bytes: impl AsRef<[u8]>) -> SheetText {
    let (mut sheets, warnings) = SheetText::from_bytes("t.csv", bytes.as_ref()).unwrap();
    assert!(warnings.is_empty(), "{warnings}");
    SheetText { name: None, ..sheets.remove(0) }
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    SheetText::from_bytes("t.csv", bytes.as_ref()).unwrap_err().to_string()
}

fn warning(bytes: impl AsRef<[u8]>) -> String {
    SheetText::from_bytes("t.csv", bytes.as_ref()).unwrap().1.to_string()
}

/// A workbook of one sheet, from the XML inside its `worksheet` element. Style 1 is a date.
fn workbook(sheet: &str) -> Vec<u8> {
    let relation = |kind: &str, target: &str| {
        format!(
            "<Relationships><Relationship Id=\"r1\" Target=\"{target}\" Type=\"http://schemas.\
             openxmlformats.org/officeDocument/2006/relationships/{kind}\"/></Relationships>"
        )
    };
    let parts = [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml")),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        (
            "xl/workbook.xml",
            r#"<workbook><sheets><sheet name="S" r:id="r1"/></sheets></workbook>"#.into(),
        ),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#
                .into(),
        ),
        ("xl/worksheets/sheet1.xml", format!("<worksheet>{sheet}</worksheet>")),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Rows of cells as XML. A cell is a number, raw XML, or else text.
fn data(rows: &[&[&str]]) -> String {
    let cell = |text: &&str| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) if text.starts_with('<') => text.to_string(),
        Err(_) => format!("<c t=\"inlineStr\"><is><t>{text}</t></is></c>"),
    };
    let row =
        |cells: &&[&str]| format!("<row>{}</row>", cells.iter().map(cell).collect::<String>());
    format!("<sheetData>{}</sheetData>", rows.iter().map(row).collect::<String>())
}

#[test]
fn a_clean_file_reads_as_typed() {
    let sheet = read(CLEAN);
    assert_eq!(sheet.columns, ["id", "name", "crit"]);
    assert_eq!(sheet.rows, [["grunt", "步兵", "0.075"], ["ogre", "食人魔, 大", "1.5"]]);
}

#[test]
fn every_encoding_reads_alike() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_eq!(read(&marked), read(CLEAN));
    assert_eq!(read(encoding_rs::GBK.encode(CLEAN).0), read(CLEAN));
    for text in [CLEAN, &marked] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(read(text.encode_utf16().flat_map(order).collect::<Vec<_>>()), read(CLEAN));
        }
    }
}

#[test]
fn one_short_name_in_gbk_is_enough() {
    for name in ["剑", "英雄", "火球术", "哥布林", "弓箭手", "龙"] {
        let text = format!("id,name\na,{name}\n");
        assert_eq!(read(encoding_rs::GBK.encode(&text).0).rows[0][1], name);
    }
}

#[test]
fn another_encoding_is_named_in_a_warning() {
    assert!(warning(b"id,name\na,G\xe9ant des for\xeats\n").contains("windows-1252"));
}

#[test]
fn damaged_utf8_is_refused_with_its_line() {
    let message = refusal([CLEAN.as_bytes(), b"imp,\xe5\xb0,1\n"].concat());
    assert!(message.contains("row 4") && message.contains("not UTF-8"), "{message}");
}

#[test]
fn every_dialect_reads_alike() {
    for text in [
        "ID;Name;CRIT\r\ngrunt;步兵;0,075\r\nogre;食人魔, 大;1,5",
        "sep=;\nid;name;crit\ngrunt;步兵;7,5%\nogre;食人魔, 大;1,50\n",
        "id\tname\tcrit\rgrunt\t步兵\t7.5E-2\rogre\t食人魔, 大\t１.５\r",
        "id, name, crit,\ngrunt, 步兵, 0.075,\nogre, \"食人魔, 大\", 1.5,\n",
        "Units, foes, and more, by us\n\n# a; b\nid;name;crit\n;;\ngrunt;步兵;0,075\n\
         // soon\n#imp;x;1\n--;--;--\nogre;食人魔, 大;1,5;# big\n",
        "##var,id,#note,name,crit\n##type,string,,string,float\n##group,,,c,s\n##,编号,,名,暴击\n\
         ,grunt,weak,步兵,0.075\n##,imp,,x,1\n,\ntest,ogre,,\"食人魔, 大\",1.5\n",
    ] {
        assert_eq!(read(text), read(CLEAN), "{text}");
    }
}

#[test]
fn a_workbook_gives_the_numbers_of_its_csv_export() {
    let rows: [&[&str]; 4] = [
        &["Units"],
        &["id", "name", "crit"],
        &["grunt", "步兵", "7.4999999999999997E-2"],
        &["ogre", "食人魔, 大", "<c><f>A9*3</f><v>1.5000000000000002</v></c>"],
    ];
    assert_eq!(read(workbook(&data(&rows))), read(CLEAN));
}

#[test]
fn merged_cells_read_as_they_show() {
    let cells = data(&[&["id", "skills"], &["a", "cut", "stab"], &["", "kick"]]);
    let merges = r#"<mergeCells><mergeCell ref="B1:C1"/><mergeCell ref="A2:A3"/></mergeCells>"#;
    assert_eq!(read(workbook(&(cells + merges))).rows, [["a", "cut|stab"], ["a", "kick"]]);
}

#[test]
fn dates_errors_and_unsaved_formulas_are_each_reported() {
    let message = refusal(workbook(&data(&[
        &["id", "crit"],
        &["a", r#"<c s="1"><v>45000</v></c>"#],
        &["b", r#"<c t="e"><v>#DIV/0!</v></c>"#],
        &["c", "<c><f>1+1</f></c>"],
    ])));
    let lines: Vec<&str> = message.lines().collect();
    assert!(lines[0].contains("sheet `S`, row 2, column `crit`") && lines[0].contains("date"));
    assert!(lines[1].contains("#DIV/0!") && lines[2].contains("no saved result"), "{message}");
}

#[test]
fn rows_keep_the_numbers_that_an_editor_shows() {
    let message = refusal("\r\nid,name\r\n\r\na,\"two\r\nlines\"\r\n\r\nb,x,y\r\n");
    assert!(message.contains("row 7, column `C`"), "{message}");
}

#[test]
fn an_unclosed_quote_does_not_swallow_rows() {
    for text in ["id,name\na,\"Big\nb,Small", "id,name\na,\"Big\nb,\"Small\"\nc,x\n"] {
        assert!(refusal(text).contains("row 2: has a quote that is never closed"), "{text}");
    }
}

#[test]
fn nothing_is_dropped_without_a_word() {
    assert!(refusal("id,crit\na,0,5\n").contains("past the header's last column"));
    assert!(refusal("id,crit,Crit\na,1,2\n").contains("names this column again"));
    assert!(warning("id,,crit\na,5,1\n").contains("column with no name"));
    assert!(warning("a,1,2\nid,x,y\nz,1,2\n").contains("above the header"));
    assert!(warning("name,id\n#1 fan,fan\n").contains("was read as data"));
}

#[test]
fn a_number_with_two_readings_is_refused() {
    use Notation::{Comma, Mixed, Point};
    assert_eq!(Point.real("1.250"), Ok(1.25));
    assert_eq!(Comma.real("1,250"), Ok(1.25));
    assert_eq!(Point.whole("1,250"), Ok(1250.0));
    assert_eq!(Comma.whole("1.250"), Ok(1250.0));
    assert_eq!(Mixed.real("1.234,5"), Ok(1234.5));
    assert_eq!(Mixed.whole("1\u{a0}234\u{a0}567"), Ok(1_234_567.0));
    assert_eq!(Mixed.real("\u{2212}0,075"), Ok(-0.075));
    for refused in [Point.real("1,250"), Comma.real("1.250"), Mixed.whole("1.250")] {
        assert!(refused.unwrap_err().contains("two ways"));
    }
    assert_eq!(Notation::of(["2.000"].into_iter(), Some(b'\t')), Mixed);
    assert_eq!(Notation::of(["2.000", "0.400"].into_iter(), Some(b';')), Point);
    for text in ["", "-", ".", "NaN", "inf", "1e999", "1.2.3", "12 cells", "1,2,3", "5-"] {
        assert!(Point.real(text).is_err(), "{text}");
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    assert!(refusal(format!("id\n{}", "a\n".repeat(60_000))).contains("limit of 60000 rows"));
    assert!(refusal(format!("id,{}\na,1", "x".repeat(65))).contains("limit of 64 characters"));
    assert!(refusal("a,".repeat(600)).contains("limit of 512 columns"));
    assert!(refusal(format!("id\n{}", "a".repeat(40_000))).contains("32767 characters"));
    let far = r#"<sheetData><row r="1048576"><c r="XFD1048576"><v>1</v></c></row></sheetData>"#;
    assert!(refusal(workbook(far)).contains("limit of 512 columns"));
}

#[test]
fn a_zip_bomb_is_refused_even_if_it_lies_about_its_size() {
    let mut bomb = workbook(&" ".repeat(65 << 20));
    assert!(refusal(&bomb).contains("limit of 64 MiB"));
    let entry = bomb.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&100u32.to_le_bytes());
    let message = refusal(&bomb);
    assert!(message.contains("limit of 64 MiB") || message.contains("not a sound"), "{message}");
}

#[test]
fn a_cut_or_garbled_workbook_is_an_error_and_never_a_panic() {
    let sound = workbook(&data(&[&["id", "crit"], &["a", "1"]]));
    for at in (4..sound.len()).step_by(7) {
        assert!(SheetText::from_bytes("t.xlsx", &sound[..at]).is_err());
        let mut garbled = sound.clone();
        garbled[at] ^= 0x55;
        if let Ok((sheets, _)) = SheetText::from_bytes("t.xlsx", &garbled) {
            assert_eq!(sheets[0].rows, [["a", "1"]]);
        }
    }
}
