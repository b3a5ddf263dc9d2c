//! Everything that an effect can change.

use retick::prelude::*;

use super::{Aftermath, Buffs, Source};
use crate::crowd::{Body, Motion, Position};
use crate::events::BattleEvent;
use crate::map::Map;
use crate::rulebook::Rulebook;
use crate::unit::{
    Action, Caster, Facing, Health, Inventory, Mind, Past, Remainders, Stats, Statuses, Unit,
};

#[derive(SystemParam)]
pub(crate) struct Targets<'w> {
    pub(super) book: Const<'w, Rulebook>,
    pub(super) map: Const<'w, Map>,
    pub(super) time: Res<'w, Time>,
    pub(super) buffs: ResMut<'w, Buffs>,
    pub(super) aftermath: ResMut<'w, Aftermath>,
    pub(super) events: EventWriter<'w, BattleEvent>,
    pub(super) vitals:
        Query<'w, (&'static Unit, &'static mut Health, &'static mut Stats, &'static mut Statuses)>,
    pub(super) doings: Query<'w, (&'static mut Action, &'static mut Motion)>,
    pub(super) places: Query<'w, (&'static mut Position, &'static Facing)>,
    pub(super) minds: Query<'w, &'static mut Mind>,
    pub(super) bodies: Query<'w, &'static mut Body>,
    pub(super) casters: Query<'w, &'static mut Caster>,
    pub(super) remainders: Query<'w, &'static mut Remainders>,
    pub(super) pasts: Query<'w, &'static mut Past>,
    pub(super) inventories: Query<'w, &'static Inventory>,
}

impl Targets<'_> {
    /// A unit as the source of effects, dead or alive.
    pub(super) fn source(&self, entity: Entity) -> Option<Source> {
        self.vitals.get(entity).map(|(unit, _, stats, _)| Source::new(entity, unit, stats))
    }

    pub(super) fn is_alive(&self, entity: Entity) -> bool {
        self.vitals.get(entity).is_some_and(|(.., statuses)| statuses.is_alive())
    }
}

/// Cancels the skill under way, if there is one.
pub(super) fn interrupt(
    caster: Entity,
    action: &mut Action,
    events: &mut EventWriter<BattleEvent>,
) {
    if action.is_busy() {
        events.send(BattleEvent::Interrupted { caster, skill: action.skill });
        action.end();
    }
}
