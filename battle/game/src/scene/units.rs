//! Units: a shape for the kind, a colour for the team, and what each is doing and suffering.

use retick::Entity;
use retick_battle::crowd::Position;
use retick_battle::data::{Aim, CharacterRow, Kind, Rank, Shape, SkillRow};
use retick_battle::math::Vec2;
use retick_battle::{Animation, Appearance, BodyShape, Buffs, Clip, Facing, HealthBar, Unit};

use super::palette::{self, Colour, GOLD, GREEN, GREY, NIGHT, RED, WHITE};
use super::{Area, Context, Glyph, Pose, Scene, Sprite, outline};

/// The least zoom at which a unit is more than its body.
const DETAIL_ZOOM: f32 = 7.0;
/// The least radius of a body, in pixels.
const LEAST_RADIUS: f32 = 1.2;
/// How far outside the view a unit can stand and still show in it, by its wind-up.
const MARGIN: f32 = 10.0;
const MOST_PIPS: usize = 6;

struct Figure<'a> {
    entity: Entity,
    row: &'a CharacterRow,
    pose: Pose,
    radius: f32,
    /// Its team's.
    colour: Colour,
    look: Appearance<'a>,
    animation: Animation,
    bar: HealthBar,
}

pub(super) fn add(context: &Context, scene: &mut Scene) {
    let Context { battle, view, sight, teams, pose, draws } = context;
    let units =
        battle.world().query::<(Entity, &Unit, &Position, &Facing, &Animation, &HealthBar)>();
    let seen = units
        .iter()
        .filter(|unit| view.shows(unit.2.0, MARGIN) && draws(unit.0) && sight.shows(unit.0));
    let mut appearances = vec![None; battle.tables().characters.len()];
    let figures = seen.filter_map(|(entity, unit, at, facing, &animation, &bar)| {
        let row = battle.tables().characters.get(unit.character())?;
        let pose = pose(entity, Pose { at: at.0, facing: facing.0 });
        let (radius, colour) =
            (row.radius.max(LEAST_RADIUS / view.zoom), teams.colour(unit.team(), unit.owner()));
        let look = *appearances[usize::from(unit.character().0)]
            .get_or_insert_with(|| Appearance::of(row));
        Some(Figure { entity, row, pose, radius, colour, look, animation, bar })
    });
    let (dead, mut living): (Vec<_>, Vec<_>) =
        figures.partition(|it| it.animation.clip == Clip::Dead);
    for corpse in &dead {
        let colour = corpse.colour.toward(GREY, 0.6).faded(0.3);
        scene.put(corpse.glyph(), corpse.pose, 0.9 * corpse.radius, colour);
    }
    if view.zoom < DETAIL_ZOOM {
        living.sort_by_key(|figure| figure.row.is_flyer());
        for figure in &living {
            figure.wings(scene);
            // With no room for a bar, the wounded are darker.
            let wounds = 1.0 - f32::from(figure.bar.fill) / 255.0;
            let colour = figure.colour.toward(NIGHT, 0.5 * wounds);
            scene.put(figure.glyph(), figure.pose, 1.1 * figure.radius, colour);
        }
        return;
    }
    living.sort_by_key(|figure| (figure.row.is_flyer(), figure.row.kind == Kind::Hero));
    for figure in &living {
        let skill = figure.animation.skill().and_then(|skill| battle.tables().skills.get(skill));
        skill.into_iter().for_each(|skill| figure.wind_up(skill, scene));
        figure.wings(scene);
        figure.body(scene);
    }
    for figure in &living {
        figure.health_bar(scene);
        figure.buffs(context, scene);
    }
}

