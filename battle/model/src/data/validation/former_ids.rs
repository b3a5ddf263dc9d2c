//! A former id must lead a save to one row.

use std::collections::{HashMap, HashSet};

use super::finding::{Finding, Sink, TableKind};
use crate::data::{Row, RowId, Table, Tables};

/// Runs `$body` with each table's field and kind.
macro_rules! each_table {
    ($body:ident) => {
        $body!(characters Characters, skills Skills, effects Effects, buffs Buffs, items Items,
            loot Loot, quests Quests)
    };
}

pub(super) fn check(tables: &Tables, found: Sink<'_>) {
    macro_rules! check {
        ($($table:ident $kind:ident),*) => {$(
            false_claims(&tables.$table, TableKind::$kind, found);
        )*};
    }
    each_table!(check);
}

/// Takes out the former ids that are mistakes, and tells which they were.
pub fn drop_false_former_ids(tables: &mut Tables) -> Vec<Finding> {
    let mut findings = Vec::new();
    macro_rules! prune {
        ($($table:ident $kind:ident),*) => {$(
            let table = &mut tables.$table;
            let wrong = false_claims(table, TableKind::$kind, &mut |it| findings.push(it));
            for row in 0..table.len() {
                let (was, mut seen) = (&mut table[RowId::from_index(row as u16)].was, HashSet::new());
                was.retain(|id| !wrong.contains(id) && seen.insert(id.clone()));
            }
        )*};
    }
    each_table!(prune);
    findings
}

/// The former ids that are also present ones, or that two rows claim. A row has one finding at most.
fn false_claims<R: Row>(table: &Table<R>, kind: TableKind, found: Sink<'_>) -> HashSet<String> {
    let present: HashSet<&str> = table.iter().map(|(_, row)| row.key()).collect();
    let (mut claims, mut wrong) = (HashMap::new(), HashSet::new());
    for (at, (_, row)) in table.iter().enumerate() {
        let mut first = None;
        for id in row.former_keys() {
            let (claimant, name) = *claims.entry(id).or_insert((at, row.key()));
            let is_present = present.contains(id.as_str());
            if is_present || claimant != at {
                wrong.insert(id.clone());
                first.get_or_insert_with(|| match is_present {
                    true => format!("`{id:.64}` is still the id of a row"),
                    false => format!("`{id:.64}` is also given as a former id of `{name:.64}`"),
                });
            }
        }
        first.into_iter().for_each(|message| found(Finding::new(kind, at, "was", message)));
    }
    wrong
}
