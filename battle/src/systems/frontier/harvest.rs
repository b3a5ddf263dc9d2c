//! Felling trees and mining ore.

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::{Avatar, BattleEvent, Deposit, Inventory};

/// Has each strike of a player's hero also take a share of the nearest deposit in front of it.
pub fn harvest(
    events: EventReader<BattleEvent>,
    mut heroes: Query<(&Position, &mut Inventory), With<Avatar>>,
    mut deposits: Query<(Entity, &Position, &mut Deposit)>,
    mut commands: Commands,
) {
    for event in events.iter() {
        let &BattleEvent::Struck { caster, facing, .. } = event else { continue };
        let Some((&Position(from), inventory)) = heroes.get_mut(caster) else { continue };
        let ahead =
            deposits.iter().filter(|(_, at, it)| it.left > 0 && (at.0 - from).dot(facing) > 0.0);
        let near = ahead.map(|(entity, at, _)| (at.0.distance(from), entity));
        let nearest = near.filter(|it| it.0 <= Deposit::REACH).min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((entity, _, deposit)) = nearest.and_then(|it| deposits.get_mut(it.1)) else {
            continue;
        };
        inventory.earn(deposit.material.worth());
        deposit.left -= 1;
        if deposit.left == 0 {
            commands.despawn(entity);
        }
    }
}
