//! Rows of the characters table.

use super::cells::{Cells, entries_in, flag_in, names_in};
use super::keys::Keys;
use super::schema::{DETECTION, FLIES, STEALTH};
use crate::appearance::{BodyShape, COLOUR, SHAPE, colour_in};
use crate::names::{Choice, Mistake};
use crate::problem::quoted;
use crate::sheet::Notation;
use retick_battle_model::data::{CharacterRow, Kind, Kinds, Phase, SkillId, limits};

pub(super) fn character(id: String, cells: &mut Cells<'_>, keys: &Keys) -> CharacterRow {
    let default = CharacterRow::default();
    let targets: Vec<Kind> = cells.choices("targets");
    // These are read only for their warnings. `Appearance` takes them from the game's own columns.
    cells.shared(COLOUR, |text, _| colour_in(text));
    cells.shared(SHAPE, |text, _| BodyShape::choose(text));
    filled!(CharacterRow {
        name: cells.text("name").unwrap_or_else(|| id.clone()),
        id,
        was: cells.former_ids(),
        kind: cells.choice("kind").unwrap_or(default.kind),
        rank: cells.choice("rank").unwrap_or(default.rank),
        job: cells.text("job").unwrap_or_default(),
        sex: cells.choice("sex").unwrap_or(default.sex),
        health: cells.whole("health").unwrap_or(default.health),
        mana: cells.whole("mana").unwrap_or(default.mana),
        mana_regen: cells.whole("mana_regen").unwrap_or(default.mana_regen),
        power: cells.whole("power").unwrap_or(default.power),
        armour: cells.whole("armour").unwrap_or(default.armour),
        crit_chance: cells.real("crit_chance").unwrap_or(default.crit_chance),
        crit_multiplier: cells.real("crit_multiplier").unwrap_or(default.crit_multiplier),
        speed: cells.real("speed").unwrap_or(default.speed),
        radius: cells.real("radius").unwrap_or(default.radius),
        sight: cells.real("sight").unwrap_or(default.sight),
        stealth: cells.shared(STEALTH, |text, _| flag_in(text)).unwrap_or(default.stealth),
        detection: cells.shared(DETECTION, length).unwrap_or(default.detection),
        home_radius: cells.real("home_radius").unwrap_or(default.home_radius),
        resistance: cells.real("resistance").unwrap_or(default.resistance),
        targets: (!targets.is_empty()).then(|| Kinds::of(&targets)),
        flies: cells.shared(FLIES, |text, _| flag_in(text)).unwrap_or(default.flies),
        attack: cells.reference("attack", &keys.skills),
        skills: cells.references("skills", &keys.skills),
        phases: phases(cells, keys),
        buffs: cells.references("buffs", &keys.buffs),
        immune: cells.tags("immune", &keys.tags),
        revive: cells.real("revive"),
        bounty: cells.whole("bounty").unwrap_or(default.bounty),
        loot: cells.reference("loot", &keys.loot),
        shop: cells.references("shop", &keys.items),
        quests: cells.references("quests", &keys.quests),
        extra: cells.extra(),
    })
}

fn length(text: &str, notation: Notation) -> Result<f32, Mistake> {
    let cells = Some(notation.real(text)? as f32).filter(|it| (0.0..=limits::LENGTH).contains(it));
    cells.ok_or_else(|| format!("{} is not from 0 to {}", quoted(text), limits::LENGTH).into())
}

/// Reads `60%: slam summon | 25%: frenzy`.
fn phases(cells: &mut Cells<'_>, keys: &Keys) -> Vec<Phase> {
    let mut phases = cells.list("phases", entries_in, |cells, entry, notation| {
        let form = || format!("{} is not like `50%: skill skill`", quoted(entry)).into();
        let (below, names) =
            cells.accept("phases", entry.split_once([':', '：']).ok_or_else(form))?;
        let skills = names_in(names).filter_map(|name| cells.resolve("phases", name, &keys.skills));
        let skills: Vec<SkillId> = skills.collect();
        let below = notation.real(below.trim()).map_err(Mistake::from);
        Some(filled!(Phase { below: cells.accept("phases", below)? as f32, skills }))
    });
    phases.sort_by(|a, b| b.below.total_cmp(&a.below));
    phases
}
