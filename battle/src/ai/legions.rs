//! Legions.

use retick::prelude::*;

use super::agent::{Columns, each_agent};
use super::senses::Surroundings;
use crate::crowd::Position;
use crate::unit::{Duty, Facing, Legion, Mind, Statuses, Task};

/// A legion that follows has its home in its hero's formation, and its hero for a mate. While it
/// fights beside the hero it has no use for that place, and works it out only in its turn.
pub(crate) fn decide(
    mut legions: Query<(Columns, &Legion)>,
    leaders: Query<(&Position, &Facing, &Statuses, &Mind), Without<Legion>>,
    surroundings: Surroundings,
) {
    let senses = &surroundings.senses();
    legions.par_slices(|_, (block, legions)| {
        each_agent(block, senses, |row, mut agent| {
            let legion = &legions[row];
            let hero = legion.leader.filter(|_| agent.post.duty == Duty::Follow);
            let leader = || leaders.get(hero?).filter(|it| it.2.is_alive());
            if (senses.clock.is_turn_of(agent.entity) || !agent.fights_beside(hero, senses))
                && let Some((at, facing, ..)) = leader()
            {
                let place = legion.place(at.0, facing.0);
                agent.post.home =
                    if senses.walls.line_of_sight(at.0, place) { place } else { at.0 };
            }
            agent.act_urgently(senses);
            match agent.mind.task {
                Task::Harmless => agent.idle(),
                Task::Idle => {
                    let enemy = |unit| senses.enemy(agent.side(), unit);
                    let enemy =
                        leader().and_then(|(.., mind)| enemy(mind.target).or(enemy(mind.grudge)));
                    agent.help_or_idle(senses, enemy);
                }
                _ => {}
            }
        });
    });
}
