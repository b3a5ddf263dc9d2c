//! Monsters, towers, and heroes that are no player's own.

use std::sync::{Mutex, MutexGuard, PoisonError};

use retick::prelude::*;
use retick_battle_model::crowd::Goal;
use retick_battle_model::data::RowId;
use retick_battle_model::{Effects, Monster, Order, Progress, QueuedEffect, Task};

use super::agent::{Agent, AgentColumns, each_agent};
use super::senses::Perception;

const NOBODY: u64 = u64::MAX;

/// The working memory of [`monsters`]: for each group, the enemy against which a mate needs help in
/// this tick. Of several, the least handle wins, which no order of threads can change.
///
/// There is a list for each thread, so that a call takes no atomic operation and no branch.
#[derive(Debug, Default)]
pub struct HelpCalls(Vec<Mutex<Vec<u64>>>);

impl HelpCalls {
    fn clear(&mut self, threads: usize) {
        self.0.resize_with(threads, Mutex::default);
        self.lists().for_each(Vec::clear);
    }

    fn lists(&mut self) -> impl Iterator<Item = &mut Vec<u64>> {
        self.0.iter_mut().map(|list| list.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// A list that no other thread has, for a block that is this `share` of the way down the map. Each
    /// thread has about one band of the map, so it keeps meeting the same list.
    fn list(&self, share: f32, groups: usize) -> MutexGuard<'_, Vec<u64>> {
        let own = ((share * self.0.len() as f32) as usize).min(self.0.len() - 1);
        let free = self.0[own..].iter().chain(&self.0[..own]).find_map(|list| list.try_lock().ok());
        let mut list =
            free.unwrap_or_else(|| self.0[own].lock().unwrap_or_else(PoisonError::into_inner));
        list.resize(groups, NOBODY);
        list
    }

    /// The calls of all the lists, by group.
    fn merged(&mut self) -> &[u64] {
        let mut lists = self.lists().filter(|list| !list.is_empty());
        let Some(all) = lists.next() else { return &[] };
        for list in lists {
            all.iter_mut().zip(list).for_each(|(least, call)| *least = (*call).min(*least));
        }
        all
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
    let senses = &perception.senses();
    calls.clear(perception.workers.threads());
    let (lists, height) = (&*calls, senses.field.walls.height() as f32);
    monsters.par_slices_with(effects.queue_mut(), |_, block, queue| {
        let middle = block.0.2[block.0.2.len() / 2].0;
        let calls = &mut lists.list(middle.y / height, progress.groups())[..];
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
                ) => {
                    if let Some(call) = agent.unit.group().and_then(|it| calls.get_mut(it.index()))
                    {
                        *call = foe.to_bits().min(*call);
                    }
                }
                _ => {}
            }
        });
    });
    let calls = calls.merged();
    monsters.par_for_each(|row| {
        if row.2.0.task() == Task::Idle
            && let Some(mut agent) = Agent::new(row)
        {
            let call = agent.unit.group().and_then(|group| calls.get(group.index()));
            let foe =
                call.filter(|&&bits| bits != NOBODY).and_then(|&bits| Entity::from_bits(bits));
            agent.help_or_idle(senses, agent.enemy(senses, foe));
        }
    });
}
