//! Monsters, towers, and heroes that are no player's own.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use retick::prelude::*;

use super::agent::{Agent, Columns, each_agent};
use super::senses::Surroundings;
use crate::crowd::Goal;
use crate::effects::{Application, Effects, Work};
use crate::progress::Progress;
use crate::unit::{Monster, Task, Unit};

const NOBODY: u64 = u64::MAX;

/// For each group, the enemy against which a mate needs help in this tick. Of several, the least
/// handle wins, which no order of threads can change.
#[derive(Default)]
pub(crate) struct Calls(Vec<AtomicU64>);

impl Calls {
    fn clear(&mut self, groups: usize) {
        self.0.clear();
        self.0.resize_with(groups, || AtomicU64::new(NOBODY));
    }

    #[inline]
    fn raise(&self, unit: &Unit, enemy: Entity) {
        let call = self.0.get(usize::from(unit.group));
        if let Some(call) = call.filter(|call| enemy.to_bits() < call.load(Relaxed)) {
            call.fetch_min(enemy.to_bits(), Relaxed);
        }
    }

    #[inline]
    fn heard_by(&self, unit: &Unit) -> Option<Entity> {
        let bits = self.0.get(usize::from(unit.group))?.load(Relaxed);
        Entity::from_bits(bits).filter(|_| bits != NOBODY)
    }
}

/// First every monster takes its urgent task, and calls on its group if that is a fight. Only then
/// do the rest help a mate or idle.
pub(crate) fn decide(
    mut monsters: Query<Columns, With<Monster>>,
    mut calls: CacheMut<Calls>,
    mut effects: ResMut<Effects>,
    progress: Res<Progress>,
    surroundings: Surroundings,
) {
    calls.clear(progress.groups_seen.len());
    let (senses, calls) = (&surroundings.senses(), &*calls);
    monsters.par_slices_with(&mut effects.queue, |_, block, queue| {
        each_agent(block, senses, |_, mut agent| {
            let (came_home, owned) = (agent.act_urgently(senses), agent.unit.owner().is_some());
            if came_home && !owned {
                queue.push(Application::upkeep(Work::Reset, agent.entity));
            }
            match (agent.mind.task, agent.mind.target) {
                (Task::Harmless, _) if owned => agent.idle(),
                (Task::Harmless, _) if !agent.unit.is_mobile() => agent.motion.goal = Goal::Hold,
                (
                    Task::Combo | Task::Attack | Task::Taunt | Task::Enemy | Task::Grudge,
                    Some(foe),
                ) => {
                    calls.raise(agent.unit, foe);
                }
                _ => {}
            }
        });
    });
    monsters.par_for_each(|row| {
        if row.5.task == Task::Idle
            && let Some(mut agent) = Agent::new(row)
        {
            agent.help_or_idle(senses, senses.enemy(agent.side(), calls.heard_by(agent.unit)));
        }
    });
}
