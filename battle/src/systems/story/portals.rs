//! Portals.

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::data::{Portal, Scenario};
use retick_battle_model::math::Vec2;
use retick_battle_model::{
    BattleEvent, Conditions, Facing, Gate, Hero, Legion, Order, Progress, Spawner, Statuses, order,
    teleport,
};

/// Opens the portals whose conditions hold, and moves each hero that steps on an open one, with its
/// living legion.
pub fn portals(
    mut gates: Query<&mut Gate>,
    mut heroes: Query<(Entity, &mut Hero, &Position, &Statuses)>,
    mut progress: ResMut<Progress>,
    mut events: EventWriter<BattleEvent>,
    mut commands: Commands,
    conditions: Conditions,
    scenario: Const<Scenario>,
) {
    let portal_of = |gate: &Gate| -> &Portal { &scenario.portals[usize::from(gate.portal)] };
    for gate in gates.iter_mut().filter(|gate| !gate.open) {
        if conditions.hold(&portal_of(gate).opens, &progress) {
            gate.open = true;
            events.send(BattleEvent::PortalOpened { portal: gate.portal });
        }
    }
    if !gates.iter().any(|gate| gate.open) {
        return;
    }
    for (entity, hero, at, _) in heroes.iter_mut().filter(|it| it.3.is_alive()) {
        let is_on = |portal: &Portal| at.0.distance(portal.at.into()) <= portal.radius;
        let gate = gates.iter().find(|gate| gate.open && is_on(portal_of(gate)));
        let stepped_on = !std::mem::replace(&mut hero.in_portal, gate.is_some());
        let Some(gate) = gate.filter(|_| stepped_on) else { continue };
        let to = Vec2::from(portal_of(gate).to);
        commands.edit(entity, move |world, hero| _ = carry(world, hero, to));
        progress.use_portal(gate.portal);
        events.send(BattleEvent::Teleported { hero: entity, portal: gate.portal });
    }
}

fn carry(world: &mut World, hero: Entity, to: Vec2) -> Option<()> {
    let (to, facing) = (teleport(world, hero, to).ok()?, world.get::<Facing>(hero)?.0);
    let legions = world.query::<(Entity, &Legion)>();
    let legion = legions.iter().filter(|it| it.1.leader() == Some(hero));
    let places: Vec<_> = legion.map(|(unit, legion)| (unit, legion.place(to, facing))).collect();
    for &(follower, place) in &places {
        let is_in_sight = Spawner::new(world)?.walls().line_of_sight(to, place);
        _ = teleport(world, follower, if is_in_sight { place } else { to });
    }
    let followers: Vec<_> = places.into_iter().map(|(follower, _)| follower).collect();
    order(world, &followers, Order::Follow).ok().map(drop)
}