impl Figure<'_> {
    fn glyph(&self) -> Glyph {
        let own = self.look.shape.map(|shape| match shape {
            BodyShape::Triangle => Glyph::Arrowhead,
            BodyShape::Square => Glyph::Block,
            BodyShape::Diamond => Glyph::Diamond,
            BodyShape::Pentagon => Glyph::Shield,
            BodyShape::Hexagon => Glyph::Hexagon,
            BodyShape::Star => Glyph::Star,
            BodyShape::Gear => Glyph::Burr,
            _ => Glyph::Disc,
        });
        own.unwrap_or(match (self.row.kind, self.row.rank) {
            (Kind::Building, _) => Glyph::Block,
            (Kind::Tower, _) => Glyph::Hexagon,
            (Kind::Legion, _) => Glyph::Shield,
            (Kind::Monster, Rank::Ranged) => Glyph::Arrowhead,
            (Kind::Monster, Rank::Elite) => Glyph::Diamond,
            (Kind::Monster, Rank::Boss) => Glyph::Burr,
            _ => Glyph::Disc,
        })
    }

    /// Its character's own colour. The team's then stays as a rim, so that the sides can be told apart.
    fn own_colour(&self) -> Option<Colour> {
        self.look.colour.map(|[red, green, blue]| Colour([red, green, blue, 255]))
    }

    /// What tells a flyer: a shadow on the ground, and pale wings.
    fn wings(&self, scene: &mut Scene) {
        if !self.row.is_flyer() {
            return;
        }
        let Self { pose: Pose { at, facing }, radius, colour, .. } = *self;
        scene.dot(Glyph::Disc, at + Vec2::new(0.7, 1.5) * radius, radius, NIGHT.faded(0.45));
        for outward in [facing.perp(), facing.perp() * -1.0] {
            let swept = (outward - facing * 0.4).normalize_or(outward);
            let wing = Pose { at: at + swept * (1.05 * radius), facing: swept };
            scene.put(Glyph::Arrowhead, wing, 0.95 * radius, colour.toward(WHITE, 0.6));
        }
    }

    fn body(&self, scene: &mut Scene) {
        let Self { pose: Pose { at, facing }, radius, colour, .. } = *self;
        let (kind, glyph) = (self.row.kind, self.glyph());
        if kind == Kind::Building {
            scene.dot(Glyph::Block, at, radius, colour.toward(NIGHT, 0.25));
            scene.dot(
                glyph,
                at,
                radius - 0.12,
                self.own_colour().unwrap_or(colour.toward(NIGHT, 0.6)),
            );
            return;
        }
        let shaded = |colour: Colour| match self.animation.clip {
            Clip::KnockedBack | Clip::Dash => colour.toward(WHITE, 0.5),
            Clip::Stunned => colour.toward(GREY, 0.7),
            _ => colour,
        };
        let size = match glyph {
            Glyph::Block => 0.85 * radius,
            Glyph::Disc | Glyph::Shield => radius,
            _ => 1.15 * radius,
        };
        if kind == Kind::Hero {
            scene.dot(Glyph::Glow, at, 2.8 * radius, colour.faded(0.4));
        }
        scene.put(glyph, self.pose, size + 0.07, if kind == Kind::Hero { WHITE } else { NIGHT });
        scene.put(glyph, self.pose, size - 0.02, shaded(colour));
        if let Some(own) = self.own_colour() {
            scene.put(glyph, self.pose, 0.68 * size, shaded(own));
        }
        if kind == Kind::Npc {
            scene.dot(Glyph::Ring, at, radius + 0.25, colour.faded(0.7));
        }
        if glyph != Glyph::Arrowhead && self.look.colour.is_none() && self.look.label.is_none() {
            let nose = Pose { at: at + facing * (0.25 * radius), facing };
            scene.put(Glyph::Arrowhead, nose, 0.52 * radius, colour.toward(NIGHT, 0.75));
        }
        if self.animation.clip == Clip::Stunned {
            for turn in [0.0, 2.1, 4.2] {
                let round = Vec2::from_angle(turn + 6.0 * self.animation.elapsed);
                scene.dot(Glyph::Star, at + round * (radius + 0.15), 0.18, GOLD);
            }
        }
    }

    /// The ground that the skill will cover, filling up until it strikes; or a ring closing in.
    fn wind_up(&self, skill: &SkillRow, scene: &mut Scene) {
        let done = match self.animation.clip {
            Clip::WindUp if skill.wind_up > 0.0 => {
                (self.animation.elapsed / skill.wind_up).min(1.0)
            }
            Clip::Channel => 1.0,
            _ => return,
        };
        // A circle that is aimed lies where it is aimed, which the caster does not give away.
        let is_here = skill.aim == Aim::Caster || !matches!(skill.shape, Shape::Circle { .. });
        let corners = |share| outline::of_shape(&skill.shape, self.pose, share).filter(|_| is_here);
        let Some((whole, part)) = corners(1.0).zip(corners(done)) else {
            let radius = self.radius + 0.12 + 0.45 * (1.0 - done);
            return scene.dot(Glyph::Ring, self.pose.at, radius, self.colour.faded(0.7 * done));
        };
        let (fill, edge) = (self.colour.faded(0.1), self.colour.faded(0.7));
        scene.areas.push(Area { corners: whole, fill, edge });
        scene.areas.push(Area { corners: part, fill: edge.faded(0.3), edge: edge.faded(0.0) });
    }

    fn health_bar(&self, scene: &mut Scene) {
        let HealthBar { fill, trail, shield, visible: true, .. } = self.bar else { return };
        let (half, middle) = (self.radius.max(0.4), self.pose.at - Vec2::Y * (self.radius + 0.26));
        let mut block = |centre, reach, colour| {
            scene.sprites.push(Sprite {
                glyph: Glyph::Block,
                centre,
                reach,
                facing: Vec2::X,
                colour,
            });
        };
        block(middle, Vec2::new(half + 0.035, 0.085), NIGHT.faded(0.85));
        let health = if fill > 128 {
            GREEN
        } else if fill > 64 {
            GOLD
        } else {
            RED
        };
        let trail = if trail > fill { trail } else { 0 };
        for (amount, height, colour) in
            [(trail, 0.05, WHITE), (fill, 0.05, health), (shield, 0.025, WHITE)]
        {
            let length = half * f32::from(amount) / 255.0;
            if amount > 0 {
                block(middle - Vec2::X * (half - length), Vec2::new(length, height), colour);
            }
        }
    }

    /// A row of pips under the unit, one for each buff.
    fn buffs(&self, Context { battle, .. }: &Context, scene: &mut Scene) {
        let Some(buffs) = battle.world().resource::<Buffs>() else { return };
        let rows = buffs.on(self.entity).filter_map(|buff| battle.tables().buffs.get(buff.buff()));
        let rows: Vec<_> = rows.take(MOST_PIPS).collect();
        for (place, row) in rows.iter().enumerate() {
            let aside = 0.26 * (place as f32 - 0.5 * (rows.len() - 1) as f32);
            let at = self.pose.at + Vec2::new(aside, self.radius + 0.22);
            scene.dot(Glyph::Diamond, at, 0.12, palette::of_buff(row, battle.tables()));
        }
    }
}
