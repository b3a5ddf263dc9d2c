//! Sets of units that a player names once, and then orders by a number.

use retick::prelude::*;
use retick_rewind::PlayerId;

use crate::data::limits;
use crate::events::Refusal;
use crate::unit::Unit;

#[derive(State, Clone, Debug)]
#[retick(name = "battle::ControlGroup")]
struct ControlGroup {
    player: PlayerId,
    number: u8,
    units: Vec<Entity>,
}

/// The players' control groups. They are state, so a rollback or a load restores them with the units
/// that they name. A fight has this resource from its first group on.
#[derive(Resource, Debug, Default)]
#[retick(name = "battle::ControlGroups")]
pub struct ControlGroups {
    groups: Vec<ControlGroup>,
}

impl ControlGroups {
    /// The units of a player's group that are still there and still the player's, living or dead, in
    /// the order of their ids. `None` if the group has never been set.
    pub fn units(world: &World, player: PlayerId, number: u8) -> Option<Vec<Entity>> {
        let mut groups = world.resource::<Self>()?.groups.iter();
        let group = groups.find(|group| (group.player, group.number) == (player, number))?;
        let is_owned =
            |&unit: &Entity| world.get::<Unit>(unit).and_then(Unit::owner) == Some(player);
        Some(group.units.iter().copied().filter(is_owned).collect())
    }

    /// Replaces a player's group.
    ///
    /// # Errors
    /// [`Refusal::BadTarget`], unless the number is less than [`limits::CONTROL_GROUPS`].
    pub fn set(
        world: &mut World,
        player: PlayerId,
        number: u8,
        mut units: Vec<Entity>,
    ) -> Result<(), Refusal> {
        if number >= limits::CONTROL_GROUPS {
            return Err(Refusal::BadTarget);
        }
        units.sort_unstable();
        units.dedup();
        let mut all = world.remove_resource::<Self>().unwrap_or_default();
        all.groups.retain(|group| (group.player, group.number) != (player, number));
        all.groups.push(ControlGroup { player, number, units });
        world.insert_resource(all);
        Ok(())
    }

    pub(crate) fn forget(world: &mut World, player: PlayerId) {
        if let Some(all) = world.resource_mut::<Self>() {
            all.groups.retain(|group| group.player != player);
        }
    }
}
