//! Skills that never land, or that land on the wrong side, in any scenario.

use std::collections::BTreeSet;

use retick_battle::data::validation::{TableKind, quoted};
use retick_battle::data::{
    Aim, BuffRow, CharacterId, CharacterRow, Effect, EffectId, Filter, Kind, Operation, Reach,
    Recipient, Shape, SkillId, SkillRow, Stat, Status, Tables,
};

use super::arms::{effects_of, extent, is_born_with, kind_name, links, skills_of, tends, walks};
use super::finding::{Finding, MOST_FINDINGS, cells};

/// A unit stops within a step of its range, so what falls short by less may still land.
const STEP: f32 = 0.1;
/// An enemy may walk into a bullet that is fired from this many times its distance.
const LEAD: f32 = 1.2;

pub(super) fn check(tables: &Tables) -> Vec<Finding> {
    let (mut found, mut used, mut aimed) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (id, row) in tables.characters.iter() {
        used.extend(skills_of(row));
        // One that does something as it dies may be meant to kill itself.
        if row.buffs.iter().all(|&buff| tables.buffs[buff].on_death.is_empty()) {
            found.extend(skills_of(row).filter_map(|skill| suicidal(tables, skill)));
        }
        // A player fires along a direction from as near as it likes.
        let keeps_range =
            |&it: &SkillId| row.kind != Kind::Hero || tables.skills[it].aim == Aim::Unit;
        aimed.extend(skills_of(row).filter(keeps_range));
        let own_kind = [row.kind, Kind::Building].into_iter().filter(|&kind| names(row, kind));
        found.extend(own_kind.take(1).filter_map(|kind| too_wide(tables, id, kind)));
        found.extend(short_area(tables, row).or_else(|| powerless(tables, id, row)));
        found.extend(stunned(tables, id, row).or_else(|| shadowed(tables, id, row)));
        if found.len() >= MOST_FINDINGS {
            return found;
        }
    }
    found.extend(aimed.into_iter().filter_map(|skill| short_bullet(tables, skill)));
    for skill in BTreeSet::from_iter(used.into_iter().flat_map(|first| links(tables, first))) {
        found.extend(empty(tables, skill).or_else(|| wrong_side(tables, skill)));
        found
            .extend(tables.skills[skill].effects.iter().filter_map(|&it| wrong_bullet(tables, it)));
    }
    for (id, row) in tables.buffs.iter() {
        let lists =
            [("on_hit", &row.on_hit, "it damages"), ("on_hurt", &row.on_hurt, "damages it")];
        for (column, effects, whom) in lists {
            found.extend(gift(tables, effects).map(|(effect, deed)| {
                let buff = quoted(&row.id);
                let message = format!(
                    "with {buff}, the effect {effect} {deed} the enemy that {whom}, and not the bearer; set \
                     the effect's `on` to `self`"
                );
                Finding::in_cell(TableKind::Buffs, id, column, message)
            }));
        }
        let aura = row
            .aura
            .filter(|it| it.filter == Filter::Enemies && is_boon(tables, &tables.buffs[it.buff]));
        found.extend(aura.map(|_| {
            let message = format!(
                "the aura of {} helps enemies; set `aura_filter` to `allies`",
                quoted(&row.id)
            );
            Finding::in_cell(TableKind::Buffs, id, "aura_filter", message)
        }));
    }
    found
}

/// Whether its `targets` cell names the kind.
pub(super) fn names(row: &CharacterRow, kind: Kind) -> bool {
    row.targets.is_some_and(|kinds| kinds.contains(kind))
}

