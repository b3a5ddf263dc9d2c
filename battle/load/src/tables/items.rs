//! Rows of the items and quests tables.

use super::buffs::modifiers;
use super::cells::Cells;
use super::keys::Keys;
use retick_battle_model::data::{ItemRow, QuestGoal, QuestRow};

pub(super) fn item(id: String, cells: &mut Cells<'_>, keys: &Keys) -> ItemRow {
    let is_worn = cells.is_filled("slot") && !cells.says("slot", "none");
    let mut row = filled!(ItemRow {
        name: cells.text("name").unwrap_or_else(|| id.clone()),
        id,
        was: cells.former_ids(),
        price: cells.whole("price").unwrap_or(0),
    });
    if is_worn {
        row.slot = cells.choice("slot");
        row.modifiers = modifiers(cells);
    } else {
        row.effects = cells.references("effects", &keys.effects);
    }
    row.extra = cells.extra();
    cells.warn_of_unused(if is_worn { "an item that is worn" } else { "an item with no `slot`" });
    row
}

pub(super) fn quest(id: String, cells: &mut Cells<'_>, keys: &Keys) -> QuestRow {
    let count = cells.whole("count").unwrap_or(1);
    let goal = if cells.is_filled("collect") {
        if cells.is_filled("kill") {
            cells.reject("kill", "is filled, and so is `collect`; a quest has one goal".to_owned());
        }
        QuestGoal::Collect { item: cells.needed("collect", &keys.items, "as the goal"), count }
    } else {
        let character = cells.needed("kill", &keys.characters, "unless `collect` is given");
        QuestGoal::Kill { character, count }
    };
    filled!(QuestRow {
        name: cells.text("name").unwrap_or_else(|| id.clone()),
        id,
        was: cells.former_ids(),
        goal,
        after: cells.reference("after", &keys.quests),
        gold: cells.whole("gold").unwrap_or(0),
        items: cells.references("items", &keys.items),
        extra: cells.extra(),
    })
}
