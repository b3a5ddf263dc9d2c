//! Legions.

use retick::prelude::*;

use super::agent::{Columns, each_agent};
use super::senses::Surroundings;
use crate::crowd::Position;
use crate::unit::{Duty, Facing, Legion, Mind, Statuses, Task};

/// A legion that follows has its home in its hero's formation, and its hero for a mate.
pub(crate) fn decide(
    mut legions: Query<(Columns, &Legion)>,
    leaders: Query<(&Position, &Facing, &Statuses, &Mind), Without<Legion>>,
    surroundings: Surroundings,
) {
    let senses = &surroundings.senses();
    legions.par_slices(|_, (block, legions)| {
        each_agent(block, senses, |row, mut agent| {
            let legion = &legions[row];
            let leader = legion.leader.filter(|_| agent.post.duty == Duty::Follow);
            let leader = || leaders.get(leader?).filter(|it| it.2.is_alive());
            // In a fight its place only sets how far it may stray, so it need not be so fresh.
            let fights = matches!(agent.mind.task, Task::Combo | Task::Attack | Task::Enemy);
            if (!fights || senses.clock.is_turn_of(agent.entity))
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