/// For a character whose body is kept apart from its enemies of this kind.
pub(super) fn too_wide(tables: &Tables, id: CharacterId, kind: Kind) -> Option<Finding> {
    let row = Some(&tables.characters[id])
        .filter(|it| walks(it) && !is_born_with(tables, it, Stat::Range))?;
    let is_judged =
        |skill: &SkillRow| !tends(skill) && (row.kind != Kind::Hero || skill.aim == Aim::Unit);
    let mut skills = skills_of(row).map(|skill| &tables.skills[skill]);
    let skill = skills.find(|skill| skill.range < row.radius && is_judged(skill))?;
    if row.is_flyer() && kind == Kind::Building {
        return None;
    }
    let (who, what, kind) = (quoted(&row.id), quoted(&skill.id), kind_name(kind));
    let (radius, range, enough) = (cells(row.radius), cells(skill.range), cells(row.radius + 0.3));
    let message = format!(
        "{who} never gets near enough to a {kind} to use {what}: its radius is {radius}, and the skill's \
         range of {range} is measured from its centre; raise that `range` to {enough}, or lower the `radius`"
    );
    Some(Finding::of_character(id, "radius", message))
}

/// A unit walks up to the range of its attack, and no further.
fn short_area(tables: &Tables, row: &CharacterRow) -> Option<Finding> {
    let id = row.attack.filter(|_| row.kind != Kind::Hero && skills_of(row).next().is_some())?;
    let skill = &tables.skills[id];
    let is_round = matches!(skill.shape, Shape::Circle { .. });
    let starts_at_caster = skill.aim != Aim::Point && !(skill.aim == Aim::Unit && is_round);
    let is_all_area = skill.effects.iter().all(|&it| !tables.effects[it].happens_once());
    let is_judged =
        starts_at_caster && is_all_area && skill.filter != Filter::Allies && skill.combo.is_none();
    let size = extent(&skill.shape).filter(|&size| is_judged && size + STEP < skill.range)?;
    let (name, range, size) = (quoted(&skill.id), cells(skill.range), cells(size));
    let message = format!(
        "{name} never hits an enemy that stands still: its user stops at the range of {range}, and its \
         shape reaches {size} cells; lower the `range`, or make the shape reach past it to an enemy's centre"
    );
    Some(Finding::of_skill(id, "range", message))
}

fn short_bullet(tables: &Tables, id: SkillId) -> Option<Finding> {
    let (skill, mut longest) = (&tables.skills[id], None::<(f32, f32, &String)>);
    for row in skill.effects.iter().map(|&effect| &tables.effects[effect]) {
        match &row.effect {
            Effect::Bullet(it)
                if it.effects.iter().all(|&it| !tables.effects[it].happens_once()) =>
            {
                let reach = it.range + it.radius.max(it.blast);
                longest = longest.filter(|it| it.0 >= reach).or(Some((reach, it.range, &row.id)));
            }
            Effect::Bullet(_) | Effect::Dash { .. } => return None,
            _ => {}
        }
    }
    let (_, distance, bullet) = longest.filter(|it| it.0 * LEAD < skill.range)?;
    let (name, bullet, range, distance) =
        (quoted(&skill.id), quoted(bullet), cells(skill.range), cells(distance));
    let message = format!(
        "{name} is fired from a range of {range}, but its bullet {bullet} flies only {distance} cells, and \
         falls short of an enemy that stands still; raise the bullet's `distance` to {range} or more, or lower this `range`"
    );
    Some(Finding::of_skill(id, "range", message))
}

fn empty(tables: &Tables, id: SkillId) -> Option<Finding> {
    let skill = &tables.skills[id];
    let is_void = |&effect: &EffectId| {
        let row = &tables.effects[effect];
        row.chance == 0.0
            || matches!(
                row.effect,
                Effect::Damage { amount: 0, scale: 0.0, .. }
                    | Effect::Heal { amount: 0, scale: 0.0, .. }
            )
    };
    if skill.combo.is_some() || !skill.effects.iter().all(is_void) {
        return None;
    }
    let cause = match skill.effects.first().map(|&effect| &tables.effects[effect]) {
        None => "it has no effects; name one, such as a row of the type `damage`".to_owned(),
        Some(row) if row.chance == 0.0 => {
            format!("the `chance` of its effect {} is 0; raise it", quoted(&row.id))
        }
        Some(row) => format!(
            "the `amount` and the `scale` of its effect {} are 0; raise one",
            quoted(&row.id)
        ),
    };
    Some(Finding::of_skill(
        id,
        "effects",
        format!("{} does nothing, since {cause}", quoted(&skill.id)),
    ))
}

