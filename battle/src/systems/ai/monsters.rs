//! Monsters, towers, and heroes that are no player's own.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use retick::prelude::*;
use retick_battle_model::crowd::Goal;
use retick_battle_model::data::RowId;
use retick_battle_model::{Effects, Monster, Order, Progress, QueuedEffect, Task, Unit};

use super::agent::{Agent, AgentColumns, each_agent};
use super::senses::Perception;

const NOBODY: u64 = u64::MAX;

/// The working memory of [`monsters`]: for each group, the enemy against which a mate needs help in
/// this tick. Of several, the least handle wins, which no order of threads can change.
#[derive(Debug, Default)]
pub struct HelpCalls(Vec<AtomicU64>);

impl HelpCalls {
    fn clear(&mut self, groups: usize) {
        self.0.clear();
        self.0.resize_with(groups, || AtomicU64::new(NOBODY));
    }

    #[inline]
    fn of(&self, unit: &Unit) -> Option<&AtomicU64> {
        self.0.get(unit.group()?.index())
    }

    #[inline]
    fn raise(&self, unit: &Unit, enemy: Entity) {
        if let Some(call) = self.of(unit).filter(|call| enemy.to_bits() < call.load(Relaxed)) {
            call.fetch_min(enemy.to_bits(), Relaxed);
        }
    }

    #[inline]
    fn heard_by(&self, unit: &Unit) -> Option<Entity> {
        let bits = self.of(unit)?.load(Relaxed);
        Entity::from_bits(bits).filter(|_| bits != NOBODY)
    }
}

/// Decides for monsters, towers, and heroes that are no player's own.
///
/// First every monster takes its urgent task, and calls on its group if that is a fight. Only then
/// do the rest help a mate or idle.
pub fn monsters(
    mut monsters: Query<AgentColumns, With<Monster>>,
    mut calls: CacheMut<HelpCalls>,
    mut effects: ResMut<Effects>,
    progress: Res<Progress>,
    perception: Perception,
) {
    calls.clear(progress.groups());
    let (senses, calls) = (&perception.senses(), &*calls);
    monsters.par_slices_with(effects.queue_mut(), |_, block, queue| {
        each_agent(block, senses, |_, mut agent| {
            let (came_home, owned) = (agent.act_urgently(senses), agent.unit.owner().is_some());
            if came_home && !owned {
                queue.push(QueuedEffect::reset(agent.entity));
            }
            match (agent.mind.task(), agent.mind.target()) {
                (Task::Harmless, _) if !agent.unit.is_mobile() => agent.motion.goal = Goal::Hold,
                (Task::Harmless, _) if owned || agent.order() != Order::Stop => agent.idle(senses),
                (
                    Task::Combo | Task::Attack | Task::Taunt | Task::Enemy | Task::Grudge,
                    Some(foe),
                ) => calls.raise(agent.unit, foe),
                _ => {}
            }
        });
    });
    monsters.par_for_each(|row| {
        if row.2.0.task() == Task::Idle
            && let Some(mut agent) = Agent::new(row)
        {
            agent.help_or_idle(senses, agent.enemy(senses, calls.heard_by(agent.unit)));
        }
    });
}
