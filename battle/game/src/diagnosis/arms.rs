//! What a character's rows let it do. Where that is in doubt, it is taken to be able.

use retick_battle::data::{
    Aim, BuffRow, CharacterRow, Effect, EffectId, Filter, Kind, Shape, SkillId, SkillRow, Stat,
    Tables,
};
use retick_battle::math::Vec2;

/// Of a longer combo, only the start is looked at.
const LINKS: usize = 16;

/// The word for a kind in the tables.
pub(super) fn kind_name(kind: Kind) -> String {
    format!("{kind:?}").to_lowercase()
}

pub(super) fn walks(row: &CharacterRow) -> bool {
    matches!(row.kind, Kind::Hero | Kind::Legion | Kind::Monster)
}

/// Whether it attacks units of this kind on sight.
pub(super) fn targets(row: &CharacterRow, kind: Kind) -> bool {
    let by_default = !matches!(row.kind, Kind::Monster | Kind::Tower)
        || matches!(kind, Kind::Hero | Kind::Legion);
    row.targets.map_or(by_default, |kinds| kinds.contains(kind))
}

/// Whether a skill is aimed at an ally, and so not at its user's target.
pub(super) fn tends(skill: &SkillRow) -> bool {
    skill.filter == Filter::Allies && skill.aim != Aim::Caster
}

/// The skills that a character can start.
pub(super) fn skills_of(row: &CharacterRow) -> impl Iterator<Item = SkillId> {
    let fights =
        row.kind == Kind::Hero || row.attack.is_some() && (walks(row) || row.kind == Kind::Tower);
    let phases = row.phases.iter().flat_map(|phase| &phase.skills);
    row.attack.iter().chain(&row.skills).chain(phases).copied().filter(move |_| fights)
}

/// A skill, and those that follow it in its combo.
pub(super) fn links(tables: &Tables, first: SkillId) -> impl Iterator<Item = SkillId> {
    std::iter::successors(Some(first), |&skill| tables.skills[skill].combo).take(LINKS)
}

/// The radius round its origin that holds all of a shape.
pub(super) fn extent(shape: &Shape) -> Option<f32> {
    match *shape {
        Shape::Circle { radius } | Shape::Cone { radius, .. } => Some(radius),
        Shape::Rectangle { width, length } => Some(Vec2::new(length, 0.5 * width).length()),
        Shape::Polygon(ref corners) => {
            corners.iter().map(|&it| Vec2::from(it).length()).reduce(f32::max)
        }
        _ => None,
    }
}

/// Whether a buff that the character is born with changes this number.
pub(super) fn is_born_with(tables: &Tables, row: &CharacterRow, stat: Stat) -> bool {
    let own = || row.buffs.iter().map(|&buff| &tables.buffs[buff]);
    let auras = own().filter_map(|buff| buff.aura).map(|aura| &tables.buffs[aura.buff]);
    own().chain(auras).flat_map(|buff| &buff.modifiers).any(|modifier| modifier.stat == stat)
}

pub(super) fn effects_of(buff: &BuffRow) -> impl Iterator<Item = EffectId> {
    [&buff.pulse, &buff.on_hit, &buff.on_hurt, &buff.on_death].into_iter().flatten().copied()
}

fn buff_may_hurt(tables: &Tables, buff: &BuffRow) -> bool {
    let heals = |id: EffectId| matches!(tables.effects[id].effect, Effect::Heal { .. });
    buff.aura.is_some() || !effects_of(buff).all(heals)
}

fn may_hurt(tables: &Tables, id: EffectId, is_in_bullet: bool) -> bool {
    match &tables.effects[id].effect {
        Effect::Damage { .. } | Effect::Custom { .. } => true,
        Effect::Buff(buff) => buff_may_hurt(tables, &tables.buffs[*buff]),
        Effect::Bullet(bullet) => {
            is_in_bullet || bullet.effects.iter().any(|&it| may_hurt(tables, it, true))
        }
        _ => false,
    }
}

/// How a character may take health from its enemies.
#[derive(Clone, Copy, Default)]
pub(super) struct Arms {
    /// Whether it gets to those on the ground, and to those in the air.
    pub(super) gets_to: [bool; 2],
    /// From how far.
    pub(super) range: f32,
    /// From how far through a wall.
    pub(super) area: f32,
}

impl Arms {
    pub(super) fn of(tables: &Tables, row: &CharacterRow) -> Self {
        let mut arms = Self::default();
        for skill in
            skills_of(row).flat_map(|first| links(tables, first)).map(|it| &tables.skills[it])
        {
            if !skill.effects.iter().any(|&effect| may_hurt(tables, effect, false)) {
                continue;
            }
            let mut area = extent(&skill.shape).unwrap_or(0.0);
            let mut range = skill.range;
            for &effect in &skill.effects {
                if let Effect::Bullet(bullet) = &tables.effects[effect].effect {
                    (range, area) = (range.max(bullet.range), area.max(bullet.blast));
                }
            }
            arms.gets_to = [false, true]
                .map(|air| arms.gets_to[usize::from(air)] || skill.reaches.gets_to(air));
            (arms.range, arms.area) = (arms.range.max(range + area), arms.area.max(area));
        }
        for buff in
            row.buffs.iter().map(|&it| &tables.buffs[it]).filter(|it| buff_may_hurt(tables, it))
        {
            // What it does to those it hits needs a hit first.
            if buff.aura.is_some() || !buff.on_hurt.is_empty() || !buff.on_death.is_empty() {
                let radius = buff.aura.map_or(0.0, |aura| aura.radius);
                arms = Self {
                    gets_to: [true; 2],
                    range: arms.range.max(radius),
                    area: arms.area.max(radius),
                };
            }
        }
        arms
    }

    pub(super) fn is_armed(self) -> bool {
        self.gets_to != [false; 2]
    }
}