fn powerless(tables: &Tables, id: CharacterId, row: &CharacterRow) -> Option<Finding> {
    let has_none =
        row.power == 0 && row.kind != Kind::Hero && !is_born_with(tables, row, Stat::Power);
    let skill =
        &tables.skills[row.attack.filter(|_| has_none && skills_of(row).next().is_some())?];
    let scales =
        |&it: &EffectId| matches!(tables.effects[it].effect, Effect::Damage { amount: 0, .. });
    let is_all_scale = |effect: &EffectId| match &tables.effects[*effect].effect {
        Effect::Bullet(bullet) => bullet.effects.iter().all(scales),
        _ => scales(effect),
    };
    (!skill.effects.is_empty() && skill.combo.is_none() && skill.effects.iter().all(is_all_scale)).then(|| {
        let (who, what) = (quoted(&row.id), quoted(&skill.id));
        let message = format!(
            "{who} deals no damage with {what}, which scales with its power of 0; raise its `power`, or give \
             the effect an `amount`"
        );
        Finding::of_character(id, "power", message)
    })
}

/// A buff with a tag may be dispelled, as when a sleeper is woken.
fn stunned(tables: &Tables, id: CharacterId, row: &CharacterRow) -> Option<Finding> {
    let mut buffs = skills_of(row).next().map(|_| row.buffs.iter().map(|&it| &tables.buffs[it]))?;
    let buff = buffs.find(|it| {
        it.duration.is_none() && it.tags.0 == 0 && it.statuses.contains(&Status::Stun)
    })?;
    let (who, buff) = (quoted(&row.id), quoted(&buff.id));
    let message = format!(
        "{who} never acts, since it is born with {buff}, which stuns it for good; give that buff a \
         `duration`, or take it out"
    );
    Some(Finding::of_character(id, "buffs", message))
}

/// A unit that decides for itself uses the first skill that is ready.
fn shadowed(tables: &Tables, id: CharacterId, row: &CharacterRow) -> Option<Finding> {
    let skills =
        Vec::from_iter(row.skills.iter().map(|&it| &tables.skills[it]).filter(|it| !tends(it)));
    let is_always_ready = |skill: &&SkillRow| {
        let length = skill.total.max(skill.wind_up + skill.channel);
        skill.cost == 0 && skill.cooldown <= length && skill.reaches == Reach::Both
    };
    let first = skills
        .iter()
        .position(is_always_ready)
        .filter(|_| row.kind != Kind::Hero && row.attack.is_some())?;
    let later = skills[first + 1..]
        .iter()
        .find(|it| it.range <= skills[first].range && it.id != skills[first].id)?;
    let (who, first, later) = (quoted(&row.id), quoted(&skills[first].id), quoted(&later.id));
    let message = format!(
        "{who} never uses {later}, since {first} comes before it and is always ready; give {first} a longer \
         `cooldown`, or list it last"
    );
    Some(Finding::of_character(id, "skills", message))
}

/// Whether a buff does its bearer some good, and no harm.
fn is_boon(tables: &Tables, buff: &BuffRow) -> bool {
    let heals = |it: EffectId| matches!(tables.effects[it].effect, Effect::Heal { .. });
    let mut modifiers = buff.modifiers.iter();
    (buff.shield > 0 || !buff.pulse.is_empty() || !buff.modifiers.is_empty())
        && (buff.slow == 0.0
            && buff.statuses.is_empty()
            && buff.aura.is_none()
            && buff.immune.0 == 0)
        && effects_of(buff).all(heals)
        && modifiers.all(|it| {
            it.operation != Operation::Override && (it.value > 0.0) != (it.stat == Stat::Cooldown)
        })
}

