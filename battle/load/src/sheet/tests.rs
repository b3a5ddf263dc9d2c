use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Evidence, Notation, SheetText};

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
    workbook_with(sheet, &[])
}

/// The same, with some parts added or replaced.
fn workbook_with(sheet: &str, others: &[(&str, String)]) -> Vec<u8> {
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
    let kept = parts.iter().filter(|(name, _)| others.iter().all(|(other, _)| other != name));
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in others.iter().chain(kept) {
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
fn unicode_reads_alike_in_every_form_and_with_no_warning() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_eq!(read(&marked), read(CLEAN));
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(read(marked.encode_utf16().flat_map(order).collect::<Vec<_>>()), read(CLEAN));
    }
}

#[test]
fn a_code_page_is_read_rightly_and_named_in_a_warning() {
    use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};
    for (encoding, names) in [
        (EUC_KR, ["고블린", "오크 전사"]),
        (GBK, ["洞穴里的蜘蛛", "我们的弓箭手队长"]),
        (BIG5, ["哥布林", "弓箭手隊長"]),
        (SHIFT_JIS, ["ゴブリン", "森の巨人"]),
        (WINDOWS_1251, ["Гоблин", "Лесной великан"]),
        (WINDOWS_1252, ["Lutin", "Géant des forêts"]),
    ] {
        let text = format!("id,name\na,{}\nb,{}\n", names[0], names[1]);
        let (sheets, warnings) = SheetText::from_bytes("t.csv", &encoding.encode(&text).0).unwrap();
        assert_eq!(sheets[0].rows, [["a", names[0]], ["b", names[1]]]);
        assert!(warnings.to_string().contains(encoding.name()), "{warnings}");
    }
}

#[test]
fn a_guess_from_too_little_text_is_never_silent() {
    for names in ["a,哥布林", "a,哥布林\nb,弓箭手队长"] {
        let text = format!("id,name\n{names}\n");
        assert!(warning(encoding_rs::GBK.encode(&text).0).contains("was read as"), "{names}");
    }
}

#[test]
fn text_that_cannot_be_decoded_is_refused_with_its_line() {
    let message = refusal(["\u{feff}".as_bytes(), CLEAN.as_bytes(), b"imp,\xe5\xb0,1\n"].concat());
    assert!(message.contains("row 4") && message.contains("not UTF-8"), "{message}");
    let unmarked: Vec<u8> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(refusal(unmarked).contains("UTF-16 with no byte-order mark"));
}

#[test]
fn every_dialect_reads_alike() {
    for text in [
        "ID;Name;CRIT\r\ngrunt;步兵;0.075\r\nogre;食人魔, 大;1.5",
        "sep=;\nid;name;crit\ngrunt;步兵;0.075\nogre;食人魔, 大;1.5\n",
        "id\tname\tcrit\rgrunt\t步兵\t0.075\rogre\t食人魔, 大\t1.5\r",
        "id, name, crit,\ngrunt, 步兵, 0.075,\nogre,\"食人魔, 大\", 1.5,\n",
        "Units, foes, and more, by us\n\n# a; \"b\"\nid;name;crit\n;;\ngrunt;步兵;0.075\n\
         // soon\n#imp;x;1\n--;--;--\nogre;食人魔, 大;1.5;# big\n",
        "##var,id,#note,name,crit\n##type,string,,string,float\n##group,,,c,s\n##,编号,,名,暴击\n\
         ,grunt,weak,步兵,0.075\n##,imp,,x,1\n,\ntest,ogre,,\"食人魔, 大\",1.5\n",
    ] {
        assert_eq!(read(text), read(CLEAN), "{text}");
    }
}

#[test]
fn a_cell_stays_the_text_that_was_typed() {
    let rows = read("id;a;b;c;d\nx;1001,1002;1.10;7,5%;TRUE").rows;
    assert_eq!(rows, [["x", "1001,1002", "1.10", "7,5%", "TRUE"]]);
}

