//! The players' own heroes.

use retick::prelude::*;
use retick_battle_model::crowd::Goal;
use retick_battle_model::{Avatar, Legion, Monster, Task};

use super::agent::{Agent, AgentColumns};
use super::senses::Perception;

/// Seconds after its last blow for which a steered hero's legion still fights that enemy.
const MEMORY: u32 = 3;

/// The units that [`heroes`] decides for.
pub type PlayersHeroes = (With<Avatar>, Without<Monster>, Without<Legion>);

/// Decides for players' heroes. A steered hero only stops where it was sent, and one under an order
/// fights as a legion does.
pub fn heroes(mut heroes: Query<AgentColumns, PlayersHeroes>, perception: Perception) {
    let senses = &perception.senses();
    let memory = MEMORY * senses.field.book.scenario().tick_rate;
    for mut agent in heroes.iter_mut().filter_map(Agent::new) {
        if !agent.mind.is_steered() {
            agent.act_urgently(senses);
            if matches!(agent.mind.task(), Task::Harmless | Task::Idle) {
                agent.idle(senses);
            }
            continue;
        }
        agent.motion.set_pace(None);
        agent.claim_right_of_way(senses);
        if matches!(agent.motion.goal, Goal::Point { to, .. } if agent.route.arrived_at(to)) {
            agent.motion.goal = Goal::Stand;
        }
        if !agent.mind.has_fought_within(memory, senses.field.clock) {
            agent.mind.forget();
        }
    }
}