/// The first of these effects that helps the unit that it touches, and what it does. A buff that
/// comes with a blow is taken to be meant, as when a taunt enrages.
fn gift(tables: &Tables, effects: &[EffectId]) -> Option<(String, &'static str)> {
    let on_target =
        || effects.iter().map(|&it| &tables.effects[it]).filter(|it| it.on == Recipient::Target);
    let is_boon =
        |effect: &Effect| matches!(effect, Effect::Buff(it) if is_boon(tables, &tables.buffs[*it]));
    let heal =
        on_target().find(|row| matches!(row.effect, Effect::Heal { .. })).map(|row| (row, "heals"));
    let boon = || on_target().next().filter(|_| on_target().all(|row| is_boon(&row.effect)));
    heal.or_else(|| boon().map(|row| (row, "strengthens")))
        .map(|(row, deed)| (quoted(&row.id), deed))
}

/// The first of these effects, if all that they do is damage the unit that they touch.
fn blow(tables: &Tables, effects: &[EffectId]) -> Option<String> {
    let rows = || effects.iter().map(|&effect| &tables.effects[effect]);
    let is_all_damage =
        rows().all(|it| it.on == Recipient::Target && matches!(it.effect, Effect::Damage { .. }));
    rows().next().filter(|_| is_all_damage).map(|row| quoted(&row.id))
}

fn suicidal(tables: &Tables, id: SkillId) -> Option<Finding> {
    let is_on_caster =
        |it: &&SkillRow| it.aim == Aim::Caster && it.shape == Shape::Single && it.combo.is_none();
    let skill = Some(&tables.skills[id]).filter(is_on_caster)?;
    let (name, effect) = (quoted(&skill.id), blow(tables, &skill.effects)?);
    let message = format!(
        "{name} hurts only its caster with {effect}, since it is aimed at `self` and has no shape; set \
         `aim` to `unit`, or give it a `shape`"
    );
    Some(Finding::of_skill(id, "aim", message))
}

fn wrong_side(tables: &Tables, id: SkillId) -> Option<Finding> {
    let (skill, name) = (&tables.skills[id], quoted(&tables.skills[id].id));
    let message = match (skill.filter, &skill.shape, skill.aim) {
        // These touch nobody, or the caster, whatever the filter is.
        (_, Shape::Single, Aim::Point | Aim::Direction | Aim::Caster) => return None,
        (Filter::Enemies, ..) => {
            let (effect, deed) = gift(tables, &skill.effects)?;
            let remedy = "set `filter` to `allies`, or the effect's `on` to `self`";
            format!(
                "{name} {deed} enemies with {effect}, since its filter is `enemies`, the default; {remedy}"
            )
        }
        (Filter::Allies, ..) => {
            let effect = blow(tables, &skill.effects)?;
            format!("{name} hurts only its own side with {effect}; set `filter` to `enemies`")
        }
        _ => return None,
    };
    Some(Finding::of_skill(id, "filter", message))
}

fn wrong_bullet(tables: &Tables, id: EffectId) -> Option<Finding> {
    let (Effect::Bullet(bullet), name) = (&tables.effects[id].effect, &tables.effects[id].id)
    else {
        return None;
    };
    let (deed, effect, side) = match bullet.filter {
        Filter::Enemies => gift(tables, &bullet.effects)
            .map(|(it, deed)| (format!("{deed} enemies"), it, "allies"))?,
        Filter::Allies => {
            ("hurts only its own side".to_owned(), blow(tables, &bullet.effects)?, "enemies")
        }
        _ => return None,
    };
    let message =
        format!("the bullet {} {deed} with {effect}; set its `filter` to `{side}`", quoted(name));
    Some(Finding::in_cell(TableKind::Effects, id, "filter", message))
}
