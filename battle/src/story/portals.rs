//! Portals.

use retick::prelude::*;

use super::conditions::Facts;
use crate::crowd::{Body, Goal, Motion, Position};
use crate::data::Portal;
use crate::events::BattleEvent;
use crate::map::{Footprint, Map, Terrain};
use crate::math::Vec2;
use crate::progress::Progress;
use crate::unit::{Action, Duty, Facing, Hero, Legion, Mind, Post};

/// A portal. It also has a [`Position`].
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[retick(name = "battle::Gate")]
#[non_exhaustive]
pub struct Gate {
    /// Its index in the scenario.
    #[retick(refers_to = "battle::portals")]
    pub portal: u16,
    /// Whether it has opened.
    pub open: bool,
}

type Traveller<'a> =
    (&'a mut Position, &'a mut Motion, &'a mut Mind, &'a mut Post, &'a mut Action, &'a Body);

/// Opens the portals whose conditions hold, and moves each hero that steps on an open one, with
/// its living legion.
#[expect(clippy::too_many_arguments, reason = "a system's parameters declare its access")]
pub(crate) fn carry(
    mut gates: Query<&mut Gate>,
    mut heroes: Query<(Entity, &mut Hero, &Facing)>,
    mut travellers: Query<Traveller>,
    legions: Query<(Entity, &Legion)>,
    mut progress: ResMut<Progress>,
    mut events: EventWriter<BattleEvent>,
    (map, terrain, footprints): (Const<Map>, Cache<Terrain>, Query<&Footprint>),
    facts: Facts,
) {
    let portal_of =
        |gate: &Gate| -> &Portal { &facts.book.scenario.portals[usize::from(gate.portal)] };
    for gate in gates.iter_mut().filter(|gate| !gate.open) {
        if facts.hold(&portal_of(gate).opens, &progress, &|it| Some(travellers.get(it)?.0.0)) {
            gate.open = true;
            events.send(BattleEvent::PortalOpened { portal: gate.portal });
        }
    }
    if !gates.iter().any(|gate| gate.open) {
        return;
    }
    let walls = terrain.walls();
    let fit = |at, radius| walls.way_out(&map, footprints.iter(), at, radius);
    for (entity, hero, facing) in &mut heroes {
        let Some((at, ..)) = travellers.get(entity).filter(|it| it.5.present) else { continue };
        let is_on = |portal: &Portal| at.0.distance(portal.at.into()) <= portal.radius;
        let gate = gates.iter().find(|gate| gate.open && is_on(portal_of(gate)));
        let stepped_on = !std::mem::replace(&mut hero.in_portal, gate.is_some());
        let Some(gate) = gate.filter(|_| stepped_on) else { continue };

        let to = Vec2::from(portal_of(gate).to);
        send(&mut travellers, entity, to, fit);
        for (follower, legion) in legions.iter().filter(|it| it.1.leader == Some(entity)) {
            let place = legion.place(to, facing.0);
            let place = if walls.line_of_sight(to, place) { place } else { to };
            if let Some(post) = send(&mut travellers, follower, place, fit) {
                post.duty = Duty::Follow;
            }
        }
        progress.portals_used[usize::from(gate.portal)] = true;
        events.send(BattleEvent::Teleported { hero: entity, portal: gate.portal });
    }
}

/// Moves a living unit, which forgets where it was going and whom it was fighting.
fn send<'a>(
    travellers: &'a mut Query<Traveller>,
    unit: Entity,
    to: Vec2,
    fit: impl Fn(Vec2, f32) -> Option<Vec2>,
) -> Option<&'a mut Post> {
    let (at, motion, mind, post, action, body) =
        travellers.get_mut(unit).filter(|it| it.5.present)?;
    at.0 = fit(to, body.radius)?;
    if !matches!(motion.goal, Goal::Direction(_)) {
        motion.goal = Goal::Stand;
    }
    motion.cancel_shove();
    action.end();
    mind.forget();
    mind.returning = false;
    *post = Post { home: at.0, duty: Duty::Guard };
    Some(post)
}