#[test]
fn a_space_before_a_quote_does_not_shift_cells() {
    for (typed, cell) in [
        (" \"Sir Bob\"", "Sir Bob"),
        (" \"Big, bad\" ", "Big, bad"),
        ("\t\"Big, bad\"", "Big, bad"),
        ("  \"two,\n \"\"lines\"\"\"", "two,\n \"lines\""),
        (" \"Big\" one", "Big one"),
        (" 5\" nail", "5\" nail"),
    ] {
        let text = format!("id, name, job\n# a, \"b\n \"a\",{typed}, \"x, y\"");
        assert_eq!(read(text).rows, [["a", cell, "x, y"]], "{typed}");
    }
    assert_eq!(read("id\tname\tjob\na\t\t \"b\"").rows, [["a", "", "b"]]);
    assert_eq!(read("id,name\na,\" \"\"Big\"\" Al\"\n").rows, [["a", "\"Big\" Al"]]);
}

#[test]
fn a_formulas_error_in_a_text_file_is_a_mistake_and_not_a_comment() {
    for error in ["#REF!", "#N/A", "#NAME?", "#BEZUG!", "#ЗНАЧ!", "Err:502"] {
        let message = refusal(format!("id,name\na,{error}\n{error},Orc\n"));
        for place in ["row 2, column `name`", "row 3, column `id`"] {
            assert!(message.contains(&format!("{place}: the cell holds the error {error}")));
        }
    }
    assert_eq!(read("id,name\n#TODO!,x\na,#FFF\n").rows, [["a", "#FFF"]]);
}

#[test]
fn commenting_a_row_out_keeps_the_merged_cells_below_it() {
    let merge = |area: &str| format!(r#"<mergeCells><mergeCell ref="{area}"/></mergeCells>"#);
    for mark in ["#a", "//a", "##"] {
        let cells = data(&[&["id", "armour"], &[mark, "25"], &["b", ""], &["c", ""]]);
        assert_eq!(read(workbook(&(cells + &merge("B2:B4")))).rows, [["b", "25"], ["c", "25"]]);
    }
    let cells = data(&[&["id", "item"], &["#chest", "sword"], &["", "mail"], &["sack", "gem"]]);
    assert_eq!(read(workbook(&(cells + &merge("A2:A3")))).rows, [["sack", "gem"]]);
}

#[test]
fn what_a_workbook_shares_is_counted_at_every_use() {
    let blanks =
        format!(r#"<sst><si><t xml:space="preserve">{}</t></si></sst>"#, " ".repeat(1 << 20));
    let uses = data(&[&[r#"<c t="s"><v>0</v></c>"#; 100]]);
    let book = workbook_with(&uses, &[("xl/sharedStrings.xml", blanks)]);
    assert!(refusal(book).contains("limit of 64 MiB of text"));

    let sheets: String = (0..9).map(|n| format!(r#"<sheet name="S{n}" r:id="r1"/>"#)).collect();
    let sheets = ("xl/workbook.xml", format!("<workbook><sheets>{sheets}</sheets></workbook>"));
    assert!(refusal(workbook_with(&data(&[&["id"]]), &[sheets])).contains("share one part"));

    let pattern = format!(r#"<numFmt numFmtId="200" formatCode="{}"/>"#, "0".repeat(100_000));
    let formats = r#"<xf numFmtId="200"/>"#.repeat(1000);
    let styles = format!(
        "<styleSheet><numFmts>{pattern}</numFmts><cellXfs>{formats}</cellXfs></styleSheet>"
    );
    assert!(refusal(workbook_with("", &[("xl/styles.xml", styles)])).contains("cell formats"));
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
    for text in [
        "id,name\na,\"Big\nb,Small",
        "id,name,armour\na,\"Orc,25",
        "id,name,armour\na, \"Orc,25\n",
        "id,name,armour,job\na,\"Orc,25, \"smith\"\n",
        "id,name\na,\"Big\nb,\"Small\n",
        "id,name\na,\"Big\nb,\"Small\"\nc,x\n",
    ] {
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
    let thousands = Evidence::default().with("2.000");
    assert_eq!(thousands.notation(Some(b'\t')), Mixed);
    assert_eq!(thousands.with("0.400").notation(Some(b';')), Point);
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
