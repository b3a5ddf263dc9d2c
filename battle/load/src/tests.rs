//! The references for designers, and the built-in tables, leave no column or key out.

use super::scenario::every_key;
use super::tables::SCHEMAS;
use super::{Options, built_in_files, built_in_scenarios};

fn manual(page: &str) -> String {
    std::fs::read_to_string(format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_reference_has_exactly_the_columns_of_each_table() {
    let page = manual("tables.md");
    for schema in SCHEMAS {
        let section = page.split(&format!("\n## {}.csv\n", schema.name)).nth(1).unwrap();
        let rows = section.lines().skip_while(|line| !line.starts_with("| Column")).skip(2);
        let mut listed: Vec<&str> =
            rows.map_while(|row| row.strip_prefix("| `")?.split('`').next()).collect();
        let mut columns = schema.columns();
        listed.sort_unstable();
        columns.sort_unstable();
        assert_eq!(listed, columns, "{}", schema.name);
    }
}

#[test]
fn the_reference_has_every_scenario_key() {
    let page = manual("scenarios.md");
    let first_cells = page.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
    let words: Vec<&str> =
        first_cells.flat_map(|cell| cell.split(|c: char| !c.is_alphabetic() && c != '_')).collect();
    let missing: Vec<&str> = every_key().filter(|key| !words.contains(key)).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_built_in_tables_fill_every_column() {
    for schema in SCHEMAS {
        let path = format!("tables/{}.csv", schema.name);
        let (_, text) = built_in_files().find(|(name, _)| *name == path).unwrap();
        let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
        for column in schema.columns() {
            let at = rows[0].iter().position(|name| *name == column).expect(column);
            assert!(rows[1..].iter().any(|row| !row[at].is_empty()), "{path} never uses {column}");
        }
    }
}

#[test]
fn the_built_in_scenarios_load_with_no_warning() {
    assert_eq!(built_in_scenarios().count(), 6);
    for name in built_in_scenarios() {
        let setup =
            Options::default().load(name.as_ref()).unwrap_or_else(|problems| panic!("{problems}"));
        assert!(setup.warnings.is_empty(), "{}", setup.warnings);
    }
    let tables = built_in_files().filter(|(path, _)| path.starts_with("tables/"));
    let files = super::TableFiles::from_bytes(tables.map(|(path, text)| (path, text.as_bytes())));
    assert_eq!(files.unwrap().warnings.to_string(), "");
}
