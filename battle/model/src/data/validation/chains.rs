//! Chains of rows must end.

use super::finding::{Finding, Sink, TableKind};
use super::graph::Graph;
use crate::data::{Effect, Row, RowId, Table, Tables};

pub(super) fn check(tables: &Tables, found: Sink<'_>) {
    cycles(&tables.skills, TableKind::Skills, "combo", found, |row| row.combo.as_slice());
    cycles(&tables.quests, TableKind::Quests, "after", found, |row| row.after.as_slice());
    cycles(&tables.effects, TableKind::Effects, "effects", found, |row| match &row.effect {
        Effect::Bullet(bullet) => &bullet.effects,
        _ => &[],
    });
    for (id, buff) in tables.buffs.iter() {
        let given = buff.aura.and_then(|aura| tables.buffs.get(aura.buff));
        if let Some(given) = given.filter(|given| given.aura.is_some()) {
            let message = format!("`{:.64}` has an aura too; auras cannot chain", given.id);
            found(Finding::new(TableKind::Buffs, id.index(), "aura", message));
        }
    }
}

/// Reports one cycle from each tangle of rows.
fn cycles<R: Row>(
    table: &Table<R>,
    kind: TableKind,
    column: &'static str,
    found: Sink<'_>,
    next: impl Fn(&R) -> &[R::Id],
) {
    let successors = |row| next(row).iter().map(|id| id.index()).filter(|&at| at < table.len());
    let graph = Graph(table.iter().map(|(_, row)| successors(row).collect()).collect());
    for component in graph.components().iter().filter(|it| graph.is_cyclic(it)) {
        let first = component.iter().copied().min().unwrap_or_default();
        let name = |at: usize| format!("{:.64}", table[R::Id::from_index(at as u16)].key());
        let message = format!("is a cycle: {}", graph.cycle(first, component, name));
        found(Finding::new(kind, first, column, message));
    }
}
