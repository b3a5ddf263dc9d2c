//! Legions.

use retick::prelude::*;
use retick_battle_model::crowd::Position;
use retick_battle_model::{Facing, Field, Legion, Mind, Order, Statuses, Task};

use super::agent::{AgentColumns, each_agent};
use super::senses::Perception;

/// Decides for legions.
///
/// A legion that follows has its home in its hero's formation, and its hero for a mate. While it
/// fights beside the hero it has no use for that place, and works it out only in its turn.
pub fn legions(
    mut legions: Query<(AgentColumns, &Legion)>,
    leaders: Query<(&Position, &Facing, &Statuses, &Mind), Without<Legion>>,
    perception: Perception,
) {
    let senses = &perception.senses();
    let Field { clock, walls, .. } = senses.field;
    legions.par_slices(|_, (block, legions)| {
        each_agent(block, senses, |row, mut agent| {
            let legion = &legions[row];
            let hero = legion.leader().filter(|_| matches!(agent.order(), Order::Follow));
            let leader = || leaders.get(hero?).filter(|it| it.2.is_alive());
            if (clock.is_turn_of(agent.entity) || !agent.fights_beside(hero, senses))
                && let Some((at, facing, ..)) = leader()
            {
                let place = legion.place(at.0, facing.0);
                *agent.home = if walls.line_of_sight(at.0, place) { place } else { at.0 };
            }
            agent.act_urgently(senses);
            match agent.mind.task() {
                Task::Harmless => agent.idle(senses),
                Task::Idle => {
                    let enemy = |unit| agent.enemy(senses, unit);
                    let enemy =
                        leader().and_then(|(.., it)| enemy(it.target()).or(enemy(it.grudge())));
                    agent.help_or_idle(senses, enemy);
                }
                _ => {}
            }
        });
    });
}
