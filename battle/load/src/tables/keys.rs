//! The ids of all the tables, gathered first so that a row can refer to any other.

use super::cells::{is_blank, names_in, plain_id};
use super::folder::Found;
use super::schema::{BUFFS, SCHEMAS};
use crate::names::Names;
use crate::sheet::Sheet;

pub(super) struct Keys {
    pub(super) characters: Names,
    pub(super) skills: Names,
    pub(super) effects: Names,
    pub(super) buffs: Names,
    pub(super) items: Names,
    pub(super) loot: Names,
    pub(super) quests: Names,
    pub(super) terrain: Names,
    /// A tag exists once some buff has it.
    pub(super) tags: Names,
}

impl Keys {
    pub(super) fn new(found: &[Found; 8]) -> Self {
        let [characters, skills, effects, buffs, items, loot, quests, terrain] =
            std::array::from_fn(|at| {
                let ids = found[at].sheet().into_iter().flat_map(|sheet| column(sheet, "id"));
                let mut names = Names::new(SCHEMAS[at].noun, ids.map(plain_id));
                names.complete = !matches!(found[at], Found::Unreadable);
                names
            });
        let cells = found[BUFFS].sheet().into_iter().flat_map(|sheet| column(sheet, "tags"));
        // As a tag, `none` would make whoever is immune to `none` immune to buffs that have none.
        let named = cells.flat_map(names_in).filter(|tag| !tag.eq_ignore_ascii_case("none"));
        let mut tags = Names::new("buff with the tag", named);
        tags.complete = buffs.complete;
        Self { characters, skills, effects, buffs, items, loot, quests, terrain, tags }
    }
}

fn column<'a>(sheet: &'a Sheet, name: &str) -> impl Iterator<Item = &'a str> {
    let at = sheet.position(name);
    let cells = sheet.rows.iter().filter_map(move |row| row.cells[at?].text().ok());
    cells.filter(|text| !is_blank(text))
}
