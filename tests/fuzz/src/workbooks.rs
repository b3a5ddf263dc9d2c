//! Workbooks for the `tables` target. Their parts are given one after another, with a NUL between
//! two, since damage to a whole archive seldom gets past its checksums.

use std::fmt::Write as _;
use std::io::{Cursor, Write as _};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const PARTS: [&str; 6] = [
    "_rels/.rels",
    "xl/_rels/workbook.xml.rels",
    "xl/workbook.xml",
    "xl/styles.xml",
    "xl/sharedStrings.xml",
    "xl/worksheets/sheet1.xml",
];

/// The workbook that has these parts.
pub(crate) fn seal(parts: &[u8]) -> Vec<u8> {
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in PARTS.iter().zip(parts.split(|&byte| byte == 0)) {
        zip.start_file(*name, options).unwrap();
        zip.write_all(xml).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The parts of a workbook with one sheet, which holds a table that has no quoted cells.
pub(crate) fn parts(sheet: &str, csv: &str) -> Vec<u8> {
    let (mut rows, mut strings) = (String::new(), Vec::new());
    for (number, line) in (1..).zip(csv.lines()) {
        write!(rows, r#"<row r="{number}">"#).unwrap();
        for text in line.split(',') {
            if text.is_empty() {
                rows += "<c/>";
            } else if text.parse::<f64>().is_ok() {
                write!(rows, r#"<c s="0"><f>0+{text}</f><v>{text}</v></c>"#).unwrap();
            } else {
                write!(rows, r#"<c t="s"><v>{}</v></c>"#, strings.len()).unwrap();
                strings.push(format!("<si><t>{text}</t></si>"));
            }
        }
        rows += "</row>";
    }
    let relation = |kind: &str, target: &str| {
        format!(
            "<Relationships><Relationship Id=\"r1\" Target=\"{target}\" Type=\"http://schemas.\
             openxmlformats.org/officeDocument/2006/relationships/{kind}\"/></Relationships>"
        )
    };
    let formats = r#"<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs>"#;
    let merges = r#"<mergeCells><mergeCell ref="A98:B99"/></mergeCells>"#;
    [
        relation("officeDocument", PARTS[2]),
        relation("worksheet", "worksheets/sheet1.xml"),
        format!(r#"<workbook><sheets><sheet name="{sheet}" r:id="r1"/></sheets></workbook>"#),
        format!("<styleSheet>{formats}</styleSheet>"),
        format!("<sst>{}</sst>", strings.concat()),
        format!("<worksheet><sheetData>{rows}</sheetData>{merges}</worksheet>"),
    ]
    .join("\0")
    .into()
}
