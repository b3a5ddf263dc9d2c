//! The players' own heroes.

use retick::prelude::*;

use super::agent::{Agent, Columns};
use super::senses::Surroundings;
use crate::crowd::Goal;
use crate::unit::{Legion, Monster, Task};

/// Seconds after its last blow for which a steered hero's legion still fights that enemy.
const MEMORY: u32 = 3;

type Avatars = (With<crate::unit::Avatar>, Without<Monster>, Without<Legion>);

/// A steered hero only stops where it was sent. One under an order fights as a legion does.
pub(crate) fn decide(mut heroes: Query<Columns, Avatars>, surroundings: Surroundings) {
    let senses = &surroundings.senses();
    for row in &mut heroes {
        let route = row.4;
        let Some(mut agent) = Agent::new(row) else { continue };
        if !agent.mind.steered {
            agent.act_urgently(senses);
            if matches!(agent.mind.task, Task::Harmless | Task::Idle) {
                agent.idle();
            }
            continue;
        }
        if matches!(agent.motion.goal, Goal::Point { to, .. } if route.arrived_at(to)) {
            agent.motion.goal = Goal::Stand;
        }
        let since = senses.clock.stamp().wrapping_sub(agent.mind.fought);
        if since > MEMORY * senses.book.scenario.tick_rate {
            agent.mind.forget();
        }
    }
}
