//! What a save knows the rows of the tables and the parts of a scenario by.

use std::collections::BTreeMap;

use retick::{Load, RowName, RowNames};

use crate::data::{
    BuffId, CharacterId, CharacterRow, EffectId, GroupId, ItemId, LootId, OBJECTIVES, PORTALS,
    QuestId, Row, RowId, Scenario, SkillId, Table, Tables, TeamId,
};

fn name(row: &impl Row) -> RowName {
    RowName::new(row.key()).was(row.former_keys())
}

fn all<R: Row>(table: &Table<R>) -> impl Iterator<Item = RowName> {
    table.iter().map(|(_, row)| name(row))
}

pub(super) fn of_tables(tables: &Tables) -> RowNames {
    let characters = tables.characters.iter().map(|(_, row)| name(row).note(skill_lists(row)));
    RowNames::new()
        .table(CharacterId::TABLE, characters)
        .table(SkillId::TABLE, all(&tables.skills))
        .table(EffectId::TABLE, all(&tables.effects))
        .table(BuffId::TABLE, all(&tables.buffs))
        .table(ItemId::TABLE, all(&tables.items))
        .table(LootId::TABLE, all(&tables.loot))
        .table(QuestId::TABLE, all(&tables.quests))
}

pub(super) fn of_scenario(scenario: &Scenario) -> RowNames {
    let mut groups: Vec<_> = scenario.groups.iter().map(RowName::new).collect();
    for (former, group) in &scenario.former_groups {
        if let Some(name) = groups.get_mut(group.index()) {
            *name = std::mem::take(name).was([former]);
        }
    }
    RowNames::new()
        .table(TeamId::TABLE, scenario.teams.iter().map(|it| RowName::new(&it.name).was(&it.was)))
        .table(GroupId::TABLE, groups)
        .table(PORTALS, titles(scenario.portals.iter().map(|portal| &*portal.name)))
        .table(OBJECTIVES, titles(scenario.objectives.iter().map(|objective| &*objective.name)))
}

/// Portals and objectives have only titles, which may repeat and may be reworded.
fn titles<'a>(titles: impl Iterator<Item = &'a str>) -> impl Iterator<Item = RowName> {
    let mut counts = BTreeMap::new();
    titles.map(move |title| match *counts.entry(title).and_modify(|it| *it += 1).or_insert(1) {
        1 => RowName::new(title).or_by_place(),
        count => RowName::new(format!("{title} ({count})")).or_by_place(),
    })
}

/// Cooldowns are kept by slot, so a save notes which skill each slot had: `3 5|7` is two skills, and
/// then a phase with one.
fn skill_lists(row: &CharacterRow) -> String {
    let lists = std::iter::once(&row.skills).chain(row.phases.iter().map(|phase| &phase.skills));
    let list =
        |it: &Vec<SkillId>| it.iter().map(|id| id.0.to_string()).collect::<Vec<_>>().join(" ");
    lists.map(list).collect::<Vec<_>>().join("|")
}

/// The skills that a character had in each phase when it was saved, if the save tells. One that is
/// gone is `None`.
pub(super) fn saved_skills(load: &Load, id: CharacterId) -> Option<Vec<Vec<Option<SkillId>>>> {
    let skill = |it: &str| load.row(SkillId::TABLE, it.parse().ok()?)?.try_into().ok().map(SkillId);
    let lists = load.note(CharacterId::TABLE, id.0.into())?.split('|');
    Some(lists.map(|list| list.split_whitespace().map(skill).collect()).collect())
}
